use std::path::PathBuf;

use crate::{FORMAT, MAX_FILE_BYTES};

/// Why a model could not be made, read, run or exported.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Another error, met in this file.
    #[error("{}: {problem}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        problem: Box<Error>,
    },
    /// The file could not be read.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The file is longer than [`MAX_FILE_BYTES`].
    #[error("a model may take {} MiB, and this is larger", MAX_FILE_BYTES >> 20)]
    TooLarge,
    /// The file is empty, cut off or something else.
    #[error("not an ne0 model, or a damaged one: {0}")]
    Damaged(serde_json::Error),
    /// The file has a later format than [`FORMAT`].
    #[error("the model has format {0} and this ne0 reads formats up to {FORMAT}; use a newer ne0")]
    Format(u64),
    /// Two things that must be equally many are not.
    #[error("expected {expected} {what}, found {found}")]
    Count {
        /// What was counted.
        what: &'static str,
        /// How many there should be.
        expected: usize,
        /// How many there are.
        found: usize,
    },
    /// A shift, scale, range or share cannot be computed with.
    #[error("the coding of {0:?} has a number that is out of range")]
    Coding(String),
    /// A threshold was asked of a model that has no use for one.
    #[error("a threshold needs a model that gives the probabilities of two classes")]
    NoThreshold,
    /// A threshold is no probability.
    #[error("a threshold must be above 0 and below 1, not {0}")]
    Threshold(f64),
    /// The level of an interval is out of range.
    #[error("an interval covers a share from 0.5 to 0.999, such as 0.9, and not {0}")]
    Level(f64),
    /// An interval was asked of a model that predicts no number.
    #[error("intervals are for a model of numbers, and this is not one")]
    NoNumbers,
    /// An interval was asked of a model that has none.
    #[error(
        "the model has no intervals; a fit of numbers gets them from its validation rows as it ends"
    )]
    NoIntervals,
    /// An interval is wider than the validation rows could measure.
    #[error(
        "there were too few validation rows for an interval of {asked}; the widest is {widest}"
    )]
    TooFewRows {
        /// The share that it was to cover.
        asked: f64,
        /// The largest share that one can.
        widest: f64,
    },
    /// An interval was asked of a model of a quantile.
    #[error("a model of a quantile has no intervals; fit one for each end")]
    Quantile,
    /// The name is no numeric input or target, or the range is empty or infinite.
    #[error(
        "{0:?} is no input or target of numbers, or its range is empty or infinite; there are {1:?}"
    )]
    Range(String, Vec<String>),
    /// An `i16` export needs the range of this input.
    #[error("i16 takes its scales from the inputs' ranges, and the model knows none for {0:?}")]
    NoRange(String),
    /// No format or precision has this name.
    #[error("there is no {0} `{1}`; there are {2}")]
    Unknown(&'static str, String, &'static str),
    /// A format does not come in the precision that was asked for.
    #[error("{0} comes in {1} only")]
    Precision(&'static str, &'static str),
    /// A number of the model is too large for the precision.
    #[error("the model has a number that is too large for this precision; use another")]
    Overflow,
    /// The model has no formula.
    #[error(
        "a network with memory or a cycle has no such formula; export it as C, Rust or ONNX, or a model of a log as text or Python"
    )]
    NoFormula,
    /// The `sequence` of a coding contradicts the rest of its model.
    #[error("the model's `sequence` does not fit its mode, inputs or outputs")]
    Sequence,
    /// The formula does not fit a spreadsheet's cell.
    #[error(
        "the formula has more than the 8,192 characters that a cell takes; choose a model with fewer edges"
    )]
    TooLong,
    /// The name given to an export is no identifier.
    #[error("{0:?} cannot name an export: use letters, digits and _, and start with a letter")]
    Name(String),
    /// The network refused its inputs.
    #[error(transparent)]
    Network(#[from] ann_graph::Error),
}

impl Error {
    pub(crate) fn count(what: &'static str, expected: usize, found: usize) -> Result<(), Self> {
        if expected == found { Ok(()) } else { Err(Self::Count { what, expected, found }) }
    }
}
