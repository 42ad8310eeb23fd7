//! Other operators in the covariance search, such as a program's own.
//!
//! Each makes a mutant of the centre. One that beats the centre and the best samples becomes the
//! new centre, whatever its structure.

use ann_graph::Network;

use super::{Draw, ranking::mean};
use crate::{
    Config, Error, Operator,
    batch::Job,
    context::Context,
    individual::{Individual, finite_or_zero, merit},
    operators::Mutation,
    proposer::Proposer,
    random::Purpose,
    records::{Cost, Trial},
};

/// Whether the search applies an operator to mutants, and not in a way of its own.
fn makes_mutants(operator: Operator) -> bool {
    !matches!(operator, Operator::Adapt | Operator::Graft | Operator::Prune)
}

impl Config {
    pub(crate) fn has_mutants(&self) -> bool {
        self.operators.iter().copied().any(makes_mutants)
    }
}

impl Proposer {
    /// For every other sample an operator is drawn by its odds, and may make a mutant.
    pub(super) fn mutants(
        &self,
        centre: &Network,
        samples: usize,
        run: Context,
    ) -> Result<Vec<(Individual, Trial)>, Error> {
        let (config, previous, mut mutants) = (run.config, self.leader().last_operator, Vec::new());
        for slot in (1..=samples / 2).filter(|_| config.has_mutants()) {
            let rng = &mut run.stream(Purpose::Mutation, slot);
            let (index, mut step) = self.policy.choose(previous, rng);
            let (operator, network) = (config.operators[index], &mut centre.clone());
            if makes_mutants(operator)
                && Mutation::new(network, rng, &mut step, run, self).apply(operator)?
            {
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
    pub(super) fn rate_mutants<'a>(&self, jobs: &'a [Job], run: Context) -> Vec<(&'a Job, Trial)> {
        let (samples, others) = jobs.split_at(2 * self.directions.len());
        if others.len() <= self.centres {
            return Vec::new();
        }
        let merits = |jobs: &[Job]| -> Vec<f64> {
            jobs.iter().map(|job| merit(job.score().fitness, run.spec.goal)).collect()
        };
        let best = |jobs| merits(jobs).into_iter().fold(f64::NEG_INFINITY, f64::max);
        let bests: Vec<f64> = samples.chunks(self.group).map(best).collect();
        let bar = mean(&bests).max(mean(&merits(&others[..self.centres])));
        let rate = |jobs: &'a [Job]| {
            let merit = mean(&merits(jobs));
            let gain = finite_or_zero(merit - bar);
            let cost = Cost::of(jobs.iter().flat_map(|job| &job.answers));
            (&jobs[0], Trial { cost, gain, merit, ..jobs[0].trials[0] })
        };
        others.chunks(self.centres).skip(1).map(rate).collect()
    }
}
