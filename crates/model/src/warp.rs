//! A log transform of a column's tails.

use serde::{Deserialize, Serialize};

use crate::real::{Primitive::*, Real};

/// Leaves the values of its core as they are, and beyond it grows as a logarithm does. It keeps
/// their order, and has no corner.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Warp {
    /// The lowest and the highest value that stays as it is. They may be equal.
    pub core: [f64; 2],
    /// How far from the core the slope has halved.
    pub width: f64,
}

impl Warp {
    /// The warped value. NaN stays NaN.
    #[inline(always)]
    pub fn apply(self, value: f64) -> f64 {
        self.of(value)
    }

    #[inline(always)]
    pub(crate) fn of<R: Real>(self, value: R) -> R {
        let constants = [("low", self.core[0]), ("high", self.core[1]), ("width", self.width)];
        value.call(
            "warp",
            constants,
            #[inline(always)]
            |x, [low, high, width]| {
                x.apply(Clamp, [low, high]) + width * x.apply(Tail, [low, high, width])
            },
        )
    }

    /// The value that warps to this one.
    pub(crate) fn undo(self, warped: f64) -> f64 {
        let near = warped.clamp(self.core[0], self.core[1]);
        near + (self.width * libm::expm1((warped - near).abs() / self.width))
            .copysign(warped - near)
    }

    pub(crate) fn is_valid(self) -> bool {
        let [low, high] = self.core;
        low <= high && self.width > 0.0 && (high - low + self.width).is_finite()
    }
}
