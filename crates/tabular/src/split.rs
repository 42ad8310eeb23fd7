//! Dealing rows into training, validation and test parts.

use std::cmp::Ordering;

use rand::{SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;
use serde::{Deserialize, Serialize};

use crate::{Column, Problem, Table};

/// The fractions of the rows that are held back from training.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Shares {
    /// For choosing among networks.
    pub validation: f64,
    /// For the final score. It is not used if the table has a test file.
    pub test: f64,
}

impl Default for Shares {
    fn default() -> Self {
        Self { validation: 0.15, test: 0.15 }
    }
}

/// The row numbers of each part, in ascending order.
pub(crate) struct Split {
    pub(crate) training: Vec<usize>,
    pub(crate) validation: Vec<usize>,
    pub(crate) test: Vec<usize>,
    pub(crate) notes: Vec<String>,
}

pub(crate) fn split(table: &Table, shares: Shares, seed: u64) -> Result<Split, Problem> {
    let Shares { validation, test } = shares;
    if !(validation >= 0.0 && test >= 0.0 && validation + test < 1.0) {
        return Err(Problem::Shares);
    }
    let own_rows = table.rows() - table.test_rows;
    let test = if table.test_rows > 0 { 0.0 } else { test };
    let mut notes = Vec::new();
    let mut groups = groups(table, own_rows, &mut notes);
    let count = groups.len();

    // Shuffled within each stratum and dealt in turn, so that every part gets its share of each.
    groups.shuffle(&mut Pcg64::seed_from_u64(seed));
    let target = |group: &Vec<usize>| table.target.values[group[0]];
    groups.sort_by(|a, b| target(a).total_cmp(&target(b)));
    let has_classes = table.target.labels().is_some();
    if !has_classes {
        let mut rng = Pcg64::seed_from_u64(!seed);
        groups.chunks_mut(count.div_ceil(10).max(20)).for_each(|stratum| stratum.shuffle(&mut rng));
    }

    let quotas = [1.0 - validation - test, validation, test];
    let (mut parts, mut dealt, mut class) = ([const { Vec::new() }; 3], 0, f64::NAN);
    for group in groups {
        dealt += group.len();
        let owed = |part: usize| quotas[part] * dealt as f64 - parts[part].len() as f64;
        let neediest = (0..3)
            .rev()
            .filter(|&part| quotas[part] > 0.0)
            .max_by(|&a, &b| owed(a).total_cmp(&owed(b)));
        // However rare a class is, training sees it.
        let first_of_class = has_classes && class != target(&group);
        class = target(&group);
        parts[neediest.filter(|_| !first_of_class).unwrap_or(0)].extend(group);
    }
    parts[2].extend(own_rows..table.rows());
    if parts[0].len() < 2 || (test > 0.0 && parts[2].is_empty()) {
        return Err(Problem::TooFewRows(count));
    }
    parts.iter_mut().for_each(|part| part.sort_unstable());
    let [training, validation, test] = parts;
    Ok(Split { training, validation, test, notes })
}

/// The sets of rows that must stay together, without the test file's rows and their copies.
fn groups(table: &Table, own_rows: usize, notes: &mut Vec<String>) -> Vec<Vec<usize>> {
    let whole_row: Vec<&Column> = table.inputs.iter().chain([&table.target]).collect();
    let mut groups = equal_rows((0..table.rows()).collect(), &whole_row);
    if groups.len() < table.rows() && repeats_by_chance(table) {
        notes.push(
            "The inputs have few combinations, so equal rows are not taken for copies.".into(),
        );
        groups = (0..table.rows()).map(|row| vec![row]).collect();
    }

    groups.retain(|group| group.iter().all(|&row| row < own_rows));
    let kept: usize = groups.iter().map(Vec::len).sum();
    if kept < own_rows {
        notes.push(format!("Rows left out for being in the test file too: {}.", own_rows - kept));
    }
    if let Some(column) = &table.group {
        let (known, unknown): (Vec<_>, Vec<_>) =
            groups.concat().into_iter().partition(|&row| !column.values[row].is_nan());
        return [equal_rows(known, &[column]), equal_rows(unknown, &whole_row)].concat();
    }
    if groups.len() < kept {
        let copies = kept - groups.len();
        notes.push(format!("Rows that copy another, and stay on its side of the split: {copies}."));
    }
    groups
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

/// Whether the inputs are a few short lists with more rows than combinations. New rows will then
/// repeat old ones too, and keeping equal rows together would hide whole cases from training.
fn repeats_by_chance(table: &Table) -> bool {
    let combinations = table.inputs.iter().try_fold(1, |product: usize, column| {
        let values = column.distinct().len().max(1);
        Some(product * values).filter(|&product| values <= 10 && product * 2 <= table.rows())
    });
    combinations.is_some()
}
