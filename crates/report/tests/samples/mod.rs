//! Reports of made-up runs, ordinary and awkward.

use analysis::Entry;
use ann_graph::{Activation, Goal, Network};
use report::{Generation, Panel, Run, RunReport};

pub(crate) const AWKWARD_NAME: &str = "<b>50% \"a\" & 'b'</b>";

/// Evenly spread in 0 to 1, without a pattern that a chart would show.
fn noise(index: u64) -> f64 {
    (libm::sin(index as f64) * 43_758.545).rem_euclid(1.0)
}

fn network(hidden: usize, edges: usize) -> Network {
    let mut network = Network::new(12, 3, Activation::Linear).unwrap();
    let kinds = [Activation::Sigmoid, Activation::Gaussian, Activation::Tanh, Activation::Relu];
    for index in 0..hidden {
        network.add_node(kinds[index % 4]).unwrap();
    }
    let targets: Vec<_> = network.nodes().iter().map(|node| node.id).collect();
    let sources: Vec<_> = (0..12).map(|i| network.input(i)).chain(targets.clone()).collect();
    for draw in (1..).step_by(3) {
        if network.pruned().edges().len() >= edges {
            break;
        }
        let from = sources[(noise(draw) * sources.len() as f64) as usize];
        let to = targets[(noise(draw + 1) * targets.len() as f64) as usize];
        if network.weight(from, to).is_none() {
            network.add_edge(from, to, noise(draw + 2) as f32 - 0.5).unwrap();
        }
    }
    network
}

fn run(seed: u64, generations: u64, network: Network) -> Run {
    let state = |generation: u64| {
        let (time, jitter) = (generation as f64, noise(generation + seed));
        let best = (1.0 + seed as f64) / (1.0 + time).sqrt();
        Generation {
            generation,
            evaluations: 50 * (generation + 1),
            best,
            mean: best * (1.5 + jitter),
            nodes: 15.0 + time.sqrt(),
            edges: 36.0 + time / 50.0 + jitter,
            live_nodes: 15.0 + time.sqrt() / 3.0,
            live_edges: 36.0 + time / 90.0,
        }
    };
    let entry = |generation| Entry {
        operator: (noise(generation + seed) * 10.0) as usize,
        generation,
        gain: (noise(2 * generation) - 0.3) / generation as f64,
    };
    let odds = |generation| (generation, (0..10).map(|i| 0.3 + noise(generation + i)).collect());
    Run {
        is_finished: true,
        interval: None,
        failures: None,
        seed,
        solved: seed == 1,
        fitness: state(generations).best,
        network,
        cost: report::Cost { evaluations: state(generations).evaluations, ..Default::default() },
        operator_costs: Vec::new(),
        history: (0..=generations).map(state).collect(),
        lineage: (1..=generations).map(entry).collect(),
        odds: (0..generations).step_by(1000).map(odds).collect(),
    }
}

fn report(runs: Vec<Run>) -> RunReport {
    let operators = (0..10).map(|index| format!("operator {index}")).collect();
    RunReport::new("Sample", "Loss", Goal::Minimise, operators, runs)
}

pub(crate) fn all() -> Vec<(&'static str, RunReport)> {
    let mut long = report(vec![run(1, 10_000, network(4, 24))]);
    let name = AWKWARD_NAME.to_owned();
    (long.title, long.settings) = (name.clone(), format!("{name}\0"));
    long.operators[0] = name.clone();
    long.input_names = vec![name.clone(), "W".repeat(500)];
    long.facts = vec![(name.clone(), name.clone())];
    long.panels = vec![
        Panel::Trail {
            size: 32,
            pellets: vec![(0, 2), (0, 3), (5, 5)],
            path: (0..40).map(|step| (0, step % 32)).collect(),
        },
        Panel::Poles {
            step_seconds: 0.02,
            angles: (0..100_000)
                .map(|i| [noise(i) / 50.0, libm::sin(i as f64 / 20.0) / 9.0])
                .collect(),
        },
    ];

    let mut not_finite = run(0, 9, network(0, 3));
    not_finite.fitness = f64::NEG_INFINITY;
    not_finite.history.iter_mut().for_each(|state| state.mean = f64::NAN);
    not_finite.history[0].best = f64::INFINITY;
    not_finite.lineage[0].gain = f64::INFINITY;
    not_finite.lineage[1].gain = f64::NAN;

    let mut wide = Network::new(100, 1, Activation::Linear).unwrap();
    for input in 0..100 {
        wide.add_edge(wide.input(input), wide.output(0), noise(input as u64) as f32).unwrap();
    }
    let mut noisy = report(vec![run(0, 30, network(1, 9))]);
    (noisy.noisy, noisy.target) = (true, Some(0.001));

    vec![
        ("100-inputs", report(vec![run(0, 30, wide)])),
        ("noisy", noisy),
        ("long", long),
        ("pooled", report((0..5).map(|seed| run(seed, 300 * (seed + 1), network(1, 9))).collect())),
        ("one-generation", report(vec![run(0, 1, network(0, 36))])),
        ("empty-log-no-edges", report(vec![run(0, 0, network(0, 0))])),
        ("200-edges", report(vec![run(0, 30, network(30, 200))])),
        ("not-finite", report(vec![not_finite])),
        ("no-runs", report(vec![])),
    ]
}
