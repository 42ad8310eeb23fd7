//! What a checkpoint keeps of a table's evaluation, so that it outlives the table.

use ann_graph::Network;
use ne0::Evolution;
use serde::{Deserialize, Serialize};
use tabular::Evaluation;

use crate::{Findings, Record};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Evaluated {
    /// With `winner`, this tells whether the run has moved on since.
    evaluations: u64,
    winner: Network,
    test_loss: Option<f64>,
    #[serde(rename = "appraisal")]
    pub(crate) evaluation: Evaluation,
}

impl Evaluated {
    pub(crate) fn of(Record { outcome, findings, .. }: &Record) -> Option<Self> {
        Some(Self {
            evaluation: findings.evaluation.clone()?,
            evaluations: outcome.evaluations,
            winner: outcome.network.clone(),
            test_loss: findings.test_loss,
        })
    }

    pub(crate) fn holds_for(&self, evolution: &Evolution) -> bool {
        evolution
            .outcome()
            .is_ok_and(|it| it.evaluations == self.evaluations && it.network == self.winner)
    }

    pub(crate) fn findings(&self) -> Findings {
        Findings::of_evaluation(self.evaluation.clone(), self.test_loss)
    }
}
