//! The first networks of a population.

use ann_graph::{Network, Spec};

use rand::seq::IndexedRandom;

use crate::{
    Config, Error,
    random::{Stream, signed},
};

/// The inputs of a hidden node in a founder that is not fully connected.
const FEW_INPUTS: usize = 3;

/// A network of the shape that the config's `founders` asks for, with random weights.
pub(crate) fn founder(spec: &Spec, config: &Config, rng: &mut Stream) -> Result<Network, Error> {
    let mut network = Network::new(spec.inputs, spec.outputs, config.output_activation)?;
    let inputs: Vec<_> = (0..spec.inputs).map(|index| network.input(index)).collect();
    let outputs: Vec<_> = (0..spec.outputs).map(|index| network.output(index)).collect();
    let bias = config.bias.then_some(network.bias());
    let mut pairs = Vec::new();
    for &output in &outputs {
        if config.founders.connected {
            pairs.extend(inputs.iter().map(|&input| (input, output)));
        } else {
            pairs.extend(bias.map(|bias| (bias, output)));
        }
        pairs.extend(config.self_loops.then_some((output, output)));
    }
    Error::unless(
        config.founders.hidden_nodes <= config.max_hidden_nodes,
        "max_hidden_nodes",
        TOO_SMALL,
    )?;
    for _ in 0..config.founders.hidden_nodes {
        Error::unless(pairs.len() <= config.max_edges, "max_edges", TOO_SMALL)?;
        let node = network.add_node(config.hidden_activation)?;
        let reach = if config.founders.connected { inputs.len() } else { FEW_INPUTS };
        let sources: Vec<_> = inputs.sample(rng, reach).copied().chain(bias).collect();
        pairs.extend(sources.into_iter().map(|source| (source, node)));
        pairs.extend(config.self_loops.then_some((node, node)));
        pairs.extend(outputs.iter().map(|&output| (node, output)));
    }
    Error::unless(pairs.len() <= config.max_edges, "max_edges", TOO_SMALL)?;
    for (from, to) in pairs {
        network.add_edge(from, to, config.weight_range * signed(rng))?;
    }
    Ok(network)
}

/// The complaint about a limit on size that the first networks already break.
pub(crate) const TOO_SMALL: &str = "is less than the first networks need";
