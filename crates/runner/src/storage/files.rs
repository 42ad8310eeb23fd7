//! Reading with a limit, and writing an output without destroying something else.

use std::{
    fs::{self, File},
    io::Read,
    path::Path,
};

use sha2::{Digest, Sha256};
use tabular::{Entry, entries};

use super::{FileKind, Folder};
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

/// Of a file, or of the names and contents of all the tables in a folder.
pub(crate) fn sha256(path: &Path) -> Result<[u8; 32], Error> {
    let (mut hash, mut block) = (Sha256::new(), vec![0; 1 << 16]);
    for Entry { path: own, .. } in entries(path)?.iter().filter(|it| it.is_table) {
        own.strip_prefix(path)
            .into_iter()
            .flatten()
            .for_each(|part| hash.update(part.as_encoded_bytes()));
        let mut file = File::open(own).map_err(Error::io(own))?;
        while let length @ 1.. = file.read(&mut block).map_err(Error::io(own))? {
            hash.update(&block[..length]);
        }
    }
    Ok(hash.finalize().into())
}

/// Writes a file that the user has named. Unless forced, it replaces only an earlier file of its
/// kind, and never the model of a run.
pub fn write_output(path: &Path, kind: FileKind, bytes: &[u8], force: bool) -> Result<(), Error> {
    // The user chose this link, so it stays and what it points to is replaced.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    match path.metadata() {
        // A device or a pipe, such as standard output, is written to and never replaced.
        Ok(found) if !found.is_file() => return fs::write(path, bytes).map_err(Error::io(path)),
        Ok(_) if !force => {
            let problem = if !kind.may_replace(path)? {
                Some(format!("it is no earlier {} of ne0's", kind.noun()))
            } else {
                Folder::is_model_of_run(&target).then(|| "it is the model of a run".to_owned())
            };
            if let Some(problem) = problem {
                return Err(Error::WouldOverwrite { path: path.to_owned(), problem });
            }
        }
        _ => {}
    }
    atomic_file::write(&target, bytes).map_err(Error::io(path))
}
