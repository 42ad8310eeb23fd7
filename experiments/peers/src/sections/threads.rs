//! Two threads against one, by the clock on the wall.

use std::time::Instant;

use ann_graph::Task;
use anyhow::{Result, ensure};
use ne0::Evolution;
use rayon::{ThreadPoolBuilder, prelude::*};
use report::Table;
use tasks::Xor;

use crate::{
    data,
    engines::ne0::Preset::{self, Adaptive, Paper},
    measure::{Effort, figure, median, ratio, seeds},
};

/// What is spread over the threads.
#[derive(Clone, Copy, PartialEq)]
enum Spread {
    Runs,
    Individuals,
}

pub fn measure(effort: Effort) -> Result<String> {
    let turns = effort.runs(3);
    let pool = |threads| ThreadPoolBuilder::new().num_threads(threads).build();
    let pools = [pool(1)?, pool(2)?];
    let mut table =
        Table::new(["Task", "Preset", "Runs", "Spread", "One thread, ms", "Two, ms", "Speed-up"]);
    let mut compare = |name: &str, task: &dyn Task, preset: Preset, runs: u64, spread: Spread| {
        let config = preset.config(&task.spec(), effort);
        let run = |seed| -> Result<_> {
            let mut evolution = Evolution::new(task.spec(), config.clone(), seed)?;
            evolution.set_parallel(spread == Spread::Individuals);
            Ok(evolution.run(task)?.network)
        };
        let mut times = Vec::new();
        for _ in 0..turns {
            let [one, two] = pools.each_ref().map(|pool| {
                let clock = Instant::now();
                let winners: Result<Vec<_>> = pool.install(|| match spread {
                    Spread::Runs => seeds(runs).into_par_iter().map(run).collect(),
                    Spread::Individuals => seeds(runs).map(run).collect(),
                });
                (winners, clock.elapsed().as_secs_f64())
            });
            ensure!(one.0? == two.0?, "{name}: the winners depend on the number of threads");
            times.push([one.1, two.1]);
        }
        let [one, two] = [0, 1].map(|pool| median(times.iter().map(|turn| turn[pool])));
        table.row([
            name,
            preset.name(),
            &runs.to_string(),
            if spread == Spread::Runs { "runs" } else { "individuals" },
            &figure(1e3 * one),
            &figure(1e3 * two),
            &ratio(one / two),
        ]);
        Ok(())
    };
    compare("cancer1", &Paper.dataset(data::load("cancer1")?)?, Paper, 30, Spread::Runs)?;
    for preset in Preset::BOTH {
        let task = preset.dataset(data::load("thyroid1")?)?;
        compare("thyroid1", &task, preset, 1, Spread::Individuals)?;
    }
    compare("XOR", &Xor, Adaptive, 500, Spread::Individuals)?;
    Ok(format!(
        "## Two threads against one\n\n\
         Wall time, which needs two idle cores. Medians over turns (n = {turns}). Either whole \
         runs are spread over the threads, or the runs follow one another and ne0 may spread each \
         generation's individuals. The winners are checked to be the same.\n\n{}",
        table.markdown()
    ))
}
