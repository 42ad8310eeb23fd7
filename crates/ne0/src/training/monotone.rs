//! Keeping a network monotone in some inputs, by the signs of its weights.
//!
//! Each node that such an input reaches gets a direction, in which it moves whenever the outputs are
//! to rise. If all activations on the way are monotone, and each edge has the product of its two
//! ends' directions for a sign, that holds for all inputs and however the weights are rounded.

use std::collections::BTreeMap;

use ann_graph::{Activation, Loss, Network, NodeId, Role, TrainingSet};

use super::Pair;

/// The directions of the inputs and nodes that have any. One that must not be reached has 0.
#[derive(Default)]
pub(crate) struct Directions(BTreeMap<NodeId, i8>);

impl Directions {
    /// A hidden node takes the one that most of its weights already give it.
    pub(crate) fn new(network: &Network, set: &TrainingSet) -> Self {
        let inputs = (0..).map(NodeId).zip(set.directions().iter().copied());
        let mut all = Self(inputs.filter(|it| it.1 != 0).collect());
        if all.0.is_empty() {
            return all;
        }
        for node in network.components().into_iter().flat_map(|it| it.nodes) {
            let edges = network.incoming(node.id).iter().filter(|it| all.of(it.from) != 0);
            let pull = edges.map(|it| it.weight * f32::from(all.of(it.from))).reduce(|a, b| a + b);
            let onward =
                || network.edges().iter().filter(|it| it.from == node.id).map(|it| it.weight).sum();
            let direction = match (network.role(node.id), pull) {
                _ if !is_monotone(node.activation) => 0,
                (Role::Output(0), _) if set.loss() == Loss::CrossEntropy => -1,
                (Role::Output(_), _) => 1,
                (_, None) => continue,
                (_, Some(pull)) => {
                    1 - 2 * i8::from(if pull == 0.0 { onward() } else { pull } < 0.0)
                }
            };
            all.0.insert(node.id, direction);
        }
        all
    }

    /// That of an input or a node, or 0.
    pub(crate) fn of(&self, id: NodeId) -> i8 {
        self.0.get(&id).copied().unwrap_or(0)
    }

    /// The sign that an edge's weight must have, if any.
    fn sign(&self, (from, to): Pair) -> Option<f64> {
        self.0.get(&to).filter(|_| self.of(from) != 0).map(|&it| f64::from(it * self.of(from)))
    }

    /// Whether a weight is at its bound, and this slope of the loss would take it past.
    pub(crate) fn blocks(&self, edge: Pair, weight: f64, slope: f64) -> bool {
        weight == 0.0 && self.sign(edge).is_some_and(|sign| sign * slope >= 0.0)
    }

    /// Sets each weight of the wrong sign to 0.
    pub(crate) fn project(&self, network: &mut Network) {
        for index in (0..network.edges().len()).filter(|_| !self.0.is_empty()) {
            let edge = network.edges()[index];
            if self.sign((edge.from, edge.to)).is_some_and(|it| it * f64::from(edge.weight) <= 0.0)
            {
                network.set_weight(index, 0.0);
            }
        }
    }

    /// Takes from a gradient the slopes that are blocked, and says which those are.
    pub(super) fn restrict(&self, network: &Network, gradient: &mut [f64]) -> Vec<usize> {
        let edges = network.edges().iter().zip(&*gradient).enumerate();
        let blocked = edges
            .filter(|(_, (it, slope))| self.blocks((it.from, it.to), it.weight.into(), **slope));
        let blocked = Vec::from_iter(blocked.map(|it| it.0));
        blocked.iter().for_each(|&at| gradient[at] = 0.0);
        blocked
    }
}

pub(crate) fn is_monotone(activation: Activation) -> bool {
    use Activation::*;
    matches!(activation, Linear | Sigmoid | Tanh | Relu | Ramp)
}
