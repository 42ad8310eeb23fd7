//! Statistics for each generation.

use serde::{Deserialize, Serialize};

use super::Records;

/// One generation in figures. Fitness is NaN where no individual had a finite one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Generation {
    /// Its number. The initial population is 0.
    pub generation: u64,
    /// Scorings so far.
    pub evaluations: u64,
    /// Simulator steps so far.
    pub steps: u64,
    /// The fitness of the winner so far.
    pub best: f64,
    /// The winner's validation score, if that is what chose it.
    pub validation: Option<f64>,
    /// The fitness of this generation's best individual.
    pub leader: f64,
    /// The mean of this generation's finite fitnesses.
    pub mean: f64,
    /// The mean number of nodes, silent ones included.
    pub nodes: f64,
    /// The mean number of edges, silent ones included.
    pub edges: f64,
    /// The mean number of nodes in the live part.
    pub live_nodes: f64,
    /// The mean number of edges in the live part.
    pub live_edges: f64,
    /// Empty, unless a checkpoint of format 1 or 2 has logged each [operator](crate::Tallies::operators)'s probability.
    pub odds: Vec<f32>,
}

impl Records {
    /// Past the first 10,000 generations the history thins out, so that a run of any length stays small.
    pub(crate) fn add_generation(&mut self, generation: Generation) {
        self.history.pop_if(|last| {
            let spacing = 10_u64.pow(last.generation.max(1).ilog10().saturating_sub(3));
            !last.generation.is_multiple_of(spacing)
        });
        self.history.push(generation);
    }
}
