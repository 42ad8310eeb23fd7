//! What each weight does to the outputs, found by replaying the inputs of an episode.

use ann_graph::{Evaluator, Network, Trace};

use super::units::{OwnUnits, Unit};
use crate::{
    Error,
    training::matrix::{Cholesky, dot},
};

/// The multiply-adds that replaying may take for all edges together. A large network gets fewer rows, or none.
const WORK: usize = 200_000_000;
/// A unit of all weights together moves the outputs by at most this many times their size.
const TOLERANCE: f64 = 2.0;
/// A weight near 0 may still move as far as has this share of that effect.
const SLIGHT: f64 = 0.3;

/// A network's outputs on recorded inputs.
pub(super) struct Replay<'a> {
    trace: &'a Trace,
    rows: usize,
    memory: bool,
    outputs: Vec<f64>,
}

impl<'a> Replay<'a> {
    pub(super) fn new(network: &Network, trace: &'a Trace, memory: bool) -> Result<Self, Error> {
        let rows = WORK / network.edges().len().max(1) / network.edges().len().max(1);
        let mut replay = Self { trace, rows, memory, outputs: Vec::new() };
        replay.outputs = replay.run(network)?;
        Ok(replay)
    }

    fn run(&self, network: &Network) -> Result<Vec<f64>, Error> {
        let (mut evaluator, mut outputs) = (Evaluator::new(network), Vec::new());
        for row in self.trace.rows().take(self.rows) {
            outputs.extend(evaluator.respond(row, self.memory)?.iter().copied().map(f64::from));
        }
        Ok(outputs)
    }

    /// The derivative of each output by one weight.
    fn derivatives(&self, network: &Network, edge: usize) -> Result<Vec<f64>, Error> {
        if self.outputs.is_empty() {
            return Ok(Vec::new());
        }
        let (mut moved, weight) = (network.clone(), network.edges()[edge].weight);
        let step = 1e-3 * weight.abs().max(1e-3);
        moved.set_weight(edge, weight + step);
        let pairs = self.run(&moved)?.into_iter().zip(&self.outputs);
        Ok(pairs.map(|(new, old)| (new - old) / f64::from(step)).collect())
    }

    /// The outputs' root mean square, or 1 if they do nothing.
    pub(super) fn size(&self) -> f64 {
        let size = (dot(&self.outputs, &self.outputs) / self.outputs.len() as f64).sqrt();
        if size > 0.0 { size } else { 1.0 }
    }

    /// Units for the weights of a network that works already, and their correlations if it has at
    /// most `correlated` edges.
    ///
    /// A unit is about the weight's own size, or what moves the outputs by theirs if that is less.
    /// Weights that have the same effect move against each other. That is the posterior of a
    /// Gauss-Newton fit to the network's own outputs, with the sizes as its prior.
    pub(super) fn units(
        &self,
        network: &Network,
        correlated: usize,
    ) -> Result<(OwnUnits, Vec<f64>), Error> {
        let (edges, mut columns, mut priors) = (network.edges(), Vec::new(), Vec::new());
        let count = edges.len();
        let scale = (count as f64 / self.outputs.len() as f64).sqrt() / (TOLERANCE * self.size());
        for (index, edge) in edges.iter().enumerate() {
            let column = self.derivatives(network, index)?.into_iter().map(|it| it * scale);
            let column = Vec::from_iter(column);
            let slight = (SLIGHT / dot(&column, &column).sqrt()).min(1.0);
            priors.push((f64::from(edge.weight * edge.weight) + slight * slight).recip());
            columns.push(column);
        }
        let mut gains = Vec::from_iter(
            columns.iter().zip(&priors).map(|(it, prior)| (dot(it, it) + prior).sqrt().recip()),
        );
        let mut correlations = Vec::new();
        if count <= correlated {
            let cell = |at: usize| match (at / count, at % count) {
                (i, j) if i == j => 1.0 + 1e-6,
                (i, j) => dot(&columns[i], &columns[j]) * gains[i] * gains[j],
            };
            let precision = Vec::from_iter((0..count * count).map(cell));
            if let Some(factor) = Cholesky::of_leading(&precision, count, count) {
                let (inverse, roots) = (factor.inverse(), factor.inverse_diagonal());
                let roots = Vec::from_iter(roots.into_iter().map(f64::sqrt));
                gains.iter_mut().zip(&roots).for_each(|(it, root)| *it *= root);
                let scaled = |(at, it): (usize, f64)| it / roots[at / count] / roots[at % count];
                correlations = inverse.into_iter().enumerate().map(scaled).collect();
            }
        }
        let units = edges.iter().zip(gains).map(|(edge, gain)| {
            ((edge.from, edge.to), Unit::Shift { origin: edge.weight.into(), gain })
        });
        Ok((units.collect(), correlations))
    }
}
