//! When a run ends, and why it did.

use ann_graph::Spec;
use serde::{Deserialize, Serialize};

use crate::{Error, error::check, records::Cost};

/// A run ends after the generation in which any of these is met.
///
/// It can gain fields, so change those of a preset, or build it as `Stop { target, ..config.stop }`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stop {
    /// Whether to stop once the task is solved.
    pub when_solved: bool,
    /// A fitness that is good enough. Reaching it counts as solving the task.
    pub target: Option<f64>,
    /// Generations after the initial population.
    pub generations: Option<u64>,
    /// Scorings by the task and, in the guided search, passes for the loss alone.
    pub evaluations: Option<u64>,
    /// Simulator steps, those that choose and measure the winner included.
    pub steps: Option<u64>,
    /// Wall time since the run was started or resumed. Only this makes a run unrepeatable.
    pub seconds: Option<f64>,
    /// Generations in a row without a gain that counts. They must also be a third of the run.
    pub stall: Option<u64>,
    /// The arithmetic of training, in billions of multiply-adds.
    pub work: Option<f64>,
    #[doc(hidden)]
    #[serde(skip)]
    pub rest: Rest,
}

impl Stop {
    /// No limits, and a target 10% past the task's threshold, which offsets the selection bias of
    /// many comparisons.
    pub(crate) fn when_solved(spec: &Spec) -> Self {
        let target = spec.threshold.map(|it| it + spec.goal.orient(it.abs() / 10.0));
        let (generations, evaluations, steps, seconds, stall, work, rest) = Default::default();
        let when_solved = true;
        Self { when_solved, target, generations, evaluations, steps, seconds, stall, work, rest }
    }

    /// How much of the nearest limit has been spent, from 0 to 1. Time does not count.
    pub(crate) fn share_spent(&self, generations: u64, cost: Cost) -> f64 {
        let spent = [
            (generations.saturating_sub(1) as f64, self.generations.map(|it| it as f64)),
            (cost.evaluations as f64, self.evaluations.map(|it| it as f64)),
            (cost.steps as f64, self.steps.map(|it| it as f64)),
            (cost.work as f64 / 1e9, self.work),
        ];
        let shares = spent.into_iter().filter_map(|(used, limit)| Some(used / limit?));
        shares.fold(0.0, f64::max).min(1.0)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        check::amount("stop.seconds", self.seconds.unwrap_or(0.0))?;
        check::amount("stop.work", self.work.unwrap_or(0.0))?;
        check::that(self.target.is_none_or(f64::is_finite), "stop.target", "must be finite")
    }
}

/// Other crates cannot name this, so they cannot list all of a [`Stop`]'s fields.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rest;

/// Why a run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StopReason {
    /// The task was solved, or the target was reached.
    Solved,
    /// The generations were used up.
    Generations,
    /// The evaluations were used up.
    Evaluations,
    /// The time was up.
    Time,
    /// Mutations no longer changed any network, so no evaluation budget could ever be spent.
    Frozen,
    /// The search had stopped improving.
    Stalled,
    /// The arithmetic was used up.
    Work,
    /// The simulator steps were used up.
    Steps,
}

impl StopReason {
    /// What JSON and Python call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Solved => "solved",
            Self::Generations => "generations",
            Self::Evaluations => "evaluations",
            Self::Time => "time",
            Self::Frozen => "frozen",
            Self::Stalled => "stalled",
            Self::Work => "work",
            Self::Steps => "steps",
        }
    }
}
