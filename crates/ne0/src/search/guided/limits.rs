//! Cutting a child back to the limits on its size.

use std::collections::BTreeSet;

use ann_graph::{Network, NodeId};

use super::{
    child::{Child, tidy},
    prune::Surgeon,
};
use crate::{Error, Footprint};

/// About what an edge, a node and a column take, by which an excess of one is weighed against another.
const EDGE_BYTES: usize = 3;
const NODE_BYTES: usize = 16;
const COLUMN_BYTES: usize = 64;
/// How many of the weakest sources are tried for removal as a whole.
const TRIED_SOURCES: usize = 3;

/// The most that a whole network may have.
#[derive(Clone, Copy)]
pub(super) struct Limits<'a> {
    pub(super) edges: usize,
    pub(super) nodes: usize,
    pub(super) inputs: Option<usize>,
    pub(super) bytes: Option<usize>,
    /// For each input of the network, its column.
    pub(super) columns: &'a [usize],
    pub(super) footprint: Option<&'a Footprint>,
    /// The share by which the network's weights may be rounded.
    pub(super) tolerance: f64,
}

impl Limits<'_> {
    /// With a share of the edges and the bytes.
    pub(super) fn part(self, share: f64) -> Self {
        let part = |most: usize| (most as f64 * share) as usize;
        Self { edges: part(self.edges), bytes: self.bytes.map(part), ..self }
    }

    /// A network's bytes, if those are limited.
    pub(super) fn measure(&self, network: &Network) -> Option<usize> {
        self.bytes
            .map(|_| self.footprint.and_then(|it| it(network, self.tolerance)).unwrap_or(1 << 30))
    }

    /// How far a network is past them, in bytes.
    pub(super) fn excess(&self, network: &Network) -> usize {
        let read = network.edges().iter().filter_map(|it| self.columns.get(it.from.0 as usize));
        let past = |count: usize, most: Option<usize>| count.saturating_sub(most.unwrap_or(count));
        past(self.measure(network).unwrap_or(0), self.bytes)
            + EDGE_BYTES * past(network.edges().len(), Some(self.edges))
            + NODE_BYTES * past(network.hidden().len(), Some(self.nodes))
            + COLUMN_BYTES * past(BTreeSet::from_iter(read).len(), self.inputs)
    }
}

impl Child<'_> {
    pub(super) fn is_past_limits(&self) -> Result<bool, Error> {
        Ok(self.limits.excess(&*self.whole()?) > 0)
    }

    /// Removes the weakest columns, nodes and edges that there is no room for. Says whether
    /// there were any.
    pub(super) fn shrink_to_limits(&mut self) -> Result<bool, Error> {
        let mut has_shrunk = false;
        while self.is_past_limits()? && !self.network.edges().is_empty() {
            has_shrunk = self.operate(|child, surgeon| {
                if child.bank.is_none() {
                    child.cut_counts(surgeon);
                }
                child.cut_by_price(surgeon)
            })?;
            self.tidy()?;
        }
        Ok(has_shrunk)
    }

    /// Meets the limits on columns, nodes and edges, where each of those can be removed on its own.
    fn cut_counts(&self, surgeon: &mut Surgeon) {
        let Limits { edges, nodes, inputs, .. } = self.limits;
        let column = |source: NodeId| self.set.columns().get(source.0 as usize).copied();
        // In a few rounds, since removing one column can make another matter.
        loop {
            let ranked = surgeon.ranked(column);
            let excess = ranked.len().saturating_sub(inputs.unwrap_or(usize::MAX));
            let doomed = BTreeSet::from_iter(&ranked[..excess.div_ceil(4)]);
            if doomed.is_empty() {
                break;
            }
            surgeon.remove_from(|source| column(source).is_some_and(|it| doomed.contains(&it)));
        }
        let is_hidden = |source| self.network.hidden().iter().any(|it| it.id == source);
        let ranked = surgeon.ranked(|source| is_hidden(source).then_some(source));
        let doomed = &ranked[..ranked.len().saturating_sub(nodes)];
        surgeon.remove_from(|source| doomed.contains(&source));
        surgeon.remove_weakest(surgeon.left().saturating_sub(edges), f64::INFINITY);
    }

    /// A source's last edge takes with it all that computes the source. So each step removes either the
    /// weakest edges or all of one source's, whichever does the least harm for each byte that it frees.
    fn cut_by_price(&self, surgeon: &mut Surgeon) -> Result<(), Error> {
        let excess_after = |surgeon: &Surgeon| {
            let mut network = self.network.clone();
            surgeon.apply(&mut network);
            tidy(&mut network)?;
            let whole = self.bank.map(|it| it.join(&network)).transpose()?;
            Ok::<_, Error>(self.limits.excess(whole.as_ref().unwrap_or(&network)))
        };
        let mut excess = excess_after(surgeon)?;
        while excess > 0 && surgeon.left() > 0 {
            let sources = surgeon.ranked(|it| (it != self.network.bias()).then_some(it));
            let mut options = Vec::new();
            for source in [None].into_iter().chain(sources.iter().take(TRIED_SOURCES).map(Some)) {
                let mut after = surgeon.clone();
                match source {
                    Some(&doomed) => after.remove_from(|it| it == doomed),
                    None => {
                        let count = excess.div_ceil(2 * EDGE_BYTES).min(after.left().div_ceil(4));
                        after.remove_weakest(count, f64::INFINITY);
                    }
                }
                let left = excess_after(&after)?;
                let price =
                    (after.harm - surgeon.harm) / (excess.saturating_sub(left) as f64 + 1e-3);
                // Where only vital edges are left, none is the weakest.
                options.extend((after.left() < surgeon.left()).then_some((price, left, after)));
            }
            match options.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((_, left, after)) => (excess, *surgeon) = (left, after),
                None => surgeon.remove_from(|_| true),
            }
        }
        Ok(())
    }
}
