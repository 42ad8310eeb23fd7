//! A table's coded rows, laid out once for all the networks that are run on them.

use std::cell::OnceCell;

use ann_graph::{Evaluator, Network, Rows};
use model::Model;
use ndarray::Array2;

use super::predictions::Predictions;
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
        Predictions::of(self.prepared, model, portion, self.outputs(model.network(), portion)?)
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
