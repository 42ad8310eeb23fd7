//! Rows that are equal, and whether chance explains that.
//!
//! Coarse columns make many rows equal by chance. Shuffling one column keeps that kind of agreement
//! and breaks up true copies, so it is a permutation test.

use foldhash::{HashMap, HashMapExt, HashSet};

use crate::{
    Table,
    statistics::{different, hashes, mix_in, sample},
};

/// The rows' hashes as they are, and with the input of the most values shuffled among them.
fn with_shuffled(table: &Table, rows: &[usize]) -> [Vec<u64>; 2] {
    let some = sample(rows, 1000);
    let varied =
        (0..table.inputs.len()).max_by_key(|&at| different([&table.inputs[at]], &some).len());
    let varied = varied.unwrap_or(0);
    let rest =
        table.inputs[..varied].iter().chain(&table.inputs[varied + 1..]).chain(&table.targets);
    let rest = hashes(rest, rows);
    [rows, &sample(rows, rows.len())].map(|order| {
        let mut hashes = rest.clone();
        mix_in(&mut hashes, &table.inputs[varied], order);
        hashes
    })
}

/// Whether at least twice as many of these rows repeat another as chance would make. Where most rows
/// of equal inputs have different targets, the others are chance too.
pub(super) fn are_present(table: &Table, rows: &[usize]) -> bool {
    let repeats = |hashes: Vec<u64>| rows.len() - HashSet::<u64>::from_iter(hashes).len();
    let [found, by_chance] = with_shuffled(table, rows).map(repeats);
    found > 2 * by_chance && 2 * found >= repeats(hashes(&table.inputs, rows))
}

/// The sets of copies, ordered by their first rows.
pub(super) fn sets(table: &Table, rows: &[usize]) -> Vec<Vec<usize>> {
    let [own, shuffled] = with_shuffled(table, rows);
    let mut sets: HashMap<u64, (Vec<usize>, usize)> = HashMap::new();
    own.into_iter().zip(rows).for_each(|(hash, &row)| sets.entry(hash).or_default().0.push(row));
    for hash in shuffled {
        sets.entry(hash).and_modify(|(_, by_chance)| *by_chance += 1);
    }
    // A very common row, such as one of zeros, comes of the shuffle about as often.
    let parts = |(set, by_chance): (Vec<usize>, usize)| match by_chance > 2.max(set.len() / 2) {
        true => set.into_iter().map(|row| vec![row]).collect(),
        false => vec![set],
    };
    let mut sets = Vec::from_iter(sets.into_values().flat_map(parts));
    sets.sort_unstable_by_key(|set| set[0]);
    sets
}

/// How many `test` rows equal one of the `own` rows, and whether chance explains that.
pub(super) fn overlap(table: &Table, own: &[usize], test: &[usize]) -> (usize, bool) {
    let [found, shuffled] = with_shuffled(table, &[own, test].concat());
    let known = HashSet::<&u64>::from_iter(&found[..own.len()]);
    let [found, by_chance] = [&found, &shuffled]
        .map(|hashes| hashes[own.len()..].iter().filter(|it| known.contains(it)).count());
    let inputs = HashSet::<u64>::from_iter(hashes(&table.inputs, own));
    let alike = hashes(&table.inputs, test).iter().filter(|it| inputs.contains(it)).count();
    (found, found <= 2 * by_chance || 2 * found < alike)
}
