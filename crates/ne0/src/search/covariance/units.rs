//! The units that weights are searched in.
//!
//! A coordinate of the Gaussian is a weight as it would be if the inputs were normalised. Folding
//! the normalisation into the weights and biases gives a network that takes the inputs as they
//! come, so it needs nothing beside it, wherever it runs.

use std::collections::BTreeMap;

use ann_graph::{Activation, Edge, MAX_STATE, Moments, Network, NodeId, Role};
use serde::{Deserialize, Serialize};

/// What one unit of a coordinate is worth on an edge from the bias, from the node itself, and from
/// another node. The edges from a node's inputs share one unit among them.
const BIAS_GAIN: f64 = 0.5;
const LOOP_GAIN: f64 = 0.25;
const NODE_GAIN: f64 = 0.8;
/// How much of an input's mean may be chance, with each seed counting as one observation.
const STANDARD_ERRORS: f64 = 3.0;

/// How many times its usual deviation marks an input as faulty in an episode.
const GLITCH: f64 = 50.0;

/// Once an input's deviation has been this many times what it is now, the past fades.
const OUTDATED: f64 = 8.0;

/// What has been seen of the inputs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Inputs {
    pub(super) moments: Moments,
    /// How many seeds that was on.
    pub(super) seeds: u64,
}

impl Inputs {
    /// Adds what a generation's episodes saw, or `only` one of them, but for any in which an input varied
    /// far more than it usually does. One glitch of a sensor would otherwise silence it for good.
    pub(super) fn add(&mut self, episodes: &[&Moments], only: Option<usize>, seeds: u64) {
        // The initial network's episode had no others to be checked against.
        if self.seeds <= 1 && episodes.iter().any(|it| it.rows() > 0) {
            self.moments = Moments::default();
        }
        let deviations = |moments: &Moments| Vec::from_iter(moments.columns().map(|(_, it)| it));
        let known = deviations(&self.moments);
        let each = Vec::from_iter(episodes.iter().map(|it| deviations(it)));
        let usual = |input: usize| {
            let mut all: Vec<f64> = each.iter().filter_map(|it| it.get(input).copied()).collect();
            all.sort_by(f64::total_cmp);
            all[all.len() / 2].max(known.get(input).copied().unwrap_or(0.0))
        };
        let usual: Vec<f64> =
            (0..each.iter().map(Vec::len).max().unwrap_or(0)).map(usual).collect();
        let taken = only.map_or(0..episodes.len(), |at| at..at + 1);
        let (episodes, each) = (&episodes[taken.clone()], &each[taken]);
        // The first controllers may drift far off. Scaled by that, a good one's errors would vanish.
        let mut recent = Moments::default();
        episodes.iter().for_each(|episode| recent.merge(episode));
        let is_outdated =
            |((mean, now), (_, past))| now > 0.0 && OUTDATED * libm::hypot(now, mean) < past;
        if recent.columns().zip(self.moments.columns()).any(is_outdated) {
            self.moments.fade();
        }
        for (episode, own) in episodes.iter().zip(each) {
            if own.iter().zip(&usual).all(|(&own, &usual)| own <= GLITCH * usual || usual == 0.0) {
                self.moments.merge(episode);
            }
        }
        self.seeds += seeds;
    }

    /// Each input's shift and scale, or none before any has been seen.
    ///
    /// Zero is often the state to be held, and the first few episodes stray from it at random. So
    /// an input is centred only as far as its mean is surely not zero.
    fn scalings(&self) -> Vec<(f64, f64)> {
        let doubt = (STANDARD_ERRORS / (self.seeds.max(1) as f64).sqrt()).min(1.0);
        let scaling = |(mean, deviation): (f64, f64)| {
            let is_constant = deviation <= 1e-7 * mean.abs();
            let shift = if is_constant { 0.0 } else { (mean.abs() - doubt * deviation).max(0.0) };
            let scale = libm::hypot(deviation, mean.abs() - shift);
            (shift.copysign(mean), if scale > 1e-6 { scale } else { 1.0 })
        };
        self.moments.columns().map(scaling).collect()
    }
}

/// The edges that have units of their own, by their ends.
pub(super) type OwnUnits = BTreeMap<(NodeId, NodeId), Unit>;

/// What a coordinate stands for. At 0 it gives the `origin`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Unit {
    /// The weight is not searched, and has no coordinate.
    Fixed,
    Shift {
        origin: f64,
        gain: f64,
    },
    /// A rate or a threshold, which is searched by its logarithm, up to `most` times its origin.
    Factor {
        origin: f64,
        most: f64,
    },
}

impl Unit {
    pub(super) fn factor(origin: f64) -> Self {
        Self::Factor { origin, most: 1e3 }
    }
}

/// All that decides what the coordinates stand for.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Units {
    pub(super) inputs: Inputs,
    pub(super) own: OwnUnits,
    /// Once memory has been grafted, those of its nodes that others may read.
    pub(super) memory: Option<Vec<NodeId>>,
    /// The size of a given network's outputs.
    pub(super) outputs: Option<f64>,
}

impl From<Inputs> for Units {
    fn from(inputs: Inputs) -> Self {
        Self { inputs, ..Self::default() }
    }
}

impl Units {
    /// The edges that have a coordinate, in its order.
    pub(super) fn searched<'a>(&self, network: &'a Network) -> impl Iterator<Item = &'a Edge> {
        network.edges().iter().filter(|it| self.own.get(&(it.from, it.to)) != Some(&Unit::Fixed))
    }
}

/// The map between coordinates and the weights of one structure.
pub(super) struct Normaliser(Vec<Coordinate>);

struct Coordinate {
    edge: usize,
    unit: Unit,
    /// The edge from the bias that makes up for the input's shift, and that shift.
    centring: Option<(usize, f64)>,
}

impl Normaliser {
    pub(super) fn new(network: &Network, units: &Units) -> Self {
        let (scalings, mut coordinates) = (units.inputs.scalings(), Vec::new());
        let (memory, mut edge) = (units.memory.as_deref().unwrap_or_default(), 0..);
        for node in network.nodes() {
            let edges = network.incoming(node.id);
            let fan_in = edges.partition_point(|edge| edge.from < network.bias());
            let bias = network.edge_index(network.bias(), node.id);
            let size = units.outputs.filter(|_| network.role(node.id) != Role::Hidden);
            for (&Edge { from, to, .. }, edge) in edges.iter().zip(&mut edge) {
                let (gain, shift) = match network.role(from) {
                    // A Gaussian node's weights are a centre, and no factors.
                    _ if node.activation == Activation::Gaussian => (1.0, None),
                    Role::Input(index) => {
                        let (shift, scale) = scalings.get(index).copied().unwrap_or((0.0, 1.0));
                        let scale = if bias.is_some() { scale } else { libm::hypot(scale, shift) };
                        ((scale * (fan_in as f64).sqrt()).recip(), Some(shift))
                    }
                    Role::Bias => (BIAS_GAIN, None),
                    _ if from == to => (LOOP_GAIN, None),
                    _ if memory.binary_search(&from).is_ok() => {
                        let range =
                            if network.is_state(from) { f64::from(MAX_STATE) / 2.0 } else { 1.0 };
                        ((range * (memory.len() as f64).sqrt()).recip(), None)
                    }
                    _ => (NODE_GAIN, None),
                };
                let (unit, centring) = match units.own.get(&(from, to)) {
                    Some(Unit::Fixed) => continue,
                    Some(&unit) => (unit, None),
                    None => {
                        let gain = gain * size.unwrap_or(1.0);
                        (Unit::Shift { origin: 0.0, gain }, bias.zip(shift))
                    }
                };
                coordinates.push(Coordinate { edge, unit, centring });
            }
        }
        Self(coordinates)
    }

    /// Gives the network the weights that these coordinates stand for.
    pub(super) fn fold(&self, coordinates: &[f64], network: &mut Network) {
        // A node's inputs come before its bias, so this is complete when that is reached.
        let mut centring = 0.0;
        for (it, &x) in self.0.iter().zip(coordinates) {
            let mut weight = match it.unit {
                Unit::Shift { origin, gain } => origin + gain * x,
                Unit::Factor { origin, most } => origin * libm::exp(x).min(most),
                Unit::Fixed => continue,
            };
            if network.edges()[it.edge].from == network.bias() {
                weight -= std::mem::take(&mut centring);
            }
            network.set_weight(it.edge, weight as f32);
            if let Some((_, shift)) = it.centring {
                centring += shift * f64::from(network.edges()[it.edge].weight);
            }
        }
    }

    /// The coordinates of the network's weights.
    pub(super) fn unfold(&self, network: &Network) -> Vec<f64> {
        let mut weights = crate::training::weights(network);
        for it in &self.0 {
            if let Some((bias, shift)) = it.centring {
                weights[bias] += shift * weights[it.edge];
            }
        }
        let coordinate = |it: &Coordinate| match it.unit {
            Unit::Shift { origin, gain } => (weights[it.edge] - origin) / gain,
            Unit::Factor { origin, .. } => libm::log((weights[it.edge] / origin).max(1e-6)),
            Unit::Fixed => 0.0,
        };
        self.0.iter().map(coordinate).collect()
    }
}

#[cfg(test)]
mod tests {
    use ann_graph::Evaluator;

    use super::*;

    #[test]
    fn a_folded_network_computes_what_its_coordinates_would_on_normalised_inputs() {
        let mut inputs = Inputs { seeds: 1 << 60, ..Inputs::default() };
        [90.0, 110.0].into_iter().for_each(|x| inputs.moments.add(&[x]));
        let mut network = Network::new(1, 1, Activation::Linear).unwrap();
        for source in [network.input(0), network.bias()] {
            network.add_edge(source, network.output(0), 0.0).unwrap();
        }
        let units = Normaliser::new(&network, &inputs.into());
        units.fold(&[3.0, 2.0], &mut network);
        // 120 lies two deviations above the mean.
        let output = Evaluator::new(&network).settle(&[120.0]).unwrap()[0];
        assert!((f64::from(output) - (3.0 * 2.0 + 2.0 * BIAS_GAIN)).abs() < 1e-4);
        let back = units.unfold(&network);
        assert!((back[0] - 3.0).abs() < 1e-5 && (back[1] - 2.0).abs() < 1e-4);
    }

    #[test]
    fn an_early_drift_does_not_set_the_scale_for_good() {
        let episode = |size: f32| {
            let mut moments = Moments::default();
            (0..100).for_each(|step| moments.add(&[if step % 2 == 0 { size } else { -size }]));
            moments
        };
        let mut inputs = Inputs::default();
        for size in [1000.0; 10].into_iter().chain([1.0; 30]) {
            inputs.add(&[&episode(size)], None, 2);
        }
        assert!((1.0..=OUTDATED).contains(&inputs.scalings()[0].1), "{:?}", inputs.scalings());
    }
}
