//! A network that the guided search's operators are changing.

use ann_graph::{Activation, Loss, Network, NodeId, TrainingSet};

use crate::{Error, operators::Space, random::Stream, training::Trainer};

pub(super) struct Child<'a> {
    pub(super) network: Network,
    pub(super) trainer: Trainer<'a>,
    pub(super) rng: &'a mut Stream,
    pub(super) space: Space<'a>,
    pub(super) max_inputs: Option<usize>,
    pub(super) set: &'a TrainingSet,
}

impl Child<'_> {
    pub(super) fn train(&mut self, steps: usize, bar: Option<f64>) -> Result<(), Error> {
        self.trainer.train(&mut self.network, steps, bar)
    }

    /// The outputs and the integrators, which are where a new node can take effect at once.
    pub(super) fn sums(&self) -> Vec<NodeId> {
        let hidden = self.network.hidden().iter();
        let integrators =
            hidden.filter(|it| it.activation == Activation::Integrator).map(|it| it.id);
        self.outputs().into_iter().chain(integrators).collect()
    }

    /// The outputs that new edges may end at.
    pub(super) fn outputs(&self) -> Vec<NodeId> {
        let count = self.network.outputs();
        let has_spare = match self.set.loss() {
            Loss::SquaredError => false,
            // Of two classes, the first can keep a score of 0.
            Loss::CrossEntropy => count == 2,
        };
        (usize::from(has_spare)..count).map(|index| self.network.output(index)).collect()
    }

    /// An initial network of two classes needs no edges into the first, unless it came with weights.
    pub(super) fn drop_spare_output(&mut self) {
        let first = self.network.output(0);
        if self.outputs()[0] != first
            && self.network.incoming(first).iter().all(|it| it.weight == 0.0)
        {
            self.network.retain_edges(|edge| edge.to != first);
        }
    }

    /// Drops the nodes that reach no output or have no source.
    pub(super) fn tidy(&mut self) -> Result<(), Error> {
        let network = &mut self.network;
        while let Some(idle) = network
            .hidden()
            .iter()
            .find(|it| network.incoming(it.id).iter().all(|edge| edge.from == it.id))
        {
            network.remove_node(idle.id)?;
        }
        *network = network.pruned();
        Ok(())
    }
}
