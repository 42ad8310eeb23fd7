//! Estimates with 95% confidence intervals.

use std::fmt;

use rand::{SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg64Mcg;
use statrs::distribution::{Beta, ContinuousCDF, StudentsT};

use crate::{Summary, geometric_mean, quantile};

/// The share of the distribution beyond each end of an interval.
const TAIL: f64 = 0.025;
/// The standard normal quantile at `1 − TAIL`.
const Z: f64 = 1.959_963_984_540_054;
const RESAMPLES: usize = 2000;

/// The one-sided 95% Clopper-Pearson upper bound on a proportion.
pub fn proportion_at_most(events: usize, trials: usize) -> Option<f64> {
    match trials.checked_sub(events).filter(|_| trials > 0)? {
        0 => Some(1.0),
        rest => Some(Beta::new(events as f64 + 1.0, rest as f64).ok()?.inverse_cdf(0.95)),
    }
}

/// A value and its 95% confidence interval. It prints as `value [low, high]`, to the precision
/// asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The statistic of the sample itself.
    pub value: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}

impl Estimate {
    /// The mean with Student's t interval. It needs two values.
    pub fn mean(values: &[f64]) -> Option<Self> {
        let summary = Summary::of(values)?;
        let count = summary.count as f64;
        let t = StudentsT::new(0.0, 1.0, count - 1.0).ok()?.inverse_cdf(1.0 - TAIL);
        let (value, margin) = (summary.mean, t * summary.sd()? / count.sqrt());
        Some(Self { value, low: value - margin, high: value + margin })
    }

    /// The geometric mean, with Student's interval of the logarithms. For ratios of pairs, this is
    /// the paired estimate.
    pub fn geometric_mean(values: &[f64]) -> Option<Self> {
        let logarithms = Vec::from_iter(values.iter().copied().map(libm::log));
        let Self { value, low, high } = Self::mean(&logarithms).filter(|it| it.low.is_finite())?;
        Some(Self { value: libm::exp(value), low: libm::exp(low), high: libm::exp(high) })
    }

    /// A success rate with Wilson's interval, which keeps a width at 0 and at 100%.
    pub fn proportion(successes: usize, trials: usize) -> Option<Self> {
        if trials == 0 || successes > trials {
            return None;
        }
        let (n, rate) = (trials as f64, successes as f64 / trials as f64);
        let prior = Z * Z / n;
        let centre = (rate + prior / 2.0) / (1.0 + prior);
        let margin = Z * ((rate * (1.0 - rate) + prior / 4.0) / n).sqrt() / (1.0 + prior);
        let (low, high) = ((centre - margin).clamp(0.0, rate), (centre + margin).clamp(rate, 1.0));
        Some(Self { value: rate, low, high })
    }

    /// The geometric mean of several ratios of means, such as one speed-up for each task. It is
    /// [`paired`](Self::paired).
    pub fn paired_ratio<C: AsRef<[f64]>>(pairs: &[[C; 2]]) -> Option<Self> {
        Self::paired(pairs, |means| {
            geometric_mean(means.iter().map(|[above, below]| above / below))
        })
    }

    /// A statistic of the means of pairs of columns, by the bootstrap. All columns have one value for
    /// each seed, and seeds are resampled whole, so what the columns share does not widen the interval.
    pub fn paired<C: AsRef<[f64]>>(
        pairs: &[[C; 2]],
        statistic: impl Fn(&[[f64; 2]]) -> Option<f64>,
    ) -> Option<Self> {
        let seeds = Vec::from_iter(0..pairs.first()?[0].as_ref().len());
        if pairs.iter().flatten().any(|column| column.as_ref().len() != seeds.len()) {
            return None;
        }
        Self::bootstrap(&[&seeds], |sample| {
            let mean = |column: &C| {
                sample[0].iter().map(|&&seed| column.as_ref()[seed]).sum::<f64>()
                    / seeds.len() as f64
            };
            statistic(&Vec::from_iter(pairs.iter().map(|pair| pair.each_ref().map(mean))))
        })
    }

    /// Any statistic of independent groups with its percentile bootstrap interval: each group is
    /// resampled on its own, 2,000 times, from a fixed seed. Every group needs two members, and
    /// the statistic must be finite on the sample and on at least 95% of the resamples.
    pub fn bootstrap<T>(
        groups: &[&[T]],
        statistic: impl Fn(&[Vec<&T>]) -> Option<f64>,
    ) -> Option<Self> {
        if groups.iter().any(|group| group.len() < 2) {
            return None;
        }
        let statistic = |sample: &[Vec<&T>]| statistic(sample).filter(|value| value.is_finite());
        let mut sample: Vec<Vec<&T>> = groups.iter().map(|group| group.iter().collect()).collect();
        let value = statistic(&sample)?;
        let mut rng = Pcg64Mcg::seed_from_u64(0);
        let mut values = Vec::with_capacity(RESAMPLES);
        for _ in 0..RESAMPLES {
            for (members, group) in sample.iter_mut().zip(groups) {
                for member in members {
                    *member = group.choose(&mut rng)?;
                }
            }
            values.extend(statistic(&sample));
        }
        if (values.len() as f64) < (1.0 - 2.0 * TAIL) * RESAMPLES as f64 {
            return None;
        }
        Some(Self { value, low: quantile(&values, TAIL)?, high: quantile(&values, 1.0 - TAIL)? })
    }

    /// The difference between two independent estimates, with each end of the interval recovered
    /// from theirs. For two Wilson intervals this is Newcombe's method.
    pub fn minus(self, other: Self) -> Self {
        let value = self.value - other.value;
        Self {
            value,
            low: value - libm::hypot(self.value - self.low, other.high - other.value),
            high: value + libm::hypot(self.high - self.value, other.value - other.low),
        }
    }

    /// The basic bootstrap interval for a percentile one. Use it where resampling biases the
    /// statistic, as its added noise lowers an R²: the percentile interval would double that bias.
    pub fn reflected(self) -> Self {
        Self { low: 2.0 * self.value - self.high, high: 2.0 * self.value - self.low, ..self }
    }

    /// The estimate in another unit, such as percent. The factor must be positive.
    pub fn scaled(self, factor: f64) -> Self {
        Self { value: self.value * factor, low: self.low * factor, high: self.high * factor }
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = f.precision().unwrap_or(2);
        write!(f, "{:.digits$} [{:.digits$}, {:.digits$}]", self.value, self.low, self.high)
    }
}
