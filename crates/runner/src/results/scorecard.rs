//! The scores of a table's winner beside those of its baselines.

use model::Output;
use serde::Serialize;
use tabular::{BaselineComparison, Portion, Scores};

use crate::Record;

/// The scores of a table's winner and of its baselines.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Scorecard {
    /// The rows that they are from.
    pub rows: Portion,
    /// How many those are.
    pub count: usize,
    /// Of two classes, the one that is looked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub positive: Option<String>,
    /// The winner's.
    pub model: Scores,
    /// Those of ridge or logistic regression, if there was time for it.
    pub linear: Option<Scores>,
    /// Those of the mean, or of the commonest class.
    pub constant: Scores,
    /// How the winner compares with the linear model.
    pub against_linear: Option<BaselineComparison>,
    /// How it compares with the constant.
    pub against_constant: BaselineComparison,
    /// The same in words.
    pub verdict: String,
    #[serde(skip)]
    leads_with_loss: bool,
}

impl Scorecard {
    /// Each score's label, with its value for the winner, the linear model and the constant.
    pub fn lines(&self, output: &Output) -> Vec<(String, [Option<f64>; 3])> {
        let all = [Some(&self.model), self.linear.as_ref(), Some(&self.constant)]
            .map(|scores| scores.map(|it| it.labelled(output)).unwrap_or_default());
        let line = |(label, _): &(String, f64)| {
            let find =
                |scores: &Vec<(String, f64)>| Some(scores.iter().find(|it| it.0 == *label)?.1);
            (label.clone(), all.each_ref().map(find))
        };
        let mut lines = Vec::from_iter(all[0].iter().map(line));
        if self.leads_with_loss && self.model.error.is_some() {
            let others = [self.model.log_loss, self.model.auc, self.model.average_precision];
            lines[..=others.iter().flatten().count()].rotate_left(1);
        }
        lines
    }
}

impl Record {
    /// For a table, its scores.
    pub fn scorecard(&self) -> Option<Scorecard> {
        let (evaluation, model) = (self.findings.evaluation.as_ref()?, self.model().ok()?);
        let positive = match &model.coding().output {
            Output::Classes(classes) => classes.positive().map(|it| classes.labels[it].clone()),
            Output::Numbers(_) | Output::Actions(_) => None,
        };
        Some(Scorecard {
            rows: evaluation.judged_on,
            count: evaluation.rows[evaluation.judged_on as usize],
            positive,
            model: evaluation.scores.clone(),
            linear: evaluation.linear.as_ref().map(|it| it.scores.clone()),
            constant: evaluation.constant.scores.clone(),
            against_linear: evaluation.linear.as_ref().map(|it| it.winner_is),
            against_constant: evaluation.constant.winner_is,
            leads_with_loss: evaluation.leads_with_loss,
            verdict: evaluation.verdict(&model),
        })
    }
}
