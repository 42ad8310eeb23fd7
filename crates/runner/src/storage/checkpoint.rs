//! `checkpoint.bin`, and the only use of bincode.
//!
//! The file is the magic bytes, the format version, the SHA-256 of the body, and the body. The body
//! is the task and the settings as text, and the state as named sections. Each of the three can
//! gain fields without a new version.

use std::collections::BTreeMap;

use bincode::{
    config::standard,
    serde::{borrow_decode_from_slice, encode_to_vec},
};
use model::Coding;
use ne0::{
    State,
    stored::{Format1, Sections, Snapshot},
};
use serde::{Deserialize, Deserializer, Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};

use crate::{Description, Overlay, Settings, Source, error::check_format, results::Evaluated};

pub(super) const MAGIC: &[u8; 8] = b"ne0\0ckpt";
const FORMAT: u32 = 2;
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

/// Each section's bytes, by its name.
#[derive(Default)]
struct Body(BTreeMap<String, Vec<u8>>);

impl Sections for Body {
    type Error = String;

    fn put(&mut self, name: &'static str, value: &impl Serialize) -> Result<(), String> {
        self.0.insert(name.into(), to_bytes(value)?);
        Ok(())
    }

    fn take<T: DeserializeOwned>(&mut self, name: &'static str) -> Result<Option<T>, String> {
        self.0.remove(name).map(|bytes| from_bytes(&bytes)).transpose()
    }
}

pub(crate) fn encode(
    description: &Description,
    settings: &Settings,
    state: &State,
    evaluated: Option<&Evaluated>,
) -> Result<Vec<u8>, String> {
    let Description { name, fitness_label, coding, source, checksums, spec: _ } =
        description.clone();
    let task = StoredTask {
        name,
        fitness_label,
        coding,
        source,
        checksums,
        evaluated: evaluated.cloned(),
    };
    let task = serde_json::to_string(&task).map_err(|cause| cause.to_string())?;
    let mut sections = Body::default();
    Snapshot::from(state).write(&mut sections)?;
    let body = to_bytes(&(task, settings.to_toml(), sections.0))?;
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

    // Both formats begin with these two texts.
    let ((task, settings), length): ((&str, &str), _) =
        borrow_decode_from_slice(body, standard()).map_err(damaged)?;
    let task: StoredTask = serde_json::from_str(task).map_err(damaged)?;
    let settings = Overlay::stored(settings).map_err(|cause| cause.to_string())?;
    let snapshot = if format == 1 {
        let is_built_in = task.source != Source::Own;
        from_bytes::<Format1>(&body[length..])?.migrate(&settings.engine, is_built_in)
    } else {
        read_sections(&body[length..])?
    };
    let state = State::try_from(snapshot).map_err(damaged)?;
    let StoredTask { name, fitness_label, coding, source, checksums, evaluated } = task;
    let spec = state.spec();
    Ok((
        Description { name, fitness_label, spec, coding, source, checksums },
        settings,
        state,
        evaluated,
    ))
}

fn read_sections(bytes: &[u8]) -> Result<Snapshot, String> {
    let listed: Vec<(&str, &[u8])> = from_bytes(bytes)?;
    let mut sections =
        Body(listed.into_iter().map(|(name, it)| (name.into(), it.into())).collect());
    let snapshot = Snapshot::read(&mut sections)?;
    match sections.0.keys().next() {
        Some(unknown) => {
            Err(format!("this ne0 does not know its section {unknown:?}; use a newer ne0"))
        }
        None => Ok(snapshot),
    }
}

fn to_bytes(value: &impl Serialize) -> Result<Vec<u8>, String> {
    encode_to_vec(value, standard()).map_err(|cause| cause.to_string())
}

/// Text is borrowed and serde grows its lists as they fill, so no stated length is allocated.
fn from_bytes<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, String> {
    borrow_decode_from_slice(bytes, standard()).map(|(value, _)| value).map_err(damaged)
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("{DAMAGED}: {cause}")
}
