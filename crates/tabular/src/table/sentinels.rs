//! Numbers such as -9999 that stand for a missing value: they recur, far outside all the others.

use columns::{Column, FEW, Note, Remedy, Scalar, label};

use crate::statistics::tells_of_target;

/// The most that a column may have at each end.
const MOST: usize = 3;
/// A sentinel lies this many times the others' range away from them.
const FAR: f64 = 2.0;

/// The sentinels of a target. A value that an input predicts is real, as a flat fee or a time-out is,
/// and so is 0, which says that nothing happened.
pub(super) fn of_target(target: &Column, inputs: &[Column]) -> Vec<f64> {
    let rows = target.rows();
    let is_real = |value: f64| {
        let flags = target.values.iter().map(|&it| f64::from(it == value)).collect();
        let flags = [Column::categories("", vec![String::new(); 2], flags)];
        // A sensor may well drop out for a day, or when it is cold, but -9999 is never a reading.
        let is_code = is_nines(value) && (value <= -99.0 || value >= 9999.0);
        let tells = |input: &Column| {
            !input.holds(Scalar::Date) && tells_of_target(input, &flags, &rows, 0.15)
        };
        value == 0.0 || (!is_code && inputs.iter().any(tells))
    };
    of_input(target).into_iter().filter(|&it| !is_real(it)).collect()
}

/// Drops the sentinels that the user says are values, and gives a note on each of the others.
pub(crate) fn confirm(column: &mut Column, not_missing: &[String], fate: &str) -> Vec<Note> {
    column.sentinels.retain(|&it| not_missing.iter().all(|text| label::value(text) != Some(it)));
    let note = |&value: &f64| {
        let (name, rows) = (&column.name, column.values.iter().filter(|&&it| it == value).count());
        let text = format!(
            "In {name:?}, {value} comes {rows} times and lies far outside the rest. It was taken \
             for a missing value{fate}."
        );
        Note::new(text, [Remedy::NotMissing(value.to_string())])
    };
    column.sentinels.iter().map(note).collect()
}

/// For a signal, which may well rest far from where it otherwise is: only codes of nines. One cell of
/// those is enough, since it would disturb many rows.
pub(crate) fn codes(column: &Column) -> Vec<f64> {
    let is_code = |it: &f64| it.abs() >= 99.0 && is_nines(*it);
    let (mut codes, rest): (Vec<f64>, Vec<f64>) = column.distinct().into_iter().partition(is_code);
    let [low, high] = [rest.first(), rest.last()].map(|it| it.copied().unwrap_or(f64::NAN));
    codes.retain(|&it| rest.len() > 2 && (low - it).max(it - high) > FAR * (high - low));
    codes
}

fn is_nines(value: f64) -> bool {
    value.to_string().bytes().all(|it| b"-.9".contains(&it))
}

/// The sentinels of a column of numbers, by its own values.
pub(super) fn of_input(column: &Column) -> Vec<f64> {
    let (mut low, mut high, mut at_low, mut at_high) = (f64::MAX, f64::MIN, 0, 0);
    for &value in &column.values {
        at_low = if value < low { 1 } else { at_low + usize::from(value == low) };
        at_high = if value > high { 1 } else { at_high + usize::from(value == high) };
        (low, high) = (low.min(value), high.max(value));
    }
    if at_low.max(at_high) < 2 {
        return Vec::new();
    }
    let sorted = column.sorted(&column.rows());
    let runs = Vec::from_iter(sorted.chunk_by(|a, b| a == b));
    let outside = |(below, above): (usize, usize)| {
        let rest = runs.get(below..runs.len().checked_sub(above)?).filter(|it| it.len() > 2)?;
        let (low, high) = (rest[0][0], rest[rest.len() - 1][0]);
        let is_sentinel = |run: &&[f64]| {
            let (value, distance) = (run[0], (low - run[0]).max(run[0] - high));
            // Steps of 1, 10, 100 and 1,000 are far apart too, so among few it takes a code of nines.
            let is_far = match is_nines(value) {
                true => distance > high - low && value.abs() >= 99.0,
                false => distance > FAR * (high - low) && rest.len() > FEW,
            };
            is_far && run.len() > 1
        };
        let ends = [&runs[..below], &runs[runs.len() - above..]].concat();
        ends.iter().all(is_sentinel).then(|| Vec::from_iter(ends.iter().map(|run| run[0])))
    };
    let counts = (0..=MOST).flat_map(|below| (0..=MOST).map(move |above| (below, above)));
    counts.filter_map(outside).max_by_key(Vec::len).unwrap_or_default()
}
