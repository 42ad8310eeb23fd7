//! Networks that step, against a naive one in double precision and its finite differences.

use std::collections::{BTreeMap, VecDeque};

use ann_graph::{
    Activation::{self, *},
    Curvature, Evaluator, Lockstep, MAX_STATE, Network, NodeId, Rows, Segment, Segments,
    TrainingSet,
};
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use ndarray::Array2;
use rand::prelude::*;
use rand_pcg::Pcg64Mcg;

const ROWS: usize = 150;
const STEP: f64 = 1e-6;

type Weights = BTreeMap<(NodeId, NodeId), f64>;

/// Two inputs and the feedback of two outputs. Its nodes form one plain cycle, so they fire by ID.
fn network(rng: &mut Pcg64Mcg) -> Network {
    let mut network = Network::new(4, 2, Linear).unwrap();
    let mut kinds = [Gaussian, Tanh, Silu, Sigmoid, Integrator, Integrator, Delay(1), Delay(11)];
    kinds.shuffle(rng);
    for kind in kinds {
        network.add_node(kind).unwrap();
    }
    let nodes = network.nodes().to_vec();
    let ring = Vec::from_iter(nodes.iter().filter(|it| !it.activation.is_state()).map(|it| it.id));
    for to in &nodes {
        for from in (0..=nodes[nodes.len() - 1].id.0).map(NodeId) {
            let is_ring =
                ring.iter().zip(ring.iter().cycle().skip(1)).any(|it| it == (&from, &to.id));
            if from == to.id && to.activation == Integrator {
                network.add_edge(from, from, -0.4).unwrap();
            } else if is_ring || to.id == network.output(0) || rng.random_bool(0.4) {
                network.add_edge(from, to.id, rng.random_range(-0.2..0.2)).unwrap();
            }
        }
    }
    network
}

/// The errors of one segment's scored values, each with its row.
fn errors(
    network: &Network,
    weights: &Weights,
    data: &[Array2<f32>; 2],
    segment: &Segment,
) -> Vec<(usize, f64)> {
    let mut values: BTreeMap<NodeId, f64> = [(network.bias(), 1.0)].into();
    let (mut lines, mut found) = (BTreeMap::<NodeId, VecDeque<f64>>::new(), Vec::new());
    for (step, row) in segment.rows.clone().enumerate() {
        values.extend((0..2).map(|at| (network.input(at), data[0][[row, at]].into())));
        let sum = |values: &BTreeMap<NodeId, f64>, to: NodeId, activation: Activation| -> f64 {
            let terms = weights
                .iter()
                .filter(|it| it.0.1 == to)
                .map(|((from, _), w)| (values.get(from).unwrap_or(&0.0), w));
            terms.map(|(x, w)| if activation == Gaussian { (x - w) * (x - w) } else { x * w }).sum()
        };
        for node in network.nodes() {
            let s = sum(&values, node.id, node.activation);
            let value = match node.activation {
                Gaussian => libm::exp(-s / 2.0),
                Tanh => libm::tanh(s),
                Silu => s / (1.0 + libm::exp(-s)),
                Sigmoid => 1.0 / (1.0 + libm::exp(-s)),
                Linear => s,
                _ => continue,
            };
            values.insert(node.id, value);
        }
        let before = values.clone();
        for node in network.nodes() {
            let s = sum(&before, node.id, node.activation);
            match node.activation {
                Integrator => *values.entry(node.id).or_default() += s,
                Delay(steps) => {
                    let line = lines
                        .entry(node.id)
                        .or_insert_with(|| vec![0.0; usize::from(steps) - 1].into());
                    line.push_back(s);
                    values.insert(node.id, line.pop_front().unwrap());
                }
                _ => {}
            }
        }
        for at in 0..2 {
            let error = values[&network.output(at)] - f64::from(data[1][[row, at]]);
            let is_warming = step < segment.warm_up;
            values.insert(
                network.input(2 + at),
                if segment.measured.contains(&step) && !error.is_nan() { -error } else { 0.0 },
            );
            found.extend((!is_warming && !error.is_nan() && row % 7 > 0).then_some((row, error)));
        }
    }
    found
}

#[test]
fn derivatives_through_time_are_the_finite_differences() {
    for seed in 0..4 {
        let rng = &mut Pcg64Mcg::seed_from_u64(seed);
        let network = network(rng);
        let data = [0.0, 0.2].map(|missing| {
            Array2::from_shape_fn((ROWS, 2), |_| {
                if rng.random_bool(missing) { f32::NAN } else { rng.random_range(-1.0..1.0) }
            })
        });
        // More than one batch, of unequal lengths, and overlapping.
        let list = Vec::from_iter((0..18).map(|at| Segment {
            rows: 6 * at..7 * at + 27,
            warm_up: 3 + at % 4,
            measured: at % 3 / 2..2 + at % 2,
        }));
        let scored = Vec::from_iter((0..ROWS).map(|row| row % 7 > 0));
        let segments = Segments { list: &list, targets: data[1].view(), scored: &scored };
        let set = TrainingSet::of_recordings(
            data[0].view(),
            [segments, Segments { list: &[], ..segments }],
            true,
            vec![0, 1],
        )
        .unwrap();

        let mut weights = Weights::from_iter(
            network.edges().iter().map(|it| ((it.from, it.to), it.weight.into())),
        );
        let state = network.hidden().iter().find(|it| it.activation == Integrator).unwrap().id;
        for from in [network.input(0), network.input(3), network.output(1)] {
            weights.entry((from, state)).or_insert(0.0);
        }
        let scorings = |row: usize| {
            list.iter()
                .filter(|it| (it.rows.start + it.warm_up..it.rows.end).contains(&row))
                .count()
        };
        let residuals = |weights: &Weights| {
            let all = list.iter().flat_map(|segment| errors(&network, weights, &data, segment));
            Vec::from_iter(all.map(|(row, error)| error / (scorings(row) as f64).sqrt()))
        };
        let (edges, at_rest) = (Vec::from_iter(weights.keys().copied()), residuals(&weights));
        let columns = Vec::from_iter(edges.iter().map(|edge| {
            let mut moved = weights.clone();
            moved.entry(*edge).and_modify(|weight| *weight += STEP);
            Vec::from_iter(residuals(&moved).iter().zip(&at_rest).map(|(a, b)| (a - b) / STEP))
        }));
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        let is_close = |found: f64, a: &[f64], b: &[f64]| {
            (found - dot(a, b)).abs() <= 2e-4 * (dot(a, a) * dot(b, b)).sqrt() + 1e-9
        };

        let whole = set.all().derivatives(&network, &edges, Curvature::Matrix(1)).unwrap();
        let diagonal = set.all().derivatives(&network, &edges, Curvature::Diagonal).unwrap();
        assert!(is_close(2.0 * whole.loss, &at_rest, &at_rest));
        for (i, column) in columns.iter().enumerate() {
            assert!(is_close(whole.gradient[i], column, &at_rest), "seed {seed}: {:?}", edges[i]);
            assert!(is_close(diagonal.curvature[i], column, column));
            assert!(columns.iter().enumerate().all(|(j, other)| is_close(
                whole.curvature[i * edges.len() + j],
                column,
                other
            )));
        }
    }
}

#[test]
fn an_evaluator_steps_as_the_naive_network_does_and_lanes_as_it_does() {
    let rng = &mut Pcg64Mcg::seed_from_u64(9);
    let network = network(rng);
    let data = [
        Array2::from_shape_fn((ROWS, 2), |_| rng.random_range(-1.0..1.0)),
        Array2::zeros((ROWS, 2)),
    ];
    let weights =
        Weights::from_iter(network.edges().iter().map(|it| ((it.from, it.to), it.weight.into())));
    let mut expected =
        errors(&network, &weights, &data, &Segment { rows: 0..ROWS, warm_up: 0, measured: 0..0 })
            .into_iter();
    let (mut evaluator, mut others) = (Evaluator::new(&network), [Evaluator::new(&network)]);
    dispatch!(Level::new(), simd => {
        let mut lanes = Lockstep::take(simd, &mut &mut others[..]).unwrap();
        for row in 0..ROWS {
            let inputs = [data[0][[row, 0]], data[0][[row, 1]], 0.0, 0.0];
            let beside = lanes.step(&inputs.map(|it| f32x16::splat(simd, it))).unwrap();
            for (&output, lanes) in evaluator.step(&inputs).unwrap().iter().zip(beside) {
                assert_eq!(output, lanes[0]);
                assert!(row % 7 == 0 || (f64::from(output) - expected.next().unwrap().1).abs() < 1e-5);
            }
        }
    });
    // Without time, states are 0.
    let rows = Rows::new(Array2::from_elem((1, 4), 0.5).view());
    let of_rows = evaluator.rows(&rows).unwrap().to_array();
    assert_eq!(evaluator.settle(&[0.5; 4]).unwrap(), of_rows.as_slice().unwrap());
}

#[test]
fn an_unstable_loop_saturates() {
    let mut network = Network::new(1, 1, Linear).unwrap();
    let state = network.add_node(Integrator).unwrap();
    for (from, to) in [(network.input(0), state), (state, state), (state, network.output(0))] {
        network.add_edge(from, to, 1.0).unwrap();
    }
    assert!(!network.is_cyclic() && network.set_activation(network.output(0), Integrator).is_err());
    let mut evaluator = Evaluator::new(&network);
    let outputs = [0; 7].map(|_| evaluator.step(&[1.0]).unwrap()[0]);
    assert_eq!(outputs, [0.0, 1.0, 3.0, 7.0, MAX_STATE, MAX_STATE, MAX_STATE]);
}
