//! A log's inputs as a model takes them, and as its network sees them.

use std::ops::Range;

use columns::{Column, Content, Scalar};
use model::{Category, Coding, Input, InputType, Scaling};
use ndarray::{Array2, aview1, s};

use super::Log;
use crate::{Error, limits};

impl Log {
    /// The coding of its inputs, by these rows.
    pub(super) fn learn_inputs(&self, rows: &[usize]) -> Vec<Input> {
        let input = |column: &Column| {
            let values = column.sorted(rows);
            let kind = match &column.content {
                Content::Scalars(Scalar::Time) => InputType::Time(Scaling::of_input(&values)),
                Content::Scalars(_) => InputType::Number(Scaling::of_input(&values)),
                Content::Labels(labels) => {
                    let category = |run: &[f64]| Category {
                        label: labels[run[0] as usize].clone(),
                        share: run.len() as f32 / values.len() as f32,
                        effects: Vec::new(),
                    };
                    InputType::Categories(values.chunk_by(|a, b| a == b).map(category).collect())
                }
            };
            let seen = column.range(rows).filter(|_| column.labels().is_none());
            Input { seen, sentinels: column.sentinels.clone(), ..Input::new(&column.name, kind) }
        };
        self.inputs.iter().map(input).collect()
    }

    /// Its inputs, in the order and with the categories of a coding.
    pub(super) fn matrix(&self, coding: &Coding) -> Result<Array2<f64>, Error> {
        let rows = self.targets[0].values.len();
        limits::INPUTS.check(coding.width())?;
        limits::VALUES.check(rows * coding.width())?;
        let mut inputs = Array2::zeros((rows, coding.inputs.len()));
        for (input, mut into) in coding.inputs.iter().zip(inputs.columns_mut()) {
            let column =
                self.inputs.iter().find(|it| it.name == input.name).ok_or(Error::OtherColumns)?;
            into.assign(&aview1(&column.values));
            match (&input.kind, column.labels()) {
                (InputType::Categories(known), Some(_)) => {
                    let indices = column.codes_among(known).unwrap_or_default();
                    into.mapv_inplace(
                        |code| if code >= 0.0 { indices[code as usize] } else { code },
                    );
                }
                (InputType::Categories(_), None) | (_, Some(_)) => return Err(Error::OtherColumns),
                _ => {}
            }
        }
        Ok(inputs)
    }
}

/// What the network sees of a [matrix](Log::matrix) in these recordings, where a missing value holds.
pub(super) fn features(
    coding: &Coding,
    inputs: &Array2<f64>,
    recordings: &[Range<usize>],
) -> Array2<f32> {
    let mut coded = Array2::zeros((inputs.nrows(), coding.columns().len()));
    for rows in recordings {
        let features = coding.inputs.iter().zip(inputs.columns()).flat_map(|(input, values)| {
            let held = values.slice(s![rows.clone()]).into_iter().scan(f64::NAN, |last, &value| {
                *last = if value.is_nan() { *last } else { value };
                Some(*last)
            });
            Vec::from_iter(input.encode_all(&Vec::from_iter(held)))
        });
        for (at, values) in features.enumerate() {
            coded.slice_mut(s![rows.clone(), at]).assign(&aview1(&values));
        }
    }
    coded
}
