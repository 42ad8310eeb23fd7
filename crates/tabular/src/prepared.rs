//! A table made ready for a search, and the test of what the search finds.

use std::mem::discriminant;

use model::{Coding, Input, Kind, Model, Output};
use ndarray::Array2;
use tasks::{Examples, Splits, Targets};

use crate::{
    Column, Error, Note, Problem, Shares, Table, coding, limits, read::UNKNOWN, split::split,
};

/// A table split into three parts and coded.
#[derive(Clone, Debug)]
pub struct Prepared {
    /// Learned from the training rows. Classes are set up for cross-entropy.
    pub coding: Coding,
    /// The coded rows, for [`tasks::Dataset`].
    pub splits: Splits,
    /// What the user should know about the split.
    pub notes: Vec<Note>,
    /// The test rows before coding, one after another, so that a test runs the whole model.
    test_inputs: Vec<f64>,
    test_targets: Vec<f64>,
}

/// How a model did on the test rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Assessment {
    /// The percentage put in the wrong class, or the root mean squared error in the target's
    /// units. NaN if there are no test rows.
    pub error: f64,
    /// Each row's actual and predicted number, or the indices of its classes.
    pub pairs: Vec<(f64, f64)>,
}

impl Prepared {
    /// Splits the rows, with each class or range of the target in proportion, and codes them.
    /// A table from [`Table::read_as`] keeps its coding.
    pub fn new(table: &Table, shares: Shares, seed: u64) -> Result<Self, Error> {
        Self::coded_by(table, shares, seed, table.origin.coding.clone())
    }

    /// As [`new`](Self::new), but with the scaling and the categories of an earlier model, so that
    /// its network computes the same function here. It must have the table's columns and classes.
    pub fn like(table: &Table, shares: Shares, seed: u64, earlier: &Coding) -> Result<Self, Error> {
        let matches = |(column, input): (&Column, &Input)| {
            column.name == input.name
                && discriminant(&column.content) == discriminant(&input.into())
        };
        let has_target = match (&earlier.output, table.target.labels()) {
            (Output::Classes(classes), Some(labels)) => classes.labels == labels,
            (Output::Numbers(quantities), None) => quantities.len() == 1,
            _ => false,
        };
        let has_inputs = table.inputs.len() == earlier.inputs.len()
            && table.inputs.iter().zip(&earlier.inputs).all(matches);
        if !(has_inputs && has_target) {
            return Err(table.locate(Problem::OtherColumns.into()));
        }
        let mut coding = Coding { notation: table.origin.notation.clone(), ..earlier.clone() };
        match &mut coding.output {
            Output::Classes(classes) => classes.name.clone_from(&table.target.name),
            Output::Numbers(quantities) => quantities[0].name.clone_from(&table.target.name),
            Output::Actions(_) => {}
        }
        Self::coded_by(table, shares, seed, Some(coding))
    }

    fn coded_by(
        table: &Table,
        shares: Shares,
        seed: u64,
        given: Option<Coding>,
    ) -> Result<Self, Error> {
        let prepare = || -> Result<Self, Problem> {
            let split = split(table, shares, seed)?;
            let coding = given.unwrap_or_else(|| coding::learn(table, &split.training));
            if coding.width() == 0 {
                return Err(Problem::NoInputs);
            }
            limits::INPUTS.check(coding.width())?;
            limits::VALUES.check(table.rows() * (coding.width() + coding.output.names().len()))?;
            let rows = ModelRows::new(table, &coding);
            let examples = |part: &[usize]| examples(&rows, &coding, part);
            Ok(Self {
                splits: Splits {
                    training: examples(&split.training)?,
                    validation: examples(&split.validation)?,
                    test: examples(&split.test)?,
                },
                coding,
                notes: split.notes.into_iter().map(Note::from).collect(),
                test_inputs: split.test.iter().flat_map(|&row| rows.get(row)).collect(),
                test_targets: split.test.iter().map(|&row| table.target.values[row]).collect(),
            })
        };
        prepare().map_err(|problem| table.locate(problem.into()))
    }

    /// Runs a model with this coding on the test rows.
    pub fn assess(&self, model: &Model) -> Result<Assessment, Error> {
        let (mut predictor, mut pairs) = (model.predictor(), Vec::new());
        let rows = self.test_inputs.chunks(self.coding.inputs.len());
        for (row, &actual) in rows.zip(&self.test_targets) {
            let prediction = predictor.predict(row)?;
            pairs.push((actual, prediction.class.map_or(prediction.values[0], |c| c as f64)));
        }
        let mean =
            |of: fn(&(f64, f64)) -> f64| pairs.iter().map(of).sum::<f64>() / pairs.len() as f64;
        let error = match self.coding.output {
            Output::Classes(_) => {
                mean(|(actual, predicted)| 100.0 * f64::from(actual != predicted))
            }
            _ => mean(|(a, p)| (a - p) * (a - p)).sqrt(),
        };
        Ok(Assessment { error, pairs })
    }
}

/// A table's rows as a model takes them. The coding leaves out rare labels, so its categories have
/// other indices than the table's.
struct ModelRows<'a> {
    table: &'a Table,
    /// For each input, the category of each of its labels.
    categories: Vec<Option<Vec<f64>>>,
}

impl<'a> ModelRows<'a> {
    fn new(table: &'a Table, coding: &Coding) -> Self {
        let categories = |(column, input): (&Column, &Input)| {
            let Kind::Categories(kept) = &input.kind else { return None };
            let index = |label: &String| kept.iter().position(|it| it.label == *label);
            Some(
                column.labels()?.iter().map(|it| index(it).map_or(UNKNOWN, |i| i as f64)).collect(),
            )
        };
        Self {
            table,
            categories: table.inputs.iter().zip(&coding.inputs).map(categories).collect(),
        }
    }

    fn get(&self, row: usize) -> impl Iterator<Item = f64> {
        self.table.inputs.iter().zip(&self.categories).map(move |(column, categories)| {
            match (column.values[row], categories) {
                (code @ 0.0.., Some(categories)) => categories[code as usize],
                (value, _) => value,
            }
        })
    }
}

fn examples(all: &ModelRows, coding: &Coding, rows: &[usize]) -> Result<Examples, Problem> {
    let mut inputs = Array2::zeros((rows.len(), coding.width()));
    let (mut values, mut features) = (Vec::new(), Vec::new());
    for (mut coded, &row) in inputs.outer_iter_mut().zip(rows) {
        values.clear();
        values.extend(all.get(row));
        features.clear();
        coding.encode(&values, &mut features)?;
        coded.assign(&ndarray::aview1(&features));
    }
    let target = |index: usize| all.table.target.values[rows[index]];
    let targets = match &coding.output {
        Output::Classes(classes) => {
            let labels = (0..rows.len()).map(|index| target(index) as usize).collect();
            Targets::Classes { labels, count: classes.labels.len() }
        }
        Output::Numbers(quantities) => {
            let (shift, scale) = (quantities[0].shift, quantities[0].scale);
            let scaled = |(index, _)| ((target(index) - shift) / scale) as f32;
            let bounded = |at| ann_graph::maths::clamp(scaled(at), ann_graph::MAX_VALUE);
            Targets::Numbers(Array2::from_shape_fn((rows.len(), 1), bounded))
        }
        Output::Actions(_) => return Err(Problem::OtherColumns),
    };
    Ok(Examples { inputs, targets })
}
