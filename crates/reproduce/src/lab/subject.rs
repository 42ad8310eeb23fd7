//! What a study's name for a task stands for.

use std::path::Path;

use ann_graph::Task;
use anyhow::Result;
use runner::{Description, Problem, Source, TaskSettings};
use tabular::Shares;

use super::{
    noisy::{Noisy, Simulator},
    tables,
};

pub(super) enum Subject {
    Problem(Box<Problem>),
    Noisy(Noisy),
}

impl Subject {
    /// A table is split in the same way for every run.
    pub(super) fn load(task: &str, data_dir: &Path, settings: &TaskSettings) -> Result<Self> {
        let noisy =
            |simulator| Ok(Self::Noisy(Noisy { simulator, normalise: settings.standardise }));
        let problem = match (task, tables::named(task, data_dir)?) {
            ("noisy/pendulum", _) => return noisy(Simulator::Pendulum),
            ("noisy/boat", _) => return noisy(Simulator::Boat),
            (_, Some(table)) => Problem::of_table(&table, Shares::default(), settings, 0)?,
            (_, None) => Problem::load(Source::named(task, data_dir)?, settings, 0)?,
        };
        Ok(Self::Problem(problem.into()))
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
