//! Results on standard output.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use anyhow::Result;
use ne0::StopReason;
use report::number;
use runner::{Baselines, Record};

/// One finished or interrupted run.
pub(crate) fn run(record: &Record, json: bool) -> Result<()> {
    let summary = record.summary();
    let mut out = io::stdout().lock();
    if json {
        return Ok(writeln!(out, "{}", serde_json::to_string(&summary)?)?);
    }
    let ending = match summary.stopped {
        None => "interrupted",
        Some(_) if summary.solved => "solved",
        Some(StopReason::Frozen) => "no mutation changes anything",
        Some(_) if record.description.spec.training_rows.is_some() => "finished",
        Some(_) => "not solved",
    };
    writeln!(
        out,
        "{}, seed {}: {ending} after {} evaluations (generation {})",
        summary.task,
        summary.seed,
        number(summary.evaluations as f64),
        number(summary.generations as f64),
    )?;
    write!(out, "  {}: {}.", record.description.fitness_label, number(summary.fitness))?;
    match (summary.test_error, summary.test_loss) {
        (Some(error), _) => write!(out, " Test error: {error:.2}%.")?,
        (None, Some(loss)) => write!(out, " On the test rows: {}.", number(loss))?,
        (None, None) => {}
    }
    if let Some(rmse) = summary.test_rmse {
        write!(out, " Test RMSE: {}.", number(rmse))?;
    }
    writeln!(out, " Nodes: {}. Connections: {}.", summary.nodes, summary.edges)?;
    if let Some(Baselines { linear, constant, .. }) = summary.baselines {
        let show = |score| {
            if summary.test_rmse.is_some() { number(score) } else { format!("{score:.2}%") }
        };
        writeln!(
            out,
            "  On the same rows a linear model has {}, and a constant {}.",
            show(linear),
            show(constant)
        )?;
    }
    Ok(())
}

/// The means over several runs, and where the files are.
pub(crate) fn closing(
    records: &[Record],
    model: Option<PathBuf>,
    report: &Path,
    json: bool,
) -> Result<()> {
    let mut out: Box<dyn Write> =
        if json { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
    let finished: Vec<&Record> = records.iter().filter(|r| r.outcome.stopped.is_some()).collect();
    if finished.len() > 1 && !json {
        means(&finished, &mut out)?;
    }
    if let Some(model) = model {
        writeln!(out, "Model:  {}", model.display())?;
    }
    Ok(writeln!(out, "Report: {}", report.display())?)
}

fn means(records: &[&Record], out: &mut dyn Write) -> io::Result<()> {
    let description = &records[0].description;
    let solved = records.iter().filter(|record| record.outcome.solved).count();
    write!(out, "\n{} runs", records.len())?;
    if solved > 0 || description.spec.training_rows.is_none() {
        write!(out, ", {solved} solved")?;
    }
    writeln!(out, "; mean ± standard deviation:")?;
    let mut line = |label: &str, figure: fn(&Record) -> Option<f64>| {
        let values: Vec<f64> = records.iter().filter_map(|record| figure(record)).collect();
        let Some(spread) = analysis::Summary::of(&values) else { return Ok(()) };
        writeln!(out, "  {label}: {} ± {}", number(spread.mean), number(spread.sd()))
    };
    line(&description.fitness_label, |record| Some(record.outcome.fitness))?;
    line("Test error in %", |record| record.findings.test_error)?;
    line("Test loss", |record| record.findings.test_loss)?;
    line("Test RMSE", |record| record.findings.test_rmse)?;
    line("Linear baseline", |record| Some(record.findings.baselines?.linear))?;
    line("Constant baseline", |record| Some(record.findings.baselines?.constant))?;
    line("Evaluations", |record| Some(record.outcome.evaluations as f64))?;
    line("Connections", |record| Some(record.outcome.network.edges().len() as f64))
}
