//! The best network so far, and the three ways to win that title: by merit, by validation, and
//! on a noisy task by a duel.

use ann_graph::{Goal, Score};
use serde::{Deserialize, Serialize};

use crate::{
    Error,
    individual::{Individual, merit},
    judge::Judge,
    records::Cost,
    workers::Workers,
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Champion {
    /// After a duel, its score is the mean over the duel's seeds.
    pub(crate) individual: Individual,
    pub(crate) validation: Option<f64>,
}

impl Champion {
    /// Whether a challenger, with its validation score if it has one, takes the title.
    pub(crate) fn yields_to(
        &self,
        challenger: &Individual,
        validation: Option<f64>,
        goal: Goal,
    ) -> bool {
        match (validation, self.validation) {
            (Some(theirs), Some(mine)) => {
                let (solved, held) = (challenger.score.solved, self.individual.score.solved);
                (solved, merit(theirs, goal)) > (held, merit(mine, goal))
            }
            _ => challenger.beats(&self.individual),
        }
    }
}

/// Each contestant's mean score on the same seeds. It has solved the task only if it did on all.
pub(crate) fn mean_scores(
    contestants: &[&Individual],
    seeds: &[u64],
    judge: &Judge<'_>,
    workers: &mut Workers,
    cost: &mut Cost,
) -> Result<Vec<Score>, Error> {
    let mut scores = vec![Score::from(0.0); contestants.len() * seeds.len()];
    workers.each(judge, &mut scores, |index, score| {
        let Individual { network, evaluator, .. } = contestants[index / seeds.len()];
        *score = judge.score(network, &mut evaluator.clone(), seeds[index % seeds.len()])?;
        Ok(())
    })?;
    scores.iter().for_each(|&score| cost.count(score));
    let mean = |scores: &[Score]| Score {
        fitness: scores.iter().map(|score| score.fitness).sum::<f64>() / scores.len() as f64,
        solved: scores.iter().all(|score| score.solved),
    };
    Ok(scores.chunks(seeds.len()).map(mean).collect())
}
