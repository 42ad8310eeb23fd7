//! Levenberg-Marquardt steps on the Gauss-Newton matrix, with Nielsen's rule for the damping.

use ann_graph::{Curvature, Derivatives, Network};

use super::{
    JITTER, Point, Trainer, WeightPrior, curvature_rows,
    matrix::{Cholesky, dot},
    pairs, set_weights, weights,
};
use crate::Error;

/// How often one step is tried with more damping.
const ATTEMPTS: usize = 6;
/// The evidence costs more than a step, so it is taken only after this many.
const ASSESS_EVERY: usize = 3;

impl Trainer<'_> {
    pub(super) fn levenberg_marquardt(
        &mut self,
        network: &mut Network,
        steps: usize,
        bar: Option<f64>,
        most_work: u64,
    ) -> Result<(), Error> {
        let priors = WeightPrior::of_all(network, self.rows.set());
        let size = priors.len();
        self.fit.converged = false;
        for step in 1..=steps {
            let decays = self.decays(&priors);
            let (before, after, curvature) = self.step(network, &decays)?;
            let gain = 2.0 * (before - after.objective(&decays)) / self.fit.noise;
            let is_slow = gain < (0.1 * self.fit.one_percent).max(0.3);
            let is_last = step == steps || self.is_spent(most_work) || (is_slow && step > 1);
            if !is_last && step % ASSESS_EVERY != 0 {
                continue;
            }
            self.cost.work += 2 * (size as u64).pow(3);
            let Some(factor) = Cholesky::of_shifted(&curvature, size, &decays) else {
                self.fit.deviance = f64::INFINITY;
                return Ok(());
            };
            let volume =
                factor.log_determinant() - decays.iter().copied().map(libm::log).sum::<f64>();
            self.assess(after.objective(&decays), volume);
            // Later steps gain less and less, so a child is given a fraction of its last gain for each.
            let reach = 0.3 * gain * (steps - step) as f64 + 3.0;
            if bar.is_some_and(|bar| self.fit.deviance - reach > bar) {
                self.fit.deviance = f64::INFINITY;
                return Ok(());
            }
            self.reestimate(network, &after, &priors, &factor.inverse_diagonal());
            self.fit.converged = is_slow && !self.has_moved(&priors, &decays);
            if self.fit.converged || step == steps || self.is_spent(most_work) {
                break;
            }
        }
        Ok(())
    }

    /// One step. It gives the objective before it, the point after it, and the loss's curvature.
    pub(super) fn step(
        &mut self,
        network: &mut Network,
        decays: &[f64],
    ) -> Result<(f64, Point, Vec<f64>), Error> {
        let (size, rows) = (decays.len(), self.rows.clone());
        let Derivatives { loss, gradient, mut curvature, .. } =
            self.pass(&rows, network, &pairs(network), Curvature::Matrix(curvature_rows(size)))?;
        curvature.iter_mut().step_by(size + 1).for_each(|it| *it += JITTER * *it);
        let before = Point { weights: weights(network), loss };
        let gradient = before.slopes(gradient, decays);
        let after = self.damped_move(network, &before, gradient, &curvature, decays)?;
        Ok((before.objective(decays), after.unwrap_or(before), curvature))
    }

    /// Moves the network to a lower objective, or leaves it as it is and gives `None`.
    fn damped_move(
        &mut self,
        network: &mut Network,
        from: &Point,
        mut gradient: Vec<f64>,
        curvature: &[f64],
        decays: &[f64],
    ) -> Result<Option<Point>, Error> {
        let size = gradient.len();
        let diagonal = || curvature.iter().step_by(size + 1);
        // A new node has no effect yet, and decay alone would wipe out its weights.
        gradient
            .iter_mut()
            .zip(diagonal())
            .filter(|(_, it)| **it == 0.0)
            .for_each(|(slope, _)| *slope = 0.0);
        let blocked = self.directions.restrict(network, &mut gradient);
        // Steps are damped in units of each weight's usual size, which follows a state's speed.
        let scales = WeightPrior::of_all(network, self.rows.set());
        let scales = Vec::from_iter(scales.iter().map(|it| it.stiffness));
        let mean =
            diagonal().zip(&scales).map(|(it, scale)| it / scale).sum::<f64>() / size.max(1) as f64;
        let mut growth = 3.0;
        for _ in 0..ATTEMPTS {
            let damping = self.fit.damping * mean;
            let mut shifts: Vec<f64> =
                decays.iter().zip(&scales).map(|(decay, scale)| decay + damping * scale).collect();
            blocked.iter().for_each(|&at| shifts[at] = 1e30);
            self.cost.work += (size as u64).pow(3);
            if let Some(factor) = Cholesky::of_shifted(curvature, size, &shifts) {
                let uphill = factor.solve(gradient.clone());
                let scaled =
                    Vec::from_iter(uphill.iter().zip(&scales).map(|(up, scale)| up * scale));
                let promised = 0.5 * (dot(&uphill, &gradient) + damping * dot(&uphill, &scaled));
                if promised < 0.005 * self.fit.noise {
                    self.fit.damping = (self.fit.damping / 10.0).max(1e-12);
                    break;
                }
                let moved = from.weights.iter().zip(&uphill).map(|(weight, up)| weight - up);
                let to = self.try_weights(network, moved.collect())?;
                let ratio = (from.objective(decays) - to.objective(decays)) / promised;
                if ratio > 0.0 {
                    let excess = 2.0 * ratio - 1.0;
                    let factor = (1.0 - excess * excess * excess).max(0.2);
                    self.fit.damping = (self.fit.damping * factor).max(1e-12);
                    return Ok(Some(to));
                }
            }
            self.fit.damping = (self.fit.damping * growth).clamp(1e-8, 1e3);
            growth *= 2.0;
        }
        set_weights(network, &from.weights);
        Ok(None)
    }
}
