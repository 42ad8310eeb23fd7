//! The rules of thumb that give a column its role. None compares an input with the target.

use super::Role;
use crate::{Column, cell::Scalar, error::short, table::Content};

/// Up to this many different values are a list to choose from, and no measurement or ID.
pub(super) const FEW: usize = 10;

/// The role of the input at this place in the file. `rows` is the number of rows that differ from each other.
pub(super) fn input_role(column: &Column, place: usize, rows: usize) -> Role {
    let distinct = column.distinct();
    let per_value = rows_per_value(column, distinct.len(), rows);
    let many = distinct.len() > FEW;
    match (&column.content, &distinct[..]) {
        (_, []) => Role::Empty,
        (_, [_]) if !column.values.iter().any(|value| value.is_nan()) => Role::Constant,
        (Content::Scalars(Scalar::Date), _) => Role::Dates,
        (Content::Scalars(_), [first, ..]) if many && all_whole(&distinct) => {
            // A sweep of some quantity also starts at 0, but its column has a name.
            let starts = *first == 1.0 || (*first == 0.0 && column.name == "column1");
            let counts_rows = place == 0 && starts && is_sequence(&distinct, per_value);
            let named =
                is_named_as_id(&column.name) && (per_value < 4.0 || ends_in_id(&column.name));
            if counts_rows || named { Role::Identifier } else { Role::Numbers }
        }
        (Content::Scalars(_), _) => Role::Numbers,
        (Content::Labels(_), _) if many && per_value < 4.0 && is_named_as_id(&column.name) => {
            Role::Identifier
        }
        (Content::Labels(_), _) if is_free_text(column, per_value) => Role::FreeText,
        (Content::Labels(labels), _) => Role::Categories(labels.len()),
    }
}

/// A note for the user, where the role that a column got may well be the wrong one.
pub(super) fn doubt(column: &Column, role: Role, rows: usize) -> Option<String> {
    let name = &column.name;
    if let Some(labels) = column.labels() {
        let numbers = labels.iter().filter(|label| Scalar::Number.accepts(label)).count();
        let other = short(labels.iter().find(|label| !Scalar::Number.accepts(label))?);
        return (numbers > FEW && numbers * 2 > labels.len()).then(|| {
            format!("{name:?} is mostly numbers, but cells such as {other:?} make it text.")
        });
    }
    let distinct = column.distinct();
    let per_value = rows_per_value(column, distinct.len(), rows);
    (role == Role::Numbers && is_sequence(&distinct, per_value))
        .then(|| format!("{name:?} is an input. If it only numbers the rows, give it to --ignore."))
}

/// How often values recur, leaving aside what comes of whole rows being copied.
fn rows_per_value(column: &Column, distinct: usize, rows: usize) -> f64 {
    let present = column.values.iter().filter(|value| !value.is_nan()).count();
    (present * rows) as f64 / (column.values.len() * distinct) as f64
}

/// Whether these are many whole numbers, with few gaps and one row each.
fn is_sequence(distinct: &[f64], rows_per_value: f64) -> bool {
    let count = distinct.len();
    count > FEW
        && rows_per_value < 1.05
        && all_whole(distinct)
        && distinct[count - 1] - distinct[0] < 1.5 * count as f64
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

/// `id`, `user_id`, `Individual ID`, `PassengerId`
fn ends_in_id(name: &str) -> bool {
    let camel = name.strip_suffix("Id").or(name.strip_suffix("ID"));
    camel.is_some_and(|start| start.ends_with(char::is_lowercase))
        || words(name).last().is_some_and(|word| matches!(word.as_str(), "id" | "uuid" | "guid"))
}

/// Also `Sample Number` and `row`, but neither `number of rooms` nor `price index`.
fn is_named_as_id(name: &str) -> bool {
    let words = words(name);
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    ends_in_id(name)
        || matches!(
            words[..],
            ["index" | "idx" | "row" | "no" | "nr" | "key"] | ["unnamed", _] | ["id", ..]
        )
        || matches!(
            words[..],
            [
                ..,
                "sample"
                    | "row"
                    | "record"
                    | "serial"
                    | "case"
                    | "code"
                    | "order"
                    | "account"
                    | "customer"
                    | "patient"
                    | "invoice"
                    | "phone",
                "number" | "no" | "nr"
            ]
        )
}

fn words(name: &str) -> Vec<String> {
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}
