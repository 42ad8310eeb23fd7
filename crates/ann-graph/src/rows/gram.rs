//! `JᵀJ` for a Jacobian that arrives a band of rows at a time.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::{
    BLOCK_ROWS, Block,
    lanes::{LANES, Lanes},
};

/// Bands that are multiplied together, so that lanes are added up less often.
const DEPTH: usize = 8;
/// The matrix is computed in squares of this side.
const TILE: usize = 4;
/// How many rows of a band go to each lane.
const STEPS: usize = BLOCK_ROWS / LANES;
/// The values that one lane has in a band of a strip.
const BAND: usize = STEPS * TILE;

/// The columns of a tile's weights in up to [`DEPTH`] bands, packed so that [`tile`] reads straight
/// through them: by as many lanes as a vector holds, then by band, by step and by column.
#[derive(Clone)]
#[repr(align(64))]
struct Strip([f32; LANES * DEPTH * BAND]);

impl Strip {
    /// Where a band's values are in `len` lanes, from this one on.
    #[inline(always)]
    fn span(lane: usize, band: usize, len: usize) -> Range<usize> {
        let start = (lane * DEPTH + band * len) * BAND;
        start..start + len * BAND
    }
}

#[derive(Default)]
pub(super) struct Gram {
    size: usize,
    strips: Vec<Strip>,
    filled: usize,
    /// The tiles of the lower triangle, row by row.
    tiles: Vec<[f64; TILE * TILE]>,
    /// One tile's sums. As a local they would be kept in registers that the next sums need.
    lanes: [Lanes; TILE * TILE],
}

impl Gram {
    pub(super) fn reset(&mut self, size: usize) {
        let count = size.div_ceil(TILE);
        if self.strips.len() < count {
            self.strips.resize(count, Strip([0.0; _]));
        }
        self.tiles.clear();
        self.tiles.resize(count * (count + 1) / 2, [0.0; TILE * TILE]);
        (self.size, self.filled) = (size, 0);
    }

    /// Writes the next band's column for this weight.
    #[inline(always)]
    pub(super) fn write<S: Simd>(&mut self, weight: usize, column: &Block) {
        let (strip, len) = (&mut self.strips[weight / TILE], S::f32s::LEN);
        for lane in (0..LANES).step_by(len) {
            let band = &mut strip.0[Strip::span(lane, self.filled, len)];
            for step in 0..STEPS {
                band[(step * TILE + weight % TILE) * len..][..len]
                    .copy_from_slice(&column.0[step * LANES + lane..][..len]);
            }
        }
    }

    /// Takes the columns that have been written as one band.
    #[inline(always)]
    pub(super) fn push<S: Simd>(&mut self, simd: S) {
        self.filled += 1;
        if self.filled == DEPTH {
            self.multiply(simd);
        }
    }

    /// The whole symmetric matrix, row by row, times a factor.
    #[inline(always)]
    pub(super) fn finish<S: Simd>(&mut self, simd: S, factor: f64) -> Vec<f64> {
        if self.filled > 0 {
            self.multiply(simd);
        }
        let mut matrix = vec![0.0; self.size * self.size];
        for i in 0..self.size {
            let tiles = &self.tiles[i / TILE * (i / TILE + 1) / 2..];
            for j in 0..=i {
                let value = factor * tiles[j / TILE][i % TILE * TILE + j % TILE];
                (matrix[i * self.size + j], matrix[j * self.size + i]) = (value, value);
            }
        }
        matrix
    }

    #[inline(always)]
    fn multiply<S: Simd>(&mut self, simd: S) {
        let (strips, mut tiles) = (&self.strips[..self.size.div_ceil(TILE)], self.tiles.iter_mut());
        for (down, left) in strips.iter().enumerate() {
            for (right, sums) in strips[..=down].iter().zip(&mut tiles) {
                // Only AVX-512 has the registers for a whole tile.
                match S::f32s::LEN {
                    LANES => tile::<S, TILE>(simd, [left, right], self.filled, &mut self.lanes),
                    _ => tile::<S, 2>(simd, [left, right], self.filled, &mut self.lanes),
                }
                for (sum, total) in sums.iter_mut().zip(Lanes::totals(simd, &self.lanes)) {
                    *sum += f64::from(total);
                }
            }
        }
        self.filled = 0;
    }
}

/// The products of each left column with each right one, for `WIDTH` of the latter at a time.
#[inline(always)]
fn tile<S: Simd, const WIDTH: usize>(
    simd: S,
    [left, right]: [&Strip; 2],
    bands: usize,
    tile: &mut [Lanes; TILE * TILE],
) {
    let len = S::f32s::LEN;
    for lane in (0..LANES).step_by(len) {
        for first in (0..TILE).step_by(WIDTH) {
            let mut sums = [[S::f32s::splat(simd, 0.0); WIDTH]; TILE];
            // By index, since iterators over the strips are not inlined in every build. `bands` never
            // passes `DEPTH`, and saying so lets the compiler drop the checks of bounds.
            for band in 0..bands.min(DEPTH) {
                let span = Strip::span(lane, band, len);
                let (left, right) = (&left.0[span.clone()], &right.0[span]);
                for step in 0..STEPS {
                    let place = |column| (step * TILE + column) * len;
                    let mut ys = [S::f32s::splat(simd, 0.0); WIDTH];
                    for (j, y) in ys.iter_mut().enumerate() {
                        *y = S::f32s::from_slice(simd, &right[place(first + j)..][..len]);
                    }
                    for (i, sums) in sums.iter_mut().enumerate() {
                        let x = S::f32s::from_slice(simd, &left[place(i)..][..len]);
                        for (sum, &y) in sums.iter_mut().zip(&ys) {
                            *sum += x * y;
                        }
                    }
                }
            }
            for (i, sums) in sums.iter().enumerate() {
                for (j, sum) in sums.iter().enumerate() {
                    sum.store_slice(&mut tile[i * TILE + first + j].0[lane..lane + len]);
                }
            }
        }
    }
}
