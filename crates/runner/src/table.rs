//! A user's table as a task.

use std::path::{self, Path, PathBuf};

use model::Output;
use serde::{Deserialize, Serialize};
use tabular::{Prepared, Roles, Shares, Spelling, Table, Verdict};
use tasks::{Dataset, Loss};

use crate::{Error, TaskSettings};

/// A table, and all that it takes to read and split it again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TableSource {
    /// The rows to learn from.
    pub file: PathBuf,
    /// The rows to test on, if they are not to be split off.
    pub test: Option<PathBuf>,
    /// How both files are written.
    pub spelling: Spelling,
    /// What the columns are for.
    pub roles: Roles,
    /// How many rows are held back.
    pub shares: Shares,
}

impl TableSource {
    /// Files that are read with the default spelling and shares.
    pub fn new(file: &Path, test: Option<&Path>, roles: Roles) -> Result<Self, Error> {
        let lasting = |file: &Path| {
            if !file.metadata().map_err(Error::io(file))?.is_file() {
                return Err(Error::file(
                    file,
                    "this must be a file, so that a run can read it again",
                ));
            }
            path::absolute(file).map_err(Error::io(file))
        };
        let (file, test) = (lasting(file)?, test.map(lasting).transpose()?);
        Ok(Self { file, test, spelling: Spelling::default(), roles, shares: Shares::default() })
    }
}

/// How a table was understood.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reading {
    /// What each column was taken for.
    pub verdicts: Vec<Verdict>,
    /// The numbers of training, validation and test rows.
    pub rows: [usize; 3],
    /// What was assumed or passed over.
    pub notes: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct TableTask {
    pub(crate) dataset: Dataset,
    pub(crate) prepared: Prepared,
    pub(crate) reading: Reading,
    pub(crate) loss: Loss,
}

impl TableTask {
    pub(crate) fn load(
        source: &TableSource,
        settings: &TaskSettings,
        seed: u64,
        _stored: Option<&model::Coding>,
    ) -> Result<Self, Error> {
        let mut table = Table::read(&source.file, &source.spelling, &source.roles)?;
        if let Some(test) = &source.test {
            table = table.with_test_file(test, &source.spelling)?;
        }
        let mut prepared = Prepared::new(&table, source.shares, seed)?;
        let splits = &prepared.splits;
        let reading = Reading {
            verdicts: table.verdicts().into(),
            rows: [&splits.training, &splits.validation, &splits.test].map(|p| p.inputs.nrows()),
            notes: [table.notes(), &prepared.notes].concat(),
        };
        drop(table);

        let loss = settings.loss.on(splits);
        if let Output::Classes(classes) = &mut prepared.coding.output {
            classes.softmax = loss == Loss::CrossEntropy;
        }
        Ok(Self { dataset: Dataset::new(splits, loss)?, prepared, reading, loss })
    }
}
