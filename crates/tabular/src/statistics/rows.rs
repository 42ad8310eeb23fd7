//! Choosing among rows: a sample of them, or those that differ.

use columns::Column;
use foldhash::{HashSet, HashSetExt};
use rand::{SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;

/// At most this many of the rows, in no order, and the same every time.
pub(crate) fn sample(rows: &[usize], most: usize) -> Vec<usize> {
    let mut rows = rows.to_vec();
    rows.partial_shuffle(&mut Pcg64::seed_from_u64(0), most).0.to_vec()
}

/// Enough of the rows to hold some hundred pairs, even where each label has only two rows.
pub(crate) fn sample_with_pairs(rows: &[usize]) -> Vec<usize> {
    sample(rows, (30 * rows.len().isqrt()).max(4000))
}

/// A hash of each row's values in these columns.
pub(crate) fn hashes<'a>(
    columns: impl IntoIterator<Item = &'a Column>,
    rows: &[usize],
) -> Vec<u64> {
    let mut hashes = vec![0; rows.len()];
    columns.into_iter().for_each(|column| mix_in(&mut hashes, column, rows));
    hashes
}

/// Adds a column to those hashes.
pub(crate) fn mix_in(hashes: &mut [u64], column: &Column, rows: &[usize]) {
    for (hash, &row) in hashes.iter_mut().zip(rows) {
        let product = u128::from(*hash ^ column.values[row].to_bits() ^ 1) * 0x9e37_79b9_7f4a_7c15;
        *hash = (product >> 64) as u64 ^ product as u64;
    }
}

/// The first of each set of rows that agree in these columns.
pub(crate) fn different<'a>(
    columns: impl IntoIterator<Item = &'a Column>,
    rows: &[usize],
) -> Vec<usize> {
    let mut seen = HashSet::with_capacity(rows.len());
    let rows = rows.iter().zip(hashes(columns, rows));
    rows.filter(|(_, hash)| seen.insert(*hash)).map(|(&row, _)| row).collect()
}
