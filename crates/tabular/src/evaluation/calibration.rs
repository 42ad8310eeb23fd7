//! What a finished network of numbers still needs: its bias, its trends and its intervals.

use std::collections::{BTreeMap, BTreeSet};

use ann_graph::Network;
use model::{Aspect, Calibration, Coding, Mode, Model, Output, Quantity, Spread, Trend};

use super::{
    Candidate,
    bench::Bench,
    effects::Probe,
    spread::{self, Steps},
};
use crate::{
    Error, Portion,
    dataset::link_of,
    statistics::{mean, quantile, slope},
};

/// A prediction through a logarithm is at most this many times the highest value.
const HEADROOM: f64 = 2.0;
/// Errors persist if the lag-1 slope of their means over this many blocks of time exceeds `LASTING`.
const STRETCHES: usize = 40;
const LASTING: f64 = 0.6;
/// Or if the median of the last block, of at least so many rows, is this many times a usual mean.
const ASTRAY: f64 = 8.0;
const ASTRAY_ROWS: usize = 7;
/// A trend's slope is fitted at this many times.
const TREND_POINTS: u32 = 16;

/// One target in one row.
struct Point {
    /// What the network gives, and that on the link's scale.
    output: f32,
    link: f64,
    actual: f64,
    weight: f64,
    time: Option<f64>,
}

/// The network as a model, with a calibration for each target of numbers.
pub(super) fn calibrated(
    network: &Network,
    coding: &Coding,
    all: &[Calibration],
) -> Result<Model, model::Error> {
    let mut coding = coding.clone();
    if let Output::Numbers(quantities) = &mut coding.output {
        quantities.iter_mut().zip(all).for_each(|(it, own)| it.calibration = own.clone());
    }
    Model::new(network, coding, Mode::Settle)
}

/// One for each target of numbers.
pub(super) fn calibrate(bench: &Bench, candidate: Candidate) -> Result<Vec<Calibration>, Error> {
    let (prepared, model) = (bench.prepared, bench.prepared.model_of(candidate.network)?);
    let (inputs, targets) = (&prepared.coding.inputs, prepared.coding.output.quantities());
    let time =
        prepared.time().filter(|it| candidate.may_read_more || model.used_inputs().contains(it));
    let time = time.and_then(|input| Some((input, inputs[input].seen?)));
    let needs_learned = time.is_some() || targets.iter().any(|it| it.log_offset.is_some());
    let network = needs_learned.then_some(candidate.network);
    let learned = points(bench, network, &[Portion::Training, Portion::Validation])?;
    // An interval around a quantile would be no interval of the target.
    let before = candidate.before_refit.filter(|_| prepared.loss.quantile().is_none());
    let (trained, held_out) = (
        points(bench, before, &[Portion::Training])?,
        points(bench, before, &[Portion::Validation])?,
    );
    let read = BTreeSet::from_iter(model.network().edges().iter().map(|it| it.from.0 as usize));
    let read = Vec::from_iter(read.range(..model.network().inputs()).copied());

    let mut all = Vec::new();
    for ((at, quantity), mut trends) in targets.iter().enumerate().zip(trends(bench, &model)?) {
        if let (Some((input, range)), Some(step)) = (time, lasting_error(quantity, &learned[at])) {
            match trends.iter_mut().find(|trend| trend.input == input) {
                Some(trend) => trend.step = step,
                None => trends.push(Trend { input, range, slope: 0.0, step }),
            }
        }
        for Trend { input, slope, step, .. } in &mut trends {
            let is_allowed = |it: f64| it * f64::from(prepared.directions[*input]) >= 0.0;
            [*slope, *step] = [*slope, *step].map(|it| if is_allowed(it) { it } else { 0.0 });
        }
        let seen = quantity.log_offset.and(quantity.seen);
        let exposures = prepared.parts[0].exposures.iter().copied().filter(|&it| it > 0.0);
        let shortest = exposures.fold(f64::MAX, f64::min);
        let ceiling = seen.map(|[_, highest]| link_of(quantity, HEADROOM * highest / shortest));
        let offset = quantity.log_offset.filter(|_| is_mean_of_links(quantity));
        let bias = offset.map_or(0.0, |offset| bias(offset, ceiling, &learned[at]));

        let miss = |point: &Point| miss(quantity, point.link + bias, point.actual);
        let mut spreads = Vec::new();
        if !held_out[at].is_empty() {
            let points = || bench.spread_rows().iter().map(|&row| &trained[at][row]);
            let output = Steps::new(None, &Vec::from_iter(points().map(|it| it.output)));
            let inputs = Vec::from_iter(read.iter().map(|&it| bench.steps(it)));
            spreads = spread::fit(points().map(miss).collect(), &output, &inputs);
        }
        let scaled = |(row, point): (usize, &Point)| {
            let features = prepared.splits.validation.inputs.row(row);
            let factor = |it: &Spread| it.at(it.feature.map_or(point.output, |at| features[at]));
            miss(point) / spreads.iter().map(factor).product::<f64>()
        };
        let rows = held_out[at].iter().enumerate();
        let rows = rows.filter(|(_, point)| !spread::is_certain(&spreads, point.output));
        let margins = margins(rows.map(scaled).collect());
        all.push(Calibration { bias, ceiling, trends, margins, spreads });
    }
    Ok(all)
}

/// Whether the network has learned the mean of the links, and not a count's mean or a quantile.
fn is_mean_of_links(quantity: &Quantity) -> bool {
    !quantity.poisson && quantity.quantile.is_none()
}

/// The margin that an interval around this link needs to hold a value.
fn miss(quantity: &Quantity, link: f64, actual: f64) -> f64 {
    if quantity.poisson {
        let mean = quantity.value(link).max(1e-30);
        return (actual - mean).abs() / mean.sqrt();
    }
    let miss = link - link_of(quantity, actual);
    // A value on the floor is covered by any interval that reaches the floor.
    let is_on_the_floor = quantity.floor.is_some_and(|floor| actual <= floor);
    if is_on_the_floor { miss.max(0.0) } else { miss.abs() }
}

/// For each target of numbers, the rows of these portions. Without a network there are none.
fn points(
    bench: &Bench,
    network: Option<&Network>,
    portions: &[Portion],
) -> Result<Vec<Vec<Point>>, Error> {
    let targets = bench.prepared.coding.output.quantities();
    let mut all = Vec::from_iter(targets.iter().map(|_| Vec::new()));
    let Some(network) = network.filter(|_| !targets.is_empty()) else { return Ok(all) };
    let mut blank = Vec::new();
    for &portion in portions {
        let part = &bench.prepared.parts[portion as usize];
        for ((row, at), &output) in bench.outputs(network, portion)?.indexed_iter() {
            let link = targets[at].link(output, bench.exposed(part.exposures[row], &mut blank));
            let actual = part.actual[[row, at]];
            let time = part.times.get(row).copied().filter(|it| it.is_finite());
            all[at].push(Point { output, link, actual, weight: part.weights[row], time });
        }
    }
    Ok(all)
}

/// Corrects retransformation bias, so that the weighted predictions sum to the targets.
fn bias(offset: f64, ceiling: Option<f64>, points: &[Point]) -> f64 {
    let value =
        |link: f64| ann_graph::maths::exp(link.min(ceiling.unwrap_or(70.0)).max(-70.0) as f32);
    let actual: f64 = points.iter().map(|it| it.weight * (it.actual + offset)).sum();
    let predicted: f64 = points.iter().map(|it| it.weight * f64::from(value(it.link))).sum();
    if predicted > 0.0 { libm::log(actual / predicted) } else { 0.0 }
}

/// For each target, the carried trends. A slope is fitted to the partial dependence on the time.
fn trends(bench: &Bench, model: &Model) -> Result<Vec<Vec<Trend>>, Error> {
    let (inputs, targets) = (&model.coding().inputs, model.coding().output.quantities());
    let mut all = vec![Vec::new(); targets.len()];
    for (input, aspect) in model.used_aspects() {
        let is_carried = inputs[input].carried && aspect == Aspect::Value;
        let range = inputs[input].kind.scaling().and_then(|it| it.range);
        let Some(range @ [first, last]) = range.filter(|_| is_carried) else { continue };
        let mut probe = Probe::new(bench.prepared, model, 128);
        let mut curves = vec![Vec::new(); targets.len()];
        for step in 0..TREND_POINTS {
            let time = first + (last - first) * (f64::from(step) + 0.5) / f64::from(TREND_POINTS);
            let outputs = probe.outputs_at(input, aspect, time)?;
            for (at, curve) in curves.iter_mut().enumerate() {
                curve.push((time, targets[at].link(outputs.column(at).mean().unwrap_or(0.0), &[])));
            }
        }
        for (trends, curve) in all.iter_mut().zip(curves) {
            trends.push(Trend { input, range, slope: slope(&curve), step: 0.0 });
        }
    }
    Ok(all)
}

/// An intercept correction, as in Clements and Hendry's forecasts: the mean error of the latest
/// stretch of time, if errors carry over from one stretch to the next, as they do after a jump.
fn lasting_error(quantity: &Quantity, points: &[Point]) -> Option<f64> {
    let error = |it: &Point| Some((it.time?, link_of(quantity, it.actual) - it.link));
    let mut errors = Vec::from_iter(points.iter().filter(|it| it.weight > 0.0).filter_map(error));
    errors.sort_by(|a, b| b.0.total_cmp(&a.0));
    let stretches = errors.chunks_exact((errors.len() / STRETCHES).max(1));
    let means = Vec::from_iter(stretches.map(|stretch| mean(stretch.iter().map(|it| it.1))));
    let pairs = Vec::from_iter(means.windows(2).map(|pair| (pair[1], pair[0])));
    if !is_mean_of_links(quantity) || pairs.len() < STRETCHES / 2 {
        return None;
    }
    // A jump that has only just come leaves a few large errors, which the slope may not show.
    let usual = quantile(&mut Vec::from_iter(means.iter().map(|it| it.abs())), 0.5);
    let last = errors.iter().take((errors.len() / STRETCHES).max(ASTRAY_ROWS)).map(|it| it.1);
    let is_astray = quantile(&mut Vec::from_iter(last), 0.5).abs() > ASTRAY * usual;
    (is_astray || slope(&pairs) > LASTING).then(|| means[0])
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
