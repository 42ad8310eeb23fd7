//! Under a split by time, the test rows are the ones that a forecast needs most. So once they have
//! been scored, each network goes on to learn them.

use ann_graph::{Loss, Network, Task};
use model::{Calibration, Coding, Kind, Model, Output};
use ndarray::{Array2, Axis, concatenate};
use ne0::{Config, Evolution};
use serde::{Deserialize, Serialize};
use tasks::{Dataset, Examples, Targets};

use super::{Bench, Contender, Member, Portion, answers::row_of, calibrated};
use crate::{Error, Prepared, Problem, prepared::Part};

/// If the winner's weights alone leave this many times its usual squared error on the latest rows,
/// the search goes on.
const MISFIT: f64 = 2.0;
/// The correlation from which errors carry over.
const LASTING: f64 = 0.4;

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
        contenders: &[Contender],
        members: &mut [Member],
        has_time: &dyn Fn() -> bool,
    ) -> Result<(), Error> {
        let (ranges, scored) = (self.ranges_of_test_rows(), Bench::new(self));
        let mut all = self.with_test_rows(widened(&self.coding, &ranges))?;
        let loss = match &self.coding.output {
            Output::Classes(classes) if classes.softmax => Loss::CrossEntropy,
            _ => Loss::SquaredError,
        };
        let (task, bench) = (all.dataset(loss)?, Bench::new(&all));
        let set = task.training_set().ok_or(Problem::OtherColumns)?;
        for (done, (contender, member)) in contenders.iter().zip(members).rev().enumerate() {
            if done > 0 && !has_time() {
                break;
            }
            let (mut network, noise) =
                (contender.network.clone(), mean_square(&scored.errors(contender.network)?));
            ne0::train_further(&mut network, set, noise).map_err(Problem::from)?;
            if let Some(search) = contender.search.filter(|_| done == 0) {
                let latest = self.parts[Portion::Test as usize].len();
                network = bench.grown(network, &task, search, latest, noise, has_time)?;
            }
            let trained = Contender { network: &network, before_refit: None, ..*contender };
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

/// Searches on from a network, within the limits of the search that found it.
fn search_on(
    task: &Dataset,
    start: &Network,
    search: &Config,
    has_time: &dyn Fn() -> bool,
) -> Result<Network, Problem> {
    let Config { max_edges, max_hidden_nodes, max_inputs, training, .. } = *search;
    let mut config = Config::adaptive(&task.spec());
    (config.max_edges, config.max_hidden_nodes) = (max_edges, max_hidden_nodes);
    (config.max_inputs, config.training) = (max_inputs, training);
    config.activations.clone_from(&search.activations);
    config.stop.generations = search.stop.generations;
    let mut evolution = Evolution::new(task.spec(), config, 1)?;
    evolution.set_parallel(false);
    evolution.start_from(start.clone())?;
    while evolution.stopped().is_none() && has_time() {
        evolution.step(task)?;
    }
    Ok(evolution.winner().unwrap_or(start).clone())
}

/// Whether errors carry over from one time to the next. With no rows held back, a network that
/// leaves such errors has only followed a series that wanders, and will forecast it worse.
fn carry_over(times: &[f64], errors: &[Vec<f64>]) -> bool {
    let mut order = Vec::from_iter(0..times.len());
    order.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
    let products = order.windows(2).flat_map(|two| errors[two[0]].iter().zip(&errors[two[1]]));
    let (sum, count) = products.fold((0.0, 0.0), |(sum, count), (a, b)| (sum + a * b, count + 1.0));
    sum / count > LASTING * mean_square(errors)
}

fn mean_square(errors: &[Vec<f64>]) -> f64 {
    errors.iter().flatten().map(|it| it * it).sum::<f64>() / errors.iter().flatten().count() as f64
}

impl Bench<'_> {
    /// The network, or what a search makes of it if its wiring does not suit the `latest` rows.
    fn grown(
        &self,
        network: Network,
        task: &Dataset,
        search: &Config,
        latest: usize,
        noise: f64,
        has_time: &dyn Fn() -> bool,
    ) -> Result<Network, Error> {
        let times = &self.prepared.parts[0].times;
        let misfit = |errors: &[Vec<f64>]| mean_square(&errors[times.len() - latest..]);
        let before = misfit(&self.errors(&network)?);
        if before <= MISFIT * noise {
            return Ok(network);
        }
        let grown = search_on(task, &network, search, has_time)?;
        let errors = self.errors(&grown)?;
        let is_better = MISFIT * misfit(&errors) < before && !carry_over(times, &errors);
        Ok(if is_better { grown } else { network })
    }

    /// For each training row, the errors of the outputs, or of the classes' probabilities.
    fn errors(&self, network: &Network) -> Result<Vec<Vec<f64>>, Error> {
        let answers = self.answers(&self.prepared.model_of(network)?, Portion::Training)?;
        let error = |row: usize, at: usize| match &self.prepared.splits.training.targets {
            _ if answers.part.weights[row] == 0.0 => 0.0,
            Targets::Numbers(all) => f64::from(all[[row, at]] - answers.outputs[[row, at]]),
            Targets::Classes { labels, .. } => {
                f64::from(labels[row] == at) - answers.values[[row, at]]
            }
        };
        let of_row = |row| (0..network.outputs()).map(|at| error(row, at)).collect();
        Ok((0..answers.part.len()).map(of_row).collect())
    }
}

fn stack<T: Clone>(parts: [&Array2<T>; 3]) -> Result<Array2<T>, Problem> {
    concatenate(Axis(0), &parts.map(|it| it.view())).map_err(|_| Problem::OtherColumns)
}

/// A time is held from the end of its new range, and a floor goes if a later row lies below it.
fn widened(coding: &Coding, ranges: &Ranges) -> Coding {
    let mut coding = coding.clone();
    let (count, time) = (coding.inputs.len(), &coding.notation.split.time);
    for &(at, range) in ranges {
        if let Some(input) = coding.inputs.get_mut(at) {
            input.seen = Some(range);
            match &mut input.kind {
                Kind::Date(scaling) => scaling.range = Some(range),
                Kind::Number(scaling) | Kind::Time(scaling)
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
