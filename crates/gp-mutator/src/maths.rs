//! The functions that formulas call. Like [`ann_graph::maths`], they have no branches and give the
//! same bits everywhere. NaN in is NaN out, so that a failure deep in a formula reaches its root.

use std::f32::consts::FRAC_2_PI;

/// Past this, three parts of π/2 no longer reduce an angle exactly.
const MAX_ANGLE: f32 = 65_536.0;

/// The sine and cosine of `x`, within 2e-6; NaN past ±65,536.
#[inline(always)]
pub(crate) fn sin_cos(x: f32) -> (f32, f32) {
    // Adding 1.5·2²³ rounds to an integer and leaves it in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    const QUARTER_TURN: [f32; 3] = [201.0 / 128.0, 253.0 / 524_288.0, 1.267_590_8e-6];

    let x = if x.abs() <= MAX_ANGLE { x } else { f32::NAN };
    let rounded = x * FRAC_2_PI + ROUNDER;
    let (quadrant, n) = (rounded.to_bits(), rounded - ROUNDER);
    let r = x - n * QUARTER_TURN[0] - n * QUARTER_TURN[1] - n * QUARTER_TURN[2];
    // Taylor series, for |r| ≤ π/4.
    let q = r * r;
    let sin = r + r * q * (-1.0 / 6.0 + q * (1.0 / 120.0 - q * (1.0 / 5040.0)));
    let cos = 1.0 + q * (-0.5 + q * (1.0 / 24.0 + q * (-1.0 / 720.0 + q * (1.0 / 40_320.0))));
    let (sin, cos) = if quadrant & 1 == 0 { (sin, cos) } else { (cos, -sin) };
    if quadrant & 2 == 0 { (sin, cos) } else { (-sin, -cos) }
}

/// ln |x|. Numbers too small to be normal count as 0.
#[inline(always)]
pub(crate) fn ln_abs(x: f32) -> f32 {
    let x = x.abs();
    let y = if x < f32::INFINITY { ann_graph::maths::ln(x) } else { x };
    if x < f32::MIN_POSITIVE { f32::NEG_INFINITY } else { y }
}

/// eˣ, and infinity past 80.
#[inline(always)]
pub(crate) fn exp(x: f32) -> f32 {
    if x <= 80.0 { ann_graph::maths::exp(x) } else { x * f32::INFINITY }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sine_and_cosine_agree_with_libm() {
        for bound in [7.0, MAX_ANGLE] {
            for x in (-20_000..=20_000).map(|i| i as f32 / 20_000.0 * bound) {
                let ((sin, cos), exact) = (sin_cos(x), libm::sincos(x.into()));
                assert!((f64::from(sin) - exact.0).abs() < 2e-6, "sin({x})");
                assert!((f64::from(cos) - exact.1).abs() < 2e-6, "cos({x})");
            }
        }
    }

    #[test]
    fn failures_are_passed_on() {
        for y in [sin_cos(f32::NAN).0, sin_cos(1e9).1, ln_abs(f32::NAN), exp(f32::NAN)] {
            assert!(y.is_nan());
        }
        assert_eq!([-ln_abs(0.0), ln_abs(f32::NEG_INFINITY), exp(100.0)], [f32::INFINITY; 3]);
    }
}
