//! From Python's keyword arguments to the runner's settings.

use std::path::PathBuf;

use pyo3::prelude::*;
use runner::{Error, Overlay, Settings, read_formula, read_prior};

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
    pub(crate) fn overlay(&self) -> Result<Overlay, Error> {
        let mut overlay = Overlay::default();
        if let Some(file) = &self.config {
            overlay.add_file(file)?;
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
        overlay.add_values(ORIGIN, arguments);
        Ok(overlay)
    }

    pub(crate) fn with_prior(&self, mut settings: Settings) -> Result<Settings, Error> {
        if let Some(file) = &self.prior {
            settings.set_prior(read_prior(file)?)?;
        }
        Ok(settings)
    }
}
