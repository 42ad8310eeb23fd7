//! What a run writes down.

mod history;
mod lineage;
mod tallies;

use ann_graph::{Network, Spec};
use serde::{Deserialize, Serialize};

pub use history::Generation;
pub(crate) use history::History;
pub use lineage::LogEntry;
pub(crate) use lineage::{Ancestor, Entry, Lineage};
pub use tallies::{Tallies, Tally};

use crate::{Operator, StopReason, batch::Answer};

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
    /// Whether the task did not declare noise and a score failed to repeat. It was then treated
    /// as noisy.
    pub found_noise: bool,
    /// Generations after the first founders.
    pub generations: u64,
    /// Scorings by the task, whatever they were for.
    pub evaluations: u64,
    /// How many of those gave NaN or an infinity.
    pub non_finite: u64,
    /// Passes over a data set for its derivatives.
    pub gradients: u64,
    /// Simulator steps, if the task declares episodes.
    pub steps: Option<u64>,
    /// How often the population was founded again.
    pub restarts: u64,
    /// From the guided search, the best network of each size up to the winner, which is the last.
    /// Each is larger and ranks higher than the one before it.
    pub front: Vec<FrontMember>,
    /// Every mutation from a founder to the winner, oldest first.
    pub lineage: Vec<LogEntry>,
    /// The founders and every generation to the 10,000th, then every tenth to the 100,000th and
    /// so on, and always the last.
    pub history: Vec<Generation>,
    /// All mutations tried in the whole population.
    pub tallies: Tallies,
}

/// One network of a front.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FrontMember {
    /// The network.
    pub network: Network,
    /// Its fitness.
    pub fitness: f64,
    /// Its validation score, from before its weights were trained on the validation rows too.
    pub validation: Option<f64>,
}

/// What a run keeps besides its networks.
#[derive(Clone, Debug)]
pub(crate) struct Records {
    pub(crate) cost: Cost,
    pub(crate) lineage: Lineage,
    pub(crate) tallies: Tallies,
    pub(crate) history: History,
}

impl Records {
    pub(crate) fn new(operators: &[Operator]) -> Self {
        let (cost, lineage, history) = Default::default();
        Self { cost, lineage, tallies: Tallies::new(operators), history }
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
    /// What the penalty makes of the network after it.
    pub(crate) complexity: f64,
    pub(crate) cost: Cost,
    /// The change in fitness.
    pub(crate) change: f64,
    /// The change in merit.
    pub(crate) gain: f64,
    pub(crate) merit: f64,
}

/// Work done, by kind.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cost {
    pub(crate) evaluations: u64,
    pub(crate) non_finite: u64,
    pub(crate) gradients: u64,
    pub(crate) steps: u64,
    /// The multiply-adds of training.
    pub(crate) work: u64,
}

impl Cost {
    pub(crate) fn of(answers: impl Iterator<Item = Answer>) -> Self {
        let mut cost = Self::default();
        for Answer { score, steps } in answers {
            let non_finite = (!score.fitness.is_finite()).into();
            cost.add(Self { evaluations: 1, non_finite, steps, ..Self::default() });
        }
        cost
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.evaluations = self.evaluations.saturating_add(other.evaluations);
        self.non_finite = self.non_finite.saturating_add(other.non_finite);
        self.gradients = self.gradients.saturating_add(other.gradients);
        self.work = self.work.saturating_add(other.work);
        self.steps = self.steps.saturating_add(other.steps);
    }
}
