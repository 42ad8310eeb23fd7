//! The Pareto front: the best network of each size.

use model::{Coding, Footprint, Model, Output};
use report::FrontPoint;
use serde::Serialize;

use crate::{Error, LossChoice, Record};

/// One network of a run's front.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FrontRow {
    /// The network with its coding.
    #[serde(skip)]
    pub model: Model,
    /// Its edges.
    pub edges: usize,
    /// The most bytes of flash and of RAM that its `i16` export takes on a Cortex-M0.
    #[serde(flatten)]
    pub footprint: Option<Footprint>,
    /// The columns that it reads.
    pub columns: Vec<String>,
    /// Its loss on the training rows.
    pub fitness: f64,
    /// Its RMSE in the target's units, or its loss for classes, counts and quantiles, on the validation rows before it
    /// was trained on those too. That figure took part in choosing it, and so flatters it.
    pub validation: Option<f64>,
    /// The percentage of test rows that it puts in the wrong class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_error: Option<f64>,
    /// Its RMSE on the test rows, in the target's units.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_rmse: Option<f64>,
    /// With a rare class, counts or a quantile, its log loss, deviance or pinball loss on the test rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_loss: Option<f64>,
    /// With a rare class of two, its AUC on the test rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_auc: Option<f64>,
}

impl FrontRow {
    /// The test error or the test RMSE.
    pub fn test(&self) -> Option<f64> {
        self.test_error.or(self.test_rmse)
    }

    /// The figures that are shown of it, under [their labels](Record::front_labels).
    pub fn figures(&self) -> [Option<f64>; 3] {
        [self.validation, self.test_loss.or(self.test()), self.test_auc]
    }
}

impl Record {
    /// From the smallest network to the winner. It is empty unless the search was guided.
    pub fn front(&self) -> Result<Vec<FrontRow>, Error> {
        let (coding, classes) = (&self.description.coding, self.description.spec.classes);
        let mut rows = Vec::new();
        for (index, member) in self.outcome.front.iter().enumerate() {
            let measured = self.findings.evaluation.as_ref().and_then(|it| it.members.get(index));
            let model = self.model_of(Some(index), &member.network)?;
            let test = self.findings.front.get(index).copied();
            let scores = measured.and_then(|it| it.scores.as_ref());
            rows.push(FrontRow {
                edges: model.network().edges().len(),
                footprint: model.footprint().ok(),
                columns: model
                    .used_inputs()
                    .into_iter()
                    .map(|it| coding.inputs[it].name.clone())
                    .collect(),
                fitness: member.fitness,
                validation: measured
                    .and_then(|it| it.validation)
                    .or(member.validation.and_then(|loss| in_units(loss, coding))),
                test_error: test.filter(|_| classes),
                test_rmse: test.filter(|_| !classes),
                test_loss: scores.and_then(|it| Some(it.loss()?.1)),
                test_auc: scores.and_then(|it| it.auc),
                model,
            });
        }
        Ok(rows)
    }

    /// What a [`FrontRow`]'s figures are.
    pub fn front_labels(&self) -> [String; 3] {
        let evaluation = self.findings.evaluation.as_ref().filter(|it| it.leads_with_loss);
        let [validation, test] = match evaluation.and_then(|it| it.scores.loss()) {
            Some((loss, _)) => ["Validation", "Test"].map(|rows| format!("{rows} {loss}")),
            None => self.error_labels().map(String::from),
        };
        [validation, test, "Test AUC".into()]
    }

    /// What the validation score and [`FrontRow::test`] are.
    pub(super) fn error_labels(&self) -> [&'static str; 2] {
        match (self.description.spec.classes, self.settings.task.loss) {
            (false, _)
                if (self.findings.evaluation.is_some() || self.findings.log.is_some())
                    && self.description.spec.outputs > 1 =>
            {
                ["Validation RMSE ÷ deviation", "Test RMSE ÷ deviation"]
            }
            (false, _) => ["Validation RMSE", "Test RMSE"],
            (true, LossChoice::Suitable) => ["Validation log loss", "Test error in %"],
            (true, LossChoice::SquaredError) => ["Validation MSE", "Test error in %"],
        }
    }

    pub(super) fn front_chart(&self) -> Result<Option<report::Front>, Error> {
        let point = |row: FrontRow| FrontPoint {
            edges: row.edges,
            bytes: row.footprint.map(|it| [it.flash, it.ram]),
            figures: row.figures(),
            columns: row.columns,
        };
        let points: Vec<_> = self.front()?.into_iter().map(point).collect();
        Ok((!points.is_empty()).then(|| report::Front { labels: self.front_labels(), points }))
    }
}

/// A mean squared error of numbers as an RMSE in the target's units. A loss of classes stays.
fn in_units(loss: f64, coding: &Coding) -> Option<f64> {
    match &coding.output {
        Output::Numbers(all) if all.len() > 1 && coding.sequence.is_some() => Some(loss.sqrt()),
        Output::Numbers(all) => {
            let is_plain = all.iter().all(|it| it.log_offset.is_none() && it.scale == all[0].scale);
            is_plain.then(|| loss.sqrt() * all[0].scale)
        }
        Output::Classes(_) | Output::Actions(_) => Some(loss),
    }
}
