//! Operators that take in one stride what the paper calls a chain of improvement: several changes,
//! none of which would survive selection alone.

use rand::{RngExt, seq::IndexedRandom};

use super::mutation::Mutation;
use crate::random::{gaussian, signed};

/// Scales a new node's outgoing weight, so that it barely changes the output.
const GRAFT_OUTPUT_SCALE: f32 = 0.4;

impl Mutation<'_> {
    pub(super) fn graft(&mut self) -> Option<()> {
        let sources = self.rng.random_range(3..=4);
        self.has_room(1, sources + 2 + usize::from(self.by.variation.self_loops)).then_some(())?;
        let output = self.network.output(self.rng.random_range(0..self.network.outputs()));
        let node = self.network.add_node(*self.by.space.activations.choose(self.rng)?).ok()?;
        for _ in 0..sources {
            let from = self.network.input(self.rng.random_range(0..self.network.inputs()));
            let weight = self.new_weight();
            // An input that is drawn twice is wired once.
            let _ = self.network.add_edge(from, node, weight);
        }
        if self.by.space.bias {
            let weight = self.new_weight();
            self.network.add_edge(self.network.bias(), node, weight).ok()?;
        }
        if self.by.variation.self_loops {
            // Within ±1 a memory fades instead of blowing up.
            self.network.add_edge(node, node, signed(self.rng)).ok()?;
        }
        let weight = GRAFT_OUTPUT_SCALE * self.new_weight();
        self.network.add_edge(node, output, weight).ok()
    }

    pub(super) fn shake(&mut self) -> Option<()> {
        let count = Some(self.network.edges().len()).filter(|&count| count > 0)?;
        // The step is shared out, so that its length does not grow with the number of edges.
        let step = *self.step / (count as f32).sqrt();
        for index in 0..count {
            let weight = self.network.edges()[index].weight + step * gaussian(self.rng);
            self.network.set_weight(index, weight);
        }
        Some(())
    }
}
