//! The six operators of the paper's section 3.2.

use ann_graph::{Edge, NodeId, Role};
use rand::{RngExt, seq::IndexedRandom};

use super::mutation::Mutation;
use crate::{
    WeightStep,
    random::{gaussian, signed},
};

/// How often Add Connection draws a free pair again because it would close a forbidden cycle.
const CYCLE_RETRIES: usize = 4;

impl Mutation<'_> {
    pub(super) fn add_node(&mut self) -> Option<()> {
        self.has_room(1, 0).then_some(())?;
        self.network.add_node(self.by.variation.hidden_activation).ok().map(drop)
    }

    pub(super) fn remove_node(&mut self) -> Option<()> {
        let node = self.network.hidden().choose(self.rng)?.id;
        self.network.remove_node(node).ok()
    }

    pub(super) fn add_connection(&mut self) -> Option<()> {
        self.has_room(0, 1).then_some(())?;
        let (from, to) = (0..CYCLE_RETRIES).find_map(|_| {
            let (from, to) = self.free_pair()?;
            (self.by.variation.cycles || !self.network.depends_on(from, to)).then_some((from, to))
        })?;
        let weight = self.new_weight();
        self.network.add_edge(from, to, weight).ok()
    }

    pub(super) fn remove_connection(&mut self) -> Option<()> {
        let Edge { from, to, .. } = *self.network.edges().choose(self.rng)?;
        self.network.remove_edge(from, to).ok()?;
        for node in [from, to] {
            let touches = |edge: &Edge| edge.from == node || edge.to == node;
            if self.network.role(node) == Role::Hidden && !self.network.edges().iter().any(touches)
            {
                // The end of a loop comes up twice, and is gone the second time.
                let _ = self.network.remove_node(node);
            }
        }
        Some(())
    }

    pub(super) fn modify_weight(&mut self) -> Option<()> {
        let index = self.any_edge()?;
        let edge = self.network.edges()[index];
        let new = match (&self.by.code.weight_mutation, self.by.variation.weight_step) {
            (Some(formula), _) => self.by_formula(edge, &**formula),
            (None, WeightStep::Uniform) => edge.weight + self.new_weight(),
            (None, WeightStep::Gaussian) => edge.weight + *self.step * gaussian(self.rng),
        };
        self.network.set_weight(index, new);
        Some(())
    }

    pub(super) fn modify_activation(&mut self) -> Option<()> {
        let node = *self.network.nodes().choose(self.rng)?;
        let mut others =
            self.by.space.activations.iter().filter(|&&other| other != node.activation);
        let count = Some(others.clone().count()).filter(|&count| count > 0)?;
        let activation = *others.nth(self.rng.random_range(0..count))?;
        // A loop through a state would become a cycle.
        (self.by.variation.cycles || !node.activation.is_state()).then_some(())?;
        self.network.set_activation(node.id, activation).ok()
    }

    pub(super) fn new_weight(&mut self) -> f32 {
        self.by.variation.weight_range * signed(self.rng)
    }

    fn any_edge(&mut self) -> Option<usize> {
        let count = self.network.edges().len();
        (count > 0).then(|| self.rng.random_range(0..count))
    }

    /// Any pair that has no edge yet, each as likely as the others.
    fn free_pair(&mut self) -> Option<(NodeId, NodeId)> {
        let (nodes, fixed) =
            (self.network.nodes(), self.network.inputs() + usize::from(self.by.space.bias));
        if self.network.edges().len() >= (fixed + nodes.len()) * nodes.len() {
            return None;
        }
        loop {
            let source = self.rng.random_range(0..fixed + nodes.len());
            let from =
                source.checked_sub(fixed).map_or(NodeId(source as u32), |node| nodes[node].id);
            let to = nodes.choose(self.rng)?.id;
            if self.network.weight(from, to).is_none() {
                return Some((from, to));
            }
        }
    }
}
