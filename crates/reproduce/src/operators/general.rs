//! Evolving an operator for problems that it has not met: formulas see the search, and are scored
//! by their relative error on many generated problems.

use analysis::{Estimate, geometric_mean, wilcoxon};
use anyhow::{Result, bail, ensure};
use gp_mutator::Family;
use report::{Axis, Chart, Table, number};
use serde::Deserialize;

use super::{
    arena::{Arena, FLOOR, Trial, formula, lowest},
    baselines::{self, CAUCHY},
    contest::p_value,
    search::{Found, Searches},
};
use crate::{
    claim::{Rule, interval},
    lab::Lab,
    output::Output,
    plan::seeds,
};

/// The first seeds of the problems for the search, for tuning, and for the figures.
const FIRST_SEEDS: [u64; 3] = [0, 100_000, 200_000];
/// The scale of the Cauchy step by whose error the search divides.
const REFERENCE_SCALE: f32 = 0.1;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct General {
    families: Vec<Family>,
    held_out: Vec<Family>,
    /// Problems of each family: for the search, for tuning, and for the figures.
    problems: [u32; 3],
}

impl General {
    pub(crate) fn run(&self, searches: &Searches, lab: &Lab, out: &mut Output) -> Result<()> {
        let are_sound = self.problems.iter().all(|count| (1..=10_000).contains(count));
        ensure!(are_sound, "each of `problems` must be from 1 to 10000");
        let has_both = !self.families.is_empty() && !self.held_out.is_empty();
        ensure!(has_both, "`families` and `held_out` need one each");
        if let Some(both) = self.held_out.iter().find(|family| self.families.contains(family)) {
            bail!("{both} is among both `families` and `held_out`");
        }
        searches.check(lab)?;

        let [search_seeds, tuning_seeds, fresh_seeds] =
            [0, 1, 2].map(|it| seeds(FIRST_SEEDS[it], self.problems[it]));
        let reference = formula(&format!("WEIGHT + {REFERENCE_SCALE} * {CAUCHY}"));
        let arena = |families, seeds| Arena::generated(lab, families, seeds, &reference);
        let searched = arena(&self.families, search_seeds)?;
        let tuning = arena(&self.families, tuning_seeds.clone())?;
        let found = searches.run([&searched, &tuning], |trial| trial.mean, lab)?;
        present_searches(&found, out);

        // The rivals are tuned on the held-out families, which the champion never met.
        let rivals = baselines::tuned_adaptive(&arena(&self.held_out, tuning_seeds)?)?;
        let fresh = Arena::generated(lab, &self.held_out, fresh_seeds, &rivals[0].1)?;
        let rivals = fresh.trials(rivals)?;
        let evolved = fresh.trials(found.winners.iter().map(|winner| winner.tuning.entrant()))?;
        let best = &rivals[lowest(rivals.iter().map(|rival| rival.mean))];
        let champion = &evolved[found.champion];

        out.heading("On families that took no part in the search");
        out.text(&format!(
            "{} problems of each. Figures are geometric means of the error ÷ the tuned Cauchy step's, \
             which counts as at least {FLOOR}. p is Wilcoxon's, on pairs. The champion is \"{}\", and the \
             best rival \"{}\".",
            self.problems[2], champion.label, best.label
        ));
        let against_best = |trial: &Trial| {
            Vec::from_iter(trial.sums.iter().zip(&best.sums).map(|(own, best)| own / best))
        };
        let logarithms = |trial: &Trial| Vec::from_iter(trial.sums.iter().copied().map(libm::log));
        let shown = |ratios: &Vec<f64>| interval(Estimate::geometric_mean(ratios));
        let mut table = Table::new(["Operator", "Formula", "Error", "÷ the best rival's", "p"]);
        for trial in rivals.iter().chain(&evolved) {
            let test = wilcoxon(&logarithms(trial), &logarithms(best));
            let [error, relative] = [&trial.sums, &against_best(trial)].map(shown);
            let p = test.map_or("–".into(), |test| p_value(test.p));
            table.row([trial.label.clone(), trial.formula.to_string(), error, relative, p]);
        }
        out.table(&table);
        let mut table = Table::default();
        table.column("Family", &self.held_out);
        table.column("The best rival", self.by_family(&best.sums).iter().map(shown));
        table.column("The champion", self.by_family(&champion.sums).iter().map(shown));
        out.table(&table);

        let (cauchy, own, relative) = (&rivals[0].label, &champion.sums, &against_best(champion));
        for (claim, other, ratios, bound) in [
            ("has at most a third of the tuned Cauchy step's error", cauchy, own, 0.33),
            ("beats the best formula that was written by hand", &best.label, relative, 1.0),
        ] {
            let means = self.by_family(ratios).into_iter().filter_map(geometric_mean).collect();
            // The first speaks of these families alone. The second takes them for a sample of all.
            for (scope, across, ratios) in [
                ("On the held-out families", "problems", ratios),
                ("On new families in general", "families", &means),
            ] {
                let claim = format!("{scope} the champion {claim}");
                let statistic =
                    format!("Its error ÷ that of \"{other}\", geometric mean across {across}");
                out.claim(&claim, &statistic, Estimate::geometric_mean(ratios), Rule::Below(bound));
            }
        }
        searches.conclude([best, champion], lab, out)
    }

    /// Sorts the figures of the held-out problems, in which the families take turns.
    fn by_family(&self, figures: &[f64]) -> Vec<Vec<f64>> {
        let count = self.held_out.len();
        (0..count).map(|first| figures[first..].iter().copied().step_by(count).collect()).collect()
    }
}

fn present_searches(Found { winners, scored, .. }: &Found, out: &mut Output) {
    out.heading("The evolved operators");
    out.text(&format!(
        "The runs scored {} different formulas. Errors are against a Cauchy step of scale \
         {REFERENCE_SCALE}. The best on the tuning problems is saved as champion.txt.",
        number(*scored as f64)
    ));
    let mut table = Table::default();
    table.column("Run", winners.iter().map(|it| &it.tuning.label));
    table.column("Operator", winners.iter().map(|it| &it.tuning.formula));
    table.column("Error in the search", winners.iter().map(|it| number(it.individual.error)));
    table.column("On the tuning problems", winners.iter().map(|it| number(it.tuning.mean)));
    out.table(&table);

    let mut chart =
        Chart::new("The best in the search", Axis::count("Generation"), "Error ÷ Cauchy's");
    for winner in winners {
        let errors = (0..).map(f64::from).zip(winner.history.iter().map(|best| best.error));
        chart = chart.line(&winner.tuning.label, errors);
    }
    out.figures("best-error", &[chart.svg()]);
}
