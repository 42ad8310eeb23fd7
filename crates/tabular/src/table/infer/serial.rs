//! Whether a column numbers the rows.

use columns::{Column, FEW, Note, Remedy, date_text};

use super::{found::Found, role::Role, rules};
use crate::statistics;

/// As days since 1970, the years 1990 to 2045.
const RECENT: [f64; 2] = [7305.0, 27_759.0];

/// Leaves out serial numbers, unless the target follows them as it follows a sweep or a count of
/// days. `rows` is the number of rows that differ from each other.
pub(super) fn leave_out(all: &mut [Found], targets: &[Column], rows: usize, notes: &mut Vec<Note>) {
    for at in 0..all.len() {
        let Found { column, role: Role::Numbers, is_asked: false, .. } = &all[at] else { continue };
        notes.extend(as_dates(column));
        let others = all.iter().filter(|it| it.role.is_input() && it.place != all[at].place);
        let others = Vec::from_iter(others.map(|it| &it.column).take(statistics::OTHERS));
        let name = column.name.clone();
        match is_serial(column, &others, targets, rows).filter(|_| !others.is_empty()) {
            Some(true) => {
                let text = format!("{name:?} seems to number the rows, and was left out.");
                notes.push(Note::new(text, [Remedy::Numbers(name)]));
                all[at].role = Role::Identifier;
            }
            Some(false) => {
                let text = format!(
                    "The file is sorted by class and by {name:?}. If that only numbers the rows, \
                     it gives the class away."
                );
                notes.push(Note::new(text, [Remedy::Ignore(name)]));
            }
            None => {}
        }
    }
}

/// For whole numbers that are each in one row and may be serial numbers, whether they are. Those count
/// from the start, or run down the file too densely for a measurement.
fn is_serial(column: &Column, others: &[&Column], targets: &[Column], rows: usize) -> Option<bool> {
    let has_unit = column.name.ends_with([')', ']']);
    (!has_unit && rules::all_whole(&column.values)).then_some(())?;
    let sorted = column.distinct();
    (sorted.len() > FEW && rules::rows_per_value(column, sorted.len(), rows) < 1.05)
        .then_some(())?;
    let (low, high, count) = (sorted[0], sorted[sorted.len() - 1], sorted.len() as f64);
    let step = (high - low) / (count - 1.0);
    let firsts = statistics::different([column], &column.rows());
    let is_sorted = statistics::is_sorted(column, &firsts);
    let are_years = low >= 1500.0 && high <= 2200.0;
    let is_dense = match sorted.windows(2).all(|pair| pair[1] - pair[0] == step) {
        // A sweep starts low, or takes steps that are large for where it starts.
        true => low >= 1000.0 && (step == 1.0 || step * 5000.0 < low),
        // Measurements that lay this close together would have some equal values.
        false => step < count / 6.0,
    };
    if ((0.0..=1.0).contains(&low) && step < 1.5) || (is_sorted && is_dense && !are_years) {
        return (!statistics::drives_target(column, others, targets)).then_some(true);
    }
    // A sweep that alone decides the class leaves nothing for the other inputs to tell.
    let tells = |input: &&Column| statistics::tells_of_target(input, targets, &firsts, 0.05);
    (is_sorted && statistics::is_sorted_by_class(&targets[0], &firsts))
        .then(|| others.iter().any(tells))
}

/// Names the dates that a column of numbers may stand for.
fn as_dates(column: &Column) -> Option<Note> {
    let rows = column.rows();
    let [low, high] = column.range(&rows)?;
    let readings = [
        ("a spreadsheet's day numbers", 1.0, 25_569.0),
        ("Unix time in seconds", 86_400.0, 0.0),
        ("Unix time in milliseconds", 86_400_000.0, 0.0),
    ];
    let (reading, days) = readings.into_iter().find_map(|(reading, per_day, origin)| {
        let days = [low, high].map(|it| it / per_day - origin);
        (days[0] >= RECENT[0] && days[1] <= RECENT[1] && days[1] - days[0] >= 2.0)
            .then_some((reading, days))
    })?;
    let [first, last] = days.map(|it| date_text(it.floor()));
    let text = format!(
        "{:?} was read as plain numbers. If they are {reading}, from {first} to {last}, write them \
         as dates, which also give the season, the weekday and the hour.",
        column.name
    );
    Some(text.into())
}
