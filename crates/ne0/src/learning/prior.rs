//! Experience carried from finished runs into new ones.

use std::collections::BTreeMap;

use ann_graph::{MAX_WEIGHT, Network, NodeId, Role};
use serde::{Deserialize, Serialize};

use crate::{Error, Operator, Outcome, Tallies, Tally, error::check};

/// What earlier runs found out about searching: which operators paid in each stage, with what
/// steps, and where weights ended up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prior {
    /// The number of runs that it was learned from.
    pub runs: usize,
    /// The stages that those runs reached, earliest first.
    pub stages: Vec<Stage>,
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

/// What a [`Prior`] expects in one stage of the search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stage {
    /// The generation at which it begins, counted from the last start or restart.
    pub from_generation: u64,
    /// Each operator's probability. One that is missing gets an even share.
    pub odds: BTreeMap<Operator, f64>,
    /// The usual step of each operator that takes one.
    pub steps: BTreeMap<Operator, f64>,
}

impl Prior {
    /// Distils finished runs. Each has the same say in each stage that it reached, however long
    /// it stayed there.
    pub fn learn<'a>(runs: impl IntoIterator<Item = &'a Outcome>) -> Self {
        let runs: Vec<&Outcome> = runs.into_iter().collect();
        let tallies: Vec<&Tallies> = runs.iter().map(|run| &run.tallies).collect();
        let stages = (0..Tallies::STAGES.len()).filter_map(|stage| Stage::learn(&tallies, stage));
        let mut by_shape: BTreeMap<_, Vec<&Network>> = BTreeMap::new();
        // Weights that were fitted to a data set would carry its rows into another run's test.
        for Outcome { network, .. } in runs.iter().filter(|run| run.spec.training_rows.is_none()) {
            by_shape.entry((network.inputs(), network.outputs())).or_default().push(network);
        }
        let founders =
            by_shape.into_iter().map(|(shape, winners)| InitialWeights::learn(shape, &winners));
        Self { runs: runs.len(), stages: stages.collect(), founders: founders.collect() }
    }

    /// Finds a value that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        let ordered = self.stages.is_sorted_by(|a, b| a.from_generation < b.from_generation);
        check::that(ordered, "prior.stages", "must begin at rising generations")?;
        let mut weights = self.founders.iter().flat_map(|shape| &shape.edges);
        let bounded =
            weights.all(|edge| edge.mean.abs() + edge.spread.abs() <= 3.0 * f64::from(MAX_WEIGHT));
        check::that(bounded, "prior.founders", "must hold weights that a network can have")?;
        self.stages.iter().try_for_each(|stage| {
            let shares = stage.odds.values().all(|odds| (0.0..=1.0).contains(odds));
            check::that(shares, "prior.stages.odds", "must be from 0 to 1")?;
            let sizes = stage.steps.values().all(|step| (1e-9..=1e6).contains(step));
            check::that(sizes, "prior.stages.steps", "must be from 1e-9 to 1e6")
        })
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

    pub(crate) fn stage_at(&self, age: u64) -> Option<&Stage> {
        self.stages.iter().rfind(|stage| stage.from_generation <= age)
    }
}

impl Stage {
    fn learn(runs: &[&Tallies], stage: usize) -> Option<Self> {
        // For each operator: cost, credit and credited log step, as shares of each run's.
        let mut sums: BTreeMap<Operator, [f64; 3]> = BTreeMap::new();
        for run in runs {
            let whole = run.sum(|at, _, _| at == stage);
            if whole.credit <= 0.0 {
                continue;
            }
            for &operator in run.operators() {
                let own @ Tally { credit, credited_log_step, .. } =
                    run.sum(|at, _, of| at == stage && of == operator);
                let sum = sums.entry(operator).or_default();
                sum[0] += own.cost() / whole.cost().max(f64::MIN_POSITIVE);
                sum[1] += credit / whole.credit;
                sum[2] += credited_log_step / whole.credit;
            }
        }
        // The 0.02 keeps an operator that was hardly tried near the average.
        let worth = |&[cost, credit, _]: &[f64; 3]| (credit + 0.02) / (cost + 0.02);
        let total: f64 = sums.values().map(worth).sum();
        let (mut odds, mut steps) = (BTreeMap::new(), BTreeMap::new());
        for (&operator, sum @ &[_, credit, log_step]) in &sums {
            odds.insert(operator, readable(worth(sum) / total));
            if operator.moves_weights() && credit > 0.0 {
                steps.insert(operator, readable(libm::exp(log_step / credit).clamp(1e-4, 1e6)));
            }
        }
        (!sums.is_empty()).then_some(Self { from_generation: Tallies::STAGES[stage], odds, steps })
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
