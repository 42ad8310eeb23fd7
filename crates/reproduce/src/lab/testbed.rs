//! What a study's name for a task stands for.

use std::path::Path;

use ann_graph::Task;
use anyhow::{Context, Result};
use runner::{Description, Problem, Source, Subject, TaskSettings};

use super::{
    noisy::{Noisy, Simulator},
    tables,
};

pub(super) enum Testbed {
    Problem(Box<Problem>),
    Noisy(Noisy),
}

impl Testbed {
    /// A table is split in the same way for every run.
    pub(super) fn load(task: &str, data_dir: &Path, settings: &TaskSettings) -> Result<Self> {
        let noisy =
            |simulator| Ok(Self::Noisy(Noisy { simulator, normalise: settings.standardise }));
        let subject: Subject = match (task, tables::named(task, data_dir)?) {
            ("noisy/pendulum", _) => return noisy(Simulator::Pendulum),
            ("noisy/boat", _) => return noisy(Simulator::Boat),
            (_, Some(table)) => table.into(),
            (_, None) => Source::named(task, data_dir)?.into(),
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
