//! How the training table was written, so that a new file can be read in the same way.
//!
//! Nothing here reaches the network. Every key may be absent and unknown keys are passed over, so
//! a key can be added without a new format.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// How a table was written. The default knows nothing, as for a model that came from no file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Notation {
    /// What the user's tables write for a missing value, beyond the usual spellings.
    #[serde(skip_serializing_if = "is_default")]
    pub missing: Vec<String>,
    /// The file's layout. Format 1 did not record it.
    #[serde(skip_serializing_if = "is_default")]
    pub layout: Option<Layout>,
    /// The style of each column that was used, by its name.
    #[serde(skip_serializing_if = "is_default")]
    pub styles: BTreeMap<String, Style>,
    /// The columns that its rows were split by.
    #[serde(skip_serializing_if = "is_default")]
    pub split: Split,
}

/// How a table's rows were split. By default they were dealt at random.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Split {
    /// Rows that agree in this column stayed on one side.
    #[serde(skip_serializing_if = "is_default")]
    pub group: Option<String>,
    /// The latest rows by this column were held back.
    #[serde(skip_serializing_if = "is_default")]
    pub time: Option<String>,
    /// Otherwise runs of about this many neighbours stayed on one side.
    #[serde(skip_serializing_if = "is_default")]
    pub block_rows: Option<usize>,
    /// Whether rows were equal more often than chance explains, and stayed on one side. Before
    /// format 5 that was not measured.
    #[serde(skip_serializing_if = "is_default")]
    pub copies: Option<bool>,
    /// Inputs that were not read, since they give away the class of a file that is sorted by it.
    #[serde(skip_serializing_if = "is_default")]
    pub telltales: Vec<String>,
    /// The rows that got no weight, counted from 0 among those with a target.
    #[serde(skip_serializing_if = "is_default")]
    pub outliers: Vec<usize>,
    /// Whether the test rows were the latest, and are learned once they have been scored.
    #[serde(skip_serializing_if = "is_default")]
    pub learns_latest: bool,
    /// Before format 5, whether equal rows were dealt apart, since equal inputs often had different targets.
    #[serde(skip_serializing_if = "is_default")]
    pub coarse_inputs: bool,
    /// Before format 5, whether rows were left out for copying a held-back row of another group.
    #[serde(skip_serializing_if = "is_default")]
    pub without_copies: bool,
    /// How many rows of a group were worth one independent row to the search.
    #[serde(skip_serializing_if = "is_default")]
    pub redundancy: Option<f64>,
}

/// Where the rows and columns of a file were.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Layout {
    /// All the columns in order, whether they were used or not.
    pub columns: Vec<String>,
    /// Whether a row named them.
    pub header: bool,
    /// The row of units below the header, if there was one.
    #[serde(skip_serializing_if = "is_default")]
    pub units: Vec<String>,
    /// Any further rows between the units and the data.
    #[serde(skip_serializing_if = "is_default")]
    pub more_units: Vec<Vec<String>>,
    /// The lines of the first and the last row of data, counted from 1.
    pub lines: [u64; 2],
    /// The lines among those that held no data, such as a repeated header. Releases that did not
    /// record them skipped none, and knew a row of totals by its first word alone.
    #[serde(skip_serializing_if = "is_default")]
    pub skipped: Option<Vec<u64>>,
    /// What stood between cells. A workbook has none.
    pub separator: Option<char>,
    /// The name of the text's encoding, unless it was a form of Unicode.
    pub encoding: Option<String>,
}

/// How the cells of one column were written. `None` means that nothing showed it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Style {
    /// The decimal mark of numbers.
    #[serde(skip_serializing_if = "is_default")]
    pub decimal: Option<Decimal>,
    /// The percent or currency sign of numbers, which is empty if they had none.
    #[serde(skip_serializing_if = "is_default")]
    pub unit: Option<String>,
    /// The lowest and the highest value.
    #[serde(skip_serializing_if = "is_default")]
    pub range: Option<[f64; 2]>,
    /// In a target, the numbers that stood for a missing value.
    #[serde(skip_serializing_if = "is_default")]
    pub sentinels: Vec<f64>,
    /// The order of dates.
    #[serde(skip_serializing_if = "is_default")]
    pub dates: Option<DateOrder>,
    /// The first and the last year of dates. A year of two digits is the one nearest to these.
    #[serde(skip_serializing_if = "is_default")]
    pub years: Option<[i16; 2]>,
    /// Whether every year had two digits, so that `years` may be a century off.
    #[serde(skip_serializing_if = "is_default")]
    pub short_years: bool,
    /// Whether the times of dates had a zone, if the model goes by the hour.
    #[serde(skip_serializing_if = "is_default")]
    pub zoned: Option<bool>,
    /// What times with one colon start with.
    #[serde(skip_serializing_if = "is_default")]
    pub times: Option<TimeOrder>,
    /// Which texts are one label.
    #[serde(skip_serializing_if = "is_default")]
    pub matching: Matching,
    /// The other ways in which each label was written.
    #[serde(skip_serializing_if = "is_default")]
    pub spellings: BTreeMap<String, Vec<String>>,
    /// Labels, such as `NA`, that elsewhere stand for a missing value.
    #[serde(skip_serializing_if = "is_default")]
    pub not_missing: Vec<String>,
}

/// A decimal mark. The other mark may group thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decimal {
    /// `1,234.5`
    Point,
    /// `1.234,5`
    Comma,
}

/// The order of a date that does not start with a year of four digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    /// `31/01/2024`
    DayFirst,
    /// `01/31/2024`
    MonthFirst,
    /// `24/01/31`
    YearFirst,
}

/// How to read `12:30`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TimeOrder {
    /// Hours and minutes.
    HoursFirst,
    /// Minutes and seconds.
    MinutesFirst,
    /// Whichever fits the range, since no cell was written like this.
    Either,
}

/// Which texts are one label.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Matching {
    /// Only equal ones.
    Exact,
    /// Those that differ in letter case, spacing, Unicode form or a final full stop, and numbers
    /// of one value.
    #[default]
    Loose,
    /// As `Loose`, but numbers only if their digits agree, apart from a final `.0`.
    Digits,
    /// All words for yes, and all words for no.
    YesNo,
}

impl Matching {
    /// The words for no, and those for yes.
    pub const TRUTHS: [[&str; 10]; 2] = [
        ["no", "n", "false", "f", "0", "off", "nein", "falsch", "non", "faux"],
        ["yes", "y", "true", "t", "1", "on", "ja", "wahr", "oui", "vrai"],
    ];
}

pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Notation {
    /// What stands for a missing value in any table, in any letter case.
    pub const MISSING: [&str; 11] =
        ["", "?", "NA", "N/A", "NaN", "null", "<NA>", "\\N", "#N/A", "#NV", "#GETTING_DATA"];

    pub(crate) fn missing_numbers(&self) -> impl Iterator<Item = f64> {
        self.missing.iter().filter_map(|word| word.parse().ok())
    }
}
