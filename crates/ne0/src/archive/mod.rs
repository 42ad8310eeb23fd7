//! What holds the winner, and how a network becomes it.
//!
//! A proposer's scores only nominate a network. The archive may ask for more, in rounds of its
//! own: a validation score, a duel, or repeats that show whether a score can be trusted.

mod duels;

use ann_graph::{Goal, Score, Spec};

use crate::{
    Config, Search,
    batch::{Batch, Plan, Request},
    context::Context,
    individual::{Individual, merit},
    proposer::Proposer,
    records::Cost,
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
    /// The rounds to play before the next generation, in order.
    pub(crate) due: Vec<Check>,
    /// Kept apart from the rest, so that a run whose budget is raised goes on as if it had never
    /// stopped.
    pub(crate) verdict: Option<Verdict>,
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
    /// The best merit, which holds the evidence for a network. At the end it and the smaller ones
    /// that lead up to it are trained on the validation rows too.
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
    /// At the end, a last duel.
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
}

/// What the rounds at the end of a run found.
#[derive(Clone, Debug)]
pub(crate) struct Verdict {
    pub(crate) winner: Champion,
    pub(crate) cost: Cost,
    /// Whether the winner has its final score.
    pub(crate) measured: bool,
    /// After a refit, the front with its new weights.
    pub(crate) front: Vec<Individual>,
}

impl Archive {
    pub(crate) fn new(spec: &Spec, config: &Config) -> Self {
        let criterion = match (spec.noisy, config.validation) {
            _ if config.search == Search::Guided => Criterion::Front,
            (true, _) => Criterion::Duels,
            (false, true) => Criterion::Validation,
            (false, false) => Criterion::Fitness,
        };
        Self { criterion, champion: None, due: Vec::new(), verdict: None }
    }

    /// Whether a score holds only for the seed that it was made on.
    pub(crate) fn scores_expire(&self) -> bool {
        self.criterion == Criterion::Duels
    }

    /// The winner so far, if any network has had a finite score.
    pub(crate) fn winner(&self) -> Option<&Champion> {
        let winner =
            self.verdict.as_ref().map(|verdict| &verdict.winner).or(self.champion.as_ref());
        winner.filter(|winner| winner.individual.score.fitness.is_finite())
    }

    /// The champion's score, unless a duel has yet to confirm it.
    pub(crate) fn confirmed_score(&self) -> Option<Score> {
        let champion = self.champion.as_ref().filter(|_| !self.due.contains(&Check::Duel))?;
        Some(champion.individual.score)
    }

    /// Sees a new generation's leader, which may have set a record for its population.
    pub(crate) fn consider(&mut self, leader: &Individual, is_record: bool, run: Context) {
        match self.criterion {
            Criterion::Fitness if is_record => self.challenge(leader, None, run.spec.goal),
            Criterion::Front if is_record => self.crown(leader, leader.fit.validation),
            Criterion::Validation if is_record => self.due.push(Check::Validate),
            Criterion::Duels if is_record && self.champion.is_none() => self.crown(leader, None),
            _ => {}
        }
        let made = run.generation + 1;
        if self.scores_expire() {
            if run.generation.is_multiple_of(run.config.noise.duel_every) {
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

    /// The round that it needs next. Once a limit has been reached, these lead to the verdict.
    pub(crate) fn next_check(
        &self,
        at_limit: bool,
        proposer: &Proposer,
        spec: &Spec,
    ) -> Option<Check> {
        let due = self.due.first().copied();
        if !at_limit || due == Some(Check::Validate) {
            return due;
        }
        match &self.verdict {
            Some(verdict) => (!verdict.measured).then_some(Check::Measure),
            None if self.criterion == Criterion::Front => Some(Check::Refit),
            None if !self.scores_expire() => {
                (!spec.repeatable && self.champion.is_some()).then_some(Check::Measure)
            }
            None if self.contestants(proposer.leader()).len() > 1 => Some(Check::Final),
            None => Some(Check::Measure),
        }
    }

    /// The best network of each size, as far as each ranks above all smaller ones.
    pub(crate) fn front<'a>(&'a self, proposer: &'a Proposer) -> Vec<&'a Individual> {
        match &self.verdict {
            Some(verdict) => verdict.front.iter().collect(),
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
            Check::Measure if self.scores_expire() => self.propose_measure(leader, run, batch),
            Check::Repeat | Check::Measure => {
                let champion = self.champion.iter().map(|it| (&it.individual, run.task_seed(0)));
                let [least, most] = REPEATS;
                let solves =
                    self.champion.as_ref().is_some_and(|it| run.solves(it.individual.score));
                let count = if solves && check == Check::Measure {
                    most
                } else {
                    (run.evaluations / EVALUATIONS_PER_REPEAT).clamp(least, most)
                };
                batch.open_with(champion.cycle().take(count as usize));
            }
        }
    }

    /// Takes the answers, and returns what they add to the cost of the search.
    pub(crate) fn absorb(
        &mut self,
        check: Check,
        leader: &Individual,
        run: Context,
        batch: &Batch,
    ) -> Cost {
        let cost = batch.cost();
        self.due.retain(|&due| due != check);
        match check {
            Check::Validate => {
                let validation = batch.answers().next().map(|answer| answer.score.fitness);
                self.challenge(leader, validation, run.spec.goal);
            }
            Check::Duel => {
                let winner = self.duel_winner(leader, run, batch);
                if winner.individual.score.fitness.is_finite() {
                    self.champion = Some(winner);
                }
            }
            Check::Final => {
                let winner = self.duel_winner(leader, run, batch);
                self.verdict = Some(Verdict { winner, cost, measured: false, front: Vec::new() });
                return Cost::default();
            }
            Check::Repeat | Check::Measure if !self.scores_expire() && !repeats(batch) => {
                tracing::warn!("a score did not repeat, so the task is treated as noisy");
                self.criterion = Criterion::Duels;
                self.demand_duel();
            }
            Check::Repeat => {}
            Check::Refit => {
                let front: Vec<_> =
                    batch.jobs().iter().rev().map(|job| job.individual.clone()).collect();
                let individual = front.last().unwrap_or(leader).clone();
                let winner = Champion { validation: individual.fit.validation, individual };
                self.verdict = Some(Verdict { winner, cost, measured: true, front });
                return Cost::default();
            }
            Check::Measure => {
                self.conclude(leader, run, batch);
                return Cost::default();
            }
        }
        cost
    }

    /// Distrusts the champion's score until it has been in a duel.
    pub(crate) fn demand_duel(&mut self) {
        self.due = vec![Check::Duel];
    }

    fn conclude(&mut self, leader: &Individual, run: Context, batch: &Batch) {
        let validation = self.champion.as_ref().and_then(|it| it.validation);
        let mut winner = Champion { individual: self.finalist(leader).clone(), validation };
        if self.scores_expire() {
            winner.individual.score = duels::final_score(run, batch);
            winner.validation = None;
        }
        let mut cost = batch.cost();
        cost.add(self.verdict.as_ref().map(|verdict| verdict.cost).unwrap_or_default());
        self.verdict = Some(Verdict { winner, cost, measured: true, front: Vec::new() });
    }

    fn finalist<'a>(&'a self, leader: &'a Individual) -> &'a Individual {
        let winner =
            self.verdict.as_ref().map(|verdict| &verdict.winner).or(self.champion.as_ref());
        winner.map_or(leader, |winner| &winner.individual)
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
        self.champion = Some(Champion { individual: individual.clone(), validation });
    }
}

/// The first stored score in the batch that its new one contradicts, and the new one.
pub(crate) fn contradiction(batch: &Batch) -> Option<(Score, Score)> {
    // Enough for sums that a threaded library orders differently from call to call.
    const ROUNDING: f64 = 1e-9;
    let differ = |(stored, new): &(Score, Score)| {
        let (a, b) = (stored.fitness, new.fitness);
        let is_close = (a - b).abs() <= ROUNDING * a.abs().max(b.abs());
        let agree =
            if a.is_finite() && b.is_finite() { is_close } else { a.is_finite() == b.is_finite() };
        !agree || stored.solved != new.solved
    };
    batch.jobs().iter().map(|job| (job.individual.score, job.answers[0].score)).find(differ)
}

fn repeats(batch: &Batch) -> bool {
    contradiction(batch).is_none()
}
