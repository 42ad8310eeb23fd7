//! A user's table as a task.

use std::{
    borrow::Borrow,
    path::{self, Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use tabular::{ColumnRole, Modelling, Note, Prepared, Roles, Shares, Spelling, Table};
use tasks::Dataset;

use super::Basis;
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
    /// What is not left to the training rows to decide.
    #[serde(default)]
    pub modelling: Modelling,
}

impl TableSource {
    /// A file whose other columns are to predict this one.
    pub fn predicting(target: &str, file: impl AsRef<Path>) -> Result<Self, Error> {
        Self::new(file.as_ref(), None, Roles { targets: vec![target.into()], ..Roles::default() })
    }

    /// Files that are read with the default spelling and shares.
    pub fn new(file: &Path, test: Option<&Path>, roles: Roles) -> Result<Self, Error> {
        let (file, test) = (lasting(file)?, test.map(lasting).transpose()?);
        let (spelling, shares, modelling) = Default::default();
        Ok(Self { file, test, spelling, roles, shares, modelling })
    }
}

/// The path by which a run can read a file again, from any directory.
pub(super) fn lasting(file: &Path) -> Result<PathBuf, Error> {
    if !file.metadata().map_err(Error::io(file))?.is_file() {
        return Err(Error::file(file, "this must be a file, so that a run can read it again"));
    }
    path::absolute(file).map_err(Error::io(file))
}

/// How a table or a log was understood.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reading {
    /// What each column was taken for. Empty when a stored run reads its table again.
    pub column_roles: Vec<ColumnRole>,
    /// The numbers of training, validation and test rows.
    pub rows: [usize; 3],
    /// What was assumed or passed over.
    pub notes: Vec<Note>,
}

#[derive(Debug)]
pub(crate) struct TableTask {
    pub(crate) dataset: Dataset,
    pub(crate) prepared: Prepared,
    pub(crate) reading: Reading,
}

impl TableTask {
    pub(crate) fn load(
        source: &TableSource,
        settings: &TaskSettings,
        seed: u64,
        basis: Basis,
    ) -> Result<Self, Error> {
        let TableSource { file, spelling, roles, .. } = source;
        let mut table = match basis {
            Basis::Stored(coding) => Table::read_as(file, spelling, roles, coding)?,
            _ => Table::read(file, spelling, roles)?,
        };
        if let Some(test) = &source.test {
            table = table.with_test_file(test, spelling)?;
        }
        let table = table.with_modelling(source.modelling.clone());
        Self::new(table, source.shares, settings, seed, basis)
    }

    /// A table that is owned is freed as soon as it has been coded.
    pub(crate) fn new(
        held: impl Borrow<Table>,
        shares: Shares,
        settings: &TaskSettings,
        seed: u64,
        basis: Basis,
    ) -> Result<Self, Error> {
        let flagged = (!settings.look_up).then(|| held.borrow().clone().without_look_ups());
        let table = flagged.as_ref().unwrap_or(held.borrow());
        let mut prepared = match basis {
            Basis::Start(coding) => Prepared::like(table, shares, seed, coding)?,
            _ => Prepared::new(table, shares, seed)?,
        };
        let splits = &prepared.splits;
        let reading = Reading {
            column_roles: table.column_roles().into(),
            rows: [&splits.training, &splits.validation, &splits.test].map(|p| p.inputs.nrows()),
            notes: [table.notes(), &prepared.notes].concat(),
        };
        drop((held, flagged));

        let dataset = prepared.dataset(settings.loss.on(splits))?;
        Ok(Self { dataset, prepared, reading })
    }
}
