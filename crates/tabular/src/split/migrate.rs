//! The rows of a run that was stored before copies were measured, in model formats 1 to 4.
//!
//! Its networks were trained on these very rows, and on no test row, so it resumes with them.

use std::cmp::Ordering;

use super::{Parts, units::Units};
use crate::{Column, Table};

/// The sets of equal rows and the sets that stayed together, without the test file's copies.
pub(super) fn units(table: &Table, stored: &model::Split) -> [Units; 2] {
    let own_rows = table.rows() - table.test_rows;
    let mut copies = match stored.coarse_inputs || repeats_by_chance(table) {
        true => (0..table.rows()).map(|row| vec![row]).collect(),
        false => equal_rows((0..table.rows()).collect(), &whole_row(table)),
    };
    copies.retain(|set| set.iter().all(|&row| row < own_rows));
    let mut units = table.group.as_ref().map_or(copies.clone(), |column| {
        let rows = copies.concat().into_iter();
        let (known, unknown) = rows.partition(|&row| !column.values[row].is_nan());
        [equal_rows(known, &[column]), equal_rows(unknown, &whole_row(table))].concat()
    });
    units.iter_mut().for_each(|unit| unit.retain(|&row| table.weight(row) > 0.0));
    units.retain(|unit| !unit.is_empty());
    [copies, units]
}

/// Of copies that were dealt apart, only those in the latest part stayed.
pub(super) fn drop_copies(rows: usize, copies: &Units, parts: &mut Parts) {
    let mut latest = vec![0; rows];
    for (part, rows) in parts.iter().enumerate() {
        rows.iter().for_each(|&row| latest[row] = part);
    }
    for set in copies {
        let part = set.iter().map(|&row| latest[row]).max().unwrap_or(0);
        set.iter().for_each(|&row| latest[row] = part);
    }
    for (part, rows) in parts.iter_mut().enumerate() {
        rows.retain(|&row| latest[row] == part);
    }
}

fn whole_row(table: &Table) -> Vec<&Column> {
    table.inputs.iter().chain(&table.targets).collect()
}

/// The rows in sets that agree in these columns, ordered by their first rows.
fn equal_rows(mut rows: Vec<usize>, columns: &[&Column]) -> Vec<Vec<usize>> {
    let compare = |&a: &usize, &b: &usize| {
        let mut orders = columns.iter().map(|column| column.values[a].total_cmp(&column.values[b]));
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    };
    rows.sort_by(compare);
    let mut sets: Vec<Vec<usize>> =
        rows.chunk_by(|a, b| compare(a, b).is_eq()).map(Vec::from).collect();
    sets.sort_unstable_by_key(|set| set[0]);
    sets
}

/// Whether the inputs are a few short lists with more rows than combinations.
fn repeats_by_chance(table: &Table) -> bool {
    let combinations = table.inputs.iter().try_fold(1, |product: usize, column| {
        let values = column.distinct().len().max(1);
        Some(product * values).filter(|&product| values <= 10 && product * 2 <= table.rows())
    });
    combinations.is_some()
}
