//! Evolves a network for a task of your own: is a point inside the unit circle?
//!
//! Run it with `cargo run --release -p ne0 --example own_task`.

use ann_graph::{Evaluator, Goal, Score, Spec, Task, TaskError};
use ne0::{Config, Evolution};

struct Circle;

impl Task for Circle {
    fn spec(&self) -> Spec {
        Spec::new(2, 1, Goal::Minimise)
    }

    fn score(&self, network: &mut Evaluator, _seed: u64) -> Result<Score, TaskError> {
        let mut score = Score { fitness: 0.0, solved: true };
        for point in 0..81 {
            let [x, y] = [point / 9, point % 9].map(|i| (i - 4) as f32 * 0.4);
            let inside = x * x + y * y < 1.0;
            let error = f64::from(network.settle(&[x, y])?[0] - f32::from(inside));
            score.fitness += error * error / 81.0;
            score.solved &= error.abs() < 0.5;
        }
        Ok(score)
    }
}

fn main() -> Result<(), ne0::Error> {
    let spec = Circle.spec();
    let outcome = Evolution::new(spec, Config::adaptive(&spec), 1)?.run(&Circle)?;
    println!("solved: {} after {} evaluations", outcome.solved, outcome.evaluations);
    println!("{}", outcome.network.to_dot(&["x", "y"], &["inside"]));
    Ok(())
}
