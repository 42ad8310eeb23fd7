//! Whether a file is sorted by a column.

use columns::Column;

/// With fewer different times, the latest could not be held back in fair shares.
pub(crate) const LEAST_TIMES: usize = 12;

/// Whether nine rows in ten hold the highest value so far, or the lowest.
pub(crate) fn is_sorted(column: &Column, rows: &[usize]) -> bool {
    let records = |sign: f64| {
        let mut record = f64::MIN;
        let values = rows.iter().map(|&row| sign * column.values[row]);
        let is_record = |&value: &f64| {
            record = record.max(value);
            value == record
        };
        values.filter(is_record).count()
    };
    column.labels().is_none() && records(1.0).max(records(-1.0)) * 10 >= rows.len() * 9
}

/// Whether nine in ten changes go the same way, as they also do where one series follows another.
pub(crate) fn mostly_runs_one_way(column: &Column, rows: &[usize]) -> bool {
    let present = column.present(rows);
    let ups = present.windows(2).filter(|pair| pair[1] > pair[0]).count();
    let downs = present.windows(2).filter(|pair| pair[1] < pair[0]).count();
    ups.max(downs) * 10 >= (ups + downs) * 9 && present.len() * 10 >= rows.len() * 9
}

/// Whether each class comes in about one run of rows.
pub(crate) fn is_sorted_by_class(target: &Column, rows: &[usize]) -> bool {
    let runs = rows.chunk_by(|&a, &b| target.values[a] == target.values[b]);
    target.labels().is_some_and(|labels| runs.count() <= 2 * labels.len())
}

/// Whether numbers rise or fall in steps as uneven as those of a sample that was sorted. A total
/// that grows day by day takes steadier ones.
pub(super) fn is_sorted_sample(values: &[f64]) -> bool {
    let steps = Vec::from_iter(values.windows(2).map(|two| two[1] - two[0]));
    let changes: f64 = steps.windows(2).map(|two| (two[1] - two[0]).abs()).sum();
    (steps.iter().all(|&it| it >= 0.0) || steps.iter().all(|&it| it <= 0.0))
        && changes > 0.6 * steps.iter().sum::<f64>().abs()
}
