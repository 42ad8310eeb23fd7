//! What a study's file claims about its runs.

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::{
    claim::{Claim, Rule},
    lab::Batch,
    measure::{Cell, Measure, select},
};

/// A claim about one arm, as a study's file states it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Hypothesis {
    claim: String,
    arm: String,
    /// Without it, the measure is pooled over the arm's tasks.
    task: Option<String>,
    measure: Measure,
    rule: Rule,
}

impl Hypothesis {
    /// Finds a misspelt arm or task before any time is spent.
    pub(crate) fn check(&self, batches: &[Batch]) -> Result<()> {
        ensure!(
            batches.iter().any(|batch| self.concerns(&batch.arm, &batch.task)),
            "the claim \"{}\" is about the arm `{}` on {}, which the study does not run",
            self.claim,
            self.arm,
            self.scope()
        );
        Ok(())
    }

    fn concerns(&self, arm: &str, task: &str) -> bool {
        arm == self.arm && self.task.as_ref().is_none_or(|own| own == task)
    }

    fn scope(&self) -> &str {
        self.task.as_deref().unwrap_or("all tasks")
    }

    pub(crate) fn judge(&self, cells: &[Cell]) -> Claim {
        let concerned = select(cells, |sample| self.concerns(&sample.arm, &sample.task));
        Claim {
            claim: self.claim.clone(),
            statistic: format!("{}; {}, {}", self.measure.label(), self.scope(), self.arm),
            estimate: self.measure.of(&concerned),
            rule: self.rule,
        }
    }
}
