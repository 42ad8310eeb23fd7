//! From a table's rows to a network's.

use columns::Column;
use model::{Coding, Input, InputType, Output, Quantity};
use ndarray::{Array2, Axis};
use tasks::{Examples, Targets};

use crate::{Error, Table};

/// What the exponential of a model can give.
pub(super) const LOG_RANGE: [f64; 2] = [1e-25, 1e25];
/// The rows that are coded at a time, so that their values stay in the cache.
const CHUNK_ROWS: usize = 256;

/// A table's rows as a model takes them. The coding leaves out rare labels, so its categories have
/// other indices than the table's.
pub(super) struct ModelRows<'a> {
    table: &'a Table,
    /// For each input, the category of each of its labels.
    categories: Vec<Option<Vec<f64>>>,
}

impl<'a> ModelRows<'a> {
    pub(super) fn new(table: &'a Table, inputs: &[Input]) -> Self {
        let categories = |(column, input): (&Column, &Input)| {
            let InputType::Categories(kept) = &input.kind else { return None };
            column.codes_among(kept)
        };
        Self { table, categories: table.inputs.iter().zip(inputs).map(categories).collect() }
    }

    /// Each input's values in these rows.
    pub(super) fn columns(&self, rows: &[usize]) -> Vec<Vec<f64>> {
        let column = |input| rows.iter().map(|&row| self.value(row, input)).collect();
        (0..self.categories.len()).map(column).collect()
    }

    pub(super) fn examples(&self, coding: &Coding, rows: &[usize]) -> Result<Examples, Error> {
        let targets = &self.table.targets;
        let mut inputs = Array2::zeros((rows.len(), coding.width()));
        for (mut coded, rows) in
            inputs.axis_chunks_iter_mut(Axis(0), CHUNK_ROWS).zip(rows.chunks(CHUNK_ROWS))
        {
            let columns = self.columns(rows);
            let features =
                coding.inputs.iter().zip(&columns).flat_map(|(it, all)| it.encode_all(all));
            for (mut column, values) in coded.axis_iter_mut(Axis(1)).zip(features) {
                column.assign(&ndarray::aview1(&values));
            }
        }
        let targets = match &coding.output {
            Output::Classes(classes) => {
                let labels = rows.iter().map(|&row| targets[0].values[row] as usize).collect();
                Targets::Classes { labels, count: classes.labels.len() }
            }
            Output::Numbers(quantities) => {
                let output = |(index, at): (usize, usize)| {
                    let exposure = self.table.exposure_of(&coding.output, rows[index]);
                    let rate = targets[at].values[rows[index]] / exposure;
                    let output = coded(&quantities[at], if exposure > 0.0 { rate } else { 0.0 });
                    ann_graph::maths::clamp(output as f32, ann_graph::MAX_VALUE)
                };
                Targets::Numbers(Array2::from_shape_fn((rows.len(), quantities.len()), output))
            }
            Output::Actions(_) => return Err(Error::OtherColumns),
        };
        Ok(Examples { inputs, targets })
    }

    pub(super) fn value(&self, row: usize, input: usize) -> f64 {
        match (self.table.inputs[input].values[row], &self.categories[input]) {
            (code @ 0.0.., Some(categories)) => categories[code as usize],
            (value, _) => value,
        }
    }
}

/// The link of a value. A test row may lie below all that a logarithm takes.
pub(crate) fn link_of(quantity: &Quantity, value: f64) -> f64 {
    quantity.log_offset.map_or(value, |offset| libm::log((value + offset).max(LOG_RANGE[0])))
}

/// Whether a value can be learned from, which one below all that a logarithm takes cannot.
pub(super) fn has_link(quantity: &Quantity, value: f64) -> bool {
    quantity.poisson || quantity.log_offset.is_none_or(|offset| value + offset > 0.0)
}

/// The target that stands for a value: the output that gives it, or for a count the exponential of that.
pub(super) fn coded(quantity: &Quantity, value: f64) -> f64 {
    match quantity.poisson {
        true => value / libm::exp(quantity.shift),
        false => (link_of(quantity, value) - quantity.shift) / quantity.scale,
    }
}
