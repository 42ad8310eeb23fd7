//! A column of categories or classes.

use foldhash::HashMap;
use model::{Matching, Style};

use crate::{
    UNKNOWN,
    cell::{is_among, is_missing, label},
};

/// Finds cells in a list of labels: as they are spelt, or else by a key that only one label has.
#[derive(Default)]
pub(super) struct Labels {
    pub(super) list: Vec<String>,
    exact: HashMap<String, usize>,
    by_key: HashMap<String, Option<usize>>,
    /// The values that any word for no, and any word for yes, stands for.
    no_and_yes: Option<[f64; 2]>,
}

impl Labels {
    pub(super) fn new(list: Vec<String>, matching: Matching) -> Self {
        let mut labels = Self::default();
        list.into_iter().for_each(|label| labels.push(label, matching));
        labels
    }

    pub(super) fn push(&mut self, label: String, matching: Matching) {
        let (index, key) = (self.list.len(), label::key(&label, matching));
        self.by_key.entry(key).and_modify(|only| *only = None).or_insert(Some(index));
        self.exact.insert(label.clone(), index);
        self.list.push(label);
    }

    /// Lets `1` find `True`, and the like, if the list has a yes and a no. `N` alone may be north.
    pub(super) fn accept_any_yes_or_no(&mut self) {
        let find = |truth| self.list.iter().position(|it| label::truth(it) == Some(truth));
        self.no_and_yes = match [false, true].map(find) {
            [Some(no), Some(yes)] => Some([no as f64, yes as f64]),
            // A column of ticks, which was left empty for no.
            [None, Some(_)] if self.list.len() == 1 => Some([f64::NAN, 0.0]),
            _ => None,
        };
    }

    pub(super) fn read(&self, cell: &str, style: &Style, missing: &[String]) -> f64 {
        let exact = self.exact.get(cell).copied();
        let is_label = exact.is_some() || is_among(cell, &style.not_missing);
        if is_among(cell, missing) || (!is_label && is_missing(cell, &[])) {
            return f64::NAN;
        }
        let by_key = || *self.by_key.get(&label::key(cell, style.matching))?;
        let no_and_yes = self.no_and_yes.filter(|_| style.matching != Matching::Digits);
        let by_truth = || Some(no_and_yes?[usize::from(label::truth(cell)?)]);
        exact.or_else(by_key).map(|code| code as f64).or_else(by_truth).unwrap_or(UNKNOWN)
    }
}
