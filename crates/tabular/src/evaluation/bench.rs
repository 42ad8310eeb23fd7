//! A table's coded rows, laid out once for all the networks that are run on them.

use std::sync::OnceLock;

use ann_graph::{Evaluator, Network, Rows};
use model::Model;
use ndarray::Array2;

use super::{
    predictions::{Predictions, row_of},
    spread::Steps,
};
use crate::{Error, Portion, Prepared, statistics::sample};

const SPREAD_ROWS: usize = 6000;

pub(super) struct Bench<'a> {
    pub(super) prepared: &'a Prepared,
    inputs: [OnceLock<Rows>; 3],
    spread_rows: OnceLock<Vec<usize>>,
    steps: Vec<OnceLock<Steps>>,
}

impl<'a> Bench<'a> {
    pub(super) fn new(prepared: &'a Prepared) -> Self {
        let steps = (0..prepared.coding.width()).map(|_| OnceLock::new()).collect();
        Self { prepared, inputs: Default::default(), spread_rows: OnceLock::new(), steps }
    }

    pub(super) fn predict(
        &self,
        model: &Model,
        portion: Portion,
    ) -> Result<Predictions<'a>, Error> {
        let outputs = self.outputs(model.network(), portion)?;
        let (mut found, mut buffer) =
            (Predictions::new(self.prepared, portion, outputs), Vec::new());
        let mut blank = Vec::new();
        for row in 0..found.part.len() {
            // Only a test row can lie past the range of a trend.
            let inputs = match portion {
                Portion::Test => found.test_inputs(row),
                _ => self.exposed(found.part.exposures[row], &mut blank),
            };
            let prediction = model.decode(row_of(&found.outputs, row), inputs, &mut buffer)?;
            found.set(row, prediction);
        }
        Ok(found)
    }

    /// A row that has nothing but this exposure.
    pub(super) fn exposed<'b>(&self, exposure: f64, row: &'b mut Vec<f64>) -> &'b [f64] {
        let coding = &self.prepared.coding;
        if let Some(it) = coding.output.exposure() {
            row.resize(coding.inputs.len(), f64::NAN);
            row[it.input] = exposure;
        }
        row
    }

    /// The training rows that spreads are fitted to.
    pub(super) fn spread_rows(&self) -> &[usize] {
        self.spread_rows.get_or_init(|| {
            let weights = &self.prepared.parts[0].training_weights;
            sample(&Vec::from_iter((0..weights.len()).filter(|&it| weights[it] > 0.0)), SPREAD_ROWS)
        })
    }

    /// One input of the network in those rows.
    pub(super) fn steps(&self, feature: usize) -> &Steps {
        self.steps[feature].get_or_init(|| {
            let inputs = &self.prepared.splits.training.inputs;
            let values = self.spread_rows().iter().map(|&row| inputs[[row, feature]]);
            Steps::new(Some(feature), &Vec::from_iter(values))
        })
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
