//! Whether a winner is better than a baseline, and the sentence that says so.

use std::collections::BTreeMap;

use columns::short;
use model::{Model, Output};
use serde::{Deserialize, Serialize};

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{CHECKED_LEVEL, Diagnosis, Evaluation, Portion, Scores, predictions::Predictions};

/// A loss that is lower by less than this share is no better.
const NEGLIGIBLE: f64 = 0.01;
/// One this many times as high is worse.
const BEHIND: f64 = 1.1;
/// Of a one-sided test.
const CONFIDENCE: f64 = 0.95;

/// How a winner compares with a baseline, by each row's loss.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BaselineComparison {
    /// Its loss is lower, by more than chance explains.
    Better,
    /// Its loss is lower, but these rows are too few to rule out chance.
    NotClearlyBetter,
    /// Its loss is not lower by as much as a hundredth.
    NoBetter,
}

impl BaselineComparison {
    /// A paired t-test, in which the rows of a group count as one.
    pub(super) fn of(own: &Predictions, other: &Predictions) -> Self {
        let (mut gains, mut total) = (BTreeMap::<usize, f64>::new(), 0.0);
        for (row, &cluster) in own.part.clusters.iter().enumerate() {
            // Training weighs a rate by its exposure, which a count's deviance holds already.
            let exposure = own.part.exposures[row].max(f64::MIN_POSITIVE);
            let weight = own.part.training_weights[row] / exposure;
            *gains.entry(cluster).or_default() += weight * (other.loss(row) - own.loss(row));
            total += weight * other.loss(row);
        }
        let (count, gain) = (gains.len() as f64, gains.values().sum::<f64>());
        let squares: f64 = gains.values().map(|it| (it - gain / count) * (it - gain / count)).sum();
        let quantile = StudentsT::new(0.0, 1.0, count - 1.0).map(|it| it.inverse_cdf(CONFIDENCE));
        if gain <= NEGLIGIBLE * total {
            Self::NoBetter
        } else if quantile.is_ok_and(|t| gain > t * (squares * count / (count - 1.0)).sqrt()) {
            Self::Better
        } else {
            Self::NotClearlyBetter
        }
    }
}

impl Evaluation {
    /// How good the winner is, in a sentence or three.
    pub fn verdict(&self, winner: &Model) -> String {
        use BaselineComparison::{Better, NoBetter, NotClearlyBetter};
        let is_linear = winner.network().hidden().is_empty();
        let loss = |it: &Scores| it.loss().map(|it| it.1).or(it.rmse);
        let linear = self.linear.as_ref().and_then(|it| loss(&it.scores));
        let is_behind = loss(&self.scores).zip(linear).is_some_and(|(own, it)| own > BEHIND * it);
        let finding = match (self.constant.winner_is, self.linear.as_ref().map(|it| it.winner_is)) {
            (NoBetter, _) => {
                "the model is no better than a constant, so it has learned nothing of use"
            }
            (NotClearlyBetter, _) => {
                "the model is not clearly better than a constant: its lead may be chance"
            }
            (Better, Some(NoBetter)) if is_linear && is_behind => {
                "the model beats a constant, but does worse than the linear model of all columns"
            }
            (Better, _) if is_linear => "the model beats a constant. It needs no hidden node",
            (Better, None) => "the model beats a constant. There was no time to fit a linear model",
            (Better, Some(Better)) => "the model beats both a constant and a linear model",
            (Better, Some(NotClearlyBetter)) => {
                "the model beats a constant. Its lead over a linear model may be chance"
            }
            (Better, Some(NoBetter)) => {
                "the model beats a constant, but is no better than a linear model"
            }
        };
        let (count, rows) = (self.rows[self.judged_on as usize], self.judged_on.name());
        let caveat = match self.judged_on {
            Portion::Training => " It has learned those rows, so they flatter it.",
            Portion::Validation => " Those rows helped to choose it, so they flatter it a little.",
            Portion::Test => "",
        };
        let outliers = self.without_outliers.map(|(count, rmse)| {
            let rmse: f64 = format!("{rmse:.3e}").parse().unwrap_or(rmse);
            format!(
                " Gross outliers among them: {count}. They count in the scores but not in that \
                 comparison, and without them its RMSE is {rmse:?}."
            )
        });
        let has_learned = self.members.last().is_some_and(|it| it.latest.is_some());
        let latest = has_learned
            .then(|| " After they were scored, the saved model learned those rows too.".into());
        let sentences =
            [outliers, self.misses(winner), self.hopeless_targets(), self.shortfall(count), latest];
        let rest = String::from_iter(sentences.into_iter().flatten());
        format!("On the {count} {rows} rows, {finding}.{caveat}{rest}")
    }

    /// What a comparison over several targets hides.
    fn hopeless_targets(&self) -> Option<String> {
        let is_hopeless = |(name, own): &(&String, &Scores)| {
            let constant = self.constant.scores.targets.get(*name).and_then(|it| it.rmse);
            own.rmse >= constant.map(|it| it * (1.0 - NEGLIGIBLE / 2.0))
        };
        let names =
            self.scores.targets.iter().filter(is_hopeless).map(|it| format!("{:?}", short(it.0)));
        let names = Vec::from_iter(names).join(", ");
        (!names.is_empty() && self.constant.winner_is != BaselineComparison::NoBetter)
            .then(|| format!(" For {names} it is no better than a constant."))
    }

    /// The intervals' coverage, if it is too low to be chance.
    fn shortfall(&self, rows: usize) -> Option<String> {
        let all = self.scores.targets.values().chain([&self.scores]);
        let lowest = all.filter_map(|it| it.coverage).reduce(f64::min)?;
        let error = (CHECKED_LEVEL * (1.0 - CHECKED_LEVEL) / rows as f64).sqrt();
        let (is_low, percent) = (lowest < CHECKED_LEVEL - (4.0 * error).max(0.07), 100.0 * lowest);
        is_low.then(|| {
            format!(
                " Its 90% intervals hold only {percent:.0}% of those rows, so do not rely on them."
            )
        })
    }

    /// What an error in percent hides: the positive class, or the one that is found least often.
    fn misses(&self, winner: &Model) -> Option<String> {
        let (Output::Classes(classes), Diagnosis::Classes { confusion, .. }) =
            (&winner.coding().output, &self.diagnosis)
        else {
            return None;
        };
        let rows = |class: usize| confusion[class].iter().sum::<usize>();
        let recall = |&class: &usize| confusion[class][class] as f64 / rows(class) as f64;
        let present = (0..confusion.len()).filter(|&class| rows(class) > 0);
        let worst =
            present.min_by(|a, b| recall(a).total_cmp(&recall(b))).filter(|it| recall(it) < 1.0);
        let class = classes.positive().or(worst)?;
        let (label, found) =
            (short(classes.labels.get(class)?), *confusion.get(class)?.get(class)?);
        let false_alarms = confusion.iter().map(|it| it[class]).sum::<usize>() - found;
        let which = if classes.positive().is_some() { "" } else { ", the hardest class," };
        Some(format!(
            " Of the {} rows of {label:?}{which} it finds {found}. False alarms for that class: {false_alarms}.",
            rows(class)
        ))
    }
}
