//! A race to the training error at which genoxide's NEAT ends.

use ann_graph::{Spec, Task};
use anyhow::Result;
use ne0::Config;
use report::Table;
use tasks::{Dataset, Loss, Splits};

use crate::{
    data::{self, Training},
    engines::{self, genoxide, sizes},
    measure::{Effort, figure, geometric_mean, median, ratio, seeds},
};

/// The evaluations after which ne0 gives up, for each one that the peer has.
const PATIENCE: u64 = 25;

pub fn measure(effort: Effort) -> Result<String> {
    let (count, budget) = (effort.runs(3), effort.budget(20_000));
    let mut table = Table::new([
        "Inputs",
        "Data",
        "Error",
        "NEAT's nodes / edges",
        "NEAT ends, ms",
        "NEAT first there, ms",
        "ne0 gets there",
        "ne0's nodes / edges",
        "ne0's evaluations",
        "ne0, ms",
        "Against the end",
        "Against first there",
    ]);
    for (inputs, standardise) in [("the file's", false), ("standardised", true)] {
        let mut ratios = Vec::new();
        for problem in data::PROBLEMS {
            let mut splits = data::load(problem)?;
            if standardise {
                splits.standardise();
            }
            let (cells, leads) = compare(&splits, budget, count)?;
            let labels = [inputs, problem].map(String::from);
            table.row(labels.into_iter().chain(cells).chain(leads.map(ratio)));
            ratios.push(leads);
        }
        let overall = [0, 1].map(|of| ratio(geometric_mean(ratios.iter().map(|leads| leads[of]))));
        let labels = [inputs, "geometric mean"].into_iter().chain([""; 8]);
        table.row(labels.map(String::from).chain(overall));
    }
    Ok(format!(
        "## Time to reach the peer's training error\n\n\
         genoxide's NEAT, with its defaults, lowers the squared error for {} evaluations. ne0's \
         `adaptive` preset then runs until its error is as low, on the same inputs and the same \
         loss: its derivatives and its use of validation rows are off, so it is the covariance search. NEAT may meet its last error \
         well before it ends, so both times are given. Medians over seeds (n = {count}); a seed on \
         which ne0 is not there after {} evaluations has a ratio of 0.\n\n{}",
        figure(budget as f64),
        figure((PATIENCE * budget) as f64),
        table.markdown()
    ))
}

/// One row's figures, and how many times sooner ne0 is than the peer's end and its first arrival.
fn compare(splits: &Splits, budget: u64, count: u64) -> Result<([String; 8], [f64; 2])> {
    let (training, task) = (Training::of(splits), Dataset::new(splits, Loss::SquaredError)?);
    let mut config = Config::adaptive(&Spec { differentiable: false, ..task.spec() });
    config.validation = false;
    config.stop.generations = None;
    config.stop.evaluations = Some(PATIENCE * budget);
    let (mut theirs, mut arrivals, mut ours, mut leads) = (vec![], vec![], vec![], vec![]);
    for seed in seeds(count) {
        let peer = genoxide::fit(&training, budget, seed)?;
        config.stop.target = Some(peer.run.fitness);
        let own = engines::ne0::run(&task, &config, None, seed)?;
        let lead = |seconds: f64| if own.solved { seconds / own.seconds } else { 0.0 };
        leads.push([peer.run.seconds, peer.best_after].map(lead));
        theirs.push(peer.run);
        arrivals.push(peer.best_after);
        ours.push(own);
    }
    let cells = [
        figure(median(theirs.iter().map(|run| run.fitness))),
        sizes(&theirs),
        figure(1e3 * median(theirs.iter().map(|run| run.seconds))),
        figure(1e3 * median(arrivals)),
        format!("{} of {count}", ours.iter().filter(|run| run.solved).count()),
        sizes(&ours),
        figure(median(ours.iter().map(|run| run.evaluations as f64))),
        figure(1e3 * median(ours.iter().map(|run| run.seconds))),
    ];
    Ok((cells, [0, 1].map(|of| median(leads.iter().map(|lead| lead[of])))))
}
