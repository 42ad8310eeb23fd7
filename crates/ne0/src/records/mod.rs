//! What a run writes down.

mod history;
mod lineage;
mod tallies;

use ann_graph::{Network, Score, Spec};
use serde::{Deserialize, Serialize};

pub use history::Generation;
pub(crate) use history::History;
pub use lineage::LogEntry;
pub(crate) use lineage::{Ancestor, Lineage};
pub use tallies::{Tallies, Tally};

use crate::StopReason;

/// The winner of a run, and the records of how it was found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    /// What the task declared.
    pub spec: Spec,
    /// The best network so far, without the parts that reach no output.
    pub network: Network,
    /// Its fitness. On a noisy task that has run to its end, the mean over fresh seeds.
    pub fitness: f64,
    /// Its validation score, if that is what chose it.
    pub validation: Option<f64>,
    /// Whether it solves the task or reaches the target.
    pub solved: bool,
    /// Why the run ended, unless it could go on.
    pub stopped: Option<StopReason>,
    /// Generations after the first founders.
    pub generations: u64,
    /// Scorings by the task, validation included. Skipped ones are not counted.
    pub evaluations: u64,
    /// How many of those gave NaN or an infinity.
    pub non_finite: u64,
    /// How often the population was founded again.
    pub restarts: u64,
    /// Every mutation from a founder to the winner, oldest first.
    pub lineage: Vec<LogEntry>,
    /// The founders and every generation to the 10,000th, then every tenth to the 100,000th and
    /// so on, and always the last.
    pub history: Vec<Generation>,
    /// All mutations tried in the whole population.
    pub tallies: Tallies,
}

/// One mutation of one child.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Trial {
    /// This and the lineage's previous operator, as indices into the config's list.
    pub(crate) operator: usize,
    pub(crate) previous: Option<usize>,
    pub(crate) step: f32,
    /// Whether it changed the live network, and so cost an evaluation.
    pub(crate) live: bool,
    /// The change in fitness.
    pub(crate) change: f64,
    /// The change in merit.
    pub(crate) gain: f64,
    pub(crate) merit: f64,
}

/// A count of scorings.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Cost {
    pub(crate) evaluations: u64,
    pub(crate) non_finite: u64,
}

impl Cost {
    pub(crate) fn count(&mut self, score: Score) {
        self.add(Self { evaluations: 1, non_finite: u64::from(!score.fitness.is_finite()) });
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.evaluations = self.evaluations.saturating_add(other.evaluations);
        self.non_finite = self.non_finite.saturating_add(other.non_finite);
    }
}
