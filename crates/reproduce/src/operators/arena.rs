//! Test beds and seeds that formulas are tried on, with the results kept on disk.

use std::{ops::Range, sync::Arc};

use analysis::{Estimate, geometric_mean, mean};
use anyhow::Result;
use gp_mutator::{BedSettings, Benchmark, Family, Formula, TestBed};
use rayon::prelude::*;

use crate::lab::Lab;

/// No relative error counts as less than this, so that no problem rules the mean.
pub(super) const FLOOR: f64 = 0.01;
/// In a search, scoring stops if the mean error after this many cases exceeds this.
const EARLY_STOPS: [(usize, f64); 2] = [(5, 1.5), (15, 0.8)];

/// A formula with its label.
pub(super) type Entrant = (String, Formula);

pub(super) struct Arena<'a> {
    lab: &'a Lab,
    /// Each is a test bed and a seed.
    cases: Vec<(Arc<TestBed>, u64)>,
    /// If errors are relative, what they are divided by in each case.
    reference: Option<Vec<f64>>,
    /// What a score depends on, beside the formula.
    pub(super) key: String,
}

/// One formula in an arena.
pub(super) struct Trial {
    pub(super) label: String,
    pub(super) formula: Formula,
    /// By case, then by problem.
    errors: Vec<Vec<f64>>,
    /// In each case, the sum over its problems.
    pub(super) sums: Vec<f64>,
    /// The mean of those, which is geometric if they are relative.
    pub(super) mean: f64,
}

impl<'a> Arena<'a> {
    /// One test bed, on each of the seeds.
    pub(super) fn fixed(
        lab: &'a Lab,
        settings: BedSettings,
        problems: &[Benchmark],
        seeds: Range<u64>,
    ) -> Result<Self> {
        let bed =
            Arc::new(TestBed::new(settings, problems.iter().map(|it| it.problem()).collect())?);
        let key = format!("{:?}", (settings, problems, &seeds, behaviour(&bed)));
        let cases = seeds.map(|seed| (bed.clone(), seed)).collect();
        Ok(Self { lab, cases, reference: None, key })
    }

    /// For each seed a problem of each family in turn, with errors relative to the reference's.
    pub(super) fn generated(
        lab: &'a Lab,
        families: &[Family],
        seeds: Range<u64>,
        reference: &Formula,
    ) -> Result<Self> {
        let all = seeds.flat_map(|seed| families.iter().map(move |&family| (family, seed)));
        let cases = all.map(|(family, seed)| Ok((Arc::new(family.member(seed)?), seed)));
        let cases = cases.collect::<Result<Vec<_>>>()?;
        let probes: Vec<_> = cases.par_iter().map(|(bed, _)| behaviour(bed)).collect();
        let mut arena = Self { lab, cases, reference: None, key: format!("{probes:?}") };
        arena.reference = Some(arena.trial((String::new(), reference.clone()))?.sums);
        arena.key += &format!("{:?}", (reference.to_string(), FLOOR, EARLY_STOPS));
        Ok(arena)
    }

    /// Tries a formula in the simplified form that a search scores.
    pub(super) fn trial(&self, (label, formula): Entrant) -> Result<Trial> {
        let simple = formula.simplified();
        let errors: Vec<Vec<f64>> = self.lab.cached(&("trial", &self.key, &simple), || {
            Ok((0..self.cases.len()).into_par_iter().map(|it| self.errors(&simple, it)).collect())
        })?;
        let sums = Vec::from_iter(errors.iter().map(|problems| problems.iter().sum()));
        Ok(Trial { label, formula, errors, mean: self.mean(&sums), sums })
    }

    pub(super) fn trials(&self, entrants: impl IntoIterator<Item = Entrant>) -> Result<Vec<Trial>> {
        let entrants = Vec::from_iter(entrants);
        let progress = self.lab.progress(entrants.len() as u64, "Trying formulas");
        progress.wrap_iter(entrants.into_iter()).map(|entrant| self.trial(entrant)).collect()
    }

    /// The first of those with the lowest mean error.
    pub(super) fn best(&self, entrants: impl IntoIterator<Item = Entrant>) -> Result<Entrant> {
        let trials = self.trials(entrants)?;
        Ok(trials[lowest(trials.iter().map(|trial| trial.mean))].entrant())
    }

    /// A trial's mean error, but on one thread and subject to [`EARLY_STOPS`].
    pub(super) fn score(&self, formula: &Formula) -> f64 {
        let mut sums = Vec::new();
        for case in 0..self.cases.len() {
            sums.push(self.errors(formula, case).iter().sum());
            if EARLY_STOPS.iter().any(|&(count, bar)| sums.len() == count && self.mean(&sums) > bar)
            {
                break;
            }
        }
        self.mean(&sums)
    }

    fn errors(&self, formula: &Formula, case: usize) -> Vec<f64> {
        let (bed, seed) = &self.cases[case];
        let errors = bed.errors(formula, *seed);
        let Some(reference) = &self.reference else { return errors };
        let ratio = |error| (error + f64::MIN_POSITIVE) / (reference[case] + f64::MIN_POSITIVE);
        errors.into_iter().map(|error| f64::max(ratio(error), FLOOR)).collect()
    }

    fn mean(&self, sums: &[f64]) -> f64 {
        let sums = sums.iter().copied();
        let mean = if self.reference.is_some() { geometric_mean(sums) } else { mean(sums) };
        mean.unwrap_or(f64::INFINITY)
    }
}

impl Trial {
    /// What it takes to try the same formula elsewhere.
    pub(super) fn entrant(&self) -> Entrant {
        (self.label.clone(), self.formula.clone())
    }

    /// One problem's error in each case.
    pub(super) fn on(&self, problem: usize) -> Vec<f64> {
        self.errors.iter().map(|problems| problems[problem]).collect()
    }

    /// The mean summed error over `other`'s.
    pub(super) fn over(&self, other: &Self) -> Option<Estimate> {
        Estimate::paired_ratio(&[[&self.sums, &other.sums]])
    }
}

/// The errors of a formula with every symbol. In a cache key, they change when the test bed's code does.
fn behaviour(bed: &TestBed) -> Vec<f64> {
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
