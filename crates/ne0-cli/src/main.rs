//! The `ne0` command: arguments, signals, progress and printing. The work is [`runner`]'s.

mod console;
mod drive;
mod explain;
mod export;
mod fit;
mod options;
mod predict;
mod print;
mod progress;
mod resume;
mod saved;
mod size;
mod spelling;
mod start;

use std::{
    io::{self, ErrorKind, Write},
    process::ExitCode,
};

use anyhow::{Result, anyhow};
use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use tracing::level_filters::LevelFilter;

/// Evolves small neural networks, and shows which mutation brought which gain.
#[derive(Parser)]
#[command(name = "ne0", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Show every note on the table, and log each new best network; twice, each step of training too
    #[arg(short, long, global = true, action = clap::ArgAction::Count)]
    verbose: u8,
}

const EXAMPLES: &str = "\
Examples:
  ne0 run ant
  ne0 run cancer1 --preset paper --runs 10
  ne0 fit datasets/throws.csv --target distance
  ne0 predict runs/throws-1 datasets/throws.csv
  ne0 export runs/throws-1 -o throws.onnx
  ne0 resume runs/ant-1 --evaluations 500000";

#[derive(Subcommand)]
enum Command {
    Run(Box<start::Start>),
    Fit(Box<fit::Fit>),
    Predict(predict::Predict),
    Export(export::Export),
    Resume(resume::Resume),
    Report(saved::Report),
    Learn(saved::Learn),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(ne0 completions bash)")]
    Completions {
        /// The shell
        shell: Shell,
    },
}

fn main() -> ExitCode {
    let Cli { command, verbose } = Cli::parse();
    let level =
        [LevelFilter::WARN, LevelFilter::DEBUG, LevelFilter::TRACE][verbose.min(2) as usize];
    tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .with_max_level(level)
        .with_target(false)
        .log_internal_errors(false)
        .init();
    let result = execute(command).and_then(|()| match console::failure() {
        Some(cause) => Err(anyhow!("cannot write to standard output: {cause}")),
        None => Ok(()),
    });
    let Err(error) = result else { return ExitCode::SUCCESS };
    if let Some(interrupted) = error.downcast_ref::<drive::Interrupted>() {
        console::aside(interrupted);
        return interrupted.exit_code();
    }
    // A reader such as `head` has seen enough, and needs no message.
    if error.downcast_ref::<io::Error>().is_none_or(|cause| cause.kind() != ErrorKind::BrokenPipe) {
        console::aside(format_args!("error: {error:#}{}", advice(&error)));
    }
    ExitCode::FAILURE
}

/// The flag that would have prevented the error.
fn advice(error: &anyhow::Error) -> &'static str {
    match error.downcast_ref() {
        Some(runner::Error::Occupied(_)) => {
            ". `ne0 resume` goes on with an earlier run, and --force replaces it"
        }
        Some(runner::Error::WouldOverwrite { .. }) => "; choose another file, or give --force",
        _ => "",
    }
}

fn execute(command: Command) -> Result<()> {
    match command {
        Command::Run(command) => command.execute(),
        Command::Fit(command) => command.execute(),
        Command::Predict(command) => command.execute(),
        Command::Export(command) => command.execute(),
        Command::Resume(command) => command.execute(),
        Command::Report(command) => command.execute(),
        Command::Learn(command) => command.execute(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "ne0", &mut script);
            Ok(io::stdout().write_all(&script)?)
        }
    }
}
