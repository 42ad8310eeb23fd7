//! A network's exports.

use std::{collections::BTreeMap, path::Path};

use model::{Format, Model, Precision};
use pyo3::{exceptions::PyValueError, prelude::*};
use runner::{Companion, Export};

use crate::error::{raise, warn};

#[derive(FromPyObject)]
pub(crate) enum Ranges {
    Named(BTreeMap<String, [f64; 2]>),
    Others([f64; 2]),
}

pub(crate) fn write(
    model: &Model,
    path: &Path,
    format: Option<&str>,
    precision: Option<&str>,
    ranges: Option<Ranges>,
    name: &str,
    force: bool,
) -> PyResult<Option<String>> {
    let extension = path.extension().and_then(|it| it.to_str());
    let format: Format = format.or(extension).unwrap_or_default().parse().map_err(raise)?;
    let precision = precision.map_or(Ok(format.usual_precision()), str::parse).map_err(raise)?;
    let model = match ranges {
        None => Ok(model.clone()),
        Some(_) if precision != Precision::I16 => {
            return Err(PyValueError::new_err("ranges is for precision='i16'"));
        }
        Some(Ranges::Others(range)) => model.clone().with_other_ranges(range),
        Some(Ranges::Named(all)) => all
            .iter()
            .try_fold(model.clone(), |model, (name, range)| model.with_range(name, *range)),
    };
    let model = model.map_err(raise)?;
    let companion = Export { format, precision, name }.write(&model, path, force).map_err(raise)?;
    if let Some(kept @ Companion::Kept(_)) = companion {
        Python::attach(|py| warn(py, &kept.to_string()))?;
    }
    runner::cost(&model, precision, None).map_err(raise)
}
