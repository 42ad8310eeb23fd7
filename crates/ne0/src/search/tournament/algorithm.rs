//! Algorithm 1 of Tsoy (2012): initialise a population, and then select, mutate and evaluate.

use std::mem;

use rand::RngExt;

use super::{Mutations, Tournament};
use crate::{
    Error, Prior,
    batch::{Batch, Job},
    context::Context,
    individual::{Individual, finite_or_zero},
    learning::Policy,
    operators::Mutator,
    random::{Binomial, Purpose, Stream},
    records::Trial,
};

impl Tournament {
    /// Lines 1 and 2: the initial population, each of which needs a score.
    pub(super) fn initialise(
        &self,
        prior: Option<&Prior>,
        run: &Context,
        batch: &mut Batch,
    ) -> Result<(), Error> {
        let network = |slot| self.initial_network(slot, prior, run);
        run.workers.each(batch.add(run.population, &network(0)?), |slot, job| {
            job.initialise(network(slot)?, run.task_seed(run.generation));
            Ok(())
        })
    }

    /// Line 3: the index of the best of a few individuals that are drawn at random.
    pub(super) fn select(&self, population: &[Individual], rng: &mut Stream) -> usize {
        let entrants = (0..self.tournament).map(|_| rng.random_range(0..population.len()));
        let score = |index: usize| population[index].penalised_score;
        entrants
            .reduce(|best, next| if score(next) > score(best) { next } else { best })
            .unwrap_or(0)
    }

    /// Line 4: each child gets some mutations, and needs a score after each that is not silent.
    pub(super) fn mutate(
        &self,
        children: &mut [Job],
        (population, parents): (&[Individual], &[usize]),
        (policy, mutator): (&Policy, &Mutator),
        run: &Context,
    ) -> Result<(), Error> {
        let (count, seed) = (self.mutation_count(run), run.task_seed(run.generation));
        run.workers.each(children, |slot, child| {
            let rng = &mut run.stream(Purpose::Mutation, slot);
            child.inherit(population, parents[slot], seed);
            for _ in 0..count(rng) {
                let previous = child.individual.last_operator;
                let (operator, mut step) = policy.choose(previous, rng);
                let chosen = run.operators[operator];
                let Some(live) = child.mutate(|it| mutator.apply(chosen, it, &mut step, rng))?
                else {
                    continue;
                };
                if !chosen.moves_weights() {
                    child.update_sizes(self.prune);
                }
                child.individual.last_operator = Some(operator);
                child.trials.push(Trial { operator, previous, step, live, ..Trial::default() });
            }
            Ok(())
        })
    }

    fn mutation_count(&self, run: &Context) -> impl Fn(&mut Stream) -> usize + use<> {
        let (draws, more) = match self.mutations {
            Mutations::Draws { probability } => {
                (Some(Binomial::new(run.spec.inputs * run.spec.outputs, probability)), 0.0)
            }
            Mutations::Chain { more } => (None, more),
        };
        move |rng| match &draws {
            Some(draws) => draws.draw(rng),
            None => 1 + (0..).take_while(|_| rng.random_bool(more)).count(),
        }
    }
}

/// Takes a child from its parent's score through those of its mutations, noting what each changed.
pub(super) fn evaluate(child: &mut Job, population: &[Individual], run: &Context) {
    let (mut score, mut answers) = (population[child.parent].score, child.answers.iter());
    for trial in &mut child.trials {
        let before = score.fitness;
        if let Some(answer) = trial.live.then(|| answers.next()).flatten() {
            (score, trial.cost) = (answer.score, answer.cost());
        }
        trial.change = finite_or_zero(score.fitness - before);
        trial.reached = run.oriented(score.fitness);
        trial.gain = finite_or_zero(trial.reached - run.oriented(before));
    }
    child.individual.rate(score, run.spec.goal);
}

/// The children become the population.
pub(super) fn replace(population: &mut [Individual], children: &mut [Job]) {
    population.iter_mut().zip(children).for_each(|(old, new)| mem::swap(old, &mut new.individual));
}
