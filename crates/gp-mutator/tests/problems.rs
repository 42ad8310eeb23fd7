//! The problems against plain formulas in `f64`.

use std::array;

use gp_mutator::{Benchmark, LANES, Lanes, NetworkFit, Problem};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

fn plain_network_error(weights: &[f64], delays: usize, examples: &[(f32, f32)]) -> f64 {
    let (mut outputs, mut total) = (vec![0.0; delays], 0.0);
    for &(input, target) in examples {
        let mut inputs = vec![1.0, f64::from(input)];
        inputs.extend(outputs.iter().rev().take(delays));
        let node = |node: &[f64]| {
            let sum: f64 = node[1..].iter().zip(&inputs).map(|(w, x)| w * x).sum();
            node[0] / (1.0 + libm::exp(-sum))
        };
        let output = weights[0] + weights[1..].chunks(3 + delays).map(node).sum::<f64>();
        total += libm::pow(output - f64::from(target), 2.0);
        outputs.push(output);
    }
    total / examples.len() as f64
}

fn assert_matches_plain_network(problem: &dyn Problem, delays: usize, examples: &[(f32, f32)]) {
    let mut rng = Pcg32::seed_from_u64(1);
    let mut row = |_| Lanes(array::from_fn(|_| rng.random_range(-2.0..2.0)));
    let weights: Vec<_> = (0..problem.weights()).map(&mut row).collect();
    for (lane, &error) in problem.errors(&weights).iter().enumerate() {
        let own: Vec<_> = weights.iter().map(|row| f64::from(row[lane])).collect();
        let expected = plain_network_error(&own, delays, examples);
        assert!((f64::from(error) / expected - 1.0).abs() < 1e-3, "{error} for {expected}");
    }
}

#[test]
fn networks_match_a_plain_implementation() {
    let examples = [(0.1, 0.9), (0.9, 0.4), (0.4, -0.7), (-0.7, 0.2), (0.2, 0.0)];
    assert_matches_plain_network(&NetworkFit::<1>::new(examples), 1, &examples);
    assert_matches_plain_network(&NetworkFit::<2>::new(examples), 2, &examples);
    let cubic =
        array::from_fn::<_, 21, _>(|i| i as f32 / 10.0 - 1.0).map(|x| (x, 2.0 * x * x * x + 1.0));
    assert_matches_plain_network(&*Benchmark::Cubic.problem(), 0, &cubic);
}

#[test]
fn standard_functions_have_their_textbook_values() {
    // Ackley's: 20 − 20·exp(−0.1) + e − 1/e. Rosenbrock's: 9·(100·(1.5 − 2.25)² + 0.25).
    for (benchmark, half_a_step_away) in [
        (Benchmark::Sphere, 2.5),
        (Benchmark::Rastrigin, 202.5),
        (Benchmark::Ackley, 4.253_654),
        (Benchmark::Rosenbrock, 508.5),
    ] {
        for (offset, expected) in [(0.0, 0.0), (0.5, half_a_step_away)] {
            let point: Vec<_> =
                (0..10).map(|i| Lanes([0.6 * i as f32 - 2.7 + offset; LANES])).collect();
            let height = benchmark.problem().errors(&point)[0];
            assert!((height - expected).abs() < 1e-3, "{benchmark}: {height}");
        }
    }
}
