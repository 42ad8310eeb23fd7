//! From Python's keyword arguments to the runner's parameters.

use std::path::PathBuf;

use pyo3::prelude::*;
use runner::{Error, LossChoice, Params, read_formula, read_prior};

use crate::error::raise;

const ORIGIN: &str = "the arguments";

/// The layers over the preset, lowest first. `arguments` is a JSON object whose keys may be dotted.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Changes {
    config: Option<PathBuf>,
    arguments: String,
    formula_file: Option<PathBuf>,
    prior: Option<PathBuf>,
}

impl Changes {
    pub(crate) fn params(&self) -> Result<Params, Error> {
        let mut params = Params::default();
        params.prior = self.prior.as_deref().map(read_prior).transpose()?;
        if let Some(file) = &self.config {
            params.overlay.add_file(file)?;
        }
        let mut arguments =
            serde_json::from_str::<toml::Table>(&self.arguments).map_err(|problem| {
                Error::Setting {
                    place: ORIGIN.into(),
                    problem: format!("a setting has a value that TOML cannot hold: {problem}"),
                }
            })?;
        if let Some(file) = &self.formula_file {
            arguments.insert("weight_mutation".into(), read_formula(file)?.to_string().into());
        }
        params.overlay.add_values(ORIGIN, arguments);
        Ok(params)
    }
}

/// Whether a classifier with these settings would give probabilities.
#[pyfunction]
pub(crate) fn gives_probabilities(changes: Changes) -> PyResult<bool> {
    let settings = changes.params().and_then(|it| it.overlay.task_settings()).map_err(raise)?;
    Ok(match settings.loss {
        LossChoice::Suitable => true,
        LossChoice::SquaredError => false,
    })
}
