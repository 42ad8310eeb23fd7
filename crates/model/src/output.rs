//! What the network's outputs mean.

use ann_graph::maths;
use serde::{Deserialize, Serialize};

/// What the network's outputs mean.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Output {
    /// One number an output.
    Numbers(Vec<Quantity>),
    /// One class an output. The largest output wins, and the first wins a tie.
    Classes(Classes),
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
        }
    }

    /// Writes the outputs in the user's terms to `values`, and returns the winning class.
    pub(crate) fn decode(&self, outputs: &[f32], values: &mut Vec<f64>) -> Option<usize> {
        values.clear();
        match self {
            Self::Numbers(quantities) => {
                let pairs = outputs.iter().zip(quantities);
                values.extend(pairs.map(|(&output, q)| f64::from(output) * q.scale + q.shift));
                None
            }
            Self::Classes(classes) => {
                let better = |best, i| if outputs[i] > outputs[best] { i } else { best };
                let best = (0..outputs.len()).fold(0, better);
                if classes.softmax {
                    let odds = outputs.iter().map(|output| maths::exp(output - outputs[best]));
                    let total: f32 = odds.clone().sum();
                    values.extend(odds.map(|odds| f64::from(odds / total)));
                } else {
                    values.extend(outputs.iter().copied().map(f64::from));
                }
                Some(best)
            }
        }
    }
}
