//! Results on standard output.

use ne0::StopReason;
use report::number;
use runner::{Folder, Reading, Record, SignalScorecard, Summary};

use crate::{console, explain};

/// One finished or interrupted run.
pub(crate) fn run(record: &Record, json: bool) -> serde_json::Result<()> {
    let summary = record.summary();
    if json {
        return serde_json::to_string(&summary).map(console::result);
    }
    let size = record.network().size_in_words();
    let result =
        of_fit(record, &summary, &size).unwrap_or_else(|| of_search(record, &summary, &size));
    console::result(format_args!("{}, seed {}: {result}", summary.task, summary.seed));
    record.failure_verdict().iter().for_each(|it| console::result(format_args!("  {it}")));
    summary.scores.iter().for_each(|scores| console::result(format_args!("  {}", scores.verdict)));
    summary
        .free_run
        .iter()
        .for_each(|scores| console::result(format_args!("  {}", scores.verdict())));
    for sentence in summary.signals.iter().flat_map(SignalScorecard::verdict) {
        console::result(format_args!("  {sentence}"));
    }
    Ok(())
}

/// The winner's score on the test rows, as the Pareto front has it.
fn of_fit(record: &Record, summary: &Summary, size: &str) -> Option<String> {
    let score = summary.front.last()?.figures()[1]?;
    let label = record.front_labels()[1].replacen("Test", "test", 1);
    let ending = if summary.stopped.is_none() { "interrupted at " } else { "" };
    Some(match label.strip_suffix(" in %") {
        Some(label) => format!("{ending}{label} {score:.2}%, with {size}"),
        None => format!("{ending}{label} {}, with {size}", number(score)),
    })
}

/// How the search ended, and the winner's fitness.
fn of_search(record: &Record, summary: &Summary, size: &str) -> String {
    let has_goal = record.description.spec.training_rows.is_none()
        && (record.description.source.is_at_hand() || record.settings.engine.stop.target.is_some());
    let ending = match summary.stopped {
        None => "interrupted",
        Some(_) if summary.solved => "solved",
        Some(StopReason::Frozen) => "no mutation changes anything",
        Some(_) if summary.learned_nothing => "nothing was learned",
        Some(_) if has_goal => "not solved",
        Some(_) => "finished",
    };
    let mut text = format!(
        "{ending} after {} evaluations (generation {}), with {size}\n  {}: {}.",
        number(summary.evaluations as f64),
        number(summary.generations as f64),
        record.fitness_label(),
        number(summary.fitness),
    );
    if let Some([low, high]) = summary.interval {
        text += &format!(" 95% interval: {} to {}.", number(low), number(high));
    }
    text + &match (summary.test_error, summary.test_rmse, summary.test_loss) {
        (Some(error), ..) => format!(" Test error: {error:.2}%."),
        (_, Some(rmse), _) => format!(" Test RMSE: {}.", number(rmse)),
        (.., Some(loss)) => format!(" On the test rows: {}.", number(loss)),
        _ => String::new(),
    }
}

/// The means over several runs or the details of one, how its table was read, and where the files are.
pub(crate) fn closing(
    records: &[Record],
    reading: Option<&Reading>,
    folder: &Folder,
    has_model: bool,
    json: bool,
) {
    let finished: Vec<&Record> = records.iter().filter(|r| r.outcome.stopped.is_some()).collect();
    if finished.len() > 1 && !json {
        means(&finished);
    }
    if let [only] = records
        && !json
    {
        scores(only);
        front(only);
    }
    if let Some(reading) = reading {
        console::prose(format_args!("\n{}", explain::columns(reading)), json);
        explain::notes(reading);
    }
    if !json {
        console::result("");
    }
    if has_model {
        console::prose(format_args!("Model:  {}", folder.model().display()), json);
    }
    console::prose(format_args!("Report: {}", folder.report().display()), json);
}

/// A table's scores beside the baselines', and its most important columns.
fn scores(record: &Record) {
    let of_log = record.log_scores().map(|it| it.table());
    if let Some(table) = of_log.or_else(|| Some(record.signal_scores()?.table())) {
        return columns(table.into_iter().map(|[label, figures @ ..]| (label, figures)).collect());
    }
    let Some(card) = record.scorecard() else { return };
    let line = |(label, values): (String, [Option<f64>; 3])| {
        (label, values.map(|it| it.map_or("-".into(), number)))
    };
    let header = (
        format!("On the {} rows", card.rows.name()),
        ["Model", "Linear", "Constant"].map(String::from),
    );
    let lines = Vec::from_iter(
        [header]
            .into_iter()
            .chain(card.lines(&record.description.coding.output).into_iter().map(line)),
    );
    columns(lines);
    let named = |(name, share): (_, f64)| format!("{name:?} {:.0}%", 100.0 * share);
    let importances = Vec::from_iter(record.importances().into_iter().map(named));
    if !importances.is_empty() {
        console::result(format_args!("\nImportance: {}.", explain::some_of(importances)));
    }
}

fn columns(lines: Vec<(String, [String; 3])>) {
    let width = lines.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0).min(60);
    console::result("");
    for (label, [own, linear, constant]) in lines {
        let label = label.replace(char::is_control, " ");
        console::result(format_args!("{label:width$}  {own:>10}  {linear:>10}  {constant:>10}"));
    }
}

/// Some of the Pareto front: from the winner down, each row is smaller by at least a third.
fn front(record: &Record) {
    let mut rows = record.summary().front;
    rows.reverse();
    // A front that is ordered by bytes may have more edges in a smaller model.
    rows.dedup_by(|smaller, kept| {
        (2 * kept.edges + 1..=3 * kept.edges).contains(&(3 * smaller.edges)) || smaller.edges == 0
    });
    if rows.len() < 2 {
        return;
    }
    let labels = &record.front_labels()[..2 + usize::from(rows[0].test_auc.is_some())];
    console::result(format_args!("\nEdges  Columns  Flash   RAM  {}", labels.join("  ")));
    for (index, row) in rows.iter().enumerate().rev() {
        let cell = |(score, label): (Option<f64>, &String)| {
            format!("{:>1$}", score.map_or("-".into(), number), label.len())
        };
        let figures = Vec::from_iter(row.figures().into_iter().zip(labels).map(cell)).join("  ");
        let [flash, ram] = row
            .footprint
            .map_or(["-"; 2].map(String::from), |it| [it.flash, it.ram].map(|it| it.to_string()));
        let mark = if index == 0 { "  the winner" } else { "" };
        console::result(format_args!(
            "{:5}  {:7}  {flash:>5}  {ram:>4}  {figures}{mark}",
            row.edges,
            row.columns.len()
        ));
    }
    console::result(
        "--max-edges N or --max-bytes N takes a smaller one in predict and export, and searches for it in fit.",
    );
}

fn means(records: &[&Record]) {
    let description = &records[0].description;
    let solved = match records.iter().filter(|record| record.outcome.solved).count() {
        0 if description.spec.training_rows.is_some() => String::new(),
        count => format!(", {count} solved"),
    };
    console::result(format_args!("\n{} runs{solved}; mean ± standard deviation:", records.len()));
    let line = |label: &str, figure: fn(&Record) -> Option<f64>| {
        let values: Option<Vec<f64>> = records.iter().map(|record| figure(record)).collect();
        if let Some(spread) = values.and_then(|values| analysis::Summary::of(&values)) {
            let (mean, deviation) = (number(spread.mean), spread.sd().map_or("?".into(), number));
            console::result(format_args!("  {label}: {mean} ± {deviation}"));
        }
    };
    line(&records[0].fitness_label(), |record| Some(record.outcome.fitness));
    line("Test error in %", |record| record.findings.test_error);
    line("Test loss", |record| record.findings.test_loss);
    line("Test RMSE", |record| record.findings.test_rmse);
    line("Linear baseline on the test rows", |record| record.findings.baselines?.linear);
    line("Constant baseline on the test rows", |record| Some(record.findings.baselines?.constant));
    line("Evaluations", |record| Some(record.outcome.evaluations as f64));
    line("Edges", |record| Some(record.network().edges().len() as f64));
}
