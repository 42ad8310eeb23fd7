//! Pictures of where a model goes wrong.

use model::{Classes, Output};
use ndarray::Array2;
use report::{Chart, Page, Svg, heat_map};
use tabular::{Diagnosis, Evaluation};

/// The most targets that get pictures.
const TARGETS: usize = 6;

pub(super) fn add(page: &mut Page, evaluation: &Evaluation, output: &Output) {
    let pictures = match (&evaluation.diagnosis, output) {
        (
            Diagnosis::Classes { confusion, precision_recall, calibration },
            Output::Classes(classes),
        ) => {
            let cell =
                |(row, column): (usize, usize)| Some(*confusion.get(row)?.get(column)? as f64);
            let counts = Array2::from_shape_fn((classes.labels.len(), classes.labels.len()), cell);
            let map =
                heat_map("Rows by class", ("Actual", "Predicted"), &classes.labels, &counts, 0);
            let others = [
                trade_off(precision_recall, classes, evaluation),
                reliability(calibration, classes, evaluation.is_balanced),
            ];
            others.into_iter().flatten().chain([map]).collect()
        }
        (Diagnosis::Numbers(all), _) => {
            output.names().into_iter().zip(all).take(TARGETS).flat_map(residuals).collect()
        }
        _ => Vec::new(),
    };
    page.heading(&format!("Where it goes wrong, on the {} rows", evaluation.judged_on.name()))
        .figures(pictures);
}

fn in_percent(points: &[(f32, f32)]) -> impl Iterator<Item = (f64, f64)> {
    points.iter().map(|&(x, y)| (100.0 * f64::from(x), 100.0 * f64::from(y)))
}

fn trade_off(points: &[(f32, f32)], classes: &Classes, evaluation: &Evaluation) -> Option<Svg> {
    let (label, scores) = (classes.labels.get(classes.positive()?)?, &evaluation.scores);
    let own = scores.recall.get(label).zip(scores.precision.get(label));
    let chart = Chart::new("Precision against recall", "Recall in %", "Precision in %")
        .line(label, in_percent(points))
        .scatter("at the model's threshold", own.map(|(x, y)| (100.0 * x, 100.0 * y)));
    (!points.is_empty()).then(|| chart.reaching([0.0, 100.0]).svg())
}

fn reliability(points: &[(f32, f32)], classes: &Classes, is_balanced: bool) -> Option<Svg> {
    let whose = if classes.positive().is_some() { "positive" } else { "predicted" };
    let claim = format!("Probability of the {whose} class in %");
    let title = if is_balanced { "Calibration, which balancing gives up" } else { "Calibration" };
    let chart = Chart::new(title, &claim[..], "How often it came true, in %")
        .scatter("rows of like probability", in_percent(points))
        .guide("perfect", [(0.0, 0.0), (100.0, 100.0)]);
    (!points.is_empty()).then(|| chart.svg())
}

fn residuals((name, pairs): (&str, &Vec<(f64, f64)>)) -> [Svg; 2] {
    let name: String = name.chars().take(40).collect();
    let predicted = || pairs.iter().map(|pair| pair.1);
    let ends = [predicted().fold(f64::NAN, f64::min), predicted().fold(f64::NAN, f64::max)];
    let (x, y) = (format!("Predicted {name}"), format!("Actual {name}"));
    let against = Chart::new("Actual against predicted", &x[..], &y[..])
        .scatter("", pairs.iter().map(|&(actual, predicted)| (predicted, actual)))
        .dashed(ends.map(|end| (end, end)));
    let misses = Chart::new("Residuals", &x[..], "Actual minus predicted")
        .scatter("", pairs.iter().map(|&(actual, predicted)| (predicted, actual - predicted)))
        .dashed(ends.map(|end| (end, 0.0)));
    [against.svg(), misses.svg()]
}
