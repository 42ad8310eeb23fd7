//! The role that a column's own name and values suggest.

use columns::{Cause, Column, Content, FEW, Note, Scalar, short};

use super::role::Role;

/// Things that are measured more than once. A model of them is meant for new ones, which no
/// measurement of the rows can show.
const SUBJECTS: [&str; 5] = ["participant", "patient", "person", "subject", "user"];

/// The role of a column, with a note where it may well be wrong. `rows` is the number of rows that
/// differ from each other.
pub(super) fn input_role(
    column: &Column,
    rows: usize,
    notes: &mut Vec<Note>,
) -> Result<Role, Cause> {
    let (name, distinct) = (&column.name, column.distinct());
    let is_named = distinct.len() > FEW && ends_in_id(name);
    match (&column.content, distinct.len()) {
        (_, 0) => return Ok(Role::Empty),
        (_, 1) if column.missing() == 0 => return Ok(Role::Constant),
        (Content::Scalars(Scalar::Number), _) if is_named && all_whole(&distinct) => {
            return Ok(Role::Identifier);
        }
        (Content::Labels(_), count) if is_named && rows_per_value(column, count, rows) < 4.0 => {
            return Ok(Role::Identifier);
        }
        (Content::Labels(labels), _) => {
            column.check_labels()?;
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
    Ok(if is_free_text(column, rows) && !has_common_labels(column, rows) {
        if column.has_codes() { Role::Identifier } else { Role::FreeText }
    } else {
        Role::of_input(column)
    })
}

/// How often values recur, leaving aside what comes of whole rows being copied.
pub(super) fn rows_per_value(column: &Column, distinct: usize, rows: usize) -> f64 {
    let present = column.values.len() - column.missing();
    (present * rows) as f64 / (column.values.len() * distinct) as f64
}

/// Whether a column has many labels, each in fewer than two rows on average.
pub(super) fn is_free_text(column: &Column, rows: usize) -> bool {
    column.labels().is_some_and(|it| it.len() > FEW && rows_per_value(column, it.len(), rows) < 2.0)
}

/// Whether labels that come at least five times fill a tenth of the rows, whatever the rest hold.
fn has_common_labels(column: &Column, rows: usize) -> bool {
    let all = column.values.len();
    let labels = column.sorted(&column.rows());
    let counts = labels.chunk_by(|a, b| a == b).map(<[f64]>::len);
    counts.filter(|count| count * rows >= 5 * all).sum::<usize>() * 10 >= all
}

/// Whether a target of numbers names classes, or `None` if it plainly does not.
///
/// A few whole numbers do, unless they look like a rating: five or more in a row, whose frequencies
/// rise to one clear peak and fall again. Nor do counts, which start at 0 and tail off.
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
    // Few rows have the highest counts, so those need not fall in order, and may skip a number.
    let falls = |two: &[usize]| two[1] <= two[0] + two[0].isqrt() + 2;
    let is_count = distinct.starts_with(&[0.0, 1.0, 2.0])
        && distinct[distinct.len() - 1] < 3.0 * FEW as f64
        && counts[..=peak].is_sorted()
        && counts[peak..].windows(2).all(falls)
        && counts[peak] >= counts[counts.len() - 1] * if counts.len() > 3 { 10 } else { 25 }
        && (counts.len() > 3 || counts[0] >= 3 * counts[1]);
    Some(!is_scale && !is_count)
}

pub(super) fn all_whole(values: &[f64]) -> bool {
    values.iter().all(|value| value.fract() == 0.0 || value.is_nan())
}

/// `id`, `user_id`, `Individual ID`, `PassengerId`
pub(super) fn ends_in_id(name: &str) -> bool {
    let camel = name.strip_suffix("Id").or(name.strip_suffix("ID"));
    let last = name.rsplit(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty());
    camel.is_some_and(|start| start.ends_with(char::is_lowercase))
        || last.is_some_and(|word| ["id", "uuid", "guid"].contains(&&word.to_lowercase()[..]))
}

/// `patient_id`, or `subject` alone if its values are codes and not, say, a school's subjects.
pub(super) fn names_things(column: &Column) -> bool {
    let has_digits = |label: &String| label.contains(|c: char| c.is_ascii_digit());
    let name = column.name.to_lowercase();
    ends_in_id(&column.name)
        || (SUBJECTS.contains(&name.strip_suffix("id").unwrap_or(&name))
            && column.labels().is_none_or(|labels| labels.iter().all(has_digits)))
}
