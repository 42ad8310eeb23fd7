//! The headline figures and the tables of a run report.

use analysis::{Entry, mean, quantile};

use super::{Cost, Run, RunReport};
use crate::{Table, number};

const TOP_MUTATIONS: usize = 10;
const INTERVAL: &str = "95% interval";
const FAILURES: &str = "Failures";

impl RunReport {
    /// How the winners stand to the goal, if the task is noisy or there are several runs.
    pub(super) fn verdict(&self) -> Option<String> {
        let fitnesses = Vec::from_iter(self.runs.iter().map(|run| run.fitness));
        let [low, middle, high] = [0.0, 0.5, 1.0].map(|q| quantile(&fitnesses, q).map(number));
        let (low, middle, high) = (low?, middle?, high?);
        let (count, solved) = (self.runs.len(), self.runs.iter().filter(|run| run.solved).count());
        let finding = match (self.pooled(), solved, self.target) {
            (_, 0, None) => String::new(),
            (true, ..) => format!("{solved} of {count} runs solved the task."),
            (false, 0, _) => "Not solved.".to_owned(),
            (false, ..) => "Solved.".to_owned(),
        };
        let goal =
            self.target.map(|it| format!(" The goal is {}.", number(it))).unwrap_or_default();
        let figure = match self.pooled() {
            true => format!("The winners have {low} to {high}, with a median of {middle}"),
            false => format!("The winner has {middle}"),
        };
        let source = match (self.noisy, self.runs.iter().all(|run| run.is_finished)) {
            (false, _) => "",
            (true, true) => ", measured on fresh seeds that decided nothing",
            (true, false) => ", which for an unfinished run is an estimate that tends to flatter",
        };
        let failing = self.runs.iter().filter_map(|run| run.failures).filter(|&it| it > 0.0);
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
        let solved = self.runs.iter().filter(|run| run.solved).count();
        if solved > 0 {
            let count = format!("{solved} of {}", self.runs.len());
            facts.push(("Solved".to_owned(), if self.pooled() { count } else { "yes".to_owned() }));
        }
        for (index, label) in self.figure_labels().into_iter().enumerate() {
            if let Some(value) = mean(self.runs.iter().map(|run| figures(run)[index])) {
                facts.push((named(label), number(value)));
            }
            if index == 0 {
                let interval = self.best().and_then(interval).filter(|_| !self.pooled());
                facts.extend(interval.map(|it| (INTERVAL.to_owned(), it)));
                let failures = mean(self.runs.iter().filter_map(|run| run.failures));
                facts.extend(failures.map(|it| (named(FAILURES.to_owned()), percent(it))));
            }
        }
        facts
    }

    pub(super) fn run_table(&self) -> Table {
        let labels = ["Seed", "Solved"].map(String::from).into_iter().chain(self.figure_labels());
        let noise = [INTERVAL, FAILURES].map(String::from).into_iter().filter(|_| self.noisy);
        let mut table = Table::new(labels.chain(noise));
        for run in &self.runs {
            let start = [run.seed.to_string(), if run.solved { "yes" } else { "no" }.to_owned()];
            let noise = [interval(run), run.failures.map(percent)].map(Option::unwrap_or_default);
            let noise = noise.into_iter().filter(|_| self.noisy);
            table.row(start.into_iter().chain(figures(run).map(number)).chain(noise));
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
            let name = self.operators[operator].clone();
            table.row([name].into_iter().chain(figures.into_iter().map(number)));
        }
        table
    }

    /// A column for each kind of work that any run did, summed over the runs.
    pub(super) fn cost_table(&self) -> Table {
        type Work = (&'static str, fn(&Cost) -> u64);
        let kinds: [Work; 3] = [
            ("Evaluations", |cost| cost.evaluations),
            ("Gradients", |cost| cost.gradients),
            ("Simulator steps", |cost| cost.steps),
        ];
        let (mut header, mut columns) = (vec!["Spent on"], Vec::new());
        for (name, of) in kinds {
            let total: f64 = self.runs.iter().map(|run| of(&run.cost) as f64).sum();
            let of_operator = |index| {
                let costs = self.runs.iter().filter_map(|run| run.operator_costs.get(index));
                costs.map(|cost: &Cost| of(cost) as f64).sum()
            };
            let mut column: Vec<f64> = (0..self.operators.len()).map(of_operator).collect();
            column.extend([total - column.iter().sum::<f64>(), total]);
            if total > 0.0 {
                header.push(name);
                columns.push(column);
            }
        }
        let mut table = Table::new(header);
        let names = self.operators.iter().map(String::as_str).chain(["The rest", "All"]);
        for (row, name) in names.enumerate() {
            table
                .row([name.to_owned()].into_iter().chain(columns.iter().map(|it| number(it[row]))));
        }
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
                self.operators.get(entry.operator).cloned().unwrap_or_default(),
                number(entry.gain),
                format!("{:.1}%", 100.0 * entry.gain / total),
            ]);
        }
        (total > 0.0).then_some(table)
    }

    fn figure_labels(&self) -> [String; 4] {
        let place = if self.on_training_rows { " on the training rows" } else { "" };
        [&format!("{}{place}", self.fitness_label), "Evaluations", "Generations", "Edges"]
            .map(String::from)
    }
}

fn interval(run: &Run) -> Option<String> {
    run.interval.map(|[low, high]| format!("{} to {}", number(low), number(high)))
}

fn percent(share: f64) -> String {
    format!("{}%", number((1e4 * share).round() / 100.0))
}

/// In the order of [`RunReport::figure_labels`].
fn figures(run: &Run) -> [f64; 4] {
    let (evaluations, generations) =
        (run.cost.evaluations, run.history.last().map_or(0, |last| last.generation));
    [run.fitness, evaluations as f64, generations as f64, run.network.pruned().size().edges as f64]
}
