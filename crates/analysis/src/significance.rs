//! Two-sided tests of whether two samples come from one distribution.

use statrs::function::erf::erfc;
use statrs::stats_tests::{
    Alternative, NaNPolicy,
    ks_test::{KSTwoSampleAlternativeMethod, ks_twosample},
    mannwhitneyu::{MannWhitneyUMethod, mannwhitneyu},
};

/// The result of a test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Test {
    /// Mann and Whitney's U of the first sample, Wilcoxon's smaller rank sum, or Kolmogorov and Smirnov's D.
    pub statistic: f64,
    /// The two-sided p-value.
    pub p: f64,
}

/// The rank-sum test, by the normal approximation corrected for ties and continuity.
/// There is no result if a sample is empty or holds NaN.
pub fn mann_whitney(a: &[f64], b: &[f64]) -> Option<Test> {
    let method = MannWhitneyUMethod::AsymptoticInclContinuityCorrection;
    let (statistic, p) = mannwhitneyu(a, b, method, Alternative::TwoSided).ok()?;
    Some(Test { statistic, p })
}

/// The signed-rank test of pairs, such as two methods on the same seeds, by the normal approximation
/// corrected for ties and continuity. Equal pairs are left out, and there is no result without others.
pub fn wilcoxon(a: &[f64], b: &[f64]) -> Option<Test> {
    let mut gaps = Vec::from_iter(a.iter().zip(b).map(|(a, b)| a - b).filter(|&gap| gap != 0.0));
    (a.len() == b.len() && !gaps.is_empty() && gaps.iter().all(|gap| !gap.is_nan()))
        .then_some(())?;
    gaps.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
    let (mut count, mut positive, mut variance) = (0.0, 0.0, 0.0);
    for tied in gaps.chunk_by(|a, b| a.abs() == b.abs()) {
        let (size, rank) = (tied.len() as f64, count + (tied.len() as f64 + 1.0) / 2.0);
        positive += rank * tied.iter().filter(|&&gap| gap > 0.0).count() as f64;
        (count, variance) = (count + size, variance + size * rank * rank / 4.0);
    }
    let expected = count * (count + 1.0) / 4.0;
    let gap = (positive - expected).abs();
    Some(Test {
        statistic: expected - gap,
        p: erfc((gap - 0.5).max(0.0) / (2.0 * variance).sqrt()),
    })
}

/// The two-sample Kolmogorov-Smirnov test, by the limiting distribution, so for large samples.
/// There is no result if a sample is empty or holds NaN.
pub fn kolmogorov_smirnov(a: &[f64], b: &[f64]) -> Option<Test> {
    // The one-sided distances come first: at a distance of 0 the two-sided series never ends.
    let run = |method| ks_twosample(a.to_vec(), b.to_vec(), method, NaNPolicy::Error).ok();
    let (below, _) = run(KSTwoSampleAlternativeMethod::LessAsymptotic)?;
    let (above, _) = run(KSTwoSampleAlternativeMethod::GreaterAsymptotic)?;
    if below.max(above) < 1e-9 {
        return Some(Test { statistic: 0.0, p: 1.0 });
    }
    let (statistic, p) = run(KSTwoSampleAlternativeMethod::TwoSidedAsymptotic)?;
    Some(Test { statistic, p })
}
