//! What a model makes of a time: whether it has a season, and whether its trend is dropped, held or
//! carried past the training rows.

use model::{Aspect, Input};

use super::pilot::{CLEARLY, Pilot, deviance};
use crate::{
    Cycle, Forecast,
    statistics::{dot, mean, slope},
    table::{Table, Target},
};

/// Forecasts are made from these shares of the rows, each for up to a fifth of the rows that follow.
const ORIGINS: [f64; 4] = [0.5, 0.65, 0.8, 0.9];
/// To be carried or dropped, a trend must bring the squared error down to this share.
const MAX_ERROR_RATIO: f64 = 0.97;

/// Settles the input of these `times`. It `is_forecast` if the latest rows by it are held back.
pub(super) fn settle(
    table: &Table,
    inputs: &mut [Input],
    at: usize,
    times: &[f64],
    is_forecast: bool,
    fit: impl Fn(&[Input]) -> Pilot,
) {
    let all = inputs[at].aspects.clone();
    let is_slow = |&aspect: &Aspect| Cycle::of(aspect).is_some_and(|cycle| cycle.is_slow);
    let slow =
        Input { aspects: all.iter().copied().filter(is_slow).collect(), ..inputs[at].clone() };
    if all.is_empty() {
        return;
    } else if is_forecast && !slow.aspects.is_empty() {
        // Over a year or two, a network would make a season of one jump, and forecast it again.
        inputs[at].aspects.retain(|it| !is_slow(it));
        let mut pilot = with_jump(fit(inputs), at);
        let without = deviance(&pilot.residuals);
        pilot.add(slow.encode_all(times));
        pilot.refit();
        if without - deviance(&pilot.residuals) > CLEARLY {
            inputs[at].aspects = all;
        }
    }
    let forecast = table.modelling.trend.unwrap_or_else(|| {
        // A jump would otherwise be spread over the seasons, and the rest would look like a trend.
        let series = with_jump(fit(inputs), at).partial_residuals(&[at, inputs.len()]);
        backtest(times, &series, is_forecast)
    });
    inputs[at].carried = forecast == Forecast::Carry && table.target() == Target::Numbers;
    if forecast == Forecast::Drop && (inputs.len() > 1 || inputs[at].aspects.len() > 1) {
        inputs[at].aspects.retain(|&aspect| aspect != Aspect::Value);
    }
}

/// Adds a step, at the time where one explains the most of what a line has left.
fn with_jump(mut pilot: Pilot, input: usize) -> Pilot {
    let times = pilot.feature(input);
    let mut points = Vec::from_iter(times.iter().zip(&pilot.residuals[0]));
    points.sort_by(|a, b| a.0.total_cmp(b.0));
    let (all, spread) = (times.len() as f64, dot(times, times) + 1e-9);
    let (mut best, [mut count, mut along, mut sum]) = ((0.0, 0.0), [0.0; 3]);
    for (&time, residual) in points {
        (count, along, sum) = (count + 1.0, along + time, sum + residual);
        // The part of the step that no line can make.
        let gain = sum * sum / (count * (1.0 - count / all) - along * along / spread).max(0.5);
        best = if gain > best.0 { (gain, time) } else { best };
    }
    pilot.add([times.iter().map(|&time| f32::from(time > best.1)).collect()]);
    (0..5).for_each(|_| pilot.refit());
    pilot
}

/// Chooses by rolling-origin forecasts of each of the `series`. Only a model that is meant for later
/// rows `may_drop` the trend, since others gain from it in between.
fn backtest(times: &[f64], series: &[Vec<f64>], may_drop: bool) -> Forecast {
    let mut errors = [[0.0; 3]; ORIGINS.len()];
    for values in series {
        let mut points = Vec::from_iter(times.iter().copied().zip(values.iter().copied()));
        points.retain(|(time, _)| time.is_finite());
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (origin, errors) in ORIGINS.into_iter().zip(&mut errors) {
            let (past, future) = points.split_at((origin * points.len() as f64) as usize);
            let latest = &past[past.len() - past.len().div_ceil(8)..];
            let (then, level) =
                (mean(latest.iter().map(|it| it.0)), mean(latest.iter().map(|it| it.1)));
            let (usual, slope) = (mean(past.iter().map(|it| it.1)), slope(past));
            for &(time, value) in future.iter().take(points.len() / 5) {
                let misses = [usual, level, level + slope * (time - then)].map(|it| it - value);
                errors.iter_mut().zip(misses).for_each(|(sum, miss)| *sum += miss * miss);
            }
        }
    }
    let [dropped, held, carried] =
        [0, 1, 2].map(|way| errors.iter().map(|it| it[way]).sum::<f64>());
    // One jump to a new level makes a line look good too, but only from one or two origins.
    let wins = errors.iter().filter(|[_, held, carried]| *carried < MAX_ERROR_RATIO * held).count();
    if carried < MAX_ERROR_RATIO * held.min(dropped) && wins + 1 >= ORIGINS.len() {
        Forecast::Carry
    } else if may_drop && dropped < MAX_ERROR_RATIO * held {
        Forecast::Drop
    } else {
        Forecast::Hold
    }
}
