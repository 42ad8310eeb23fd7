//! Sharp nodes: steps of one input, and *rules*, which are products of steps.
//!
//! Their thresholds come from histograms of the residuals, as a boosted tree's do. A step is a steep
//! ramp, and a product of values from 0 to 1 is the ReLU of their sum less 1, so training can move both.

use ann_graph::{Activation, Cut, Network, NodeId, Residuals};
use rand::{RngExt, seq::IndexedRandom};

use super::child::Child;
use crate::{
    Error,
    random::{Stream, gaussian},
    search::motifs::{Sum, add_node, times},
};

/// The rows that Grow looks for thresholds in.
const SCANNED_ROWS: usize = 2048;
/// The rows of no residual that each side of a cut is given.
const RIDGE_ROWS: f32 = 5.0;
/// In units of the noise's variance.
const JITTER: f32 = 2.0;
/// Grow tries a step and a hinge on this many inputs, and this many paths of rules. Each of those
/// starts on one of the best few inputs.
const SINGLES: usize = 3;
const PATHS: usize = 3;
const ROOTS: usize = 8;
const DEPTH: usize = 3;
/// A new step rises over 1, 2, 4 or more bins on either side, of which there are this many choices.
const REACHES: u32 = 5;

/// One side of a cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Condition {
    pub(super) cut: Cut,
    pub(super) is_above: bool,
}

/// What finds conditions that explain the residuals.
pub(super) struct Splitter<'a> {
    pub(super) residuals: Residuals<'a>,
    /// Added to the curvature of each side, so that a few rows promise little.
    pub(super) ridge: f32,
    /// The deviation of what is added to each input's gain, so that the same ones do not always win.
    pub(super) jitter: f32,
    pub(super) work: u64,
}

impl Splitter<'_> {
    /// For each input that divides these rows, its best cut, with the side that is further off. The
    /// best come first.
    pub(super) fn conditions(&mut self, rows: &[u32], rng: &mut Stream) -> Vec<Condition> {
        let (ridge, mut found) = (self.ridge, Vec::<(f32, Condition)>::new());
        let scanned = self.residuals.scan(rows, |cut, sides| {
            let [below, above] =
                sides.map(|[slope, curvature]| slope * slope / (curvature + ridge));
            let own = (below + above, Condition { cut, is_above: above > below });
            match found.last_mut() {
                _ if sides.iter().any(|it| it[1] <= 0.1 * ridge) => {}
                Some(last) if last.1.cut.input == cut.input => {
                    *last = if own.0 > last.0 { own } else { *last };
                }
                _ => found.push(own),
            }
        });
        // Scattered additions take far longer than those of a matrix product.
        self.work += 40 * scanned;
        found.iter_mut().for_each(|it| it.0 += self.jitter * gaussian(rng));
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        found.into_iter().map(|it| it.1).collect()
    }

    /// A sum that goes from −1 to 1 across a cut, within about `reach` bins on either side.
    pub(super) fn slope(&self, network: &Network, cut: Cut, reach: usize) -> Sum {
        let gaps = self.residuals.gaps(cut.input);
        let ([below, above], last) = (gaps[cut.rank], gaps.len() - 1);
        let room = (below - gaps[cut.rank.saturating_sub(reach)][1])
            .min(gaps[last.min(cut.rank + reach)][0] - above);
        let gain = ((above - below) / 2.0 + room.max(0.0)).max(1e-3).recip();
        vec![(network.input(cut.input), gain), (network.bias(), -gain * below.midpoint(above))]
    }

    /// A sum that is −1 below a cut and 1 above it. An input of two values needs no node for that.
    pub(super) fn step(&self, network: &mut Network, cut: Cut, reach: usize) -> Result<Sum, Error> {
        let slope = self.slope(network, cut, reach);
        Ok(match self.residuals.gaps(cut.input) {
            [_] => slope,
            _ => vec![(add_node(network, Activation::Ramp, &slope)?, 1.0)],
        })
    }
}

/// A node that is 1 where the `parent` node is, if there is one, and each step is on the given side.
pub(super) fn product(
    network: &mut Network,
    parent: Option<NodeId>,
    steps: &[(&Sum, bool)],
) -> Result<NodeId, Error> {
    let first = parent.unwrap_or(network.bias());
    let node = add_node(network, Activation::Relu, &vec![(first, 1.0)])?;
    for &(step, is_above) in steps {
        let factor = if is_above { 0.5 } else { -0.5 };
        step.iter().try_for_each(|&(from, it)| add_weight(network, from, node, factor * it))?;
        add_weight(network, network.bias(), node, -0.5)?;
    }
    Ok(node)
}

/// Adds to the weight of an edge, which need not be there yet.
pub(super) fn add_weight(
    network: &mut Network,
    from: NodeId,
    to: NodeId,
    weight: f32,
) -> Result<(), Error> {
    match network.weight(from, to) {
        Some(old) => network.reweigh(from, to, old + weight),
        None => network.add_edge(from, to, weight)?,
    }
    Ok(())
}

impl Child<'_> {
    /// Adds to `probe` some steps, hinges and rules where the residuals call for them.
    pub(super) fn draw_sharp_nodes(&mut self, probe: &mut Network) -> Result<Vec<NodeId>, Error> {
        let (rows, outputs) = (self.trainer.rows.first(SCANNED_ROWS), self.outputs());
        let (mut residuals, rng) = (rows.residuals(&self.network)?, &mut *self.rng);
        residuals.derive(probe.outputs() - 1 - rng.random_range(0..outputs.len()));
        let all = residuals.rows();
        let ridge = RIDGE_ROWS * residuals.sums(&all)[1] / all.len() as f32;
        let jitter = JITTER * self.trainer.fit.noise as f32;
        let mut splitter = Splitter { residuals, ridge, jitter, work: 0 };
        let (firsts, mut nodes) = (splitter.conditions(&all, rng), Vec::new());
        let reach = |rng: &mut Stream| 1 << rng.random_range(0..REACHES);
        for Condition { cut, is_above } in firsts.iter().take(SINGLES).copied() {
            if splitter.residuals.gaps(cut.input).len() > 1 {
                nodes.push(add_node(
                    probe,
                    Activation::Ramp,
                    &splitter.slope(probe, cut, reach(rng)),
                )?);
                let slope = splitter.slope(probe, cut, 0);
                let hinge = times(&slope, if is_above { 1.0 } else { -1.0 } / slope[0].1);
                nodes.push(add_node(probe, Activation::Relu, &hinge)?);
            }
        }
        for _ in 0..PATHS {
            let Some(&first) = firsts[..firsts.len().min(ROOTS)].choose(rng) else { break };
            let (mut rows, mut steps) = (all.clone(), Vec::new());
            let mut next = Some(Condition { is_above: rng.random(), ..first });
            while let Some(Condition { cut, is_above }) = next {
                steps.push((splitter.step(probe, cut, reach(rng))?, is_above));
                if steps.len() > 1 {
                    let steps = Vec::from_iter(steps.iter().map(|it| (&it.0, it.1)));
                    nodes.push(product(probe, None, &steps)?);
                }
                if steps.len() == DEPTH {
                    break;
                }
                splitter.residuals.keep(&mut rows, cut, is_above);
                next = splitter.conditions(&rows, rng).first().copied();
            }
        }
        self.trainer.cost.work += splitter.work;
        Ok(nodes)
    }
}
