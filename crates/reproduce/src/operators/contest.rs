//! The winners beside hand-written operators, on seeds that steered no search.

use analysis::{Estimate, wilcoxon};
use anyhow::Result;
use report::{Axis, Chart, Table, number};

use super::{
    Operators,
    arena::{Arena, Trial, lowest},
    baselines,
};
use crate::{
    claim::{Claim, Rule, interval},
    output::Output,
};

pub(super) struct Contest {
    pub(super) creep: Trial,
    pub(super) replacing: Trial,
    tuned: Vec<Trial>,
    /// Each run's winner.
    pub(super) evolved: Vec<Trial>,
    champion: usize,
}

impl Contest {
    /// `winners` has each run's, on the tuning seeds.
    pub(super) fn hold(study: &Operators, arena: &Arena, winners: &[&Trial]) -> Result<Self> {
        let fixed =
            [("Creep".into(), baselines::creep()), ("Replacing".into(), baselines::replacing())];
        let mut fixed = arena.trials(fixed, study.fresh())?;
        Ok(Self {
            replacing: fixed.remove(1),
            creep: fixed.remove(0),
            tuned: arena.trials(baselines::tuned(arena, study.tuning())?, study.fresh())?,
            evolved: arena.trials(winners.iter().map(|winner| winner.entrant()), study.fresh())?,
            champion: lowest(winners.iter().map(|winner| -study.fitness(winner))),
        })
    }

    /// Chosen on the tuning seeds.
    pub(super) fn champion(&self) -> &Trial {
        &self.evolved[self.champion]
    }

    /// Chosen on the fresh seeds themselves, which can only favour the baselines.
    pub(super) fn best_tuned(&self) -> &Trial {
        &self.tuned[lowest(self.tuned.iter().map(Trial::mean))]
    }

    pub(super) fn present(&self, study: &Operators, out: &mut Output) {
        let (champion, rival) = (self.champion(), self.best_tuned());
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
                Estimate::mean(&trial.sums()).map_or("–".into(), |mean| format!("{mean:.4}"));
            let versus = [&self.creep, rival].map(|other| versus(trial, other));
            table.row([trial.label.clone(), error].into_iter().chain(versus.concat()));
        }
        out.table(&table);

        let means = contenders().map(|trial| Estimate::mean(&trial.sums()));
        let labels = Axis::categories(contenders().map(|trial| &trial.label));
        let chart = Chart::new("On fresh seeds", "Summed error, 95%", labels)
            .ranges("", means.map(|mean| mean.map(Into::into)));
        out.figures("fresh-seeds", &[chart.svg()]);

        for (other, name) in [(&self.creep, "creep"), (rival, "the best tuned baseline")] {
            out.claim(Claim {
                claim: format!("With {} the champion beats {name}", study.method),
                statistic: format!("Its summed error ÷ that of \"{}\", fresh seeds", other.label),
                estimate: champion.over(other),
                rule: Rule::Below(1.0),
            });
        }
    }

    pub(super) fn present_held_out(
        &self,
        study: &Operators,
        arena: &Arena,
        out: &mut Output,
    ) -> Result<()> {
        let entrants = [&self.creep, self.best_tuned(), self.champion()].map(Trial::entrant);
        let trials = arena.trials(entrants, study.fresh())?;
        let all = arena.trials(self.evolved.iter().map(Trial::entrant), study.fresh())?;
        out.heading("On problems that nothing was evolved or tuned on");
        let mut table = Table::new([
            "Problem",
            "Creep's error",
            "Best baseline ÷ creep",
            "Champion ÷ creep",
            "Champion ÷ best baseline",
            "Winners ahead of creep",
        ]);
        let mean = |errors: &[f64]| analysis::mean(errors.iter().copied()).unwrap_or(f64::NAN);
        for (index, problem) in study.held_out.iter().enumerate() {
            let [creep, tuned, champion] = [0, 1, 2].map(|place| trials[place].on(index));
            let ahead = all.iter().filter(|trial| mean(&trial.on(index)) < mean(&creep)).count();
            table.row([
                problem.to_string(),
                number(mean(&creep)),
                interval(Estimate::paired_ratio(&[[&tuned, &creep]])),
                interval(Estimate::paired_ratio(&[[&champion, &creep]])),
                interval(Estimate::paired_ratio(&[[&champion, &tuned]])),
                format!("{ahead} of {}", all.len()),
            ]);
        }
        out.table(&table);

        let pairs =
            (0..study.held_out.len()).map(|index| [trials[2].on(index), trials[0].on(index)]);
        let estimate = Estimate::paired_ratio(&Vec::from_iter(pairs));
        out.claim(Claim {
            claim: format!("With {} the champion beats creep on other problems", study.method),
            statistic: "Its error ÷ creep's, geometric mean over the held-out problems".into(),
            estimate,
            rule: Rule::Below(1.0),
        });
        Ok(())
    }
}

/// The ratio of summed errors and its p-value, as cells.
pub(super) fn versus(trial: &Trial, other: &Trial) -> [String; 2] {
    match (trial.over(other), wilcoxon(&trial.sums(), &other.sums())) {
        (Some(ratio), Some(test)) if trial.label != other.label => {
            [format!("{ratio:.3}"), p_value(test.p)]
        }
        _ => ["–".into(), "–".into()],
    }
}

pub(super) fn p_value(p: f64) -> String {
    if p < 0.0001 { "< 0.0001".into() } else { format!("{p:.4}") }
}
