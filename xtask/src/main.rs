//! `cargo xtask`: downloads the data, and starts the studies and the benchmark as release builds.
//! It depends on no crate of the workspace, so that it compiles quickly.

mod fetch;
mod manifest;
mod study;

use std::{
    env,
    path::{self, Path},
    process::{Command, ExitCode},
};

use anyhow::{Context, Result};
use clap::{Args, Parser};

use crate::manifest::Entry;

/// Downloads the data, and starts the studies and the benchmark.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Xtask {
    /// Download Proben1 problems into datasets/
    FetchData {
        /// Problems such as cancer2 [default: the paper's seven]
        names: Vec<String>,
        /// Fetch the first permutation of all 15 problems
        #[arg(long, conflicts_with = "names")]
        all: bool,
        /// A folder or a mirror's URL, laid out as Proben1 is
        #[arg(long, value_name = "DIR|URL", env = MIRROR, default_value = fetch::UPSTREAM)]
        from: String,
    },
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

const MIRROR: &str = "PROBEN1_MIRROR";

fn main() -> ExitCode {
    run(Xtask::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn run(task: Xtask) -> Result<ExitCode> {
    match task {
        Xtask::FetchData { names, all, from } => {
            let entries = match (all, names.is_empty()) {
                (true, _) => manifest::first_permutations(),
                (false, true) => manifest::named(&manifest::PAPER)?,
                (false, false) => manifest::named(&names)?,
            };
            let fetched = fetch::fetch(&entries, &from, &root().join("datasets"))?;
            eprintln!("{fetched} fetched, {} already there", entries.len() - fetched);
            Ok(ExitCode::SUCCESS)
        }
        Xtask::Reproduce(Forwarded { mut arguments }) => {
            for argument in &mut arguments {
                // The study runs in the workspace's root, which need not be where the user is.
                if Path::new(argument).is_file() {
                    *argument = path::absolute(&argument)?.display().to_string();
                }
                fetch_missing(&study::needs(argument, &root().join("experiments")))?;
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

fn fetch_missing(entries: &[Entry]) -> Result<usize> {
    let source = env::var(MIRROR).unwrap_or_else(|_| fetch::UPSTREAM.into());
    fetch::fetch(entries, &source, &root().join("datasets"))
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
