//! The layout of a run's folder.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::FileKind;
use crate::Error;

/// The name and the kind of one of a run's files.
pub(crate) type RunFile = (&'static str, FileKind);

pub(crate) const CHECKPOINT: RunFile = ("checkpoint.bin", FileKind::Checkpoint);
pub(crate) const CONFIG: RunFile = ("config.toml", FileKind::Config);
pub(crate) const HISTORY: RunFile = ("history.csv", FileKind::History);
pub(crate) const LINEAGE: RunFile = ("lineage.csv", FileKind::Lineage);
pub(crate) const MODEL: RunFile = ("model.json", FileKind::Model);
pub(crate) const REPORT: RunFile = ("report.html", FileKind::Report);
pub(crate) const TEST_PREDICTIONS: RunFile = ("test-predictions.csv", FileKind::TestPredictions);
pub(super) const FILES: [RunFile; 7] =
    [CHECKPOINT, CONFIG, HISTORY, LINEAGE, MODEL, REPORT, TEST_PREDICTIONS];

/// The subfolder that holds a new run in each stage of taking an earlier one's place: while it is
/// written, while the earlier run is removed, and while it is moved in.
pub(super) const STAGES: [&str; 3] = [".ne0-writing", ".ne0-clearing", ".ne0-moving"];

/// The folder of one run, or of several runs with a subfolder for each seed. To write to it, take
/// a [`Claim`](super::Claim).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folder(PathBuf);

impl Folder {
    /// The folder at this path.
    pub fn at(path: &Path) -> Self {
        Self(path.to_owned())
    }

    /// This folder if it holds a run, and otherwise its subfolders that do, by rising seed.
    pub fn runs(&self) -> Result<Vec<Self>, Error> {
        if STAGES[1..].iter().any(|stage| self.0.join(stage).exists()) {
            return Err(Error::file(&self.0, "the run was stopped as it began; resume it"));
        }
        if self.holds_run() {
            return Ok(vec![self.clone()]);
        }
        let runs: Vec<Self> = self.seeds()?.into_iter().filter(Self::holds_run).collect();
        if runs.is_empty() {
            return Err(Error::file(
                &self.0,
                format_args!("not a run: it has no {}", CHECKPOINT.0),
            ));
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

    /// The subfolder for one of several runs.
    pub fn of_seed(&self, seed: u64) -> Self {
        Self(self.0.join(format!("seed-{seed}")))
    }

    pub(crate) fn file(&self, (name, _): RunFile) -> PathBuf {
        self.0.join(name)
    }

    /// Writes one of its files. The caller holds the claim.
    pub(crate) fn write(&self, file: RunFile, bytes: impl AsRef<[u8]>) -> Result<(), Error> {
        let path = self.file(file);
        atomic_file::write(&path, bytes.as_ref()).map_err(Error::io(&path))
    }

    pub(super) fn is_model_of_run(file: &Path) -> bool {
        file.ends_with(MODEL.0) && file.with_file_name(CHECKPOINT.0).exists()
    }

    /// Every entry that is named as a seed's subfolder is, by rising seed.
    pub(super) fn seeds(&self) -> Result<Vec<Self>, Error> {
        let mut seeds = Vec::new();
        for entry in fs::read_dir(&self.0).map_err(Error::io(&self.0))? {
            let entry = entry.map_err(Error::io(&self.0))?;
            let name = entry.file_name();
            let seed = name.to_str().and_then(|name| name.strip_prefix("seed-")?.parse().ok());
            seeds.extend(seed.filter(|&seed| self.of_seed(seed).0 == entry.path()));
        }
        seeds.sort_unstable();
        Ok(seeds.into_iter().map(|seed| self.of_seed(seed)).collect())
    }

    fn holds_run(&self) -> bool {
        self.file(CHECKPOINT).exists()
    }
}
