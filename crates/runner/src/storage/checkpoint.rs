//! `checkpoint.bin`, and the only use of bincode.
//!
//! The file is the magic bytes, the format version, the SHA-256 of the body, and the body. The
//! description and the settings lie in the body as text, so that they can gain fields.

use ne0::State;
use sha2::{Digest, Sha256};

use crate::{Description, Overlay, Settings, error::check_format};

pub(super) const MAGIC: &[u8; 8] = b"ne0\0ckpt";
const FORMAT: u32 = 1;
pub(crate) const MAX_BYTES: u64 = 1 << 30;

pub(crate) fn encode(
    description: &Description,
    settings: &Settings,
    state: &State,
) -> Result<Vec<u8>, String> {
    let description = serde_json::to_string(description).map_err(|cause| cause.to_string())?;
    let parts = (description, settings.to_toml(), state);
    let body = bincode::serde::encode_to_vec(parts, bincode::config::standard())
        .map_err(|cause| cause.to_string())?;
    let file = [MAGIC, &FORMAT.to_le_bytes()[..], &Sha256::digest(&body), &body].concat();
    if file.len() as u64 > MAX_BYTES {
        return Err(format!("it would be over the limit of {} MiB", MAX_BYTES >> 20));
    }
    Ok(file)
}

pub(crate) fn decode(file: &[u8]) -> Result<(Description, Settings, State), String> {
    const DAMAGED: &str = "the checkpoint is cut off or damaged";
    let rest = file.strip_prefix(MAGIC).ok_or("not an ne0 checkpoint")?;
    let (format, rest) = rest.split_first_chunk().ok_or(DAMAGED)?;
    check_format(u32::from_le_bytes(*format), FORMAT)?;
    let (checksum, body) = rest.split_first_chunk::<32>().ok_or(DAMAGED)?;
    if Sha256::digest(body)[..] != *checksum {
        return Err(DAMAGED.into());
    }
    // Text is borrowed and serde grows its lists as they fill, so no stated length is allocated.
    let parts = bincode::serde::borrow_decode_from_slice(body, bincode::config::standard());
    let ((description, settings, state), _): ((&str, &str, State), _) =
        parts.map_err(|cause| format!("{DAMAGED}: {cause}"))?;
    Ok((
        serde_json::from_str(description).map_err(|cause| format!("{DAMAGED}: {cause}"))?,
        Overlay::stored(settings).map_err(|cause| cause.to_string())?,
        state,
    ))
}
