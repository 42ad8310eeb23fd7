//! A controller's outputs as the actions that an environment takes.

use serde::{Deserialize, Serialize};

use crate::real::Real;

/// One action, which takes one output of the network, or one for each thing that it can be.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Action {
    /// A number within bounds. Outputs of −1 and 1 stand for those, and no output passes them.
    Range {
        /// Its name.
        name: String,
        /// The lowest and the highest value.
        bounds: [f64; 2],
    },
    /// An integer. The largest output wins, and the first wins a tie.
    Choice {
        /// Its name.
        name: String,
        /// The number that the first output stands for. The others count on from it.
        first: i32,
        /// The name of each output.
        labels: Vec<String>,
    },
    /// 1 if its output is above 0, and otherwise 0.
    Switch {
        /// Its name.
        name: String,
    },
}

impl Action {
    /// Its name.
    pub fn name(&self) -> &str {
        let (Self::Range { name, .. } | Self::Choice { name, .. } | Self::Switch { name }) = self;
        name
    }

    /// For each output that it takes, the shift and the scale that lead from that to the action.
    pub fn scalings(&self) -> Vec<[f64; 2]> {
        match *self {
            Self::Range { bounds, .. } => {
                let (scale, shift) = scale_and_shift(bounds);
                vec![[shift, scale]]
            }
            _ => vec![[0.0, 1.0]; self.outputs().len()],
        }
    }

    /// The name of each output that it takes.
    pub(crate) fn outputs(&self) -> &[String] {
        match self {
            Self::Choice { labels, .. } => labels,
            Self::Range { name, .. } | Self::Switch { name } => std::slice::from_ref(name),
        }
    }

    /// Its value, given its own outputs. A choice keeps to those that `allowed` does not rule out.
    pub(crate) fn of(&self, outputs: &[f32], allowed: &[bool]) -> f64 {
        match *self {
            Self::Range { bounds, .. } => to_bounds(outputs[0].into(), bounds),
            Self::Choice { first, .. } => f64::from(first) + largest(outputs, allowed) as f64,
            Self::Switch { .. } => f64::from(outputs[0] > 0.0),
        }
    }

    pub(crate) fn is_valid(&self) -> bool {
        match self {
            Self::Range { bounds: [low, high], .. } => low <= high && (high - low).is_finite(),
            Self::Choice { first, labels, .. } => {
                !labels.is_empty() && i64::from(*first) + labels.len() as i64 <= i32::MAX.into()
            }
            Self::Switch { .. } => true,
        }
    }
}

/// The action of a range for its output.
pub(crate) fn to_bounds<R: Real>(output: R, bounds: [f64; 2]) -> R {
    let (scale, shift) = scale_and_shift(bounds);
    (output * scale + shift).within(bounds)
}

/// What maps ±1 to these bounds.
pub(crate) fn scale_and_shift([low, high]: [f64; 2]) -> (f64, f64) {
    let half = (high - low) / 2.0;
    (half, low + half)
}

/// The index of the largest output that is allowed, or of all if none is.
#[inline]
pub(crate) fn largest(outputs: &[f32], allowed: &[bool]) -> usize {
    let rank = |index: usize| (allowed.get(index) != Some(&false), outputs[index]);
    (0..outputs.len()).fold(0, |best, index| if rank(index) > rank(best) { index } else { best })
}

/// Each action with the index of its first output.
pub(crate) fn placed(actions: &[Action]) -> impl Iterator<Item = (usize, &Action)> {
    actions.iter().scan(0, |next, action| {
        let start = *next;
        *next += action.outputs().len();
        Some((start, action))
    })
}
