//! Running a model.

use ann_graph::{Evaluator, Moments};

use crate::{Error, Mode, Model, Output, Quantity};

/// A model that is ready to run. If the model steps, this holds its memory.
#[derive(Clone, Debug)]
pub struct Predictor<'a> {
    model: &'a Model,
    evaluator: Evaluator,
    features: Vec<f32>,
    outputs: Vec<f32>,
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

/// How wide a model's intervals of one level are.
#[derive(Clone, Debug)]
pub struct Margins<'a>(Vec<(&'a Quantity, f64)>);

impl Model {
    /// For intervals that cover at least this share of new rows, from 0.5 to 0.999.
    pub fn margins(&self, level: f64) -> Result<Margins<'_>, Error> {
        if !(0.5..=0.999).contains(&level) {
            return Err(Error::Level(level));
        }
        let Output::Numbers(quantities) = &self.coding().output else {
            return Err(Error::NoNumbers);
        };
        let margin = |it| match (Quantity::margin(it, level), it.calibration.margins.keys().last())
        {
            (Some(margin), _) => Ok((it, margin)),
            (_, Some(&most)) => {
                Err(Error::TooFewRows { asked: level, widest: f64::from(most) / 1000.0 })
            }
            (_, None) => Err(Error::NoIntervals),
        };
        quantities.iter().map(margin).collect::<Result<_, _>>().map(Margins)
    }

    /// The prediction for outputs of the network that were computed elsewhere, as on many rows at
    /// once. `row` is needed only where it lies past the range of a trend.
    pub fn decode<'a>(
        &self,
        outputs: &[f32],
        row: &[f64],
        values: &'a mut Vec<f64>,
    ) -> Result<Prediction<'a>, Error> {
        Error::count("outputs of the network", self.network().outputs(), outputs.len())?;
        let class = self.coding().output.decode(outputs, row, &[], values);
        Ok(Prediction { class, values })
    }

    /// Compiles the model. A model that steps starts with an empty memory.
    pub fn predictor(&self) -> Predictor<'_> {
        let evaluator = Evaluator::new(self.network());
        let (features, outputs, values) = Default::default();
        Predictor { model: self, evaluator, features, outputs, values }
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
        outputs.clone_into(&mut self.outputs);
        let class = coding.output.decode(outputs, row, allowed, &mut self.values);
        Ok(Prediction { class, values: &self.values })
    }

    /// The low and the high end of each number's interval, for the row that was last predicted.
    pub fn intervals(&self, row: &[f64], margins: &Margins) -> impl Iterator<Item = [f64; 2]> {
        margins.around(&self.outputs, row)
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

impl Margins<'_> {
    /// The low and the high end of each number's interval, given the network's outputs for a row.
    pub fn around(&self, outputs: &[f32], row: &[f64]) -> impl Iterator<Item = [f64; 2]> {
        self.0.iter().zip(outputs).map(move |(&(quantity, margin), &output)| {
            let link = quantity.link(output, row);
            [link - margin, link + margin].map(|end| quantity.value(end))
        })
    }
}
