//! A look-up table for each column of many categories: a target encoding, by random effects.
//!
//! A category's effect is its mean residual beside a linear model of the other columns, shrunken by
//! empirical Bayes. A row that is learned from gets the effect without its own fold, since a network
//! would otherwise trust the table for having seen the answer.

use model::{Coding, Input, InputType};
use ndarray::Array2;

use super::{pilot::Pilot, pilot_rows, responses};
use crate::{
    Table,
    dataset::encoding::ModelRows,
    statistics::{RESPONSES, dot, mean},
};

impl Table {
    /// A table has an effect for each class or target, and with many those would be no fewer than flags.
    pub(super) fn can_look_up(&self) -> bool {
        !self.origin.has_only_flags
            && self.targets[0].labels().map_or(self.targets.len(), <[String]>::len) <= RESPONSES
    }
}

const FOLDS: usize = 10;
/// How often the linear model and the effects are fitted in turn.
const SWEEPS: usize = 3;

/// One column's effects on one response.
#[derive(Clone, Default)]
struct Effects {
    of_categories: Vec<f64>,
    /// For each row, with and without its own fold.
    of_rows: Vec<f64>,
    cross_fitted: Vec<f64>,
}

impl Effects {
    fn fit(codes: &[f64], count: usize, residuals: &[f64]) -> Self {
        let category = |row: usize| Some(codes[row]).filter(|&it| it >= 0.0).map(|it| it as usize);
        let (rows, centre) = (0..codes.len(), mean(residuals.iter().copied()));
        // For each category, the rows and the sum of each fold, and last those of all.
        let mut sums = vec![[[0.0; 2]; FOLDS + 1]; count];
        let mut squares = 0.0;
        for (row, at) in rows.clone().filter_map(|row| Some((row, category(row)?))) {
            let residual = residuals[row] - centre;
            for part in [row % FOLDS, FOLDS] {
                sums[at][part] = [sums[at][part][0] + 1.0, sums[at][part][1] + residual];
            }
            squares += residual * residual;
        }
        // A one-way analysis of variance gives the variances within and between categories.
        let seen = || sums.iter().map(|it| it[FOLDS]).filter(|it| it[0] > 0.0);
        let (listed, groups) = (seen().map(|it| it[0]).sum::<f64>(), seen().count() as f64);
        let explained: f64 = seen().map(|[rows, sum]| sum * sum / rows).sum();
        let within = (squares - explained).max(1e-12) / (listed - groups).max(1.0);
        let ridge = within * listed.max(1.0) / (explained - groups * within).max(0.0);

        let effect = |[rows, sum]: [f64; 2]| sum / (rows + ridge);
        let of_categories = Vec::from_iter(sums.iter().map(|it| effect(it[FOLDS])));
        let without = |row: usize, at: usize| {
            effect([0, 1].map(|part| sums[at][FOLDS][part] - sums[at][row % FOLDS][part]))
        };
        Self {
            of_rows: rows
                .clone()
                .map(|row| category(row).map_or(0.0, |at| of_categories[at]))
                .collect(),
            cross_fitted: rows
                .map(|row| category(row).map_or(0.0, |at| without(row, at)))
                .collect(),
            of_categories,
        }
    }

    /// The function that standardises an effect.
    fn scaled(&self) -> impl Fn(f64) -> f32 {
        let size = (dot(&self.of_rows, &self.of_rows) / self.of_rows.len() as f64).sqrt();
        move |effect| if size > 0.0 { (effect / size) as f32 } else { 0.0 }
    }
}

/// For each input that is looked up, its index and its effects on each response.
fn fit(table: &Table, coding: &Coding, rows: &[usize]) -> Vec<(usize, Vec<Effects>)> {
    let looked_up =
        Vec::from_iter((0..coding.inputs.len()).filter(|&at| coding.inputs[at].is_looked_up()));
    if looked_up.is_empty() {
        return Vec::new();
    }
    let columns = ModelRows::new(table, &coding.inputs).columns(rows);
    let mut others = coding.inputs.clone();
    looked_up.iter().for_each(|&at| others[at].kind = InputType::Categories(Vec::new()));
    let mut responses = responses(table, &coding.output, rows);
    responses.truncate(if table.targets[0].labels().is_some_and(|it| it.len() == 2) {
        1
    } else {
        usize::MAX
    });

    let some = pilot_rows(
        &Vec::from_iter(0..rows.len()),
        others.iter().map(|it| it.feature_aspects().len()).sum(),
    );
    let sampled = |all: &[Vec<f64>]| {
        Vec::from_iter(all.iter().map(|it| Vec::from_iter(some.iter().map(|&at| it[at]))))
    };
    let none = Effects { of_rows: vec![0.0; rows.len()], ..Effects::default() };
    let mut all =
        Vec::from_iter(looked_up.iter().map(|&at| (at, vec![none.clone(); responses.len()])));
    let add = |to: &mut [f64], sign: f64, it: &Effects| {
        to.iter_mut().zip(&it.of_rows).for_each(|(sum, effect)| *sum += sign * effect);
    };
    for _ in 0..SWEEPS {
        let mut rest = responses.clone();
        for (_, effects) in &all {
            rest.iter_mut().zip(effects).for_each(|(rest, it)| add(rest, -1.0, it));
        }
        Pilot::fit(&others, &sampled(&columns), sampled(&rest))
            .subtract(&others, &columns, &mut rest);
        for (at, effects) in &mut all {
            for (rest, it) in rest.iter_mut().zip(effects) {
                add(rest, 1.0, it);
                *it = Effects::fit(&columns[*at], categories(&coding.inputs[*at]), rest);
                add(rest, -1.0, it);
            }
        }
    }
    all
}

fn categories(input: &Input) -> usize {
    if let InputType::Categories(all) = &input.kind { all.len() } else { 0 }
}

fn store(effects: &[Effects], input: &mut Input) {
    let InputType::Categories(all) = &mut input.kind else { return };
    all.iter_mut().for_each(|it| it.effects.clear());
    for own in effects {
        let scaled = own.scaled();
        all.iter_mut()
            .zip(&own.of_categories)
            .for_each(|(it, &effect)| it.effects.push(scaled(effect)));
    }
}

/// Fills the tables from these rows.
pub(super) fn learn(table: &Table, coding: &mut Coding, rows: &[usize]) {
    for (at, effects) in fit(table, coding, rows) {
        store(&effects, &mut coding.inputs[at]);
    }
}

/// The network's inputs that differ from the model's in rows that a table was learned from.
pub(in crate::dataset) struct CrossFitted {
    /// For each row of the table, its place among those.
    places: Vec<Option<usize>>,
    features: Vec<(usize, Vec<f32>)>,
}

impl CrossFitted {
    /// A table that was learned from other rows than these stays as it is.
    pub(in crate::dataset) fn new(table: &Table, coding: &Coding, rows: &[usize]) -> Self {
        let (columns, mut features, mut places) =
            (coding.columns(), Vec::new(), vec![None; table.rows()]);
        for (at, effects) in fit(table, coding, rows) {
            let mut refitted = coding.inputs[at].clone();
            store(&effects, &mut refitted);
            let values =
                effects.iter().map(|it| it.cross_fitted.iter().copied().map(it.scaled()).collect());
            if refitted == coding.inputs[at] {
                features.extend((columns.partition_point(|&it| it < at)..).zip(values));
            }
        }
        rows.iter().enumerate().for_each(|(place, &row)| places[row] = Some(place));
        Self { places, features }
    }

    pub(in crate::dataset) fn replace(&self, inputs: &mut Array2<f32>, rows: &[usize]) {
        for (feature, values) in &self.features {
            for (cell, &row) in inputs.column_mut(*feature).iter_mut().zip(rows) {
                *cell = self.places[row].map_or(*cell, |place| values[place]);
            }
        }
    }
}
