//! What a model of a log knows beside its columns: that rows are consecutive moments.

use ann_graph::{MAX_STATE, MAX_VALUE, maths};
use serde::{Deserialize, Serialize};

use crate::{Input, InputType, Quantity, notation::is_default};

/// How a model steps through recordings. A missing input holds its last value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sequence {
    /// How many rows ahead it forecasts, with the targets among its inputs. With 0 it simulates.
    #[serde(default, skip_serializing_if = "is_default")]
    pub horizon: usize,
    /// The rows at the start of a run that training did not score.
    pub warm_up: usize,
    /// The column that says when a row was taken.
    #[serde(default, skip_serializing_if = "is_default")]
    pub clock: Option<Clock>,
    /// The column that says which recording a row is from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub recording: Option<String>,
    /// For a classifier.
    #[serde(default, skip_serializing_if = "is_default")]
    pub framing: Option<Framing>,
}

/// What a classifier of signals draws on, and when its answer counts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Framing {
    /// About how many rows a decision needs.
    pub window: usize,
    /// Whether it classifies whole recordings: its state starts empty with each, and the answer is the
    /// one at the last row. Otherwise it runs on, and has an answer at every row.
    pub whole: bool,
    /// On a stream, the last class is kept until another's score, the logarithm of its odds, leads by this much.
    #[serde(default, skip_serializing_if = "is_default")]
    pub hysteresis: f64,
    /// A column whose changes start a new recording, such as that of the person.
    #[serde(default, skip_serializing_if = "is_default")]
    pub group: Option<String>,
}

/// A column of times, and the rate that the model steps at. Both spans are in the column's unit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Clock {
    /// The column. It is no input of the network.
    pub column: Input,
    /// For a time of day, any column with its date.
    #[serde(default, skip_serializing_if = "is_default")]
    pub day: Option<Input>,
    /// From one row to the next.
    pub period: f64,
    /// The clock's resolution, which is longer than that if several rows have one time.
    pub tick: f64,
}

impl Clock {
    /// A row's time, given the values of the clock's column and of any column of days.
    pub fn time(time: f64, day: Option<f64>) -> f64 {
        day.map_or(time, |day| time + 86_400.0 * day)
    }

    /// A span of it in words, such as `0.25 s`. A column of plain numbers is named in place of a unit.
    pub fn span(&self, span: f64) -> String {
        // Jitter leaves no more digits that mean anything.
        let rounded = |it: f64| format!("{it:.3e}").parse::<f64>().unwrap_or(it);
        match self.seconds_per_unit() {
            Some(factor) => format!("{} s", rounded(span * factor)),
            None if rounded(span) == 1.0 => format!("1 unit of {:?}", self.column.name),
            None => format!("{} units of {:?}", rounded(span), self.column.name),
        }
    }

    /// Dates count days, and times seconds. Numbers can count anything.
    pub fn seconds_per_unit(&self) -> Option<f64> {
        match self.column.kind {
            InputType::Date(_) => Some(86_400.0),
            InputType::Time(_) => Some(1.0),
            InputType::Number(_) | InputType::Categories(_) => None,
        }
    }
}

impl Sequence {
    /// Whether the network's last inputs, one for each target, take the previous row's measured
    /// error. That is how a simulation is warmed up, as by an observer.
    pub fn has_feedback(&self) -> bool {
        self.horizon == 0 && self.framing.is_none()
    }
}

/// What the network is told of a measurement, given its own output for that row.
pub(crate) fn feedback(quantity: &Quantity, measured: f64, output: f32) -> f32 {
    let most = f64::from(MAX_VALUE);
    let coded = ((measured - quantity.shift) / quantity.scale).clamp(-most, most);
    if measured.is_nan() { 0.0 } else { maths::clamp(coded as f32 - output, MAX_STATE) }
}
