//! Experience carried from finished runs into new ones.

use std::collections::BTreeMap;

use ann_graph::{MAX_WEIGHT, Network, NodeId, Role};
use serde::{Deserialize, Serialize};

use crate::{Error, Outcome, error::check};

/// Where the weights of earlier runs' winners ended up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prior {
    /// The number of runs that it was learned from.
    pub runs: usize,
    /// Where to draw first weights, for each shape of task among the runs.
    #[serde(default)]
    pub founders: Vec<InitialWeights>,
}

/// How the winners weighted the edges that initial networks have too: those that end at an output and
/// start at an input or at that output. A task of another shape makes no use of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InitialWeights {
    /// The task's inputs.
    pub inputs: usize,
    /// The task's outputs.
    pub outputs: usize,
    /// Each edge that any winner had.
    pub edges: Vec<WeightRange>,
}

/// One edge's weight over the winners. It counts as 0 in those that lack it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WeightRange {
    /// The edge's source.
    pub from: NodeId,
    /// The edge's target.
    pub to: NodeId,
    /// The mean.
    pub mean: f64,
    /// The standard deviation.
    pub spread: f64,
}

impl Prior {
    /// Distils finished runs. Those on data sets add nothing.
    pub fn learn<'a>(runs: impl IntoIterator<Item = &'a Outcome>) -> Self {
        let runs: Vec<&Outcome> = runs.into_iter().collect();
        let mut by_shape: BTreeMap<_, Vec<&Network>> = BTreeMap::new();
        // Weights that were fitted to a data set would carry its rows into another run's test.
        for Outcome { network, .. } in runs.iter().filter(|run| run.spec.training_rows.is_none()) {
            by_shape.entry((network.inputs(), network.outputs())).or_default().push(network);
        }
        let founders =
            by_shape.into_iter().map(|(shape, winners)| InitialWeights::learn(shape, &winners));
        Self { runs: runs.len(), founders: founders.collect() }
    }

    /// Finds a value that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        let mut weights = self.founders.iter().flat_map(|shape| &shape.edges);
        let bounded =
            weights.all(|edge| edge.mean.abs() + edge.spread.abs() <= 3.0 * f64::from(MAX_WEIGHT));
        check::that(bounded, "prior.founders", "must hold weights that a network can have")
    }

    /// Gives an initial network other weights, where this prior knows the task's shape and the edge. Each
    /// lies as many of its deviations from its mean as `draw` says.
    pub(crate) fn guide(&self, network: &mut Network, mut draw: impl FnMut() -> f32) {
        let shape = (network.inputs(), network.outputs());
        let known = self.founders.iter().filter(|known| (known.inputs, known.outputs) == shape);
        for range in known.flat_map(|known| &known.edges) {
            if let Some(index) = network.edge_index(range.from, range.to) {
                network.set_weight(index, range.mean as f32 + range.spread as f32 * draw());
            }
        }
    }
}

impl InitialWeights {
    fn learn((inputs, outputs): (usize, usize), winners: &[&Network]) -> Self {
        let mut sums: BTreeMap<_, (f64, f64)> = BTreeMap::new();
        for (winner, edge) in
            winners.iter().flat_map(|w| w.edges().iter().map(move |edge| (w, edge)))
        {
            let direct = edge.from < winner.bias() || edge.from == edge.to;
            if direct && winner.role(edge.to) != Role::Hidden {
                let (weight, sum) =
                    (f64::from(edge.weight), sums.entry((edge.to, edge.from)).or_default());
                *sum = (sum.0 + weight, sum.1 + weight * weight);
            }
        }
        let count = winners.len() as f64;
        let edges = sums.into_iter().map(|((to, from), (sum, squares))| {
            let mean = sum / count;
            let spread = (squares / count - mean * mean).max(0.0).sqrt();
            WeightRange { from, to, mean: readable(mean), spread: readable(spread) }
        });
        Self { inputs, outputs, edges: edges.collect() }
    }
}

fn readable(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}
