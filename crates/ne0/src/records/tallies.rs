//! Counts of every mutation tried, whether or not its child survived.

use serde::{Deserialize, Serialize};

use super::Trial;
use crate::{Error, Operator};

/// What a set of mutations came to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tally {
    /// Mutations that changed a network.
    pub tries: u64,
    /// The scorings that they took. Without training, one for each that changed the live part.
    pub evaluations: u64,
    /// The passes for derivatives that they took.
    pub gradients: u64,
    /// The simulator steps that they took.
    pub steps: u64,
    /// The multiply-adds of the training that they took.
    pub work: u64,
    /// Those that strictly improved it.
    pub successes: u64,
    /// The sum of their improvements, in the unit of the fitness, or of the guided search's ranking.
    pub gain: f64,
}

impl Tally {
    pub(crate) fn add(&mut self, other: Self) {
        self.tries = self.tries.saturating_add(other.tries);
        self.evaluations = self.evaluations.saturating_add(other.evaluations);
        self.gradients = self.gradients.saturating_add(other.gradients);
        self.steps = self.steps.saturating_add(other.steps);
        self.work = self.work.saturating_add(other.work);
        self.successes = self.successes.saturating_add(other.successes);
        self.gain += other.gain;
    }

    fn of(trial: &Trial, tries: u64) -> Self {
        Self {
            tries,
            evaluations: trial.cost.evaluations,
            gradients: trial.cost.gradients,
            steps: trial.cost.steps,
            work: trial.cost.work,
            successes: (trial.gain > 0.0).into(),
            gain: trial.gain.max(0.0),
        }
    }
}

/// A [`Tally`] for each stage of the search, previous operator and operator.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Tallies {
    operators: Vec<Operator>,
    /// By stage, then previous operator with "none" last, then operator.
    cells: Vec<Tally>,
}

impl Tallies {
    /// The generation at which each stage begins, counted from the last start or restart.
    pub const STAGES: [u64; 5] = [0, 8, 32, 128, 512];

    pub(crate) fn new(operators: &[Operator]) -> Self {
        Self { operators: operators.to_vec(), cells: vec![Tally::default(); cell_count(operators)] }
    }

    /// The operators that were in use: the config's, and then any that are [retired](Operator::Retired).
    pub fn operators(&self) -> &[Operator] {
        &self.operators
    }

    /// The sum of the tallies that `select` accepts. It is given the stage's index, the
    /// lineage's previous operator if it had one, and the operator.
    pub fn sum(&self, select: impl Fn(usize, Option<Operator>, Operator) -> bool) -> Tally {
        let count = self.operators.len();
        let mut sum = Tally::default();
        for (index, &cell) in self.cells.iter().enumerate() {
            let previous = self.operators.get(index / count % (count + 1)).copied();
            if select(index / count / (count + 1), previous, self.operators[index % count]) {
                sum.add(cell);
            }
        }
        sum
    }

    pub(crate) fn record(&mut self, age: u64, trial: &Trial, tries: u64) {
        let stage = Self::STAGES.iter().filter(|&&start| start <= age).count() - 1;
        self.cell(stage, trial.previous, trial.operator).add(Tally::of(trial, tries));
    }

    pub(crate) fn cell(
        &mut self,
        stage: usize,
        previous: Option<usize>,
        operator: usize,
    ) -> &mut Tally {
        let count = self.operators.len();
        &mut self.cells[(stage * (count + 1) + previous.unwrap_or(count)) * count + operator]
    }
}

fn cell_count(operators: &[Operator]) -> usize {
    Tallies::STAGES.len() * (operators.len() + 1) * operators.len()
}

#[derive(Deserialize)]
struct Unchecked {
    operators: Vec<Operator>,
    cells: Vec<Tally>,
}

impl TryFrom<Unchecked> for Tallies {
    type Error = Error;

    fn try_from(Unchecked { operators, cells }: Unchecked) -> Result<Self, Error> {
        if cells.len() != cell_count(&operators) {
            return Err(Error::Damaged("the tallies do not match their operators"));
        }
        Ok(Self { operators, cells })
    }
}
