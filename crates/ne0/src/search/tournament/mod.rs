//! The search by tournaments. `algorithm` has the paper's steps, and this file plays them in turn.

mod additions;
mod algorithm;
mod initial;
mod settings;

use std::collections::BTreeSet;

use ann_graph::Spec;
use serde::{Deserialize, Serialize};

pub use self::settings::{Founders, Mutations, Noise, Penalty, Tournament};
use super::{Progress, Round, Strategy, progress::census};
use crate::{
    Error, Outcome,
    batch::{Batch, Job},
    context::Context,
    individual::{Individual, leader},
    judge::{Challenger, Judge, has_room},
    random::Purpose,
    records::{Cost, Records, Trial},
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct TournamentSearch {
    #[serde(skip)]
    pub(crate) settings: Tournament,
    pub(crate) population: Vec<Individual>,
    pub(crate) progress: Progress,
    pub(crate) judge: Judge,
}

impl TournamentSearch {
    pub(crate) fn new(progress: Progress, judge: Judge) -> Self {
        Self { settings: Tournament::default(), population: Vec::new(), progress, judge }
    }

    /// The settings in force, and whether the next generation is an initial population.
    fn plan(&self, run: &Context) -> (Tournament, bool) {
        let has_found_noise = run.is_noisy && !run.spec.noisy;
        let settings =
            if has_found_noise { self.settings.for_noise(run.population) } else { self.settings };
        (settings, self.population.is_empty() || settings.has_stalled(&self.progress))
    }

    fn breed(&self, run: &Context, batch: &mut Batch) -> Result<(), Error> {
        let (Self { population, progress, .. }, (settings, is_initial)) = (self, self.plan(run));
        if is_initial {
            return settings.initialise(progress.prior(true, run), run, batch);
        }
        let (parents, elites) =
            settings.parents_and_elites(population, &mut run.stream(Purpose::Selection, 0));
        let policy = progress.policy(settings.variation(), run);
        let mutator = progress.mutator(population.iter(), settings.variation(), run);
        let (any, seed) = (&population[0].network, run.task_seed(run.generation));
        let children = batch.add(parents.len(), any);
        settings.mutate(children, (population, &parents), (&policy, &mutator), run)?;

        // Elites come last, so that a child which ties with one takes its place, and the population
        // can drift across a plateau.
        elites.iter().for_each(|&elite| batch.add(1, any)[0].inherit(population, elite, seed));
        // Under noise each parent meets the children's seed, so that a gain compares like with like.
        if run.is_noisy {
            for parent in BTreeSet::from_iter(parents.into_iter().chain(elites)) {
                let job = &mut batch.add(1, any)[0];
                job.rescore(&population[parent], seed);
                job.parent = parent;
            }
        }
        Ok(())
    }

    fn take_generation(&mut self, jobs: &mut [Job], run: &Context, records: &mut Records) {
        let (settings, is_initial) = self.plan(run);
        let Self { population, progress, judge, .. } = self;
        let (children, parents) = jobs.split_at_mut(run.population);
        if is_initial {
            children.iter_mut().for_each(|it| it.individual.rate(it.score(), run.spec.goal));
            *population = children.iter().map(|child| child.individual.clone()).collect();
            progress.restart();
        } else {
            parents.iter().for_each(|job| population[job.parent].score = job.score());
            children.iter_mut().for_each(|child| algorithm::evaluate(child, population, run));
            // Credit is for passing the population's record, since a weak parent is easy to improve
            // on. A noisy record may be luck, and then only the gain over the parent is known.
            let record = if run.is_noisy { f64::NEG_INFINITY } else { progress.record };
            let advance = |trial: &Trial| trial.gain.min(trial.reached - record).max(0.0);
            let logs = children.iter_mut().map(|it| (&mut it.individual.ancestor, &it.trials[..]));
            progress.log(logs.collect(), advance, run, records);
            algorithm::replace(population, children);
        }
        population.iter_mut().for_each(|individual| settings.penalty.charge(individual));
        records.add_generation(census(population.iter(), run));

        let leader = &population[leader(&*population)];
        judge.consider(leader, progress.note(leader, progress.least_gain(settings.restart)), run);
        // The first comparison is always held, since until then the incumbent has only one score.
        let is_due = run.generation.is_multiple_of(settings.noise.duel_every);
        if run.is_noisy && is_due && (run.generation == 0 || has_room(run)) {
            judge.demand_comparison();
        }
    }
}

fn challenger(population: &[Individual]) -> Challenger<'_> {
    Challenger { leader: &population[leader(population)], is_ahead: false }
}

impl Strategy for TournamentSearch {
    fn ask(&mut self, round: Round, run: &Context, batch: &mut Batch) -> Result<(), Error> {
        let Round::Judge(check) = round else { return self.breed(run, batch) };
        self.judge.ask(check, challenger(&self.population), run, batch);
        Ok(())
    }

    fn tell(
        &mut self,
        round: Round,
        run: &Context,
        batch: &mut Batch,
        records: &mut Records,
    ) -> Result<Cost, Error> {
        if let Round::Judge(check) = round {
            return Ok(self.judge.tell(check, challenger(&self.population), run, batch));
        }
        self.take_generation(batch.jobs_mut(), run, records);
        Ok(batch.cost())
    }

    fn due(&self, at_limit: bool, run: &Context) -> Option<Round> {
        self.judge.next(at_limit, challenger(&self.population).leader, run).map(Round::Judge)
    }

    fn progress(&self) -> &Progress {
        &self.progress
    }

    fn winner(&self) -> Option<(&Individual, Option<f64>)> {
        self.judge.winner(challenger(&self.population))
    }

    fn has_solution(&self, run: &Context) -> bool {
        self.judge.has_solution(run)
    }

    fn report(&self, winner: &Individual, run: &Context, outcome: &mut Outcome) {
        self.judge.report(winner, run, outcome);
    }

    fn final_cost(&self) -> Option<Cost> {
        self.judge.conclusion.as_ref().map(|it| it.cost)
    }

    fn reopen(&mut self, has_changed: bool) {
        self.judge.reopen(has_changed);
    }

    fn witnesses(&self, run: &Context) -> Vec<(&Individual, u64)> {
        let members = self.population.iter().map(|it| (it, run.task_seed(run.generation - 1)));
        self.judge.witness(run).into_iter().chain(members).collect()
    }

    fn individuals(&mut self) -> Vec<&mut Individual> {
        self.population.iter_mut().chain(self.judge.individuals()).collect()
    }

    fn is_sound(&self, _: &Spec, has_begun: bool) -> bool {
        self.population.is_empty() != has_begun
    }

    fn is_noisy(&self) -> bool {
        self.judge.is_noisy()
    }
}
