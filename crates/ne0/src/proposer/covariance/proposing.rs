//! The covariance search, as far as it proposes.

use ann_graph::Network;

use super::{Draw, Emitter, Gaussian, Horizon, Inputs, Next, Normaliser, StallWatch};
use crate::{
    Error, Operator,
    batch::Batch,
    context::Context,
    individual::Individual,
    proposer::{Proposer, founders::linear},
    random::{Purpose, seed_for},
};

/// Without noise, the nth start has n to this power times the samples, which smooths a rugged task.
const RESTART_GROWTH: f64 = 0.6;

impl Proposer {
    pub(in crate::proposer) fn sample(
        &mut self,
        run: Context,
        batch: &mut Batch,
    ) -> Result<(), Error> {
        let Some(emitter) = self.emitter.as_ref().filter(|it| it.next != Next::Founder) else {
            let founder = self.found_emitter(Inputs::default(), run)?.1;
            batch.open_with([(&Individual::unscored(founder), run.task_seed(run.generation))]);
            return Ok(());
        };
        let pairs = |samples: f64| ((samples / 2.0).round() as usize).max(1);
        let mut count = 2 * pairs(emitter.samples);
        let mut group = count;
        if run.scores_expire {
            group = group.min(2 * pairs(run.config.covariance.samples_per_seed as f64));
            count = (count + group / 2) / group * group;
        }
        let whole =
            run.spec.horizon.filter(|_| run.scores_expire && run.config.covariance.short_episodes);
        let length = whole.map_or(0, |_| emitter.horizon.next());
        let mutants =
            if length == 0 { self.mutants(&emitter.centre, count, run)? } else { Vec::new() };
        let centres = match mutants.is_empty() {
            true => usize::from(run.scores_expire && length == 0),
            false => count / group,
        };
        let directions = emitter.gaussian.draw(count / 2, &mut run.stream(Purpose::Mutation, 0));
        let seed = |index| match index {
            0 => run.task_seed(run.generation),
            _ => seed_for(run.seed, Purpose::Training, run.generation, index),
        };

        let centre = Individual::unscored(emitter.centre.clone());
        let jobs = batch.open(count + centres * (1 + mutants.len()), &centre.network);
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
            job.rescore(
                mutant.map_or(&centre, |(individual, _)| individual),
                seed(index % centres),
            );
            job.trials.extend(mutant.map(|&(_, trial)| trial));
        }
        batch.has_samples = true;
        self.draw = Draw { directions, group, length, centres };
        Ok(())
    }

    /// The linear network with a prior's weights, if it has any for this start and no network is given.
    pub(super) fn suggestion(&self, run: Context) -> Result<Option<Network>, Error> {
        let Some(prior) = self.prior(run.config).filter(|_| self.start.is_none()) else {
            return Ok(None);
        };
        let mut guided = linear(run)?;
        prior.guide(&mut guided, || 0.0);
        Ok(guided.edges().iter().any(|edge| edge.weight != 0.0).then_some(guided))
    }

    /// A new emitter that has seen these inputs too, and the network whose score begins its lineage.
    /// That is the one that the user or a prior gave, or else a sample.
    pub(super) fn found_emitter(
        &self,
        seen: Inputs,
        run: Context,
    ) -> Result<(Emitter, Network), Error> {
        let (rng, blank) = (&mut run.stream(Purpose::Founding, 0), linear(run)?);
        let given = self.start.as_ref().map(Network::pruned);
        let mut inputs = self.emitter.as_ref().map(|it| it.inputs.clone()).unwrap_or_default();
        inputs.moments.merge(&seen.moments);
        inputs.seeds += seen.seeds;
        let starts = if run.scores_expire { 1.0 } else { self.foundings as f64 + 1.0 };
        let mut emitter = Emitter {
            centre: blank.clone(),
            gaussian: Gaussian::default(),
            inputs,
            samples: run.config.population as f64 * libm::pow(starts, RESTART_GROWTH),
            stall: StallWatch { fill: 1.0, ..StallWatch::default() },
            horizon: Horizon::default(),
            spreads: Default::default(),
            mean_fitness: f64::NAN,
            recent: Vec::new(),
            witness: (Individual::unscored(blank.clone()), 0),
            next: Next::Samples,
        };
        emitter.centre_on(given.clone().unwrap_or(blank), self.start.is_some(), run);
        if let Some(given) = given {
            return Ok((emitter, given));
        }
        // Under noise a restart is costly, so it begins with hidden nodes.
        let grows = run.config.operators.contains(&Operator::Graft);
        let is_retry = run.scores_expire && self.foundings > 0 && grows;
        let retry = if is_retry { run.config.covariance.nodes } else { 0 };
        emitter.graft(run.config.founders.hidden_nodes.max(retry), run, rng)?;
        if let Some(suggested) = self.suggestion(run)? {
            return Ok((emitter, suggested));
        }
        let (mut founder, direction) = (emitter.centre.clone(), emitter.gaussian.draw(1, rng));
        Normaliser::new(&founder, &emitter.inputs)
            .fold(&emitter.gaussian.sample(&direction[0], 1.0), &mut founder);
        Ok((emitter, founder))
    }
}
