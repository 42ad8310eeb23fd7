//! `ne0 export`.

use std::{
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use clap::Args;
use model::{Format, Model, Precision};
use runner::{Folder, Problem, Run};

use crate::{console, saved::Choice};

/// Write a model as C, an Arduino library, Rust, ONNX, a formula or a Graphviz picture
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Export {
    /// A model.json, or a run's folder
    model: PathBuf,
    /// c, header, arduino, rust, onnx, text, python, spreadsheet or dot [default: by the file's extension]
    #[arg(long)]
    format: Option<Format>,
    /// f64, f32 (no doubles) or i16 (no floating point). The last two take only the columns that are read [default: f64, and i16 for arduino or under --max-bytes]
    #[arg(long)]
    precision: Option<Precision>,
    /// For i16, the range of an input or a target. Without a name, of all inputs that have none
    #[arg(long, value_name = "[NAME=]LOW:HIGH", value_parser = range, allow_hyphen_values = true)]
    range: Vec<(Option<String>, [f64; 2])>,
    /// The file to write, or for arduino the folder [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The prefix of the function and of C's other symbols, and the name of the ONNX graph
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
  ne0 export runs/throws-1 --max-edges 30 --precision i16 -o throws.c --name throws
  ne0 export runs/gestures-1 --format arduino -o libraries/gestures --name gestures
  ne0 export runs/throws-1 --format spreadsheet
  ne0 export model.json --format dot | dot -Tsvg > network.svg";

impl Export {
    pub(crate) fn execute(self) -> Result<()> {
        let extension = self.out.as_ref().and_then(|out| out.extension()?.to_str());
        let format = self.format.or_else(|| extension?.parse().ok());
        let format = format
            .context("give --format c, arduino, rust, onnx, text, python, spreadsheet or dot")?;
        let is_workbook =
            extension.is_some_and(|it| ["xlsx", "xls", "ods"].contains(&&it.to_lowercase()[..]));
        ensure!(
            !is_workbook,
            "ne0 writes no workbook; leave out -o, and paste the formula into a cell"
        );
        ensure!(
            format != Format::Arduino || self.out.is_some(),
            "an Arduino library is a folder; name it with -o"
        );
        let is_code = matches!(format, Format::C | Format::Header | Format::Rust);
        let counted = self.choice.size.max_bytes.filter(|_| is_code).map(|_| Precision::I16);
        let precision = self.precision.or(counted).unwrap_or(format.usual_precision());
        let model = self.ranged(self.choice.of(&self.model)?, precision)?;
        let export = runner::Export { format, precision, name: &self.name };
        let bytes = match export.bytes(&model) {
            Err(runner::Error::Model(error @ model::Error::NoRange(_))) => {
                bail!("{error}; give --range NAME=LOW:HIGH, or --range LOW:HIGH for all")
            }
            bytes => bytes?,
        };
        if let Some(out) = &self.out {
            export.write(&model, out, self.force)?.iter().for_each(console::aside);
        } else {
            let garbles = format == Format::Onnx && io::stdout().is_terminal();
            ensure!(!garbles, "ONNX is not text; name a file with -o");
            io::stdout().write_all(&bytes)?;
        }
        if format == Format::Spreadsheet {
            let cells = model.cells().into_iter().map(|(cell, name)| format!("{cell} is {name:?}"));
            console::aside(format_args!("In the formula, {}.", Vec::from_iter(cells).join(", ")));
        }
        if precision != Precision::F64 {
            let cost = runner::cost(&model, precision, problem(&self.model).as_ref())?;
            cost.iter().for_each(console::aside);
        }
        Ok(())
    }

    fn ranged(&self, model: Model, precision: Precision) -> Result<Model> {
        ensure!(
            self.range.is_empty() || precision == Precision::I16,
            "--range is for --precision i16"
        );
        Ok(self.range.iter().try_fold(model, |model, (name, range)| match name {
            Some(name) => model.with_range(name, *range),
            None => model.with_other_ranges(*range),
        })?)
    }
}

/// The task of the run that a model belongs to, if it can be loaded.
fn problem(model: &Path) -> Option<Problem> {
    let beside = Folder::at(model.parent()?);
    let folder = if model.is_dir() { Folder::at(model) } else { beside };
    (model.is_dir() || folder.model() == model).then(|| Run::open(&folder).ok()?.problem().ok())?
}

fn range(text: &str) -> Result<(Option<String>, [f64; 2])> {
    let (name, ends) =
        text.rsplit_once('=').map_or((None, text), |(name, ends)| (Some(name), ends));
    let (low, high) = ends.split_once(':').context("a range is written like 0:100")?;
    let range = [low.trim().parse()?, high.trim().parse()?];
    ensure!(range[0] < range[1], "the low end must be below the high end");
    Ok((name.map(String::from), range))
}
