//! The evaluators against a naive one, on heavily edited networks.

use std::collections::{BTreeMap, BTreeSet};

use ann_graph::{
    Activation, Activation::*, Evaluator, Lockstep, Loss, Network, NodeId, Rows, maths,
};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use ndarray::Array2;
use rand::prelude::*;
use rand_pcg::Pcg64Mcg;

const INPUTS: usize = 3;

/// Follows the definition word for word, with reachability sets in place of a component search.
struct Naive<'a> {
    network: &'a Network,
    values: BTreeMap<NodeId, f32>,
}

impl Naive<'_> {
    fn upstream(&self, id: NodeId) -> BTreeSet<NodeId> {
        let mut found = BTreeSet::new();
        let mut waiting = vec![id];
        while let Some(node) = waiting.pop() {
            let edges = self.network.edges().iter().filter(|edge| edge.to == node);
            waiting.extend(edges.map(|edge| edge.from).filter(|&from| found.insert(from)));
        }
        found
    }

    fn run(&mut self, inputs: &[f32], sweeps: usize) -> Vec<f32> {
        let network = self.network;
        self.values.extend((0..).map(NodeId).zip(inputs.iter().copied().chain([1.0])));
        // A component has more ancestors than any that feeds it, counting its own nodes.
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for node in network.nodes() {
            let mut closure = self.upstream(node.id);
            closure.insert(node.id);
            groups.entry((closure.len(), closure)).or_default().push(*node);
        }
        for nodes in groups.values() {
            for node in nodes.iter().cycle().take(sweeps * nodes.len()) {
                self.values.insert(node.id, self.fire(node.id, node.activation));
            }
        }
        (0..network.outputs()).map(|index| self.values[&network.output(index)]).collect()
    }

    fn fire(&self, id: NodeId, activation: Activation) -> f32 {
        let mut edges: Vec<_> = self.network.edges().iter().filter(|edge| edge.to == id).collect();
        edges.sort_by_key(|edge| edge.from);
        let (mut sum, mut distance) = (0.0_f32, 0.0);
        for edge in &edges {
            let x = self.values.get(&edge.from).copied().unwrap_or(0.0);
            sum += x * edge.weight;
            distance += (x - edge.weight) * (x - edge.weight);
        }
        match activation {
            _ if edges.is_empty() => 0.0,
            Identity | Linear => sum.clamp(-1e12, 1e12),
            Relu => sum.clamp(0.0, 1e12),
            Ramp => sum.clamp(-1.0, 1.0),
            Square => (sum * sum).min(1e12),
            Integrator | Delay(_) => unreachable!("these networks have no states"),
            Sigmoid => maths::sigmoid(sum),
            Gaussian => maths::exp(-distance / 2.0),
            Tanh => maths::tanh(sum),
            Silu => (sum * maths::sigmoid(sum)).clamp(-1e12, 1e12),
        }
    }
}

fn edit(network: &mut Network, rng: &mut Pcg64Mcg) {
    let activation =
        *[Linear, Sigmoid, Gaussian, Tanh, Relu, Silu, Ramp, Square].choose(rng).unwrap();
    let node = network.nodes().choose(rng).unwrap().id;
    let from = NodeId(rng.random_range(0..=network.nodes().last().unwrap().id.0));
    let weight = rng.random_range(-2.0..2.0);
    // Edits that are refused must leave the network whole, so their errors are of no interest.
    let _ = match rng.random_range(0..12) {
        0 | 1 => network.add_node(activation).map(drop),
        2 => network.remove_node(node),
        3 => network.set_activation(node, activation),
        4 | 5 => network.remove_edge(from, node),
        6 => {
            network.set_weight(rng.random_range(0..=network.edges().len()), weight);
            Ok(())
        }
        _ => network.add_edge(from, node, weight),
    };
}

fn random_network(seed: u64) -> (Network, Pcg64Mcg) {
    let mut rng = Pcg64Mcg::seed_from_u64(seed);
    let mut network = Network::new(INPUTS, 2, Sigmoid).unwrap();
    (0..seed % 150).for_each(|_| edit(&mut network, &mut rng));
    (network, rng)
}

fn random_rows(count: usize, rng: &mut Pcg64Mcg) -> Array2<f32> {
    Array2::from_shape_simple_fn((count, INPUTS), || rng.random_range(-3.0..3.0))
}

#[test]
fn settle_step_and_pruning_match_the_naive_evaluator() {
    for seed in 0..450 {
        let (network, mut rng) = random_network(seed);
        let (mut settling, mut stepping) = (Evaluator::new(&network), Evaluator::new(&network));
        let mut pruned = Evaluator::new(&network.pruned());
        assert_eq!(settling.size(), network.pruned().size());
        let mut remembering = Naive { network: &network, values: BTreeMap::new() };
        for row in random_rows(4, &mut rng).rows() {
            let row = row.as_slice().unwrap();
            let settled = Naive { network: &network, values: BTreeMap::new() }.run(row, 3);
            assert_eq!(settling.settle(row).unwrap(), settled, "seed {seed}");
            assert_eq!(pruned.settle(row).unwrap(), settled, "seed {seed}");
            assert_eq!(stepping.step(row).unwrap(), remembering.run(row, 1), "seed {seed}");
        }
    }
}

#[test]
fn each_lane_of_a_lockstep_has_the_bits_of_the_naive_evaluator() {
    for seed in 0..120 {
        let (first, mut rng) = random_network(seed);
        let mut networks = vec![first; 1 + seed as usize % 20];
        for network in &mut networks {
            (0..network.edges().len())
                .for_each(|at| network.set_weight(at, rng.random_range(-2.0..2.0)));
        }
        networks.push(Network::new(INPUTS, 7, Linear).unwrap());
        let mut evaluators = Vec::from_iter(networks.iter().map(Evaluator::new));
        let steps = seed % 2 == 0;
        dispatch!(Level::new(), simd => {
            let mut lockstep = Lockstep::take(simd, &mut &mut evaluators[..]).unwrap();
            assert_eq!(lockstep.count(), (networks.len() - 1).min(16));
            let lanes = networks.iter().take(lockstep.count());
            let mut naive = Vec::from_iter(lanes.map(|network| Naive { network, values: BTreeMap::new() }));
            for _ in 0..3 {
                let rows = random_rows(16, &mut rng);
                let inputs = [0, 1, 2].map(|input| f32x16::from_fn(simd, |lane| rows[[lane, input]]));
                let outputs = if steps { lockstep.step(&inputs) } else { lockstep.settle(&inputs) };
                for (lane, naive) in naive.iter_mut().enumerate() {
                    naive.values.retain(|_, _| steps);
                    let wanted = naive.run(rows.row(lane).as_slice().unwrap(), if steps { 1 } else { 3 });
                    let found = outputs.as_ref().unwrap().iter().map(|it| it[lane]);
                    assert_eq!(Vec::from_iter(found), wanted, "seed {seed}");
                }
            }
        });
    }
}

#[test]
fn a_lane_watches_its_inputs_until_it_is_finished() {
    let network = Network::new(1, 1, Linear).unwrap();
    let mut evaluators = [(); 2].map(|()| Evaluator::new(&network));
    evaluators.iter_mut().for_each(Evaluator::watch_inputs);
    dispatch!(Level::new(), simd => {
        let mut lockstep = Lockstep::take(simd, &mut &mut evaluators[..]).unwrap();
        lockstep.step(&[f32x16::splat(simd, 1.0)]).unwrap();
        lockstep.finish(0);
        lockstep.step(&[f32x16::splat(simd, 3.0)]).unwrap();
    });
    let means = evaluators.map(|mut it| it.take_inputs().moments().columns().next().unwrap().0);
    assert_eq!(means, [1.0, 2.0]);
}

#[test]
fn a_child_scored_from_its_parent_has_the_bits_of_a_full_evaluation() {
    for seed in 0..60 {
        let (mut network, mut rng) = random_network(seed);
        let tables = [
            random_rows(if seed % 10 == 0 { 650 } else { 130 }, &mut rng),
            random_rows(5, &mut rng),
        ];
        let rows = tables.each_ref().map(|table| Rows::new(table.view()));
        let (mut parent, mut child) = (Evaluator::new(&network), Evaluator::default());
        for _ in 0..100 {
            let before = network.pruned();
            child.clone_from(&parent);
            let mut changed = false;
            for _ in 0..rng.random_range(1..4) {
                edit(&mut network, &mut rng);
                changed |= rng.random_bool(0.5) && child.update(&network);
            }
            changed |= child.update(&network);
            assert!(changed || before.edges() == network.pruned().edges());

            let which = usize::from(rng.random_bool(0.05));
            let outputs = child.rows(&rows[which]).unwrap().to_array();
            let mut fresh = Evaluator::new(&network);
            for (inputs, outputs) in tables[which].rows().into_iter().zip(outputs.rows()) {
                let expected = fresh.settle(inputs.as_slice().unwrap()).unwrap();
                assert!(
                    outputs.iter().map(|x| x.to_bits()).eq(expected.iter().map(|x| x.to_bits()))
                );
            }
            std::mem::swap(&mut parent, &mut child);
        }
    }
}

#[test]
fn losses_match_their_definitions() {
    for seed in 20..40 {
        let (network, mut rng) = random_network(seed);
        let inputs = Rows::new(random_rows(200, &mut rng).view());
        let targets = Array2::from_shape_fn((200, 2), |(row, class)| f32::from(row % 2 == class));
        let mut evaluator = Evaluator::new(&network);
        let outputs = evaluator.rows(&inputs).unwrap();
        let values = outputs.to_array().mapv(f64::from);
        let squared = (&values - targets.mapv(f64::from)).mapv(|e| e * e).mean().unwrap();
        let entropy = (0..200).map(|row| {
            libm::log1p(libm::exp(values[[row, 1 - row % 2]] - values[[row, row % 2]])) / 200.0
        });
        let targets = Rows::new(targets.view());
        assert!((outputs.loss(Loss::SquaredError, &targets).unwrap() / squared - 1.0).abs() < 1e-5);
        assert!(
            (outputs.loss(Loss::CrossEntropy, &targets).unwrap() / entropy.sum::<f64>() - 1.0)
                .abs()
                < 1e-5
        );
    }
}

#[test]
fn extreme_inputs_and_long_recurrence_stay_finite() {
    let extremes = [f32::MAX, f32::NEG_INFINITY, f32::NAN, 0.0, -1e30, f32::MIN_POSITIVE, 1.0];
    for seed in [100, 125, 149] {
        let (mut network, _) = random_network(seed);
        for index in 0..network.edges().len() {
            network.set_weight(index, network.edges()[index].weight * 1e30);
        }
        let mut evaluator = Evaluator::new(&network);
        for step in 0..100_000 {
            let inputs = [0, 2, 3].map(|shift| extremes[(step + shift) % extremes.len()]);
            assert!(evaluator.step(&inputs).unwrap().iter().all(|value| value.is_finite()));
        }
    }
}

#[test]
fn a_chain_of_a_hundred_thousand_nodes_needs_no_deep_stack() {
    let mut network = Network::new(1, 1, Linear).unwrap();
    let mut last = network.input(0);
    for _ in 0..100_000 {
        let node = network.add_node(Linear).unwrap();
        network.add_edge(last, node, 1.0).unwrap();
        last = node;
    }
    network.add_edge(last, network.output(0), 2.0).unwrap();
    assert_eq!(Evaluator::new(&network).settle(&[4.0]).unwrap(), [8.0]);
}

#[test]
fn edited_networks_pass_the_checks_on_loading() {
    for seed in 0..150 {
        let (network, _) = random_network(seed);
        let text = serde_json::to_string(&network).unwrap();
        assert_eq!(serde_json::from_str::<Network>(&text).unwrap(), network);
    }
}
