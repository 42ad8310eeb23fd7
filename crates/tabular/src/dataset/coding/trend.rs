//! Chooses to drop, hold or carry a trend, by rolling-origin backtests.

use crate::Forecast;

/// Forecasts are made from these shares of the rows, each for up to a fifth of the rows that follow.
const ORIGINS: [f64; 4] = [0.5, 0.65, 0.8, 0.9];
/// To be carried or dropped, a trend must bring the squared error down to this share.
const MAX_ERROR_RATIO: f64 = 0.97;

/// `series` has what is left of each response at these times, once all else is accounted for. Only
/// a model that is meant for later rows `may_drop` the trend, since others gain from it in between.
pub(super) fn earned(times: &[f64], series: &[Vec<f64>], may_drop: bool) -> Forecast {
    let mut errors = [[0.0; 3]; ORIGINS.len()];
    for values in series {
        let mut points = Vec::from_iter(times.iter().copied().zip(values.iter().copied()));
        points.retain(|(time, _)| time.is_finite());
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (origin, errors) in ORIGINS.into_iter().zip(&mut errors) {
            let (past, future) = points.split_at((origin * points.len() as f64) as usize);
            let forecast = Forecasts::from(past);
            for &(time, value) in future.iter().take(points.len() / 5) {
                let misses = forecast.at(time).map(|it| (it - value) * (it - value));
                errors.iter_mut().zip(misses).for_each(|(sum, miss)| *sum += miss);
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

struct Forecasts {
    mean: f64,
    slope: f64,
    /// The mean time and value of the latest eighth.
    latest: (f64, f64),
}

impl Forecasts {
    fn from(past: &[(f64, f64)]) -> Self {
        let latest = centre(&past[past.len() - past.len().div_ceil(8)..]);
        Self { mean: centre(past).1, slope: slope(past), latest }
    }

    /// Without a trend, with it held, and with it carried.
    fn at(&self, time: f64) -> [f64; 3] {
        let (then, level) = self.latest;
        [self.mean, level, level + self.slope * (time - then)]
    }
}

/// Of the line of least squares, or 0 if there is none.
pub(crate) fn slope(points: &[(f64, f64)]) -> f64 {
    let (x, y) = centre(points);
    let sxx: f64 = points.iter().map(|it| (it.0 - x) * (it.0 - x)).sum();
    let sxy: f64 = points.iter().map(|it| (it.0 - x) * (it.1 - y)).sum();
    if sxx > 0.0 { sxy / sxx } else { 0.0 }
}

fn centre(points: &[(f64, f64)]) -> (f64, f64) {
    let (x, y) = points.iter().fold((0.0, 0.0), |sum, it| (sum.0 + it.0, sum.1 + it.1));
    (x / points.len() as f64, y / points.len() as f64)
}
