//! Copying checked files from a web server or a folder.

use std::{fs, path::Path, sync::Arc, time::Duration};

use anyhow::{Context, Result, anyhow, ensure};
use sha2::{Digest, Sha256};
use ureq::{Agent, tls::TlsConfig};

use crate::manifest::Entry;

#[cfg(test)]
mod tests;

pub(crate) const UPSTREAM: &str =
    "https://raw.githubusercontent.com/jeffheaton/proben1/1c63a400c5811fdd924510e08ccdba631d118c96";

/// Far above the size of any Proben1 file.
const MAX_DOWNLOAD: u64 = 64 << 20;

/// Makes `folder` hold each entry with its checksum, and returns how many had to be fetched.
pub(crate) fn fetch(entries: &[Entry], source: &str, folder: &Path) -> Result<usize> {
    let mut fetched = 0;
    for entry in entries {
        let target = folder.join(entry.path);
        if fs::read(&target).is_ok_and(|bytes| sha256(&bytes) == entry.sha256) {
            continue;
        }
        let origin = format!("{}/{}", source.trim_end_matches('/'), entry.path);
        let bytes = read_checked(&origin, entry.sha256).map_err(|cause| {
            anyhow!(
                "cannot fetch {origin}: {cause}\n\nTo supply the data yourself, pass a folder or a \
                 mirror's URL that holds {} to `cargo xtask fetch-data --from`, or set \
                 PROBEN1_MIRROR to it.",
                entry.path
            )
        })?;
        fs::create_dir_all(target.parent().unwrap_or(folder))
            .and_then(|()| atomic_file::write(&target, &bytes))
            .with_context(|| format!("cannot write {}", target.display()))?;
        eprintln!("Fetched {}", target.display());
        fetched += 1;
    }
    Ok(fetched)
}

fn read_checked(origin: &str, expected: &str) -> Result<Vec<u8>> {
    let is_url = origin.starts_with("http://") || origin.starts_with("https://");
    let bytes = if is_url { download(origin)? } else { fs::read(origin)? };
    let found = sha256(&bytes);
    ensure!(found == expected, "its SHA-256 is {found}, and should be {expected}");
    Ok(bytes)
}

fn download(url: &str) -> Result<Vec<u8>, ureq::Error> {
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum secrecy; the files are public and hashed"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let agent: Agent = Agent::config_builder()
        .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
        .timeout_connect(Some(Duration::from_secs(20)))
        .timeout_global(Some(Duration::from_secs(300)))
        .build()
        .into();
    agent.get(url).call()?.body_mut().with_config().limit(MAX_DOWNLOAD).read_to_vec()
}

fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
