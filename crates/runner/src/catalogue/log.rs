//! A user's log as a task.

use std::path::{self, Path, PathBuf};

use serde::{Deserialize, Serialize};
use tabular::{Log, PreparedLog, PreparedSignals, Roles, Shares, Spelling, Timing};

use super::{Basis, Reading, table::lasting};
use crate::Error;

/// Files whose rows are consecutive moments, and all that it takes to read and split them again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LogSource {
    /// The recordings to learn from, or folders of them.
    pub files: Vec<PathBuf>,
    /// Those to test on, if they are not to be the latest rows.
    pub test: Option<PathBuf>,
    /// How the files are written.
    pub spelling: Spelling,
    /// What the columns are for.
    pub roles: Roles,
    /// The recordings, the horizon, the warm-up and the window.
    pub timing: Timing,
    /// How many rows are held back.
    pub shares: Shares,
}

impl LogSource {
    /// A file whose other columns drive this one.
    pub fn simulating(target: &str, file: impl AsRef<Path>) -> Result<Self, Error> {
        let (targets, numbers) = (vec![target.into()], vec![target.into()]);
        Self::new(&[file.as_ref().into()], None, Roles { targets, numbers, ..Roles::default() })
    }

    /// A folder that has a subfolder of recordings for each class, or a `.ts` file.
    pub fn of_classes(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::new(&[path.as_ref().into()], None, Roles::default())
    }

    /// Files that are read with the default spelling, timing and shares.
    pub fn new(files: &[PathBuf], test: Option<&Path>, roles: Roles) -> Result<Self, Error> {
        let lasting = |it: &Path| {
            if it.is_dir() { path::absolute(it).map_err(Error::io(it)) } else { lasting(it) }
        };
        let files = files.iter().map(|it| lasting(it)).collect::<Result<_, _>>()?;
        let (test, (spelling, timing, shares)) =
            (test.map(lasting).transpose()?, Default::default());
        Ok(Self { files, test, spelling, roles, timing, shares })
    }
}

#[derive(Debug)]
pub(crate) struct LogTask {
    pub(crate) prepared: Prepared,
    pub(crate) reading: Reading,
}

#[derive(Debug)]
pub(crate) enum Prepared {
    Plant(Box<PreparedLog>),
    Signals(Box<PreparedSignals>),
}

impl LogTask {
    pub(crate) fn load(source: &LogSource, seed: u64, basis: Basis) -> Result<Self, Error> {
        let LogSource { files, test, spelling, roles, timing, shares } = source;
        Self::new(
            &Log::read(files, test.as_deref(), spelling, roles, timing)?,
            *shares,
            seed,
            basis,
        )
    }

    pub(crate) fn new(log: &Log, shares: Shares, seed: u64, basis: Basis) -> Result<Self, Error> {
        let earlier = match basis {
            Basis::Rows => None,
            Basis::Stored(coding) | Basis::Start(coding) => Some(coding),
        };
        let (rows, notes, prepared) = if log.has_classes() {
            let it = PreparedSignals::new(log, shares, seed, earlier)?;
            (it.rows, it.notes.clone(), Prepared::Signals(it.into()))
        } else {
            let it = PreparedLog::new(log, shares, earlier)?;
            (it.rows, it.notes.clone(), Prepared::Plant(it.into()))
        };
        Ok(Self {
            prepared,
            reading: Reading { column_roles: log.column_roles().into(), rows, notes },
        })
    }
}
