//! A network that the guided search's operators are changing.

use std::borrow::Cow;

use ann_graph::{Activation, Loss, Network, NodeId, TrainingSet};

use super::{filters::Bank, limits::Limits};
use crate::{Error, operators::Space, random::Stream, training::Trainer};

pub(super) struct Child<'a> {
    pub(super) network: Network,
    pub(super) trainer: Trainer<'a>,
    pub(super) rng: &'a mut Stream,
    pub(super) space: Space<'a>,
    pub(super) limits: Limits<'a>,
    pub(super) set: &'a TrainingSet,
    /// On signals, the filters. The network is then only their head.
    pub(super) bank: Option<&'a Bank<'a>>,
}

impl Child<'_> {
    /// The network, with its filters if it has any.
    pub(super) fn whole(&self) -> Result<Cow<'_, Network>, Error> {
        self.bank
            .map_or(Ok(Cow::Borrowed(&self.network)), |it| it.join(&self.network).map(Cow::Owned))
    }

    /// The rows that the task's score computes.
    pub(super) fn scored_rows(&self) -> usize {
        self.bank.map_or(self.set.training().rows(), |it| it.windows.computed_rows())
    }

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
        // Of two classes, the first can keep a score of 0.
        let has_spare = self.set.loss() == Loss::CrossEntropy && count == 2;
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

    pub(super) fn tidy(&mut self) -> Result<(), Error> {
        tidy(&mut self.network)
    }
}

/// Drops the nodes that reach no output or have no source.
pub(super) fn tidy(network: &mut Network) -> Result<(), Error> {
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
