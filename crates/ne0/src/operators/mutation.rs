//! Applying a random operator, and all that one may read.

use std::{collections::BTreeMap, sync::Arc};

use ann_graph::{Activation, Network, TaskError, WeightMutation};
use serde::{Deserialize, Serialize};

use super::Operator;
use crate::{Error, random::Stream};

/// A mutation operator of your own. A closure with these arguments is one.
pub trait OwnOperator: Send + Sync {
    /// Edits a child's network, taking all randomness from `seed`. If it changes nothing, or breaks
    /// the config's `max_edges`, `max_hidden_nodes` or `cycles`, the child stays as it was and
    /// nothing is logged. An error ends the run.
    fn mutate(&self, network: &mut Network, seed: u64) -> Result<(), TaskError>;
}

impl<F: Fn(&mut Network, u64) -> Result<(), TaskError> + Send + Sync> OwnOperator for F {
    fn mutate(&self, network: &mut Network, seed: u64) -> Result<(), TaskError> {
        self(network, seed)
    }
}

/// The code that a run was given, which no checkpoint can hold.
#[derive(Default)]
pub(crate) struct Code {
    pub(crate) weight_mutation: Option<Arc<dyn WeightMutation>>,
    pub(crate) own: BTreeMap<Operator, Arc<dyn OwnOperator>>,
    pub(crate) footprint: Option<Footprint>,
    /// For a teacher's answers, the variance of the noise that the student will meet instead.
    pub(crate) later_noise: f64,
}

/// The bytes that a network would take on the device that it is meant for, if it can run there. The
/// number is the share by which its weights may be rounded, which is 0 unless it learns a table.
pub type Footprint = Arc<dyn Fn(&Network, f64) -> Option<usize> + Send + Sync>;

/// The search space: what networks may be made of, and how large they may get.
#[derive(Clone, Copy)]
pub(crate) struct Space<'a> {
    pub(crate) bias: bool,
    pub(crate) output_activation: Activation,
    pub(crate) activations: &'a [Activation],
    pub(crate) max_hidden_nodes: usize,
    pub(crate) max_edges: usize,
}

/// The distribution of Modify Weight's step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WeightStep {
    /// Uniform in the weight range, as in the paper.
    Uniform,
    /// Gaussian, with the operator's step size.
    Gaussian,
}

/// How the random operators draw. [`Tournament`](crate::Tournament) has a setting for each field.
#[derive(Clone, Copy)]
pub(crate) struct Variation {
    pub(crate) weight_range: f32,
    /// The usual step before any learning.
    pub(crate) step: f32,
    pub(crate) adapt_steps: bool,
    pub(crate) weight_step: WeightStep,
    pub(crate) hidden_activation: Activation,
    pub(crate) cycles: bool,
    pub(crate) self_loops: bool,
}

impl Variation {
    /// What a search has whose own operators are others.
    pub(crate) const USUAL: Self = Self {
        weight_range: 3.0,
        step: 6.0,
        adapt_steps: true,
        weight_step: WeightStep::Gaussian,
        hidden_activation: Activation::Sigmoid,
        cycles: false,
        self_loops: false,
    };
}

/// Applies the random operators throughout one generation.
pub(crate) struct Mutator<'a> {
    pub(crate) space: Space<'a>,
    pub(crate) variation: Variation,
    pub(crate) code: &'a Code,
    /// What Crossover and a formula see of the search.
    pub(crate) population: Vec<&'a Network>,
    pub(crate) best: &'a Network,
    pub(crate) budget_left: f32,
    pub(crate) usual_step: f32,
}

impl Mutator<'_> {
    /// Says whether the network has changed. A formula replaces `step` with the one that it took.
    pub(crate) fn apply(
        &self,
        operator: Operator,
        network: &mut Network,
        step: &mut f32,
        rng: &mut Stream,
    ) -> Result<bool, Error> {
        use Operator::*;
        let mut mutation = Mutation { network, rng, step, by: self };
        let changed = match operator {
            AddNode => mutation.add_node(),
            RemoveNode => mutation.remove_node(),
            AddConnection => mutation.add_connection(),
            RemoveConnection => mutation.remove_connection(),
            ModifyWeight => mutation.modify_weight(),
            ModifyActivation => mutation.modify_activation(),
            Graft => mutation.graft(),
            Shake => mutation.shake(),
            Crossover => mutation.crossover(),
            Own(_) => return mutation.own(operator),
            Adapt | Train | Grow | Wire | AddState | Delay | AddFilter | Retune | Merge
            | Distil | Boost | FineTune | Prune | Retired(_) => None,
        };
        Ok(changed.is_some())
    }
}

/// One mutation in the making. Each operator is a method that gives `None` if it finds nothing
/// to act on, and has then changed nothing.
pub(super) struct Mutation<'a> {
    pub(super) network: &'a mut Network,
    pub(super) rng: &'a mut Stream,
    /// The size of a weight step.
    pub(super) step: &'a mut f32,
    pub(super) by: &'a Mutator<'a>,
}

impl Mutation<'_> {
    /// Whether the limits on size allow this much growth.
    pub(super) fn has_room(&self, nodes: usize, edges: usize) -> bool {
        (nodes == 0 || self.network.hidden().len() + nodes <= self.by.space.max_hidden_nodes)
            && (edges == 0 || self.network.edges().len() + edges <= self.by.space.max_edges)
    }
}
