//! What earlier runs hand on to new ones: a prior, or the paper's matrix of transitions.

use analysis::{Transitions, mean_matrix};
use ne0::{Operator, Prior};

use crate::Record;

/// Distils where the weights of these runs' winners ended up.
pub fn learn_prior(records: &[Record]) -> Prior {
    Prior::learn(records.iter().map(|record| &record.outcome))
}

/// The matrix of [`ne0::Choice::Transitions`]: how often each operator succeeded after each other
/// one along a winner's ancestry, averaged over the runs. A pair that none of them met is NaN.
pub fn transition_matrix(records: &[Record], operators: &[Operator]) -> Vec<Vec<f64>> {
    let of = |record: &Record| Transitions::of(&record.log(operators), operators.len()).success();
    let matrix = mean_matrix(&records.iter().map(of).collect::<Vec<_>>());
    matrix
        .outer_iter()
        .map(|row| row.iter().map(|cell| cell.unwrap_or(f64::NAN)).collect())
        .collect()
}
