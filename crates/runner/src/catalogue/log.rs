//! A user's log as a task.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tabular::{Log, PreparedLog, Roles, Shares, Spelling, Timing};

use super::{Basis, Reading, table::lasting};
use crate::Error;

/// Files whose rows are consecutive moments, and all that it takes to read and split them again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LogSource {
    /// The recordings to learn from.
    pub files: Vec<PathBuf>,
    /// Those to test on, if they are not to be the latest rows.
    pub test: Option<PathBuf>,
    /// How the files are written.
    pub spelling: Spelling,
    /// What the columns are for.
    pub roles: Roles,
    /// The recordings, the horizon and the warm-up.
    pub timing: Timing,
    /// How many rows are held back.
    pub shares: Shares,
}

impl LogSource {
    /// A file whose other columns drive this one.
    pub fn simulating(target: &str, file: impl AsRef<Path>) -> Result<Self, Error> {
        Self::new(
            &[file.as_ref().into()],
            None,
            Roles { targets: vec![target.into()], ..Roles::default() },
        )
    }

    /// Files that are read with the default spelling, timing and shares.
    pub fn new(files: &[PathBuf], test: Option<&Path>, roles: Roles) -> Result<Self, Error> {
        let files = files.iter().map(|it| lasting(it)).collect::<Result<_, _>>()?;
        let (test, (spelling, timing, shares)) =
            (test.map(lasting).transpose()?, Default::default());
        Ok(Self { files, test, spelling, roles, timing, shares })
    }
}

#[derive(Debug)]
pub(crate) struct LogTask {
    pub(crate) prepared: PreparedLog,
    pub(crate) reading: Reading,
}

impl LogTask {
    pub(crate) fn load(source: &LogSource, basis: Basis) -> Result<Self, Error> {
        let LogSource { files, test, spelling, roles, timing, shares } = source;
        Self::new(&Log::read(files, test.as_deref(), spelling, roles, timing)?, *shares, basis)
    }

    pub(crate) fn new(log: &Log, shares: Shares, basis: Basis) -> Result<Self, Error> {
        let earlier = match basis {
            Basis::Rows => None,
            Basis::Stored(coding) | Basis::Start(coding) => Some(coding),
        };
        let prepared = PreparedLog::new(log, shares, earlier)?;
        let reading = Reading {
            column_roles: log.column_roles().into(),
            rows: prepared.rows,
            notes: prepared.notes.clone(),
        };
        Ok(Self { prepared, reading })
    }
}
