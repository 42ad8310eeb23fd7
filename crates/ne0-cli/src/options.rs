//! The flags that several commands share, and the settings that they make.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result};
use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
    value_parser,
};
use rayon::{ThreadPool, ThreadPoolBuilder};
use runner::{Command, Overlay, Params, read_formula, read_prior};
use serde::de::DeserializeOwned;
use toml::Value;

use crate::{saved, size::Size};

const ORIGIN: &str = "the command line";

/// The flags of a new run.
#[derive(Args)]
pub(crate) struct Options {
    /// The settings to start from [default: adaptive]
    #[arg(long, value_parser = ["adaptive", "paper"], help_heading = "Search")]
    preset: Option<String>,
    /// On a table, high merges several searches and boosts the result, as far as --max-bytes has room [default: normal]
    #[arg(long, value_parser = ["normal", "high"], help_heading = "Search")]
    effort: Option<String>,
    /// A TOML file of changes to the preset, such as a run's config.toml
    #[arg(long, value_name = "FILE", help_heading = "Search")]
    config: Option<PathBuf>,
    /// The seed, which fixes every bit of the result
    #[arg(long, default_value_t = 1, help_heading = "Search")]
    pub(crate) seed: u64,
    /// Make N runs, with the seeds from --seed on, each in a subfolder
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=10_000))]
    #[arg(help_heading = "Search")]
    pub(crate) runs: Option<u64>,
    /// Start from the initial weights in a file that `ne0 learn` wrote
    #[arg(long, value_name = "FILE", help_heading = "Search")]
    prior: Option<PathBuf>,
    /// Choose operators by an earlier run's matrix of transitions (the paper's Algorithm 2)
    #[arg(long, value_name = "RUN", help_heading = "Search")]
    transitions: Vec<PathBuf>,
    /// Start from the network of a model.json or of a run
    #[arg(long, value_name = "MODEL|RUN", help_heading = "Search")]
    start: Option<PathBuf>,
    /// Change a weight by this formula, such as 'WEIGHT + RAND' or evolved, or by the one in this file
    #[arg(long, value_name = "FORMULA|FILE", allow_hyphen_values = true, help_heading = "Search")]
    weight_mutation: Option<String>,
    #[command(flatten)]
    pub(crate) changes: Changes,
    /// The run's folder [default: a fresh one in runs/]
    #[arg(long, value_name = "DIR")]
    pub(crate) out: Option<PathBuf>,
    /// Replace an earlier run in that folder
    #[arg(long, requires = "out")]
    pub(crate) force: bool,
    #[command(flatten)]
    pub(crate) manner: Manner,
    #[command(flatten)]
    size: Size,
}

/// The flags that change settings, of a new run or a resumed one.
#[derive(Args)]
pub(crate) struct Changes {
    /// Change one key of config.toml, such as population=100 or stop.target=80
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment, help_heading = "Search")]
    pub(crate) set: Vec<(String, Value)>,
    /// Stop after N generations
    #[arg(long, value_name = "N", value_parser = value_parser!(i64).range(0..))]
    #[arg(help_heading = BUDGET)]
    generations: Option<i64>,
    /// Stop after the generation that reaches N evaluations
    #[arg(long, value_name = "N", value_parser = value_parser!(i64).range(0..))]
    #[arg(help_heading = BUDGET)]
    evaluations: Option<i64>,
    /// Stop at about N simulator steps
    #[arg(long, value_name = "N", value_parser = value_parser!(i64).range(0..))]
    #[arg(help_heading = BUDGET)]
    steps: Option<i64>,
    /// Stop after this much time, which makes the run unrepeatable
    #[arg(long, value_name = "S", help_heading = BUDGET)]
    seconds: Option<f64>,
}

const BUDGET: &str = "Budget (any of these replaces the whole earlier budget)";

/// The flags that change no result.
#[derive(Args)]
pub(crate) struct Manner {
    /// The most threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub(crate) threads: Option<u16>,
    /// Print one line of JSON for each run
    #[arg(long)]
    pub(crate) json: bool,
}

/// The flags that start a simulator, for a new run or a resumed one.
#[derive(Args)]
pub(crate) struct Simulator {
    /// A program that plays episodes over its standard input and output, with its arguments
    #[arg(long, value_name = "PROGRAM", help_heading = "Simulator")]
    command: Option<String>,
    /// Have the system's shell run that command
    #[arg(long, requires = "command", help_heading = "Simulator")]
    shell: bool,
    /// How long the program may take over one line [default: 60]
    #[arg(long, value_name = "S", requires = "command", help_heading = "Simulator")]
    timeout: Option<f64>,
}

impl Simulator {
    pub(crate) fn command(&self) -> Result<Option<Command>> {
        let Some(text) = self.command.as_deref() else { return Ok(None) };
        let mut command = match (self.shell, cfg!(windows)) {
            (true, true) => Command::new(["cmd", "/C", text]),
            (true, false) => Command::new(["sh", "-c", text]),
            _ => Command::new(
                shlex::split(text).context("--command has a quote that is not closed")?,
            ),
        };
        if let Some(seconds) = self.timeout {
            let timeout = Duration::try_from_secs_f64(seconds).ok().filter(|it| !it.is_zero());
            command.timeout = timeout.context("--timeout must be a number of seconds above 0")?;
        }
        Ok(Some(command))
    }
}

impl Options {
    pub(crate) fn params(&self) -> Result<Params> {
        let mut params = Params::default();
        params.overlay = self.overlay()?;
        params.prior = self.prior.as_deref().map(read_prior).transpose()?;
        params.transitions = saved::records(&self.transitions, |_| None)?;
        params.start = self.start.as_deref().map(saved::model).transpose()?;
        Ok(params)
    }

    /// The config file, and the flags over it.
    fn overlay(&self) -> Result<Overlay> {
        let mut overlay = Overlay::default();
        if let Some(file) = &self.config {
            overlay.add_file(file)?;
        }
        let named = [("preset", &self.preset), ("effort", &self.effort)].into_iter();
        overlay.add_values(
            ORIGIN,
            named.filter_map(|(key, it)| Some((key.to_owned(), it.as_deref()?.into()))),
        );
        if let Some(formula) = &self.weight_mutation {
            overlay
                .add_values(ORIGIN, [("weight_mutation".to_owned(), spell_out(formula)?.into())]);
        }
        let Size { max_edges, max_inputs, max_bytes } = self.size;
        let limits =
            [("max_edges", max_edges), ("max_inputs", max_inputs), ("max_bytes", max_bytes)];
        overlay.add_values(
            ORIGIN,
            limits.into_iter().filter_map(|(key, most)| Some((key.to_owned(), most?.into()))),
        );
        self.changes.add_to(&mut overlay);
        Ok(overlay)
    }
}

impl Manner {
    pub(crate) fn pool(&self) -> Result<ThreadPool> {
        Ok(ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from)).build()?)
    }
}

impl Changes {
    pub(crate) fn add_to(&self, overlay: &mut Overlay) {
        let budget = [
            ("stop.generations", self.generations.map(Value::from)),
            ("stop.evaluations", self.evaluations.map(Value::from)),
            ("stop.steps", self.steps.map(Value::from)),
            ("stop.seconds", self.seconds.map(Value::from)),
        ];
        let budget = budget.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?)));
        overlay.add_values(ORIGIN, self.set.iter().cloned().chain(budget));
    }
}

/// The text of a formula that may be in a file.
fn spell_out(formula: &str) -> Result<String> {
    let path = Path::new(formula);
    // No formula ends in a dot and letters, so that is a file even if it is missing.
    let suffix = path.extension().and_then(|suffix| suffix.to_str());
    let named_as_file = suffix.is_some_and(|s| !s.is_empty() && s.chars().all(char::is_alphabetic));
    Ok(if named_as_file || path.is_file() {
        read_formula(path)?.to_string()
    } else {
        formula.into()
    })
}

/// These variants of an enum, by the names that files have for them.
pub(crate) fn one_of<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| Value::String(name).try_into::<T>())
}

/// A value that is not TOML is taken as a word, which saves quoting the quotes.
fn assignment(text: &str) -> Result<(String, Value)> {
    let (key, value) = text.split_once('=').context("expected KEY=VALUE")?;
    let value = value.trim();
    Ok((key.trim().to_owned(), value.parse().unwrap_or_else(|_| value.into())))
}
