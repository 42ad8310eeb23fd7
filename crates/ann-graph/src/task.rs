//! What a search needs to know about a problem.

use serde::{Deserialize, Serialize};

use crate::{Evaluator, TrainingSet, Windows};

/// Any error that a task meets. It ends the run, and is handed back as it is.
pub type TaskError = Box<dyn std::error::Error + Send + Sync>;

/// A problem that networks are scored on.
pub trait Task: Sync {
    /// What kind of problem this is. It must not change during a run.
    fn spec(&self) -> Spec;

    /// Scores a network, whose memory has been reset. A noisy task takes all its randomness from
    /// `seed`; any other ignores it. A fitness that is not finite is a failure.
    fn score(&self, network: &mut Evaluator, seed: u64) -> Result<Score, TaskError>;

    /// For a task that declares a [horizon](Spec::horizon): the reward of each step of the
    /// episode that [`score`](Self::score) would play, as far as its first `steps` steps.
    fn play(
        &self,
        _network: &mut Evaluator,
        _seed: u64,
        _steps: u64,
    ) -> Result<Vec<f64>, TaskError> {
        Err("the task declares a horizon, but does not implement `play`".into())
    }

    /// The network's fitness on examples that [`score`](Self::score) does not see, if there are any.
    fn validate(&self, _network: &mut Evaluator) -> Result<Option<f64>, TaskError> {
        Ok(None)
    }

    /// A way to score a whole round in one call, which a search then uses in place of
    /// [`score`](Self::score).
    fn batched(&self) -> Option<&dyn Batched> {
        None
    }

    /// The rows whose mean loss [`score`](Self::score) is, if the task is
    /// [differentiable](Spec::differentiable).
    fn training_set(&self) -> Option<&TrainingSet> {
        None
    }

    /// What a task that classifies signals has in place of a training set.
    fn windows(&self) -> Option<&Windows> {
        None
    }
}

/// A task that gains from seeing many networks at once, such as a vectorised simulator.
pub trait Batched {
    /// The score of each network on the seed at the same index.
    fn score_all(&self, networks: &mut [Evaluator], seeds: &[u64])
    -> Result<Vec<Score>, TaskError>;

    /// Whether it gains only from networks of one wiring, as a [`Lockstep`](crate::Lockstep) does.
    /// Other rounds then go to [`Task::score`], on all threads.
    fn needs_one_wiring(&self) -> bool {
        false
    }
}

/// Which way fitness improves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Goal {
    /// Lower is better.
    Minimise,
    /// Higher is better.
    Maximise,
}

impl Goal {
    /// The fitness with its sign set so that higher is better.
    #[inline]
    pub fn orient(self, fitness: f64) -> f64 {
        match self {
            Self::Minimise => -fitness,
            Self::Maximise => fitness,
        }
    }
}

/// What a task declares about itself. Default settings depend on this and on nothing else.
///
/// It can gain fields, so build it as `Spec { noisy: true, ..Spec::new(inputs, outputs, goal) }`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spec {
    /// The network's inputs.
    pub inputs: usize,
    /// The network's outputs.
    pub outputs: usize,
    /// Which way fitness improves.
    pub goal: Goal,
    /// Whether the score depends on the seed.
    pub noisy: bool,
    /// Whether the task runs networks by [`step`](Evaluator::step), as they need memory.
    pub memory: bool,
    /// For a data set, the number of rows over which the loss is a mean.
    pub training_rows: Option<usize>,
    /// Whether the outputs are scores for classes or actions, of which the largest wins.
    pub classes: bool,
    /// The lowest and the highest output that the task tells apart, if it clips them.
    pub bounds: Option<[f32; 2]>,
    /// Whether the task guarantees that a network always gets the same score. Unless it does, or
    /// is `noisy`, a search spends a few scorings on finding out.
    pub repeatable: bool,
    /// For a simulator, the episodes that one score is the mean of. Each run of the network then
    /// counts as a simulator step.
    pub episodes: Option<usize>,
    /// For a noisy simulator whose fitness is a sum of rewards, the most steps of an episode. A
    /// search may then [`play`](Task::play) only the beginning of one.
    pub horizon: Option<u64>,
    /// Whether the inputs come in the task's own units. A search then watches them, and scales its
    /// steps to their spread.
    pub normalise: bool,
    /// For a noisy task, the mean fitness that counts as solving it.
    pub threshold: Option<f64>,
    /// Whether a caller who tells the scores can also tell validation scores. A [`Task`] need
    /// not set this.
    pub validation: bool,
    /// Whether the task offers a [`TrainingSet`] or [`Windows`], and with them the derivatives of its fitness.
    pub differentiable: bool,
    #[doc(hidden)]
    #[serde(skip)]
    pub rest: Rest,
}

/// Other crates cannot name this, so they cannot list all of a [`Spec`]'s fields. Unlike
/// `#[non_exhaustive]`, it still allows `..`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rest;

impl Spec {
    /// A task without noise that needs no memory and is no data set.
    pub fn new(inputs: usize, outputs: usize, goal: Goal) -> Self {
        Self {
            inputs,
            outputs,
            goal,
            noisy: false,
            memory: false,
            training_rows: None,
            classes: false,
            bounds: None,
            repeatable: false,
            episodes: None,
            horizon: None,
            normalise: false,
            threshold: None,
            validation: false,
            differentiable: false,
            rest: Rest,
        }
    }
}

/// How a network did.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Score {
    /// In the task's own unit.
    pub fitness: f64,
    /// Whether this is good enough to stop.
    pub solved: bool,
}

impl From<f64> for Score {
    /// A fitness that does not solve the task.
    fn from(fitness: f64) -> Self {
        Self { fitness, solved: false }
    }
}
