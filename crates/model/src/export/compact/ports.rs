//! What a compact export is given: only the columns that are read, and in `i16` in fixed point.

use crate::export::single;
use crate::{Aspect, InputType, Model, Precision};

/// The largest integer. Its negative is the lowest, and the one below that is a missing value.
pub(super) const LARGEST: f64 = 32_767.0;
pub(super) const MINUTES: f64 = 1440.0;
/// A range gets this share of its width as room on each side.
const RANGE_MARGIN: f64 = 0.25;
/// An offset is used only if the range would otherwise have fewer steps than this.
const LEAST_STEPS: f64 = 4000.0;
/// A unit need not hold outliers beyond this many spans of a warp's core, which would blur the core.
const OUTLIER_SPANS: f64 = 64.0;

/// One input of an export.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Port {
    /// The index of the model's input that it is made from.
    pub input: usize,
    /// Which part of that value it is.
    pub part: Part,
    /// How it is written as an integer.
    pub unit: Unit,
    /// The values that it is made for, which are 0 to 0 for a category or if none are known.
    pub range: [f64; 2],
    /// The training range, if it is wider than the unit can hold.
    pub cut: Option<[f64; 2]>,
    /// The value that has the effect of a missing one.
    pub(super) fill: f64,
}

/// A date is too fine for 16 bits, so one that gives a calendar comes in parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The value itself.
    Whole,
    /// The days since 1970, rounded down.
    Day,
    /// The minutes since midnight.
    Minute,
}

/// A value is written as the integer nearest to `value × 10^decimals − offset`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unit {
    /// It is negative for steps of 10 and more.
    pub decimals: i32,
    /// It is 0 unless the values lie close together and far from 0.
    pub offset: i64,
}

impl Unit {
    /// That of a probability.
    pub(super) const PROBABILITY: Self = Self { decimals: 4, offset: 0 };

    /// The finest one that holds the range with some room.
    pub(super) fn covering([low, high]: [f64; 2]) -> Self {
        let span = if high > low { high - low } else { low.abs().max(1.0) };
        // A span of a few last bits would need an offset past 64 bits.
        let span = span.max(1e-12 * low.abs().max(high.abs()));
        let decimals = |size: f64| (libm::log10(LARGEST / size).floor() as i32).clamp(-300, 300);
        let plain =
            Self { decimals: decimals(low.abs().max(high.abs()) + RANGE_MARGIN * span), offset: 0 };
        let centred = Self { decimals: decimals((0.5 + RANGE_MARGIN) * span), offset: 0 };
        if span / plain.step() >= LEAST_STEPS || plain == centred {
            return plain;
        }
        // A round offset is easier to check by eye.
        let hundreds = ((low + high) / 2.0 / centred.step() / 100.0).round();
        Self { offset: (hundreds as i64).saturating_mul(100), ..centred }
    }

    /// What one more is worth.
    pub fn step(self) -> f64 {
        libm::exp10(-f64::from(self.decimals))
    }

    /// The value that an integer stands for.
    pub fn value(self, whole: f64) -> f64 {
        (whole + self.offset as f64) * self.step()
    }

    /// The lowest and the highest value that it can stand for.
    pub fn limits(self) -> [f64; 2] {
        [-LARGEST, LARGEST].map(|end| self.value(end))
    }

    fn holds(self, value: f64) -> bool {
        (self.value(-LARGEST - 0.5)..=self.value(LARGEST + 0.5)).contains(&value)
    }

    /// The integer for a value, which saturates.
    pub fn whole(self, value: f64) -> f64 {
        (value / self.step() - self.offset as f64).round().clamp(-LARGEST, LARGEST)
    }
}

impl Port {
    /// What the kernel subtracts from it, or what its 0 stands for.
    pub(super) fn origin(&self, precision: Precision) -> f64 {
        if precision == Precision::I16 { self.unit.value(0.0) } else { f64::from(self.fill as f32) }
    }

    /// A sentinel as the export is given it, unless a true value could be written the same.
    pub(super) fn sentinel(&self, value: f64, precision: Precision) -> Option<f64> {
        let [given, low, high] =
            [value, self.range[0], self.range[1]].map(|it| self.encode(it, precision));
        let is_apart =
            self.part == Part::Whole && given.abs() < LARGEST && !(low..=high).contains(&given);
        (precision != Precision::I16 || is_apart).then_some(given)
    }

    pub(super) fn encode(&self, value: f64, precision: Precision) -> f64 {
        match self.part {
            _ if precision != Precision::I16 => single(value).into(),
            _ if value.is_nan() => -LARGEST - 1.0,
            Part::Whole => self.unit.whole(value),
            Part::Day => self.unit.whole(value.floor()),
            Part::Minute => ((value.clamp(-1e9, 1e9).rem_euclid(1.0)) * MINUTES).round(),
        }
    }
}

/// In `f64` there is one for every column. C has no empty arrays, so there is always one at least.
pub(in crate::export) fn inputs(model: &Model, precision: Precision) -> Vec<Port> {
    let (inputs, aspects) = (&model.coding().inputs, model.used_aspects());
    let is_whole = precision == Precision::F64;
    let mut used = if is_whole { Vec::from_iter(0..inputs.len()) } else { model.used_inputs() };
    used.extend(used.is_empty().then_some(0));
    let mut ports = Vec::new();
    for index in used {
        let input = &inputs[index];
        let own = &aspects[aspects.partition_point(|it| it.0 < index)..];
        let own = own.iter().take_while(|it| it.0 == index);
        let reads = |is: fn(Aspect) -> bool| own.clone().any(|it| is(it.1));
        let range = range(model, index).unwrap_or_default();
        let mean = input.kind.scaling().map(|it| it.shift);
        // Until a category has been given, an unlisted one is held.
        let unlisted = if model.coding().sequence.is_some() { -1.0 } else { 0.0 };
        let fill = mean.map_or(unlisted, |mean| input.warp.map_or(mean, |it| it.undo(mean)));
        let (part, unit) = (Part::Whole, Unit::default());
        let whole = Port { input: index, part, unit, range, cut: None, fill };
        let cut = |unit: Unit| {
            model.range_of(index).filter(|ends| !ends.iter().all(|&end| unit.holds(end)))
        };
        if precision != Precision::I16 || matches!(input.kind, InputType::Categories(_)) {
            ports.push(whole);
        } else if reads(|aspect| aspect != Aspect::Value) {
            let is_near = range.iter().all(|days| days.abs() < 0.8 * LARGEST);
            let offset = if is_near { 0 } else { ((range[0] + range[1]) / 2.0) as i64 };
            let unit = Unit { decimals: 0, offset };
            ports.push(Port { part: Part::Day, unit, cut: cut(unit), fill: fill.floor(), ..whole });
            let fill = fill.rem_euclid(1.0) * MINUTES;
            let minute = Port { part: Part::Minute, range: [0.0, MINUTES], fill, ..whole };
            ports.extend(reads(Aspect::needs_time_of_day).then_some(minute));
        } else {
            let core = input.warp.map(|it| it.core).filter(|[first, last]| first < last);
            let reach = core.map_or([f64::MIN, f64::MAX], |[first, last]| {
                [first - OUTLIER_SPANS * (last - first), last + OUTLIER_SPANS * (last - first)]
            });
            let unit = Unit::covering(range.map(|end| end.clamp(reach[0], reach[1])));
            let range = range.map(|end| end.clamp(unit.value(-LARGEST), unit.value(LARGEST)));
            ports.push(Port { unit, range, cut: cut(unit), ..whole });
        }
    }
    ports
}

/// The training range. One with a trend gets room for forecasts.
fn range(model: &Model, index: usize) -> Option<[f64; 2]> {
    let scaling = model.coding().inputs[index].kind.scaling()?;
    let [low, high] = model.range_of(index).or(scaling.range)?;
    let has_trend = model.trends().any(|trend| trend.input == index);
    Some([low, if has_trend { high + (high - low) } else { high }])
}
