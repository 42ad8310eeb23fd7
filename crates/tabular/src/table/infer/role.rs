//! What a column was taken for.

use std::fmt;

use columns::{Column, Content, Scalar};

/// What one column of a file was taken for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColumnRole {
    /// The column's name.
    pub name: String,
    /// Its role.
    pub role: Role,
    /// How many rows have no value in it.
    pub missing: usize,
}

/// What a column is for, or why it is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// The target, with this many classes.
    TargetClasses(usize),
    /// The target, a number.
    TargetNumbers,
    /// An input of numbers.
    Numbers,
    /// An input of dates.
    Dates,
    /// An input of times of day or durations.
    Times,
    /// An input with this many categories.
    Categories(usize),
    /// Keeps rows together in the split.
    Group,
    /// Says how much each row counts.
    Weight,
    /// In a log, says when each row was taken.
    Clock,
    /// In a log, says which recording a row is from.
    Recording,
    /// Left out at the user's wish.
    Ignored,
    /// Left out, as it has no values.
    Empty,
    /// Left out, as it has one value.
    Constant,
    /// Left out, as it numbers or names the rows.
    Identifier,
    /// Left out, as few of its texts recur.
    FreeText,
}

impl Role {
    pub(crate) fn of_input(column: &Column) -> Self {
        match &column.content {
            Content::Scalars(Scalar::Number) => Self::Numbers,
            Content::Scalars(Scalar::Date) => Self::Dates,
            Content::Scalars(Scalar::Time) => Self::Times,
            Content::Labels(labels) => Self::Categories(labels.len()),
        }
    }

    pub(crate) fn is_input(self) -> bool {
        matches!(self, Self::Numbers | Self::Dates | Self::Times | Self::Categories(_))
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TargetClasses(count) => return write!(f, "target, {count} classes"),
            Self::Categories(count @ 2..) => return write!(f, "{count} categories"),
            Self::Categories(_) => "1 category",
            Self::TargetNumbers => "target, numbers",
            Self::Numbers => "numbers",
            Self::Dates => "dates",
            Self::Times => "times",
            Self::Group => "groups for the split",
            Self::Weight => "weights of the rows",
            Self::Clock => "the clock",
            Self::Recording => "names the recordings",
            Self::Ignored => "left out as asked",
            Self::Empty => "left out: empty",
            Self::Constant => "left out: constant",
            Self::Identifier => "left out: an ID",
            Self::FreeText => "left out: free text",
        })
    }
}
