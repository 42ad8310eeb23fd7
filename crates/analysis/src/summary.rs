//! Descriptions of one sample.

use std::fmt;

use statrs::statistics::Statistics;

/// The size, centre and spread of a sample. It prints as `mean ± sd`, to the precision asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    /// The number of values.
    pub count: usize,
    /// Their mean.
    pub mean: f64,
    /// With the n − 1 divisor, so a single value has none.
    pub variance: Option<f64>,
    /// The lowest value.
    pub min: f64,
    /// The highest value.
    pub max: f64,
}

impl Summary {
    /// Summarises the values, if there are any.
    pub fn of(values: &[f64]) -> Option<Self> {
        Some(Self {
            count: values.len(),
            mean: mean(values.iter().copied())?,
            variance: (values.len() > 1).then(|| values.variance()),
            min: Statistics::min(values),
            max: Statistics::max(values),
        })
    }

    /// The standard deviation.
    pub fn sd(&self) -> Option<f64> {
        self.variance.map(f64::sqrt)
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(2);
        write!(f, "{:.digits$}", self.mean)?;
        self.sd().map_or(Ok(()), |sd| write!(f, " ± {sd:.digits$}"))
    }
}

/// The mean of the values, if there are any.
pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (count, sum) = values.into_iter().fold((0.0, 0.0), |(n, sum), x| (n + 1.0, sum + x));
    (count > 0.0).then(|| sum / count)
}

/// The geometric mean, if there are values and none is negative.
pub fn geometric_mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    mean(values.into_iter().map(libm::log)).map(libm::exp).filter(|mean| !mean.is_nan())
}

/// The value below which a share `q` of the sample lies, interpolating between neighbours.
/// The median is `q = 0.5`.
pub fn quantile(values: &[f64], q: f64) -> Option<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let place = q.clamp(0.0, 1.0) * sorted.len().checked_sub(1)? as f64;
    let (below, above) = (sorted[place.floor() as usize], sorted[place.ceil() as usize]);
    Some(if below == above { below } else { below + place.fract() * (above - below) })
}
