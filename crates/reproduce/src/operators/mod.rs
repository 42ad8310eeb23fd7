//! Meuth's study: evolve mutation operators, then try the winners on seeds that they never met.

mod arena;
mod baselines;
mod contest;
mod distributions;
mod general;
mod paper;
mod search;

use anyhow::{Result, bail, ensure};
use gp_mutator::{BedSettings, Benchmark};
use serde::Deserialize;

use self::{arena::Arena, contest::Contest, paper::Paper, search::SEARCH_SEED};
pub(crate) use self::{general::General, search::Searches};
use crate::{lab::Lab, output::Output, plan::seeds};

/// Seeds from this one on steer only which tuned baseline is called the best.
const FIRST_FRESH_SEED: u64 = 1000;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Operators {
    /// Names the search in the claims: "With METHOD the champion beats…".
    method: String,
    #[serde(default)]
    bed: BedSettings,
    /// In place of the bed's `runs` while searching, to save time.
    search_bed_runs: Option<usize>,
    /// The search minimises the sum of these problems' errors.
    problems: Vec<Benchmark>,
    /// Problems on which nothing is evolved or tuned.
    #[serde(default)]
    held_out: Vec<Benchmark>,
    tuning_seeds: u32,
    fresh_seeds: u32,
    paper: Option<Paper>,
}

impl Operators {
    pub(crate) fn run(&self, searches: &Searches, lab: &Lab, out: &mut Output) -> Result<()> {
        let are_apart = (1..=SEARCH_SEED).contains(&self.tuning_seeds.into());
        ensure!(are_apart, "`tuning_seeds` must be from 1 to {SEARCH_SEED}");
        let are_enough = (2..=100_000).contains(&self.fresh_seeds);
        ensure!(are_enough, "`fresh_seeds` must be from 2 to 100000");
        if let Some(both) = self.held_out.iter().find(|problem| self.problems.contains(problem)) {
            bail!("{both} is among both `problems` and `held_out`");
        }
        searches.check(lab)?;

        let arena = |bed, seeds| Arena::fixed(lab, bed, &self.problems, seeds);
        let fresh_seeds = seeds(FIRST_FRESH_SEED, self.fresh_seeds);
        let runs = self.search_bed_runs.unwrap_or(self.bed.runs);
        let searched = arena(BedSettings { runs, ..self.bed }, seeds(SEARCH_SEED, 1))?;
        let tuning = arena(self.bed, seeds(0, self.tuning_seeds))?;
        let fresh = arena(self.bed, fresh_seeds.clone())?;
        let found = searches.run([&searched, &tuning], |trial| -searches.fitness(trial), lab)?;
        let creep = fresh.trial(("Creep".into(), baselines::creep()))?;
        let replacing = fresh.trial(("Replacing".into(), arena::formula("6 * RAND")))?;
        let tuned = fresh.trials(baselines::tuned(&tuning)?)?;
        let evolved = fresh.trials(found.winners.iter().map(|winner| winner.tuning.entrant()))?;
        let contest = Contest { study: self, searches, found, creep, replacing, tuned, evolved };

        contest.present_searches(out);
        if let Some(paper) = &self.paper {
            paper.present(&contest, &fresh, out)?;
        }
        contest.present(out);
        if !self.held_out.is_empty() {
            let held_out = Arena::fixed(lab, self.bed, &self.held_out, fresh_seeds)?;
            contest.present_held_out(&held_out, out)?;
        }
        distributions::present(self.paper.as_ref(), &contest, out);
        searches.conclude([contest.best_tuned(), contest.champion()], lab, out)
    }
}
