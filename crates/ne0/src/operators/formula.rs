//! Modify Weight by a formula, and what that sees of the search.

use ann_graph::{Edge, Network, SearchView, WeightMutation};
use rand::seq::IndexedRandom;

use super::mutation::{Mutation, Mutator};
use crate::random::{Stream, signed};

impl Mutation<'_> {
    /// The edge's new weight.
    pub(super) fn by_formula(&mut self, edge: Edge, formula: &dyn WeightMutation) -> f32 {
        let new = formula.mutate_in(edge.weight, &mut View { edge, by: self.by, rng: self.rng });
        let taken = (new - edge.weight).abs();
        *self.step = if taken.is_normal() { taken } else { self.by.usual_step };
        new
    }
}

struct View<'a> {
    edge: Edge,
    by: &'a Mutator<'a>,
    rng: &'a mut Stream,
}

impl View<'_> {
    /// A member that lacks the edge counts as having the child's own weight.
    fn weight_in(&self, member: Option<&Network>) -> f32 {
        let Edge { from, to, weight } = self.edge;
        member.and_then(|it| it.weight(from, to)).unwrap_or(weight)
    }
}

impl SearchView for View<'_> {
    fn rand(&mut self) -> f32 {
        signed(self.rng)
    }

    fn other(&mut self) -> f32 {
        let member = self.by.population.choose(self.rng);
        self.weight_in(member.copied())
    }

    fn best(&self) -> f32 {
        self.weight_in(Some(self.by.best))
    }

    fn left(&self) -> f32 {
        self.by.budget_left
    }

    fn step(&self) -> f32 {
        self.by.usual_step
    }
}
