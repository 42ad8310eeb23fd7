//! What can be wrong with a table, in words for the person who made it.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use crate::{ColumnRole, Remedy, limits::Limit};

/// A problem and where it is.
#[derive(Debug)]
pub struct Error {
    /// The file, if the table came from one.
    pub file: Option<PathBuf>,
    /// The line, or the row of a workbook or a frame, counted from 1.
    pub line: Option<u64>,
    /// What is wrong.
    pub problem: Box<Problem>,
}

/// What is wrong. [`Problem::remedies`] gives the options that may put it right.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum Problem {
    #[error(transparent)]
    Read(#[from] std::io::Error),
    #[error("cannot write the predictions: {0}")]
    Write(std::io::Error),
    #[error("this is {0}, and only text and xlsx are read; unpack it, or save it as CSV or xlsx")]
    Unsupported(&'static str),
    #[error("this is not UTF-8 like the lines before it; save the file as UTF-8")]
    NotUtf8,
    #[error("{0:?} is not the name of an encoding; try utf-8 or windows-1252")]
    UnknownEncoding(String),
    #[error("cannot read the workbook: {0}")]
    Workbook(String),
    #[error("there is no sheet {name:?}; the sheets are {}", list(.sheets))]
    NoSuchSheet { name: String, sheets: Vec<String> },
    #[error("past the limit of {} {}", .0.most, .0.of)]
    TooLarge(Limit),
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
    #[error("there is no column {name:?}; the columns are {}", list(.columns))]
    NoSuchColumn { name: String, columns: Vec<String>, remedy: Option<Remedy> },
    #[error(
        "the columns cannot be found by name, and there are {found} of them; the file needs the \
         training file's columns, or only the {expected} that are used, in their order"
    )]
    Width { found: usize, expected: usize },
    #[error("more than one column is called {0:?}; rename one of them")]
    SameName(String),
    #[error("column {0:?} is given two roles")]
    TwoRoles(String),
    #[error("{:?} in column {column:?} {fault}", short(.cell))]
    Cell { column: String, cell: String, fault: Fault },
    #[error(
        "column {0:?} has a formula without a stored value; open the workbook in a spreadsheet \
         program and save it"
    )]
    Uncalculated(String),
    #[error("the class {:?} does not occur in the training file", short(.0))]
    UnknownClass(String),
    #[error("the target {0:?} has the same value in every row, so there is nothing to learn")]
    OneValue(String),
    #[error("the target {0:?} holds {1}; it must hold numbers or a few classes")]
    BadTarget(String, &'static str),
    #[error("too few rows: {0}, not counting copies and rows without a value for the target")]
    TooFewRows(usize),
    #[error("{0:?} has too few groups to fill each part of the split: {1}")]
    TooFewGroups(String, usize),
    #[error("column {0:?} has too few different times to hold back the latest")]
    TooFewTimes(String),
    #[error("no column is left to predict from")]
    NoInputs,
    #[error("no column is left to predict from: {}", reasons(.0))]
    AllLeftOut(Vec<ColumnRole>),
    #[error("{0:?} may be one number or several cells; put a header above it")]
    NumberOrCells(String),
    #[error("the starting model has other input columns or classes, or has them in another order")]
    OtherColumns,
    #[error("column {0:?} differs from the target in length, or has a code without a label")]
    BadColumn(String),
    #[error("the validation and test shares must be 0 or more, and less than 1 together")]
    Shares,
    #[error("the target {0:?} holds classes, and several targets must all be numbers")]
    ClassesAmongTargets(String),
    #[error(
        "the starting model learned the logarithm of {0:?}, and these rows go too low for that"
    )]
    BelowLogarithm(String),
    #[error("a target must be named")]
    NoTarget,
    #[error("each row needs one weight of 0 or more, and some must be above zero")]
    Weights,
    #[error("column {0:?} cannot order the rows; that takes an input of dates or numbers")]
    NoTime(String),
    #[error("only classes can be balanced, and the target {0:?} holds numbers")]
    NoClasses(String),
    #[error("the positive class must be one of two, and {name:?} is not; the classes are {}", list(.classes))]
    NoSuchPositive { name: String, classes: Vec<String> },
    #[error(transparent)]
    Model(#[from] model::Error),
    #[error(transparent)]
    Task(#[from] tasks::Error),
    #[error(transparent)]
    Network(#[from] ann_graph::Error),
    #[error(transparent)]
    Search(#[from] ne0::Error),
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

impl Problem {
    /// The options that may put it right.
    pub fn remedies(&self) -> Vec<Remedy> {
        match self {
            Self::NotUtf8 => vec![Remedy::Encoding],
            Self::NoSuchColumn { remedy, .. } => Vec::from_iter(remedy.clone()),
            Self::NoClasses(target) => vec![Remedy::Categories(target.clone())],
            Self::NoInputs | Self::AllLeftOut(_) => vec![Remedy::Include],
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

    pub(crate) fn cell(column: &str, cell: &str, fault: Fault) -> Self {
        Self::Cell { column: column.into(), cell: cell.into(), fault }
    }

    pub(crate) fn at(self, line: u64) -> Error {
        Error { line: Some(line), ..self.into() }
    }
}

impl Error {
    pub(crate) fn in_file(self, path: &Path) -> Self {
        let ours = !matches!(*self.problem, Problem::Write(_));
        Self { file: ours.then(|| path.to_owned()), ..self }
    }
}

impl<P: Into<Problem>> From<P> for Error {
    fn from(problem: P) -> Self {
        Self { file: None, line: None, problem: Box::new(problem.into()) }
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
        self.problem.fmt(f)
    }
}

impl std::error::Error for Error {}

/// The start of a text that may be very long.
pub(crate) fn short(text: &str) -> String {
    text.char_indices().nth(60).map_or(text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

fn reasons(column_roles: &[ColumnRole]) -> String {
    let reason = |it: &ColumnRole| format!("{:?} is {}", short(&it.name), it.role);
    Vec::from_iter(column_roles.iter().take(20).map(reason)).join("; ")
}

fn list(names: &[String]) -> String {
    const SHOWN: usize = 100;
    let shown: Vec<String> = names.iter().take(SHOWN).map(|n| format!("{:?}", short(n))).collect();
    let rest = if names.len() > SHOWN {
        format!(" and {} more", names.len() - SHOWN)
    } else {
        String::new()
    };
    shown.join(", ") + &rest
}
