//! The engine from outside: its rules, its records, and its promise that a seed fixes every bit.

mod covariance;
mod determinism;
mod guided;
mod learning;
mod noise;
mod operators;
mod own_operators;
mod rounds;
mod settings;
mod winners;

use ann_graph::{Evaluator, Goal, Score, Spec, Task, TaskError};
use ndarray::Array2;
use ne0::{Config, Evolution, Outcome, Search, Stop};
use tasks::{Dataset, Examples, Loss, Splits, Targets};

const PRESETS: [fn(&Spec) -> Config; 3] = [Config::paper, tournaments, Config::adaptive];

fn tournaments(spec: &Spec) -> Config {
    Config::adaptive_by(Search::Tournament, spec)
}

/// A task made of a closure.
struct Custom<F>(Spec, F);

impl<F: Fn(&mut Evaluator, u64) -> Result<f64, TaskError> + Sync> Task for Custom<F> {
    fn spec(&self) -> Spec {
        self.0
    }

    fn score(&self, network: &mut Evaluator, seed: u64) -> Result<Score, TaskError> {
        Ok((self.1)(network, seed)?.into())
    }
}

fn custom<F>(goal: Goal, score: F) -> Custom<F>
where
    F: Fn(&mut Evaluator, u64) -> Result<f64, TaskError> + Sync,
{
    Custom(Spec::new(2, 1, goal), score)
}

/// The squared error against `x·y` at a few points.
fn product_error(network: &mut Evaluator) -> f64 {
    let points = [[0.5, 1.0], [-1.0, 0.3], [2.0, -0.7], [-0.4, -1.5], [1.2, 1.1]];
    let errors = points.map(|[x, y]| f64::from(network.settle(&[x, y]).unwrap()[0] - x * y));
    errors.iter().map(|error| error * error).sum()
}

/// Three classes in rings around the origin, with a third input that means nothing.
fn rings() -> Dataset {
    let part = |first: usize, rows: usize| {
        let inputs = Array2::from_shape_fn((rows, 3), |(row, column)| {
            libm::sinf(((first + row) * (7 + 4 * column)) as f32) * 1.5
        });
        let ring =
            |row: ndarray::ArrayView1<f32>| ((row[0] * row[0] + row[1] * row[1]) / 1.6) as usize;
        let labels = inputs.outer_iter().map(ring).collect();
        Examples { inputs, targets: Targets::Classes { labels, count: 3 } }
    };
    let splits = Splits { training: part(0, 150), validation: part(150, 30), test: part(180, 30) };
    Dataset::new(&splits, Loss::CrossEntropy).unwrap()
}

/// What the task would declare if it had no derivatives.
fn black_box(task: &dyn Task) -> Spec {
    Spec { differentiable: false, ..task.spec() }
}

fn lasting(mut config: Config, generations: u64) -> Config {
    config.stop = Stop {
        stall: None,
        when_solved: false,
        generations: Some(generations),
        evaluations: None,
        ..config.stop
    };
    config
}

fn run(task: &dyn Task, config: Config, seed: u64) -> Outcome {
    Evolution::new(task.spec(), config, seed).unwrap().run(task).unwrap()
}
