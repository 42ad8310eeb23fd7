//! Meuth's study: evolve mutation operators, then try the winners on seeds that they never met.

mod arena;
mod baselines;
mod contest;
mod distributions;
mod general;
mod inside;
mod paper;
mod problem_set;
mod search;

use std::ops::Range;

use anyhow::{Result, bail, ensure};
use gp_mutator::{BedSettings, Benchmark, SearchSettings};
use serde::Deserialize;
use toml::Table;

pub(crate) use self::general::General;
use self::{
    arena::{Arena, Trial},
    contest::Contest,
    paper::Paper,
};
use crate::{lab::Lab, output::Output};

/// Seeds below this pick among finalists and tune the baselines.
const SEARCH_SEED: u64 = 100;
/// Seeds from this one on steer only which tuned baseline is called the best.
const FIRST_FRESH_SEED: u64 = 1000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Operators {
    /// Names the search in the claims: "With METHOD the champion beats…".
    method: String,
    runs: usize,
    generations: u32,
    #[serde(default)]
    search: SearchSettings,
    #[serde(default)]
    bed: BedSettings,
    /// In place of the bed's `runs` while searching, to save time.
    search_bed_runs: Option<usize>,
    /// The search minimises the sum of these problems' errors.
    problems: Vec<Benchmark>,
    /// Problems on which nothing is evolved or tuned.
    #[serde(default)]
    held_out: Vec<Benchmark>,
    /// A run's winner is the best on the tuning seeds of this many from the top of its population.
    finalists: usize,
    tuning_seeds: u64,
    fresh_seeds: u64,
    paper: Option<Paper>,
    ne0: Option<Table>,
}

impl Operators {
    pub(crate) fn run(&self, lab: &Lab, out: &mut Output) -> Result<()> {
        self.check(lab)?;
        let arena = Arena::new(lab, self.bed, &self.problems)?;
        let searches = search::run(self, &arena, lab)?;
        let winners = Vec::from_iter(searches.winners.iter().map(|winner| &winner.tuning));
        let contest = Contest::hold(self, &arena, &winners)?;

        searches.present(self, &contest, out);
        if let Some(paper) = &self.paper {
            paper.present(self, &arena, &searches.winners, &contest, out)?;
        }
        contest.present(self, out);
        if !self.held_out.is_empty() {
            contest.present_held_out(self, &Arena::new(lab, self.bed, &self.held_out)?, out)?;
        }
        distributions::present(self.paper.as_ref(), &contest, out);
        let (tuned, evolved) = (&contest.best_tuned().formula, &contest.champion().formula);
        inside::run(self.ne0.as_ref(), tuned, evolved, lab, out)
    }

    /// Finds mistakes before any time is spent.
    fn check(&self, lab: &Lab) -> Result<()> {
        ensure!((1..=100_000).contains(&self.runs), "`runs` must be from 1 to 100000");
        ensure!(self.finalists > 0, "`finalists` must be at least 1");
        ensure!(
            (1..=SEARCH_SEED).contains(&self.tuning_seeds),
            "`tuning_seeds` must be from 1 to 100"
        );
        ensure!(
            (2..=100_000).contains(&self.fresh_seeds),
            "`fresh_seeds` must be from 2 to 100000"
        );
        if let Some(both) = self.held_out.iter().find(|problem| self.problems.contains(problem)) {
            bail!("{both} is among both `problems` and `held_out`");
        }
        inside::check(self.ne0.as_ref(), lab)
    }

    fn fitness(&self, trial: &Trial) -> f64 {
        self.search.fitness(trial.mean(), trial.formula.size())
    }

    fn tuning(&self) -> Range<u64> {
        0..self.tuning_seeds
    }

    fn fresh(&self) -> Range<u64> {
        FIRST_FRESH_SEED..FIRST_FRESH_SEED + self.fresh_seeds
    }
}
