//! The directions in which the best network's weights have lately moved.
//!
//! A random blend of these moves is a sample from their covariance. It follows a narrow valley as
//! CMA-ES does, but needs no matrix, and so survives edges coming and going.

use ann_graph::{Edge, Network};

use crate::random::{Stream, gaussian};

const MOVES: usize = 16;
/// What is left of each move when a newer one arrives.
const FADE: f32 = 0.9;
/// Makes a blend about as long as one move.
const BLEND_SCALE: f32 = 0.4;

#[derive(Clone, Debug, Default)]
pub(crate) struct Drift {
    /// The leader's edges, in the network's order, each with its last moves, newest first.
    pub(crate) edges: Vec<(Edge, [f32; MOVES])>,
}

impl Drift {
    /// Notes how a new leader's weights differ from the last one's.
    pub(crate) fn track(&mut self, leader: &Network) {
        let edges = leader.edges();
        if !self.edges.iter().map(|(known, _)| key(known)).eq(edges.iter().map(key)) {
            let mut find = self.finder();
            let carried =
                edges.iter().map(|edge| find(edge).copied().unwrap_or((*edge, [0.0; MOVES])));
            let carried = carried.collect();
            drop(find);
            self.edges = carried;
        }
        if self.edges.iter().zip(edges).any(|((known, _), edge)| known.weight != edge.weight) {
            for ((known, moves), edge) in self.edges.iter_mut().zip(edges) {
                *moves = moves.map(|step| FADE * step);
                moves.copy_within(..MOVES - 1, 1);
                moves[0] = edge.weight - known.weight;
                known.weight = edge.weight;
            }
        }
    }

    /// Moves the weights that the network has in common with the leader.
    pub(crate) fn push(&self, network: &mut Network, step: f32, rng: &mut Stream) -> Option<()> {
        let blend: [f32; MOVES] = std::array::from_fn(|_| BLEND_SCALE * step * gaussian(rng));
        let (mut find, mut moved) = (self.finder(), false);
        for index in 0..network.edges().len() {
            let edge = network.edges()[index];
            if let Some((_, moves)) = find(&edge) {
                // Four short sums side by side are one vector's work.
                let part =
                    |lane| (lane..MOVES).step_by(4).map(|i| moves[i] * blend[i]).sum::<f32>();
                let shift: f32 = [0, 1, 2, 3].map(part).iter().sum();
                network.set_weight(index, edge.weight + shift);
                moved |= shift != 0.0;
            }
        }
        moved.then_some(())
    }

    /// Looks edges up in one pass, provided that they are asked for in a network's order.
    fn finder<'a>(&'a self) -> impl FnMut(&Edge) -> Option<&'a (Edge, [f32; MOVES])> {
        let mut rest = self.edges.iter().peekable();
        move |edge| {
            while rest.next_if(|(known, _)| key(known) < key(edge)).is_some() {}
            rest.next_if(|(known, _)| key(known) == key(edge))
        }
    }
}

fn key(edge: &Edge) -> u64 {
    u64::from(edge.to.0) << 32 | u64::from(edge.from.0)
}
