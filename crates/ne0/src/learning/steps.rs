//! Step sizes that follow the steps which lately paid.

use ann_graph::maths;
use serde::{Deserialize, Serialize};

use crate::{Operator, operators::Variation, records::Trial};

/// The share of an operator's record that outlives a generation.
const MEMORY: f64 = 0.95;
/// How much credit an operator must earn before its own steps weigh as much as the first one.
const TRUST: f64 = 1.0;

/// For each of the config's operators, its credit, and the logarithms of its steps times their credit.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct StepSizes(pub(crate) Vec<[f64; 2]>);

impl StepSizes {
    pub(crate) fn new(operators: usize) -> Self {
        Self(vec![[0.0; 2]; operators])
    }

    pub(crate) fn fade(&mut self) {
        self.0.iter_mut().flatten().for_each(|it| *it *= MEMORY);
    }

    /// Each generation with a gain shares out a credit of 1.
    pub(crate) fn reward(&mut self, trial: &Trial, credit: f64) {
        if credit > 0.0 {
            let [credits, logs] = &mut self.0[trial.operator];
            *credits += credit;
            *logs += credit * libm::log(trial.step.into());
        }
    }

    /// New networks need large steps again.
    pub(crate) fn restart(&mut self) {
        self.0.fill([0.0; 2]);
    }

    /// The logarithm of each operator's usual step, or `None` if it takes no step.
    pub(super) fn log_steps(&self, operators: &[Operator], of: Variation) -> Vec<Option<f32>> {
        let first = maths::ln(of.step);
        let log_step = |at| if of.adapt_steps { self.log_step(at, first) } else { first };
        let all = operators.iter().enumerate();
        all.map(|(at, it)| it.moves_weights().then(|| log_step(at))).collect()
    }

    /// The usual size of an operator's steps.
    pub(crate) fn step(&self, operator: usize, first: f32) -> f32 {
        maths::exp(self.log_step(operator, maths::ln(first)))
    }

    /// The mean logarithm of the steps that earned credit, drawn toward the first one.
    fn log_step(&self, operator: usize, first: f32) -> f32 {
        let [credits, logs] = self.0[operator];
        ((logs + TRUST * f64::from(first)) / (credits + TRUST)) as f32
    }
}
