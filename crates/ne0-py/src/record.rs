//! What a run has found, as Python's values and as files. A result keeps its run's checkpoint,
//! which lets it be pickled and still write every file.

use std::path::PathBuf;

use ne0::StopReason;
use numpy::PyArray1;
use pyo3::{
    prelude::*,
    pybacked::PyBackedBytes,
    types::{IntoPyDict, PyDict, PyTuple},
};
use runner::{Cells, Claim, Error, FileKind, FrontRow, Log, Problem, Record, Run};

use crate::{
    error::{raise, warn},
    network::Network,
};

pub(crate) fn fields<'py>(
    py: Python<'py>,
    record: &Record,
    checkpoint: Vec<u8>,
) -> PyResult<Bound<'py, PyDict>> {
    let (summary, fields) = (record.summary(), PyDict::new(py));
    fields.set_item("network", Network::from(record.model().map_err(raise)?))?;
    fields.set_item("fitness", summary.fitness)?;
    fields.set_item("interval", summary.interval.map(<(f64, f64)>::from))?;
    fields.set_item("failures", summary.failures)?;
    fields.set_item("failure_bound", summary.failure_bound)?;
    fields.set_item("max_failures", record.max_failures())?;
    fields.set_item("solved", summary.solved)?;
    fields.set_item("stopped", summary.stopped.map(StopReason::name))?;
    fields.set_item("seed", summary.seed)?;
    fields.set_item("generations", summary.generations)?;
    fields.set_item("evaluations", summary.evaluations)?;
    fields.set_item("gradients", summary.gradients)?;
    fields.set_item("steps", summary.steps)?;
    fields.set_item("found_noise", record.outcome.found_noise)?;
    fields.set_item("learned_nothing", summary.learned_nothing)?;
    fields.set_item("non_finite", record.outcome.non_finite)?;
    fields.set_item("test_error", summary.test_error)?;
    let scores = match (&summary.free_run, &summary.signals) {
        (Some(it), _) => serde_json::json!(it),
        (_, Some(it)) => serde_json::json!(it),
        _ => serde_json::json!(summary.scores),
    };
    let scores = (scores.to_string(),);
    fields.set_item("scores", py.import("json")?.call_method1("loads", scores)?)?;
    fields.set_item("importances", record.importances().into_py_dict(py)?)?;
    let member = py.import("ne0.result")?.getattr("FrontMember")?;
    let member = |row: FrontRow| {
        let test = row.test();
        member.call1((
            Network::from(row.model),
            row.edges,
            row.columns,
            row.fitness,
            row.validation,
            test,
        ))
    };
    fields.set_item(
        "front",
        PyTuple::new(py, summary.front.into_iter().map(member).collect::<PyResult<Vec<_>>>()?)?,
    )?;
    fields.set_item("history", arrays(py, record.history())?)?;
    fields.set_item("log", arrays(py, record.lineage())?)?;
    fields.set_item("config", record.settings.to_toml())?;
    fields.set_item("_checkpoint", checkpoint)?;
    Ok(fields)
}

/// A dict of arrays.
fn arrays(py: Python<'_>, log: Log) -> PyResult<Bound<'_, PyDict>> {
    let table = PyDict::new(py);
    for (name, cells) in log.0 {
        let array = match cells {
            Cells::Counts(cells) => {
                PyArray1::from_iter(py, cells.into_iter().map(u64::cast_signed)).into_any()
            }
            Cells::Doubles(cells) => PyArray1::from_vec(py, cells).into_any(),
            Cells::Singles(cells) => PyArray1::from_vec(py, cells).into_any(),
            Cells::Flags(cells) => PyArray1::from_vec(py, cells).into_any(),
            Cells::Names(cells) => py.import("numpy")?.call_method1("array", (cells, "U"))?,
        };
        table.set_item(name, array)?;
    }
    Ok(table)
}

/// The built-in task of a run, for test scores and pictures.
fn problem(run: &Run) -> Result<Option<Problem>, Error> {
    run.description().source.is_at_hand().then(|| run.problem()).transpose()
}

fn record(run: &PyBackedBytes) -> Result<Record, Error> {
    let run = Run::from_bytes(run)?;
    run.record(problem(&run)?.as_ref())
}

#[pyfunction]
pub(crate) fn save_run(py: Python<'_>, run: &[u8], path: PathBuf, force: bool) -> PyResult<()> {
    let save = || -> Result<_, Error> {
        let mut run = Run::from_bytes(run)?;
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
        let prior = runner::learn_prior(&records);
        runner::write_prior(&prior, &path, force).map(|()| prior)
    };
    match py.detach(write).map_err(raise)?.founders.is_empty() {
        true => warn(py, "this prior is empty, since runs on data sets add nothing to one"),
        false => Ok(()),
    }
}

/// The comparison of named groups of runs: its table as text, its curves as SVG, and its page.
#[pyfunction]
pub(crate) fn comparison(groups: Vec<(String, Vec<PyBackedBytes>)>) -> PyResult<[String; 3]> {
    let group = |(name, runs): (String, Vec<_>)| {
        Ok((name, runs.iter().map(record).collect::<Result<_, _>>()?))
    };
    let groups = groups.into_iter().map(group).collect::<Result<Vec<_>, Error>>().map_err(raise)?;
    let comparison = runner::Comparison::of(&groups).map_err(raise)?;
    Ok([comparison.table().markdown(), comparison.chart().to_string(), comparison.html()])
}

#[pyfunction]
pub(crate) fn write_page(html: &str, path: PathBuf, force: bool) -> PyResult<()> {
    runner::write_output(&path, FileKind::Report, html.as_bytes(), force).map_err(raise)
}
