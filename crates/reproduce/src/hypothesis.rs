//! What a study's file claims about its runs.

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::{
    claim::{Claim, Rule},
    lab::Batch,
    measure::{Cell, Measure, select},
};

/// A claim about one arm, as a study's file states it.
#[derive(Clone, Deserialize)]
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
        let follows_another = |(place, batch): (usize, &Batch)| {
            self.concerns(&batch.arm, &batch.task)
                && batches[..place].iter().any(|it| it.task == batch.task)
        };
        ensure!(
            !self.measure.compares() || batches.iter().enumerate().any(follows_another),
            "the claim \"{}\" compares the arm `{}` with the first, which is that arm itself",
            self.claim,
            self.arm
        );
        ensure!(
            !matches!(self.rule, Rule::Within(from, to) if from > to),
            "the claim \"{}\" has `within` in falling order",
            self.claim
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
