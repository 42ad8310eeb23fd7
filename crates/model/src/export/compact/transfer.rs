//! The functions that the small kernels can apply to a node's sum.

use super::ports::LARGEST;
use crate::Warp;

/// 1 in Q15, for bounded nodes and their sums.
pub(super) const ONE: f64 = 32_768.0;
/// A node may go this many times as far as the training ranges take it before it saturates.
pub(super) const HEADROOM: f64 = 1.5;

/// What a node makes of its sum `s`. Powers are of 2, which fixed point is good at. The C kernels
/// compute a sigmoid for `Sigmoid` and all that follow it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Transfer {
    Linear,
    /// `s`, within ±1.
    Clamp,
    /// In fixed point, an integrator's change. What rounding drops is carried to the next step, or
    /// a slow state would stick.
    Carry,
    /// Its own last value plus `s`, within ±1: an integrator that moves in its place.
    Add,
    /// The same in fixed point, with a carry.
    SlowAdd,
    Relu,
    Square,
    /// `2⁻ˢ`
    Decay,
    /// `log₂(1 + |s|)`, with the sign of `s`
    Log,
    /// `s` within ±2, and past that the natural logarithm of 1 plus the rest.
    Warp,
    /// `1 / (1 + 2⁻ˢ)`
    Sigmoid,
    /// Twice the sigmoid, less 1.
    Tanh,
    /// `s` times the sigmoid.
    Silu,
}

impl Transfer {
    pub(super) fn carries(self) -> bool {
        matches!(self, Self::Carry | Self::SlowAdd)
    }

    /// The lowest and the highest value, given those of the sum.
    pub(super) fn range(self, sum @ [low, high]: [f64; 2]) -> [f64; 2] {
        let sigmoid = |sum: f64| (1.0 + libm::exp2(-sum)).recip();
        match self {
            Self::Linear | Self::Carry => sum,
            Self::Clamp => sum.map(|end| end.clamp(-1.0, 1.0)),
            Self::Add | Self::SlowAdd => [-1.0, 1.0],
            Self::Relu => sum.map(|end| end.max(0.0)),
            Self::Square => [0.0, (low * low).max(high * high)],
            Self::Decay => [high, low].map(|end| libm::exp2(-end.max(0.0))),
            Self::Log => sum.map(|end| libm::log2(1.0 + end.abs()).copysign(end)),
            Self::Warp => sum.map(|end| Warp { core: [-2.0, 2.0], width: 1.0 }.apply(end)),
            Self::Sigmoid => sum.map(sigmoid),
            Self::Tanh => sum.map(|end| 2.0 * sigmoid(end) - 1.0),
            Self::Silu => [if low < 0.0 { -0.41 } else { 0.0 }, high.max(0.0)],
        }
    }

    /// In fixed point, for a sum of this range: the step of the sum, the step of the value, and the
    /// node's `bits`. A logarithm's sum has those after the point, and a SiLU drops them for its factor.
    pub(super) fn steps(self, [low, high]: [f64; 2]) -> (f64, f64, u8) {
        let step_for = |size: f64| (HEADROOM * size).max(1e-30) / LARGEST;
        let (free, fixed, same) = (step_for(high.max(-low)), ONE.recip(), |step| (step, step, 0));
        match self {
            Self::Linear => same(free),
            Self::Clamp | Self::Add | Self::SlowAdd => same(LARGEST.recip()),
            // A state can cross its whole range in one step.
            Self::Carry => same(2.0 / LARGEST),
            Self::Relu => same(step_for(high.max(-low / 100.0))),
            Self::Square => {
                // Further off than this, a Gaussian is 0 whatever its other edges give. A square node
                // saturates there too, so filters keep its sum smaller.
                let step = free.min(6.0 / LARGEST);
                (step, step * step * ONE, 0)
            }
            Self::Decay | Self::Sigmoid | Self::Tanh => same(fixed),
            Self::Log => (fixed, 32.0 / ONE, 15),
            Self::Warp => (16.0 / ONE, 16.0 / ONE, 11),
            Self::Silu => {
                // Below −16 the sigmoid is 0.
                let size = HEADROOM * high.max((-low).min(16.0)).max(1e-9);
                let bits = libm::log2(size).ceil().clamp(0.0, 15.0);
                (fixed, fixed * libm::exp2(bits), bits as u8)
            }
        }
    }
}
