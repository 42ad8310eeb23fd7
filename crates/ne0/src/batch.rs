//! The networks of one round, on their way from a search to the task and back.

use ann_graph::{Evaluator, Network, Score, Trace};

use crate::{
    Error,
    individual::Individual,
    records::{Cost, Trial},
};

/// A network that needs a score.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// The network.
    pub network: Network,
    /// The seed to score it with.
    pub seed: u64,
    /// Whether its validation score is wanted instead. That holds for all of a round or for none.
    pub validation: bool,
    /// If set, the episode may be cut after this many steps, and its [`Answer`] then needs rewards.
    pub horizon: Option<u64>,
}

/// A score, with what else a simulator can tell.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Answer {
    /// The score.
    pub score: Score,
    /// The simulator steps that it took.
    pub steps: u64,
    /// For a candidate with a horizon, the reward of each step. They add up to the fitness.
    pub rewards: Vec<f64>,
    /// In a round that [watches them](crate::Evolution::watches_inputs), the inputs that the
    /// network's evaluator [saw](Evaluator::take_inputs).
    pub inputs: Trace,
}

impl From<Score> for Answer {
    fn from(score: Score) -> Self {
        Self { score, steps: 0, rewards: Vec::new(), inputs: Trace::default() }
    }
}

impl Answer {
    pub(crate) fn cost(&self) -> Cost {
        let non_finite = (!self.score.fitness.is_finite()).into();
        Cost { evaluations: 1, non_finite, steps: self.steps, ..Cost::default() }
    }

    /// A fitness that is not finite solves nothing.
    fn checked(mut self) -> Self {
        self.score.solved &= self.score.fitness.is_finite();
        self
    }
}

/// The jobs of a round. Later rounds reuse their buffers.
#[derive(Default)]
pub(crate) struct Batch {
    jobs: Vec<Job>,
    len: usize,
    /// Whether it wants validation scores.
    pub(crate) is_validation: bool,
    /// Whether it begins with samples that differ only in their weights.
    pub(crate) has_samples: bool,
    /// Whether it wants the networks' inputs, even from a task that does not ask to be normalised.
    pub(crate) watches: bool,
}

impl Batch {
    pub(crate) fn clear(&mut self) {
        (self.len, self.is_validation, self.has_samples, self.watches) = Default::default();
    }

    /// Adds this many jobs, which want no scores yet. `any` fills new buffers.
    pub(crate) fn add(&mut self, count: usize, any: &Network) -> &mut [Job] {
        let added = self.len..self.len + count;
        if self.jobs.len() < added.end {
            self.jobs.resize_with(added.end, || Job::new(any));
        }
        self.len = added.end;
        self.jobs[added.clone()].iter_mut().for_each(Job::clear);
        &mut self.jobs[added]
    }

    /// Adds a job that scores each of these individuals on its seed.
    pub(crate) fn add_scorings<'a>(
        &mut self,
        entries: impl IntoIterator<Item = (&'a Individual, u64)>,
    ) {
        for (individual, seed) in entries {
            self.add(1, &individual.network)[0].rescore(individual, seed);
        }
    }

    pub(crate) fn jobs(&self) -> &[Job] {
        &self.jobs[..self.len]
    }

    pub(crate) fn jobs_mut(&mut self) -> &mut [Job] {
        &mut self.jobs[..self.len]
    }

    /// Every network that needs a score, with its job.
    pub(crate) fn networks(&self) -> impl Iterator<Item = (&Network, &Job)> {
        self.jobs().iter().flat_map(|job| (0..job.scorings).map(move |i| (job.network(i), job)))
    }

    /// Takes an answer for each of the [`networks`](Self::networks), or changes nothing.
    pub(crate) fn answer(
        &mut self,
        mut answers: impl ExactSizeIterator<Item = Answer>,
    ) -> Result<(), Error> {
        let (asked, told) = (self.networks().count(), answers.len());
        if asked != told {
            return Err(Error::ScoreCount { asked, told });
        }
        for job in self.jobs_mut() {
            job.answers.extend(answers.by_ref().take(job.scorings).map(Answer::checked));
            if job.scorings > 1 {
                job.individual.evaluator.update(&job.individual.network);
            }
        }
        Ok(())
    }

    pub(crate) fn cost(&self) -> Cost {
        self.jobs().iter().map(Job::cost).sum()
    }

    /// Each job's first score.
    pub(crate) fn scores(&self) -> Vec<Score> {
        self.jobs().iter().map(Job::score).collect()
    }

    pub(crate) fn answers(&self) -> impl Iterator<Item = &Answer> {
        self.jobs().iter().flat_map(|job| &job.answers)
    }
}

/// One individual, which may need a score after each of several mutations. They are scored in
/// turn by one evaluator, which recomputes only what lies downstream of each.
pub(crate) struct Job {
    /// Its network is the last to be scored. Until then, its evaluator has the first.
    pub(crate) individual: Individual,
    pub(crate) seed: u64,
    /// After how many steps its episode may be cut.
    pub(crate) horizon: Option<u64>,
    /// The index of its parent in the population.
    pub(crate) parent: usize,
    pub(crate) trials: Vec<Trial>,
    pub(crate) answers: Vec<Answer>,
    scorings: usize,
    /// The networks to score before the last, and spare buffers.
    earlier: Vec<Network>,
    /// Follows the mutations after the first live one, to tell which of those are live.
    probe: Evaluator,
}

impl Job {
    fn new(any: &Network) -> Self {
        Self {
            individual: Individual::unscored(any.clone()),
            seed: 0,
            horizon: None,
            parent: 0,
            trials: Vec::new(),
            answers: Vec::new(),
            scorings: 0,
            earlier: Vec::new(),
            probe: Evaluator::default(),
        }
    }

    fn clear(&mut self) {
        self.trials.clear();
        self.answers.clear();
        (self.scorings, self.horizon) = (0, None);
    }

    /// Asks for the score of a new network.
    pub(crate) fn initialise(&mut self, network: Network, seed: u64) {
        (self.individual, self.seed, self.scorings) = (Individual::unscored(network), seed, 1);
    }

    /// Becomes a copy of a member of the population, whose mutations will be scored on this seed.
    pub(crate) fn inherit(&mut self, population: &[Individual], parent: usize, seed: u64) {
        self.individual.inherit(&population[parent]);
        (self.parent, self.seed) = (parent, seed);
    }

    /// Asks for another score of an individual as it is.
    pub(crate) fn rescore(&mut self, individual: &Individual, seed: u64) {
        self.individual.inherit(individual);
        (self.seed, self.scorings) = (seed, 1);
    }

    /// Lets `mutation` edit the network, and asks for a score if that changed its live part. It
    /// returns whether it did, or `None` if the mutation says that it changed nothing.
    pub(crate) fn mutate(
        &mut self,
        mutation: impl FnOnce(&mut Network) -> Result<bool, Error>,
    ) -> Result<Option<bool>, Error> {
        let Individual { network, evaluator, .. } = &mut self.individual;
        if let Some(last) = self.scorings.checked_sub(1) {
            match self.earlier.get_mut(last) {
                Some(buffer) => buffer.clone_from(network),
                None => self.earlier.push(network.clone()),
            }
        }
        if !mutation(network)? {
            return Ok(None);
        }
        if self.scorings == 1 {
            self.probe.copy_network(evaluator);
        }
        let live = if self.scorings == 0 { evaluator } else { &mut self.probe }.update(network);
        self.scorings += usize::from(live);
        Ok(Some(live))
    }

    /// Takes the sizes again after a change of structure, and drops silent parts if asked to.
    pub(crate) fn update_sizes(&mut self, prune: bool) {
        let latest = if self.scorings > 1 { &self.probe } else { &self.individual.evaluator };
        self.individual.update_sizes(latest.size(), prune);
    }

    /// Calls `score` on each network in turn, and keeps the answers that it gives.
    pub(crate) fn score_with(
        &mut self,
        score: impl Fn(&mut Evaluator, u64, Option<u64>) -> Result<Option<Answer>, Error>,
    ) -> Result<(), Error> {
        let Individual { network, evaluator, .. } = &mut self.individual;
        for index in 0..self.scorings {
            if index > 0 {
                evaluator.update(self.earlier[..self.scorings - 1].get(index).unwrap_or(network));
            }
            self.answers.extend(score(evaluator, self.seed, self.horizon)?.map(Answer::checked));
        }
        Ok(())
    }

    pub(crate) fn has_one_network(&self) -> bool {
        self.scorings == 1
    }

    pub(crate) fn cost(&self) -> Cost {
        self.answers.iter().map(Answer::cost).sum()
    }

    /// Its first score.
    pub(crate) fn score(&self) -> Score {
        self.answers[0].score
    }

    fn network(&self, index: usize) -> &Network {
        self.earlier[..self.scorings - 1].get(index).unwrap_or(&self.individual.network)
    }
}
