//! Evaluations and time to solve our tasks, for every engine by the same simulator and rule.

use anyhow::Result;
use ne0::{Config, Operator};
use report::Table;

use crate::{
    engines::{self, Run, genoxide, radiate, sizes},
    measure::{Effort, figure, mean, median, ratio, seeds},
    puzzle::Puzzle,
};

/// Makes one run, given a cap on evaluations and a seed.
type Solver = fn(&Puzzle, u64, u64) -> Result<Run>;

/// Which runs a solver gets.
#[derive(Clone, Copy)]
enum Scope {
    All,
    /// Those of the tasks that have a vector simulator.
    Batched,
    /// The first few of each task.
    First(usize),
}

/// ne0 comes first.
const SOLVERS: [(&str, Solver, Scope); 7] = [
    ("ne0 adaptive", solve_by_ne0::<true>, Scope::All),
    ("ne0 adaptive, not pruned", solve_by_ne0::<false>, Scope::All),
    ("genoxide NEAT", genoxide::solve_by_neat, Scope::All),
    ("genoxide CMA-ES", genoxide::solve_by_cmaes, Scope::All),
    ("genoxide CMA-ES, same shape", genoxide::solve_by_small_cmaes::<false>, Scope::All),
    ("The same, with ne0's SIMD simulator", genoxide::solve_by_small_cmaes::<true>, Scope::Batched),
    // Its failures take minutes.
    ("radiate", radiate::solve, Scope::First(5)),
];

pub fn measure(effort: Effort) -> Result<String> {
    let cap = effort.budget(100_000);
    let mut table = Table::new([
        "Task",
        "Engine",
        "Solved",
        "Mean evaluations",
        "Median evaluations",
        "Mean nodes / edges",
        "Median ms",
        "ms a solution",
        "Against ne0",
    ]);
    for (task, puzzle) in Puzzle::all() {
        let count = effort.runs(if matches!(puzzle, Puzzle::Xor) { 50 } else { 30 });
        let mut runs: [Vec<Run>; SOLVERS.len()] = Default::default();
        for seed in seeds(count) {
            for (runs, (_, solve, scope)) in runs.iter_mut().zip(SOLVERS) {
                let takes_part = match scope {
                    Scope::All => true,
                    Scope::Batched => puzzle.task().batched().is_some(),
                    Scope::First(most) => runs.len() < most,
                };
                if takes_part {
                    runs.push(solve(&puzzle, cap, seed)?);
                }
            }
        }
        let solved = |runs: &[Run]| runs.iter().filter(|run| run.solved).count();
        let cost =
            |runs: &[Run]| runs.iter().map(|run| run.seconds).sum::<f64>() / solved(runs) as f64;
        for (theirs, (engine, ..)) in runs.iter().zip(SOLVERS).filter(|(runs, _)| !runs.is_empty())
        {
            let evaluations = || theirs.iter().map(|run| run.evaluations as f64);
            table.row([
                task,
                engine,
                &format!("{} of {}", solved(theirs), theirs.len()),
                &figure(mean(evaluations())),
                &figure(median(evaluations())),
                &sizes(theirs),
                &figure(1e3 * median(theirs.iter().map(|run| run.seconds))),
                &figure(1e3 * cost(theirs)),
                &ratio(cost(theirs) / cost(&runs[0])),
            ]);
        }
    }
    Ok(format!(
        "## Solving XOR, the ant and the poles\n\n\
         Every engine plays ne0's tasks, with the same simulator, fitness and rule for solved. A \
         run ends with the generation that solves the task or passes {} evaluations, and `adaptive` then prunes its winner. Failed runs \
         count with all that they spent, so where there are any, the mean evaluations understate \
         the cost. The time a solution is that of all runs divided by the number solved, and the \
         last column divides it by ne0's, so above 1 ne0 is quicker.\n\n\
         {} {} {} Outside XOR, a sigmoid output `y` is read as `2y − 1`.\n\n{}",
        figure(cap as f64),
        genoxide::NEAT_SETTINGS,
        genoxide::CMAES_SETTINGS,
        radiate::SOLVE_SETTINGS,
        table.markdown()
    ))
}

fn solve_by_ne0<const PRUNED: bool>(puzzle: &Puzzle, cap: u64, seed: u64) -> Result<Run> {
    let mut config = Config::adaptive(&puzzle.task().spec());
    config.operators.retain(|&operator| PRUNED || operator != Operator::Prune);
    config.stop.generations = None;
    config.stop.evaluations = Some(cap);
    engines::ne0::run(puzzle.task(), &config, None, seed)
}
