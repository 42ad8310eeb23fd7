//! `ne0 predict`.

use std::{io, path::PathBuf};

use anyhow::Result;
use clap::Args;
use tabular::{Error, Extras};

use crate::{explain, saved::Choice, spelling::SpellingFlags};

/// Print a model's prediction for each row of a table, as CSV
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Predict {
    /// A model.json, or a run's folder
    model: PathBuf,
    /// A CSV, TSV or xlsx file with the model's input columns, or - for standard input
    file: PathBuf,
    /// Copy a column, such as an ID, to the output; may be repeated
    #[arg(long, value_name = "COLUMN")]
    keep: Vec<String>,
    /// Add the columns low and high, which hold this share of new values, such as 0.9
    #[arg(long, value_name = "SHARE")]
    interval: Option<f64>,
    /// Let a model of a log read the target in this many first rows of each recording, and in no others
    #[arg(long, value_name = "ROWS", default_value_t = 0, hide_default_value = true)]
    warm_up: usize,
    #[command(flatten)]
    choice: Choice,
    #[command(flatten)]
    spelling: SpellingFlags,
}

const EXAMPLES: &str = "\
Examples:
  ne0 predict runs/throws-1 datasets/throws.csv --keep throw
  ne0 predict runs/throws-1 datasets/throws.csv --max-edges 20
  ne0 predict runs/throws-1 datasets/throws.csv --interval 0.9
  ne0 predict runs/heater-1 datasets/heater.csv --warm-up 50
  zcat huge.csv.gz | ne0 predict model.json - > predictions.csv";

impl Predict {
    pub(crate) fn execute(self) -> Result<()> {
        let (model, out) = (self.choice.of(&self.model)?, io::stdout().lock());
        let extras = Extras { keep: self.keep, interval: self.interval, warm_up: self.warm_up };
        let result = tabular::predict(&model, &self.file, &self.spelling.into(), &extras, out);
        let notes = result.map_err(|error| match error {
            // As itself, so that a closed pipe is recognised.
            Error::Write(cause) => {
                anyhow::Error::from(cause).context("cannot write the predictions")
            }
            _ => explain::predict_error(&error),
        })?;
        notes.iter().for_each(explain::note);
        Ok(())
    }
}
