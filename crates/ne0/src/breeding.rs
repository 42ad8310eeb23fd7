//! The paper's Algorithm 1: found a population, then select and mutate, scoring each mutation.

use ann_graph::{Network, Score, WeightMutation};

use crate::{
    Config, Error, Penalty, State,
    founders::founder,
    individual::Individual,
    judge::Judge,
    learning::Policy,
    operators::Mutation,
    random::{self, MutationCount, Purpose, Stream},
    records::{Cost, Trial},
    selection::select,
    workers::Workers,
};

/// A member of the next generation, and how it came about.
pub(crate) struct Child {
    pub(crate) individual: Individual,
    pub(crate) trials: Vec<Trial>,
    pub(crate) cost: Cost,
}

/// Everything that making one generation reads. It changes nothing but the children.
pub(crate) struct Breeding<'a> {
    pub(crate) config: &'a Config,
    pub(crate) state: &'a State,
    pub(crate) policy: &'a Policy,
    pub(crate) penalty: Penalty,
    pub(crate) formula: Option<&'a dyn WeightMutation>,
    pub(crate) judge: &'a Judge<'a>,
}

impl Breeding<'_> {
    /// Lines 1 and 2: make the first networks, and score them.
    pub(crate) fn found(&self, children: &mut [Child], workers: &mut Workers) -> Result<(), Error> {
        workers.each(self.judge, children, |slot, child| {
            let network = match &self.state.start {
                Some(network) => network.clone(),
                None => self.founder(slot)?,
            };
            child.individual = Individual::unscored(network);
            self.evaluate(child)
        })
    }

    /// Lines 3 and 4: select by tournament, and mutate.
    pub(crate) fn breed(
        &self,
        children: &mut [Child],
        workers: &mut Workers,
    ) -> Result<Cost, Error> {
        let population = &self.state.population;
        let parents = select(population, self.config, &mut self.stream(Purpose::Selection, 0));
        let (rescored, cost) = self.rescore_if_noisy(&parents.of_slots, workers)?;
        let mutation_count = MutationCount::new(self.config.mutations, &self.state.spec);

        workers.each(self.judge, children, |slot, child| {
            let parent = parents.of_slots[slot];
            child.individual.inherit(&population[parent]);
            if let Some(&Some(score)) = rescored.get(parent) {
                child.individual.rate(score, self.state.spec.goal, self.penalty);
            }
            let mut rng = self.stream(Purpose::Mutation, slot);
            let mutations =
                if slot < parents.first_elite { mutation_count.draw(&mut rng) } else { 0 };
            (0..mutations).try_for_each(|_| self.mutate(child, &mut rng))
        })?;
        Ok(cost)
    }

    /// One mutation, scored unless it left the live network as it was.
    fn mutate(&self, child: &mut Child, rng: &mut Stream) -> Result<(), Error> {
        let individual = &mut child.individual;
        let (previous, fitness, merit) =
            (individual.last_operator, individual.score.fitness, individual.merit);
        let (index, step) = self.policy.choose(previous, rng);
        let operator = self.config.operators[index];
        let mutation = Mutation {
            network: &mut individual.network,
            rng,
            step,
            config: self.config,
            drift: &self.state.learner.drift,
            formula: self.formula,
        };
        if mutation.apply(operator).is_none() {
            return Ok(());
        }
        individual.last_operator = Some(index);
        let live = individual.evaluator.update(&individual.network);
        if !operator.moves_weights() {
            individual.measure(self.config.prune);
        }
        if live {
            self.evaluate(child)?;
        } else {
            individual.rate(individual.score, self.state.spec.goal, self.penalty);
        }
        let finite_or_zero = |x: f64| if x.is_finite() { x } else { 0.0 };
        let change = finite_or_zero(child.individual.score.fitness - fitness);
        let gain = finite_or_zero(child.individual.merit - merit);
        child.trials.push(Trial {
            operator: index,
            previous,
            step,
            live,
            change,
            gain,
            merit: child.individual.merit,
        });
        Ok(())
    }

    fn evaluate(&self, child: &mut Child) -> Result<(), Error> {
        let Individual { network, evaluator, .. } = &mut child.individual;
        let score = self.judge.score(network, evaluator, self.task_seed())?;
        child.cost.count(score);
        child.individual.rate(score, self.state.spec.goal, self.penalty);
        Ok(())
    }

    /// On a noisy task each generation has a new seed. Parents are scored on it again, so that no
    /// lucky score lasts and a gain compares like with like.
    fn rescore_if_noisy(
        &self,
        parents: &[usize],
        workers: &mut Workers,
    ) -> Result<(Vec<Option<Score>>, Cost), Error> {
        let population = &self.state.population;
        let (mut scores, mut cost) = (Vec::new(), Cost::default());
        if self.state.spec.noisy {
            scores.resize(population.len(), None);
            parents.iter().for_each(|&parent| scores[parent] = Some(population[parent].score));
            workers.each(self.judge, &mut scores, |index, score| {
                if let (Some(score), Individual { network, evaluator, .. }) =
                    (score, &population[index])
                {
                    *score = self.judge.score(network, &mut evaluator.clone(), self.task_seed())?;
                }
                Ok(())
            })?;
            scores.iter().flatten().for_each(|&score| cost.count(score));
        }
        Ok((scores, cost))
    }

    /// A prior that knows this shape of task guides half the founders. The rest start blind.
    fn founder(&self, slot: usize) -> Result<Network, Error> {
        let mut rng = self.stream(Purpose::Founding, slot);
        let mut network = founder(&self.state.spec, self.config, &mut rng)?;
        if let Some(prior) = self.state.prior(self.config).filter(|_| slot.is_multiple_of(2)) {
            prior.guide(&mut network, &mut rng);
        }
        Ok(network)
    }

    fn stream(&self, purpose: Purpose, slot: usize) -> Stream {
        random::stream(self.state.seed, purpose, self.state.generations, slot)
    }

    fn task_seed(&self) -> u64 {
        let generation = if self.state.spec.noisy { self.state.generations } else { 0 };
        random::seed_for(self.state.seed, Purpose::Training, generation, 0)
    }
}
