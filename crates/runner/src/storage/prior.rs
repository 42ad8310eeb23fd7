//! `prior.json`.

use std::path::Path;

use ne0::Prior;
use serde::{Deserialize, Serialize};

use super::{FileKind, files, write_output};
use crate::{Error, error::check_format};

/// The version of `prior.json`.
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored<P> {
    ne0_prior: u32,
    prior: P,
}

/// Writes `prior.json`, as [`write_output`] does.
pub fn write_prior(prior: &Prior, path: &Path, force: bool) -> Result<(), Error> {
    let json = serde_json::to_string_pretty(&Stored { ne0_prior: FORMAT, prior });
    let json = json.map_err(|problem| Error::file(path, problem))? + "\n";
    write_output(path, FileKind::Prior, json.as_bytes(), force)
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
