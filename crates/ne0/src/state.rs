//! All that a run has come to.

use ann_graph::{Moments, Network, Spec};
use serde::{Deserialize, Serialize};

use crate::{
    Config, Error, Generation, Outcome, Search, StopReason,
    batch::Batch,
    context::{Context, Judging},
    error::check,
    individual::Individual,
    judge::Judge,
    records::{Cost, Records},
    search::{
        Progress, Strategy, covariance::CovarianceSearch, guided::GuidedSearch,
        tournament::TournamentSearch,
    },
};

/// A run between two rounds. With its [`Config`], it is all that
/// [`Evolution::resume`](crate::Evolution::resume) needs.
///
/// It holds NaN and infinities, so JSON will not do for storing it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    pub(crate) origin: Origin,
    /// Generations made, the first initial population included.
    pub(crate) generations: u64,
    /// Generations in a row that needed no evaluation.
    pub(crate) idle: u64,
    pub(crate) pace: Pace,
    pub(crate) records: Records,
    pub(crate) section: Section,
}

/// What a run began with.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Origin {
    pub(crate) spec: Spec,
    pub(crate) seed: u64,
    /// A network that the user gave.
    pub(crate) start: Option<Network>,
}

/// What the next rounds are expected to take, as an [effort](Cost::effort).
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Pace {
    pub(crate) generation: u64,
    /// The longest of the last whole scorings.
    pub(crate) scoring: u64,
}

/// The search's own part of the state.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Section {
    Tournament(Box<TournamentSearch>),
    Guided(Box<GuidedSearch>),
    Covariance(Box<CovarianceSearch>),
}

impl Section {
    pub(crate) fn search(&self) -> &dyn Strategy {
        match self {
            Self::Tournament(search) => &**search,
            Self::Guided(search) => &**search,
            Self::Covariance(search) => &**search,
        }
    }

    pub(crate) fn search_mut(&mut self) -> &mut dyn Strategy {
        match self {
            Self::Tournament(search) => &mut **search,
            Self::Guided(search) => &mut **search,
            Self::Covariance(search) => &mut **search,
        }
    }
}

impl State {
    pub(crate) fn new(origin: Origin, config: &Config) -> Result<Self, Error> {
        let (spec, progress) = (origin.spec, Progress::new(config.operators.len()));
        let judge = Judge::new(&spec, config.validation);
        let section = match config.search {
            Search::Tournament(_) => {
                Section::Tournament(TournamentSearch::new(progress, judge).into())
            }
            Search::Guided(_) => Section::Guided(GuidedSearch::new(progress).into()),
            Search::Covariance(_) => {
                let empty = Network::new(spec.inputs, spec.outputs, config.output_activation)?;
                let leader = Individual::unscored(empty);
                Section::Covariance(CovarianceSearch::new(progress, judge, leader).into())
            }
        };
        let (records, pace) = (Records::new(&config.operators), Pace::default());
        Ok(Self { origin, generations: 0, idle: 0, pace, records, section })
    }

    /// Hands the search its settings, unless they are not those that the run began with.
    pub(crate) fn configure(&mut self, config: &Config) -> Result<(), Error> {
        const FIXED: &str = "cannot change during a run";
        let listed = self.records.tallies.operators().starts_with(&config.operators)
            && self.section.search().progress().steps.0.len() == config.operators.len();
        check::that(listed, "operators", FIXED)?;
        match (&mut self.section, config.search) {
            (Section::Tournament(search), Search::Tournament(settings)) => {
                let size = search.population.len();
                check::that(size == 0 || size == config.population, "population", FIXED)?;
                search.settings = settings;
            }
            (Section::Guided(search), Search::Guided(settings)) => search.settings = settings,
            (Section::Covariance(search), Search::Covariance(settings)) => {
                search.settings = settings
            }
            _ => return check::that(false, "search", FIXED),
        }
        Ok(())
    }

    /// What the task declared.
    pub fn spec(&self) -> Spec {
        self.origin.spec
    }

    /// The run's seed.
    pub fn seed(&self) -> u64 {
        self.origin.seed
    }

    /// The figures of the last generation, if there has been one.
    pub fn latest(&self) -> Option<&Generation> {
        self.records.history.last()
    }

    /// What the networks' inputs have been, if the task asks for them to be normalised.
    pub fn inputs(&self) -> Option<&Moments> {
        if let Section::Covariance(search) = &self.section { search.inputs() } else { None }
    }

    /// The simulator steps so far.
    pub fn steps(&self) -> u64 {
        self.cost().steps
    }

    /// The multiply-adds of training so far.
    pub fn work(&self) -> u64 {
        self.cost().work
    }

    /// What the settings ask of the judge, for the noise that the search has met.
    pub(crate) fn judging(&self, config: &Config) -> Judging {
        match &self.section {
            Section::Covariance(search) => search.judging(),
            _ => config.search.judging(),
        }
    }

    /// Whether the task has declared or shown noise.
    pub(crate) fn is_noisy(&self) -> bool {
        self.section.search().is_noisy()
    }

    /// The work of the search, and of the rounds at its end.
    pub(crate) fn cost(&self) -> Cost {
        self.section.search().final_cost().into_iter().chain([self.records.cost]).sum()
    }

    /// The winner so far and its validation score, if any network has had a finite score.
    pub(crate) fn winner(&self) -> Option<(&Individual, Option<f64>)> {
        let winner = (self.generations > 0).then(|| self.section.search().winner())?;
        winner.filter(|(individual, _)| individual.score.fitness.is_finite())
    }

    /// Closes a round that has been told.
    pub(crate) fn charge(&mut self, cost: Cost, is_generation: bool) {
        self.records.cost.add(cost);
        self.generations += u64::from(is_generation);
        self.idle = if cost.evaluations > 0 { 0 } else { self.idle + u64::from(is_generation) };
        if is_generation && self.records.lineage.is_due_for_compaction() {
            let living = self.section.search_mut().individuals().into_iter();
            self.records.lineage.compact(living.map(|it| &mut it.ancestor).collect());
        }
    }

    /// Brings the last generation's figures up to date with the winner and the cost.
    pub(crate) fn note_winner(&mut self) {
        let (winner, cost) = (self.winner(), self.records.cost);
        let figures =
            winner.map_or((f64::NAN, None), |(it, validation)| (it.score.fitness, validation));
        if let Some(latest) = self.records.history.last_mut() {
            (latest.evaluations, latest.steps) = (cost.evaluations, cost.steps);
            (latest.best, latest.validation) = figures;
        }
    }

    pub(crate) fn outcome(
        &self,
        run: &Context,
        stopped: Option<StopReason>,
    ) -> Result<Outcome, Error> {
        let (search, records, cost) = (self.section.search(), &self.records, self.cost());
        let (winner, validation) = match self.winner() {
            Some(winner) => winner,
            None if cost.non_finite == cost.evaluations && self.generations > 0 => {
                return Err(Error::NoFiniteScore(cost.non_finite));
            }
            None if search.final_cost().is_some() => return Err(Error::NoFiniteMean),
            None => return Err(Error::NotStarted),
        };
        let mut outcome = Outcome {
            spec: *run.spec,
            network: winner.network.pruned(),
            fitness: winner.score.fitness,
            interval: None,
            failures: None,
            fresh_scores: Vec::new(),
            episodes: Vec::new(),
            validation,
            solved: false,
            stopped,
            found_noise: run.is_noisy && !run.spec.noisy,
            learned_nothing: false,
            generations: self.generations - 1,
            evaluations: cost.evaluations,
            non_finite: cost.non_finite,
            gradients: cost.gradients,
            steps: run.spec.episodes.map(|_| cost.steps),
            inputs: self.inputs().cloned(),
            restarts: search.progress().starts.saturating_sub(1),
            front: Vec::new(),
            linear: None,
            lineage: records.lineage.log(winner.ancestor, records.tallies.operators()),
            history: records.history.clone(),
            tallies: records.tallies.clone(),
        };
        search.report(winner, run, &mut outcome);
        Ok(outcome)
    }

    /// Whether every index in a stored state points at something, and no counter can overflow.
    pub(crate) fn is_sound(&mut self) -> bool {
        let Self {
            origin: Origin { spec, start, .. }, generations, idle, records, section, ..
        } = self;
        let fits = |it: &Network| (it.inputs(), it.outputs()) == (spec.inputs, spec.outputs);
        let Progress { age, starts, ref steps, .. } = *section.search().progress();
        let (drawn, is_whole) = (steps.0.len(), section.search().is_sound(spec, *generations > 0));
        let living = section.search_mut().individuals();
        let ancestors = living.iter().map(|it| it.ancestor);
        is_whole
            && start.as_ref().is_none_or(fits)
            && living.iter().all(|it| fits(&it.network) && it.last_operator < Some(drawn))
            && records.lineage.is_sound(ancestors, records.tallies.operators().len())
            && age.max(*idle).max(starts) <= *generations
            && *generations < 1 << 62
    }
}

impl Pace {
    /// Sees what a generation's jobs took.
    pub(crate) fn note(&mut self, batch: &Batch, spec: &Spec, population: usize) {
        let whole =
            batch.jobs().iter().filter(|job| job.horizon.is_none() || job.horizon == spec.horizon);
        let efforts = whole.flat_map(|job| &job.answers).map(|it| it.cost().effort(spec));
        self.scoring = efforts.max().unwrap_or(self.scoring);
        self.generation = match batch.jobs().len() {
            // A lone initial network is followed by a whole population.
            1 => self.scoring.saturating_mul(population as u64),
            _ => batch.cost().effort(spec),
        };
    }
}
