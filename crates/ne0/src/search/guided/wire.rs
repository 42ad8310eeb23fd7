//! Adding the edges that promise the most.

use ann_graph::{Activation, Network, NodeId};
use rand::{RngExt, seq::SliceRandom};

use super::child::Child;
use crate::{
    Error,
    training::{
        MAX_MATRIX, Pair,
        matrix::{Cholesky, dot},
        pairs,
    },
};

/// The most absent edges that are screened, and that are then compared in full.
const SCREENED: usize = 1_000;
const COMPARED: usize = 32;
/// What each edge after the first must promise, on the scale of −2 log likelihood.
const LEAST_GAIN: f64 = 2.0;

impl Child<'_> {
    pub(super) fn wire(&mut self) -> Result<bool, Error> {
        let network = &self.network;
        let hidden = || network.hidden().iter().map(|node| node.id);
        let fixed =
            (0..network.inputs() + usize::from(self.space.bias)).map(|it| network.input(it));
        let sources: Vec<NodeId> = fixed.chain(hidden()).collect();
        // An edge of weight 0 into a Gaussian is not the same as none.
        let summing =
            network.hidden().iter().filter(|node| node.activation != Activation::Gaussian);
        let targets: Vec<NodeId> =
            self.outputs().into_iter().chain(summing.map(|it| it.id)).collect();
        let all = sources.len() * targets.len();
        let pair = |index: usize| (sources[index % sources.len()], targets[index / sources.len()]);
        let drawn =
            rand::seq::index::sample(self.rng, all, all.min(SCREENED)).into_iter().map(pair);
        let is_free = |&(from, to): &Pair| {
            network.weight(from, to).is_none() && !network.depends_on(from, to)
        };
        let candidates = drawn.filter(is_free).collect();

        let most = (network.edges().len() / 8).max(2);
        let count = self.rng.random_range(1..=most);
        let chosen = self.most_promising(&self.network.clone(), candidates, count)?;
        Ok(add_edges(&mut self.network, &chosen))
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
        let compared = COMPARED.max(2 * count);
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
        let (gradient, matrix) =
            self.trainer.quadratic(probe, &[&present[..], &candidates].concat(), true)?;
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
        let mut chosen = Vec::new();
        while chosen.len() < count {
            open.retain(|&(.., curvature)| curvature > 0.0);
            let gain = |at: usize| open[at].2 * open[at].2 / open[at].3;
            let Some(best) = (0..open.len()).max_by(|&a, &b| gain(a).total_cmp(&gain(b))) else {
                break;
            };
            if !chosen.is_empty() && gain(best) < LEAST_GAIN * self.trainer.fit.noise {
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

    /// The candidates by what each promises if no other weight moves, best first.
    fn screen(&mut self, probe: &Network, candidates: Vec<Pair>) -> Result<Vec<Pair>, Error> {
        let (gradient, diagonal) = self.trainer.quadratic(probe, &candidates, false)?;
        let gains =
            gradient.iter().zip(diagonal).map(|(slope, curvature)| slope * slope / curvature);
        let mut ranked: Vec<_> = gains.zip(candidates).collect();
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
