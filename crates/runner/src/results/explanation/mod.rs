//! The report of a fit: how good the model is, what drives it, and only then how it was found.

mod curves;
mod drivers;
mod errors;
mod scores;

use model::Model;
use report::{Axis, Chart, Page, RunReport, Svg};
use tabular::Evaluation;

use crate::{Error, Record, Source};

/// A formula of more edges than the first is folded away, and of more than the second left out.
pub(super) const FORMULA_EDGES: [usize; 2] = [60, 600];
/// The most columns that the chart of importances shows, and that a list names.
const CHARTED: usize = 12;
const LISTED: usize = 100;

pub(super) fn page(
    records: &[Record],
    shown: &Record,
    evaluation: &Evaluation,
    search: &RunReport,
) -> Result<Page, Error> {
    let (model, importances) = (shown.model()?, shown.importances());
    let mut page = Page::new(&search.title);
    if records.len() > 1 {
        scores::add_pooled(&mut page, records);
        page.heading(&format!("The model of seed {}", shown.seed))
            .text("It has the lowest loss on its training rows.");
    }
    page.lead(&format!("{} {}", scores::summary(evaluation, &model), evaluation.verdict(&model)));
    page.lead(&drivers::sentence(&model, evaluation));
    let (first_scores, all_scores) = scores::tables(shown);
    page.beside(&first_scores, &importance_chart(&importances));
    page.text(scores::legend(evaluation, &model));
    if let Some(table) = all_scores {
        page.fold(Page::new("All scores").table(&table));
    }

    if !evaluation.effects.is_empty() {
        page.heading("What each column does").text(
            "Partial dependence: the mean prediction over a sample of the training rows, when all of them are given one \
             value. A column's permutation importance is its share of the variance that shuffling it gives the \
             predictions. Both describe the model: of two columns that say the same, it may use only one.",
        );
        page.figures(curves::all(evaluation, model.coding()));
    }
    add_unused(&mut page, shown, &model);
    search.front.iter().for_each(|front| front.add_to(&mut page));
    errors::add(&mut page, evaluation, &model.coding().output);
    add_formula(&mut page, &model);
    search.add_network(page.heading("The network"));
    let [training, validation, test] = evaluation.rows;
    page.heading("How the table was used")
        .text(&format!(
            "{training} rows trained the weights, {validation} helped to choose the winner and \
             {test} were kept for the test."
        ))
        .list(&evaluation.choices);
    search.add_search(&mut page);
    Ok(page)
}

fn add_formula(page: &mut Page, model: &Model) {
    let edges = model.network().edges().len();
    let Some(formula) = model.formula().filter(|_| edges <= FORMULA_EDGES[1]) else { return };
    page.heading("The formula")
        .text("The whole model in Python, in the table's own units. It gives what predict gives.");
    add_code(page, &formula, edges);
}

/// A long formula is folded away.
pub(super) fn add_code(page: &mut Page, formula: &str, edges: usize) {
    match edges <= FORMULA_EDGES[0] {
        true => page.code(formula),
        false => page.fold(Page::new(&format!("{edges} terms")).code(formula)),
    };
}

fn importance_chart(importances: &[(String, f64)]) -> Svg {
    let mut bars = importances.to_vec();
    if bars.len() > CHARTED {
        let rest = bars.split_off(CHARTED - 1);
        bars.push((format!("{} others together", rest.len()), rest.iter().map(|it| it.1).sum()));
    }
    let names = Axis::categories(bars.iter().map(|(name, _)| name));
    let chart = Chart::new("What drives it", "Importance in %, on training rows", names);
    chart.rows("", bars.iter().map(|(_, share)| 100.0 * share)).svg()
}

fn add_unused(page: &mut Page, record: &Record, model: &Model) {
    let (coding, used) = (model.coding(), model.used_inputs());
    let unused = coding.inputs.iter().enumerate().filter(|(at, _)| !used.contains(at));
    let unused = Vec::from_iter(unused.map(|(_, input)| &input.name[..]));
    let targets = coding.output.targets();
    let is_other =
        |name: &&str| !targets.contains(name) && coding.inputs.iter().all(|it| it.name != *name);
    let columns = coding.notation.layout.iter().flat_map(|layout| &layout.columns);
    let left_out = Vec::from_iter(columns.map(String::as_str).filter(is_other));
    let is_weighted =
        matches!(&record.description.source, Source::Table(it) if it.roles.weight.is_some());

    page.heading("Columns that were not needed");
    match &unused[..] {
        [] => page.text("The model reads every column that the search was offered."),
        _ => {
            page.text(&format!("The search was offered these, and did without: {}.", list(&unused)))
        }
    };
    if !left_out.is_empty() {
        let weights = if is_weighted { "weights, " } else { "" };
        page.text(&format!(
            "These columns were left out by request, or as IDs, {weights}free text or constants: {}.",
            list(&left_out)
        ));
    }
}

fn list(names: &[&str]) -> String {
    let more = names.len().saturating_sub(LISTED);
    let rest = if more > 0 { format!(" and {more} more") } else { String::new() };
    names[..names.len() - more].join(", ") + &rest
}
