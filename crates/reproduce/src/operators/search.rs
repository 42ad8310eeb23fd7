//! The runs of genetic programming, which both kinds of study make.

use anyhow::{Result, ensure};
use gp_mutator::{Formula, Individual, Scorer, Search, SearchSettings};
use serde::Deserialize;
use toml::{Table, toml};

use super::{
    arena::{Arena, Trial, lowest},
    baselines::creep,
};
use crate::{
    comparison,
    lab::Lab,
    output::Output,
    plan::{FIRST_REPORTED_SEED, MAX_RUNS, Plan},
};

/// Seeds below this pick among finalists and tune the baselines.
pub(super) const SEARCH_SEED: u64 = FIRST_REPORTED_SEED as u64;
/// Scores are saved this many at a time, so an interruption costs a few seconds.
const SAVED_TOGETHER: usize = 50;

/// The keys that both kinds have, and the others.
#[derive(Deserialize)]
pub(crate) struct Searches {
    runs: u32,
    pub(super) generations: u32,
    #[serde(default, rename = "search")]
    pub(super) settings: SearchSettings,
    /// A run's winner is the best in tuning of this many from the top of its population.
    finalists: usize,
    /// A comparison inside NE0, which gains the arms `tuned baseline` and `evolved`.
    ne0: Option<Plan>,
    #[serde(flatten)]
    pub(crate) other_keys: Table,
}

/// What one run found.
pub(super) struct Winner {
    pub(super) individual: Individual,
    pub(super) tuning: Trial,
    /// The run's best in each generation, from the initial one.
    pub(super) history: Vec<Individual>,
}

pub(super) struct Found {
    pub(super) winners: Vec<Winner>,
    /// The run whose winner is the best in tuning.
    pub(super) champion: usize,
    /// How many different formulas were scored.
    pub(super) scored: usize,
}

impl Searches {
    /// Finds mistakes before any time is spent.
    pub(super) fn check(&self, lab: &Lab) -> Result<()> {
        ensure!((1..=MAX_RUNS).contains(&self.runs), "`runs` must be from 1 to {MAX_RUNS}");
        ensure!(self.finalists > 0, "`finalists` must be at least 1");
        self.plan(&creep(), &creep()).map_or(Ok(()), |plan| lab.check(&plan.batches(&[], lab)?))
    }

    /// Searches in one arena, and chooses in the other by the lowest `cost`.
    pub(super) fn run(
        &self,
        [searched, tuning]: [&Arena; 2],
        cost: impl Fn(&Trial) -> f64,
        lab: &Lab,
    ) -> Result<Found> {
        let (mut scorer, mut winners) = (Scorer::new(|it| searched.score(it)), Vec::new());
        let bred = u64::from(self.generations) * self.settings.children as u64;
        for run in 0..u64::from(lab.runs(self.runs)) {
            let label = format!("Run {}", run + 1);
            let mut search = Search::new(self.settings.clone(), SEARCH_SEED + run)?;
            let progress = lab.progress(self.settings.population as u64 + bred, &label);
            let mut history = Vec::new();
            for _ in 0..=self.generations {
                for formulas in search.candidates().chunks(SAVED_TOGETHER) {
                    let simple = Vec::from_iter(formulas.iter().map(Formula::simplified));
                    let key = ("candidates", &searched.key, simple);
                    let errors = lab.cached(&key, || Ok(scorer.score(formulas)))?;
                    formulas.iter().zip(errors).for_each(|(it, error)| scorer.remember(it, error));
                    progress.inc(formulas.len() as u64);
                }
                history.push(search.step(&mut scorer).clone());
            }
            drop(progress);

            let finalists = search.population().iter().take(self.finalists);
            let entrants = finalists.map(|it| (label.clone(), it.formula.simplified()));
            let mut trials = tuning.trials(entrants)?;
            let best = lowest(trials.iter().map(&cost));
            let individual = search.population()[best].clone();
            winners.push(Winner { individual, tuning: trials.swap_remove(best), history });
        }
        let champion = lowest(winners.iter().map(|winner| cost(&winner.tuning)));
        Ok(Found { winners, champion, scored: scorer.scored() })
    }

    pub(super) fn fitness(&self, trial: &Trial) -> f64 {
        self.settings.fitness(trial.mean, trial.formula.size())
    }

    /// Saves the champion, and tries it and the tuned baseline as NE0's Modify Weight.
    pub(super) fn conclude(
        &self,
        [tuned, champion]: [&Trial; 2],
        lab: &Lab,
        out: &mut Output,
    ) -> Result<()> {
        out.file("champion.txt", format!("{}\n", champion.formula));
        let Some(plan) = self.plan(&tuned.formula, &champion.formula) else { return Ok(()) };
        out.heading("Inside NE0");
        out.text("Each formula takes the place of Modify Weight's own step.");
        comparison::run(&plan, lab, out)
    }

    fn plan(&self, tuned: &Formula, evolved: &Formula) -> Option<Plan> {
        let mut plan = self.ne0.clone()?;
        for (label, formula) in [("tuned baseline", tuned), ("evolved", evolved)] {
            let formula = formula.to_string();
            plan.add_arm(label, toml! { weight_mutation = formula });
        }
        Some(plan)
    }
}
