//! From records to `report.html`.

use std::path::Path;

use analysis::mean;
use report::{Page, Run, RunReport, number};

use super::{dynamics, episodes, explanation, signals, variants};
use crate::{Comparison, Error, FileKind, Findings, Record, write_output};

/// The report of runs of one task. Runs with the same settings are pooled, and others are shown
/// apart. A table's report explains the model before the search.
pub fn page(records: &[Record]) -> Result<Page, Error> {
    check_task(records)?;
    match &variants::of(records)?[..] {
        [_] => pooled_page(records, None),
        variants => variants_page(variants),
    }
}

/// The variants side by side, and then each one's own report in a fold.
fn variants_page(variants: &[(String, Vec<Record>)]) -> Result<Page, Error> {
    let comparison = Comparison::of(variants)?;
    let count: usize = variants.iter().map(|(_, runs)| runs.len()).sum();
    let mut page = Page::new(&format!("{}, {count} runs", variants[0].1[0].description.name));
    page.lead(&format!(
        "These runs have {} different settings, so they are shown apart and not pooled.",
        variants.len()
    ));
    comparison.add_to(&mut page);
    page.heading("Each on its own");
    for (name, runs) in variants {
        page.fold(&pooled_page(runs, Some(name))?);
    }
    Ok(page)
}

fn pooled_page(records: &[Record], title: Option<&str>) -> Result<Page, Error> {
    let mut report = report(records)?;
    title.into_iter().for_each(|title| title.clone_into(&mut report.title));
    let shown = &records[shown(&report)];
    match &shown.findings {
        Findings { evaluation: Some(it), .. } => explanation::page(records, shown, it, &report),
        Findings { log: Some(it), .. } => dynamics::page(records.len(), shown, it, &report),
        Findings { signals: Some(it), .. } => signals::page(records.len(), shown, it, &report),
        _ => {
            let mut page = report.opening();
            episodes::add_to(&mut page, shown)?;
            report.add_search(&mut page);
            Ok(page)
        }
    }
}

fn check_task(records: &[Record]) -> Result<&Record, Error> {
    let Some(first @ Record { description, .. }) = records.first() else {
        return Err(Error::Invalid("a report needs at least one run".into()));
    };
    fn predicted(Record { description, .. }: &Record) -> Option<[Vec<&str>; 2]> {
        let output = &description.coding.output;
        description.spec.training_rows.map(|_| [output.targets(), output.names()])
    }
    // The other keys of [task] say how it is learned, and runs may differ in those.
    let world = |Record { settings: it, .. }: &Record| {
        (it.task.ant_size, it.task.force_rule, it.task.pole_steps)
    };
    for other in records {
        let (name, other_name) = (&description.name, &other.description.name);
        let problem = if name != other_name {
            format!("runs of {name} and of {other_name}")
        } else if world(other) != world(first)
            || other.description.checksums != description.checksums
            || predicted(other) != predicted(first)
        {
            format!("runs of {name} that differ in their data or in [task]")
        } else {
            continue;
        };
        return Err(Error::Invalid(format!("{problem} cannot be pooled in one report")));
    }
    Ok(first)
}

/// The index of the run whose winner is shown.
fn shown(report: &RunReport) -> usize {
    report
        .best()
        .and_then(|best| report.runs.iter().position(|it| std::ptr::eq(it, best)))
        .unwrap_or(0)
}

/// The searches of these runs, pooled. They must share their task and their operators.
pub fn report(records: &[Record]) -> Result<RunReport, Error> {
    let Record { description, settings, .. } = check_task(records)?;
    if records.iter().any(|other| other.settings.engine.operators != settings.engine.operators) {
        return Err(Error::Invalid("runs with different operators cannot be pooled".into()));
    }
    let title = match records {
        [only] => format!("{}, seed {}", description.name, only.seed),
        _ => format!("{}, {} runs", description.name, records.len()),
    };
    // A run of an earlier release may have logged further ones.
    let mut operators = settings.engine.operators.clone();
    for &operator in records.iter().flat_map(|it| it.outcome.tallies.operators()) {
        operators.extend((!operators.contains(&operator)).then_some(operator));
    }
    let run = |it: &Record| Run {
        seed: it.seed,
        outcome: it.outcome.clone(),
        network: it.network(),
        lineage: it.log(&operators),
    };
    let mut report = RunReport {
        title,
        fitness_label: description.fitness_label.clone(),
        target: settings.engine.stop.target.or(description.spec.threshold),
        noisy: description.spec.noisy || records.iter().any(|it| it.outcome.found_noise),
        on_training_rows: description.spec.training_rows.is_some(),
        runs: records.iter().map(run).collect(),
        operators,
        ..RunReport::default()
    };

    let shown = &records[shown(&report)];
    let coding = &shown.description.coding;
    report.input_names = coding.feature_names();
    report.output_names = coding.output.names().into_iter().map(String::from).collect();
    report.front = shown.front_chart()?;
    report.panels.clone_from(&shown.findings.panels);
    report.settings = shown.settings.to_toml();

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
    Ok(report)
}

/// Writes the [`page()`] of these runs as one HTML file, as [`write_output`] does.
pub fn write_report(records: &[Record], path: &Path, force: bool) -> Result<(), Error> {
    write_output(path, FileKind::Report, page(records)?.html().as_bytes(), force)
}
