//! Elementary functions that give the same bits everywhere.
//!
//! They use only IEEE addition, multiplication, division and bit operations, and have no
//! branches, so a loop over them vectorises and each lane equals the scalar result.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

/// `x` limited to `±bound`. Written as two selects, which are one instruction each in any SIMD instruction set.
#[inline(always)]
pub fn clamp(x: f32, bound: f32) -> f32 {
    let x = if x > -bound { x } else { -bound };
    if x < bound { x } else { bound }
}

/// An input as the network sees it.
#[inline(always)]
pub(crate) fn admit(input: f32) -> f32 {
    if input.is_nan() { 0.0 } else { clamp(input, crate::MAX_VALUE) }
}

/// `eˣ` as a numerator and a denominator, so that a sigmoid needs one division in all.
///
/// It comes in two halves, each a short chain of dependent steps. A loop over a whole block for
/// each half keeps the processor far busier than one loop over both.
#[derive(Clone, Copy)]
pub(crate) struct Exp {
    /// `eˣ = 2ⁿ·2ᶠ` with a whole `n`. This is `n`, in the place of a float's exponent.
    pub(crate) exponent: u32,
    /// `f`, from −½ to ½.
    pub(crate) fraction: f32,
}

impl Exp {
    #[inline(always)]
    pub(crate) fn of(x: f32) -> Self {
        // Adding 1.5·2²³ rounds to an integer and leaves it in the low bits.
        const ROUNDER: f32 = 12_582_912.0;
        let power = clamp(x * LOG2_E, 100.0);
        let rounded = power + ROUNDER;
        Self { exponent: rounded.to_bits() << 23, fraction: power - (rounded - ROUNDER) }
    }

    /// The Padé form `(even + odd) / (even − odd)`, with its constants fitted for least error.
    #[inline(always)]
    fn ratio(self) -> (f32, f32) {
        let (even, odd) = (25.039_112 + self.fraction * self.fraction, 8.677_84 * self.fraction);
        (f32::from_bits((even + odd).to_bits().wrapping_add(self.exponent)), even - odd)
    }

    #[inline(always)]
    pub(crate) fn value(self) -> f32 {
        let (above, below) = self.ratio();
        above / below
    }

    /// `eˣ / (eˣ + 1)`
    #[inline(always)]
    pub(crate) fn logistic(self) -> f32 {
        let (above, below) = self.ratio();
        above / (above + below)
    }

    /// `(eˣ − 1) / (eˣ + 1)`
    #[inline(always)]
    pub(crate) fn tanh_of_half(self) -> f32 {
        let (above, below) = self.ratio();
        (above - below) / (above + below)
    }
}

/// e to the power `x`, within `6e-7 + 1e-7·|x|` relative. It levels off at 2 to the power ±100.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    Exp::of(x).value()
}

/// The natural logarithm of a positive, normal `x`, within 3e-7 relative.
#[inline(always)]
pub fn ln(x: f32) -> f32 {
    // x = 2ⁿ·m with m between √½ and √2, and ln m = 2·atanh(s).
    let n = x.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()).cast_signed() >> 23;
    let m = f32::from_bits(x.to_bits().wrapping_sub(n.cast_unsigned() << 23));
    let s = (m - 1.0) / (m + 1.0);
    let q = s * s;
    n as f32 * LN_2 + s * (2.0 + q * (2.0 / 3.0 + q * (2.0 / 5.0 + q * (2.0 / 7.0))))
}

/// The logistic function, `1 / (1 + e⁻ˣ)`.
#[inline(always)]
pub fn sigmoid(x: f32) -> f32 {
    Exp::of(x).logistic()
}

/// The hyperbolic tangent, within 4e-7 absolute.
#[inline(always)]
pub fn tanh(x: f32) -> f32 {
    Exp::of(2.0 * x).tanh_of_half()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grid(bound: f32) -> impl Iterator<Item = f32> {
        (-50_000..=50_000).map(move |i| i as f32 / 50_000.0 * bound)
    }

    #[test]
    fn exp_and_ln_agree_with_libm() {
        for x in grid(69.0).chain(grid(1.0)) {
            let exact = libm::exp(x.into());
            let error = (f64::from(exp(x)) / exact - 1.0).abs();
            assert!(error < 6e-7 + 1e-7 * f64::from(x.abs()), "exp({x})");
            let y = exact as f32;
            let exact = libm::log(y.into());
            assert!((f64::from(ln(y)) - exact).abs() <= 3e-7 * exact.abs(), "ln({y})");
        }
    }

    #[test]
    fn tanh_agrees_with_libm_and_saturates() {
        for x in grid(12.0) {
            assert!((f64::from(tanh(x)) - libm::tanh(x.into())).abs() < 4e-7, "tanh({x})");
        }
        assert_eq!([tanh(-1e30), tanh(0.0), tanh(1e30)], [-1.0, 0.0, 1.0]);
        assert_eq!([sigmoid(0.0), sigmoid(1e30)], [0.5, 1.0]);
    }
}
