//! The result of one genetic programming run.

use gp_mutator::Individual;

use super::arena::Trial;

/// What one run found.
pub(super) struct Winner {
    pub(super) individual: Individual,
    /// On the tuning seeds.
    pub(super) tuning: Trial,
    /// The run's best fitness in each generation, from the initial one.
    pub(super) history: Vec<f64>,
}
