//! What can be wrong with a table, in words for the person who made it.

use std::path::{Path, PathBuf};

use columns::{Cause, Remedy, limits::Limit, quoted};

/// What is wrong. [`remedies`](Self::remedies) gives the options that may put it right.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum Error {
    #[error(transparent)]
    Read(#[from] columns::Error),
    #[error("{}: {cause}", file.display())]
    InFile { file: PathBuf, cause: Box<Error> },
    #[error("cannot write the predictions: {0}")]
    Write(std::io::Error),
    #[error(transparent)]
    TooLarge(#[from] Limit),

    #[error(
        "a target must be named, unless this is a .ts file, or the folder above a folder for each class"
    )]
    NoTarget,
    #[error("column {0:?} is given two roles")]
    TwoRoles(String),
    #[error("the target {0:?} has the same value in every row, so there is nothing to learn")]
    OneValue(String),
    #[error("the target {0:?} holds {1}; it must hold numbers or a few classes")]
    BadTarget(String, &'static str),
    #[error("the target {0:?} holds classes, and several targets must all be numbers")]
    ClassesAmongTargets(String),
    #[error("no column is left to predict from")]
    NoInputs,
    #[error("no column is left to predict from: {0}")]
    AllLeftOut(String),
    #[error("column {0:?} differs from the target in length, or has a code without a label")]
    BadColumn(String),
    #[error("each row needs one weight of 0 or more, and some must be above zero")]
    Weights,
    #[error("column {0:?} cannot order the rows; that takes an input of dates or numbers")]
    NoTime(String),

    #[error(
        "the validation and test shares must be fractions such as 0.2, and less than 1 together"
    )]
    Shares,
    #[error("too few rows: {0}, not counting copies and rows without a value for the target")]
    TooFewRows(usize),
    #[error("{0:?} has too few groups to fill each part of the split: {1}")]
    TooFewGroups(String, usize),
    #[error("column {0:?} has too few different times to hold back the latest")]
    TooFewTimes(String),
    #[error(
        "{0:?} is no input of numbers, dates or times: it holds categories, is a target, or was left out"
    )]
    NoScalarInput(String),
    #[error(
        "the target {0:?} has more than two classes, so nothing can rise or fall with a column"
    )]
    NoOrder(String),
    #[error("counts and quantiles are numbers, and the target {0:?} holds classes")]
    NoNumbers(String),
    #[error("a model is of counts or of a quantile, and not of both")]
    TwoLosses,
    #[error("a quantile is a share from 0.001 to 0.999, such as 0.9, and not {0}")]
    Quantile(f64),
    #[error(
        "counts and exposures are numbers from 0 up, but {column:?} is blank or negative in {place}"
    )]
    Negative { column: String, place: String },
    #[error(
        "nothing can be counted without exposure, but {place} has a count where {column:?} is 0"
    )]
    Unexposed { column: String, place: String },
    #[error("{0:?} has no count above 0 in a training row that has any exposure")]
    NoEvents(String),
    #[error(
        "the starting model and this one must both be of counts with the same exposure, or neither"
    )]
    OtherLoss,
    #[error("only classes can be balanced, and the target {0:?} holds numbers")]
    NoClasses(String),
    #[error(
        "the positive class must be one of two, and {name:?} is not; the classes are {}",
        quoted(.classes, 2)
    )]
    NoSuchPositive { name: String, classes: Vec<String> },
    #[error("the starting model has other input columns or classes, or has them in another order")]
    OtherColumns,
    #[error(
        "the starting model learned the logarithm of {0:?}, and these rows go too low for that"
    )]
    BelowLogarithm(String),

    #[error("column {0:?} is no clock; that takes dates, times or numbers that rise")]
    NoClock(String),
    #[error("the clock {0:?} runs backwards; sort the rows so that the oldest comes first")]
    Backwards(String),
    #[error(
        "the sample rate differs: by {column:?}, rows are {found} apart just before line {line}, but \
         {expected} on average in training. A model steps at one rate, so resample the log or \
         leave those rows out"
    )]
    MixedRates { column: String, line: u64, found: String, expected: String },
    #[error("column {0:?} holds another kind of value here than in the first file")]
    OtherKind(String),
    #[error("the log has {0} rows with a value for a target, and needs {1}")]
    ShortLog(usize, usize),
    #[error("the test file has no measured target after its first {0} rows, which are not scored")]
    NothingToTest(usize),
    #[error("the test file has no row with a label")]
    NoLabelToTest,
    #[error("the target {0:?} holds classes, which can be neither forecast nor warmed up")]
    LogOfLabels(String),
    #[error("the target {0:?} holds numbers, and only a classifier has a window or groups")]
    LogOfNumbers(String),
    #[error("this is a folder, and predictions are for one file at a time")]
    Folder,
    #[error("this folder has no table in it")]
    EmptyFolder,
    #[error("folders are nested more than {0} deep here")]
    TooDeep(usize),
    #[error("by {0:?} the rows take turns between its values, as interleaved recordings do")]
    Interleaved(String),
    #[error("a model of a log has no intervals")]
    NoIntervals,
    #[error("no column that varies is left to drive a simulation")]
    NoDrivers,
    #[error(
        "only a model that simulates a log can be warmed up; a forecast reads its target all along"
    )]
    NoWarmUp,

    #[error(transparent)]
    Model(#[from] model::Error),
    #[error(transparent)]
    Task(#[from] tasks::Error),
    #[error(transparent)]
    Network(#[from] ann_graph::Error),
    #[error(transparent)]
    Training(#[from] ne0::Error),
}

impl Error {
    /// The options that may put it right.
    pub fn remedies(&self) -> Vec<Remedy> {
        match self {
            Self::Read(error) => error.cause.remedies(),
            Self::InFile { cause, .. } => cause.remedies(),
            Self::NoClasses(target) | Self::LogOfNumbers(target) | Self::OtherKind(target) => {
                vec![Remedy::Categories(target.clone())]
            }
            Self::Interleaved(column) => {
                vec![Remedy::Recording(column.clone()), Remedy::Categories(column.clone())]
            }
            Self::NoDrivers => vec![Remedy::Horizon, Remedy::Include],
            Self::NoInputs | Self::AllLeftOut(_) => vec![Remedy::Include],
            _ => Vec::new(),
        }
    }

    /// The line of the file, or the row of a workbook or a frame, counted from 1.
    pub fn line(&self) -> Option<u64> {
        if let Self::Read(error) = self { error.line } else { None }
    }

    pub(crate) fn in_file(self, path: &Path) -> Self {
        match self {
            Self::Read(error) => Self::Read(columns::Error { file: Some(path.into()), ..error }),
            Self::Write(_) => self,
            _ => Self::InFile { file: path.into(), cause: Box::new(self) },
        }
    }
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self::Read(cause.into())
    }
}
