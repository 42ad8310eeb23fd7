//! What a new run is about.

use model::Model;
use tabular::{Log, Shares, Table};

use super::{Basis, Description, LogSource, Problem, Source, TableSource};
use crate::{Error, TaskSettings};

/// A task that has yet to be loaded.
pub enum Subject {
    /// A built-in task, or files.
    Source(Source),
    /// A table in memory, with the shares of its rows that are held back.
    Table(Box<Table>, Shares),
    /// The same for a log.
    Log(Box<Log>, Shares),
    /// A task that the caller scores.
    Own(Box<Description>),
}

impl Subject {
    /// The task's description, and the task itself unless the caller scores it. The seed splits the
    /// rows, and they are scaled as the model that the run starts from scales them.
    pub fn load(
        &self,
        settings: &TaskSettings,
        seed: u64,
        start: Option<&Model>,
    ) -> Result<(Description, Option<Problem>), Error> {
        let basis = start.map_or(Basis::Rows, |model| Basis::Start(model.coding()));
        let problem = match self {
            Self::Own(description) => return Ok((Description::clone(description), None)),
            Self::Table(table, shares) => Problem::of_table(table, *shares, settings, seed, basis)?,
            Self::Log(log, shares) => Problem::of_log(log, *shares, seed, basis)?,
            Self::Source(source) => Problem::load_as(source.clone(), settings, seed, basis)?,
        };
        Ok((problem.description().clone(), Some(problem)))
    }
}

impl From<Source> for Subject {
    fn from(source: Source) -> Self {
        Self::Source(source)
    }
}

impl From<TableSource> for Subject {
    fn from(source: TableSource) -> Self {
        Self::Source(Source::Table(source.into()))
    }
}

impl From<Table> for Subject {
    fn from(table: Table) -> Self {
        Self::Table(table.into(), Shares::default())
    }
}

impl From<LogSource> for Subject {
    fn from(source: LogSource) -> Self {
        Self::Source(Source::Log(source.into()))
    }
}

impl From<Log> for Subject {
    fn from(log: Log) -> Self {
        Self::Log(log.into(), Shares::default())
    }
}
