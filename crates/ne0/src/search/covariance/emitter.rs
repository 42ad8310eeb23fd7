//! The Gaussian over one structure, with all that adapts it.

use ann_graph::{Network, Spec};
use serde::{Deserialize, Serialize};

use super::{
    gaussian::{Direction, Gaussian},
    horizon::{Horizon, LENGTHS},
    repeats::Repeats,
    stall::StallWatch,
    units::{Normaliser, Units},
};
use crate::individual::Individual;

/// More samples than any population could have grown to.
const MAX_SAMPLES: f64 = 1e8;

/// What the search keeps from one generation to the next.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Emitter {
    /// The network at the Gaussian's mean. Each edge that is searched is one dimension.
    pub(crate) centre: Network,
    pub(crate) gaussian: Gaussian,
    pub(crate) units: Units,
    pub(crate) repeats: Repeats,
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
    /// Without noise it is the best since the last start.
    pub(crate) witness: (Individual, u64),
    pub(crate) next: Next,
}

/// What the next generation is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Next {
    Samples,
    /// The first samples with new nodes.
    Grafted,
    Restart,
}

/// What was drawn for the generation in the batch, whose jobs are the samples, then the centre on
/// the first `centres` seeds, then each mutant on all of those, and then the samples on further seeds.
#[derive(Clone, Debug, Default)]
pub(super) struct Draw {
    pub(super) directions: Vec<Direction>,
    /// How many samples meet common random numbers.
    pub(super) group: usize,
    /// The index of the episodes' length.
    pub(super) length: usize,
    pub(super) centres: usize,
    /// How many seeds each sample meets.
    pub(super) repeats: usize,
    /// Whether memory is to be made for what these samples see.
    pub(super) seeks_memory: bool,
}

impl Emitter {
    /// Brings the centre up to date with the Gaussian's mean and with the inputs seen.
    pub(super) fn fold(&mut self) {
        Normaliser::new(&self.centre, &self.units).fold(&self.gaussian.mean, &mut self.centre);
    }

    /// Whether its parts have the sizes that the others expect.
    pub(super) fn is_sound(&self, spec: &Spec) -> bool {
        let (size, gaussian) = (self.units.searched(&self.centre).count(), &self.gaussian);
        let vectors = [&gaussian.mean, &gaussian.deviations, &gaussian.step_path, &gaussian.path];
        (self.centre.inputs(), self.centre.outputs()) == (spec.inputs, spec.outputs)
            && vectors.iter().all(|vector| vector.len() == size)
            && [0, size * size].contains(&gaussian.correlations.len())
            && self.horizon.chosen < LENGTHS
            && self.samples <= MAX_SAMPLES
    }
}
