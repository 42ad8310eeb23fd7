//! What a checkpoint keeps of a table's appraisal, so that it outlives the table.

use ann_graph::Network;
use ne0::Evolution;
use serde::{Deserialize, Serialize};
use tabular::Appraisal;

use crate::{Findings, Record};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Appraised {
    /// With `winner`, this tells whether the run has moved on since.
    evaluations: u64,
    winner: Network,
    test_loss: Option<f64>,
    pub(crate) appraisal: Appraisal,
}

impl Appraised {
    pub(crate) fn of(Record { outcome, findings, .. }: &Record) -> Option<Self> {
        Some(Self {
            appraisal: findings.appraisal.clone()?,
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
        Findings::of_appraisal(self.appraisal.clone(), self.test_loss)
    }
}
