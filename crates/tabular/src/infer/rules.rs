//! The rules of thumb that give a column its role. None compares an input with the target.

use super::{Role, labels, serial};
use crate::{
    Column, Note, Problem, Remedy,
    error::short,
    read::{Content, cell::Scalar},
};

/// Up to this many different values are a list to choose from, and no measurement or ID.
pub(super) const FEW: usize = 10;

/// The role of a column that is to be an input.
pub(super) fn plain_role(column: &Column) -> Role {
    match &column.content {
        Content::Scalars(Scalar::Number) => Role::Numbers,
        Content::Scalars(Scalar::Date) => Role::Dates,
        Content::Scalars(Scalar::Time) => Role::Times,
        Content::Labels(labels) => Role::Categories(labels.len()),
    }
}

/// The role of the column at this place in the file, with a note where it may well be wrong.
/// `rows` is the number of rows that differ from each other.
pub(super) fn input_role(
    column: &Column,
    place: usize,
    rows: usize,
    is_alone: bool,
    notes: &mut Vec<Note>,
) -> Result<Role, Problem> {
    let (name, distinct) = (&column.name, column.distinct());
    let per_value = rows_per_value(column, distinct.len(), rows);
    let is_named = distinct.len() > FEW && per_value < 4.0 && serial::is_named_as_id(name);
    match (&column.content, distinct.len()) {
        (_, 0) => return Ok(Role::Empty),
        (_, 1) if !column.values.iter().any(|value| value.is_nan()) => return Ok(Role::Constant),
        (Content::Scalars(Scalar::Number), count) if count > FEW && all_whole(&distinct) => {
            if is_named || serial::ends_in_id(name) {
                return Ok(Role::Identifier);
            }
            let may_be_serial = per_value < 1.05 && !is_alone;
            match may_be_serial.then(|| serial::is_serial(column, &distinct, place == 0)) {
                Some(Some(true)) => {
                    let text = format!("{name:?} seems to number the rows, and was left out.");
                    notes.push(Note::new(text, [Remedy::Numbers(name.clone())]));
                    return Ok(Role::Identifier);
                }
                Some(None) => {
                    let text = format!("{name:?} is an input, though it may only number the rows.");
                    notes.push(Note::new(text, [Remedy::Ignore(name.clone())]));
                }
                _ => {}
            }
        }
        (Content::Labels(_), _) if is_named => return Ok(Role::Identifier),
        (Content::Labels(labels), _) => {
            labels::check_not_numbers(column)?;
            let (numbers, others): (Vec<_>, Vec<_>) =
                labels.iter().partition(|it| Scalar::Number.accepts(it));
            if let (true, Some(other)) = (numbers.len() > FEW.max(others.len()), others.first()) {
                let other = short(other);
                notes.push(
                    format!(
                        "{name:?} is mostly numbers, but cells such as {other:?} make it text."
                    )
                    .into(),
                );
            }
        }
        _ => {}
    }
    Ok(if is_free_text(column, per_value) { Role::FreeText } else { plain_role(column) })
}

/// How often values recur, leaving aside what comes of whole rows being copied.
pub(super) fn rows_per_value(column: &Column, distinct: usize, rows: usize) -> f64 {
    let present = column.values.iter().filter(|value| !value.is_nan()).count();
    (present * rows) as f64 / (column.values.len() * distinct) as f64
}

/// Whether a column has many labels, each in fewer than two rows on average.
pub(super) fn is_free_text(column: &Column, rows_per_value: f64) -> bool {
    column.labels().is_some_and(|labels| labels.len() > FEW) && rows_per_value < 2.0
}

/// Whether a target of numbers names classes, or `None` if it plainly does not.
///
/// A few whole numbers do, unless they look like a rating or a count: five or more in a row, whose
/// frequencies rise to one clear peak and fall again.
pub(super) fn numbers_are_classes(target: &Column) -> Option<bool> {
    let distinct = target.distinct();
    if !all_whole(&distinct) {
        return None;
    }
    if distinct.len() > FEW || distinct.len() * 2 > target.values.len() {
        return Some(false);
    }
    let rows_with = |value: &f64| target.values.iter().filter(|&other| other == value).count();
    let counts: Vec<usize> = distinct.iter().map(rows_with).collect();
    let peak = (0..counts.len()).max_by_key(|&index| counts[index])?;
    let is_scale = counts.len() >= 5
        && distinct.windows(2).all(|pair| pair[1] - pair[0] == 1.0)
        && counts[..=peak].is_sorted()
        && counts[peak..].iter().rev().is_sorted()
        && counts[peak] >= 3 * counts[0].max(counts[counts.len() - 1]);
    Some(!is_scale)
}

fn all_whole(values: &[f64]) -> bool {
    values.iter().all(|value| value.fract() == 0.0)
}
