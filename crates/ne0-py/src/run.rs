//! A run, stepped by Rust or driven by ask and tell. Rust works without the GIL.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use ann_graph::{Score, Spec, TaskError};
use bincode::{config::standard, error::DecodeError, serde::decode_from_slice};
use ne0::{Answer, Search};
use numpy::PyReadonlyArray1;
use pyo3::{
    exceptions::{PyOSError, PyTypeError, PyValueError},
    prelude::*,
    pybacked::PyBackedBytes,
    types::{PyDict, PyTuple},
};
use rayon::{ThreadPool, ThreadPoolBuilder};
use runner::{Description, Error, Folder, Problem};

use crate::{
    error::{raise, warn},
    home::Home,
    network::Network,
    record,
    settings::Changes,
    table,
    task::Task,
};

/// How long Rust steps before Python gets to see signals and draw the progress bar.
const SLICE: Duration = Duration::from_millis(50);

type Job = (Network, u64, Option<u64>);
/// A fitness, whether it solves the task, the simulator steps that it took, their rewards, and what
/// the network saw in each episode.
type Told<'py> = (f64, bool, u64, Option<PyReadonlyArray1<'py, f64>>, Vec<PyBackedBytes>);

#[pyclass(module = "ne0._native", weakref)]
pub(crate) struct Run {
    run: runner::Run,
    problem: Option<Problem>,
    home: Option<Home>,
    /// The run's own, because a process forked from this one would wait forever on the global pool.
    pool: Option<ThreadPool>,
}

#[pymethods]
impl Run {
    #[staticmethod]
    fn begin(
        py: Python<'_>,
        task: &Task,
        changes: Changes,
        seed: u64,
        start: Option<&Network>,
        out: Option<PathBuf>,
        force: bool,
    ) -> PyResult<Self> {
        let begin = || -> Result<Self, Error> {
            let mut params = changes.params()?.seed(seed);
            params.start = start.map(|network| network.model().clone());
            let (run, problem) = params.begin(&task.0)?;
            let home = out.map(|path| Home::new(path, force)).transpose()?;
            Ok(Self { run, problem, home, pool: None })
        };
        let begun = py.detach(begin).map_err(raise)?;
        begun.run.idle_prior().into_iter().try_for_each(|text| warn(py, text))?;
        Ok(begun)
    }

    /// Whatever the call says besides `[stop]` must agree with the stored run.
    #[staticmethod]
    fn resume(
        py: Python<'_>,
        task: &Task,
        changes: Changes,
        seed: Option<u64>,
        out: PathBuf,
    ) -> PyResult<Self> {
        let resume = || -> Result<Self, Error> {
            let folder = Folder::at(&out);
            let home = Home::existing(folder.clone())?;
            let params = changes.params()?;
            let mut run = runner::Run::resume(&folder, &params.overlay)?;
            let (settings, stored_seed) = (run.settings(), run.evolution().state().seed());
            let (given, mut problem) = task.0.load(&settings.task, stored_seed, None)?;
            let (stored, mut with_prior) = (run.description(), settings.clone());
            params.prior.into_iter().try_for_each(|prior| with_prior.set_prior(prior))?;
            let outline =
                |it: Spec| (it.inputs, it.outputs, it.goal, it.noisy, it.memory, it.training_rows);
            // The scaling is the stored run's, whatever the task would choose now.
            let names = |it: &Description| {
                Vec::from_iter(it.coding.inputs.iter().map(|it| it.name.clone()))
            };
            // Format 1 gave no names to the parts of a Dict.
            let numbered =
                |(index, name): (usize, &String)| *name == format!("observation {index}");
            let is_unnamed = names(stored).iter().enumerate().all(numbered);
            let agreements = [
                (given.name == stored.name, "task"),
                (
                    outline(given.spec) == outline(stored.spec),
                    "shape, `minimise`, `noisy` or `memory`",
                ),
                (
                    given.spec.validation == stored.spec.validation
                        || given.spec.training_rows.is_some(),
                    "`validation`",
                ),
                (given.fitness_label == stored.fitness_label, "measure of fitness"),
                (
                    given.spec.bounds.is_none()
                        || stored.spec.bounds.is_none()
                        || given.coding.output == stored.coding.output,
                    "`bounds`",
                ),
                (names(&given) == names(stored) || is_unnamed, "naming of its inputs"),
                (seed.is_none_or(|seed| seed == stored_seed), "`seed`"),
                (with_prior.to_toml() == settings.to_toml(), "`prior`"),
            ];
            if let Some((_, what)) = agreements.iter().find(|(agrees, _)| !agrees) {
                let problem = format!("this run of {} began with another {what}", stored.name);
                return Err(Error::File { path: out, problem });
            }
            run.evolution_mut().set_threshold(given.spec.threshold);
            if problem.is_some() {
                run.move_data(&given.source.files())?;
                problem = Some(run.problem()?);
            }
            Ok(Self { run, problem, home: Some(home), pool: None })
        };
        py.detach(resume).map_err(raise)
    }

    #[getter]
    fn done(&self) -> bool {
        self.run.evolution().stopped().is_some()
    }

    /// Whether the last round needs the networks' inputs, for the search or to count steps.
    #[getter]
    fn watches(&self) -> bool {
        self.run.evolution().watches_inputs() || self.run.description().spec.episodes.is_some()
    }

    /// Whether a search that scales its steps to the inputs has been shown none.
    #[getter]
    fn is_blind(&self) -> bool {
        let evolution = self.run.evolution();
        self.run.description().spec.normalise
            && matches!(evolution.config().search, Search::Covariance(_))
            && evolution.state().latest().is_some()
            && evolution.state().inputs().is_none()
    }

    /// The share of the budget that is spent, the generation, the evaluations and simulator steps so
    /// far, and the winner's fitness.
    #[getter]
    fn latest(&self) -> Option<(f64, u64, u64, u64, f64)> {
        let (evolution, state) = (self.run.evolution(), self.run.evolution().state());
        let latest = state.latest()?;
        Some((
            evolution.progress(),
            latest.generation,
            latest.evaluations,
            state.steps(),
            latest.best,
        ))
    }

    #[getter]
    fn winner(&self) -> PyResult<Option<Network>> {
        Ok(self.run.winner().map_err(raise)?.map(Network::from))
    }

    /// `mutate` takes a network and a seed, and returns a network or `None`.
    fn add_operator(&mut self, name: &str, mutate: Py<PyAny>) -> PyResult<()> {
        let description = self.run.description().clone();
        let code = move |network: &mut ann_graph::Network, seed| -> Result<(), TaskError> {
            let parent = description.model(network)?;
            let child = Python::attach(|py| -> PyResult<_> {
                let child = mutate.bind(py).call1((Network::from(parent.clone()), seed))?;
                let child =
                    if child.is_none() { None } else { Some(child.cast_into::<Network>()?) };
                Ok(child.map(|child| child.get().model().network().clone()))
            })?;
            // Python sees only the live part, so handing that back is no change.
            if let Some(child) = child.filter(|child| child != parent.network()) {
                *network = child;
            }
            Ok(())
        };
        self.run.add_operator(name, code).map_err(raise)
    }

    /// The candidates with their seeds and horizons, and whether their validation scores are wanted.
    fn ask(&mut self, py: Python<'_>) -> PyResult<(Vec<Job>, bool)> {
        let ask = || -> Result<_, Error> {
            self.checkpoint_if_due()?;
            let candidates = self.run.evolution_mut().ask()?;
            let description = self.run.description();
            let callable = |candidate: ne0::Candidate| {
                Ok((
                    description.model(&candidate.network)?.into(),
                    candidate.seed,
                    candidate.horizon,
                ))
            };
            let validation = candidates.iter().any(|candidate| candidate.validation);
            Ok((candidates.into_iter().map(callable).collect::<Result<_, Error>>()?, validation))
        };
        py.detach(ask).map_err(raise)
    }

    fn tell(&mut self, py: Python<'_>, answers: Vec<Told<'_>>) -> PyResult<()> {
        let watches = self.run.evolution().watches_inputs();
        let has_episodes = self.run.description().spec.episodes.is_some();
        let answer = |(fitness, solved, steps, rewards, seen): Told| {
            let mut answer = Answer::from(Score { fitness, solved });
            answer.steps = if has_episodes { steps } else { 0 };
            answer.rewards = rewards.map(|it| it.as_array().to_vec()).unwrap_or_default();
            for trace in seen.iter().filter(|_| watches) {
                answer.inputs.merge(&decode_from_slice(trace, standard())?.0);
            }
            Ok(answer)
        };
        let answers: Result<Vec<_>, DecodeError> = answers.into_iter().map(answer).collect();
        let answers = answers.map_err(|cause| PyValueError::new_err(cause.to_string()))?;
        py.detach(|| self.run.evolution_mut().answer(answers)).map_err(raise)
    }

    /// Steps for a moment or only `once`, on this many threads or on one for each core.
    fn advance(&mut self, py: Python<'_>, threads: Option<usize>, once: bool) -> PyResult<()> {
        py.detach(|| {
            self.checkpoint_if_due().map_err(raise)?;
            let task = self.problem.as_ref().map(Problem::task);
            let task = task.ok_or_else(|| PyTypeError::new_err("this task needs a fitness"))?;
            let pool = match &mut self.pool {
                Some(pool) => pool,
                none => {
                    let pool = ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build();
                    none.insert(pool.map_err(|cause| PyOSError::new_err(cause.to_string()))?)
                }
            };
            let (evolution, started) = (self.run.evolution_mut(), Instant::now());
            let go_on = |_: &_| !once && started.elapsed() < SLICE;
            pool.install(|| evolution.run_while(task, go_on)).map_err(raise)
        })
    }

    /// The fields of a `Result`. A run that has a folder is saved in it.
    fn result<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let pool = self.pool.take();
        let mut conclude = || -> Result<_, Error> {
            let record = match &mut self.home {
                Some(home) => self.run.save(home.claim()?, self.problem.as_ref())?,
                None => self.run.conclude(self.problem.as_ref())?,
            };
            Ok((record, self.run.to_bytes()?))
        };
        let within = || match pool {
            Some(pool) => pool.install(conclude),
            None => conclude(),
        };
        let (record, checkpoint) = py.detach(within).map_err(raise)?;
        let fields = record::fields(py, &record, checkpoint)?;
        let notes = self.problem.as_ref().and_then(Problem::reading).map(table::notes);
        fields.set_item("notes", PyTuple::new(py, notes.unwrap_or_default())?)?;
        Ok(fields)
    }

    /// Lets other runs have the folder, until this one writes again.
    fn release(&mut self) {
        self.home.iter_mut().for_each(Home::release);
    }

    /// In a forked process, closes the copy of the folder's lock, so that it dies with its owner.
    fn disown(&mut self) {
        self.home = None;
    }
}

impl Run {
    fn checkpoint_if_due(&mut self) -> Result<(), Error> {
        self.home.as_mut().map_or(Ok(()), |home| self.run.checkpoint_if_due(home.claim()?))
    }
}
