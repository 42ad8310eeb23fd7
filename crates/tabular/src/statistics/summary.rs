//! Summaries of a list of numbers.

use model::Scaling;

/// The value that this share of the others lie below, or 0 if there is none. It reorders them.
pub(crate) fn quantile(values: &mut [f64], share: f64) -> f64 {
    let Some(last) = values.len().checked_sub(1) else { return 0.0 };
    *values.select_nth_unstable_by((share * last as f64).round() as usize, f64::total_cmp).1
}

pub(crate) fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

pub(crate) fn skewness(values: &[f64]) -> f64 {
    let Scaling { shift, scale, .. } = Scaling::standardising(values);
    mean(values.iter().map(|value| (value - shift) / scale).map(|z| z * z * z))
}

/// Of the line of least squares, or 0 if there is none.
pub(crate) fn slope(points: &[(f64, f64)]) -> f64 {
    let (x, y) = (mean(points.iter().map(|it| it.0)), mean(points.iter().map(|it| it.1)));
    let sxx: f64 = points.iter().map(|it| (it.0 - x) * (it.0 - x)).sum();
    let sxy: f64 = points.iter().map(|it| (it.0 - x) * (it.1 - y)).sum();
    if sxx > 0.0 { sxy / sxx } else { 0.0 }
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    ndarray::aview1(a).dot(&ndarray::aview1(b))
}
