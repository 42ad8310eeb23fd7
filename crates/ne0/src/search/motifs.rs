//! The linear filters that integrators make, for plants and for signals.

use std::f32::consts::PI;

use ann_graph::{Activation, Network, NodeId, maths};

use crate::Error;

/// Sources with their weights.
pub(super) type Sum = Vec<(NodeId, f32)>;

pub(super) fn add_node(
    network: &mut Network,
    activation: Activation,
    sum: &Sum,
) -> Result<NodeId, Error> {
    let node = network.add_node(activation)?;
    sum.iter().try_for_each(|&(from, weight)| network.add_edge(from, node, weight))?;
    Ok(node)
}

pub(super) fn times(sum: &Sum, factor: f32) -> Sum {
    sum.iter().map(|&(node, weight)| (node, weight * factor)).collect()
}

/// A first-order lag of a sum, which forgets this share in a step.
pub(super) fn lag(network: &mut Network, sum: &Sum, rate: f32) -> Result<NodeId, Error> {
    let state = add_node(network, Activation::Integrator, &times(sum, rate))?;
    if rate > 0.0 {
        network.add_edge(state, state, -rate)?;
    }
    Ok(state)
}

/// Two integrators in a loop, with these [`Poles`]. The first is a band-pass of the sum, and the
/// second a low-pass.
pub(super) fn resonator(
    network: &mut Network,
    sum: &Sum,
    angle: f32,
    decay: f32,
) -> Result<[NodeId; 2], Error> {
    let (leak, coupling) = coefficients(angle, decay);
    let first = add_node(network, Activation::Integrator, &times(sum, coupling))?;
    let second = add_node(network, Activation::Integrator, &vec![(first, coupling)])?;
    network.add_edge(first, first, leak)?;
    network.add_edge(second, first, -coupling)?;
    Ok([first, second])
}

fn coefficients(angle: f32, decay: f32) -> (f32, f32) {
    let radius = maths::exp(-decay);
    let twice_real = 2.0 * radius * libm::cosf(angle);
    (twice_real - 2.0, (1.0 - twice_real + radius * radius).max(0.0).sqrt())
}

/// A resonator's pair of poles, `exp(−decay ± i·angle)`.
pub(super) struct Poles {
    states: [NodeId; 2],
    pub(super) angle: f32,
    pub(super) decay: f32,
}

impl Poles {
    /// Those of the resonator that a node is either state of.
    pub(super) fn of(network: &Network, node: NodeId) -> Option<Self> {
        let is_twin = |&from: &NodeId| {
            from != node && network.is_state(from) && network.weight(node, from).is_some()
        };
        let twin = network.incoming(node).iter().map(|it| it.from).find(is_twin)?;
        let [first, second] = [node.min(twin), node.max(twin)];
        let leak = f64::from(network.weight(first, first).filter(|_| network.is_state(node))?);
        let product = f64::from(network.weight(first, second)? * network.weight(second, first)?);
        let radius = (1.0 + leak - product).max(1e-9).sqrt();
        let angle = libm::acos(((2.0 + leak) / (2.0 * radius)).clamp(-1.0, 1.0));
        Some(Self {
            states: [first, second],
            angle: angle as f32,
            decay: -libm::log(radius) as f32,
        })
    }

    /// Gives the resonator these poles. Its states keep their scales.
    pub(super) fn set(&self, network: &mut Network) {
        let [first, second] = self.states;
        let (leak, coupling) = coefficients(self.angle.clamp(1e-3, 0.98 * PI), self.decay);
        let pair = [(first, second), (second, first)];
        let weights = pair.map(|(from, to)| network.weight(from, to).unwrap_or(0.0));
        let factor = coupling / (weights[0] * weights[1]).abs().sqrt();
        for ((from, to), weight) in pair.into_iter().zip(weights) {
            network.reweigh(from, to, weight * factor);
        }
        network.reweigh(first, first, leak);
    }
}
