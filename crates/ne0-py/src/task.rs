//! What a run is about: a built-in task, a table in memory, or a task that Python scores.

use std::path::PathBuf;

use ann_graph::{Goal, Spec};
use model::{Classes, Coding, Input, Model, Output, Quantity, Scaling};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use runner::{Description, Error, Problem, Source, TaskSettings};
use tabular::{Column, Shares, Table};

use crate::error::raise;

/// A name, and the bounds that an environment declares.
type Channel = (String, Option<[f64; 2]>);

/// An observation's bounds are extremes, so they are taken as three standard deviations.
const OBSERVED_REACH: f64 = 3.0;

#[pyclass(module = "ne0._native", frozen)]
pub(crate) struct Task(Kind);

enum Kind {
    Named(Source),
    Table(Box<Table>, Shares),
    Own(Box<Description>),
}

#[pymethods]
impl Task {
    #[staticmethod]
    fn named(name: &str, data_dir: PathBuf) -> PyResult<Self> {
        Ok(Self(Kind::Named(Source::named(name, &data_dir).map_err(raise)?)))
    }

    /// With `choice`, the largest output wins and outputs are not scaled.
    #[staticmethod]
    #[pyo3(signature = (name, label, inputs, outputs, *, choice, minimise, noisy, memory, validation = false, episodes = None, threshold = None))]
    #[expect(clippy::too_many_arguments, reason = "Python gives the flags by name")]
    fn own(
        name: &str,
        label: String,
        inputs: Vec<Channel>,
        outputs: Vec<Channel>,
        choice: bool,
        minimise: bool,
        noisy: bool,
        memory: bool,
        validation: bool,
        episodes: Option<usize>,
        threshold: Option<f64>,
    ) -> Self {
        let goal = if minimise { Goal::Minimise } else { Goal::Maximise };
        // An environment's continuous actions are scaled so that their bounds lie at ±1.
        let bounds = (episodes.is_some() && !choice).then_some([-1.0, 1.0]);
        let spec = Spec {
            noisy,
            memory,
            validation,
            episodes,
            threshold,
            bounds,
            classes: choice,
            ..Spec::new(inputs.len(), outputs.len(), goal)
        };
        let scaling = |bounds: Option<_>, reach| {
            bounds.map_or(Scaling::NONE, |it| Scaling::of_bounds(it, reach))
        };
        let inputs = inputs.into_iter().map(|(name, bounds)| {
            let Scaling { shift, scale, .. } = scaling(bounds, OBSERVED_REACH);
            Input::number(name, shift, scale)
        });
        let outputs = outputs.into_iter().map(|(name, bounds)| {
            let Scaling { shift, scale, .. } = scaling(bounds, 1.0);
            Quantity { name, shift, scale }
        });
        let output = if choice {
            let labels = outputs.map(|output| output.name).collect();
            Output::Classes(Classes { name: "action".into(), labels, softmax: false })
        } else {
            Output::Numbers(outputs.collect())
        };
        let mut description = Description::own(name, spec);
        description.fitness_label = label;
        description.coding = Coding::new(inputs.collect(), output);
        Self(Kind::Own(description.into()))
    }

    /// With `labels`, the targets are indices into them. All rows train or validate.
    #[staticmethod]
    fn table(
        names: Vec<String>,
        rows: PyReadonlyArray2<'_, f64>,
        targets: PyReadonlyArray1<'_, f64>,
        labels: Option<Vec<String>>,
        validation: f64,
    ) -> PyResult<Self> {
        let (rows, targets) = (rows.as_array(), targets.as_array().to_vec());
        let columns = names.into_iter().zip(rows.columns());
        let inputs = columns.map(|(name, column)| Column::numbers(name, column.to_vec()));
        let target = match labels {
            Some(labels) => Column::categories("y", labels, targets),
            None => Column::numbers("y", targets),
        };
        let table = Table::new(inputs.collect(), target).map_err(raise)?;
        Ok(Self(Kind::Table(table.into(), Shares { validation, test: 0.0 })))
    }
}

impl Task {
    /// The task's description, and the task itself unless Python scores it.
    pub(crate) fn load(
        &self,
        settings: &TaskSettings,
        seed: u64,
        start: Option<&Model>,
    ) -> Result<(Description, Option<Problem>), Error> {
        let problem = match &self.0 {
            Kind::Own(description) => return Ok((Description::clone(description), None)),
            Kind::Named(source) => Problem::load_for(source.clone(), settings, seed, start)?,
            Kind::Table(table, shares) => Problem::of_table(table, *shares, settings, seed)?,
        };
        Ok((problem.description().clone(), Some(problem)))
    }
}
