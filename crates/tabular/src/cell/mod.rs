//! What the text of one cell means.
//!
//! Numbers and dates can each be written in two ways, and a cell such as `1,234` or `01/02/2024`
//! is valid in both. Such a cell is read as the unmistakable cells around it are, or not at all.

mod date;
pub(crate) mod label;
mod number;

use crate::{DateOrder, Decimal, Problem, Spelling};

/// Two-digit years that come out further apart than this lie on both sides of the pivot, as 1968
/// and 1969 do when the first is read as 2068.
pub(crate) const SHORT_YEARS_SPAN: f64 = 60.0;

/// The two kinds of cell that become a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    Number,
    Date,
}

/// A cell's value with a decimal point or the day first, and with a comma or the month first.
pub(crate) type Readings = [Option<f64>; 2];

impl Scalar {
    pub(crate) fn read(self, cell: &str) -> Readings {
        match self {
            Self::Number => number::read(cell),
            Self::Date => date::read(cell),
        }
    }

    pub(crate) fn accepts(self, cell: &str) -> bool {
        self.read(cell) != [None, None]
    }
}

/// Whether a cell stands for no value in a column of any kind.
pub(crate) fn is_missing(cell: &str, also: &[String]) -> bool {
    const WORDS: [&str; 15] = [
        "", "?", "NA", "N/A", "NaN", "null", "<NA>", "\\N", // written by people and programs
        "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", // by spreadsheets
    ];
    let means = |word: &String| {
        word == cell || label::value(word).is_some_and(|value| label::value(cell) == Some(value))
    };
    WORDS.iter().any(|word| word.eq_ignore_ascii_case(cell)) || also.iter().any(means)
}

/// Whether a cell stands for no value among numbers or dates. Among labels these are labels.
pub(crate) fn is_gap(cell: &str, also: &[String]) -> bool {
    matches!(cell, "-" | "--" | "–" | "—" | "." | "None" | "NaT") || is_missing(cell, also)
}

/// How many cells of a column can be read only in the first way, and only in the second.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Votes([usize; 2]);

impl Votes {
    pub(crate) fn add(&mut self, readings: Readings) {
        if let Some(way) = only_way(readings.map(|reading| reading.is_some())) {
            self.0[way] += 1;
        }
    }
}

fn only_way(possible: [bool; 2]) -> Option<usize> {
    (possible[0] != possible[1]).then_some(usize::from(possible[1]))
}

/// What a whole file says about how it is written.
pub(crate) struct Notation<'a> {
    pub(crate) spelling: &'a Spelling,
    /// Whether `1.234` may well be a thousand: the file has semicolons, which usually come with
    /// decimal commas, or the training file had such commas.
    pub(crate) commas_likely: bool,
    /// Each column of numbers or dates.
    pub(crate) columns: Vec<(Scalar, Votes)>,
}

impl Notation<'_> {
    /// Whether any column of numbers is read with a decimal comma.
    pub(crate) fn has_decimal_commas(&self) -> bool {
        let shows = |(kind, votes): &(Scalar, Votes)| *kind == Scalar::Number && votes.0[1] > 0;
        let given = self.spelling.decimal.map(|mark| mark == Decimal::Comma);
        given.unwrap_or_else(|| self.columns.iter().any(shows))
    }

    /// The user's word counts first, then the column's own cells, then the other columns.
    pub(crate) fn parser(&self, column: &str, scalar: Scalar, Votes(own): Votes) -> Parser {
        let given = match scalar {
            Scalar::Number => self.spelling.decimal.map(|mark| mark == Decimal::Comma),
            Scalar::Date => self.spelling.dates.map(|order| order == DateOrder::MonthFirst),
        };
        let alike = || self.columns.iter().filter(|(kind, _)| *kind == scalar);
        let seen = [0, 1].map(|way| alike().any(|(_, votes)| votes.0[way] > 0));
        let majority = (own != [0, 0]).then_some(own[1] > own[0]);
        Parser {
            column: column.to_owned(),
            scalar,
            way: given.or(majority).map(usize::from).or(only_way(seen)),
            trusts_points: scalar == Scalar::Number && !self.commas_likely && !seen[1],
            missing: self.spelling.missing.clone(),
            short_years: [f64::INFINITY, f64::NEG_INFINITY],
        }
    }
}

/// Reads the cells of one column, all in the same way.
pub(crate) struct Parser {
    column: String,
    scalar: Scalar,
    way: Option<usize>,
    /// Whether `1.234` has a decimal point when nothing shows otherwise.
    trusts_points: bool,
    missing: Vec<String>,
    /// The earliest and the latest date so far whose year had two digits.
    short_years: [f64; 2],
}

impl Parser {
    /// The cell's value, or NaN if it has none.
    pub(crate) fn parse(&mut self, cell: &str) -> Result<f64, Problem> {
        if is_gap(cell, &self.missing) {
            return Ok(f64::NAN);
        }
        let value = self.read(cell)?;
        match self.scalar {
            // Only now is it known whether `-999.000` is -999.
            Scalar::Number if self.missing.iter().any(|word| label::value(word) == Some(value)) => {
                return Ok(f64::NAN);
            }
            Scalar::Date if date::has_short_year(cell) => {
                let [earliest, latest] = &mut self.short_years;
                (*earliest, *latest) = (earliest.min(value), latest.max(value));
                if *latest - *earliest > SHORT_YEARS_SPAN * 365.25 {
                    return Err(Problem::Century {
                        column: self.column.clone(),
                        cell: cell.into(),
                    });
                }
            }
            _ => {}
        }
        Ok(value)
    }

    fn read(&mut self, cell: &str) -> Result<f64, Problem> {
        let readings = self.scalar.read(cell);
        if self.way.is_none() && readings[0] != readings[1] {
            let trusted = (self.trusts_points && cell.contains('.')).then_some(0);
            let way = only_way(readings.map(|reading| reading.is_some())).or(trusted);
            self.way = Some(way.ok_or_else(|| self.ambiguous(cell))?);
        }
        readings[self.way.unwrap_or(0)].ok_or_else(|| Problem::Unreadable {
            column: self.column.clone(),
            cell: cell.to_owned(),
            kind: match (self.scalar, self.way) {
                (Scalar::Number, _) if readings == [None, None] => "number",
                (Scalar::Number, Some(1)) => "number with a decimal comma",
                (Scalar::Number, _) => "number with a decimal point",
                (Scalar::Date, _) => "date written",
            },
        })
    }

    fn ambiguous(&self, cell: &str) -> Problem {
        let options = match self.scalar {
            Scalar::Number => "--decimal point or --decimal comma",
            Scalar::Date => "--dates day-first or --dates month-first",
        };
        Problem::Ambiguous { column: self.column.clone(), cell: cell.to_owned(), options }
    }
}
