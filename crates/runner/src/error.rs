use std::{
    fmt::Display,
    path::{Path, PathBuf},
};

/// Why a run could not be set up, saved or opened.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system could not read or write a file.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// A file is not what it should be: too large, damaged, foreign, newer or changed.
    #[error("{}: {problem}", path.display())]
    File {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong with it.
        problem: String,
    },
    /// A setting is unknown, out of range, or may not change.
    #[error("{place}: {problem}")]
    Setting {
        /// Where it was given: a file and line, or the name of another layer.
        place: String,
        /// What is wrong with it.
        problem: String,
    },
    /// The folder holds an earlier run.
    #[error("{} is in the way of a new run", .0.display())]
    Occupied(PathBuf),
    /// Where a run keeps one of its files or subfolders, there is a link or something else.
    #[error("{}: a run would replace this, and ne0 did not write it; move it or choose another folder", .0.display())]
    Foreign(PathBuf),
    /// Another run holds the folder's lock.
    #[error("{} is in use by another run", .0.display())]
    Busy(PathBuf),
    /// An output would replace a file that is not an earlier output of its kind.
    #[error("{} would be overwritten, and {problem}", path.display())]
    WouldOverwrite {
        /// The file.
        path: PathBuf,
        /// Why it is kept.
        problem: String,
    },
    /// No task has this name, or runs and settings do not fit together.
    #[error("{0}")]
    Invalid(String),
    /// The evolution or its task failed.
    #[error(transparent)]
    Engine(#[from] ne0::Error),
    /// A task could not be set up.
    #[error(transparent)]
    Task(#[from] tasks::Error),
    /// A table could not be read or split.
    #[error(transparent)]
    Table(#[from] tabular::Error),
    /// A network does not fit its task.
    #[error(transparent)]
    Network(#[from] ann_graph::Error),
    /// A model could not be made or read.
    #[error(transparent)]
    Model(#[from] model::Error),
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }

    pub(crate) fn file(path: &Path, problem: impl Display) -> Self {
        Self::File { path: path.to_owned(), problem: problem.to_string() }
    }
}

/// Refuses a stored file of a format version that is yet to come.
pub(crate) fn check_format(found: u32, known: u32) -> Result<(), String> {
    if (1..=known).contains(&found) {
        return Ok(());
    }
    Err(format!("it has format {found} and this ne0 reads up to format {known}; use a newer ne0"))
}

/// The candidate whose last dotted part is closest to `word`, if it is close enough to be meant.
pub(crate) fn closest<S: AsRef<str>>(
    word: &str,
    candidates: impl IntoIterator<Item = S>,
) -> Option<S> {
    let word: String = word.chars().take(64).flat_map(char::to_lowercase).collect();
    let likeness = |candidate: &str| {
        let name = candidate.rsplit('.').next().unwrap_or(candidate);
        let extends =
            name.len().min(word.len()) >= 3 && (name.starts_with(&word) || word.starts_with(name));
        strsim::normalized_damerau_levenshtein(&word, name).max(if extends { 0.6 } else { 0.0 })
    };
    let rated = candidates.into_iter().map(|candidate| (likeness(candidate.as_ref()), candidate));
    let close = rated.filter(|(likeness, _)| *likeness >= 0.6);
    close.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, name)| name)
}
