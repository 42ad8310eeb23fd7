//! `cargo xtask`: downloads the data, and starts the studies and the benchmark as release builds.
//! It depends on no crate of the workspace, so that it compiles quickly.

mod fetch;
mod manifest;
mod request;
mod study;
mod uci;

use std::{
    env,
    path::{self, Path},
    process::{Command, ExitCode},
};

use anyhow::{Context, Result};
use clap::{Args, Parser};

use crate::{manifest::Entry, request::Request};

/// Downloads the data, and starts the studies and the benchmark.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Xtask {
    /// Download Proben1 problems or UCI tables into datasets/
    FetchData(Request),
    /// Run a study of experiments/, after fetching the data that it names
    Reproduce(Forwarded),
    /// Measure ne0 beside its peers, after fetching the paper's problems
    Bench(Forwarded),
}

#[derive(Args)]
#[command(disable_help_flag = true)]
struct Forwarded {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<String>,
}

fn main() -> ExitCode {
    run(Xtask::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn run(task: Xtask) -> Result<ExitCode> {
    match task {
        Xtask::FetchData(request) => {
            let (mut wanted, mut fetched) = (0, 0);
            for batch in request.batches(proben1_mirror().as_deref())? {
                let folder = root().join("datasets").join(batch.folder);
                wanted += batch.entries.len();
                fetched += fetch::fetch(&batch.entries, batch.source, &folder)?;
            }
            eprintln!("{fetched} fetched, {} already there", wanted - fetched);
            Ok(ExitCode::SUCCESS)
        }
        Xtask::Reproduce(Forwarded { mut arguments }) => {
            let has_data = arguments.iter().any(|it| it.starts_with("--data-dir"));
            for argument in &mut arguments {
                // The study runs in the workspace's root, which need not be where the user is.
                if Path::new(argument).is_file() {
                    *argument = path::absolute(&argument)?.display().to_string();
                }
                if has_data {
                    continue;
                }
                let (studies, tables) =
                    (root().join("experiments"), root().join("datasets").join(uci::ALL));
                fetch_missing(&study::needs(argument, &studies))?;
                fetch::fetch(&study::tables(argument, &studies), fetch::UCI, &tables)?;
            }
            run_release(["--package", "reproduce"], &arguments)
        }
        Xtask::Bench(Forwarded { arguments }) => {
            if !arguments.iter().any(|argument| argument == "--help" || argument == "-h") {
                fetch_missing(&manifest::named(&manifest::PAPER)?)?;
            }
            run_release(["--manifest-path", "experiments/peers/Cargo.toml"], &arguments)
        }
    }
}

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the workspace")
}

fn proben1_mirror() -> Option<String> {
    env::var(fetch::PROBEN1_MIRROR).ok()
}

fn fetch_missing(entries: &[Entry]) -> Result<usize> {
    let mirror = proben1_mirror();
    fetch::fetch(entries, fetch::PROBEN1.or_at(mirror.as_deref()), &root().join("datasets"))
}

fn run_release(package: [&str; 2], arguments: &[String]) -> Result<ExitCode> {
    let status = Command::new(env!("CARGO"))
        .current_dir(root())
        .args(["run", "--release"])
        .args(package)
        .arg("--")
        .args(arguments)
        .status()
        .context("cannot start cargo")?;
    Ok(status.code().map_or(ExitCode::FAILURE, |code| ExitCode::from(code as u8)))
}
