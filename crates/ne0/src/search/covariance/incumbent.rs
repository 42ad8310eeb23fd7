//! When the Gaussian's mean challenges the incumbent, under noise.
//!
//! The mean moves a little at a time, and is usually the best network so far. So paired
//! re-evaluations are rare: before the search moves elsewhere, and when the task may be solved. In
//! between, the mean counts as the winner while its own scores are clearly above the incumbent's.

use serde::{Deserialize, Serialize};

use super::update::RECENT;
use crate::{
    context::Context,
    individual::Individual,
    judge::{Challenger, Check, Incumbent, Judge, has_room},
    records::Cost,
};

/// Between two comparisons, the search gets up to this many times the effort of the first of them.
const SPACING: u64 = 10;
/// Unless something calls for one, they are also this share of the run apart.
const SHARE_APART: f64 = 0.08;

/// What may call for a comparison.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Occasion {
    /// The mean's last few scores would solve the task.
    MaySolve,
    /// The search is about to move away from it.
    Leaving,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Schedule {
    comparisons: u64,
    /// The run's effort when the last began, and what that and its confirmation took.
    since: u64,
    effort: u64,
}

impl Schedule {
    /// The wait grows with each comparison, up to [`SPACING`] times its effort.
    pub(super) fn is_due(&self, occasion: Option<Occasion>, is_held: bool, run: &Context) -> bool {
        let searched = self.searched(run);
        let has_waited = |times: u64| searched >= self.effort.saturating_mul(times);
        match occasion {
            _ if !has_room(run) => false,
            Some(Occasion::Leaving) => true,
            Some(Occasion::MaySolve) if run.stop.when_solved => {
                has_waited(self.comparisons.min(SPACING))
            }
            _ => {
                is_held && has_waited(SPACING) && searched as f64 >= SHARE_APART * self.since as f64
            }
        }
    }

    /// A longer wait earns more seeds, since late gains are small.
    pub(super) fn seeds(&self, run: &Context) -> usize {
        let earned = self.searched(run) / run.scoring / (2 * SPACING);
        (earned as usize).min(run.room / 8).max(run.judging.compared_seeds)
    }

    /// Sees what one of the judge's rounds has cost.
    pub(super) fn note(&mut self, check: Check, cost: Cost, run: &Context) {
        let (since, effort) = (run.cost.effort(run.spec), cost.effort(run.spec));
        match check {
            Check::Compare => *self = Self { comparisons: self.comparisons + 1, since, effort },
            Check::Confirm => self.effort = self.effort.saturating_add(effort),
            _ => {}
        }
    }

    /// The effort since the last comparison ended.
    fn searched(&self, run: &Context) -> u64 {
        run.cost.effort(run.spec).saturating_sub(self.since.saturating_add(self.effort))
    }
}

/// The leader's few scores are taken to vary as the incumbent's do.
pub(super) fn challenger<'a>(leader: &'a Individual, judge: &Judge) -> Challenger<'a> {
    let trails = |Incumbent { scores, individual, .. }: &Incumbent| {
        let error = scores.error() * (1.0 + scores.finite as f64 / RECENT as f64).sqrt();
        let bar = scores.penalised(*scores) + 2.0 * error;
        !individual.score.fitness.is_finite() || (scores.count > 1 && leader.penalised_score >= bar)
    };
    let is_ahead = judge.is_noisy()
        && leader.penalised_score.is_finite()
        && judge.incumbent.as_ref().is_none_or(trails);
    Challenger { leader, is_ahead }
}
