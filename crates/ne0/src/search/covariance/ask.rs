//! Drawing a generation's networks.

use ann_graph::Network;

use super::{
    CovarianceSearch,
    emitter::{Draw, Emitter},
    horizon::Horizon,
    units::{Inputs, Normaliser},
};
use crate::{
    Error, Operator, batch::Batch, context::Context, individual::Individual, random::Purpose,
    search::initial::direct,
};

/// Without noise, the nth start has n to this power times the samples, which smooths a rugged task.
const RESTART_GROWTH: f64 = 0.6;
/// Memory comes this many generations after a start, and not at a stall: without it a network
/// stalls only slowly. By then the samples show roughly what a controller will see.
const MEMORY_AGE: u64 = 3;
/// Without noise, plain loops may solve the task before memory would have paid for its weights.
const QUIET_MEMORY_AGE: u64 = 30;
/// Where the largest output wins, only a threshold among the inputs changes the score. So such a task
/// is normalised unasked, by this many generations, since watching all would slow a fast one.
const WATCHED: u64 = 16;

impl CovarianceSearch {
    pub(super) fn sample(&mut self, run: &Context, batch: &mut Batch) -> Result<(), Error> {
        let Some(emitter) = self.emitter.as_ref().filter(|_| !self.is_initial()) else {
            let initial = self.new_emitter(Inputs::default(), run)?.1;
            batch.add_scorings([(&Individual::unscored(initial), run.task_seed(run.generation))]);
            batch.watches = run.start.is_some();
            return Ok(());
        };
        let pairs = |samples: f64| ((samples / 2.0).round() as usize).max(1);
        let mut count = 2 * pairs(emitter.samples);
        let mut group = count;
        let seeks_memory = self.seeks_memory(emitter, run);
        if run.is_noisy {
            // One seed's signals may be far smaller than the next one's.
            let sharing = if seeks_memory { 2 } else { self.settings.covariance.samples_per_seed };
            group = group.min(2 * pairs(sharing as f64));
            count = (count + group / 2) / group * group;
        }
        let whole =
            run.spec.horizon.filter(|_| run.is_noisy && self.settings.covariance.short_episodes);
        let length = whole.filter(|_| !seeks_memory).map_or(0, |_| emitter.horizon.next());
        let mutants =
            if length == 0 { self.mutants(&emitter.centre, count, run)? } else { Vec::new() };
        let centres = match mutants.is_empty() {
            true => usize::from(run.is_noisy && length == 0),
            false => count / group,
        };
        let directions = emitter.gaussian.draw(count / 2, &mut run.stream(Purpose::Mutation, 0));
        let seed = |index| match index {
            0 => run.task_seed(run.generation),
            _ => run.seed_for(Purpose::Training, index),
        };

        let centre = Individual::unscored(emitter.centre.clone());
        let repeats = if run.is_noisy {
            emitter.repeats.next(self.settings.covariance.reliability, run)
        } else {
            1
        };
        let jobs = batch.add(count * repeats + centres * (1 + mutants.len()), &centre.network);
        let (samples, others) = jobs.split_at_mut(count);
        let (others, again) = others.split_at_mut(centres * (1 + mutants.len()));
        let units = Normaliser::new(&emitter.centre, &emitter.units);
        for (index, job) in samples.iter_mut().enumerate() {
            job.rescore(&centre, seed(index / group));
            job.horizon = whole.map(|whole| Horizon::steps(length, whole));
            let Individual { network, evaluator, .. } = &mut job.individual;
            let sign = if index % 2 == 0 { 1.0 } else { -1.0 };
            units.fold(&emitter.gaussian.sample(&directions[index / 2], sign), network);
            evaluator.update(network);
        }
        for (index, job) in others.iter_mut().enumerate() {
            let mutant = (index / centres).checked_sub(1).map(|mutant| &mutants[mutant]);
            let individual = mutant.map_or(&centre, |(individual, _)| individual);
            job.rescore(individual, seed(index % centres));
            job.trials.extend(mutant.map(|&(_, trial)| trial));
        }
        for (index, job) in again.iter_mut().enumerate() {
            let sample = &samples[index % count];
            job.rescore(&sample.individual, seed((count + index) / group));
            job.horizon = sample.horizon;
        }
        batch.has_samples = true;
        batch.watches = run.spec.classes && !run.is_noisy && run.generation <= WATCHED;
        self.draw = Draw { directions, group, length, centres, repeats, seeks_memory };
        Ok(())
    }

    fn seeks_memory(&self, emitter: &Emitter, run: &Context) -> bool {
        (run.spec.memory && run.spec.normalise && self.settings.covariance.memory)
            && self.progress.age >= if run.is_noisy { MEMORY_AGE } else { QUIET_MEMORY_AGE }
            && emitter.units.memory.is_none()
            && run.operators.contains(&Operator::Graft)
    }

    /// The linear network with a prior's weights, if it has any for this start and no network is given.
    pub(super) fn suggestion(&self, run: &Context) -> Result<Option<Network>, Error> {
        let prior = self.progress.prior(self.is_initial(), run);
        let (Some(prior), None) = (prior, run.start) else { return Ok(None) };
        let mut guided = direct(0, self.settings.self_loops, run)?;
        prior.guide(&mut guided, || 0.0);
        Ok(guided.edges().iter().any(|edge| edge.weight != 0.0).then_some(guided))
    }

    /// A new emitter that has seen these inputs too, and the network whose score begins its lineage.
    /// That is the one that the user or a prior gave, or else a sample.
    pub(super) fn new_emitter(
        &self,
        seen: Inputs,
        run: &Context,
    ) -> Result<(Emitter, Network), Error> {
        let (settings, rng) = (&self.settings, &mut run.stream(Purpose::Initialisation, 0));
        let blank = direct(0, settings.self_loops, run)?;
        let mut inputs =
            self.emitter.as_ref().map(|it| it.units.inputs.clone()).unwrap_or_default();
        inputs.moments.merge(&seen.moments);
        inputs.seeds += seen.seeds;
        let repeats = self.emitter.as_ref().map(|it| it.repeats).unwrap_or_default();
        let starts = if run.is_noisy { 1.0 } else { self.progress.starts as f64 + 1.0 };
        let samples = run.population as f64 * libm::pow(starts, RESTART_GROWTH);
        let centre = run.start.map_or(blank, Network::pruned);
        let mut emitter =
            Emitter::new(centre.clone(), inputs, samples, settings.covariance.step, run);
        emitter.repeats = repeats;
        if run.start.is_some() {
            return Ok((emitter, centre));
        }
        // Under noise a restart is costly, so it begins with hidden nodes.
        let grows = run.operators.contains(&Operator::Graft);
        let is_retry = run.is_noisy && self.progress.starts > 0 && grows;
        let retry = if is_retry { settings.covariance.nodes } else { 0 };
        emitter.graft(settings.founders.hidden_nodes.max(retry), settings, run, rng)?;
        if let Some(suggested) = self.suggestion(run)? {
            return Ok((emitter, suggested));
        }
        let (mut initial, direction) = (emitter.centre.clone(), emitter.gaussian.draw(1, rng));
        Normaliser::new(&initial, &emitter.units)
            .fold(&emitter.gaussian.sample(&direction[0], 1.0), &mut initial);
        Ok((emitter, initial))
    }
}
