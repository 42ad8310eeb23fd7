//! How the size of a network's errors follows its prediction and its inputs.
//!
//! It is a product of a few step functions, fitted to the training rows. That only shapes the
//! intervals. Their level comes from the validation rows, so it holds however poor the shape is.

use model::Spread;

use super::CHECKED_LEVEL;
use crate::statistics::{mean, quantile};

/// The most steps of a function, and the fewest rows of a step.
const STEPS: usize = 10;
const STEP_ROWS: usize = 60;
/// The most inputs that get a function.
const MOST_INPUTS: usize = 4;
/// What a function must gain in log likelihood, and what more for each step.
const LEAST_GAIN: f64 = 5.0;
const GAIN_PER_STEP: f64 = 1.5;
/// No step is narrower than this share of the mean, even where no error has been seen.
const NARROWEST: f64 = 0.02;
/// From this many rows on, a quantile of each step can be told.
const QUANTILE_ROWS: usize = 1500;

/// A variable's values in some rows, cut at their quantiles.
pub(super) struct Steps {
    feature: Option<usize>,
    cuts: Vec<f32>,
    of_rows: Vec<u8>,
}

impl Steps {
    pub(super) fn new(feature: Option<usize>, values: &[f32]) -> Self {
        let mut sorted = values.to_vec();
        sorted.sort_unstable_by(f32::total_cmp);
        let (mut cuts, mut first) = (Vec::new(), 0);
        let full = (sorted.len() / STEPS).max(STEP_ROWS);
        for at in STEP_ROWS..=sorted.len().saturating_sub(STEP_ROWS) {
            let starts_a_run = || sorted.get(at + full / 2) == Some(&sorted[at]);
            let is_due = at - first >= full || (at - first >= STEP_ROWS && starts_a_run());
            if is_due && sorted[at - 1] < sorted[at] {
                cuts.push(sorted[at - 1].midpoint(sorted[at]));
                first = at;
            }
        }
        let of_rows =
            values.iter().map(|&it| cuts.partition_point(|&cut| cut < it) as u8).collect();
        Self { feature, cuts, of_rows }
    }

    /// Each step's mean miss over that of all, and what those gain in Laplace's likelihood beyond their cost.
    fn means(&self, misses: &[f64]) -> (Vec<f64>, f64) {
        let mut sums = vec![[0.0; 2]; self.cuts.len() + 1];
        for (&step, miss) in self.of_rows.iter().zip(misses) {
            let [rows, sum] = &mut sums[usize::from(step)];
            (*rows, *sum) = (*rows + 1.0, *sum + miss);
        }
        let usual = sums.iter().map(|it| it[1]).sum::<f64>() / misses.len() as f64;
        let factors =
            Vec::from_iter(sums.iter().map(|[rows, sum]| (sum / rows / usual).max(NARROWEST)));
        let gains = sums.iter().zip(&factors).map(|(it, &factor)| -it[0] * libm::log(factor));
        let gain = gains.sum::<f64>() - LEAST_GAIN - GAIN_PER_STEP * self.cuts.len() as f64;
        (factors, gain)
    }

    /// The same for the quantile that intervals most often have.
    fn quantiles(&self, misses: &[f64]) -> Vec<f64> {
        let mut steps = vec![Vec::new(); self.cuts.len() + 1];
        self.of_rows.iter().zip(misses).for_each(|(&step, &it)| steps[usize::from(step)].push(it));
        let ends = Vec::from_iter(steps.iter_mut().map(|it| quantile(it, CHECKED_LEVEL)));
        let usual = mean(ends.iter().copied());
        ends.into_iter().map(|it| (it / usual).max(NARROWEST)).collect()
    }

    /// Divides the misses by these factors.
    fn take(&self, factors: Vec<f64>, misses: &mut [f64]) -> Spread {
        misses
            .iter_mut()
            .zip(&self.of_rows)
            .for_each(|(it, &step)| *it /= factors[usize::from(step)]);
        let factors = factors.into_iter().map(|it| it as f32).collect();
        Spread { feature: self.feature, cuts: self.cuts.clone(), factors }
    }
}

/// Whether an output lies where there was next to no error, as on a target's floor. Any interval holds such
/// rows, so they must not count towards its level, or it would hold too few of the others.
pub(super) fn is_certain(spreads: &[Spread], output: f32) -> bool {
    spreads.iter().any(|it| it.feature.is_none() && it.at(output) as f32 == NARROWEST as f32)
}

pub(super) fn fit(mut misses: Vec<f64>, output: &Steps, inputs: &[&Steps]) -> Vec<Spread> {
    let mut spreads = Vec::new();
    let mut try_steps = |steps: &Steps, misses: &mut [f64]| {
        let (factors, gain) = steps.means(misses);
        spreads.extend((gain > 0.0).then(|| steps.take(factors, misses)));
    };
    if !mean(misses.iter().copied()).is_normal() {
        return Vec::new();
    }
    try_steps(output, &mut misses);
    let mut ranked = Vec::from_iter(inputs.iter().map(|it| (it.means(&misses).1, it)));
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.iter().take(MOST_INPUTS).for_each(|it| try_steps(it.1, &mut misses));
    // The errors' shape may differ from low predictions to high ones too.
    if misses.len() >= QUANTILE_ROWS {
        spreads.push(output.take(output.quantiles(&misses), &mut misses));
    }
    spreads
}
