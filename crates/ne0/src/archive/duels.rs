//! Choosing and measuring a winner under noise, by means over fresh seeds.

use ann_graph::{Network, Score};

use super::{Archive, Champion, Check};
use crate::{
    batch::{Batch, Job},
    budget::FEWEST_SCORINGS,
    context::Context,
    individual::{Individual, merit},
    proposer::Proposer,
    random::{Purpose, seed_for},
    records::Scores,
};

impl Archive {
    /// The champion, and the population's leader if that is another network.
    pub(super) fn contestants<'a>(&'a self, leader: &'a Individual) -> Vec<&'a Individual> {
        let holder = self.champion.as_ref().map_or(leader, |champion| &champion.individual);
        if holder.network == leader.network { vec![holder] } else { vec![holder, leader] }
    }

    /// Both contestants meet the same seeds.
    pub(super) fn propose_duel(
        &self,
        check: Check,
        leader: &Individual,
        run: Context,
        batch: &mut Batch,
    ) {
        let most = run.config.noise.duel_seeds;
        let count = match self.noisy_title() {
            _ if check == Check::Final => most.min((run.room / 8).max(1)),
            Some(title) => title.duel_seeds(run),
            None => most,
        };
        // The last duel may follow another one directly, and must not share its seeds.
        let first = if check == Check::Duel { 0 } else { most };
        let seed = |slot| seed_for(run.seed, Purpose::Duel, run.generation, slot);
        let entries = |contestant| (first..first + count).map(move |slot| (contestant, seed(slot)));
        batch.open_with(self.contestants(leader).into_iter().flat_map(entries));
    }

    /// The winner, and the champion if that has lost. The champion wins a tie.
    pub(super) fn duel_result(
        &self,
        proposer: &Proposer,
        run: Context,
        batch: &Batch,
    ) -> (Champion, Option<Champion>) {
        let (leader, goal) = (proposer.leader(), run.spec.goal);
        let scores = scores_of(batch.jobs());
        let (first, second) = scores.split_at(scores.len() / self.contestants(leader).len());
        let after = |mut champion: Champion, scores: &[Score]| {
            champion.individual.score = mean(scores, run);
            champion.scores = champion.scores.with(scores.iter().copied(), goal);
            Champion { validation: None, ..champion }
        };
        let holder = after(self.champion.clone().unwrap_or_else(|| leader.into()), first);
        if second.is_empty() {
            return (holder, None);
        }
        let challenger = after(leader.into(), second);

        // One that may be a solution comes first, and one that has ever failed cannot be.
        let hopes = |Champion { individual: Individual { score, .. }, scores, .. }: &Champion| {
            let reaches = run.bar().is_some_and(|bar| merit(score.fitness, goal) >= bar);
            [score.solved, reaches].map(|it| it && scores.failures() == 0)
        };
        let is_given = proposer.start.as_ref().map(Network::pruned).as_ref()
            == Some(&holder.individual.network);
        let is_better = if is_given && run.config.final_race > 0.0 {
            Scores::clearly_beats(second, first, goal)
        } else if scores.iter().all(|score| score.fitness.is_finite()) {
            merit(challenger.individual.score.fitness, goal)
                > merit(holder.individual.score.fitness, goal)
        } else {
            Scores::of_lead(second, first, goal).mean > 0.0
        };
        match (hopes(&challenger), is_better) > (hopes(&holder), false) {
            true => (challenger, self.champion.is_some().then_some(holder)),
            false => (holder, None),
        }
    }

    pub(super) fn propose_measure(&self, leader: &Individual, run: Context, batch: &mut Batch) {
        let seed = |slot| seed_for(run.seed, Purpose::Conclusion, run.generation, slot);
        let finalist = self.finalist(leader);
        let wanted = run.config.noise.final_seeds.max(run.clean_seeds());
        let count = wanted.min(run.room.max(FEWEST_SCORINGS));
        batch.open_with((0..count).map(|slot| (finalist, seed(slot))));
    }
}

/// The winner's mean on seeds that decided nothing. It holds no luck, so it needs no margin over
/// the task's threshold.
pub(super) fn final_score(run: Context, batch: &Batch) -> Score {
    let mean = mean(&scores_of(batch.jobs()), run);
    Score { solved: mean.solved || reaches_threshold(mean.fitness, run), ..mean }
}

pub(super) fn scores_of(jobs: &[Job]) -> Vec<Score> {
    jobs.iter().map(Job::score).collect()
}

/// The mean of the scores that are no failures. It has solved the task only if it did on every seed.
fn mean(scores: &[Score], run: Context) -> Score {
    let finite = || scores.iter().map(|score| score.fitness).filter(|it| it.is_finite());
    Score {
        fitness: finite().sum::<f64>() / finite().count() as f64,
        solved: scores.iter().all(|score| score.solved || reaches_threshold(score.fitness, run)),
    }
}

/// A target of the user's own replaces the task's threshold.
fn reaches_threshold(fitness: f64, Context { spec, config, .. }: Context) -> bool {
    let threshold = spec
        .threshold
        .filter(|_| [None, crate::presets::target(spec)].contains(&config.stop.target));
    threshold.is_some_and(|threshold| merit(fitness, spec.goal) >= spec.goal.orient(threshold))
}
