//! What the network's outputs mean.

use ann_graph::maths;
use serde::{Deserialize, Serialize};

use crate::{
    Error, Exposure, Quantity,
    action::{Action, largest, placed},
    notation::is_default,
};

/// What the network's outputs mean.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Output {
    /// One number an output.
    Numbers(Vec<Quantity>),
    /// One class an output. Without a threshold the largest output wins, and the first wins a tie.
    Classes(Classes),
    /// A controller's actions, each with a value of its own. A lone choice is like classes instead:
    /// its values are the outputs' scores, and its class is the index of the action.
    Actions(Vec<Action>),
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
    /// Of two classes, the index of the one that is looked for. By default it is the second.
    #[serde(default, skip_serializing_if = "is_default")]
    pub positive: Option<usize>,
    /// The probability from which the positive class is predicted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub threshold: Option<f64>,
}

impl Classes {
    /// Classes of which the most probable, or the highest scoring, is predicted.
    pub fn new(name: impl Into<String>, labels: Vec<String>, softmax: bool) -> Self {
        Self { name: name.into(), labels, softmax, positive: None, threshold: None }
    }

    /// The index of the positive class, if there are two classes.
    pub fn positive(&self) -> Option<usize> {
        (self.labels.len() == 2).then(|| self.positive.unwrap_or(1))
    }

    /// The positive class and its threshold, if one is set.
    pub(crate) fn decision_threshold(&self) -> Option<(usize, f64)> {
        self.positive().zip(self.threshold)
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        match self.threshold {
            _ if self.positive.is_some_and(|it| it > 1) => Err(Error::Coding(self.name.clone())),
            Some(_) if !self.softmax || self.labels.len() != 2 => Err(Error::NoThreshold),
            Some(it) if !(it > 0.0 && it < 1.0) => Err(Error::Threshold(it)),
            _ => Ok(()),
        }
    }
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

    /// The names of the columns that are predicted.
    pub fn targets(&self) -> Vec<&str> {
        match self {
            Self::Classes(classes) => vec![&classes.name],
            Self::Numbers(_) | Self::Actions(_) => self.names(),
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

    /// The targets of numbers.
    pub fn quantities(&self) -> &[Quantity] {
        if let Self::Numbers(all) = self { all } else { &[] }
    }

    /// What its counts are in proportion to, which all targets share.
    pub fn exposure(&self) -> Option<Exposure> {
        self.quantities().first()?.exposure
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

    /// Writes the network's outputs for a row, in the user's terms, to `values`. Returns the winning
    /// class, which keeps to those that are `allowed` unless that is empty.
    #[inline]
    pub(crate) fn decode(
        &self,
        outputs: &[f32],
        row: &[f64],
        allowed: &[bool],
        values: &mut Vec<f64>,
    ) -> Option<usize> {
        values.clear();
        match self {
            Self::Numbers(quantities) => {
                let pairs = outputs.iter().zip(quantities);
                values.extend(pairs.map(|(&output, it)| it.value(it.link(output, row))));
                None
            }
            Self::Classes(classes @ Classes { softmax: true, .. }) => {
                let best = largest(outputs, &[]);
                values.extend(outputs.iter().map(|it| f64::from(maths::exp(it - outputs[best]))));
                let total: f32 = values.iter().map(|&exponential| exponential as f32).sum();
                values
                    .iter_mut()
                    .for_each(|exponential| *exponential = f64::from(*exponential as f32 / total));
                Some(match classes.decision_threshold() {
                    _ if allowed.contains(&false) => largest(outputs, allowed),
                    Some((positive, threshold)) if values[positive] >= threshold => positive,
                    Some((positive, _)) => 1 - positive,
                    None => best,
                })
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
