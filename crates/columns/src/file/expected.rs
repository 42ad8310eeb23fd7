//! What is known about a file before it is opened.

use model::{Layout, Notation};

/// What is known about a file before it is opened. The default is nothing.
#[derive(Default)]
pub struct Expected<'a> {
    /// Columns that it should have.
    pub names: Vec<&'a str>,
    /// Those of them that may be absent, and are not read, if the file has a header.
    pub unused: Vec<&'a str>,
    /// Labels that those columns hold.
    pub labels: Vec<&'a str>,
    /// How the training table was written, unless that table is now read for the first time.
    pub notation: Option<&'a Notation>,
    /// Whether a stored run has read this very file, and must get the same cells again.
    pub is_stored: bool,
    /// The training table's layout, if this is that table.
    pub exactly: Option<&'a Layout>,
    /// Whether its rows are to be predicted, and not learned or scored.
    pub is_to_predict: bool,
    /// The rules that were not in force when the training table was read.
    pub quirks: Quirks,
}

/// Rules of reading that can be turned off.
#[derive(Clone, Copy, Default)]
pub struct Quirks {
    /// A workbook's percentages and times are plain numbers, and no encoding is the likelier.
    pub ignores_formats: bool,
    /// Merged cells and formulas without a value are empty, and `yes` does not stand for `true`.
    pub is_literal: bool,
    /// A logger's extra lines are rows, and totals are known by their first word alone.
    pub keeps_every_line: bool,
}

impl Expected<'_> {
    pub(crate) fn layout(&self) -> Option<&Layout> {
        self.notation?.layout.as_ref()
    }

    /// Whether the training table had no header.
    pub(crate) fn is_nameless(&self) -> bool {
        let is_made_up =
            |name: &&str| name.strip_prefix("column").is_some_and(|n| n.parse::<u16>().is_ok());
        self.layout().map_or_else(|| self.names.iter().all(is_made_up), |layout| !layout.header)
    }
}
