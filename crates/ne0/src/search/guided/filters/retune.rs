//! Moving filters' frequencies, mixtures and thresholds, which training leaves as they are.

use std::collections::{BTreeMap, BTreeSet};

use ann_graph::{Activation, Edge, Network, NodeId, Windows, maths};
use rand::{RngExt, seq::IndexedRandom};

use super::{
    Bank, compile,
    draw::{is_clock, narrowest, slowest},
    extend_upstream, moments, states,
};
use crate::{
    Error,
    random::{Stream, gaussian, log_uniform},
    search::{guided::child::Child, motifs::Poles},
};

/// The most variants that are tried at once.
const VARIANTS: usize = 64;

/// A changed copy of one node and of all that it feeds: for each original, its copy.
pub(super) type Variant = BTreeMap<NodeId, NodeId>;

/// Adds variants of the filters' nodes.
pub(super) fn variants(
    filters: &mut Network,
    windows: &Windows,
    rng: &mut Stream,
) -> Result<Vec<Variant>, Error> {
    let (known, all) = (filters.clone(), Vec::from_iter(filters.hidden().iter().map(|it| it.id)));
    let sources = BTreeSet::from_iter(known.edges().iter().map(|it| it.from));
    let sources =
        Vec::from_iter(sources.into_iter().chain(states(&known)).collect::<BTreeSet<_>>());
    let seen = windows.glimpse(&compile(&known, &sources)?, &sources)?.values;
    let upstream = Vec::from_iter(all.iter().map(|&node| {
        let mut found = BTreeSet::new();
        extend_upstream(&known, [node].into_iter(), &mut found);
        found
    }));
    let open = Vec::from_iter(all.iter().copied().filter(|&it| !is_clock(&known, it)));
    let mut variants = Vec::new();
    while variants.len() < VARIANTS.min(6 * open.len()) {
        let (Some(&node), mut changed) = (open.choose(rng), known.clone()) else { break };
        let of = |id| seen.iter().find(|it| it.0 == id).map_or((0.0, 0.0), |it| moments(&it.1));
        let step = log_uniform(rng, 0.05, 0.8) * if rng.random() { 1.0 } else { -1.0 };
        perturb(&mut changed, node, step, (windows, &of), rng)?;

        let mut variant = Variant::new();
        for (old, _) in known.hidden().iter().zip(&upstream).filter(|it| it.1.contains(&node)) {
            variant.insert(old.id, filters.add_node(old.activation)?);
        }
        for (&old, &new) in &variant {
            for &Edge { from, weight, .. } in changed.incoming(old) {
                filters.add_edge(variant.get(&from).copied().unwrap_or(from), new, weight)?;
            }
        }
        variants.push(variant);
    }
    Ok(variants)
}

/// Changes one thing about a node by about this share. `of` gives a source's mean and deviation.
fn perturb(
    filters: &mut Network,
    node: NodeId,
    step: f32,
    (windows, of): (&Windows, &dyn Fn(NodeId) -> (f32, f32)),
    rng: &mut Stream,
) -> Result<(), Error> {
    let slowest = slowest(windows);
    let (edges, factor) = (filters.incoming(node).to_vec(), maths::exp(step));
    let is_driving =
        |it: &&Edge| it.from != filters.bias() && filters.weight(node, it.from).is_none();
    let driving = Vec::from_iter(edges.iter().filter(is_driving).copied());
    let (poles, leak) = (Poles::of(filters, node), filters.weight(node, node));
    let scale = |filters: &mut Network, edges: &[Edge], factor: f32| {
        edges.iter().for_each(|it| filters.reweigh(it.from, it.to, it.weight * factor));
    };
    if driving.len() > 1 && rng.random_bool(0.35) {
        let at = rng.random_range(0..driving.len());
        scale(filters, &driving[at..=at], 1.0 + step * (1.0 + gaussian(rng).abs()));
    } else if let Some(mut poles) = poles {
        match rng.random_bool(0.6) {
            true => poles.angle += step * poles.decay.max(0.2 * poles.angle.min(1.0)),
            false => poles.decay = (poles.decay * factor * factor).max(narrowest(windows)),
        }
        poles.set(filters);
    } else if let Some(leak) = leak {
        scale(filters, &edges, (-leak * factor).clamp(slowest, 1.0) / -leak);
    } else if filters.is_state(node) {
        filters.add_edge(node, node, -(slowest * 10.0 * step.abs()).clamp(slowest, 1.0))?;
    } else if filters.activation(node) == Some(Activation::Ramp) && rng.random_bool(0.3) {
        scale(filters, &edges, factor);
    } else if let Some(threshold) = filters.weight(filters.bias(), node) {
        let sizes = driving.iter().filter(|it| !is_clock(filters, it.from));
        let size = sizes.map(|it| (it.weight * of(it.from).1).abs()).fold(0.0, f32::max);
        filters.reweigh(filters.bias(), node, threshold + step * step.abs().sqrt() * size);
    }
    Ok(())
}

impl Bank<'_> {
    /// The head that reads a variant's nodes in place of their originals.
    fn swap(&self, head: &Network, variant: &Variant) -> Result<Network, Error> {
        let copy = |from: NodeId| self.tap(*variant.get(&self.taps.get(from.0 as usize)?.node)?);
        let edges =
            head.edges().iter().map(|it| Edge { from: copy(it.from).unwrap_or(it.from), ..*it });
        Ok(Network::from_parts(
            head.inputs(),
            head.outputs(),
            head.nodes().into(),
            edges.collect(),
        )?)
    }
}

impl Child<'_> {
    /// Takes the variants that lower the loss, best first, as far as they touch different nodes.
    pub(in crate::search::guided) fn retune(&mut self) -> Result<bool, Error> {
        let Some(bank) = self.bank else { return Ok(false) };
        let (mut lowest, mut ranked) = (self.trainer.loss(&self.network)?, Vec::new());
        for variant in &bank.variants {
            let loss = self.trainer.loss(&bank.swap(&self.network, variant)?)?;
            ranked.extend((loss < lowest).then_some((loss, variant)));
        }
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut touched = BTreeSet::<NodeId>::new();
        for (_, variant) in ranked {
            if variant.keys().all(|it| !touched.contains(it)) {
                let head = bank.swap(&self.network, variant)?;
                let loss = self.trainer.loss(&head)?;
                if loss < lowest {
                    (self.network, lowest) = (head, loss);
                    touched.extend(variant.keys());
                }
            }
        }
        Ok(!touched.is_empty())
    }
}
