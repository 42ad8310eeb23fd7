//! A table in memory.

use std::path::PathBuf;

use model::{Coding, Notation};

use crate::{
    Error, Note, Problem, Verdict, limits,
    read::{Content, Field, Text, cell::Scalar},
};

/// One value for each row, with NaN where it is missing.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub(crate) name: String,
    pub(crate) content: Content,
    pub(crate) values: Vec<f64>,
}

impl Column {
    /// A column of numbers.
    pub fn numbers(name: impl Into<String>, values: Vec<f64>) -> Self {
        Self { name: name.into(), content: Content::Scalars(Scalar::Number), values }
    }

    /// A column of categories or classes, whose `codes` are indices into `labels`.
    pub fn categories(name: impl Into<String>, labels: Vec<String>, codes: Vec<f64>) -> Self {
        Self { name: name.into(), content: Content::Labels(labels), values: codes }
    }

    pub(crate) fn read(text: &Text, place: usize, field: &mut Field) -> Result<Self, Error> {
        let values = text.values(place, field)?;
        Ok(Self { name: field.name.clone(), content: field.content(), values })
    }

    pub(crate) fn labels(&self) -> Option<&[String]> {
        match &self.content {
            Content::Labels(labels) => Some(labels),
            Content::Scalars(_) => None,
        }
    }

    /// The different values in ascending order, without NaN.
    pub(crate) fn distinct(&self) -> Vec<f64> {
        let mut values: Vec<f64> = self.values.iter().copied().filter(|v| !v.is_nan()).collect();
        values.sort_unstable_by(f64::total_cmp);
        values.dedup();
        values
    }
}

/// Columns to predict from, and one to predict.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub(crate) inputs: Vec<Column>,
    pub(crate) target: Column,
    /// Rows with the same value here stay on one side of the split.
    pub(crate) group: Option<Column>,
    /// How many of the last rows came from a test file.
    pub(crate) test_rows: usize,
    pub(crate) origin: Origin,
}

/// What is known about a table that came from a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Origin {
    pub(crate) path: Option<PathBuf>,
    pub(crate) notation: Notation,
    /// The coding that it was read by, if it had one already.
    pub(crate) coding: Option<Coding>,
    pub(crate) verdicts: Vec<Verdict>,
    pub(crate) notes: Vec<Note>,
}

impl Table {
    /// Checks that there is something to learn. Every row needs a value for the target.
    pub fn new(inputs: Vec<Column>, target: Column) -> Result<Self, Error> {
        for column in inputs.iter().chain([&target]) {
            let coded = column.labels().is_none_or(|labels| {
                let known =
                    |code: f64| code.fract() == 0.0 && code >= 0.0 && code < labels.len() as f64;
                column.values.iter().all(|&code| code.is_nan() || known(code))
            });
            if !coded || column.values.len() != target.values.len() {
                return Err(Problem::BadColumn(column.name.clone()).into());
            }
        }
        check_target(&target)?;
        if inputs.is_empty() {
            return Err(Problem::NoInputs.into());
        }
        Ok(Self { inputs, target, group: None, test_rows: 0, origin: Origin::default() })
    }

    /// What each column of the file was taken for.
    pub fn verdicts(&self) -> &[Verdict] {
        &self.origin.verdicts
    }

    /// What the user should know about how the file was read.
    pub fn notes(&self) -> &[Note] {
        &self.origin.notes
    }

    pub(crate) fn rows(&self) -> usize {
        self.target.values.len()
    }

    pub(crate) fn locate(&self, error: Error) -> Error {
        match self.origin.path.as_deref() {
            Some(path) => error.in_file(path),
            None => error,
        }
    }
}

/// Numbers up to this can be squared and summed.
pub(crate) const LARGEST: f64 = 1e100;

pub(crate) fn check_target(target: &Column) -> Result<(), Problem> {
    let Column { name, values, .. } = target;
    if values.len() < 2 {
        return Err(Problem::TooFewRows(values.len()));
    }
    if !values.iter().all(|value| value.abs() <= LARGEST) {
        return Err(Problem::BadTarget(name.clone(), "a value that is not finite"));
    }
    if values.iter().all(|&value| value == values[0]) {
        return Err(Problem::OneValue(name.clone()));
    }
    limits::CLASSES.check(target.labels().map_or(0, <[String]>::len))
}
