//! The order of evaluation: strongly connected components, sources first.

use std::ops::Range;

use crate::{Network, Node};

/// Nodes that are evaluated together because each depends on all the others.
#[derive(Clone, Debug, PartialEq)]
pub struct Component {
    /// Its nodes, by ID.
    pub nodes: Vec<Node>,
    /// Whether it holds a cycle: several nodes, or one with an edge to itself.
    pub cyclic: bool,
}

impl Network {
    /// The nodes that reach an output, in the order of evaluation. The states come last, each on its own.
    pub fn components(&self) -> Vec<Component> {
        let mut components = Vec::new();
        Search::default().run(self, |_, members| {
            let nodes: Vec<Node> = members.iter().map(|&index| self.nodes()[index]).collect();
            let cyclic = nodes.len() > 1
                || (self.weight(nodes[0].id, nodes[0].id).is_some()
                    && !nodes[0].activation.is_state());
            components.push(Component { nodes, cyclic });
        });
        components
    }
}

const UNSEEN: u32 = u32::MAX;
const FINISHED: u32 = u32::MAX - 1;

/// What the search knows about one node.
#[derive(Clone)]
pub(crate) struct Visit {
    /// The node's edges, as indices into the network's.
    pub(crate) edges: Range<usize>,
    next_edge: usize,
    /// Its place on the stack of open nodes.
    depth: u32,
    /// The lowest place that it is known to reach.
    lowest: u32,
}

/// Tarjan's algorithm, run from the outputs against the edges. It therefore meets only live nodes
/// and closes sources first. It keeps its own stack, since a chain of nodes can be any length.
#[derive(Default)]
pub(crate) struct Search {
    visits: Vec<Visit>,
    open: Vec<usize>,
    path: Vec<usize>,
    /// The states that have been met. What they read is live too, but need not come before their readers.
    states: Vec<usize>,
}

impl Search {
    /// Calls `found` with each component, as ascending indices into the network's nodes.
    pub(crate) fn run(&mut self, network: &Network, mut found: impl FnMut(&[Visit], &[usize])) {
        self.index_edges(network);
        self.states.clear();
        for output in 0..network.outputs() {
            if self.visits[output].depth == UNSEEN {
                self.descend(network, output, &mut found);
            }
        }
        let mut next = 0;
        while let Some(&state) = self.states.get(next) {
            while let Some(source) = self.next_unseen_source(network, state) {
                self.descend(network, source, &mut found);
            }
            next += 1;
        }
        self.states.sort_unstable();
        self.states.iter().for_each(|&state| found(&self.visits, &[state]));
    }

    #[inline(always)]
    fn descend(
        &mut self,
        network: &Network,
        root: usize,
        found: &mut impl FnMut(&[Visit], &[usize]),
    ) {
        self.enter(root);
        while let Some(&node) = self.path.last() {
            if let Some(source) = self.next_unseen_source(network, node) {
                self.enter(source);
                continue;
            }
            self.path.pop();
            let Visit { depth, lowest, .. } = self.visits[node];
            if lowest == depth {
                let members = &mut self.open[depth as usize..];
                members.sort_unstable();
                members.iter().for_each(|&member| self.visits[member].depth = FINISHED);
                found(&self.visits, members);
                self.open.truncate(depth as usize);
            } else if let Some(&reader) = self.path.last() {
                self.visits[reader].lowest = self.visits[reader].lowest.min(lowest);
            }
        }
    }

    fn index_edges(&mut self, network: &Network) {
        let edges = network.edges();
        let mut end = 0;
        self.visits.clear();
        self.visits.extend(network.nodes().iter().map(|node| {
            let start = end;
            end += edges[start..].iter().take_while(|edge| edge.to == node.id).count();
            Visit { edges: start..end, next_edge: start, depth: UNSEEN, lowest: UNSEEN }
        }));
    }

    fn enter(&mut self, node: usize) {
        let depth = self.open.len() as u32;
        (self.visits[node].depth, self.visits[node].lowest) = (depth, depth);
        self.open.push(node);
        self.path.push(node);
    }

    fn next_unseen_source(&mut self, network: &Network, node: usize) -> Option<usize> {
        let remaining = self.visits[node].next_edge..self.visits[node].edges.end;
        for (index, edge) in remaining.clone().zip(&network.edges()[remaining]) {
            if edge.from <= network.bias() {
                continue;
            }
            let source = network.find_node(edge.from).ok()?;
            let depth = self.visits[source].depth;
            if depth == UNSEEN && network.nodes()[source].activation.is_state() {
                self.visits[source].depth = FINISHED;
                self.states.push(source);
            } else if depth == UNSEEN {
                self.visits[node].next_edge = index + 1;
                return Some(source);
            }
            self.visits[node].lowest = self.visits[node].lowest.min(depth);
        }
        None
    }
}
