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

impl Spelling {
    /// The texts for a missing value, as a model stores them. A number such as `-9,9` is also there with a
    /// point, which is how the exports know it.
    pub fn missing_words(&self) -> Vec<String> {
        let others = self.missing.iter().filter(|word| word.parse::<f64>().is_err());
        let numbers = others.filter_map(|word| crate::label::value(word)).map(|it| it.to_string());
        self.missing.iter().cloned().chain(numbers).collect()
    }
}
