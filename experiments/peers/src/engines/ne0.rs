//! ne0's two presets.

use std::process::{Command, Stdio};

use ann_graph::{Activation, Network, Spec, Task};
use anyhow::{Result, ensure};
use cpu_time::ProcessTime;
use ne0::{Config, Evolution, Search};
use tasks::{Dataset, Loss, Splits};
use wait4::Wait4;

use super::Run;
use crate::measure::{Effort, mean};

#[derive(Clone, Copy)]
pub enum Preset {
    Paper,
    /// Its tournaments, since the peers take no derivatives.
    Adaptive,
    /// With them.
    Guided,
}

impl Preset {
    pub const BOTH: [Self; 2] = [Self::Paper, Self::Adaptive];

    pub fn name(self) -> &'static str {
        match self {
            Self::Paper => "ne0 paper",
            Self::Adaptive => "ne0 adaptive, tournaments",
            Self::Guided => "ne0 adaptive, guided",
        }
    }

    /// The preset's settings, with less of its budget in a quick run.
    pub fn config(self, spec: &Spec, effort: Effort) -> Config {
        let mut config = match self {
            Self::Paper => Config::paper(spec),
            Self::Guided => Config::adaptive(spec),
            Self::Adaptive => Config::adaptive_by(Search::Tournament, spec),
        };
        for limit in [&mut config.stop.generations, &mut config.stop.evaluations] {
            *limit = limit.map(|full| effort.budget(full));
        }
        config
    }

    /// The data as the preset takes it by default.
    pub fn dataset(self, mut splits: Splits) -> Result<Dataset> {
        let loss = match self {
            Self::Paper => Loss::SquaredError,
            Self::Adaptive | Self::Guided => {
                splits.standardise();
                splits.suitable_loss()
            }
        };
        Ok(Dataset::new(&splits, loss)?)
    }
}

/// A whole run on the calling thread, from a new initial population or from copies of `start`.
pub fn run(task: &dyn Task, config: &Config, start: Option<Network>, seed: u64) -> Result<Run> {
    let clock = ProcessTime::now();
    let mut evolution = Evolution::new(task.spec(), config.clone(), seed)?;
    evolution.set_parallel(false);
    if let Some(network) = start {
        evolution.start_from(network)?;
    }
    let outcome = evolution.run(task)?;
    Ok(Run {
        seconds: clock.elapsed().as_secs_f64(),
        evaluations: outcome.evaluations,
        work: evolution.state().work(),
        fitness: outcome.fitness,
        solved: outcome.solved,
        nodes: mean(outcome.history.iter().map(|generation| generation.live_nodes)),
        edges: mean(outcome.history.iter().map(|generation| generation.live_edges)),
    })
}

/// The command line, built if need be.
pub fn executable() -> Result<&'static str> {
    let status = Command::new("cargo")
        .args(["build", "--release", "--quiet", "--bin", "ne0", "--target-dir", "target"])
        .status()?;
    ensure!(status.success(), "cannot build ne0");
    Ok("target/release/ne0")
}

/// The CPU seconds of `ne0 run` under `paper`, from reading its file to writing its report.
pub fn process_seconds(
    executable: &str,
    problem: &str,
    generations: u64,
    seed: u64,
) -> Result<f64> {
    let usage = Command::new(executable)
        .args(["run", problem, "--preset", "paper", "--threads", "1", "--json"])
        .args(["--seed", &seed.to_string(), "--generations", &generations.to_string()])
        .args(["--out", "experiments/out/bench-run", "--force"])
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?
        .wait4()?;
    ensure!(usage.status.success(), "`ne0 run {problem}` failed");
    Ok((usage.rusage.utime + usage.rusage.stime).as_secs_f64())
}

/// Sigmoids in one hidden layer and the output layer, fully connected. Edges are added node by
/// node, each node's bias last, and take their weights from [`weight`] in that order.
pub fn layered(inputs: usize, hidden: usize, outputs: usize) -> Result<Network> {
    let mut network = Network::new(inputs, outputs, Activation::Sigmoid)?;
    let first = (0..inputs).map(|index| network.input(index)).collect();
    let last = (0..outputs).map(|index| network.output(index)).collect();
    let middle = (0..hidden).map(|_| network.add_node(Activation::Sigmoid));
    let layers: [Vec<_>; 3] = [first, middle.collect::<Result<_, _>>()?, last];
    for [sources, targets] in layers.array_windows() {
        for &to in targets {
            for &from in sources.iter().chain(&[network.bias()]) {
                network.add_edge(from, to, weight(network.edges().len()))?;
            }
        }
    }
    Ok(network)
}

/// Arbitrary weights between −0.5 and 0.5, none of them zero.
pub fn weight(index: usize) -> f32 {
    ((index * 37 % 100) as f32 - 49.5) / 100.0
}
