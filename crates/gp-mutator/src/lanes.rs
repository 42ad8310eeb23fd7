//! The unit of SIMD work.

use std::ops::{Deref, DerefMut};

/// How many candidates are worked on at once: several registers of any width, which hides latency.
pub const LANES: usize = 64;

/// One number for each of [`LANES`] candidates. Plain loops over it compile to SIMD code.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(64))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    /// Zero in every lane.
    pub const ZERO: Self = Self([0.0; LANES]);

    /// Replaces each lane's value with `f(lane, value)`.
    #[inline(always)]
    pub fn update(&mut self, mut f: impl FnMut(usize, f32) -> f32) {
        for lane in 0..LANES {
            self.0[lane] = f(lane, self.0[lane]);
        }
    }
}

impl Deref for Lanes {
    type Target = [f32; LANES];

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Lanes {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
