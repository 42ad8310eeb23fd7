//! Where a table starts, and whether its first row names the columns.

use std::collections::HashSet;

use super::{Cells, Expected, Record, names::position};
use crate::{
    Note, Remedy, Spelling,
    cell::{Scalar, is_gap, label},
};

/// The most rows between a header and the data.
const UNIT_ROWS: usize = 4;

/// The index of the table's first row among the file's first rows, and whether it is a header.
pub(super) fn find(
    head: &[Record],
    expected: &Expected,
    given: Option<bool>,
    separator: Option<char>,
    notes: &mut Vec<Note>,
) -> (usize, bool) {
    let filled = |index: usize| head[index].cells.filled().count();
    let below_titles = separator.map_or(0, |separator| ragged_titles(head, separator));
    let fullest = (below_titles..head.len()).map(filled).max().unwrap_or(0);
    let is_title = |index: usize| {
        // Where there is said to be no header, any number shows a row of data.
        let looked_at = if given == Some(false) { usize::MAX } else { 1 };
        filled(index) * 2 <= fullest && !head[index].cells.filled().take(looked_at).any(is_scalar)
    };
    let first = (below_titles..head.len()).find(|&index| !is_title(index)).unwrap_or(0);
    let named = row_with_names(head, first, expected).filter(|_| given != Some(false));
    let rows = &head[named.unwrap_or(first)..];
    let known = given.or(named.map(|_| true));
    let is_header = known.unwrap_or_else(|| looks_like_header(rows, expected));
    // Without a header, a sparse first row is data unless the training file had a title too.
    let had_no_title = expected.layout().is_some_and(|it| it.header || it.lines[0] == 1);
    let start = if had_no_title && !is_header { 0 } else { named.unwrap_or(first) };
    if start > 0 {
        let line = head[start].line;
        notes.push(format!("The table starts at line {line}; what is above was skipped.").into());
    }
    if !is_header {
        let text = "There is no header, so the columns are column1, column2, ….";
        notes.push(Note::new(text, known.is_none().then_some(Remedy::Header)));
    } else if known.is_none() && rows[0].cells.filled().all(is_scalar) {
        notes.push(Note::new("The first row was taken for a header.", [Remedy::NoHeader]));
    }
    (start, is_header)
}

/// The first rows without any header that recurs, which says nothing of what its columns hold.
pub(super) fn without_repeats(head: &[Record]) -> Vec<Record> {
    let is_new = |&(index, row): &(usize, &Record)| {
        let recurs = head[..index].iter().any(|it| it.cells == row.cells);
        !(recurs && row.cells.len() > 1 && is_wordy(&row.cells))
    };
    head.iter().enumerate().filter(is_new).map(|(_, row)| row.clone()).collect()
}

/// How many rows are titles because they are not cut as the table is.
fn ragged_titles(head: &[Record], separator: char) -> usize {
    let width = |row: &Record| if separator == ' ' { row.cells.extent() } else { row.cells.len() };
    let later = &head[head.len() / 2..];
    let rows_with = |cells: &usize| later.iter().filter(|row| width(row) == *cells).count();
    let usual = later.iter().map(width).max_by_key(rows_with).unwrap_or(0);
    let top = head.iter().position(|row| width(row) == usual).unwrap_or(0);
    let is_title = |index: usize| {
        let cells = &head[index].cells;
        let (all, scalars) = (cells.extent(), cells.filled().filter(|it| is_scalar(it)).count());
        // R and numpy write headers that are one cell off, and decimal commas widen a row more.
        let is_numbered = scalars == all && !cells.iter().any(|it| it.contains('.'));
        let may_be_header = (all.abs_diff(usual) <= 1 && (scalars == 0 || is_numbered))
            || (scalars == 0 && separator == ',' && all < usual)
            || cells.get(0) == "#" && all == usual + 1;
        !may_be_header && all != usual
    };
    // Rows of one width that hold mostly numbers are a table themselves.
    let is_table = |pair: &[Record]| {
        width(&pair[0]) == width(&pair[1]) && pair.iter().all(|row| !is_wordy(&row.cells))
    };
    let last = (0..top).rfind(|&index| is_title(index));
    last.filter(|_| !head[..top].windows(2).any(is_table)).map_or(0, |index| index + 1)
}

/// Whether at least half of a row's cells are no scalars.
fn is_wordy(cells: &Cells) -> bool {
    cells.filled().filter(|it| is_scalar(it)).count() * 2 <= cells.filled().count()
}

/// The row that holds the most of the expected names.
fn row_with_names(head: &[Record], first: usize, expected: &Expected) -> Option<usize> {
    // A user's `3` may be a column's number, and then a 3 in the first row shows nothing.
    let may_be_position = |name: &str| {
        expected.notation.is_none() && position(name, head[first].cells.len()).is_some()
    };
    let names = expected.names.iter().filter(|name| !may_be_position(name));
    let keys: HashSet<String> = names.map(|name| label::name_key(name)).collect();
    // The key of a number is slow to make, and can match only another number's.
    let has_numbers = keys.iter().any(|key| Scalar::Number.accepts(key));
    let is_name = |cell: &&str| {
        (has_numbers || !Scalar::Number.accepts(cell)) && keys.contains(&label::name_key(cell))
    };
    let count = |index: usize| {
        let cells = || head[index].cells.filled().filter(is_name);
        let found = cells().map(label::name_key).collect::<HashSet<_>>().len();
        // A name counts further down only in a row that cannot be data. A number may be a value.
        let counts = if cells().all(is_scalar) {
            index == first && found * 2 > keys.len()
        } else {
            index <= first || odd_tops(&head[index..], &[]) > 0
        };
        let filled = head[index].cells.filled().count().min(head[first].cells.len());
        counts.then_some((found, (index >= first, filled), index))
    };
    (0..head.len()).rev().filter_map(count).max_by_key(|&(a, b, _)| (a, b)).map(|it| it.2)
}

fn looks_like_header(rows: &[Record], expected: &Expected) -> bool {
    let top = &rows[0].cells;
    let recurs = |(column, cell): (usize, &str)| {
        !cell.is_empty() && cells_in(&rows[1..], column).any(|below| below == cell)
    };
    let is_words = !(top.iter().any(is_scalar) || top.iter().enumerate().any(recurs));
    let Some(notation) = expected.notation else {
        return odd_tops(rows, &[]) > 0 || is_words || is_numbered(rows, expected);
    };
    let key = |text: &str| label::key(text, model::Matching::Loose);
    let labels: HashSet<String> = expected.labels.iter().map(|label| key(label)).collect();
    let is_value = |cell: &str| labels.contains(&key(cell));
    let is_gaps = top.iter().all(|cell| is_gap(cell, &notation.missing));
    let is_odd = odd_tops(rows, &notation.missing) > 0 || (is_words && !is_gaps);
    if expected.is_nameless() {
        // No names are expected, so what may be a row of bad cells is one.
        let names: HashSet<_> =
            top.iter().filter(|it| it.starts_with(char::is_alphabetic)).collect();
        let is_names = names.len() == top.len() || expected.layout().is_none();
        return is_odd && is_names && !top.filled().any(is_value) && !expected.is_stored;
    }
    (is_odd && !top.filled().any(is_value)) || is_like_the_names(top, expected)
}

/// Whether a row is rising numbers like the training file's names, as `2020,2021` is to `2019,2020`.
fn is_like_the_names(top: &Cells, expected: &Expected) -> bool {
    let names: Vec<f64> = expected.names.iter().filter_map(|name| label::value(name)).collect();
    let numbers: Option<Vec<f64>> = top.filled().map(label::value).collect();
    let is_near = |it: &f64| {
        names.iter().any(|name| (it - name).abs() <= name / 10.0 && it.fract() == name.fract())
    };
    numbers.filter(|all| !all.is_empty() && expected.layout().is_some()).is_some_and(|numbers| {
        numbers.is_sorted_by(|a, b| a < b)
            && (numbers.iter().any(|it| names.contains(it)) || numbers.iter().all(is_near))
    })
}

/// The header with one name above each column. numpy writes a `#` first, and R writes no name above
/// the names of its rows.
pub(super) fn aligned(
    top: Cells,
    rows: &[Record],
    separator: char,
    notes: &mut Vec<Note>,
) -> Cells {
    let most_have =
        |width| rows.iter().filter(|row| row.cells.extent() == width).count() * 2 > rows.len();
    let firsts = || cells_in(rows, 0);
    // An unquoted decimal comma also makes rows longer than their header.
    let has_row_names = firsts().zip(1..).all(|(cell, number)| cell.parse() == Ok(number))
        || (separator != ','
            && firsts().collect::<HashSet<_>>().len() == rows.len()
            && firsts().all(|cell| cell.parse::<u32>().is_ok() || !is_scalar(cell)));
    if separator == ' ' && top.get(0) == "#" && most_have(top.extent() - 1) {
        top.iter().skip(1).collect()
    } else if most_have(top.len() + 1) && has_row_names && top.len() > 1 {
        notes.push(String::from("The first column has no name, and was called \"row id\".").into());
        ["row id"].into_iter().chain(top.iter()).collect()
    } else {
        top
    }
}

/// Whether the top row is rising numbers that are unlike the rows below: in even steps, as `0,1,2`
/// and `400,410,420`, or far from the values in their columns.
fn is_numbered(rows: &[Record], expected: &Expected) -> bool {
    let steps = |row: &Record| {
        let numbers: Vec<f64> = row.cells.filled().map(label::value).collect::<Option<_>>()?;
        let steps: Vec<f64> = numbers.windows(2).map(|pair| pair[1] - pair[0]).collect();
        // Any two numbers have even steps, so these must be pandas' names with the target's.
        let is_enough = steps.len() > 1 || (numbers == [0.0, 1.0] && expected.names == ["1"]);
        (is_enough && steps.iter().all(|&step| step > 0.0)).then_some(steps)
    };
    let is_even = |row: &Record| {
        steps(row).is_some_and(|all| all.iter().all(|it| (it / all[0] - 1.0).abs() < 1e-6))
    };
    let is_far = |(column, top): (usize, &str)| {
        let below = || cells_in(&rows[1..], column).filter_map(label::value);
        let range = below().reduce(f64::min).zip(below().reduce(f64::max));
        let ends = label::value(top).zip(range);
        ends.is_none_or(|(top, (low, high))| top < 2.0 * low - high || top > 2.0 * high - low)
    };
    let others_even = rows[1..].iter().filter(|row| is_even(row)).count();
    (is_even(&rows[0]) && others_even * 10 < rows.len())
        || (steps(&rows[0]).is_some()
            && rows.len() > 10
            && rows[0].cells.iter().enumerate().all(is_far))
}

/// How many rows below a header are units or the like: they have no scalar, and words above several
/// columns of them. A dash, for a column without a unit, can be one of those words. In a new file,
/// words in the model's columns must be the training file's, since they may be bad cells.
pub(super) fn units(
    names: &Cells,
    rows: &[Record],
    expected: &Expected,
    spelling: &Spelling,
) -> usize {
    // Printed tables number their columns `(1)`, `(2)` and so on.
    let is_numbering = |row: &Cells| {
        row.filled().count() > 2 && row.filled().zip(1..).all(|(it, n)| it == format!("({n})"))
    };
    let is_words = |row: &&Record| !row.cells.filled().any(is_scalar) || is_numbering(&row.cells);
    let (tops, data) = rows.split_at(rows.iter().take(UNIT_ROWS).take_while(is_words).count());
    let odd = |top: &Cells| match is_numbering(top) {
        true => top.len(),
        false => odd_cells(top, data, &spelling.missing),
    };
    let tops = tops.iter().map(|row| &row.cells);
    if expected.notation.is_none() {
        let tops = tops.take_while(|top| odd(top) > 0 || top.filled().any(|cell| cell == "-"));
        let (count, words) = tops.fold((0, 0), |(count, words), top| (count + 1, words + odd(top)));
        let has_dash = rows.first().is_some_and(|row| row.cells.filled().any(|cell| cell == "-"));
        return if words > usize::from(!has_dash) { count } else { 0 };
    }
    let place =
        |name: &str| names.iter().position(|it| label::name_key(it) == label::name_key(name));
    let is_trained = |top: &Cells| {
        let Some(layout) = expected.layout() else { return false };
        [&layout.units].into_iter().chain(&layout.more_units).any(|units| {
            let units = layout.columns.iter().zip(units).filter(|(_, unit)| !unit.is_empty());
            let same = units.filter_map(|(name, unit)| Some(top.get(place(name)?) == unit));
            same.reduce(|a, b| a && b).unwrap_or(false)
        })
    };
    let is_beside_the_inputs = |top: &Cells| {
        let mut read = expected.names.iter().filter_map(|name| place(name));
        !expected.quirks.keeps_every_line && odd(top) > 0 && read.all(|it| is_gap(top.get(it), &[]))
    };
    tops.take_while(|top| is_trained(top) || is_beside_the_inputs(top)).count()
}

/// How many columns hold one kind of scalar below the top row, and something else in it.
fn odd_tops(rows: &[Record], missing: &[String]) -> usize {
    odd_cells(&rows[0].cells, &rows[1..], missing)
}

fn odd_cells(top: &Cells, rows: &[Record], missing: &[String]) -> usize {
    let is_odd = |&(column, top): &(usize, &str)| {
        let below = || cells_in(rows, column).filter(|it| !is_gap(it, missing));
        let holds =
            |kind: Scalar| below().filter(|it| kind.accepts(it)).count() * 10 > below().count() * 9;
        !is_gap(top, missing)
            && Scalar::ALL.into_iter().any(|kind| !kind.accepts(top) && holds(kind))
    };
    top.iter().enumerate().filter(is_odd).count()
}

pub(super) fn is_scalar(cell: &str) -> bool {
    Scalar::of(cell).is_some()
}

fn cells_in(rows: &[Record], column: usize) -> impl Iterator<Item = &str> {
    rows.iter().map(move |row| row.cells.get(column))
}
