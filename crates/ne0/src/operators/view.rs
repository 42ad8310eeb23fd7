//! What a formula for Modify Weight sees of the search.

use ann_graph::{Edge, SearchView};
use rand::seq::IndexedRandom;

use crate::{
    context::Context,
    individual::Individual,
    proposer::Proposer,
    random::{Stream, signed},
};

pub(super) struct View<'a> {
    pub(super) edge: Edge,
    pub(super) run: Context<'a>,
    pub(super) proposer: &'a Proposer,
    pub(super) rng: &'a mut Stream,
}

impl View<'_> {
    /// A member that lacks the edge counts as having the child's own weight.
    fn weight_in(&self, member: Option<&Individual>) -> f32 {
        let Edge { from, to, weight } = self.edge;
        member.and_then(|it| it.network.weight(from, to)).unwrap_or(weight)
    }
}

impl SearchView for View<'_> {
    fn rand(&mut self) -> f32 {
        signed(self.rng)
    }

    fn other(&mut self) -> f32 {
        let member = self.proposer.population.choose(self.rng);
        self.weight_in(member)
    }

    fn best(&self) -> f32 {
        self.weight_in(Some(self.proposer.leader()))
    }

    fn left(&self) -> f32 {
        1.0 - self.run.config.stop.share_spent(self.run.generation, self.run.cost) as f32
    }

    fn step(&self) -> f32 {
        self.proposer.learner.weight_step(self.run.config)
    }
}
