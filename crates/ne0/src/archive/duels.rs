//! Choosing and measuring a winner under noise, by means over fresh seeds.

use ann_graph::Score;

use super::{Archive, Champion, Check};
use crate::{
    batch::{Batch, Job},
    budget::FEWEST_SCORINGS,
    context::Context,
    individual::{Individual, merit},
    random::{Purpose, seed_for},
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
        let count = if check == Check::Duel { most } else { most.min((run.room / 8).max(1)) };
        // The last duel may follow another one directly, and must not share its seeds.
        let first = if check == Check::Duel { 0 } else { most };
        let seed = |slot| seed_for(run.seed, Purpose::Duel, run.generation, slot);
        let entries = |contestant| (first..first + count).map(move |slot| (contestant, seed(slot)));
        batch.open_with(self.contestants(leader).into_iter().flat_map(entries));
    }

    /// The contestant with the better mean, or the champion if they tie, and its jobs.
    pub(super) fn duel_winner<'a>(
        &self,
        leader: &Individual,
        run: Context,
        batch: &'a Batch,
    ) -> (Champion, &'a [Job]) {
        let contestants = self.contestants(leader);
        let jobs = batch.jobs().chunks(batch.jobs().len() / contestants.len());
        let scored =
            contestants.into_iter().zip(jobs).map(|(it, jobs)| (it, mean(jobs, run), jobs));
        let rank = |score: Score| (score.solved, merit(score.fitness, run.spec.goal));
        let best =
            scored.reduce(|best, next| if rank(next.1) > rank(best.1) { next } else { best });
        let (winner, score, jobs) = best.unwrap_or((leader, leader.score, &[]));
        (Champion { individual: Individual { score, ..winner.clone() }, validation: None }, jobs)
    }

    pub(super) fn propose_measure(&self, leader: &Individual, run: Context, batch: &mut Batch) {
        let seed = |slot| seed_for(run.seed, Purpose::Conclusion, run.generation, slot);
        let finalist = self.finalist(leader);
        let count = run.config.noise.final_seeds.min(run.room.max(FEWEST_SCORINGS));
        batch.open_with((0..count).map(|slot| (finalist, seed(slot))));
    }
}

/// The winner's mean on seeds that decided nothing. It holds no luck, so it needs no margin over
/// the task's threshold.
pub(super) fn final_score(run: Context, batch: &Batch) -> Score {
    let mean = mean(batch.jobs(), run);
    Score { solved: mean.solved || reaches_threshold(mean.fitness, run), ..mean }
}

/// The mean of the finite scores, if they are the greater part. It has solved the task only if it
/// did on every seed.
fn mean(jobs: &[Job], run: Context) -> Score {
    let scores = || jobs.iter().map(Job::score);
    let finite = || scores().map(|score| score.fitness).filter(|fitness| fitness.is_finite());
    let count = finite().count();
    Score {
        fitness: if 2 * count > jobs.len() {
            finite().sum::<f64>() / count as f64
        } else {
            f64::NAN
        },
        solved: scores().all(|score| score.solved || reaches_threshold(score.fitness, run)),
    }
}

/// A target of the user's own replaces the task's threshold.
fn reaches_threshold(fitness: f64, Context { spec, config, .. }: Context) -> bool {
    let threshold = spec
        .threshold
        .filter(|_| [None, crate::presets::target(spec)].contains(&config.stop.target));
    threshold.is_some_and(|threshold| merit(fitness, spec.goal) >= spec.goal.orient(threshold))
}
