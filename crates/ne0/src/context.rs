//! What a search may know about the run, beside its own settings and state.

use std::time::Instant;

use ann_graph::{Network, Score, Spec};

use crate::{
    Choice, Error, Operator, Prior, Stop,
    error::check,
    operators::{Code, Space},
    random::{self, Purpose, Stream},
    records::{Cost, Scores, oriented},
    workers::Workers,
};

/// The fewest and the most scorings that a limit keeps for measuring the winner, under noise.
pub(crate) const FEWEST_SCORINGS: usize = 3;
const MOST_SCORINGS: usize = 300;
const MAX_SEEDS: usize = 100_000;

/// What a search that only scores networks asks of its judge. The budget leaves room for that.
#[derive(Clone, Copy, Default)]
pub(crate) struct Judging {
    /// The seeds of a paired re-evaluation, and those that measure the winner.
    pub(crate) compared_seeds: usize,
    pub(crate) final_seeds: usize,
    pub(crate) watch_for_noise: bool,
    pub(crate) final_race: f64,
    /// Whether the incumbent is judged by all its scores, and not by those of its last comparison.
    pub(crate) pools_scores: bool,
    pub(crate) max_failures: Option<f64>,
}

impl Judging {
    /// Whether a solution has to be shown with confidence. Without a race, as in the paper, a mean does.
    pub(crate) fn is_strict(&self) -> bool {
        self.final_race > 0.0
    }

    /// The most scorings that a limit keeps for pruning and measuring the winner.
    pub(crate) fn most_scorings(&self) -> usize {
        MOST_SCORINGS.max(if self.pools_scores { 3 * self.final_seeds } else { 0 })
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        check::count("noise.duel_seeds", self.compared_seeds, MAX_SEEDS)?;
        check::count("noise.final_seeds", self.final_seeds, MAX_SEEDS)?;
        check::up_to("final_race", self.final_race, 0.5)
    }
}

pub(crate) struct Context<'a> {
    pub(crate) spec: &'a Spec,
    pub(crate) seed: u64,
    /// The network that the user gave to start from.
    pub(crate) start: Option<&'a Network>,
    pub(crate) code: &'a Code,
    pub(crate) workers: &'a Workers,

    /// The settings that all searches have, as in [`Config`](crate::Config).
    pub(crate) population: usize,
    pub(crate) operators: &'a [Operator],
    pub(crate) choice: &'a Choice,
    pub(crate) prior: Option<&'a Prior>,
    pub(crate) space: Space<'a>,
    pub(crate) validation: bool,
    pub(crate) stop: &'a Stop,
    pub(crate) judging: Judging,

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
    /// Whether the task has declared or shown noise, so that a score holds only for its seed.
    pub(crate) is_noisy: bool,
}

impl Context<'_> {
    pub(crate) fn stream(&self, purpose: Purpose, slot: usize) -> Stream {
        random::stream(self.seed, purpose, self.generation, slot)
    }

    pub(crate) fn seed_for(&self, purpose: Purpose, slot: usize) -> u64 {
        random::seed_for(self.seed, purpose, self.generation, slot)
    }

    /// The common random numbers that the members of a generation are scored on.
    pub(crate) fn task_seed(&self, generation: u64) -> u64 {
        let generation = if self.is_noisy { generation } else { 0 };
        random::seed_for(self.seed, Purpose::Training, generation, 0)
    }

    /// A fitness on the scale where higher is better.
    pub(crate) fn oriented(&self, fitness: f64) -> f64 {
        oriented(fitness, self.spec.goal)
    }

    /// Whether a score solves the task or reaches the target.
    pub(crate) fn solves(&self, score: Score) -> bool {
        let reaches = |target| self.oriented(score.fitness) >= self.oriented(target);
        score.solved || self.stop.target.is_some_and(reaches)
    }

    /// The oriented fitness that solves the task: the user's target, or else the task's threshold.
    pub(crate) fn bar(&self) -> Option<f64> {
        self.stop.target.or(self.spec.threshold).map(|fitness| self.spec.goal.orient(fitness))
    }

    /// Whether this is the network that the user gave.
    pub(crate) fn is_start(&self, network: &Network) -> bool {
        self.start.is_some_and(|start| start.pruned() == *network)
    }

    /// An operator's index, if it is in use.
    pub(crate) fn index_of(&self, operator: Operator) -> Option<usize> {
        self.operators.iter().position(|&it| it == operator)
    }
}
