//! Runs the studies in `experiments/`. It is started by `cargo xtask reproduce`.
//!
//! A study's file names its kind, and each kind is a module. It asks the [`Lab`] for runs, which
//! come from the cache where they can, and tells an [`Output`](output::Output) what it found.

mod claim;
mod comparison;
mod experience;
mod figures;
mod hypothesis;
mod lab;
mod measure;
mod odds;
mod operators;
mod output;
mod plan;
mod study;
mod transfer;

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::Result;
use clap::Parser;

use crate::{lab::Lab, study::Study};

/// Runs a study, prints what it found, and writes that as Markdown, HTML, SVG and CSV.
#[derive(Parser)]
#[command(bin_name = "cargo xtask reproduce")]
struct Options {
    /// A study in experiments/, a TOML file of your own, or `all`
    #[arg(value_name = "NAME|FILE", required_unless_present = "list")]
    study: Option<String>,
    /// List the studies in experiments/
    #[arg(long, conflicts_with = "study")]
    list: bool,
    /// Use the study's small sizes: a check that it works, not a measurement
    #[arg(long)]
    quick: bool,
    /// Runs of each task and arm, in place of the study's own number
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    runs: Option<u32>,
    /// Run everything again, even what has finished before
    #[arg(long)]
    fresh: bool,
    /// Where the Proben1 files are
    #[arg(long, value_name = "DIR", default_value = "datasets")]
    data_dir: PathBuf,
    /// Where results and finished runs are kept
    #[arg(long, value_name = "DIR", default_value = "experiments/out")]
    out: PathBuf,
}

fn main() -> ExitCode {
    match run(Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: Options) -> Result<()> {
    let Some(name) = &options.study else {
        for name in study::names()? {
            writeln!(io::stdout(), "{name:20}{}", Study::load(&name, false)?.title)?;
        }
        return Ok(());
    };
    let study = Study::load(name, options.quick)?;
    study.run(&Lab::new(options))?;
    Ok(())
}
