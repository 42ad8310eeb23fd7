//! Which rows make up each recording.

use std::{collections::BTreeMap, ops::Range};

use columns::Column;
use model::Clock;

use super::{clock::Ticker, sheets::Sheets};
use crate::Error;

/// So many rows in a run are a recording, and no turn among interleaved ones.
pub(super) const SHORTEST_RUN: usize = 8;

/// For each file, the rows of each recording that these columns name. Those may be interleaved, and a blank
/// goes on with the last. If names `recur`, as takes do that are counted anew for each gesture, a name is
/// free again after a run.
pub(super) fn groups(
    sheets: &Sheets,
    keys: [Option<&Column>; 2],
    recur: bool,
) -> Vec<Vec<Vec<usize>>> {
    let mut start = 0;
    let of_file = |&(_, end): &(_, usize)| {
        let (mut places, mut groups) = (BTreeMap::new(), Vec::<Vec<usize>>::new());
        let (mut key, mut run, mut at) = ([u64::MAX; 2], 0, 0);
        for row in std::mem::replace(&mut start, end)..end {
            let last = key;
            for (key, column) in key.iter_mut().zip(keys) {
                *key = column
                    .map(|it| it.values[row])
                    .filter(|it| !it.is_nan())
                    .map_or(*key, f64::to_bits);
            }
            if key != last || groups.is_empty() {
                if recur && std::mem::take(&mut run) >= SHORTEST_RUN {
                    places.remove(&last);
                }
                at = *places.entry(key).or_insert(groups.len());
                groups.resize(groups.len().max(at + 1), Vec::new());
            }
            groups[at].push(row);
            run += 1;
        }
        groups
    };
    sheets.files.iter().map(of_file).collect()
}

/// Appends one label's rows, each with its time and its line, and `None` for each that was lost.
pub(super) fn cut(
    times: impl Iterator<Item = (usize, f64, u64)>,
    clock: Option<&Clock>,
    rows: &mut Vec<Option<usize>>,
    recordings: &mut Vec<Range<usize>>,
) -> Result<(), Error> {
    let (mut ticker, mut start) = (Ticker::new(clock), rows.len());
    for (row, time, line) in times {
        match ticker.advance(time, line)? {
            Some(lost) => rows.resize(rows.len() + lost, None),
            None => recordings.push(std::mem::replace(&mut start, rows.len())..rows.len()),
        }
        rows.push(Some(row));
    }
    recordings.push(start..rows.len());
    Ok(())
}
