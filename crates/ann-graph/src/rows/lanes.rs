//! Sums over rows, in an order that no SIMD width changes.
//!
//! Row `r` goes to lane `r mod 16`, and the lanes are then added in neighbouring pairs.

use fearless_simd::{f32x16, prelude::*};

use super::Block;

pub(super) const LANES: usize = 16;

/// A sum whose lanes have not been added up.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Lanes(pub(super) [f32; LANES]);

impl Lanes {
    /// Adds a function of both blocks' values in each row.
    #[inline(always)]
    pub(super) fn add<S: Simd>(
        &mut self,
        simd: S,
        [a, b]: [&Block; 2],
        term: impl Fn(f32x16<S>, f32x16<S>) -> f32x16<S>,
    ) {
        let (a, b) = (a.0.as_chunks::<LANES>().0, b.0.as_chunks::<LANES>().0);
        let mut sums = [f32x16::load_array(simd, self.0), f32x16::splat(simd, 0.0)];
        for (at, (a, b)) in a.iter().zip(b).enumerate() {
            sums[at % 2] += term(f32x16::load_array_ref(simd, a), f32x16::load_array_ref(simd, b));
        }
        self.0 = (sums[0] + sums[1]).to_array();
    }

    /// The totals of sixteen sums at once, which takes a fraction of the shuffles.
    #[inline(always)]
    pub(super) fn totals<S: Simd>(simd: S, all: &[Self; LANES]) -> [f32; LANES] {
        let mut vectors = [f32x16::splat(simd, 0.0); LANES];
        for (vector, lanes) in vectors.iter_mut().zip(all) {
            *vector = f32x16::load_array_ref(simd, &lanes.0);
        }
        for left in [8, 4, 2, 1] {
            for at in 0..left {
                let (even, odd) = vectors[2 * at].deinterleave(vectors[2 * at + 1]);
                vectors[at] = even + odd;
            }
        }
        vectors[0].to_array()
    }
}

/// Many sums over rows, in single precision for a few bands at a time and in double across those.
#[derive(Default)]
pub(super) struct Totals {
    pub(super) open: Vec<Lanes>,
    closed: Vec<f64>,
}

impl Totals {
    pub(super) fn reset(&mut self, count: usize) {
        self.open.clear();
        self.open.resize(count.next_multiple_of(LANES), Lanes::default());
        self.closed = vec![0.0; count];
    }

    #[inline(always)]
    pub(super) fn close<S: Simd>(&mut self, simd: S) {
        let open = self.open.as_chunks_mut::<LANES>().0;
        for (open, closed) in open.iter_mut().zip(self.closed.chunks_mut(LANES)) {
            for (sum, total) in closed.iter_mut().zip(Lanes::totals(simd, open)) {
                *sum += f64::from(total);
            }
            *open = Default::default();
        }
    }

    /// What has been closed.
    pub(super) fn take(&mut self) -> Vec<f64> {
        std::mem::take(&mut self.closed)
    }
}
