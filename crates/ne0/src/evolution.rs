//! The driver. Every round is asked for, evaluated and told, whoever does the scoring.

use std::sync::Arc;

use ann_graph::{Network, Score, Spec, Task, WeightMutation};

use crate::{
    Answer, Candidate, Config, Error, Operator, Outcome, OwnOperator, Search, State, StopReason,
    batch::{Batch, Job},
    budget::Clock,
    context::Context,
    error::check,
    judge::{Check, contradiction},
    operators::Code,
    scoring,
    search::Round,
    state::Origin,
    workers::Workers,
};

/// Generations without one finite score, after which the task is taken to be broken.
const BROKEN_AFTER: u64 = 100;

/// A run. It owns no files and prints nothing: the caller steps it and decides what to keep.
pub struct Evolution {
    config: Config,
    pub(crate) code: Code,
    state: State,
    trust: Trust,
    batch: Batch,
    /// The turn whose networks the batch holds.
    asked: Option<Turn>,
    /// For asking and for evaluating, which differ too much in cost to share one estimate.
    workers: [Workers; 2],
    clock: Clock,
}

#[derive(Clone, Copy, PartialEq)]
enum Turn {
    Search(Round),
    /// Scores the stored networks again after a resume. It is no part of the run or its cost.
    Audit,
}

const GENERATION: Turn = Turn::Search(Round::Generation);
const VALIDATION: Turn = Turn::Search(Round::Judge(Check::Validate));
const REPEAT: Turn = Turn::Search(Round::Judge(Check::Repeat));

/// Whether the stored scores are those of the task at hand.
#[derive(Clone, Copy, PartialEq)]
enum Trust {
    Unknown,
    Sound,
    Refuted { stored: Score, found: Score },
}

/// The run as a search sees it. As a macro it leaves the search and the records free to change.
macro_rules! context {
    ($run:ident) => {
        Context {
            spec: &$run.state.origin.spec,
            seed: $run.state.origin.seed,
            start: $run.state.origin.start.as_ref(),
            code: &$run.code,
            workers: &$run.workers[0],
            population: $run.config.population,
            operators: &$run.config.operators,
            choice: &$run.config.choice,
            prior: $run.config.prior.as_ref(),
            space: $run.config.space(),
            validation: $run.config.validation,
            stop: &$run.config.stop,
            judging: $run.state.judging(&$run.config),
            generation: $run.state.generations,
            cost: $run.state.records.cost,
            room: $run.clock.room(&$run.state, &$run.config.stop),
            scoring: $run.state.pace.scoring.max(1),
            first: $run.state.records.first,
            deadline: None,
            is_noisy: $run.state.is_noisy(),
        }
    };
}

impl Evolution {
    /// A new run. The seed fixes every bit of it, at any number of threads.
    pub fn new(spec: Spec, config: Config, seed: u64) -> Result<Self, Error> {
        config.check_for(&spec)?;
        let state = State::new(Origin { spec, seed, start: None }, &config)?;
        Self::resume(config, state)
    }

    /// Goes on from a saved state. With the same settings, or a larger limit on generations or
    /// evaluations, the result is that of a run that never stopped. A formula that reads the share of
    /// the budget that is left is the exception.
    ///
    /// The first round scores the stored networks again, and fails if the task has changed.
    pub fn resume(config: Config, mut state: State) -> Result<Self, Error> {
        config.check()?;
        if !state.is_sound() {
            return Err(Error::Damaged("its parts do not fit together"));
        }
        state.configure(&config)?;
        let mut evolution = Self {
            clock: Clock::start(&state, &config.stop),
            config,
            code: Code::default(),
            trust: if state.generations == 0 { Trust::Sound } else { Trust::Unknown },
            state,
            batch: Batch::default(),
            asked: None,
            workers: [true; 2].map(Workers::new),
        };
        let run = context!(evolution);
        if evolution.limit_reached(&run).is_none()
            || !evolution.state.section.search().is_concluded_for(&run)
        {
            evolution.state.section.search_mut().reopen(false);
        }
        Ok(evolution)
    }

    /// Has the search begin at this network, from its next start on.
    pub fn start_from(&mut self, network: Network) -> Result<(), Error> {
        self.config.check_start(&self.state.origin.spec, &network)?;
        (self.state.origin.start, self.asked) = (Some(network), None);
        Ok(())
    }

    /// Makes this rule Modify Weight. It is not part of the state: set it again after a resume.
    pub fn set_weight_mutation(&mut self, rule: Arc<dyn WeightMutation>) {
        (self.code.weight_mutation, self.asked) = (Some(rule), None);
    }

    /// Says what [`max_bytes`](crate::Guided::max_bytes) limits. Set it again after a resume.
    pub fn set_footprint(&mut self, footprint: crate::Footprint) {
        self.code.footprint = Some(footprint);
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
            check::that(self.state.generations == 0, "operators", "cannot change during a run")?;
            let mut config = self.config.clone();
            config.operators.push(operator);
            config.check()?;
            self.state = State::new(self.state.origin.clone(), &config)?;
            self.state.configure(&config)?;
            self.config = config;
        }
        self.code.own.insert(operator, Arc::new(code));
        self.asked = None;
        Ok(())
    }

    /// Tells a run that was stored without it the task's [threshold](Spec::threshold).
    pub fn set_threshold(&mut self, threshold: Option<f64>) {
        self.state.origin.spec.threshold = threshold;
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
        let mut finish = || self.run_while(task, |_| true).and_then(|()| self.outcome());
        // Entering the pool once saves putting this thread to sleep in every generation.
        if parallel { rayon::scope(|_| finish()) } else { finish() }
    }

    /// Steps until the run is over or `go_on`, which sees it after each step, says no.
    pub fn run_while(
        &mut self,
        task: &dyn Task,
        mut go_on: impl FnMut(&Self) -> bool,
    ) -> Result<(), Error> {
        while self.stopped().is_none() {
            self.step(task)?;
            if !go_on(self) {
                break;
            }
        }
        Ok(())
    }

    /// Plays a generation with the checks of its leader, or a paired re-evaluation, or a round at
    /// the end. An error loses only the round that it came in. A run that is over stays as it is.
    pub fn step(&mut self, task: &dyn Task) -> Result<(), Error> {
        while let Some(turn) = self.open(true)? {
            self.asked = None;
            let deadline = self.clock.deadline(&self.config.stop, turn == GENERATION);
            let run = &Context { deadline, workers: &self.workers[1], ..context!(self) };
            let (search, batch) = (self.state.section.search_mut(), &mut self.batch);
            match turn {
                Turn::Search(_) => search.evaluate(run, batch, task)?,
                Turn::Audit => scoring::score(batch, task, run)?,
            }
            self.close(turn)?;
            if turn != Turn::Audit && !matches!(self.next_turn(), Some(VALIDATION | REPEAT)) {
                break;
            }
        }
        Ok(())
    }

    /// The networks that the next round needs scores for. There may be none, and the round must
    /// still be told. Asking again gives the same ones.
    pub fn ask(&mut self) -> Result<Vec<Candidate>, Error> {
        if self.open(false)?.is_none() {
            return Ok(Vec::new());
        }
        let candidate = |(network, &Job { seed, horizon, .. })| Candidate {
            network: Network::clone(network),
            seed,
            validation: self.batch.is_validation,
            horizon,
        };
        Ok(self.batch.networks().map(candidate).collect())
    }

    /// Whether the round that was last asked for wants [the networks' inputs](Answer::inputs). All do if
    /// the task asks to be normalised, and otherwise only a few near the start.
    pub fn watches_inputs(&self) -> bool {
        self.batch.watches
    }

    /// Plays the next round with the scores of what [`ask`](Self::ask) gave, in the same order.
    pub fn tell(&mut self, scores: &[Score]) -> Result<(), Error> {
        self.answer(scores.iter().map(|&score| score.into()).collect())
    }

    /// As [`tell`](Self::tell), with what else a simulator knows of each scoring.
    pub fn answer(&mut self, answers: Vec<Answer>) -> Result<(), Error> {
        let Some(turn) = self.open(false)? else {
            let told = answers.len();
            return if told == 0 { Ok(()) } else { Err(Error::ScoreCount { asked: 0, told }) };
        };
        let expected = self.state.origin.spec.inputs;
        let mut widths = answers.iter().map(|it| it.inputs.moments().columns().len());
        if let Some(found) = widths.find(|&width| width != 0 && width != expected) {
            let what = "inputs in an answer's trace";
            return Err(ann_graph::Error::Mismatch { what, expected, found }.into());
        }
        self.batch.answer(answers.into_iter())?;
        self.asked = None;
        self.close(turn)?;
        if self.next_turn() == Some(VALIDATION) && !self.state.origin.spec.validation {
            self.batch.clear();
            self.close(VALIDATION)?;
        }
        Ok(())
    }

    /// Why the run is over, or `None` while there are rounds to play.
    pub fn stopped(&self) -> Option<StopReason> {
        self.ending(&context!(self)).filter(|_| self.trust == Trust::Sound)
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
        let run = &context!(self);
        self.state.outcome(run, self.ending(run))
    }

    /// Has the batch hold the next round, if there is one. It changes nothing that is stored.
    fn open(&mut self, has_task: bool) -> Result<Option<Turn>, Error> {
        self.check_trust()?;
        let problem = "cannot be guided by ask and tell; give a spec that is not `differentiable`";
        let is_guided = matches!(self.config.search, Search::Guided(_));
        check::that(has_task || !is_guided, "search", problem)?;
        if self.asked.is_some() {
            return Ok(self.asked);
        }
        let Some(turn) = self.next_turn() else { return Ok(None) };
        if turn == GENERATION {
            self.code.check(&self.config.operators)?;
            if self.state.generations >= BROKEN_AFTER && self.winner().is_none() {
                return Err(Error::NoFiniteScore(self.state.records.cost.non_finite));
            }
        }
        let workers = if has_task { &self.workers[0] } else { &Workers::new(false) };
        let run = &Context { workers, ..context!(self) };
        let search = self.state.section.search_mut();
        self.batch.clear();
        match turn {
            Turn::Search(round) => search.ask(round, run, &mut self.batch)?,
            Turn::Audit => self.batch.add_scorings(search.witnesses(run)),
        }
        self.batch.watches |= run.spec.normalise;
        self.asked = Some(turn);
        Ok(self.asked)
    }

    /// Takes in the batch, which has been scored.
    fn close(&mut self, turn: Turn) -> Result<(), Error> {
        let mut run = context!(self);
        let Self { state: State { section, records, pace, .. }, batch, .. } = self;
        let Turn::Search(round) = turn else {
            let contradiction = contradiction(batch, &run);
            self.trust = Trust::Sound;
            if run.is_noisy {
                // Noise may not follow its seed, so the winner is measured again instead.
                section.search_mut().reopen(contradiction.is_some());
            } else if let Some((stored, found)) = contradiction {
                self.trust = Trust::Refuted { stored, found };
            }
            return self.check_trust();
        };
        if turn == GENERATION {
            pace.note(batch, run.spec, run.population);
            if run.first.count < 2 && run.generation < 2 {
                records.first = run.first.with(batch.answers().map(|it| it.score), run.spec.goal);
                run.first = records.first;
            }
        }
        let cost = section.search_mut().tell(round, &run, batch, records)?;
        self.state.charge(cost, turn == GENERATION);
        if turn == GENERATION || turn == VALIDATION {
            self.state.note_winner();
        }
        if turn == GENERATION {
            self.clock.look(&self.state, &self.config);
        }
        Ok(())
    }

    fn next_turn(&self) -> Option<Turn> {
        if self.trust != Trust::Sound {
            return Some(Turn::Audit);
        } else if self.state.generations == 0 {
            return Some(GENERATION);
        }
        let run = &context!(self);
        let at_limit = self.limit_reached(run).is_some();
        let due = self.state.section.search().due(at_limit, run);
        due.map(Turn::Search).or((!at_limit).then_some(GENERATION))
    }

    /// The limit that was reached, once the search needs no more rounds.
    fn ending(&self, run: &Context) -> Option<StopReason> {
        self.limit_reached(run).filter(|_| self.state.section.search().due(true, run).is_none())
    }

    fn limit_reached(&self, run: &Context) -> Option<StopReason> {
        if run.generation == 0 {
            None
        } else if run.stop.when_solved && self.state.section.search().has_solution(run) {
            Some(StopReason::Solved)
        } else {
            self.clock.limit_reached(&self.state, &self.config)
        }
    }

    fn check_trust(&self) -> Result<(), Error> {
        match self.trust {
            Trust::Refuted { stored, found } => Err(Error::TaskChanged { stored, found }),
            _ => Ok(()),
        }
    }
}
