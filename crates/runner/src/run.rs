//! An evolution that can be saved and opened again.

use std::{
    fs,
    path::{self, PathBuf},
    slice,
    time::{Duration, Instant},
};

use ann_graph::{Batched, Evaluator, Score, Spec, Task, TaskError, TrainingSet, Windows};
use model::Model;
use ne0::{Evolution, OwnOperator, State};

use crate::{
    Claim, Command, Description, Error, Folder, Overlay, Problem, Record, Settings, Source,
    catalogue::Basis,
    checkpoint, page,
    results::Evaluated,
    storage::{CHECKPOINT, CONFIG, HISTORY, LINEAGE, MODEL, REPORT, TEST_PREDICTIONS, files},
};

/// How long a run that is out of time, or told to stop, may still spend on its baselines.
const GRACE: Duration = Duration::from_millis(250);
const CHECKPOINT_EVERY: Duration = Duration::from_secs(2);
/// A large run waits this many times as long as its last checkpoint took, if that is longer.
const WORK_PER_SAVE: u32 = 20;

/// An evolution, with its settings and the description of its task.
pub struct Run {
    description: Description,
    settings: Settings,
    evolution: Evolution,
    /// From when the run last came to a stop, if its task is a table or a log.
    evaluated: Option<Evaluated>,
    checkpoint_due: Instant,
}

impl Run {
    /// A run that has not begun.
    pub fn new(description: Description, settings: Settings, seed: u64) -> Result<Self, Error> {
        let mut evolution = settings.evolution(description.spec, seed)?;
        evolution.set_footprint(description.footprint());
        let checkpoint_due = Instant::now();
        Ok(Self { description, settings, evolution, evaluated: None, checkpoint_due })
    }

    /// The run as its checkpoint left it. This needs no other file, and no data.
    pub fn open(folder: &Folder) -> Result<Self, Error> {
        let path = folder.file(CHECKPOINT);
        let bytes = files::read(&path, checkpoint::MAX_BYTES)?;
        Self::from_bytes(&bytes).map_err(|problem| Error::file(&path, problem))
    }

    /// The run as [`to_bytes`](Self::to_bytes) left it.
    pub fn from_bytes(checkpoint: &[u8]) -> Result<Self, Error> {
        let (description, settings, state, evaluated) =
            checkpoint::decode(checkpoint).map_err(Error::Invalid)?;
        let evolution = revive(&description, &settings, state)?;
        Ok(Self { description, settings, evolution, evaluated, checkpoint_due: Instant::now() })
    }

    /// What `checkpoint.bin` would hold, for sending a run to another process.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let (state, evaluated) = (self.evolution.state(), self.evaluated().cloned());
        checkpoint::encode(&self.description, &self.settings, state, evaluated)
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
        let evolution = revive(&run.description, &settings, run.evolution.state().clone())?;
        Ok(Self { evolution, settings, ..run })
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

    /// Has the search begin at the model's network, which must compute the same function here. A
    /// task with rows has to come from [`Subject::load`](crate::Subject::load).
    pub fn start_from(&mut self, model: &Model) -> Result<(), Error> {
        let model = &self.description.running_free(model)?;
        // The engine's check of the shape comes first, since it says the most.
        self.evolution.start_from(model.network().clone())?;
        Ok(self.evolution.start_from(self.description.fit_start(model)?)?)
    }

    /// As [`Evolution::add_operator`], and lists the operator in the settings.
    pub fn add_operator(
        &mut self,
        name: &str,
        code: impl OwnOperator + 'static,
    ) -> Result<(), Error> {
        self.evolution.add_operator(name, code)?;
        self.settings.engine = self.evolution.config().clone();
        Ok(())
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

    /// Says how the task's simulator is started, which no run stores.
    pub fn set_command(&mut self, command: Command) -> Result<(), Error> {
        let Source::Command(own) = &mut self.description.source else {
            return Err(Error::Invalid("this run did not begin with a command".into()));
        };
        *own = Command { memory: self.description.spec.memory, ..command };
        Ok(())
    }

    /// The best model so far.
    pub fn winner(&self) -> Result<Option<Model>, Error> {
        let Some(winner) = self.evolution.winner() else { return Ok(None) };
        let findings =
            self.evaluated().map(|it| it.findings(&self.description.coding)).unwrap_or_default();
        findings.model(None, winner, &self.description, self.evolution.state().inputs()).map(Some)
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
        let problem =
            Problem::load_as(source.clone(), &self.settings.task, seed, Basis::Stored(coding))?;
        let outline = |it: &Description| {
            let names = Vec::from_iter(it.coding.inputs.iter().map(|it| it.name.clone()));
            (names, it.coding.output.clone(), it.spec.goal)
        };
        if !source.is_at_hand() && outline(problem.description()) != outline(&self.description) {
            let problem = "the simulator declares other observations, actions or another goal than the run began with";
            return Err(Error::Invalid(problem.into()));
        }
        Ok(problem)
    }

    /// Says so if the run has a prior that can have no effect.
    pub fn idle_prior(&self) -> Option<&'static str> {
        let (engine, spec) = (&self.settings.engine, &self.description.spec);
        let mut shapes = engine.prior.as_ref()?.founders.iter().map(|it| (it.inputs, it.outputs));
        let acts = !matches!(engine.search, ne0::Search::Guided(_))
            && shapes.any(|shape| shape == (spec.inputs, spec.outputs));
        (!acts).then_some("the prior has no initial weights for this task, so it changes nothing")
    }

    /// What has been found so far. Without the problem there are no test scores or pictures, except
    /// those of a table or a log from when the run was last [concluded](Self::conclude) or saved.
    pub fn record(&self, problem: Option<&Problem>) -> Result<Record, Error> {
        self.record_while(problem, &|| true)
    }

    /// As [`record`](Self::record), and keeps that evaluation in the run's checkpoints.
    pub fn conclude(&mut self, problem: Option<&Problem>) -> Result<Record, Error> {
        self.record(problem).inspect(|record| self.evaluated = Evaluated::of(record))
    }

    /// Steps, with checkpoints, until the run is over or `go_on` says no, and then
    /// [saves](Self::save), even if the task failed. `watch` sees the evolution after each step.
    ///
    /// Once there is a winner, `go_on` is asked before every scoring.
    pub fn advance(
        &mut self,
        problem: &Problem,
        claim: &mut Claim,
        go_on: &(dyn Fn() -> bool + Sync),
        mut watch: impl FnMut(&Evolution),
    ) -> Result<Record, Error> {
        // Reading a table again mends the categories that format 1 may have stored out of step.
        if self.description.source.is_at_hand() {
            self.description.coding.clone_from(&problem.description().coding);
        }
        self.find_winner(problem)?;
        let task = &Stoppable { task: problem.task(), go_on };
        while self.evolution.stopped().is_none() && go_on() {
            self.checkpoint_if_due(claim)?;
            let until_checkpoint = |evolution: &Evolution| {
                watch(evolution);
                go_on() && Instant::now() < self.checkpoint_due
            };
            match self.evolution.run_while(task, until_checkpoint) {
                Err(ne0::Error::Task(cause)) if cause.is::<Stopped>() => break,
                Err(failure @ ne0::Error::Task(_)) => {
                    // The failure says more than a save that finds no winner.
                    drop(self.save(claim, Some(problem)));
                    return Err(failure.into());
                }
                other => other?,
            }
        }
        self.store(claim, self.record_while(Some(problem), go_on)?)
    }

    /// Writes the config, the checkpoint and the model, at the first call and then every few
    /// seconds. A new run writes nothing until it has a winner.
    pub fn checkpoint_if_due(&mut self, claim: &mut Claim) -> Result<(), Error> {
        let start = Instant::now();
        if start >= self.checkpoint_due && (self.has_winner() || !claim.is_new()) {
            claim.store(|folder| self.checkpoint(folder))?;
            self.checkpoint_due = start + CHECKPOINT_EVERY.max(start.elapsed() * WORK_PER_SAVE);
        }
        Ok(())
    }

    /// Writes every file of the run's folder, or none if there is no winner yet.
    pub fn save(&mut self, claim: &mut Claim, problem: Option<&Problem>) -> Result<Record, Error> {
        self.store(claim, self.record(problem)?)
    }

    /// Gives this run and each of the others a subfolder with its checkpoint. The folder gets all
    /// of them or none, so a resume knows every seed.
    pub fn store_with<E: From<Error>>(
        &self,
        others: impl IntoIterator<Item = Result<Self, E>>,
        claim: &mut Claim,
    ) -> Result<(), E> {
        claim.store(|parent| {
            let store = |run: &Self| {
                let folder = parent.of_seed(run.evolution.state().seed());
                fs::create_dir(folder.path()).map_err(Error::io(folder.path()))?;
                run.checkpoint(&folder)
            };
            store(self)?;
            others.into_iter().try_for_each(|run| Ok(store(&run?)?))
        })
    }

    /// Steps until some network has had a finite score.
    pub fn find_winner(&mut self, problem: &Problem) -> Result<(), Error> {
        if !self.has_winner() {
            self.evolution.run_while(problem.task(), |it| it.winner().is_none())?;
        }
        Ok(self.evolution.outcome().map(drop)?)
    }

    /// Whether any network has had a finite score.
    fn has_winner(&self) -> bool {
        self.evolution.winner().is_some()
    }

    fn record_while(
        &self,
        problem: Option<&Problem>,
        go_on: &dyn Fn() -> bool,
    ) -> Result<Record, Error> {
        let (outcome, started) = (self.evolution.outcome()?, Instant::now());
        // A time limit may be passed by a tenth.
        let allowed = self.settings.engine.stop.seconds.map_or(f64::INFINITY, |limit| limit / 10.0);
        let has_time = || {
            let spent = started.elapsed();
            spent < GRACE || (go_on() && spent.as_secs_f64() < allowed)
        };
        let findings =
            problem.map(|it| it.examine(&outcome, &self.settings.engine, &has_time)).transpose()?;
        Ok(Record {
            description: self.description.clone(),
            settings: self.settings.clone(),
            seed: self.evolution.state().seed(),
            findings: findings
                .or_else(|| Some(self.evaluated()?.findings(&self.description.coding)))
                .unwrap_or_default(),
            outcome,
        })
    }

    /// The evaluation, unless the run has moved on since.
    fn evaluated(&self) -> Option<&Evaluated> {
        self.evaluated.as_ref().filter(|it| it.holds_for(&self.evolution))
    }

    pub(crate) fn store(&mut self, claim: &mut Claim, record: Record) -> Result<Record, Error> {
        self.evaluated = Evaluated::of(&record);
        claim.store(|folder| {
            self.checkpoint(folder)?;
            folder.write(HISTORY, record.history().to_csv())?;
            folder.write(LINEAGE, record.lineage().to_csv())?;
            let evaluation = record.findings.evaluation.as_ref();
            if let Some(csv) = evaluation.and_then(|it| it.test_predictions.as_ref()) {
                folder.write(TEST_PREDICTIONS, csv)?;
            }
            folder.write(REPORT, page(slice::from_ref(&record))?.html())
        })?;
        Ok(record)
    }

    /// The config goes first: a resume reads it over the checkpoint, so it must not be the older.
    fn checkpoint(&self, folder: &Folder) -> Result<(), Error> {
        let (name, seed) = (&self.description.name, self.evolution.state().seed());
        let config =
            format!("# The settings of {name:?} with seed {seed}.\n{}", self.settings.to_toml());
        let bytes =
            self.to_bytes().map_err(|error| Error::file(&folder.file(CHECKPOINT), error))?;
        folder.write(CONFIG, config)?;
        folder.write(CHECKPOINT, bytes)?;
        self.winner()?.map_or(Ok(()), |model| folder.write(MODEL, model.to_json()))
    }
}

/// A task that fails once it is told to stop. The engine then drops the unfinished round.
struct Stoppable<'a> {
    task: &'a dyn Task,
    go_on: &'a (dyn Fn() -> bool + Sync),
}

#[derive(Debug, thiserror::Error)]
#[error("the run was told to stop")]
struct Stopped;

impl Task for Stoppable<'_> {
    fn spec(&self) -> Spec {
        self.task.spec()
    }

    fn score(&self, network: &mut Evaluator, seed: u64) -> Result<Score, TaskError> {
        if (self.go_on)() { self.task.score(network, seed) } else { Err(Stopped.into()) }
    }

    fn play(&self, network: &mut Evaluator, seed: u64, steps: u64) -> Result<Vec<f64>, TaskError> {
        if (self.go_on)() { self.task.play(network, seed, steps) } else { Err(Stopped.into()) }
    }

    fn validate(&self, network: &mut Evaluator) -> Result<Option<f64>, TaskError> {
        self.task.validate(network)
    }

    fn training_set(&self) -> Option<&TrainingSet> {
        self.task.training_set()
    }

    fn windows(&self) -> Option<&Windows> {
        self.task.windows()
    }

    fn batched(&self) -> Option<&dyn Batched> {
        self.task.batched().map(|_| self as &dyn Batched)
    }
}

impl Batched for Stoppable<'_> {
    fn score_all(
        &self,
        networks: &mut [Evaluator],
        seeds: &[u64],
    ) -> Result<Vec<Score>, TaskError> {
        self.task.batched().filter(|_| (self.go_on)()).ok_or(Stopped)?.score_all(networks, seeds)
    }

    fn needs_one_wiring(&self) -> bool {
        self.task.batched().is_some_and(Batched::needs_one_wiring)
    }
}

fn revive(
    description: &Description,
    settings: &Settings,
    state: State,
) -> Result<Evolution, Error> {
    let mut evolution = Evolution::resume(settings.engine.clone(), state)?;
    evolution.set_footprint(description.footprint());
    settings.equip(evolution)
}
