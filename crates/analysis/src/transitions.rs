//! How often an operator succeeds after another one.

use ndarray::Array2;
use statrs::statistics::Statistics;

use crate::{Entry, mean};

/// A success rate for each previous operator (row) and operator (column). A pair that was never
/// met is `None`.
pub type Matrix = Array2<Option<f64>>;

/// Counts of consecutive pairs in a log. Rows are the first operator and columns the second.
#[derive(Clone, Debug, PartialEq)]
pub struct Transitions {
    /// How often the pair was met.
    pub met: Array2<usize>,
    /// How often its second operator strictly improved fitness.
    pub succeeded: Array2<usize>,
}

impl Transitions {
    /// Counts the pairs along one line of descent.
    pub fn of(log: &[Entry], operators: usize) -> Self {
        Self::within([log], operators)
    }

    /// Counts the pairs within each stretch of a log, and none that would span two of them.
    pub fn within<'a>(stretches: impl IntoIterator<Item = &'a [Entry]>, operators: usize) -> Self {
        let mut met = Array2::zeros((operators, operators));
        let mut succeeded = met.clone();
        for pair in stretches.into_iter().flat_map(|stretch| stretch.windows(2)) {
            let cell = [pair[0].operator, pair[1].operator];
            if let Some(count) = met.get_mut(cell) {
                *count += 1;
                succeeded[cell] += usize::from(pair[1].gain > 0.0);
            }
        }
        Self { met, succeeded }
    }

    /// The share of each pair's meetings that succeeded.
    pub fn success(&self) -> Matrix {
        Matrix::from_shape_fn(self.met.dim(), |cell| {
            (self.met[cell] > 0).then(|| self.succeeded[cell] as f64 / self.met[cell] as f64)
        })
    }
}

/// Averages each cell over the matrices that know it.
pub fn mean_matrix<'a>(matrices: impl IntoIterator<Item = &'a Matrix>) -> Matrix {
    let matrices: Vec<&Matrix> = matrices.into_iter().collect();
    let shape = matrices.first().map_or((0, 0), |matrix| matrix.dim());
    Matrix::from_shape_fn(shape, |cell| mean(matrices.iter().filter_map(|m| *m.get(cell)?)))
}

/// Pearson's correlation over the cells that both matrices know: 1 for the same pattern at any
/// scale. It needs three such cells, which differ within each matrix.
pub fn similarity(a: &Matrix, b: &Matrix) -> Option<f64> {
    let (x, y): (Vec<f64>, Vec<f64>) =
        a.indexed_iter().filter_map(|(cell, &value)| value.zip(*b.get(cell)?)).unzip();
    let spread = (&x).std_dev() * (&y).std_dev();
    (x.len() >= 3 && spread > 1e-15).then(|| (&x).covariance(&y) / spread)
}
