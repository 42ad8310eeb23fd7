//! Choosing each mutation's operator: at random, by the paper's Algorithm 2, or as learned.

use ann_graph::maths;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::{Learner, Prior, Stage};
use crate::{
    Error,
    context::Context,
    error::check,
    operators::Variation,
    random::{Stream, gaussian, weighted},
};

/// How each mutation's operator is chosen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Choice {
    /// With equal probabilities.
    Uniform,
    /// The paper's Algorithm 2: by the success of each operator after the previous one.
    Transitions {
        /// A row for each previous operator, in the order of `operators`. NaN, for a pair that
        /// was never met, reads as 0.
        matrix: Vec<Vec<f64>>,
    },
    /// By what each operator has lately gained for its cost: the work of training, or else evaluations.
    Learned {
        /// The share of all choices that is spread evenly, so that no operator dies out.
        #[serde(default = "usual_floor")]
        floor: f64,
        /// What earlier runs found. Without it the probabilities start equal.
        prior: Option<Prior>,
    },
}

impl Choice {
    /// The floor of learned probabilities, unless another is given.
    pub const FLOOR: f64 = 0.2;

    pub(crate) fn check(&self, operators: usize) -> Result<(), Error> {
        match self {
            Self::Uniform => Ok(()),
            Self::Transitions { matrix } => {
                let (name, size) = ("choice.transitions.matrix", operators);
                let square = matrix.len() == size && matrix.iter().all(|row| row.len() == size);
                check::that(square, name, &format!("needs {size} rows of {size} numbers"))?;
                let mut known = matrix.iter().flatten().filter(|cell| !cell.is_nan());
                known.try_for_each(|&cell| check::up_to(name, cell, 1.0))
            }
            Self::Learned { floor, prior } => {
                check::up_to("choice.learned.floor", *floor, 1.0)?;
                prior.as_ref().map_or(Ok(()), Prior::check)
            }
        }
    }
}

fn usual_floor() -> f64 {
    Choice::FLOOR
}

/// The operator probabilities and step sizes that hold for one generation.
pub(crate) struct Policy {
    /// For Algorithm 2, the weights that follow each previous operator.
    after: Vec<Vec<f64>>,
    learned: Option<Vec<f64>>,
    log_steps: Vec<Option<f32>>,
}

impl Policy {
    pub(crate) fn new(
        variation: Variation,
        learner: &Learner,
        stage: Option<&Stage>,
        run: &Context,
    ) -> Self {
        let (mut after, mut learned) = (Vec::new(), None);
        match run.choice {
            Choice::Uniform => {}
            // Algorithm 2 adds 0.1, so that an operator that has never succeeded is still tried.
            Choice::Transitions { matrix } => {
                after.clone_from(matrix);
                after.iter_mut().flatten().for_each(|cell| *cell = cell.max(0.0) + 0.1);
            }
            Choice::Learned { floor, .. } => {
                learned = Some(learner.probabilities(stage, *floor, run))
            }
        }
        Self { after, learned, log_steps: learner.log_steps(run.operators, stage, variation) }
    }

    /// The index of the next operator, and the size of its step, which is log-normal.
    pub(crate) fn choose(&self, previous: Option<usize>, rng: &mut Stream) -> (usize, f32) {
        let operator = match self.learned.as_ref().or_else(|| self.after.get(previous?)) {
            Some(weights) => weighted(rng, weights),
            None => rng.random_range(0..self.log_steps.len()),
        };
        (operator, self.log_steps[operator].map_or(1.0, |usual| maths::exp(usual + gaussian(rng))))
    }

    /// Each operator's probability, where those are learned.
    pub(crate) fn learned(&self) -> Vec<f32> {
        let Some(weights) = &self.learned else { return Vec::new() };
        let total: f64 = weights.iter().sum();
        weights.iter().map(|weight| (weight / total) as f32).collect()
    }
}
