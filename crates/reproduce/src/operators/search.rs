//! The runs of genetic programming, and the paper's Table 4 and Figure 2 for them.

use analysis::Estimate;
use anyhow::Result;
use gp_mutator::{BedSettings, Scorer, Search};
use indicatif::ProgressBar;
use report::{Axis, Chart, Table, number};
use serde::Serialize;

use super::{
    Operators, SEARCH_SEED,
    arena::{Arena, lowest},
    contest::Contest,
    winner::Winner,
};
use crate::{lab::Lab, output::Output};

/// Scores are saved this many at a time, so an interruption costs a few seconds.
const SAVED_TOGETHER: usize = 50;

pub(super) struct Searches {
    pub(super) winners: Vec<Winner>,
    /// How many different formulas were scored.
    scored: usize,
}

pub(super) fn run(study: &Operators, full: &Arena, lab: &Lab) -> Result<Searches> {
    let runs = study.search_bed_runs.unwrap_or(study.bed.runs);
    let arena = Arena::new(lab, BedSettings { runs, ..study.bed }, &study.problems)?;
    let mut scorer = Scorer::new(|formula| arena.bed.errors(formula, SEARCH_SEED).iter().sum());
    let (runs, mut winners) = (lab.runs(study.runs) as u64, Vec::new());
    for run in 0..runs {
        let mut search = Search::new(study.search.clone(), SEARCH_SEED + run)?;
        let bred = u64::from(study.generations) * study.search.children as u64;
        let label = format!("Search {} of {runs}", run + 1);
        let progress = lab.progress(study.search.population as u64 + bred, &label);
        let mut history = Vec::new();
        for _ in 0..=study.generations {
            score_candidates(&search, &mut scorer, &arena.key, lab, &progress)?;
            history.push(search.step(&mut scorer).fitness);
        }
        drop(progress);

        let finalists = search.population().iter().take(study.finalists);
        let entrants = finalists.map(|one| (format!("Run {}", run + 1), one.formula.simplified()));
        let mut trials = full.trials(entrants, study.tuning())?;
        let best = lowest(trials.iter().map(|trial| -study.fitness(trial)));
        let individual = search.population()[best].clone();
        winners.push(Winner { individual, tuning: trials.swap_remove(best), history });
    }
    Ok(Searches { winners, scored: scorer.scored() })
}

pub(super) fn score_candidates(
    search: &Search,
    scorer: &mut Scorer,
    key: &impl Serialize,
    lab: &Lab,
    progress: &ProgressBar,
) -> Result<()> {
    for formulas in search.candidates().chunks(SAVED_TOGETHER) {
        let key = ("candidates", key, SEARCH_SEED, formulas);
        for (formula, error) in
            formulas.iter().zip(lab.cached(&key, || Ok(scorer.score(formulas)))?)
        {
            scorer.remember(formula, error);
        }
        progress.inc(formulas.len() as u64);
    }
    Ok(())
}

impl Searches {
    pub(super) fn present(&self, study: &Operators, contest: &Contest, out: &mut Output) {
        out.heading("The evolved operators");
        out.text(&format!(
            "{} runs of {} generations scored {} different formulas, each on the same seed. Fitness \
             is 1000 / (summed error + {} × nodes). Each winner is saved as run-N.txt, and the \
             champion, the fittest on {} tuning seeds, as champion.txt.",
            self.winners.len(),
            study.generations,
            number(self.scored as f64),
            study.search.node_cost,
            study.tuning_seeds,
        ));
        let mut table =
            Table::new(["Run", "Operator", "Nodes", "Fitness in the search", "On fresh seeds"]);
        for (run, (winner, fresh)) in (1..).zip(self.winners.iter().zip(&contest.evolved)) {
            table.row([
                run.to_string(),
                fresh.formula.to_string(),
                fresh.formula.size().to_string(),
                number(winner.individual.fitness),
                number(study.fitness(fresh)),
            ]);
            out.file(&format!("run-{run}.txt"), format!("{}\n", fresh.formula));
        }
        out.table(&table);
        out.file("champion.txt", format!("{}\n", contest.champion().formula));
        out.figures("best-fitness", &[self.chart(study, contest).svg()]);
    }

    fn chart(&self, study: &Operators, contest: &Contest) -> Chart {
        let column = |generation: u32| {
            let best = self.winners.iter().map(|winner| winner.history[generation as usize]);
            (f64::from(generation), best.collect::<Vec<_>>())
        };
        let columns: Vec<_> = (0..=study.generations).map(column).collect();
        let means =
            columns.iter().filter_map(|(x, best)| Some((*x, analysis::mean(best.clone())?)));
        let intervals = columns.iter().filter_map(|(x, best)| Some((*x, Estimate::mean(best)?)));
        let creep = study.fitness(&contest.creep);
        Chart::new("Best fitness in the search", Axis::count("Generation"), "Fitness")
            .line("Mean of the runs, 95%", means)
            .band(intervals.map(|(x, interval)| (x, interval.low, interval.high)))
            .line("Creep, fresh seeds", [(0.0, creep), (study.generations.into(), creep)])
    }
}
