//! A log's errors beside those of its baselines.

use report::number;
use serde::Serialize;
use tabular::Portion;

use crate::Record;

/// Errors within this factor of each other are called about the same.
const SAME: f64 = 1.05;

/// The RMSE of a log's winner and of its baselines.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LogScores {
    /// The rows that they are from.
    pub rows: Portion,
    /// The rows at the start of each run that were not scored.
    pub warm_up: usize,
    /// How many rows ahead the model forecasts, or 0 if it simulates.
    pub horizon: usize,
    /// One for each target.
    pub targets: Vec<TargetScores>,
    #[serde(skip)]
    has_learned_test_rows: bool,
}

/// One target's, in its own units.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TargetScores {
    /// Its column.
    pub name: String,
    /// The winner's.
    pub model: f64,
    /// The best linear model's, if there was time for it.
    pub linear: Option<f64>,
    /// That of the training mean or, for a forecast, of the last value.
    pub naive: f64,
}

impl LogScores {
    /// A heading, and then a line for each target.
    pub fn table(&self) -> Vec<[String; 4]> {
        let [linear, naive] =
            if self.horizon > 0 { ["Linear AR", "Last value"] } else { ["Linear", "Mean"] };
        let header = [&format!("RMSE on the {} rows", self.rows.name()), "Model", linear, naive]
            .map(String::from);
        let line = |it: &TargetScores| {
            [
                it.name.clone(),
                number(it.model),
                it.linear.map_or("-".into(), number),
                number(it.naive),
            ]
        };
        [header].into_iter().chain(self.targets.iter().map(line)).collect()
    }

    /// How the figures were taken, and what they say.
    pub fn verdict(&self) -> String {
        let ratio = |of: fn(&TargetScores) -> Option<f64>| {
            let logs: Option<f64> =
                self.targets.iter().map(|it| Some(libm::log(it.model / of(it)?))).sum();
            Some(libm::exp(logs? / self.targets.len() as f64)).filter(|it| it.is_finite())
        };
        let (how, naive) = match self.horizon {
            0 => (
                format!("Running freely after a warm-up of {} rows", self.warm_up),
                "the training mean",
            ),
            rows => (
                format!("Forecasting {rows} {} ahead", if rows == 1 { "row" } else { "rows" }),
                "the last value",
            ),
        };
        let finding = match (ratio(|it| Some(it.naive)), ratio(|it| it.linear)) {
            (Some(ratio), _) if ratio * SAME > 1.0 => {
                format!("{how}, it does no better than {naive}.")
            }
            (_, Some(ratio)) if (SAME.recip()..SAME).contains(&ratio) => {
                format!("{how}, it does about as well as the best linear model.")
            }
            (_, Some(ratio)) => format!(
                "{how}, it does {} than the best linear model, with {} times its error.",
                if ratio < 1.0 { "better" } else { "worse" },
                number(ratio)
            ),
            _ => format!("{how}, it does better than {naive}."),
        };
        let latest = " After they were scored, the saved model learned the test rows too.";
        finding + if self.has_learned_test_rows { latest } else { "" }
    }
}

impl Record {
    /// For a log, its scores.
    pub fn log_scores(&self) -> Option<LogScores> {
        let (log, coding) = (self.findings.log.as_ref()?, &self.description.coding);
        let sequence = coding.sequence.as_ref()?;
        let targets =
            coding.output.names().into_iter().zip(&log.runs).filter(|it| it.1.count > 0).map(
                |(name, run)| TargetScores {
                    name: name.into(),
                    model: run.rmse,
                    linear: run.linear,
                    naive: run.naive,
                },
            );
        Some(LogScores {
            rows: log.judged_on,
            warm_up: sequence.warm_up,
            horizon: sequence.horizon,
            targets: targets.collect(),
            has_learned_test_rows: log.members.last().is_some_and(|it| it.latest.is_some()),
        })
    }
}
