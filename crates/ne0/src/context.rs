//! What a proposer and the archive may know about the run.

use std::time::Instant;

use ann_graph::{Score, Spec};

use crate::{
    Config,
    individual::merit,
    operators::Rules,
    random::{self, Purpose, Stream},
    records::{Cost, Scores},
};

#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) spec: &'a Spec,
    pub(crate) config: &'a Config,
    pub(crate) rules: &'a Rules,
    pub(crate) seed: u64,
    /// The number of generations made so far, and so that of the next.
    pub(crate) generation: u64,
    /// The work so far.
    pub(crate) cost: Cost,
    /// How many more scorings the limits on steps and time leave room for.
    pub(crate) room: usize,
    /// The effort of a whole scoring.
    pub(crate) scoring: u64,
    /// The scores of the first random networks.
    pub(crate) first: Scores,
    /// When training has to be cut short, under a time limit.
    pub(crate) deadline: Option<Instant>,
    /// Whether a score holds only for the generation that it was made in, as under noise.
    pub(crate) scores_expire: bool,
    /// Whether validation has chosen the winner so far.
    pub(crate) validated: bool,
}

impl Context<'_> {
    pub(crate) fn stream(&self, purpose: Purpose, slot: usize) -> Stream {
        random::stream(self.seed, purpose, self.generation, slot)
    }

    /// Whether a score solves the task or reaches the target.
    pub(crate) fn solves(&self, score: Score) -> bool {
        let reaches =
            |target| merit(score.fitness, self.spec.goal) >= self.spec.goal.orient(target);
        score.solved || self.config.stop.target.is_some_and(reaches)
    }

    /// On how many seeds a solution must not have failed. Where others have, three times the usual
    /// hundred show that it fails on under 1%, at 95% confidence.
    pub(crate) fn clean_seeds(&self) -> usize {
        let is_at_risk = self.cost.non_finite > 0 && self.config.final_race > 0.0;
        if is_at_risk { 3 * self.config.noise.final_seeds } else { 0 }
    }

    /// Whether a network with these scores fails seldom enough to count as a solution.
    pub(crate) fn trusts(&self, scores: Scores) -> bool {
        scores.failures() == 0 && scores.count >= self.clean_seeds() as u64
    }

    /// The merit that solves the task: the user's target, or else the task's threshold.
    pub(crate) fn bar(&self) -> Option<f64> {
        self.config
            .stop
            .target
            .or(self.spec.threshold)
            .map(|fitness| self.spec.goal.orient(fitness))
    }

    /// The seed that all members of a generation are scored on.
    pub(crate) fn task_seed(&self, generation: u64) -> u64 {
        let generation = if self.scores_expire { generation } else { 0 };
        random::seed_for(self.seed, Purpose::Training, generation, 0)
    }
}
