//! Reports of made-up runs, ordinary and awkward.

use analysis::Entry;
use ann_graph::{Activation, Network, Task};
use ne0::{Config, Evolution, Generation, Operator};
use report::{Panel, Run, RunReport};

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
        let mut state = Generation::default();
        (state.generation, state.evaluations) = (generation, 50 * (generation + 1));
        (state.best, state.mean) = (best, best * (1.5 + jitter));
        (state.nodes, state.edges) = (15.0 + time.sqrt(), 36.0 + time / 50.0 + jitter);
        (state.live_nodes, state.live_edges) = (15.0 + time.sqrt() / 3.0, 36.0 + time / 90.0);
        state
    };
    let entry = |generation| Entry {
        operator: (noise(generation + seed) * 10.0) as usize,
        generation,
        gain: (noise(2 * generation) - 0.3) / generation as f64,
    };
    let mut config = Config::paper(&tasks::Xor.spec());
    config.stop.generations = Some(1);
    let mut evolution = Evolution::new(tasks::Xor.spec(), config, seed).unwrap();
    evolution.run(&tasks::Xor).unwrap();
    let (mut outcome, last) = (evolution.outcome().unwrap(), state(generations));
    (outcome.solved, outcome.fitness) = (seed == 1, last.best);
    (outcome.generations, outcome.evaluations) = (generations, last.evaluations);
    outcome.history = (0..=generations).map(state).collect();
    Run { seed, outcome, network, lineage: (1..=generations).map(entry).collect() }
}

fn report(runs: Vec<Run>) -> RunReport {
    let own = ["operator 0", "operator 1", "operator 2", "operator 3"].map(Operator::Own);
    let operators = [&own[..], &Operator::PAPER].concat();
    let (title, fitness_label) = ("Sample".into(), "Loss".into());
    RunReport { title, fitness_label, operators, runs, ..RunReport::default() }
}

pub(crate) fn all() -> Vec<(&'static str, RunReport)> {
    let mut long = report(vec![run(1, 10_000, network(4, 24))]);
    let name = AWKWARD_NAME.to_owned();
    (long.title, long.settings) = (name.clone(), format!("{name}\0"));
    long.operators[0] = Operator::Own(AWKWARD_NAME);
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
    not_finite.outcome.fitness = f64::NEG_INFINITY;
    not_finite.outcome.history.iter_mut().for_each(|state| state.mean = f64::NAN);
    not_finite.outcome.history[0].best = f64::INFINITY;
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
