//! What a search takes from a log: Algorithm 2's matrix, step sizes, and earlier winners' weights.

mod policy;
mod prior;
mod steps;

pub use policy::Choice;
pub(crate) use policy::Policy;
pub use prior::{InitialWeights, Prior, WeightRange};
pub(crate) use steps::StepSizes;
