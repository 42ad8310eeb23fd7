//! Operator statistics against the worked example in section 5.4 of Tsoy 2012.

use analysis::{Entry, Matrix, Transitions, mean_matrix, similarity, usage, utility};
use ndarray::array;

const ADD_NODE: usize = 0;
const REMOVE_NODE: usize = 1;
const ADD_EDGE: usize = 2;
const REMOVE_EDGE: usize = 3;
const ACTIVATION: usize = 4;
const WEIGHT: usize = 5;

/// The paper's problem is minimised, so a gain is its fitness change negated.
fn papers_log() -> [Entry; 11] {
    [
        (ADD_NODE, 0.0, 2),
        (WEIGHT, -6.73e-6, 3),
        (WEIGHT, 7.24e-6, 5),
        (REMOVE_EDGE, -0.01, 6),
        (ADD_NODE, 0.0, 7),
        (ADD_NODE, 0.0, 7),
        (ACTIVATION, 0.0, 7),
        (WEIGHT, -1.28e-6, 7),
        (ADD_EDGE, 0.0, 9),
        (WEIGHT, -4.02e-5, 9),
        (REMOVE_EDGE, 3.79e-5, 11),
    ]
    .map(|(operator, change, generation): (_, f64, _)| Entry {
        operator,
        generation,
        gain: -change,
    })
}

#[test]
fn transitions_are_the_papers() {
    let transitions = Transitions::of(&papers_log(), 6);
    let cell = |pair: [usize; 2]| (transitions.met[pair], transitions.success()[pair]);
    assert_eq!(cell([ADD_NODE, WEIGHT]), (1, Some(1.0)));
    assert_eq!(cell([WEIGHT, REMOVE_EDGE]), (2, Some(0.5)));
    assert_eq!(cell([ADD_NODE, ADD_NODE]), (1, Some(0.0)));
    assert_eq!(cell([WEIGHT, ADD_NODE]), (0, None));
    assert_eq!(transitions.met.sum(), 10);
}

#[test]
fn utility_is_taken_within_each_run_and_then_averaged() {
    let other =
        [1.0, 3.0, 5.0, f64::NAN].map(|gain| Entry { operator: REMOVE_EDGE, generation: 1, gain });
    let utilities = utility(&[&papers_log(), &other, &[]], 6);
    assert_eq!(utilities[REMOVE_NODE], None);
    let removal = utilities[REMOVE_EDGE].unwrap();
    assert_eq!((removal.uses, removal.min, removal.max), (5, (1.0 - 3.79e-5) / 2.0, 5.01 / 2.0));
    assert!((removal.mean - (3.0 + 0.004_981_05) / 2.0).abs() < 1e-12);
    assert!(
        (removal.variance.unwrap() - (4.0 + 0.010_037_9 * 0.010_037_9 / 2.0) / 2.0).abs() < 1e-12
    );
}

#[test]
fn a_run_with_one_use_says_nothing_of_the_variance() {
    let log = [1.0, 3.0].map(|gain| Entry { operator: 0, generation: 1, gain });
    assert_eq!(utility(&[&log, &log[..1]], 1)[0].unwrap().variance, Some(2.0));
    assert_eq!(utility(&[&log[..1]], 1)[0].unwrap().variance, None);
}

#[test]
fn usage_counts_a_periods_last_generation_in_that_period() {
    let counts = usage(&[&papers_log(), &[]], 6, 5, 2);
    assert_eq!(counts.row(WEIGHT), array![1.0, 1.0]);
    assert_eq!(counts.row(REMOVE_EDGE), array![0.0, 0.5]);
}

#[test]
fn operators_past_the_stated_number_are_skipped() {
    assert_eq!(Transitions::of(&papers_log(), 1).met, array![[1]]);
    assert_eq!(usage(&[&papers_log()], 1, 100, 1), array![[3.0]]);
}

#[test]
fn unknown_cells_do_not_count_as_zero() {
    let a: Matrix = array![[Some(0.1), Some(0.2)], [Some(0.3), None]];
    let b: Matrix = array![[Some(0.3), Some(0.6)], [Some(0.9), Some(1.0)]];
    assert_eq!(mean_matrix([&a, &b]), array![[Some(0.2), Some(0.4)], [Some(0.6), Some(1.0)]]);
    assert!((similarity(&a, &b).unwrap() - 1.0).abs() < 1e-12);
    assert!((similarity(&a, &b.map(|cell| cell.map(|x| 1.0 - x))).unwrap() + 1.0).abs() < 1e-12);
    assert_eq!(similarity(&a, &Matrix::from_elem((2, 2), Some(0.1))), None);
}
