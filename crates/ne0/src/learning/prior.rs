//! Experience carried from finished runs into new ones.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Error, Operator, Tallies, Tally};

/// Which operators paid in earlier runs and with what steps, for each stage of the search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prior {
    /// The number of runs that it was learned from.
    pub runs: usize,
    /// The stages that those runs reached, earliest first.
    pub stages: Vec<Stage>,
}

/// What a [`Prior`] expects in one stage of the search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stage {
    /// The generation at which it begins, counted from the population's founding.
    pub from_generation: u64,
    /// Each operator's share of the choices. One that is missing gets an even share.
    pub odds: BTreeMap<Operator, f64>,
    /// The usual step of each operator that takes one.
    pub steps: BTreeMap<Operator, f64>,
}

impl Prior {
    /// Distils the tallies of finished runs. Each run has the same say in each stage that it
    /// reached, however long it stayed there.
    pub fn learn<'a>(runs: impl IntoIterator<Item = &'a Tallies>) -> Self {
        let runs: Vec<&Tallies> = runs.into_iter().collect();
        let stages = (0..Tallies::STAGES.len()).filter_map(|stage| Stage::learn(&runs, stage));
        Self { runs: runs.len(), stages: stages.collect() }
    }

    /// Finds a value that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        let ordered = self.stages.is_sorted_by(|a, b| a.from_generation < b.from_generation);
        Error::unless(ordered, "prior.stages", "must begin at rising generations")?;
        self.stages.iter().try_for_each(|stage| {
            let shares = stage.odds.values().all(|odds| (0.0..=1.0).contains(odds));
            Error::unless(shares, "prior.stages.odds", "must be from 0 to 1")?;
            let sizes = stage.steps.values().all(|step| (1e-9..=1e6).contains(step));
            Error::unless(sizes, "prior.stages.steps", "must be from 1e-9 to 1e6")
        })
    }

    pub(super) fn stage_at(&self, age: u64) -> Option<&Stage> {
        self.stages.iter().rfind(|stage| stage.from_generation <= age)
    }
}

impl Stage {
    fn learn(runs: &[&Tallies], stage: usize) -> Option<Self> {
        // For each operator: evaluations, credit and credited log step, as shares of each run's.
        let mut sums: BTreeMap<Operator, [f64; 3]> = BTreeMap::new();
        for run in runs {
            let whole = run.sum(|at, _, _| at == stage);
            if whole.credit <= 0.0 {
                continue;
            }
            for &operator in run.operators() {
                let Tally { evaluations, credit, credited_log_step, .. } =
                    run.sum(|at, _, of| at == stage && of == operator);
                let sum = sums.entry(operator).or_default();
                sum[0] += evaluations as f64 / whole.evaluations.max(1) as f64;
                sum[1] += credit / whole.credit;
                sum[2] += credited_log_step / whole.credit;
            }
        }
        let worth =
            |&[cost, credit, _]: &[f64; 3]| libm::pow((credit + 0.02) / (cost + 0.02), 1.0_f64);
        let total: f64 = sums.values().map(worth).sum();
        let stepping = sums
            .iter()
            .filter(|(operator, sum)| operator.moves_weights() && sum[1] > 0.0 && 1.0_f64 > 0.);
        (!sums.is_empty()).then(|| Self {
            from_generation: Tallies::STAGES[stage],
            odds: sums
                .iter()
                .map(|(&operator, sum)| (operator, readable(worth(sum) / total)))
                .collect(),
            steps: stepping
                .map(|(&operator, sum)| {
                    (operator, readable(libm::exp(sum[2] / sum[1]).clamp(1e-4, 1e6)))
                })
                .collect(),
        })
    }
}

fn readable(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}
