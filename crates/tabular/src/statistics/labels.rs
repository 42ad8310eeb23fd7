//! What it means when rows share one of many values: a category, or one thing measured again.

use std::{cell::OnceCell, ptr, slice};

use columns::Column;

use super::{
    Likeness, OTHERS, Smoother, information, is_fine_grained, residuals, responses, sample,
    sample_with_pairs,
};

/// From this correlation within a label on, the scores lean on knowing the label, and whole numbers may be codes.
const LARGE_EFFECT: f64 = 0.3;
/// From here on the label all but gives the class away.
const DECIDES: f64 = 0.9;
/// The nats by which inputs make up a fingerprint, and the most that one counts for, since one alone
/// may be the label over again, as a month's number is. Only three count, since inputs overlap.
const FINGERPRINT: f64 = 2.0;
const MOST_OF_ONE: f64 = 1.5;

/// How the rows of one label are related.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Relation {
    /// They are no more alike than any others, or the values are a quantity.
    None,
    /// Their targets are alike, as a shop's sales are.
    Category,
    /// They are one thing over again, as a patient's visits are.
    Group,
}

/// Rows that share a value, and rows with neighbouring values, as indices into `rows`.
struct Pairs {
    same: Vec<(usize, usize)>,
    adjacent: Vec<(usize, usize)>,
}

impl Pairs {
    fn of(column: &Column, rows: &[usize]) -> Self {
        // Shuffled, or the rows of a pair would often be neighbours in the file too.
        let mut places = sample(&Vec::from_iter(0..rows.len()), rows.len());
        let value = |place: &usize| column.values[rows[*place]];
        places.retain(|it| !value(it).is_nan());
        places.sort_by(|a, b| value(a).total_cmp(&value(b)));
        let sets = Vec::from_iter(places.chunk_by(|a, b| value(a) == value(b)));
        let same = sets.iter().flat_map(|set| set.windows(2).map(|pair| (pair[0], pair[1])));
        let adjacent = sets
            .windows(2)
            .flat_map(|two| two[0][1..].iter().copied().zip(two[1].iter().copied().cycle()));
        Self { same: same.collect(), adjacent: adjacent.collect() }
    }
}

/// Kish's design effect, `1 + (m − 1)·ρ`: how many rows of a group are worth one independent row.
/// Here `m` is the size of a typical row's group, and `ρ` the correlation within a group of what
/// the inputs leave unexplained. Counted in full, a patient's own noise would look like a law.
pub(crate) fn design_effect(
    group: &Column,
    inputs: &[Column],
    targets: &[Column],
    rows: &[usize],
) -> f64 {
    let some = sample_with_pairs(rows);
    let known = Vec::from_iter(inputs.iter().take(OTHERS).map(|it| Smoother::stiff(it, &some)));
    let rest = responses(targets, &some, &Vec::from_iter(&known));
    let correlation = Likeness::of(&rest, Pairs::of(group, &some).same.into_iter()).correlation;
    let groups = group.sorted(rows);
    let pairs: usize = groups.chunk_by(|a, b| a == b).map(|it| it.len() * (it.len() - 1)).sum();
    1.0 + pairs as f64 / rows.len() as f64 * correlation.clamp(0.0, 1.0)
}

/// Finds how each of a table's columns relates its rows.
pub(crate) struct Relations<'a> {
    targets: &'a [Column],
    rows: &'a [usize],
    responses: Vec<Vec<f64>>,
    /// The inputs that could make up a fingerprint, and what the target leaves of each.
    inputs: Vec<(&'a Column, OnceCell<Vec<f64>>)>,
}

impl<'a> Relations<'a> {
    pub(crate) fn new(
        inputs: impl Iterator<Item = &'a Column>,
        targets: &'a [Column],
        rows: &'a [usize],
    ) -> Self {
        let inputs =
            inputs.filter(|it| is_fine_grained(it)).take(OTHERS).map(|it| (it, OnceCell::new()));
        Self { targets, rows, responses: responses(targets, rows, &[]), inputs: inputs.collect() }
    }

    /// For a column of labels or whole numbers.
    pub(crate) fn of(&self, column: &Column) -> Relation {
        let Pairs { same, adjacent } = Pairs::of(column, self.rows);
        let likeness = |series: &[_], pairs: &[_]| Likeness::of(series, pairs.iter().copied());
        let effect = likeness(&self.responses, &same).beyond_chance();
        // Next to a quantity's value the target is much the same. Next to a code it is anything.
        let is_quantity = || likeness(&self.responses, &adjacent).correlation > effect / 2.0;
        if effect < LARGE_EFFECT || (column.labels().is_none() && is_quantity()) {
            return Relation::None;
        }
        // Inputs that merely follow the target identify nothing.
        let target = Smoother::stiff(&self.targets[0], self.rows);
        let nats = |(input, series): &(&Column, OnceCell<_>)| {
            let series = series.get_or_init(|| residuals(input, self.rows, &[&target]));
            information(likeness(slice::from_ref(series), &same).beyond_chance()).min(MOST_OF_ONE)
        };
        let mut nats =
            Vec::from_iter(self.inputs.iter().filter(|it| !ptr::eq(it.0, column)).map(nats));
        nats.sort_unstable_by(|a, b| b.total_cmp(a));
        let decides = self.targets[0].labels().is_some() && effect >= DECIDES && !nats.is_empty();
        match decides || nats.iter().take(3).sum::<f64>() >= FINGERPRINT {
            true => Relation::Group,
            false => Relation::Category,
        }
    }
}
