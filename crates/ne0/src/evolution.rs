//! The driver. Every round is proposed, scored and absorbed, whoever does the scoring.

use std::{sync::Arc, time::Duration};

use ann_graph::{Network, Score, Spec, Task, WeightMutation};

use crate::{
    Answer, Candidate, Config, Error, Operator, Outcome, OwnOperator, Search, State, StopReason,
    archive::{Check, contradiction},
    batch::{Batch, Job, Request},
    budget::Clock,
    context::Context,
    operators::Rules,
    scoring,
    workers::Workers,
};

/// Generations without one finite score, after which the task is taken to be broken.
const BROKEN_AFTER: u64 = 100;

/// A run. It owns no files and prints nothing: the caller steps it and decides what to keep.
pub struct Evolution {
    config: Config,
    /// What replaces `config` once the task has shown noise that it did not declare.
    config_for_noise: Config,
    rules: Rules,
    state: State,
    trust: Trust,
    batch: Batch,
    /// The round whose networks the batch holds.
    proposed: Option<Round>,
    /// For proposing and for scoring, which differ too much in cost to share one estimate.
    workers: [Workers; 2],
    clock: Clock,
}

#[derive(Clone, Copy, PartialEq)]
enum Round {
    Generation,
    Archive(Check),
    /// Scores the stored networks again after a resume. It is no part of the run or its cost.
    Audit,
}

/// Whether the stored scores are those of the task at hand.
#[derive(Clone, Copy, PartialEq)]
enum Trust {
    Unknown,
    Sound,
    Refuted { stored: Score, found: Score },
}

impl Evolution {
    /// A new run. The seed fixes every bit of it, at any number of threads.
    pub fn new(spec: Spec, config: Config, seed: u64) -> Result<Self, Error> {
        config.check_for(&spec)?;
        let state = State::new(spec, &config, seed);
        Self::resume(config, state)
    }

    /// Goes on from a saved state. With the same settings, or a larger limit on generations or
    /// evaluations, the result is that of a run that never stopped. A formula that reads the share of
    /// the budget that is left is the exception.
    ///
    /// The first round scores the stored networks again, and fails if the task has changed.
    pub fn resume(config: Config, state: State) -> Result<Self, Error> {
        config.check()?;
        state.check_against(&config)?;
        let mut evolution = Self {
            clock: Clock::start(&state, &config.stop),
            config_for_noise: config.clone().for_noise(),
            config,
            rules: Rules::default(),
            trust: if state.generations == 0 { Trust::Sound } else { Trust::Unknown },
            state,
            batch: Batch::default(),
            proposed: None,
            workers: [true; 2].map(Workers::new),
        };
        let is_outdated = evolution.state.archive.is_pruned_too_far(evolution.context());
        if evolution.limit_reached().is_none() || is_outdated {
            evolution.state.archive.conclusion = None;
        }
        Ok(evolution)
    }

    /// Makes founders copies of this network, from the next founding on.
    pub fn start_from(&mut self, network: Network) -> Result<(), Error> {
        self.config.check_start(&self.state.spec, &network)?;
        (self.state.proposer.start, self.proposed) = (Some(network), None);
        Ok(())
    }

    /// Makes this rule Modify Weight. It is not part of the state: set it again after a resume.
    pub fn set_weight_mutation(&mut self, rule: Arc<dyn WeightMutation>) {
        (self.rules.weight_mutation, self.proposed) = (Some(rule), None);
    }

    /// Adds [`Operator::Own`] with this name to the config's operators, unless they list it. The
    /// code is not part of the state: add it again after a resume.
    pub fn add_operator(
        &mut self,
        name: &str,
        code: impl OwnOperator + 'static,
    ) -> Result<(), Error> {
        let operator = Operator::own(name)?;
        if !self.config.operators.contains(&operator) {
            Error::unless(self.state.generations == 0, "operators", "cannot change during a run")?;
            let mut config = self.config.clone();
            config.operators.push(operator);
            config.check()?;
            let start = self.state.proposer.start.take();
            self.state = State::new(self.state.spec, &config, self.state.seed);
            self.state.proposer.start = start;
            (self.config_for_noise, self.config) = (config.clone().for_noise(), config);
        }
        self.rules.own.insert(operator, Arc::new(code));
        self.proposed = None;
        Ok(())
    }

    /// Tells a run that was stored without it the task's [threshold](Spec::threshold).
    pub fn set_threshold(&mut self, threshold: Option<f64>) {
        self.state.spec.threshold = threshold;
    }

    /// Whether a step may use rayon's current pool, which it does only when that pays. Turn it off
    /// when each thread has a run of its own.
    pub fn set_parallel(&mut self, parallel: bool) {
        self.workers.iter_mut().for_each(|workers| workers.allowed = parallel);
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
        let parallel = self.workers[0].allowed;
        let mut finish = || {
            while self.stopped().is_none() {
                self.step(task)?;
            }
            self.outcome()
        };
        // Entering the pool once saves putting this thread to sleep in every generation.
        if parallel { rayon::scope(|_| finish()) } else { finish() }
    }

    /// Plays a generation with the checks of its leader, or a duel, or a round at the end. An
    /// error loses only the round that it came in. A run that is over stays as it is.
    pub fn step(&mut self, task: &dyn Task) -> Result<(), Error> {
        while let Some(round) = self.propose(true)? {
            self.proposed = None;
            let (State { spec, proposer, .. }, workers) = (&self.state, &mut self.workers[1]);
            if self.batch.request == Request::Train {
                // The last round, which trains the front on all rows, may pass the limit a little.
                let allowed =
                    |limit: f64| if round == Round::Generation { limit } else { 1.1 * limit + 0.1 };
                let limit = self
                    .config
                    .stop
                    .seconds
                    .and_then(|it| Duration::try_from_secs_f64(allowed(it)).ok());
                let deadline = limit.and_then(|limit| self.clock.started?.checked_add(limit));
                let run = Context {
                    deadline,
                    ..context(&self.state, spec, &self.config, &self.rules, &self.clock)
                };
                proposer.train(run, &mut self.batch, task, workers)?;
            } else {
                scoring::score(&mut self.batch, task, spec, workers)?;
            }
            self.absorb(round)?;
            let follows =
                matches!(self.next_round(), Some(Round::Archive(Check::Validate | Check::Repeat)));
            if round != Round::Audit && !follows {
                break;
            }
        }
        Ok(())
    }

    /// The networks that the next round needs scores for. There may be none, and the round must
    /// still be told. Asking again gives the same ones.
    pub fn ask(&mut self) -> Result<Vec<Candidate>, Error> {
        if self.propose(false)?.is_none() {
            return Ok(Vec::new());
        }
        let validation = self.batch.request == Request::Validate;
        let candidate = |(network, &Job { seed, horizon, .. })| Candidate {
            network: Network::clone(network),
            seed,
            validation,
            horizon,
        };
        Ok(self.batch.networks().map(candidate).collect())
    }

    /// Plays the next round with the scores of what [`ask`](Self::ask) gave, in the same order.
    pub fn tell(&mut self, scores: &[Score]) -> Result<(), Error> {
        self.answer(scores.iter().map(|&score| score.into()).collect())
    }

    /// As [`tell`](Self::tell), with what else a simulator knows of each scoring.
    pub fn answer(&mut self, answers: Vec<Answer>) -> Result<(), Error> {
        let Some(round) = self.propose(false)? else {
            let told = answers.len();
            return if told == 0 { Ok(()) } else { Err(Error::ScoreCount { asked: 0, told }) };
        };
        self.batch.answer(answers.into_iter())?;
        self.proposed = None;
        self.absorb(round)?;
        let validate = Round::Archive(Check::Validate);
        if self.next_round() == Some(validate) && !self.state.spec.validation {
            self.batch.open_with([]);
            self.absorb(validate)?;
        }
        Ok(())
    }

    /// Why the run is over, or `None` while there are rounds to play.
    pub fn stopped(&self) -> Option<StopReason> {
        self.ending().filter(|_| self.trust == Trust::Sound)
    }

    /// How much of the budget has been spent, from 0 to 1, by the limit that is nearest.
    pub fn progress(&self) -> f64 {
        self.clock.progress(&self.state, &self.config.stop)
    }

    /// The best network so far, once any has had a finite score.
    pub fn winner(&self) -> Option<&Network> {
        Some(&self.state.winner()?.0.network)
    }

    /// The winner so far, and the run's records.
    pub fn outcome(&self) -> Result<Outcome, Error> {
        self.check_trust()?;
        Outcome::of(&self.state, self.context(), self.ending())
    }

    /// Has the batch hold the next round, if there is one. It changes nothing that is stored.
    fn propose(&mut self, has_task: bool) -> Result<Option<Round>, Error> {
        self.check_trust()?;
        let problem = "cannot be guided by ask and tell; give a spec that is not `differentiable`";
        Error::unless(has_task || self.config.search != Search::Guided, "search", problem)?;
        if self.proposed.is_some() {
            return Ok(self.proposed);
        }
        let Some(round) = self.next_round() else { return Ok(None) };
        if round == Round::Generation
            && self.winner().is_none()
            && self.state.generations >= BROKEN_AFTER
        {
            return Err(Error::NoFiniteScore(self.state.records.cost.non_finite));
        }
        let config = if self.state.found_noise() { &self.config_for_noise } else { &self.config };
        let spec = self.state.spec;
        let run = context(&self.state, &spec, config, &self.rules, &self.clock);
        let (State { proposer, archive, .. }, batch) = (&mut self.state, &mut self.batch);
        match round {
            Round::Generation => {
                self.rules.check(config)?;
                let workers =
                    if has_task { &mut self.workers[0] } else { &mut Workers::new(false) };
                proposer.propose(run, batch, workers)?;
            }
            Round::Archive(check) => archive.propose(check, proposer, run, batch),
            Round::Audit => {
                // After a duel the champion's score is a mean, which no one scoring repeats.
                let champion = archive.champion.iter().filter(|_| !run.scores_expire);
                let champion = champion.map(|it| (&it.individual, run.task_seed(0)));
                batch.open_with(champion.chain(proposer.witnesses(run)));
            }
        }
        self.proposed = Some(round);
        Ok(self.proposed)
    }

    /// Takes in the batch, which has been scored.
    fn absorb(&mut self, round: Round) -> Result<(), Error> {
        let config = if self.state.found_noise() { &self.config_for_noise } else { &self.config };
        let spec = self.state.spec;
        let run = context(&self.state, &spec, config, &self.rules, &self.clock);
        let (state, batch) = (&mut self.state, &mut self.batch);
        match round {
            Round::Generation => {
                let cost = batch.cost();
                state.update_pace(batch, config.population);
                let run = Context { first: state.records.first, ..run };
                let standing = state.proposer.absorb(run, batch, &mut state.records)?;
                state.archive.consider(&state.proposer, standing, run);
                state.conclude(cost, state.proposer.odds(config));
                self.clock.look(state, config);
            }
            Round::Archive(check) => {
                let cost = state.archive.absorb(check, &state.proposer, run, batch);
                state.charge(cost);
                if check == Check::Validate {
                    state.note_champion();
                }
            }
            Round::Audit => {
                self.trust = Trust::Sound;
                if run.scores_expire {
                    // Noise may not follow its seed, so the winner is measured again instead.
                    state.archive.conclusion = None;
                    if contradiction(batch, run).is_some() {
                        state.archive.distrust();
                    }
                } else if let Some((stored, found)) = contradiction(batch, run) {
                    self.trust = Trust::Refuted { stored, found };
                }
            }
        }
        self.check_trust()
    }

    fn next_round(&self) -> Option<Round> {
        if self.trust != Trust::Sound {
            return Some(Round::Audit);
        }
        let limit = self.limit_reached();
        let generation = limit.is_none().then_some(Round::Generation);
        self.next_check(limit).map(Round::Archive).or(generation)
    }

    fn next_check(&self, limit: Option<StopReason>) -> Option<Check> {
        let State { generations, proposer, archive, .. } = &self.state;
        (*generations > 0).then(|| archive.next_check(limit.is_some(), proposer, self.context()))?
    }

    /// The limit that was reached, once the archive needs no more rounds.
    fn ending(&self) -> Option<StopReason> {
        let limit = self.limit_reached();
        limit.filter(|_| self.next_check(limit).is_none())
    }

    fn limit_reached(&self) -> Option<StopReason> {
        let (state, stop) = (&self.state, &self.config.stop);
        if state.generations == 0 {
            None
        } else if stop.when_solved && state.archive.has_solution(self.context()) {
            Some(StopReason::Solved)
        } else {
            self.clock.limit_reached(state, &self.config)
        }
    }

    fn context(&self) -> Context<'_> {
        context(&self.state, &self.state.spec, &self.config, &self.rules, &self.clock)
    }

    fn check_trust(&self) -> Result<(), Error> {
        match self.trust {
            Trust::Refuted { stored, found } => Err(Error::TaskChanged { stored, found }),
            _ => Ok(()),
        }
    }
}

fn context<'a>(
    state: &State,
    spec: &'a Spec,
    config: &'a Config,
    rules: &'a Rules,
    clock: &Clock,
) -> Context<'a> {
    let champion = state.archive.champion.as_ref();
    Context {
        spec,
        config,
        rules,
        seed: state.seed,
        generation: state.generations,
        cost: state.records.cost,
        room: clock.room(state, &config.stop),
        scoring: state.pace.scoring.max(1),
        first: state.records.first,
        deadline: None,
        scores_expire: state.archive.scores_expire(),
        validated: champion.is_some_and(|champion| champion.validation.is_some()),
    }
}
