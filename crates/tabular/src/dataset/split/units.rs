//! The sets of rows that stay on one side of the split.

use std::collections::{HashMap, HashSet};

use columns::Column;

use crate::Table;

/// Groups that share copies are joined until they hold this share of the rows.
const MOST_JOINED: f64 = 0.05;

pub(super) type Units = Vec<Vec<usize>>;

/// The rows of each group, and how many sets of `copies` still lie in several. Joining every two
/// groups that share a row could chain all into one.
pub(super) fn groups(column: &Column, copies: &Units) -> (Units, usize) {
    let (mut units, mut by_value, mut unit_of) = (Units::new(), HashMap::new(), HashMap::new());
    let mut rows = copies.concat();
    rows.sort_unstable();
    for &row in &rows {
        let value = column.values[row];
        let fresh = units.len();
        let at =
            if value.is_nan() { fresh } else { *by_value.entry(value.to_bits()).or_insert(fresh) };
        units.resize(fresh.max(at + 1), Vec::new());
        units[at].push(row);
        unit_of.insert(row, at);
    }
    let largest = units.iter().map(Vec::len).max().unwrap_or(0);
    let most = (2 * largest).max((MOST_JOINED * rows.len() as f64) as usize).min(rows.len() / 3);
    let mut apart = 0;
    for set in copies {
        for row in &set[1..] {
            let mut two = [unit_of[&set[0]], unit_of[row]];
            two.sort_by_key(|&at| units[at].len());
            let [from, to] = two;
            if from != to && units[from].len() + units[to].len() <= most {
                let moved = std::mem::take(&mut units[from]);
                unit_of.extend(moved.iter().map(|&row| (row, to)));
                units[to].extend(moved);
            }
        }
        apart += usize::from(set.iter().any(|row| unit_of[row] != unit_of[&set[0]]));
    }
    units.retain(|unit| !unit.is_empty());
    (units, apart)
}

/// Runs of about this many neighbours, each with its copies. They are cut where the inputs jump
/// most, which is where one recording ends and the next begins. Each class also begins a block, so
/// that training sees it.
pub(super) fn blocks(table: &Table, copies: &Units, length: usize) -> Units {
    let mut jumps = vec![0.0; copies.len()];
    for column in table.inputs.iter().filter(|it| it.labels().is_none()) {
        let step = |two: &[Vec<usize>]| column.values[two[1][0]] - column.values[two[0][0]];
        let squares = Vec::from_iter(copies.windows(2).map(step).map(|it| (it * it).max(0.0)));
        let total = squares.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        jumps.iter_mut().skip(1).zip(squares).for_each(|(jump, square)| *jump += square / total);
    }
    let (places, length) = (Vec::from_iter(0..copies.len()), length.max(1));
    let largest =
        |window: &[usize]| window.iter().copied().max_by(|&a, &b| jumps[a].total_cmp(&jumps[b]));
    let windows = places.get(length / 2..).unwrap_or_default().chunks_exact(length);
    let cuts = HashSet::<usize>::from_iter(windows.filter_map(largest));

    let (mut units, mut classes) = (Units::new(), HashSet::new());
    for (place, set) in copies.iter().enumerate() {
        let class = table.targets[0].labels().map(|_| table.targets[0].values[set[0]] as usize);
        match (classes.insert(class) || cuts.contains(&place), units.last_mut()) {
            (false, Some(unit)) => unit.extend(set),
            _ => units.push(set.clone()),
        }
    }
    units
}
