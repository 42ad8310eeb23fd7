//! A Gaussian that adapts to ranked samples, as in CMA-ES.
//!
//! Its covariance is kept as deviations and a correlation matrix. A large Gaussian has only the
//! deviations, which it can then learn much faster, as in sep-CMA-ES.

use serde::{Deserialize, Serialize};

use super::ranking::Weights;
use crate::{
    random::{Stream, gaussian},
    training::matrix::{Cholesky, add_scaled, dot},
};

/// Past this many dimensions, correlations would take longer to learn than a run lasts.
pub(super) const MAX_CORRELATED: usize = 200;
/// How many directions are made orthogonal to each other, at most.
const MAX_ORTHOGONAL: usize = 32;
/// How fast the deviations learn without correlations, over the number of dimensions.
const DEVIATION_RATE: f64 = 0.25;
const DEVIATION_LIMITS: [f64; 2] = [1e-12, 1e6];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Gaussian {
    pub(super) mean: Vec<f64>,
    pub(super) deviations: Vec<f64>,
    /// Row by row, or empty for the identity.
    pub(super) correlations: Vec<f64>,
    /// The evolution paths that adapt the step size and the correlations.
    pub(super) step_path: Vec<f64>,
    pub(super) path: Vec<f64>,
}

/// A direction, which two samples take with opposite signs.
#[derive(Clone, Debug)]
pub(super) struct Direction {
    /// As drawn, and with the correlations.
    z: Vec<f64>,
    y: Vec<f64>,
}

/// How fast each part of a Gaussian follows the samples, where 1 is usual.
pub(super) struct Rates {
    pub(super) mean: f64,
    pub(super) step: f64,
    pub(super) shape: f64,
}

impl Gaussian {
    /// The same Gaussian over other dimensions. Each is one of its own, by index, or a new one
    /// around 0 that has this deviation and is independent of the rest.
    pub(super) fn rearranged(&self, origins: &[Option<usize>], deviation: f64) -> Self {
        let carry =
            |old: &[f64], new| origins.iter().map(|at| at.map_or(new, |at| old[at])).collect();
        let (old_size, size) = (self.mean.len(), origins.len());
        let correlation = |cell: usize| match (origins[cell / size], origins[cell % size]) {
            (Some(i), Some(j)) if !self.correlations.is_empty() => {
                self.correlations[i * old_size + j]
            }
            _ => f64::from(cell / size == cell % size),
        };
        let cells = if size <= MAX_CORRELATED { size * size } else { 0 };
        Self {
            mean: carry(&self.mean, 0.0),
            deviations: carry(&self.deviations, deviation),
            correlations: (0..cells).map(correlation).collect(),
            step_path: carry(&self.step_path, 0.0),
            path: carry(&self.path, 0.0),
        }
    }

    /// The root mean square of the deviations.
    pub(super) fn step(&self) -> f64 {
        (dot(&self.deviations, &self.deviations) / self.mean.len().max(1) as f64).sqrt()
    }

    pub(super) fn widen(&mut self, factor: f64) {
        let [least, most] = DEVIATION_LIMITS;
        self.deviations.iter_mut().for_each(|it| *it = (*it * factor).clamp(least, most));
    }

    /// Directions that are orthogonal as far as there are dimensions for it, which covers more
    /// ground than independent ones.
    pub(super) fn draw(&self, count: usize, rng: &mut Stream) -> Vec<Direction> {
        let size = self.mean.len();
        let factor = (!self.correlations.is_empty())
            .then(|| Cholesky::of_leading(&self.correlations, size, size))
            .flatten();
        let mut directions: Vec<Direction> = Vec::with_capacity(count);
        for index in 0..count {
            let mut z: Vec<f64> = (0..size).map(|_| gaussian(rng).into()).collect();
            let length = dot(&z, &z);
            for earlier in &directions[index - index % size.clamp(1, MAX_ORTHOGONAL)..] {
                let overlap = dot(&z, &earlier.z) / dot(&earlier.z, &earlier.z).max(1e-30);
                add_scaled(&mut z, -overlap, &earlier.z);
            }
            let stretch = (length / dot(&z, &z).max(1e-30)).sqrt();
            z.iter_mut().for_each(|it| *it *= stretch);
            let y = factor.as_ref().map_or_else(|| z.clone(), |factor| factor.times(&z));
            directions.push(Direction { z, y });
        }
        directions
    }

    /// The point that lies `sign` times a direction from the mean.
    pub(super) fn sample(&self, direction: &Direction, sign: f64) -> Vec<f64> {
        let offsets = self.deviations.iter().zip(&direction.y).map(|(it, y)| sign * it * y);
        self.mean.iter().zip(offsets).map(|(mean, offset)| mean + offset).collect()
    }

    /// Moves toward the better samples. Direction `k` has the samples `2k`, with a plus sign, and
    /// `2k + 1`.
    pub(super) fn adapt(&mut self, directions: &[Direction], weights: &Weights, rates: Rates) {
        let (size, mass) = (self.mean.len() as f64, weights.effective_count);
        let (mut z, mut y) = (vec![0.0; self.mean.len()], vec![0.0; self.mean.len()]);
        let mut variance = 0.0;
        for (direction, pair) in directions.iter().zip(weights.toward.chunks(2)) {
            let weight = pair[0] - pair[1];
            add_scaled(&mut z, weight, &direction.z);
            add_scaled(&mut y, weight, &direction.y);
            variance += weight * weight;
        }
        for ((mean, deviation), y) in self.mean.iter_mut().zip(&self.deviations).zip(&y) {
            *mean += rates.mean * deviation * y;
        }

        // Mirrored samples partly cancel, so the paths are scaled by what is left of them.
        let extend = |path: &mut [f64], rate: f64, step: &[f64], weight: f64| {
            path.iter_mut().for_each(|it| *it *= 1.0 - rate);
            add_scaled(path, weight * (rate * (2.0 - rate) / (variance + 1e-12)).sqrt(), step);
        };
        let c_sigma = (mass + 2.0) / (size + mass + 5.0);
        extend(&mut self.step_path, c_sigma, &z, 1.0);
        let length = (dot(&self.step_path, &self.step_path) / size).sqrt() / (1.0 - 0.25 / size);
        let is_steady = length < 1.4 + 2.0 / (size + 1.0);
        let c_c = (4.0 + mass / size) / (size + 4.0 + 2.0 * mass / size);
        extend(&mut self.path, c_c, &y, is_steady.into());

        if self.correlations.is_empty() {
            self.learn_deviations(directions, weights, rates.shape);
        } else {
            self.learn_correlations(directions, weights, rates.shape);
        }
        let damping = 1.0 + c_sigma + 2.0 * (((mass - 1.0) / (size + 1.0)).sqrt() - 1.0).max(0.0);
        self.widen(libm::exp((rates.step * c_sigma / damping * (length - 1.0)).min(1.0)));
    }

    fn learn_deviations(&mut self, directions: &[Direction], weights: &Weights, rate: f64) {
        let rate = rate * DEVIATION_RATE / self.mean.len() as f64;
        let mut changes = vec![0.0; self.mean.len()];
        for (direction, (toward, away)) in directions.iter().zip(weights.of_pairs()) {
            let weight = rate * (toward - away);
            changes.iter_mut().zip(&direction.y).for_each(|(it, y)| *it += weight * y * y);
        }
        self.deviations.iter_mut().zip(changes).for_each(|(it, change)| *it *= libm::exp(change));
    }

    /// The rank-one and the active rank-μ update. What they do to the diagonal goes to the
    /// deviations.
    fn learn_correlations(&mut self, directions: &[Direction], weights: &Weights, rate: f64) {
        let (width, mass) = (self.mean.len(), weights.effective_count);
        let size = width as f64;
        let c_1 = (rate * 2.0 / ((size + 1.3) * (size + 1.3) + mass)).min(0.3);
        let c_mu = rate * 2.0 * (mass - 1.75 + 1.0 / mass) / ((size + 2.0) * (size + 2.0) + mass);
        let c_mu = c_mu.min(0.6);
        // This bound on the negative weights keeps the matrix positive definite.
        let active = ((1.0 - c_1 - c_mu) / (size * c_mu + 1e-12)).min(1.0);

        let kept = 1.0 - c_1 - c_mu * (1.0 - active);
        self.correlations.iter_mut().for_each(|it| *it *= kept);
        let mut add_outer = |weight: f64, y: &[f64]| {
            for (row, y_i) in self.correlations.chunks_exact_mut(width).zip(y) {
                add_scaled(row, weight * y_i, y);
            }
        };
        add_outer(c_1, &self.path);
        for (Direction { z, y }, (toward, away)) in directions.iter().zip(weights.of_pairs()) {
            add_outer(c_mu * (toward - active * away * size / dot(z, z).max(1e-30)), y);
        }

        let roots: Vec<f64> =
            self.correlations.iter().step_by(width + 1).map(|it| it.max(1e-12).sqrt()).collect();
        for (i, row) in self.correlations.chunks_exact_mut(width).enumerate() {
            // A trace of the identity outweighs the rounding of a very flat Gaussian.
            let scale = (1.0 - 1e-10) / roots[i];
            row.iter_mut().zip(&roots).for_each(|(it, root)| *it *= scale / root);
            row[i] = 1.0;
        }
        self.deviations.iter_mut().zip(roots).for_each(|(it, root)| *it *= root);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::{Purpose, stream};

    /// The evaluations that it takes to bring `loss` below 1e-8, from a mean of ones.
    fn evaluations(size: usize, loss: impl Fn(&[f64]) -> f64) -> usize {
        let mut gaussian = Gaussian::default().rearranged(&vec![None; size], 1.0);
        gaussian.mean.fill(1.0);
        let (mut rng, mut spent) = (stream(1, Purpose::Mutation, 0, 0), 0);
        while loss(&gaussian.mean) > 1e-8 && spent < 200_000 {
            let directions = gaussian.draw(6, &mut rng);
            let score = |it| [1.0, -1.0].map(|sign| -loss(&gaussian.sample(it, sign)));
            let scores: Vec<f64> = directions.iter().flat_map(score).collect();
            let rates = Rates { mean: 1.0, step: 1.0, shape: 1.0 };
            gaussian.adapt(&directions, &Weights::of(&scores, 0.5), rates);
            spent += scores.len();
        }
        spent
    }

    #[test]
    fn it_learns_a_narrow_valley_that_lies_across_the_axes() {
        // Running sums turn the ellipsoid, whose axes span a factor of a thousand. Without
        // correlations a search would crawl along it.
        let turned = |x: &[f64]| {
            let axis = |k: usize| libm::pow(1e3, k as f64 / 9.0) * x[..=k].iter().sum::<f64>();
            (0..10).map(|k| axis(k) * axis(k)).sum()
        };
        let spent = evaluations(10, turned);
        assert!(spent < 15_000, "{spent}");
    }

    #[test]
    fn a_large_one_needs_evaluations_in_proportion_to_its_size() {
        assert!(evaluations(500, |x| dot(x, x)) < 150 * 500);
    }

    #[test]
    fn what_was_learned_survives_a_change_of_dimensions() {
        let mut old = Gaussian::default().rearranged(&[None; 3], 1.0);
        (old.mean, old.deviations) = (vec![1.0, 2.0, 3.0], vec![0.1, 0.2, 0.3]);
        old.correlations = vec![1.0, 0.5, -0.4, 0.5, 1.0, 0.0, -0.4, 0.0, 1.0];
        let new = old.rearranged(&[Some(0), None, Some(2)], 7.0);
        assert_eq!((new.mean, new.deviations), (vec![1.0, 0.0, 3.0], vec![0.1, 7.0, 0.3]));
        assert_eq!(new.correlations, [1.0, 0.0, -0.4, 0.0, 1.0, 0.0, -0.4, 0.0, 1.0]);
    }
}
