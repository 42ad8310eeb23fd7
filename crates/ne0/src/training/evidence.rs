//! The priors on the weights, and the evidence for a network, after MacKay (1992).
//!
//! Weights are Gaussian in three groups, each with a precision that is estimated as they are
//! trained. The evidence is the likelihood of the rows averaged over that prior, by Laplace's
//! approximation. It pays for every weight that the rows have to pin down.

use ann_graph::{Activation, Network, NodeId, Role, TrainingSet};
use serde::{Deserialize, Serialize};

use super::Pair;

/// Single precision cannot fit a standardised target more closely than this.
pub(super) const LEAST_NOISE: f64 = 1e-9;
pub(super) const FIRST_DAMPING: f64 = 1e-3;
/// That of a step's weights, over the square of their size.
const STEP_PRECISION: f64 = 0.5;

/// What training has found out besides the weights. A child inherits it.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Fit {
    /// Of the weights from inputs to outputs, into hidden nodes, and from those to outputs.
    pub(crate) precisions: [f64; 3],
    /// What a hidden node costs because the errors have heavy tails. It is the same all run long.
    pub(crate) node_cost: f64,
    /// The variance of the targets' noise under squared error, and otherwise 1.
    pub(crate) noise: f64,
    /// Levenberg's damping, as a share of the mean curvature.
    pub(crate) damping: f64,
    /// −2 times the logarithm of the evidence, up to a constant.
    pub(crate) deviance: f64,
    /// How far that falls when the loss falls by a hundredth.
    pub(crate) one_percent: f64,
    /// Whether further steps would gain nothing.
    pub(crate) converged: bool,
    /// The task's validation score.
    pub(crate) validation: Option<f64>,
    /// On recordings, how many rows count as one independent row. All members have the leader's, so
    /// that their scores can be compared.
    pub(crate) redundancy: f64,
    /// What that is for its own errors.
    pub(crate) own_redundancy: f64,
    /// The part of the deviance that comes of the errors, and so follows the number of rows.
    pub(crate) misfit: f64,
    /// The same for the rows that it was not trained on.
    pub(crate) held_out_deviance: f64,
    /// Under a limit of bytes, those that it takes.
    pub(crate) bytes: Option<usize>,
    /// There also the share by which its weights may be rounded.
    pub(crate) tolerance: f64,
}

impl Default for Fit {
    fn default() -> Self {
        Self {
            precisions: [1.0; 3],
            node_cost: 0.0,
            noise: 1.0,
            damping: FIRST_DAMPING,
            deviance: f64::INFINITY,
            one_percent: 0.0,
            converged: false,
            validation: None,
            redundancy: 1.0,
            own_redundancy: 1.0,
            misfit: 0.0,
            held_out_deviance: 0.0,
            bytes: None,
            tolerance: 0.0,
        }
    }
}

impl Fit {
    /// The smallest gain in deviance that counts as progress, where this percentage of the loss does.
    pub(crate) fn least_gain(&self, percent: f64) -> f64 {
        (percent * self.one_percent).max(3.0)
    }

    /// The weight decay of an edge, on the scale of the loss.
    pub(super) fn decay(&self, prior: WeightPrior) -> f64 {
        self.noise * prior.group.map_or(1.0, |group| self.precisions[group]) * prior.factor
    }

    /// MacKay's update. `determined` says for each weight how far the rows pin it down, from 0 to 1.
    pub(super) fn learn_precisions(
        &mut self,
        priors: &[WeightPrior],
        weights: &[f64],
        determined: &[f64],
    ) {
        // As if each group had this much of a further weight of size 1, so that none collapses.
        const PSEUDO_COUNT: f64 = 0.25;
        let mut sums = [(PSEUDO_COUNT, PSEUDO_COUNT); 3];
        for ((prior, weight), determined) in priors.iter().zip(weights).zip(determined) {
            if let Some(group) = prior.group {
                sums[group].0 += determined;
                sums[group].1 += prior.factor * weight * weight;
            }
        }
        self.precisions = sums.map(|(count, squares)| (count / squares).max(1e-3));
    }
}

/// An edge's precision: a multiple of its group's, or of 1 if it has no group.
#[derive(Clone, Copy)]
pub(super) struct WeightPrior {
    group: Option<usize>,
    factor: f64,
    /// The inverse square of the size that such a weight has. It is part of the factor.
    pub(super) stiffness: f64,
}

impl WeightPrior {
    pub(super) fn of_all(network: &Network, set: &TrainingSet) -> Vec<Self> {
        network.edges().iter().map(|edge| Self::of(network, set, (edge.from, edge.to))).collect()
    }

    pub(super) fn of(network: &Network, set: &TrainingSet, (from, to): Pair) -> Self {
        let is_feedback =
            |id: NodeId| (set.columns().len()..network.inputs()).contains(&(id.0 as usize));
        let target = if set.is_timed() { network.activation(to) } else { None };
        // A step is as steep as its column calls for, which says nothing of other weights.
        if network.activation(to) == Some(Activation::Ramp) {
            let edges = network.incoming(to).iter().filter(|it| it.from != network.bias());
            let stiffness =
                edges.map(|it| f64::from(it.weight * it.weight)).sum::<f64>().max(1.0).recip();
            return Self { group: None, factor: STEP_PRECISION * stiffness, stiffness };
        }
        let is_summed = network.role(to) != Role::Hidden || target == Some(Activation::Integrator);
        let (group, factor) = match network.role(from) {
            _ if is_feedback(from) || matches!(target, Some(Activation::Delay(_))) => (None, 1.0),
            Role::Bias if !is_summed => (Some(1), 0.3),
            _ if !is_summed => (Some(1), 1.0),
            Role::Bias => (None, 0.1),
            Role::Input(_) => (Some(0), 1.0),
            _ if set.is_timed() && network.is_state(from) => (Some(0), 1.0),
            _ => (Some(2), 1.0),
        };
        // A slow state takes small weights.
        let stiffness = if target == Some(Activation::Integrator) && !is_feedback(from) {
            let driving = network.incoming(to).iter().filter(|edge| !is_feedback(edge.from));
            driving.map(|edge| f64::from(edge.weight * edge.weight)).sum::<f64>().max(1e-12).recip()
        } else {
            1.0
        };
        Self { group, factor: factor * stiffness, stiffness }
    }
}
