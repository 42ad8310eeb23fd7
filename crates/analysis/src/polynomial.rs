//! Least-squares polynomials, for growth curves.

use ndarray::Array1;

/// A polynomial fitted to points.
#[derive(Clone, Debug, PartialEq)]
pub struct Polynomial {
    /// The coefficients of 1, x, x² and so on.
    pub coefficients: Vec<f64>,
    /// The share of the points' variance that it explains: 1 if they have none.
    pub r_squared: f64,
}

impl Polynomial {
    /// The least-squares fit of this degree. It needs more distinct x values than the degree, and
    /// finite points.
    pub fn fit(points: &[(f64, f64)], degree: usize) -> Option<Self> {
        let x: Array1<f64> = points.iter().map(|point| point.0).collect();
        let mut residual: Array1<f64> = points.iter().map(|point| point.1).collect();
        let spread = (&residual - residual.mean()?).mapv(|y| y * y).sum();
        if degree >= points.len() {
            return None;
        }

        // The normal equations lose all their digits at x⁴ = 10¹⁶. Instead, build polynomials that
        // are orthogonal on these points, each held as its values and its coefficients.
        let mut basis: Vec<(Array1<f64>, Array1<f64>)> = Vec::new();
        let mut fitted = Array1::zeros(degree + 1);
        let mut values = Array1::<f64>::ones(points.len());
        let mut terms = Array1::from_shape_fn(degree + 1, |power| f64::from(power == 0));
        for _ in 0..=degree {
            let length_before = values.dot(&values).sqrt();
            for (earlier_values, earlier_terms) in &basis {
                let overlap = values.dot(earlier_values);
                values.scaled_add(-overlap, earlier_values);
                terms.scaled_add(-overlap, earlier_terms);
            }
            let length = values.dot(&values).sqrt();
            if length <= 1e-10 * length_before {
                return None;
            }
            let (unit_values, unit_terms) = (values / length, terms / length);
            let weight = residual.dot(&unit_values);
            residual.scaled_add(-weight, &unit_values);
            fitted.scaled_add(weight, &unit_terms);

            values = &unit_values * &x;
            terms = [0.0].iter().chain(&unit_terms).take(degree + 1).copied().collect();
            basis.push((unit_values, unit_terms));
        }
        let r_squared = if spread > 0.0 { 1.0 - residual.dot(&residual) / spread } else { 1.0 };
        let finite = fitted.iter().all(|coefficient: &f64| coefficient.is_finite());
        finite.then(|| Self { coefficients: fitted.to_vec(), r_squared })
    }

    /// The polynomial's value.
    pub fn at(&self, x: f64) -> f64 {
        self.coefficients.iter().rev().fold(0.0, |sum, coefficient| sum * x + coefficient)
    }
}
