//! Bringing a value to the size that a network's weights are made for.

use serde::{Deserialize, Serialize};

use crate::MAX_VALUE;

/// The network sees `(value - shift) / scale`, after the value has been limited to `range`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scaling {
    /// Also what a missing value is filled with.
    pub shift: f64,
    /// Above zero.
    pub scale: f64,
    /// The lowest and highest value, if there are limits.
    pub range: Option<[f64; 2]>,
}

impl Scaling {
    /// Changes nothing.
    pub const NONE: Self = Self { shift: 0.0, scale: 1.0, range: None };

    /// Gives these values a mean of 0 and a standard deviation of 1.
    pub fn standardising(values: &[f64]) -> Self {
        let Some(&first) = values.first() else { return Self::NONE };
        // Measured from the first value, so that equal values give exactly that value and 0.
        let count = values.len() as f64;
        let mean = first + values.iter().map(|value| value - first).sum::<f64>() / count;
        let variance =
            values.iter().map(|value| (value - mean) * (value - mean)).sum::<f64>() / count;
        Self { shift: mean, scale: if variance > 0.0 { variance.sqrt() } else { 1.0 }, range: None }
    }

    /// Standardises an input. If it has only two values, they end up 2 apart instead: dividing a
    /// rare flag by its tiny deviation would let a small weight single out a few rows.
    pub fn of_input(values: &[f64]) -> Self {
        let standard = Self::standardising(values);
        let extremes = |(low, high): (f64, f64), &value| (low.min(value), high.max(value));
        let (low, high) = values.iter().fold((f64::MAX, f64::MIN), extremes);
        let is_flag = low < high && values.iter().all(|&value| value == low || value == high);
        let scale = ((high - low) / 2.0).max(f64::MIN_POSITIVE);
        if is_flag { Self { scale, ..standard } } else { standard }
    }

    /// For a sensor with these declared bounds, of which a few values have been `seen`. Bounds are
    /// mapped to ±3, or only scaled if they hold 0 and it `keeps_zero`, as an integrator's input must.
    ///
    /// Simulators write "no bound" as infinity or as some huge number, so bounds over a million apart
    /// count only if the values bear them out. Without bounds, only an offset or a scale that single
    /// precision could not cope with is removed.
    pub fn of_sensor([low, high]: [f64; 2], seen: &[f64], keeps_zero: bool) -> Self {
        let seen: Vec<f64> = seen.iter().copied().filter(|value| value.is_finite()).collect();
        let (width, size) = (high - low, seen.iter().fold(0.0, |size, it| it.abs().max(size)));
        if width > 0.0 && (width <= 1e6 || size >= 1e-4 * width) {
            let stays = keeps_zero && (low..=high).contains(&0.0);
            let shift = if stays { 0.0 } else { low + width / 2.0 };
            return Self { shift, scale: width / 6.0, range: None };
        }
        let standard = Self::standardising(&seen);
        if standard.shift.abs() > 1e3 * standard.scale.max(1.0) && standard.shift.is_finite() {
            standard
        } else if size > 1e6 || (size > 1e-300 && size < 1e-4) {
            Self { scale: size, ..Self::NONE }
        } else {
            Self::NONE
        }
    }

    /// The limits of a value, which are finite even without a range.
    #[inline]
    pub fn limits(self) -> [f64; 2] {
        self.range.unwrap_or([f64::MIN, f64::MAX])
    }

    /// What the network sees of a value that is not NaN.
    #[inline(always)]
    pub fn apply(self, value: f64) -> f32 {
        let [low, high] = self.limits();
        let scaled = (value.max(low).min(high) - self.shift) / self.scale;
        scaled.clamp((-MAX_VALUE).into(), MAX_VALUE.into()) as f32
    }
}
