//! Numbers such as -9999 that stand for a missing value: they recur, far outside all the others.

use crate::{Column, dependence::FEW};

/// The most that a column may have at each end.
const MOST: usize = 3;
/// A sentinel lies this many times the others' range away from them.
const FAR: f64 = 2.0;

/// The sentinels of a column of numbers. In a target 0 is none, since it means that nothing happened.
pub(crate) fn find(column: &Column, is_target: bool) -> Vec<f64> {
    let (mut low, mut high, mut at_low, mut at_high) = (f64::MAX, f64::MIN, 0, 0);
    for &value in &column.values {
        at_low = if value < low { 1 } else { at_low + usize::from(value == low) };
        at_high = if value > high { 1 } else { at_high + usize::from(value == high) };
        (low, high) = (low.min(value), high.max(value));
    }
    if at_low.max(at_high) < 2 {
        return Vec::new();
    }
    let sorted = column.sorted(&Vec::from_iter(0..column.values.len()));
    let runs = Vec::from_iter(sorted.chunk_by(|a, b| a == b));
    let outside = |(below, above): (usize, usize)| {
        let rest = runs.get(below..runs.len().checked_sub(above)?).filter(|it| it.len() > 2)?;
        let (low, high) = (rest[0][0], rest[rest.len() - 1][0]);
        let is_sentinel = |run: &&[f64]| {
            let (value, distance) = (run[0], (low - run[0]).max(run[0] - high));
            // Steps of 1, 10, 100 and 1,000 are far apart too, so among few it takes a code of nines.
            let is_far = match value.to_string().bytes().all(|it| b"-.9".contains(&it)) {
                true => distance > high - low && value.abs() >= 99.0,
                false => distance > FAR * (high - low) && rest.len() > FEW,
            };
            is_far && run.len() > 1 && !(is_target && value == 0.0)
        };
        let ends = [&runs[..below], &runs[runs.len() - above..]].concat();
        ends.iter().all(is_sentinel).then(|| Vec::from_iter(ends.iter().map(|run| run[0])))
    };
    let counts = (0..=MOST).flat_map(|below| (0..=MOST).map(move |above| (below, above)));
    counts.filter_map(outside).max_by_key(Vec::len).unwrap_or_default()
}
