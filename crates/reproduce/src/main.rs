//! Runs the studies in `experiments/`. It is started by `cargo xtask reproduce`.
//!
//! A study's file names its kind, and each kind is a module. It asks the [`Lab`] for runs, which
//! come from the cache where they can, and tells an [`Output`](output::Output) what it found.

mod claim;
mod comparison;
mod experience;
mod figures;
mod lab;
mod measure;
mod operators;
mod output;
mod plan;
mod study;
mod transfer;

use std::{
    io::{self, Write},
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
    #[command(flatten)]
    lab: Lab,
}

fn main() -> ExitCode {
    let Err(error) = run(Options::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    ExitCode::FAILURE
}

fn run(options: Options) -> Result<()> {
    let Some(name) = &options.study else {
        for name in study::names()? {
            writeln!(io::stdout(), "{name:20}{}", Study::load(&name, false)?.title)?;
        }
        return Ok(());
    };
    Study::load(name, options.lab.quick)?.run(&options.lab)?;
    Ok(())
}
