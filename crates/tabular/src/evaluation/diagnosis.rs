//! Where a model goes wrong, in the few numbers that pictures need.

use model::{Classes, Output};
use serde::{Deserialize, Serialize};

use super::predictions::Predictions;

/// The most rows of a scatter plot, and the most points of a curve.
const DOTS: usize = 1000;
const CURVE_POINTS: usize = 200;
const BINS: usize = 10;
const LEAST_BIN: usize = 10;

/// Where a model goes wrong.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Diagnosis {
    /// For classes.
    Classes {
        /// How many rows of each actual class were put in each class.
        confusion: Vec<Vec<usize>>,
        /// Of two classes, the recall and the precision as the threshold falls.
        precision_recall: Vec<(f32, f32)>,
        /// For rows of like probability: its mean, and how often it came true. That is the
        /// positive class's, or with more classes the predicted one's.
        calibration: Vec<(f32, f32)>,
    },
    /// For each target of numbers, the actual and the predicted value in some of the rows.
    Numbers(Vec<Vec<(f64, f64)>>),
}

impl Diagnosis {
    pub(super) fn of(found: &Predictions) -> Self {
        if let Output::Classes(classes) = found.output {
            return Self::of_classes(found, classes);
        }
        let (rows, targets) = found.values.dim();
        let step = (rows * targets).div_ceil(DOTS).clamp(1, rows.div_ceil(100));
        let pair = |cell| (found.part.actual[cell], found.values[cell]);
        let pairs = |at| (0..rows).step_by(step).map(|row| pair([row, at])).collect();
        Self::Numbers((0..targets).map(pairs).collect())
    }

    fn of_classes(found: &Predictions, classes: &Classes) -> Self {
        let mut confusion = vec![vec![0; classes.labels.len()]; classes.labels.len()];
        for (row, &class) in found.classes.iter().enumerate() {
            confusion[found.actual_class(row)][class] += 1;
        }

        let cuts = found.cuts(classes);
        let all = cuts.last().map_or(0.0, |it| it.positives);
        let mut precision_recall = Vec::from_iter(
            cuts.iter().map(|it| ((it.positives / all) as f32, it.precision() as f32)),
        );
        precision_recall.dedup_by_key(|(recall, _)| (*recall * CURVE_POINTS as f32) as usize);
        Self::Classes { confusion, precision_recall, calibration: calibration(found, classes) }
    }
}

/// Bins are a tenth wide, and one with too few rows takes in the next.
fn calibration(found: &Predictions, classes: &Classes) -> Vec<(f32, f32)> {
    let claim = |row: usize| {
        let class = classes.positive().unwrap_or(found.classes[row]);
        (found.values[[row, class]], found.actual_class(row) == class, found.part.weights[row])
    };
    let mut claims = Vec::from_iter((0..found.part.len()).filter(|_| classes.softmax).map(claim));
    claims.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut points, mut rest) = (Vec::new(), &claims[..]);
    while let Some(first) = rest.first() {
        let bin = |probability: f64| ((probability * BINS as f64) as usize).min(BINS - 1);
        let size = rest.partition_point(|it| bin(it.0) == bin(first.0)).max(LEAST_BIN);
        let own;
        (own, rest) = rest.split_at(if size + LEAST_BIN > rest.len() { rest.len() } else { size });
        let total: f64 = own.iter().map(|it| it.2).sum();
        let mean = |of: fn(&(f64, bool, f64)) -> f64| {
            (own.iter().map(|it| it.2 * of(it)).sum::<f64>() / total) as f32
        };
        points.push((mean(|it| it.0), mean(|it| it.1.into())));
    }
    points
}
