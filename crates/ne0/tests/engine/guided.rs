//! The guided search on data sets whose right answer is known.

use ann_graph::{Evaluator, Network, Task};
use ndarray::{Array2, ArrayView1, Axis};
use ne0::{Config, Error, Evolution, Operator::*, Outcome, StopReason};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use tasks::{Dataset, Examples, Loss, Splits, Targets};

use crate::{guided, lasting, rings, run};

/// Uniform inputs of variance 1, and a target that may use a further such number as noise.
fn table(rows: usize, columns: usize, target: impl Fn(ArrayView1<f32>, f32) -> f32) -> Dataset {
    let mut rng = Pcg64::seed_from_u64(1);
    let mut draw = || rng.random_range(-1.732..1.732);
    let mut part = |rows: usize| {
        let inputs = Array2::from_shape_simple_fn((rows, columns), &mut draw);
        let targets = inputs.map_axis(Axis(1), |row| target(row, draw())).insert_axis(Axis(1));
        Examples { inputs, targets: Targets::Numbers(targets) }
    };
    let splits = Splits { training: part(rows), validation: part(rows / 4), test: part(500) };
    Dataset::new(&splits, Loss::SquaredError).unwrap()
}

fn by_default(data: &Dataset) -> Outcome {
    run(data, Config::adaptive(&data.spec()), 100)
}

fn inputs_read(network: &Network) -> Vec<u32> {
    let sources = network.edges().iter().map(|edge| edge.from).filter(|&it| it < network.bias());
    std::collections::BTreeSet::from_iter(sources.map(|it| it.0)).into_iter().collect()
}

/// The root of the mean squared miss at some points that no table holds.
fn miss(network: &Network, truth: impl Fn(ArrayView1<f32>) -> f32) -> f32 {
    let mut rng = Pcg64::seed_from_u64(2);
    let points =
        Array2::from_shape_simple_fn((200, network.inputs()), || rng.random_range(-1.5..1.5));
    let mut evaluator = Evaluator::new(network);
    let misses = points.map_axis(Axis(1), |row| {
        evaluator.settle(row.as_slice().unwrap()).unwrap()[0] - truth(row)
    });
    (misses.dot(&misses) / 200.0).sqrt()
}

#[test]
fn a_linear_target_among_idle_columns_gives_its_own_weights() {
    let data = table(400, 30, |x, noise| 0.8 * x[3] - 0.5 * x[17] + 0.05 * noise);
    let network = by_default(&data).network;
    assert_eq!((inputs_read(&network), network.hidden().len()), (vec![3, 17], 0));
    let weight = |input| network.weight(network.input(input), network.output(0)).unwrap();
    assert!((weight(3) - 0.8).abs() < 0.01 && (weight(17) + 0.5).abs() < 0.01);
}

#[test]
fn pure_noise_gives_next_to_no_edges() {
    for (rows, columns) in [(60, 100), (1000, 10)] {
        let outcome = by_default(&table(rows, columns, |_, noise| noise));
        assert!(outcome.network.edges().len() <= 2, "{}", outcome.network.edges().len());
        assert_eq!(outcome.stopped, Some(StopReason::Stalled));
    }
}

#[test]
fn a_product_is_grown_and_the_front_leads_up_to_it() {
    let truth = |x: ArrayView1<f32>| x[0] * x[1];
    let outcome = by_default(&table(400, 4, |x, noise| truth(x) + 0.1 * noise));
    assert!(miss(&outcome.network, truth) < 0.05);
    let front: Vec<&Network> = outcome.front.iter().map(|member| &member.network).collect();
    assert!(front.len() > 2 && front.is_sorted_by(|a, b| a.edges().len() < b.edges().len()));
    assert_eq!(*front[front.len() - 1], outcome.network);
    assert!(outcome.gradients > 0 && outcome.lineage.iter().any(|entry| entry.operator == Grow));
}

#[test]
fn limits_hold_for_the_whole_front_and_keep_what_matters_most() {
    let data = table(300, 6, |x, noise| 0.3 * x[0] + x[4] + 0.5 * x[1] * x[2] + 0.1 * noise);
    for (max_edges, max_inputs) in [(1, None), (2, None), (9, None), (100, Some(1)), (7, Some(3))] {
        let mut config = Config::adaptive(&data.spec());
        config.max_edges = max_edges;
        guided(&mut config).max_inputs = max_inputs;
        let outcome = run(&data, config, 100);
        for member in &outcome.front {
            assert!(member.network.edges().len() <= max_edges);
            assert!(inputs_read(&member.network).len() <= max_inputs.unwrap_or(6));
        }
        assert!(inputs_read(&outcome.network).contains(&4));
    }
}

#[test]
fn more_weights_than_a_matrix_holds_are_trained_too() {
    let truth = |x: ArrayView1<f32>| (x.sum() - 2.0 * x[0]) / 26.0;
    let data = table(1500, 700, |x, _| truth(x));
    let outcome = run(&data, lasting(Config::adaptive(&data.spec()), 4), 100);
    assert!(miss(&outcome.network, truth) < 0.02);
}

#[test]
fn the_reported_fitness_is_that_of_the_refitted_winner() {
    let data = rings();
    let outcome = by_default(&data);
    for member in &outcome.front {
        let score = data.score(&mut Evaluator::new(&member.network), 0).unwrap();
        assert_eq!(score.fitness, member.fitness);
    }
    let winner = &mut Evaluator::new(&outcome.network);
    assert_eq!(data.score(winner, 0).unwrap().fitness, outcome.fitness);
    assert!(data.test_error(winner).unwrap().unwrap() < 15.0);
}

#[test]
fn ask_says_how_to_do_without_derivatives() {
    let spec = rings().spec();
    let error = Evolution::new(spec, Config::adaptive(&spec), 1).unwrap().ask().unwrap_err();
    assert!(matches!(error, Error::Setting { name: "search", .. }));
    assert!(error.to_string().contains("differentiable"));
}

#[test]
fn outliers_are_not_learned_by_heart() {
    // Uniform noise through a tangent is Cauchy noise.
    let data = table(350, 6, |x, noise| 0.3 * x[0] + 0.1 * libm::tanf(0.9069 * noise));
    assert_eq!(by_default(&data).network.hidden().len(), 0);
}

#[test]
fn a_product_is_learned_though_it_gives_a_line_heavy_tails() {
    let data = table(600, 3, |x, noise| x[0] * x[0] * x[0] * x[1] * x[2] + 0.01 * noise);
    assert!(by_default(&data).network.hidden().len() > 2);
}

#[test]
fn any_limit_on_rows_above_the_tables_changes_nothing() {
    let data = table(200, 2, |x, noise| x[0] * x[1] + 0.1 * noise);
    let mut config = Config::adaptive(&data.spec());
    guided(&mut config).training.rows = usize::MAX;
    assert_eq!(run(&data, config, 100).network, by_default(&data).network);
}

#[test]
fn a_limit_is_met_where_every_edge_is_vital() {
    let data = table(300, 3, |x, noise| 0.3 + 0.2 * x[0] + 0.01 * noise);
    let mut config = Config::adaptive(&data.spec());
    (config.output_activation, config.max_edges) = (ann_graph::Activation::Ramp, 1);
    assert!(run(&data, config, 100).network.edges().len() <= 1);
}

#[test]
fn no_edge_starts_at_a_bias_that_is_turned_off() {
    let data = table(300, 3, |x, noise| f32::from(x[0] > 0.7) + 0.01 * noise);
    let mut config = Config::adaptive(&data.spec());
    config.bias = false;
    for member in run(&data, config, 100).front {
        assert!(member.network.edges().iter().all(|edge| edge.from != member.network.bias()));
    }
}
