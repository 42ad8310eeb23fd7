//! Under noise: paired re-evaluations on common random numbers, and what their scores prove.

use std::ops::Range;

use ann_graph::Score;

use super::{Incumbent, Judge};
use crate::{
    Stop, batch::Batch, context::Context, individual::Individual, random::Purpose, records::Scores,
};

/// A round that confirms an incumbent has this many times the seeds of a comparison.
const CONFIRMATION: usize = 2;

impl Judge {
    /// The incumbent, and the leader if that is another network.
    pub(super) fn contestants<'a>(&'a self, leader: &'a Individual) -> Vec<&'a Individual> {
        let held = self.incumbent.as_ref().map_or(leader, |incumbent| &incumbent.individual);
        if held.network == leader.network { vec![held] } else { vec![held, leader] }
    }

    /// Both contestants meet the seeds of these slots.
    pub(crate) fn ask_comparison(
        &self,
        leader: &Individual,
        slots: Range<usize>,
        run: &Context,
        batch: &mut Batch,
    ) {
        for contestant in self.contestants(leader) {
            let seeds = slots.clone().map(|slot| run.seed_for(Purpose::Comparison, slot));
            batch.add_scorings(seeds.map(|seed| (contestant, seed)));
        }
    }

    pub(super) fn tell_comparison(&mut self, leader: &Individual, run: &Context, batch: &Batch) {
        let (mut winner, deposed) = self.compare(leader, run, batch);
        if winner.scores.finite == 0 && self.incumbent.is_none() {
            return;
        }
        if run.judging.pools_scores || !winner.individual.score.fitness.is_finite() {
            winner.pool(&[], run);
        }
        self.incumbent = Some(winner);
        deposed.into_iter().for_each(|incumbent| self.retire(incumbent, run));
    }

    /// The winner, and the incumbent if that has lost. The incumbent wins a tie.
    pub(super) fn compare(
        &self,
        leader: &Individual,
        run: &Context,
        batch: &Batch,
    ) -> (Incumbent, Option<Incumbent>) {
        let (scores, goal) = (batch.scores(), run.spec.goal);
        let (first, second) = scores.split_at(scores.len() / self.contestants(leader).len());
        let after = |mut it: Incumbent, scores: &[Score]| {
            it.individual.score = mean(scores, run);
            it.scores = it.scores.with(scores.iter().copied(), goal);
            Incumbent { validation: None, ..it }
        };
        let held = after(self.incumbent.clone().unwrap_or_else(|| leader.into()), first);
        if second.is_empty() {
            return (held, None);
        }
        let challenger = after(leader.into(), second);

        let fitness = |it: &Incumbent| run.oriented(it.individual.score.fitness);
        // One that may be a solution comes first, and one that has ever failed cannot be.
        let hopes = |it: &Incumbent| {
            let reaches = run.bar().is_some_and(|bar| fitness(it) >= bar);
            [it.individual.score.solved, reaches].map(|hope| hope && !it.scores.fail_too_often(run))
        };
        let is_better = if run.is_start(&held.individual.network) && run.judging.is_strict() {
            Scores::clearly_beats(second, first, run)
        } else if scores.iter().all(|score| score.fitness.is_finite()) {
            fitness(&challenger) > fitness(&held)
        } else {
            Scores::of_lead(second, first, run).mean > 0.0
        };
        match (hopes(&challenger), is_better) > (hopes(&held), false) {
            true => (challenger, self.incumbent.is_some().then_some(held)),
            false => (held, None),
        }
    }

    /// Whether more scores may yet prove that the incumbent solves the task.
    pub(super) fn is_promising(&self, run: &Context) -> bool {
        let Some(Incumbent { scores, .. }) = self.incumbent.as_ref() else { return false };
        let pooled = if run.judging.pools_scores { 2 * run.judging.final_seeds } else { 0 };
        self.is_noisy()
            && run.stop.when_solved
            && has_room(run)
            && (1..pooled.max(clean_seeds(run)) as u64).contains(&scores.count)
            && !scores.fail_too_often(run)
            && (scores.solved == scores.count || run.bar().is_some_and(|bar| scores.mean >= bar))
    }

    pub(super) fn ask_confirmation(&self, leader: &Individual, run: &Context, batch: &mut Batch) {
        let count = run.judging.compared_seeds;
        // These slots lie past those of the generation's comparisons.
        let first = 2 * count + self.incumbent.as_ref().map_or(0, |it| it.scores.count as usize);
        let seed = |slot| run.seed_for(Purpose::Comparison, first + slot);
        batch.add_scorings((0..CONFIRMATION * count).map(|it| (self.finalist(leader), seed(it))));
    }
}

impl Incumbent {
    /// Takes more scores on fresh seeds, and gets the mean of all.
    pub(super) fn pool(&mut self, scores: &[Score], run: &Context) {
        self.scores = self.scores.with(scores.iter().copied(), run.spec.goal);
        let (fitness, solved) = (self.scores.fitness(run.spec.goal), proves(self.scores, run));
        self.individual.score = Score { fitness, solved };
    }
}

/// Whether a comparison or a confirmation would leave as much of the budget as it takes.
pub(crate) fn has_room(run: &Context) -> bool {
    run.room >= 2 * CONFIRMATION * run.judging.compared_seeds
}

/// Whether a network with these scores solves the task, beyond reasonable doubt.
///
/// Their mean has to be two standard errors above the bar. A controller that loses one episode in
/// twenty often shows no spread at all, so one score as bad as the first random networks' is added
/// before that. Failing that, as many scores as measure a winner must each reach the bar.
pub(super) fn proves(scores: Scores, run: &Context) -> bool {
    let all = run.judging.final_seeds;
    let has = |count: usize| scores.count >= count.min(all) as u64;
    let padded = scores.with_oriented(run.first.mean.min(scores.worst));
    let reaches =
        |bar| padded.mean - 2.0 * padded.error() >= bar || (has(all) && scores.worst >= bar);
    is_reliable(scores, run)
        && has((1 + CONFIRMATION) * run.judging.compared_seeds)
        && (scores.solved == scores.count || run.bar().is_some_and(reaches))
}

/// Whether a network with these scores fails seldom enough to count as a solution.
pub(super) fn is_reliable(scores: Scores, run: &Context) -> bool {
    match run.judging.max_failures {
        Some(_) => scores.is_within_limit(run),
        None => scores.failures() == 0 && scores.count >= clean_seeds(run) as u64,
    }
}

/// On how many seeds a solution must not have failed. Where others have, three times the usual
/// hundred show that it fails on under 1%, at 95% confidence.
pub(super) fn clean_seeds(run: &Context) -> usize {
    let is_at_risk =
        run.cost.non_finite > 0 && run.judging.is_strict() && run.judging.max_failures.is_none();
    if is_at_risk { 3 * run.judging.final_seeds } else { 0 }
}

/// The mean of the scores that are no failures. It has solved the task only if it did on every seed.
pub(super) fn mean(scores: &[Score], run: &Context) -> Score {
    let finite = || scores.iter().map(|score| score.fitness).filter(|it| it.is_finite());
    Score {
        fitness: finite().sum::<f64>() / finite().count() as f64,
        solved: scores.iter().all(|score| score.solved || reaches_threshold(score.fitness, run)),
    }
}

/// A target of the user's own replaces the task's threshold.
pub(super) fn reaches_threshold(fitness: f64, run: &Context) -> bool {
    let is_usual = [None, Stop::when_solved(run.spec).target].contains(&run.stop.target);
    is_usual && run.spec.threshold.is_some_and(|it| run.oriented(fitness) >= run.oriented(it))
}
