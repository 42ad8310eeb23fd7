//! The loss of a network that runs freely through segments, and its derivatives.

use std::cell::RefCell;

use fearless_simd::{Level, Simd, dispatch, f32x16, prelude::*};

use super::{
    Activations, Block, Curvature, Derivatives,
    derivatives::OPEN_BANDS,
    gram::Gram,
    lanes::{LANES, Totals},
    segments::{Batch, STEPS},
    sensitivities::Sensitivities,
    simulation::{Lanes, Simulation, load},
    tape::flush,
};
use crate::{Error, NodeId, schedule::Schedule};

/// About how many steps of a batch [`activations`] keeps.
const KEPT_STEPS: usize = 16;

/// The buffers of a pass. Each thread reuses one.
#[derive(Default)]
struct Pass {
    simulation: Simulation,
    sensitivities: Sensitivities,
    gram: Gram,
    /// The loss, the gradient and the diagonal.
    totals: [Totals; 3],
    /// For each output, its weighted errors in each step of the batch.
    errors: Vec<Vec<Lanes>>,
}

thread_local! {
    static PASS: RefCell<Pass> = RefCell::default();
}

/// The network's inputs from `inputs` on are its feedback.
pub(super) fn derivatives(
    level: Level,
    batches: &[Batch],
    (schedule, inputs): (&Schedule, usize),
    edges: &[(NodeId, NodeId)],
    curvature: Curvature,
) -> Result<Derivatives, Error> {
    let places = edges.iter().map(|&(from, to)| schedule.place(from, to));
    let places = places.collect::<Result<Vec<_>, _>>()?;
    PASS.with_borrow_mut(|pass| {
        if !places.is_empty() {
            pass.sensitivities.prepare(schedule, &places, inputs);
        }
        Ok(dispatch!(level, simd => pass.run(simd, batches, schedule, places.len(), curvature)))
    })
}

impl Pass {
    #[inline(always)]
    fn run<S: Simd>(
        &mut self,
        simd: S,
        batches: &[Batch],
        schedule: &Schedule,
        size: usize,
        curvature: Curvature,
    ) -> Derivatives {
        let Self { simulation, sensitivities, gram, totals, errors } = self;
        let (is_diagonal, is_whole) =
            (curvature == Curvature::Diagonal, matches!(curvature, Curvature::Matrix(_)));
        for (totals, count) in totals.iter_mut().zip([1, size, size * usize::from(is_diagonal)]) {
            totals.reset(count);
        }
        gram.reset(if is_whole { size } else { 0 });
        errors.resize(schedule.outputs, Vec::new());
        let mut correlated = 0.0;
        for batch in batches {
            simulation.reset(schedule);
            if size > 0 {
                sensitivities.reset(schedule);
            }
            errors.iter_mut().for_each(Vec::clear);
            for (index, band) in batch.bands().enumerate() {
                let columns = if size == 0 {
                    simulation.run::<S, false>(simd, schedule, band);
                    &[]
                } else {
                    simulation.run::<S, true>(simd, schedule, band);
                    sensitivities.run(simd, schedule, simulation, band)
                };
                let [total, gradient, diagonal] = &mut *totals;
                for (output, weights) in band.weights.iter().enumerate() {
                    let (mut roots, mut error) = (*weights, simulation.errors[output]);
                    roots.map(f32::sqrt);
                    error.zip(&roots, |error, root| error * root);
                    errors[output].extend(error.0.as_chunks().0.iter().copied().map(Block));
                    if weights.0.iter().fold(true, |all, &weight| all & (weight == 0.0)) {
                        continue;
                    }
                    total.open[0].add(
                        simd,
                        [&error, &error],
                        #[inline(always)]
                        |a, b| a * b * 0.5,
                    );
                    for (weight, column) in columns[output * size..][..size].iter().enumerate() {
                        let mut column = *column;
                        column.zip(&roots, |slope, root| flush(slope * root));
                        gradient.open[weight].add(
                            simd,
                            [&column, &error],
                            #[inline(always)]
                            |a, b| a * b,
                        );
                        if is_diagonal {
                            diagonal.open[weight].add(
                                simd,
                                [&column, &column],
                                #[inline(always)]
                                |a, b| a * b,
                            );
                        } else if is_whole {
                            gram.write::<S>(weight, &column);
                        }
                    }
                    if is_whole {
                        gram.push(simd);
                    }
                }
                if (index + 1) % OPEN_BANDS == 0 || index + 1 == batch.bands().len() {
                    for totals in totals.iter_mut() {
                        totals.close(simd);
                    }
                }
            }
            for errors in errors.iter() {
                correlated += correlated_loss(simd, errors);
            }
        }
        let [total, gradient, diagonal] = totals.each_mut().map(Totals::take);
        let curvature = if is_whole { gram.finish(simd, 1.0) } else { diagonal };
        Derivatives { loss: total[0], correlated_loss: correlated, gradient, curvature }
    }
}

/// The loss times `1 + 2·Σρ²` over the errors' autocorrelations, as in Bartlett's formula. Lags
/// double, and each stands for those around it.
#[inline(always)]
fn correlated_loss<S: Simd>(simd: S, errors: &[Lanes]) -> f64 {
    let (mut squares, mut sum, mut lag) = (0.0, 0.0, 0);
    while lag <= errors.len() / 4 {
        let mut products = f32x16::splat(simd, 0.0);
        for (a, b) in errors.iter().zip(&errors[lag..]) {
            products += load(simd, a) * load(simd, b);
        }
        let product: f64 = products.to_array().into_iter().map(f64::from).sum();
        match lag {
            0 => squares = product,
            _ => sum += product * product * (0.75 * lag as f64).max(1.0),
        }
        lag = (2 * lag).max(1);
    }
    if squares > 0.0 { 0.5 * squares + sum / squares } else { 0.0 }
}

/// The values at some scored steps, spread over the first batch from the one that `choice` picks,
/// and each node's peak over all batches.
pub(super) fn activations(
    level: Level,
    batches: &[Batch],
    schedule: &Schedule,
    choice: usize,
) -> Activations {
    let inputs = (0..schedule.inputs).map(|slot| (NodeId(slot as u32), slot));
    let units = schedule.units.iter().map(|unit| unit.id).zip(schedule.first_unit_slot()..);
    let slots = Vec::from_iter(inputs.chain(units));
    let (mut values, mut losses) = (vec![Vec::new(); slots.len()], Vec::new());
    let mut peaks = vec![Lanes::ZERO; slots.len()];
    PASS.with_borrow_mut(|Pass { simulation, .. }| {
        for (number, batch) in batches.iter().enumerate() {
            let stride = (batch.bands().len() * STEPS).div_ceil(KEPT_STEPS).max(1);
            simulation.reset(schedule);
            for (index, band) in batch.bands().enumerate() {
                dispatch!(level, simd => {
                    simulation.run::<_, true>(simd, schedule, band);
                    for step in 0..STEPS {
                        let (read, live) = (simulation.values(step, false), Block(*band.live.at(step)));
                        for (peak, &(_, slot)) in peaks.iter_mut().zip(&slots) {
                            peak.zip2(&read[slot], &live, |peak, value, live| {
                                if value.abs() * live > peak { value.abs() } else { peak }
                            });
                        }
                    }
                });
                let is_kept = |step: &usize| number == 0 && (index * STEPS + step) % stride == choice % stride;
                for step in (0..STEPS).filter(is_kept) {
                    for lane in (0..LANES).filter(|&lane| band.live.at(step)[lane] > 0.0) {
                        let read = simulation.values(step, false);
                        values.iter_mut().zip(&slots).for_each(|(all, it)| all.push(read[it.1].0[lane]));
                        let each = simulation.errors.iter().zip(band.weights).map(|(error, weight)| {
                            0.5 * weight.at(step)[lane] * error.at(step)[lane] * error.at(step)[lane]
                        });
                        losses.push(each.sum());
                    }
                }
            }
        }
    });
    let ids = || slots.iter().map(|it| it.0);
    let peaks = peaks.iter().map(|lanes| lanes.0.into_iter().fold(0.0, f32::max));
    Activations { values: ids().zip(values).collect(), peaks: ids().zip(peaks).collect(), losses }
}
