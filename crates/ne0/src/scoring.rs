//! Having a task score a round.

use std::mem;

use ann_graph::{Batched, Evaluator, Score, Spec, Task};

use crate::{
    Answer, Error,
    batch::{Batch, Job},
    context::Context,
};

/// Answers every job. A validation job stays unanswered if the task has no such score.
pub(crate) fn score(batch: &mut Batch, task: &dyn Task, run: &Context) -> Result<(), Error> {
    let Context { spec, workers, .. } = run;
    let (validation, watches) = (batch.is_validation, batch.watches);
    let gains = |task: &&dyn Batched| batch.has_samples || !task.needs_one_wiring();
    if let Some(task) = task.batched().filter(gains).filter(|_| !validation) {
        return score_at_once(batch, task, spec, watches);
    }
    let score = |network: &mut Evaluator, seed, horizon| {
        prepare(network, watches);
        let mut rewards = Vec::new();
        let score = match horizon {
            _ if validation => task.validate(network).map(|fitness| fitness.map(Into::into)),
            None => task.score(network, seed).map(Some),
            Some(steps) => task.play(network, seed, steps).map(|played| {
                rewards = played;
                Some(rewards.iter().sum::<f64>().into())
            }),
        };
        let score = score.map_err(Error::Task)?;
        Ok(score.map(|score| Answer { rewards, ..answer(score, network, spec) }))
    };
    workers.each(batch.jobs_mut(), |_, job| job.score_with(score))
}

fn score_at_once(
    batch: &mut Batch,
    task: &dyn Batched,
    spec: &Spec,
    watches: bool,
) -> Result<(), Error> {
    // Where each job has one network, its evaluator has that compiled already.
    let lends = batch.jobs().iter().all(Job::has_one_network);
    let seeds = Vec::from_iter(batch.networks().map(|(_, job)| job.seed));
    let mut networks: Vec<Evaluator> = match lends {
        true => {
            batch.jobs_mut().iter_mut().map(|it| mem::take(&mut it.individual.evaluator)).collect()
        }
        false => batch.networks().map(|(network, _)| Evaluator::new(network)).collect(),
    };
    if networks.is_empty() {
        return Ok(());
    }
    networks.iter_mut().for_each(|network| prepare(network, watches));
    let scores = task.score_all(&mut networks, &seeds).map_err(Error::Task)?;
    if scores.len() != networks.len() {
        return Err(Error::ScoreCount { asked: networks.len(), told: scores.len() });
    }
    batch
        .answer(scores.into_iter().zip(&mut networks).map(|(score, it)| answer(score, it, spec)))?;
    for (job, network) in batch.jobs_mut().iter_mut().zip(networks).filter(|_| lends) {
        job.individual.evaluator = network;
    }
    Ok(())
}

fn prepare(network: &mut Evaluator, watches: bool) {
    network.reset();
    network.take_runs();
    if watches {
        network.watch_inputs();
    }
}

fn answer(score: Score, network: &mut Evaluator, spec: &Spec) -> Answer {
    let steps = network.take_runs() * u64::from(spec.episodes.is_some());
    Answer { steps, inputs: network.take_inputs(), ..score.into() }
}
