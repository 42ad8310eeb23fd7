//! The population: the best network in each band of sizes, from the smallest on.

use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::{
    individual::{Individual, leader},
    random::Stream,
    training::{Fit, MAX_MATRIX},
};

/// Each band of sizes is this much wider than the last.
const BAND_GROWTH: f64 = 1.12;
const BYTE_BAND_GROWTH: f64 = 1.04;
/// How many members on either side of the leader count as being of about its size.
const NEARBY: usize = 3;
/// The share of parents that are at most a quarter of the size of a very large leader.
const SPARSE_SHARE: f64 = 0.8;

/// A network, with what training has found out about it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Member {
    pub(crate) individual: Individual,
    pub(crate) fit: Fit,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Bands(pub(crate) Vec<Member>);

impl Member {
    pub(super) fn score(&self) -> f64 {
        self.individual.penalised_score
    }

    pub(super) fn is_linear(&self) -> bool {
        self.individual.network.hidden().iter().all(|node| node.activation.is_state())
    }

    /// Takes this many rows for one independent row from now on.
    pub(super) fn rescore(&mut self, redundancy: f64) {
        let (factor, Self { individual, fit }) = (self.fit.redundancy / redundancy, self);
        individual.penalised_score -= (factor - 1.0) * (fit.misfit + fit.held_out_deviance);
        fit.deviance += (factor - 1.0) * fit.misfit;
        for part in [&mut fit.misfit, &mut fit.held_out_deviance, &mut fit.one_percent] {
            *part *= factor;
        }
        (fit.redundancy, fit.converged) = (redundancy, false);
    }

    fn band(&self) -> usize {
        band(self.edges(), self.fit.bytes)
    }

    pub(super) fn edges(&self) -> usize {
        self.individual.size.edges
    }
}

impl Bands {
    pub(super) fn individuals(&self) -> impl Iterator<Item = &Individual> + Clone {
        self.0.iter().map(|member| &member.individual)
    }

    /// These, or the others while these are empty.
    pub(super) fn or<'a>(&'a self, others: &'a Self) -> &'a Self {
        if self.0.is_empty() { others } else { self }
    }

    pub(super) fn leader(&self) -> &Member {
        &self.0[leader(self.individuals())]
    }

    /// The member that a network of this size has to beat.
    pub(super) fn rival(&self, edges: usize, bytes: Option<usize>) -> Option<&Member> {
        self.place(band(edges, bytes)).ok().map(|index| &self.0[index])
    }

    /// The best member that has at most this many edges.
    pub(super) fn best_within(&self, edges: usize) -> Option<&Member> {
        self.0
            .iter()
            .filter(|it| it.edges() <= edges)
            .max_by(|a, b| a.score().total_cmp(&b.score()))
    }

    /// A child that beats the elite of its band takes its place.
    pub(super) fn offer(&mut self, child: Member) {
        match self.place(child.band()) {
            Ok(at) if child.score() > self.0[at].score() => self.0[at] = child,
            Err(at) if child.score().is_finite() || self.0.is_empty() => self.0.insert(at, child),
            _ => {}
        }
    }

    /// The Pareto front: up to the leader, the members that rank above all smaller ones.
    pub(super) fn front(&self) -> Vec<&Member> {
        let mut front = Vec::from_iter(&self.0);
        front.dedup_by(|larger, kept| larger.score() <= kept.score());
        front
    }

    /// Mostly the leader, and otherwise one of about its size or any smaller one.
    pub(super) fn choose_parent(&self, rng: &mut Stream) -> &Member {
        let (mut best, last) = (leader(self.individuals()), self.0.len() - 1);
        // A very large leader, as a wide table's linear model is, would take all the work before a
        // sparse network had grown enough to beat it.
        let edges = self.0[best].edges();
        if edges > MAX_MATRIX && rng.random_bool(SPARSE_SHARE) {
            let sparse = self.0.iter().take_while(|it| it.edges() <= edges / 4).count();
            best = leader(self.individuals().take(sparse.max(1)));
        }
        &self.0[match rng.random_range(0..20) {
            0..15 => best,
            15..18 => rng.random_range(best.saturating_sub(NEARBY)..=last.min(best + NEARBY)),
            _ => rng.random_range(0..=last.min(best + NEARBY)),
        }]
    }

    /// The index of the member in a band, or where one would go.
    fn place(&self, band: usize) -> Result<usize, usize> {
        self.0.binary_search_by_key(&band, Member::band)
    }
}

/// Sizes are bytes where those are the budget, and otherwise edges.
fn band(edges: usize, bytes: Option<usize>) -> usize {
    if let Some(bytes) = bytes {
        return (libm::log(bytes as f64) / libm::log(BYTE_BAND_GROWTH)) as usize;
    }
    // Below this, a band would be narrower than one edge.
    const SINGLES: usize = 9;
    let wide = || libm::log(edges as f64 / SINGLES as f64) / libm::log(BAND_GROWTH);
    if edges <= SINGLES { edges } else { SINGLES + 1 + wide() as usize }
}
