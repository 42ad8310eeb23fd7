//! `checkpoint.bin`.
//!
//! The file is the magic bytes, the format version, the SHA-256 of the body, and the body. The body
//! is the task and the settings as text, which can gain fields without a new version, and the
//! state, which cannot.

use bincode::{
    config::standard,
    serde::{borrow_decode_from_slice, encode_to_vec},
};
use model::Coding;
use ne0::{State, migrate};
use serde::{Deserialize, Deserializer, Serialize};
use sha2::{Digest, Sha256};

use crate::{
    Description, Overlay, Settings, Source, error::check_format, results::Evaluated,
    storage::CHECKPOINT_MAGIC as MAGIC,
};

const FORMAT: u32 = 3;
pub(crate) const MAX_BYTES: u64 = 1 << 30;
const DAMAGED: &str = "the checkpoint is cut off or damaged";

/// It is stored as JSON text, so that it can gain fields.
#[derive(Serialize, Deserialize)]
struct StoredTask {
    name: String,
    fitness_label: String,
    coding: Coding,
    source: Source,
    checksums: Vec<[u8; 32]>,
    #[serde(
        rename = "appraised",
        default,
        skip_serializing_if = "Option::is_none",
        deserialize_with = "if_readable"
    )]
    evaluated: Option<Evaluated>,
}

/// JSON cannot hold a score that is not finite, and that must not cost the whole run.
fn if_readable<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Evaluated>, D::Error> {
    Ok(Evaluated::deserialize(serde_json::Value::deserialize(from)?).ok())
}

pub(crate) fn encode(
    description: &Description,
    settings: &Settings,
    state: &State,
    evaluated: Option<Evaluated>,
) -> Result<Vec<u8>, String> {
    let Description { name, fitness_label, coding, source, checksums, spec: _ } =
        description.clone();
    let task = StoredTask { name, fitness_label, coding, source, checksums, evaluated };
    let task = serde_json::to_string(&task).map_err(|cause| cause.to_string())?;
    let body = encode_to_vec((task, settings.to_toml(), state), standard())
        .map_err(|it| it.to_string())?;
    let file = [MAGIC, &FORMAT.to_le_bytes()[..], &Sha256::digest(&body), &body].concat();
    if file.len() as u64 > MAX_BYTES {
        return Err(format!("it would be over the limit of {} MiB", MAX_BYTES >> 20));
    }
    Ok(file)
}

pub(crate) fn decode(
    file: &[u8],
) -> Result<(Description, Settings, State, Option<Evaluated>), String> {
    let rest = file.strip_prefix(MAGIC).ok_or("not an ne0 checkpoint")?;
    let (format, rest) = rest.split_first_chunk().ok_or(DAMAGED)?;
    let format = u32::from_le_bytes(*format);
    check_format(format, FORMAT)?;
    let (checksum, body) = rest.split_first_chunk::<32>().ok_or(DAMAGED)?;
    if Sha256::digest(body)[..] != *checksum {
        return Err(DAMAGED.into());
    }

    // All formats begin with these two texts. Text is borrowed and serde grows its lists as they
    // fill, so no stated length is allocated.
    let ((task, settings), length): ((&str, &str), _) =
        borrow_decode_from_slice(body, standard()).map_err(damaged)?;
    let task: StoredTask = serde_json::from_str(task).map_err(damaged)?;
    let settings = Overlay::stored(settings).map_err(|cause| cause.to_string())?;
    let (state, config) = (&body[length..], &settings.engine);
    let state = match format {
        1 => migrate::state_of_format_1(state, config, task.source != Source::Own)
            .map_err(damaged)?,
        2 => migrate::state_of_format_2(state, config).map_err(damaged)?,
        _ => borrow_decode_from_slice(state, standard()).map_err(damaged)?.0,
    };
    let StoredTask { name, fitness_label, coding, source, checksums, evaluated } = task;
    let spec = state.spec();
    let description = Description { name, fitness_label, spec, coding, source, checksums };
    Ok((description, settings, state, evaluated))
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("{DAMAGED}: {cause}")
}
