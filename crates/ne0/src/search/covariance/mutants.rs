//! Other operators in the covariance search, such as a program's own.
//!
//! Each makes a mutant of the centre. One that beats the centre and the best samples becomes the
//! new centre, whatever its structure.

use ann_graph::Network;

use super::{CovarianceSearch, emitter::Draw, ranking::mean};
use crate::{
    Error, Operator,
    batch::Job,
    context::Context,
    individual::{Individual, finite_or_zero},
    random::Purpose,
    records::Trial,
};

/// Whether the search applies an operator to mutants, and not in a way of its own.
fn makes_mutants(operator: Operator) -> bool {
    !matches!(operator, Operator::Adapt | Operator::Graft | Operator::Prune)
}

pub(super) fn has_mutants(run: &Context) -> bool {
    run.operators.iter().copied().any(makes_mutants)
}

impl CovarianceSearch {
    /// For every other sample an operator is drawn, and may make a mutant.
    pub(super) fn mutants(
        &self,
        centre: &Network,
        samples: usize,
        run: &Context,
    ) -> Result<Vec<(Individual, Trial)>, Error> {
        let (previous, mut mutants) = (self.leader.last_operator, Vec::new());
        if !has_mutants(run) {
            return Ok(mutants);
        }
        let policy = self.progress.policy(self.settings.variation(), run);
        let mutator =
            self.progress.mutator([&self.leader].into_iter(), self.settings.variation(), run);
        for slot in 1..=samples / 2 {
            let rng = &mut run.stream(Purpose::Mutation, slot);
            let (index, mut step) = policy.choose(previous, rng);
            let (operator, network) = (run.operators[index], &mut centre.clone());
            if makes_mutants(operator) && mutator.apply(operator, network, &mut step, rng)? {
                let trial =
                    Trial { operator: index, previous, step, live: true, ..Trial::default() };
                let network = network.pruned();
                mutants
                    .extend((network != *centre).then(|| (Individual::unscored(network), trial)));
            }
        }
        Ok(mutants)
    }
}

impl Draw {
    /// Each mutant's first job, with its trial filled in. Its gain is over the better of the centre
    /// and the best sample on each seed.
    pub(super) fn rate_mutants<'a>(&self, jobs: &'a [Job], run: &Context) -> Vec<(&'a Job, Trial)> {
        let (samples, others) = jobs.split_at(2 * self.directions.len());
        if others.len() <= self.centres {
            return Vec::new();
        }
        let scores = |jobs: &[Job]| -> Vec<f64> {
            jobs.iter().map(|job| run.oriented(job.score().fitness)).collect()
        };
        let best = |jobs| scores(jobs).into_iter().fold(f64::NEG_INFINITY, f64::max);
        let bests: Vec<f64> = samples.chunks(self.group).map(best).collect();
        let bar = mean(&bests).max(mean(&scores(&others[..self.centres])));
        let rate = |jobs: &'a [Job]| {
            let reached = mean(&scores(jobs));
            let gain = finite_or_zero(reached - bar);
            let cost = jobs.iter().map(Job::cost).sum();
            (&jobs[0], Trial { cost, gain, reached, ..jobs[0].trials[0] })
        };
        others.chunks(self.centres).skip(1).map(rate).collect()
    }
}
