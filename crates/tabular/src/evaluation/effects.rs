//! What drives a model: each column's importance, and its partial dependence.
//!
//! Both perturb one column in a sample of rows. With correlated columns they describe the model, and
//! not causes.

use std::ops::Range;

use ann_graph::{Evaluator, Rows};
use model::{Aspect, InputType, Model};
use ndarray::{Array2, aview1};
use serde::{Deserialize, Serialize};

use super::predictions::row_of;
use crate::{Cycle, Error, Prepared, statistics::quantile};

/// Each row trades its value with this many others.
const SHUFFLES: usize = 3;
/// The most columns that get curves, the rows that a curve is a mean of, and its points.
const CURVES: usize = 12;
const CURVE_ROWS: usize = 256;
const STEPS: usize = 24;

/// What one column does to the predictions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Effect {
    /// Its index among the model's inputs.
    pub input: usize,
    /// Its share of all columns' effects: of the variance that shuffling it gives the predictions,
    /// which is Sobol's total effect.
    pub importance: f64,
    /// One for each aspect that is read, if the column is among the most important.
    pub curves: Vec<PartialDependence>,
}

/// The mean prediction when all rows are given one value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PartialDependence {
    /// What is varied.
    pub aspect: Aspect,
    /// The column's values or the indices of its categories, or else the places of a [`Cycle`].
    pub at: Vec<f64>,
    /// For each of those, the values of the prediction.
    pub means: Vec<Vec<f64>>,
}

/// A sample of coded rows, in which one column at a time is changed.
pub(super) struct Probe<'a> {
    model: &'a Model,
    evaluator: Evaluator,
    /// A row for each input of the network.
    features: Array2<f32>,
    rows: Rows,
    columns: Vec<usize>,
}

impl<'a> Probe<'a> {
    pub(super) fn new(prepared: &Prepared, model: &'a Model, most: usize) -> Self {
        let (coding, count) = (model.coding(), prepared.sample[0].len().min(most));
        let columns = coding.columns();
        let mut features = Array2::zeros((columns.len(), count));
        for input in model.used_inputs() {
            let first = columns.partition_point(|&it| it < input);
            let coded = coding.inputs[input].encode_all(&prepared.sample[input][..count]);
            (first..).zip(coded).for_each(|(at, it)| features.row_mut(at).assign(&aview1(&it)));
        }
        let (rows, evaluator) = (Rows::new(features.t()), Evaluator::new(model.network()));
        Self { model, evaluator, features, rows, columns }
    }

    /// The outputs when one aspect of an input is that of this value in every row.
    pub(super) fn outputs_at(
        &mut self,
        input: usize,
        aspect: Aspect,
        value: f64,
    ) -> Result<Array2<f32>, Error> {
        let (coding, mut own) = (&self.model.coding().inputs[input], Vec::new());
        coding.encode(value, &mut own);
        let aspects = coding.feature_aspects();
        self.outputs_with(input, |at, values| {
            if aspects[at] == aspect {
                values.fill(own[at]);
            }
        })
    }

    /// The outputs after each feature of an input, given by its index among them, is changed.
    fn outputs_with(
        &mut self,
        input: usize,
        change: impl Fn(usize, &mut [f32]),
    ) -> Result<Array2<f32>, Error> {
        for (at, feature) in self.features_of(input).enumerate() {
            let mut values = row_of(&self.features, feature).to_vec();
            change(at, &mut values);
            self.rows.set_column(feature, &values)?;
        }
        let outputs = self.evaluator.rows(&self.rows)?.to_array();
        for feature in self.features_of(input) {
            self.rows.set_column(feature, row_of(&self.features, feature))?;
        }
        Ok(outputs)
    }

    fn features_of(&self, input: usize) -> Range<usize> {
        self.columns.partition_point(|&it| it < input)
            ..self.columns.partition_point(|&it| it <= input)
    }

    fn decoded(&self, outputs: &Array2<f32>) -> Result<Array2<f64>, Error> {
        let (mut values, mut buffer) = (Vec::with_capacity(outputs.len()), Vec::new());
        for row in outputs.as_slice().unwrap_or_default().chunks(outputs.ncols()) {
            values.extend(self.model.decode(row, &[], &mut buffer)?.values.iter().copied());
        }
        Ok(Array2::from_shape_vec(outputs.dim(), values).unwrap_or_default())
    }
}

/// The most important first, or none if time ran out.
pub(super) fn of(
    prepared: &Prepared,
    model: &Model,
    has_time: &dyn Fn() -> bool,
) -> Result<Vec<Effect>, Error> {
    let (mut probe, mut effects) = (Probe::new(prepared, model, usize::MAX), Vec::new());
    let as_it_is = probe.outputs_with(0, |_, _| {})?;
    let (as_it_is, count) = (probe.decoded(&as_it_is)?, probe.rows.len());
    let exposure = model.coding().output.exposure();
    for input in
        model.used_inputs().into_iter().filter(|&at| exposure.is_none_or(|it| it.input != at))
    {
        if !has_time() {
            return Ok(Vec::new());
        }
        let mut squares = vec![0.0; as_it_is.ncols()];
        for turn in 1..=SHUFFLES {
            // The sample is in no order, so a rotation is a shuffle.
            let outputs =
                probe.outputs_with(input, |_, values| values.rotate_left(turn % count))?;
            let changes = probe.decoded(&outputs)? - &as_it_is;
            for (sum, changes) in squares.iter_mut().zip(changes.columns()) {
                *sum += changes.dot(&changes) / (2 * SHUFFLES * count) as f64;
            }
        }
        let targets = model.coding().output.quantities();
        let unit = |at: usize| targets.get(at).map_or(1.0, |_| prepared.deviations[at]);
        let importance = squares.iter().enumerate().map(|(at, it)| it / unit(at) / unit(at)).sum();
        effects.push(Effect { input, importance, curves: Vec::new() });
    }
    let total: f64 = effects.iter().map(|it| it.importance).sum();
    effects.iter_mut().for_each(|it| it.importance /= total.max(f64::MIN_POSITIVE));
    effects.sort_by(|a, b| b.importance.total_cmp(&a.importance));

    let (mut probe, aspects) = (Probe::new(prepared, model, CURVE_ROWS), model.used_aspects());
    for Effect { input, curves, .. } in effects.iter_mut().take(CURVES).take_while(|_| has_time()) {
        for &(_, aspect) in aspects.iter().filter(|it| it.0 == *input) {
            let at = grid(&model.coding().inputs[*input].kind, aspect, &prepared.sample[*input]);
            let mut means = Vec::new();
            for &place in &at {
                let value = Cycle::of(aspect).map_or(place, |cycle| (cycle.date_at)(place));
                let outputs = probe.outputs_at(*input, aspect, value)?;
                let values = probe.decoded(&outputs)?;
                means.push(values.columns().into_iter().filter_map(|it| it.mean()).collect());
            }
            curves.push(PartialDependence { aspect, at, means });
        }
    }
    Ok(effects)
}

/// Where a curve is taken. For numbers that is each of a few, or even steps through the middle 98%
/// with more where the rows are dense.
fn grid(kind: &InputType, aspect: Aspect, sample: &[f64]) -> Vec<f64> {
    let even = |low: f64, high: f64| {
        (0..=STEPS).map(move |step| low + (high - low) * step as f64 / STEPS as f64)
    };
    match (Cycle::of(aspect), kind) {
        (Some(Cycle { names: [], last, .. }), _) => even(0.0, last).collect(),
        (Some(cycle), _) => (0..cycle.names.len()).map(|place| place as f64).collect(),
        (None, InputType::Categories(all)) => {
            let mut commonest = Vec::from_iter(0..all.len());
            commonest.sort_by(|&a, &b| all[b].share.total_cmp(&all[a].share));
            commonest.truncate(STEPS);
            commonest.sort_unstable();
            commonest.into_iter().map(|index| index as f64).collect()
        }
        _ => {
            let mut values = Vec::from_iter(sample.iter().copied().filter(|it| it.is_finite()));
            values.sort_unstable_by(f64::total_cmp);
            if values.chunk_by(|a, b| a == b).nth(STEPS).is_some() {
                let [low, dense @ .., high] = [0.01, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99]
                    .map(|share| quantile(&mut values, share));
                values = even(low, high).chain(dense).collect();
                values.sort_unstable_by(f64::total_cmp);
            }
            values.dedup();
            values
        }
    }
}
