//! Scores formulas in parallel, and none twice.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::Formula;

/// An error function over formulas, with a memory.
///
/// A formula is scored in its [simplified](Formula::simplified) form, so those that act alike
/// share one score and cannot win by a luckier use of the random numbers. A search is fixed by its
/// seed and these scores: to resume one, [`remember`](Self::remember) them and run it again.
pub struct Scorer<'a> {
    error: Box<dyn Fn(&Formula) -> f64 + Sync + 'a>,
    /// The error of each simplified formula so far, by its text.
    known: BTreeMap<String, f64>,
}

impl<'a> Scorer<'a> {
    /// `error` must give the same number whenever it gets the same formula. Lower is better, and
    /// a negative number or NaN counts as infinite.
    pub fn new(error: impl Fn(&Formula) -> f64 + Sync + 'a) -> Self {
        Self { error: Box::new(error), known: BTreeMap::new() }
    }

    /// Stores an error that was computed earlier.
    pub fn remember(&mut self, formula: &Formula, error: f64) {
        self.known.insert(formula.simplified().to_string(), usable(error));
    }

    /// How many different formulas have a score.
    pub fn scored(&self) -> usize {
        self.known.len()
    }

    /// The error of each formula.
    pub fn score(&mut self, formulas: &[Formula]) -> Vec<f64> {
        let simplified: Vec<_> = formulas.iter().map(Formula::simplified).collect();
        let keys: Vec<_> = simplified.iter().map(Formula::to_string).collect();
        let mut unknown = BTreeMap::from_iter(keys.iter().cloned().zip(&simplified));
        unknown.retain(|key, _| !self.known.contains_key(key));
        let scored = unknown.into_par_iter().map(|(key, it)| (key, usable((self.error)(it))));
        self.known.par_extend(scored);
        keys.iter().map(|key| self.known[key]).collect()
    }
}

fn usable(error: f64) -> f64 {
    if error >= 0.0 { error } else { f64::INFINITY }
}
