//! Evaluations a CPU-second in whole runs, breeding and bookkeeping included.

use ann_graph::Task;
use anyhow::Result;
use report::{Table, number};

use crate::{
    data::{self, Training},
    engines::{Run, genoxide, ne0, ne0::Preset, radiate, sizes},
    measure::{Effort, figure, geometric_mean, median, ratio, seeds},
};

pub fn measure(effort: Effort) -> Result<String> {
    let (count, budget) = (effort.runs(9), effort.budget(5_000));
    let executable = ne0::executable()?;
    let names = [
        "genoxide NEAT",
        "radiate",
        Preset::Paper.name(),
        Preset::Adaptive.name(),
        "ne0 paper, whole process",
    ];
    let mut table = Table::new([
        "Data",
        "Engine",
        "Evaluations a run",
        "Mean nodes / edges",
        "Evaluations a second",
        "Against the fastest peer",
    ]);
    let mut ratios = Vec::new();
    for problem in data::PROBLEMS {
        let splits = data::load(problem)?;
        let training = Training::of(&splits);
        let mut runs: [Vec<Run>; 5] = Default::default();
        for seed in seeds(count) {
            runs[0].push(genoxide::fit(&training, budget, seed)?.run);
            runs[1].push(radiate::fit(&training, budget, seed)?);
            for (runs, preset) in runs[2..].iter_mut().zip(Preset::BOTH) {
                let task = preset.dataset(splits.clone())?;
                runs.push(ne0::run(&task, &preset.config(&task.spec(), effort), None, seed)?);
            }
            let seconds = ne0::process_seconds(executable, problem, effort.budget(1_000), seed)?;
            let process = runs[2].last().map(|&same| Run { seconds, ..same });
            runs[4].extend(process);
        }
        let rate = |run: &Run| run.evaluations as f64 / run.seconds;
        let rates = runs.each_ref().map(|runs| median(runs.iter().map(rate)));
        let fastest_peer = rates[0].max(rates[1]);
        for ((name, runs), rate) in names.iter().zip(&runs).zip(rates) {
            table.row([
                problem,
                name,
                &figure(median(runs.iter().map(|run| run.evaluations as f64))),
                &sizes(runs),
                &figure(rate),
                &ratio(rate / fastest_peer),
            ]);
        }
        ratios.push(rates.map(|rate| rate / fastest_peer));
    }
    for (engine, name) in names.iter().enumerate().skip(2) {
        let overall = geometric_mean(ratios.iter().map(|ratios| ratios[engine]));
        table.row(["geometric mean", name, "", "", "", &ratio(overall)]);
    }
    Ok(format!(
        "## Evaluations a CPU-second in whole runs\n\n\
         Medians over seeds (n = {count}). ne0's presets run to their own ends, and a mutation \
         that needs no evaluation is not counted. The peers stop after {} evaluations, while their \
         networks are still small. The peers and `paper` lower the squared error on the file's \
         inputs; `adaptive`, by tournaments, lowers cross-entropy on standardised inputs, and its scorings of the \
         validation rows count. The whole process is the same run by `ne0 run`, which also reads the \
         file and writes every result. genoxide's NEAT has its defaults (population 150). {}\n\n{}",
        number(budget as f64),
        radiate::FIT_SETTINGS,
        table.markdown()
    ))
}
