//! What a column holds and how it is written, going by its cells.

mod labels;
mod pattern;
mod scalars;

pub use self::scalars::scalar_of;
use crate::{Cause, Cells, Content, Field, Scalar, Spelling, cell::is_among, is_gap};

/// What the user has said of a column.
#[derive(Clone, Copy, Default)]
pub struct Hint<'a> {
    /// What it holds.
    pub wanted: Option<Wanted>,
    /// Whether it is to be predicted, which makes a word such as `null` likelier to be a label.
    pub is_target: bool,
    /// Whether labels that differ only in letter case, spacing and the like are kept apart.
    pub exact_labels: bool,
    /// Texts that are values, though they look like missing ones.
    pub not_missing: &'a [String],
}

/// What a column is said to hold.
#[derive(Clone, Copy)]
pub enum Wanted {
    /// Plain numbers.
    Numbers,
    /// Numbers, or times as seconds.
    NumbersOrTimes,
    /// Labels, even if they spell numbers.
    Labels,
}

pub(crate) fn field(
    name: &str,
    cells: &Cells,
    spelling: &Spelling,
    hint: Hint,
) -> Result<Field, Cause> {
    let (missing, mut notes) = (&spelling.missing, Vec::new());
    let found = || scalar_of(cells, |it| is_gap(it, missing) && !is_among(it, hint.not_missing));
    let scalar = match hint.wanted {
        None if hint.is_target || !labels::are_codes(cells) => found(),
        Some(Wanted::NumbersOrTimes) if found() == Some(Scalar::Time) => Some(Scalar::Time),
        Some(Wanted::Numbers | Wanted::NumbersOrTimes) => Some(Scalar::Number),
        None | Some(Wanted::Labels) => None,
    };
    let (content, style) = match scalar {
        Some(it) => (Content::Scalars(it), scalars::style(name, it, cells, spelling, &mut notes)?),
        None => labels::find(name, cells, missing, hint, &mut notes),
    };
    let mut field = Field::new(name, content, style, missing);
    field.poll(cells.iter());
    field.notes = notes;
    Ok(field)
}
