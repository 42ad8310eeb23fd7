//! A table's coded rows, laid out once for all the networks that are run on them.

use std::cell::OnceCell;

use ann_graph::{Evaluator, Network, Rows};
use model::Model;
use ndarray::Array2;

use super::predictions::{Predictions, row_of};
use crate::{Error, Portion, Prepared};

pub(super) struct Bench<'a> {
    pub(super) prepared: &'a Prepared,
    inputs: [OnceCell<Rows>; 3],
}

impl<'a> Bench<'a> {
    pub(super) fn new(prepared: &'a Prepared) -> Self {
        Self { prepared, inputs: Default::default() }
    }

    pub(super) fn predict(
        &self,
        model: &Model,
        portion: Portion,
    ) -> Result<Predictions<'a>, Error> {
        let outputs = self.outputs(model.network(), portion)?;
        let (mut found, mut buffer) =
            (Predictions::new(self.prepared, portion, outputs), Vec::new());
        for row in 0..found.part.len() {
            // Only a test row can lie past the range of a trend.
            let inputs = if portion == Portion::Test { found.test_inputs(row) } else { &[] };
            let prediction = model.decode(row_of(&found.outputs, row), inputs, &mut buffer)?;
            found.set(row, prediction);
        }
        Ok(found)
    }

    pub(super) fn outputs(
        &self,
        network: &Network,
        portion: Portion,
    ) -> Result<Array2<f32>, Error> {
        let splits = &self.prepared.splits;
        let coded = [&splits.training, &splits.validation, &splits.test][portion as usize];
        let rows = self.inputs[portion as usize].get_or_init(|| Rows::new(coded.inputs.view()));
        Ok(Evaluator::new(network).rows(rows)?.to_array())
    }
}
