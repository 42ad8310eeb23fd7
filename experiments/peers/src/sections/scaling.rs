//! Time and peak memory at ten times the work. Peak memory never falls, so each run has a process
//! of its own.

use std::{env, process::Command};

use ann_graph::Task;
use anyhow::{Context, Result, ensure};
use ndarray::Axis;
use ne0::{
    Operator::{RemoveConnection, RemoveNode},
    Search,
};
use report::Table;
use tasks::{Examples, Targets};

use crate::{
    data,
    engines::ne0::{Preset, layered, run},
    measure::{Effort, FIRST_SEED, figure, median, ratio, system_fact},
};

const PROBLEM: &str = "card1";

#[derive(Clone, Copy)]
struct Case {
    name: &'static str,
    /// Of each training row.
    copies: usize,
    /// Of each input and of each class.
    columns: usize,
    classes: usize,
    population: usize,
    generations: u64,
    /// The hidden nodes of the first networks, or `None` for the preset's own initial population.
    hidden: Option<usize>,
}

const BASE: Case = Case {
    name: "base",
    copies: 1,
    columns: 1,
    classes: 1,
    population: 50,
    generations: 200,
    hidden: Some(4),
};

const CASES: [Case; 8] = [
    BASE,
    Case { name: "10× rows", copies: 10, ..BASE },
    Case { name: "10× columns", columns: 10, ..BASE },
    Case { name: "10× classes", classes: 10, ..BASE },
    Case { name: "10× population", population: 500, ..BASE },
    Case { name: "10× generations", generations: 2_000, ..BASE },
    Case { name: "10× network", hidden: Some(40), ..BASE },
    Case { name: "long run", generations: 10_000, hidden: None, ..BASE },
];

/// The table's rows, by whose number a child is told what to measure.
fn rows() -> impl Iterator<Item = (Preset, Case)> {
    let guided = CASES[..6].iter().map(|&case| {
        let (population, generations) =
            (case.population * 4 / BASE.population, case.generations / 10);
        (Preset::Guided, Case { population, generations, hidden: None, ..case })
    });
    Preset::BOTH.into_iter().flat_map(|preset| CASES.map(|case| (preset, case))).chain(guided)
}

pub fn measure(effort: Effort) -> Result<String> {
    let turns = effort.runs(3);
    let mut table = Table::new([
        "Preset",
        "Case",
        "Generations",
        "Evaluations",
        "Mean edges",
        "ms",
        "Peak MB",
        "Work",
        "Time",
        "Memory",
    ]);
    let mut base = [f64::NAN; 3];
    for (row, (preset, case)) in rows().enumerate() {
        let turns = if case.generations < 10_000 { turns } else { 1 };
        let samples = (0..turns).map(|_| spawn(row, effort)).collect::<Result<Vec<_>>>()?;
        let [trained, figures @ ..] =
            [0, 1, 2, 3, 4].map(|of| median(samples.iter().map(|sample| sample[of])));
        let [evaluations, edges, time, memory] = figures;
        let work = if trained > 0.0 { trained } else { evaluations * edges * case.copies as f64 };
        let costs = [work, time, memory];
        if case.name == BASE.name {
            base = costs;
        }
        let generations = figure(effort.budget(case.generations) as f64);
        let labels = [preset.name().into(), case.name.into(), generations];
        let growth = [0, 1, 2].map(|of| ratio(costs[of] / base[of]));
        table.row(labels.into_iter().chain(figures.map(figure)).chain(growth));
    }
    Ok(format!(
        "## Ten times the work\n\n\
         The base is {PROBLEM} with a population of {}, starting from a layered network with 4 \
         hidden nodes. So that it keeps its size, nothing is removed and it may grow by a quarter. \
         The long run has the preset's own initial population, operators and limits, and is made once; the \
         others are medians over turns (n = {turns}). \
         Work is evaluations × rows × mean edges. The guided search has its own initial population, 4 children \
         and a tenth of the generations, and counts its own multiply-adds. Columns are repeated, and \
         classes split at will. In all, \
         the last three columns are against the base. Peak memory is the resident size of the \
         whole process, which only Linux reports here.\n\n{}",
        BASE.population,
        table.markdown()
    ))
}

/// The five figures that [`child`] prints.
fn spawn(row: usize, effort: Effort) -> Result<[f64; 5]> {
    let output = Command::new(env::current_exe()?)
        .args(["--scaling-row", &row.to_string()])
        .args(effort.quick.then_some("--quick"))
        .output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let text = String::from_utf8(output.stdout)?;
    let figures: Vec<f64> = text.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
    Ok(figures.as_slice().try_into()?)
}

/// Makes one run, and prints its work of training, evaluations, mean edges, milliseconds and peak megabytes.
pub fn child(row: usize, effort: Effort) -> Result<()> {
    let (preset, case) = rows().nth(row).context("the table has no such row")?;
    let mut splits = data::load(PROBLEM)?;
    for part in [&mut splits.training, &mut splits.validation, &mut splits.test] {
        widen(part, case);
    }
    // The settings are those for the original rows, so that only one thing changes.
    let spec = preset.dataset(splits.clone())?.spec();
    let mut config = preset.config(&spec, effort);
    splits.training = repeat(&splits.training, case.copies);
    if let Search::Tournament(it) = &mut config.search {
        it.elites = it.elites * case.population / config.population;
    }
    config.population = case.population;
    config.stop.generations = Some(effort.budget(case.generations));
    (config.stop.evaluations, config.stop.stall, config.stop.work) = (None, None, None);
    let start = case.hidden.map(|hidden| layered(spec.inputs, hidden, spec.outputs));
    let start = start.transpose()?;
    if let Some(network) = &start {
        config.operators.retain(|operator| !matches!(operator, RemoveNode | RemoveConnection));
        // With many classes, the limit must still hold a network that joins every input to each.
        config.max_edges = (network.edges().len() * 5 / 4).max(spec.inputs * spec.outputs);
        config.max_hidden_nodes = network.hidden().len() * 5 / 4;
    }

    let run = run(&preset.dataset(splits)?, &config, start, FIRST_SEED)?;
    let peak = system_fact("/proc/self/status", "VmHWM");
    let kibibytes = peak.and_then(|text| text.trim_end_matches(" kB").parse().ok());
    let megabytes = kibibytes.unwrap_or(f64::NAN) * 1024.0 / 1e6;
    println!("{} {} {} {} {megabytes}", run.work, run.evaluations, run.edges, 1e3 * run.seconds);
    Ok(())
}

fn widen(examples: &mut Examples, case: Case) {
    let columns = Vec::from_iter(0..examples.inputs.ncols()).repeat(case.columns);
    examples.inputs = examples.inputs.select(Axis(1), &columns);
    if let Targets::Classes { labels, count } = &mut examples.targets {
        labels.iter_mut().zip(0..).for_each(|(label, row)| *label += *count * (row % case.classes));
        *count *= case.classes;
    }
}

fn repeat(examples: &Examples, copies: usize) -> Examples {
    let rows = Vec::from_iter(0..examples.inputs.nrows()).repeat(copies);
    let targets = match &examples.targets {
        Targets::Numbers(numbers) => Targets::Numbers(numbers.select(Axis(0), &rows)),
        Targets::Classes { labels, count } => {
            Targets::Classes { labels: labels.repeat(copies), count: *count }
        }
    };
    Examples { inputs: examples.inputs.select(Axis(0), &rows), targets }
}
