//! Levenberg-Marquardt steps on the Gauss-Newton matrix, with Nielsen's rule for the damping.

use ann_graph::{Network, Role};

use super::{
    Trainer, WeightPrior,
    expansion::Expansion,
    matrix::{Cholesky, add_scaled, dot},
    pairs, set_weights,
};
use crate::Error;

/// How often one step is tried with more damping.
const ATTEMPTS: usize = 6;
/// The evidence costs more than a step, so it is taken only after this many: without memory, where the
/// curvature is renewed with it, and with memory.
const ASSESS_EVERY: [usize; 2] = [5, 3];
/// A child is given up unless it would reach its bar with this many times what its next step promises,
/// and with this share of its last gain for each step that is left.
const HOPE_IN_PROMISE: f64 = 3.0;
const HOPE_IN_GAIN: f64 = 0.3;
/// What it may miss the bar by, on the scale of −2 log likelihood.
const MARGIN: f64 = 3.0;
/// What a step must promise: without memory, and with it.
const LEAST_PROMISE: [f64; 2] = [0.4, 0.01];
/// On a table, the shares of plain damping that the weights of outputs and of hidden nodes get.
const PLAIN_DAMPING: [f64; 2] = [0.003, 0.001];

/// What came of a step.
#[derive(PartialEq)]
pub(super) enum Step {
    Taken,
    /// Each attempt overshot, and the next will be shorter.
    Failed,
    /// It promised next to nothing.
    Needless,
    /// It promised less than was needed.
    Hopeless,
}

impl Trainer<'_> {
    pub(super) fn levenberg_marquardt(
        &mut self,
        network: &mut Network,
        steps: usize,
        bar: Option<f64>,
        most_work: u64,
    ) -> Result<(), Error> {
        let priors = WeightPrior::of_all(network, self.rows.set());
        let (mut local, bar) = (self.expand(network)?, bar.unwrap_or(f64::INFINITY) + MARGIN);
        let mut volume = self.factor(&local, &self.decays(&priors)).map_or(0.0, |it| it.1);
        let mut outcome = Step::Needless;
        self.fit.converged = false;
        for step in 1..=steps {
            if !self.is_static && outcome == Step::Taken {
                local = self.expand(network)?;
            }
            let decays = self.decays(&priors);
            let before = local.point.objective(&decays);
            self.assess(before, volume);
            let needed = self.pick([self.fit.deviance - bar, f64::NEG_INFINITY]);
            outcome = self.step(network, &mut local, &decays, needed)?;
            let gain = 2.0 * (before - local.point.objective(&decays)) / self.fit.noise;
            let reach = HOPE_IN_GAIN * gain * (steps - step) as f64;
            if outcome == Step::Hopeless || (step > 1 && gain + reach < needed) {
                self.fit.deviance = f64::INFINITY;
                return Ok(());
            }
            let is_slow = gain < (0.1 * self.fit.one_percent).max(0.3);
            let is_last = step == steps || self.is_spent(most_work);
            let is_due = is_last || (is_slow && step > 1) || step % self.pick(ASSESS_EVERY) == 0;
            if !is_due {
                continue;
            } else if self.is_static {
                local.curvature = self.estimate(network, &pairs(network), true)?.curvature;
            }
            let factor = self.factor(&local, &decays);
            volume = factor.as_ref().map_or(f64::INFINITY, |it| it.1);
            self.assess(local.point.objective(&decays), volume);
            let Some((factor, _)) = factor.filter(|_| self.fit.deviance - reach <= bar) else {
                self.fit.deviance = f64::INFINITY;
                return Ok(());
            };
            self.cost.work += (priors.len() as u64).pow(3);
            self.reestimate(network, &local.point, &priors, &factor.inverse_diagonal());
            self.fit.converged = is_slow && !self.has_moved(&priors, &decays);
            if self.fit.converged || is_last {
                break;
            }
        }
        Ok(())
    }

    /// The objective's curvature, and the logarithm of how far the rows have narrowed the prior.
    fn factor(&mut self, local: &Expansion, decays: &[f64]) -> Option<(Cholesky, f64)> {
        self.cost.work += (decays.len() as u64).pow(3);
        let factor = Cholesky::of_shifted(&local.curvature, decays.len(), decays)?;
        let volume = factor.log_determinant() - decays.iter().copied().map(libm::log).sum::<f64>();
        Some((factor, volume))
    }

    /// The matrix in which steps are damped. Its plain part is in units of each weight's usual size.
    ///
    /// On a table, what spoils a step is mostly a change in a hidden node's sum, in the rows where that
    /// node has a slope. So most of the damping is structural (Martens and Sutskever, 2011): it is each
    /// node's own block of the curvature, scaled by the root of how much the node matters.
    pub(crate) fn metric(&self, network: &Network, curvature: &[f64]) -> Vec<f64> {
        let priors = WeightPrior::of_all(network, self.rows.set());
        let size = priors.len();
        let diagonal = |at: usize| curvature[at * (size + 1)];
        let mean = (0..size).map(|at| diagonal(at) / priors[at].stiffness).sum::<f64>()
            / size.max(1) as f64;
        let (mut metric, mut block) = (vec![0.0; size * size], 0..0);
        for edges in network.edges().chunk_by(|a, b| a.to == b.to) {
            block = block.end..block.end + edges.len();
            let is_hidden = network.role(edges[0].to) == Role::Hidden;
            let importance = match edges.iter().position(|it| it.from == network.bias()) {
                Some(bias) => diagonal(block.start + bias),
                None => block.clone().map(diagonal).sum::<f64>() / edges.len() as f64,
            };
            let is_structural = is_hidden && self.is_static && importance > 0.0;
            let structural = if is_structural { (mean / importance).sqrt() } else { 0.0 };
            let plain = mean * self.pick([PLAIN_DAMPING[usize::from(is_hidden)], 1.0]);
            for at in block.clone() {
                let row = &mut metric[at * size..][..size];
                add_scaled(
                    &mut row[block.clone()],
                    structural,
                    &curvature[at * size..][block.clone()],
                );
                row[at] += plain * priors[at].stiffness;
            }
        }
        metric
    }

    /// Moves the network to a lower objective, or leaves it as it is. With memory the next step
    /// takes new derivatives, so the expansion's are left behind.
    pub(super) fn step(
        &mut self,
        network: &mut Network,
        local: &mut Expansion,
        decays: &[f64],
        needed: f64,
    ) -> Result<Step, Error> {
        let (size, mut gradient) =
            (decays.len(), local.point.slopes(local.gradient.clone(), decays));
        // A new node has no effect yet, and decay alone would wipe out its weights.
        for (at, slope) in gradient.iter_mut().enumerate() {
            if local.gradient[at] == 0.0 && local.curvature[at * (size + 1)] == 0.0 {
                *slope = 0.0;
            }
        }
        let mut shifts = decays.to_vec();
        self.directions.restrict(network, &mut gradient).iter().for_each(|&at| shifts[at] = 1e30);
        let edges = if self.is_static { pairs(network) } else { Vec::new() };
        let (metric, mut growth, mut outcome) =
            (self.metric(network, &local.curvature), 3.0, Step::Failed);
        for _ in 0..ATTEMPTS {
            let (damping, mut damped) = (self.fit.damping, local.curvature.clone());
            add_scaled(&mut damped, damping, &metric);
            self.cost.work += (size as u64).pow(3);
            if let Some(factor) = Cholesky::of_shifted(&damped, size, &shifts) {
                let uphill = factor.solve(gradient.clone());
                let scaled =
                    Vec::from_iter(metric.chunks(size.max(1)).map(|row| dot(row, &uphill)));
                let promised = dot(&uphill, &gradient) + damping * dot(&uphill, &scaled);
                let (promise, work) = (promised / self.fit.noise, self.cost.work);
                tracing::trace!(needed, promise, damping, work, "step");
                if promise * HOPE_IN_PROMISE < needed {
                    outcome = Step::Hopeless;
                    break;
                } else if promise < self.pick(LEAST_PROMISE) {
                    (self.fit.damping, outcome) = ((damping / 10.0).max(1e-12), Step::Needless);
                    break;
                }
                let moved = local.point.weights.iter().zip(&uphill).map(|(weight, up)| weight - up);
                let (to, slopes) = self.try_weights(network, moved.collect(), &edges)?;
                let ratio = 2.0 * (local.point.objective(decays) - to.objective(decays)) / promised;
                if ratio > 0.0 {
                    let excess = 2.0 * ratio - 1.0;
                    self.fit.damping =
                        (damping * (1.0 - excess * excess * excess).max(0.2)).max(1e-12);
                    match self.is_static {
                        true => local.advance(to, slopes),
                        false => local.point = to,
                    }
                    return Ok(Step::Taken);
                }
            }
            self.fit.damping = (damping * growth).clamp(1e-8, 1e3);
            growth *= 2.0;
        }
        set_weights(network, &local.point.weights);
        Ok(outcome)
    }
}
