//! A test bed whose results are kept on disk.

use std::ops::Range;

use analysis::{Estimate, mean};
use anyhow::Result;
use gp_mutator::{BedSettings, Benchmark, Formula, TestBed};
use rayon::prelude::*;

use crate::lab::Lab;

pub(super) struct Arena<'a> {
    lab: &'a Lab,
    pub(super) bed: TestBed,
    /// What a score depends on, beside the formula and the seed.
    pub(super) key: (BedSettings, &'a [Benchmark], Vec<f64>),
}

/// One formula on a range of seeds.
pub(super) struct Trial {
    pub(super) label: String,
    pub(super) formula: Formula,
    /// By seed, then by problem.
    errors: Vec<Vec<f64>>,
}

impl<'a> Arena<'a> {
    pub(super) fn new(
        lab: &'a Lab,
        settings: BedSettings,
        problems: &'a [Benchmark],
    ) -> Result<Self> {
        let bed = TestBed::new(settings, problems.iter().map(|name| name.problem()).collect())?;
        Ok(Self { lab, key: (settings, problems, behaviour(&bed)), bed })
    }

    /// Tries each labelled formula, in the simplified form that a search scores.
    pub(super) fn trials(
        &self,
        entrants: impl IntoIterator<Item = (String, Formula)>,
        seeds: Range<u64>,
    ) -> Result<Vec<Trial>> {
        let entrants: Vec<_> = entrants.into_iter().collect();
        let progress = self.lab.progress(entrants.len() as u64, "Scoring on further seeds");
        let trial = |(label, formula): (String, Formula)| {
            let simple = formula.simplified();
            let errors = self.lab.cached(&("trial", &self.key, &simple, &seeds), || {
                Ok(seeds
                    .clone()
                    .into_par_iter()
                    .map(|seed| self.bed.errors(&simple, seed))
                    .collect())
            })?;
            Ok(Trial { label, formula, errors })
        };
        progress.wrap_iter(entrants.into_iter()).map(trial).collect()
    }
}

impl Trial {
    /// What it takes to try the same formula elsewhere.
    pub(super) fn entrant(&self) -> (String, Formula) {
        (self.label.clone(), self.formula.clone())
    }

    /// The summed error under each seed.
    pub(super) fn sums(&self) -> Vec<f64> {
        self.errors.iter().map(|problems| problems.iter().sum()).collect()
    }

    pub(super) fn mean(&self) -> f64 {
        mean(self.sums()).unwrap_or(f64::NAN)
    }

    /// One problem's error under each seed.
    pub(super) fn on(&self, problem: usize) -> Vec<f64> {
        self.errors.iter().map(|problems| problems[problem]).collect()
    }

    /// The mean summed error over `other`'s.
    pub(super) fn over(&self, other: &Self) -> Option<Estimate> {
        Estimate::paired_ratio(&[[self.sums(), other.sums()]])
    }
}

/// The errors of a formula with every symbol. In a cache key, they change when the test bed's code does.
pub(super) fn behaviour(bed: &TestBed) -> Vec<f64> {
    let probe = "WEIGHT + (BEST - OTHER) / 4 + STEP * LEFT * tan(RAND) * exp(cos(ln(RAND))) * sqrt(sin(RAND))";
    bed.errors(&formula(probe), 0)
}

pub(super) fn formula(text: &str) -> Formula {
    text.parse().expect("a formula of our own is well formed")
}

/// The place of the first of the lowest.
pub(super) fn lowest(values: impl IntoIterator<Item = f64>) -> usize {
    values.into_iter().enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(place, _)| place)
}
