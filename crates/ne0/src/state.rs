//! All that a run has come to.

use ann_graph::{Size, Spec};
use serde::{Deserialize, Serialize};

use crate::{
    Config, Error, Generation, Search,
    archive::{Archive, Criterion},
    batch::Batch,
    budget::Pace,
    individual::Individual,
    proposer::Proposer,
    records::{Cost, Records},
    stored::Snapshot,
};

/// A run between two rounds. With its [`Config`], it is all that
/// [`Evolution::resume`](crate::Evolution::resume) needs.
///
/// It is serialised as a [`Snapshot`], which holds NaN and infinities, so JSON will not do.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "Snapshot", try_from = "Snapshot")]
pub struct State {
    pub(crate) spec: Spec,
    pub(crate) seed: u64,
    /// Generations made, the first founders included.
    pub(crate) generations: u64,
    /// Generations in a row that needed no evaluation.
    pub(crate) idle: u64,
    pub(crate) pace: Pace,
    pub(crate) proposer: Proposer,
    pub(crate) archive: Archive,
    pub(crate) records: Records,
}

impl State {
    /// Whether the task has shown noise that it did not declare.
    pub(crate) fn found_noise(&self) -> bool {
        self.archive.scores_expire() && !self.spec.noisy
    }

    pub(crate) fn new(spec: Spec, config: &Config, seed: u64) -> Self {
        let (proposer, archive) = (Proposer::new(config), Archive::new(&spec, config));
        let records = Records::new(&config.operators);
        Self {
            spec,
            seed,
            generations: 0,
            idle: 0,
            pace: Pace::default(),
            proposer,
            archive,
            records,
        }
    }

    /// What the task declared.
    pub fn spec(&self) -> Spec {
        self.spec
    }

    /// The run's seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The figures of the last generation, if there has been one.
    pub fn latest(&self) -> Option<&Generation> {
        self.records.history.all().last()
    }

    /// What the networks' inputs have been, if the task asks for them to be normalised.
    pub fn inputs(&self) -> Option<&ann_graph::Moments> {
        self.proposer.emitter.as_ref().map(|it| &it.inputs.moments).filter(|it| it.rows() > 0)
    }

    /// The simulator steps so far.
    pub fn steps(&self) -> u64 {
        self.cost().steps
    }

    /// The multiply-adds of training so far.
    pub fn work(&self) -> u64 {
        self.cost().work
    }

    /// What the search ranks its present leader by, where higher is better.
    pub fn merit(&self) -> Option<f64> {
        (self.generations > 0).then(|| self.proposer.leader().merit)
    }

    /// The work of the search, and of the rounds at its end.
    pub(crate) fn cost(&self) -> Cost {
        let mut cost = self.records.cost;
        cost.add(
            self.archive.conclusion.as_ref().map(|conclusion| conclusion.cost).unwrap_or_default(),
        );
        cost
    }

    /// The winner so far and its validation score, if any network has had a finite score.
    pub(crate) fn winner(&self) -> Option<(&Individual, Option<f64>)> {
        (self.generations > 0).then(|| self.archive.winner(self.proposer.leader()))?
    }

    /// Notes what a generation that has been scored says about the cost of the next rounds, and
    /// about the task, if it is the first.
    pub(crate) fn update_pace(&mut self, batch: &Batch, population: usize) {
        let Self { spec, pace, records, .. } = self;
        let whole =
            batch.jobs().iter().filter(|job| job.horizon.is_none() || job.horizon == spec.horizon);
        let efforts = whole.flat_map(|job| &job.answers).map(|it| Cost::of([it]).effort(spec));
        pace.scoring = efforts.max().unwrap_or(pace.scoring);
        pace.generation = match batch.jobs().len() {
            // A lone founder is followed by a whole population.
            1 => pace.scoring.saturating_mul(population as u64),
            _ => batch.cost().effort(spec),
        };
        if records.first.count < 2 && self.generations < 2 {
            records.first = records.first.with(batch.answers().map(|it| it.score), spec.goal);
        }
    }

    /// Closes a generation with its figures.
    pub(crate) fn conclude(&mut self, cost: Cost, odds: Vec<f32>) {
        let population = &self.proposer.population;
        let mean_size = |of: fn(&Individual) -> Size| {
            let sizes = population.iter().map(of);
            let sums = sizes.fold((0, 0), |(n, e), size| (n + size.nodes, e + size.edges));
            (sums.0 as f64 / population.len() as f64, sums.1 as f64 / population.len() as f64)
        };
        let ((nodes, edges), (live_nodes, live_edges)) =
            (mean_size(|i| i.size), mean_size(|i| i.live_size));
        let finite =
            population.iter().map(|i| i.score.fitness).filter(|fitness| fitness.is_finite());
        let mean = finite.clone().sum::<f64>() / finite.count() as f64;
        self.records.history.push(Generation {
            generation: self.generations,
            leader: self.proposer.leader().score.fitness,
            mean: self.proposer.emitter.as_ref().map_or(mean, |emitter| emitter.mean_fitness),
            nodes,
            edges,
            live_nodes,
            live_edges,
            odds,
            ..Generation::default()
        });
        self.generations += 1;
        self.idle += 1;
        self.charge(cost);
        self.note_champion();
        if self.records.lineage.is_due_for_compaction() {
            let Archive { champion, former, .. } = &mut self.archive;
            let champion = champion.iter_mut().chain(former).map(|it| &mut it.individual);
            let living = self.proposer.population.iter_mut().chain(champion);
            self.records.lineage.compact(living.map(|it| &mut it.ancestor).collect());
        }
    }

    pub(crate) fn charge(&mut self, cost: Cost) {
        self.records.cost.add(cost);
        if cost.evaluations > 0 {
            self.idle = 0;
        }
    }

    /// Brings the last generation's figures up to date with the archive.
    pub(crate) fn note_champion(&mut self) {
        let (winner, cost) = (self.winner(), self.records.cost);
        let figures =
            winner.map_or((f64::NAN, None), |(it, validation)| (it.score.fitness, validation));
        if let Some(latest) = self.records.history.last_mut() {
            (latest.evaluations, latest.steps) = (cost.evaluations, cost.steps);
            (latest.best, latest.validation) = figures;
        }
    }

    /// Finds a setting that is not what the run began with, where the state shows it.
    pub(crate) fn check_against(&self, config: &Config) -> Result<(), Error> {
        const FIXED: &str = "cannot change during a run";
        Error::unless(self.records.tallies.operators() == config.operators, "operators", FIXED)?;
        let search = match (self.archive.criterion, &self.archive.title) {
            (Criterion::Front, _) => Search::Guided,
            (_, Some(_)) => Search::Covariance,
            (_, None) => Search::Tournament,
        };
        Error::unless(search == config.search, "search", FIXED)?;
        let is_bred = self.generations > 0 && search == Search::Tournament;
        Error::unless(
            !is_bred || self.proposer.population.len() == config.population,
            "population",
            FIXED,
        )
    }
}
