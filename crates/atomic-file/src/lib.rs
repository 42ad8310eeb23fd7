//! Writes a file so that a crash or a full disk leaves the old one or the new one. Every file that
//! the project writes goes through here.
//!
//! ```
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("answer.txt");
//! atomic_file::write(&path, b"41")?;
//! atomic_file::write(&path, b"42")?;
//! assert_eq!(std::fs::read(&path)?, b"42");
//! assert_eq!(std::fs::read_dir(&folder)?.count(), 1);
//! # Ok::<(), std::io::Error>(())
//! ```

use std::{
    fs::File,
    io::{self, Write},
    path::Path,
};

/// How the name of a file begins while it is written. A killed process may leave one behind.
pub const DRAFT_PREFIX: &str = ".ne0-draft-";

/// Writes a draft beside `path`, flushes it to disk and renames it. An earlier file passes on its
/// permissions. A link at `path` is replaced, not followed.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    // Made by `File::create_new`, because tempfile's own files are private to their owner.
    let mut draft =
        tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder, |at| File::create_new(at))?;
    let file = draft.as_file_mut();
    if let Ok(earlier) = path.metadata() {
        file.set_permissions(earlier.permissions())?;
    }
    file.write_all(bytes)?;
    file.sync_all()?;
    draft.persist(path)?;
    Ok(())
}
