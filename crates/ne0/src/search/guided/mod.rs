//! The guided search: evolution chooses the structure, and derivatives choose the weights.
//!
//! The population is the best network in each band of sizes. A child gets one change of structure
//! and some steps of training, which it keeps, and then competes with the holder of its band.

mod bands;
mod child;
mod delay;
mod filters;
mod grow;
mod limits;
mod offspring;
mod prune;
mod settings;
mod states;
mod wire;

use std::mem;

use ann_graph::{Network, Spec, Task};
use serde::{Deserialize, Serialize};

pub(crate) use self::bands::Bands;
#[cfg(feature = "migrate")]
pub(crate) use self::bands::Member;
use self::offspring::{Nursery, Offspring, Plan};
pub use self::settings::{Filters, Guided, Training};
use super::{Progress, Round, Strategy, initial::direct, progress::census};
use crate::{
    Error, FrontMember, Operator, Outcome,
    batch::Batch,
    context::Context,
    individual::Individual,
    operators::Variation,
    random::Purpose,
    records::{Cost, Records},
    training::Fit,
};

/// For any random operators that are added. Inputs are standardised, so weights are small.
const VARIATION: Variation = Variation { weight_range: 0.8, step: 0.8, ..Variation::USUAL };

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
    /// The round that has been asked for.
    #[serde(skip)]
    brood: Vec<Offspring>,
}

impl GuidedSearch {
    pub(crate) fn new(progress: Progress) -> Self {
        let (settings, bands, fresh, refitted, brood) = Default::default();
        Self { settings, bands, fresh, progress, refitted, brood }
    }

    fn breeding(&self) -> &Bands {
        self.fresh.or(&self.bands)
    }

    /// Whether the population that is breeding has had its time, which is half of what ends the run.
    fn has_stalled(&self, run: &Context) -> bool {
        run.stop.stall.is_some_and(|stall| self.progress.stalled_for() >= stall.div_ceil(2))
    }

    /// Whether the next generation is an initial population.
    fn starts_now(&self, run: &Context) -> bool {
        self.bands.0.is_empty()
            || (self.has_stalled(run) && self.progress.starts <= self.settings.restarts)
    }

    /// No edges at all, so that the front has a member within any limit; the constant model; the
    /// linear model; and the user's network.
    fn initial(run: &Context) -> Result<Vec<Offspring>, Error> {
        let Context { spec, space, .. } = run;
        let empty = Network::new(spec.inputs, spec.outputs, space.output_activation)?;
        let networks = [empty, direct(spec.inputs, false, run)?, direct(0, false, run)?];
        let orders = ORDERS
            .into_iter()
            .filter(|_| spec.memory && run.index_of(Operator::AddState).is_some());
        let dynamic =
            Vec::from_iter(orders.map(|states| Offspring::initial(networks[1].clone(), states)));
        let given =
            networks.into_iter().chain(run.start.cloned()).map(|it| Offspring::initial(it, 0));
        Ok(given.chain(dynamic).collect())
    }

    fn children(&self, run: &Context) -> Vec<Offspring> {
        let policy = self.progress.policy(false, VARIATION, run);
        // A large linear model takes several generations to train, and has to be a contender.
        let bands = self.breeding();
        let unfinished = bands.0.iter().rfind(|it| it.is_linear() && !it.fit.converged);
        let unfinished = unfinished.zip(run.index_of(Operator::Train));
        let child = |slot| match unfinished.filter(|_| slot == 0 && run.generation % 2 == 1) {
            Some((linear, train)) => Offspring::of(linear, Plan::Mutate(train, 1.0)),
            None => {
                let rng = &mut run.stream(Purpose::Selection, slot);
                let parent = bands.choose_parent(rng);
                let (operator, step) = policy.choose(parent.individual.last_operator, rng);
                Offspring::of(parent, Plan::Mutate(operator, step))
            }
        };
        (0..run.population).map(child).collect()
    }

    fn take_generation(&mut self, mut brood: Vec<Offspring>, run: &Context, records: &mut Records) {
        let is_initial = self.starts_now(run);
        let odds = self.progress.policy(is_initial, VARIATION, run).learned();
        let is_fresh = if is_initial { !self.bands.0.is_empty() } else { !self.fresh.0.is_empty() };
        let Self { bands, fresh, progress, .. } = self;
        if is_initial {
            progress.restart();
            fresh.0.clear();
        } else {
            let logs = brood
                .iter_mut()
                .map(|it| (&mut it.member.individual.ancestor, it.trial.as_slice()));
            // Training alone nearly always gains a little, which should earn it nothing.
            progress.log(logs.collect(), |trial| (trial.gain - 1.0).max(0.0), run, records);
        }
        for child in brood {
            if is_fresh {
                fresh.offer(child.member.clone());
            }
            bands.offer(child.member);
        }
        let Fit { redundancy, own_redundancy, .. } = bands.leader().fit;
        if !(0.7..1.4).contains(&(own_redundancy / redundancy)) {
            let mut leader = self.breeding().leader().clone();
            let before = leader.score();
            let all = self.bands.0.iter_mut().chain(&mut self.fresh.0).chain([&mut leader]);
            all.for_each(|it| it.rescore(own_redundancy));
            self.progress.shift(leader.score() - before);
        }
        let leader = self.fresh.or(&self.bands).leader();
        self.progress.note(&leader.individual, leader.fit.least_gain());
        if is_fresh && self.has_stalled(run) && !self.starts_now(run) {
            // The best of all starts go on together.
            self.fresh.0.clear();
            self.progress.milestone = (self.bands.leader().score(), self.progress.age);
        }
        let bands = &self.bands;
        records.add_generation(census(bands.individuals(), odds, run));
    }
}

impl Strategy for GuidedSearch {
    /// The networks stay here, since they need a task's derivatives and no caller can score them.
    fn ask(&mut self, round: Round, run: &Context, _: &mut Batch) -> Result<(), Error> {
        self.brood = if round == Round::Polish {
            // The winner goes first, in case there is no time for all.
            self.bands.front().into_iter().rev().map(|it| Offspring::of(it, Plan::Refit)).collect()
        } else if self.starts_now(run) {
            let mut brood = Self::initial(run)?;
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
        let Self { settings, bands, fresh, progress, brood, .. } = self;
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
            .each(brood, |slot, it| nursery.raise(it, &mut run.stream(Purpose::Mutation, slot)))
    }

    fn tell(
        &mut self,
        round: Round,
        run: &Context,
        _: &mut Batch,
        records: &mut Records,
    ) -> Result<Cost, Error> {
        let brood = mem::take(&mut self.brood);
        let cost = brood.iter().map(|it| it.cost).sum();
        if round == Round::Polish {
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

    fn winner(&self) -> Option<(&Individual, Option<f64>)> {
        let leader = self.bands.leader();
        let refitted = self.refitted.as_ref().and_then(|(front, _)| front.last());
        Some((refitted.unwrap_or(&leader.individual), leader.fit.validation))
    }

    fn has_solution(&self, run: &Context) -> bool {
        run.solves(self.bands.leader().individual.score)
    }

    fn report(&self, winner: &Individual, run: &Context, outcome: &mut Outcome) {
        // A refit on all rows may leave a training loss just past the target that ended the search.
        outcome.solved = run.solves(winner.score) || self.has_solution(run);
        for (index, before) in self.bands.front().into_iter().enumerate() {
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
    }

    fn final_cost(&self) -> Option<Cost> {
        self.refitted.as_ref().map(|&(_, cost)| cost)
    }

    fn reopen(&mut self, _: bool) {
        self.refitted = None;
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
            .map(|it| &mut it.individual)
            .chain(refitted)
            .collect()
    }

    fn is_sound(&self, _: &Spec, has_begun: bool) -> bool {
        self.bands.0.is_empty() != has_begun
    }

    fn is_noisy(&self) -> bool {
        false
    }
}
