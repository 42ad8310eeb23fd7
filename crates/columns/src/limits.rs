//! How large a file may be. Anything larger is refused as soon as that is known.

/// The largest amount of something that is accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("past the limit of {most} {of}")]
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

impl Limit {
    /// Refuses a larger amount.
    pub fn check(self, amount: usize) -> Result<(), Self> {
        if amount <= self.most { Ok(()) } else { Err(self) }
    }
}
