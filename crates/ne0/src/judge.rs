//! Where scores come from: a task, or a caller who is asked for them and tells them later.
//!
//! Nothing in a round depends on that round's scores until it is over. `ask` can therefore play
//! the round with a judge who only takes notes, and `tell` can play it again with the answers.

use std::sync::{Mutex, PoisonError};

use ann_graph::{Evaluator, Network, Score, Task};

use crate::Error;

/// A network that needs a score.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    /// The network.
    pub network: Network,
    /// The seed to score it with.
    pub seed: u64,
}

pub(crate) enum Judge<'a> {
    Task(&'a dyn Task),
    Asking(Mutex<Vec<Candidate>>),
    /// The scores, and how many have been called for.
    Telling(&'a [Score], Mutex<usize>),
}

impl Judge<'_> {
    pub(crate) fn score(
        &self,
        network: &Network,
        evaluator: &mut Evaluator,
        seed: u64,
    ) -> Result<Score, Error> {
        let score = match self {
            Self::Task(task) => {
                evaluator.reset();
                task.score(evaluator, seed).map_err(Error::Task)?
            }
            Self::Asking(candidates) => {
                let candidate = Candidate { network: network.clone(), seed };
                candidates.lock().unwrap_or_else(PoisonError::into_inner).push(candidate);
                0.0.into()
            }
            Self::Telling(scores, used) => {
                let mut used = used.lock().unwrap_or_else(PoisonError::into_inner);
                *used += 1;
                scores.get(*used - 1).copied().unwrap_or(0.0.into())
            }
        };
        Ok(Score { solved: score.solved && score.fitness.is_finite(), ..score })
    }

    /// A copy is validated, so that the original keeps its values for the training rows.
    pub(crate) fn validate(&self, evaluator: &Evaluator) -> Result<Option<f64>, Error> {
        let Self::Task(task) = self else { return Ok(None) };
        let mut copy = evaluator.clone();
        copy.reset();
        task.validate(&mut copy).map_err(Error::Task)
    }

    /// Called when a round has been played. An error keeps it from taking effect.
    pub(crate) fn confirm(&self) -> Result<(), Error> {
        let Self::Telling(scores, used) = self else { return Ok(()) };
        let asked = *used.lock().unwrap_or_else(PoisonError::into_inner);
        if asked == scores.len() {
            Ok(())
        } else {
            Err(Error::ScoreCount { asked, told: scores.len() })
        }
    }
}
