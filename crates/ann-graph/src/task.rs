//! What a search needs to know about a problem.

use serde::{Deserialize, Serialize};

use crate::Evaluator;

/// Any error that a task meets. It ends the run, and is handed back as it is.
pub type TaskError = Box<dyn std::error::Error + Send + Sync>;

/// A problem that networks are scored on.
pub trait Task: Sync {
    /// What kind of problem this is. It must not change during a run.
    fn spec(&self) -> Spec;

    /// Scores a network, whose memory has been reset. A noisy task takes all its randomness from
    /// `seed`; any other ignores it. A fitness that is not finite never wins.
    fn score(&self, network: &mut Evaluator, seed: u64) -> Result<Score, TaskError>;

    /// The network's fitness on examples that [`score`](Self::score) does not see, if there are any.
    fn validate(&self, _network: &mut Evaluator) -> Result<Option<f64>, TaskError> {
        Ok(None)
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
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
    /// Whether the outputs are scores for classes.
    pub classes: bool,
}

impl Spec {
    /// A deterministic task that needs no memory and is no data set.
    pub fn new(inputs: usize, outputs: usize, goal: Goal) -> Self {
        Self {
            inputs,
            outputs,
            goal,
            noisy: false,
            memory: false,
            training_rows: None,
            classes: false,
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

/// A rule for changing one weight.
pub trait WeightMutation: Send + Sync {
    /// The new weight. `rand` draws uniformly from ±1, and must be the only source of randomness.
    /// A result that is not finite leaves the weight as it was.
    fn mutate(&self, weight: f32, rand: &mut dyn FnMut() -> f32) -> f32;
}
