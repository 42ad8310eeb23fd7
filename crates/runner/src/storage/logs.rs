//! `history.csv` and `lineage.csv`. They hold numbers and operators' names, so nothing is quoted.

use ne0::Operator;

use crate::Record;

/// The version of both files, given in their last column.
const FORMAT: u32 = 1;

pub(crate) fn history(record: &Record) -> String {
    let history = &record.outcome.history;
    let learned = history.iter().any(|generation| !generation.odds.is_empty());
    let operators = if learned { &record.settings.engine.operators[..] } else { &[] };
    let mut csv = String::from(
        "generation,evaluations,best,validation,leader,mean,nodes,edges,live_nodes,live_edges,",
    );
    csv.extend(operators.iter().map(|&operator| format!("odds_{},", name(operator))));
    csv += "format\n";
    for row in history {
        let fitness = [row.best, row.validation.unwrap_or(f64::NAN), row.leader, row.mean];
        let sizes = [row.nodes, row.edges, row.live_nodes, row.live_edges];
        csv += &format!("{},{},", row.generation, row.evaluations);
        csv.extend(fitness.into_iter().chain(sizes).map(|value| cell(value) + ","));
        let odds = (0..operators.len()).map(|index| row.odds.get(index).map(f32::to_string));
        csv.extend(odds.map(|odds| odds.unwrap_or_default() + ","));
        csv += &format!("{FORMAT}\n");
    }
    csv
}

pub(crate) fn lineage(record: &Record) -> String {
    let mut csv = String::from("generation,operator,change,live,format\n");
    csv.extend(record.outcome.lineage.iter().map(|entry| {
        let (operator, change) = (name(entry.operator), cell(entry.change));
        format!("{},{operator},{change},{},{FORMAT}\n", entry.generation, entry.live)
    }));
    csv
}

/// The name that the config uses. A spreadsheet would take a label such as "+Node" for a formula.
fn name(operator: Operator) -> String {
    let name = serde_json::to_value(operator).unwrap_or_default();
    name.as_str().unwrap_or_default().to_owned()
}

fn cell(value: f64) -> String {
    if value.is_finite() { value.to_string() } else { String::new() }
}
