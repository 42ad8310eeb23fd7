//! What a run is about: a built-in task, a table in memory, or a task that Python scores.

use std::path::PathBuf;

use ann_graph::{Goal, Spec};
use model::{Action, Coding, Input, Output, Scaling};
use pyo3::{exceptions::PyValueError, prelude::*};
use runner::{Description, Source, Subject};
use tabular::Shares;

use crate::{
    error::raise,
    log,
    table::{Cells, Given},
};

/// An observation's name, its declared bounds unless it is a flag, and a few of its values.
type Sensor = (String, Option<[f64; 2]>, Vec<f64>);

#[pyclass(module = "ne0._native", frozen)]
pub(crate) struct Task(pub(crate) Subject);

#[pymethods]
impl Task {
    #[staticmethod]
    fn named(name: &str, data_dir: PathBuf) -> PyResult<Self> {
        Ok(Self(Subject::Source(Source::named(name, &data_dir).map_err(raise)?)))
    }

    /// A task that a Python function scores. Any `bounds` have a pair for each output.
    #[staticmethod]
    #[pyo3(signature = (
        name, inputs, outputs, *, bounds, episodes, minimise, noisy, memory, validation, normalise
    ))]
    #[expect(clippy::too_many_arguments, reason = "Python gives the flags by name")]
    fn own(
        name: &str,
        inputs: Vec<String>,
        outputs: Vec<String>,
        bounds: Option<Vec<[f64; 2]>>,
        episodes: Option<usize>,
        minimise: bool,
        noisy: bool,
        memory: bool,
        validation: bool,
        normalise: bool,
    ) -> Self {
        let goal = if minimise { Goal::Minimise } else { Goal::Maximise };
        let spec = Spec {
            noisy,
            memory,
            validation,
            normalise,
            episodes,
            bounds: bounds.as_ref().and(Some([-1.0, 1.0])),
            ..Spec::new(inputs.len(), outputs.len(), goal)
        };
        let mut description = Description::own(name, spec);
        description.coding = Coding::named(inputs, outputs.clone());
        if let Some(bounds) = bounds {
            let ranges = outputs
                .into_iter()
                .zip(bounds)
                .map(|(name, bounds)| Action::Range { name, bounds });
            description.coding.output = Output::Actions(ranges.collect());
        }
        Self(Subject::Own(description.into()))
    }

    /// A task that is scored by episodes of an environment. `actions` is JSON, as in a model's file.
    #[staticmethod]
    #[pyo3(signature = (name, sensors, actions, *, memory, episodes, horizon, threshold))]
    fn control(
        name: &str,
        sensors: Vec<Sensor>,
        actions: &str,
        memory: bool,
        episodes: usize,
        horizon: u64,
        threshold: Option<f64>,
    ) -> PyResult<Self> {
        let actions: Vec<Action> =
            serde_json::from_str(actions).map_err(|it| PyValueError::new_err(it.to_string()))?;
        let inputs = sensors.into_iter().map(|(name, bounds, seen)| {
            let scaling = bounds.map_or(Scaling::NONE, |it| Scaling::of_sensor(it, &seen, memory));
            Input::number(name, scaling.shift, scaling.scale)
        });
        let mut description = Description::control(name, inputs.collect(), actions, Goal::Maximise);
        let (episodes, horizon) = (Some(episodes), Some(horizon));
        description.spec = Spec { memory, episodes, horizon, threshold, ..description.spec };
        if let Some(episodes @ 2..) = episodes {
            description.fitness_label = format!("Mean return of {episodes} episodes");
        }
        Ok(Self(Subject::Own(description.into())))
    }

    /// A task on a table in memory. All its rows train or validate.
    #[staticmethod]
    fn table(given: Given, validation: f64) -> PyResult<Self> {
        Ok(Self(Subject::Table(given.into_table()?.into(), Shares { validation, test: 0.0 })))
    }

    #[staticmethod]
    fn log(columns: Vec<(String, Cells)>, options: &str, validation: f64) -> PyResult<Self> {
        Ok(Self(Subject::Log(
            log::read(columns, options)?.into(),
            Shares { validation, test: 0.0 },
        )))
    }
}
