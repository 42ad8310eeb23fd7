//! Choosing each mutation's operator: at random, or by the paper's Algorithm 2.

use ann_graph::maths;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::StepSizes;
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
}

impl Choice {
    pub(crate) fn check(&self, operators: usize) -> Result<(), Error> {
        let Self::Transitions { matrix } = self else { return Ok(()) };
        let (name, size) = ("choice.transitions.matrix", operators);
        let square = matrix.len() == size && matrix.iter().all(|row| row.len() == size);
        check::that(square, name, &format!("needs {size} rows of {size} numbers"))?;
        let mut known = matrix.iter().flatten().filter(|cell| !cell.is_nan());
        known.try_for_each(|&cell| check::up_to(name, cell, 1.0))
    }
}

/// The operator probabilities and step sizes that hold for one generation.
pub(crate) struct Policy {
    /// For Algorithm 2, the weights that follow each previous operator.
    after: Vec<Vec<f64>>,
    log_steps: Vec<Option<f32>>,
}

impl Policy {
    pub(crate) fn new(variation: Variation, steps: &StepSizes, run: &Context) -> Self {
        let mut after = match run.choice {
            Choice::Uniform => Vec::new(),
            Choice::Transitions { matrix } => matrix.clone(),
        };
        // Algorithm 2 adds 0.1, so that an operator that has never succeeded is still tried.
        after.iter_mut().flatten().for_each(|cell| *cell = cell.max(0.0) + 0.1);
        Self { after, log_steps: steps.log_steps(run.operators, variation) }
    }

    /// The index of the next operator, and the size of its step, which is log-normal.
    pub(crate) fn choose(&self, previous: Option<usize>, rng: &mut Stream) -> (usize, f32) {
        let operator = match previous.and_then(|it| self.after.get(it)) {
            Some(weights) => weighted(rng, weights),
            None => rng.random_range(0..self.log_steps.len()),
        };
        (operator, self.log_steps[operator].map_or(1.0, |usual| maths::exp(usual + gaussian(rng))))
    }
}
