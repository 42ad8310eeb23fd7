//! When two texts name the same thing.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::Scalar;

/// The number that a label unmistakably spells, if it is short enough to be held exactly.
pub(crate) fn value(label: &str) -> Option<f64> {
    let value = match Scalar::Number.read(label) {
        [Some(a), Some(b)] if a != b => None,
        [point, comma] => point.or(comma),
    };
    value.filter(|value| value.abs() < 1e15)
}

/// What the spellings of one label share. Case, spacing and a final full stop do not count, and
/// `1.0` is `1`.
pub(crate) fn key(label: &str) -> String {
    if let Some(value) = value(label) {
        return value.to_string();
    }
    let folded = fold(label);
    let words: Vec<&str> = folded.split_whitespace().collect();
    words.join(" ").trim_end_matches('.').to_owned()
}

/// What the spellings of one column name share: `Body Mass` is `body_mass`.
pub(crate) fn name_key(name: &str) -> String {
    fold(name).replace(|c: char| c.is_whitespace() || matches!(c, '_' | '-' | '.'), "")
}

/// Through upper case, where `ß` and `SS` meet.
fn fold(text: &str) -> String {
    text.nfkc().flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect()
}

/// Finds cells in a list of labels: as they are spelt, or else by a key that only one label has.
pub(crate) struct Lookup {
    exact: HashMap<String, usize>,
    by_key: HashMap<String, Option<usize>>,
}

impl Lookup {
    pub(crate) fn new<'a>(labels: impl Iterator<Item = &'a String>) -> Self {
        let mut lookup = Self { exact: HashMap::new(), by_key: HashMap::new() };
        for (index, label) in labels.enumerate() {
            lookup.exact.insert(label.clone(), index);
            lookup.by_key.entry(key(label)).and_modify(|only| *only = None).or_insert(Some(index));
        }
        lookup
    }

    pub(crate) fn find(&self, cell: &str) -> Option<usize> {
        self.exact.get(cell).copied().or_else(|| *self.by_key.get(&key(cell))?)
    }
}
