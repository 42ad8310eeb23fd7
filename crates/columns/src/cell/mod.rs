//! What the text of one cell can mean.

pub(crate) mod date;
pub mod label;
pub(crate) mod number;
pub(crate) mod time;

use model::Style;

use crate::Remedy;

/// The kinds of cell that become a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    /// With any percent or currency sign.
    Number,
    /// As days since 1970.
    Date,
    /// A time of day or a duration, in seconds.
    Time,
}

/// Each kind can be written in two ways. This is a cell's value with a decimal point, the day
/// first or hours first, and then with a decimal comma, the month first or minutes first.
pub(crate) type Readings = [Option<f64>; 2];

impl Scalar {
    pub(crate) const ALL: [Self; 3] = [Self::Number, Self::Date, Self::Time];

    pub(crate) fn read(self, cell: &str) -> Readings {
        match self {
            Self::Number => number::read(cell),
            Self::Date => date::read(cell),
            Self::Time => time::read(cell),
        }
    }

    /// The two ways in words, and the option that chooses between them.
    pub(crate) fn ways(self) -> ([&'static str; 2], Remedy) {
        match self {
            Self::Number => (["with a decimal point", "with a decimal comma"], Remedy::Decimal),
            Self::Date => (["with the day first", "with the month first"], Remedy::Dates),
            Self::Time => (["as hours and minutes", "as minutes and seconds"], Remedy::Times),
        }
    }

    /// Whether a value is near the training range, by a margin far below what a misreading does.
    pub(crate) fn fits(self, value: f64, style: &Style) -> bool {
        let Some([low, high]) = style.range else { return true };
        let factor = match self {
            Self::Number => 10.0,
            Self::Date => return (low - 366.0..=high + 366.0).contains(&value),
            Self::Time => 2.0,
        };
        ((low * factor).min(low / factor)..=(high * factor).max(high / factor)).contains(&value)
    }

    /// Whether a cell can be read as one.
    pub fn accepts(self, cell: &str) -> bool {
        (self == Self::Number && number::is_decimal(cell)) || self.read(cell) != [None, None]
    }

    pub(crate) fn of(cell: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|scalar| scalar.accepts(cell))
    }
}

/// Stands in a workbook's cell whose formula has no stored value. XML cannot hold this text.
pub(crate) const UNCALCULATED: &str = "=\u{1}";

/// Whether a cell stands for no value in a column of any kind. `also` are the user's spellings.
#[inline]
pub fn is_missing(cell: &str, also: &[String]) -> bool {
    if cell.starts_with(|first: char| first.is_ascii_digit() || first == '-') {
        return is_among(cell, also);
    }
    let is_spreadsheet_error =
        cell.starts_with('#') && cell.ends_with(['!', '?']) && !cell.contains(char::is_lowercase);
    is_spreadsheet_error
        || model::Notation::MISSING.iter().any(|word| word.eq_ignore_ascii_case(cell))
        || is_among(cell, also)
}

/// Whether a cell stands for no value among scalars. Among labels these are labels.
#[inline]
pub fn is_gap(cell: &str, also: &[String]) -> bool {
    if cell.as_bytes().first().is_some_and(u8::is_ascii_digit) {
        return is_among(cell, also);
    }
    matches!(cell, "-" | "--" | "–" | "—" | "." | "None" | "NaT") || is_missing(cell, also)
}

/// Whether a cell is one of these words, or the same number as one.
pub(crate) fn is_among(cell: &str, words: &[String]) -> bool {
    words.iter().any(|word| {
        word == cell || label::value(word).is_some_and(|value| label::value(cell) == Some(value))
    })
}
