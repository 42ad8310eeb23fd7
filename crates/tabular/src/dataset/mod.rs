//! From a table to a data set: the split of its rows, and their coding.

mod aims;
mod coding;
mod encoding;
mod notes;
mod outliers;
mod split;

use ann_graph::{Activation, Loss, Network};
use columns::{Column, Note, RowPosition};
use model::{Coding, Mode, Model, Output, Scaling};
use ndarray::Array2;
use serde::{Deserialize, Serialize};
use tasks::{Dataset, Splits};

use self::{
    coding::CrossFitted,
    encoding::{ModelRows, has_link},
    split::{Split, split},
};
pub(crate) use self::{
    coding::{Ranges, cover},
    encoding::link_of,
};
use crate::{
    Error, Shares, limits,
    statistics::sample,
    table::{Table, Target},
};

/// The rows that a model is explained on.
const SAMPLE_ROWS: usize = 1024;

/// One of the three parts of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Portion {
    /// The rows that weights are trained on.
    Training,
    /// The rows that help to choose the winner, and then train it too.
    Validation,
    /// The rows that decide nothing.
    Test,
}

impl Portion {
    /// What it is called, as in "the test rows".
    pub fn name(self) -> &'static str {
        ["training", "validation", "test"][self as usize]
    }
}

/// A table split into three parts and coded.
#[derive(Clone, Debug)]
pub struct Prepared {
    /// Learned without the test rows. Classes are set up for cross-entropy.
    pub coding: Coding,
    /// The coded rows.
    pub splits: Splits,
    /// What the user should know about the split and the coding.
    pub notes: Vec<Note>,
    /// The targets in the user's units, the weights, the times and the groups of each part.
    pub(crate) parts: [Part; 3],
    pub(crate) loss: Loss,
    pub(crate) is_balanced: bool,
    /// For each column, whether predictions must rise or fall with it.
    pub(crate) directions: Vec<i8>,
    /// The test rows before coding.
    pub(crate) test_inputs: Array2<f64>,
    /// Where they are in their file, if there is one.
    pub(crate) test_places: Vec<RowPosition>,
    /// Each target's standard deviation in the training rows.
    pub(crate) deviations: Vec<f64>,
    /// Each input's values in some of the rows that are learned from, in no order.
    pub(crate) sample: Vec<Vec<f64>>,
    /// If the test rows are to be learned in the end: the table all of whose rows train, with those
    /// last, and the ranges that they have widened.
    pub(crate) whole: Option<(Box<Prepared>, Ranges)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Part {
    /// A column for each target, with its numbers or the indices of its classes.
    pub(crate) actual: Array2<f64>,
    /// How much the user says that each row counts.
    pub(crate) weights: Vec<f64>,
    /// How much it counts in training, where classes may be balanced and outliers count nothing.
    pub(crate) training_weights: Vec<f64>,
    /// Each row's exposure, which is 1 unless counts have one.
    pub(crate) exposures: Vec<f64>,
    /// Each row's time, if the rows are split by one.
    pub(crate) times: Vec<f64>,
    /// Rows that share this number are not independent.
    pub(crate) clusters: Vec<usize>,
}

impl Prepared {
    /// Splits the rows and codes them. A table from [`Table::read_as`] keeps its coding.
    pub fn new(table: &Table, shares: Shares, seed: u64) -> Result<Self, Error> {
        Self::coded(table, shares, seed, |split| coding::learn(table, split))
    }

    /// As [`new`](Self::new), but with the scaling and the categories of an earlier model, so that
    /// its network computes the same function here. It must have the table's columns and classes.
    pub fn like(table: &Table, shares: Shares, seed: u64, earlier: &Coding) -> Result<Self, Error> {
        let mut prepared =
            Self::coded(table, shares, seed, |it| coding::adopt(table, it, earlier))?;
        let seen = prepared.time().and_then(|at| earlier.inputs.get(at)?.seen);
        if seen.is_some_and(|[_, last]| prepared.parts[2].times.iter().any(|&it| it <= last)) {
            let text = "The starting model has learned times that test it here, so the scores may be too good.";
            prepared.notes.push(Note::new(text, []));
        }
        Ok(prepared)
    }

    fn coded(
        table: &Table,
        shares: Shares,
        seed: u64,
        code: impl Fn(&Split) -> Result<Coding, Error>,
    ) -> Result<Self, Error> {
        let prepare = || {
            table.check_aims()?;
            let split = split(table, shares, seed)?;
            let stored = table.origin.coding.clone();
            let coding = stored.map_or_else(|| outliers::screen(table, &split, code), Ok)?;
            if coding.width() == 0 {
                return Err(Error::NoInputs);
            }
            limits::INPUTS.check(coding.width())?;
            limits::VALUES.check(table.rows() * (coding.width() + coding.output.names().len()))?;
            let learned = split.without(&coding.notation.split.outliers).learned();
            let folds = &CrossFitted::new(table, &coding, &learned);
            let whole = coding
                .notation
                .split
                .learns_latest
                .then(|| Self::whole(table, &split, &coding, folds));
            Ok(Self { whole: whole.transpose()?, ..Self::of(table, &split, coding, folds)? })
        };
        prepare().map_err(|error| table.locate(error))
    }

    fn of(
        table: &Table,
        split: &Split,
        coding: Coding,
        folds: &CrossFitted,
    ) -> Result<Self, Error> {
        let outliers = &coding.notation.split.outliers;
        let (clean, rows) = (split.without(outliers), ModelRows::new(table, &coding.inputs));
        let [training, validation, test] = split.parts.each_ref().map(|part| {
            let mut examples = rows.examples(&coding, part)?;
            folds.replace(&mut examples.inputs, part);
            Ok::<_, Error>(examples)
        });
        let splits = Splits { training: training?, validation: validation?, test: test? };
        let (test, balance) = (&split.parts[2], class_weights(table, &clean.learned()));
        let deviation = |it: &Column| Scaling::standardising(&it.sorted(&clean.parts[0])).scale;
        Ok(Self {
            notes: [split.notes.clone(), notes::of(table, &coding)].concat(),
            parts: [0, 1, 2].map(|part| Part::of(table, split, part, &balance, &coding)),
            loss: own_loss(&coding).unwrap_or(splits.suitable_loss()),
            directions: table.directions()?,
            is_balanced: table.modelling.balance,
            test_inputs: Array2::from_shape_fn(
                (test.len(), coding.inputs.len()),
                |(index, input)| rows.value(test[index], input),
            ),
            test_places: test
                .iter()
                .filter_map(|&row| table.origin.places.get(row).copied())
                .collect(),
            deviations: table.targets.iter().map(deviation).collect(),
            sample: rows.columns(&sample(&clean.learned(), SAMPLE_ROWS)),
            whole: None,
            splits,
            coding,
        })
    }

    fn whole(
        table: &Table,
        split: &Split,
        coding: &Coding,
        folds: &CrossFitted,
    ) -> Result<(Box<Self>, Ranges), Error> {
        let mut all =
            Split { parts: [split.parts.concat(), Vec::new(), Vec::new()], ..split.clone() };
        let ranges = coding::changed_ranges(
            table,
            &all.without(&coding.notation.split.outliers).parts[0],
            coding,
        );
        // A later row may lie below all that a logarithm takes.
        for (quantity, target) in coding.output.quantities().iter().zip(&table.targets) {
            all.parts[0].retain(|&row| has_link(quantity, target.values[row]));
        }
        Ok((Box::new(Self::of(table, &all, cover(coding, &ranges), folds)?), ranges))
    }

    /// The task for a search. Under squared error, classes get scores in place of probabilities. Counts
    /// and quantiles keep the loss that they were asked for with.
    pub fn dataset(&mut self, loss: Loss) -> Result<Dataset, Error> {
        self.set_loss(own_loss(&self.coding).unwrap_or(loss));
        // This finds a threshold that cannot be used, before any time is spent.
        self.model_of(&self.blank()?)?;
        self.task(&self.splits)
    }

    /// The loss of its task.
    pub fn loss(&self) -> Loss {
        self.loss
    }

    /// Whether predictions must rise or fall with any column.
    pub fn is_monotone(&self) -> bool {
        self.directions.iter().any(|&it| it != 0)
    }

    fn set_loss(&mut self, loss: Loss) {
        self.loss = loss;
        if let Output::Classes(classes) = &mut self.coding.output {
            classes.softmax = loss == Loss::CrossEntropy;
        }
        if let Some((whole, _)) = &mut self.whole {
            whole.set_loss(loss);
        }
    }

    /// The task of these coded rows, which are the table's own or a variant of them.
    pub(crate) fn task(&self, splits: &Splits) -> Result<Dataset, Error> {
        let dataset = Dataset::new(splits, self.loss)?.with_columns(self.coding.columns())?;
        let dataset =
            dataset.with_design_effect(self.coding.notation.split.redundancy.unwrap_or(1.0));
        let dataset = dataset.with_directions(aims::of_features(&self.directions, &self.coding));
        Ok(dataset.with_weights(self.parts.each_ref().map(|part| &part.training_weights[..]))?)
    }

    /// The index of the input by which the latest rows are held back.
    pub(crate) fn time(&self) -> Option<usize> {
        let Coding { inputs, notation, .. } = &self.coding;
        inputs.iter().position(|it| notation.split.time.as_ref() == Some(&it.name))
    }

    /// A network without edges.
    pub(crate) fn blank(&self) -> Result<Network, Error> {
        Ok(Network::new(self.coding.width(), self.coding.output.names().len(), Activation::Linear)?)
    }

    pub(crate) fn model_of(&self, network: &Network) -> Result<Model, Error> {
        Ok(Model::new(network, self.coding.clone(), Mode::Settle)?)
    }
}

impl Part {
    fn of(table: &Table, split: &Split, part: usize, balance: &[f64], coding: &Coding) -> Self {
        let (outliers, exposure) =
            (&coding.notation.split.outliers, |row| table.exposure_of(&coding.output, row));
        let (rows, targets) = (&split.parts[part], &table.targets);
        let actual = |(index, target): (usize, usize)| targets[target].values[rows[index]];
        let of_class = |row: usize| balance.get(targets[0].values[row] as usize).unwrap_or(&1.0);
        let trusted =
            |row: usize| table.weight(row) * f64::from(outliers.binary_search(&row).is_err());
        // A test row counts in the scores whatever it holds.
        let weight = |&row: &usize| if part == 2 { table.weight(row) } else { trusted(row) };
        Self {
            actual: Array2::from_shape_fn((rows.len(), targets.len()), actual),
            weights: rows.iter().map(weight).collect(),
            training_weights: rows
                .iter()
                .map(|&row| trusted(row) * of_class(row) * exposure(row))
                .collect(),
            exposures: rows.iter().copied().map(exposure).collect(),
            times: split.time.map(|at| table.inputs[at].at(rows)).unwrap_or_default(),
            clusters: rows.iter().map(|&row| split.clusters[row]).collect(),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.weights.len()
    }
}

/// That of counts or of a quantile.
pub(crate) fn own_loss(coding: &Coding) -> Option<Loss> {
    let first = coding.output.quantities().first()?;
    let of_quantile = first.quantile.map(|level| Loss::Quantile((level * 1e4).round() as u16));
    of_quantile.or(first.poisson.then_some(Loss::Poisson))
}

/// What makes each class count the same, or nothing if they are not to be balanced.
fn class_weights(table: &Table, rows: &[usize]) -> Vec<f64> {
    let (Target::Classes(labels), true) = (table.target(), table.modelling.balance) else {
        return Vec::new();
    };
    let mut totals = vec![0.0; labels.len()];
    rows.iter().for_each(|&row| totals[table.targets[0].values[row] as usize] += table.weight(row));
    let even = totals.iter().sum::<f64>() / labels.len() as f64;
    totals.into_iter().map(|total| if total > 0.0 { even / total } else { 1.0 }).collect()
}
