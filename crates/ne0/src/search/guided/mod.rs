//! The guided search: evolution chooses the structure, and derivatives choose the weights.
//!
//! As in MAP-Elites, the population is the best network in each band of sizes. A child gets one change of structure
//! and some steps of training, which it keeps, and then competes with the elite of its band.

mod bands;
mod boost;
mod child;
mod costs;
mod delay;
mod distil;
mod ensemble;
mod filters;
mod grow;
mod limits;
mod offspring;
mod prune;
mod rules;
mod settings;
mod states;
mod wire;

use std::{iter, mem};

use ann_graph::{Network, Spec, Task};
use serde::{Deserialize, Serialize};

pub(crate) use self::bands::{Bands, Member};
pub use self::settings::{Filters, Guided, Training};
use self::{
    ensemble::Ensemble,
    offspring::{Nursery, Offspring, Plan},
};
use super::{Progress, Round, Strategy, initial::direct, progress::census};
use crate::{
    Error, FrontMember, Operator, Outcome,
    batch::Batch,
    context::Context,
    individual::Individual,
    operators::Variation,
    random::Purpose,
    records::{Cost, Records, Trial},
    training::Fit,
};

/// For any random operators that are added. Inputs are standardised, so weights are small.
const VARIATION: Variation = Variation { weight_range: 0.8, step: 0.8, ..Variation::USUAL };

/// The generations in which a wide linear model is sure to be pruned.
const EARLY_SWEEPS: u64 = 4;

/// How often an operator is drawn again that has nothing to do.
const MOST_DRAWS: usize = 100;
/// A start whose gains came late goes on for this share of its age without one.
const PATIENCE_OF_AGE: f64 = 0.6;

/// On recordings, the numbers of states that the first linear models are given.
const ORDERS: [usize; 8] = [1, 2, 2, 3, 3, 4, 5, 6];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct GuidedSearch {
    #[serde(skip)]
    pub(crate) settings: Guided,
    pub(crate) bands: Bands,
    /// During a further start, its own population. Its children are offered to `bands` too.
    fresh: Bands,
    /// Of the population that is breeding.
    pub(crate) progress: Progress,
    /// At the end, the Pareto front as trained on all rows, and the cost of that. It is kept apart,
    /// so that a run whose budget is raised goes on as if it had never stopped.
    pub(crate) refitted: Option<(Vec<Individual>, Cost)>,
    /// If they are to be merged, the leaders of the starts that are over.
    leaders: Vec<Member>,
    /// The best network without a nonlinear node that there has been.
    linear: Option<Member>,
    /// The front's members past the leader, which go with `refitted`.
    ensembles: Vec<Ensemble>,
    /// The round that has been asked for, and any ensembles that came of it.
    #[serde(skip)]
    brood: Vec<Offspring>,
    #[serde(skip)]
    built: (Vec<(Ensemble, Trial)>, Cost),
}

impl GuidedSearch {
    pub(crate) fn new(progress: Progress) -> Self {
        let (settings, bands, fresh, refitted, leaders, linear, ensembles, brood, built) =
            Default::default();
        Self {
            settings,
            bands,
            fresh,
            progress,
            refitted,
            leaders,
            linear,
            ensembles,
            brood,
            built,
        }
    }

    fn breeding(&self) -> &Bands {
        self.fresh.or(&self.bands)
    }

    /// Whether the population that is breeding has had its time, which is half of what ends the run.
    /// Starts that are to be merged also share the budget.
    fn has_stalled(&self, run: &Context) -> bool {
        let share = self.progress.starts as f64 / (self.settings.restarts as f64 + 1.0);
        run.stop.stall.is_some_and(|stall| self.progress.stalled_for() >= stall.div_ceil(2))
            || (merges(run) && run.stop.share_spent(run.generation, run.cost) >= share)
    }

    /// The winner is the smallest network that is not clearly worse than the leader.
    fn front_to_winner(&self, run: &Context) -> Vec<&Member> {
        let needs_leader = self.has_solution(run) || builds_ensembles(run);
        let tie = if needs_leader { 0.0 } else { self.settings.training.tie };
        let mut front = self.bands.front();
        let worse = front.partition_point(|it| it.score() < self.bands.leader().score() - tie);
        front.truncate(worse + 1);
        front
    }

    fn end_start(&mut self, run: &Context) {
        if merges(run) {
            self.leaders.push(self.breeding().leader().clone());
        }
    }

    /// The other starts' leaders, best first. The best start's has become the leader of all.
    fn other_leaders(&self) -> Vec<&Member> {
        let unfinished = (!self.fresh.0.is_empty()).then(|| self.fresh.leader());
        let mut all = Vec::from_iter(self.leaders.iter().chain(unfinished));
        all.sort_by(|a, b| b.score().total_cmp(&a.score()));
        all.into_iter().skip(1).collect()
    }

    /// Whether the next generation is an initial population.
    fn starts_now(&self, run: &Context) -> bool {
        self.bands.0.is_empty()
            || (self.has_stalled(run) && self.progress.starts <= self.settings.restarts)
    }

    /// No edges at all, so that the front has a member within any limit; the constant model; the
    /// linear model; and the user's network. In the first start that takes the place of linear models with states.
    fn initial(&self, run: &Context) -> Result<Vec<Offspring>, Error> {
        let Context { spec, space, .. } = run;
        let empty = Network::new(spec.inputs, spec.outputs, space.output_activation)?;
        let networks = [empty, direct(spec.inputs, false, run)?, direct(0, false, run)?];
        let has_states = spec.memory && run.index_of(Operator::AddState).is_some();
        let orders = ORDERS
            .into_iter()
            .filter(|_| has_states && (run.start.is_none() || self.progress.starts > 0));
        let dynamic =
            Vec::from_iter(orders.map(|states| Offspring::initial(networks[1].clone(), states)));
        let given =
            networks.into_iter().chain(run.start.cloned()).map(|it| Offspring::initial(it, 0));
        Ok(given.chain(dynamic).collect())
    }

    fn children(&self, run: &Context) -> Vec<Offspring> {
        let policy = self.progress.policy(VARIATION, run);
        // A large linear model takes several generations to train, and has to be a contender.
        let bands = self.breeding();
        let unfinished = bands.0.iter().rfind(|it| it.is_linear() && !it.fit.converged);
        let unfinished = unfinished.zip(run.index_of(Operator::Train));
        // It would otherwise be thinned too slowly for a sparse one to come of it.
        let dense = bands.0.last().filter(|it| prune::is_dense_linear(&it.individual.network));
        let dense = dense.zip(run.index_of(Operator::Prune));
        let dense = dense.filter(|_| run.generation <= EARLY_SWEEPS && !run.spec.memory);
        let planned = [unfinished.filter(|_| run.generation % 2 == 1), dense];
        let child = |slot| match planned.get(slot).copied().flatten() {
            Some((linear, operator)) => Offspring::of(linear, Plan::Mutate(operator, 1.0)),
            None => {
                let rng = &mut run.stream(Purpose::Selection, slot);
                let parent = bands.choose_parent(rng);
                let mut drawn =
                    iter::repeat_with(|| policy.choose(parent.individual.last_operator, rng))
                        .take(MOST_DRAWS);
                let is_idle = |operator: Operator| {
                    operator.is_final() || (operator == Operator::Train && parent.fit.converged)
                };
                let (operator, step) =
                    drawn.find(|it| !is_idle(run.operators[it.0])).unwrap_or_default();
                Offspring::of(parent, Plan::Mutate(operator, step))
            }
        };
        (0..run.population).map(child).collect()
    }

    fn take_generation(&mut self, mut brood: Vec<Offspring>, run: &Context, records: &mut Records) {
        let is_initial = self.starts_now(run);
        let is_fresh = if is_initial { !self.bands.0.is_empty() } else { !self.fresh.0.is_empty() };
        if is_initial && is_fresh {
            self.end_start(run);
        }
        let Self { bands, fresh, progress, linear, .. } = self;
        if is_initial {
            progress.restart();
            fresh.0.clear();
        } else {
            let logs = brood
                .iter_mut()
                .map(|it| (&mut it.member.individual.ancestor, it.trial.as_slice()));
            // Training alone nearly always gains a little, which says nothing of a mutation's step size.
            progress.log(logs.collect(), |trial| (trial.gain - 1.0).max(0.0), run, records);
        }
        for child in brood {
            if is_fresh {
                fresh.offer(child.member.clone());
            }
            if child.member.is_linear()
                && linear.as_ref().is_none_or(|it| child.member.score() > it.score())
            {
                *linear = Some(child.member.clone());
            }
            bands.offer(child.member);
        }
        let Fit { redundancy, own_redundancy, .. } = bands.leader().fit;
        if !(0.7..1.4).contains(&(own_redundancy / redundancy)) {
            let mut leader = self.breeding().leader().clone();
            let before = leader.score();
            let all = self
                .bands
                .0
                .iter_mut()
                .chain(&mut self.fresh.0)
                .chain(&mut self.linear)
                .chain([&mut leader]);
            all.for_each(|it| it.rescore(own_redundancy));
            self.progress.shift(leader.score() - before);
        }
        let leader = self.fresh.or(&self.bands).leader();
        let (score, edges, work) = (leader.score(), leader.edges(), run.cost.work);
        tracing::trace!(score, edges, one_percent = leader.fit.one_percent, work, "generation");
        self.progress.note(
            &leader.individual,
            leader.fit.least_gain(100.0 * self.settings.training.least_gain),
        );
        if is_fresh && self.has_stalled(run) && !self.starts_now(run) {
            // The best of all starts go on together.
            self.end_start(run);
            self.fresh.0.clear();
            self.progress.milestone = (self.bands.leader().score(), self.progress.age);
        }
        let bands = &self.bands;
        records.add_generation(census(bands.individuals(), run));
    }
}

fn builds_ensembles(run: &Context) -> bool {
    run.operators.iter().any(|it| it.is_final())
}

fn merges(run: &Context) -> bool {
    run.operators.contains(&Operator::Merge)
}

impl Strategy for GuidedSearch {
    /// The networks stay here, since they need a task's derivatives and no caller can score them.
    fn ask(&mut self, round: Round, run: &Context, _: &mut Batch) -> Result<(), Error> {
        self.brood = if round == Round::Polish {
            // The winner goes first, in case there is no time for all.
            let front = self.front_to_winner(run).into_iter().rev().chain(self.other_leaders());
            front.map(|it| Offspring::of(it, Plan::Refit)).collect()
        } else if self.starts_now(run) {
            let mut brood = self.initial(run)?;
            let redundancy = self.bands.0.first().map_or(1.0, |it| it.fit.redundancy);
            brood.iter_mut().for_each(|it| it.member.fit.redundancy = redundancy);
            brood
        } else {
            self.children(run)
        };
        Ok(())
    }

    fn evaluate(&mut self, run: &Context, _: &mut Batch, task: &dyn Task) -> Result<(), Error> {
        let is_initial = self.brood.iter().all(Offspring::is_initial);
        let is_last = self.brood.iter().all(Offspring::is_refit) && builds_ensembles(run);
        let leaders =
            is_last.then(|| [self.bands.leader()].into_iter().chain(self.other_leaders()).cloned());
        let leaders = Vec::from_iter(leaders.into_iter().flatten());
        let Self { settings, bands, fresh, progress, brood, built, .. } = self;
        let bands = if is_initial { &Bands::default() } else { fresh.or(bands) };
        let mutator =
            (!bands.0.is_empty()).then(|| progress.mutator(bands.individuals(), VARIATION, run));
        let (stalled_for, may_share) = (progress.stalled_for(), run.workers.are_several());
        let nursery = Nursery { settings, bands, mutator, stalled_for, run, task, may_share };
        if bands.0.is_empty() {
            settings
                .check_room(run.code.footprint.as_ref(), &direct(run.spec.inputs, false, run)?)?;
            let node_cost;
            (node_cost, brood[0].cost) = nursery.node_cost(direct(0, false, run)?)?;
            brood.iter_mut().for_each(|it| it.member.fit.node_cost = node_cost);
        }
        run.workers
            .each(brood, |slot, it| nursery.raise(it, &mut run.stream(Purpose::Mutation, slot)))?;
        let others = brood.split_off(brood.len() - leaders.len().saturating_sub(1));
        let refits = brood.iter().take(1).chain(&others).map(|it| &it.member.individual.network);
        *built = nursery.ensembles(&Vec::from_iter(leaders.iter().zip(refits)))?;
        others.iter().for_each(|it| built.1.add(it.cost));
        Ok(())
    }

    fn tell(
        &mut self,
        round: Round,
        run: &Context,
        _: &mut Batch,
        records: &mut Records,
    ) -> Result<Cost, Error> {
        let brood = mem::take(&mut self.brood);
        let (ensembles, more) = mem::take(&mut self.built);
        let cost = brood.iter().map(|it| it.cost).chain([more]).sum();
        if round == Round::Polish {
            let mut ancestor = self.bands.leader().individual.ancestor;
            for (mut ensemble, trial) in ensembles {
                records.tallies.record(self.progress.age, &trial, 1);
                records.lineage.extend(&mut ancestor, &trial, run.generation);
                ensemble.individual.ancestor = ancestor;
                self.ensembles
                    .retain(|it| it.individual.size.edges < ensemble.individual.size.edges);
                self.ensembles.push(ensemble);
            }
            let front = brood.into_iter().rev().map(|it| it.member.individual);
            self.refitted = Some((front.collect(), cost));
            return Ok(Cost::default());
        }
        self.take_generation(brood, run, records);
        Ok(cost)
    }

    fn due(&self, at_limit: bool, _: &Context) -> Option<Round> {
        (at_limit && self.refitted.is_none()).then_some(Round::Polish)
    }

    fn progress(&self) -> &Progress {
        &self.progress
    }

    fn least_patience(&self) -> u64 {
        (PATIENCE_OF_AGE * self.progress.age as f64) as u64
    }

    fn winner(&self) -> Option<(&Individual, Option<f64>)> {
        if let Some(last) = self.ensembles.last() {
            return Some((&last.individual, last.validation));
        }
        let Some((refitted, _)) = &self.refitted else {
            let leader = self.bands.leader();
            return Some((&leader.individual, leader.fit.validation));
        };
        let (winner, before) = refitted.iter().zip(self.bands.front()).next_back()?;
        Some((winner, before.fit.validation))
    }

    fn has_solution(&self, run: &Context) -> bool {
        run.solves(self.bands.leader().individual.score)
    }

    fn report(&self, winner: &Individual, run: &Context, outcome: &mut Outcome) {
        // A refit on all rows may leave a training loss just past the target that ended the search.
        outcome.solved = run.solves(winner.score) || self.has_solution(run);
        outcome.linear = self.linear.as_ref().map(|it| it.individual.network.clone());
        let length = self.refitted.as_ref().map_or(usize::MAX, |it| it.0.len());
        for (index, before) in self.bands.front().into_iter().take(length).enumerate() {
            let refitted = self.refitted.as_ref().and_then(|(front, _)| front.get(index));
            let now = refitted.unwrap_or(&before.individual);
            outcome.front.push(FrontMember {
                network: now.network.clone(),
                before_refit: before.individual.network.clone(),
                fitness: now.score.fitness,
                penalised_score: before.score(),
                validation: before.fit.validation,
            });
        }
        for Ensemble { individual, before_refit, validation } in &self.ensembles {
            outcome.front.retain(|it| it.network.edges().len() < individual.size.edges);
            outcome.front.push(FrontMember {
                network: individual.network.clone(),
                before_refit: before_refit.clone(),
                fitness: individual.score.fitness,
                penalised_score: individual.penalised_score,
                validation: *validation,
            });
        }
    }

    fn final_cost(&self) -> Option<Cost> {
        self.refitted.as_ref().map(|&(_, cost)| cost)
    }

    fn reopen(&mut self, _: bool) {
        (self.refitted, self.ensembles) = Default::default();
    }

    fn witnesses(&self, run: &Context) -> Vec<(&Individual, u64)> {
        self.bands.individuals().map(|it| (it, run.task_seed(0))).collect()
    }

    fn individuals(&mut self) -> Vec<&mut Individual> {
        let refitted = self.refitted.iter_mut().flat_map(|(front, _)| front);
        self.bands
            .0
            .iter_mut()
            .chain(&mut self.fresh.0)
            .chain(&mut self.leaders)
            .chain(&mut self.linear)
            .map(|it| &mut it.individual)
            .chain(refitted)
            .chain(self.ensembles.iter_mut().map(|it| &mut it.individual))
            .collect()
    }

    fn is_sound(&self, _: &Spec, has_begun: bool) -> bool {
        self.bands.0.is_empty() != has_begun
    }

    fn is_noisy(&self) -> bool {
        false
    }
}
