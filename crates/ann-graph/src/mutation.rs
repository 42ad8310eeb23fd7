//! Rules for changing one weight, and what they may know.

/// A rule for changing one weight.
pub trait WeightMutation: Send + Sync {
    /// The new weight. `rand` draws uniformly from ±1, and must be the only source of randomness.
    /// A result that is not finite leaves the weight as it was.
    fn mutate(&self, weight: f32, rand: &mut dyn FnMut() -> f32) -> f32;

    /// The same with a view of the search, which a rule need not use. This is what a search calls.
    fn mutate_in(&self, weight: f32, view: &mut dyn SearchView) -> f32 {
        self.mutate(weight, &mut || view.rand())
    }
}

/// What a search shows a [`WeightMutation`] about one weight.
pub trait SearchView {
    /// A draw from ±1.
    fn rand(&mut self) -> f32;

    /// The same weight in a member of the population that is drawn anew each time.
    fn other(&mut self) -> f32;

    /// The same weight in the best member.
    fn best(&self) -> f32;

    /// The share of the budget that is left, from 1 down to 0.
    fn left(&self) -> f32;

    /// The geometric mean of the steps that lately set a record.
    fn step(&self) -> f32;
}
