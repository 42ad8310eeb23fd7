//! The paper's Algorithm 1: found a population, then select and mutate, scoring each mutation.

use ann_graph::{Network, Score, WeightMutation};
use rand::RngExt;

use crate::{
    Config, Error, Mutations, State,
    individual::{Individual, leader},
    judge::Judge,
    learning::Policy,
    operators::Mutation,
    random::{self, Purpose, Stream},
    records::{Cost, Trial},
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
    pub(crate) formula: Option<&'a dyn WeightMutation>,
    pub(crate) judge: &'a Judge<'a>,
}

impl Breeding<'_> {
    /// Lines 1 and 2: networks without hidden nodes, with all inputs connected to all outputs.
    pub(crate) fn found(&self, children: &mut [Child], workers: &mut Workers) -> Result<(), Error> {
        workers.each(self.judge, children, |slot, child| {
            let network = match &self.state.start {
                Some(network) => network.clone(),
                None => self.fully_connected(&mut self.stream(Purpose::Founding, slot))?,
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
        let elite = (self.config.elitism && population.len() > 1).then(|| population.len() - 1);
        let mut rng = self.stream(Purpose::Selection, 0);
        let parents: Vec<usize> =
            (0..population.len())
                .map(|slot| {
                    if Some(slot) == elite { leader(population) } else { self.tournament(&mut rng) }
                })
                .collect();
        let (rescored, cost) = self.rescore_if_noisy(&parents, workers)?;

        workers.each(self.judge, children, |slot, child| {
            child.individual.inherit(&population[parents[slot]]);
            if let Some(&Some(score)) = rescored.get(parents[slot]) {
                child.individual.rate(score, self.state.spec.goal, self.config.penalty);
            }
            let mut rng = self.stream(Purpose::Mutation, slot);
            let mutations = if Some(slot) == elite { 0 } else { self.mutation_count(&mut rng) };
            (0..mutations).try_for_each(|_| self.mutate(child, &mut rng))
        })?;
        Ok(cost)
    }

    fn tournament(&self, rng: &mut Stream) -> usize {
        let population = &self.state.population;
        let entrants = (0..self.config.tournament).map(|_| rng.random_range(0..population.len()));
        let better =
            |a: usize, b: usize| if population[b].merit > population[a].merit { b } else { a };
        entrants.reduce(better).unwrap_or(0)
    }

    fn mutation_count(&self, rng: &mut Stream) -> usize {
        let spec = &self.state.spec;
        match self.config.mutations {
            Mutations::Draws { probability } => {
                random::binomial(rng, spec.inputs * spec.outputs, probability)
            }
            Mutations::Chain { more } => 1 + (0..).take_while(|_| rng.random_bool(more)).count(),
        }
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
            individual.size = individual.network.size();
            individual.live_size = individual.evaluator.size();
            if self.config.elitism && 1.0_f64 > 0. && individual.size != individual.live_size {
                individual.network = individual.network.pruned();
                individual.size = individual.live_size;
            }
        }
        if live {
            self.evaluate(child)?;
        } else {
            individual.rate(individual.score, self.state.spec.goal, self.config.penalty);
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
        child.individual.rate(score, self.state.spec.goal, self.config.penalty);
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

    fn fully_connected(&self, rng: &mut Stream) -> Result<Network, Error> {
        let spec = &self.state.spec;
        let mut network = Network::new(spec.inputs, spec.outputs, self.config.output_activation)?;
        for output in 0..spec.outputs {
            let to = network.output(output);
            for input in 0..spec.inputs {
                network.add_edge(
                    network.input(input),
                    to,
                    self.config.weight_range * random::signed(rng),
                )?;
            }
            if self.config.self_loops {
                network.add_edge(to, to, self.config.weight_range * random::signed(rng))?;
            }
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
