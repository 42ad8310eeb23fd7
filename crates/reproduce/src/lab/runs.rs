//! Batches of runs, and the samples that they give.

use std::ops::Range;

use anyhow::{Context, Result};
use ne0::Outcome;
use rayon::prelude::*;
use runner::{Findings, Overlay, Record, Settings, Source};
use sha2::{Digest, Sha256};
use toml::Table;

use super::{Lab, testbed::Testbed};

/// The most generations and multiply-adds of the short run that stands for the engine in a cache key.
const PROBE_GENERATIONS: usize = 60;
const PROBE_WORK: u64 = 500_000_000;
/// A stored history keeps about this many generations.
const KEPT_GENERATIONS: u64 = 200;

/// Runs to make: one task with one set of settings, on several seeds.
#[derive(Clone)]
pub(crate) struct Batch {
    pub(crate) arm: String,
    pub(crate) task: String,
    /// Layers in the form of a settings file. A later one wins.
    pub(crate) settings: Vec<Table>,
    /// A pole run ends once it has simulated this many steps.
    pub(crate) step_budget: Option<u64>,
    pub(crate) seeds: Range<u64>,
}

/// A batch's finished runs, of which there is at least one.
pub(crate) struct Sample {
    pub(crate) arm: String,
    pub(crate) task: String,
    pub(crate) runs: Vec<Record>,
    /// The multiply-adds of each run's training.
    pub(crate) work: Vec<u64>,
}

impl Batch {
    fn place(&self) -> String {
        format!("in the arm `{}` on {}", self.arm, self.task)
    }

    /// The same runs under another name, with further settings.
    pub(crate) fn variant(&self, arm: &str, settings: Table) -> Self {
        let mut variant = Self { arm: arm.into(), ..self.clone() };
        variant.settings.push(settings);
        variant
    }
}

impl Sample {
    pub(crate) fn classifies(&self) -> bool {
        self.runs.iter().all(|run| run.findings.test_error.is_some())
    }

    pub(crate) fn has_rows(&self) -> bool {
        self.runs.iter().all(|run| run.outcome.spec.training_rows.is_some())
    }

    /// One figure of each run that has it.
    pub(crate) fn values(&self, figure: impl Fn(&Record) -> Option<f64>) -> Vec<f64> {
        self.runs.iter().filter_map(figure).collect()
    }
}

impl Lab {
    /// Finds a wrong task or setting in batches that will run only after others.
    pub(crate) fn check(&self, batches: &[Batch]) -> Result<()> {
        batches.iter().try_for_each(|it| self.load(it).map(drop).with_context(|| it.place()))
    }

    fn load(&self, batch: &Batch) -> Result<(Testbed, Settings)> {
        let mut overlay = Overlay::default();
        batch.settings.iter().for_each(|layer| overlay.add_values("settings", layer.clone()));
        let testbed = Testbed::load(&batch.task, &self.data_dir, &overlay.task_settings()?)?;
        let settings = overlay.settings(&testbed.task().spec())?;
        Ok((testbed, settings))
    }

    /// One sample for each batch. Every batch is checked before the first run starts.
    pub(crate) fn samples(&self, batches: &[Batch]) -> Result<Vec<Sample>> {
        let prepare = |batch: &Batch| Setup::new(self, batch).with_context(|| batch.place());
        let setups: Vec<Result<Setup>> = batches.par_iter().map(prepare).collect();
        let setups: Vec<Setup> = setups.into_iter().collect::<Result<_>>()?;

        let seeded = |at: usize| batches[at].seeds.clone().map(move |seed| (at, seed));
        let jobs = Vec::from_iter((0..batches.len()).flat_map(seeded));
        let progress = self.progress(jobs.len() as u64, "Runs");
        let records = jobs.into_par_iter().with_max_len(1).map(|(at, seed)| {
            let record = setups[at].record(self, seed).with_context(|| batches[at].place());
            record.inspect(|_| progress.inc(1))
        });
        let mut records = records.collect::<Result<Vec<_>>>()?.into_iter();
        let sample = |batch: &Batch| {
            let (runs, work) = records.by_ref().take(batch.seeds.clone().count()).unzip();
            Sample { arm: batch.arm.clone(), task: batch.task.clone(), runs, work }
        };
        Ok(batches.iter().map(sample).collect())
    }
}

/// A batch that is ready to run.
struct Setup {
    testbed: Testbed,
    settings: Settings,
    step_budget: Option<u64>,
    /// All that a run's outcome depends on, apart from its seed.
    key: String,
}

impl Setup {
    fn new(lab: &Lab, batch: &Batch) -> Result<Self> {
        let (testbed, settings) = lab.load(batch)?;
        let source = testbed.description().source;
        let is_pole = matches!(source, Source::DoublePole | Source::DoublePoleNoVelocity);
        let step_budget = batch.step_budget.filter(|_| is_pole);

        // A short run is part of the key, so that a change of code or data invalidates the cache.
        let mut probe = settings.evolution(testbed.task().spec(), 0)?;
        probe.set_parallel(false);
        let mut steps = 1..PROBE_GENERATIONS;
        probe.run_while(testbed.task(), |it| {
            steps.next().is_some() && it.state().work() < PROBE_WORK
        })?;
        let behaviour =
            bincode::serde::encode_to_vec(probe.outcome()?, bincode::config::standard())?;
        let behaviour = Sha256::digest(behaviour).to_vec();
        let key = format!("{:?}", (&batch.task, settings.to_toml(), step_budget, behaviour));
        Ok(Self { testbed, settings, step_budget, key })
    }

    fn record(&self, lab: &Lab, seed: u64) -> Result<(Record, u64)> {
        let (outcome, work) = lab.cached(&(&self.key, seed), || self.evolve(seed))?;
        let description = self.testbed.description();
        let findings = match (&self.testbed, description.spec.training_rows) {
            (Testbed::Problem(problem), Some(_)) => {
                problem.examine(&outcome, &self.settings.engine, &|| true)?
            }
            _ => Findings::default(),
        };
        let settings = self.settings.clone();
        Ok((Record { description, settings, seed, outcome, findings }, work))
    }

    fn evolve(&self, seed: u64) -> Result<(Outcome, u64)> {
        let task = self.testbed.task();
        let mut evolution = self.settings.evolution(task.spec(), seed)?;
        evolution.set_parallel(false);
        let budget = self.step_budget.unwrap_or(u64::MAX);
        evolution.run_while(task, |evolution| evolution.state().steps() < budget)?;
        let work = evolution.state().work();
        let mut outcome = evolution.outcome()?;
        let (last, spacing) =
            (outcome.generations, (outcome.generations / KEPT_GENERATIONS).max(1));
        outcome.history.retain(|row| row.generation % spacing == 0 || row.generation == last);
        outcome.history.shrink_to_fit();
        Ok((outcome, work))
    }
}
