//! The prior on a network's wiring, on the scale of −2 log likelihood.

use std::collections::BTreeSet;

use ann_graph::{Loss, Network, Node, NodeId, TrainingSet};

use super::Training;

/// Each edge costs less than the one before, and this one half as much as the first.
const HALF_PRICE_EDGE: f64 = 100.0;
/// Classes are nearly separable where the linear model's deviance is below about this.
const SEPARABLE: f64 = 100.0;
/// A choice among a handful of columns costs less than this, and leaves chance no room.
const FEW_CHOICES: f64 = 7.0;

/// What it costs to describe the network's wiring.
pub(super) fn structure_cost(network: &Network, training: Training) -> f64 {
    let (inputs, bias) = (network.inputs(), network.bias());
    let count = |node: &Node, counts: &dyn Fn(NodeId) -> bool| {
        network.incoming(node.id).iter().filter(|edge| counts(edge.from)).count()
    };
    // An output's hidden sources are not counted, since every hidden node has to feed something.
    let (outputs, hidden) = network.nodes().split_at(network.outputs());
    let of_output = |node| ln_choices(inputs, count(node, &|from| from < bias));
    let of_hidden = |node| ln_choices(inputs + hidden.len(), count(node, &|from| from != bias));
    let choices: f64 = outputs.iter().map(of_output).chain(hidden.iter().map(of_hidden)).sum();
    // At a flat rate, a small table could never pay for the linear model of many classes.
    let edges = HALF_PRICE_EDGE * libm::log1p(network.edges().len() as f64 / HALF_PRICE_EDGE);
    training.edge_cost * edges + training.choice_cost * 2.0 * choices
}

/// What it costs more to pick some of a table's columns, where its classes are nearly separable.
///
/// A few rows then decide everything, and among many columns some will separate those by chance. Such a
/// network is sure of itself, and far worse on new rows than the linear model of all columns.
pub(super) fn selection_cost(
    network: &Network,
    set: &TrainingSet,
    linear: f64,
    training: Training,
) -> f64 {
    if set.loss() != Loss::CrossEntropy {
        return 0.0;
    }
    let read = network.edges().iter().filter_map(|it| set.columns().get(it.from.0 as usize));
    let all = set.columns().chunk_by(|a, b| a == b).count();
    let naming = 2.0 * ln_choices(all, BTreeSet::from_iter(read).len());
    let closeness = (1.0 + (linear / SEPARABLE) * (linear / SEPARABLE)).recip();
    training.choice_cost * 2.0 * (naming - FEW_CHOICES).max(0.0) * closeness
}

fn ln_choices(of: usize, chosen: usize) -> f64 {
    let ln_factorial = |count: usize| libm::lgamma(count as f64 + 1.0);
    ln_factorial(of) - ln_factorial(chosen) - ln_factorial(of.saturating_sub(chosen))
}
