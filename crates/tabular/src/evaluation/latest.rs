//! Under a split by time, the test rows are the ones that a forecast needs most. So once they have
//! been scored, each network goes on to learn them.

use ann_graph::{Loss, Network, Task};
use model::{Calibration, Coding, InputType, Model, Output};
use ndarray::{Array2, Axis, concatenate};
use serde::{Deserialize, Serialize};
use tasks::{Examples, Targets};

use super::{
    Bench, Candidate, Member, Portion, calibrated,
    further::{FurtherSearch, mean_square},
    predictions::row_of,
};
use crate::{Error, Prepared, dataset::Part};

/// A member of the front that has learned all rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Latest {
    network: Network,
    calibrations: Vec<Calibration>,
    /// The range of each input and then of each target, where the test rows have widened it.
    ranges: Ranges,
}

type Ranges = Vec<(usize, [f64; 2])>;

impl Latest {
    pub(super) fn model(&self, coding: &Coding) -> Result<Model, model::Error> {
        calibrated(&self.network, &widened(coding, &self.ranges), &self.calibrations)
    }
}

impl Prepared {
    /// The winner comes last, and is done first. The others wait on `has_time`.
    pub(super) fn learn_latest(
        &self,
        candidates: &[Candidate],
        members: &mut [Member],
        search: FurtherSearch,
        has_time: &dyn Fn() -> bool,
    ) -> Result<(), Error> {
        let (ranges, scored) = (self.ranges_of_test_rows(), Bench::new(self));
        let mut all = self.with_test_rows(widened(&self.coding, &ranges))?;
        let loss = match &self.coding.output {
            Output::Classes(classes) if classes.softmax => Loss::CrossEntropy,
            _ => Loss::SquaredError,
        };
        let (task, bench) = (all.dataset(loss)?, Bench::new(&all));
        let set = task.training_set().ok_or(Error::OtherColumns)?;
        for (done, (candidate, member)) in candidates.iter().zip(members).rev().enumerate() {
            if done > 0 && !has_time() {
                break;
            }
            let (mut network, noise) =
                (candidate.network.clone(), mean_square(&scored.errors(candidate.network)?));
            ne0::train_further(&mut network, set, noise)?;
            if done == 0 {
                let latest = self.parts[Portion::Test as usize].len();
                network = bench.grown(network, &task, search, latest, noise)?;
            }
            let trained = Candidate { network: &network, before_refit: None, ..*candidate };
            let mut calibrations = bench.calibrate(trained)?;
            for (own, earlier) in calibrations.iter_mut().zip(&member.calibrations) {
                own.margins.clone_from(&earlier.margins);
            }
            member.latest = Some(Latest { network, calibrations, ranges: ranges.clone() });
        }
        Ok(())
    }

    fn ranges_of_test_rows(&self) -> Ranges {
        let (coding, test) = (&self.coding, &self.parts[Portion::Test as usize]);
        let targets = if let Output::Numbers(all) = &coding.output { &all[..] } else { &[] };
        let seen = coding.inputs.iter().map(|it| it.seen).chain(targets.iter().map(|it| it.seen));
        let columns = self.test_inputs.columns().into_iter().chain(test.actual.columns());
        let widen =
            |(at, (seen, column)): (usize, (Option<[f64; 2]>, ndarray::ArrayView1<f64>))| {
                let values = column.iter().zip(&test.training_weights).filter(|it| *it.1 > 0.0);
                let range = values.fold(seen?, |[low, high], (&it, _)| [low.min(it), high.max(it)]);
                (Some(range) != seen).then_some((at, range))
            };
        seen.zip(columns).enumerate().filter_map(widen).collect()
    }

    /// The same table, all of whose rows train.
    fn with_test_rows(&self, coding: Coding) -> Result<Self, Error> {
        let tasks::Splits { training, validation, test } = &self.splits;
        let latest = encode(&coding, &self.test_inputs)?;
        let targets = match [training, validation, test].map(|it| &it.targets) {
            [Targets::Numbers(a), Targets::Numbers(b), Targets::Numbers(c)] => {
                Targets::Numbers(stack([a, b, c])?)
            }
            _ => Targets::Classes {
                labels: self
                    .parts
                    .iter()
                    .flat_map(|it| &it.actual)
                    .map(|&it| it as usize)
                    .collect(),
                count: coding.output.names().len(),
            },
        };
        let joined = |of: fn(&Part) -> &Vec<f64>| self.parts.iter().flat_map(of).copied().collect();
        let mut part = Part {
            actual: stack(self.parts.each_ref().map(|it| &it.actual))?,
            weights: joined(|it| &it.training_weights),
            training_weights: joined(|it| &it.training_weights),
            times: joined(|it| &it.times),
            clusters: Vec::new(),
        };
        if let Output::Numbers(all) = &coding.output {
            // A later row may lie below all that a logarithm takes.
            for ((row, at), value) in part.actual.indexed_iter() {
                if all[at].log_offset.is_some_and(|offset| value + offset <= 0.0) {
                    (part.weights[row], part.training_weights[row]) = (0.0, 0.0);
                }
            }
        }
        let none = Examples {
            inputs: Array2::zeros((0, coding.width())),
            targets: match &targets {
                Targets::Numbers(all) => Targets::Numbers(Array2::zeros((0, all.ncols()))),
                &Targets::Classes { count, .. } => Targets::Classes { labels: Vec::new(), count },
            },
        };
        let training =
            Examples { inputs: stack([&training.inputs, &validation.inputs, &latest])?, targets };
        Ok(Self {
            splits: tasks::Splits { training, validation: none.clone(), test: none },
            parts: [part, Part::default(), Part::default()],
            sample: self.sample.clone(),
            coding,
            notes: Vec::new(),
            is_balanced: self.is_balanced,
            test_inputs: Array2::default((0, 0)),
            test_places: Vec::new(),
            deviations: self.deviations.clone(),
        })
    }
}

fn stack<T: Clone>(parts: [&Array2<T>; 3]) -> Result<Array2<T>, Error> {
    concatenate(Axis(0), &parts.map(|it| it.view())).map_err(|_| Error::OtherColumns)
}

/// A time is held from the end of its new range, and a floor goes if a later row lies below it.
fn widened(coding: &Coding, ranges: &Ranges) -> Coding {
    let mut coding = coding.clone();
    let (count, time) = (coding.inputs.len(), &coding.notation.split.time);
    for &(at, range) in ranges {
        if let Some(input) = coding.inputs.get_mut(at) {
            input.seen = Some(range);
            match &mut input.kind {
                InputType::Date(scaling) => scaling.range = Some(range),
                InputType::Number(scaling) | InputType::Time(scaling)
                    if time.as_ref() == Some(&input.name) =>
                {
                    scaling.range = Some(range);
                }
                _ => {}
            }
        } else if let Output::Numbers(all) = &mut coding.output
            && let Some(quantity) = all.get_mut(at - count)
        {
            quantity.seen = Some(range);
            quantity.floor.take_if(|floor| *floor > range[0]);
        }
    }
    coding
}

/// The network's inputs for these rows.
pub(super) fn encode(coding: &Coding, rows: &Array2<f64>) -> Result<Array2<f32>, Error> {
    let mut features = Vec::new();
    (0..rows.nrows()).try_for_each(|row| coding.encode(row_of(rows, row), &mut features))?;
    Ok(Array2::from_shape_vec((rows.nrows(), coding.width()), features).unwrap_or_default())
}
