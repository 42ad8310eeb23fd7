//! What the network's outputs mean.

use ann_graph::maths;
use serde::{Deserialize, Serialize};

use crate::action::{Action, largest, placed};

/// What the network's outputs mean.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Output {
    /// One number an output.
    Numbers(Vec<Quantity>),
    /// One class an output. The largest output wins, and the first wins a tie.
    Classes(Classes),
    /// A controller's actions, each with a value of its own. A lone choice is like classes instead:
    /// its values are the outputs' scores, and its class is the index of the action.
    Actions(Vec<Action>),
}

/// A predicted number: `output * scale + shift`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Quantity {
    /// What is predicted.
    pub name: String,
    /// The prediction for an output of 0.
    pub shift: f64,
    /// What one unit of output is worth.
    pub scale: f64,
}

/// A choice among classes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Classes {
    /// What is predicted.
    pub name: String,
    /// The name of each class.
    pub labels: Vec<String>,
    /// Whether softmax turns the outputs into probabilities. Otherwise they are plain scores.
    pub softmax: bool,
}

impl Output {
    /// The name of each output of the network.
    pub fn names(&self) -> Vec<&str> {
        match self {
            Self::Numbers(quantities) => quantities.iter().map(|q| q.name.as_str()).collect(),
            Self::Classes(classes) => classes.labels.iter().map(String::as_str).collect(),
            Self::Actions(actions) => {
                actions.iter().flat_map(Action::outputs).map(String::as_str).collect()
            }
        }
    }

    /// The name of each value of a prediction.
    pub fn value_names(&self) -> Vec<&str> {
        match self {
            Self::Actions(actions) if self.first_class().is_none() => {
                actions.iter().map(Action::name).collect()
            }
            _ => self.names(),
        }
    }

    /// If a prediction has a class, the number that the first class goes by.
    pub fn first_class(&self) -> Option<i32> {
        match self {
            Self::Numbers(_) => None,
            Self::Classes(_) => Some(0),
            Self::Actions(actions) => match actions[..] {
                [Action::Choice { first, .. }] => Some(first),
                _ => None,
            },
        }
    }

    /// Writes the outputs in the user's terms to `values`, and returns the winning class.
    pub(crate) fn decode(
        &self,
        outputs: &[f32],
        allowed: &[bool],
        values: &mut Vec<f64>,
    ) -> Option<usize> {
        values.clear();
        match self {
            Self::Numbers(quantities) => {
                let pairs = outputs.iter().zip(quantities);
                values.extend(pairs.map(|(&output, q)| f64::from(output) * q.scale + q.shift));
                None
            }
            Self::Classes(Classes { softmax: true, .. }) => {
                let top = outputs[largest(outputs, &[])];
                let odds = outputs.iter().map(|output| maths::exp(output - top));
                let total: f32 = odds.clone().sum();
                values.extend(odds.map(|odds| f64::from(odds / total)));
                Some(largest(outputs, allowed))
            }
            Self::Actions(actions) if self.first_class().is_none() => {
                values.extend(placed(actions).map(|(start, action)| {
                    let own = start..start + action.outputs().len();
                    action.of(&outputs[own.clone()], allowed.get(own).unwrap_or_default())
                }));
                None
            }
            Self::Classes(_) | Self::Actions(_) => {
                values.extend(outputs.iter().copied().map(f64::from));
                Some(largest(outputs, allowed))
            }
        }
    }
}
