//! What can be wrong with a file, in words for the person who made it.

use std::{fmt, path::PathBuf};

use crate::{Remedy, limits::Limit, quoted, short};

/// What is wrong, and where.
#[derive(Debug)]
pub struct Error {
    /// The file, if the table came from one.
    pub file: Option<PathBuf>,
    /// The line, or the row of a workbook or a frame, counted from 1.
    pub line: Option<u64>,
    /// What is wrong.
    pub cause: Box<Cause>,
}

/// What is wrong. [`Cause::remedies`] gives the options that may put it right.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum Cause {
    #[error(transparent)]
    Read(#[from] std::io::Error),
    #[error("this is {0}, and only text and xlsx are read; unpack it, or save it as CSV or xlsx")]
    Unsupported(&'static str),
    #[error("this is not UTF-8 like the lines before it; save the file as UTF-8")]
    NotUtf8,
    #[error("{0:?} is not the name of an encoding; try utf-8 or windows-1252")]
    UnknownEncoding(String),
    #[error("cannot read the workbook: {0}")]
    Workbook(String),
    #[error("there is no sheet {name:?}; the sheets are {}", quoted(.sheets, 100))]
    NoSuchSheet { name: String, sheets: Vec<String> },
    #[error(transparent)]
    TooLarge(#[from] Limit),
    #[error("the file is empty")]
    Empty,
    #[error("a quote opens in this row and is never closed")]
    OpenQuote,
    #[error(
        "a quote opens in this row and takes in the rows below; remove it, or put its cell in \
         quotes and write it twice"
    )]
    StrayQuote,
    #[error("line {first} has {expected} cells, but this row has {found}")]
    Ragged { found: usize, expected: usize, first: u64 },
    #[error(
        "colons part this recording into {found}, where its channels and its class make {expected}"
    )]
    Channels { found: usize, expected: usize },
    #[error("there is no column {name:?}; the columns are {}", quoted(.columns, 100))]
    NoSuchColumn { name: String, columns: Vec<String>, remedy: Option<Remedy> },
    #[error(
        "the columns cannot be found by name, and there are {found} of them; the file needs the \
         training file's columns, or only the {expected} that are used, in their order"
    )]
    Width { found: usize, expected: usize },
    #[error("more than one column is called {0:?}; rename one of them")]
    SameName(String),
    #[error("{:?} in column {column:?} {fault}", short(.cell))]
    Cell { column: String, cell: String, fault: Fault },
    #[error(
        "column {0:?} has a formula without a stored value; open the workbook in a spreadsheet \
         program and save it"
    )]
    Uncalculated(String),
    #[error("the class {:?} does not occur in the training file", short(.0))]
    UnknownClass(String),
    #[error("{0:?} may be one number or several cells; put a header above it")]
    NumberOrCells(String),
}

/// What is wrong with one cell.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum Fault {
    #[error("is not a {0} like the others")]
    Not(&'static str),
    #[error("is not a plain number, though the column seems to hold numbers")]
    NearlyNumber,
    #[error(
        "seems to be a date, a time or several numbers, in a form that is not read; write dates as \
         2024-01-31 08:30, and give each number a column"
    )]
    Pattern,
    #[error("is no weight; every row needs a number of 0 or more")]
    Weight,
    #[error(
        "has {} time zone, unlike the training rows, so its hour would mean something else",
        if *.0 { "no" } else { "a" }
    )]
    Zone(bool),
    #[error("has a unit; move the unit to the header")]
    Measurement,
    #[error("can be read in two ways: {ways}")]
    TwoWays { ways: String, remedy: Remedy },
    #[error("cannot be read {way}, as the others are")]
    OtherWay { way: &'static str, remedy: Remedy },
    #[error("may be in {} or in {}; write the years with four digits", .0[0], .0[1])]
    Century([i32; 2]),
    #[error(
        "has {}, but the training rows have {}; write the column in one way",
        sign(.found, .expected),
        sign(.expected, .found)
    )]
    Unit { expected: String, found: String },
}

fn sign(unit: &str, other: &str) -> String {
    if unit.is_empty() { format!("no {other} sign") } else { format!("a {unit} sign") }
}

impl Cause {
    /// The options that may put it right.
    pub fn remedies(&self) -> Vec<Remedy> {
        match self {
            Self::NotUtf8 => vec![Remedy::Encoding],
            Self::NoSuchColumn { remedy, .. } => Vec::from_iter(remedy.clone()),
            Self::Cell { column, cell, fault } => {
                let ignore = Remedy::Ignore(column.clone());
                match fault {
                    Fault::Not(_) => vec![Remedy::Missing(short(cell)), ignore],
                    Fault::NearlyNumber | Fault::Measurement | Fault::Pattern => {
                        vec![Remedy::Categories(column.clone()), ignore]
                    }
                    Fault::TwoWays { remedy, .. } | Fault::OtherWay { remedy, .. } => {
                        vec![remedy.clone()]
                    }
                    Fault::Century(_) | Fault::Weight | Fault::Zone(_) | Fault::Unit { .. } => {
                        Vec::new()
                    }
                }
            }
            _ => Vec::new(),
        }
    }

    /// What is wrong with a cell of a column.
    pub fn cell(column: &str, cell: &str, fault: Fault) -> Self {
        Self::Cell { column: column.into(), cell: cell.into(), fault }
    }

    /// The error, at this line.
    pub fn at(self, line: u64) -> Error {
        Error { line: Some(line), ..self.into() }
    }
}

impl<P: Into<Cause>> From<P> for Error {
    fn from(cause: P) -> Self {
        Self { file: None, line: None, cause: Box::new(cause.into()) }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{}, line {line}: ", file.display())?,
            (Some(file), None) => write!(f, "{}: ", file.display())?,
            (None, Some(row)) => write!(f, "row {row}: ")?,
            (None, None) => {}
        }
        self.cause.fmt(f)
    }
}

impl std::error::Error for Error {}
