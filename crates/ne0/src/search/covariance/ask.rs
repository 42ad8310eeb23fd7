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

impl CovarianceSearch {
    pub(super) fn sample(&mut self, run: &Context, batch: &mut Batch) -> Result<(), Error> {
        let Some(emitter) = self.emitter.as_ref().filter(|_| !self.is_initial()) else {
            let initial = self.new_emitter(Inputs::default(), run)?.1;
            batch.add_scorings([(&Individual::unscored(initial), run.task_seed(run.generation))]);
            return Ok(());
        };
        let pairs = |samples: f64| ((samples / 2.0).round() as usize).max(1);
        let mut count = 2 * pairs(emitter.samples);
        let mut group = count;
        if run.is_noisy {
            group = group.min(2 * pairs(self.settings.covariance.samples_per_seed as f64));
            count = (count + group / 2) / group * group;
        }
        let whole =
            run.spec.horizon.filter(|_| run.is_noisy && self.settings.covariance.short_episodes);
        let length = whole.map_or(0, |_| emitter.horizon.next());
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
        let jobs = batch.add(count + centres * (1 + mutants.len()), &centre.network);
        let (samples, others) = jobs.split_at_mut(count);
        let units = Normaliser::new(&emitter.centre, &emitter.inputs);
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
        batch.has_samples = true;
        self.draw = Draw { directions, group, length, centres };
        Ok(())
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
        let mut inputs = self.emitter.as_ref().map(|it| it.inputs.clone()).unwrap_or_default();
        inputs.moments.merge(&seen.moments);
        inputs.seeds += seen.seeds;
        let starts = if run.is_noisy { 1.0 } else { self.progress.starts as f64 + 1.0 };
        let samples = run.population as f64 * libm::pow(starts, RESTART_GROWTH);
        let centre = run.start.map_or(blank, Network::pruned);
        let mut emitter =
            Emitter::new(centre.clone(), inputs, samples, settings.covariance.step, run);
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
        Normaliser::new(&initial, &emitter.inputs)
            .fold(&emitter.gaussian.sample(&direction[0], 1.0), &mut initial);
        Ok((emitter, initial))
    }
}
