//! Derivatives against finite differences of a naive network in double precision.

use ann_graph::{Activation::*, Curvature, Error, Loss, Network, NodeId, Rows, TrainingSet};
use ndarray::Array2;
use rand::prelude::*;
use rand_pcg::Pcg64Mcg;

const INPUTS: usize = 3;
const STEP: f64 = 1e-6;

struct Case {
    network: Network,
    /// The network's edges, and one that it lacks.
    edges: Vec<(NodeId, NodeId)>,
    inputs: Array2<f32>,
    targets: Array2<f32>,
    loss: Loss,
}

impl Case {
    fn random(seed: u64, rows: usize, outputs: usize, loss: Loss) -> Self {
        let rng = &mut Pcg64Mcg::seed_from_u64(seed);
        let mut network =
            Network::new(INPUTS, outputs, *[Linear, Tanh].choose(rng).unwrap()).unwrap();
        let mut sources: Vec<NodeId> = (1..=INPUTS as u32).map(NodeId).collect();
        let mut kinds = [Linear, Sigmoid, Gaussian, Tanh, Relu, Silu, Ramp, Square];
        kinds.shuffle(rng);
        let hidden = kinds.map(|kind| network.add_node(kind).unwrap());
        // Each node reads the one before it, so that all are live. Outputs feed later outputs.
        for node in
            hidden.into_iter().chain((0..outputs).map(|it| NodeId((INPUTS + 1 + it) as u32)))
        {
            for (index, &from) in sources.iter().rev().enumerate() {
                if index == 0 || rng.random_bool(0.4) {
                    network.add_edge(from, node, rng.random_range(-1.0..1.0)).unwrap();
                }
            }
            sources.push(node);
        }
        let mut edges: Vec<_> = network.edges().iter().map(|edge| (edge.from, edge.to)).collect();
        edges.push((network.input(0), network.output(0)));
        let inputs = Array2::from_shape_fn((rows, INPUTS), |_| rng.random_range(-2.0..2.0));
        let targets =
            Array2::from_shape_fn((rows, outputs), |(row, at)| f32::from(row % outputs == at));
        Self { network, edges, inputs, targets, loss }
    }

    /// The first two thirds of the rows train, and the rest validate.
    fn set(&self) -> TrainingSet {
        let cut = self.inputs.nrows() * 2 / 3;
        let [(a, c), (b, d)] =
            [&self.inputs, &self.targets].map(|it| it.view().split_at(ndarray::Axis(0), cut));
        let [a, b, c, d] = [a, b, c, d].map(Rows::new);
        TrainingSet::new([&a, &b], [&c, &d], self.loss, (0..INPUTS).collect()).unwrap()
    }

    /// One row's outputs, with one weight moved.
    fn outputs(&self, row: usize, moved: usize, by: f64) -> Vec<f64> {
        let mut values = vec![1.0; INPUTS + 1 + self.network.nodes().len()];
        (0..INPUTS).for_each(|input| values[input] = self.inputs[[row, input]].into());
        let (outputs, hidden) = self.network.nodes().split_at(self.network.outputs());
        for node in hidden.iter().chain(outputs) {
            let (mut sum, mut distance) = (0.0, 0.0);
            for (index, &(from, to)) in
                self.edges.iter().enumerate().filter(|(_, it)| it.1 == node.id)
            {
                let weight = f64::from(self.network.weight(from, to).unwrap_or(0.0));
                let (x, weight) =
                    (values[from.0 as usize], weight + by * f64::from(index == moved));
                sum += x * weight;
                distance += (x - weight) * (x - weight);
            }
            values[node.id.0 as usize] = match node.activation {
                Identity | Linear => sum,
                Sigmoid => 1.0 / (1.0 + libm::exp(-sum)),
                Gaussian => libm::exp(-distance / 2.0),
                Tanh => libm::tanh(sum),
                Relu => sum.max(0.0),
                Integrator | Delay(_) => unreachable!("rows have no states"),
                Silu => sum / (1.0 + libm::exp(-sum)),
                Ramp => sum.clamp(-1.0, 1.0),
                Square => sum * sum,
            };
        }
        outputs.iter().map(|node| values[node.id.0 as usize]).collect()
    }

    fn loss(&self, moved: usize, by: f64) -> f64 {
        let of_row = |row| -> f64 {
            let outputs = self.outputs(row, moved, by);
            let total: f64 = outputs.iter().map(|&y| libm::exp(y)).sum();
            let term = |(&y, &target): (&f64, &f32)| match self.loss {
                Loss::SquaredError => 0.5 * (y - f64::from(target)) * (y - f64::from(target)),
                Loss::CrossEntropy => f64::from(target) * (libm::log(total) - y),
                // The targets are 0 or 1, so `t ln t` is 0.
                Loss::Poisson => libm::exp(y) - f64::from(target) * (y + 1.0),
                Loss::Quantile(level) => {
                    let (level, miss) = (f64::from(level) / 1e4, f64::from(target) - y);
                    (level * miss).max((level - 1.0) * miss)
                }
            };
            outputs.iter().zip(self.targets.row(row)).map(term).sum()
        };
        (0..self.inputs.nrows()).map(of_row).sum()
    }

    /// `JᵀHJ`, where `H` is the loss's Hessian by the outputs.
    fn gauss_newton(&self) -> Vec<f64> {
        let size = self.edges.len();
        let mut matrix = vec![0.0; size * size];
        for row in 0..self.inputs.nrows() {
            let slopes = |weight| -> Vec<f64> {
                let [up, down] = [STEP, -STEP].map(|by| self.outputs(row, weight, by));
                up.iter().zip(down).map(|(up, down)| (up - down) / (2.0 * STEP)).collect()
            };
            let jacobian: Vec<_> = (0..size).map(slopes).collect();
            let odds: Vec<f64> = self.outputs(row, 0, 0.0).into_iter().map(libm::exp).collect();
            let mean = |of: &dyn Fn(usize) -> f64| {
                (0..odds.len()).map(|k| odds[k] * of(k)).sum::<f64>() / odds.iter().sum::<f64>()
            };
            for (cell, sum) in matrix.iter_mut().enumerate() {
                let (a, b) = (&jacobian[cell / size], &jacobian[cell % size]);
                *sum += match self.loss {
                    Loss::SquaredError => a.iter().zip(b).map(|(a, b)| a * b).sum(),
                    Loss::Poisson => (0..odds.len()).map(|k| odds[k] * a[k] * b[k]).sum(),
                    _ => mean(&|k| a[k] * b[k]) - mean(&|k| a[k]) * mean(&|k| b[k]),
                };
            }
        }
        matrix
    }
}

/// The norm of the difference, as a share of the expected values' norm.
fn distance(found: &[f64], expected: &[f64]) -> f64 {
    assert_eq!(found.len(), expected.len());
    let squares: f64 = found.iter().zip(expected).map(|(a, b)| (a - b) * (a - b)).sum();
    (squares / expected.iter().map(|x| x * x).sum::<f64>()).sqrt()
}

#[test]
fn the_gradient_and_the_curvature_are_those_of_finite_differences() {
    let shapes = [
        (1, Loss::SquaredError),
        (3, Loss::SquaredError),
        (2, Loss::CrossEntropy),
        (4, Loss::CrossEntropy),
        (1, Loss::Poisson),
        (3, Loss::Poisson),
        (2, Loss::Quantile(9000)),
    ];
    for seed in 0..28 {
        let (outputs, loss) = shapes[seed % 7];
        let case = Case::random(seed as u64, [5, 200, 700][seed % 3], outputs, loss);
        let found = case
            .set()
            .all()
            .derivatives(&case.network, &case.edges, Curvature::Matrix(usize::MAX))
            .unwrap();
        // Under a quantile, a row counts as less than one.
        let rows = case.set().all().values() / case.targets.len() as f64;
        let total = |weight, by| case.loss(weight, by) * loss.quantile().map_or(1.0, |_| rows);
        let slope = |weight| (total(weight, STEP) - total(weight, -STEP)) / (2.0 * STEP);
        let gradient: Vec<f64> = (0..case.edges.len()).map(slope).collect();
        assert!(distance(&[found.loss], &[total(0, 0.0)]) < 1e-5, "{seed}");
        assert!(distance(&found.gradient, &gradient) < 1e-4, "{seed}");
        // The pinball loss has no curvature of its own.
        if loss.quantile().is_none() {
            assert!(distance(&found.curvature, &case.gauss_newton()) < 1e-4, "{seed}");
        }
    }
}

#[test]
fn estimates_of_the_curvature_are_near_the_whole() {
    for loss in [Loss::SquaredError, Loss::CrossEntropy] {
        let case = Case::random(1, 20_000, 4, loss);
        let set = case.set();
        let of = |curvature| set.all().derivatives(&case.network, &case.edges, curvature).unwrap();
        let (whole, sampled) = (of(Curvature::Matrix(usize::MAX)), of(Curvature::Matrix(5_000)));
        assert_eq!(sampled.gradient, whole.gradient);
        assert!(distance(&sampled.curvature, &whole.curvature) < 0.1);
        let diagonal: Vec<f64> =
            whole.curvature.into_iter().step_by(case.edges.len() + 1).collect();
        assert!(distance(&of(Curvature::Diagonal).curvature, &diagonal) < 0.05);
    }
}

#[test]
fn a_cycle_is_refused() {
    let Case { mut network, .. } = Case::random(1, 6, 1, Loss::SquaredError);
    network.add_edge(network.output(0), network.output(0), 0.5).unwrap();
    let set = Case::random(1, 6, 1, Loss::SquaredError).set();
    assert_eq!(set.all().derivatives(&network, &[], Curvature::None).err(), Some(Error::Cyclic));
}

#[test]
fn a_weight_counts_as_that_many_copies_of_its_row() {
    for loss in [Loss::SquaredError, Loss::CrossEntropy] {
        let Case { network, edges, inputs, targets, .. } = Case::random(3, 300, 3, loss);
        let weights = Vec::from_iter((0..300).map(|row| (row % 4) as f32));
        let copies = Vec::from_iter((0..300).flat_map(|row| vec![row; row % 4]));
        let derivatives = |rows: &[usize], weights: Option<&[f32]>| {
            let of = |rows| {
                [&inputs, &targets].map(|it| Rows::new(it.select(ndarray::Axis(0), rows).view()))
            };
            let ([inputs, mut targets], none) = (of(rows), of(&[]));
            weights.into_iter().for_each(|weights| targets.set_weights(weights).unwrap());
            let set = TrainingSet::new([&inputs, &targets], none.each_ref(), loss, vec![0, 1, 2]);
            let found =
                set.unwrap().all().derivatives(&network, &edges, Curvature::Matrix(9999)).unwrap();
            [vec![found.loss], found.gradient, found.curvature]
        };
        // Kish's factor: the sum of 0 to 3, over the sum of their squares.
        let factor = if loss == Loss::CrossEntropy { 6.0 / 14.0 } else { 1.0 };
        let weighted = derivatives(&Vec::from_iter(0..300), Some(&weights));
        for (found, expected) in weighted.into_iter().zip(derivatives(&copies, None)) {
            assert!(
                distance(&found, &Vec::from_iter(expected.iter().map(|it| it * factor))) < 1e-5
            );
        }
    }
}
