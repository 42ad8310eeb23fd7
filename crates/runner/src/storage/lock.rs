//! A lock on a folder that ends with its process.

use std::{
    fs::{File, TryLockError},
    path::Path,
    process,
};

use same_file::Handle;

use crate::Error;

/// The system's advisory lock on a folder, where it has such locks.
#[derive(Debug)]
pub(super) struct Lock {
    folder: Option<File>,
    process: u32,
}

impl Lock {
    pub(super) fn take(path: &Path) -> Result<Self, Error> {
        let folder = File::open(path).ok();
        match folder.as_ref().map(File::try_lock) {
            Some(Err(TryLockError::WouldBlock)) => Err(Error::Busy(path.to_owned())),
            _ => Ok(Self { folder, process: process::id() }),
        }
    }

    /// Fails if another run holds the lock. Any number may ask at once.
    pub(super) fn check_free(path: &Path) -> Result<(), Error> {
        let Ok(folder) = File::open(path) else { return Ok(()) };
        match folder.try_lock_shared() {
            Err(TryLockError::WouldBlock) => return Err(Error::Busy(path.to_owned())),
            _ => drop(folder.unlock()),
        }
        Ok(())
    }

    /// Whether the path still leads to the folder that is locked.
    pub(super) fn is_at(&self, path: &Path) -> bool {
        let Some(locked) = &self.folder else { return true };
        let handle = |file: File| Handle::from_file(file).ok();
        locked.try_clone().ok().and_then(handle) == Handle::from_path(path).ok()
    }

    /// A forked process has a copy of the lock, which is not its own to release.
    pub(super) fn is_ours(&self) -> bool {
        self.process == process::id()
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing alone would leave it locked for as long as a forked process has it open.
        if let Some(folder) = self.folder.as_ref().filter(|_| self.is_ours()) {
            drop(folder.unlock());
        }
    }
}
