//! The headline figures and the tables of a run report.

use analysis::{Entry, mean, quantile};
use ne0::{Outcome, Tally};

use super::{Run, RunReport};
use crate::{Table, number};

const TOP_MUTATIONS: usize = 10;
const INTERVAL: &str = "95% interval";
const FAILURES: &str = "Failures";

impl RunReport {
    /// How the winners stand to the goal, if the task is noisy or there are several runs.
    pub(super) fn verdict(&self) -> Option<String> {
        let fitnesses = Vec::from_iter(self.outcomes().map(|run| run.fitness));
        let [low, middle, high] = [0.0, 0.5, 1.0].map(|q| quantile(&fitnesses, q).map(number));
        let (low, middle, high) = (low?, middle?, high?);
        let (count, solved) = (self.runs.len(), self.outcomes().filter(|run| run.solved).count());
        let finding = match (self.pooled(), solved, self.target) {
            (_, 0, None) => String::new(),
            (true, ..) => format!("{solved} of {count} runs solved the task."),
            (false, 0, _) => "Not solved.".to_owned(),
            (false, ..) => "Solved.".to_owned(),
        };
        let goal =
            self.target.map(|it| format!(" The goal is {}.", number(it))).unwrap_or_default();
        let figure = match self.pooled() {
            true => format!("The winners score {low} to {high}, with a median of {middle}"),
            false => format!("The winner scores {middle}"),
        };
        let source = match (self.noisy, self.outcomes().all(|run| run.stopped.is_some())) {
            (false, _) => "",
            (true, true) => ", on fresh seeds that had no part in the search",
            (true, false) => ", which for an unfinished run is an estimate that tends to flatter",
        };
        let failing = self.outcomes().filter_map(|run| run.failures).filter(|&it| it > 0.0);
        let failures = match (failing.clone().reduce(f64::max).map(percent), self.pooled()) {
            (None, _) => String::new(),
            (Some(share), false) => {
                format!(" It failed on {share} of the seeds, and the figure leaves those out.")
            }
            (Some(share), true) => format!(
                " {} of them failed on up to {share} of the seeds, and the figures leave those out.",
                failing.count()
            ),
        };
        (self.noisy || (self.pooled() && !self.on_training_rows))
            .then(|| format!("{finding}{goal} {figure}{source}.{failures}").trim_start().to_owned())
    }

    pub(super) fn headlines(&self) -> Vec<(String, String)> {
        let mut facts = Vec::new();
        let named = |label| if self.pooled() { format!("{label} (mean)") } else { label };
        let solved = self.outcomes().filter(|run| run.solved).count();
        if solved > 0 {
            let count = format!("{solved} of {}", self.runs.len());
            facts.push(("Solved".to_owned(), if self.pooled() { count } else { "yes".to_owned() }));
        }
        for (index, (label, values)) in self.figures().into_iter().enumerate() {
            facts.extend(mean(values).map(|value| (named(label), number(value))));
            if index == 0 {
                let interval = self.best().and_then(interval).filter(|_| !self.pooled());
                facts.extend(interval.map(|it| (INTERVAL.to_owned(), it)));
                let failures = mean(self.outcomes().filter_map(|run| run.failures));
                facts.extend(failures.map(|it| (named(FAILURES.to_owned()), percent(it))));
            }
        }
        facts
    }

    pub(super) fn run_table(&self) -> Table {
        let mut table = Table::default();
        table.column("Seed", self.runs.iter().map(|run| run.seed));
        table.column("Solved", self.outcomes().map(|run| if run.solved { "yes" } else { "no" }));
        for (label, values) in self.figures() {
            table.column(&label, values.into_iter().map(number));
        }
        if self.noisy {
            table.column(INTERVAL, self.runs.iter().map(interval).map(Option::unwrap_or_default));
            let failures = self.outcomes().map(|run| run.failures.map(percent));
            table.column(FAILURES, failures.map(Option::unwrap_or_default));
        }
        table
    }

    pub(super) fn operator_table(&self) -> Table {
        let mut table =
            Table::new(["Operator", "Uses", "Successes", "Worst gain", "Mean", "Best", "Variance"]);
        let logs = self.logs();
        for (operator, utility) in self.gains().into_iter().enumerate() {
            let successes =
                logs.iter().copied().flatten().filter(|e| e.operator == operator && e.gain > 0.0);
            let figures = utility.map_or(vec![0.0], |u| {
                let known = [u.uses as f64, successes.count() as f64, u.min, u.mean, u.max];
                known.into_iter().chain(u.variance).collect()
            });
            let name = self.operators[operator].label().to_owned();
            table.row([name].into_iter().chain(figures.into_iter().map(number)));
        }
        table
    }

    /// A column for each kind of work that any run did, summed over the runs.
    pub(super) fn cost_table(&self) -> Table {
        let mut table = Table::default();
        table.column("Spent on", self.labels().into_iter().chain(["The rest", "All"]));
        let mut column = |name, whole: fn(&Outcome) -> u64, part: fn(Tally) -> u64| {
            let total: f64 = self.outcomes().map(|run| whole(run) as f64).sum();
            let parts = Vec::from_iter(self.operators.iter().map(|&operator| {
                let tallies = self.outcomes().map(|run| run.tallies.sum(|_, _, of| of == operator));
                tallies.map(|tally| part(tally) as f64).sum::<f64>()
            }));
            if total > 0.0 {
                let rest = total - parts.iter().sum::<f64>();
                table.column(name, parts.into_iter().chain([rest, total]).map(number));
            }
        };
        column("Evaluations", |run| run.evaluations, |tally| tally.evaluations);
        column("Gradients", |run| run.gradients, |tally| tally.gradients);
        column("Simulator steps", |run| run.steps.unwrap_or(0), |tally| tally.steps);
        table
    }

    /// The largest gains on the way to the best run's winner, if it had any.
    pub(super) fn top_mutations(&self) -> Option<Table> {
        let lineage = self.best()?.lineage.iter();
        let mut gains: Vec<&Entry> =
            lineage.filter(|e| e.gain > 0.0 && e.gain.is_finite()).collect();
        gains.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        let total: f64 = gains.iter().map(|entry| entry.gain).sum();
        let mut table = Table::new(["Generation", "Operator", "Gain", "Share of all gains"]);
        for entry in gains.iter().take(TOP_MUTATIONS) {
            table.row([
                number(entry.generation as f64),
                self.operators.get(entry.operator).map_or("", |it| it.label()).to_owned(),
                number(entry.gain),
                format!("{:.1}%", 100.0 * entry.gain / total),
            ]);
        }
        (total > 0.0).then_some(table)
    }

    /// The main figures, each with its label and its value in every run.
    fn figures(&self) -> [(String, Vec<f64>); 4] {
        let place = if self.on_training_rows { " on the training rows" } else { "" };
        let figure =
            |label: &str, of: fn(&Run) -> f64| (label.into(), self.runs.iter().map(of).collect());
        [
            figure(&format!("{}{place}", self.fitness_label), |run| run.outcome.fitness),
            figure("Evaluations", |run| run.outcome.evaluations as f64),
            figure("Generations", |run| run.outcome.generations as f64),
            figure("Edges", |run| run.network.pruned().size().edges as f64),
        ]
    }
}

fn interval(run: &Run) -> Option<String> {
    run.outcome.interval.map(|[low, high]| format!("{} to {}", number(low), number(high)))
}

fn percent(share: f64) -> String {
    format!("{}%", number((1e4 * share).round() / 100.0))
}
