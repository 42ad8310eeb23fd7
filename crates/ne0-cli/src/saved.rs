//! `ne0 report` and `ne0 learn`, and the reading of earlier runs.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use model::Model;
use runner::{Folder, Problem, Record, Run, learn_prior, write_prior, write_report};

use crate::{console, size::Size};

/// Write one HTML report for one run or several
#[derive(Args)]
#[command(after_help = "Example:\n  ne0 report runs/ant-1 runs/ant-2 -o ants.html")]
pub(crate) struct Report {
    /// Folders of runs of one task
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<PathBuf>,
    /// The file to write [default: report.html, in the folder if there is only one]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Overwrite the file even if it is no earlier report
    #[arg(long)]
    force: bool,
}

/// Distil the weights of earlier winners into a prior for new runs of their task
#[derive(Args)]
#[command(after_help = LEARN_EXAMPLE)]
pub(crate) struct Learn {
    /// Folders of runs
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<PathBuf>,
    /// The file to write
    #[arg(short, long, value_name = "FILE", default_value = "prior.json")]
    out: PathBuf,
    /// Overwrite the file even if it is no earlier prior
    #[arg(long)]
    force: bool,
}

const LEARN_EXAMPLE: &str = "\
Example:
  ne0 run double-pole --runs 10 --out runs/poles
  ne0 learn runs/poles -o prior.json
  ne0 run double-pole --seed 11 --prior prior.json";

impl Report {
    pub(crate) fn execute(self) -> Result<()> {
        let is_named = self.out.is_some();
        let path = self.out.unwrap_or_else(|| match &self.runs[..] {
            [only] => Folder::at(only).report(),
            _ => "report.html".into(),
        });
        let mut lacks_data = false;
        let records = records(&self.runs, |run| {
            let is_evaluated = || run.record(None).is_ok_and(|it| it.findings.are_of_rows());
            let problem = run.description().source.is_at_hand().then(|| run.problem())?;
            if problem.is_err() && is_evaluated() {
                return None;
            }
            lacks_data |= problem.is_err();
            problem
                .inspect_err(|error| {
                    console::aside(format_args!("note: no test scores, because {error}"))
                })
                .ok()
        })?;
        ensure!(
            is_named || self.force || !lacks_data || !path.exists(),
            "{} would lose its test scores; name a file with -o",
            path.display()
        );
        write_report(&records, &path, self.force)?;
        console::result(format_args!("Report: {}", path.display()));
        Ok(())
    }
}

impl Learn {
    pub(crate) fn execute(self) -> Result<()> {
        let prior = learn_prior(&records(&self.runs, |_| None)?);
        write_prior(&prior, &self.out, self.force)?;
        if prior.founders.is_empty() {
            console::aside(
                "note: this prior is empty, since weights that were fitted to rows would carry those into another run's test",
            );
        }
        console::result(format_args!("Prior: {}", self.out.display()));
        Ok(())
    }
}

/// The records of all runs in these folders, without those that have not begun.
pub(crate) fn records(
    paths: &[PathBuf],
    mut problem: impl FnMut(&Run) -> Option<Problem>,
) -> Result<Vec<Record>> {
    let mut records = Vec::new();
    for path in paths {
        let before = records.len();
        for folder in Folder::at(path).runs()? {
            let run = Run::open(&folder)?;
            if run.evolution().state().latest().is_some() {
                records.push(run.record(problem(&run).as_ref())?);
            }
        }
        ensure!(records.len() > before, "{}: the run has not begun; resume it", path.display());
    }
    Ok(records)
}

/// The model in a file, or in a run's folder.
pub(crate) fn model(path: &Path) -> Result<Model> {
    if !path.is_dir() {
        return Ok(Model::load(path)?);
    }
    let folder = Folder::at(path);
    if !folder.model().exists()
        && let Some(seed) = folder.runs().unwrap_or_default().iter().find(|run| **run != folder)
    {
        let (all, one) = (path.display(), seed.path().display());
        bail!("{all} has a model for each seed; name one seed's folder, such as {one}");
    }
    Ok(Model::load(&folder.model())?)
}

/// The flags that choose among a run's models.
#[derive(Args)]
pub(crate) struct Choice {
    /// Predict the positive class from this probability on [default: as the model was fitted]
    #[arg(long, value_name = "P")]
    threshold: Option<f64>,
    #[command(flatten)]
    pub(crate) size: Size,
}

impl Choice {
    pub(crate) fn of(&self, path: &Path) -> Result<Model> {
        model_within(path, self.size, &|it| {
            Ok(self.threshold.into_iter().try_fold(it, Model::with_threshold)?)
        })
    }
}

/// That model if it is within the size, and otherwise the best of its run's front that is. Each is
/// measured once it has been `adjusted`.
fn model_within(
    path: &Path,
    size: Size,
    adjusted: &dyn Fn(Model) -> Result<Model>,
) -> Result<Model> {
    let winner = adjusted(model(path)?)?;
    if size.holds(&winner) {
        return Ok(winner);
    }
    let (name, edges, columns) =
        (path.display(), winner.network().edges().len(), winner.used_inputs().len());
    let bytes =
        |it: &Model| it.footprint().map_or(String::new(), |it| format!(" in {} bytes", it.flash));
    let found = format!(
        "{name}: the model has {edges} edges{} and reads {columns} columns",
        bytes(&winner)
    );
    ensure!(path.is_dir(), "{found}; smaller ones are in its run's folder");
    let mut front = Run::open(&Folder::at(path))?.record(None)?.front()?;
    for row in &mut front {
        row.model = adjusted(row.model.clone())?;
    }
    let least = front.first().filter(|it| it.edges < edges);
    let least = least.map_or("its run kept no smaller ones".into(), |it| {
        format!("the smallest of its run has {} edges{}", it.edges, bytes(&it.model))
    });
    let row = front.into_iter().rfind(|row| size.holds(&row.model));
    let row = row.with_context(|| format!("{found}, and {least}"))?;
    console::aside(format_args!(
        "note: this is a model of the Pareto front (edges: {}, columns: {})",
        row.edges,
        row.columns.len()
    ));
    if row.columns.is_empty() {
        console::aside(
            "note: it is a constant. Give the limit to `fit`, which then searches within it",
        );
    }
    Ok(row.model)
}
