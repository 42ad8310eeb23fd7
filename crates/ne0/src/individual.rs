//! A member of a population.

use ann_graph::{Evaluator, Goal, Network, Score, Size};
use serde::{Deserialize, Serialize, Serializer};

use crate::records::{Ancestor, oriented};

#[derive(Clone, Debug, Deserialize)]
#[serde(from = "Stored<Network>")]
pub(crate) struct Individual {
    pub(crate) network: Network,
    /// The network, compiled.
    pub(crate) evaluator: Evaluator,
    pub(crate) size: Size,
    pub(crate) live_size: Size,
    pub(crate) score: Score,
    /// What selection compares: higher is better, size may be paid for, and NaN is the lowest.
    pub(crate) penalised_score: f64,
    /// The last mutation that made it.
    pub(crate) ancestor: Ancestor,
    /// That mutation's operator, as an index into the config's list.
    pub(crate) last_operator: Option<usize>,
}

/// The fields that do not follow from the network.
type Stored<N> = (N, Score, f64, Ancestor, Option<usize>);

impl From<Stored<Network>> for Individual {
    fn from((network, score, penalised_score, ancestor, last_operator): Stored<Network>) -> Self {
        Self { score, penalised_score, ancestor, last_operator, ..Self::unscored(network) }
    }
}

impl Serialize for Individual {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored: Stored<&Network> =
            (&self.network, self.score, self.penalised_score, self.ancestor, self.last_operator);
        stored.serialize(serializer)
    }
}

impl Individual {
    pub(crate) fn unscored(network: Network) -> Self {
        let evaluator = Evaluator::new(&network);
        Self {
            size: network.size(),
            live_size: evaluator.size(),
            network,
            evaluator,
            score: f64::NAN.into(),
            penalised_score: f64::NEG_INFINITY,
            ancestor: None,
            last_operator: None,
        }
    }

    /// Becomes a copy of `parent`, in the buffers that it already has.
    pub(crate) fn inherit(&mut self, parent: &Self) {
        self.network.clone_from(&parent.network);
        self.evaluator.clone_from(&parent.evaluator);
        (self.size, self.live_size) = (parent.size, parent.live_size);
        (self.score, self.penalised_score) = (parent.score, parent.penalised_score);
        (self.ancestor, self.last_operator) = (parent.ancestor, parent.last_operator);
    }

    /// Takes its sizes again after a change of structure, and drops silent parts if asked to.
    pub(crate) fn update_sizes(&mut self, live_size: Size, prune: bool) {
        (self.size, self.live_size) = (self.network.size(), live_size);
        if prune && self.size != self.live_size {
            (self.network, self.size) = (self.network.pruned(), self.live_size);
        }
    }

    /// Takes a score, as yet without a penalty.
    pub(crate) fn rate(&mut self, score: Score, goal: Goal) {
        (self.score, self.penalised_score) = (score, oriented(score.fitness, goal));
    }

    /// Solving the task comes before any score.
    pub(crate) fn beats(&self, other: &Self) -> bool {
        (self.score.solved, self.penalised_score) > (other.score.solved, other.penalised_score)
    }
}

/// The index of the best individual, and of the first among equals.
pub(crate) fn leader<'a>(individuals: impl IntoIterator<Item = &'a Individual>) -> usize {
    let numbered = individuals.into_iter().enumerate();
    let best = numbered.reduce(|best, next| if next.1.beats(best.1) { next } else { best });
    best.map_or(0, |(index, _)| index)
}

/// A difference of scores, which is none if either was not finite.
pub(crate) fn finite_or_zero(difference: f64) -> f64 {
    if difference.is_finite() { difference } else { 0.0 }
}
