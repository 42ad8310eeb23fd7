//! Each operator's recent record, and the probabilities and step sizes that follow from it.

use ann_graph::maths;
use serde::{Deserialize, Serialize};

use super::Stage;
use crate::{Operator, Tally, context::Context, operators::Variation};

/// The share of the evidence on probabilities, and on step sizes, that outlives a generation.
const CHOICE_MEMORY: f64 = 0.98;
const STEP_MEMORY: f64 = 0.95;
/// How much credit an operator must earn before the run's own evidence on its probability, and on
/// its step size, weighs as much as what was expected.
const TRUST_IN_CHOICE: f64 = 2.0;
const TRUST_IN_STEP: f64 = 1.0;
/// A prior may be wrong, so it changes an operator's probability or step by at most this factor.
const MAX_PRIOR_FACTOR: f64 = 2.0;

/// Each figure fades a little with every generation.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Evidence {
    cost: f64,
    credit: f64,
    step_credit: f64,
    credited_log_step: f64,
}

/// The evidence on each of the config's operators.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Learner(pub(crate) Vec<Evidence>);

impl Learner {
    pub(crate) fn new(operators: usize) -> Self {
        Self(vec![Evidence::default(); operators])
    }

    pub(crate) fn fade(&mut self) {
        for evidence in &mut self.0 {
            evidence.cost *= CHOICE_MEMORY;
            evidence.credit *= CHOICE_MEMORY;
            evidence.step_credit *= STEP_MEMORY;
            evidence.credited_log_step *= STEP_MEMORY;
        }
    }

    pub(crate) fn observe(&mut self, operator: usize, tally: Tally) {
        let evidence = &mut self.0[operator];
        evidence.cost += tally.cost();
        evidence.credit += tally.credit;
        evidence.step_credit += tally.credit;
        evidence.credited_log_step += tally.credited_log_step;
    }

    /// New networks need large steps again.
    pub(crate) fn restart(&mut self) {
        self.0.iter_mut().for_each(|it| (it.step_credit, it.credited_log_step) = (0.0, 0.0));
    }

    /// An operator's worth is its credit for each unit of cost, drawn toward what was expected of it.
    pub(super) fn probabilities(
        &self,
        stage: Option<&Stage>,
        floor: f64,
        run: &Context,
    ) -> Vec<f64> {
        let count = run.operators.len() as f64;
        let credit: f64 = self.0.iter().map(|evidence| evidence.credit).sum();
        let cost: f64 = self.0.iter().map(|evidence| evidence.cost).sum();
        let usual_cost = (cost + run.population as f64) / (credit + 1.0);
        let worths = run.operators.iter().zip(&self.0).map(|(operator, evidence)| {
            let share = stage.and_then(|stage| stage.odds.get(operator));
            let expected = share.map_or(1.0, |share| bounded(share * count));
            (evidence.credit + TRUST_IN_CHOICE * expected)
                / (evidence.cost + TRUST_IN_CHOICE * usual_cost)
        });
        let total: f64 = worths.clone().sum();
        worths.map(|worth| floor / count + (1.0 - floor) * worth / total).collect()
    }

    /// The logarithm of each operator's usual step, or `None` if it takes no step.
    pub(super) fn log_steps(
        &self,
        operators: &[Operator],
        stage: Option<&Stage>,
        Variation { step, adapt_steps, .. }: Variation,
    ) -> Vec<Option<f32>> {
        let log_step = |operator, evidence: &Evidence| {
            // Steps that are far off earn no credit and are never corrected, so meet a prior halfway.
            let prior = stage.and_then(|stage| stage.steps.get(operator));
            let factor = prior.map_or(1.0, |prior| (prior / f64::from(step)).sqrt());
            let expected = maths::ln(step * bounded(factor) as f32);
            if adapt_steps { evidence.log_step(expected) } else { expected }
        };
        let pairs = operators.iter().zip(&self.0);
        pairs.map(|(it, evidence)| it.moves_weights().then(|| log_step(it, evidence))).collect()
    }

    /// The usual size of an operator's steps that lately earned credit.
    pub(crate) fn step(&self, operator: usize, expected: f32) -> f32 {
        maths::exp(self.0[operator].log_step(maths::ln(expected)))
    }
}

impl Evidence {
    /// The mean logarithm of the steps that earned credit, drawn toward the expected one.
    fn log_step(&self, expected: f32) -> f32 {
        let sum = self.credited_log_step + TRUST_IN_STEP * f64::from(expected);
        (sum / (self.step_credit + TRUST_IN_STEP)) as f32
    }
}

fn bounded(factor: f64) -> f64 {
    factor.clamp(1.0 / MAX_PRIOR_FACTOR, MAX_PRIOR_FACTOR)
}
