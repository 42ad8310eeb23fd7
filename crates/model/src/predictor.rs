//! Running a model.

use ann_graph::{Evaluator, Moments};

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
        self.predict_among(row, &[])
    }

    /// As [`predict`](Self::predict), but a class or choice is one of those that are `allowed`, as
    /// long as any is. The mask has an entry for each output of the network, or is empty.
    pub fn predict_among(
        &mut self,
        row: &[f64],
        allowed: &[bool],
    ) -> Result<Prediction<'_>, Error> {
        let coding = self.model.coding();
        if !allowed.is_empty() {
            Error::count("entries in the mask", self.model.network().outputs(), allowed.len())?;
        }
        self.features.clear();
        coding.encode(row, &mut self.features)?;
        let outputs = match self.model.mode() {
            Mode::Settle => self.evaluator.settle(&self.features)?,
            Mode::Step => self.evaluator.step(&self.features)?,
        };
        let class = coding.output.decode(outputs, allowed, &mut self.values);
        Ok(Prediction { class, values: &self.values })
    }

    /// Empties the memory of a model that steps.
    pub fn reset(&mut self) {
        self.evaluator.reset();
    }

    /// As [`Evaluator::watch_inputs`].
    pub fn watch_inputs(&mut self) {
        self.evaluator.watch_inputs();
    }

    /// As [`Evaluator::take_inputs`].
    pub fn take_inputs(&mut self) -> Moments {
        self.evaluator.take_inputs()
    }
}
