//! Moving all states on at once, though a kernel computes one node after another.

use std::{collections::BTreeMap, mem};

use ann_graph::MAX_STATE;

use super::{Folder, Sum, Term, Transfer, Update};
use crate::Precision;

/// A state that forgets within this many steps needs no carry: rounding can leave it at most half as many
/// last bits short, which a classifier does not notice.
const BRIEF: f64 = 128.0;

fn weight(sum: &Sum, term: Term) -> Option<f64> {
    sum.terms.iter().find(|it| it.0 == term).map(|it| it.1)
}

impl Folder<'_> {
    /// Lets integrators move in their places, each after those that read it. That takes half the nodes of
    /// computing all changes first, which is left for those in loops.
    pub(super) fn order_integrators(&mut self) {
        let given = BTreeMap::from_iter(
            self.states.extract_if(.., |it| it.1 == Update::Add).map(|it| (it.0, it.2)),
        );
        // The weights of measured errors could dwarf the others.
        let (corrected, mut waiting): (BTreeMap<_, _>, _) =
            given.clone().into_iter().partition(|it| it.1.terms.iter().any(is_error));
        corrected.into_iter().for_each(|(cell, change)| self.replace(cell, change));
        while let Some(&first) = waiting.keys().next() {
            let mut readers = BTreeMap::<usize, Vec<usize>>::new();
            for (&reader, change) in &waiting {
                for &(term, _) in &change.terms {
                    match term {
                        Term::Cell(cell) if cell != reader => {
                            readers.entry(cell).or_default().push(reader)
                        }
                        _ => {}
                    }
                }
            }
            // A reader can work out what a state was, if it reads all that has moved it. So it is in a resonator.
            let is_free = |(cell, change): &(&usize, &Sum)| {
                let covers = |reader: &usize| {
                    change.terms.iter().all(|it| {
                        it.0 != Term::Cell(**cell) && weight(&waiting[reader], it.0).is_some()
                    })
                };
                readers.get(cell).into_iter().flatten().all(covers)
            };
            let unread = waiting.keys().find(|cell| !readers.contains_key(cell));
            let free = unread.or_else(|| Some(waiting.iter().find(is_free)?.0)).copied();
            let Some((cell, change)) = waiting.remove_entry(&free.unwrap_or(first)) else { return };
            if free.is_none() {
                self.replace(cell, given[&cell].clone());
                continue;
            }
            for reader in readers.remove(&cell).unwrap_or_default() {
                waiting.entry(reader).and_modify(|it| {
                    *it = it.clone() - change.clone() * weight(it, Term::Cell(cell)).unwrap_or(0.0);
                });
            }
            self.states.push((cell, Update::Add, change));
        }
    }

    /// Makes an integrator's change a node of its own, which is computed before any state moves.
    fn replace(&mut self, cell: usize, mut change: Sum) {
        let errors =
            Sum { terms: change.terms.extract_if(.., |it| is_error(it)).collect(), constant: 0.0 };
        let is_fixed = self.circuit.precision == Precision::I16;
        let (transfer, bound) =
            (if is_fixed { Transfer::Carry } else { Transfer::Linear }, f64::from(MAX_STATE));
        let change = self.node(transfer, change * bound.recip()) * bound;
        self.states.push((cell, Update::Replace, Sum::of(Term::Cell(cell)) + change + errors));
    }

    pub(super) fn advance(&mut self) {
        let (mut states, bound) = (mem::take(&mut self.states), f64::from(MAX_STATE));
        states.sort_by_key(|it| it.1);
        self.circuit.states = states.len();
        for (cell, update, sum) in states {
            let transfer = match update {
                Update::Add if self.is_slow(cell, &sum) => Transfer::SlowAdd,
                Update::Add => Transfer::Add,
                Update::Delay(_) | Update::Replace => Transfer::Clamp,
            };
            let mut value = self.node(transfer, sum * bound.recip());
            if let Update::Delay(steps) = update {
                value = Sum::of(Term::Delayed(self.circuit.delays.len()));
                self.circuit.delays.push((self.sums.len() - 1, steps));
            }
            self.cells.insert(cell, value * bound);
        }
    }

    /// Whether rounding its changes could add up to something.
    fn is_slow(&self, cell: usize, change: &Sum) -> bool {
        // A state without a leak of its own is half of a resonator, or a count.
        let is_coupled = change
            .terms
            .iter()
            .any(|it| matches!(it.0, Term::Cell(_)) && it.1.abs() * BRIEF >= 1.0);
        let leaks =
            weight(change, Term::Cell(cell)).map_or(is_coupled, |it| it.abs() * BRIEF >= 1.0);
        self.circuit.precision == Precision::I16
            && self.circuit.window.is_none_or(|window| window as f64 > BRIEF && !leaks)
    }
}

fn is_error(term: &(Term, f64)) -> bool {
    matches!(term.0, Term::Error(_))
}
