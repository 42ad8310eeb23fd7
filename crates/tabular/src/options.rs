//! What a user can say where a file does not speak for itself.

use model::{DateOrder, Decimal, TimeOrder};
use serde::{Deserialize, Serialize};

/// How a file is written. What is left open is worked out from the file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Spelling {
    /// Whether a row names the columns. Otherwise they are `column1`, `column2`, ….
    pub header: Option<bool>,
    /// The decimal mark.
    pub decimal: Option<Decimal>,
    /// How to read `01/02/2024`.
    pub dates: Option<DateOrder>,
    /// How to read `12:30`.
    pub times: Option<TimeOrder>,
    /// Cells that stand for a missing value, beyond the usual ones.
    pub missing: Vec<String>,
    /// The text encoding, by a name such as `windows-1252`.
    pub encoding: Option<String>,
    /// The sheet of a workbook, if not the first that has the columns.
    pub sheet: Option<String>,
}

/// What the columns are for, each by its name or its number from 1. Only the target must be given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Roles {
    /// The column to predict.
    pub target: String,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// Columns of numbers, which may include the target.
    pub numbers: Vec<String>,
    /// Columns of categories, which may include the target.
    pub categories: Vec<String>,
    /// A column that is no input, and whose equal values keep their rows on one side of the split.
    pub group: Option<String>,
    /// Whether labels that differ only in letter case, spacing and the like are kept apart.
    pub exact_labels: bool,
    /// Texts such as `NA` that are labels, though they usually stand for a missing value.
    pub not_missing: Vec<String>,
}
