//! The right to write to a run's folder, and how a new run takes an earlier one's place.

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
};

use super::{
    CONFIG, Folder, RunFile,
    folder::{FILES, STAGES},
    lock::Lock,
};
use crate::Error;

/// A folder that no other run can write to until this is dropped or its process dies.
#[derive(Debug)]
pub struct Claim {
    folder: Folder,
    lock: Lock,
    /// Whether this is for a new run that has stored nothing yet.
    is_new: bool,
    /// Whether the folder was made for that run.
    made_folder: bool,
}

impl Claim {
    /// Claims a folder to go on with what it holds.
    pub fn existing(folder: &Folder) -> Result<Self, Error> {
        check_parent(folder)?;
        Self::reopen(folder)
    }

    /// Claims the subfolder of one of this folder's seeds.
    pub fn of_seed(&self, seed: &Folder) -> Result<Self, Error> {
        self.check_place()?;
        Self::reopen(seed)
    }

    fn reopen(folder: &Folder) -> Result<Self, Error> {
        let claim = Self::take(folder, false)?;
        // A resume reads the config, which its user may have rewritten.
        own_files(folder, FILES.into_iter().filter(|&file| file != CONFIG))?;
        Ok(claim)
    }

    /// Claims a folder for a new run. An earlier run in it is an error unless `force` is set, and
    /// even then it stays until the new one has a winner. Anything else in the way is an error.
    pub fn new(path: &Path, force: bool) -> Result<Self, Error> {
        check_parent(&Folder::at(path))?;
        let made_folder = !path.exists();
        fs::create_dir_all(path).map_err(Error::io(path))?;
        let mut claim = Self::take(&Folder::at(path), true)?;
        claim.made_folder = made_folder;
        match claim.earlier_files()?.into_iter().next() {
            Some(file) if !force => Err(Error::Occupied(file)),
            _ => Ok(claim),
        }
    }

    /// Claims the first of `parent/name-1`, `parent/name-2`, … that is not there yet.
    pub fn fresh(parent: &Path, name: &str) -> Result<Self, Error> {
        fs::create_dir_all(parent).map_err(Error::io(parent))?;
        let plain = |c: char| if c.is_alphanumeric() || c == '_' { c } else { '-' };
        let name: String = name.chars().take(60).map(plain).collect();
        let mut number = 1_u64;
        loop {
            let path = parent.join(format!("{name}-{number}"));
            match fs::create_dir(&path) {
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists => number += 1,
                made => {
                    made.map_err(Error::io(&path))?;
                    let mut claim = Self::new(&path, false)?;
                    claim.made_folder = true;
                    return Ok(claim);
                }
            }
        }
    }

    /// The folder.
    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    /// Whether this is for a new run that has stored nothing yet.
    pub fn is_new(&self) -> bool {
        self.is_new
    }

    /// Refuses a new run that would remove one of the files that it reads.
    pub fn check_spares(&self, inputs: &[PathBuf]) -> Result<(), Error> {
        let at_risk: Vec<_> = self.earlier_files()?.iter().flat_map(fs::canonicalize).collect();
        match inputs.iter().find(|it| it.canonicalize().is_ok_and(|it| at_risk.contains(&it))) {
            Some(file) => {
                Err(Error::file(file, "the run would replace its own data; choose another folder"))
            }
            None => Ok(()),
        }
    }

    /// Has `write` put files in the folder. What a new run writes first replaces the folder's
    /// earlier run as a whole: after a failure or a kill, the next claim finds one or the other.
    pub(crate) fn store<T, E: From<Error>>(
        &mut self,
        write: impl FnOnce(&Folder) -> Result<T, E>,
    ) -> Result<T, E> {
        self.check_place()?;
        if !self.is_new {
            return write(&self.folder);
        }
        let [writing, clearing, _] = self.stages();
        fs::create_dir(&writing).map_err(Error::io(&writing))?;
        let written = write(&Folder::at(&writing)).and_then(|value| {
            self.earlier_files()?;
            fs::rename(&writing, &clearing).map_err(Error::io(&clearing))?;
            Ok(value)
        });
        self.is_new = written.is_err();
        self.recover()?;
        written
    }

    fn take(folder: &Folder, is_new: bool) -> Result<Self, Error> {
        let lock = Lock::take(folder.path())?;
        let claim = Self { folder: folder.clone(), lock, is_new, made_folder: false };
        claim.recover()?;
        Ok(claim)
    }

    /// Fails if the folder has been moved away, since another run may have taken its place.
    pub fn check_place(&self) -> Result<(), Error> {
        if self.lock.is_at(self.folder.path()) {
            return Ok(());
        }
        let problem = "the folder was moved or removed during the run; resume it where it is now";
        Err(Error::file(self.folder.path(), problem))
    }

    fn stages(&self) -> [PathBuf; 3] {
        STAGES.map(|stage| self.folder.path().join(stage))
    }

    /// Removes unfinished drafts, and completes a replacement whose new run is whole. Each step
    /// can be repeated, so this too may be killed.
    fn recover(&self) -> Result<(), Error> {
        let [writing, clearing, moving] = self.stages();
        let is_there = |stage: &Path| stage.symlink_metadata().is_ok_and(|it| it.is_dir());
        remove_drafts(&self.folder)?;
        if is_there(&writing) {
            fs::remove_dir_all(&writing).map_err(Error::io(&writing))?;
        }
        if is_there(&clearing) {
            for file in self.earlier_files()? {
                fs::remove_file(&file).map_err(Error::io(&file))?;
            }
            for seed in self.folder.seeds()? {
                remove_drafts(&seed)?;
                // One that still holds something of the user's stays.
                drop(fs::remove_dir(seed.path()));
            }
            fs::rename(&clearing, &moving).map_err(Error::io(&moving))?;
        }
        if is_there(&moving) {
            move_contents(&moving, self.folder.path())?;
        }
        Ok(())
    }

    /// What a new run has to remove, here and in the seeds' subfolders.
    fn earlier_files(&self) -> Result<Vec<PathBuf>, Error> {
        let mut files = own_files(&self.folder, FILES)?;
        for seed in self.folder.seeds()? {
            if !seed.path().symlink_metadata().is_ok_and(|it| it.is_dir()) {
                return Err(Error::Foreign(seed.path().to_owned()));
            }
            Lock::check_free(seed.path())?;
            files.extend(own_files(&seed, FILES)?);
        }
        Ok(files)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if self.is_new && self.made_folder && self.lock.is_ours() && self.check_place().is_ok() {
            // This succeeds only if the folder is empty.
            drop(fs::remove_dir(self.folder.path()));
        }
    }
}

/// A seed's subfolder belongs to whoever holds its parent, even while it waits for its turn.
fn check_parent(folder: &Folder) -> Result<(), Error> {
    let path = folder.path().canonicalize().unwrap_or_else(|_| folder.path().to_owned());
    let is_seed = path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("seed-"));
    path.parent().filter(|_| is_seed).map_or(Ok(()), Lock::check_free)
}

/// Those of the files that exist. One that ne0 did not write, or a link, is an error.
fn own_files(
    folder: &Folder,
    files: impl IntoIterator<Item = RunFile>,
) -> Result<Vec<PathBuf>, Error> {
    let mut found = Vec::new();
    for file @ (_, kind) in files {
        let path = folder.file(file);
        let Ok(metadata) = path.symlink_metadata() else { continue };
        if !metadata.is_file() || !kind.may_replace(&path)? {
            return Err(Error::Foreign(path));
        }
        found.push(path);
    }
    Ok(found)
}

fn remove_drafts(folder: &Folder) -> Result<(), Error> {
    for entry in fs::read_dir(folder.path()).map_err(Error::io(folder.path()))?.flatten() {
        if entry.file_name().to_string_lossy().starts_with(atomic_file::DRAFT_PREFIX) {
            fs::remove_file(entry.path()).map_err(Error::io(&entry.path()))?;
        }
    }
    Ok(())
}

/// Moves everything out of `from`, merging subfolders that `to` has too, and removes `from`.
fn move_contents(from: &Path, to: &Path) -> Result<(), Error> {
    let entries: Result<Vec<_>, _> = fs::read_dir(from).map_err(Error::io(from))?.collect();
    for entry in entries.map_err(Error::io(from))? {
        let target = to.join(entry.file_name());
        if target.symlink_metadata().is_ok_and(|it| it.is_dir()) {
            move_contents(&entry.path(), &target)?;
        } else {
            fs::rename(entry.path(), &target).map_err(Error::io(&target))?;
        }
    }
    fs::remove_dir(from).map_err(Error::io(from))
}
