//! From records to `report.html`.

use std::path::Path;

use analysis::mean;
use ne0::{Operator, Tally};
use report::{Cost, RunReport, number};

use crate::{Error, FileKind, Findings, Record, write_output};

/// What the report of these runs shows. They must share their task and their operators.
pub fn report(records: &[Record]) -> Result<RunReport, Error> {
    let Some(Record { description, settings, .. }) = records.first() else {
        return Err(Error::Invalid("a report needs at least one run".into()));
    };
    for other in records {
        let (name, other_name) = (&description.name, &other.description.name);
        let problem = if name != other_name {
            format!("runs of {name} and of {other_name}")
        } else if other.settings.task != settings.task
            || other.description.checksums != description.checksums
            || other.description.source.target() != description.source.target()
        {
            format!("runs of {name} that differ in their data or in [task]")
        } else if other.settings.engine.operators != settings.engine.operators {
            "runs with different operators".to_owned()
        } else {
            continue;
        };
        return Err(Error::Invalid(format!("{problem} cannot be pooled in one report")));
    }

    let title = match records {
        [only] => format!("{}, seed {}", description.name, only.seed),
        _ => format!("{}, {} runs", description.name, records.len()),
    };
    let operators = settings.engine.operators.iter().map(|op| op.label().to_owned()).collect();
    let (label, goal) = (&description.fitness_label, description.spec.goal);
    let mut report =
        RunReport::new(&title, label, goal, operators, records.iter().map(run).collect());

    let shown = report.best().and_then(|best| report.runs.element_offset(best));
    let shown = &records[shown.unwrap_or(0)];
    let coding = &shown.description.coding;
    report.input_names = coding.feature_names();
    report.output_names = coding.output.names().into_iter().map(String::from).collect();
    report.front = shown.front_chart()?;
    report.panels.clone_from(&shown.findings.panels);
    report.settings = shown.settings.to_toml();
    if records.iter().any(|record| record.settings.to_toml() != report.settings) {
        report.settings.insert_str(0, "# The runs' settings differ. These are the winner's.\n");
    }

    if records.iter().all(|record| record.outcome.learned_nothing) {
        report.facts.push(("Learned".into(), "nothing".into()));
    }
    let mut fact = |label: &str, figure: fn(&Findings) -> Option<f64>| {
        let figures: Option<Vec<f64>> = records.iter().map(|r| figure(&r.findings)).collect();
        let label = if records.len() > 1 { format!("{label} (mean)") } else { label.to_owned() };
        report.facts.extend(figures.and_then(mean).map(|value| (label, number(value))));
    };
    fact("Test error in %", |findings| findings.test_error);
    fact("Test loss", |findings| findings.test_loss);
    fact("Test RMSE", |findings| findings.test_rmse);
    fact("Linear baseline", |findings| findings.baselines?.linear);
    fact("Constant baseline", |findings| Some(findings.baselines?.constant));
    Ok(report)
}

/// Writes the [`report()`] of these runs as one HTML file, as [`write_output`] does.
pub fn write_report(records: &[Record], path: &Path, force: bool) -> Result<(), Error> {
    write_output(path, FileKind::Report, report(records)?.html().as_bytes(), force)
}

fn run(record: &Record) -> report::Run {
    let outcome = &record.outcome;
    let history = outcome.history.iter().map(|row| report::Generation {
        generation: row.generation,
        evaluations: row.evaluations,
        best: row.best,
        mean: row.mean,
        nodes: row.nodes,
        edges: row.edges,
        live_nodes: row.live_nodes,
        live_edges: row.live_edges,
    });
    let learned = outcome.history.iter().filter(|row| !row.odds.is_empty());
    let odds = learned.map(|row| (row.generation, row.odds.iter().map(|&o| o.into()).collect()));
    let work_of = |&operator: &Operator| {
        let Tally { evaluations, gradients, steps, .. } =
            outcome.tallies.sum(|_, _, of| of == operator);
        Cost { evaluations, gradients, steps }
    };
    let (evaluations, gradients) = (outcome.evaluations, outcome.gradients);
    report::Run {
        cost: Cost { evaluations, gradients, steps: outcome.steps.unwrap_or(0) },
        operator_costs: record.settings.engine.operators.iter().map(work_of).collect(),
        seed: record.seed,
        solved: outcome.solved,
        fitness: outcome.fitness,
        network: outcome.network.clone(),
        history: history.collect(),
        lineage: record.log(&record.settings.engine.operators),
        odds: odds.collect(),
    }
}
