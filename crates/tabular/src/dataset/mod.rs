//! From a table to a data set: the split of its rows, and their coding.

mod coding;
mod encoding;
mod split;

use std::mem::discriminant;

use ann_graph::Loss;
use columns::{Column, Note, RowPosition};
use model::{Calibration, Coding, Input, InputType, Output, Scaling};
use ndarray::Array2;
use serde::{Deserialize, Serialize};
use tasks::{Dataset, Splits};

pub(crate) use self::{coding::slope, encoding::link_of};
use self::{
    encoding::ModelRows,
    split::{Split, split},
};
use crate::{Error, Shares, Table, dependence::sample, limits};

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
    pub(crate) is_balanced: bool,
    /// The test rows before coding.
    pub(crate) test_inputs: Array2<f64>,
    /// Where they are in their file, if there is one.
    pub(crate) test_places: Vec<RowPosition>,
    /// Each target's standard deviation in the training rows.
    pub(crate) deviations: Vec<f64>,
    /// Each input's values in some of the rows that are learned from, in no order.
    pub(crate) sample: Vec<Vec<f64>>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Part {
    /// A column for each target, with its numbers or the indices of its classes.
    pub(crate) actual: Array2<f64>,
    /// How much the user says that each row counts.
    pub(crate) weights: Vec<f64>,
    /// How much it counts in training, where classes may be balanced and outliers count nothing.
    pub(crate) training_weights: Vec<f64>,
    /// Each row's time, if the rows are split by one.
    pub(crate) times: Vec<f64>,
    /// Rows that share this number are not independent.
    pub(crate) clusters: Vec<usize>,
}

impl Prepared {
    /// Splits the rows and codes them. A table from [`Table::read_as`] keeps its coding.
    pub fn new(table: &Table, shares: Shares, seed: u64) -> Result<Self, Error> {
        Self::coded(table, shares, seed, |split| match &table.origin.coding {
            Some(stored) => Ok(stored.clone()),
            None => with_positive(coding::screen(table, split)?, table, split),
        })
    }

    /// As [`new`](Self::new), but with the scaling and the categories of an earlier model, so that
    /// its network computes the same function here. It must have the table's columns and classes.
    pub fn like(table: &Table, shares: Shares, seed: u64, earlier: &Coding) -> Result<Self, Error> {
        let matches = |(column, input): (&Column, &Input)| {
            column.name == input.name
                && discriminant(&column.content) == discriminant(&input.into())
        };
        let has_inputs = table.inputs.len() == earlier.inputs.len()
            && table.inputs.iter().zip(&earlier.inputs).all(matches);
        let mut coding = earlier.clone();
        let mut prepared = Self::coded(table, shares, seed, |split| {
            let split = &split.without(&coding::screen(table, split)?.notation.split.outliers);
            let learned = split.learned();
            match (&mut coding.output, table.classes()) {
                (Output::Classes(classes), Some(labels))
                    if has_inputs && classes.labels == labels =>
                {
                    classes.name.clone_from(&table.targets[0].name);
                }
                (Output::Numbers(all), None) if has_inputs && all.len() == table.targets.len() => {
                    for (quantity, target) in all.iter_mut().zip(&table.targets) {
                        quantity.name.clone_from(&target.name);
                        quantity.calibration = Calibration::default();
                        quantity.seen = target.range(&learned);
                        let [lowest, _] = quantity.seen.unwrap_or_default();
                        quantity.floor = quantity.floor.filter(|&floor| floor <= lowest);
                        if quantity.log_offset.is_some_and(|offset| lowest + offset <= 0.0) {
                            return Err(Error::BelowLogarithm(target.name.clone()));
                        }
                    }
                }
                _ => return Err(Error::OtherColumns),
            }
            for (at, (input, column)) in coding.inputs.iter_mut().zip(&table.inputs).enumerate() {
                let (InputType::Number(scaling)
                | InputType::Date(scaling)
                | InputType::Time(scaling)) = &mut input.kind
                else {
                    continue;
                };
                (input.seen, input.sentinels) = (column.range(&learned), column.sentinels.clone());
                // A trend is held from the end of these rows, and not of the earlier model's.
                if coding::is_time(table, split, at) {
                    scaling.range = input.seen.or(scaling.range);
                }
            }
            coding.notation = coding::notation(table, split, &coding.inputs, &coding.output);
            with_positive(coding, table, split)
        })?;
        let time = prepared.coding.notation.split.time.as_ref();
        let seen = earlier.inputs.iter().find(|it| Some(&it.name) == time).and_then(|it| it.seen);
        if seen.is_some_and(|[_, last]| prepared.parts[2].times.iter().any(|&it| it <= last)) {
            let text = "The starting model has learned times that test it here, so the scores may be too good.";
            prepared.notes.push(text.to_owned().into());
        }
        Ok(prepared)
    }

    fn coded(
        table: &Table,
        shares: Shares,
        seed: u64,
        code: impl FnOnce(&Split) -> Result<Coding, Error>,
    ) -> Result<Self, Error> {
        let prepare = || -> Result<Self, Error> {
            let split = split(table, shares, seed)?;
            let coding = code(&split)?;
            let outliers = &coding.notation.split.outliers;
            let clean = split.without(outliers);
            if coding.width() == 0 {
                return Err(Error::NoInputs);
            }
            limits::INPUTS.check(coding.width())?;
            limits::VALUES.check(table.rows() * (coding.width() + coding.output.names().len()))?;
            let (rows, learned) = (ModelRows::new(table, &coding.inputs), clean.learned());
            let examples = |part: usize| rows.examples(&coding, &table.targets, &split.parts[part]);
            let (test, balance) = (&split.parts[2], class_weights(table, &learned));
            let test_inputs =
                ndarray::Array1::from_iter(test.iter().flat_map(|&row| rows.get(row)));
            Ok(Self {
                splits: Splits {
                    training: examples(0)?,
                    validation: examples(1)?,
                    test: examples(2)?,
                },
                is_balanced: table.modelling.balance,
                parts: [0, 1, 2].map(|part| Part::of(table, &split, part, &balance, outliers)),
                test_inputs: test_inputs
                    .into_shape_with_order((test.len(), coding.inputs.len()))
                    .unwrap_or_default(),
                test_places: test
                    .iter()
                    .filter_map(|&row| table.origin.places.get(row).copied())
                    .collect(),
                deviations: table
                    .targets
                    .iter()
                    .map(|it| Scaling::standardising(&it.sorted(&clean.parts[0])).scale)
                    .collect(),
                sample: rows.columns(&sample(&learned, SAMPLE_ROWS)),
                notes: split
                    .notes
                    .iter()
                    .cloned()
                    .chain(balance_note(table))
                    .chain(coding::notes(&coding))
                    .chain(coding::outliers(table, &coding))
                    .collect(),
                coding,
            })
        };
        prepare().map_err(|error| table.locate(error))
    }

    /// The task for a search. Under squared error, classes get scores in place of probabilities.
    pub fn dataset(&mut self, loss: Loss) -> Result<Dataset, Error> {
        if let Output::Classes(classes) = &mut self.coding.output {
            classes.softmax = loss == Loss::CrossEntropy;
        }
        // This finds a threshold that cannot be used, before any time is spent.
        self.model_of(&self.blank()?)?;
        let dataset = Dataset::new(&self.splits, loss)?.with_columns(self.coding.columns())?;
        let dataset =
            dataset.with_design_effect(self.coding.notation.split.redundancy.unwrap_or(1.0));
        Ok(dataset.with_weights(self.parts.each_ref().map(|part| &part.training_weights[..]))?)
    }
}

impl Part {
    fn of(table: &Table, split: &Split, part: usize, balance: &[f64], outliers: &[usize]) -> Self {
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
            training_weights: rows.iter().map(|&row| trusted(row) * of_class(row)).collect(),
            times: split
                .time
                .iter()
                .flat_map(|&at| rows.iter().map(move |&row| table.inputs[at].values[row]))
                .collect(),
            clusters: rows.iter().map(|&row| split.clusters[row]).collect(),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.weights.len()
    }
}

fn with_positive(mut coding: Coding, table: &Table, split: &Split) -> Result<Coding, Error> {
    coding::choose_positive(table, &split.learned(), &mut coding.output).map(|()| coding)
}

/// What makes each class count the same, or nothing if they are not to be balanced.
fn class_weights(table: &Table, rows: &[usize]) -> Vec<f64> {
    let Some(labels) = table.classes().filter(|_| table.modelling.balance) else {
        return Vec::new();
    };
    let mut totals = vec![0.0; labels.len()];
    rows.iter().for_each(|&row| totals[table.targets[0].values[row] as usize] += table.weight(row));
    let even = totals.iter().sum::<f64>() / labels.len() as f64;
    totals.into_iter().map(|total| if total > 0.0 { even / total } else { 1.0 }).collect()
}

fn balance_note(table: &Table) -> Option<Note> {
    let text =
        "The classes are balanced, so the probabilities are those of equally common classes.";
    table.modelling.balance.then(|| text.to_owned().into())
}
