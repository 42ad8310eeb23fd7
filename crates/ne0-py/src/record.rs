//! What a run has found, as Python's values and as files. A result keeps its run's checkpoint,
//! which lets it be pickled and still write every file.

use std::path::PathBuf;

use ne0::{Generation, LogEntry, Operator};
use numpy::{Element, PyArray1};
use pyo3::{prelude::*, pybacked::PyBackedBytes, types::PyDict};
use runner::{Claim, Error, Problem, Record, Run, Source};

use crate::{error::raise, network::Network};

pub(crate) fn fields<'py>(
    py: Python<'py>,
    record: &Record,
    checkpoint: Vec<u8>,
) -> PyResult<Bound<'py, PyDict>> {
    let (summary, fields) = (record.summary(), PyDict::new(py));
    fields.set_item("network", Network::from(record.model().map_err(raise)?))?;
    fields.set_item("fitness", summary.fitness)?;
    fields.set_item("solved", summary.solved)?;
    fields.set_item("stopped", summary.stopped.map(word))?;
    fields.set_item("seed", summary.seed)?;
    fields.set_item("generations", summary.generations)?;
    fields.set_item("evaluations", summary.evaluations)?;
    fields.set_item("non_finite", record.outcome.non_finite)?;
    fields.set_item("test_error", summary.test_error)?;
    fields.set_item("history", history(py, record)?)?;
    fields.set_item("log", log(py, &record.outcome.lineage)?)?;
    fields.set_item("config", record.settings.to_toml())?;
    fields.set_item("_checkpoint", checkpoint)?;
    Ok(fields)
}

/// The columns of `history.csv`.
fn history<'py>(py: Python<'py>, record: &Record) -> PyResult<Bound<'py, PyDict>> {
    let (rows, table): (&[Generation], _) = (&record.outcome.history, PyDict::new(py));
    column(&table, "generation", rows, |row| row.generation.cast_signed())?;
    column(&table, "evaluations", rows, |row| row.evaluations.cast_signed())?;
    column(&table, "best", rows, |row| row.best)?;
    column(&table, "validation", rows, |row| row.validation.unwrap_or(f64::NAN))?;
    column(&table, "leader", rows, |row| row.leader)?;
    column(&table, "mean", rows, |row| row.mean)?;
    column(&table, "nodes", rows, |row| row.nodes)?;
    column(&table, "edges", rows, |row| row.edges)?;
    column(&table, "live_nodes", rows, |row| row.live_nodes)?;
    column(&table, "live_edges", rows, |row| row.live_edges)?;
    let learned = rows.iter().any(|row| !row.odds.is_empty());
    let operators: &[Operator] = if learned { &record.settings.engine.operators } else { &[] };
    for (index, operator) in operators.iter().enumerate() {
        let odds = |row: &Generation| row.odds.get(index).copied().unwrap_or(f32::NAN);
        column(&table, &format!("odds_{}", word(operator)), rows, odds)?;
    }
    Ok(table)
}

/// The columns of `lineage.csv`.
fn log<'py>(py: Python<'py>, rows: &[LogEntry]) -> PyResult<Bound<'py, PyDict>> {
    let table = PyDict::new(py);
    let operators: Vec<String> = rows.iter().map(|row| word(row.operator)).collect();
    column(&table, "generation", rows, |row| row.generation.cast_signed())?;
    table.set_item("operator", py.import("numpy")?.call_method1("array", (operators, "U"))?)?;
    column(&table, "change", rows, |row| row.change)?;
    column(&table, "live", rows, |row| row.live)?;
    Ok(table)
}

fn column<Row, T: Element>(
    table: &Bound<'_, PyDict>,
    name: &str,
    rows: &[Row],
    cell: impl Fn(&Row) -> T,
) -> PyResult<()> {
    table.set_item(name, PyArray1::from_iter(table.py(), rows.iter().map(cell)))
}

/// The name that files give to a variant.
fn word(variant: impl serde::Serialize) -> String {
    serde_json::to_value(variant).unwrap_or_default().as_str().unwrap_or_default().to_owned()
}

/// The built-in task of a run, for test scores and pictures.
fn problem(run: &Run) -> Result<Option<Problem>, Error> {
    (run.description().source != Source::Own).then(|| run.problem()).transpose()
}

#[pyfunction]
pub(crate) fn save_run(py: Python<'_>, run: &[u8], path: PathBuf, force: bool) -> PyResult<()> {
    let save = || -> Result<_, Error> {
        let run = Run::from_bytes(run)?;
        let problem = problem(&run)?;
        run.save(&mut Claim::new(&path, force)?, problem.as_ref())
    };
    py.detach(save).map(drop).map_err(raise)
}

#[pyfunction]
pub(crate) fn write_report(
    py: Python<'_>,
    runs: Vec<PyBackedBytes>,
    path: PathBuf,
    force: bool,
) -> PyResult<()> {
    let record = |run: &PyBackedBytes| {
        let run = Run::from_bytes(run)?;
        run.record(problem(&run)?.as_ref())
    };
    let write = || {
        runner::write_report(&runs.iter().map(record).collect::<Result<Vec<_>, _>>()?, &path, force)
    };
    py.detach(write).map_err(raise)
}

#[pyfunction]
pub(crate) fn write_prior(
    py: Python<'_>,
    runs: Vec<PyBackedBytes>,
    path: PathBuf,
    force: bool,
) -> PyResult<()> {
    let record = |run: &PyBackedBytes| Run::from_bytes(run)?.record(None);
    let write = || {
        let records = runs.iter().map(record).collect::<Result<Vec<_>, _>>()?;
        runner::write_prior(&runner::learn_prior(&records)?, &path, force)
    };
    py.detach(write).map_err(raise)
}
