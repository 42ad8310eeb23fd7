//! A classifier of signals, taken apart into its filters and its head.
//!
//! The filters are the states and all that feeds them. The head is the rest, and matters only at a
//! window's last step. So one run of the filters makes a table, on which the head is grown, trained
//! and pruned as any network is. That costs far less than derivatives through time.

mod draw;
mod retune;

use std::collections::{BTreeMap, BTreeSet};

use ann_graph::{
    Activation, Edge, Evaluator, MAX_STATE, Network, Node, NodeId, Role, TrainingSet, Windows,
};

use self::retune::Variant;
use crate::{Error, Guided, Operator, random::Stream, training::scale_to_peaks};

/// A tap counts as varying by at least this share of its peak, so that the head makes nothing of
/// differences that 16 bits could not hold.
const LEAST_SPREAD: f32 = 0.01;

/// A network's filters, with any new ones that are on trial.
pub(super) struct Bank<'a> {
    pub(super) windows: &'a Windows,
    filters: Network,
    /// What the head can read: the inputs, and then nodes of the filters by ascending ID.
    taps: Vec<Tap>,
    peaks: Vec<(NodeId, f32)>,
    /// The standardised taps at the end of each window.
    pub(super) set: TrainingSet,
    /// The first ID that the network did not have.
    first_new: NodeId,
    variants: Vec<Variant>,
    /// The multiply-adds that it took.
    pub(super) work: u64,
}

#[derive(Clone, Copy)]
struct Tap {
    node: NodeId,
    mean: f32,
    spread: f32,
}

impl<'a> Bank<'a> {
    /// The network's filters with those that the operator will choose from, and its head.
    pub(super) fn split(
        network: &Network,
        windows: &'a Windows,
        operator: Option<Operator>,
        settings: &Guided,
        rng: &mut Stream,
    ) -> Result<(Self, Network), Error> {
        let inner = upstream_of_states(network)?;
        let mut filters = Network::new(network.inputs(), network.outputs(), Activation::Linear)?;
        let nodes = network.hidden().iter().filter(|it| inner.contains(&it.id));
        let edges = network.edges().iter().filter(|it| inner.contains(&it.to));
        filters = Network::from_parts(
            network.inputs(),
            network.outputs(),
            filters.nodes().iter().chain(nodes).copied().collect(),
            edges.copied().collect(),
        )?;
        let first_new = NodeId(filters.nodes().last().map_or(0, |it| it.id.0) + 1);
        let variants = match operator {
            Some(Operator::AddFilter) => {
                draw::candidates(&mut filters, windows, settings, rng)?;
                Vec::new()
            }
            Some(Operator::Retune) => retune::variants(&mut filters, windows, rng)?,
            _ => Vec::new(),
        };

        let read = network.edges().iter().filter(|it| !inner.contains(&it.to)).map(|it| it.from);
        let mut tapped = BTreeSet::from_iter(read.filter(|it| inner.contains(it)));
        tapped.extend((0..network.inputs()).map(|at| network.input(at)));
        tapped.extend(states(&filters));
        let tapped = Vec::from_iter(tapped);
        let found = windows.run(&compile(&filters, &tapped)?, &tapped)?;
        let (mut taps, mut columns) = (Vec::new(), Vec::new());
        for (node, mut values) in found.values {
            let peak = found.peaks.iter().find(|it| it.0 == node).map_or(1.0, |it| it.1);
            let (mean, deviation) = moments(&values[..windows.counts()[0]]);
            let spread = deviation.max(LEAST_SPREAD * peak).max(1e-20);
            // A new filter that saturates is unstable, and gets no chance.
            let factor = if node >= first_new && peak >= MAX_STATE { 0.0 } else { spread.recip() };
            values.iter_mut().for_each(|it| *it = (*it - mean) * factor);
            exaggerate(&mut values, windows, network.outputs(), settings);
            taps.push(Tap { node, mean, spread });
            columns.push(values);
        }
        let work = (windows.computed_rows() * (filters.edges().len() + 3 * taps.len())) as u64;
        let (set, peaks) = (windows.table(&columns)?, found.peaks);
        let bank = Self { windows, filters, taps, peaks, set, first_new, variants, work };
        let head = bank.head(network, &inner)?;
        Ok((bank, head))
    }

    fn head(&self, network: &Network, inner: &BTreeSet<NodeId>) -> Result<Network, Error> {
        let own = Vec::from_iter(network.nodes().iter().filter(|it| !inner.contains(&it.id)));
        let bias = NodeId(self.taps.len() as u32);
        let place = |id| Some(NodeId(bias.0 + 1 + own.iter().position(|it| it.id == id)? as u32));
        let (mut nodes, mut edges) = (Vec::new(), Vec::new());
        for (node, to) in own.iter().zip((bias.0 + 1..).map(NodeId)) {
            let mut constant = 0.0;
            for &Edge { from, weight, .. } in network.incoming(node.id) {
                match (self.tap(from), place(from)) {
                    (_, Some(from)) => edges.push(Edge { from, to, weight }),
                    (Some(from), _) => {
                        let Tap { mean, spread, .. } = self.taps[from.0 as usize];
                        edges.push(Edge { from, to, weight: weight * spread });
                        constant += weight * mean;
                    }
                    _ => constant += weight,
                }
            }
            // What is left of a bias that only made up for the taps' means is rounding.
            let is_idle = constant != 0.0 && constant.abs() < 1e-3;
            let has_bias = network.weight(network.bias(), node.id).is_some() || constant != 0.0;
            edges.extend((has_bias && !is_idle).then_some(Edge {
                from: bias,
                to,
                weight: constant,
            }));
            nodes.push(Node { id: to, ..**node });
        }
        Ok(Network::from_parts(self.taps.len(), network.outputs(), nodes, edges)?)
    }

    /// The one network that a head makes with the filters that it reads.
    pub(super) fn join(&self, head: &Network) -> Result<Network, Error> {
        let filters = &self.filters;
        let mut used = BTreeSet::new();
        let tapped = head.edges().iter().filter_map(|it| self.taps.get(it.from.0 as usize));
        extend_upstream(filters, tapped.map(|it| it.node), &mut used);
        let first_hidden = filters.output(head.outputs()).0;
        let of_filters =
            BTreeMap::from_iter(used.iter().copied().zip((first_hidden..).map(NodeId)));
        let inner = |id| of_filters.get(&id).copied().unwrap_or(id);
        let outer = |id| match head.role(id) {
            Role::Input(at) => inner(self.taps[at].node),
            Role::Bias => filters.bias(),
            Role::Output(at) => filters.output(at),
            Role::Hidden => {
                let at = head.hidden().partition_point(|it| it.id < id);
                NodeId(first_hidden + (used.len() + at) as u32)
            }
        };
        let (mut nodes, mut edges) = (Vec::new(), Vec::new());
        for &Node { id, activation } in filters.hidden().iter().filter(|it| used.contains(&it.id)) {
            let to = inner(id);
            nodes.push(Node { id: to, activation });
            edges.extend(filters.incoming(id).iter().map(|it| Edge {
                from: inner(it.from),
                to,
                ..*it
            }));
        }
        for &Node { id, activation } in head.nodes() {
            let (to, mut constant) = (outer(id), None);
            nodes.push(Node { id: to, activation });
            for &Edge { from, mut weight, .. } in head.incoming(id) {
                if from == head.bias() {
                    *constant.get_or_insert(0.0) += weight;
                    continue;
                } else if let Some(tap) = self.taps.get(from.0 as usize) {
                    weight /= tap.spread;
                    *constant.get_or_insert(0.0) -= weight * tap.mean;
                }
                edges.push(Edge { from: outer(from), to, weight });
            }
            edges.extend(constant.map(|weight| Edge { from: filters.bias(), to, weight }));
        }
        let mut network = Network::from_parts(filters.inputs(), head.outputs(), nodes, edges)?;
        let peaks = self.peaks.iter().filter_map(|&(id, peak)| Some((*of_filters.get(&id)?, peak)));
        scale_to_peaks(&mut network, &Vec::from_iter(peaks));
        Ok(network)
    }

    /// The head's input that is this node.
    fn tap(&self, node: NodeId) -> Option<NodeId> {
        self.taps.binary_search_by_key(&node, |it| it.node).ok().map(|at| NodeId(at as u32))
    }

    /// The head's inputs whose filters the network has had all along, which cost only an edge to read.
    pub(super) fn known_taps(&self) -> usize {
        self.taps.partition_point(|it| it.node < self.first_new)
    }
}

/// Moves each window further from the mean of its class. Once the classes are apart, the loss would otherwise
/// stop telling a wide margin from one that the next recording will cross. The fewer recordings have shown how a class
/// varies, the further. One alone shows only noise.
fn exaggerate(values: &mut [f32], windows: &Windows, classes: usize, settings: &Guided) {
    if windows.sources < 2.0 {
        return;
    }
    let mut sums = vec![(0.0, 0.0); classes];
    for (value, &class) in values.iter().zip(windows.classes()) {
        sums[class] = (sums[class].0 + value, sums[class].1 + 1.0);
    }
    let most = (settings.filters.unwrap_or_default().exaggeration / windows.sources) as f32;
    for (at, (value, &class)) in values.iter_mut().zip(windows.classes()).enumerate() {
        *value += most * (at * 5 % 8) as f32 / 7.0 * (*value - sums[class].0 / sums[class].1);
    }
}

fn states(network: &Network) -> impl Iterator<Item = NodeId> {
    network.hidden().iter().filter(|it| it.activation.is_state()).map(|it| it.id)
}

fn upstream_of_states(network: &Network) -> Result<BTreeSet<NodeId>, Error> {
    let mut inner = BTreeSet::new();
    extend_upstream(network, states(network), &mut inner);
    match inner.first().is_some_and(|&id| network.role(id) != Role::Hidden) {
        true => {
            let problem = "cannot be guided from a classifier whose outputs feed its states".into();
            Err(Error::Setting { name: "search", problem })
        }
        false => Ok(inner),
    }
}

/// Adds those of these nodes that compute, and all such that feed them.
fn extend_upstream(
    network: &Network,
    nodes: impl Iterator<Item = NodeId>,
    found: &mut BTreeSet<NodeId>,
) {
    let mut open = Vec::from_iter(nodes);
    while let Some(node) = open.pop() {
        if node > network.bias() && found.insert(node) {
            open.extend(network.incoming(node).iter().map(|it| it.from));
        }
    }
}

/// Only what reaches an output is computed, so these nodes are hung from one.
fn compile(filters: &Network, nodes: &[NodeId]) -> Result<Evaluator, Error> {
    let hung = nodes.iter().map(|&from| Edge { from, to: filters.output(0), weight: 0.0 });
    let (nodes, edges) = (filters.nodes().into(), hung.chain(filters.edges().iter().copied()));
    let live = Network::from_parts(filters.inputs(), filters.outputs(), nodes, edges.collect())?;
    Ok(Evaluator::new(&live))
}

/// The mean and the standard deviation.
fn moments(values: &[f32]) -> (f32, f32) {
    let mean = |of: &dyn Fn(f64) -> f64| {
        values.iter().map(|&it| of(it.into())).sum::<f64>() / values.len().max(1) as f64
    };
    let centre = mean(&|it| it);
    (centre as f32, mean(&|it| (it - centre) * (it - centre)).sqrt() as f32)
}
