//! Elementary functions that give the same bits everywhere.
//!
//! They use only IEEE addition, multiplication, division and bit operations, and have no
//! branches, so a loop over them vectorises and each lane equals the scalar result.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

/// `x` limited to `±bound`. Written as two selects, which are one instruction each in any vector set.
#[inline(always)]
pub fn clamp(x: f32, bound: f32) -> f32 {
    let x = if x > -bound { x } else { -bound };
    if x < bound { x } else { bound }
}

/// e to the power `x`, within 3e-7 relative. `x` is clamped to ±80, which keeps results normal.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    // Adding 1.5·2²³ rounds to an integer and leaves it in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    // ln 2 in two parts; the first has so few bits that its product with n is exact.
    const LN_2_HIGH: f32 = 355.0 / 512.0;
    const LN_2_LOW: f32 = -2.121_944_4e-4;

    let x = clamp(x, 80.0);
    let rounded = x * LOG2_E + ROUNDER;
    let n = rounded - ROUNDER;
    let r = x - n * LN_2_HIGH - n * LN_2_LOW;
    // eˣ = 2ⁿ·eʳ with |r| ≤ ln 2 / 2. The polynomial is a minimax fit, grouped for short latency.
    let square = r * r;
    let tail = (0.499_992_28 + 0.166_671_16 * r) + square * (0.041_890_55 + 0.008_312_478 * r);
    let power = (1.0 + r) + square * tail;
    f32::from_bits(power.to_bits().wrapping_add(rounded.to_bits() << 23))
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
    1.0 / (1.0 + exp(-x))
}

/// The hyperbolic tangent, within 2e-7 absolute.
#[inline(always)]
pub fn tanh(x: f32) -> f32 {
    1.0 - 2.0 / (exp(2.0 * x) + 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grid(bound: f32) -> impl Iterator<Item = f32> {
        (-50_000..=50_000).map(move |i| i as f32 / 50_000.0 * bound)
    }

    #[test]
    fn exp_and_ln_agree_with_libm() {
        for x in grid(80.0).chain(grid(1.0)) {
            let exact = libm::exp(x.into());
            assert!((f64::from(exp(x)) / exact - 1.0).abs() < 3e-7, "exp({x})");
            let y = exact as f32;
            let exact = libm::log(y.into());
            assert!((f64::from(ln(y)) - exact).abs() <= 3e-7 * exact.abs(), "ln({y})");
        }
    }

    #[test]
    fn tanh_agrees_with_libm_and_saturates() {
        for x in grid(12.0) {
            assert!((f64::from(tanh(x)) - libm::tanh(x.into())).abs() < 2e-7, "tanh({x})");
        }
        assert_eq!([tanh(-1e30), tanh(0.0), tanh(1e30)], [-1.0, 0.0, 1.0]);
        assert_eq!([sigmoid(0.0), sigmoid(1e30)], [0.5, 1.0]);
    }
}
