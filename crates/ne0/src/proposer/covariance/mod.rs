//! The covariance search: evolution chooses the structure, and a Gaussian that adapts to its
//! samples' scores chooses the weights.
//!
//! It begins with a linear network, and grafts nodes onto it when the weights stall. If those bring
//! nothing, it starts again. The population is one individual: the generation's best sample, or
//! under noise, where the best sample is mostly the luckiest, the Gaussian's mean.

mod absorbing;
mod gaussian;
mod horizon;
mod mutants;
mod proposing;
mod ranking;
mod stall;
mod structure;
mod units;
mod update;

use ann_graph::Network;

use self::{gaussian::Direction, units::Normaliser};
pub(crate) use self::{
    gaussian::Gaussian,
    horizon::{Horizon, LENGTHS},
    stall::StallWatch,
    units::Inputs,
    update::RECENT,
};
use crate::individual::Individual;

/// What the search keeps from one generation to the next.
#[derive(Clone, Debug)]
pub(crate) struct Emitter {
    /// The network at the Gaussian's mean. Each of its edges is one dimension.
    pub(crate) centre: Network,
    pub(crate) gaussian: Gaussian,
    pub(crate) inputs: Inputs,
    /// How many samples a generation has, before rounding.
    pub(crate) samples: f64,
    pub(crate) stall: StallWatch,
    pub(crate) horizon: Horizon,
    /// For each length of episode, a running mean of the variance of the samples' advantages.
    pub(crate) spreads: [f64; LENGTHS],
    /// The mean fitness of the last samples that played whole episodes.
    pub(crate) mean_fitness: f64,
    /// Under noise, the centre's last few fitnesses, oldest first.
    pub(crate) recent: Vec<f64>,
    /// A network with its score and the seed of that, by which a resume can recognise the task.
    /// Without noise it is the best since the founding.
    pub(crate) witness: (Individual, u64),
    pub(crate) next: Next,
}

/// What the next generation is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Next {
    Samples,
    /// The first samples with new nodes.
    Grafted,
    Founder,
}

/// What was drawn for the generation in the batch, whose jobs are the samples, then the centre on
/// the first `centres` seeds, and then each mutant on all of those.
#[derive(Clone, Debug, Default)]
pub(crate) struct Draw {
    directions: Vec<Direction>,
    /// How many samples share a seed.
    group: usize,
    /// The index of the episodes' length.
    length: usize,
    centres: usize,
}

impl Emitter {
    /// Brings the centre up to date with the Gaussian's mean and with the inputs seen.
    fn fold(&mut self) {
        Normaliser::new(&self.centre, &self.inputs).fold(&self.gaussian.mean, &mut self.centre);
    }
}
