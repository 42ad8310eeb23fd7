//! The mean and spread of the inputs that a network has been run on.

use serde::{Deserialize, Serialize};

/// The mean and the standard deviation of each column of some rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Moments {
    rows: u64,
    /// For each column, its mean and the sum of its squared deviations from that.
    columns: Vec<[f64; 2]>,
}

impl Moments {
    /// How many rows they are of.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// Each column's mean and standard deviation. There are no columns before the first row.
    pub fn columns(&self) -> impl ExactSizeIterator<Item = (f64, f64)> {
        self.columns.iter().map(|&[mean, squares]| (mean, (squares / self.rows as f64).sqrt()))
    }

    /// Adds a row, by Welford's method.
    #[inline]
    pub fn add(&mut self, row: &[f32]) {
        self.columns.resize(row.len(), [0.0; 2]);
        self.rows += 1;
        let share = (self.rows as f64).recip();
        for ([mean, squares], &value) in self.columns.iter_mut().zip(row) {
            let before = f64::from(value) - *mean;
            *mean += share * before;
            *squares += before * (f64::from(value) - *mean);
        }
    }

    /// Lets the rows so far count half as much against those that follow.
    pub fn fade(&mut self) {
        let kept = self.rows.div_ceil(2);
        self.columns.iter_mut().for_each(|[_, squares]| *squares *= kept as f64 / self.rows as f64);
        self.rows = kept;
    }

    /// Adds the rows that `other` is of.
    pub fn merge(&mut self, other: &Self) {
        if other.rows == 0 {
            return;
        }
        self.columns.resize(other.columns.len(), [0.0; 2]);
        let (own, rows) = (self.rows as f64, self.rows.saturating_add(other.rows));
        let share = other.rows as f64 / rows as f64;
        for ([mean, squares], [their_mean, theirs]) in self.columns.iter_mut().zip(&other.columns) {
            let gap = their_mean - *mean;
            *mean += share * gap;
            *squares += theirs + gap * gap * own * share;
        }
        self.rows = rows;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn merged_moments_are_those_of_all_rows() {
        let of = |values: &[f32]| {
            let mut moments = Moments::default();
            values.iter().for_each(|&value| moments.add(&[value, 1e6 + value]));
            moments
        };
        let mut all = of(&[]);
        for part in [&[2.0, 4.0, 4.0][..], &[], &[4.0, 5.0, 5.0, 7.0, 9.0]] {
            all.merge(&of(part));
        }
        assert_eq!(all.rows(), 8);
        for ((mean, deviation), wanted) in all.columns().zip([5.0, 1e6 + 5.0]) {
            assert!((mean - wanted).abs() < 1e-9 && (deviation - 2.0).abs() < 1e-9);
        }
    }
}
