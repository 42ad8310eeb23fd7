//! Kish's design effect of grouped rows, which scales down their weight in the search.
//!
//! Counted in full, ten visits of a patient make that patient's own noise look like a law.

use std::collections::BTreeMap;

use crate::dataset::split::Split;

/// Kish's design effect, `1 + (m − 1)·ρ`. Here `m` is the size of a typical row's group, and `ρ` the
/// correlation of these rows' residuals within a group.
pub(super) fn of(residuals: &[Vec<f64>], rows: &[usize], split: &Split) -> f64 {
    let (mut together, mut pairs, mut squares) = (0.0, 0.0, 0.0);
    for residuals in residuals {
        // Each group's rows, their sum, and the sum of their squares.
        let mut groups: BTreeMap<usize, [f64; 3]> = BTreeMap::new();
        for (&row, residual) in rows.iter().zip(residuals) {
            let [count, sum, own] = groups.entry(split.clusters[row]).or_default();
            (*count, *sum, *own) = (*count + 1.0, *sum + residual, *own + residual * residual);
        }
        for [count, sum, own] in groups.into_values() {
            (together, pairs, squares) =
                (together + sum * sum - own, pairs + count * (count - 1.0), squares + own);
        }
    }
    let correlation = together / pairs / (squares / (rows.len() * residuals.len()) as f64);

    let (learned, mut sizes) = (split.learned(), BTreeMap::<usize, f64>::new());
    learned.iter().for_each(|&row| *sizes.entry(split.clusters[row]).or_default() += 1.0);
    let typical = sizes.values().map(|size| size * size).sum::<f64>() / learned.len() as f64;
    if correlation > 0.0 { 1.0 + (typical - 1.0) * correlation.min(1.0) } else { 1.0 }
}
