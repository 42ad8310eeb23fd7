//! The units that weights are searched in.
//!
//! A coordinate of the Gaussian is a weight as it would be if the inputs were normalised. Folding
//! the normalisation into the weights and biases gives a network that takes the inputs as they
//! come, so it needs nothing beside it, wherever it runs.

use ann_graph::{Activation, Edge, Moments, Network, Role};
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
pub(super) struct Inputs {
    pub(super) moments: Moments,
    /// How many seeds that was on.
    pub(super) seeds: u64,
}

impl Inputs {
    /// Adds what a generation's episodes saw, but for any in which an input varied far more than it
    /// usually does. One glitch of a sensor would otherwise silence it for good.
    pub(super) fn add(&mut self, episodes: &[&Moments], seeds: u64) {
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
        // The first controllers may drift far off. Scaled by that, a good one's errors would vanish.
        let mut recent = Moments::default();
        episodes.iter().for_each(|episode| recent.merge(episode));
        let is_outdated =
            |((mean, now), (_, past))| now > 0.0 && OUTDATED * libm::hypot(now, mean) < past;
        if recent.columns().zip(self.moments.columns()).any(is_outdated) {
            self.moments.fade();
        }
        for (episode, own) in episodes.iter().zip(&each) {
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

/// The map between coordinates and the weights of one structure.
pub(super) struct Normaliser(Vec<EdgeScale>);

/// The weight of an edge is `gain` times its coordinate.
#[derive(Clone, Copy)]
struct EdgeScale {
    gain: f64,
    /// The edge from the bias that makes up for the input's shift, and that shift.
    centring: Option<(usize, f64)>,
}

impl Normaliser {
    pub(super) fn new(network: &Network, inputs: &Inputs) -> Self {
        let (scalings, mut units) = (inputs.scalings(), Vec::new());
        for node in network.nodes() {
            let edges = network.incoming(node.id);
            let fan_in = edges.partition_point(|edge| edge.from < network.bias());
            let has_bias = edges.get(fan_in).is_some_and(|edge| edge.from == network.bias());
            let bias = has_bias.then_some(units.len() + fan_in);
            let plain = |gain| EdgeScale { gain, centring: None };
            let unit = |edge: &Edge| match network.role(edge.from) {
                // A Gaussian node's weights are a centre, and no factors.
                _ if node.activation == Activation::Gaussian => plain(1.0),
                Role::Input(index) => {
                    let (shift, scale) = scalings.get(index).copied().unwrap_or((0.0, 1.0));
                    let scale = if has_bias { scale } else { libm::hypot(scale, shift) };
                    let gain = (scale * (fan_in as f64).sqrt()).recip();
                    EdgeScale { gain, centring: bias.map(|bias| (bias, shift)) }
                }
                Role::Bias => plain(BIAS_GAIN),
                _ if edge.from == edge.to => plain(LOOP_GAIN),
                _ => plain(NODE_GAIN),
            };
            units.extend(edges.iter().map(unit));
        }
        Self(units)
    }

    /// Gives the network the weights that these coordinates stand for.
    pub(super) fn fold(&self, coordinates: &[f64], network: &mut Network) {
        let mut weights: Vec<f64> =
            self.0.iter().zip(coordinates).map(|(it, x)| it.gain * x).collect();
        for (index, unit) in self.0.iter().enumerate() {
            // A node's inputs come before its bias, so each weight is final by now.
            network.set_weight(index, weights[index] as f32);
            if let Some((bias, shift)) = unit.centring {
                weights[bias] -= shift * f64::from(network.edges()[index].weight);
            }
        }
    }

    /// The coordinates of the network's weights.
    pub(super) fn unfold(&self, network: &Network) -> Vec<f64> {
        let mut weights: Vec<f64> = network.edges().iter().map(|edge| edge.weight.into()).collect();
        for (index, unit) in self.0.iter().enumerate() {
            if let Some((bias, shift)) = unit.centring {
                weights[bias] += shift * weights[index];
            }
        }
        weights.iter().zip(&self.0).map(|(weight, unit)| weight / unit.gain).collect()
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
        let units = Normaliser::new(&network, &inputs);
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
            inputs.add(&[&episode(size)], 2);
        }
        assert!((1.0..=OUTDATED).contains(&inputs.scalings()[0].1), "{:?}", inputs.scalings());
    }
}
