//! What a search learns from its own log: which operators pay, and how large a step to take.

mod learner;
mod policy;
mod prior;

pub(crate) use learner::Learner;
pub use policy::Choice;
pub(crate) use policy::Policy;
pub use prior::{InitialWeights, Prior, Stage, WeightRange};
