//! What may be added to Algorithm 1. The paper's preset has none of it.

use rand::RngExt;

use super::{Penalty, Tournament};
use crate::{individual::Individual, random::Stream, search::Progress};

impl Tournament {
    /// The parents of the children that are bred, and the elites.
    pub(super) fn parents_and_elites(
        &self,
        population: &[Individual],
        rng: &mut Stream,
    ) -> (Vec<usize>, Vec<usize>) {
        let is_ranked = self.elites > 0 || self.distinct;
        let mut ranked = if is_ranked { one_of_each_score(population) } else { Vec::new() };
        let elites = self.elites.min(ranked.len()).min(population.len() - 1);
        let parent = |_| match self.distinct {
            false => self.select(population, rng),
            true => {
                let ranks = (0..self.tournament).map(|_| rng.random_range(0..ranked.len()));
                ranked[ranks.min().unwrap_or(0)]
            }
        };
        let parents = (elites..population.len()).map(parent).collect();
        ranked.truncate(elites);
        (parents, ranked)
    }

    /// Each restart waits longer, so that later populations get the time that a hard task needs.
    pub(super) fn has_stalled(&self, progress: &Progress) -> bool {
        let nth = progress.starts as f64;
        let patience = (self.restart.patience as f64 * nth * nth.sqrt()) as u64;
        patience > 0 && progress.stalled_for() >= patience
    }
}

/// Best first. Among equals the one with the fewest edges stands for all, which holds back bloat.
fn one_of_each_score(population: &[Individual]) -> Vec<usize> {
    let score = |index: usize| population[index].penalised_score;
    let edges = |index: usize| population[index].size.edges;
    let mut ranked: Vec<usize> = (0..population.len()).collect();
    ranked.sort_by(|&a, &b| score(b).total_cmp(&score(a)).then(edges(a).cmp(&edges(b))));
    ranked.dedup_by(|a, b| score(*a) == score(*b));
    ranked
}

impl Penalty {
    /// Takes the cost of its size off an individual that has just been rated.
    pub(super) fn charge(self, individual: &mut Individual) {
        let (score, edges) = (individual.penalised_score, individual.network.edges());
        if self != Self::default() && score.is_finite() {
            let squares: f32 = edges.iter().map(|edge| edge.weight * edge.weight).sum();
            let cost = self.edge * edges.len() as f64 + self.weight * f64::from(squares);
            individual.penalised_score -= cost * (score.abs() + self.floor).sqrt();
        }
    }
}
