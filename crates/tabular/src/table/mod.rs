//! A table in memory: typed columns, each with its role.

mod infer;
mod reread;
pub(crate) mod sentinels;

use std::path::PathBuf;

use columns::{Column, Content, LARGEST, Note, RowPosition, Scalar};
use model::{Coding, Notation};

pub use self::infer::{ColumnRole, Role};
use crate::{Error, Modelling, limits};

/// Columns to predict from, and one or more to predict.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub(crate) inputs: Vec<Column>,
    /// One of classes, or any number of numbers.
    pub(crate) targets: Vec<Column>,
    /// Rows with the same value here stay on one side of the split.
    pub(crate) group: Option<Column>,
    pub(crate) weights: Option<Column>,
    pub(crate) modelling: Modelling,
    /// How many of the last rows came from a test file.
    pub(crate) test_rows: usize,
    pub(crate) origin: Origin,
}

/// What a table's targets hold.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Target<'a> {
    Numbers,
    Classes(&'a [String]),
}

/// What is known about a table that came from a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Origin {
    pub(crate) path: Option<PathBuf>,
    pub(crate) notation: Notation,
    /// The coding that it was read by, if it had one already.
    pub(crate) coding: Option<Coding>,
    pub(crate) column_roles: Vec<ColumnRole>,
    pub(crate) notes: Vec<Note>,
    /// Where each row is in its file.
    pub(crate) places: Vec<RowPosition>,
    pub(crate) is_group_guessed: bool,
    pub(crate) is_time_asked: bool,
    /// Whether the user wants rows dealt at random, whatever their order shows.
    pub(crate) ignores_order: bool,
    /// Whether categories have flags, however many they are.
    pub(crate) has_only_flags: bool,
}

impl Table {
    /// A table with one target, which needs a value in every row.
    pub fn new(inputs: Vec<Column>, target: Column) -> Result<Self, Error> {
        Self::with_targets(inputs, vec![target])
    }

    /// As [`new`](Self::new). If there are several targets, they must be numbers.
    pub fn with_targets(inputs: Vec<Column>, targets: Vec<Column>) -> Result<Self, Error> {
        Ok(Self::checked(inputs, targets)?.with_sentinels(&[]))
    }

    fn checked(inputs: Vec<Column>, targets: Vec<Column>) -> Result<Self, Error> {
        let rows = targets.first().ok_or(Error::NoTarget)?.values.len();
        for column in inputs.iter().chain(&targets) {
            let coded = column.labels().is_none_or(|labels| {
                let known =
                    |code: f64| code.fract() == 0.0 && code >= 0.0 && code < labels.len() as f64;
                column.values.iter().all(|&code| code.is_nan() || known(code))
            });
            if !coded || column.values.len() != rows {
                return Err(Error::BadColumn(column.name.clone()));
            }
        }
        targets.iter().try_for_each(|target| check_target(target, targets.len()))?;
        if inputs.is_empty() {
            return Err(Error::NoInputs);
        }
        let (group, weights, modelling, test_rows, origin) = Default::default();
        Ok(Self { inputs, targets, group, weights, modelling, test_rows, origin })
    }

    /// Finds the numbers that stand for a missing value, except those that the user says do not.
    fn with_sentinels(mut self, not_missing: &[String]) -> Self {
        let notes = &mut self.origin.notes;
        for input in self.inputs.iter_mut().filter(|it| it.holds(Scalar::Number)) {
            input.sentinels = sentinels::of_input(input);
            notes.extend(sentinels::confirm(input, not_missing, ""));
            input.unmask();
        }
        for target in self.targets.iter_mut().filter(|it| it.holds(Scalar::Number)) {
            target.sentinels = sentinels::of_target(target, &self.inputs);
            notes.extend(sentinels::confirm(target, not_missing, ", and those rows are left out"));
        }
        self
    }

    /// Has the rows dealt at random, even if neighbours are alike.
    pub fn in_no_order(mut self) -> Self {
        self.origin.ignores_order = true;
        self
    }

    /// Makes each row count this much, in training and in the scores. A row of 0 is left out.
    pub fn with_weights(self, weights: Vec<f64>) -> Result<Self, Error> {
        let are_valid =
            weights.iter().copied().all(is_weight) && weights.iter().any(|&it| it > 0.0);
        if !are_valid || weights.len() != self.rows() {
            return Err(Error::Weights);
        }
        Ok(Self { weights: Some(Column::numbers("weight", weights)), ..self })
    }

    /// Keeps rows with the same number on one side of the split. A row with NaN is in no group.
    pub fn with_groups(self, groups: Vec<f64>) -> Result<Self, Error> {
        if groups.len() != self.rows() {
            return Err(Error::BadColumn("groups".into()));
        }
        Ok(Self { group: Some(Column::numbers("groups", groups)), ..self })
    }

    /// Settles some of what the training rows would decide.
    pub fn with_modelling(self, modelling: Modelling) -> Self {
        Self { modelling, ..self }
    }

    /// Gives a column of many categories a flag for each of the commonest, and no look-up table.
    pub fn without_look_ups(mut self) -> Self {
        self.origin.has_only_flags = true;
        self
    }

    /// What each column of the file was taken for.
    pub fn column_roles(&self) -> &[ColumnRole] {
        &self.origin.column_roles
    }

    /// What the user should know about how the file was read.
    pub fn notes(&self) -> &[Note] {
        &self.origin.notes
    }

    pub(crate) fn rows(&self) -> usize {
        self.targets[0].values.len()
    }

    pub(crate) fn target(&self) -> Target<'_> {
        match &self.targets[0].content {
            Content::Scalars(_) => Target::Numbers,
            Content::Labels(labels) => Target::Classes(labels),
        }
    }

    /// The inputs, and then the targets.
    pub(crate) fn columns(&self) -> Vec<&Column> {
        self.inputs.iter().chain(&self.targets).collect()
    }

    pub(crate) fn weight(&self, row: usize) -> f64 {
        let has_target = self.targets.iter().all(|it| !it.sentinels.contains(&it.values[row]));
        f64::from(has_target) * self.weights.as_ref().map_or(1.0, |column| column.values[row])
    }

    pub(crate) fn locate(&self, error: Error) -> Error {
        match self.origin.path.as_deref() {
            Some(path) => error.in_file(path),
            None => error,
        }
    }
}

fn is_weight(value: f64) -> bool {
    (0.0..=LARGEST).contains(&value)
}

/// For one of `count` targets.
fn check_target(target: &Column, count: usize) -> Result<(), Error> {
    let Column { name, values, .. } = target;
    if values.len() < 2 {
        return Err(Error::TooFewRows(values.len()));
    }
    if !values.iter().all(|value| value.abs() <= LARGEST) {
        return Err(Error::BadTarget(name.clone(), "a value that is not finite"));
    }
    if count > 1 && target.labels().is_some() {
        return Err(Error::ClassesAmongTargets(name.clone()));
    }
    limits::TARGETS.check(count)?;
    Ok(limits::CLASSES.check(target.labels().map_or(0, <[String]>::len))?)
}
