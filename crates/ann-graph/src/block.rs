//! Values side by side, with loops over them that vectorise.

use crate::maths::Exp;

pub(crate) const BLOCK_ROWS: usize = 128;

/// One variable's values in many rows or networks, aligned to a cache line.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Block<const N: usize = BLOCK_ROWS>(pub(crate) [f32; N]);

impl<const N: usize> Block<N> {
    pub(crate) const ZERO: Self = Self([0.0; N]);

    #[inline(always)]
    pub(crate) fn map(&mut self, function: impl Fn(f32) -> f32) {
        for value in &mut self.0 {
            *value = function(*value);
        }
    }

    /// Replaces each value with a function of it and of the other block's in the same row.
    #[inline(always)]
    pub(crate) fn zip(&mut self, other: &Self, function: impl Fn(f32, f32) -> f32) {
        for row in 0..N {
            self.0[row] = function(self.0[row], other.0[row]);
        }
    }

    /// The same with two other blocks.
    #[inline(always)]
    pub(crate) fn zip2(&mut self, a: &Self, b: &Self, function: impl Fn(f32, f32, f32) -> f32) {
        for ((value, &a), &b) in self.0.iter_mut().zip(&a.0).zip(&b.0) {
            *value = function(*value, a, b);
        }
    }

    /// Replaces each `x` with a function of `exp(factor·x)`, in one pass for each half of [`Exp`].
    #[inline(always)]
    pub(crate) fn map_exp(&mut self, factor: f32, finish: impl Fn(Exp) -> f32) {
        let mut exponents = [0; N];
        for (value, exponent) in self.0.iter_mut().zip(&mut exponents) {
            Exp { exponent: *exponent, fraction: *value } = Exp::of(factor * *value);
        }
        for (value, exponent) in self.0.iter_mut().zip(&exponents) {
            *value = finish(Exp { exponent: *exponent, fraction: *value });
        }
    }
}
