//! Recordings of a plant as a task: to give their targets, running freely on their inputs alone.

use std::ops::Range;

use ann_graph::{Evaluator, Goal, Score, Segment, Segments, Spec, Task, TaskError, TrainingSet};
use ndarray::Array2;

use crate::Error;

/// Segments are simulated sixteen at a time, so fewer would cost as much.
const LANES: usize = 16;
/// The rows of a segment's two parts, unless the recordings are too short to spare so many. The
/// slower the target, the longer the free run, or a drift would cost nothing in training.
const WARM_UP: usize = 50;
const FREE_RUN: [usize; 2] = [1000, 3000];
/// Past this correlation time, a warm-up is too short to show how fast the target moves. A segment
/// that began in motion would start with a wrong speed, and training would punish the true model for
/// it. So the segment first runs on its inputs alone.
const SLOW: usize = 4 * WARM_UP;
/// The longest free run that ends with held-out rows.
const LONGEST_RUN: usize = 20_000;
/// The fewest measurements that a warm-up is cut down to.
const SHORTEST_WARM_UP: usize = 8;
/// So that validation sees more than one part of a short log.
const FEWEST_STRETCHES: f64 = 4.0;

/// The coded rows of one or more recordings, one after another.
#[derive(Clone, Debug)]
pub struct Log {
    /// A row for each moment.
    pub inputs: Array2<f32>,
    /// With NaN where a value was not measured.
    pub targets: Array2<f32>,
    /// The rows of each recording. Any others are not used.
    pub recordings: Vec<Range<usize>>,
    /// For each input, the column of a table that it was made from.
    pub columns: Vec<usize>,
    /// Whether networks have a further input for each target, as in [`TrainingSet::of_recordings`].
    pub has_feedback: bool,
}

/// A log cut into segments, each of which is a warm-up and then a free run. Fitness is the mean
/// squared error on the training rows.
#[derive(Clone, Debug)]
pub struct Recordings {
    set: TrainingSet,
    outputs: usize,
    warm_up: usize,
    recordings: Vec<Range<usize>>,
    held_out: Vec<Range<usize>>,
}

impl Recordings {
    /// Holds out stretches for validation, which make up about this share of the rows. Without a
    /// `warm_up`, the recordings' lengths decide it.
    pub fn new(log: &Log, validation: f64, warm_up: Option<usize>) -> Result<Self, Error> {
        let Log { inputs, targets, recordings, .. } = log;
        let invalid = |problem: String| Error::Invalid(problem);
        if targets.nrows() != inputs.nrows() || recordings.iter().any(|it| it.end > inputs.nrows())
        {
            return Err(invalid("the recordings' inputs and targets differ in their rows".into()));
        }
        let is_measured =
            Vec::from_iter(targets.outer_iter().map(|row| row.iter().any(|it| !it.is_nan())));
        let usual = Cut::of(log, &is_measured);
        let cut = Cut { warm_up: warm_up.unwrap_or(usual.warm_up), ..usual };
        let held_out = cut.hold_out(recordings, validation);
        let mut is_held = vec![false; inputs.nrows()];
        held_out.iter().for_each(|it| is_held[it.1.clone()].fill(true));
        // A warm-up may read held-out rows, which it only starts from.
        let is_learned = Vec::from_iter(is_held.iter().map(|it| !it));
        let usable = |mut all: Vec<Segment>, scored: &[bool]| {
            all.retain(|it| {
                it.rows.clone().skip(it.warm_up).any(|row| scored[row] && is_measured[row])
            });
            cut.vary_measurements(spread(all))
        };
        let lists = [
            usable(cut.tiles(recordings), &is_learned),
            usable(cut.approaches(&held_out), &is_held),
        ];
        if lists[0].is_empty() {
            return Err(invalid(
                "the recordings are too short to leave a target after the warm-up and any horizon"
                    .into(),
            ));
        }
        let parts = [
            Segments { list: &lists[0], targets: targets.view(), scored: &is_learned },
            Segments { list: &lists[1], targets: targets.view(), scored: &is_held },
        ];
        let set =
            TrainingSet::of_recordings(inputs.view(), parts, log.has_feedback, log.columns.clone());
        Ok(Self {
            set: set.map_err(|it| invalid(it.to_string()))?,
            outputs: targets.ncols(),
            warm_up: cut.warm_up,
            recordings: recordings.clone(),
            held_out: held_out.into_iter().map(|it| it.1).collect(),
        })
    }

    /// The rows at the start of each segment that are not scored.
    pub fn warm_up(&self) -> usize {
        self.warm_up
    }

    /// The rows of each recording.
    pub fn recordings(&self) -> &[Range<usize>] {
        &self.recordings
    }

    /// The validation rows.
    pub fn held_out(&self) -> &[Range<usize>] {
        &self.held_out
    }
}

/// How long segments are.
#[derive(Clone, Copy)]
struct Cut {
    warm_up: usize,
    free_run: usize,
    /// Of a free run that ends with held-out rows. A slow plant's drift shows only in a long one.
    longest: usize,
    /// The rows from one measurement to the next.
    gap: usize,
    /// The rows that a segment runs through before its warm-up.
    lead_in: usize,
}

impl Cut {
    fn of(log: &Log, is_measured: &[bool]) -> Self {
        let recordings = &log.recordings;
        let rows: usize = recordings.iter().map(Range::len).sum();
        // The length of the recording that a typical row is in.
        let typical = recordings.iter().map(|it| it.len() * it.len()).sum::<usize>() / rows.max(1);
        let measured =
            recordings.iter().flat_map(Range::clone).filter(|&row| is_measured[row]).count();
        let gap = rows / measured.max(1);
        let slowness = correlation_time(log);
        let free_run = (4 * slowness).clamp(FREE_RUN[0], FREE_RUN[1]).min(typical * 3 / 10).max(1);
        let longest = (32 * slowness).clamp(free_run, LONGEST_RUN);
        // A target that is seldom measured needs long enough to be measured twice.
        let warm_up = (typical / 32).clamp(2, WARM_UP).max(2 * gap).min(typical / 4);
        let lead_in = if slowness > SLOW { (4 * slowness).min(2 * free_run) } else { 0 };
        Self { warm_up, free_run, longest, gap, lead_in }
    }

    /// The segment whose warm-up and free run are these rows, in a recording that begins at `first`.
    fn segment(&self, first: usize, rows: Range<usize>) -> Segment {
        let lead_in = self.lead_in.min(rows.start - first);
        let warm_up = lead_in + self.warm_up;
        Segment { rows: rows.start - lead_in..rows.end, warm_up, measured: lead_in..warm_up }
    }

    /// With warm-ups of one length, feedback would learn to ring so as to be right at that very row.
    fn vary_measurements(&self, mut segments: Vec<Segment>) -> Vec<Segment> {
        let spare =
            self.warm_up.saturating_sub((self.warm_up / 4).max(SHORTEST_WARM_UP * self.gap));
        for (index, segment) in segments.iter_mut().enumerate() {
            segment.measured.end -= spare * (index * 7 % LANES) / (LANES - 1);
        }
        segments
    }

    /// Stretches at even distances, each with the first row of its recording.
    fn hold_out(&self, recordings: &[Range<usize>], share: f64) -> Vec<(usize, Range<usize>)> {
        let rows: usize = recordings.iter().map(Range::len).sum();
        let length = ((share * rows as f64 / FEWEST_STRETCHES) as usize).clamp(1, self.free_run);
        let cells = recordings.iter().flat_map(|it| {
            let starts = (it.start + self.warm_up..it.end).step_by(length);
            starts.map(move |start| (it.start, start..it.end.min(start + length)))
        });
        let due = |index: usize| (index as f64 * share + 0.4).floor();
        cells.enumerate().filter(|(index, _)| due(index + 1) > due(*index)).map(|it| it.1).collect()
    }

    /// Segments that cover the recordings. They overlap if they would leave lanes idle.
    fn tiles(&self, recordings: &[Range<usize>]) -> Vec<Segment> {
        let Self { warm_up, free_run, .. } = *self;
        let slack = |it: &Range<usize>| it.len().saturating_sub(warm_up + free_run);
        let count = |stride: usize| {
            recordings.iter().map(|it| 1 + slack(it).div_ceil(stride)).sum::<usize>()
        };
        let lanes = count(free_run).next_multiple_of(LANES);
        let stride = (1..free_run).find(|&it| count(it) <= lanes).unwrap_or(free_run);
        let of_recording = |it: &Range<usize>| {
            let (Range { start, end }, slack) = (it.clone(), slack(it));
            (0..=slack.div_ceil(stride)).map(move |index| {
                let first = start + (index * stride).min(slack);
                self.segment(start, first..end.min(first + warm_up + free_run))
            })
        };
        recordings.iter().flat_map(of_recording).collect()
    }

    /// Segments that end with a held-out stretch. They reach it after free runs of all lengths.
    fn approaches(&self, held_out: &[(usize, Range<usize>)]) -> Vec<Segment> {
        let (Self { warm_up, longest, .. }, count) = (*self, held_out.len());
        let lanes = held_out.iter().cycle().take(count * (LANES / count.max(1)).max(1)).enumerate();
        let segments = lanes.map(|(lane, (first, stretch))| {
            let lead = (longest - stretch.len()) * (lane % LANES) / (LANES - 1);
            self.segment(
                *first,
                stretch.start.saturating_sub(warm_up + lead).max(*first)..stretch.end,
            )
        });
        segments.collect()
    }
}

/// The first of some growing lags at which every target is less than half correlated with itself.
fn correlation_time(Log { targets, recordings, .. }: &Log) -> usize {
    let is_correlated = |lag: usize| {
        targets.columns().into_iter().any(|column| {
            let rows = recordings.iter().flat_map(|it| it.start + lag..it.end);
            let pairs = rows.map(|row| [column[row], column[row - lag]].map(f64::from));
            let pairs = pairs.filter(|[a, b]| !(a + b).is_nan());
            let (products, squares) =
                pairs.fold((0.0, 0.0), |(p, s), [a, b]| (p + a * b, s + a * a));
            products > 0.5 * squares
        })
    };
    (3..10).map(|power| 1 << power).find(|&lag| !is_correlated(lag)).unwrap_or(1 << 10)
}

/// In the golden ratio's low-discrepancy order, of which any prefix is spread over the whole log.
fn spread(segments: Vec<Segment>) -> Vec<Segment> {
    let mut numbered = Vec::from_iter((0_u32..).zip(segments));
    numbered.sort_by_key(|(index, _)| index.wrapping_mul(0x9e37_79b9));
    numbered.into_iter().map(|it| it.1).collect()
}

impl Task for Recordings {
    fn spec(&self) -> Spec {
        Spec {
            training_rows: Some(self.set.training().rows()),
            memory: true,
            repeatable: true,
            differentiable: true,
            validation: self.set.validation().rows() > 0,
            ..Spec::new(self.set.inputs(), self.outputs, Goal::Minimise)
        }
    }

    fn score(&self, network: &mut Evaluator, _seed: u64) -> Result<Score, TaskError> {
        Ok(self.set.training().free_run_error(network)?.into())
    }

    fn validate(&self, network: &mut Evaluator) -> Result<Option<f64>, TaskError> {
        let rows = self.set.validation();
        Ok((rows.rows() > 0).then(|| rows.free_run_error(network)).transpose()?)
    }

    fn training_set(&self) -> Option<&TrainingSet> {
        Some(&self.set)
    }
}
