//! Batches of runs, and the samples that they give.

use std::ops::Range;

use anyhow::{Context, Result};
use ne0::Outcome;
use rayon::prelude::*;
use report::RunReport;
use runner::{Findings, Overlay, Problem, Record, Settings, Source};
use toml::Table;

use super::Lab;

/// The generations of the short run that stands for the engine in a cache key.
const PROBE_GENERATIONS: usize = 60;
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
}

impl Batch {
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

    /// One figure of each run that has it.
    pub(crate) fn values(&self, figure: impl Fn(&Record) -> Option<f64>) -> Vec<f64> {
        self.runs.iter().filter_map(figure).collect()
    }

    pub(crate) fn report(&self) -> Result<RunReport> {
        Ok(runner::report(&self.runs)?)
    }
}

impl Lab {
    /// One sample for each batch. Every batch is checked before the first run starts.
    pub(crate) fn samples(&self, batches: &[Batch]) -> Result<Vec<Sample>> {
        let place = |batch: &Batch| format!("in the arm `{}` on {}", batch.arm, batch.task);
        let prepare = |batch| Setup::new(self, batch).with_context(|| place(batch));
        let setups: Vec<Result<Setup>> = batches.par_iter().map(prepare).collect();
        let setups: Vec<Setup> = setups.into_iter().collect::<Result<_>>()?;

        let jobs = batches.iter().zip(&setups);
        let jobs =
            jobs.flat_map(|(batch, setup)| batch.seeds.clone().map(move |s| (batch, setup, s)));
        let jobs: Vec<_> = jobs.collect();
        let progress = self.progress(jobs.len() as u64, "Runs");
        let records = jobs.into_par_iter().with_max_len(1).map(|(batch, setup, seed)| {
            setup.record(self, seed).with_context(|| place(batch)).inspect(|_| progress.inc(1))
        });
        let mut records = records.collect::<Result<Vec<Record>>>()?.into_iter();
        let sample = |batch: &Batch| Sample {
            arm: batch.arm.clone(),
            task: batch.task.clone(),
            runs: records.by_ref().take(batch.seeds.clone().count()).collect(),
        };
        Ok(batches.iter().map(sample).collect())
    }
}

/// A batch that is ready to run.
struct Setup {
    problem: Problem,
    settings: Settings,
    step_budget: Option<u64>,
    /// All that a run's outcome depends on, apart from its seed.
    key: String,
}

impl Setup {
    fn new(lab: &Lab, batch: &Batch) -> Result<Self> {
        let mut overlay = Overlay::default();
        batch.settings.iter().for_each(|layer| overlay.add_values("settings", layer.clone()));
        let source = Source::named(&batch.task, &lab.options.data_dir)?;
        let is_pole = matches!(source, Source::DoublePole | Source::DoublePoleNoVelocity);
        let step_budget = batch.step_budget.filter(|_| is_pole);
        let problem = Problem::load(source, &overlay.task_settings()?, 0)?;
        let settings = overlay.settings(&problem.task().spec())?;

        // Settings cannot tell that the engine or the data has changed, but a short run can.
        let mut probe = settings.evolution(problem.task().spec(), 0)?;
        probe.set_parallel(false);
        (0..PROBE_GENERATIONS).try_for_each(|_| probe.step(problem.task()))?;
        let behaviour = probe.outcome()?.history.pop();
        let key = format!(
            "{:?}",
            (&problem.description().name, settings.to_toml(), step_budget, behaviour)
        );
        Ok(Self { problem, settings, step_budget, key })
    }

    fn record(&self, lab: &Lab, seed: u64) -> Result<Record> {
        let outcome = lab.cached(&(&self.key, seed), || self.evolve(seed))?;
        let description = self.problem.description().clone();
        let findings = match description.spec.training_rows {
            Some(_) => self.problem.examine(&outcome, &self.settings.engine, &|| true)?,
            None => Findings::default(),
        };
        Ok(Record { description, settings: self.settings.clone(), seed, outcome, findings })
    }

    fn evolve(&self, seed: u64) -> Result<Outcome> {
        let task = self.problem.task();
        let mut evolution = self.settings.evolution(task.spec(), seed)?;
        evolution.set_parallel(false);
        let budget = self.step_budget.unwrap_or(u64::MAX);
        while evolution.stopped().is_none() && evolution.state().steps() < budget {
            evolution.step(task)?;
        }
        let mut outcome = evolution.outcome()?;
        let (last, spacing) = (outcome.generations, outcome.generations / KEPT_GENERATIONS);
        outcome
            .history
            .retain(|row| row.generation % spacing.max(1) == 0 || row.generation == last);
        outcome.history.shrink_to_fit();
        Ok(outcome)
    }
}
