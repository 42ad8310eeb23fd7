//! Groups of runs of one task, side by side.

use analysis::{Estimate, mann_whitney, mean, quantile};
use report::{Axis, Chart, Page, Svg, Table, number};

use crate::{Error, Record};

/// Curves are read at this many places.
const SAMPLES: u32 = 200;

/// Named groups of runs, whatever their settings. The others are measured against the first.
pub struct Comparison<'a> {
    groups: &'a [(String, Vec<Record>)],
    first: &'a Record,
    /// Whether all runs have simulator steps to count their cost in, and scores on test rows.
    by_steps: bool,
    by_test: bool,
}

impl<'a> Comparison<'a> {
    /// The groups must be of one task.
    pub fn of(groups: &'a [(String, Vec<Record>)]) -> Result<Self, Error> {
        let records = || groups.iter().flat_map(|(_, records)| records);
        let first = records().next().filter(|_| groups.iter().all(|(_, runs)| !runs.is_empty()));
        let problem = "a comparison needs groups of at least one run each";
        let first = first.ok_or_else(|| Error::Invalid(problem.into()))?;
        let task = |it: &'a Record| (&it.description.name, it.description.spec.goal);
        if let Some((other, _)) = records().map(task).find(|&it| it != task(first)) {
            let name = &first.description.name;
            return Err(Error::Invalid(format!(
                "runs of {name} and of {other} cannot be compared"
            )));
        }
        let by_steps =
            records().all(|it| it.outcome.history.first().is_some_and(|it| it.steps > 0));
        let by_test = records().all(|it| test_score(it).is_some());
        let comparison = Self { groups, first, by_steps, by_test };
        if !by_test && !comparison.has_one_fitness() {
            let problem = "these runs have different losses, and no test scores to compare";
            return Err(Error::Invalid(problem.into()));
        }
        Ok(comparison)
    }

    fn has_one_fitness(&self) -> bool {
        let mut runs = self.groups.iter().flat_map(|(_, runs)| runs);
        runs.all(|it| it.description.fitness_label == self.first.description.fitness_label)
    }

    /// A row for each group, with means and their 95% intervals.
    pub fn table(&self) -> Table {
        let (groups, mut table) = (|| self.groups.iter().map(|(_, runs)| runs), Table::default());
        let solved = |runs: &[Record]| runs.iter().filter(|run| run.outcome.solved).count();
        table.column("", self.groups.iter().map(|(name, _)| name));
        table.column("Solved", groups().map(|runs| format!("{} of {}", solved(runs), runs.len())));
        let results = self.figures(|run| self.result(run));
        table.column(&self.result_label(), results.iter().map(|it| mean_with_interval(it)));
        let costs = self.figures(|run| self.whole_cost(run));
        table.column(self.cost_label(), costs.iter().map(|it| mean_with_interval(it)));
        let edges = self.figures(|run| run.network().edges().len() as f64);
        table.column("Median edges", edges.iter().filter_map(|it| quantile(it, 0.5)).map(number));
        let mut against_first = |label, cell: fn(&[f64], &[f64]) -> Option<String>| {
            let cells = results[1..].iter().map(|own| cell(own, &results[0]).unwrap_or_default());
            table.column(label, [String::new()].into_iter().chain(cells));
        };
        against_first("Against the first", |own, first| {
            Some(interval(Estimate::mean(own)?.minus(Estimate::mean(first)?)))
        });
        against_first("p", |own, first| mann_whitney(own, first).map(|test| number(test.p)));
        let failures = self.figures(|run| 100.0 * run.outcome.failures.unwrap_or(0.0));
        if failures.iter().flatten().any(|&share| share > 0.0) {
            let means = failures.into_iter().filter_map(mean).map(number);
            table.column("Failures in %, left out of the fitness", means);
        }
        table
    }

    /// Each group's median curve, shaded between its quartiles.
    pub fn chart(&self) -> Svg {
        let runs = || self.groups.iter().flat_map(|(_, runs)| runs);
        let starts = runs().filter_map(|run| run.outcome.history.first());
        let first =
            starts.map(|it| self.cost(it.steps, it.evaluations)).fold(f64::MAX, f64::min).max(1.0);
        let last = runs().map(|run| self.whole_cost(run)).fold(first, f64::max);
        let place = |index| first * libm::pow(last / first, f64::from(index) / f64::from(SAMPLES));
        let label = &self.first.description.fitness_label[..];
        let label = if self.has_one_fitness() { label } else { "Each group's own loss" };
        let mut chart = Chart::new("Learning", Axis::log(self.cost_label()), label);
        for (name, runs) in self.groups {
            let quartiles = |at: f64| {
                let values: Vec<f64> =
                    runs.iter().map(|run| self.fitness_at(run, at)).collect::<Option<_>>()?;
                let [low, middle, high] = [0.25, 0.5, 0.75].map(|q| quantile(&values, q));
                Some((at, low?, middle?, high?))
            };
            let points: Vec<_> = (0..=SAMPLES).map(place).filter_map(quartiles).collect();
            chart = chart
                .line(name, points.iter().map(|&(at, _, middle, _)| (at, middle)))
                .band(points.iter().map(|&(at, low, _, high)| (at, low, high)));
        }
        chart.svg()
    }

    /// The charts and the table as one HTML file.
    pub fn html(&self) -> String {
        let mut page = Page::new(&format!("{}, compared", self.first.description.name));
        self.add_to(&mut page);
        page.html()
    }

    pub(super) fn add_to(&self, page: &mut Page) {
        let lone = |value| Estimate { value, low: value, high: value };
        let results = self.figures(|run| self.result(run)).into_iter();
        let results = results.map(|it| Estimate::mean(&it).or(mean(it).map(lone)));
        let rows = self.groups.iter().map(|(name, _)| name).zip(results);
        let winners =
            Chart::intervals("The winners: mean and 95% interval", &self.result_label(), rows);
        page.text(
            "A curve is the median of a group's runs, shaded between the quartiles. A run that \
             has stopped keeps its final fitness.",
        )
        .figures([self.chart(), winners.svg()])
        .text("Means have 95% intervals by Student's t, and p is from the Mann-Whitney test.")
        .table(&self.table());
    }

    /// For each group, one figure of each run.
    fn figures(&self, of: impl Fn(&Record) -> f64) -> Vec<Vec<f64>> {
        self.groups.iter().map(|(_, runs)| runs.iter().map(&of).collect()).collect()
    }

    fn result(&self, run: &Record) -> f64 {
        test_score(run).filter(|_| self.by_test).unwrap_or(run.outcome.fitness)
    }

    fn result_label(&self) -> String {
        if self.by_test { self.first.error_labels()[1].into() } else { self.first.fitness_label() }
    }

    fn cost(&self, steps: u64, evaluations: u64) -> f64 {
        (if self.by_steps { steps } else { evaluations }) as f64
    }

    fn cost_label(&self) -> &'static str {
        if self.by_steps { "Steps" } else { "Evaluations" }
    }

    fn whole_cost(&self, run: &Record) -> f64 {
        self.cost(run.outcome.steps.unwrap_or(0), run.outcome.evaluations)
    }

    /// Nothing before the first generation.
    fn fitness_at(&self, run: &Record, cost: f64) -> Option<f64> {
        let (history, cost) = (&run.outcome.history, cost * (1.0 + 1e-9));
        let passed = history.partition_point(|it| self.cost(it.steps, it.evaluations) <= cost);
        let best = history.get(passed.checked_sub(1)?)?.best;
        Some(if cost >= self.whole_cost(run) { run.outcome.fitness } else { best })
    }
}

fn test_score(Record { findings, .. }: &Record) -> Option<f64> {
    findings.test_error.or(findings.test_rmse).or(findings.front.last().copied())
}

fn mean_with_interval(values: &[f64]) -> String {
    let lone = || mean(values.iter().copied()).map(number);
    Estimate::mean(values).map(interval).or_else(lone).unwrap_or_default()
}

fn interval(Estimate { value, low, high }: Estimate) -> String {
    format!("{} [{}, {}]", number(value), number(low), number(high))
}
