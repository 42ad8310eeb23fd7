//! Measurements on columns: above all, of which rows are not independent.
//!
//! A random split flatters a model where related rows have alike targets, and alike inputs by which
//! a network can recognise them. [`Likeness`] measures both, for any relation between rows:
//! being neighbours in the file, or sharing one of many [`labels`].

pub(crate) mod labels;
mod order;
mod rows;
mod smoother;
mod summary;

use columns::{Column, Content, FEW};

pub(crate) use self::{
    order::{LEAST_TIMES, is_sorted, is_sorted_by_class, mostly_runs_one_way},
    rows::{different, hashes, mix_in, sample, sample_with_pairs},
    smoother::Smoother,
    summary::{dot, mean, quantile, skewness, slope},
};

/// The most other columns that one is measured against, so that the work grows only with the width.
pub(crate) const OTHERS: usize = 32;
/// The most classes or targets that are looked at.
pub(crate) const RESPONSES: usize = 6;
/// In standard errors. It is high, since many columns and lags are tried.
const SIGNIFICANT: f64 = 4.0;

const BACKFITTED_VALUES: usize = 400_000;

/// The correlation between related rows.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Likeness {
    pub(crate) correlation: f64,
    /// Self-normalised, so that it holds for long tails and rare classes too.
    z: f64,
}

impl Likeness {
    /// Pooled over these centred series, which the pairs index.
    pub(crate) fn of(series: &[Vec<f64>], pairs: impl Iterator<Item = (usize, usize)>) -> Self {
        let (mut products, mut squared_products, mut squares) = (0.0, 0.0, 0.0);
        for (a, b) in pairs {
            let product: f64 = series.iter().map(|it| it[a] * it[b]).sum();
            squares += series.iter().map(|it| it[a] * it[a] + it[b] * it[b]).sum::<f64>() / 2.0;
            (products, squared_products) =
                (products + product, squared_products + product * product);
        }
        match squared_products > 0.0 {
            true => Self { correlation: products / squares, z: products / squared_products.sqrt() },
            false => Self::default(),
        }
    }

    /// The correlation, or 0 if chance explains it.
    pub(crate) fn beyond_chance(self) -> f64 {
        if self.z >= SIGNIFICANT { self.correlation } else { 0.0 }
    }
}

/// The nats that an input tells about which rows are related, given its correlation among those.
pub(crate) fn information(correlation: f64) -> f64 {
    -0.5 * libm::log(1.0 - correlation.min(0.999))
}

/// What the `known` columns leave of each target, or of a flag for each of the commonest classes.
pub(crate) fn responses(targets: &[Column], rows: &[usize], known: &[&Smoother]) -> Vec<Vec<f64>> {
    match targets[0].content {
        Content::Scalars(_) => {
            targets.iter().take(RESPONSES).map(|it| residuals(it, rows, known)).collect()
        }
        Content::Labels(_) => {
            let mut all = class_flags(&targets[0], rows);
            all.iter_mut().for_each(|flags| partial_out(flags, known));
            all
        }
    }
}

/// For each of the commonest classes, 1 in its rows and 0 in the others.
pub(crate) fn class_flags(target: &Column, rows: &[usize]) -> Vec<Vec<f64>> {
    let (codes, sorted) = (target.at(rows), target.sorted(rows));
    let mut classes = Vec::from_iter(sorted.chunk_by(|a, b| a == b));
    classes.sort_by_key(|class| std::cmp::Reverse(class.len()));
    let flags = |class: &[f64]| codes.iter().map(|&code| f64::from(code == class[0])).collect();
    classes.into_iter().take(RESPONSES).map(flags).collect()
}

/// What the `known` columns leave of a column of numbers, in units of its spread. It is winsorised,
/// so that a few rows decide nothing.
pub(crate) fn residuals(column: &Column, rows: &[usize], known: &[&Smoother]) -> Vec<f64> {
    let mut values = filled(column, rows);
    partial_out(&mut values, &[]);
    let spread = upper_quartile(&values).max(f64::MIN_POSITIVE);
    partial_out(&mut values, known);
    let limit = 2.0 * upper_quartile(&values);
    values.iter_mut().for_each(|it| *it = it.clamp(-limit, limit) / spread);
    // Cutting a skewed column moves its mean by more in some places than in others.
    partial_out(&mut values, known);
    values
}

/// A column's values in these rows, with the median for a missing one. The most extreme hundredth
/// on each side is cut back, since one gross value would bend every fit. Labels stay as they are.
pub(crate) fn filled(column: &Column, rows: &[usize]) -> Vec<f64> {
    if column.labels().is_some() {
        return column.at(rows);
    }
    let mut present = column.present(rows);
    let [low, median, high] = [0.01, 0.5, 0.99].map(|share| quantile(&mut present, share));
    let (low, high) = (low - (high - low), high + (high - low));
    let fill = |value: f64| if value.is_nan() { median } else { value.clamp(low, high) };
    rows.iter().map(|&row| fill(column.values[row])).collect()
}

pub(crate) fn partial_out(values: &mut [f64], known: &[&Smoother]) {
    let mean = mean(values.iter().copied());
    values.iter_mut().for_each(|it| *it -= mean);
    // Backfitting, since columns overlap. A very large table gets less of it.
    let sweeps =
        if known.len() > 1 { BACKFITTED_VALUES / (values.len() * known.len()).max(1) } else { 1 };
    for _ in 0..sweeps.clamp(1, 4) {
        known.iter().for_each(|smoother| smoother.subtract_from(values));
    }
}

/// Of the values' sizes.
fn upper_quartile(values: &[f64]) -> f64 {
    quantile(&mut Vec::from_iter(values.iter().map(|it| it.abs())), 0.75)
}

pub(crate) fn mean_square(series: &[Vec<f64>]) -> f64 {
    series.iter().flatten().map(|it| it * it).sum::<f64>() / series[0].len() as f64
}

/// Whether a column is numbers, dates or times with enough different values to recognise rows by.
pub(crate) fn is_fine_grained(column: &Column) -> bool {
    let mut seen = Vec::new();
    column.labels().is_none()
        && column.values.iter().any(|value| {
            if !value.is_nan() && !seen.contains(value) {
                seen.push(*value);
            }
            seen.len() > FEW
        })
}

/// Whether a column explains this share of the target, beyond what chance would.
pub(crate) fn tells_of_target(
    column: &Column,
    targets: &[Column],
    rows: &[usize],
    share: f64,
) -> bool {
    let smoother = Smoother::stiff(column, rows);
    let by_chance = (smoother.parameters() as f64 + SIGNIFICANT * SIGNIFICANT) / rows.len() as f64;
    let [all, left] =
        [&[][..], &[&smoother]].map(|known| mean_square(&responses(targets, rows, known)));
    left < (1.0 - share - by_chance) * all
}

/// Whether a target of numbers follows this column in a way that the `others` do not account for. A
/// file that is sorted by its target follows any serial number, which shows nothing.
pub(crate) fn drives_target(column: &Column, others: &[&Column], targets: &[Column]) -> bool {
    /// The shares that it must explain of what the others leave, and of all.
    const SHARES: [f64; 2] = [0.25, 0.02];
    let rows = column.rows();
    if targets[0].labels().is_some() || order::is_sorted_sample(&targets[0].values) {
        return false;
    }
    let own = Smoother::flexible(column, &rows);
    let all = mean_square(&responses(targets, &rows, &[]));
    let explains = |known: &[&Smoother], [of_rest, of_all]: [f64; 2]| {
        let before = mean_square(&responses(targets, &rows, known));
        let after = mean_square(&responses(targets, &rows, &[known, &[&own]].concat()));
        let gain = before - after / (1.0 - own.parameters() as f64 / rows.len() as f64);
        gain > (of_rest * before).max(of_all * all)
    };
    explains(&[], [0.0, SHARES[1]]) && {
        let smoother = |it: &&Column| match is_sorted(it, &rows) {
            true => Smoother::flexible(it, &rows),
            false => Smoother::stiff(it, &rows),
        };
        let others = Vec::from_iter(others.iter().map(smoother));
        explains(&Vec::from_iter(&others), SHARES)
    }
}
