//! Which runs a study makes: every arm on each of its tasks, with the same seeds.

use std::{collections::BTreeMap, ops::Range};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use toml::Table;

use crate::{
    claim::Hypothesis,
    lab::{Batch, Lab},
};

pub(crate) const MAX_RUNS: u32 = 100_000;
/// Lower seeds were used in tuning.
pub(crate) const FIRST_REPORTED_SEED: u32 = 100;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Plan {
    #[serde(default)]
    tasks: Vec<String>,
    runs: u32,
    #[serde(default = "first_reported_seed")]
    first_seed: u32,
    /// For every arm, beneath its own.
    #[serde(default)]
    settings: Table,
    /// A pole run ends once it has simulated this many steps.
    step_budget: Option<u64>,
    arms: Vec<Arm>,
    #[serde(default)]
    pub(crate) published: Vec<Published>,
    #[serde(default)]
    pub(crate) claims: Vec<Hypothesis>,
}

/// One way of running.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Arm {
    label: String,
    /// In place of the plan's.
    tasks: Option<Vec<String>>,
    /// As in a settings file of `ne0 run`, with the preset among them.
    #[serde(default)]
    settings: Table,
}

/// Someone else's figures, shown in a column beside the measured ones.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Published {
    pub(crate) label: String,
    /// By task. They are text, so that they keep the digits that were printed.
    pub(crate) figures: BTreeMap<String, String>,
}

fn first_reported_seed() -> u32 {
    FIRST_REPORTED_SEED
}

impl Plan {
    /// One batch for each arm and task, in the order of the file. `derived` names the arms that the
    /// study will make from the only one, which claims may then be about.
    pub(crate) fn batches(&self, derived: &[&str], lab: &Lab) -> Result<Vec<Batch>> {
        ensure!((1..=MAX_RUNS).contains(&self.runs), "`runs` must be from 1 to {MAX_RUNS}");
        let first = self.arms.first().context("there must be at least one [[arms]] table")?;
        let is_one_arm = self.arms.iter().all(|arm| arm.label == first.label);
        ensure!(derived.is_empty() || is_one_arm, "there must be one arm");
        let seeds = seeds(self.first_seed.into(), lab.runs(self.runs));
        let by_arm = self.arms.iter().map(|arm| self.batches_of(arm, seeds.clone()));
        let batches = by_arm.collect::<Result<Vec<_>>>()?.concat();

        let mut all = batches.clone();
        for arm in derived {
            all.extend(batches.iter().map(|batch| batch.variant(arm, Table::new())));
        }
        for (place, Batch { arm, task, .. }) in all.iter().enumerate() {
            let twice = all[..place].iter().any(|it| it.arm == *arm && it.task == *task);
            ensure!(!twice, "the arm `{arm}` has the task {task} twice");
        }
        self.claims.iter().try_for_each(|hypothesis| hypothesis.check(&all))?;
        Ok(batches)
    }

    /// Adds an arm that runs the plan's tasks.
    pub(crate) fn add_arm(&mut self, label: &str, settings: Table) {
        self.arms.push(Arm { label: label.into(), tasks: None, settings });
    }

    pub(crate) fn batches_of(&self, arm: &Arm, seeds: Range<u64>) -> Result<Vec<Batch>> {
        let tasks = arm.tasks.as_ref().unwrap_or(&self.tasks);
        ensure!(!tasks.is_empty(), "the arm `{}` has no `tasks`, nor has the study", arm.label);
        let batch = |task: &String| Batch {
            arm: arm.label.clone(),
            task: task.clone(),
            settings: vec![self.settings.clone(), arm.settings.clone()],
            step_budget: self.step_budget,
            seeds: seeds.clone(),
        };
        Ok(tasks.iter().map(batch).collect())
    }

    /// Seeds that the plan's own runs do not use, for runs that those learn from.
    pub(crate) fn spare_seeds(&self, count: u32) -> Result<Range<u64>> {
        ensure!((1..=MAX_RUNS).contains(&count), "learn from 1 to {MAX_RUNS} runs, not {count}");
        Ok(seeds(u64::from(self.first_seed) + u64::from(MAX_RUNS), count))
    }
}

pub(crate) fn seeds(first: u64, count: u32) -> Range<u64> {
    first..first + u64::from(count)
}
