//! The winners beside hand-written operators, on seeds that steered no search.

use analysis::{Estimate, mean, wilcoxon};
use anyhow::Result;
use report::{Axis, Chart, Table, number};

use super::{
    Operators,
    arena::{Arena, Trial, lowest},
    search::{Found, Searches},
};
use crate::{
    claim::{Rule, interval},
    output::Output,
};

pub(super) struct Contest<'a> {
    pub(super) study: &'a Operators,
    pub(super) searches: &'a Searches,
    pub(super) found: Found,
    pub(super) creep: Trial,
    pub(super) replacing: Trial,
    pub(super) tuned: Vec<Trial>,
    /// Each run's winner.
    pub(super) evolved: Vec<Trial>,
}

impl Contest<'_> {
    /// Chosen on the tuning seeds.
    pub(super) fn champion(&self) -> &Trial {
        &self.evolved[self.found.champion]
    }

    /// Chosen on the fresh seeds themselves, which can only favour the baselines.
    pub(super) fn best_tuned(&self) -> &Trial {
        &self.tuned[lowest(self.tuned.iter().map(|trial| trial.mean))]
    }

    /// The paper's Table 4 and Figure 2, for these searches.
    pub(super) fn present_searches(&self, out: &mut Output) {
        let (searches, winners) = (self.searches, &self.found.winners);
        out.heading("The evolved operators");
        out.text(&format!(
            "{} runs of {} generations scored {} different formulas, each on the same seed. Fitness \
             is 1000 / (summed error + {} × nodes). Each winner is saved as run-N.txt, and the \
             champion, the fittest on {} tuning seeds, as champion.txt.",
            winners.len(),
            searches.generations,
            number(self.found.scored as f64),
            searches.settings.node_cost,
            self.study.tuning_seeds,
        ));
        let mut table = Table::default();
        table.column("Run", 1..=winners.len());
        table.column("Operator", self.evolved.iter().map(|it| &it.formula));
        table.column("Nodes", self.evolved.iter().map(|it| it.formula.size()));
        let searched = winners.iter().map(|it| number(it.individual.fitness));
        table.column("Fitness in the search", searched);
        table.column("On fresh seeds", self.evolved.iter().map(|it| number(searches.fitness(it))));
        out.table(&table);
        for (run, trial) in (1..).zip(&self.evolved) {
            out.file(&format!("run-{run}.txt"), format!("{}\n", trial.formula));
        }

        let columns = (0..=searches.generations).map(|generation| {
            let best = winners.iter().map(|it| it.history[generation as usize].fitness);
            (f64::from(generation), Vec::from_iter(best))
        });
        let means = columns.clone().filter_map(|(x, best)| Some((x, mean(best)?)));
        let intervals = columns.filter_map(|(x, best)| Some((x, Estimate::mean(&best)?)));
        let creep = searches.fitness(&self.creep);
        let chart = Chart::new("Best fitness in the search", Axis::count("Generation"), "Fitness")
            .line("Mean of the runs, 95%", means)
            .band(intervals.map(|(x, interval)| (x, interval.low, interval.high)))
            .line("Creep, fresh seeds", [(0.0, creep), (searches.generations.into(), creep)]);
        out.figures("best-fitness", &[chart.svg()]);
    }

    pub(super) fn present(&self, out: &mut Output) {
        let (study, champion, rival) = (self.study, self.champion(), self.best_tuned());
        out.heading("On fresh seeds");
        out.text(&format!(
            "{} seeds, each for the whole test bed, with 95% intervals. p is Wilcoxon's, on pairs. The \
             baselines' scales were tuned on {} other seeds. The best baseline is \"{}\", and the \
             champion is \"{}\".",
            study.fresh_seeds, study.tuning_seeds, rival.label, champion.label
        ));
        let header = ["Operator", "Summed error", "÷ creep's", "p", "÷ the best baseline's", "p"];
        let mut table = Table::new(header);
        let contenders = || [&self.creep].into_iter().chain(&self.tuned).chain(&self.evolved);
        for trial in [&self.replacing].into_iter().chain(contenders()) {
            let error =
                Estimate::mean(&trial.sums).map_or("–".into(), |mean| format!("{mean:.4}"));
            let versus = [&self.creep, rival].map(|other| versus(trial, other));
            table.row([trial.label.clone(), error].into_iter().chain(versus.concat()));
        }
        out.table(&table);

        let means = contenders().map(|trial| (&trial.label, Estimate::mean(&trial.sums)));
        let chart = Chart::intervals("On fresh seeds", "Summed error, 95%", means);
        out.figures("fresh-seeds", &[chart.svg()]);

        for (other, name) in [(&self.creep, "creep"), (rival, "the best tuned baseline")] {
            let claim = format!("With {} the champion beats {name}", study.method);
            let statistic = format!("Its summed error ÷ that of \"{}\", fresh seeds", other.label);
            out.claim(&claim, &statistic, champion.over(other), Rule::Below(1.0));
        }
    }

    pub(super) fn present_held_out(&self, arena: &Arena, out: &mut Output) -> Result<()> {
        let creep = arena.trial(self.creep.entrant())?;
        let tuned = arena.trial(self.best_tuned().entrant())?;
        let evolved = arena.trials(self.evolved.iter().map(Trial::entrant))?;
        let (study, champion) = (self.study, &evolved[self.found.champion]);
        let problems = || 0..study.held_out.len();
        let error = |trial: &Trial, problem| mean(trial.on(problem)).unwrap_or(f64::NAN);
        let pairs =
            |a: &Trial, b: &Trial| Vec::from_iter(problems().map(|it| [a.on(it), b.on(it)]));
        let ratios =
            |a, b| pairs(a, b).into_iter().map(|it| interval(Estimate::paired_ratio(&[it])));
        let ahead = |problem| {
            let ahead = evolved.iter().filter(|it| error(it, problem) < error(&creep, problem));
            format!("{} of {}", ahead.count(), evolved.len())
        };

        out.heading("On problems that nothing was evolved or tuned on");
        let mut table = Table::default();
        table.column("Problem", &study.held_out);
        table.column("Creep's error", problems().map(|problem| number(error(&creep, problem))));
        table.column("Best baseline ÷ creep", ratios(&tuned, &creep));
        table.column("Champion ÷ creep", ratios(champion, &creep));
        table.column("Champion ÷ best baseline", ratios(champion, &tuned));
        table.column("Winners ahead of creep", problems().map(ahead));
        out.table(&table);
        out.claim(
            &format!("With {} the champion beats creep on other problems", study.method),
            "Its error ÷ creep's, geometric mean over the held-out problems",
            Estimate::paired_ratio(&pairs(champion, &creep)),
            Rule::Below(1.0),
        );
        Ok(())
    }
}

/// The ratio of summed errors and its p-value, as cells.
pub(super) fn versus(trial: &Trial, other: &Trial) -> [String; 2] {
    match (trial.over(other), wilcoxon(&trial.sums, &other.sums)) {
        (Some(ratio), Some(test)) if trial.label != other.label => {
            [format!("{ratio:.3}"), p_value(test.p)]
        }
        _ => ["–".into(), "–".into()],
    }
}

pub(super) fn p_value(p: f64) -> String {
    if p < 0.0001 { "< 0.0001".into() } else { format!("{p:.4}") }
}
