//! What a finished network of numbers still needs: its bias, its trends and its intervals.

use std::collections::BTreeMap;

use ann_graph::Network;
use model::{Aspect, Calibration, Mode, Model, Output, Quantity, Trend};

use super::{Bench, Candidate, Portion, effects::Probe};
use crate::{
    Error,
    dataset::{link_of, slope},
};

/// A prediction through a logarithm is at most this many times the highest value.
const HEADROOM: f64 = 2.0;
/// Errors persist if the lag-1 slope of their means over this many blocks of time exceeds `LASTING`.
const STRETCHES: usize = 40;
const LASTING: f64 = 0.6;
/// A trend's slope is fitted at this many times.
const TREND_POINTS: u32 = 16;

impl Bench<'_> {
    /// One for each target of numbers.
    pub(super) fn calibrate(&self, candidate: Candidate) -> Result<Vec<Calibration>, Error> {
        let Output::Numbers(quantities) = &self.prepared.coding.output else {
            return Ok(Vec::new());
        };
        let mut all = vec![Calibration::default(); quantities.len()];
        if quantities.iter().any(|it| it.log_offset.is_some()) {
            for (quantity, own) in quantities.iter().zip(&mut all) {
                let seen = quantity.seen.filter(|_| quantity.log_offset.is_some());
                own.ceiling = seen.map(|[_, highest]| link_of(quantity, HEADROOM * highest));
            }
            self.add_biases(candidate.network, quantities, &mut all)?;
        }
        if self.prepared.coding.inputs.iter().any(|it| it.carried) {
            self.add_trends(candidate.network, quantities, &mut all)?;
        }
        self.add_levels(candidate, quantities, &mut all)?;
        if let Some(network) = candidate.before_refit {
            let (outputs, actual) =
                (self.outputs(network, Portion::Validation)?, &self.prepared.parts[1].actual);
            for (at, (quantity, own)) in quantities.iter().zip(&mut all).enumerate() {
                let miss = |(&output, &value): (&f32, &f64)| {
                    let link = quantity.link(output, &[]) + own.bias;
                    // A value on the floor is covered by any interval that reaches the floor.
                    let is_floored = quantity.floor.is_some_and(|floor| value <= floor);
                    let miss = link - link_of(quantity, value);
                    if is_floored { miss.max(0.0) } else { miss.abs() }
                };
                own.margins =
                    margins(outputs.column(at).iter().zip(actual.column(at)).map(miss).collect());
            }
        }
        Ok(all)
    }

    /// Corrects retransformation bias, so that the weighted predictions sum to the targets.
    fn add_biases(
        &self,
        network: &Network,
        quantities: &[Quantity],
        all: &mut [Calibration],
    ) -> Result<(), Error> {
        let mut sums = vec![[0.0; 2]; quantities.len()];
        for portion in [Portion::Training, Portion::Validation] {
            let part = &self.prepared.parts[portion as usize];
            for ((row, at), &output) in self.outputs(network, portion)?.indexed_iter() {
                let Some(offset) = quantities[at].log_offset else { continue };
                let link = quantities[at]
                    .link(output, &[])
                    .clamp(-70.0, all[at].ceiling.unwrap_or(70.0).max(-70.0));
                sums[at][0] += part.weights[row] * (part.actual[[row, at]] + offset);
                sums[at][1] += part.weights[row] * f64::from(ann_graph::maths::exp(link as f32));
            }
        }
        for (own, [actual, predicted]) in all.iter_mut().zip(sums).filter(|(_, sums)| sums[1] > 0.0)
        {
            own.bias = libm::log(actual / predicted);
        }
        Ok(())
    }

    /// An intercept correction, as in Clements and Hendry's forecasts: where errors last, as after a
    /// jump to a new level, later rows start from the latest error.
    fn add_levels(
        &self,
        candidate: Candidate,
        quantities: &[Quantity],
        all: &mut [Calibration],
    ) -> Result<(), Error> {
        let coding = &self.prepared.coding;
        let Some(input) = coding
            .inputs
            .iter()
            .position(|it| coding.notation.split.time.as_ref() == Some(&it.name))
        else {
            return Ok(());
        };
        let is_read = Model::new(candidate.network, coding.clone(), Mode::Settle)?
            .used_inputs()
            .contains(&input);
        let Some(range) = coding.inputs[input].seen.filter(|_| is_read || candidate.may_read_more)
        else {
            return Ok(());
        };
        let mut series = vec![Vec::new(); quantities.len()];
        for portion in [Portion::Training, Portion::Validation] {
            let part = &self.prepared.parts[portion as usize];
            for ((row, at), &output) in self.outputs(candidate.network, portion)?.indexed_iter() {
                let error = link_of(&quantities[at], part.actual[[row, at]])
                    - quantities[at].link(output, &[]);
                let counts = part.times[row].is_finite() && part.weights[row] > 0.0;
                series[at].extend(counts.then_some((part.times[row], error)));
            }
        }
        for (own, step) in all.iter_mut().zip(series.into_iter().map(lasting_error)) {
            match (own.trends.iter_mut().find(|trend| trend.input == input), step) {
                (Some(trend), Some(step)) => trend.step = step,
                (None, Some(step)) => own.trends.push(Trend { input, range, slope: 0.0, step }),
                (_, None) => {}
            }
        }
        Ok(())
    }

    /// Fits each carried trend's slope to the network's partial dependence on time.
    fn add_trends(
        &self,
        network: &Network,
        quantities: &[Quantity],
        all: &mut [Calibration],
    ) -> Result<(), Error> {
        let model = Model::new(network, self.prepared.coding.clone(), Mode::Settle)?;
        let mut probe = Probe::new(self.prepared, &model, 128);
        for (input, aspect) in model.used_aspects() {
            let coding = &model.coding().inputs[input];
            let range = coding.kind.scaling().and_then(|it| it.range);
            let Some(range @ [first, last]) =
                range.filter(|_| coding.carried && aspect == Aspect::Value)
            else {
                continue;
            };
            let mut points = vec![Vec::new(); quantities.len()];
            for step in 0..TREND_POINTS {
                let time =
                    first + (last - first) * (f64::from(step) + 0.5) / f64::from(TREND_POINTS);
                let outputs = probe.outputs_at(input, aspect, time)?;
                for (at, points) in points.iter_mut().enumerate() {
                    points.push((
                        time,
                        quantities[at].link(outputs.column(at).mean().unwrap_or(0.0), &[]),
                    ));
                }
            }
            for (own, points) in all.iter_mut().zip(points) {
                own.trends.push(Trend { input, range, slope: slope(&points), step: 0.0 });
            }
        }
        Ok(())
    }
}

/// The mean error of the latest stretch of time, if errors carry over from one stretch to the next.
fn lasting_error(mut errors: Vec<(f64, f64)>) -> Option<f64> {
    errors.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mean =
        |stretch: &[(f64, f64)]| stretch.iter().map(|it| it.1).sum::<f64>() / stretch.len() as f64;
    let means = Vec::from_iter(errors.chunks_exact((errors.len() / STRETCHES).max(1)).map(mean));
    let pairs = Vec::from_iter(means.windows(2).map(|pair| (pair[1], pair[0])));
    (pairs.len() >= STRETCHES / 2 && slope(&pairs) > LASTING).then(|| means[0])
}

/// Split conformal prediction: a new row's miss is at most the `⌈level · (n + 1)⌉`-th smallest of
/// `n` others with at least that chance. A level that needs more rows than there are is left out.
fn margins(mut misses: Vec<f64>) -> BTreeMap<u16, f64> {
    misses.sort_unstable_by(f64::total_cmp);
    let margin = |level: u16| {
        let rank = (usize::from(level) * (misses.len() + 1)).div_ceil(1000);
        Some((level, *misses.get(rank - 1)?))
    };
    (500..1000).step_by(10).chain([995, 999]).filter_map(margin).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_margin_is_the_conformal_rank_and_needs_enough_rows() {
        let of_19 = margins((1..=19).rev().map(f64::from).collect());
        assert_eq!([500, 900, 910, 950].map(|level| of_19[&level]), [10.0, 18.0, 19.0, 19.0]);
        assert_eq!(of_19.keys().last(), Some(&950));
        assert!(margins(Vec::new()).is_empty());
    }
}
