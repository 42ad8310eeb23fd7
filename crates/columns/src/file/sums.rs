//! Whether a row holds the sums or the means of the rows above it.

use super::Cells;
use crate::cell::Scalar;

/// For each column of numbers, its tally with a decimal point and with a decimal comma.
#[derive(Default)]
pub(super) struct Sums(Vec<(usize, [Tally; 2])>);

#[derive(Clone, Copy)]
struct Tally {
    count: f64,
    sum: f64,
    low: f64,
    high: f64,
}

/// A cell beside the tally of its column.
struct Comparison {
    above: Tally,
    value: f64,
    /// The place value of its last digit.
    step: f64,
}

impl Sums {
    pub(super) fn add(&mut self, cells: &Cells, columns: &[usize]) {
        let empty = Tally { count: 0.0, sum: 0.0, low: f64::INFINITY, high: f64::NEG_INFINITY };
        if self.0.is_empty() {
            // Dates and times are slow to fail as numbers.
            let is_other = |cell| Scalar::of(cell).is_some_and(|kind| kind != Scalar::Number);
            let numbers = columns.iter().filter(|&&column| !is_other(cells.get(column)));
            self.0.extend(numbers.map(|&column| (column, [empty; 2])));
        }
        for (column, tallies) in &mut self.0 {
            for (it, value) in tallies.iter_mut().zip(Scalar::Number.read(cells.get(*column))) {
                let Some(value) = value else { continue };
                (it.count, it.sum) = (it.count + 1.0, it.sum + value);
                (it.low, it.high) = (it.low.min(value), it.high.max(value));
            }
        }
    }

    /// Whether the numbers of a row that is called a total, or a mean, agree with that.
    pub(super) fn bear_out(&self, cells: &Cells, is_mean: bool) -> bool {
        let agrees = |it: &&Comparison| {
            // The total may be out of date, or have subtotals above it.
            let is_huge = it.value.abs() > it.largest().max(0.49 * it.above.sum.abs());
            it.is_sum() || is_huge || (is_mean && it.is_mean())
        };
        let all = Vec::from_iter(self.compare(cells));
        // Among sums, a column of rates may have a mean or a ratio.
        all.iter().any(Comparison::is_large_sum)
            || all.iter().filter(agrees).count() * 2 >= all.len()
            || self.are_in(cells)
    }

    /// Whether a row holds them beyond chance, whatever it is called.
    pub(super) fn are_in(&self, cells: &Cells) -> bool {
        let all = Vec::from_iter(self.compare(cells));
        // The centre of a designed experiment is a mean too, but has no word or gap among its numbers.
        let has_name = all.len() < cells.len() && !Scalar::Number.accepts(cells.get(0));
        let chance: f64 = all.iter().map(Comparison::chance).product();
        all.iter().all(|it| it.above.count > 3.0)
            && (all.iter().filter(|it| it.is_large_sum()).count() * 2 > all.len()
                || (has_name
                    && all.len() > 1
                    && all.iter().all(Comparison::is_mean)
                    && chance < 1e-6))
    }

    fn compare(&self, cells: &Cells) -> impl Iterator<Item = Comparison> {
        self.0.iter().filter_map(|(column, tallies)| {
            let cell = cells.get(*column);
            let readings = Scalar::Number.read(cell);
            let rank = |way: usize| (readings[way].is_some(), tallies[way].count);
            let way = usize::from(rank(1) > rank(0));
            let fraction = cell.split_once(['.', ','][way]).map_or("", |(_, fraction)| fraction);
            let digits = fraction.bytes().take_while(u8::is_ascii_digit);
            let step = digits.fold(if cell.ends_with('%') { 0.01 } else { 1.0 }, |it, _| it / 10.0);
            Some(Comparison { above: tallies[way], value: readings[way]?, step })
        })
    }
}

impl Comparison {
    fn largest(&self) -> f64 {
        self.above.high.max(-self.above.low)
    }

    /// The rows may have been rounded after they were summed, and such errors add as a random walk.
    fn is_sum(&self) -> bool {
        let rounding = (self.step * self.above.count.sqrt()).min(0.01 * self.value.abs());
        (self.value - self.above.sum).abs() <= rounding + 1e-9 * self.value.abs()
    }

    /// Whether it is the sum, and far from anything that one row has.
    fn is_large_sum(&self) -> bool {
        self.value.abs() > 2.0 * self.largest() && self.is_sum()
    }

    fn is_mean(&self) -> bool {
        let error = (self.value - self.above.sum / self.above.count).abs();
        error <= 0.6 * self.step + 1e-9 * self.value.abs()
    }

    /// How often a number with its digits would be the mean by chance.
    fn chance(&self) -> f64 {
        (self.step / (self.above.high - self.above.low)).min(1.0)
    }
}
