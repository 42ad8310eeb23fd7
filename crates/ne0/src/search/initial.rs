//! The networks without hidden nodes that a search begins with.

use ann_graph::{Activation, Network};

use crate::{Error, context::Context};

/// Every output reads the inputs from `first_input` on and the bias, with weights of 0.
pub(super) fn direct(first_input: usize, loops: bool, run: &Context) -> Result<Network, Error> {
    let Context { spec, space, .. } = run;
    let mut network = Network::new(spec.inputs, spec.outputs, space.output_activation)?;
    for output in (0..spec.outputs).map(|index| network.output(index)).collect::<Vec<_>>() {
        for source in first_input..spec.inputs + usize::from(space.bias) {
            network.add_edge(network.input(source), output, 0.0)?;
        }
        // An unbounded node that feeds itself blows up.
        if loops && space.output_activation != Activation::Linear {
            network.add_edge(output, output, 0.0)?;
        }
    }
    Ok(network)
}
