//! The upper tier (Meuth, section 4.1): steady-state genetic programming over formulas.

mod settings;
#[cfg(test)]
mod tests;
mod variation;

use std::collections::BTreeSet;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::{Formula, Scorer, SettingError};
pub use settings::{SearchSettings, Selection};
#[cfg(test)]
pub(crate) use tests::random_formulas;
use variation::Variation;

/// A formula and how it scored.
#[derive(Clone, Debug, PartialEq)]
pub struct Individual {
    /// The tree as it was bred.
    pub formula: Formula,
    /// What the scorer said.
    pub error: f64,
    /// See [`SearchSettings::fitness`].
    pub fitness: f64,
}

/// One run of genetic programming, advanced a generation at a time.
pub struct Search {
    settings: SearchSettings,
    rng: Pcg32,
    /// Best first.
    population: Vec<Individual>,
    candidates: Vec<Formula>,
}

impl Search {
    /// Grows the initial population, which the first step scores.
    pub fn new(settings: SearchSettings, seed: u64) -> Result<Self, SettingError> {
        settings.check()?;
        let mut rng = Pcg32::seed_from_u64(seed);
        let mut variation = Variation { settings: &settings, rng: &mut rng };
        let candidates = (0..settings.population).map(|_| variation.grow()).collect();
        Ok(Self { settings, rng, population: Vec::new(), candidates })
    }

    /// Scores the candidates, lets the fittest survive and breeds the next. Gives the best so far.
    pub fn step(&mut self, scorer: &mut Scorer) -> &Individual {
        let errors = scorer.score(&self.candidates);
        for (formula, error) in self.candidates.drain(..).zip(errors) {
            let fitness = self.settings.fitness(error, formula.size());
            self.population.push(Individual { formula, error, fitness });
        }
        // The older wins a tie.
        self.population.sort_by(|a, b| b.fitness.total_cmp(&a.fitness));
        if self.settings.distinct {
            let mut seen = BTreeSet::new();
            self.population.retain(|one| seen.insert(one.formula.simplified().to_string()));
        }
        self.population.truncate(self.settings.population);
        self.candidates = (0..self.settings.children).map(|_| self.breed()).collect();
        &self.population[0]
    }

    /// The formulas that the next step will score.
    pub fn candidates(&self) -> &[Formula] {
        &self.candidates
    }

    /// The survivors, best first.
    pub fn population(&self) -> &[Individual] {
        &self.population
    }

    fn breed(&mut self) -> Formula {
        let Self { settings, rng, population, .. } = self;
        let [mother, father] =
            [(); 2].map(|()| &population[settings.selection.rank(population.len(), rng)].formula);
        let recombine = rng.random_bool(settings.recombination);
        let mutate = rng.random_bool(settings.mutation);
        let mut variation = Variation { settings, rng };
        let child = if recombine { variation.crossover(mother, father) } else { mother.clone() };
        if mutate { variation.mutate(&child) } else { child }
    }
}
