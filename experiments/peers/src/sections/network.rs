//! One network on one table, compiled and evaluated in full by each library.

use std::hint::black_box;

use ann_graph::{Activation, Evaluator, Network, NodeId, Task};
use anyhow::{Result, anyhow, ensure};
use genoxide::{neat, nn};
use report::Table;
use tasks::{Dataset, Loss};

use crate::{
    data::{self, Training},
    engines::{
        genoxide::{fit, squared_error},
        ne0::{layered, weight},
    },
    measure::{Effort, FIRST_SEED, figure, geometric_mean, race, ratio},
};

const HIDDEN: usize = 8;

pub fn measure(effort: Effort) -> Result<String> {
    let (turns, budget) = (effort.runs(11), effort.budget(3_000));
    let mut table = Table::new([
        "Data",
        "Rows",
        "Network",
        "Nodes / edges",
        "genoxide, µs",
        "ne0, µs",
        "Ratio",
    ]);
    let mut ratios = Vec::new();
    for problem in data::PROBLEMS {
        let splits = data::load(problem)?;
        let (training, task) = (Training::of(&splits), Dataset::new(&splits, Loss::SquaredError)?);
        let mut compare = |kind: &str, network: Network, peer: &dyn Fn() -> Result<f64>| {
            let own = || {
                let score = task.score(&mut Evaluator::new(black_box(&network)), 0);
                score.map(|score| score.fitness).map_err(|error| anyhow!(error))
            };
            let (expected, found) = (peer()?, own()?);
            let agree = (found / expected - 1.0).abs() < 1e-4;
            ensure!(agree, "{problem}, {kind}: genoxide's error is {expected} and ne0's {found}");
            let keep = |error: f64| _ = black_box(error);
            let [theirs, ours] = race(turns, [&mut || peer().map(keep), &mut || own().map(keep)])?;
            let size = Evaluator::new(&network).size();
            table.row([
                problem,
                &figure(training.inputs.nrows() as f64),
                kind,
                &format!("{} / {}", size.nodes, size.edges),
                &figure(theirs * 1e6),
                &figure(ours * 1e6),
                &ratio(theirs / ours),
            ]);
            ratios.push(theirs / ours);
            Ok(())
        };

        let winner = fit(&training, budget, FIRST_SEED)?.winner;
        compare("evolved", translate(&winner)?, &|| squared_error(&winner, &training))?;

        let (inputs, outputs) = (training.inputs.ncols(), training.targets.ncols());
        let mlp = nn::Mlp::new([inputs, HIDDEN, outputs], nn::Activation::Sigmoid)?;
        let mlp = mlp.output_activation(nn::Activation::Sigmoid).bias(true);
        let weights: Vec<f64> = (0..mlp.parameters()).map(|index| weight(index).into()).collect();
        compare("layered", layered(inputs, HIDDEN, outputs)?, &|| {
            let mut network = mlp.with(&weights)?;
            Ok(training.squared_error(|inputs, outputs| network.forward(inputs, outputs)))
        })?;
    }
    table.row(["geometric mean", "", "", "", "", "", &ratio(geometric_mean(ratios))]);
    Ok(format!(
        "## The same network on the same rows\n\n\
         Time to compile a network and take its squared error on the training rows, with nothing \
         kept between calls. Medians over turns (n = {turns}). The evolved network is the winner \
         of genoxide's NEAT after {} evaluations. The layered one has {HIDDEN} hidden sigmoids, \
         and genoxide runs it as a dense `Mlp`. genoxide computes in `f64` and ne0 in `f32`; their \
         errors are checked to agree within 0.01%.\n\n{}",
        figure(budget as f64),
        table.markdown()
    ))
}

/// NEAT's network as one of ours. Both list the inputs, the bias, the outputs and the hidden nodes.
fn translate(theirs: &neat::Network) -> Result<Network> {
    /// NEAT's sigmoid is this much steeper than the plain one.
    const STEEPNESS: f64 = 4.9;
    let mut ours = Network::new(theirs.inputs(), theirs.outputs(), Activation::Sigmoid)?;
    for _ in 0..theirs.hidden() {
        ours.add_node(Activation::Sigmoid)?;
    }
    let place = |id| NodeId(theirs.nodes().partition_point(|node| node.id() < id) as u32);
    for edge in theirs.connections().iter().filter(|edge| edge.is_enabled()) {
        ours.add_edge(place(edge.from()), place(edge.to()), (STEEPNESS * edge.weight()) as f32)?;
    }
    Ok(ours)
}
