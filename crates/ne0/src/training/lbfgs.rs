//! L-BFGS steps for many weights, scaled by the diagonal of the curvature.

use std::collections::VecDeque;

use ann_graph::{Curvature, Derivatives, Network};

use super::{
    Point, Trainer, WeightPrior,
    matrix::{Cholesky, add_scaled, difference, dot},
    pairs, set_weights, weights,
};
use crate::Error;

const MEMORY: usize = 10;
/// The steps of a round, and how many Levenberg-Marquardt steps it stands for.
const ROUND: usize = 40;
const STEPS_PER_ROUND: usize = 8;
const HALVINGS: usize = 10;
/// The most edges in a block of the curvature, and the most blocks that are taken.
const BLOCK: usize = 256;
const BLOCKS: usize = 4;

/// One step in the usual notation: the change of the weights, and that of the gradient.
struct Step {
    s: Vec<f64>,
    y: Vec<f64>,
}

impl Trainer<'_> {
    pub(super) fn lbfgs(
        &mut self,
        network: &mut Network,
        steps: usize,
        most_work: u64,
    ) -> Result<(), Error> {
        for _ in 0..steps.div_ceil(STEPS_PER_ROUND) {
            self.round(network, most_work)?;
            if self.fit.converged || self.is_spent(most_work) {
                break;
            }
        }
        Ok(())
    }

    /// Descends under the present priors, and then estimates them again.
    fn round(&mut self, network: &mut Network, most_work: u64) -> Result<(), Error> {
        let priors = WeightPrior::of_all(network, self.rows.set());
        let (decays, noise) = (self.decays(&priors), self.fit.noise);
        let (first, point) = self.descend(network, &decays, &|it| !it.is_spent(most_work))?;
        let volume = self.weigh_blocks(network, &point, &priors)?;
        self.assess(point.objective(&decays), volume);
        let gain = 2.0 * (first - point.objective(&decays)) / noise;
        self.fit.converged = gain < self.fit.least_gain(1.0) && !self.has_moved(&priors, &decays);
        Ok(())
    }

    /// A round of steps. It gives the objective before them, and the point after them.
    pub(super) fn descend(
        &mut self,
        network: &mut Network,
        decays: &[f64],
        go_on: &dyn Fn(&Self) -> bool,
    ) -> Result<(f64, Point), Error> {
        let (edges, rows) = (pairs(network), self.rows.clone());
        let Derivatives { loss, gradient, curvature, .. } =
            self.pass(&rows, network, &edges, Curvature::Diagonal)?;
        let scales: Vec<f64> = curvature.iter().zip(decays).map(|(a, b)| (a + b).recip()).collect();
        let mut point = Point { weights: weights(network), loss };
        let (mut gradient, mut history) = (point.slopes(gradient, decays), VecDeque::new());
        let first = point.objective(decays);
        self.directions.restrict(network, &mut gradient);

        for step in 0..ROUND {
            if step > 0 && !go_on(self) {
                break;
            }
            let (uphill, mut length) = (direction(&history, gradient.clone(), &scales), 1.0);
            let mut next = None;
            for _ in 0..HALVINGS {
                let mut moved = point.weights.clone();
                add_scaled(&mut moved, -length, &uphill);
                let (tried, slopes) = self.try_weights(network, moved, &edges)?;
                if tried.objective(decays)
                    < point.objective(decays) - 1e-4 * length * dot(&uphill, &gradient)
                {
                    next = Some((tried, slopes));
                    break;
                }
                length /= 4.0;
            }
            let Some((next, slopes)) = next else { break };
            let mut slopes = next.slopes(slopes, decays);
            self.directions.restrict(network, &mut slopes);
            let step = Step {
                s: difference(&next.weights, &point.weights),
                y: difference(&slopes, &gradient),
            };
            if dot(&step.s, &step.y) > 0.0 {
                history.push_front(step);
                history.truncate(MEMORY);
            }
            self.cost.work += (8 * MEMORY * edges.len()) as u64;
            (point, gradient) = (next, slopes);
        }
        set_weights(network, &point.weights);
        Ok((first, point))
    }

    /// Estimates the priors and the noise again, and gives the volume for the evidence.
    ///
    /// The curvature's diagonal would count correlated inputs many times over. So it is taken whole
    /// within blocks of edges, which mostly share a target, and a few blocks stand for all.
    fn weigh_blocks(
        &mut self,
        network: &Network,
        point: &Point,
        priors: &[WeightPrior],
    ) -> Result<f64, Error> {
        let (edges, decays) = (pairs(network), self.decays(priors));
        let size = edges.len().div_ceil(edges.len().div_ceil(BLOCK));
        let stride = size * edges.len().div_ceil(size * BLOCKS);
        let (mut volume, mut sample, mut variances) = (0.0, Vec::new(), Vec::new());
        for first in (0..edges.len()).step_by(stride) {
            let block = first..edges.len().min(first + size);
            let [_, matrix] = self.quadratic(network, &edges[block.clone()], true)?;
            self.cost.work += 2 * (block.len() as u64).pow(3);
            let Some(factor) = Cholesky::of_leading(&matrix, block.len(), block.len()) else {
                return Ok(f64::INFINITY);
            };
            let prior_volume: f64 = decays[block.clone()].iter().copied().map(libm::log).sum();
            volume += factor.log_determinant() - prior_volume;
            variances.extend(factor.inverse_diagonal());
            sample.extend(block);
        }
        let weights = sample.iter().map(|&at| point.weights[at]).collect();
        let priors: Vec<WeightPrior> = sample.iter().map(|&at| priors[at]).collect();
        self.reestimate(network, &Point { weights, loss: point.loss }, &priors, &variances);
        Ok(volume * edges.len() as f64 / sample.len() as f64)
    }
}

/// The gradient divided by the curvature that the last steps imply. The newest comes first.
fn direction(history: &VecDeque<Step>, mut direction: Vec<f64>, scales: &[f64]) -> Vec<f64> {
    let mut shares = Vec::new();
    for Step { s, y } in history {
        shares.push(dot(s, &direction) / dot(s, y));
        add_scaled(&mut direction, -shares[shares.len() - 1], y);
    }
    let scaled =
        |v: &[f64]| -> Vec<f64> { v.iter().zip(scales).map(|(x, scale)| x * scale).collect() };
    let factor = history.front().map_or(1.0, |Step { s, y }| dot(s, y) / dot(y, &scaled(y)));
    direction = scaled(&direction).into_iter().map(|x| factor * x).collect();
    for (Step { s, y }, share) in history.iter().zip(shares).rev() {
        let correction = share - dot(y, &direction) / dot(s, y);
        add_scaled(&mut direction, correction, s);
    }
    direction
}
