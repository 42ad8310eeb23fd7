//! The charts of a run report.

use analysis::{Transitions, Utility, mean, mean_matrix, quantile, usage, utility};
use ann_graph::Goal;
use ne0::{Generation, Outcome};

use super::{Run, RunReport};
use crate::{Axis, Chart, Svg, heat_map};

/// Curves are read at this many places.
const SAMPLES: u64 = 400;
/// Usage is counted in at most this many periods.
const PERIODS: u64 = 20;

impl RunReport {
    /// The best and the mean fitness against evaluations.
    pub(super) fn learning_chart(&self, title: &str) -> Svg {
        let history = || self.outcomes().flat_map(|run| &run.history);
        let first = history().map(|state| state.evaluations).min().unwrap_or(0).max(1) as f64;
        let last = history().map(|state| state.evaluations).max().unwrap_or(0).max(1) as f64;
        // Most of the progress comes early, so the samples are evenly spaced on a logarithmic axis.
        let place = |i: u64| (first * libm::pow(last / first, i as f64 / SAMPLES as f64)).round();
        let curve = |figure: fn(&Generation) -> f64, q: f64| {
            (0..=SAMPLES).map(place).map(move |at| {
                let values = self.read(at as u64, |state| state.evaluations, figure);
                (at, quantile(&values, q).unwrap_or(f64::NAN))
            })
        };

        let (low, high) =
            history().fold((f64::MAX, 0.0), |(a, b), s| (s.best.min(a), s.best.max(b)));
        let is_minimised = self.outcomes().all(|run| run.spec.goal == Goal::Minimise);
        let log = low > 0.0
            && self.target.is_none_or(|it| it > 0.0)
            && (is_minimised || high > 100.0 * low);
        let y = if log { Axis::log(&self.fitness_label) } else { self.fitness_label[..].into() };
        let mut chart = Chart::new(title, Axis::log("Evaluations"), y).line(
            if self.noisy { "the winner, as estimated" } else { "best so far" },
            curve(|state| state.best, 0.5),
        );
        if self.pooled() {
            let quartiles = curve(|state| state.best, 0.25).zip(curve(|state| state.best, 0.75));
            chart = chart.band(quartiles.map(|((at, low), (_, high))| (at, low, high)));
        }
        // One wild individual can put the mean so far out that the best curve would look flat.
        let in_sight = |&(_, mean): &(f64, f64)| !log || mean < 10.0 * high;
        chart = chart.line("population mean", curve(|state| state.mean, 0.5).filter(in_sight));
        if let Some(target) = self.target {
            chart = chart.guide("goal", [(first, target), (last, target)]);
        }
        chart.svg()
    }

    /// The population's mean numbers of nodes and edges over time.
    pub(super) fn growth_chart(&self, title: &str) -> Svg {
        let curve = |figure: fn(&Generation) -> f64| {
            self.generations().filter_map(move |at| {
                Some((at as f64, mean(self.read(at, |state| state.generation, figure))?))
            })
        };
        Chart::new(title, Axis::count("Generation"), "Mean count (dashed: live part)")
            .line("nodes", curve(|state| state.nodes))
            .dashed(curve(|state| state.live_nodes))
            .line("edges", curve(|state| state.edges))
            .dashed(curve(|state| state.live_edges))
            .svg()
    }

    /// Each operator's worst, mean and best gain as Tsoy gives them: taken within each run, and
    /// then averaged.
    pub fn utility_chart(&self, title: &str) -> Svg {
        self.gain_chart(title, &utility(&self.logs(), self.operators.len()))
    }

    pub(super) fn gain_chart(&self, title: &str, utilities: &[Option<Utility>]) -> Svg {
        let label = format!("Gain: {}", self.fitness_label);
        Chart::new(title, &label[..], Axis::categories(self.labels()))
            .ranges("", utilities.iter().map(|utility| utility.map(|u| [u.min, u.mean, u.max])))
            .svg()
    }

    /// How often each operator acted on the winner's ancestors in each period of the run.
    pub fn usage_chart(&self, title: &str) -> Svg {
        let period = self.last_generation().div_ceil(PERIODS).max(1);
        let periods = self.last_generation().div_ceil(period).max(1) as usize;
        let counts = usage(&self.logs(), self.operators.len(), period, periods);
        let label = if self.pooled() { "Mutations a run" } else { "Mutations" };
        let mut chart = Chart::new(title, Axis::count("Generation"), Axis::count(label));
        let centre = |index: usize| (index as f64 + 0.5) * period as f64 + 0.5;
        for (name, counts) in self.labels().into_iter().zip(counts.rows()) {
            let bars = counts.iter().enumerate().map(|(index, &count)| (centre(index), count));
            chart = chart.bars(name, period as f64, bars);
        }
        chart.svg()
    }

    /// The matrix of successful transitions in percent, taken within each run and then averaged.
    pub fn transition_map(&self, title: &str) -> Svg {
        let of = |run: &Run| Transitions::of(&run.lineage, self.operators.len()).success();
        let matrices: Vec<_> = self.runs.iter().map(of).collect();
        let percent = mean_matrix(&matrices).mapv(|rate| rate.map(|rate| 100.0 * rate));
        heat_map(title, ("Previous operator", "Operator"), &self.labels(), &percent, 0)
    }

    fn last_generation(&self) -> u64 {
        let ends = self.outcomes().filter_map(|run| run.history.last());
        ends.map(|state| state.generation).max().unwrap_or(0)
    }

    fn generations(&self) -> impl Iterator<Item = u64> + use<> {
        let last = self.last_generation();
        (0..last).step_by(1 + (last / SAMPLES) as usize).chain([last])
    }

    /// A figure of each run when its `clock` showed `at`.
    fn read(
        &self,
        at: u64,
        clock: fn(&Generation) -> u64,
        figure: fn(&Generation) -> f64,
    ) -> Vec<f64> {
        let states = self.outcomes().filter_map(|run| until(run, at, clock).last());
        states.map(figure).filter(|value| value.is_finite()).collect()
    }
}

/// The generations up to the time `at`.
fn until(run: &Outcome, at: u64, clock: fn(&Generation) -> u64) -> &[Generation] {
    &run.history[..run.history.partition_point(|state| clock(state) <= at)]
}
