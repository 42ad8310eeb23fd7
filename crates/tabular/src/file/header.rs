//! Where a table starts, and whether its first row names the columns.

use super::{Cells, Record};
use crate::cell::{Scalar, is_gap, label::name_key};

/// The index of the table's first row among the file's first rows, and whether it is a header.
/// `names` are columns that the file is expected to have.
pub(super) fn find(head: &[Record], names: &[&str], given: Option<bool>) -> (usize, bool) {
    let filled = |index: usize| head[index].cells.filled().count();
    let fullest = (0..head.len()).map(filled).max().unwrap_or(0);
    let is_title = |index: usize| {
        filled(index) * 2 <= fullest && !head[index].cells.filled().next().is_some_and(is_scalar)
    };
    let first = (0..head.len()).find(|&index| !is_title(index)).unwrap_or(0);
    if given == Some(false) {
        return (first, false);
    }

    let names = names.iter().filter(|name| !is_scalar(name));
    let mut keys: Vec<String> = names.map(|name| name_key(name)).collect();
    keys.sort_unstable();
    let expected = |cell: &&str| keys.binary_search(&name_key(cell)).is_ok();
    let named = (0..head.len())
        .map(|index| (head[index].cells.filled().filter(expected).count(), index))
        // Further down, a name counts only in a row that cannot be data.
        .filter(|&(found, index)| {
            found > 0 && (index <= first || has_text_over_numbers(&head[index..]))
        })
        .rev()
        .max_by_key(|&(found, index)| (found, filled(index)));
    match named {
        Some((_, index)) => (index, true),
        None => (first, given.unwrap_or_else(|| looks_like_header(&head[first..]))),
    }
}

fn is_scalar(cell: &str) -> bool {
    Scalar::Number.accepts(cell) || Scalar::Date.accepts(cell)
}

fn has_text_over_numbers(rows: &[Record]) -> bool {
    rows[0].cells.iter().enumerate().any(|(column, top)| {
        let below = || cells_below(rows, column).filter(|cell| !is_gap(cell, &[]));
        let numbers = below().filter(|cell| is_scalar(cell)).count();
        !is_gap(top, &[]) && !is_scalar(top) && numbers * 10 > below().count() * 9
    })
}

fn looks_like_header(rows: &[Record]) -> bool {
    let top: &Cells = &rows[0].cells;
    let recurs = |(column, cell): (usize, &str)| {
        !cell.is_empty() && cells_below(rows, column).any(|below| below == cell)
    };
    has_text_over_numbers(rows)
        || !(top.iter().any(is_scalar) || top.iter().enumerate().any(recurs))
}

fn cells_below(rows: &[Record], column: usize) -> impl Iterator<Item = &str> {
    rows[1..].iter().map(move |row| row.cells.get(column))
}
