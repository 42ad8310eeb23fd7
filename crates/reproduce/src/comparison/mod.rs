//! The general study: arms on tasks, each measured and set against the first arm on that task.

mod tables;

use std::collections::HashSet;

use anyhow::Result;
use report::{Chart, Svg};

use crate::{
    lab::{Lab, Sample},
    measure::{Cell, Measure, select},
    output::Output,
    plan::Plan,
};

pub(crate) fn run(plan: &Plan, lab: &Lab, out: &mut Output) -> Result<()> {
    present(plan, &lab.samples(&plan.batches(&[], lab)?)?, out)
}

/// Reports the samples as tables, charts and CSV, and judges the plan's claims.
pub(crate) fn present(plan: &Plan, samples: &[Sample], out: &mut Output) -> Result<()> {
    let mut cells = Vec::new();
    for task in distinct(samples.iter().map(|sample| &sample.task)) {
        let arms: Vec<&Sample> = samples.iter().filter(|sample| sample.task == *task).collect();
        cells.extend(arms.iter().map(|sample| Cell { sample, first: arms[0] }));
    }
    if let Some(runs) = samples.first().map(|sample| &sample.runs) {
        out.text(&format!(
            "{} runs each, on seeds from {}. Figures are mean ± standard deviation, or have their \
             95% interval in brackets. Sizes are medians of the winners' live parts.",
            runs.len(),
            runs[0].seed
        ));
    }

    let classifiers = select(&cells, Sample::classifies);
    if !classifiers.is_empty() {
        out.heading("Test error (%)");
        out.table(&tables::classification(&classifiers, &plan.published));
        if classifiers.iter().any(Cell::is_compared) {
            out.table(&tables::classification_by_arm(&classifiers));
        }
        out.figures("test-error", &charts(&classifiers, Measure::TestError));
    }
    let fits = select(&cells, Sample::has_rows);
    if fits.iter().any(|cell| cell.is_compared() || !cell.sample.classifies()) {
        out.heading("Loss, size and work on data");
        out.table(&tables::fits(&fits, if classifiers.is_empty() { &plan.published } else { &[] }));
    }
    let searches = select(&cells, |sample| !sample.has_rows());
    if !searches.is_empty() {
        out.heading("Solving");
        out.text("A run that fails counts with the evaluations that it used.");
        if searches.iter().any(Cell::is_compared) {
            out.text(
                "A speed-up is the first arm's mean evaluations, or steps under noise, divided by this arm's, and over all \
                 tasks their geometric mean.",
            );
        }
        out.table(&tables::solving(&searches, &plan.published));
        out.figures("solved", &charts(&searches, Measure::Solved));
        out.figures("evaluations", &charts(&searches, Measure::Evaluations));
    }

    out.file("runs.csv", tables::csv(samples)?);
    plan.claims.iter().for_each(|hypothesis| hypothesis.judge(&cells, out));
    Ok(())
}

/// For each task with several arms, a chart of their intervals.
fn charts(cells: &[Cell], measure: Measure) -> Vec<Svg> {
    let chart = |arms: &[Cell]| {
        let rows = arms.iter().map(|&cell| (&cell.sample.arm, measure.of(&[cell])));
        Chart::intervals(&arms[0].sample.task, measure.label(), rows).svg()
    };
    let tasks = cells.chunk_by(|a, b| a.sample.task == b.sample.task);
    tasks.filter(|arms| arms.len() > 1).map(chart).collect()
}

/// Each name once, in the order in which they first come.
fn distinct<'a>(names: impl Iterator<Item = &'a String>) -> Vec<&'a String> {
    let mut seen = HashSet::new();
    names.filter(|&name| seen.insert(name)).collect()
}
