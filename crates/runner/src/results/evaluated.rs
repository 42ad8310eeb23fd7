//! What a checkpoint keeps of the evaluation of a table or a log, so that it outlives the file.

use ann_graph::Network;
use model::Coding;
use ne0::Evolution;
use serde::{Deserialize, Serialize};
use tabular::{Evaluation, LogEvaluation, SignalEvaluation};

use crate::{Findings, Record};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Evaluated {
    /// With `winner`, this tells whether the run has moved on since.
    evaluations: u64,
    winner: Network,
    test_loss: Option<f64>,
    #[serde(rename = "appraisal")]
    evaluation: Option<Evaluation>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    log: Option<LogEvaluation>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    signals: Option<SignalEvaluation>,
}

impl Evaluated {
    pub(crate) fn of(Record { outcome, findings, .. }: &Record) -> Option<Self> {
        findings.are_of_rows().then(|| Self {
            evaluation: findings.evaluation.clone(),
            log: findings.log.clone(),
            signals: findings.signals.clone(),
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

    pub(crate) fn findings(&self, coding: &Coding) -> Findings {
        let of_table =
            self.evaluation.clone().map(|it| Findings::of_evaluation(it, self.test_loss));
        let of_log = || Some(Findings::of_log(self.log.clone()?, coding));
        of_table
            .or_else(of_log)
            .or_else(|| self.signals.clone().map(Findings::of_signals))
            .unwrap_or_default()
    }
}
