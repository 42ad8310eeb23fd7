//! Two-sided tests of whether two independent samples come from one distribution.

use statrs::stats_tests::{
    Alternative, NaNPolicy,
    ks_test::{KSTwoSampleAlternativeMethod, ks_twosample},
    mannwhitneyu::{MannWhitneyUMethod, mannwhitneyu},
};

/// The result of a test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Test {
    /// Mann and Whitney's U of the first sample, or Kolmogorov and Smirnov's D.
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
