//! Groups of runs of one task, side by side.

use analysis::{Estimate, mann_whitney, mean, quantile};

use crate::{Axis, Chart, Page, Svg, Table, number};

/// Curves are read at this many places.
const SAMPLES: u32 = 200;

/// One run of a [`Comparison`].
#[derive(Clone, Debug)]
pub struct Trace {
    /// The cost so far and the winner's fitness, after each generation.
    pub curve: Vec<(f64, f64)>,
    /// The winner's final fitness.
    pub fitness: f64,
    /// The figure that runs are compared by: that fitness, or a score on test rows.
    pub result: f64,
    /// Whether the winner solves the task.
    pub solved: bool,
    /// The share of its scores that were failures, which the fitness leaves out.
    pub failures: f64,
    /// The whole run's cost.
    pub cost: f64,
    /// The winner's edges.
    pub edges: f64,
}

/// Named groups of runs. The others are measured against the first.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The page's title.
    pub title: String,
    /// What fitness measures.
    pub fitness_label: String,
    /// What the final figure measures, which on a data set is not the fitness.
    pub result_label: String,
    /// What cost is counted in, such as "Steps".
    pub cost_label: String,
    /// The groups.
    pub groups: Vec<(String, Vec<Trace>)>,
}

impl Comparison {
    /// A row for each group, with means and their 95% intervals.
    pub fn table(&self) -> Table {
        let labels = ["", "Solved", &self.result_label, &self.cost_label, "Median edges"];
        let fails = self.groups.iter().flat_map(|(_, runs)| runs).any(|run| run.failures > 0.0);
        let last = ["Against the first", "p"]
            .into_iter()
            .chain(fails.then_some("Failures in %, left out of the fitness"));
        let mut table = Table::new(labels.into_iter().chain(last));
        let results = |runs: &[Trace]| Vec::from_iter(runs.iter().map(|run| run.result));
        let first = self.groups.first().map(|(_, runs)| results(runs)).unwrap_or_default();
        for (index, (name, runs)) in self.groups.iter().enumerate() {
            let of = |figure: fn(&Trace) -> f64| Vec::from_iter(runs.iter().map(figure));
            let own = results(runs);
            let difference =
                Estimate::mean(&own).zip(Estimate::mean(&first)).map(|(a, b)| a.minus(b));
            let against =
                [difference.map(interval), mann_whitney(&own, &first).map(|test| number(test.p))];
            let cells = [
                name.clone(),
                format!("{} of {}", runs.iter().filter(|run| run.solved).count(), runs.len()),
                mean_with_interval(&own),
                mean_with_interval(&of(|run| run.cost)),
                quantile(&of(|run| run.edges), 0.5).map(number).unwrap_or_default(),
            ];
            let against = against.map(|it| it.filter(|_| index > 0).unwrap_or_default());
            let failures = mean(of(|run| 100.0 * run.failures)).filter(|_| fails).map(number);
            table.row(cells.into_iter().chain(against).chain(failures));
        }
        table
    }

    /// Each group's median curve, shaded between its quartiles.
    pub fn chart(&self) -> Svg {
        let runs = || self.groups.iter().flat_map(|(_, runs)| runs);
        let first = runs()
            .filter_map(|run| run.curve.first())
            .map(|it| it.0)
            .fold(f64::MAX, f64::min)
            .max(1.0);
        let last = runs().map(|run| run.cost).fold(first, f64::max);
        let place = |index| first * libm::pow(last / first, f64::from(index) / f64::from(SAMPLES));
        let mut chart =
            Chart::new("Learning", Axis::log(&self.cost_label), &self.fitness_label[..]);
        for (name, runs) in &self.groups {
            let quartiles = |at: f64| {
                let values: Vec<f64> =
                    runs.iter().map(|run| run.fitness_at(at)).collect::<Option<_>>()?;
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

    /// Each group's mean result with its 95% interval.
    fn intervals(&self) -> Svg {
        let rows = self.groups.iter().map(|(name, runs)| {
            let results = Vec::from_iter(runs.iter().map(|run| run.result));
            let lone = |value| Estimate { value, low: value, high: value };
            (name, Estimate::mean(&results).or(mean(results).map(lone)))
        });
        Chart::intervals("The winners: mean and 95% interval", &self.result_label, rows).svg()
    }

    /// The charts and the table as one HTML file.
    pub fn html(&self) -> String {
        let mut page = Page::new(&self.title);
        self.add_to(&mut page);
        page.html()
    }

    /// Adds the charts and the table to a page.
    pub fn add_to(&self, page: &mut Page) {
        page.text(
            "A curve is the median of a group's runs, shaded between the quartiles. A run that \
                 has stopped keeps its final fitness.",
        )
        .figures([self.chart(), self.intervals()])
        .text("Means have 95% intervals by Student's t, and p is from the Mann-Whitney test.")
        .table(&self.table());
    }
}

impl Trace {
    /// Nothing before the first generation.
    fn fitness_at(&self, cost: f64) -> Option<f64> {
        let passed = self.curve.partition_point(|&(at, _)| at <= cost * (1.0 + 1e-9));
        let fitness = self.curve.get(passed.checked_sub(1)?)?.1;
        Some(if cost * (1.0 + 1e-9) >= self.cost { self.fitness } else { fitness })
    }
}

fn mean_with_interval(values: &[f64]) -> String {
    let lone = || mean(values.iter().copied()).map(number);
    Estimate::mean(values).map(interval).or_else(lone).unwrap_or_default()
}

fn interval(Estimate { value, low, high }: Estimate) -> String {
    format!("{} [{}, {}]", number(value), number(low), number(high))
}
