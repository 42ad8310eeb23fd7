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
const FITNESS: Figure = |run| Some(run.outcome.fitness);
const TEST_ERROR: Figure = |run| run.findings.test_error;

impl Measure {
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Solved => "Runs solved (%)",
            Self::Evaluations => "Mean evaluations",
            Self::TestError => "Mean test error (%)",
            Self::SolvedChange => "Runs solved, less the first arm's (points)",
            Self::SpeedUp => "The first arm's evaluations, or steps under noise, ÷ this arm's",
            Self::TestLossRatio => "Test loss ÷ the first arm's",
            Self::SizeRatio => "Connections ÷ the first arm's",
            Self::WorkRatio => "Work of training ÷ the first arm's",
            Self::FitnessRatio => "Fitness ÷ the first arm's",
            Self::TestErrorChange => "Test error, less the first arm's (points)",
        }
    }

    /// Ratios are pooled by their geometric mean, and everything else by the arithmetic one.
    pub(crate) fn of(self, cells: &[Cell]) -> Option<Estimate> {
        let own: Vec<&Sample> = cells.iter().map(|cell| cell.sample).collect();
        let first: Vec<&Sample> = cells.iter().map(|cell| cell.first).collect();
        let compared = cells.iter().any(Cell::is_compared);
        match self {
            Self::Solved => solved(&own),
            Self::Evaluations => average(&own, EVALUATIONS),
            Self::TestError => average(&own, TEST_ERROR),
            _ if !compared => None,
            Self::SolvedChange => Some(solved(&own)?.minus(solved(&first)?)),
            Self::SpeedUp => ratio(&first, &own, |it| it.values(EFFORT)),
            Self::FitnessRatio => ratio(&own, &first, |it| it.values(FITNESS)),
            Self::TestLossRatio => {
                ratio(&own, &first, |it| it.values(|run| run.findings.test_loss))
            }
            Self::SizeRatio => ratio(&own, &first, |it| {
                it.values(|run| Some(run.outcome.network.edges().len() as f64))
            }),
            Self::WorkRatio => ratio(&own, &first, |it| {
                it.traces.iter().filter_map(|it| Some(it.last()?.0)).collect()
            }),
            Self::TestErrorChange => {
                Some(average(&own, TEST_ERROR)?.minus(average(&first, TEST_ERROR)?))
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

fn ratio(
    above: &[&Sample],
    below: &[&Sample],
    values: fn(&Sample) -> Vec<f64>,
) -> Option<Estimate> {
    let values: Vec<_> = above.iter().zip(below).map(|(a, b)| (values(a), values(b))).collect();
    let pairs: Vec<(&[f64], &[f64])> = values.iter().map(|(a, b)| (&a[..], &b[..])).collect();
    Estimate::geometric_mean_ratio(&pairs)
}

pub(crate) fn select<'a>(cells: &[Cell<'a>], wanted: impl Fn(&Sample) -> bool) -> Vec<Cell<'a>> {
    cells.iter().copied().filter(|cell| wanted(cell.sample)).collect()
}
