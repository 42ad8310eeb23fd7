//! Under a split by time, the test rows are the ones that a forecast needs most. So once they have
//! been scored, each network goes on to learn them.

use ann_graph::{Loss, Network, Task};
use model::{Calibration, InputType};
use ndarray::{Array2, ArrayView2, s};
use serde::{Deserialize, Serialize};
use tasks::{Dataset, Targets};

use super::{Candidate, Member, bench::Bench, calibration::calibrate};
use crate::{
    Cycle, Error, Portion,
    dataset::Ranges,
    statistics::{mean, slope},
};

/// If the winner's weights alone leave this many times its usual squared error on the latest rows,
/// the search goes on.
const MISFIT: f64 = 2.0;
/// An input drifts if a line in time explains this share of it. A network without the time is then
/// preferred, up to this many times the squared error.
const DRIFTS: f64 = 0.7;
const AS_GOOD: f64 = 1.5;
/// The correlation from which errors carry over.
const LASTING: f64 = 0.4;

/// The caller's search for a better network on a task, which starts from the given one.
pub type FurtherSearch<'a> = &'a dyn Fn(&Dataset, &Network) -> Result<Network, ne0::Error>;

/// A member of the Pareto front that has learned all rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Latest {
    pub(super) network: Network,
    pub(super) calibrations: Vec<Calibration>,
    /// Those that the test rows have widened.
    pub(super) ranges: Ranges,
}

/// The winner comes last, and is done first. The others wait on `has_time`.
pub(super) fn learn(
    scored: &Bench,
    candidates: &[Candidate],
    members: &mut [Member],
    search: FurtherSearch,
    has_time: &dyn Fn() -> bool,
) -> Result<(), Error> {
    let Some((whole, ranges)) = &scored.prepared.whole else { return Ok(()) };
    let (task, bench) = (whole.task(&whole.splits)?, Bench::new(whole));
    let set = task.training_set().ok_or(Error::OtherColumns)?;
    let all = candidates.iter().zip(members).rev().enumerate();
    for (done, (candidate, member)) in all.take_while(|(done, _)| *done == 0 || has_time()) {
        let mut network = candidate.network.clone();
        let noise = mean_square(errors(scored, &network)?.view());
        ne0::train_further(&mut network, set, noise)?;
        if done == 0 {
            let latest = scored.prepared.parts[Portion::Test as usize].len();
            network = rewired(&bench, &task, network, search, latest, noise)?;
        }
        let trained = Candidate { network: &network, before_refit: None, ..*candidate };
        let mut calibrations = calibrate(&bench, trained)?;
        for (own, earlier) in calibrations.iter_mut().zip(&member.calibrations) {
            (own.margins, own.spreads) = (earlier.margins.clone(), earlier.spreads.clone());
        }
        member.latest = Some(Latest { network, calibrations, ranges: ranges.clone() });
    }
    Ok(())
}

/// The network, or what a search makes of it if its wiring does not suit the `latest` rows.
fn rewired(
    bench: &Bench,
    task: &Dataset,
    network: Network,
    search: FurtherSearch,
    latest: usize,
    noise: f64,
) -> Result<Network, Error> {
    let (whole, before) = (bench.prepared, errors(bench, &network)?);
    let times = &whole.parts[0].times;
    let unread = redundant_time(bench);
    if !unread.is_empty() {
        let mut splits = whole.splits.clone();
        unread.iter().for_each(|&at| splits.training.inputs.column_mut(at).fill(0.0));
        let mut found = search(&whole.task(&splits)?, &whole.blank()?)?;
        found.retain_edges(|edge| !unread.contains(&(edge.from.0 as usize)));
        let after = errors(bench, &found)?;
        if mean_square(after.view()) < AS_GOOD * mean_square(before.view())
            && !carry_over(times, &after)
        {
            return Ok(found.pruned());
        }
    }
    let misfit =
        |it: &Array2<f64>| mean_square(it.slice(s![times.len().saturating_sub(latest).., ..]));
    if misfit(&before) <= MISFIT * noise {
        return Ok(network);
    }
    let found = search(task, &network)?;
    let after = errors(bench, &found)?;
    let is_better = MISFIT * misfit(&after) < misfit(&before) && !carry_over(times, &after);
    Ok(if is_better { found } else { network })
}

/// Where an input drifts with the time, the time fits as well as it does, and is useless for later
/// rows. These are then the network's inputs for the trend and for the slow cycles.
fn redundant_time(Bench { prepared, .. }: &Bench) -> Vec<usize> {
    let (inputs, Some(time)) = (&prepared.coding.inputs, prepared.time()) else {
        return Vec::new();
    };
    let drifts = |at: usize| {
        let pairs = prepared.sample[time].iter().copied().zip(prepared.sample[at].iter().copied());
        let pairs = Vec::from_iter(pairs.filter(|(a, b)| (a + b).is_finite()));
        slope(&pairs) * slope(&Vec::from_iter(pairs.iter().map(|&(a, b)| (b, a)))) > DRIFTS
    };
    let is_number = |&at: &usize| at != time && matches!(inputs[at].kind, InputType::Number(_));
    let any_drifts = (0..inputs.len()).filter(is_number).any(drifts);
    let first = prepared.coding.columns().partition_point(|&input| input < time);
    let features = (first..).zip(inputs[time].feature_aspects());
    let slow = features.filter(|it| any_drifts && Cycle::of(it.1).is_none_or(|it| it.is_slow));
    slow.map(|it| it.0).collect()
}

/// For each training row, the errors of the outputs, or of the classes' probabilities.
fn errors(bench: &Bench, network: &Network) -> Result<Array2<f64>, Error> {
    let found = bench.predict(&bench.prepared.model_of(network)?, Portion::Training)?;
    let error = |(row, at)| match &bench.prepared.splits.training.targets {
        _ if found.part.weights[row] == 0.0 => 0.0,
        Targets::Numbers(all) if bench.prepared.loss == Loss::Poisson => {
            let mean = libm::exp(f64::from(found.outputs[[row, at]]).clamp(-25.0, 25.0));
            (f64::from(all[[row, at]]) - mean) / mean.sqrt()
        }
        Targets::Numbers(all) => f64::from(all[[row, at]] - found.outputs[[row, at]]),
        Targets::Classes { labels, .. } => f64::from(labels[row] == at) - found.values[[row, at]],
    };
    Ok(Array2::from_shape_fn(found.outputs.dim(), error))
}

/// Whether errors carry over from one time to the next. With no rows held back, a network that
/// leaves such errors has only followed a series that wanders, and will forecast it worse.
fn carry_over(times: &[f64], errors: &Array2<f64>) -> bool {
    let mut order = Vec::from_iter(0..times.len());
    order.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
    let products = order.windows(2).map(|two| errors.row(two[0]).dot(&errors.row(two[1])));
    mean(products) / errors.ncols() as f64 > LASTING * mean_square(errors.view())
}

fn mean_square(errors: ArrayView2<f64>) -> f64 {
    mean(errors.iter().map(|it| it * it))
}
