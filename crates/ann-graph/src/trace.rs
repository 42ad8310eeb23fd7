//! The inputs that a network has been run on.

use serde::{Deserialize, Serialize};

use crate::Moments;

/// The most rows that are kept, and the most values.
const ROWS: usize = 1000;
const VALUES: usize = 32_000;

/// The moments of all inputs, and the first episode's inputs themselves. Replaying those gives all
/// that the network did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    moments: Moments,
    values: Vec<f32>,
    is_closed: bool,
}

impl Trace {
    /// Those of every row, kept or not.
    pub fn moments(&self) -> &Moments {
        &self.moments
    }

    /// The rows of the first episode: up to 1,000, and fewer if there are more than 32 inputs.
    pub fn rows(&self) -> std::slice::ChunksExact<'_, f32> {
        self.values.chunks_exact(self.moments.columns().len().max(1))
    }

    /// Adds a row.
    #[inline]
    pub fn add(&mut self, row: &[f32]) {
        self.moments.add(row);
        if !self.is_closed && self.values.len() < VALUES.min(ROWS * row.len()) {
            self.values.extend_from_slice(row);
        }
    }

    /// Keeps no more rows, if it has any.
    pub(crate) fn end_episode(&mut self) {
        self.is_closed = !self.values.is_empty();
    }

    /// Adds the rows of a later episode.
    pub fn merge(&mut self, other: &Self) {
        if self.values.is_empty() {
            self.values.clone_from(&other.values);
        }
        self.moments.merge(&other.moments);
        self.end_episode();
    }

    /// Forgets all rows but the first, if it has kept those. A vectorised simulator may run a
    /// network on after its episode has ended.
    pub fn truncate(&mut self, rows: usize) {
        if rows <= self.rows().len() && (rows as u64) < self.moments.rows() {
            std::mem::take(self).rows().take(rows).for_each(|row| self.add(row));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_keeps_the_first_episode_and_can_forget_what_came_after_its_end() {
        let mut trace = Trace::default();
        trace.end_episode();
        [1.0, 3.0, 50.0].into_iter().for_each(|it| trace.add(&[it]));
        trace.end_episode();
        trace.add(&[70.0]);
        assert_eq!((trace.rows().len(), trace.moments().rows()), (3, 4));
        trace.truncate(2);
        assert_eq!(Vec::from_iter(trace.moments().columns()), [(2.0, 1.0)]);
    }
}
