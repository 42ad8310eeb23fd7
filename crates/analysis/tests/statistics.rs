//! Intervals, tests and fits against values computed with SciPy 1.17 and NumPy.

use analysis::{
    Estimate, Polynomial, Summary, kolmogorov_smirnov, mann_whitney, quantile, wilcoxon,
};

const A: [f64; 8] = [12.0, 15.0, 9.0, 20.0, 17.0, 15.0, 11.0, 14.0];
const B: [f64; 9] = [18.0, 22.0, 15.0, 25.0, 19.0, 21.0, 17.0, 24.0, 20.0];

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    let near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance * b.abs());
    assert!(near && found.len() == expected.len(), "{found:?} is not {expected:?}");
}

fn ends(estimate: Option<Estimate>) -> [f64; 2] {
    estimate.map(|estimate| [estimate.low, estimate.high]).unwrap()
}

#[test]
fn summaries_and_the_t_interval() {
    assert_eq!(format!("{:.4}", Summary::of(&A).unwrap()), "14.1250 ± 3.4821");
    assert_eq!([0.25, 0.5].map(|q| quantile(&A, q)), [Some(11.75), Some(14.5)]);
    assert_near(&ends(Estimate::mean(&A)), &[11.213_893_999, 17.036_106_001], 1e-7);
}

#[test]
fn wilsons_and_newcombes_intervals() {
    // SciPy's `beta.ppf(0.95, k + 1, n - k)`.
    let bounds = [0, 3, 1200].map(|it| analysis::proportion_at_most(it, 1200).unwrap());
    assert_near(&bounds, &[0.002_493_330, 0.006_448_592, 1.0], 1e-7);
    assert_near(&ends(Estimate::proportion(10, 50)), &[0.112_437_500, 0.330_371_059], 1e-7);
    assert_eq!(
        format!("{:.6}", Estimate::proportion(0, 50).unwrap()),
        "0.000000 [0.000000, 0.071348]"
    );
    // The first example in Newcombe, Statistics in Medicine 17, 1998.
    let difference =
        Estimate::proportion(56, 70).unwrap().minus(Estimate::proportion(48, 80).unwrap());
    assert_eq!(format!("{difference:.4}"), "0.2000 [0.0524, 0.3339]");
}

#[test]
fn bootstrap_ratios() {
    // What the seeds share cancels: every resample has the same ratio.
    let shared = Estimate::paired_ratio(&[[[1.0, 10.0, 100.0], [2.0, 20.0, 200.0]]]);
    assert_near(&ends(shared), &[0.5, 0.5], 1e-12);
    // Two seeds resample to 1/2, 4/4 or 3/2, and each extreme has a chance of a quarter.
    let apart = Estimate::paired_ratio(&[[[1.0, 3.0], [2.0, 2.0]]]);
    assert_near(&ends(apart), &[0.5, 1.5], 1e-12);
    let pooled = Estimate::paired_ratio(&[[[8.0; 2], [1.0; 2]], [[1.0; 2], [2.0; 2]]]);
    assert_near(&ends(pooled), &[2.0, 2.0], 1e-12);
}

#[test]
fn tests_of_two_samples() {
    let ranks = mann_whitney(&A, &B).unwrap();
    assert_near(&[ranks.statistic, ranks.p], &[7.0, 0.005_913_273_175], 1e-6);

    let x: Vec<f64> = (0..200).map(|i| f64::from(i) / 200.0).collect();
    let y: Vec<f64> = (0..300).map(|i| libm::pow(f64::from(i) / 300.0, 1.4)).collect();
    let distance = kolmogorov_smirnov(&x, &y).unwrap();
    assert_near(&[distance.statistic, distance.p], &[0.125, 0.047_034_879_9], 1e-6);
}

#[test]
fn the_test_of_pairs_with_ties_and_an_equal_pair() {
    let a = [1.5, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 3.0, 2.0];
    let b = [1.0, 3.0, 1.0, 4.0, 2.0, 2.5, 9.0, 3.0, 1.0, 4.0, 1.0, 1.0];
    let test = wilcoxon(&a, &b).unwrap();
    assert_near(&[test.statistic, test.p], &[7.5, 0.025_861_676_63], 1e-6);
    assert_eq!(wilcoxon(&a, &a), None);
}

#[test]
fn identical_samples_do_not_differ() {
    for sample in [&A[..], &[1.0; 5]] {
        assert_eq!(mann_whitney(sample, sample).unwrap().p, 1.0);
        assert_eq!(kolmogorov_smirnov(sample, sample).unwrap().p, 1.0);
    }
}

#[test]
fn polynomial_fits() {
    let points: Vec<(f64, f64)> = (0..8).map(f64::from).zip(A).collect();
    let fit = Polynomial::fit(&points, 2).unwrap();
    assert_near(&fit.coefficients, &[11.708_333_33, 2.148_809_52, -0.291_666_67], 1e-7);
    assert_near(&[fit.r_squared], &[0.174_065_502_5], 1e-8);

    let quartic =
        Polynomial { coefficients: vec![9.0, 0.02, -3e-6, 4e-10, -2e-14], r_squared: 1.0 };
    let points: Vec<_> = (0..10_000).map(|x| (f64::from(x), quartic.at(f64::from(x)))).collect();
    assert_near(&Polynomial::fit(&points, 4).unwrap().coefficients, &quartic.coefficients, 1e-8);
}

#[test]
fn too_little_data_gives_no_answer() {
    assert_eq!(Summary::of(&[]), None);
    assert_eq!(Estimate::mean(&[1.0]), None);
    assert_eq!(Estimate::proportion(0, 0), None);
    assert_eq!(Estimate::paired_ratio(&[[[1.0, 2.0], [0.0, 0.0]]]), None);
    assert_eq!(Estimate::paired_ratio(&[[&A[..], &B[..]]]), None);
    assert_eq!(mann_whitney(&A, &[]), None);
    assert_eq!(kolmogorov_smirnov(&A, &[f64::NAN]), None);
    assert_eq!(Polynomial::fit(&[(1.0, 1.0), (1.0, 2.0), (2.0, 3.0)], 2), None);
    assert_eq!(Polynomial::fit(&[(1.0, 1.0), (2.0, f64::NAN)], 1), None);
}
