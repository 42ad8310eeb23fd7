//! The Gaussian over one structure, with all that adapts it.

use ann_graph::{Network, Spec};
use serde::{Deserialize, Serialize};

use super::{
    gaussian::{Direction, Gaussian},
    horizon::{Horizon, LENGTHS},
    stall::StallWatch,
    units::{Inputs, Normaliser},
};
use crate::individual::Individual;

/// More samples than any population could have grown to.
const MAX_SAMPLES: f64 = 1e8;

/// What the search keeps from one generation to the next.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Emitter {
    /// The network at the Gaussian's mean. Each of its edges is one dimension.
    pub(super) centre: Network,
    pub(super) gaussian: Gaussian,
    pub(super) inputs: Inputs,
    /// How many samples a generation has, before rounding.
    pub(super) samples: f64,
    pub(super) stall: StallWatch,
    pub(super) horizon: Horizon,
    /// For each length of episode, a running mean of the variance of the samples' advantages.
    pub(super) spreads: [f64; LENGTHS],
    /// The mean fitness of the last samples that played whole episodes.
    pub(super) mean_fitness: f64,
    /// Under noise, the centre's last few fitnesses, oldest first.
    pub(super) recent: Vec<f64>,
    /// A network with its score and the seed of that, by which a resume can recognise the task.
    /// Without noise it is the best since the last start.
    pub(super) witness: (Individual, u64),
    pub(super) next: Next,
}

/// What the next generation is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Next {
    Samples,
    /// The first samples with new nodes.
    Grafted,
    Restart,
}

/// What was drawn for the generation in the batch, whose jobs are the samples, then the centre on
/// the first `centres` seeds, and then each mutant on all of those.
#[derive(Clone, Debug, Default)]
pub(super) struct Draw {
    pub(super) directions: Vec<Direction>,
    /// How many samples meet common random numbers.
    pub(super) group: usize,
    /// The index of the episodes' length.
    pub(super) length: usize,
    pub(super) centres: usize,
}

impl Emitter {
    /// Brings the centre up to date with the Gaussian's mean and with the inputs seen.
    pub(super) fn fold(&mut self) {
        Normaliser::new(&self.centre, &self.inputs).fold(&self.gaussian.mean, &mut self.centre);
    }

    /// Whether its parts have the sizes that the others expect.
    pub(super) fn is_sound(&self, spec: &Spec) -> bool {
        let (size, gaussian) = (self.centre.edges().len(), &self.gaussian);
        let vectors = [&gaussian.mean, &gaussian.deviations, &gaussian.step_path, &gaussian.path];
        (self.centre.inputs(), self.centre.outputs()) == (spec.inputs, spec.outputs)
            && vectors.iter().all(|vector| vector.len() == size)
            && [0, size * size].contains(&gaussian.correlations.len())
            && self.horizon.chosen < LENGTHS
            && self.samples <= MAX_SAMPLES
    }
}
