//! Writing a model's exports to files, and saying what a small precision has cost.

mod cost;
mod saturation;

use std::{
    fmt, fs,
    path::{Path, PathBuf},
};

pub use cost::cost;
use model::{Format, Model, Precision};

use crate::{Error, FileKind, write_output};

/// How a model is to be exported.
#[derive(Clone, Copy, Debug)]
pub struct Export<'a> {
    /// What is written.
    pub format: Format,
    /// The type of its inputs and outputs.
    pub precision: Precision,
    /// The prefix of its symbols.
    pub name: &'a str,
}

/// What became of a file that belongs with an export.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Companion {
    /// It was written too.
    Written(PathBuf),
    /// It holds something else, which may be the user's own work.
    Kept(PathBuf),
}

impl fmt::Display for Companion {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Written(path) => write!(out, "{} goes with it.", path.display()),
            Self::Kept(path) => write!(
                out,
                "{} is left as it is, and does not match. Move it away to get a new one.",
                path.display()
            ),
        }
    }
}

impl Export<'_> {
    /// The content of the one file.
    pub fn bytes(self, model: &Model) -> Result<Vec<u8>, Error> {
        Ok(model.export(self.precision, self.format, self.name)?)
    }

    /// Writes the file, as [`write_output`] does. A C source gets its header beside it, and a header
    /// its source. That file was not named, so it replaces only a header that was never edited.
    /// An Arduino library is a folder.
    pub fn write(
        self,
        model: &Model,
        path: &Path,
        force: bool,
    ) -> Result<Option<Companion>, Error> {
        if self.format == Format::Arduino {
            return self.write_library(model, path, force);
        }
        let companion = self.companion(path);
        let read = |path: &Path| path.is_file().then(|| fs::read(path).ok()).flatten();
        let found = companion.as_ref().and_then(|(_, other)| read(other));
        // A source begins with a copy of its header.
        let is_unedited =
            found.as_ref().is_some_and(|it| read(path).is_some_and(|own| own.starts_with(it)));
        write_output(path, FileKind::Export(self.format), &self.bytes(model)?, force)?;

        let Some((format, other)) = companion else { return Ok(None) };
        let bytes = Self { format, ..self }.bytes(model)?;
        if other.exists() && !is_unedited && found.as_ref() != Some(&bytes) {
            return Ok(Some(Companion::Kept(other)));
        }
        write_output(&other, FileKind::Export(format), &bytes, false)?;
        Ok(Some(Companion::Written(other)))
    }

    /// People edit an example, so one that differs is replaced only by force.
    fn write_library(
        self,
        model: &Model,
        folder: &Path,
        force: bool,
    ) -> Result<Option<Companion>, Error> {
        let (kind, mut kept) = (FileKind::Export(self.format), None);
        for (name, bytes) in model.arduino_library(self.precision, self.name)? {
            let path = folder.join(&name);
            if name.ends_with(".ino") && !force && fs::read(&path).is_ok_and(|it| it != bytes) {
                kept = Some(Companion::Kept(path));
                continue;
            }
            path.parent().map_or(Ok(()), fs::create_dir_all).map_err(Error::io(folder))?;
            write_output(&path, kind, &bytes, force)?;
        }
        Ok(kept)
    }

    /// The other file of a pair. A header goes with the source that is there, if one is.
    fn companion(self, path: &Path) -> Option<(Format, PathBuf)> {
        let extension = path.extension()?.to_str()?;
        extension.parse().ok().filter(|it: &Format| *it == self.format)?;
        let (format, usual, others) = match self.format {
            Format::C => (Format::Header, "h", &["h", "hpp"][..]),
            Format::Header => (Format::C, "c", &["c", "cpp", "cc", "cxx"][..]),
            _ => return None,
        };
        let found = others.iter().map(|it| path.with_extension(it)).find(|it| it.exists());
        Some((format, found.unwrap_or_else(|| path.with_extension(usual))))
    }
}
