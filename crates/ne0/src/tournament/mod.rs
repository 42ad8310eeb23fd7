//! The proposer of the paper's Algorithm 1: a population, tournament selection and mutation.

mod breeding;
mod founders;
mod selection;

use std::mem;

use ann_graph::Network;

use crate::{
    Choice, Config, Error, Operator, Penalty, Prior, Tally,
    batch::{Batch, Job},
    context::Context,
    individual::{Individual, leader},
    learning::{Learner, Policy},
    records::{Records, Trial},
    workers::Workers,
};

/// The population and what has been learned from it.
#[derive(Clone, Debug)]
pub(crate) struct Tournament {
    pub(crate) population: Vec<Individual>,
    /// A network that all founders copy.
    pub(crate) start: Option<Network>,
    pub(crate) progress: Progress,
    /// How often a population has been founded.
    pub(crate) foundings: u64,
    pub(crate) learner: Learner,
    /// The odds and steps of the generation last proposed, which follow from the rest.
    pub(crate) policy: Policy,
}

/// How the population has done since it was founded.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Progress {
    /// Generations since the founders.
    pub(crate) age: u64,
    /// The highest merit.
    pub(crate) record: f64,
    /// The merit and age at the last gain that was large enough to put off a restart.
    pub(crate) milestone: (f64, u64),
}

impl Progress {
    const NEW: Self = Self { age: 0, record: f64::NEG_INFINITY, milestone: (f64::NEG_INFINITY, 0) };

    /// Generations since the last gain that counts.
    pub(crate) fn stalled_for(&self) -> u64 {
        self.age.saturating_sub(self.milestone.1)
    }

    fn note(&mut self, merit: f64, least_gain: f64) {
        let (mark, _) = self.milestone;
        if merit > mark && (mark.is_infinite() || merit - mark > least_gain * mark.abs()) {
            self.milestone = (merit, self.age);
        }
        self.record = self.record.max(merit);
    }
}

impl Tournament {
    pub(crate) fn new(config: &Config) -> Self {
        Self {
            population: Vec::new(),
            start: None,
            progress: Progress::NEW,
            foundings: 0,
            learner: Learner::new(config.operators.len()),
            policy: Policy::default(),
        }
    }

    /// Fills the batch with the next generation. Proposing again gives the same one.
    pub(crate) fn propose(
        &mut self,
        run: Context,
        batch: &mut Batch,
        workers: &mut Workers,
    ) -> Result<(), Error> {
        let prior = self.prior(run.config);
        self.policy.revise(run.config, &self.learner, self.progress, prior);
        if self.needs_founders(run.config) {
            self.found(run, batch, workers)
        } else {
            self.breed(run, batch, workers)
        }
    }

    /// Makes the scored children the population, and logs their mutations. Returns whether the
    /// leader has set a record for this population, or solves the task.
    pub(crate) fn absorb(
        &mut self,
        run: Context,
        batch: &mut Batch,
        records: &mut Records,
    ) -> bool {
        let (penalty, jobs) = (self.penalty(run), batch.jobs_mut());
        let (rescorings, children) = jobs.split_at_mut(jobs.len() - run.config.population);
        let rate = |job: &mut Job| {
            let complexity = penalty.complexity(&job.individual.network);
            job.individual.rate(job.answers[0].score, complexity, run.spec.goal, penalty);
        };
        if self.needs_founders(run.config) {
            children.iter_mut().for_each(rate);
            self.population = children.iter().map(|child| child.individual.clone()).collect();
            (self.foundings, self.progress) = (self.foundings + 1, Progress::NEW);
            self.learner.restart();
        } else {
            for job in rescorings {
                rate(job);
                mem::swap(&mut self.population[job.parent], &mut job.individual);
            }
            children.iter_mut().for_each(|child| self.rate_mutations(child, run, penalty));
            self.log(children, run, records);
            self.progress.age += 1;
            for (individual, child) in self.population.iter_mut().zip(children) {
                mem::swap(individual, &mut child.individual);
            }
        }
        let leader = &self.population[leader(&self.population)];
        if run.config.operators.contains(&Operator::Follow) {
            self.learner.drift.track(&leader.network);
        }
        let is_record = leader.merit > self.progress.record || leader.score.solved;
        self.progress.note(leader.merit, run.config.restart.gain);
        is_record
    }

    /// The best individual of a population that has been founded.
    pub(crate) fn leader(&self) -> &Individual {
        &self.population[leader(&self.population)]
    }

    /// Takes a child from its parent's score through those of its mutations.
    fn rate_mutations(&self, child: &mut Job, run: Context, penalty: Penalty) {
        let Job { individual, trials, answers, parent, .. } = child;
        let (parent, mut answers) = (&self.population[*parent], answers.iter());
        (individual.score, individual.merit) = (parent.score, parent.merit);
        let finite_or_zero = |x: f64| if x.is_finite() { x } else { 0.0 };
        for trial in trials {
            let (before, merit) = (individual.score, individual.merit);
            let answer = if trial.live { answers.next() } else { None };
            let score = answer.map_or(before, |answer| answer.score);
            individual.rate(score, trial.complexity, run.spec.goal, penalty);
            trial.steps = answer.map_or(0, |answer| answer.steps);
            trial.change = finite_or_zero(score.fitness - before.fitness);
            trial.gain = finite_or_zero(individual.merit - merit);
            trial.merit = individual.merit;
        }
    }

    /// Enters every mutation in the records, and lets the learner see it.
    fn log(&mut self, children: &mut [Job], run: Context, records: &mut Records) {
        // Credit is for passing the population's record, since a weak parent is easy to improve
        // on. An expired record may be luck, and then only the gain over the parent is known.
        let record = if run.scores_expire { f64::NEG_INFINITY } else { self.progress.record };
        let advance = |trial: &Trial| trial.gain.min(trial.merit - record).max(0.0);
        let total: f64 = children.iter().flat_map(|child| &child.trials).map(advance).sum();
        self.learner.fade();
        for Job { individual, trials, .. } in children {
            for trial in trials.iter() {
                let credit =
                    if total > 0.0 && total.is_finite() { advance(trial) / total } else { 0.0 };
                let tally = Tally::of(trial, credit);
                self.learner.observe(trial.operator, tally);
                records.tallies.record(self.progress.age, trial, tally);
                records.lineage.extend(&mut individual.ancestor, trial, run.generation);
            }
        }
    }

    /// Whether the next generation is one of founders.
    fn needs_founders(&self, config: &Config) -> bool {
        // Each restart waits longer, so that later populations get the time that a hard task needs.
        let nth = self.foundings as f64;
        let patience = (config.restart.patience as f64 * nth * nth.sqrt()) as u64;
        self.population.is_empty() || (patience > 0 && self.progress.stalled_for() >= patience)
    }

    fn restarts_by_next_generation(&self, config: &Config) -> u64 {
        (self.foundings + u64::from(self.needs_founders(config))).saturating_sub(1)
    }

    /// The prior for the next generation. Every other population goes without, in case it is wrong.
    fn prior<'a>(&self, config: &'a Config) -> Option<&'a Prior> {
        let Choice::Learned { prior, .. } = &config.choice else { return None };
        prior.as_ref().filter(|_| self.restarts_by_next_generation(config).is_multiple_of(2))
    }

    /// The penalty for the next generation. Each restart eases it, if validation can then choose
    /// between the simpler and the richer networks.
    fn penalty(&self, run: Context) -> Penalty {
        let (full, restarts) = (run.config.penalty, self.restarts_by_next_generation(run.config));
        let share = if run.validated { libm::pow(1.0 - full.relief, restarts as f64) } else { 1.0 };
        Penalty { edge: share * full.edge, weight: share * full.weight, ..full }
    }
}
