//! The driver. Every round is proposed, scored and absorbed, whoever does the scoring.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use ann_graph::{Network, Score, Spec, Task, WeightMutation};

use crate::{
    Candidate, Config, Error, FrontMember, Operator, Outcome, OwnOperator, Search, State,
    StopReason,
    archive::{Champion, Check, contradiction},
    batch::{Answer, Batch, Request},
    context::Context,
    individual::Individual,
    operators::Rules,
    scoring,
    workers::Workers,
};

/// Generations without one evaluation, after which a run has nothing left to try.
const FROZEN_AFTER: u64 = 10_000;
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
    started: Instant,
    out_of_time: bool,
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

    /// Goes on from a saved state. With the same settings, or only a larger budget, the result is
    /// that of a run that never stopped.
    ///
    /// The first round scores the stored networks again, and fails if the task has changed.
    pub fn resume(config: Config, state: State) -> Result<Self, Error> {
        config.check()?;
        state.check_against(&config)?;
        let mut evolution = Self {
            config_for_noise: config.clone().for_noise(),
            config,
            rules: Rules::default(),
            trust: if state.generations == 0 { Trust::Sound } else { Trust::Unknown },
            state,
            batch: Batch::default(),
            proposed: None,
            workers: [true; 2].map(Workers::new),
            started: Instant::now(),
            out_of_time: false,
        };
        if evolution.limit_reached().is_none() {
            evolution.state.archive.verdict = None;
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
                let deadline = limit.and_then(|limit| self.started.checked_add(limit));
                let run =
                    Context { deadline, ..context(&self.state, spec, &self.config, &self.rules) };
                proposer.train(run, &mut self.batch, task, workers)?;
            } else {
                scoring::score(&mut self.batch, task, spec.episodes.is_some(), workers)?;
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
        let candidate =
            |(network, seed)| Candidate { network: Network::clone(network), seed, validation };
        Ok(self.batch.networks().map(candidate).collect())
    }

    /// Plays the next round with the scores of what [`ask`](Self::ask) gave, in the same order.
    pub fn tell(&mut self, scores: &[Score]) -> Result<(), Error> {
        self.tell_with_steps(&scores.iter().map(|&score| (score, 0)).collect::<Vec<_>>())
    }

    /// As [`tell`](Self::tell), with the simulator steps that each score took.
    pub fn tell_with_steps(&mut self, scores: &[(Score, u64)]) -> Result<(), Error> {
        let Some(round) = self.propose(false)? else {
            let told = scores.len();
            return if told == 0 { Ok(()) } else { Err(Error::ScoreCount { asked: 0, told }) };
        };
        self.batch.answer(scores.iter().map(|&(score, steps)| Answer::new(score, steps)))?;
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
        let (State { generations, records, .. }, stop) = (&self.state, &self.config.stop);
        let spent = [
            (generations.saturating_sub(1) as f64, stop.generations.map(|it| it as f64)),
            (records.cost.evaluations as f64, stop.evaluations.map(|it| it as f64)),
            (records.cost.work as f64 / 1e9, stop.work),
            (self.started.elapsed().as_secs_f64(), stop.seconds),
        ];
        let shares = spent.into_iter().filter_map(|(used, limit)| Some(used / limit?));
        shares.fold(0.0, f64::max).min(1.0)
    }

    /// The best network so far, once any has had a finite score.
    pub fn winner(&self) -> Option<&Network> {
        Some(&self.state.archive.winner()?.individual.network)
    }

    /// The winner so far, and the run's records.
    pub fn outcome(&self) -> Result<Outcome, Error> {
        self.check_trust()?;
        let State { spec, generations, proposer, archive, records, .. } = &self.state;
        let mut cost = records.cost;
        cost.add(archive.verdict.as_ref().map(|verdict| verdict.cost).unwrap_or_default());
        let Champion { individual, validation } = match archive.winner() {
            Some(winner) => winner,
            None if cost.non_finite == cost.evaluations && *generations > 0 => {
                return Err(Error::NoFiniteScore(cost.non_finite));
            }
            None if archive.verdict.is_some() => return Err(Error::NoFiniteMean),
            None => return Err(Error::NotStarted),
        };
        let member = |it: &Individual| FrontMember {
            network: it.network.clone(),
            fitness: it.score.fitness,
            validation: it.fit.validation,
        };
        Ok(Outcome {
            spec: *spec,
            network: individual.network.pruned(),
            fitness: individual.score.fitness,
            validation: *validation,
            solved: self.is_good_enough(individual.score),
            stopped: self.ending(),
            found_noise: self.found_noise(),
            generations: generations.saturating_sub(1),
            evaluations: cost.evaluations,
            non_finite: cost.non_finite,
            gradients: cost.gradients,
            steps: spec.episodes.map(|_| cost.steps),
            restarts: proposer.foundings.saturating_sub(1),
            front: archive.front(proposer).into_iter().map(member).collect(),
            lineage: records.lineage.log(individual.ancestor, &self.config.operators),
            history: records.history.all().to_vec(),
            tallies: records.tallies.clone(),
        })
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
        let config = if self.found_noise() { &self.config_for_noise } else { &self.config };
        let spec = self.state.spec;
        let run = context(&self.state, &spec, config, &self.rules);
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
                let stored = champion.map(|it| &it.individual).chain(&proposer.population);
                batch.open_with(stored.map(|it| (it, run.task_seed(run.generation - 1))));
            }
        }
        self.proposed = Some(round);
        Ok(self.proposed)
    }

    /// Takes in the batch, which has been scored.
    fn absorb(&mut self, round: Round) -> Result<(), Error> {
        let config = if self.found_noise() { &self.config_for_noise } else { &self.config };
        let spec = self.state.spec;
        let run = context(&self.state, &spec, config, &self.rules);
        let (state, batch) = (&mut self.state, &mut self.batch);
        match round {
            Round::Generation => {
                let cost = batch.cost();
                let is_record = state.proposer.absorb(run, batch, &mut state.records);
                state.archive.consider(state.proposer.leader(), is_record, run);
                state.conclude(cost, state.proposer.policy.learned_odds(config));
                let is_past = |limit| self.started.elapsed().as_secs_f64() >= limit;
                self.out_of_time = config.stop.seconds.is_some_and(is_past);
            }
            Round::Archive(check) => {
                let cost = state.archive.absorb(check, state.proposer.leader(), run, batch);
                state.charge(cost);
                if check == Check::Validate {
                    state.note_champion();
                }
            }
            Round::Audit => {
                self.trust = Trust::Sound;
                if run.scores_expire {
                    // Noise may not follow its seed, so the winner is measured again instead.
                    state.archive.verdict = None;
                    if contradiction(batch).is_some() {
                        state.archive.demand_duel();
                    }
                } else if let Some((stored, found)) = contradiction(batch) {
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
        let State { spec, generations, proposer, archive, .. } = &self.state;
        (*generations > 0).then(|| archive.next_check(limit.is_some(), proposer, spec))?
    }

    /// The limit that was reached, once the archive needs no more rounds.
    fn ending(&self) -> Option<StopReason> {
        let limit = self.limit_reached();
        limit.filter(|_| self.next_check(limit).is_none())
    }

    fn limit_reached(&self) -> Option<StopReason> {
        let (state, stop) = (&self.state, &self.config.stop);
        let spent = |limit: Option<u64>, used: u64| limit.is_some_and(|limit| used >= limit);
        let confirmed = state.archive.confirmed_score();
        if state.generations == 0 {
            None
        } else if stop.when_solved && confirmed.is_some_and(|score| self.is_good_enough(score)) {
            Some(StopReason::Solved)
        } else if spent(stop.generations, state.generations - 1) {
            Some(StopReason::Generations)
        } else if spent(stop.evaluations, state.records.cost.evaluations) {
            Some(StopReason::Evaluations)
        } else if spent(
            stop.stall.map(|it| it.max(state.generations / 3)),
            state.proposer.progress.stalled_for(),
        ) {
            Some(StopReason::Stalled)
        } else if stop.work.is_some_and(|limit| state.records.cost.work as f64 >= limit * 1e9) {
            Some(StopReason::Work)
        } else if self.out_of_time {
            Some(StopReason::Time)
        } else {
            let frozen = stop.generations.is_none() && state.idle >= FROZEN_AFTER;
            frozen.then_some(StopReason::Frozen)
        }
    }

    fn is_good_enough(&self, score: Score) -> bool {
        context(&self.state, &self.state.spec, &self.config, &self.rules).solves(score)
    }

    fn found_noise(&self) -> bool {
        self.state.archive.scores_expire() && !self.state.spec.noisy
    }

    fn check_trust(&self) -> Result<(), Error> {
        match self.trust {
            Trust::Refuted { stored, found } => Err(Error::TaskChanged { stored, found }),
            _ => Ok(()),
        }
    }
}

fn context<'a>(state: &State, spec: &'a Spec, config: &'a Config, rules: &'a Rules) -> Context<'a> {
    let champion = state.archive.champion.as_ref();
    Context {
        spec,
        config,
        rules,
        seed: state.seed,
        generation: state.generations,
        evaluations: state.records.cost.evaluations,
        deadline: None,
        scores_expire: state.archive.scores_expire(),
        validated: champion.is_some_and(|champion| champion.validation.is_some()),
    }
}
