//! The little linear algebra that training needs, with sums in a fixed order.

use fearless_simd::{Level, dispatch};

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

/// Adds `factor` times `b` to `a`.
pub(crate) fn add_scaled(a: &mut [f64], factor: f64, b: &[f64]) {
    a.iter_mut().zip(b).for_each(|(a, b)| *a += factor * b);
}

/// The lower triangle `L` of a symmetric, positive definite matrix `L·Lᵀ`.
pub(crate) struct Cholesky {
    size: usize,
    /// Row by row, in a square.
    lower: Vec<f64>,
}

impl Cholesky {
    /// Factors the first `size` rows and columns of a matrix with rows of this `width`.
    pub(crate) fn of_leading(matrix: &[f64], width: usize, size: usize) -> Option<Self> {
        Self::of_shifted(matrix, width, &vec![0.0; size])
    }

    /// The same after adding `shifts` to the diagonal. It gives `None` if that is not positive
    /// definite.
    pub(crate) fn of_shifted(matrix: &[f64], width: usize, shifts: &[f64]) -> Option<Self> {
        dispatch!(Level::new(), _ => Self::factor(matrix, width, shifts))
    }

    #[inline(always)]
    fn factor(matrix: &[f64], width: usize, shifts: &[f64]) -> Option<Self> {
        let size = shifts.len();
        let mut lower = vec![0.0; size * size];
        // Column by column, so that no dot product has to wait for the one before it.
        for (j, shift) in shifts.iter().enumerate() {
            let (row, below) = lower[j * size..].split_at_mut(size);
            let pivot = matrix[j * width + j] + shift - dot(&row[..j], &row[..j]);
            (pivot > 0.0 && pivot.is_finite()).then_some(())?;
            row[j] = pivot.sqrt();
            let inverse = row[j].recip();
            for (other, cell) in below.chunks_exact_mut(size).zip(&matrix[j * width + j + 1..]) {
                other[j] = (cell - dot(&other[..j], &row[..j])) * inverse;
            }
        }
        Some(Self { size, lower })
    }

    /// `L·x`
    pub(crate) fn times(&self, x: &[f64]) -> Vec<f64> {
        (0..self.size).map(|i| dot(&self.row(i)[..=i], x)).collect()
    }

    /// `L⁻¹·b`
    pub(crate) fn forward(&self, mut b: Vec<f64>) -> Vec<f64> {
        self.forward_from(0, &mut b);
        b
    }

    /// The `x` with `L·Lᵀ·x = b`.
    pub(crate) fn solve(&self, b: Vec<f64>) -> Vec<f64> {
        let mut x = self.forward(b);
        for i in (0..self.size).rev() {
            x[i] /= self.row(i)[i];
            let factor = -x[i];
            add_scaled(&mut x[..i], factor, self.row(i));
        }
        x
    }

    /// The logarithm of the matrix's determinant.
    pub(crate) fn log_determinant(&self) -> f64 {
        (0..self.size).map(|i| 2.0 * libm::log(self.row(i)[i])).sum()
    }

    /// The diagonal of the matrix's inverse.
    pub(crate) fn inverse_diagonal(&self) -> Vec<f64> {
        (0..self.size).map(|i| self.inverse_column(i)).map(|it| dot(&it, &it)).collect()
    }

    /// The matrix's inverse, row by row.
    pub(crate) fn inverse(&self) -> Vec<f64> {
        let columns: Vec<_> = (0..self.size).map(|i| self.inverse_column(i)).collect();
        let mut inverse = vec![0.0; self.size * self.size];
        for i in 0..self.size {
            for j in 0..=i {
                let value = dot(&columns[i], &columns[j][i - j..]);
                (inverse[i * self.size + j], inverse[j * self.size + i]) = (value, value);
            }
        }
        inverse
    }

    /// A column of `L⁻¹` from the diagonal down.
    fn inverse_column(&self, index: usize) -> Vec<f64> {
        let mut column = vec![0.0; self.size - index];
        column[0] = 1.0;
        self.forward_from(index, &mut column);
        column
    }

    /// `L⁻¹·b` for a `b` whose entries before `first` are 0 and left out.
    fn forward_from(&self, first: usize, b: &mut [f64]) {
        for i in 0..b.len() {
            let row = &self.row(first + i)[first..];
            b[i] = (b[i] - dot(&b[..i], row)) / row[i];
        }
    }

    fn row(&self, index: usize) -> &[f64] {
        &self.lower[index * self.size..][..self.size]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_factor_solves_inverts_and_knows_the_determinant() {
        // The second-difference matrix of n rows has the determinant n + 1, and its inverse holds
        // i·(n + 1 − j) / (n + 1) for i ≤ j, counted from 1.
        const N: usize = 19;
        let cell = |at: usize| if (at / N).abs_diff(at % N) == 1 { -1.0 } else { 0.0 };
        let matrix: Vec<f64> = (0..N * N).map(cell).collect();
        assert!(Cholesky::of_leading(&matrix, N, N).is_none());
        let factor = Cholesky::of_shifted(&matrix, N, &[2.0; N]).unwrap();
        let exact = |i: usize, j: usize| ((i.min(j) + 1) * (N - i.max(j))) as f64 / (N + 1) as f64;
        let is_close = |a: f64, b: f64| (a - b).abs() < 1e-12;
        assert!(is_close(factor.log_determinant(), libm::log(20.0)));
        let (inverse, diagonal) = (factor.inverse(), factor.inverse_diagonal());
        let fourth = factor.solve((0..N).map(|i| f64::from(i == 3)).collect());
        for i in 0..N {
            assert!((0..N).all(|j| is_close(inverse[i * N + j], exact(i, j))));
            assert!(is_close(diagonal[i], exact(i, i)) && is_close(fourth[i], exact(i, 3)));
        }
    }
}
