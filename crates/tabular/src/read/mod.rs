//! From bytes to values. Nothing here knows of splitting, coding or what a column is for.
//!
//! [`mod@file`] cuts a file into cells of text, [`cell`] says what one text can mean, and a [`Field`]
//! reads all the cells of a column in one way. A training file is held whole as a [`Text`], and a
//! new file streams through [`Rows`].

pub(crate) mod cell;
mod field;
pub(crate) mod file;
mod labels;
mod rows;
mod scalars;
mod text;

pub(crate) use self::{
    field::{Content, Field, UNKNOWN, settle},
    rows::Rows,
    scalars::year_in_doubt,
    text::{RowPosition, Text},
};
