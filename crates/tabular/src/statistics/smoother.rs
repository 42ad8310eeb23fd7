//! Taking out of a series what one column explains of it.

use columns::{Column, LARGEST};

use super::{dot, filled};

/// A flexible fit has this many pieces, and at most this degree: enough for six waves of a sine.
const PIECES: usize = 4;
const MAX_DEGREE: usize = 9;
const ROWS_PER_PARAMETER: usize = 8;

/// Least squares on one column: a mean for each label, or piecewise polynomials.
pub(crate) struct Smoother(Vec<Piece>);

struct Piece {
    /// Indices into a series.
    places: Vec<usize>,
    /// Orthonormal polynomials at those places.
    basis: Vec<Vec<f64>>,
}

impl Smoother {
    /// It follows any smooth curve, and leaves the roughness of a random walk.
    pub(crate) fn flexible(column: &Column, rows: &[usize]) -> Self {
        let degree = (rows.len() / (PIECES * ROWS_PER_PARAMETER)).clamp(1, MAX_DEGREE);
        Self::new(column, filled(column, rows), PIECES, degree)
    }

    /// A parabola, which cannot learn rows by heart.
    pub(crate) fn stiff(column: &Column, rows: &[usize]) -> Self {
        Self::new(column, filled(column, rows), 1, 2)
    }

    /// A cubic that reaches the extreme values too.
    pub(crate) fn cubic(column: &Column, rows: &[usize]) -> Self {
        let pairs = column.at(rows).into_iter().zip(filled(column, rows));
        let values = pairs.map(|(own, usual)| if own.abs() <= LARGEST { own } else { usual });
        Self::new(column, values.collect(), 1, 3)
    }

    fn new(column: &Column, x: Vec<f64>, pieces: usize, degree: usize) -> Self {
        let (mut places, is_labels) = (Vec::from_iter(0..x.len()), column.labels().is_some());
        if pieces > 1 || is_labels {
            places.sort_by(|&a, &b| x[a].total_cmp(&x[b]));
        }
        if is_labels {
            let labels = places.chunk_by(|&a, &b| x[a].total_cmp(&x[b]).is_eq());
            return Self(labels.map(|places| Piece::new(places, &x, 0)).collect());
        }
        let pieces = places.chunks(x.len().div_ceil(pieces).max(1));
        Self(pieces.map(|places| Piece::new(places, &x, degree)).collect())
    }

    pub(crate) fn parameters(&self) -> usize {
        self.0.iter().map(|piece| piece.basis.len()).sum()
    }

    /// Leaves the residuals of a series with one value for each of its rows.
    pub(crate) fn subtract_from(&self, series: &mut [f64]) {
        for Piece { places, basis } in &self.0 {
            let mut values = Vec::from_iter(places.iter().map(|&at| series[at]));
            project_out(basis, &mut values);
            places.iter().zip(values).for_each(|(&at, value)| series[at] = value);
        }
    }
}

impl Piece {
    /// By Arnoldi's iteration, which ends early if `x` has few different values.
    fn new(places: &[usize], x: &[f64], degree: usize) -> Self {
        let mut basis = vec![vec![(places.len() as f64).sqrt().recip(); places.len()]];
        for power in 0..degree {
            let times_x = |(&at, value): (&usize, &f64)| (x[at] - x[places[0]]) * value;
            let mut next = Vec::from_iter(places.iter().zip(&basis[power]).map(times_x));
            let before = dot(&next, &next);
            project_out(&basis, &mut next);
            let after = dot(&next, &next);
            if after <= 1e-12 * before {
                break;
            }
            basis.push(next.into_iter().map(|it| it / after.sqrt()).collect());
        }
        Self { places: places.into(), basis }
    }
}

fn project_out(basis: &[Vec<f64>], values: &mut [f64]) {
    for direction in basis {
        let along = dot(direction, values);
        values.iter_mut().zip(direction).for_each(|(value, unit)| *value -= along * unit);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn residuals(column: &Column, mut series: Vec<f64>) -> Vec<f64> {
        let rows = Vec::from_iter(0..series.len());
        Smoother::flexible(column, &rows).subtract_from(&mut series);
        series
    }

    #[test]
    fn labels_lose_their_means_and_a_smooth_curve_leaves_nothing() {
        let labels = vec!["a".into(), "b".into()];
        let labels = Column::categories("x", labels, vec![0.0, 1.0, 0.0, 1.0]);
        let found = residuals(&labels, vec![1.0, 10.0, 3.0, 30.0]);
        assert!(found.iter().zip([-1.0, -10.0, 1.0, 10.0]).all(|(a, b)| (a - b).abs() < 1e-12));

        let x = Vec::from_iter((0..400).map(|row| 1e9 + f64::from(row * 151 % 400)));
        let waves = x.iter().map(|x| libm::sin((x - 1e9) / 15.0)).collect();
        assert!(residuals(&Column::numbers("x", x), waves).iter().all(|it| it.abs() < 1e-3));
    }
}
