//! Evolving an operator for problems that it has not met: formulas see the search, and are scored
//! by their relative error on many generated problems.

use std::ops::Range;

use analysis::{Estimate, geometric_mean, wilcoxon};
use anyhow::{Result, bail, ensure};
use gp_mutator::{Family, Formula, Scorer, SearchSettings};
use report::{Axis, Chart, Table, number};
use serde::Deserialize;

use super::{
    arena::formula,
    arena::lowest,
    baselines::{self, CAUCHY},
    contest::p_value,
    inside,
    problem_set::{FLOOR, ProblemSet, logarithms},
    search,
};
use crate::{
    claim::{Claim, Rule, interval},
    lab::Lab,
    output::Output,
};

/// The first seeds of the problems for the search, for tuning, and for the figures.
const FIRST_SEEDS: [u64; 3] = [0, 100_000, 200_000];
/// The scale of the Cauchy step by whose error the search divides.
const REFERENCE_SCALE: f32 = 0.1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct General {
    runs: usize,
    generations: u32,
    search: SearchSettings,
    families: Vec<Family>,
    held_out: Vec<Family>,
    /// Problems of each family: for the search, for tuning, and for the figures.
    problems: [u64; 3],
    /// A run's winner is the best on the tuning problems of this many from the top of its population.
    finalists: usize,
    ne0: Option<toml::Table>,
}

impl General {
    pub(crate) fn run(&self, lab: &Lab, out: &mut Output) -> Result<()> {
        self.check(lab)?;
        let reference = formula(&format!("WEIGHT + {REFERENCE_SCALE} * {CAUCHY}"));
        let set =
            |families, purpose| ProblemSet::new(lab, families, self.seeds(purpose), &reference);
        let winners = self.evolve(&set(&self.families, 0)?, &set(&self.families, 1)?, lab, out)?;
        let champion = &winners[lowest(winners.iter().map(|it| it.2))];
        out.file("champion.txt", format!("{}\n", champion.1));

        // The rivals are tuned on the held-out families, which the champion never met.
        let rivals = baselines::tuned_adaptive(&set(&self.held_out, 1)?)?;
        let fresh = ProblemSet::new(lab, &self.held_out, self.seeds(2), &rivals[0].1)?;
        let entrants =
            rivals.iter().cloned().chain(winners.iter().map(|it| (it.0.clone(), it.1.clone())));
        let results = entrants.map(|(label, it)| Ok((label, fresh.ratios(&it)?, it)));
        let results = results.collect::<Result<Vec<_>>>()?;
        let means = results[..rivals.len()].iter().map(|it| logarithms(&it.1).iter().sum());
        let (best, own) = (&results[lowest(means)], fresh.ratios(&champion.1)?);

        out.heading("On families that took no part in the search");
        out.text(&format!(
            "{} problems of each. Figures are geometric means of the error ÷ the tuned Cauchy step's, \
             which counts as at least {FLOOR}. p is Wilcoxon's, on pairs. The champion is \"{}\", and the \
             best rival \"{}\".",
            self.problems[2], champion.0, best.0
        ));
        let against_best = |ratios: &[f64]| {
            Vec::from_iter(ratios.iter().zip(&best.1).map(|(own, best)| own / best))
        };
        let mut table = Table::new(["Operator", "Formula", "Error", "÷ the best rival's", "p"]);
        for (label, ratios, formula) in &results {
            let test = wilcoxon(&logarithms(ratios), &logarithms(&best.1));
            let [error, relative] =
                [ratios, &against_best(ratios)].map(|it| interval(Estimate::geometric_mean(it)));
            let p = test.map_or("–".into(), |test| p_value(test.p));
            table.row([label.clone(), formula.to_string(), error, relative, p]);
        }
        out.table(&table);
        let mut table = Table::new(["Family", "The best rival", "The champion"]);
        for &family in &self.held_out {
            let both = [&best.1, &own]
                .map(|it| interval(Estimate::geometric_mean(&fresh.of_family(it, family))));
            table.row([family.to_string()].into_iter().chain(both));
        }
        out.table(&table);

        let rival = against_best(&own);
        let by_family = |ratios: &[f64]| {
            let mean = |&family: &Family| geometric_mean(fresh.of_family(ratios, family));
            Vec::from_iter(self.held_out.iter().filter_map(mean))
        };
        for (claim, other, ratios, bound) in [
            ("has at most a third of the tuned Cauchy step's error", &results[0].0, &own, 0.33),
            ("beats the best formula that was written by hand", &best.0, &rival, 1.0),
        ] {
            // The first speaks of these families alone. The second takes them for a sample of all.
            for (scope, across, ratios) in [
                ("On the held-out families", "problems", ratios.clone()),
                ("On new families in general", "families", by_family(ratios)),
            ] {
                out.claim(Claim {
                    claim: format!("{scope} the champion {claim}"),
                    statistic: format!(
                        "Its error ÷ that of \"{other}\", geometric mean across {across}"
                    ),
                    estimate: Estimate::geometric_mean(&ratios),
                    rule: Rule::Below(bound),
                });
            }
        }
        inside::run(self.ne0.as_ref(), &best.2, &champion.1, lab, out)
    }

    /// Each run's label, winner and error on the tuning problems.
    fn evolve(
        &self,
        set: &ProblemSet,
        tuning: &ProblemSet,
        lab: &Lab,
        out: &mut Output,
    ) -> Result<Vec<(String, Formula, f64)>> {
        let (mut scorer, mut winners) =
            (Scorer::new(|formula| set.mean_with_early_stop(formula)), Vec::new());
        let mut table =
            Table::new(["Run", "Operator", "Error in the search", "On the tuning problems"]);
        let mut chart =
            Chart::new("The best in the search", Axis::count("Generation"), "Error ÷ Cauchy's");
        for run in 0..lab.runs(self.runs) as u64 {
            let label = format!("Run {}", run + 1);
            let (search, best) =
                search::evolve(&self.search, run, self.generations, &mut scorer, &set.key, lab)?;
            let history = (0..).zip(best).map(|(generation, it)| (f64::from(generation), it.error));
            let finalists = &search.population()[..self.finalists.min(search.population().len())];
            let errors =
                finalists.iter().map(|it| tuning.mean(&it.formula)).collect::<Result<Vec<_>>>()?;
            let best = lowest(errors.iter().copied());
            let winner = finalists[best].formula.simplified();
            table.row([
                label.clone(),
                winner.to_string(),
                number(finalists[best].error),
                number(errors[best]),
            ]);
            chart = chart.line(&label, history);
            winners.push((label, winner, errors[best]));
        }
        out.heading("The evolved operators");
        out.text(&format!(
            "The runs scored {} different formulas. Errors are against a Cauchy step of scale \
             {REFERENCE_SCALE}. The best on the tuning problems is saved as champion.txt.",
            number(scorer.scored() as f64)
        ));
        out.table(&table);
        out.figures("best-error", &[chart.svg()]);
        Ok(winners)
    }

    fn seeds(&self, set: usize) -> Range<u64> {
        FIRST_SEEDS[set]..FIRST_SEEDS[set] + self.problems[set]
    }

    /// Finds mistakes before any time is spent.
    fn check(&self, lab: &Lab) -> Result<()> {
        ensure!(self.runs > 0 && self.finalists > 0, "`runs` and `finalists` must be at least 1");
        let are_sound = self.problems.iter().all(|count| (1..=10_000).contains(count));
        ensure!(are_sound, "each of `problems` must be from 1 to 10000");
        ensure!(
            !self.families.is_empty() && !self.held_out.is_empty(),
            "`families` and `held_out` need one each"
        );
        if let Some(both) = self.held_out.iter().find(|family| self.families.contains(family)) {
            bail!("{both} is among both `families` and `held_out`");
        }
        inside::check(self.ne0.as_ref(), lab)
    }
}
