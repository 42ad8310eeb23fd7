//! Adding the edges that promise the most.

use ann_graph::{Activation, Network, NodeId};
use rand::{
    RngExt,
    seq::{IndexedRandom, SliceRandom},
};

use super::child::Child;
use crate::{
    Error,
    training::{
        Directions, MAX_MATRIX, Pair,
        matrix::{Cholesky, dot},
        pairs,
    },
};

/// The most absent edges that are screened, on a table and on recordings.
const SCREENED: [usize; 2] = [1_000, 150];
/// The most that are then compared in full. This pair and those below are without memory, and with it.
const COMPARED: [usize; 2] = [16, 48];
/// How many of the outputs and integrators a new part is first tried on.
const TRIED_SUMS: usize = 4;
/// What each edge after the first must promise, on the scale of −2 log likelihood.
const LEAST_GAIN: [f64; 2] = [4.0, 2.0];
/// Wire adds at most one edge for this many.
const ONE_FOR: [usize; 2] = [3, 8];
/// The share of the absent edges that a child may choose from. With all, a parent's children would be alike.
const DRAWN_SHARE: [f64; 2] = [0.6, 1.0];

impl Child<'_> {
    pub(super) fn wire(&mut self) -> Result<bool, Error> {
        let network = &self.network;
        let hidden = || network.hidden().iter().map(|node| node.id);
        let fixed =
            (0..network.inputs() + usize::from(self.space.bias)).map(|it| network.input(it));
        let sources: Vec<NodeId> = fixed.chain(hidden()).collect();
        // An edge of weight 0 into a Gaussian is not the same as none, and a step stays one of a single input.
        let summing = network.hidden().iter().filter(|node| {
            !matches!(
                node.activation,
                Activation::Gaussian | Activation::Delay(_) | Activation::Ramp
            )
        });
        let targets: Vec<NodeId> =
            self.outputs().into_iter().chain(summing.map(|it| it.id)).collect();
        let all = sources.len() * targets.len();
        let pair = |index: usize| (sources[index % sources.len()], targets[index / sources.len()]);
        let count = ((self.trainer.pick(DRAWN_SHARE) * all as f64).ceil() as usize)
            .min(SCREENED[usize::from(self.set.is_timed())]);
        let drawn = rand::seq::index::sample(self.rng, all, count).into_iter().map(pair);
        let is_free = |&(from, to): &Pair| {
            network.weight(from, to).is_none() && !network.depends_on(from, to)
        };
        let candidates = drawn.filter(is_free).collect();

        let most = (network.edges().len() / self.trainer.pick(ONE_FOR)).max(2);
        let count = self.rng.random_range(1..=most);
        let chosen = self.most_promising(&self.network.clone(), candidates, count)?;
        Ok(add_edges(&mut self.network, &chosen))
    }

    /// Takes from `probe` the most promising of some new parts, with the edges out of it that
    /// promise the most. Each part is nodes that hang from an output by weights of 0.
    pub(super) fn adopt(
        &mut self,
        mut probe: Network,
        parts: &[Vec<NodeId>],
    ) -> Result<bool, Error> {
        let (sums, output) = (self.sums(), self.outputs()[0]);
        let mut candidates = Vec::new();
        for &node in parts.iter().flatten() {
            candidates.extend(sums.sample(self.rng, TRIED_SUMS).map(|&to| (node, to)));
        }
        let best = self.most_promising(&probe, candidates, 1)?;
        let Some(part) = best.first().and_then(|it| parts.iter().find(|part| part.contains(&it.0)))
        else {
            return Ok(false);
        };
        for &node in parts.iter().flatten().filter(|node| !part.contains(node)) {
            probe.remove_edge(node, output)?;
        }
        let mut probe = probe.pruned();
        let candidates =
            Vec::from_iter(part.iter().flat_map(|&from| sums.iter().map(move |&to| (from, to))));
        let most = self.rng.random_range(part.len()..=candidates.len());
        let chosen = self.most_promising(&probe, candidates, most)?;
        part.iter().try_for_each(|&node| probe.remove_edge(node, output))?;
        let is_adopted = add_edges(&mut probe, &chosen);
        self.network = probe;
        Ok(is_adopted)
    }

    /// Up to `count` of the candidates, best first. `probe` is the network, with any further nodes
    /// that they start at.
    ///
    /// Each is worth the fall in loss that a Gauss-Newton step promises once the present weights,
    /// and the candidates before it, have done what they can.
    pub(super) fn most_promising(
        &mut self,
        probe: &Network,
        mut candidates: Vec<Pair>,
        count: usize,
    ) -> Result<Vec<Pair>, Error> {
        let present = pairs(&self.network);
        let compared = self.trainer.pick(COMPARED).max(2 * count);
        if present.len() + compared > MAX_MATRIX {
            let mut ranked = self.screen(probe, candidates)?;
            ranked.truncate(count);
            return Ok(ranked);
        }
        if candidates.len() > compared * 3 / 2 {
            // Screening underrates an edge that is much like the present ones, so some are drawn.
            candidates = self.screen(probe, candidates)?;
            candidates[compared * 3 / 4..].shuffle(self.rng);
            candidates.truncate(compared);
        }

        let (known, size) = (present.len(), present.len() + candidates.len());
        let [gradient, matrix] =
            self.trainer.probe(probe, &[&present[..], &candidates].concat(), true)?;
        let Some(factor) = Cholesky::of_leading(&matrix, size, known) else {
            return Ok(Vec::new());
        };
        let explained = factor.forward(gradient[..known].to_vec());
        // For each candidate: its row of the factor so far, and the slope and curvature left to it.
        let remainder = |index: usize| {
            let row = factor.forward(matrix[index * size..][..known].to_vec());
            let (slope, curvature) = (
                gradient[index] - dot(&row, &explained),
                matrix[index * size + index] - dot(&row, &row),
            );
            (index, row, slope, curvature)
        };
        let mut open: Vec<_> = (known..size).map(remainder).collect();
        let directions = Directions::new(probe, self.set);
        open.retain(|it| !directions.blocks(candidates[it.0 - known], 0.0, it.2));
        let (mut chosen, noise) = (Vec::<Pair>::new(), self.trainer.fit.noise);
        let prices = Vec::from_iter(
            candidates
                .iter()
                .map(|it| noise * self.trainer.pick([1.0, 0.0]) * self.price(probe, it.0)),
        );
        while chosen.len() < count {
            open.retain(|&(.., curvature)| curvature > 0.0);
            let gain = |at: usize| {
                let (index, _, slope, curvature) = open[at];
                let is_paid = chosen.iter().any(|it| it.0 == candidates[index - known].0);
                slope * slope / curvature - if is_paid { 0.0 } else { prices[index - known] }
            };
            let Some(best) = (0..open.len()).max_by(|&a, &b| gain(a).total_cmp(&gain(b))) else {
                break;
            };
            if !chosen.is_empty() && gain(best) < self.trainer.pick(LEAST_GAIN) * noise {
                break;
            }
            let (index, row, slope, curvature) = open.swap_remove(best);
            for (other, other_row, other_slope, other_curvature) in &mut open {
                let shared =
                    (matrix[*other * size + index] - dot(other_row, &row)) / curvature.sqrt();
                other_row.push(shared);
                *other_slope -= shared * slope / curvature.sqrt();
                *other_curvature -= shared * shared;
            }
            chosen.push(candidates[index - known]);
        }
        Ok(chosen)
    }

    /// Half of what a node of the probe would add to the cost of the wiring, with the new nodes that it
    /// reads. It gains more than it promises, once its own weights are trained.
    fn price(&self, probe: &Network, node: NodeId) -> f64 {
        if node <= probe.bias() || self.network.activation(node).is_some() {
            return 0.0;
        }
        let naming =
            |from| if from == probe.bias() { 0.0 } else { libm::log(probe.inputs() as f64) };
        let sources = probe.incoming(node).iter().map(|it| it.from);
        sources
            .map(|from| {
                1.0 + naming(from) + if from < node { self.price(probe, from) } else { 0.0 }
            })
            .sum()
    }

    /// The candidates by what each promises if no other weight moves, best first.
    fn screen(&mut self, probe: &Network, candidates: Vec<Pair>) -> Result<Vec<Pair>, Error> {
        let [gradient, diagonal] = self.trainer.quadratic(probe, &candidates, false)?;
        let directions = Directions::new(probe, self.set);
        let gain = |((slope, curvature), edge): ((f64, f64), Pair)| {
            (
                if directions.blocks(edge, 0.0, slope) { 0.0 } else { slope * slope / curvature },
                edge,
            )
        };
        let mut ranked =
            Vec::from_iter(gradient.into_iter().zip(diagonal).zip(candidates).map(gain));
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(ranked.into_iter().map(|(_, pair)| pair).collect())
    }
}

/// Adds with weight 0 those edges that close no cycle, and says whether there were any.
pub(super) fn add_edges(network: &mut Network, edges: &[Pair]) -> bool {
    let mut add = |&(from, to): &Pair| {
        !network.depends_on(from, to) && network.add_edge(from, to, 0.0).is_ok()
    };
    edges.iter().fold(false, |any, edge| add(edge) | any)
}
