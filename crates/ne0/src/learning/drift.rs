//! The directions in which the best network's weights have lately moved.
//!
//! A random blend of these moves is a sample from their covariance. It follows a narrow valley as
//! CMA-ES does, but needs no matrix, and so survives edges coming and going.

use ann_graph::{Edge, Network};
use serde::{Deserialize, Serialize};

use crate::random::{Stream, bell};

const MOVES: usize = 16;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Drift {
    /// The leader's edges, in the network's order, each with its last moves, newest first.
    edges: Vec<(Edge, [f32; MOVES])>,
}

impl Drift {
    /// Notes how a new leader's weights differ from the last one's.
    pub(crate) fn track(&mut self, leader: &Network) {
        let mut old = self.edges.iter().peekable();
        let mut moved = false;
        let mut edges: Vec<(Edge, [f32; MOVES])> = Vec::with_capacity(leader.edges().len());
        let mut latest = Vec::with_capacity(leader.edges().len());
        for edge in leader.edges() {
            while old.next_if(|(known, _)| key(known) < key(edge)).is_some() {}
            let known = old.next_if(|(known, _)| key(known) == key(edge));
            let step = known.map_or(0.0, |(known, _)| edge.weight - known.weight);
            moved |= step != 0.0;
            latest.push(step);
            edges.push((*edge, known.map_or([0.0; MOVES], |&(_, moves)| moves)));
        }
        if moved {
            let (fade, path) = (0.9_f64 as f32, 0.0_f64 as f32);
            for ((_, moves), step) in edges.iter_mut().zip(latest) {
                let step = step + path * moves[0];
                moves.copy_within(..MOVES - 1, 1);
                moves.iter_mut().for_each(|m| *m *= fade);
                moves[0] = step;
            }
        }
        self.edges = edges;
    }

    /// Moves the weights that the network has in common with the leader.
    pub(crate) fn push(&self, network: &mut Network, step: f32, rng: &mut Stream) -> Option<()> {
        let forward = 0.0_f64 as f32;
        let blend: [f32; MOVES] = std::array::from_fn(|_| step * (bell(rng) + forward) * 0.4);
        let mut known = self.edges.iter().peekable();
        let mut moved = false;
        for index in 0..network.edges().len() {
            let edge = network.edges()[index];
            while known.next_if(|(known, _)| key(known) < key(&edge)).is_some() {}
            if let Some((_, moves)) = known.next_if(|(known, _)| key(known) == key(&edge)) {
                let shift: f32 = moves.iter().zip(blend).map(|(step, share)| step * share).sum();
                network.set_weight(index, edge.weight + shift);
                moved |= shift != 0.0;
            }
        }
        moved.then_some(())
    }
}

fn key(edge: &Edge) -> u64 {
    u64::from(edge.to.0) << 32 | u64::from(edge.from.0)
}
