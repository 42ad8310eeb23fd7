//! `JᵀJ` for a Jacobian that arrives a band of rows at a time.

use fearless_simd::{f32x8, prelude::*};

use super::{BLOCK_ROWS, Block, total};

/// Bands that are multiplied together, so that a sum across lanes is taken less often.
const DEPTH: usize = 4;
/// A tile of 3 × 3 sums and its operands just fit 16 vector registers.
const TILE: usize = 3;

/// The lanes are always 8 wide, so the bits do not depend on the processor.
#[derive(Default)]
pub(super) struct Gram {
    size: usize,
    /// Each weight's column in up to [`DEPTH`] bands, and spare columns to fill the last tile.
    panel: Vec<[Block; DEPTH]>,
    filled: usize,
    /// The lower triangle, row by row in a square as wide as the panel.
    sums: Vec<f64>,
}

impl Gram {
    pub(super) fn reset(&mut self, size: usize) {
        let padded = size.next_multiple_of(TILE);
        if self.panel.len() < padded {
            self.panel.resize(padded, [Block::ZERO; DEPTH]);
        }
        self.panel[size..padded].fill([Block::ZERO; DEPTH]);
        self.sums.clear();
        self.sums.resize(padded * padded, 0.0);
        (self.size, self.filled) = (size, 0);
    }

    /// Where the next band's column for this weight goes.
    #[inline(always)]
    pub(super) fn column(&mut self, weight: usize) -> &mut Block {
        &mut self.panel[weight][self.filled]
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
        let (size, padded) = (self.size, self.size.next_multiple_of(TILE));
        let mut matrix = vec![0.0; size * size];
        for i in 0..size {
            for j in 0..=i {
                let value = factor * self.sums[i * padded + j];
                (matrix[i * size + j], matrix[j * size + i]) = (value, value);
            }
        }
        matrix
    }

    #[inline(always)]
    fn multiply<S: Simd>(&mut self, simd: S) {
        let padded = self.size.next_multiple_of(TILE);
        let (tiles, _) = self.panel[..padded].as_chunks::<TILE>();
        for (down, left) in tiles.iter().enumerate() {
            for (across, right) in tiles[..=down].iter().enumerate() {
                let tile = tile(simd, left, right, self.filled);
                for (i, row) in tile.into_iter().enumerate() {
                    let sums = &mut self.sums[(down * TILE + i) * padded + across * TILE..][..TILE];
                    for (sum, lanes) in sums.iter_mut().zip(row) {
                        *sum += total(lanes.into());
                    }
                }
            }
        }
        self.filled = 0;
    }
}

#[inline(always)]
fn tile<S: Simd>(
    simd: S,
    left: &[[Block; DEPTH]; TILE],
    right: &[[Block; DEPTH]; TILE],
    bands: usize,
) -> [[f32x8<S>; TILE]; TILE] {
    let mut sums = [[f32x8::splat(simd, 0.0); TILE]; TILE];
    for band in 0..bands.min(DEPTH) {
        for row in (0..BLOCK_ROWS).step_by(8) {
            let mut xs = [f32x8::splat(simd, 0.0); TILE];
            for (x, column) in xs.iter_mut().zip(left) {
                *x = f32x8::from_slice(simd, &column[band].0[row..row + 8]);
            }
            for j in 0..TILE {
                let y = f32x8::from_slice(simd, &right[j][band].0[row..row + 8]);
                for i in 0..TILE {
                    sums[i][j] += xs[i] * y;
                }
            }
        }
    }
    sums
}
