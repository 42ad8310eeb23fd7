//! An evolution that can be saved and opened again.

use std::{
    path::{self, PathBuf},
    slice,
    time::{Duration, Instant},
};

use ne0::{Evolution, State};

use crate::{
    Description, Error, Folder, Overlay, Problem, Record, Settings, checkpoint, files,
    folder::{CHECKPOINT, CONFIG, HISTORY, LINEAGE},
    logs, write_report,
};

const CHECKPOINT_EVERY: Duration = Duration::from_secs(2);
/// A large run waits this many times as long as its last checkpoint took, if that is longer.
const WORK_PER_SAVE: u32 = 20;

/// An evolution, with its settings and the description of its task.
pub struct Run {
    description: Description,
    settings: Settings,
    evolution: Evolution,
    checkpoint_due: Instant,
}

impl Run {
    /// A run that has not begun.
    pub fn new(description: Description, settings: Settings, seed: u64) -> Result<Self, Error> {
        let evolution = settings.evolution(description.spec, seed)?;
        Ok(Self { description, settings, evolution, checkpoint_due: Instant::now() })
    }

    /// The run as its checkpoint left it. This needs no other file, and no data.
    pub fn open(folder: &Folder) -> Result<Self, Error> {
        let path = folder.file(CHECKPOINT);
        let bytes = files::read(&path, checkpoint::MAX_BYTES)?;
        Self::from_bytes(&bytes).map_err(|problem| Error::file(&path, problem))
    }

    /// The run as [`to_bytes`](Self::to_bytes) left it.
    pub fn from_bytes(checkpoint: &[u8]) -> Result<Self, Error> {
        let (description, settings, state) =
            checkpoint::decode(checkpoint).map_err(Error::Invalid)?;
        let evolution = revive(&settings, state)?;
        Ok(Self { description, settings, evolution, checkpoint_due: Instant::now() })
    }

    /// What `checkpoint.bin` would hold, for sending a run to another process.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        checkpoint::encode(&self.description, &self.settings, self.evolution.state())
            .map_err(Error::Invalid)
    }

    /// Opens a run to go on with it, under the folder's `config.toml` and then `changes`. Only
    /// the settings in `[stop]` may differ from the checkpoint's.
    pub fn resume(folder: &Folder, changes: &Overlay) -> Result<Self, Error> {
        let (run, mut edits) = (Self::open(folder)?, Overlay::default());
        if folder.file(CONFIG).exists() {
            edits.add_file(&folder.file(CONFIG))?;
        }
        let settings = changes.amend(&edits.amend(&run.settings)?)?;
        Ok(Self { evolution: revive(&settings, run.evolution.state().clone())?, settings, ..run })
    }

    /// The task.
    pub fn description(&self) -> &Description {
        &self.description
    }

    /// The settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The evolution.
    pub fn evolution(&self) -> &Evolution {
        &self.evolution
    }

    /// The evolution, to set it up further or to drive it.
    pub fn evolution_mut(&mut self) -> &mut Evolution {
        &mut self.evolution
    }

    /// Says where the task's data files are now, in the order of [`Source::files`](crate::Source::files).
    pub fn move_data(&mut self, places: &[PathBuf]) -> Result<(), Error> {
        let files = self.description.source.files_mut();
        if places.len() > files.len() {
            return Err(Error::file(&places[files.len()], "the run has no such data file"));
        }
        for (file, place) in files.into_iter().zip(places) {
            *file = path::absolute(place).map_err(Error::io(place))?;
        }
        Ok(())
    }

    /// Loads the run's task again. Its data must be what the run began with.
    pub fn problem(&self) -> Result<Problem, Error> {
        let Description { source, checksums, coding, .. } = &self.description;
        for (file, checksum) in source.files().iter().zip(checksums) {
            if files::sha256(file)? != *checksum {
                return Err(Error::file(file, "this is not the data that the run began with"));
            }
        }
        let seed = self.evolution.state().seed();
        Problem::load_as(source.clone(), &self.settings.task, seed, Some(coding))
    }

    /// What has been found so far. Without the problem there are no test scores or pictures.
    pub fn record(&self, problem: Option<&Problem>) -> Result<Record, Error> {
        let outcome = self.evolution.outcome()?;
        let findings = problem.map(|problem| problem.examine(&outcome.network)).transpose()?;
        Ok(Record {
            description: self.description.clone(),
            settings: self.settings.clone(),
            seed: self.evolution.state().seed(),
            findings: findings.unwrap_or_default(),
            outcome,
        })
    }

    /// Steps, with checkpoints, until the run is over or `go_on` says no after a step. Then it
    /// [saves](Self::save), even if the task failed.
    pub fn advance(
        &mut self,
        problem: &Problem,
        folder: &Folder,
        mut go_on: impl FnMut(&State) -> bool,
    ) -> Result<Record, Error> {
        while self.evolution.stopped().is_none() {
            self.checkpoint_if_due(folder)?;
            if let Err(failure) = self.evolution.step(problem.task()) {
                // The failure says more than a save that finds no winner.
                drop(self.save(folder, Some(problem)));
                return Err(failure.into());
            }
            if !go_on(self.evolution.state()) {
                break;
            }
        }
        self.save(folder, Some(problem))
    }

    /// Writes `config.toml` and the checkpoint, at the first call and then every few seconds.
    pub fn checkpoint_if_due(&mut self, folder: &Folder) -> Result<(), Error> {
        let start = Instant::now();
        if start >= self.checkpoint_due {
            let _lock = folder.lock();
            self.checkpoint(folder)?;
            self.checkpoint_due = start + CHECKPOINT_EVERY.max(start.elapsed() * WORK_PER_SAVE);
        }
        Ok(())
    }

    /// Writes every file of the run's folder. If there is no winner yet, the checkpoint is still
    /// written before that error is returned.
    pub fn save(&self, folder: &Folder, problem: Option<&Problem>) -> Result<Record, Error> {
        let _lock = folder.lock();
        self.checkpoint(folder)?;
        let record = self.record(problem)?;
        files::write(&folder.model(), record.model()?.to_json())?;
        files::write(&folder.file(HISTORY), logs::history(&record))?;
        files::write(&folder.file(LINEAGE), logs::lineage(&record))?;
        write_report(slice::from_ref(&record), &folder.report())?;
        Ok(record)
    }

    /// The config goes first: a resume reads it over the checkpoint, so it must not be the older.
    fn checkpoint(&self, folder: &Folder) -> Result<(), Error> {
        let path = folder.file(CHECKPOINT);
        let (name, seed) = (&self.description.name, self.evolution.state().seed());
        let config =
            format!("# The settings of {name:?} with seed {seed}.\n{}", self.settings.to_toml());
        files::write(&folder.file(CONFIG), config)?;
        files::write(&path, self.to_bytes().map_err(|problem| Error::file(&path, problem))?)
    }
}

fn revive(settings: &Settings, state: State) -> Result<Evolution, Error> {
    settings.equip(Evolution::resume(settings.engine.clone(), state)?)
}
