//! The rules of thumb that give a column its role. None compares an input with the target.

use super::Role;
use crate::{Column, cell::Scalar, table::Content};

/// Up to this many different values are a list to choose from, and no measurement or ID.
pub(super) const FEW: usize = 10;

/// The role of an input. `rows` is the number of rows that differ from each other.
pub(super) fn input_role(column: &Column, rows: usize) -> Role {
    let distinct = column.distinct();
    let present = column.values.iter().filter(|value| !value.is_nan()).count();
    // Whether values recur, leaving aside what comes of whole rows being copied.
    let per_value = (present * rows) as f64 / (column.values.len() * distinct.len()) as f64;
    let many = distinct.len() > FEW;
    match (&column.content, &distinct[..]) {
        (_, []) => Role::Empty,
        (_, [_]) if present == column.values.len() => Role::Constant,
        (Content::Scalars(Scalar::Date), _) => Role::Dates,
        (Content::Scalars(_), [first, .., last]) if many && all_whole(&distinct) => {
            let counts_rows = per_value < 1.05 && last - first < 1.5 * distinct.len() as f64;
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
            ["index" | "row" | "no" | "nr" | "key"] | ["unnamed", _] | ["id", ..]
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
