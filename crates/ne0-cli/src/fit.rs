//! `ne0 fit`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use runner::{Source, TableSource};
use tabular::{Roles, Shares};

use crate::{explain, options::Options, spelling::SpellingFlags, start::start};

const COLUMNS: &str =
    "Columns (by name or by number; all but --target and --group may be repeated)";

/// Evolve a network that predicts one column of a table from the others
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Fit {
    /// A CSV, TSV or xlsx file
    file: PathBuf,
    /// The column to predict
    #[arg(long, value_name = "COLUMN", help_heading = COLUMNS)]
    target: String,
    /// Leave a column out
    #[arg(long, value_name = "COLUMN", help_heading = COLUMNS)]
    ignore: Vec<String>,
    /// Take a column, or the target, as numbers
    #[arg(long, value_name = "COLUMN", help_heading = COLUMNS)]
    number: Vec<String>,
    /// Take a column as categories, or the target as classes
    #[arg(long, value_name = "COLUMN", help_heading = COLUMNS)]
    category: Vec<String>,
    /// Keep rows that agree in this column, such as a patient's, on one side of the split
    #[arg(long, value_name = "COLUMN", help_heading = COLUMNS)]
    group: Option<String>,
    /// Keep labels apart that differ only in letter case or spacing
    #[arg(long, help_heading = COLUMNS)]
    exact_labels: bool,
    /// Take a text such as NA or null for a label, and not for a missing value
    #[arg(long, value_name = "TEXT", help_heading = COLUMNS)]
    not_missing: Vec<String>,
    /// Test on this file, and on no rows of the first
    #[arg(long, value_name = "FILE", help_heading = "Split")]
    test: Option<PathBuf>,
    /// The fraction of rows to test on
    #[arg(long, value_name = "SHARE", default_value_t = Shares::default().test)]
    #[arg(conflicts_with = "test", help_heading = "Split")]
    test_share: f64,
    /// The fraction of rows that choose the winner
    #[arg(long, value_name = "SHARE", default_value_t = Shares::default().validation)]
    #[arg(help_heading = "Split")]
    validation_share: f64,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    spelling: SpellingFlags,
}

const EXAMPLES: &str = "\
Examples:
  ne0 fit datasets/throws.csv --target distance
  ne0 fit datasets/throws.csv --target distance --max-edges 20 --max-inputs 3
  ne0 fit wines.csv --target quality --category quality --runs 10
  ne0 fit 2023.xlsx --test 2024.xlsx --target 'Churned?' --ignore Notes";

impl Fit {
    pub(crate) fn execute(self) -> Result<()> {
        let Self {
            target,
            ignore,
            number: numbers,
            category: categories,
            group,
            exact_labels,
            not_missing,
            ..
        } = self;
        let roles = Roles { target, ignore, numbers, categories, group, exact_labels, not_missing };
        let mut table = TableSource::new(&self.file, self.test.as_deref(), roles)?;
        table.spelling = self.spelling.into();
        table.shares = Shares { validation: self.validation_share, test: self.test_share };
        start(&Source::Table(Box::new(table)), &self.options).map_err(explain::fit_error)
    }
}
