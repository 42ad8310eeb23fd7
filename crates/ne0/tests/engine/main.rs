//! The engine from outside: its rules, its records, and its promise that a seed fixes every bit.

mod common;
mod covariance;
mod determinism;
mod failures;
mod guided;
mod learning;
mod noise;
mod operators;
mod own_operators;
mod race;
mod rounds;
mod settings;
mod winners;

use ann_graph::{Evaluator, Goal, Spec, Task, TaskError};
use ne0::Config;

use self::common::*;

const PRESETS: [fn(&Spec) -> Config; 3] = [Config::paper, tournaments, Config::adaptive];

fn custom<F>(goal: Goal, score: F) -> Custom<F>
where
    F: Fn(&mut Evaluator, u64) -> Result<f64, TaskError> + Sync,
{
    Custom(Spec::new(2, 1, goal), score)
}

/// What the task would declare if it had no derivatives.
fn black_box(task: &dyn Task) -> Spec {
    Spec { differentiable: false, ..task.spec() }
}
