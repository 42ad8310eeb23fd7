//! What a study's name for a task stands for.

use std::path::Path;

use ann_graph::Task;
use anyhow::{Context, Result};
use runner::{Description, Problem, Source, Subject, TaskSettings};

use super::{
    noisy::{PLANTS, Plant},
    tables,
};

pub(super) enum Testbed {
    Problem(Box<Problem>),
    Noisy(Plant),
}

impl Testbed {
    /// A table is split in the same way for every run.
    pub(super) fn load(task: &str, data_dir: &Path, settings: &TaskSettings) -> Result<Self> {
        if let Some(&plant) = PLANTS.iter().find(|it| task.strip_prefix("noisy/") == Some(it.name))
        {
            return Ok(Self::Noisy(Plant { normalise: settings.standardise, ..plant }));
        }
        let subject: Subject = match tables::named(task, data_dir)? {
            Some(table) => table.into(),
            None => Source::named(task, data_dir)?.into(),
        };
        Ok(Self::Problem(subject.load(settings, 0, None)?.1.context("no task to run")?.into()))
    }

    pub(super) fn task(&self) -> &dyn Task {
        match self {
            Self::Problem(problem) => problem.task(),
            Self::Noisy(noisy) => noisy,
        }
    }

    pub(super) fn description(&self) -> Description {
        match self {
            Self::Problem(problem) => problem.description().clone(),
            Self::Noisy(noisy) => Description::own("noisy", noisy.spec()),
        }
    }
}
