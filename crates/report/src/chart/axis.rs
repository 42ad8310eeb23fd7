//! An axis, and the range and ticks that it takes for some data.

use crate::text;

/// Past this, the distance between two values could overflow.
const LARGEST: f64 = 1e300;

/// What one direction of a chart measures.
#[derive(Clone, Debug)]
pub struct Axis {
    pub(super) label: String,
    spacing: Spacing,
}

#[derive(Clone, Debug)]
enum Spacing {
    Linear { whole: bool },
    Years,
    Log,
    Categories(Vec<String>),
}

impl From<&str> for Axis {
    fn from(label: &str) -> Self {
        Self { label: label.into(), spacing: Spacing::Linear { whole: false } }
    }
}

impl Axis {
    /// A linear axis whose ticks are integers.
    pub fn count(label: &str) -> Self {
        Self { label: label.into(), spacing: Spacing::Linear { whole: true } }
    }

    /// A linear axis of calendar years.
    pub fn years(label: &str) -> Self {
        Self { label: label.into(), spacing: Spacing::Years }
    }

    /// A logarithmic axis. Values that are not positive are left out.
    pub fn log(label: &str) -> Self {
        Self { label: label.into(), spacing: Spacing::Log }
    }

    /// Names at the positions 0, 1, 2 and so on, from the left or from the top.
    pub fn categories<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> Self {
        let names = names.into_iter().map(|name| text::shorten(name.as_ref())).collect();
        Self { label: String::new(), spacing: Spacing::Categories(names) }
    }

    pub(super) fn category_count(&self) -> Option<usize> {
        match &self.spacing {
            Spacing::Categories(names) => Some(names.len()),
            _ => None,
        }
    }

    pub(super) fn shows(&self, value: f64) -> bool {
        value.abs() < LARGEST && (value > 0.0 || !matches!(self.spacing, Spacing::Log))
    }

    /// A range that holds the values, with a little room at each end.
    pub(super) fn fit(&self, values: impl Iterator<Item = f64>) -> Scale {
        let (low, high) = values
            .map(|value| (value, value))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .unwrap_or((1.0, 1.0));
        match &self.spacing {
            Spacing::Linear { whole } => Scale::linear(low, high, *whole),
            Spacing::Years => {
                let mut scale = Scale::linear(low, high, true);
                scale.ticks.iter_mut().for_each(|(year, label)| *label = year.to_string());
                scale
            }
            Spacing::Log if high < 5.0 * low => Scale::linear(low, high, false),
            Spacing::Log => Scale::logarithmic(libm::log10(low), libm::log10(high)),
            Spacing::Categories(names) => Scale {
                ends: (-0.5, names.len().max(1) as f64 - 0.5),
                log: false,
                ticks: names.iter().enumerate().map(|(i, name)| (i as f64, name.clone())).collect(),
            },
        }
    }
}

pub(super) struct Scale {
    /// As logarithms on a logarithmic scale.
    ends: (f64, f64),
    log: bool,
    pub(super) ticks: Vec<(f64, String)>,
}

impl Scale {
    fn linear(low: f64, high: f64, whole: bool) -> Self {
        let size = low.abs().max(high.abs());
        let flat = high - low <= (1e-9 * size).max(1.0 / LARGEST);
        let room = if flat {
            (0.1 * size).max(f64::from(whole || size < 1e-9))
        } else {
            0.03 * (high - low)
        };
        let ends = (if low == 0.0 { 0.0 } else { low - room }, high + room);

        let rough = ((ends.1 - ends.0) / 6.5).max(f64::from(whole));
        let power = libm::exp10(libm::log10(rough).floor());
        let step = power * [1.0, 2.0, 5.0].into_iter().find(|m| m * power >= rough).unwrap_or(10.0);
        let multiples = (ends.0 / step).ceil() as i64..=(ends.1 / step).floor() as i64;
        let ticks = multiples.map(|i| i as f64 * step).map(|at| (at, text::tick(at, step)));
        Self { ends, log: false, ticks: ticks.collect() }
    }

    fn logarithmic(low: f64, high: f64) -> Self {
        let decades = high - low;
        let ends = (low - 0.03 * decades, high + 0.03 * decades);
        let mantissas: &[f64] = if decades < 2.3 { &[1.0, 2.0, 5.0] } else { &[1.0] };
        let ticks = (ends.0.floor() as i32..=ends.1 as i32)
            .step_by(1 + decades as usize / 7)
            .flat_map(|power| mantissas.iter().map(move |m| m * libm::exp10(power.into())))
            .filter(|&at| (ends.0..=ends.1).contains(&libm::log10(at)));
        Self { ends, log: true, ticks: ticks.map(|at| (at, text::number(at))).collect() }
    }

    /// The pixel of a value, when the scale runs between the given pixels.
    pub(super) fn place(&self, value: f64, (from, to): (f64, f64)) -> f64 {
        let value = if self.log { libm::log10(value) } else { value };
        from + (to - from) * ((value - self.ends.0) / (self.ends.1 - self.ends.0))
    }
}
