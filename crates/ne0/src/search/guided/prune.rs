//! Removing what matters least, by Optimal Brain Surgeon (Hassibi and Stork, 1993).

use std::{collections::BTreeMap, ops::Range};

use ann_graph::{Activation, Edge, Network, NodeId};
use rand::RngExt;

use super::child::Child;
use crate::{
    Error,
    random::gaussian,
    training::{
        MAX_MATRIX,
        matrix::{Cholesky, add_scaled},
        pairs, set_weights, weights,
    },
};

/// Sweeps wait for this many generations without progress, since a weak edge may yet help a new node.
/// Pairs are without memory and with it, where training recovers less from a large change.
const SWEEP_AFTER: [u64; 2] = [10, 28];
/// Any other pruning takes at most one edge in this many.
const ONE_IN: [usize; 2] = [6, 12];
/// The share of prunings that are sweeps, and the saliencies up to which one may go, on the scale of
/// −2 log likelihood.
const SWEEP_SHARE: f64 = 0.4;
const SWEPT_SALIENCY: Range<f64> = 1.0..10.0;
/// A linear model of more edges is swept from the start, by this share of its prunings.
const DENSE_EDGES: usize = 50;
const DENSE_SWEEP_SHARE: f64 = 0.7;
/// The median share of training's damping that the surgeon has.
const DAMPING_SHARE: f64 = 0.5;

pub(super) fn is_dense_linear(network: &Network) -> bool {
    network.hidden().is_empty() && network.edges().len() > DENSE_EDGES
}

/// Whether an edge is a ramp's bias, or the heaviest of its others.
fn places_threshold(network: &Network, edge: &Edge) -> bool {
    let is_heavier = |it: &Edge| it.from != network.bias() && it.weight.abs() > edge.weight.abs();
    network.activation(edge.to) == Some(Activation::Ramp)
        && (edge.from == network.bias() || !network.incoming(edge.to).iter().any(is_heavier))
}

/// A network's weights with the inverse of their curvature, or of its diagonal if they are many.
#[derive(Clone)]
pub(super) struct Surgeon {
    edges: Vec<Edge>,
    weights: Vec<f64>,
    inverse: Vec<f64>,
    is_diagonal: bool,
    removed: Vec<bool>,
    /// The edges that place a ramp's threshold. Few rows lie on its slope, so they would seem to be of no use.
    is_vital: Vec<bool>,
    /// The saliencies of all that has been removed.
    pub(super) harm: f64,
}

impl Surgeon {
    /// Twice what the loss rises by if this weight is set to 0 and the others make up for it.
    fn saliency(&self, index: usize) -> f64 {
        let at = if self.is_diagonal { index } else { index * (self.edges.len() + 1) };
        if self.removed[index] {
            0.0
        } else {
            self.weights[index] * self.weights[index] / self.inverse[at].max(f64::MIN_POSITIVE)
        }
    }

    fn remove(&mut self, index: usize) {
        let size = self.edges.len();
        self.harm += self.saliency(index);
        self.removed[index] = true;
        if self.is_diagonal || self.inverse[index * (size + 1)] <= 0.0 {
            return;
        }
        let column = self.inverse[index * size..][..size].to_vec();
        let weight = self.weights[index];
        for (at, row) in self.inverse.chunks_exact_mut(size).enumerate() {
            let share = column[at] / column[index];
            self.weights[at] -= share * weight;
            row.iter_mut().zip(&column).for_each(|(cell, other)| *cell -= share * other);
        }
    }

    /// Removes up to `count` edges, while their saliency is below `limit`.
    pub(super) fn remove_weakest(&mut self, count: usize, limit: f64) {
        let mut open = Vec::from_iter(
            (0..self.edges.len()).filter(|&it| !self.removed[it] && !self.is_vital[it]),
        );
        for round in 0..count.min(open.len()) {
            if round == 0 || !self.is_diagonal {
                open.sort_by(|&a, &b| self.saliency(b).total_cmp(&self.saliency(a)));
            }
            let Some(weakest) = open.pop().filter(|&it| self.saliency(it).min(f64::MAX) <= limit)
            else {
                break;
            };
            self.remove(weakest);
        }
    }

    /// The groups that the edges' sources fall into, weakest first.
    pub(super) fn ranked<K: Ord + Copy>(&self, group: impl Fn(NodeId) -> Option<K>) -> Vec<K> {
        let mut sums = BTreeMap::new();
        for (index, edge) in self.edges.iter().enumerate().filter(|(it, _)| !self.removed[*it]) {
            if let Some(key) = group(edge.from) {
                *sums.entry(key).or_insert(0.0) += self.saliency(index);
            }
        }
        let mut ranked: Vec<_> = sums.into_iter().collect();
        ranked.sort_by(|a, b| a.1.total_cmp(&b.1));
        ranked.into_iter().map(|(key, _)| key).collect()
    }

    pub(super) fn remove_from(&mut self, is_doomed: impl Fn(NodeId) -> bool) {
        for index in 0..self.edges.len() {
            if !self.removed[index] && is_doomed(self.edges[index].from) {
                self.remove(index);
            }
        }
    }

    /// How many edges it has left in.
    pub(super) fn left(&self) -> usize {
        self.removed.iter().filter(|&&removed| !removed).count()
    }

    /// Does all this to the network that it was made from.
    pub(super) fn apply(&self, network: &mut Network) {
        set_weights(network, &self.weights);
        let mut removed = self.removed.iter();
        network.retain_edges(|_| removed.next() == Some(&false));
    }
}

impl Child<'_> {
    pub(super) fn prune(&mut self, stalled_for: u64) -> Result<bool, Error> {
        let edges = self.network.edges().len();
        // Naming half of many sources costs more than naming all or few, so small steps from a wide
        // linear model would stall. A sweep takes all that the rows do not clearly call for.
        let is_dense =
            is_dense_linear(&self.network) && self.bank.is_none() && !self.set.is_timed();
        let sweeps = (stalled_for >= self.trainer.pick(SWEEP_AFTER)
            && self.rng.random_bool(SWEEP_SHARE))
            || (is_dense && self.rng.random_bool(DENSE_SWEEP_SHARE));
        let most = (edges / self.trainer.pick(ONE_IN)).max(2);
        let (count, limit) = match sweeps {
            true => (edges, self.rng.random_range(SWEPT_SALIENCY) * self.trainer.fit.noise),
            false => (self.rng.random_range(1..=most), f64::INFINITY),
        };
        self.operate(|_, surgeon| {
            surgeon.remove_weakest(count, limit);
            Ok(())
        })
    }

    /// Lets `surgery` remove edges, and says whether it did.
    pub(super) fn operate(
        &mut self,
        surgery: impl FnOnce(&Self, &mut Surgeon) -> Result<(), Error>,
    ) -> Result<bool, Error> {
        let (edges, pairs) = (self.network.edges().to_vec(), pairs(&self.network));
        let size = edges.len();
        let [_, mut curvature] = match size <= MAX_MATRIX {
            true => self.trainer.probe(&self.network, &pairs, false)?,
            false => self.trainer.quadratic(&self.network, &pairs, false)?,
        };
        if size <= MAX_MATRIX && self.trainer.is_static {
            // Undamped, the other weights would make up for an edge by steps far longer than training's.
            let share = DAMPING_SHARE * libm::exp(gaussian(self.rng).into());
            let metric = self.trainer.metric(&self.network, &curvature);
            add_scaled(&mut curvature, share * self.trainer.fit.damping, &metric);
        }
        let factor =
            (size <= MAX_MATRIX).then(|| Cholesky::of_leading(&curvature, size, size)).flatten();
        if factor.is_none() && size <= MAX_MATRIX {
            curvature = curvature.into_iter().step_by(size + 1).collect();
        }
        let mut surgeon = Surgeon {
            weights: weights(&self.network),
            is_diagonal: factor.is_none(),
            inverse: factor
                .map_or_else(|| curvature.iter().map(|it| it.recip()).collect(), |it| it.inverse()),
            removed: vec![false; size],
            is_vital: edges.iter().map(|it| places_threshold(&self.network, it)).collect(),
            edges,
            harm: 0.0,
        };
        surgery(self, &mut surgeon)?;
        surgeon.apply(&mut self.network);
        Ok(self.network.edges().len() < size)
    }
}
