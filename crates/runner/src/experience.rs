//! What earlier runs hand on to new ones: a prior, or the paper's matrix of transitions.

use std::path::Path;

use analysis::{Transitions, mean_matrix};
use ne0::{Operator, Prior};
use serde::{Deserialize, Serialize};

use crate::{Error, Record, error::check_format, files};

/// The version of `prior.json`.
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored<P> {
    ne0_prior: u32,
    prior: P,
}

/// Writes `prior.json`.
pub fn write_prior(prior: &Prior, path: &Path) -> Result<(), Error> {
    let json = serde_json::to_string_pretty(&Stored { ne0_prior: FORMAT, prior });
    files::write(path, json.map_err(|problem| Error::file(path, problem))? + "\n")
}

/// Reads and checks `prior.json`.
pub fn read_prior(path: &Path) -> Result<Prior, Error> {
    let json = files::read_text(path)?;
    let damaged =
        |cause| Error::file(path, format_args!("not an ne0 prior, or a damaged one: {cause}"));
    // The version comes first, so that a newer file is called newer and not damaged.
    let outline: Stored<Option<serde::de::IgnoredAny>> =
        serde_json::from_str(&json).map_err(damaged)?;
    check_format(outline.ne0_prior, FORMAT).map_err(|problem| Error::file(path, problem))?;
    let Stored::<Prior> { prior, .. } = serde_json::from_str(&json).map_err(damaged)?;
    prior.check().map_err(|problem| Error::file(path, problem))?;
    Ok(prior)
}

/// The matrix of [`ne0::Choice::Transitions`]: how often each operator succeeded after each other
/// one along a winner's ancestry, averaged over the runs. A pair that none of them met is NaN.
pub fn transition_matrix(records: &[Record], operators: &[Operator]) -> Vec<Vec<f64>> {
    let of = |record: &Record| Transitions::of(&record.log(operators), operators.len()).success();
    let matrix = mean_matrix(&records.iter().map(of).collect::<Vec<_>>());
    matrix
        .outer_iter()
        .map(|row| row.iter().map(|cell| cell.unwrap_or(f64::NAN)).collect())
        .collect()
}
