//! What can be wrong with a table, in words for the person who made it.

use std::{
    fmt,
    path::{Path, PathBuf},
};

use crate::{cell::SHORT_YEARS_SPAN, limits::Limit};

/// A problem and where it is.
#[derive(Debug)]
pub struct Error {
    /// The file, if the table came from one.
    pub file: Option<PathBuf>,
    /// The line, or a workbook's row, counted from 1.
    pub line: Option<u64>,
    /// What is wrong.
    pub problem: Box<Problem>,
}

/// What is wrong. Where an option is the remedy, it is named as the command line spells it.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum Problem {
    #[error(transparent)]
    Read(#[from] std::io::Error),
    #[error("cannot write the predictions: {0}")]
    Write(std::io::Error),
    #[error("this is neither text nor an xlsx workbook; save it as CSV in UTF-8")]
    NotATable,
    #[error(
        "this is not UTF-8 like the lines before it; save the file as UTF-8 or give --encoding"
    )]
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
    #[error(
        "there is no column {name:?}; the columns are {}{}",
        list(.columns),
        if *.more_sheets { "; --sheet chooses another sheet" } else { "" }
    )]
    NoSuchColumn { name: String, columns: Vec<String>, more_sheets: bool },
    #[error("more than one column is called {0:?}; rename one of them")]
    SameName(String),
    #[error("column {0:?} is given two roles")]
    TwoRoles(String),
    #[error(
        "{:?} in column {column:?} is not a {kind} like the others; correct it, give it to \
         --missing if it means that there is no value, or --ignore the column if it is an input",
        short(.cell)
    )]
    Unreadable { column: String, cell: String, kind: &'static str },
    #[error(
        "column {column:?} has a unit in its cells, as in {:?}; move the unit to the header, or \
         give the column to --category or --ignore",
        short(.cell)
    )]
    Units { column: String, cell: String },
    #[error(
        "column {column:?} seems to hold numbers, but has cells such as {:?}; write them as plain \
         numbers, give the column to --category, or --ignore it if it is an input",
        short(.cell)
    )]
    NearlyNumbers { column: String, cell: String },
    #[error(
        "the two-digit years of column {column:?} do not show their century, and {cell:?} would \
         be over {SHORT_YEARS_SPAN} years from another date; write the years with four digits"
    )]
    Century { column: String, cell: String },
    #[error("{cell:?} in column {column:?} can be read in two ways; give {options}")]
    Ambiguous { column: String, cell: String, options: &'static str },
    #[error("the class {:?} does not occur in the training file", short(.0))]
    UnknownClass(String),
    #[error("the target {0:?} has the same value in every row, so there is nothing to learn")]
    OneValue(String),
    #[error("the target {0:?} holds {1}; it must hold numbers or a few classes")]
    BadTarget(String, &'static str),
    #[error("too few rows: {0}, not counting copies and rows without a value for the target")]
    TooFewRows(usize),
    #[error("no column is left to predict from; --number or --category puts one in")]
    NoInputs,
    #[error("column {0:?} differs from the target in length, or has a code without a label")]
    BadColumn(String),
    #[error("the validation and test shares must be 0 or more, and less than 1 together")]
    Shares,
    #[error(transparent)]
    Model(#[from] model::Error),
}

impl Problem {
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
            (None, _) => {}
        }
        self.problem.fmt(f)
    }
}

impl std::error::Error for Error {}

/// The start of a text that may be very long.
pub(crate) fn short(text: &str) -> String {
    text.char_indices().nth(60).map_or(text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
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
