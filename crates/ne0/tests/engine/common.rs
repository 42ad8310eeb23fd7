//! Small tasks, and short ways to run them.

use ann_graph::{Evaluator, Goal, Score, Spec, Task, TaskError};
use ndarray::Array2;
use ne0::{Config, Evolution, Outcome, Search, Stop};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use tasks::{Dataset, Examples, Loss, Splits, Targets};

pub(crate) fn tournaments(spec: &Spec) -> Config {
    Config::adaptive_by(Search::Tournament, spec)
}

/// A task made of a closure.
pub(crate) struct Custom<F>(pub(crate) Spec, pub(crate) F);

impl<F: Fn(&mut Evaluator, u64) -> Result<f64, TaskError> + Sync> Task for Custom<F> {
    fn spec(&self) -> Spec {
        self.0
    }

    fn score(&self, network: &mut Evaluator, seed: u64) -> Result<Score, TaskError> {
        Ok((self.1)(network, seed)?.into())
    }
}

/// The squared error against `x·y` at a few points.
pub(crate) fn product_error(network: &mut Evaluator) -> f64 {
    let points = [[0.5, 1.0], [-1.0, 0.3], [2.0, -0.7], [-0.4, -1.5], [1.2, 1.1]];
    let errors = points.map(|[x, y]| f64::from(network.settle(&[x, y]).unwrap()[0] - x * y));
    errors.iter().map(|error| error * error).sum()
}

/// Three classes in rings around the origin, with a third input that means nothing.
pub(crate) fn rings() -> Dataset {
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

pub(crate) fn noisy() -> Spec {
    Spec { noisy: true, ..Spec::new(2, 1, Goal::Minimise) }
}

/// Luck of up to ±1 that differs between networks, so that a shared seed does not cancel it.
pub(crate) fn luck(error: f64, seed: u64) -> f64 {
    Pcg64Mcg::seed_from_u64(seed ^ error.to_bits()).random_range(-1.0..1.0)
}

pub(crate) fn noisy_product() -> impl Task {
    Custom(noisy(), |network: &mut Evaluator, seed| {
        let error = product_error(network);
        Ok(error + luck(error, seed))
    })
}

pub(crate) fn lasting(mut config: Config, generations: u64) -> Config {
    config.stop = Stop {
        stall: None,
        when_solved: false,
        generations: Some(generations),
        evaluations: None,
        ..config.stop
    };
    config
}

pub(crate) fn run(task: &dyn Task, config: Config, seed: u64) -> Outcome {
    Evolution::new(task.spec(), config, seed).unwrap().run(task).unwrap()
}
