//! The odds and step sizes that hold for one generation.

use ann_graph::maths;
use rand::RngExt;

use super::{Learner, Stage};
use crate::{
    Choice, Config,
    random::{Stream, bell, weighted},
};

#[derive(Default)]
pub(crate) struct Policy {
    /// One row of odds, or for Algorithm 2 a row for each previous operator. Empty if they are equal.
    odds: Vec<f64>,
    /// The logarithm of each operator's usual step, or `None` if it takes no step.
    log_steps: Vec<Option<f32>>,
    by_previous: bool,
}

impl Policy {
    /// Brings the policy up to date for a population that was founded `age` generations ago.
    pub(crate) fn revise(&mut self, config: &Config, learner: &Learner, age: u64) {
        let mut stage = None;
        self.odds.clear();
        self.by_previous = matches!(config.choice, Choice::Transitions { .. });
        match &config.choice {
            Choice::Uniform => {}
            // Algorithm 2 adds 0.1, so that an operator that has never succeeded is still tried.
            Choice::Transitions { matrix } => {
                self.odds.extend(matrix.iter().flatten().map(|cell| cell.max(0.0) + 0.1));
            }
            Choice::Learned { floor, prior } => {
                stage = prior.as_ref().and_then(|prior| prior.stage_at(age));
                self.learn_odds(config, learner, stage, *floor);
            }
        }
        self.log_steps.clear();
        self.log_steps.extend(config.operators.iter().zip(&learner.evidence).map(
            |(operator, evidence)| {
                operator.moves_weights().then(|| {
                    let default = 1.0_f64
                        * if *operator == crate::Operator::Follow {
                            1.0_f64
                        } else if *operator == crate::Operator::Scale {
                            0.5_f64
                        } else {
                            f64::from(config.weight_range)
                        };
                    let expected = stage
                        .and_then(|stage| stage.steps.get(operator).copied())
                        .unwrap_or(default);
                    let expected = f64::from(maths::ln(expected as f32));
                    if !config.adapt_steps {
                        return expected as f32;
                    }
                    let trust = 1.0_f64;
                    ((evidence.credited_log_step + trust * expected)
                        / (evidence.step_credit + trust)) as f32
                })
            },
        ));
    }

    /// An operator's worth is its credit for each evaluation. The prior counts as so many
    /// evaluations of its own, and the run's evidence soon outweighs them.
    fn learn_odds(
        &mut self,
        config: &Config,
        learner: &Learner,
        stage: Option<&Stage>,
        floor: f64,
    ) {
        let count = config.operators.len() as f64;
        let credit: f64 = learner.evidence.iter().map(|evidence| evidence.credit).sum();
        let evaluations: f64 = learner.evidence.iter().map(|evidence| evidence.evaluations).sum();
        let usual_worth = (credit + 1.0) / (evaluations + config.population as f64);
        let trust = 2.0_f64 / usual_worth;
        self.odds.extend(config.operators.iter().zip(&learner.evidence).map(
            |(operator, evidence)| {
                let expected = stage
                    .and_then(|stage| stage.odds.get(operator))
                    .map_or(1.0, |odds| odds * count);
                libm::pow(
                    (evidence.credit + trust * expected * usual_worth)
                        / (evidence.evaluations + trust)
                        + 1e-12,
                    1.0_f64,
                )
            },
        ));
        let total: f64 = self.odds.iter().sum();
        self.odds.iter_mut().for_each(|odds| *odds = floor / count + (1.0 - floor) * *odds / total);
    }

    /// The learned odds, if there are any.
    pub(crate) fn learned_odds(&self) -> Vec<f32> {
        self.odds.iter().filter(|_| !self.by_previous).map(|&odds| odds as f32).collect()
    }

    /// The index of the next operator, and the size of its step.
    pub(crate) fn choose(&self, previous: Option<usize>, rng: &mut Stream) -> (usize, f32) {
        let count = self.log_steps.len();
        let row = if self.by_previous { previous } else { Some(0) };
        let operator = match row.and_then(|row| self.odds.get(row * count..(row + 1) * count)) {
            Some(odds) => weighted(rng, odds),
            None => rng.random_range(0..count),
        };
        let step = self.log_steps[operator]
            .map_or(1.0, |usual| maths::exp(usual + 1.0_f64 as f32 * bell(rng)));
        (operator, step)
    }
}
