//! Running a model.

use ann_graph::Evaluator;

use crate::{Error, Mode, Model};

/// A model that is ready to run. If the model steps, this holds its memory.
#[derive(Clone, Debug)]
pub struct Predictor<'a> {
    model: &'a Model,
    evaluator: Evaluator,
    features: Vec<f32>,
    values: Vec<f64>,
}

/// What a model makes of one row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Prediction<'a> {
    /// The index of the winning class, if the model chooses among classes.
    pub class: Option<usize>,
    /// The numbers in their own units, or each class's probability or score.
    pub values: &'a [f64],
}

impl Model {
    /// Compiles the model. A model that steps starts with an empty memory.
    pub fn predictor(&self) -> Predictor<'_> {
        let evaluator = Evaluator::new(self.network());
        Predictor { model: self, evaluator, features: Vec::new(), values: Vec::new() }
    }
}

impl Predictor<'_> {
    /// Runs the model on one value for each of its inputs, with NaN for a missing one.
    pub fn predict(&mut self, row: &[f64]) -> Result<Prediction<'_>, Error> {
        let coding = self.model.coding();
        self.features.clear();
        coding.encode(row, &mut self.features)?;
        let outputs = match self.model.mode() {
            Mode::Settle => self.evaluator.settle(&self.features)?,
            Mode::Step => self.evaluator.step(&self.features)?,
        };
        let class = coding.output.decode(outputs, &mut self.values);
        Ok(Prediction { class, values: &self.values })
    }
}
