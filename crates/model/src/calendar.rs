//! The periodic features of a date: its season, weekday and hour.

use serde::{Deserialize, Serialize};

use crate::real::{Primitive::*, Real};

/// The mean length of a year in days.
const YEAR: f64 = 365.2425;
/// Dates are limited to this many days from 1970, so that whole days fit an integer.
const MAX_DAYS: f64 = 1e9;
/// A Fourier series of two harmonics.
const WAVES: [&str; 4] = ["sin 1", "cos 1", "sin 2", "cos 2"];

/// The days of the week, in the order of their inputs.
pub const WEEKDAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/// One way in which the network sees a value. Only a date has more than the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Aspect {
    /// The value itself, which for a date is the trend.
    Value,
    /// The time of year, as a sine and a cosine of one and of two turns.
    Season,
    /// A flag for each day of the week.
    Weekday,
    /// The time of day, as a sine and a cosine of one and of two turns.
    Hour,
}

impl Aspect {
    /// What it is called in notes and pictures.
    pub fn name(self) -> &'static str {
        match self {
            Self::Value => "trend",
            Self::Season => "season",
            Self::Weekday => "weekday",
            Self::Hour => "hour",
        }
    }

    /// Whether whole days are too coarse for it.
    pub(crate) fn needs_time_of_day(self) -> bool {
        self == Self::Hour
    }

    /// A label for each periodic feature that it gives the network.
    pub(crate) fn labels(self) -> &'static [&'static str] {
        match self {
            Self::Value => &[],
            Self::Season | Self::Hour => &WAVES,
            Self::Weekday => &WEEKDAYS,
        }
    }

    pub(crate) fn feature_name(self, index: usize) -> String {
        let label = self.labels()[index];
        if self.labels() == WAVES { format!("{} {label}", self.name()) } else { label.into() }
    }

    /// One of those features of a date.
    #[inline(always)]
    pub(crate) fn feature<R: Real>(self, index: usize, days: R) -> R {
        let days = days.map(Saturate(MAX_DAYS));
        match self {
            Self::Value => days,
            Self::Season => wave(days, YEAR, index),
            Self::Weekday => weekday(days).with(Equal, index as f64) - f64::from(1.0_f32 / 7.0),
            Self::Hour => wave(days, 1.0, index),
        }
    }
}

/// One of the [`WAVES`] of a period.
#[inline(always)]
fn wave<R: Real>(days: R, period: f64, index: usize) -> R {
    let (harmonic, phase) = ((1 + index / 2) as f64, 0.25 * (index % 2) as f64);
    (days / (period / harmonic) + phase).map(Sine)
}

/// The index in [`WEEKDAYS`] of a date. 1970 began on a Thursday.
#[inline(always)]
fn weekday<R: Real>(days: R) -> R {
    days.call("weekday", [], |days, []| (days.map(Floor) + 3.0).map(Modulo(7)).map(Single))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn waves_agree_with_libm_and_weekdays_with_the_calendar() {
        for (aspect, period) in [(Aspect::Season, 365.2425), (Aspect::Hour, 1.0)] {
            for days in (-4000..4000).map(|step| f64::from(step) * 7.013) {
                let angle = days / period * std::f64::consts::TAU;
                let exact = [angle, 2.0 * angle].map(|it| [libm::sin(it), libm::cos(it)]);
                for (index, exact) in exact.as_flattened().iter().enumerate() {
                    assert!((aspect.feature(index, days) - exact).abs() < 4e-7, "{days}");
                }
            }
        }
        // 2024-01-31 at noon, and the last evening of 1969.
        assert_eq!([19_753.5, -0.1].map(|it| WEEKDAYS[weekday(it) as usize]), ["Wednesday"; 2]);
    }
}
