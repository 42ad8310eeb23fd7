//! What a run writes down.

mod history;
mod lineage;
mod scores;
mod tallies;

use std::iter::Sum;

use ann_graph::Spec;
use serde::{Deserialize, Serialize};

pub use history::Generation;
pub use lineage::LogEntry;
pub(crate) use lineage::{Ancestor, Lineage};
pub(crate) use scores::{Scores, oriented};
pub use tallies::{Tallies, Tally};

use crate::Operator;

/// What a run keeps besides its networks.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Records {
    pub(crate) cost: Cost,
    pub(crate) lineage: Lineage,
    pub(crate) tallies: Tallies,
    pub(crate) history: Vec<Generation>,
    /// The scores of the first random networks.
    pub(crate) first: Scores,
}

impl Records {
    pub(crate) fn new(operators: &[Operator]) -> Self {
        let (cost, lineage, history, first) = Default::default();
        Self { cost, lineage, tallies: Tallies::new(operators), history, first }
    }
}

/// One mutation of one child. The fields from `cost` on are filled in once it has been scored.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Trial {
    /// This and the lineage's previous operator, as indices into the config's list.
    pub(crate) operator: usize,
    pub(crate) previous: Option<usize>,
    pub(crate) step: f32,
    /// Whether it changed the live network, and so cost an evaluation.
    pub(crate) live: bool,
    pub(crate) cost: Cost,
    /// The change in fitness.
    pub(crate) change: f64,
    /// The improvement, and the score that it led to, where higher is better.
    pub(crate) gain: f64,
    pub(crate) reached: f64,
}

/// Work done, by kind.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Cost {
    pub(crate) evaluations: u64,
    pub(crate) non_finite: u64,
    pub(crate) gradients: u64,
    pub(crate) steps: u64,
    /// The multiply-adds of training.
    pub(crate) work: u64,
}

impl Cost {
    /// What a task's time goes to: simulator steps if it has episodes, and otherwise evaluations.
    pub(crate) fn effort(&self, spec: &Spec) -> u64 {
        if spec.episodes.is_some() && self.steps > 0 { self.steps } else { self.evaluations }
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.evaluations = self.evaluations.saturating_add(other.evaluations);
        self.non_finite = self.non_finite.saturating_add(other.non_finite);
        self.gradients = self.gradients.saturating_add(other.gradients);
        self.work = self.work.saturating_add(other.work);
        self.steps = self.steps.saturating_add(other.steps);
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        let mut sum = Self::default();
        costs.for_each(|cost| sum.add(cost));
        sum
    }
}
