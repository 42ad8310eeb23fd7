//! The choice of operators, the adaptation of step sizes, and priors on initial weights.

mod policy;
mod prior;
mod steps;

pub use policy::Choice;
pub(crate) use policy::Policy;
pub use prior::{InitialWeights, Prior, WeightRange};
pub(crate) use steps::StepSizes;
