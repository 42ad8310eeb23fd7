//! Having a task score a round.

use ann_graph::{Batched, Evaluator, Task};

use crate::{
    Error,
    batch::{Answer, Batch, Request},
    workers::Workers,
};

/// Answers every job. A validation job stays unanswered if the task has no such score.
pub(crate) fn score(
    batch: &mut Batch,
    task: &dyn Task,
    counts_steps: bool,
    workers: &mut Workers,
) -> Result<(), Error> {
    let validation = batch.request == Request::Validate;
    if let Some(task) = task.batched().filter(|_| !validation) {
        return score_at_once(batch, task, counts_steps);
    }
    let score = |network: &mut Evaluator, seed| {
        let score = match validation {
            true => task.validate(network).map(|fitness| fitness.map(Into::into)),
            false => task.score(network, seed).map(Some),
        };
        let steps = network.take_runs() * u64::from(counts_steps);
        Ok(score.map_err(Error::Task)?.map(|score| Answer::new(score, steps)))
    };
    workers.each(batch.jobs_mut(), |_, job| job.score_with(score))
}

fn score_at_once(batch: &mut Batch, task: &dyn Batched, counts_steps: bool) -> Result<(), Error> {
    let (mut networks, seeds): (Vec<_>, Vec<_>) =
        batch.networks().map(|(network, seed)| (Evaluator::new(network), seed)).unzip();
    if networks.is_empty() {
        return Ok(());
    }
    let scores = task.score_all(&mut networks, &seeds).map_err(Error::Task)?;
    let mut steps = networks.iter_mut().map(Evaluator::take_runs).filter(|_| counts_steps);
    batch.answer(scores.into_iter().map(|score| Answer::new(score, steps.next().unwrap_or(0))))
}
