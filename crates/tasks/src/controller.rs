use ann_graph::{Error, Evaluator};

/// What plays [`Xor`](crate::Xor), the [`Ant`](crate::Ant) or the [`DoublePole`](crate::DoublePole).
/// Implement it to score another library's network by the same rules.
pub trait Controller {
    /// The outputs for one input. They must not depend on earlier inputs.
    fn settle(&mut self, inputs: &[f32]) -> Result<&[f32], Error>;

    /// The outputs for an episode's next input, in a task that needs memory.
    fn step(&mut self, inputs: &[f32]) -> Result<&[f32], Error>;
}

impl Controller for Evaluator {
    #[inline(always)]
    fn settle(&mut self, inputs: &[f32]) -> Result<&[f32], Error> {
        Evaluator::settle(self, inputs)
    }

    #[inline(always)]
    fn step(&mut self, inputs: &[f32]) -> Result<&[f32], Error> {
        Evaluator::step(self, inputs)
    }
}
