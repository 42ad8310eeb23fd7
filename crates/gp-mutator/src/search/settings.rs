//! What a search can be told.

use rand::RngExt;
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use crate::{Function, SettingError, Terminal, setting::check};

/// The settings of the genetic programming. The defaults are the paper's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SearchSettings {
    /// How many formulas survive each generation.
    pub population: usize,
    /// How many are bred in each generation.
    pub children: usize,
    /// How parents are picked.
    pub selection: Selection,
    /// The chance that a child gets a subtree from a second parent.
    pub recombination: f64,
    /// The chance that a child is mutated, at one node.
    pub mutation: f64,
    /// The most levels in a tree.
    pub max_depth: usize,
    /// What each node adds to a formula's error.
    pub node_cost: f64,
    /// The functions that trees may use beside `+ - * /`.
    pub functions: Vec<Function>,
    /// What trees may know of the search, beside `WEIGHT`.
    pub terminals: Vec<Terminal>,
    /// Constants that trees may use beside random ones in ±1.
    pub constants: Vec<f32>,
    /// Keep only the smallest of the formulas that simplify alike, so that copies cannot crowd out
    /// the rest under strong selection. The population may then be smaller than its setting.
    pub distinct: bool,
}

impl Default for SearchSettings {
    fn default() -> Self {
        Self {
            population: 1000,
            children: 20,
            selection: Selection::OverSelection { top: 0.32, share: 0.8 },
            recombination: 0.5,
            mutation: 0.5,
            max_depth: 8,
            node_cost: 0.001,
            functions: Vec::new(),
            terminals: Vec::new(),
            constants: Vec::new(),
            distinct: false,
        }
    }
}

impl SearchSettings {
    /// The paper's fitness, with the sign that its prose gives the size penalty. Higher is better.
    pub fn fitness(&self, error: f64, nodes: usize) -> f64 {
        1000.0 / (error + self.node_cost * nodes as f64)
    }

    pub(super) fn check(&self) -> Result<(), SettingError> {
        check("population", self.population, 1..=1_000_000)?;
        check("children", self.children, 1..=1_000_000)?;
        check("recombination", self.recombination, 0.0..=1.0)?;
        check("mutation", self.mutation, 0.0..=1.0)?;
        // A full tree of 13 levels is the largest that parses again.
        check("max_depth", self.max_depth, 2..=13)?;
        check("node_cost", self.node_cost, 0.0..=f64::MAX)?;
        for &constant in &self.constants {
            check("constants", constant, f32::MIN..=f32::MAX)?;
        }
        match self.selection {
            Selection::OverSelection { top, share } => {
                check("top", top, 0.0..=1.0).and(check("share", share, 0.0..=1.0))
            }
            Selection::Tournament(size) => check("tournament", size, 1..=1_000_000),
        }
    }
}

/// How a parent is picked.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Selection {
    /// Evenly from within one of two groups, the best and the rest.
    OverSelection {
        /// The first group's part of the population.
        top: f64,
        /// Its part of the parents.
        share: f64,
    },
    /// The best of this many, drawn with replacement.
    Tournament(usize),
}

impl Selection {
    /// A rank below `population`; 0 is the best.
    pub(super) fn rank(self, population: usize, rng: &mut Pcg32) -> usize {
        match self {
            Self::OverSelection { top, share } => {
                let cut = ((top * population as f64).round() as usize).max(1);
                let from_top = rng.random_bool(share) || cut == population;
                rng.random_range(if from_top { 0..cut } else { cut..population })
            }
            Self::Tournament(size) => {
                (0..size).fold(population, |best, _| best.min(rng.random_range(0..population)))
            }
        }
    }
}
