//! A claim, and the verdict that its interval gives.

use std::fmt;

use analysis::Estimate;
use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::{
    lab::Batch,
    measure::{Cell, Measure, select},
    output::Output,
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
        let (Self { claim, arm, .. }, scope) = (self, self.scope());
        ensure!(
            batches.iter().any(|batch| self.concerns(&batch.arm, &batch.task)),
            "the claim \"{claim}\" is about the arm `{arm}` on {scope}, which the study does not run"
        );
        let follows_another = |(place, batch): (usize, &Batch)| {
            self.concerns(&batch.arm, &batch.task)
                && batches[..place].iter().any(|it| it.task == batch.task)
        };
        ensure!(
            !self.measure.compares() || batches.iter().enumerate().any(follows_another),
            "the claim \"{claim}\" compares the arm `{arm}` with the first, which is that arm itself"
        );
        let is_falling = matches!(self.rule, Rule::Within(from, to) if from > to);
        ensure!(!is_falling, "the claim \"{claim}\" has `within` in falling order");
        Ok(())
    }

    fn concerns(&self, arm: &str, task: &str) -> bool {
        arm == self.arm && self.task.as_ref().is_none_or(|own| own == task)
    }

    fn scope(&self) -> &str {
        self.task.as_deref().unwrap_or("all tasks")
    }

    pub(crate) fn judge(&self, cells: &[Cell], out: &mut Output) {
        let concerned = select(cells, |sample| self.concerns(&sample.arm, &sample.task));
        let statistic = format!("{}; {}, {}", self.measure.label(), self.scope(), self.arm);
        out.claim(&self.claim, &statistic, self.measure.of(&concerned), self.rule);
    }
}

/// Where the true value lies if the claim is right.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Rule {
    Above(f64),
    Below(f64),
    Within(f64, f64),
    /// At this value, which no interval can prove: the claim holds if the interval covers it.
    Covers(f64),
}

pub(crate) const VERDICT_RULE: &str = "A claim holds if its whole 95% interval meets the rule, does not \
    hold if no part of it does, and is unclear otherwise. A claim of one exact figure holds if the \
    interval covers that figure.";

impl Rule {
    /// Without an estimate, the runs were too few to tell.
    pub(crate) fn verdict(self, estimate: Option<Estimate>) -> &'static str {
        let Some(Estimate { low, high, .. }) = estimate else { return "unclear" };
        let (holds, fails) = match self {
            Self::Above(bound) => (low > bound, high <= bound),
            Self::Below(bound) => (high < bound, low >= bound),
            Self::Within(from, to) => (from <= low && high <= to, high < from || to < low),
            Self::Covers(value) => ((low..=high).contains(&value), true),
        };
        match (holds, fails) {
            (true, _) => "holds",
            (false, true) => "does not hold",
            (false, false) => "unclear",
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Above(bound) => write!(f, "above {bound}"),
            Self::Below(bound) => write!(f, "below {bound}"),
            Self::Within(from, to) => write!(f, "{from} to {to}"),
            Self::Covers(value) => write!(f, "covers {value}"),
        }
    }
}

/// An estimate with as many digits as its size calls for, or a dash.
pub(crate) fn interval(estimate: Option<Estimate>) -> String {
    let Some(estimate) = estimate else { return "–".into() };
    match estimate.low.abs().max(estimate.high.abs()) {
        ..0.1 => format!("{estimate:.3}"),
        0.1..10.0 => format!("{estimate:.2}"),
        10.0..100.0 => format!("{estimate:.1}"),
        _ => format!("{estimate:.0}"),
    }
}

#[cfg(test)]
mod tests {
    use super::{Rule::*, *};

    #[test]
    fn a_verdict_needs_the_whole_interval() {
        let verdict = |rule: Rule| rule.verdict(Some(Estimate { value: 2.0, low: 1.0, high: 3.0 }));
        let expected = ["holds", "unclear", "does not hold"];
        assert_eq!([Above(0.9), Above(1.0), Above(3.0)].map(verdict), expected);
        assert_eq!([Below(3.1), Below(3.0), Below(1.0)].map(verdict), expected);
        assert_eq!([Within(1.0, 3.0), Within(2.0, 9.0), Within(4.0, 9.0)].map(verdict), expected);
        assert_eq!([Covers(3.0), Covers(3.1)].map(verdict), ["holds", "does not hold"]);
        assert_eq!(Above(0.0).verdict(None), "unclear");
    }
}
