//! Gradient boosting of rules on a network's residuals.
//!
//! Each round follows one path down a tree: a condition, then another among the rows that are left.
//! Every node on the path is a rule with a weight, as in an alternating decision tree, and rounds
//! share the rules and steps that they have in common.

use std::collections::{BTreeMap, btree_map::Entry};

use ann_graph::{Loss, Network, NodeId, Sample};

use super::rules::{Condition, Splitter, add_weight, product};
use crate::{Error, random::Stream};

const DEPTH: usize = 5;
/// The rows of no residual that each leaf is given.
const RIDGE_ROWS: f32 = 20.0;
/// In the network, a step rises over this many bins on either side.
const REACH: usize = 1;

/// A condition, within the rule of this number. Number 0 holds in every row.
type Rule = (usize, Condition);

pub(super) struct Booster<'a> {
    base: &'a Network,
    pub(super) splitter: Splitter<'a>,
    sample: Sample<'a>,
    rows: Vec<u32>,
    /// The share of each Newton step that is taken.
    rate: f32,
    /// From number 1 on.
    rules: Vec<Rule>,
    numbers: BTreeMap<Rule, usize>,
    /// For each round, its output, and what it added to the weights of some rules.
    rounds: Vec<(usize, Vec<(usize, f32)>)>,
}

impl<'a> Booster<'a> {
    pub(super) fn new(base: &'a Network, sample: Sample<'a>, rate: f32) -> Result<Self, Error> {
        let residuals = sample.residuals(base)?;
        let (rows, (rules, numbers, rounds)) = (residuals.rows(), Default::default());
        let splitter = Splitter { residuals, ridge: 0.0, jitter: 0.0, work: 0 };
        Ok(Self { base, splitter, sample, rows, rate, rules, numbers, rounds })
    }

    pub(super) fn rounds(&self) -> usize {
        self.rounds.len()
    }

    pub(super) fn round(&mut self, rng: &mut Stream) {
        let (set, outputs) = (self.sample.set(), self.base.outputs());
        let has_classes = set.loss() == Loss::CrossEntropy;
        let output = if has_classes && outputs == 2 { 1 } else { self.rounds.len() % outputs };
        let (splitter, mut rows) = (&mut self.splitter, self.rows.clone());
        let (loss, values) = (splitter.residuals.derive(output), self.sample.values());
        let whole = splitter.residuals.sums(&rows);
        // Nearly separable classes have next to no curvature, and still need holding back.
        let usual = if has_classes { 0.15 * values as f32 / outputs as f32 } else { whole[1] };
        splitter.ridge = RIDGE_ROWS * usual / rows.len() as f32;
        splitter.jitter = if has_classes { 1.0 } else { (2.0 * loss / values) as f32 };
        splitter.work += 100 * (rows.len() * outputs) as u64;

        // Each rule with its rows, their sums, and the sign that monotone inputs ask of its weight.
        let mut path = vec![(0, rows.clone(), whole, 0)];
        for _ in 0..DEPTH {
            let Some(mut condition) = splitter.conditions(&rows, rng).first().copied() else {
                break;
            };
            let (parent, mut sign) = (path[path.len() - 1].0, path[path.len() - 1].3);
            let direction = set.directions().get(condition.cut.input).copied().unwrap_or(0);
            match (sign, direction) {
                (_, 0) => {}
                (0, _) => sign = if condition.is_above { direction } else { -direction },
                _ => condition.is_above = sign == direction,
            }
            splitter.residuals.keep(&mut rows, condition.cut, condition.is_above);
            let number = *self.numbers.entry((parent, condition)).or_insert_with(|| {
                self.rules.push((parent, condition));
                self.rules.len()
            });
            path.push((number, rows.clone(), splitter.residuals.sums(&rows), sign));
        }

        // The rows that a rule has and the next has not make a leaf.
        let (mut changes, mut reached) = (Vec::new(), 0.0);
        for (at, (number, rows, sums, sign)) in path.iter().enumerate() {
            let inner = path.get(at + 1).map_or([0.0; 2], |it| it.2);
            let leaf = -self.rate * (sums[0] - inner[0]) / (sums[1] - inner[1] + splitter.ridge);
            let change =
                if (leaf - reached) * f32::from(*sign) >= 0.0 { leaf - reached } else { 0.0 };
            splitter.residuals.add(rows, output, change);
            changes.push((*number, change));
            reached += change;
        }
        self.rounds.push((output, changes));
    }

    /// The network as it is after the first rounds.
    pub(super) fn network(&self, rounds: usize) -> Result<Network, Error> {
        let (mut network, mut steps, mut nodes) =
            (self.base.clone(), BTreeMap::new(), Vec::<NodeId>::new());
        let mut weights = BTreeMap::new();
        for (output, changes) in &self.rounds[..rounds] {
            changes
                .iter()
                .for_each(|&(rule, it)| *weights.entry((rule, *output)).or_insert(0.0) += it);
        }
        for &(parent, Condition { cut, is_above }) in
            &self.rules[..weights.keys().last().map_or(0, |it| it.0)]
        {
            let step = match steps.entry(cut) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(self.splitter.step(&mut network, cut, REACH)?),
            };
            let parent = parent.checked_sub(1).map(|at| nodes[at]);
            nodes.push(product(&mut network, parent, &[(step, is_above)])?);
        }
        for ((rule, output), weight) in weights.into_iter().filter(|it| it.1 != 0.0) {
            let (from, to) = (
                rule.checked_sub(1).map_or(network.bias(), |at| nodes[at]),
                network.output(output),
            );
            add_weight(&mut network, from, to, weight)?;
        }
        Ok(network.pruned())
    }
}
