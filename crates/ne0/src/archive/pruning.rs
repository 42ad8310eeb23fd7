//! Taking from the covariance search's winner the edges that it does not need.
//!
//! Each round tries the winner without its weakest edges. It takes a third of them at first, and
//! half as many after each failure. An edge whose removal alone fails is not tried again. Under
//! noise some try may pass by luck, so a last round checks the result on many fresh seeds.

use std::{
    collections::{BTreeMap, BTreeSet},
    mem,
};

use ann_graph::{Activation, Edge, Moments, Network, NodeId, Role};

use super::Archive;
use crate::{
    batch::{Batch, Job},
    context::Context,
    individual::{Individual, merit},
    proposer::Proposer,
    random::{Purpose, seed_for},
    records::{Cost, Scores},
};

/// Without noise, the tries are one for every so many evaluations of the search, or these few.
const EVALUATIONS_PER_TRY: u64 = 20;
const FEWEST_TRIES: u64 = 5;
/// Under noise, the tries, and the seeds of each for one seed of a duel.
const NOISY_TRIES: u64 = 6;
const SEEDS: usize = 2;
/// Under noise, the share that pruning may put at risk of the fitness, of the search's gain, and of
/// the winner's lead in the race.
const TOLERANCE: f64 = 0.03;

#[derive(Clone, Debug, Default)]
pub(crate) struct Pruning {
    pub(crate) tries: u64,
    /// How many tries of several edges have failed, and how many of one edge.
    pub(crate) halvings: u32,
    pub(crate) spared: usize,
    /// Whether the tries are done and their result has yet to be checked.
    pub(crate) is_due_for_check: bool,
    pub(crate) is_over: bool,
    /// The winner as it was, if it has lost any edge.
    pub(crate) original: Option<Individual>,
    /// Under noise, its merit on each of the seeds that all tries meet.
    pub(crate) merits: Vec<f64>,
    pub(crate) cost: Cost,
}

impl Pruning {
    /// Says whether there was anything to undo.
    pub(super) fn undo(&mut self, winner: &mut Individual) -> bool {
        self.original.take().map(|original| *winner = original).is_some()
    }

    /// How many edges the next try takes.
    fn take(&self, network: &Network) -> usize {
        ((network.edges().len() / 3) >> self.halvings.min(31)).max(1)
    }
}

impl Archive {
    pub(super) fn propose_pruning(&self, proposer: &Proposer, run: Context, batch: &mut Batch) {
        let (winner, first_time) = (self.finalist(proposer.leader()), Pruning::default());
        let pruning =
            self.conclusion.as_ref().map_or(&first_time, |conclusion| &conclusion.pruning);
        let seed = |slot| seed_for(run.seed, Purpose::Pruning, run.generation, slot);
        if let Some(original) = pruning.original.as_ref().filter(|_| pruning.is_due_for_check) {
            let earned = (run.config.final_race * run.cost.evaluations as f64) as usize / 8;
            let count = earned.max(run.config.noise.final_seeds).min(run.room / 4);
            let slots = pruning.merits.len()..pruning.merits.len() + count;
            let on = |individual| slots.clone().map(move |slot| (individual, seed(slot)));
            return batch.open_with(on(winner).chain(on(original)));
        }
        let unseen = Moments::default();
        let inputs = proposer.emitter.as_ref().map_or(&unseen, |emitter| &emitter.inputs.moments);
        let network = match pruning.tries {
            0 if run.spec.classes => without_common_parts(&winner.network),
            _ => without_weakest(
                &winner.network,
                pruning.spared,
                pruning.take(&winner.network),
                inputs,
            ),
        };
        let pruned =
            Individual { ancestor: winner.ancestor, ..Individual::unscored(network.pruned()) };

        let on = |individual, count| (0..count).map(move |slot| (individual, seed(slot)));
        if !self.scores_expire() {
            batch.open_with((run.room > 0).then(|| (&pruned, run.task_seed(0))));
        } else if pruning.merits.is_empty() {
            let count = (SEEDS * run.config.noise.duel_seeds).min(run.room / 8);
            // One seed would not show how far the scores vary.
            let count = if count < 2 { 0 } else { count };
            batch.open_with(on(&pruned, count).chain(on(winner, count)));
        } else {
            batch.open_with(on(&pruned, pruning.merits.len()));
        }
    }

    pub(super) fn note_pruning(&mut self, leader: &Individual, run: Context, batch: &Batch) {
        let is_noisy = self.scores_expire();
        let conclusion = self.open_conclusion(leader);
        let (winner, pruning) = (&mut conclusion.winner.individual, &mut conclusion.pruning);
        conclusion.cost.add(batch.cost());
        pruning.cost.add(batch.cost());
        let merit_of = |job: &Job| merit(job.score().fitness, run.spec.goal);
        let mut merits: Vec<f64> = batch.jobs().iter().map(merit_of).collect();
        let lead = conclusion.lead.unwrap_or(f64::INFINITY).max(0.0);
        let Some(job) = batch.jobs().first().filter(|_| !pruning.is_due_for_check) else {
            let (now, before) = merits.split_at(merits.len() / 2);
            if pruning.is_due_for_check && !is_no_worse(now, before, lead, run) {
                pruning.undo(winner);
            }
            pruning.is_over = true;
            return;
        };

        let is_harmless = if is_noisy {
            if pruning.merits.is_empty() {
                pruning.merits = merits.split_off(merits.len() / 2);
            }
            is_no_worse(&merits, &pruning.merits, lead, run)
        } else if run.config.stop.when_solved && run.solves(winner.score) {
            run.solves(job.score())
        } else {
            (job.score().solved, merits[0])
                >= (winner.score.solved, merit(winner.score.fitness, run.spec.goal))
        };

        if is_harmless && job.individual.network.edges().len() < winner.network.edges().len() {
            let score = if is_noisy { winner.score } else { job.score() };
            let before = mem::replace(winner, Individual { score, ..job.individual.clone() });
            pruning.original.get_or_insert(before);
        } else if pruning.tries > 0 || !run.spec.classes {
            match pruning.take(&winner.network) {
                1 => pruning.spared += 1,
                _ => pruning.halvings += 1,
            }
        }
        pruning.tries += 1;
        let allowed = if is_noisy {
            NOISY_TRIES
        } else {
            FEWEST_TRIES.max(run.cost.evaluations / EVALUATIONS_PER_TRY)
        };
        let is_done = pruning.tries >= allowed
            || pruning.spared >= winner.network.edges().len()
            || run.room < 4 * pruning.merits.len();
        // A solution has had no race, and is checked by the seeds that measure it.
        pruning.is_due_for_check =
            is_done && is_noisy && conclusion.lead.is_some() && pruning.original.is_some();
        pruning.is_over = is_done && !pruning.is_due_for_check;
    }
}

/// Whether the loss on the same seeds is within the tolerance, by a standard error or more.
fn is_no_worse(merits: &[f64], before: &[f64], lead: f64, run: Context) -> bool {
    let of = |values: Vec<f64>| values.into_iter().fold(Scores::default(), Scores::with_merit);
    let change = of(merits.iter().zip(before).map(|(now, before)| now - before).collect());
    let (now, before) = (of(merits.to_vec()), of(before.to_vec()));
    let scale = before.mean.abs().min((before.mean - run.first.mean).abs()).min(lead);
    now.finite >= before.finite.max(1)
        && change.mean - change.error() >= -TOLERANCE * scale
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
fn without_weakest(network: &Network, spared: usize, count: usize, inputs: &Moments) -> Network {
    let inputs: Vec<(f64, f64)> = inputs.columns().collect();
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
        let onward = if network.role(edge.to) == Role::Hidden {
            reach.get(&edge.to).map_or(0.0, |it: &f64| it.sqrt())
        } else {
            1.0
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
