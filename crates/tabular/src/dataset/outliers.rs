//! Gross outliers: a few rows that lie further out than the tail of all the others could reach.
//!
//! The tail is taken to fall as a power, by Hill's estimator, so an honest long tail excuses its own
//! extremes. An extreme cell is only a suspect until a small network fails to predict its row.

use std::collections::BTreeSet;

use ann_graph::{Activation, Evaluator, Loss, Network, NodeId, Rows};
use columns::Column;
use model::Coding;
use ndarray::{Array2, ArrayView1, Zip};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use tasks::Targets;

use super::{coding::pilot_rows, encoding::ModelRows, split::Split};
use crate::{
    Error,
    statistics::quantile,
    table::{Table, Target},
};

/// The chance that an honest tail has an outlier.
const FALSE_ALARMS: f64 = 0.01;
/// The fewest rows that have a tail, and the fewest that a network can be trained on.
const LEAST_ROWS: usize = 8;
const NETWORK_ROWS: usize = 30;
/// Hill's index of a Gaussian is about this, and no tail is taken to be shorter.
const LEAST_INDEX: f64 = 0.15;
/// The size of the network, and the variance of the noise that its training starts from.
const MOST_HIDDEN: usize = 8;
const MOST_WEIGHTS: usize = 100;
const FIRST_NOISE: f64 = 0.01;
/// It is trained again without the rows that miss by this many times the median.
const STRAY: f32 = 10.0;
/// In deviations of the target. However exact a fit is otherwise, a smaller error is not gross.
const LEAST_ERROR: f64 = 0.05;
/// A row with a missing input may be off by this many times as much as another.
const BLANK_EXCUSES: f64 = 3.0;
/// Finding a row's neighbours takes a pass over the table, so it is done for only this many.
const MOST_LOOKED_UP: usize = 100;
/// With classes nothing confirms a suspect, so a column may have only this many.
const ISOLATED: usize = 3;

/// More rows than this are a kind of row, and no mistakes.
fn most_among(rows: usize) -> usize {
    2 + (rows / 50).min(rows.isqrt() / 3)
}

/// The coding that `code` gives without the outliers, and that lists them.
pub(super) fn screen(
    table: &Table,
    split: &Split,
    code: impl Fn(&Split) -> Result<Coding, Error>,
) -> Result<Coding, Error> {
    let learned = split.learned();
    if table.modelling.keep_outliers || table.has_own_loss() || learned.len() < LEAST_ROWS {
        return code(split);
    }
    let (most_in_a_column, can_confirm) = match table.target() {
        Target::Numbers => (usize::MAX, learned.len() >= NETWORK_ROWS),
        Target::Classes(_) => (ISOLATED, false),
    };
    let inputs = (0..table.inputs.len()).filter(|&at| !split.is_time(table, at));
    let columns = inputs.map(|at| &table.inputs[at]).chain(&table.targets);
    let extremes = columns.filter(|it| it.labels().is_none()).map(|it| extreme(it, &learned));
    let suspects =
        BTreeSet::from_iter(extremes.filter(|it| it.len() <= most_in_a_column).flatten());
    let too_many = suspects.len() > most_among(learned.len());
    let clean = split.without(&if too_many { Vec::new() } else { unexplained(table, suspects) });
    let mut coding = code(&clean)?;
    if can_confirm {
        let confirmed = split.without(&mispredicted(table, split, &coding, clean.learned())?);
        if confirmed.parts[..2] != clean.parts[..2] {
            return code(&confirmed);
        }
        coding.notation.split = confirmed.plan;
    }
    Ok(coding)
}

/// The rows whose value is grossly far from the column's median.
fn extreme(column: &Column, rows: &[usize]) -> Vec<usize> {
    let rows = unusual(column, rows);
    let mut values = column.present(&rows);
    let median = quantile(&mut values, 0.5);
    let fence = fence(values.iter().map(|it| (it - median).abs()).collect());
    rows.into_iter().filter(|&row| (column.values[row] - median).abs() > fence).collect()
}

/// The rows without the value that most have. Claims are a tail among claims, and not among zeros.
fn unusual(column: &Column, rows: &[usize]) -> Vec<usize> {
    let mut values = column.present(rows);
    let median = quantile(&mut values, 0.5);
    let is_usual = 2 * values.iter().filter(|&&it| it == median).count() > values.len();
    rows.iter().copied().filter(|&row| !is_usual || column.values[row] != median).collect()
}

/// The size past which one is gross. The largest are set aside in turn, the most first, since
/// several outliers would otherwise pass for a tail.
fn fence(mut sizes: Vec<f64>) -> f64 {
    if sizes.len() < LEAST_ROWS {
        return f64::INFINITY;
    }
    let (most, tail) =
        (most_among(sizes.len()), (sizes.len() / 10).clamp(10, 100).min(sizes.len() / 2));
    let descending = |a: &f64, b: &f64| b.total_cmp(a);
    sizes.select_nth_unstable_by(most + tail, descending).0.sort_unstable_by(descending);
    let logs = Vec::from_iter(sizes[..=most + tail].iter().map(|&it| libm::log(it)));
    // What the largest of `tail` exponential values can reach, with their mean only estimated.
    let reach = tail as f64 * libm::expm1(libm::log(tail as f64 / FALSE_ALARMS) / tail as f64);
    let without = |largest: usize| {
        let (above, start) = (&logs[largest..largest + tail], logs[largest + tail]);
        let index = above.iter().map(|it| it - start).sum::<f64>() / tail as f64;
        let fence = libm::exp(start + reach * index.max(LEAST_INDEX));
        if start.is_finite() { fence } else { f64::INFINITY }
    };
    without((1..=most).rev().find(|&count| sizes[count - 1] > without(count)).unwrap_or(0))
}

/// The rows of any part that a network misses grossly, having learned from `trusted` ones.
fn mispredicted(
    table: &Table,
    split: &Split,
    coding: &Coding,
    trusted: Vec<usize>,
) -> Result<Vec<usize>, Error> {
    let source = ModelRows::new(table, &coding.inputs);
    let examples = source.examples(coding, &table.targets[0].rows())?;
    let Targets::Numbers(actual) = &examples.targets else { return Ok(Vec::new()) };
    let (inputs, some) = (Rows::new(examples.inputs.view()), pilot_rows(&trusted, coding.width()));
    let train = |network: &mut Network, rows: &[usize]| -> Result<Array2<f32>, Error> {
        let set = source
            .examples(coding, rows)?
            .training_set(&vec![1.0; rows.len()], Loss::SquaredError)?;
        match network.hidden() {
            [] => ne0::train_with_decay(network, &set, 1.0, &|| true)?,
            _ => ne0::train_further(network, &set, FIRST_NOISE)?,
        }
        Ok(actual - Evaluator::new(network).rows(&inputs)?.to_array())
    };
    let hidden = ((some.len() / 3).min(MOST_WEIGHTS) / (coding.width() + 2)).min(MOST_HIDDEN);
    let mut line = dense(coding.width(), 0, actual.ncols())?;

    // A row whose inputs contradict each other bends a line to itself, so each half is predicted
    // from the other.
    let (first, second) = some.split_at(some.len() / 2);
    let (mut errors, of_second) = (train(&mut line, first)?, train(&mut line, second)?);
    first.iter().for_each(|&row| errors.row_mut(row).assign(&of_second.row(row)));
    let mut outliers = gross(table, split, &examples.inputs, &errors);
    let mut some = Vec::from_iter(some.iter().copied().filter(|row| !outliers.contains(row)));

    // One that the line's own misfit has hidden pulls the first network toward itself.
    let mut network = dense(coding.width(), hidden, actual.ncols())?;
    errors = train(&mut network, &some)?;
    let size = |row: usize| errors.row(row).fold(0.0, |most, it| it.abs().max(most));
    some.sort_by(|&a, &b| size(b).total_cmp(&size(a)));
    let limit = STRAY * size(some[some.len() / 2]);
    let strays =
        some.iter().take(most_among(some.len())).take_while(|&&row| size(row) > limit).count();
    if strays > 0 {
        errors = train(&mut network, &some[strays..])?;
    }
    // What the network predicts without having seen it was only too curved for the line.
    outliers.retain(|&row| errors.row(row).iter().any(|it| it.abs() > limit.min(1.0)));
    outliers.extend(gross(table, split, &examples.inputs, &errors));
    Ok(unexplained(table, outliers))
}

/// A linear model and one layer of hidden nodes, with small weights that are the same every time.
fn dense(inputs: usize, hidden: usize, outputs: usize) -> Result<Network, Error> {
    let mut network = Network::new(inputs, outputs, Activation::Linear)?;
    let hidden = (0..hidden).map(|_| network.add_node(Activation::Tanh));
    let hidden = hidden.collect::<Result<Vec<_>, _>>()?;
    let outputs = Vec::from_iter((0..outputs).map(|at| network.output(at)));
    let (sources, mut rng) = ((0..=network.bias().0).map(NodeId), Pcg64::seed_from_u64(0));
    let mut join = |from, targets: &[NodeId], size: f32| {
        targets.iter().try_for_each(|&to| network.add_edge(from, to, rng.random_range(-size..size)))
    };
    sources.clone().try_for_each(|from| join(from, &hidden, 1.5 / (inputs as f32).sqrt()))?;
    sources.chain(hidden).try_for_each(|from| join(from, &outputs, 0.3))?;
    Ok(network)
}

/// Without the rows that share a rare value of an input, as those of a promotion do. That is an
/// effect to be learned.
fn unexplained(table: &Table, mut rows: BTreeSet<usize>) -> Vec<usize> {
    let all = Vec::from_iter(rows.iter().copied());
    for values in table.inputs.iter().map(|it| &it.values) {
        let mut sorted = all.clone();
        sorted.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
        for set in sorted.chunk_by(|&a, &b| values[a] == values[b]).filter(|it| it.len() > 1) {
            let sharing = values.iter().filter(|&&it| it == values[set[0]]);
            if sharing.take(2 * set.len() + 1).count() <= 2 * set.len() {
                rows.retain(|row| !set.contains(row));
            }
        }
    }
    rows.into_iter().collect()
}

/// The rows whose errors are gross, given the coded inputs and the errors of all rows.
fn gross(
    table: &Table,
    split: &Split,
    inputs: &Array2<f32>,
    errors: &Array2<f32>,
) -> BTreeSet<usize> {
    let (learned, mut outliers) = (split.learned(), BTreeSet::new());
    for (target, errors) in table.targets.iter().zip(errors.columns()) {
        let has_blank = |row: usize| table.inputs.iter().any(|it| it.values[row].is_nan());
        let size = |&row: &usize| f64::from(errors[row].abs());
        let fence = fence(unusual(target, &learned).iter().map(size).collect()).max(LEAST_ERROR);
        for rows in [&learned, &split.parts[2]] {
            let is_gross = |&row: &usize| {
                size(&row) > fence && (size(&row) > BLANK_EXCUSES * fence || !has_blank(row))
            };
            let gross = Vec::from_iter(rows.iter().copied().filter(is_gross));
            if gross.len() > most_among(rows.len()).min(rows.len() / 4) {
                continue;
            }
            // Rows that lie together and are missed alike are something that has yet to be learned.
            // Among many, two would lie together by chance.
            let company = if 20 * gross.len().pow(2) < table.rows() { 1 } else { 2 };
            let is_alone = |&row: &usize| {
                nearest(inputs, row, company)
                    .into_iter()
                    .any(|other| errors[other] / errors[row] < 0.25)
            };
            let is_many = gross.len() > MOST_LOOKED_UP;
            outliers.extend(gross.into_iter().filter(|row| is_many || is_alone(row)));
        }
    }
    outliers
}

/// The other rows that are nearest to one.
fn nearest(inputs: &Array2<f32>, row: usize, count: usize) -> Vec<usize> {
    let own = inputs.row(row);
    let distance = |other: ArrayView1<f32>| {
        Zip::from(own).and(other).fold(0.0, |sum, a, b| sum + (a - b) * (a - b))
    };
    let mut others =
        Vec::from_iter(inputs.outer_iter().map(distance).zip(0..).filter(|it| it.1 != row));
    others.select_nth_unstable_by(count, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    others[..count].iter().map(|it| it.1).collect()
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;

    #[test]
    fn a_power_tail_is_rarely_accused_and_planted_outliers_do_not_hide_each_other() {
        let mut rng = Pcg64::seed_from_u64(100);
        let mut draw = |of: fn(f64) -> f64| Vec::from_iter((0..500).map(|_| of(rng.random())));
        let gross = |sizes: Vec<f64>| {
            let fence = fence(sizes.clone());
            sizes.into_iter().filter(|&it| it > fence).count()
        };
        let accused = (0..1000).filter(|_| gross(draw(|it| libm::pow(it, -0.8))) > 0).count();
        assert!(accused <= 20, "{accused}");
        for planted in [1, 3, 10] {
            let sizes = [draw(|it| -libm::log(it)), vec![300.0; planted]].concat();
            assert_eq!(gross(sizes), planted);
        }
    }
}
