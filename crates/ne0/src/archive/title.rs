//! The champion's title under noise, in the covariance search.
//!
//! There the Gaussian's mean moves a little at a time, and is usually the best network so far. So
//! duels are rare: before the search moves elsewhere, and when the task may be solved. In between,
//! the leader counts as the winner while its own scores are clearly above the champion's.

use ann_graph::Score;

use super::{Archive, Champion, duels::scores_of};
use crate::{
    batch::Batch,
    context::Context,
    individual::Individual,
    proposer::{Proposer, Standing, covariance::RECENT},
    random::{Purpose, seed_for},
    records::Scores,
};

/// Between two duels, the search gets up to this many times the effort of the first of them.
const SPACING: u64 = 10;
/// Unless something calls for one, they are also this share of the run apart.
const SHARE_APART: f64 = 0.08;
/// A round that confirms a champion has this many times the seeds of a duel.
const CONFIRMATION: usize = 2;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Title {
    pub(crate) duels: u64,
    /// The run's effort when the last duel began, and what that and its confirmation took.
    pub(crate) since: u64,
    pub(crate) effort: u64,
}

impl Title {
    /// Whether a duel is due. The wait grows with each duel, up to [`SPACING`] times its effort.
    pub(super) fn is_contested(&self, standing: Standing, is_held: bool, run: Context) -> bool {
        let searched = self.searched(run);
        let has_waited = |times: u64| searched >= self.effort.saturating_mul(times);
        match standing {
            _ if !has_room(run) => false,
            Standing::Stalled => true,
            Standing::MaySolve if run.config.stop.when_solved => {
                has_waited(self.duels.min(SPACING))
            }
            _ => {
                is_held && has_waited(SPACING) && searched as f64 >= SHARE_APART * self.since as f64
            }
        }
    }

    /// A longer wait earns more seeds, since late gains are small.
    pub(super) fn duel_seeds(&self, run: Context) -> usize {
        let earned = self.searched(run) / run.scoring / (2 * SPACING);
        (earned as usize).min(run.room / 8).max(run.config.noise.duel_seeds)
    }

    /// The effort since the last duel ended.
    fn searched(&self, run: Context) -> u64 {
        run.cost.effort(run.spec).saturating_sub(self.since.saturating_add(self.effort))
    }
}

/// Whether a duel or a confirmation would leave as much of the budget as it takes.
fn has_room(run: Context) -> bool {
    run.room >= 2 * CONFIRMATION * run.config.noise.duel_seeds
}

/// Whether a network with these scores solves the task, beyond reasonable doubt.
///
/// Their mean has to be two standard errors above the bar. A controller that loses one episode in
/// twenty often shows no spread at all, so one score as bad as the first random networks' is added
/// before that. Failing that, as many scores as measure a winner must each reach the bar.
pub(super) fn proves(scores: Scores, run: Context) -> bool {
    let noise = run.config.noise;
    let has = |count: usize| scores.count >= count.min(noise.final_seeds) as u64;
    let padded = scores.with_merit(run.first.mean.min(scores.worst));
    let reaches = |bar| {
        padded.mean - 2.0 * padded.error() >= bar || (has(noise.final_seeds) && scores.worst >= bar)
    };
    run.trusts(scores)
        && has((1 + CONFIRMATION) * noise.duel_seeds)
        && (scores.solved == scores.count || run.bar().is_some_and(reaches))
}

impl Archive {
    pub(super) fn noisy_title(&self) -> Option<&Title> {
        self.title.as_ref().filter(|_| self.scores_expire())
    }

    /// Whether the leader counts as the winner for now. Its few scores vary as the champion's do.
    pub(super) fn favours(&self, leader: &Individual) -> bool {
        let is_ahead = |Champion { scores, individual, .. }: &Champion| {
            let error = scores.error() * (1.0 + scores.finite as f64 / RECENT as f64).sqrt();
            let bar = scores.penalised(*scores) + 2.0 * error;
            !individual.score.fitness.is_finite() || (scores.count > 1 && leader.merit >= bar)
        };
        self.noisy_title().is_some()
            && leader.merit.is_finite()
            && self.champion.as_ref().is_none_or(is_ahead)
    }

    /// Whether more scores may yet prove that the champion solves the task.
    pub(super) fn is_promising(&self, run: Context) -> bool {
        let Some(Champion { scores, .. }) = self.champion.as_ref() else { return false };
        let most =
            self.title.map_or(0, |_| 2 * run.config.noise.final_seeds).max(run.clean_seeds());
        self.scores_expire()
            && run.config.stop.when_solved
            && has_room(run)
            && (1..most as u64).contains(&scores.count)
            && scores.failures() == 0
            && (scores.solved == scores.count || run.bar().is_some_and(|bar| scores.mean >= bar))
    }

    pub(super) fn note_duel(&mut self, proposer: &Proposer, run: Context, batch: &Batch) {
        if let Some(title) = &mut self.title {
            (title.since, title.effort) =
                (run.cost.effort(run.spec), batch.cost().effort(run.spec));
            title.duels += 1;
        }
        let (winner, deposed) = self.duel_result(proposer, run, batch);
        if winner.scores.finite == 0 && self.champion.is_none() {
            return;
        }
        // Under tournaments its score is that of the duel, unless it has none from there.
        let pools = self.title.is_some() || !winner.individual.score.fitness.is_finite();
        let champion = self.champion.insert(winner);
        if pools {
            champion.add(&[], run);
        }
        deposed.into_iter().for_each(|champion| self.retire(champion, run));
    }

    pub(super) fn propose_confirmation(
        &self,
        leader: &Individual,
        run: Context,
        batch: &mut Batch,
    ) {
        let count = run.config.noise.duel_seeds;
        // These slots lie past those of the generation's duels.
        let first = 2 * count + self.champion.as_ref().map_or(0, |it| it.scores.count as usize);
        let seed = |slot| seed_for(run.seed, Purpose::Duel, run.generation, first + slot);
        batch.open_with((0..CONFIRMATION * count).map(|slot| (self.finalist(leader), seed(slot))));
    }

    pub(super) fn note_confirmation(&mut self, batch: &Batch, run: Context) {
        self.title.iter_mut().for_each(|title| title.effort += batch.cost().effort(run.spec));
        self.champion.iter_mut().for_each(|it| it.add(&scores_of(batch.jobs()), run));
    }
}

impl Champion {
    /// Takes more scores on fresh seeds, and gets the mean of all.
    pub(super) fn add(&mut self, scores: &[Score], run: Context) {
        self.scores = self.scores.with(scores.iter().copied(), run.spec.goal);
        let (fitness, solved) = (self.scores.fitness(run.spec.goal), proves(self.scores, run));
        self.individual.score = Score { fitness, solved };
    }
}
