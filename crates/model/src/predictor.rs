//! Running a model.

use std::{borrow::Cow, mem};

use ann_graph::{Evaluator, Rows, Trace};
use ndarray::{Array2, ArrayView2, Axis, aview_mut1};

use crate::{
    Error, Input, Mode, Model, Output, Quantity, Spread, input::Feature, sequence::feedback,
};

/// The rows that are coded and run together, and the fewest for which that pays.
const BATCH_ROWS: usize = 1024;
const FEW_ROWS: usize = 16;

/// A model that is ready to run. If the model steps, this holds its memory.
#[derive(Clone, Debug)]
pub struct Predictor<'a> {
    model: &'a Model,
    evaluator: Evaluator,
    /// The network's inputs. For a sequence they last, so that a missing value can hold.
    features: Vec<f32>,
    outputs: Vec<f32>,
    values: Vec<f64>,
    /// The class that a stream was last given.
    class: Option<usize>,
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
pub struct Margins<'a> {
    margins: Vec<(&'a Quantity, f64)>,
    /// The inputs that are read, with their places in a row.
    inputs: Vec<(usize, &'a Input)>,
    /// All of the network's inputs, which spreads may be functions of.
    features: Vec<(usize, Feature<'a>)>,
}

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
            (_, None) if it.quantile.is_some() => Err(Error::Quantile),
            (_, None) => Err(Error::NoIntervals),
        };
        let inputs = self.used_inputs().into_iter().map(|at| (at, &self.coding().inputs[at]));
        let margins = quantities.iter().map(margin).collect::<Result<_, _>>()?;
        Ok(Margins {
            margins,
            inputs: inputs.collect(),
            features: self.coding().features().collect(),
        })
    }

    /// The prediction for outputs of the network that were computed elsewhere, as on many rows at
    /// once. `row` is needed only for an exposure, and where it lies past the range of a trend.
    #[inline]
    pub fn decode<'a>(
        &self,
        outputs: &[f32],
        row: &[f64],
        values: &'a mut Vec<f64>,
    ) -> Result<Prediction<'a>, Error> {
        Error::count("outputs of the network", self.network().outputs(), outputs.len())?;
        let class = self.coding().output.decode(outputs, &self.for_trends(row), &[], values);
        Ok(Prediction { class, values })
    }

    /// The row without a sentinel that a trend would take for a time far away.
    #[inline]
    fn for_trends<'a>(&self, row: &'a [f64]) -> Cow<'a, [f64]> {
        let inputs = &self.coding().inputs;
        if row.is_empty() || self.decoding_inputs().all(|at| inputs[at].sentinels.is_empty()) {
            return row.into();
        }
        inputs.iter().zip(row).map(|(input, &value)| input.unmask(value)).collect()
    }

    /// Compiles the model. A model that steps starts with an empty memory.
    pub fn predictor(&self) -> Predictor<'_> {
        let evaluator = Evaluator::new(self.network());
        let (features, outputs, values, class) = Default::default();
        Predictor { model: self, evaluator, features, outputs, values, class }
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
        self.run(row)?;
        let row = &self.model.for_trends(row);
        let class = coding.output.decode(&self.outputs, row, allowed, &mut self.values);
        let kept = self.class.zip(class).zip(coding.hysteresis()).filter(|_| allowed.is_empty());
        let kept = kept.filter(|&((last, new), lead)| {
            f64::from(self.outputs[new]) - f64::from(self.outputs[last]) < lead
        });
        self.class = kept.map_or(class, |((last, _), _)| Some(last));
        Ok(Prediction { class: self.class, values: &self.values })
    }

    /// [`predict`](Self::predict) for each row of a matrix in turn, with the same bits. Where rows
    /// are independent, it takes a fraction of the time.
    pub fn predict_all(
        &mut self,
        rows: ArrayView2<'_, f64>,
        mut take: impl FnMut(Prediction<'_>),
    ) -> Result<(), Error> {
        if self.model.coding().hysteresis().is_some() {
            return rows
                .outer_iter()
                .try_for_each(|row| self.predict(&row.to_vec()).map(&mut take));
        }
        let (output, mut values) = (&self.model.coding().output, mem::take(&mut self.values));
        let needs_row = self.model.decoding_inputs().next().is_some();
        self.run_all(rows, needs_row, |outputs, row| {
            let class = output.decode(outputs, row, &[], &mut values);
            take(Prediction { class, values: &values });
        })?;
        self.values = values;
        Ok(())
    }

    /// The low and the high end of each number's interval, for each row of a matrix in turn.
    pub fn intervals_of_all(
        &mut self,
        rows: ArrayView2<'_, f64>,
        margins: &Margins,
        mut take: impl FnMut([f64; 2]),
    ) -> Result<(), Error> {
        self.run_all(rows, true, |outputs, row| margins.around(outputs, row).for_each(&mut take))
    }

    /// `take` gets the network's outputs, and the row if it `needs_row`.
    fn run_all(
        &mut self,
        rows: ArrayView2<'_, f64>,
        needs_row: bool,
        mut take: impl FnMut(&[f32], &[f64]),
    ) -> Result<(), Error> {
        let (coding, network, mut row) = (self.model.coding(), self.model.network(), Vec::new());
        Error::count("values in a row", coding.inputs.len(), rows.ncols())?;
        if self.model.mode() == Mode::Step
            || rows.nrows() < FEW_ROWS
            || self.evaluator.is_watching()
        {
            return rows.outer_iter().try_for_each(|values| {
                row.clear();
                row.extend(values);
                self.run(&row).map(|()| take(&self.outputs, &self.model.for_trends(&row)))
            });
        }
        let features = Vec::from_iter(self.model.used_features());
        let mut column = vec![0.0; rows.nrows().min(BATCH_ROWS)];
        let mut coded = Rows::new(Array2::zeros((column.len(), network.inputs())).view());
        for batch in rows.axis_chunks_iter(Axis(0), BATCH_ROWS) {
            for of_input in features.chunk_by(|(_, a), (_, b)| a.0 == b.0) {
                let (_, (input, _)) = of_input[0];
                aview_mut1(&mut column[..batch.nrows()]).assign(&batch.column(input));
                if !coding.inputs[input].sentinels.is_empty() {
                    column.iter_mut().for_each(|it| *it = coding.inputs[input].unmask(*it));
                }
                for &(at, (_, feature)) in of_input {
                    coded.set_column(at, &feature.of_all(&column))?;
                }
            }
            let outputs = self.evaluator.rows(&coded)?.to_array().into_raw_vec_and_offset().0;
            for (at, outputs) in outputs.chunks(network.outputs()).take(batch.nrows()).enumerate() {
                if needs_row {
                    row.clear();
                    row.extend(
                        coding.inputs.iter().zip(batch.row(at)).map(|(it, &x)| it.unmask(x)),
                    );
                }
                take(outputs, &row);
            }
        }
        Ok(())
    }

    #[inline]
    fn run(&mut self, row: &[f64]) -> Result<(), Error> {
        let coding = self.model.coding();
        if coding.sequence.is_some() {
            return self.step(row);
        }
        self.features.clear();
        coding.encode(row, &mut self.features)?;
        let outputs = match self.model.mode() {
            Mode::Settle => self.evaluator.settle(&self.features)?,
            Mode::Step => self.evaluator.step(&self.features)?,
        };
        outputs.clone_into(&mut self.outputs);
        Ok(())
    }

    fn step(&mut self, row: &[f64]) -> Result<(), Error> {
        let (coding, width) = (self.model.coding(), self.model.network().inputs());
        Error::count("values in a row", coding.inputs.len(), row.len())?;
        self.features.resize(width, 0.0);
        let mut at = 0;
        for (input, &value) in coding.inputs.iter().zip(row) {
            input.encode(value, &mut self.features);
            if !input.unmask(value).is_nan() {
                self.features.copy_within(width.., at);
            }
            at += self.features.len() - width;
            self.features.truncate(width);
        }
        self.evaluator.step(&self.features)?.clone_into(&mut self.outputs);
        self.features[at..].fill(0.0);
        Ok(())
    }

    /// Tells a simulation what its targets measured in the row that was last predicted, with NaN for
    /// any that was not. A few rows of this warm it up: its state comes to be the plant's.
    pub fn correct(&mut self, measured: &[f64]) -> Result<(), Error> {
        let targets = self.model.coding().fed_back();
        Error::count("measured values", targets.len(), measured.len())?;
        let errors = self.features.iter_mut().rev();
        for (error, (at, quantity)) in errors.zip(targets.iter().enumerate().rev()) {
            let is_code = self.model.coding().unmeasured(quantity).contains(&measured[at]);
            *error = if is_code { 0.0 } else { feedback(quantity, measured[at], self.outputs[at]) };
        }
        Ok(())
    }

    /// The low and the high end of each number's interval, for the row that was last predicted.
    pub fn intervals(&self, row: &[f64], margins: &Margins) -> impl Iterator<Item = [f64; 2]> {
        Vec::from_iter(margins.around(&self.outputs, &self.model.for_trends(row))).into_iter()
    }

    /// Empties the memory of a model that steps.
    pub fn reset(&mut self) {
        self.evaluator.reset();
        self.features.clear();
        self.class = None;
    }

    /// As [`Evaluator::watch_inputs`].
    pub fn watch_inputs(&mut self) {
        self.evaluator.watch_inputs();
    }

    /// As [`Evaluator::take_inputs`].
    pub fn take_inputs(&mut self) -> Trace {
        self.evaluator.take_inputs()
    }
}

impl Margins<'_> {
    /// The low and the high end of each number's interval, given the network's outputs for a row.
    /// With an [unforeseen](Input::is_unforeseen) value it takes in the whole training range.
    pub fn around(&self, outputs: &[f32], row: &[f64]) -> impl Iterator<Item = [f64; 2]> {
        let is_unforeseen =
            |(at, input): &(usize, &Input)| row.get(*at).is_some_and(|&it| input.is_unforeseen(it));
        let is_guess = self.inputs.iter().any(is_unforeseen);
        self.margins.iter().zip(outputs).map(move |(&(quantity, margin), &output)| {
            let factor = |it: &Spread| it.at(it.feature.map_or(output, |at| self.feature(at, row)));
            let spread: f64 = quantity.calibration.spreads.iter().map(factor).product();
            let [low, high] = quantity.interval(quantity.link(output, row), margin * spread);
            let seen = quantity.seen.filter(|_| is_guess);
            seen.map_or([low, high], |seen| [low.min(seen[0]), high.max(seen[1])])
        })
    }

    /// It is 0 for a column that is not read.
    fn feature(&self, at: usize, row: &[f64]) -> f32 {
        let value = self.features.get(at).and_then(|&(column, feature)| {
            let (_, input) = self.inputs.iter().find(|it| it.0 == column)?;
            Some(feature.of(input.unmask(*row.get(column)?)))
        });
        value.unwrap_or(0.0) as f32
    }
}
