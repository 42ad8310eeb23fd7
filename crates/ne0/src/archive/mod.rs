//! What holds the winner, and how a network becomes it.
//!
//! A proposer's scores only nominate a network. The archive may ask for more, in rounds of its
//! own: a validation score, a duel, or repeats that show whether a score can be trusted.

mod conclusion;
mod duels;
mod pruning;
mod race;
mod title;

use ann_graph::{Goal, Score, Spec};

pub(crate) use self::{conclusion::Conclusion, pruning::Pruning, race::Race, title::Title};
use crate::{
    Config, Search,
    batch::{Batch, Plan, Request},
    context::Context,
    individual::{Individual, merit},
    proposer::{Proposer, Standing},
    records::{Cost, Scores},
};

/// How often a score is repeated to see whether it holds: once for every so many evaluations so
/// far, within these bounds. One that solves the task gets the most, since noise may be rare.
const EVALUATIONS_PER_REPEAT: u64 = 25;
const REPEATS: [u64; 2] = [3, 40];
/// That is done at the end, and when the number of generations is a power of this.
const REPEAT_SPACING: u64 = 16;

#[derive(Clone, Debug)]
pub(crate) struct Archive {
    pub(crate) criterion: Criterion,
    pub(crate) champion: Option<Champion>,
    /// Under noise, the best of the earlier champions.
    pub(crate) former: Vec<Champion>,
    /// In the covariance search, what the duels have cost.
    pub(crate) title: Option<Title>,
    /// The rounds to play before the next generation, in order.
    pub(crate) due: Vec<Check>,
    /// Kept apart from the rest, so that a run whose budget is raised goes on as if it had never
    /// stopped.
    pub(crate) conclusion: Option<Conclusion>,
}

/// What makes a network the winner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Criterion {
    /// The best merit.
    Fitness,
    /// The best validation score among those that set a record of merit.
    Validation,
    /// The better mean over fresh seeds, since one score is partly luck.
    Duels,
    /// The highest log evidence. At the end the front is trained on all rows.
    Front,
}

/// A round that the archive asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Check {
    /// The leader's validation score.
    Validate,
    /// The champion's score, several times again.
    Repeat,
    /// The champion against the leader.
    Duel,
    /// More scores of a champion that seems to solve a noisy task.
    Confirm,
    /// At the end, the winner with fewer edges.
    Prune,
    /// At the end, a round of the final race.
    Race,
    /// At the end, a last duel where there is no race.
    Final,
    /// At the end, the winner's fitness from scores that decide nothing.
    Measure,
    /// At the end, the front is trained on all rows.
    Refit,
}

#[derive(Clone, Debug)]
pub(crate) struct Champion {
    /// After a duel, its score is the mean over the duel's seeds.
    pub(crate) individual: Individual,
    pub(crate) validation: Option<f64>,
    /// Under noise, all its scores on fresh seeds.
    pub(crate) scores: Scores,
}

impl From<&Individual> for Champion {
    fn from(individual: &Individual) -> Self {
        Self { individual: individual.clone(), validation: None, scores: Scores::default() }
    }
}

impl Archive {
    pub(crate) fn new(spec: &Spec, config: &Config) -> Self {
        let criterion = match (spec.noisy, config.validation) {
            _ if config.search == Search::Guided => Criterion::Front,
            (true, _) => Criterion::Duels,
            (false, true) => Criterion::Validation,
            (false, false) => Criterion::Fitness,
        };
        let title = (config.search == Search::Covariance).then(Title::default);
        let (champion, former, due, conclusion) = Default::default();
        Self { criterion, title, champion, former, due, conclusion }
    }

    /// Whether a score holds only for the seed that it was made on.
    pub(crate) fn scores_expire(&self) -> bool {
        self.criterion == Criterion::Duels
    }

    /// The winner so far and its validation score, if any network has had a finite score.
    pub(crate) fn winner<'a>(
        &'a self,
        leader: &'a Individual,
    ) -> Option<(&'a Individual, Option<f64>)> {
        let winner = match (&self.conclusion, &self.champion) {
            (Some(Conclusion { winner, .. }), _) => (&winner.individual, winner.validation),
            _ if self.favours(leader) => (leader, None),
            (None, champion) => champion.as_ref().map(|it| (&it.individual, it.validation))?,
        };
        winner.0.score.fitness.is_finite().then_some(winner)
    }

    /// All that fresh seeds have shown of the winner, and the scores that its fitness is the mean of.
    pub(crate) fn scores_of(&self, winner: &Individual) -> (Scores, Scores) {
        match (&self.conclusion, &self.champion) {
            (Some(it), _) if it.measured => (it.winner.scores, it.scores),
            (Some(Conclusion { winner: it, .. }), _) | (None, Some(it))
                if it.individual.network == winner.network =>
            {
                (it.scores, it.scores)
            }
            _ => Default::default(),
        }
    }

    /// Whether the champion is known to solve the task.
    pub(crate) fn has_solution(&self, run: Context) -> bool {
        let champion = self.champion.as_ref().filter(|_| !self.due.contains(&Check::Duel));
        champion.is_some_and(|champion| match self.noisy_title() {
            Some(_) => title::proves(champion.scores, run),
            None => {
                run.solves(champion.individual.score)
                    && (!self.scores_expire() || run.trusts(champion.scores))
            }
        })
    }

    /// Whether that ends the search.
    fn is_solved(&self, run: Context) -> bool {
        run.config.stop.when_solved && self.has_solution(run)
    }

    /// Sees a new generation's leader.
    pub(crate) fn consider(&mut self, proposer: &Proposer, standing: Standing, run: Context) {
        let leader = proposer.leader();
        if let Some(title) = self.noisy_title() {
            if title.is_contested(standing, self.champion.is_some(), run) {
                self.demand_duel();
            }
            // A network that the user gave must not be lost, even where no duel has room.
            if run.generation == 0 && proposer.start.is_some() {
                self.crown(leader, None);
            }
            return;
        }
        let is_record = standing == Standing::Record;
        match self.criterion {
            Criterion::Fitness if is_record => self.challenge(leader, None, run.spec.goal),
            Criterion::Front if is_record => self.crown(leader, leader.fit.validation),
            Criterion::Validation if is_record => self.due.push(Check::Validate),
            Criterion::Duels if is_record && self.champion.is_none() => self.crown(leader, None),
            _ => {}
        }
        let made = run.generation + 1;
        if self.scores_expire() {
            // The first duel is always held, since until then the champion has only one score.
            let has_room = run.generation == 0 || run.room >= 4 * run.config.noise.duel_seeds;
            if has_room && run.generation.is_multiple_of(run.config.noise.duel_every) {
                self.due.push(Check::Duel);
            }
        } else if self.criterion != Criterion::Front
            && run.config.watch_for_noise
            && !run.spec.repeatable
            && REPEAT_SPACING.pow(made.ilog(REPEAT_SPACING)) == made
        {
            self.due.push(Check::Repeat);
        }
    }

    /// The round that it needs next. Once a limit has been reached, these lead to the conclusion.
    pub(crate) fn next_check(
        &self,
        at_limit: bool,
        proposer: &Proposer,
        run: Context,
    ) -> Option<Check> {
        let due = self.due.first().copied();
        if !at_limit || due == Some(Check::Validate) {
            return due.or(self.is_promising(run).then_some(Check::Confirm));
        }
        let is_noisy = self.scores_expire();
        let is_settled =
            run.config.final_race > 0.0 || (self.noisy_title().is_some() && self.has_solution(run));
        match &self.conclusion {
            None if self.criterion == Criterion::Front => Some(Check::Refit),
            None if is_noisy && !is_settled && self.contestants(proposer.leader()).len() > 1 => {
                Some(Check::Final)
            }
            None if !is_noisy && self.champion.is_none() => None,
            None if !is_noisy && !run.spec.repeatable => Some(Check::Measure),
            _ if self.races(run) => Some(Check::Race),
            _ if self.prunes(proposer, run) => Some(Check::Prune),
            None => is_noisy.then_some(Check::Measure),
            Some(conclusion) => (!conclusion.measured).then_some(Check::Measure),
        }
    }

    /// The best network of each size, as far as each ranks above all smaller ones.
    pub(crate) fn front<'a>(&'a self, proposer: &'a Proposer) -> Vec<&'a Individual> {
        match &self.conclusion {
            Some(conclusion) => conclusion.front.iter().collect(),
            None if self.criterion == Criterion::Front => proposer.front(),
            None => Vec::new(),
        }
    }

    pub(crate) fn propose(
        &self,
        check: Check,
        proposer: &Proposer,
        run: Context,
        batch: &mut Batch,
    ) {
        let leader = proposer.leader();
        match check {
            Check::Validate => {
                batch.open_with([(leader, run.task_seed(0))]);
                batch.request = Request::Validate;
            }
            Check::Refit => {
                // The winner goes first, in case there is no time for all.
                batch
                    .open_with(proposer.front().into_iter().rev().map(|it| (it, run.task_seed(0))));
                batch.jobs_mut().iter_mut().for_each(|job| job.plan = Plan::Refit);
                batch.request = Request::Train;
            }
            Check::Duel | Check::Final => self.propose_duel(check, leader, run, batch),
            Check::Race => self.propose_race(proposer, run, batch),
            Check::Confirm => self.propose_confirmation(leader, run, batch),
            Check::Prune => self.propose_pruning(proposer, run, batch),
            Check::Measure if self.scores_expire() => self.propose_measure(leader, run, batch),
            Check::Repeat | Check::Measure => {
                let champion = self.champion.iter().map(|it| (&it.individual, run.task_seed(0)));
                let [least, most] = REPEATS;
                let solves =
                    self.champion.as_ref().is_some_and(|it| run.solves(it.individual.score));
                let count = if solves && check == Check::Measure {
                    most
                } else {
                    (run.cost.evaluations / EVALUATIONS_PER_REPEAT).clamp(least, most)
                };
                batch.open_with(champion.cycle().take(count as usize));
            }
        }
    }

    /// Takes the answers, and returns what they add to the cost of the search.
    pub(crate) fn absorb(
        &mut self,
        check: Check,
        proposer: &Proposer,
        run: Context,
        batch: &Batch,
    ) -> Cost {
        let (leader, cost) = (proposer.leader(), batch.cost());
        self.due.retain(|&due| due != check);
        match check {
            Check::Validate => {
                let validation = batch.answers().next().map(|answer| answer.score.fitness);
                self.challenge(leader, validation, run.spec.goal);
            }
            Check::Duel => self.note_duel(proposer, run, batch),
            Check::Race => {
                self.note_race(proposer, run, batch);
                return Cost::default();
            }
            Check::Confirm => self.note_confirmation(batch, run),
            Check::Prune => {
                self.note_pruning(leader, run, batch);
                return Cost::default();
            }
            Check::Final => {
                let (winner, _) = self.duel_result(proposer, run, batch);
                self.conclusion = Some(Conclusion::on(winner, cost, false));
                return Cost::default();
            }
            Check::Repeat | Check::Measure
                if !self.scores_expire() && contradiction(batch, run).is_some() =>
            {
                tracing::warn!("a score did not repeat, so the task is treated as noisy");
                self.criterion = Criterion::Duels;
                self.demand_duel();
            }
            Check::Repeat => {}
            Check::Refit => {
                let front: Vec<_> =
                    batch.jobs().iter().rev().map(|job| job.individual.clone()).collect();
                let individual = front.last().unwrap_or(leader);
                let winner =
                    Champion { validation: individual.fit.validation, ..individual.into() };
                self.conclusion = Some(Conclusion { front, ..Conclusion::on(winner, cost, true) });
                return Cost::default();
            }
            Check::Measure => return self.conclude(leader, run, batch),
        }
        cost
    }

    /// Forgets the champion's scores, which may be another task's.
    pub(crate) fn distrust(&mut self) {
        let all = self.champion.iter_mut().chain(&mut self.former);
        all.for_each(|champion| champion.scores = Scores::default());
        self.demand_duel();
    }

    fn demand_duel(&mut self) {
        self.due = vec![Check::Duel];
    }

    fn challenge(&mut self, challenger: &Individual, validation: Option<f64>, goal: Goal) {
        let wins = |champion: &Champion| match (validation, champion.validation) {
            (Some(theirs), Some(mine)) => {
                let (solved, held) = (challenger.score.solved, champion.individual.score.solved);
                (solved, merit(theirs, goal)) > (held, merit(mine, goal))
            }
            _ => challenger.beats(&champion.individual),
        };
        if self.champion.as_ref().is_none_or(wins) {
            self.crown(challenger, validation);
        }
    }

    fn crown(&mut self, individual: &Individual, validation: Option<f64>) {
        tracing::debug!(individual.score.fitness, "new best network");
        self.champion = Some(Champion { validation, ..individual.into() });
    }
}

/// The first stored score in the batch that its new one contradicts, and the new one.
pub(crate) fn contradiction(batch: &Batch, run: Context) -> Option<(Score, Score)> {
    // Enough for sums that a threaded library orders differently from call to call.
    const ROUNDING: f64 = 1e-9;
    let differ = |(stored, new): &(Score, Score)| {
        let (a, b) = (stored.fitness, new.fitness);
        let is_close = (a - b).abs() <= ROUNDING * a.abs().max(b.abs());
        let agree =
            if a.is_finite() && b.is_finite() { is_close } else { a.is_finite() == b.is_finite() };
        // Under noise a stored score may be from `play`, which does not say whether it solved the task.
        !agree || (stored.solved != new.solved && !run.scores_expire)
    };
    batch.jobs().iter().map(|job| (job.individual.score, job.score())).find(differ)
}
