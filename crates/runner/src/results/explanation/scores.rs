//! A fit's scores, in words and in tables.

use analysis::Summary;
use model::{Model, Output};
use report::{Page, Table, number};
use tabular::{BaselineComparison, Evaluation};

use crate::Record;

/// The most scores that the first screen lists.
const LINES: usize = 10;

/// What is predicted, and how well.
pub(super) fn summary(evaluation: &Evaluation, model: &Model) -> String {
    let (scores, rows) = (&evaluation.scores, evaluation.judged_on.name());
    let names = model.coding().output.names().join(", ");
    let losses = scores.loss().zip(evaluation.constant.scores.loss());
    if let Some(((loss, own), (_, constant))) = losses.filter(|_| evaluation.leads_with_loss) {
        let (name, own, constant) =
            (model.coding().output.targets().join(", "), number(own), number(constant));
        let level = model.coding().output.quantities().first().and_then(|it| it.quantile);
        let what = level.map_or(name.clone(), |level| format!("the {level} quantile of {name}"));
        let auc = scores.auc.map(|it| format!(", and its AUC {}", number(it))).unwrap_or_default();
        return format!(
            "The model predicts {what}. On the {rows} rows its {loss} is {own}, against a constant's {constant}{auc}."
        );
    }
    match (&model.coding().output, scores.error, scores.mae) {
        (Output::Classes(classes), Some(error), _) => {
            let (name, right) = (&classes.name, number(((100.0 - error) * 10.0).round() / 10.0));
            format!("The model predicts {name}, and is right for {right}% of the {rows} rows.")
        }
        (_, _, Some(mae)) => {
            let explained = |r2: f64| {
                format!(
                    ", and explains {}% of the variance",
                    (1000.0 * r2).round().min(999.0) / 10.0
                )
            };
            let explained = scores.r2.filter(|&it| it > 0.0).map(explained).unwrap_or_default();
            format!(
                "The model predicts {names}. It is off by {} in the average {rows} row{explained}.",
                number(mae)
            )
        }
        _ => format!("The model predicts {names}."),
    }
}

/// The first scores, and all of them if there are more.
pub(super) fn tables(record: &Record) -> (Table, Option<Table>) {
    let Some(card) = record.scorecard() else { return (Table::new([""]), None) };
    let corner = format!("On {} {} rows", number(card.count as f64), card.rows.name());
    let lines = card.lines(&record.description.coding.output);
    let table = |lines: &[(String, [Option<f64>; 3])]| {
        let mut table = Table::new([&corner, "Model", "Linear", "Constant"]);
        for (label, values) in lines {
            table.row(
                [label.clone()]
                    .into_iter()
                    .chain(values.map(|it| it.map(number).unwrap_or_default())),
            );
        }
        table
    };
    if lines.len() <= LINES {
        return (table(&lines), None);
    }
    let mut first = table(&lines[..LINES - 1]);
    first.row([format!("and {} more, below", lines.len() + 1 - LINES)]);
    (first, Some(table(&lines)))
}

pub(super) fn legend(evaluation: &Evaluation, model: &Model) -> &'static str {
    match model.coding().output {
        Output::Classes(_) if evaluation.is_balanced => {
            "The classes were balanced, for the baselines too, and the comparisons go by the balanced \
             log loss. The table counts rows as they are, so its error and log loss are worse than \
             without balancing, and the probability of a rare class is too high on purpose."
        }
        Output::Classes(_) => {
            "Linear is logistic regression on the same inputs, and the constant gives each class its \
             frequency. Recall is the share of a class's rows that are found. The comparisons go by \
             the log loss where there is one, and lower is better."
        }
        Output::Numbers(ref all) if all.iter().any(|it| it.poisson) => {
            "Linear is Poisson regression on the same inputs, and the constant is the mean rate. The \
             comparisons go by the deviance, and lower is better."
        }
        Output::Numbers(ref all) if all.iter().any(|it| it.quantile.is_some()) => {
            "Linear is quantile regression on the same inputs, and the constant is the quantile of all \
             rows. The comparisons go by the pinball loss, and lower is better."
        }
        Output::Numbers(_) | Output::Actions(_) => {
            "Linear is ridge regression on the same inputs, and the constant is the mean. RMSE and \
             MAE are in the target's units, and lower is better."
        }
    }
}

/// The means over several runs, each on its own rows.
pub(super) fn add_pooled(page: &mut Page, records: &[Record]) {
    let cards = Vec::from_iter(
        records.iter().filter_map(|it| Some((it.scorecard()?, &it.description.coding.output))),
    );
    let Some((first, output)) = cards.first() else { return };
    let wins = |against: fn(&crate::Scorecard) -> Option<BaselineComparison>| {
        cards.iter().filter(|(card, _)| against(card) == Some(BaselineComparison::Better)).count()
    };
    page.lead(&format!(
        "Of {} models, {} are clearly better than a constant, and {} than a linear model.",
        cards.len(),
        wins(|it| Some(it.against_constant)),
        wins(|it| it.against_linear),
    ));
    let all = Vec::from_iter(cards.iter().flat_map(|(card, output)| card.lines(output)));
    let corner = format!("Mean ± deviation on the {} rows", first.rows.name());
    let mut table = Table::new([&corner, "Model", "Linear", "Constant"]);
    for (label, _) in first.lines(output) {
        let spread = |column: usize| {
            let values = all.iter().filter(|it| it.0 == label).filter_map(|it| it.1[column]);
            Summary::of(&Vec::from_iter(values))
                .map(|it| format!("{} ± {}", number(it.mean), it.sd().map_or("?".into(), number)))
        };
        table.row(
            [label.clone()].into_iter().chain([0, 1, 2].map(|it| spread(it).unwrap_or_default())),
        );
    }
    page.table(&table);
}
