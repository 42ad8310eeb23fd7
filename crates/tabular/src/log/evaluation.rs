//! A model's free runs on rows that it has not seen, beside those of the best linear model.

use std::ops::Range;

use ann_graph::{Network, Task};
use model::{Coding, Compact, Mode, Model};
use ne0::{Config, Evolution, FrontMember, Operator, Outcome, Search};
use serde::{Deserialize, Serialize};
use tasks::Recordings;

use super::{PreparedLog, stepper::Stepper};
use crate::{Error, Portion, parallel, statistics::mean};

/// The most rows of a run that are kept for a picture, and the longest lag of an autocorrelation.
const SHOWN_ROWS: usize = 1500;
const LAGS: usize = 50;
/// With fewer rows, those of the test may well call for another structure, and not just other weights.
const SHORT_LOG: usize = 2000;
/// The linear model has few weights to find, so its search gets this share of the usual patience and work.
const LINEAR_SHARE: f64 = 0.25;

/// How good a model of a log is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LogEvaluation {
    /// The numbers of training, validation and test rows.
    pub rows: [usize; 3],
    /// The rows that the scores are from: the test rows, or failing those the next best.
    pub judged_on: Portion,
    /// One for each target.
    pub runs: Vec<FreeRun>,
    /// The best linear model that a search without hidden nodes finds, unless there was no time.
    pub linear: Option<Network>,
    /// One for each network of the Pareto front, of which the winner is the last.
    pub members: Vec<LogMember>,
    /// What was assumed about the log.
    pub choices: Vec<String>,
}

impl LogEvaluation {
    /// One RMSE of that of each target. Several count each in units of its deviation, and NaN
    /// stands for one that was not measured.
    pub fn overall(each: impl IntoIterator<Item = f64>, coding: &Coding) -> f64 {
        let quantities = coding.output.quantities();
        rms(each
            .into_iter()
            .zip(quantities)
            .map(|(it, own)| if quantities.len() > 1 { it / own.scale } else { it }))
    }
}

/// How one target was followed. Errors are root mean squares, in its own units.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FreeRun {
    /// The winner's error.
    pub rmse: f64,
    /// The linear model's.
    pub linear: Option<f64>,
    /// That of the training mean or, for a forecast, of the last value.
    pub naive: f64,
    /// From the longest run: a step of it, and the measured value, the winner's and the linear model's.
    pub trace: Vec<(usize, [Option<f64>; 3])>,
    /// Of the winner's errors, from a lag of 1 on. It is 0 where no two are so far apart.
    pub autocorrelation: Vec<f64>,
    /// How many values were scored.
    pub count: usize,
}

/// What was measured on one network of the front.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LogMember {
    /// Its RMSE on the test rows. For several targets that is over all, each in units of its deviation.
    pub test: Option<f64>,
    /// What it became once it had been scored, and had gone on to learn the test rows.
    pub latest: Option<Network>,
}

/// For each run, the predictions of its scored rows, row by row.
type Predictions = Vec<Vec<f64>>;

impl PreparedLog {
    /// Measures the networks of a Pareto front, or the winner alone if there is none. They then go on to
    /// learn the test rows, unless those are another file's. On a short log the winner does so by a
    /// `further` search that starts from it. The linear model waits on `has_time`.
    pub fn evaluate(
        &self,
        outcome: &Outcome,
        further: &dyn Fn(&dyn Task, &Network) -> Result<Network, ne0::Error>,
        has_time: &dyn Fn() -> bool,
    ) -> Result<LogEvaluation, Error> {
        let Outcome { network: winner, front, .. } = outcome;
        // A forecast's target lies past the stretch that it is made in.
        let reach = |stretch: &Range<usize>| {
            let end = self.task.recordings().iter().find(|it| it.contains(&stretch.start))?.end;
            Some(stretch.start - self.warm_up()..end.min(stretch.end + self.horizon()))
        };
        let validation = Vec::from_iter(self.task.held_out().iter().filter_map(reach));
        let (judged_on, runs, judged) = match (&self.test[..], front.last()) {
            ([_, ..], _) => (Portion::Test, &self.test[..], winner),
            (_, last) if self.task.spec().validation => {
                (Portion::Validation, &validation[..], last.map_or(winner, |it| &it.before_refit))
            }
            _ => (Portion::Training, self.task.recordings(), winner),
        };
        let smaller = front.iter().map(|it| &it.network).take(front.len().saturating_sub(1));
        let whole = self.whole.as_ref().filter(|_| !front.is_empty());
        let whole = whole.zip(whole.and_then(Task::training_set));
        let member = |(network, learns): (&Network, bool)| -> Result<_, Error> {
            let test = self.headline(&self.run(&mut self.model(network)?.predictor(), &self.test)?);
            let latest = whole.filter(|_| learns).map(|(_, set)| {
                let mut network = network.clone();
                ne0::train_further(&mut network, set, 0.0).map(|()| network)
            });
            Ok(LogMember { test, latest: latest.transpose()? })
        };
        let members =
            parallel::map(smaller.map(|it| (it, has_time())).chain([(winner, true)]), member);
        let mut members = members.into_iter().collect::<Result<Vec<_>, _>>()?;
        if let (Some((task, set)), Some(LogMember { latest: Some(network), .. })) =
            (whole, members.last_mut())
            && set.all().rows() < SHORT_LOG
        {
            *network = further(task, network)?;
        }
        let linear = linear(&self.task, outcome.linear.as_ref(), has_time)?;
        let rival = linear.as_ref().map(|it| {
            if judged_on == Portion::Validation { &it.before_refit } else { &it.network }
        });
        let follow = |network| self.run(&mut self.model(network)?.predictor(), runs);
        let (own, theirs) = (follow(judged)?, rival.map(follow).transpose()?);
        Ok(LogEvaluation {
            rows: self.rows,
            judged_on,
            runs: (0..self.targets.ncols())
                .map(|at| self.free_run(at, runs, &own, theirs.as_ref()))
                .collect(),
            linear: linear.map(|it| it.network),
            members,
            choices: self.notes.iter().map(|note| note.text.clone()).collect(),
        })
    }

    /// Whether a fit learns the test rows once they are scored, as it does if they are the latest.
    pub fn learns_test_rows(&self) -> bool {
        self.whole.is_some()
    }

    /// A model's RMSE over whole free runs, and then its compact form's. They are through the test
    /// rows, or else through all. The last number is the RMS of their difference, in deviations.
    pub fn run_beside(&self, model: &Model, compact: &mut Compact) -> Result<[f64; 3], Error> {
        let runs = if self.test.is_empty() { self.task.recordings() } else { &self.test };
        let [full, small] = [self.run(&mut model.predictor(), runs)?, self.run(compact, runs)?];
        let scales = self.coding.output.quantities().iter().map(|it| it.scale).cycle();
        let apart = full
            .iter()
            .flatten()
            .zip(small.iter().flatten())
            .zip(scales)
            .map(|((a, b), scale)| (a - b) / scale);
        Ok([self.overall(runs, &full), self.overall(runs, &small), rms(apart)])
    }

    fn model(&self, network: &Network) -> Result<Model, Error> {
        Ok(Model::new(network, self.coding.clone(), Mode::Step)?)
    }

    fn warm_up(&self) -> usize {
        self.task.warm_up()
    }

    fn horizon(&self) -> usize {
        self.coding.sequence.as_ref().map_or(0, |it| it.horizon)
    }

    /// The rows of a run whose predictions are scored.
    fn scored(&self, run: &Range<usize>) -> Range<usize> {
        run.start + self.warm_up()..run.end.saturating_sub(self.horizon())
    }

    fn run(&self, model: &mut impl Stepper, runs: &[Range<usize>]) -> Result<Predictions, Error> {
        let mut all = Vec::new();
        for run in runs {
            let (mut found, scored) = (Vec::new(), self.scored(run));
            model.restart();
            for row in run.start..scored.end {
                let [inputs, targets] = [&self.inputs, &self.targets]
                    .map(|it| it.row(row).to_slice().unwrap_or_default());
                let values = model.step(inputs)?.values;
                if row >= scored.start {
                    found.extend(values);
                } else if self.horizon() == 0 {
                    model.measure(targets)?;
                }
            }
            all.push(found);
        }
        Ok(all)
    }

    /// One target's errors in each run, with NaN where it was not measured.
    fn errors(&self, at: usize, runs: &[Range<usize>], predictions: &Predictions) -> Vec<Vec<f64>> {
        let of_run = |(run, found): (&Range<usize>, &Vec<f64>)| {
            let pairs = self.scored(run).zip(found.chunks(self.targets.ncols()));
            pairs
                .map(|(row, values)| self.targets[[row + self.horizon(), at]] - values[at])
                .collect()
        };
        runs.iter().zip(predictions).map(of_run).collect()
    }

    fn overall(&self, runs: &[Range<usize>], predictions: &Predictions) -> f64 {
        let of_target = |at| {
            let errors = self.errors(at, runs, predictions).concat();
            if errors.iter().all(|it| it.is_nan()) { f64::NAN } else { rms(errors) }
        };
        LogEvaluation::overall((0..self.targets.ncols()).map(of_target), &self.coding)
    }

    fn headline(&self, predictions: &Predictions) -> Option<f64> {
        (!self.test.is_empty()).then(|| self.overall(&self.test, predictions))
    }

    /// The training mean, or for a forecast the last value that was measured.
    fn naive(&self, runs: &[Range<usize>]) -> Predictions {
        let of_run = |run: &Range<usize>| {
            let (mut last, mut found) = (
                Vec::from_iter(self.coding.output.quantities().iter().map(|it| it.shift)),
                Vec::new(),
            );
            for row in run.start..self.scored(run).end {
                let pairs = last.iter_mut().zip(self.targets.row(row));
                pairs
                    .filter(|it| self.horizon() > 0 && !it.1.is_nan())
                    .for_each(|(last, &value)| *last = value);
                found.extend(last.iter().filter(|_| row >= self.scored(run).start));
            }
            found
        };
        runs.iter().map(of_run).collect()
    }

    fn free_run(
        &self,
        at: usize,
        runs: &[Range<usize>],
        own: &Predictions,
        linear: Option<&Predictions>,
    ) -> FreeRun {
        let (errors, error_of) = (self.errors(at, runs, own), |it: &Predictions| {
            rms(self.errors(at, runs, it).concat())
        });
        let (rmse, width) = (error_of(own), self.targets.ncols());
        let correlation = |lag: usize| {
            let products = errors
                .iter()
                .flat_map(|run| run.iter().zip(run.iter().skip(lag)).map(|(a, b)| a * b));
            let found = mean(Vec::from_iter(products.filter(|it| !it.is_nan())).into_iter())
                / (rmse * rmse);
            if found.is_finite() { found } else { 0.0 }
        };
        let longest = (0..runs.len()).rev().max_by_key(|&index| runs[index].len()).unwrap_or(0);
        let rows = runs.get(longest).map_or(0..0, |run| self.scored(run));
        // A slow signal is thinned out, and of a quick one only the beginning can be shown.
        let measured = |row: usize| self.targets[[row + self.horizon(), at]];
        let change = rms(rows.clone().skip(1).map(|row| measured(row) - measured(row - 1)))
            / self.coding.output.quantities()[at].scale;
        let stride = ((0.05 / change) as usize).clamp(1, rows.len().div_ceil(SHOWN_ROWS).max(1));
        let shown = if change > 0.3 { SHOWN_ROWS / 6 } else { SHOWN_ROWS };
        let point = |(step, row): (usize, usize)| {
            let of = |all: &Predictions| all[longest][step * width + at];
            (step, [Some(measured(row)).filter(|it| !it.is_nan()), Some(of(own)), linear.map(of)])
        };
        let is_sparse = 2 * rows.clone().filter(|&row| measured(row).is_nan()).count() > rows.len();
        let kept = rows
            .enumerate()
            .take(stride * shown)
            .filter(|&(step, row)| step % stride == 0 || (is_sparse && !measured(row).is_nan()));
        FreeRun {
            rmse,
            linear: linear.map(error_of),
            naive: error_of(&self.naive(runs)),
            trace: kept.map(point).collect(),
            autocorrelation: (1..=LAGS).map(correlation).collect(),
            count: errors.iter().flatten().filter(|it| !it.is_nan()).count(),
        }
    }
}

/// Of the values that are not NaN, or 0 if there are none.
fn rms(values: impl IntoIterator<Item = f64>) -> f64 {
    let present = values.into_iter().filter(|it| !it.is_nan());
    let (sum, count) = present.fold((0.0, 0.0), |(sum, count), it| (sum + it * it, count + 1.0));
    (sum / f64::max(count, 1.0)).sqrt()
}

/// The same search without Grow, which leaves it states, delays and edges. It goes on from the best
/// linear model that the run has met.
fn linear(
    task: &Recordings,
    start: Option<&Network>,
    has_time: &dyn Fn() -> bool,
) -> Result<Option<FrontMember>, Error> {
    let mut config = Config::adaptive(&task.spec());
    config.operators.retain(|&it| it != Operator::Grow);
    config.stop.stall = config.stop.stall.map(|it| (it as f64 * LINEAR_SHARE) as u64);
    config.stop.work = config.stop.work.map(|it| it * LINEAR_SHARE * LINEAR_SHARE);
    if let (Search::Guided(guided), Some(start)) = (&mut config.search, start) {
        (guided.restarts, config.max_edges) = (0, config.max_edges.max(start.edges().len()));
    }
    let mut search = Evolution::new(task.spec(), config, 1)?;
    search.set_parallel(parallel::is_allowed());
    start.into_iter().try_for_each(|it| search.start_from(it.clone()))?;
    if has_time() {
        search.run_while(task, |_| has_time())?;
    }
    Ok(search.stopped().map(|_| search.outcome()).transpose()?.and_then(|mut it| it.front.pop()))
}
