//! A column that has been read, and what it is taken for so far.

use columns::{Column, Field};
use model::Style;

use super::role::Role;

pub(super) struct Found {
    /// Its index in the file.
    pub(super) place: usize,
    pub(super) column: Column,
    pub(super) style: Style,
    pub(super) role: Role,
    /// Whether the user gave the role.
    pub(super) is_asked: bool,
}

/// How a column was written, with the range by which a new file's doubtful cells are judged.
pub(super) fn style(field: Field, column: &Column) -> Style {
    let range = column.range(&column.rows()).filter(|_| column.labels().is_none());
    Style { range, ..field.style }
}
