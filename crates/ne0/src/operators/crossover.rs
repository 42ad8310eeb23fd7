//! Crossover, which the paper leaves as future work.

use ann_graph::{Edge, Role};
use rand::seq::IndexedRandom;

use super::mutation::Mutation;

impl Mutation<'_> {
    /// Takes one live node of a random member. An output takes over its activation and its edges
    /// from the inputs, in place of the child's own. A hidden node is added, with its edges from the
    /// inputs and to the outputs. Those are the nodes that any two networks have in common.
    pub(super) fn crossover(&mut self) -> Option<()> {
        let donor = self.by.population.choose(self.rng)?.pruned();
        let (node, bias) = (*donor.nodes().choose(self.rng)?, donor.bias());
        let mut child = self.network.clone();
        let own = if donor.role(node.id) == Role::Hidden {
            let own = child.add_node(node.activation).ok()?;
            let is_taken =
                |edge: &&Edge| edge.from == node.id && donor.role(edge.to) != Role::Hidden;
            for edge in donor.edges().iter().filter(is_taken) {
                child.add_edge(own, edge.to, edge.weight).ok()?;
            }
            own
        } else {
            child.retain_edges(|edge| edge.to != node.id || edge.from > bias);
            child.set_activation(node.id, node.activation).ok()?;
            node.id
        };
        for edge in donor.incoming(node.id).iter().filter(|edge| edge.from <= bias) {
            child.add_edge(edge.from, own, edge.weight).ok()?;
        }
        let nodes = child.hidden().len() - self.network.hidden().len();
        let edges = child.edges().len().saturating_sub(self.network.edges().len());
        (child != *self.network && self.has_room(nodes, edges)).then(|| *self.network = child)
    }
}
