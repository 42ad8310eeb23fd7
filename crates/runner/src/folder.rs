//! Where a run lives.

use std::{
    fs::{self, File},
    io::ErrorKind,
    path::{Path, PathBuf},
};

use crate::{Error, files};

pub(crate) const CHECKPOINT: &str = "checkpoint.bin";
pub(crate) const CONFIG: &str = "config.toml";
pub(crate) const HISTORY: &str = "history.csv";
pub(crate) const LINEAGE: &str = "lineage.csv";
const MODEL: &str = "model.json";
const REPORT: &str = "report.html";

/// The checkpoint comes first: a folder without one is no run, however far its clearing got.
const FILES: [&str; 6] = [CHECKPOINT, CONFIG, HISTORY, LINEAGE, MODEL, REPORT];

/// The folder of one run, or of several runs with a subfolder for each seed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folder(PathBuf);

impl Folder {
    /// A folder that is there already.
    pub fn at(path: &Path) -> Self {
        Self(path.to_owned())
    }

    /// Makes the folder ready for a new run. An earlier run in it is an error, or is removed if
    /// `replace` is set. Files that no run wrote are never touched.
    pub fn create(path: &Path, replace: bool) -> Result<Self, Error> {
        fs::create_dir_all(path).map_err(Error::io(path))?;
        let folder = Self::at(path);
        let (seeds, earlier) = (folder.seeds()?, folder.files_in_the_way()?);
        let pooled = seeds.iter().any(Self::holds_run).then(|| folder.report());
        let is_ours = |file: &PathBuf| {
            Some(file) == pooled.as_ref() || file.with_file_name(CHECKPOINT).exists()
        };
        if let Some(file) = earlier.iter().find(|file| !is_ours(file)) {
            let problem = "a run would replace this, and it is part of no earlier run";
            return Err(Error::file(file, format_args!("{problem}; choose another folder")));
        }
        for file in earlier {
            if !replace {
                return Err(Error::Occupied(file));
            }
            files::remove(&file).map_err(Error::io(&file))?;
        }
        // One that still holds something of the user's stays.
        seeds.iter().for_each(|seed| drop(fs::remove_dir(&seed.0)));
        Ok(folder)
    }

    /// Refuses the folder if a new run in it would replace one of the files that it reads.
    pub fn check_spares(&self, inputs: &[PathBuf]) -> Result<(), Error> {
        let at_risk = if self.0.is_dir() { self.files_in_the_way()? } else { Vec::new() };
        let at_risk: Vec<_> = at_risk.iter().flat_map(fs::canonicalize).collect();
        match inputs.iter().find(|it| it.canonicalize().is_ok_and(|it| at_risk.contains(&it))) {
            Some(file) => {
                Err(Error::file(file, "the run would replace its own data; choose another folder"))
            }
            None => Ok(()),
        }
    }

    /// Whether this is one of a run's files, other than its report.
    pub fn keeps(file: &Path) -> bool {
        file.canonicalize().is_ok_and(|file| {
            FILES.iter().any(|name| *name != REPORT && file.ends_with(name))
                && file.with_file_name(CHECKPOINT).exists()
        })
    }

    /// Makes the first of `parent/name-1`, `parent/name-2`, … that is not there yet.
    pub fn fresh(parent: &Path, name: &str) -> Result<Self, Error> {
        fs::create_dir_all(parent).map_err(Error::io(parent))?;
        let plain = |c: char| if c.is_alphanumeric() || c == '_' { c } else { '-' };
        let name: String = name.chars().take(60).map(plain).collect();
        let mut number = 1_u64;
        loop {
            let path = parent.join(format!("{name}-{number}"));
            match fs::create_dir(&path) {
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists => number += 1,
                made => return made.map(|()| Self::at(&path)).map_err(Error::io(&path)),
            }
        }
    }

    /// Makes the subfolder for one of several runs.
    pub fn create_for_seed(&self, seed: u64) -> Result<Self, Error> {
        Self::create(&self.file(&format!("seed-{seed}")), false)
    }

    /// This folder if it holds a run, and otherwise its subfolders that do, by rising seed.
    pub fn runs(&self) -> Result<Vec<Self>, Error> {
        if self.holds_run() {
            return Ok(vec![self.clone()]);
        }
        let runs: Vec<Self> = self.seeds()?.into_iter().filter(Self::holds_run).collect();
        if runs.is_empty() {
            return Err(Error::file(&self.0, format_args!("not a run: it has no {CHECKPOINT}")));
        }
        Ok(runs)
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The path of its model.
    pub fn model(&self) -> PathBuf {
        self.file(MODEL)
    }

    /// The path of its report.
    pub fn report(&self) -> PathBuf {
        self.file(REPORT)
    }

    pub(crate) fn file(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// Keeps a second process on the same run from writing until the result is dropped. Where a
    /// folder cannot be locked, as on Windows, the run goes on without.
    pub(crate) fn lock(&self) -> Option<File> {
        File::open(&self.0).ok().filter(|folder| folder.lock().is_ok())
    }

    fn holds_run(&self) -> bool {
        self.file(CHECKPOINT).exists()
    }

    /// What is here, or in a seed's subfolder, under a name that runs write.
    fn files_in_the_way(&self) -> Result<Vec<PathBuf>, Error> {
        let seeds = self.seeds()?;
        let files = seeds.iter().chain([self]).flat_map(|run| FILES.map(|name| run.file(name)));
        Ok(files.filter(|file| file.exists()).collect())
    }

    fn seeds(&self) -> Result<Vec<Self>, Error> {
        let mut seeds = Vec::new();
        for entry in fs::read_dir(&self.0).map_err(Error::io(&self.0))? {
            let entry = entry.map_err(Error::io(&self.0))?;
            let name = entry.file_name();
            let seed =
                name.to_str().and_then(|name| name.strip_prefix("seed-")?.parse::<u64>().ok());
            seeds.extend(seed.map(|seed| (seed, entry.path())));
        }
        seeds.sort();
        Ok(seeds.into_iter().map(|(_, path)| Self(path)).collect())
    }
}
