//! How large a table may be. Anything larger is refused as soon as that is known.

use crate::Problem;

/// The largest amount of something that is accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    /// The amount.
    pub most: usize,
    /// What is counted.
    pub of: &'static str,
}

/// Columns in a file.
pub const COLUMNS: Limit = Limit { most: 2_000, of: "columns" };
/// The length of a cell.
pub const CELL: Limit = Limit { most: 128 << 10, of: "bytes in a cell" };
/// The length of a row.
pub const ROW: Limit = Limit { most: 1 << 20, of: "bytes in a row" };
/// The size of a table that is held in memory. Prediction from CSV has no such limit.
pub const TEXT: Limit = Limit { most: 2_000_000_000, of: "bytes in a table" };
/// The cells of a table that is held in memory.
pub const CELLS: Limit = Limit { most: 100_000_000, of: "cells" };
/// The unpacked size of a workbook's sheets.
pub const SHEETS: Limit = Limit { most: 512 << 20, of: "unpacked bytes in a workbook's sheets" };
/// The unpacked size of the rest of a workbook, which is held in memory.
pub const WORKBOOK: Limit =
    Limit { most: 64 << 20, of: "unpacked bytes beside a workbook's sheets" };
/// The classes of a target.
pub const CLASSES: Limit = Limit { most: 100, of: "classes in the target" };
/// The columns that are predicted.
pub const TARGETS: Limit = Limit { most: 100, of: "targets" };
/// The network's inputs, of which each category takes one.
pub const INPUTS: Limit = Limit { most: 10_000, of: "inputs, counting one for each category" };
/// Rows times the network's inputs and outputs.
pub const VALUES: Limit = Limit { most: 200_000_000, of: "rows times inputs and outputs" };

/// How many of a column's categories are told apart. Rarer ones count as never seen.
pub const CATEGORIES: usize = 100;
/// The same where the categories have an effect on the target, within a share of the limits above.
pub const TELLING_CATEGORIES: usize = 2_000;

impl Limit {
    pub(crate) fn check(self, amount: usize) -> Result<(), Problem> {
        if amount <= self.most { Ok(()) } else { Err(Problem::TooLarge(self)) }
    }
}
