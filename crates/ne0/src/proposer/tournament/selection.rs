//! Who becomes a parent.

use rand::RngExt;

use crate::{Config, individual::Individual, random::Stream};

/// The parent of each slot in the next generation.
pub(crate) struct Parents {
    pub(crate) of_slots: Vec<usize>,
    /// Slots from here on hold elites. They come last, so that a child which ties with one takes
    /// its place, and the population can drift across a plateau.
    pub(crate) first_elite: usize,
}

impl Parents {
    /// Each parent once, in the population's order.
    pub(crate) fn distinct(&self) -> Vec<usize> {
        let mut parents = self.of_slots.clone();
        parents.sort_unstable();
        parents.dedup();
        parents
    }
}

pub(crate) fn select(population: &[Individual], config: &Config, rng: &mut Stream) -> Parents {
    let ranked = if config.elites > 0 || config.distinct {
        one_of_each_merit(population)
    } else {
        Vec::new()
    };
    let elites = config.elites.min(ranked.len()).min(population.len() - 1);
    let tournament = |_| {
        if config.distinct {
            let entrants = (0..config.tournament).map(|_| rng.random_range(0..ranked.len()));
            return ranked[entrants.min().unwrap_or(0)];
        }
        let entrants = (0..config.tournament).map(|_| rng.random_range(0..population.len()));
        let better =
            |a: usize, b: usize| if population[b].merit > population[a].merit { b } else { a };
        entrants.reduce(better).unwrap_or(0)
    };
    let first_elite = population.len() - elites;
    let of_slots =
        (0..first_elite).map(tournament).chain(ranked[..elites].iter().copied()).collect();
    Parents { of_slots, first_elite }
}

/// Best first. Among equals the one with the fewest edges stands for all, which holds back bloat.
fn one_of_each_merit(population: &[Individual]) -> Vec<usize> {
    let mut ranked: Vec<usize> = (0..population.len()).collect();
    ranked.sort_by(|&a, &b| {
        let (a, b) = (&population[a], &population[b]);
        b.merit.total_cmp(&a.merit).then(a.size.edges.cmp(&b.size.edges))
    });
    ranked.dedup_by(|a, b| population[*a].merit == population[*b].merit);
    ranked
}
