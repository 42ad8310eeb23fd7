//! Reading with a limit, and writing so that a crash leaves the old file whole.

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::Path,
};

use sha2::{Digest, Sha256};

use crate::Error;

/// The limit for a config, a prior or a formula, each of which takes a few kilobytes.
const MAX_TEXT_BYTES: u64 = 1 << 20;

pub(crate) fn read(path: &Path, limit: u64) -> Result<Vec<u8>, Error> {
    let file = File::open(path).map_err(Error::io(path))?;
    let mut bytes = Vec::new();
    // A pipe has no length to check beforehand, so the read has the limit too.
    if file.metadata().map_err(Error::io(path))?.len() <= limit {
        file.take(limit + 1).read_to_end(&mut bytes).map_err(Error::io(path))?;
        if bytes.len() as u64 <= limit {
            return Ok(bytes);
        }
    }
    Err(Error::file(path, format_args!("it is over the limit of {} MiB", limit >> 20)))
}

pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    Ok(encoding_rs::UTF_8.decode(&read(path, MAX_TEXT_BYTES)?).0.into_owned())
}

pub(crate) fn sha256(path: &Path) -> Result<[u8; 32], Error> {
    let mut file = File::open(path).map_err(Error::io(path))?;
    let (mut hash, mut block) = (Sha256::new(), vec![0; 1 << 16]);
    loop {
        match file.read(&mut block).map_err(Error::io(path))? {
            0 => return Ok(hash.finalize().into()),
            length => hash.update(&block[..length]),
        }
    }
}

/// Writes beside the file and renames. The draft's name is fixed, so the next write clears away
/// what a killed one left.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
    // A link stays a link. What it points to is replaced.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let draft = target.with_added_extension("part");
    let replace = || {
        remove(&draft)?;
        let mut file = File::create_new(&draft)?;
        file.write_all(bytes.as_ref())?;
        file.sync_all()?;
        fs::rename(&draft, &target)
    };
    let written = match path.metadata() {
        // A device or a pipe, such as standard output, is written to and never replaced.
        Ok(found) if !found.is_file() => fs::write(path, &bytes),
        _ => replace().or_else(|cause| remove(&draft).and(Err(cause))),
    };
    written.map_err(Error::io(path))
}

/// Makes sure that there is no such file.
pub(crate) fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result,
    }
}
