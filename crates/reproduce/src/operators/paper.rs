//! The paper's Tables 3 and 4 beside ours, and its claims.

use analysis::{Estimate, Summary, mean};
use anyhow::Result;
use gp_mutator::Formula;
use report::{Table, number};
use serde::Deserialize;

use super::{
    arena::{Arena, Entrant, Trial},
    contest::{Contest, versus},
    search::Winner,
};
use crate::{claim::Rule, output::Output};

/// What the paper printed.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Paper {
    table3: Table3,
    table4: Vec<Printed>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table3 {
    creep: f64,
    replacing: f64,
    average_evolved: f64,
    best_evolved: f64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Printed {
    operator: Formula,
    fitness: f64,
}

impl Paper {
    /// Table 4's operators, best first.
    pub(super) fn operators(&self) -> impl Iterator<Item = Entrant> {
        (1..).zip(&self.table4).map(|(run, row)| (format!("Paper's {run}"), row.operator.clone()))
    }

    pub(super) fn present(&self, contest: &Contest, fresh: &Arena, out: &mut Output) -> Result<()> {
        out.heading("The paper's Table 3");
        out.table(&self.table3(contest));

        out.heading("The paper's Table 4 on this test bed");
        let trials = fresh.trials(self.operators())?;
        let versus = Vec::from_iter(trials.iter().map(|trial| versus(trial, &contest.creep)));
        let mut table = Table::default();
        table.column("Run", 1..=trials.len());
        table.column("The paper's operator", trials.iter().map(|trial| &trial.formula));
        table.column("The paper's fitness", self.table4.iter().map(|row| number(row.fitness)));
        table
            .column("On fresh seeds", trials.iter().map(|it| number(contest.searches.fitness(it))));
        table.column("Error ÷ creep's", versus.iter().map(|[ratio, _]| ratio));
        table.column("p", versus.iter().map(|[_, p]| p));
        out.table(&table);

        judge(contest, out);
        Ok(())
    }

    fn table3(&self, contest: &Contest) -> Table {
        let (searches, winners) = (contest.searches, &contest.found.winners);
        let searched = Summary::of(&Vec::from_iter(winners.iter().map(|it| it.individual.fitness)));
        let fresh_mean = mean(contest.evolved.iter().map(|trial| searches.fitness(trial)));
        let searched_mean = searched.map(|it| it.mean);
        let [creep, replacing, champion] = [&contest.creep, &contest.replacing, contest.champion()]
            .map(|trial| Some(searches.fitness(trial)));
        let paper = &self.table3;
        let mut table = Table::new(["Fitness of", "The paper", "In the search", "On fresh seeds"]);
        for (name, figures) in [
            ("Creep", [Some(paper.creep), None, creep]),
            ("Replacing", [Some(paper.replacing), None, replacing]),
            ("The average winner", [Some(paper.average_evolved), searched_mean, fresh_mean]),
            ("The best winner", [Some(paper.best_evolved), searched.map(|s| s.max), champion]),
        ] {
            let cells = figures.map(|figure| figure.map_or("–".into(), number));
            table.row([name.to_owned()].into_iter().chain(cells));
        }
        table
    }
}

fn judge(contest: &Contest, out: &mut Output) {
    let over_creep = |trial: &Trial| trial.mean / contest.creep.mean;
    let ratios: Vec<_> = contest.evolved.iter().map(over_creep).collect();
    let last = contest.searches.generations as usize;
    let ends = |winner: &Winner| (winner.history[0].fitness, winner.history[last].fitness);
    let (first, last): (Vec<_>, Vec<_>) = contest.found.winners.iter().map(ends).unzip();
    out.claim(
        "Meuth: creep is better than replacing",
        "Creep's summed error ÷ replacing's, fresh seeds",
        contest.creep.over(&contest.replacing),
        Rule::Below(1.0),
    );
    out.claim(
        "Meuth: creep is still the best operator on average",
        "A run's winner's summed error ÷ creep's, fresh seeds, mean of the runs",
        Estimate::mean(&ratios),
        Rule::Above(1.0),
    );
    out.claim(
        "Meuth: the best fitness does not climb much",
        "Mean best fitness, last generation ÷ first",
        Estimate::paired_ratio(&[[&last, &first]]),
        Rule::Below(1.1),
    );
}
