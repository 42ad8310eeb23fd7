//! Choosing the winner of a search that only scores networks.
//!
//! A generation's scores only nominate its leader. The judge may ask for more, in rounds of its
//! own: a validation score, a paired re-evaluation, or repeats that show whether a score holds.

mod comparison;
mod conclusion;
mod race;

use ann_graph::{Score, Spec};
use serde::{Deserialize, Serialize};

pub(crate) use self::{comparison::has_room, conclusion::Conclusion};
use crate::{
    batch::Batch,
    context::Context,
    individual::Individual,
    records::{Cost, Scores},
};

/// How often a score is repeated to see whether it holds: once for every so many evaluations so
/// far, within these bounds. One that solves the task gets the most, since noise may be rare.
const EVALUATIONS_PER_REPEAT: u64 = 25;
const REPEATS: [u64; 2] = [3, 40];
/// That is done at the end, and when the number of generations is a power of this.
const REPEAT_SPACING: u64 = 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Judge {
    pub(crate) criterion: Criterion,
    pub(crate) incumbent: Option<Incumbent>,
    /// Under noise, the best of the earlier incumbents.
    pub(crate) former: Vec<Incumbent>,
    /// The rounds to play before the next generation, in order.
    pub(crate) due: Vec<Check>,
    /// Kept apart from the rest, so that a run whose budget is raised goes on as if it had never
    /// stopped.
    pub(crate) conclusion: Option<Conclusion>,
}

/// What makes a network the winner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Criterion {
    /// The best penalised score.
    Fitness,
    /// The best validation score among those that set a record.
    Validation,
    /// The better mean over fresh seeds, since one score is partly luck.
    Mean,
}

/// A round that the judge asks for. The last four come at the end of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Check {
    /// The leader's validation score.
    Validate,
    /// The incumbent's score, several times again.
    Repeat,
    /// A paired re-evaluation of the incumbent and the leader.
    Compare,
    /// More scores of an incumbent that seems to solve a noisy task.
    Confirm,
    /// Without noise, the last repeats.
    LastRepeat,
    /// Under noise, a last comparison where there is no race.
    LastCompare,
    /// A round of the final race.
    Race,
    /// Under noise, the winner's fitness from scores that decide nothing.
    Measure,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Incumbent {
    /// After a comparison, its score is a mean.
    pub(crate) individual: Individual,
    pub(crate) validation: Option<f64>,
    /// Under noise, all its scores on fresh seeds.
    pub(crate) scores: Scores,
}

impl From<&Individual> for Incumbent {
    fn from(individual: &Individual) -> Self {
        Self { individual: individual.clone(), validation: None, scores: Scores::default() }
    }
}

/// A search's leader, as it stands against the incumbent.
#[derive(Clone, Copy)]
pub(crate) struct Challenger<'a> {
    pub(crate) leader: &'a Individual,
    /// Whether it counts as the winner even before a comparison.
    pub(crate) is_ahead: bool,
}

impl Judge {
    pub(crate) fn new(spec: &Spec, validation: bool) -> Self {
        let criterion = match (spec.noisy, validation) {
            (true, _) => Criterion::Mean,
            (false, true) => Criterion::Validation,
            (false, false) => Criterion::Fitness,
        };
        Self { criterion, incumbent: None, former: Vec::new(), due: Vec::new(), conclusion: None }
    }

    pub(crate) fn is_noisy(&self) -> bool {
        self.criterion == Criterion::Mean
    }

    /// The winner so far, and its validation score.
    pub(crate) fn winner<'a>(
        &'a self,
        challenger: Challenger<'a>,
    ) -> Option<(&'a Individual, Option<f64>)> {
        let held = match &self.conclusion {
            Some(conclusion) => &conclusion.winner,
            None if challenger.is_ahead => return Some((challenger.leader, None)),
            None => self.incumbent.as_ref()?,
        };
        Some((&held.individual, held.validation))
    }

    /// Whether the incumbent is known to solve the task.
    pub(crate) fn has_solution(&self, run: &Context) -> bool {
        let incumbent = self.incumbent.as_ref().filter(|_| !self.due.contains(&Check::Compare));
        incumbent.is_some_and(|Incumbent { individual, scores, .. }| match self.is_noisy() {
            false => run.solves(individual.score),
            true if run.judging.pools_scores => comparison::proves(*scores, run),
            true => run.solves(individual.score) && comparison::is_reliable(*scores, run),
        })
    }

    /// Whether that ends the search.
    fn is_solved(&self, run: &Context) -> bool {
        run.stop.when_solved && self.has_solution(run)
    }

    /// Sees a new generation's leader, which may have set a record for its population.
    pub(crate) fn consider(&mut self, leader: &Individual, is_record: bool, run: &Context) {
        match self.criterion {
            Criterion::Fitness if is_record => self.challenge(leader, None, run),
            Criterion::Validation if is_record => self.due.push(Check::Validate),
            Criterion::Mean if is_record && self.incumbent.is_none() => self.install(leader, None),
            _ => {}
        }
        let made = run.generation + 1;
        let may_be_noisy = run.judging.watch_for_noise && !self.is_noisy() && !run.spec.repeatable;
        if may_be_noisy && REPEAT_SPACING.pow(made.ilog(REPEAT_SPACING)) == made {
            self.due.push(Check::Repeat);
        }
    }

    /// The round that it needs next. Once a limit has been reached, these lead to the conclusion.
    pub(crate) fn next(&self, at_limit: bool, leader: &Individual, run: &Context) -> Option<Check> {
        let due = self.due.first().copied();
        if !at_limit || due == Some(Check::Validate) {
            return due.or(self.is_promising(run).then_some(Check::Confirm));
        }
        let is_noisy = self.is_noisy();
        let is_settled =
            || run.judging.is_strict() || (run.judging.pools_scores && self.has_solution(run));
        match &self.conclusion {
            None if is_noisy && !is_settled() && self.contestants(leader).len() > 1 => {
                Some(Check::LastCompare)
            }
            None if !is_noisy && self.incumbent.is_none() => None,
            None if !is_noisy && !run.spec.repeatable => Some(Check::LastRepeat),
            _ if self.races(run) => Some(Check::Race),
            None => is_noisy.then_some(Check::Measure),
            Some(conclusion) => (!conclusion.measured).then_some(Check::Measure),
        }
    }

    pub(crate) fn ask(
        &self,
        check: Check,
        challenger: Challenger,
        run: &Context,
        batch: &mut Batch,
    ) {
        let (leader, seeds) = (challenger.leader, run.judging.compared_seeds);
        match check {
            Check::Validate => {
                batch.add_scorings([(leader, run.task_seed(0))]);
                batch.is_validation = true;
            }
            Check::Repeat | Check::LastRepeat => {
                let Some(Incumbent { individual, .. }) = &self.incumbent else { return };
                let [least, most] = REPEATS;
                let count = match check == Check::LastRepeat && run.solves(individual.score) {
                    true => most,
                    false => (run.cost.evaluations / EVALUATIONS_PER_REPEAT).clamp(least, most),
                };
                batch.add_scorings((0..count).map(|_| (individual, run.task_seed(0))));
            }
            Check::Compare => self.ask_comparison(leader, 0..seeds, run, batch),
            // It may follow another comparison directly, and must not share its seeds.
            Check::LastCompare => {
                let count = seeds.min((run.room / 8).max(1));
                self.ask_comparison(leader, seeds..seeds + count, run, batch);
            }
            Check::Confirm => self.ask_confirmation(leader, run, batch),
            Check::Race => self.ask_race(challenger, run, batch),
            Check::Measure => self.ask_measure(leader, run, batch),
        }
    }

    /// Takes the answers, and returns what they add to the cost of the search. The rounds at the
    /// end are charged to the conclusion instead.
    pub(crate) fn tell(
        &mut self,
        check: Check,
        challenger: Challenger,
        run: &Context,
        batch: &Batch,
    ) -> Cost {
        let leader = challenger.leader;
        self.due.retain(|&due| due != check);
        match check {
            Check::Validate => {
                self.challenge(leader, batch.answers().next().map(|it| it.score.fitness), run);
            }
            Check::Repeat | Check::LastRepeat if contradiction(batch, run).is_some() => {
                tracing::warn!("a score did not repeat, so the task is treated as noisy");
                self.criterion = Criterion::Mean;
                self.demand_comparison();
                return batch.cost();
            }
            Check::Repeat => {}
            Check::Compare => self.tell_comparison(leader, run, batch),
            Check::Confirm => {
                self.incumbent.iter_mut().for_each(|it| it.pool(&batch.scores(), run))
            }
            Check::LastRepeat => _ = self.charge_conclusion(leader, batch),
            Check::LastCompare => {
                let (winner, _) = self.compare(leader, run, batch);
                self.charge_conclusion(leader, batch).winner = winner;
            }
            Check::Race => self.tell_race(challenger, run, batch),
            Check::Measure => return self.tell_measure(leader, run, batch),
        }
        let is_at_the_end = matches!(check, Check::LastRepeat | Check::LastCompare | Check::Race);
        if is_at_the_end { Cost::default() } else { batch.cost() }
    }

    pub(crate) fn demand_comparison(&mut self) {
        self.due = vec![Check::Compare];
    }

    /// Forgets the conclusion and, if they may be another task's, the incumbents' scores.
    pub(crate) fn reopen(&mut self, has_changed: bool) {
        self.conclusion = None;
        if has_changed {
            let all = self.incumbent.iter_mut().chain(&mut self.former);
            all.for_each(|incumbent| incumbent.scores = Scores::default());
            self.demand_comparison();
        }
    }

    /// The incumbent with the seed of its score. Under noise that is a mean, which no seed repeats.
    pub(crate) fn witness(&self, run: &Context) -> Option<(&Individual, u64)> {
        let incumbent = self.incumbent.as_ref().filter(|_| !self.is_noisy())?;
        Some((&incumbent.individual, run.task_seed(0)))
    }

    /// Every individual that it holds.
    pub(crate) fn individuals(&mut self) -> impl Iterator<Item = &mut Individual> {
        let last = self.conclusion.iter_mut();
        let last = last.flat_map(|it| it.unpruned.iter_mut().chain([&mut it.winner.individual]));
        self.incumbent.iter_mut().chain(&mut self.former).map(|it| &mut it.individual).chain(last)
    }

    pub(crate) fn install(&mut self, individual: &Individual, validation: Option<f64>) {
        tracing::debug!(individual.score.fitness, "new best network");
        self.incumbent = Some(Incumbent { validation, ..individual.into() });
    }

    fn challenge(&mut self, challenger: &Individual, validation: Option<f64>, run: &Context) {
        let wins = |incumbent: &Incumbent| match (validation, incumbent.validation) {
            (Some(theirs), Some(mine)) => {
                let (solved, held) = (challenger.score.solved, incumbent.individual.score.solved);
                (solved, run.oriented(theirs)) > (held, run.oriented(mine))
            }
            _ => challenger.beats(&incumbent.individual),
        };
        if self.incumbent.as_ref().is_none_or(wins) {
            self.install(challenger, validation);
        }
    }
}

/// The first stored score in the batch that its new one contradicts, and the new one.
pub(crate) fn contradiction(batch: &Batch, run: &Context) -> Option<(Score, Score)> {
    // Enough for sums that a threaded library orders differently from call to call.
    const ROUNDING: f64 = 1e-9;
    let differ = |(stored, new): &(Score, Score)| {
        let (a, b) = (stored.fitness, new.fitness);
        let is_close = (a - b).abs() <= ROUNDING * a.abs().max(b.abs());
        let agree =
            if a.is_finite() && b.is_finite() { is_close } else { a.is_finite() == b.is_finite() };
        // Under noise a stored score may be from `play`, which does not say whether it solved the task.
        !agree || (stored.solved != new.solved && !run.is_noisy)
    };
    batch.jobs().iter().map(|job| (job.individual.score, job.score())).find(differ)
}
