//! `prior.json`.

use std::path::Path;

use ne0::Prior;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{FileKind, files, write_output};
use crate::{Error, error::check_format};

/// The version of `prior.json`.
const FORMAT: u32 = 2;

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
    let Stored::<Option<Value>> { ne0_prior: format, mut prior } =
        serde_json::from_str(&json).map_err(damaged)?;
    check_format(format, FORMAT).map_err(|problem| Error::file(path, problem))?;
    // Format 1 also had operator probabilities, for each stage of a search.
    if let (1, Some(Value::Object(fields))) = (format, &mut prior) {
        fields.remove("stages");
    }
    let prior: Prior = serde_json::from_value(prior.unwrap_or_default()).map_err(damaged)?;
    prior.check().map_err(|problem| Error::file(path, problem))?;
    Ok(prior)
}
