//! All that a run has come to, and how a finished generation is added to it.

use std::mem;

use ann_graph::{Evaluator, Network, Size, Spec};
use serde::{Deserialize, Serialize};

use crate::{
    Choice, Config, Error, Generation, LogEntry, Operator, Penalty, Prior, StopReason, Tallies,
    Tally,
    breeding::Child,
    champion::Champion,
    individual::{Individual, leader},
    learning::Learner,
    records::{Cost, History, Lineage, Trial},
};

/// A run between two generations. With its [`Config`], it is all that
/// [`Evolution::resume`](crate::Evolution::resume) needs.
///
/// It holds NaN and infinities, so store it in a binary format and not in JSON.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    pub(crate) spec: Spec,
    pub(crate) seed: u64,
    /// A network that all founders copy.
    pub(crate) start: Option<Network>,
    /// Generations made, the first founders included.
    pub(crate) generations: u64,
    pub(crate) cost: Cost,
    /// Generations in a row that needed no evaluation.
    pub(crate) idle: u64,
    pub(crate) population: Vec<Individual>,
    pub(crate) attempt: Attempt,
    /// How often a population has been founded.
    pub(crate) populations: u64,
    pub(crate) champion: Option<Champion>,
    pub(crate) duel_due: bool,
    /// On a noisy task, the winner with its score on fresh seeds, and what finding them cost. It
    /// is kept apart, so that a run whose budget is raised goes on as if it had never stopped.
    pub(crate) verdict: Option<(Champion, Cost, StopReason)>,
    pub(crate) learner: Learner,
    pub(crate) lineage: Lineage,
    pub(crate) tallies: Tallies,
    pub(crate) history: History,
}

/// The progress of the population since it was founded.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Attempt {
    /// Generations since the founders.
    pub(crate) age: u64,
    /// The highest merit.
    pub(crate) record: f64,
    /// The merit and age at the last gain that was large enough to put off a restart.
    milestone: (f64, u64),
}

impl Attempt {
    const NEW: Self = Self { age: 0, record: f64::NEG_INFINITY, milestone: (f64::NEG_INFINITY, 0) };

    /// Generations since the last gain that counts.
    pub(crate) fn stalled_for(&self) -> u64 {
        self.age.saturating_sub(self.milestone.1)
    }
}

impl State {
    pub(crate) fn new(spec: Spec, config: &Config, seed: u64) -> Self {
        Self {
            spec,
            seed,
            start: None,
            generations: 0,
            cost: Cost::default(),
            idle: 0,
            population: Vec::new(),
            attempt: Attempt::NEW,
            populations: 0,
            champion: None,
            duel_due: false,
            verdict: None,
            learner: Learner::new(config.operators.len()),
            lineage: Lineage::default(),
            tallies: Tallies::new(&config.operators),
            history: History::default(),
        }
    }

    /// What the task declared.
    pub fn spec(&self) -> Spec {
        self.spec
    }

    /// The run's seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The figures of the last generation, if there has been one.
    pub fn latest(&self) -> Option<&Generation> {
        self.history.all().last()
    }

    /// Whether the next generation is one of founders.
    pub(crate) fn needs_founders(&self, config: &Config) -> bool {
        // Early restarts are cheap, and later populations get the time that a hard task needs.
        let nth = self.populations as f64;
        let patience = (config.restart.patience as f64 * nth * nth.sqrt()) as u64;
        self.population.is_empty() || (patience > 0 && self.attempt.stalled_for() >= patience)
    }

    /// The prior for the next generation. Every other population goes without, in case it is wrong.
    pub(crate) fn prior<'a>(&self, config: &'a Config) -> Option<&'a Prior> {
        let Choice::Learned { prior, .. } = &config.choice else { return None };
        prior.as_ref().filter(|_| self.restarts_by_next_generation(config).is_multiple_of(2))
    }

    fn restarts_by_next_generation(&self, config: &Config) -> u64 {
        (self.populations + u64::from(self.needs_founders(config))).saturating_sub(1)
    }

    /// The penalty for the next generation. Each restart eases it, and validation then chooses
    /// between the simpler and the richer networks.
    pub(crate) fn penalty(&self, config: &Config) -> Penalty {
        let validated =
            self.champion.as_ref().is_some_and(|champion| champion.validation.is_some());
        let restarts = self.restarts_by_next_generation(config);
        let share =
            if validated { libm::pow(1.0 - config.penalty.relief, restarts as f64) } else { 1.0 };
        Penalty {
            edge: share * config.penalty.edge,
            weight: share * config.penalty.weight,
            ..config.penalty
        }
    }

    /// Makes the children the population. They are left holding the old one's buffers.
    pub(crate) fn accept(&mut self, children: &mut [Child], founders: bool, config: &Config) {
        if founders {
            self.populations += 1;
            self.attempt = Attempt::NEW;
            self.learner.restart();
            self.population = children.iter().map(|child| child.individual.clone()).collect();
        } else {
            self.log(children, &config.operators);
            self.attempt.age += 1;
            for (individual, child) in self.population.iter_mut().zip(children) {
                mem::swap(individual, &mut child.individual);
            }
        }
        let leader = &self.population[leader(&self.population)];
        if config.operators.contains(&Operator::Follow) {
            self.learner.drift.track(&leader.network);
        }
        let (mark, _) = self.attempt.milestone;
        if leader.merit > mark
            && (mark.is_infinite() || leader.merit - mark > config.restart.gain * mark.abs())
        {
            self.attempt.milestone = (leader.merit, self.attempt.age);
        }
        self.attempt.record = self.attempt.record.max(leader.merit);
    }

    /// Enters every mutation in the lineage and the tallies, and lets the learner see it.
    fn log(&mut self, children: &mut [Child], operators: &[Operator]) {
        // Credit is for passing the population's record; a weak parent is easy to improve on. Under
        // noise the record may be luck, and only the gain over the parent is known.
        let record = if self.spec.noisy { f64::NEG_INFINITY } else { self.attempt.record };
        let advance = |trial: &Trial| trial.gain.min(trial.merit - record).max(0.0);
        let total: f64 = children.iter().flat_map(|child| &child.trials).map(advance).sum();
        self.learner.fade();
        for Child { individual, trials, .. } in children {
            for trial in trials.iter() {
                let tally = Tally::of(
                    trial,
                    if total > 0.0 && total.is_finite() { advance(trial) / total } else { 0.0 },
                );
                self.tallies.record(self.attempt.age, trial, tally);
                self.learner.observe(trial.operator, tally);
                let (operator, generation) = (operators[trial.operator], self.generations);
                let entry =
                    LogEntry { operator, change: trial.change, generation, live: trial.live };
                self.lineage.extend(&mut individual.ancestor, entry);
            }
        }
    }

    /// Closes the generation with its figures.
    pub(crate) fn conclude(&mut self, cost: Cost, odds: Vec<f32>) {
        self.cost.add(cost);
        self.idle = if cost.evaluations == 0 { self.idle + 1 } else { 0 };
        let population = &self.population;
        let mean_size = |of: fn(&Individual) -> Size| {
            let sums = population
                .iter()
                .map(of)
                .fold((0, 0), |(n, e), size| (n + size.nodes, e + size.edges));
            (sums.0 as f64 / population.len() as f64, sums.1 as f64 / population.len() as f64)
        };
        let ((nodes, edges), (live_nodes, live_edges)) =
            (mean_size(|i| i.size), mean_size(|i| i.live_size));
        let finite =
            population.iter().map(|i| i.score.fitness).filter(|fitness| fitness.is_finite());
        let champion = self.champion.as_ref();
        self.history.push(Generation {
            generation: self.generations,
            evaluations: self.cost.evaluations,
            best: champion.map_or(f64::NAN, |champion| champion.individual.score.fitness),
            validation: champion.and_then(|champion| champion.validation),
            leader: population[leader(population)].score.fitness,
            mean: finite.clone().sum::<f64>() / finite.count() as f64,
            nodes,
            edges,
            live_nodes,
            live_edges,
            odds,
        });
        self.generations += 1;
        if self.lineage.is_due_for_compaction() {
            let champion = self.champion.iter_mut().map(|champion| &mut champion.individual);
            let living = self.population.iter_mut().chain(champion).map(|i| &mut i.ancestor);
            self.lineage.compact(living.collect());
        }
    }

    /// Checks a loaded state against itself and the config, and compiles its networks.
    pub(crate) fn revive(&mut self, config: &Config) -> Result<(), Error> {
        const FIXED: &str = "cannot change during a run";
        Error::unless(self.tallies.operators() == config.operators, "operators", FIXED)?;
        let started = self.generations > 0;
        Error::unless(
            self.population.len() == usize::from(started) * config.population,
            "population",
            FIXED,
        )?;

        let champions =
            self.champion.iter_mut().chain(self.verdict.iter_mut().map(|verdict| &mut verdict.0));
        let mut living: Vec<_> =
            self.population.iter_mut().chain(champions.map(|c| &mut c.individual)).collect();
        let fits = |network: &Network| {
            (network.inputs(), network.outputs()) == (self.spec.inputs, self.spec.outputs)
        };
        let operators = config.operators.len();
        let sound = self.start.as_ref().is_none_or(fits)
            && living
                .iter()
                .all(|i| fits(&i.network) && i.last_operator.is_none_or(|last| last < operators))
            && self.lineage.is_sound(living.iter().map(|individual| individual.ancestor))
            && self.learner.operators() == operators
            && (started || !self.duel_due)
            && self.attempt.age.max(self.idle).max(self.populations) <= self.generations
            && self.generations < 1 << 62;
        if !sound {
            return Err(Error::Damaged("its parts do not fit together"));
        }
        for individual in &mut living {
            individual.evaluator = Evaluator::new(&individual.network);
            individual.measure(false);
        }
        Ok(())
    }
}
