//! Operators that take in one stride what the paper calls a chain of improvement: several changes,
//! none of which would survive selection alone.

use std::ops::Range;

use ann_graph::maths;
use rand::{RngExt, seq::IndexedRandom};

use super::Mutation;
use crate::random::{bell, signed};

impl Mutation<'_> {
    pub(super) fn graft(&mut self) -> Option<()> {
        let sources = self.rng.random_range(2.0_f64 as usize..=3.0_f64 as usize);
        self.has_room(1, sources + 2).then_some(())?;
        let output = self.network.output(self.rng.random_range(0..self.network.outputs()));
        let node = self.network.add_node(*self.config.activations.choose(self.rng)?).ok()?;
        let gin = 1.0_f64 as f32;
        for _ in 0..sources {
            let from = self.network.input(self.rng.random_range(0..self.network.inputs()));
            // An input that is drawn twice is wired once.
            let _ = self.network.add_edge(from, node, gin * signed(self.rng));
        }
        if self.config.bias {
            self.network.add_edge(self.network.bias(), node, gin * signed(self.rng)).ok()?;
        }
        let weight = self.new_weight() * 1.0_f64 as f32;
        self.network.add_edge(node, output, weight).ok()
    }

    pub(super) fn shake(&mut self) -> Option<()> {
        self.nudge(0..self.network.edges().len())
    }

    pub(super) fn shake_node(&mut self) -> Option<()> {
        let edges = self.edges_into_any_node()?;
        self.nudge(edges)
    }

    pub(super) fn scale(&mut self) -> Option<()> {
        let edges = self.edges_into_any_node()?;
        let factor = maths::exp(self.step * bell(self.rng));
        for index in edges {
            self.network.set_weight(index, self.network.edges()[index].weight * factor);
        }
        Some(())
    }

    pub(super) fn follow(&mut self) -> Option<()> {
        self.drift.push(self.network, self.step, self.rng)
    }

    /// The step is shared out, so that its length does not grow with the number of edges.
    fn nudge(&mut self, edges: Range<usize>) -> Option<()> {
        (!edges.is_empty()).then_some(())?;
        let step = self.step / (edges.len() as f32).sqrt();
        for index in edges {
            self.network
                .set_weight(index, self.network.edges()[index].weight + step * bell(self.rng));
        }
        Some(())
    }

    fn edges_into_any_node(&mut self) -> Option<Range<usize>> {
        let node = self.network.nodes().choose(self.rng)?.id;
        let start = self.network.edges().partition_point(|edge| edge.to < node);
        Some(start..start + self.network.incoming(node).len()).filter(|edges| !edges.is_empty())
    }
}
