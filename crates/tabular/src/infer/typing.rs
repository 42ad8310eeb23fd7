//! From a column's text to numbers, dates or labels.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::rules::FEW;
use crate::{
    Column, Problem,
    cell::{Scalar, Votes, is_gap, is_missing, label},
    error::short,
    file::Cells,
};

/// Whether the column holds numbers or dates, and how it writes them.
///
/// A few other cells, or one recurring word such as "unknown", do not make it text: they are to be
/// reported. The exception is a short list of values such as 0, 1, 2 and 3+.
pub(super) fn survey(
    cells: &Cells,
    missing: &[String],
    given: Option<Scalar>,
) -> Option<(Scalar, Votes)> {
    let present = || cells.iter().filter(|cell| !is_gap(cell, missing));
    let count = present().count();
    let try_as = |scalar: Scalar| {
        let (mut votes, mut strays, mut spellings) = (Votes::default(), 0, HashSet::new());
        for cell in present() {
            let readings = scalar.read(cell);
            votes.add(readings);
            if readings == [None, None] && given.is_none() {
                strays += 1;
                spellings.insert(cell);
                if strays > count / 10 && spellings.len() > 2 {
                    return None;
                }
            }
        }
        let is_text = strays * 2 >= count.min(4) && (strays == count || !is_varied(present()));
        (given.is_some() || !is_text).then_some((scalar, votes))
    };
    try_as(Scalar::Number).or_else(|| try_as(Scalar::Date))
}

fn is_varied<'a>(mut cells: impl Iterator<Item = &'a str>) -> bool {
    let mut seen = HashSet::new();
    cells.any(|cell| seen.insert(cell) && seen.len() > FEW)
}

/// A label such as `39.1 mm`, if there are many and nearly all are a number and that unit.
pub(super) fn measurement(labels: &[String]) -> Option<&String> {
    fn unit(label: &str) -> Option<&str> {
        let end = label.find(|c: char| c.is_alphabetic() || c == '°')?;
        let (number, unit) = label.split_at(end);
        Scalar::Number.accepts(number.trim_end()).then_some(unit)
    }
    let example = labels.get(labels.len() / 2).filter(|label| unit(label).is_some())?;
    let alike = labels.iter().filter(|label| unit(label) == unit(example)).count();
    (alike > FEW && alike * 10 >= labels.len() * 9).then_some(example)
}

/// Refuses labels that are mostly quantities, such as `4.2`, `(1.50)`, `R$ 4` or `<0.5`.
///
/// Whole numbers with no sign of measuring, such as `A17`, may be codes. So may numbers whose
/// letters differ from label to label, such as `E11.9`.
pub(super) fn check_not_numbers(column: &Column) -> Result<(), Problem> {
    let labels = column.labels().unwrap_or_default();
    let mut by_letters: HashMap<String, usize> = HashMap::new();
    for letters in labels.iter().filter_map(|label| letters_of_quantity(label)) {
        *by_letters.entry(letters).or_default() += 1;
    }
    let bare = by_letters.remove("").unwrap_or(0);
    let quantities = bare + by_letters.into_values().max().unwrap_or(0);
    let whole = |label: &&String| label.parse::<i64>().is_ok();
    let others = labels.len() - labels.iter().filter(whole).count();
    match labels.iter().find(|label| !Scalar::Number.accepts(label)) {
        Some(cell) if labels.len() > FEW && quantities > 1 && quantities * 2 > others => {
            Err(Problem::NearlyNumbers { column: column.name.clone(), cell: cell.clone() })
        }
        _ => Ok(()),
    }
}

/// The letters around a number that has a fraction or a sign of measuring.
fn letters_of_quantity(label: &str) -> Option<String> {
    let number = label.trim_matches(|c: char| !c.is_ascii_digit());
    let measures = number.contains(['.', ','])
        || label.contains(['<', '>', '≤', '≥', '~', '≈', '$', '€', '£', '¥', '₹', '%'])
        || label.starts_with('(');
    (measures && Scalar::Number.accepts(number))
        .then(|| label.chars().filter(|c| c.is_alphabetic()).collect())
}

/// The column as labels in their natural order, and a note if spellings were merged.
pub(super) fn labels(
    name: &str,
    cells: &Cells,
    missing: &[String],
    exact: bool,
) -> (Column, Option<String>) {
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for cell in cells.iter().filter(|cell| !is_missing(cell, missing)) {
        *counts.entry(cell).or_default() += 1;
    }
    let mut by_key: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for &cell in counts.keys() {
        by_key
            .entry(if exact { cell.to_owned() } else { label::key(cell) })
            .or_default()
            .push(cell);
    }
    let mut groups: Vec<(f64, Vec<&str>)> = (by_key.into_values())
        .map(|mut spellings| {
            spellings.sort_unstable_by(|a, b| counts[b].cmp(&counts[a]).then(a.cmp(b)));
            (label::value(spellings[0]).unwrap_or(f64::INFINITY), spellings)
        })
        .collect();
    groups.sort_by(|a, b| a.0.total_cmp(&b.0));

    let mut codes = HashMap::new();
    for (code, (_, spellings)) in groups.iter().enumerate() {
        codes.extend(spellings.iter().map(|&spelling| (spelling, code as f64)));
    }
    let note = groups.iter().find(|(_, spellings)| spellings.len() > 1).map(|(_, spellings)| {
        let (usual, other) = (short(spellings[0]), short(spellings[1]));
        format!(
            "In {name:?}, spellings such as {usual:?} and {other:?} count as one; \
             --exact-labels keeps them apart."
        )
    });
    // The usual spelling names a label, but a decimal comma leaves no trace in the model.
    let name_of = |(_, spellings): &(f64, Vec<&str>)| match Scalar::Number.read(spellings[0]) {
        [None, Some(_)] if !exact && !spellings[0].contains('.') => spellings[0].replace(',', "."),
        _ => spellings[0].to_owned(),
    };
    let values = cells.iter().map(|cell| codes.get(cell).copied().unwrap_or(f64::NAN)).collect();
    (Column::categories(name, groups.iter().map(name_of).collect(), values), note)
}
