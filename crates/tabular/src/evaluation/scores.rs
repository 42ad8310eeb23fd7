//! The usual measures of a model, as scikit-learn defines them.

use std::collections::BTreeMap;

use model::{Classes, Model, Output};
use serde::{Deserialize, Serialize};

use super::{
    CHECKED_LEVEL,
    predictions::{Predictions, row_of},
};

/// A model's scores on some rows, by the user's weights. What does not apply is absent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Scores {
    /// The percentage of rows put in the wrong class.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<f64>,
    /// In nats a row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log_loss: Option<f64>,
    /// Of two classes, the area under the ROC curve.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub auc: Option<f64>,
    /// Of the positive class, the mean of its precision at each of its rows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub average_precision: Option<f64>,
    /// The share of each class's rows that were found.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub recall: BTreeMap<String, f64>,
    /// The share of the rows put in each class that belong there.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub precision: BTreeMap<String, f64>,
    /// For counts, the mean Poisson deviance.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deviance: Option<f64>,
    /// For a quantile, the mean pinball loss, in the target's units.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pinball: Option<f64>,
    /// For a quantile, the share of the rows whose value is at most their prediction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub below: Option<f64>,
    /// The root mean squared error, in the target's units.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rmse: Option<f64>,
    /// The mean absolute error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mae: Option<f64>,
    /// The share of the target's variance that is explained.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub r2: Option<f64>,
    /// The unweighted share of the rows that the 90% intervals cover.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<f64>,
    /// For several targets, the scores of each.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub targets: BTreeMap<String, Scores>,
}

/// The rows whose score for the positive class is at least some value, by their weights.
#[derive(Clone, Copy, Default)]
pub(super) struct RocPoint {
    pub(super) positives: f64,
    pub(super) negatives: f64,
}

impl RocPoint {
    pub(super) fn precision(self) -> f64 {
        self.positives / (self.positives + self.negatives)
    }
}

impl Scores {
    /// The percentage of wrong classes, or the RMSE of a single target.
    pub fn headline(&self) -> Option<f64> {
        self.error.or(self.rmse)
    }

    /// The log loss, the deviance or the pinball loss, whichever it has, with its name.
    pub fn loss(&self) -> Option<(&'static str, f64)> {
        let all = [
            ("log loss", self.log_loss),
            ("deviance", self.deviance),
            ("pinball loss", self.pinball),
        ];
        all.into_iter().find_map(|(label, loss)| Some((label, loss?)))
    }

    /// Each score under a label for people, with shares in percent. Precision is given for the
    /// positive class alone.
    pub fn labelled(&self, output: &Output) -> Vec<(String, f64)> {
        let plain = [
            ("Error in %", self.error),
            ("Log loss", self.log_loss),
            ("AUC", self.auc),
            ("Average precision", self.average_precision),
            ("Poisson deviance", self.deviance),
            ("Pinball loss", self.pinball),
            ("At or below the prediction, in %", self.below.map(|it| 100.0 * it)),
            ("RMSE", self.rmse),
            ("MAE", self.mae),
            ("R²", self.r2),
            ("Within the 90% interval, in %", self.coverage.map(|it| 100.0 * it)),
        ];
        let mut all = Vec::from_iter(plain.into_iter().filter_map(|it| Some((it.0.into(), it.1?))));
        let share = |what: &str, shares: &BTreeMap<String, f64>, name: &str| {
            Some((format!("{what} of {name} in %"), 100.0 * shares.get(name)?))
        };
        for name in output.names() {
            all.extend(share("Recall", &self.recall, name));
            let own = self.targets.get(name).map(|it| it.labelled(output)).unwrap_or_default();
            all.extend(own.into_iter().map(|(label, score)| (format!("{name}: {label}"), score)));
        }
        if let Output::Classes(classes) = output
            && let Some(class) = classes.positive()
        {
            all.extend(share("Precision", &self.precision, &classes.labels[class]));
        }
        all
    }

    /// The predictions must be the model's for the test rows.
    pub(super) fn add_coverage(&mut self, found: &Predictions, model: &Model) {
        let Ok(margins) = model.margins(CHECKED_LEVEL) else { return };
        let (rows, names) = (found.part.len(), found.output.names());
        let mut covered = vec![0; names.len()];
        for row in 0..rows {
            let intervals = margins.around(row_of(&found.outputs, row), found.test_inputs(row));
            for (at, [low, high]) in intervals.enumerate() {
                covered[at] += u32::from((low..=high).contains(&found.part.actual[[row, at]]));
            }
        }
        for (name, covered) in names.into_iter().zip(covered) {
            let coverage = Some(f64::from(covered) / rows as f64);
            match self.targets.get_mut(name) {
                Some(own) => own.coverage = coverage,
                None => self.coverage = coverage,
            }
        }
    }
}

impl Predictions<'_> {
    pub(super) fn scores(&self) -> Scores {
        match (self.output, &self.output.names()[..]) {
            (Output::Classes(classes), _) => self.of_classes(classes),
            (Output::Numbers(_) | Output::Actions(_), [_]) => self.of_number(0),
            (Output::Numbers(_) | Output::Actions(_), names) => {
                let own = |(at, name): (usize, &&str)| (name.to_string(), self.of_number(at));
                Scores { targets: names.iter().enumerate().map(own).collect(), ..Scores::default() }
            }
        }
    }

    fn of_number(&self, at: usize) -> Scores {
        let square = |x: f64| x * x;
        let actual = self.part.actual.column(at);
        // From the first value, so that equal values have a variance of exactly 0.
        let mean = actual[0] + self.mean(|row| actual[row] - actual[0]);
        let variance = self.mean(|row| square(actual[row] - mean));
        let squared = self.mean(|row| square(self.miss(row, at)));
        let quantity = self.output.quantities().get(at);
        let (is_count, level) =
            (quantity.is_some_and(|it| it.poisson), quantity.and_then(|it| it.quantile));
        Scores {
            deviance: is_count.then(|| self.mean(|row| self.deviance(row, at))),
            pinball: level.map(|_| self.mean(|row| self.pinball(row, at))),
            below: level.map(|_| self.mean(|row| (self.miss(row, at) <= 0.0).into())),
            rmse: Some(squared.sqrt()),
            mae: Some(self.mean(|row| self.miss(row, at).abs())),
            r2: Some(1.0 - squared / variance).filter(|it| it.is_finite()),
            ..Scores::default()
        }
    }

    fn of_classes(&self, classes: &Classes) -> Scores {
        // For each class, the weight of its rows, of those put in it, and of those that are both.
        let mut totals = vec![[0.0; 3]; classes.labels.len()];
        for (row, (&predicted, weight)) in self.classes.iter().zip(&self.part.weights).enumerate() {
            totals[self.actual_class(row)][0] += weight;
            totals[predicted][1] += weight;
            totals[predicted][2] += weight * f64::from(predicted == self.actual_class(row));
        }
        let shares = |of: usize| {
            let known = classes.labels.iter().zip(&totals).filter(|(_, it)| it[of] > 0.0);
            known.map(|(label, it)| (label.clone(), it[2] / it[of])).collect()
        };
        let mut scores = Scores {
            error: Some(self.headline()),
            log_loss: classes.softmax.then(|| self.mean(|row| self.loss(row))),
            recall: shares(0),
            precision: shares(1),
            ..Scores::default()
        };
        let cuts = self.cuts(classes);
        if let Some(&all) = cuts.last() {
            let steps = || [RocPoint::default()].into_iter().chain(cuts.iter().copied()).zip(&cuts);
            let area = steps()
                .map(|(a, b)| (b.negatives - a.negatives) * (a.positives + b.positives) / 2.0);
            scores.auc = Some(area.sum::<f64>() / all.positives / all.negatives);
            let precisions = steps().map(|(a, b)| (b.positives - a.positives) * b.precision());
            scores.average_precision = Some(precisions.sum::<f64>() / all.positives);
        }
        scores
    }

    /// One for each different score, from the highest down. None unless the rows are of two classes.
    pub(super) fn cuts(&self, classes: &Classes) -> Vec<RocPoint> {
        let Some(positive) = classes.positive() else { return Vec::new() };
        let score = |row: usize| {
            let other = if classes.softmax { 0.0 } else { self.values[[row, 1 - positive]] };
            self.values[[row, positive]] - other
        };
        let mut rows = Vec::from_iter((0..self.part.len()).map(|row| (score(row), row)));
        rows.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut cut, mut cuts) = (RocPoint::default(), Vec::new());
        for level in rows.chunk_by(|a, b| a.0 == b.0) {
            for &(_, row) in level {
                let is_positive = self.actual_class(row) == positive;
                *if is_positive { &mut cut.positives } else { &mut cut.negatives } +=
                    self.part.weights[row];
            }
            cuts.push(cut);
        }
        if cut.positives > 0.0 && cut.negatives > 0.0 { cuts } else { Vec::new() }
    }
}
