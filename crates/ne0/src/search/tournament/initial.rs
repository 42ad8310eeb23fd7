//! The networks of an initial population.

use ann_graph::{Network, Spec};
use rand::seq::IndexedRandom;

use super::Tournament;
use crate::{
    Error, Prior,
    context::Context,
    operators::Space,
    random::{Purpose, Stream, gaussian, signed},
};

/// The inputs of a hidden node in a network that is not fully connected.
const FEW_INPUTS: usize = 3;

impl Tournament {
    /// The user's network, or a random one. Even slots take a prior's weights, if it has any.
    pub(super) fn initial_network(
        &self,
        slot: usize,
        prior: Option<&Prior>,
        run: &Context,
    ) -> Result<Network, Error> {
        if let Some(network) = run.start {
            return Ok(network.clone());
        }
        let rng = &mut run.stream(Purpose::Initialisation, slot);
        let mut network = self.random_network(run, rng)?;
        if let Some(prior) = prior.filter(|_| slot.is_multiple_of(2)) {
            prior.guide(&mut network, || gaussian(rng));
        }
        Ok(network)
    }

    fn random_network(&self, run: &Context, rng: &mut Stream) -> Result<Network, Error> {
        let Context { spec, space, .. } = run;
        let mut network = Network::new(spec.inputs, spec.outputs, space.output_activation)?;
        let inputs: Vec<_> = (0..spec.inputs).map(|index| network.input(index)).collect();
        let outputs: Vec<_> = (0..spec.outputs).map(|index| network.output(index)).collect();
        let (bias, mut pairs) = (space.bias.then_some(network.bias()), Vec::new());
        for &output in &outputs {
            let sources = if self.founders.connected { &inputs[..] } else { bias.as_slice() };
            pairs.extend(sources.iter().map(|&source| (source, output)));
            pairs.extend(self.self_loops.then_some((output, output)));
        }
        for _ in 0..self.founders.hidden_nodes {
            let node = network.add_node(self.hidden_activation)?;
            let reach = if self.founders.connected { inputs.len() } else { FEW_INPUTS };
            pairs.extend(inputs.sample(rng, reach).copied().chain(bias).map(|it| (it, node)));
            pairs.extend(self.self_loops.then_some((node, node)));
            pairs.extend(outputs.iter().map(|&output| (node, output)));
        }
        let weighted = |(from, to)| (to, from, self.weight_range * signed(rng));
        let mut edges: Vec<_> = pairs.into_iter().map(weighted).collect();
        // In the network's own order every edge is appended, which keeps a large one linear.
        edges.sort_unstable_by_key(|&(to, from, _)| (to, from));
        for (to, from, weight) in edges {
            network.add_edge(from, to, weight)?;
        }
        Ok(network)
    }

    /// The hidden nodes and the edges of each.
    pub(crate) fn initial_size(&self, spec: &Spec, space: Space) -> (usize, usize) {
        let (bias, self_loop) = (usize::from(space.bias), usize::from(self.self_loops));
        let (into_output, read) = match self.founders.connected {
            true => (spec.inputs, spec.inputs),
            false => (bias, spec.inputs.min(FEW_INPUTS)),
        };
        let of_hidden = read.saturating_add(spec.outputs).saturating_add(bias + self_loop);
        let of_outputs = into_output.saturating_add(self_loop).saturating_mul(spec.outputs);
        let hidden = self.founders.hidden_nodes;
        (hidden, of_hidden.saturating_mul(hidden).saturating_add(of_outputs))
    }
}
