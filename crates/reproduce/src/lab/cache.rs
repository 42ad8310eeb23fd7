//! Finished work on disk, so that studies share it and an interrupted study goes on.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use bincode::config::{Config, standard};
use serde::{Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};

use super::Lab;

const CHECKSUM_BYTES: usize = 32;

impl Lab {
    /// The result of `work`, which runs only if no result is stored under this key. The key must
    /// hold everything that the result depends on. A damaged entry is worked out again.
    pub(crate) fn cached<T: Serialize + DeserializeOwned>(
        &self,
        key: &impl Serialize,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let folder = self.out.join(".cache");
        let hash = Sha256::digest(serde_json::to_vec(&(env!("CARGO_PKG_VERSION"), key))?);
        let path = folder.join(hash[..16].iter().map(|b| format!("{b:02x}")).collect::<String>());
        if !self.fresh
            && let Some(stored) = read(&path)
        {
            return Ok(stored);
        }
        let result = work()?;
        write(&folder, &path, &result)
            .with_context(|| format!("cannot write to {}", folder.display()))?;
        Ok(result)
    }
}

fn format() -> impl Config {
    standard().with_limit::<{ 1 << 30 }>()
}

fn read<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let bytes = fs::read(path).ok()?;
    let (checksum, body) = bytes.split_at_checked(CHECKSUM_BYTES)?;
    if Sha256::digest(body)[..] != *checksum {
        return None;
    }
    let (value, length) = bincode::serde::decode_from_slice(body, format()).ok()?;
    (length == body.len()).then_some(value)
}

fn write(folder: &Path, path: &Path, value: &impl Serialize) -> Result<()> {
    let body = bincode::serde::encode_to_vec(value, format())?;
    fs::create_dir_all(folder)?;
    Ok(atomic_file::write(path, &[&Sha256::digest(&body)[..], &body].concat())?)
}
