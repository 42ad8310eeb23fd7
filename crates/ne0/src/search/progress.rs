//! What each search keeps of its own course: its gains, restarts and step sizes.

use ann_graph::{Network, Size};
use serde::{Deserialize, Serialize};

use crate::{
    Generation, Operator, Prior,
    context::Context,
    individual::{Individual, leader},
    learning::{Policy, StepSizes},
    operators::{Mutator, Variation},
    records::{Ancestor, Records, Trial},
};

/// When a search has stalled, and so starts again. The best network so far is kept aside.
///
/// The covariance search first tries to grow, so there a patience of 0 also turns off growth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Restart {
    /// Generations without a gain, or 0 for never. Later starts get more.
    pub patience: u64,
    /// The smallest gain that counts, as a fraction of the fitness's magnitude.
    pub gain: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Progress {
    /// Generations since the last initial population.
    pub(crate) age: u64,
    /// The highest penalised score since then.
    pub(crate) record: f64,
    /// The score and the age at the last gain that was large enough to count.
    pub(crate) milestone: (f64, u64),
    /// How many initial populations there have been.
    pub(crate) starts: u64,
    pub(crate) steps: StepSizes,
}

impl Progress {
    pub(crate) fn new(operators: usize) -> Self {
        let (record, steps) = (f64::NEG_INFINITY, StepSizes::new(operators));
        Self { age: 0, record, milestone: (record, 0), starts: 0, steps }
    }

    pub(super) fn restart(&mut self) {
        (self.age, self.record, self.starts) = (0, f64::NEG_INFINITY, self.starts + 1);
        self.milestone = (self.record, 0);
        self.steps.restart();
    }

    /// Follows a change in what all scores are measured by, which is neither a gain nor a loss.
    pub(super) fn shift(&mut self, by: f64) {
        (self.record, self.milestone.0) = (self.record + by, self.milestone.0 + by);
    }

    /// Generations since the last gain that counts.
    pub(crate) fn stalled_for(&self) -> u64 {
        self.age.saturating_sub(self.milestone.1)
    }

    /// The smallest gain that puts off a restart.
    pub(super) fn least_gain(&self, restart: Restart) -> f64 {
        restart.gain * self.milestone.0.abs()
    }

    /// Sees a generation's leader, and says whether it sets a record or solves the task.
    pub(super) fn note(&mut self, leader: &Individual, least_gain: f64) -> bool {
        let (score, (mark, _), record) = (leader.penalised_score, self.milestone, self.record);
        if score > mark && (mark.is_infinite() || score - mark > least_gain) {
            self.milestone = (score, self.age);
        }
        self.record = record.max(score);
        score > record || leader.score.solved
    }

    /// The prior for the next generation. Every other start goes without, in case it is wrong.
    pub(super) fn prior<'a>(&self, is_initial: bool, run: &Context<'a>) -> Option<&'a Prior> {
        let restarts = (self.starts + u64::from(is_initial)).saturating_sub(1);
        run.prior.filter(|_| restarts.is_multiple_of(2))
    }

    /// What chooses the next generation's operators.
    pub(super) fn policy(&self, variation: Variation, run: &Context) -> Policy {
        Policy::new(variation, &self.steps, run)
    }

    /// What applies them to children of this population.
    pub(super) fn mutator<'a>(
        &self,
        population: impl Iterator<Item = &'a Individual> + Clone,
        variation: Variation,
        run: &Context<'a>,
    ) -> Mutator<'a> {
        let best = leader(population.clone());
        let population: Vec<&Network> = population.map(|it| &it.network).collect();
        let learned = |operator| self.steps.step(operator, variation.step);
        Mutator {
            space: run.space,
            variation,
            code: run.code,
            best: population[best],
            population,
            budget_left: 1.0 - run.stop.share_spent(run.generation, run.cost) as f32,
            usual_step: run.index_of(Operator::ModifyWeight).map_or(variation.step, learned),
        }
    }

    /// Closes a generation of children, each with its lineage and its mutations. They share a credit
    /// of 1 by how far each mutation has `advance`d the search.
    pub(super) fn log(
        &mut self,
        children: Vec<(&mut Ancestor, &[Trial])>,
        advance: impl Fn(&Trial) -> f64,
        run: &Context,
        records: &mut Records,
    ) {
        let total: f64 = children.iter().flat_map(|child| child.1).map(&advance).sum();
        let is_shared = total > 0.0 && total.is_finite();
        self.steps.fade();
        for (ancestor, trials) in children {
            for trial in trials {
                self.tally(trial, if is_shared { advance(trial) / total } else { 0.0 }, records);
                records.lineage.extend(ancestor, trial, run.generation);
            }
        }
        self.age += 1;
    }

    pub(super) fn tally(&mut self, trial: &Trial, credit: f64, records: &mut Records) {
        self.steps.reward(trial, credit);
        records.tallies.record(self.age, trial, 1);
    }
}

/// A population's row of the history, as far as it does not concern the winner or the cost.
pub(super) fn census<'a>(
    population: impl Iterator<Item = &'a Individual> + Clone,
    run: &Context,
) -> Generation {
    let mean_size = |of: fn(&Individual) -> Size| {
        let (sizes, count) = (population.clone().map(of), population.clone().count() as f64);
        let sums = sizes.fold((0, 0), |(n, e), size| (n + size.nodes, e + size.edges));
        (sums.0 as f64 / count, sums.1 as f64 / count)
    };
    let ((nodes, edges), (live_nodes, live_edges)) =
        (mean_size(|it| it.size), mean_size(|it| it.live_size));
    let fitnesses = population.clone().map(|it| it.score.fitness);
    let finite = fitnesses.clone().filter(|fitness| fitness.is_finite());
    Generation {
        generation: run.generation,
        leader: fitnesses.clone().nth(leader(population.clone())).unwrap_or(f64::NAN),
        mean: finite.clone().sum::<f64>() / finite.count() as f64,
        nodes,
        edges,
        live_nodes,
        live_edges,
        ..Generation::default()
    }
}
