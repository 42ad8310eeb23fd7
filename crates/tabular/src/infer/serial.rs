//! Whether a column names or numbers the rows. Only its name and its own values are looked at.

use std::collections::HashSet;

use crate::Column;

/// Things that get a number: `ticket`, `Sample Number`, `invoice_no`.
const NUMBERED: &str = "account booking case code customer entry invoice order patient phone \
    receipt record ref reference row sample seq sequence serial ticket transaction";
/// Things that are measured more than once.
const FOLLOWED: &str = "account animal client customer device household individual participant \
    patient patientid person respondent subject subjectid user userid";
const NUMBER: &str = "number no nr num";
/// Quantities that are often sorted or swept in whole steps.
const SWEPT: &str = "age altitude amount angle current cycle day days depth distance dose energy \
    epoch field force frequency height hour hours hz income iteration length load mass minute \
    minutes month nm period position pressure price rpm second seconds shift size speed step t temp \
    temperature time timestamp voltage wavelength wavenumber week weight year";

/// `id`, `user_id`, `Individual ID`, `PassengerId`
pub(super) fn ends_in_id(name: &str) -> bool {
    let camel = name.strip_suffix("Id").or(name.strip_suffix("ID"));
    camel.is_some_and(|start| start.ends_with(char::is_lowercase))
        || words(name).last().is_some_and(|word| is_in("id uuid guid", word))
}

/// Also `Sample Number` and `row`, but neither `number of rooms` nor `price index`.
pub(super) fn is_named_as_id(name: &str) -> bool {
    ends_in_id(name)
        || match &words(name)[..] {
            [word] => is_in("index idx row no nr key", word),
            [first, ..] if first == "id" => true,
            [first, _] if first == "unnamed" => true,
            [.., thing, last] => is_in(NUMBERED, thing) && is_in(NUMBER, last),
            [] => false,
        }
}

/// Whether a name says that the values stand for people or things: `patient_id`, `order_no`, or
/// `subject` alone if the values `are_codes`.
pub(super) fn names_things(name: &str, are_codes: bool) -> bool {
    match &words(name)[..] {
        [word] => ends_in_id(name) || (are_codes && is_in(FOLLOWED, word)),
        [first, ..] => first != "unnamed" && is_named_as_id(name),
        [] => false,
    }
}

/// Whether many whole numbers, each in one row, are serial numbers, or `None` if they may be.
/// `sorted` has each of them once.
pub(super) fn is_serial(column: &Column, sorted: &[f64], is_first: bool) -> Option<bool> {
    let words = words(&column.name);
    if !words.is_empty() && words.iter().all(|word| is_in(NUMBERED, word) || is_in(NUMBER, word)) {
        return Some(true);
    }
    let (low, high, count) = (sorted[0], sorted[sorted.len() - 1], sorted.len() as f64);
    let has_unit = column.name.ends_with([')', ']']);
    let are_years = low >= 1500.0 && high <= 2200.0;
    let is_variable = low <= 1.0 && matches!(&column.name[..], "x" | "n");
    if has_unit || are_years || is_variable || words.iter().any(|word| is_in(SWEPT, word)) {
        return Some(false);
    }
    let is_dense = high - low < 1.5 * count;
    // A sweep also starts at 0, but its column has a name.
    let is_nameless = column.name.starts_with("column");
    let counts = (low == 1.0 || (low == 0.0 && is_nameless)) && is_dense;
    let mut seen = HashSet::new();
    let firsts = column.values.iter().filter(|it| !it.is_nan() && seen.insert(it.to_bits()));
    let firsts: Vec<f64> = firsts.copied().collect();
    let is_in_order = firsts == sorted || firsts.iter().rev().eq(sorted);
    let step = (high - low) / (count - 1.0);
    let looks_serial = if sorted.windows(2).all(|pair| pair[1] - pair[0] == step) {
        // A sweep starts low, or takes steps that are large for where it starts.
        low >= 1000.0 && (step == 1.0 || step * 5000.0 < low)
    } else {
        // Measurements that lay this close together would have some equal values.
        step < count / 6.0
    };
    let is_number = words.iter().any(|word| is_in(NUMBER, word));
    if (counts && is_first) || (is_in_order && (counts || looks_serial || is_number)) {
        return Some(true);
    }
    (!is_in_order && !is_dense).then_some(false)
}

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

fn words(name: &str) -> Vec<String> {
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}
