//! Taking from the winner the edges that it does not need.
//!
//! Each round tries the winner without its weakest edges. It takes a third of them at first, and
//! half as many after each failure. An edge whose removal alone fails is not tried again. Under
//! noise some try may pass by luck, so a last round checks the result on many fresh seeds.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
    ops::Range,
};

use ann_graph::{Activation, Edge, Moments, Network, NodeId, Role};
use serde::{Deserialize, Serialize};

use super::CovarianceSearch;
use crate::{
    LogEntry, Operator, Outcome,
    batch::Batch,
    context::Context,
    individual::Individual,
    random::Purpose,
    records::{Cost, Scores, Trial},
};

/// Without noise, the tries are one for every so many evaluations of the search, or these few.
const EVALUATIONS_PER_TRY: u64 = 20;
const FEWEST_TRIES: u64 = 5;
/// Under noise, the tries, and the seeds of each for one seed of a comparison.
const NOISY_TRIES: u64 = 6;
const SEEDS: usize = 2;
/// Under noise, the share that pruning may put at risk of the fitness, of the search's gain, and of
/// the winner's lead in the race.
const TOLERANCE: f64 = 0.03;
/// A regulator beats a tuned PID by a few percent at best.
const TOLERANCE_WITH_MEMORY: f64 = 0.01;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Pruning {
    pub(crate) tries: u64,
    /// How many tries of several edges have failed, and how many of one edge.
    pub(crate) halvings: u32,
    pub(crate) spared: usize,
    /// Whether the tries are done and their result has yet to be checked.
    pub(crate) is_due_for_check: bool,
    pub(crate) is_over: bool,
    /// Under noise, the unpruned winner's score on each of the seeds that all tries meet.
    pub(crate) scores: Vec<f64>,
    pub(crate) cost: Cost,
}

impl Pruning {
    /// How many edges the next try takes.
    fn take(&self, network: &Network) -> usize {
        ((network.edges().len() / 3) >> self.halvings.min(31)).max(1)
    }
}

impl CovarianceSearch {
    /// Whether the winner has yet to be pruned. An initial network stays as it is, and so does a
    /// winner that validation chose, or under noise the network that the user gave.
    pub(super) fn prunes(&self, run: &Context) -> bool {
        let is_given = run.is_noisy && run.is_start(&self.judge.finalist(&self.leader).network);
        !self.pruning.is_over
            && !is_given
            && run.generation > 1
            && run.operators.contains(&Operator::Prune)
            && self.judge.incumbent.as_ref().map_or(run.is_noisy, |it| it.validation.is_none())
    }

    pub(super) fn ask_pruning(&self, run: &Context, batch: &mut Batch) {
        let (winner, pruning) = (self.judge.finalist(&self.leader), &self.pruning);
        let on = |individual, slots: Range<usize>| {
            slots.map(move |slot| (individual, run.seed_for(Purpose::Pruning, slot)))
        };
        let (known, conclusion) = (pruning.scores.len(), self.judge.conclusion.as_ref());
        if let Some(unpruned) = conclusion.and_then(|it| it.unpruned.as_ref())
            && pruning.is_due_for_check
        {
            let earned = (run.judging.final_race * run.cost.evaluations as f64) as usize / 8;
            let slots = known..known + earned.max(run.judging.final_seeds).min(run.room / 4);
            return batch.add_scorings(on(winner, slots.clone()).chain(on(unpruned, slots)));
        }
        let (network, take) = (&winner.network, pruning.take(&winner.network));
        let network = match pruning.tries {
            0 if run.spec.classes => without_common_parts(network),
            _ => without_weakest(network, pruning.spared, take, self.inputs()),
        };
        let pruned =
            Individual { ancestor: winner.ancestor, ..Individual::unscored(network.pruned()) };
        if !run.is_noisy {
            batch.add_scorings((run.room > 0).then(|| (&pruned, run.task_seed(0))));
        } else if known == 0 {
            let count = (SEEDS * run.judging.compared_seeds).min(run.room / 8);
            // One seed would not show how far the scores vary.
            let slots = 0..if count < 2 { 0 } else { count };
            batch.add_scorings(on(&pruned, slots.clone()).chain(on(winner, slots)));
        } else {
            batch.add_scorings(on(&pruned, 0..known));
        }
    }

    pub(super) fn tell_pruning(&mut self, run: &Context, batch: &Batch) {
        let (conclusion, pruning) =
            (self.judge.charge_conclusion(&self.leader, batch), &mut self.pruning);
        pruning.cost.add(batch.cost());
        let mut scores = Vec::from_iter(batch.scores().iter().map(|it| run.oriented(it.fitness)));
        let lead = conclusion.lead.unwrap_or(f64::INFINITY).max(0.0);
        let Some(job) = batch.jobs().first().filter(|_| !pruning.is_due_for_check) else {
            let (now, before) = scores.split_at(scores.len() / 2);
            if pruning.is_due_for_check && !is_no_worse(now, before, lead, run) {
                conclusion.undo_pruning();
            }
            pruning.is_over = true;
            return;
        };

        let winner = &mut conclusion.winner.individual;
        let is_harmless = if run.is_noisy {
            if pruning.scores.is_empty() {
                pruning.scores = scores.split_off(scores.len() / 2);
            }
            is_no_worse(&scores, &pruning.scores, lead, run)
        } else if run.stop.when_solved && run.solves(winner.score) {
            run.solves(job.score())
        } else {
            (job.score().solved, scores[0])
                >= (winner.score.solved, run.oriented(winner.score.fitness))
        };

        if is_harmless && job.individual.network.edges().len() < winner.network.edges().len() {
            let score = if run.is_noisy { winner.score } else { job.score() };
            let before = mem::replace(winner, Individual { score, ..job.individual.clone() });
            conclusion.unpruned.get_or_insert(before);
        } else if pruning.tries > 0 || !run.spec.classes {
            match pruning.take(&winner.network) {
                1 => pruning.spared += 1,
                _ => pruning.halvings += 1,
            }
        }
        pruning.tries += 1;
        let earned = FEWEST_TRIES.max(run.cost.evaluations / EVALUATIONS_PER_TRY);
        let is_done = pruning.tries >= if run.is_noisy { NOISY_TRIES } else { earned }
            || pruning.spared >= winner.network.edges().len()
            || run.room < 4 * pruning.scores.len();
        // A solution has had no race, and is checked by the seeds that measure it.
        pruning.is_due_for_check =
            is_done && run.is_noisy && conclusion.lead.is_some() && conclusion.unpruned.is_some();
        pruning.is_over = is_done && !pruning.is_due_for_check;
    }

    /// The rounds at the end are kept out of the state's records, so that a run can go on.
    pub(super) fn report_pruning(&self, run: &Context, outcome: &mut Outcome) {
        let Pruning { tries, cost, .. } = self.pruning;
        let Some(operator) = run.index_of(Operator::Prune).filter(|_| tries > 0) else { return };
        let trial = Trial { operator, cost, ..Trial::default() };
        outcome.tallies.record(self.progress.age, &trial, tries);
        if let Some(unpruned) = self.judge.conclusion.as_ref().and_then(|it| it.unpruned.as_ref()) {
            let change = if run.is_noisy { 0.0 } else { outcome.fitness - unpruned.score.fitness };
            let (operator, generation) = (Operator::Prune, outcome.generations);
            outcome.lineage.push(LogEntry { operator, change, generation, live: true });
        }
    }
}

/// Whether the loss on the same seeds is within the tolerance, by a standard error or more.
fn is_no_worse(scores: &[f64], before: &[f64], lead: f64, run: &Context) -> bool {
    let of = |values: Vec<f64>| values.into_iter().fold(Scores::default(), Scores::with_oriented);
    let change = of(scores.iter().zip(before).map(|(now, before)| now - before).collect());
    let (now, before) = (of(scores.to_vec()), of(before.to_vec()));
    let scale = before.mean.abs().min((before.mean - run.first.mean).abs()).min(lead);
    let tolerance = if run.spec.memory { TOLERANCE_WITH_MEMORY } else { TOLERANCE };
    now.finite >= before.finite.max(1)
        && change.mean - change.error() >= -tolerance * scale
        && run.bar().is_none_or(|bar| now.mean >= bar.min(before.mean))
}

/// Where the largest output wins, adding the same to all changes nothing. So each source can do
/// without its edge of middle weight.
fn without_common_parts(network: &Network) -> Network {
    let (mut result, outputs) = (network.clone(), &network.nodes()[..network.outputs()]);
    if outputs.iter().any(|node| node.activation != Activation::Linear) {
        return result;
    }
    let median = |source| {
        let weights = outputs.iter().map(|node| network.weight(source, node.id));
        let mut weights: Vec<f32> = weights.collect::<Option<_>>()?;
        weights.sort_by(f32::total_cmp);
        Some(weights[weights.len() / 2])
    };
    for (index, edge) in network.edges().iter().enumerate() {
        if network.role(edge.to) != Role::Hidden {
            result.set_weight(index, edge.weight - median(edge.from).unwrap_or(0.0));
        }
    }
    result.retain_edges(|edge| edge.weight != 0.0 || network.role(edge.to) == Role::Hidden);
    result
}

/// The network without `count` edges, the weakest but for the first `spared`. What an input gave on
/// average goes to the bias.
fn without_weakest(
    network: &Network,
    spared: usize,
    count: usize,
    inputs: Option<&Moments>,
) -> Network {
    let inputs = Vec::from_iter(inputs.into_iter().flat_map(Moments::columns));
    let seen = |edge: &Edge| match network.role(edge.from) {
        Role::Input(index) => inputs.get(index).copied().unwrap_or((0.0, 1.0)),
        _ => (0.0, 1.0),
    };
    let bias_of = |node: NodeId| network.edge_index(network.bias(), node);
    let mut reach = BTreeMap::new();
    network.edges().iter().for_each(|edge| {
        *reach.entry(edge.from).or_insert(0.0) += f64::from(edge.weight * edge.weight)
    });
    let strength = |edge: &Edge| {
        let (mean, deviation) = seen(edge);
        let size =
            if bias_of(edge.to).is_some() { deviation } else { libm::hypot(mean, deviation) };
        let onward = match network.role(edge.to) {
            Role::Hidden => reach.get(&edge.to).map_or(0.0, |it: &f64| it.sqrt()),
            _ => 1.0,
        };
        f64::from(edge.weight.abs()) * size * onward
    };
    let mut ranked: Vec<(f64, Edge)> =
        network.edges().iter().map(|edge| (strength(edge), *edge)).collect();
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    let weakest = || ranked.iter().skip(spared).take(count).map(|(_, edge)| edge);

    let mut result = network.clone();
    for edge in weakest() {
        if let Some(bias) = bias_of(edge.to) {
            let shift = (f64::from(edge.weight) * seen(edge).0) as f32;
            result.set_weight(bias, result.edges()[bias].weight + shift);
        }
    }
    let gone: BTreeSet<_> = weakest().map(|edge| (edge.from, edge.to)).collect();
    result.retain_edges(|edge| !gone.contains(&(edge.from, edge.to)));
    result
}
