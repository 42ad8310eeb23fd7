//! All that a run has come to.

use ann_graph::{Size, Spec};
use serde::{Deserialize, Serialize};

use crate::{
    Config, Error, Generation, Search,
    archive::{Archive, Criterion},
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
    pub(crate) proposer: Proposer,
    pub(crate) archive: Archive,
    pub(crate) records: Records,
}

impl State {
    pub(crate) fn new(spec: Spec, config: &Config, seed: u64) -> Self {
        let (proposer, archive) = (Proposer::new(config), Archive::new(&spec, config));
        let records = Records::new(&config.operators);
        Self { spec, seed, generations: 0, idle: 0, proposer, archive, records }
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

    /// The simulator steps of the search so far.
    pub fn steps(&self) -> u64 {
        self.records.cost.steps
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
        self.records.history.push(Generation {
            generation: self.generations,
            leader: self.proposer.leader().score.fitness,
            mean: finite.clone().sum::<f64>() / finite.count() as f64,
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
            let champion = self.archive.champion.iter_mut().map(|it| &mut it.individual);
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
        let (champion, Records { history, cost, .. }) = (&self.archive.champion, &mut self.records);
        if let Some(latest) = history.last_mut() {
            latest.evaluations = cost.evaluations;
            latest.best = champion.as_ref().map_or(f64::NAN, |it| it.individual.score.fitness);
            latest.validation = champion.as_ref().and_then(|champion| champion.validation);
        }
    }

    /// Finds a setting that is not what the run began with, where the state shows it.
    pub(crate) fn check_against(&self, config: &Config) -> Result<(), Error> {
        const FIXED: &str = "cannot change during a run";
        Error::unless(self.records.tallies.operators() == config.operators, "operators", FIXED)?;
        let is_guided = self.archive.criterion == Criterion::Front;
        Error::unless(is_guided == (config.search == Search::Guided), "search", FIXED)?;
        let population = self.proposer.population.len();
        Error::unless(
            self.generations == 0 || is_guided || population == config.population,
            "population",
            FIXED,
        )
    }
}
