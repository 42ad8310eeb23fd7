//! Dead times: how long an input takes to have any effect.

use ann_graph::{Activation, Network, NodeId};
use rand::{RngExt, seq::IndexedRandom};

use super::child::Child;
use crate::{
    Error,
    random::{Stream, log_uniform},
};

/// As many steps as a delay can have, with each doubling as likely as any other.
pub(super) fn draw_delay(rng: &mut Stream) -> u8 {
    log_uniform(rng, 1.0, u8::MAX.into()) as u8
}

impl Child<'_> {
    /// Moves a delay by a few steps, or puts one between an input and all that reads it.
    pub(super) fn delay(&mut self) -> Result<bool, Error> {
        let (network, rng) = (&mut self.network, &mut *self.rng);
        let delays =
            Vec::from_iter(network.hidden().iter().filter_map(|node| match node.activation {
                Activation::Delay(steps) => Some((node.id, steps)),
                _ => None,
            }));
        if let Some(&(node, steps)) = delays.choose(rng).filter(|_| rng.random_bool(0.8)) {
            let by = 1 + (f32::from(steps) * rng.random::<f32>() * rng.random::<f32>() / 2.0) as u8;
            match if rng.random() { steps.saturating_add(by) } else { steps.saturating_sub(by) } {
                0 => bypass(network, node)?,
                steps => network.set_activation(node, Activation::Delay(steps))?,
            }
            return Ok(true);
        }
        let is_direct = |to: NodeId| delays.iter().all(|it| it.0 != to);
        let mut edges = network.edges().to_vec();
        edges
            .retain(|edge| (edge.from.0 as usize) < self.set.columns().len() && is_direct(edge.to));
        let Some(input) = edges.choose(rng).map(|edge| edge.from) else { return Ok(false) };
        let steps = draw_delay(rng).min(draw_delay(rng)).max(1);
        let node = network.add_node(Activation::Delay(steps))?;
        network.add_edge(input, node, 0.25)?;
        for edge in edges.iter().filter(|edge| edge.from == input) {
            network.remove_edge(input, edge.to)?;
            network.add_edge(node, edge.to, 4.0 * edge.weight)?;
        }
        Ok(true)
    }
}

/// Has a node's readers read its sources instead.
fn bypass(network: &mut Network, node: NodeId) -> Result<(), Error> {
    let sources = network.incoming(node).to_vec();
    let readers = Vec::from_iter(network.edges().iter().copied().filter(|edge| edge.from == node));
    network.remove_node(node)?;
    for (source, reader) in
        sources.iter().flat_map(|it| readers.iter().map(move |reader| (it, reader)))
    {
        let (from, to, weight) = (source.from, reader.to, source.weight * reader.weight);
        match network.edge_index(from, to) {
            Some(index) => network.set_weight(index, network.edges()[index].weight + weight),
            None if from == node || to == node || network.depends_on(from, to) => {}
            None => network.add_edge(from, to, weight)?,
        }
    }
    Ok(())
}
