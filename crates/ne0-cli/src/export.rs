//! `ne0 export`.

use std::{
    io::{self, IsTerminal, Write},
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use model::Format;
use runner::{FileKind, write_output};

use crate::saved::Choice;

/// Write a model as ONNX, C, Rust or a Graphviz picture
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Export {
    /// A model.json, or a run's folder
    model: PathBuf,
    /// What to write [default: what the file's extension says]
    #[arg(long, ignore_case = true)]
    format: Option<Kind>,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The prefix of C's symbols, and the name of the ONNX graph
    #[arg(long, default_value = "model")]
    name: String,
    /// Overwrite the file even if it is no earlier export in this format
    #[arg(long, requires = "out")]
    force: bool,
    #[command(flatten)]
    choice: Choice,
}

const EXAMPLES: &str = "\
Examples:
  ne0 export runs/throws-1 --format onnx -o throws.onnx
  ne0 export model.json -o balance.c --name balance
  ne0 export model.json --format dot | dot -Tsvg > network.svg";

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    Onnx,
    C,
    #[value(alias = "rs")]
    Rust,
    #[value(alias = "gv")]
    Dot,
}

impl Export {
    pub(crate) fn execute(self) -> Result<()> {
        let extension = self.out.as_ref().and_then(|out| out.extension()?.to_str());
        let kind = self.format.or_else(|| Kind::from_str(extension?, true).ok());
        let format = match kind.context("give --format onnx, c, rust or dot")? {
            Kind::Onnx => Format::Onnx,
            Kind::C => Format::C,
            Kind::Rust => Format::Rust,
            Kind::Dot => Format::Dot,
        };
        let bytes = self.choice.of(&self.model)?.export(format, &self.name)?;
        let Some(out) = &self.out else {
            let garbles = format == Format::Onnx && io::stdout().is_terminal();
            ensure!(!garbles, "ONNX is not text; name a file with -o");
            return Ok(io::stdout().write_all(&bytes)?);
        };
        Ok(write_output(out, FileKind::Export(format), &bytes, self.force)?)
    }
}
