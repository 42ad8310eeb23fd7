//! The little linear algebra that training needs, with sums in a fixed order.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};

/// In eight separate sums, which any vector width can keep apart.
#[inline(always)]
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let len = a.len().min(b.len());
    let ((a, a_rest), (b, b_rest)) = (a[..len].as_chunks::<8>(), b[..len].as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..8 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    let [p, q] =
        [0, 1].map(|lane| (sums[lane] + sums[lane + 4]) + (sums[lane + 2] + sums[lane + 6]));
    a_rest.iter().zip(b_rest).fold(p + q, |sum, (a, b)| sum + a * b)
}

pub(super) fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

/// Adds `factor` times `b` to `a`.
#[inline(always)]
pub(crate) fn add_scaled(a: &mut [f64], factor: f64, b: &[f64]) {
    a.iter_mut().zip(b).for_each(|(a, b)| *a += factor * b);
}

/// Rows that are eliminated together, so that each earlier row is loaded once for all of them.
const PANEL: usize = 4;
/// Matrices are padded to a multiple of this, which is two vectors of the widest kind.
const PADDING: usize = 16;

/// The factors `L·Lᵀ` of a symmetric, positive definite matrix.
///
/// Vectors run along rows, and each cell subtracts its terms one by one. So nothing is summed across
/// lanes, and no vector width changes a bit.
pub(crate) struct Cholesky {
    size: usize,
    /// `Lᵀ` row by row, in a padded square. What lies below the diagonal means nothing.
    upper: Vec<f64>,
}

impl Cholesky {
    /// Factors the first `size` rows and columns of a matrix with rows of this `width`.
    pub(crate) fn of_leading(matrix: &[f64], width: usize, size: usize) -> Option<Self> {
        Self::of_shifted(matrix, width, &vec![0.0; size])
    }

    /// The same after adding `shifts` to the diagonal. It gives `None` if that is not positive
    /// definite.
    pub(crate) fn of_shifted(matrix: &[f64], width: usize, shifts: &[f64]) -> Option<Self> {
        let (size, stride) = (shifts.len(), stride(shifts.len()));
        let mut upper = vec![0.0; size.next_multiple_of(PANEL) * stride];
        for (i, (row, shift)) in upper.chunks_exact_mut(stride).zip(shifts).enumerate() {
            row[i..size].copy_from_slice(&matrix[i * width..][i..size]);
            row[i] += shift;
        }
        let mut factor = Self { size, upper };
        dispatch!(Level::new(), simd => factor.eliminate(simd)).map(|()| factor)
    }

    #[inline(always)]
    fn eliminate<S: Simd>(&mut self, simd: S) -> Option<()> {
        let stride = stride(self.size);
        for first in (0..self.size).step_by(PANEL) {
            let (done, panel) = self.upper.split_at_mut(first * stride);
            subtract_products(simd, panel, [done, done], stride, first, first..self.size);
            for i in first..self.size.min(first + PANEL) {
                let (row, below) = panel[(i - first) * stride..].split_at_mut(stride);
                (row[i] > 0.0 && row[i].is_finite()).then_some(())?;
                let (inverse, from) = (row[i].sqrt().recip(), first - first % PADDING);
                row[from..].iter_mut().for_each(|cell| *cell *= inverse);
                for (j, other) in (i + 1..first + PANEL).zip(below.chunks_exact_mut(stride)) {
                    add_scaled(&mut other[from..], -row[j], &row[from..]);
                }
            }
        }
        Some(())
    }

    /// `L·x`
    pub(crate) fn times(&self, x: &[f64]) -> Vec<f64> {
        let mut product = vec![0.0; self.size];
        (0..self.size).for_each(|i| add_scaled(&mut product[i..], x[i], self.row(i)));
        product
    }

    /// `L⁻¹·b`
    pub(crate) fn forward(&self, mut b: Vec<f64>) -> Vec<f64> {
        dispatch!(Level::new(), _ => for i in 0..self.size {
            let (row, (solved, rest)) = (self.row(i), b[i..].split_at_mut(1));
            solved[0] /= row[0];
            add_scaled(rest, -solved[0], &row[1..]);
        });
        b
    }

    /// The `x` with `L·Lᵀ·x = b`.
    pub(crate) fn solve(&self, b: Vec<f64>) -> Vec<f64> {
        let mut x = self.forward(b);
        for i in (0..self.size).rev() {
            x[i] = (x[i] - dot(&self.row(i)[1..], &x[i + 1..])) / self.row(i)[0];
        }
        x
    }

    /// The logarithm of the matrix's determinant.
    pub(crate) fn log_determinant(&self) -> f64 {
        (0..self.size).map(|i| 2.0 * libm::log(self.row(i)[0])).sum()
    }

    /// The diagonal of the matrix's inverse.
    pub(crate) fn inverse_diagonal(&self) -> Vec<f64> {
        let mut diagonal = vec![0.0; self.size];
        dispatch!(Level::new(), simd => for row in self.invert(simd).chunks(stride(self.size)) {
            diagonal.iter_mut().zip(row).for_each(|(sum, cell)| *sum += cell * cell);
        });
        diagonal
    }

    /// The matrix's inverse, row by row.
    pub(crate) fn inverse(&self) -> Vec<f64> {
        let (size, stride) = (self.size, stride(self.size));
        let mut negated = vec![0.0; self.upper.len()];
        dispatch!(Level::new(), simd => {
            let lower = self.invert(simd);
            for first in (0..size).step_by(PANEL) {
                let (panel, rows) = (&mut negated[first * stride..], &lower[first * stride..]);
                subtract_products(simd, panel, [rows, rows], stride, first, 0..first + PANEL);
            }
        });
        let row = |i: usize| (0..size).map(move |j| i.max(j) * stride + i.min(j));
        (0..size).flat_map(row).map(|at| -negated[at]).collect()
    }

    /// `L⁻¹`, padded as `Lᵀ` is.
    #[inline(always)]
    fn invert<S: Simd>(&self, simd: S) -> Vec<f64> {
        let (stride, mut lower) = (stride(self.size), vec![0.0; self.upper.len()]);
        for first in (0..self.size).step_by(PANEL) {
            let (done, panel) = lower.split_at_mut(first * stride);
            // The rows above a column's diagonal are 0 there.
            for column in (0..first).step_by(PADDING) {
                let earlier = [&self.upper[column * stride..], &done[column * stride..]];
                subtract_products(simd, panel, earlier, stride, first, column..column + PADDING);
            }
            for i in first..self.size.min(first + PANEL) {
                let (row, below) = panel[(i - first) * stride..].split_at_mut(stride);
                let (row, inverse) =
                    (&mut row[..(i + 1).next_multiple_of(PADDING)], self.row(i)[0].recip());
                row[i] = 1.0;
                row.iter_mut().for_each(|cell| *cell *= inverse);
                let factors = self.row(i)[1..].iter().take(first + PANEL - i - 1);
                for (factor, other) in factors.zip(below.chunks_exact_mut(stride)) {
                    add_scaled(other, -factor, row);
                }
            }
        }
        lower
    }

    /// A row of `Lᵀ` from the diagonal on.
    #[inline(always)]
    fn row(&self, index: usize) -> &[f64] {
        &self.upper[index * stride(self.size)..][index..self.size]
    }
}

fn stride(size: usize) -> usize {
    size.max(1).next_multiple_of(PADDING)
}

/// Takes `Σₖ a[k][first + i] · b[k][j]` from cell `j` of the panel's row `i`, for at least these
/// columns.
#[inline(always)]
fn subtract_products<S: Simd>(
    simd: S,
    panel: &mut [f64],
    [a, b]: [&[f64]; 2],
    stride: usize,
    first: usize,
    columns: Range<usize>,
) {
    let lanes = S::f64s::LEN;
    for column in (columns.start - columns.start % (2 * lanes)..columns.end).step_by(2 * lanes) {
        let mut cells = [[S::f64s::splat(simd, 0.0); 2]; PANEL];
        for (i, pair) in cells.iter_mut().enumerate() {
            *pair = load_pair(simd, &panel[i * stride + column..]);
        }
        for (a, b) in a.chunks_exact(stride).zip(b.chunks_exact(stride)) {
            let b = load_pair(simd, &b[column..]);
            for (pair, &a) in cells.iter_mut().zip(&a[first..first + PANEL]) {
                *pair = [pair[0] - b[0] * a, pair[1] - b[1] * a];
            }
        }
        for (i, pair) in cells.iter().enumerate() {
            let (low, high) = panel[i * stride + column..][..2 * lanes].split_at_mut(lanes);
            pair[0].store_slice(low);
            pair[1].store_slice(high);
        }
    }
}

#[inline(always)]
fn load_pair<S: Simd>(simd: S, cells: &[f64]) -> [S::f64s; 2] {
    let (low, high) = cells[..2 * S::f64s::LEN].split_at(S::f64s::LEN);
    [S::f64s::from_slice(simd, low), S::f64s::from_slice(simd, high)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_factor_solves_inverts_and_knows_the_determinant() {
        // The second-difference matrix of n rows has the determinant n + 1, and its inverse holds
        // i·(n + 1 − j) / (n + 1) for i ≤ j, counted from 1.
        const N: usize = 39;
        let cell = |at: usize| if (at / N).abs_diff(at % N) == 1 { -1.0 } else { 0.0 };
        let matrix: Vec<f64> = (0..N * N).map(cell).collect();
        assert!(Cholesky::of_leading(&matrix, N, N).is_none());
        let factor = Cholesky::of_shifted(&matrix, N, &[2.0; N]).unwrap();
        let exact = |i: usize, j: usize| ((i.min(j) + 1) * (N - i.max(j))) as f64 / (N + 1) as f64;
        let is_close = |a: f64, b: f64| (a - b).abs() < 1e-12;
        assert!(is_close(factor.log_determinant(), libm::log(40.0)));
        let (inverse, diagonal) = (factor.inverse(), factor.inverse_diagonal());
        let fourth = factor.solve((0..N).map(|i| f64::from(i == 3)).collect());
        for i in 0..N {
            assert!((0..N).all(|j| is_close(inverse[i * N + j], exact(i, j))));
            assert!(is_close(diagonal[i], exact(i, i)) && is_close(fourth[i], exact(i, 3)));
        }
    }

    #[test]
    fn a_full_matrix_times_its_inverse_is_the_identity_at_any_size() {
        for size in [0, 1, 3, 4, 5, 15, 16, 17, 33, 50] {
            // Kac, Murdock and Szegő's matrix, with a diagonal that differs from row to row.
            let cell = |i: usize, j: usize| {
                libm::pow(0.8, i.abs_diff(j) as f64) + if i == j { (i % 3) as f64 } else { 0.0 }
            };
            let matrix = Vec::from_iter((0..size * size).map(|at| cell(at / size, at % size)));
            let factor = Cholesky::of_leading(&matrix, size, size).unwrap();
            let (inverse, diagonal) = (factor.inverse(), factor.inverse_diagonal());
            for (i, j) in (0..size * size).map(|at| (at / size, at % size)) {
                let product: f64 = (0..size).map(|k| cell(i, k) * inverse[k * size + j]).sum();
                assert!((product - f64::from(i == j)).abs() < 1e-12, "{size}: {i}, {j}");
                assert!((diagonal[i] - inverse[i * size + i]).abs() < 1e-12);
            }
            let x = Vec::from_iter((0..size).map(|i| i as f64 - 2.0));
            let again = factor.forward(factor.times(&x));
            assert!(x.iter().zip(again).all(|(a, b)| (a - b).abs() < 1e-12));
        }
    }
}
