//! What can be measured of an arm, on one task or pooled over several.

use analysis::{Estimate, mean};
use runner::Record;
use serde::Deserialize;

use crate::lab::Sample;

/// One arm on one task, with the first arm on that task.
#[derive(Clone, Copy)]
pub(crate) struct Cell<'a> {
    pub(crate) sample: &'a Sample,
    pub(crate) first: &'a Sample,
}

impl Cell<'_> {
    pub(crate) fn is_compared(&self) -> bool {
        self.sample.arm != self.first.arm
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Measure {
    Solved,
    Evaluations,
    TestError,
    // The others set an arm against the first.
    SolvedChange,
    SpeedUp,
    FitnessRatio,
    TestErrorChange,
    TestLossRatio,
    SizeRatio,
    WorkRatio,
}

type Figure = fn(&Record) -> Option<f64>;

const EVALUATIONS: Figure = |run| Some(run.outcome.evaluations as f64);
/// Under noise, episodes may be cut short.
const EFFORT: Figure = |Record { outcome, .. }| {
    Some(outcome.steps.filter(|_| outcome.spec.noisy).unwrap_or(outcome.evaluations) as f64)
};
pub(crate) const FITNESS: Figure = |run| Some(run.outcome.fitness);
pub(crate) const TEST_ERROR: Figure = |run| run.findings.test_error;
pub(crate) const TEST_LOSS: Figure = |run| run.findings.test_loss;
pub(crate) const EDGES: Figure = |run| Some(run.outcome.network.edges().len() as f64);

impl Measure {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Solved => "Runs solved (%)",
            Self::Evaluations => "Mean evaluations",
            Self::TestError => "Mean test error (%)",
            Self::SolvedChange => "Runs solved, less the first arm's (points)",
            Self::SpeedUp => "The first arm's evaluations, or steps under noise, ÷ this arm's",
            Self::TestLossRatio => "Test loss ÷ the first arm's",
            Self::SizeRatio => "Edges ÷ the first arm's",
            Self::WorkRatio => "Work of training ÷ the first arm's",
            Self::FitnessRatio => "Fitness ÷ the first arm's",
            Self::TestErrorChange => "Test error, less the first arm's (points)",
        }
    }

    /// Whether it sets an arm against the first.
    pub(crate) fn compares(self) -> bool {
        !matches!(self, Self::Solved | Self::Evaluations | Self::TestError)
    }

    /// Ratios are pooled by their geometric mean, and everything else by the arithmetic one. A
    /// comparison leaves out the tasks on which the arm is itself the first.
    pub(crate) fn of(self, cells: &[Cell]) -> Option<Estimate> {
        let cells = Vec::from_iter(cells.iter().filter(|it| !self.compares() || it.is_compared()));
        let own = Vec::from_iter(cells.iter().map(|cell| cell.sample));
        let first = Vec::from_iter(cells.iter().map(|cell| cell.first));
        let pairs = |values: &dyn Fn(&Sample) -> Vec<f64>| {
            Vec::from_iter(cells.iter().map(|cell| [cell.sample, cell.first].map(values)))
        };
        let ratio = |figure: Figure| Estimate::paired_ratio(&pairs(&|it| it.values(figure)));
        // A cross-entropy cannot be set against a squared error.
        let loss = |it: &Sample| it.runs[0].description.fitness_label.clone();
        let has_one_loss = cells.iter().all(|it| loss(it.sample) == loss(it.first));
        match self {
            Self::Solved => solved(&own),
            Self::Evaluations => average(&own, EVALUATIONS),
            Self::TestError => average(&own, TEST_ERROR),
            Self::SolvedChange => Some(solved(&own)?.minus(solved(&first)?)),
            Self::SpeedUp => {
                let mut efforts = pairs(&|it| it.values(EFFORT));
                efforts.iter_mut().for_each(|pair| pair.reverse());
                Estimate::paired_ratio(&efforts)
            }
            Self::FitnessRatio | Self::TestLossRatio if !has_one_loss => None,
            Self::FitnessRatio => ratio(FITNESS),
            Self::TestLossRatio => ratio(TEST_LOSS),
            Self::SizeRatio => ratio(EDGES),
            Self::WorkRatio => Estimate::paired_ratio(&pairs(&|it| {
                it.work.iter().filter(|&&work| work > 0).map(|&work| work as f64).collect()
            })),
            Self::TestErrorChange => {
                Estimate::paired(&pairs(&|it| it.values(TEST_ERROR)), |means| {
                    mean(means.iter().map(|[own, first]| own - first))
                })
            }
        }
    }
}

fn solved(samples: &[&Sample]) -> Option<Estimate> {
    let runs = || samples.iter().flat_map(|sample| &sample.runs);
    let solved = runs().filter(|run| run.outcome.solved).count();
    Some(Estimate::proportion(solved, runs().count())?.scaled(100.0))
}

/// By the bootstrap, even for one task: evaluations are too skewed for Student's interval.
fn average(samples: &[&Sample], figure: Figure) -> Option<Estimate> {
    let values: Vec<Vec<f64>> = samples.iter().map(|sample| sample.values(figure)).collect();
    let groups: Vec<&[f64]> = values.iter().map(Vec::as_slice).collect();
    Estimate::bootstrap(&groups, |tasks| {
        mean(tasks.iter().filter_map(|runs| mean(runs.iter().map(|&&value| value))))
    })
}

pub(crate) fn select<'a>(cells: &[Cell<'a>], wanted: impl Fn(&Sample) -> bool) -> Vec<Cell<'a>> {
    cells.iter().copied().filter(|cell| wanted(cell.sample)).collect()
}
