//! A model's predictions for one part of a table, beside the truth.

use ann_graph::Loss;
use columns::RowPosition;
use model::{Output, Prediction};
use ndarray::{Array2, ArrayView1};

use crate::{
    Error, Portion, Prepared,
    dataset::Part,
    predict::{escape_formula, headings, texts, unwritten},
    statistics::mean,
};

pub(super) struct Predictions<'a> {
    prepared: &'a Prepared,
    pub(super) part: &'a Part,
    pub(super) output: &'a Output,
    /// The network's, before they are decoded.
    pub(super) outputs: Array2<f32>,
    /// Each row's numbers, probabilities or scores.
    pub(super) values: Array2<f64>,
    /// Each row's predicted class, if there are classes.
    pub(super) classes: Vec<usize>,
}

impl<'a> Predictions<'a> {
    /// With no row set yet.
    pub(super) fn new(prepared: &'a Prepared, portion: Portion, outputs: Array2<f32>) -> Self {
        let (part, output) = (&prepared.parts[portion as usize], &prepared.coding.output);
        let values = Array2::zeros((part.len(), output.names().len()));
        Self { prepared, part, output, outputs, values, classes: Vec::new() }
    }

    /// Rows are set in their order.
    pub(super) fn set(&mut self, row: usize, prediction: Prediction) {
        self.classes.extend(prediction.class);
        self.values.row_mut(row).assign(&ndarray::aview1(prediction.values));
    }

    pub(super) fn test_inputs(&self, row: usize) -> &[f64] {
        row_of(&self.prepared.test_inputs, row)
    }

    pub(super) fn actual_class(&self, row: usize) -> usize {
        self.part.actual[[row, 0]] as usize
    }

    /// The mean of a figure of each row, by the user's weights.
    pub(super) fn mean(&self, figure: impl Fn(usize) -> f64) -> f64 {
        let weights = &self.part.weights;
        let total: f64 = weights.iter().enumerate().map(|(row, weight)| weight * figure(row)).sum();
        total / weights.iter().sum::<f64>()
    }

    /// The percentage of wrong classes, or the RMSE.
    pub(super) fn headline(&self) -> f64 {
        match self.output {
            Output::Classes(_) => self.mean(|row| 100.0 * f64::from(self.is_wrong(row))),
            Output::Numbers(_) | Output::Actions(_) => match self.values.ncols() {
                1 => self.mean(|row| self.miss(row, 0) * self.miss(row, 0)).sqrt(),
                count => {
                    self.mean(|row| mean((0..count).map(|at| self.standard_square(row, at)))).sqrt()
                }
            },
        }
    }

    /// How many of the rows are outliers, and the RMSE of one target on the others.
    pub(super) fn without_outliers(&self) -> Option<(usize, f64)> {
        let is_outlier = |row: usize| {
            self.part.training_weights[row] == 0.0
                && self.part.weights[row] * self.part.exposures[row] > 0.0
        };
        let count = (0..self.part.len()).filter(|&row| is_outlier(row)).count();
        let squares =
            |row| if is_outlier(row) { 0.0 } else { self.miss(row, 0) * self.miss(row, 0) };
        (count > 0 && self.values.ncols() == 1).then(|| {
            (count, (self.mean(squares) / self.mean(|row| (!is_outlier(row)).into())).sqrt())
        })
    }

    /// A row's log loss, whether it is wrong if there are no probabilities, or the mean of its
    /// targets' losses, each in units of its deviation.
    pub(super) fn loss(&self, row: usize) -> f64 {
        match (self.prepared.loss, self.output) {
            (Loss::CrossEntropy, _) => {
                -libm::log(self.values[[row, self.actual_class(row)]].max(f64::EPSILON))
            }
            (_, Output::Classes(_)) => self.is_wrong(row).into(),
            (loss, Output::Numbers(_) | Output::Actions(_)) => {
                mean(self.prepared.deviations.iter().enumerate().map(|(at, unit)| match loss {
                    Loss::Poisson => self.deviance(row, at),
                    Loss::Quantile(_) => self.pinball(row, at) / unit,
                    _ => self.standard_square(row, at),
                }))
            }
        }
    }

    fn standard_square(&self, row: usize, target: usize) -> f64 {
        let miss = self.miss(row, target) / self.prepared.deviations[target];
        miss * miss
    }

    pub(super) fn deviance(&self, row: usize, target: usize) -> f64 {
        let (actual, mean) =
            (self.part.actual[[row, target]], self.values[[row, target]].max(1e-30));
        2.0 * (actual * libm::log(actual.max(1e-30) / mean) + mean - actual)
    }

    pub(super) fn pinball(&self, row: usize, target: usize) -> f64 {
        let miss = self.miss(row, target);
        miss * (self.prepared.loss.quantile().unwrap_or(0.5) - f64::from(miss < 0.0))
    }

    /// The actual number minus the predicted one.
    pub(super) fn miss(&self, row: usize, target: usize) -> f64 {
        self.part.actual[[row, target]] - self.values[[row, target]]
    }

    fn is_wrong(&self, row: usize) -> bool {
        self.classes[row] != self.actual_class(row)
    }

    /// For the test rows, the columns of `predict`, after each row's number and line and what is true.
    pub(super) fn to_csv(&self) -> Result<Vec<u8>, Error> {
        let (mut bytes, names) = (Vec::new(), self.output.names());
        let mut writer = csv::Writer::from_writer(&mut bytes);
        let mut header = vec!["row".to_owned(), "line".to_owned()];
        match self.part.actual.ncols() {
            1 => header.push("actual".into()),
            _ => header.extend(names.iter().map(|name| format!("actual_{name}"))),
        }
        header.extend(headings(self.output));
        writer.write_record(header).map_err(unwritten)?;
        for (index, RowPosition { row, line }) in self.prepared.test_places.iter().enumerate() {
            let text = |&value: &f64| match self.output {
                Output::Classes(_) => escape_formula(names[value as usize]),
                Output::Numbers(_) | Output::Actions(_) => format!("{value:?}"),
            };
            let (class, values) = (self.classes.get(index).copied(), row_of(&self.values, index));
            let mut cells = vec![row.to_string(), line.to_string()];
            cells.extend(row_of(&self.part.actual, index).iter().map(text));
            cells.extend(texts(self.output, Prediction { class, values }));
            writer.write_record(cells).map_err(unwritten)?;
        }
        drop(writer);
        Ok(bytes)
    }
}

pub(super) fn row_of<T>(matrix: &Array2<T>, index: usize) -> &[T] {
    ArrayView1::to_slice(&matrix.row(index)).unwrap_or_default()
}
