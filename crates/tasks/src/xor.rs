use ann_graph::{Evaluator, Goal, Score, Spec, Task, TaskError};

use crate::Controller;

/// Exclusive or. Fitness is the mean squared error, and the task is solved when all four outputs
/// are on the right side of 0.5.
#[derive(Clone, Copy, Debug, Default)]
pub struct Xor;

const CASES: [([f32; 2], f64); 4] =
    [([0.0, 0.0], 0.0), ([0.0, 1.0], 1.0), ([1.0, 0.0], 1.0), ([1.0, 1.0], 0.0)];

impl Xor {
    /// Scores any controller.
    pub fn play(&self, network: &mut impl Controller) -> Result<Score, ann_graph::Error> {
        let mut score = Score { fitness: 0.0, solved: true };
        for (inputs, wanted) in CASES {
            let output = f64::from(network.settle(&inputs)?[0]);
            score.fitness += (output - wanted) * (output - wanted) / 4.0;
            score.solved &= if wanted == 1.0 { output > 0.5 } else { output < 0.5 };
        }
        Ok(score)
    }
}

impl Task for Xor {
    fn spec(&self) -> Spec {
        Spec { repeatable: true, ..Spec::new(2, 1, Goal::Minimise) }
    }

    fn score(&self, network: &mut Evaluator, _seed: u64) -> Result<Score, TaskError> {
        Ok(self.play(network)?)
    }
}
