//! The column that says when each row was taken: its rate, its gaps, and whether the rate is one.

use columns::{Column, Content, Scalar};
use model::{Clock, Input, InputType, Scaling};

use crate::Error;

/// A gap of up to this many periods is a few lost rows. A longer one ends the recording.
const MOST_STEPS: f64 = 4.0;
/// How many periods a row may be late by jitter, before it counts as the one after the next.
const SLACK: f64 = 0.75;
/// The rows over which a rate is checked, and how far it may then be off.
const WINDOW: usize = 32;
const TOLERANCE: f64 = 1.25;
const DAY: f64 = 86_400.0;

/// The time from each row to the next of its recording, where both have one.
pub(super) fn intervals(column: &Column, recordings: &[Vec<usize>]) -> Vec<f64> {
    let pairs = recordings.iter().flat_map(|rows| rows.windows(2));
    let all = pairs.map(|pair| column.values[pair[1]] - column.values[pair[0]]);
    all.filter(|it| it.is_finite()).collect()
}

/// Whether a column runs as a clock does, either way. A meter only rises too, but not at a steady
/// pace, and a staircase of set points has too few steps.
pub(super) fn runs_steadily(column: &Column, intervals: &[f64]) -> bool {
    let count = |is: fn(&f64) -> bool| intervals.iter().filter(|it| is(it)).count();
    let (rises, falls) = (count(|&it| it > 0.0), count(|&it| it < 0.0));
    let (moves, is_number) = (rises.max(falls), column.holds(Scalar::Number));
    if column.labels().is_some() || moves < 8 || 10 * rises.min(falls) > moves {
        return false;
    }
    let sizes = Vec::from_iter(intervals.iter().map(|it| it.abs()));
    let paces = sizes
        .chunks(sizes.len().div_ceil(16).max(WINDOW))
        .map(|it| pace(it).map_or(0.0, |it| it[0]));
    let paces = Vec::from_iter(paces);
    let steady = paces.windows(2).filter(|pair| (pair[0] - pair[1]).abs() <= 0.1 * pair[0]).count();
    !is_number || (20 * moves >= intervals.len() && 5 * steady >= 3 * (paces.len() - 1))
}

/// The period, and the clock's resolution if that is longer.
fn pace(intervals: &[f64]) -> Option<[f64; 2]> {
    let tick = median(intervals.iter().copied().filter(|&it| it > 0.0).collect())?;
    let usual =
        Vec::from_iter(intervals.iter().filter(|it| (0.0..=(1.0 + SLACK) * tick).contains(*it)));
    let repeats = usual.iter().filter(|it| ***it == 0.0).count();
    let is_coarse = 10 * repeats > usual.len();
    let period = usual.iter().copied().sum::<f64>()
        / (usual.len() - if is_coarse { 0 } else { repeats }) as f64;
    Some([period, if is_coarse { tick } else { period }])
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

pub(super) fn measure(
    column: &Column,
    day: Option<&Column>,
    intervals: &[f64],
) -> Result<Clock, Error> {
    let kind = match column.content {
        Content::Scalars(Scalar::Number) => InputType::Number,
        Content::Scalars(Scalar::Date) => InputType::Date,
        Content::Scalars(Scalar::Time) => InputType::Time,
        Content::Labels(_) => return Err(Error::NoClock(column.name.clone())),
    };
    let [falls, rises] =
        [-1.0, 1.0].map(|sign| intervals.iter().filter(|&&it| sign * it > 0.0).count());
    if falls > 4 * rises {
        return Err(Error::Backwards(column.name.clone()));
    } else if 4 * falls > rises {
        return Err(Error::NoClock(column.name.clone()));
    }
    let [period, tick] = pace(intervals).ok_or_else(|| Error::NoClock(column.name.clone()))?;
    let day = day.map(|it| Input::new(&it.name, InputType::Date(Scaling::NONE)));
    Ok(Clock { column: Input::new(&column.name, kind(Scaling::NONE)), day, period, tick })
}

/// Follows one recording's clock, a row at a time.
#[derive(Clone, Debug)]
pub(super) struct Ticker<'a> {
    clock: Option<&'a Clock>,
    /// The last time that was given, and when the last row was due. Jitter hardly moves the latter.
    times: Option<[f64; 2]>,
    window: Vec<f64>,
}

impl<'a> Ticker<'a> {
    pub(super) fn new(clock: Option<&'a Clock>) -> Self {
        Self { clock, times: None, window: Vec::new() }
    }

    /// How many rows were lost before this one, or `None` if it starts a new recording.
    pub(super) fn advance(&mut self, time: f64, line: u64) -> Result<Option<usize>, Error> {
        let Some(clock @ &Clock { period, tick, .. }) = self.clock else { return Ok(Some(0)) };
        let Some([mut last, mut due]) = self.times else {
            self.times = (!time.is_nan()).then_some([time; 2]);
            return Ok(Some(0));
        };
        if time.is_nan() {
            self.times = Some([last + period, due + period]);
            return Ok(Some(0));
        }
        if matches!(clock.column.kind, InputType::Time(_)) && time < last - DAY / 2.0 {
            (last, due) = (last - DAY, due - DAY);
        }
        self.window.push(time - last);
        if self.window.len() == WINDOW {
            self.check_rate(clock, line)?;
        }
        let (late, slack) = ((time - due) / period - 1.0, SLACK + 2.0 * (tick / period - 1.0));
        let lost = if late > slack { late.round() } else { 0.0 };
        if time < last - tick || lost >= MOST_STEPS {
            self.times = Some([time; 2]);
            return Ok(None);
        }
        self.times = Some([time, due + period * (1.0 + lost + 0.2 * (late - lost))]);
        Ok(Some(lost as usize))
    }

    /// Jitter can move the median of a window, and a gap its mean, but only another rate moves both.
    fn check_rate(&mut self, clock: &Clock, line: u64) -> Result<(), Error> {
        let mean = self.window.iter().sum::<f64>() / WINDOW as f64;
        let usual = median(std::mem::take(&mut self.window)).unwrap_or(mean);
        let is_slow = usual > TOLERANCE * clock.tick && mean > TOLERANCE * clock.tick;
        let is_fast = clock.tick == clock.period && TOLERANCE * usual.max(mean) < clock.period;
        let column = clock.column.name.clone();
        if usual < 0.0 {
            Err(Error::Backwards(column))
        } else if is_slow || is_fast {
            let [found, expected] =
                [if usual > 0.0 { usual } else { mean }, clock.period].map(|it| clock.span(it));
            Err(Error::MixedRates { column, line, found, expected })
        } else {
            Ok(())
        }
    }
}
