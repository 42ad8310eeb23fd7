//! The driver: which round comes next, and when the run is over.

use std::{
    sync::{Arc, Mutex, PoisonError},
    time::Instant,
};

use ann_graph::{Activation, Network, Score, Spec, Task, WeightMutation};

use crate::{
    Candidate, Config, Error, Outcome, State, StopReason,
    breeding::Child,
    champion::Champion,
    founders::TOO_SMALL,
    individual::{Individual, merit},
    judge::Judge,
    learning::Policy,
    records::Cost,
    workers::Workers,
};

/// Generations without one evaluation, after which a run has nothing left to try.
const FROZEN_AFTER: u64 = 10_000;
/// Generations without one finite score, after which the task is taken to be broken.
const BROKEN_AFTER: u64 = 100;

/// A run. It owns no files and prints nothing: the caller steps it and decides what to keep.
pub struct Evolution {
    pub(crate) config: Config,
    pub(crate) state: State,
    pub(crate) formula: Option<Arc<dyn WeightMutation>>,
    pub(crate) policy: Policy,
    /// The next generation, built in the buffers of the last but one.
    pub(crate) children: Vec<Child>,
    pub(crate) workers: Workers,
    started: Instant,
    out_of_time: bool,
}

impl Evolution {
    /// A new run. The seed fixes every bit of it, at any number of threads.
    pub fn new(spec: Spec, config: Config, seed: u64) -> Result<Self, Error> {
        config.check()?;
        let state = State::new(spec, &config, seed);
        Self::resume(config, state)
    }

    /// Goes on from a saved state. With the same settings, or only a larger budget, the result is
    /// that of a run that never stopped.
    pub fn resume(config: Config, mut state: State) -> Result<Self, Error> {
        config.check()?;
        state.revive(&config)?;
        let Spec { inputs, outputs, .. } = state.spec;
        let blank = Individual::unscored(Network::new(inputs, outputs, Activation::Linear)?);
        let child =
            || Child { individual: blank.clone(), trials: Vec::new(), cost: Cost::default() };
        let mut evolution = Self {
            children: (0..config.population).map(|_| child()).collect(),
            config,
            state,
            formula: None,
            policy: Policy::default(),
            workers: Workers::new(),
            started: Instant::now(),
            out_of_time: false,
        };
        if evolution.limit_reached().is_none() {
            evolution.state.verdict = None;
        }
        Ok(evolution)
    }

    /// Makes founders copies of this network, from the next founding on.
    pub fn start_from(&mut self, network: Network) -> Result<(), Error> {
        let (spec, config) = (self.state.spec, &self.config);
        for (what, expected, found) in [
            ("inputs in the starting network", spec.inputs, network.inputs()),
            ("outputs in the starting network", spec.outputs, network.outputs()),
        ] {
            if expected != found {
                return Err(ann_graph::Error::Mismatch { what, expected, found }.into());
            }
        }

        Error::unless(network.edges().len() <= config.max_edges, "max_edges", TOO_SMALL)?;
        Error::unless(
            network.hidden().len() <= config.max_hidden_nodes,
            "max_hidden_nodes",
            TOO_SMALL,
        )?;
        self.state.start = Some(network);
        Ok(())
    }

    /// Makes this rule Modify Weight. It is not part of the state: set it again after a resume.
    pub fn set_weight_mutation(&mut self, rule: Arc<dyn WeightMutation>) {
        self.formula = Some(rule);
    }

    /// Whether a generation may use rayon's current pool, which it does only when that pays.
    /// Turn it off when each thread has a run of its own.
    pub fn set_parallel(&mut self, parallel: bool) {
        self.workers.allowed = parallel;
    }

    /// The settings.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// What a checkpoint stores.
    pub fn state(&self) -> &State {
        &self.state
    }

    /// Steps until the run is over.
    pub fn run(&mut self, task: &dyn Task) -> Result<Outcome, Error> {
        let parallel = self.workers.allowed;
        let mut finish = || {
            while self.stopped().is_none() {
                self.step(task)?;
            }
            self.outcome()
        };
        // Entering the pool once saves putting this thread to sleep in every generation.
        if parallel { rayon::scope(|_| finish()) } else { finish() }
    }

    /// Plays one round: a generation or, on a noisy task, sometimes a duel. After an error the
    /// run is as it was before the call. A run that is over stays as it is.
    pub fn step(&mut self, task: &dyn Task) -> Result<(), Error> {
        self.play(&Judge::Task(task))
    }

    /// The networks that the next round needs scores for. There may be none, and the round must
    /// still be told. Asking changes nothing, and a run that is told has no validation.
    pub fn ask(&mut self) -> Result<Vec<Candidate>, Error> {
        let judge = Judge::Asking(Mutex::default());
        self.play(&judge)?;
        let Judge::Asking(candidates) = judge else { return Ok(Vec::new()) };
        Ok(candidates.into_inner().unwrap_or_else(PoisonError::into_inner))
    }

    /// Plays the next round with the scores of what [`ask`](Self::ask) gave, in the same order.
    pub fn tell(&mut self, scores: &[Score]) -> Result<(), Error> {
        self.play(&Judge::Telling(scores, Mutex::default()))
    }

    /// Why the run is over, or `None` while there are rounds to play.
    pub fn stopped(&self) -> Option<StopReason> {
        match &self.state.verdict {
            Some((_, _, reason)) => Some(*reason),
            None => self.limit_reached().filter(|_| !self.state.spec.noisy),
        }
    }

    /// The best network so far, once any has had a finite score.
    pub fn winner(&self) -> Option<&Network> {
        let verdict = self.state.verdict.as_ref().map(|(champion, ..)| champion);
        let winner = &verdict.or(self.state.champion.as_ref())?.individual;
        winner.score.fitness.is_finite().then_some(&winner.network)
    }

    /// The winner so far, and the run's records.
    pub fn outcome(&self) -> Result<Outcome, Error> {
        let state = &self.state;
        let mut cost = state.cost;
        let verdict = state.verdict.as_ref().map(|(champion, extra, _)| {
            cost.add(*extra);
            champion
        });
        let Champion { individual, validation } = match verdict.or(state.champion.as_ref()) {
            Some(champion) if champion.individual.score.fitness.is_finite() => champion,
            _ if state.generations == 0 => return Err(Error::NotStarted),
            _ => return Err(Error::NoFiniteScore(cost.non_finite)),
        };
        Ok(Outcome {
            spec: state.spec,
            network: individual.network.pruned(),
            fitness: individual.score.fitness,
            validation: *validation,
            solved: self.is_good_enough(individual.score),
            stopped: self.stopped(),
            generations: state.generations.saturating_sub(1),
            evaluations: cost.evaluations,
            non_finite: cost.non_finite,
            restarts: state.populations.saturating_sub(1),
            lineage: state.lineage.log(individual.ancestor),
            history: state.history.all().to_vec(),
            tallies: state.tallies.clone(),
        })
    }

    fn play(&mut self, judge: &Judge<'_>) -> Result<(), Error> {
        if self.stopped().is_some() {
            return judge.confirm();
        }
        if self.state.champion.is_none() && self.state.generations >= BROKEN_AFTER {
            return Err(Error::NoFiniteScore(self.state.cost.non_finite));
        }
        match self.limit_reached() {
            Some(reason) => self.duel(judge, Some(reason)),
            None if self.state.duel_due => self.duel(judge, None),
            None => {
                self.generation(judge)?;
                let limit = self.config.stop.seconds.filter(|_| !matches!(judge, Judge::Asking(_)));
                self.out_of_time =
                    limit.is_some_and(|limit| self.started.elapsed().as_secs_f64() >= limit);
                Ok(())
            }
        }
    }

    fn limit_reached(&self) -> Option<StopReason> {
        let (state, stop) = (&self.state, &self.config.stop);
        let spent = |limit: Option<u64>, used: u64| limit.is_some_and(|limit| used >= limit);
        // On a noisy task, a score counts only once a duel has confirmed it.
        let confirmed = state.champion.as_ref().filter(|_| !state.duel_due);
        if state.generations == 0 {
            None
        } else if stop.when_solved
            && confirmed.is_some_and(|c| self.is_good_enough(c.individual.score))
        {
            Some(StopReason::Solved)
        } else if spent(stop.generations, state.generations - 1) {
            Some(StopReason::Generations)
        } else if spent(stop.evaluations, state.cost.evaluations) {
            Some(StopReason::Evaluations)
        } else if self.out_of_time {
            Some(StopReason::Time)
        } else {
            (stop.generations.is_none() && state.idle >= FROZEN_AFTER).then_some(StopReason::Frozen)
        }
    }

    fn is_good_enough(&self, score: Score) -> bool {
        let goal = self.state.spec.goal;
        score.solved
            || self
                .config
                .stop
                .target
                .is_some_and(|target| merit(score.fitness, goal) >= goal.orient(target))
    }
}
