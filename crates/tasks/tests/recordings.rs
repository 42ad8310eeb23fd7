//! How a log is cut into segments.

use ann_graph::{Activation, Evaluator, Network, Task};
use ndarray::Array2;
use tasks::{Log, Recordings};

/// A segment that began in motion with empty states would blame the true model for its start.
#[test]
fn the_true_model_of_a_slow_plant_makes_almost_no_error() {
    const ROWS: usize = 40_000;
    let mut plant = Network::new(1, 1, Activation::Linear).unwrap();
    let mut source = plant.input(0);
    for _ in 0..2 {
        let lag = plant.add_node(Activation::Integrator).unwrap();
        plant.add_edge(source, lag, 0.005).unwrap();
        plant.add_edge(lag, lag, -0.005).unwrap();
        source = lag;
    }
    plant.add_edge(source, plant.output(0), 1.0).unwrap();
    let inputs =
        Array2::from_shape_fn((ROWS, 1), |(row, _)| libm::sinf(row as f32 / 400.0).signum());
    let mut evaluator = Evaluator::new(&plant);
    let targets = inputs.map(|&input| evaluator.step(&[input]).unwrap()[0]);
    let variance = f64::from(targets.map(|it| it * it).mean().unwrap());

    let recordings = Vec::from_iter(std::iter::once(0..ROWS));
    let log = Log { inputs, targets, recordings, columns: vec![0], has_feedback: false };
    let task = Recordings::new(&log, 0.2, None).unwrap();
    let error = task.score(&mut Evaluator::new(&plant), 0).unwrap().fitness;
    assert!(error < 1e-5 * variance, "{error} of {variance}");
}
