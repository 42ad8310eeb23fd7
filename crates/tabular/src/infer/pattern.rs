//! Labels that share one pattern of digits. They are codes, or values in a form that is not read.

use std::collections::HashSet;

use super::rules::FEW;
use crate::{Column, Fault, Problem, read::cell::Scalar};

/// The labels with the column's pattern, if nine in ten have the same one and it has a number.
pub(super) fn shared(column: &Column) -> Option<Vec<&str>> {
    const SAMPLE: usize = 200;
    let labels = column.labels().filter(|labels| labels.len() > FEW)?;
    let sample = labels.iter().step_by(labels.len().div_ceil(SAMPLE));
    let mut all = Vec::from_iter(sample.map(|label| (pattern(label), &label[..])));
    all.sort_unstable();
    let usual = &all[all.len() / 2].0;
    let alike = Vec::from_iter(all.iter().filter(|it| it.0 == *usual).map(|it| it.1));
    (usual.contains('9') && alike.len() * 10 >= all.len() * 9).then_some(alike)
}

/// Refuses labels that hardly recur and hold values, such as `3. März 2024`, `1.5 ± 0.2` or
/// `120/80`. Codes such as `INV-00123`, `555-0123` and `10.0.0.7` pass.
pub(super) fn check(column: &Column) -> Result<(), Problem> {
    let rows = column.values.iter().filter(|value| !value.is_nan()).count();
    let hardly_recur = column.labels().is_some_and(|labels| rows < 2 * labels.len());
    let Some(labels) = shared(column).filter(|_| hardly_recur) else { return Ok(()) };
    let letters = |label: &&str| label.replace(|c: char| !c.is_alphabetic(), "");
    // Months and seasons have few names, where the authors of `Smith 2019` have many.
    let has_few_words = labels.iter().map(letters).collect::<HashSet<_>>().len() <= 12;
    let are_dates = has_few_words && labels.iter().all(|label| is_like_a_date(label));
    if are_dates || labels.iter().filter(|label| has_values(label)).count() * 2 > labels.len() {
        return Err(Problem::cell(&column.name, labels[0], Fault::Pattern));
    }
    Ok(())
}

/// A label with `9` for each number and `a` for each word. A number's sign and fraction, and the
/// stop of an abbreviation, come and go within a column.
fn pattern(label: &str) -> String {
    let class = |c: char| match c {
        '0'..='9' => Some('9'),
        '-' | '+' | '.' => None,
        _ => Some(if c.is_alphabetic() { 'a' } else { c }),
    };
    let mut pattern = Vec::from_iter(label.chars().filter_map(class));
    pattern.dedup();
    pattern.into_iter().collect()
}

/// The runs of digits, with these marks within them.
fn numbers<'a>(label: &'a str, marks: &[char]) -> Vec<&'a str> {
    let runs = label.split(|c: char| !c.is_ascii_digit() && !marks.contains(&c));
    runs.map(|run| run.trim_matches(marks)).filter(|run| !run.is_empty()).collect()
}

/// Whether a label has a year beside a month, a week, a day or the next year, or is a date that
/// lacks its year or its century.
fn is_like_a_date(label: &str) -> bool {
    let all = numbers(label, &[]);
    let (years, others): (Vec<&str>, Vec<&str>) = all.iter().partition(|it| it.len() == 4);
    let is_beside = |year: u16, other: &str| {
        other.len() <= 2 && other.parse().is_ok_and(|it: u16| it <= 53 || it == (year + 1) % 100)
    };
    let year = years.first().filter(|_| years.len() == 1).and_then(|it| it.parse().ok());
    let is_date = |text: String| Scalar::Date.accepts(&text);
    match all[..] {
        [day, time, ..] if matches!(day.len(), 6 | 8) => {
            is_date(format!("20{}_{time}", &day[day.len() - 6..]))
        }
        _ if year.is_none() => {
            label.contains(|c: char| c.is_alphabetic() || c == '/')
                && is_date(format!("{label} 2024"))
        }
        _ => year.is_some_and(|year| {
            (1800..2050).contains(&year) && others.iter().all(|it| is_beside(year, it))
        }),
    }
}

/// Whether a label has a time, a measured number, or small numbers that are set side by side.
fn has_values(label: &str) -> bool {
    let all = numbers(label, &['.', ':']);
    let is_fraction = |it: &&str| it.contains('.') && Scalar::Number.accepts(it);
    // One fraction after a letter is a code such as `E11.9`.
    let is_measured =
        all.iter().any(is_fraction) && (all.len() > 1 || !label.starts_with(char::is_alphabetic));
    let is_tuple = all.len() > 1
        && all.iter().all(|it| it.len() <= 3 && (it.len() == 1 || !it.starts_with('0')))
        && !label.contains(|c: char| c == '-' || c == '_' || (c.is_alphabetic() && c != 'x'));
    // A sketch prints `ax:512`, where a code such as `GO:0008150` is padded.
    let is_named = label.split_once([':', '=']).is_some_and(|(_, value)| {
        value.trim().parse::<i32>().is_ok_and(|it| it.to_string() == value.trim())
    });
    is_measured || is_named || is_tuple || all.iter().any(|it| Scalar::Time.accepts(it))
}
