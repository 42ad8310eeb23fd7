//! The lower tier (Meuth, section 4.3): evolutionary algorithms that try a formula out.

mod evolution;
mod mutation;
mod noise;
mod populations;
mod steps;

use fearless_simd::{Level, dispatch};
use rand::SeedableRng;
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use crate::{Formula, Problem, SettingError, setting::check};

/// How each problem's weights are evolved. The defaults are the paper's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BedSettings {
    /// Independent runs on each problem.
    pub runs: usize,
    /// Generations in a run.
    pub generations: usize,
    /// The number of parents, and of children in a generation.
    pub population: usize,
    /// The chance that a child is a uniform crossover of two parents and not a copy of one.
    pub recombination: f32,
    /// The chance that the formula is applied, for each of a child's weights.
    pub mutation: f32,
    /// The first weights are uniform within plus or minus this.
    pub start: f32,
}

impl Default for BedSettings {
    fn default() -> Self {
        Self {
            runs: 50,
            generations: 50,
            population: 50,
            recombination: 0.5,
            mutation: 0.5,
            start: TestBed::WEIGHT_BOUND,
        }
    }
}

/// Problems, and an evolutionary algorithm that solves them with a given mutation operator.
pub struct TestBed {
    settings: BedSettings,
    problems: Vec<Box<dyn Problem>>,
}

impl TestBed {
    /// Weights are kept within plus or minus this.
    pub const WEIGHT_BOUND: f32 = 6.0;

    /// Fails if a setting is out of range, or there is no problem, or one has no weights.
    pub fn new(
        settings: BedSettings,
        problems: Vec<Box<dyn Problem>>,
    ) -> Result<Self, SettingError> {
        check("runs", settings.runs, 1..=10_000)?;
        check("generations", settings.generations, 0..=1_000_000)?;
        check("population", settings.population, 2..=10_000)?;
        check("recombination", settings.recombination, 0.0..=1.0)?;
        check("mutation", settings.mutation, 0.0..=1.0)?;
        check("start", settings.start, 0.0..=Self::WEIGHT_BOUND)?;
        check("the number of problems", problems.len(), 1..=1000)?;
        for problem in &problems {
            let all = problem.weights().saturating_mul(settings.runs * settings.population);
            check("runs × population × weights", all, 1..=100_000_000)?;
        }
        Ok(Self { settings, problems })
    }

    /// For each problem, the mean error of the last generation, over all its members and runs.
    ///
    /// Under one seed, every formula starts from the same populations and meets the same random
    /// choices.
    pub fn errors(&self, formula: &Formula, seed: u64) -> Vec<f64> {
        let (level, mut seeds) = (Level::new(), Pcg32::seed_from_u64(seed));
        let evolve = |problem: &dyn Problem| {
            let rng = Pcg32::from_rng(&mut seeds);
            dispatch!(level, _ => evolution::mean_error(self.settings, problem, formula, rng))
        };
        self.problems.iter().map(Box::as_ref).map(evolve).collect()
    }
}
