//! Whether neighbouring rows are alike, as a logger's are, beyond what sorting a file makes them.

use std::{iter, slice};

use columns::{Column, Scalar};

use crate::{
    Table,
    statistics::{
        LEAST_TIMES, Likeness, OTHERS, Smoother, filled, information, is_fine_grained, is_sorted,
        is_sorted_by_class, mean_square, mostly_runs_one_way, partial_out, residuals, responses,
        sample,
    },
};

/// The most columns of dates in no order that are tried as the time.
const SHUFFLED_DATES: usize = 3;
const LEAST_ROWS: usize = 40;
/// A row's neighbour may be this far away, since series can be interleaved or have a period.
const MAX_LAG: usize = 16;
/// The least correlation of neighbours' targets that matters, and the least that marks a clock.
const ALIKE: f64 = 0.1;
const WANDERS: f64 = 0.25;
/// The product of that and an input's correlation from which rows hardly add to their neighbours.
const NEARLY_EQUAL: f64 = 0.8;
/// Of the target's mean square. What a smooth curve leaves below this is the smoother's own error.
const NEGLIGIBLE: f64 = 1e-4;
/// The nats that inputs must tell of a row's neighbourhood. One that correlates by a half does.
const RECOGNISABLE: f64 = 0.35;
/// A block is this many correlation lengths, as long as that leaves this many blocks.
const BLOCK_LENGTHS: usize = 4;
const LEAST_BLOCKS: usize = 10;

/// What the order of the rows shows.
#[derive(Debug, Default)]
pub(super) struct Order {
    /// An input that rises or falls down the file, along which the target wanders.
    pub(super) clock: Option<usize>,
    /// If inputs betray a row's neighbours, how many rows should stay together.
    pub(super) block_rows: Option<usize>,
    /// Where a class lasts for long stretches of nearly equal rows, how many are worth one. Numbers
    /// get none, since the smooth results of a designed experiment look the same.
    pub(super) redundancy: Option<f64>,
    /// The clocks of a file that is sorted by class, which give the class away.
    pub(super) telltales: Vec<usize>,
}

/// Tries the order of the file, and failing that the order of each column of dates.
pub(super) fn find(table: &Table, rows: &[usize]) -> Order {
    let mut order = measure(table, rows);
    let by_date = |&at: &usize| {
        let dates = &table.inputs[at];
        let mut sorted = sample(rows, rows.len());
        sorted.retain(|&row| !dates.values[row].is_nan());
        sorted.sort_by(|&a, &b| dates.values[a].total_cmp(&dates.values[b]));
        sorted.len() * 10 >= rows.len() * 9 && measure(table, &sorted).clock == Some(at)
    };
    let is_shuffled =
        |&at: &usize| table.inputs[at].holds(Scalar::Date) && !is_sorted(&table.inputs[at], rows);
    order.clock = order
        .clock
        .or_else(|| (0..table.inputs.len()).filter(is_shuffled).take(SHUFFLED_DATES).find(by_date));
    order
}

fn measure(table: &Table, rows: &[usize]) -> Order {
    let (inputs, target) = (&table.inputs, &table.targets[0]);
    if rows.len() < LEAST_ROWS {
        return Order::default();
    }
    let runs = |it: &Column| rows.chunk_by(|&a, &b| it.values[a] == it.values[b]).count();
    // Sorting by a column makes neighbours alike, and that leaks nothing. So what the sorted columns
    // and the categories explain is taken out first.
    let (mut keys, others): (Vec<usize>, Vec<usize>) = (0..inputs.len())
        .partition(|&at| inputs[at].labels().is_some() || mostly_runs_one_way(&inputs[at], rows));
    keys.sort_by_cached_key(|&at| runs(&inputs[at]));
    let smoothers =
        Vec::from_iter(keys.iter().take(OTHERS).map(|&at| Smoother::flexible(&inputs[at], rows)));
    let known = Vec::from_iter(&smoothers);
    let rest = responses(&table.targets, rows, &known);
    let at_lag = |series: &[_], lag: usize| Likeness::of(series, (lag..rows.len()).zip(0..));
    let lags = (1..=MAX_LAG).rev().map(|lag| (lag, at_lag(&rest, lag).beyond_chance()));
    let (lag, alike) = lags.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();

    let mut clocks = Vec::from_iter(keys.into_iter().filter(|&at| is_clock(&inputs[at], rows)));
    clocks.sort_by_key(|&at| (!inputs[at].holds(Scalar::Date), at));
    let by_class = is_sorted_by_class(target, rows);
    let is_negligible =
        || mean_square(&rest) < NEGLIGIBLE * mean_square(&responses(&table.targets, rows, &[]));
    if !by_class && (alike < ALIKE || is_negligible()) {
        return Order::default();
    }

    // Nor does it leak that inputs follow the target, as they do in a file that is sorted by it.
    let of_target = match is_sorted(target, rows) {
        true => Smoother::flexible(target, rows),
        false => Smoother::stiff(target, rows),
    };
    let known = [&known[..], &[&of_target]].concat();
    let (lag, mut nats, mut best) = (if by_class { 1 } else { lag }, 0.0, (0.0, Vec::new()));
    for input in others.into_iter().map(|at| &inputs[at]).filter(|it| is_fine_grained(it)) {
        let series = residuals(input, rows, &known);
        let correlation = at_lag(slice::from_ref(&series), lag).beyond_chance();
        nats += information(correlation);
        if correlation > best.0 {
            best = (correlation, series);
        }
    }
    let of_target = |lag| if by_class { 1.0 } else { at_lag(&rest, lag).correlation };
    let leak = |lag| of_target(lag) * at_lag(slice::from_ref(&best.1), lag).correlation;
    let blocks = LEAST_BLOCKS.max(target.labels().map_or(0, |labels| 4 * labels.len()));
    // A category that comes in one run must not be held back whole.
    let of_runs = inputs.iter().filter(|it| is_sorted_by_class(it, rows)).map(|it| 4 * runs(it));
    let blocks = of_runs.filter(|&it| 2 * it <= rows.len()).fold(blocks, usize::max);
    let (longest, first) =
        ((rows.len() / blocks).max(1), if nats < RECOGNISABLE { 0.0 } else { leak(lag) });
    // Beside a test file only the choice of the winner is at stake, and for that rows from all over
    // the table serve better than a few blocks, unless they are nearly copies.
    let block_rows = (first > if table.test_rows > 0 { NEARLY_EQUAL } else { 0.0 }).then(|| {
        let lengths = iter::successors(Some(2 * lag), |it| Some(2 * it));
        let mut lengths = lengths.take_while(|length| BLOCK_LENGTHS * length < longest);
        lengths.find(|&it| leak(it) < first / 3.0).map_or(longest, |it| BLOCK_LENGTHS * it)
    });
    let redundancy = (target.labels().is_some() && first > NEARLY_EQUAL)
        .then(|| ((1.0 + first) / (1.0 - first)).min(longest as f64));
    if !by_class {
        let wanders = |&at: &usize| {
            alike >= WANDERS && (is_timestamp(&inputs[at], rows) || !is_smooth(target, rows))
        };
        let clock = clocks.first().copied().filter(wanders);
        return Order { clock, block_rows, redundancy, telltales: Vec::new() };
    }
    // Otherwise it is a sweep across the classes' borders, and the very thing to learn from.
    clocks.retain(|&at| first > 0.0 || is_timestamp(&inputs[at], rows));
    clocks.truncate(inputs.len() - 1);
    Order { clock: None, block_rows, redundancy, telltales: clocks }
}

/// Narrow peaks in a sweep escape the smoother too. But their slope lasts from one step to the next,
/// at some size of step, and a walk's does not.
fn is_smooth(target: &Column, rows: &[usize]) -> bool {
    let values = filled(target, rows);
    let lasts = |size: usize| {
        let mut steps = Vec::from_iter(values.iter().zip(&values[size..]).map(|(a, b)| b - a));
        partial_out(&mut steps, &[]);
        Likeness::of(slice::from_ref(&steps), (size..steps.len()).zip(0..)).correlation > WANDERS
    };
    target.labels().is_none() && [1, 2, 4].into_iter().any(lasts)
}

/// A sorted column of numbers with few values is rather the outer loop of an experiment.
fn is_clock(column: &Column, rows: &[usize]) -> bool {
    let times = rows.chunk_by(|&a, &b| column.values[a] == column.values[b]).count();
    is_sorted(column, rows)
        && times >= LEAST_TIMES
        && (column.holds(Scalar::Date) || times * 4 >= rows.len())
}

/// Whether a sorted column starts far from 0 for the steps that it takes.
fn is_timestamp(column: &Column, rows: &[usize]) -> bool {
    let [first, last] = [rows[0], rows[rows.len() - 1]].map(|row| column.values[row]);
    column.holds(Scalar::Date)
        || first.min(last) > 1000.0 * (last - first).abs() / rows.len() as f64
}
