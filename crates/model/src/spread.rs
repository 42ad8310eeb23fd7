//! How the size of a model's errors varies from row to row.

use serde::{Deserialize, Serialize};

/// A step function, by which the width of an interval is multiplied.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spread {
    /// The input of the network that it is a function of, or else it is one of the target's output.
    pub feature: Option<usize>,
    /// In ascending order. A value that equals one lies below it.
    pub cuts: Vec<f32>,
    /// One more than there are cuts.
    pub factors: Vec<f32>,
}

impl Spread {
    /// Its factor for a value.
    pub fn at(&self, value: f32) -> f64 {
        let step = self.cuts.partition_point(|&cut| cut < value);
        self.factors.get(step).map_or(1.0, |&it| it.into())
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.factors.len() == self.cuts.len() + 1
            && self.factors.iter().all(|it| (0.0..=1e6).contains(it))
    }
}
