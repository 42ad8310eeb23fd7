//! Adding the nodes that best explain what is left of the error.

use ann_graph::{Activation, Activations, Network, NodeId, Role, maths};
use rand::{RngExt, seq::IndexedRandom};

use super::{child::Child, wire::add_edges};
use crate::{
    Error,
    random::{gaussian, weighted},
    training::{Directions, is_monotone},
};

/// The random nodes that are drawn, and the most outputs that each is tried on.
const CANDIDATES: usize = 8;
pub(super) const TRIED_OUTPUTS: usize = 16;
/// The most sources of a random node, and of one that follows another.
const MAX_SOURCES: usize = 4;
const MAX_FOLLOWED_SOURCES: usize = 12;
/// The share of nodes that look in the same direction as one that is there, and bend elsewhere.
const PARALLEL_SHARE: f64 = 0.4;
/// The share of the others that may read hidden nodes.
const DEEP_SHARE: f64 = 0.4;
/// How many nodes the setting for sharp ones counts for.
const PRIOR_NODES: f64 = 2.0;
/// The median deviation of a new node's sum over the rows, and the spread of its logarithm.
const SHARPNESS: f32 = 1.6;
const SHARPNESS_SPREAD: f32 = 0.6;
/// The same on recordings, where friction and end stops call for sharper nodes.
const TIMED_CANDIDATES: usize = 16;
const TIMED_DEEP_SHARE: f64 = 0.15;
const TIMED_SHARPNESS_SPREAD: f32 = 1.0;
/// The share of the nodes there that may read many signals, and not just one or two.
const MIXTURE_SHARE: f64 = 0.3;

impl Child<'_> {
    pub(super) fn grow(&mut self, sharp_share: f64) -> Result<bool, Error> {
        let activations =
            self.trainer.activations(&self.network, self.rng.random::<u32>() as usize)?;
        let (mut probe, mut candidates) = (self.network.clone(), Vec::new());
        let outputs = self.outputs();
        if self.set.is_timed() {
            let mut parts = Vec::new();
            for _ in 0..TIMED_CANDIDATES {
                let Some(node) = self.draw_node(&mut probe, &activations)? else { continue };
                probe.add_edge(node, outputs[0], 0.0)?;
                parts.push(vec![node]);
            }
            return self.adopt(probe, &parts);
        }
        // A threshold is an edge from the bias.
        let is_sharp = self.space.bias && self.draws_sharp_nodes(sharp_share);
        let mut nodes = if is_sharp { self.draw_sharp_nodes(&mut probe)? } else { Vec::new() };
        for _ in 0..if is_sharp { CANDIDATES / 4 } else { CANDIDATES } {
            nodes.extend(self.draw_node(&mut probe, &activations)?);
        }
        for &node in &nodes {
            // This edge makes it live, so that it is computed.
            probe.add_edge(node, outputs[0], 0.0)?;
            candidates
                .extend(outputs.sample(self.rng, TRIED_OUTPUTS).map(|&output| (node, output)));
        }
        Directions::new(&probe, self.set).project(&mut probe);
        let most = 5 + self.network.edges().len() / 40 + outputs.len() / 3;
        let count = self.rng.random_range(1..=most);
        let chosen = self.most_promising(&probe, candidates, count)?;
        nodes.iter().try_for_each(|&node| probe.remove_edge(node, outputs[0]))?;
        let grown = add_edges(&mut probe, &chosen);
        self.network = probe;
        Ok(grown)
    }

    /// Where mostly smooth nodes have survived, sharp ones are tried less.
    fn draws_sharp_nodes(&mut self, most: f64) -> bool {
        let hidden = self.network.hidden();
        let sharp = hidden.iter().filter(|it| !self.space.activations.contains(&it.activation));
        let share =
            (sharp.count() as f64 + PRIOR_NODES * most) / (hidden.len() as f64 + PRIOR_NODES);
        self.rng.random_bool(share.min(most))
    }

    /// Adds a random node whose sum is 0 on a row with a large error, so that it bends there.
    fn draw_node(
        &mut self,
        probe: &mut Network,
        activations: &Activations,
    ) -> Result<Option<NodeId>, Error> {
        let sources = if self.set.is_timed() { self.draw_signals() } else { self.draw_sources() };
        let (space, rng) = (self.space, &mut *self.rng);
        let mut terms = Vec::new();
        for (source, direction) in sources {
            let Some((_, values)) = activations
                .values
                .iter()
                .skip(source.0.min(probe.bias().0) as usize)
                .find(|(id, _)| *id == source)
            else {
                continue;
            };
            let spread = if source < probe.bias() { 1.0 } else { deviation(values) };
            if spread > 1e-4 {
                terms.push((source, direction.unwrap_or_else(|| gaussian(rng) / spread), values));
            }
        }
        let sum = |row: usize| terms.iter().map(|(_, weight, values)| weight * values[row]).sum();
        let sums: Vec<f32> = (0..activations.losses.len()).map(sum).collect();
        let (Some(&activation), true) = (space.activations.choose(rng), deviation(&sums) > 1e-4)
        else {
            return Ok(None);
        };

        let spread = if self.set.is_timed() { TIMED_SHARPNESS_SPREAD } else { SHARPNESS_SPREAD };
        let sharpness = SHARPNESS * maths::exp(spread * gaussian(rng)) / deviation(&sums);
        let weights: Vec<f64> =
            activations.losses.iter().map(|&loss| f64::from(loss.max(0.0)).sqrt() + 1e-9).collect();
        let directions = Directions::new(&self.network, self.set);
        let is_free = is_monotone(activation) || terms.iter().all(|it| directions.of(it.0) == 0);
        let node = probe.add_node(if is_free { activation } else { Activation::Relu })?;
        for (source, weight, _) in &terms {
            probe.add_edge(*source, node, sharpness * weight)?;
        }
        if space.bias {
            probe.add_edge(probe.bias(), node, -sharpness * sums[weighted(rng, &weights)])?;
        }
        Ok(Some(node))
    }

    /// On recordings, what a nonlinearity acts on is often a mixture of many states.
    fn draw_signals(&mut self) -> Vec<(NodeId, Option<f32>)> {
        let (network, rng) = (&self.network, &mut *self.rng);
        let inputs = (0..self.set.columns().len()).map(|at| network.input(at));
        let is_deep = rng.random_bool(TIMED_DEEP_SHARE);
        let hidden = network.hidden().iter().filter(|it| is_deep || it.activation.is_state());
        let signals = Vec::from_iter(inputs.chain(hidden.map(|it| it.id)));
        let twins = Vec::from_iter(network.nodes().iter().filter(|it| !it.activation.is_state()));
        if rng.random_bool(PARALLEL_SHARE)
            && let Some(twin) = twins.choose(rng)
        {
            let edges = network.incoming(twin.id).iter().filter(|it| signals.contains(&it.from));
            let sign = if rng.random() { 1.0 } else { -1.0 };
            return edges.map(|edge| (edge.from, Some(sign * edge.weight))).collect();
        }
        let most = if rng.random_bool(MIXTURE_SHARE) { MAX_FOLLOWED_SOURCES } else { 2 };
        let count = rng.random_range(1..=most);
        signals.sample(rng, count).map(|&source| (source, None)).collect()
    }

    /// A few sources, each with a weight if it has to follow that of another node.
    fn draw_sources(&mut self) -> Vec<(NodeId, Option<f32>)> {
        let (network, rng) = (&self.network, &mut *self.rng);
        let is_source = |id| matches!(network.role(id), Role::Input(_) | Role::Hidden);
        if rng.random_bool(PARALLEL_SHARE)
            && let Some(twin) = network.nodes().choose(rng)
        {
            let edges: Vec<_> =
                network.incoming(twin.id).iter().filter(|it| is_source(it.from)).collect();
            if (1..=MAX_FOLLOWED_SOURCES).contains(&edges.len()) {
                return edges.iter().map(|edge| (edge.from, Some(edge.weight))).collect();
            }
        }
        let reads_nodes = rng.random_bool(DEEP_SHARE);
        let mut sources: Vec<NodeId> = (0..rng.random_range(1..=MAX_SOURCES))
            .map(|_| {
                let any = network.input(rng.random_range(0..network.inputs()));
                let node =
                    network.hidden().choose(rng).filter(|_| reads_nodes && rng.random_bool(0.5));
                // An input is drawn by how many edges it has already, or else blindly.
                let used = network
                    .edges()
                    .choose(rng)
                    .filter(|it| it.from < network.bias() && rng.random_bool(0.7));
                node.map(|it| it.id).or(used.map(|it| it.from)).unwrap_or(any)
            })
            .collect();
        sources.sort_unstable();
        sources.dedup();
        sources.into_iter().map(|source| (source, None)).collect()
    }
}

fn deviation(values: &[f32]) -> f32 {
    let mean = values.iter().sum::<f32>() / values.len() as f32;
    (values.iter().map(|it| (it - mean) * (it - mean)).sum::<f32>() / values.len() as f32).sqrt()
}
