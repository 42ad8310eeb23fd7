//! `ne0 fit`.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::{Args, value_parser};
use runner::{LogSource, Source, TableSource};
use tabular::{Forecast, Modelling, Roles, Shares, Timing};

use crate::{
    explain,
    options::{Options, one_of},
    spelling::SpellingFlags,
    start::start,
};

const COLUMNS: &str =
    "Columns (by name or by number; all but --group, --time and --weight may be repeated)";

/// Evolve a network that predicts a column of a table or a log from the others
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Fit {
    /// A CSV, TSV or xlsx file, or with --sequence several that each are a recording, a folder of them or a .ts file
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The column to predict, or each of several that hold numbers. A folder for each class and a .ts file need none
    #[arg(long, value_name = "COLUMN", help_heading = COLUMNS)]
    target: Vec<String>,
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
    /// Hold back the latest rows by this column of dates or numbers. With --sequence it is the clock
    #[arg(long, value_name = "COLUMN", help_heading = COLUMNS)]
    time: Option<String>,
    /// Count each row this much, in training and in the scores
    #[arg(long, value_name = "COLUMN", help_heading = COLUMNS)]
    weight: Option<String>,
    /// Keep labels apart that differ only in letter case or spacing
    #[arg(long, help_heading = COLUMNS)]
    exact_labels: bool,
    /// Take a cell such as NA or 9999 as it is, and not for a missing value
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, help_heading = COLUMNS)]
    not_missing: Vec<String>,
    /// Take the rows for consecutive moments, and evolve a network with states that simulates or classifies them
    #[arg(long, help_heading = LOG, conflicts_with_all = OF_TABLES)]
    sequence: bool,
    /// A column that says which recording a row is from
    #[arg(long, value_name = "COLUMN", help_heading = LOG)]
    recording: Option<String>,
    /// Read the target's past too, and forecast it this many rows ahead
    #[arg(long, value_name = "ROWS", help_heading = LOG)]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    horizon: Option<u32>,
    /// The rows that a model gets to find the plant's state [default: 50, or fewer in short recordings]
    #[arg(long, value_name = "ROWS", help_heading = LOG)]
    warm_up: Option<u32>,
    /// For classes, how many rows a decision may draw on. Longer recordings are cut for training [default: by the classes' lengths]
    #[arg(long, value_name = "ROWS", help_heading = LOG)]
    #[arg(value_parser = value_parser!(u32).range(1..=1_000_000), conflicts_with_all = ["horizon", "warm_up"])]
    window: Option<u32>,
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
    /// Do not group the split by a label that rows share
    #[arg(long, conflicts_with = "group", help_heading = "Split")]
    no_group: bool,
    /// Split at random, even if the rows are in time order or neighbours are alike
    #[arg(long, conflicts_with = "time", help_heading = "Split")]
    no_time_order: bool,
    /// Never let the prediction, or the positive class's probability, fall as this column rises; may be repeated
    #[arg(long, value_name = "COLUMN", help_heading = MODEL)]
    increasing: Vec<String>,
    /// Never let it rise as this column does; may be repeated
    #[arg(long, value_name = "COLUMN", help_heading = MODEL)]
    decreasing: Vec<String>,
    /// Take the target for a count, and learn its mean by the Poisson deviance
    #[arg(long, value_parser = ["poisson"], help_heading = MODEL, conflicts_with = "quantile")]
    loss: Option<String>,
    /// A column that counts are in proportion to, such as the time at risk. It implies --loss poisson
    #[arg(long, value_name = "COLUMN", help_heading = MODEL, conflicts_with = "quantile")]
    exposure: Option<String>,
    /// Predict the value that this share of rows stays below, such as 0.9, in place of the mean
    #[arg(long, value_name = "Q", help_heading = MODEL)]
    quantile: Option<f64>,
    /// Make each class count the same in training, however rare it is
    #[arg(long, help_heading = MODEL)]
    balance: bool,
    /// Of two classes, the one that is looked for [default: a yes, or else the rarer]
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true, help_heading = MODEL)]
    positive: Option<String>,
    /// Predict that class from this probability on [default: the likelier class]
    #[arg(long, value_name = "P", help_heading = MODEL)]
    threshold: Option<f64>,
    /// What becomes of a date's trend past the training rows [default: what forecast best]
    #[arg(long, value_name = "WAY", help_heading = MODEL)]
    #[arg(value_parser = one_of::<Forecast>(&["carry", "hold", "drop"]))]
    trend: Option<Forecast>,
    /// Take no season, weekday or hour from a date
    #[arg(long, help_heading = MODEL)]
    no_calendar: bool,
    /// Give gross outliers the weight of any other row
    #[arg(long, help_heading = MODEL)]
    keep_outliers: bool,
    /// Leave skewed inputs as they are
    #[arg(long, help_heading = MODEL)]
    no_warp: bool,
    /// Never learn the logarithm of the target
    #[arg(long, help_heading = MODEL)]
    no_log: bool,
    /// Allow negative predictions of a target that stops at 0
    #[arg(long, help_heading = MODEL)]
    no_floor: bool,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    spelling: SpellingFlags,
}

const MODEL: &str = "Model";
const LOG: &str = "Logs";
/// The flags that mean nothing for a log.
const OF_TABLES: [&str; 16] = [
    "increasing",
    "decreasing",
    "loss",
    "exposure",
    "quantile",
    "weight",
    "no_time_order",
    "balance",
    "positive",
    "threshold",
    "trend",
    "no_calendar",
    "keep_outliers",
    "no_warp",
    "no_log",
    "no_floor",
];

const EXAMPLES: &str = "\
Examples:
  ne0 fit datasets/throws.csv --target distance
  ne0 fit datasets/throws.csv --target distance --max-edges 20 --max-inputs 3
  ne0 fit datasets/throws.csv --target distance --effort high --max-bytes 4096 --increasing speed
  ne0 fit policies.csv --target claims --loss poisson --exposure years
  ne0 fit datasets/heater.csv --target temperature --sequence
  ne0 fit datasets/gestures.csv --target gesture --sequence --recording take --group person --max-bytes 1024
  ne0 fit recordings/ --sequence --window 128
  ne0 fit wines.csv --target quality --category quality --runs 10
  ne0 fit screening.csv --target sick --balance --threshold 0.4
  ne0 fit 2023.xlsx --test 2024.xlsx --target 'Churned?' --ignore Notes";

impl Fit {
    pub(crate) fn execute(self) -> Result<()> {
        let is_of_signals =
            |it: &PathBuf| it.is_dir() || it.extension().is_some_and(|it| it == "ts");
        ensure!(
            self.sequence || !self.files.iter().any(is_of_signals),
            "a folder or a .ts file holds recordings, which take --sequence"
        );
        ensure!(
            self.sequence || !self.target.is_empty(),
            "--target <COLUMN> must name what to predict"
        );
        // clap would waive `requires` beside a flag that conflicts with --sequence.
        let times = self.horizon.or(self.warm_up).or(self.window);
        ensure!(
            self.sequence || (times.is_none() && self.recording.is_none()),
            "--recording, --horizon, --warm-up and --window need --sequence"
        );
        let is_of_numbers =
            self.loss.is_some() || self.exposure.is_some() || self.quantile.is_some();
        let mut numbers = self.number;
        numbers.extend(self.target.iter().filter(|_| is_of_numbers).chain(&self.exposure).cloned());
        let roles = Roles {
            targets: self.target,
            ignore: self.ignore,
            numbers,
            categories: self.category,
            group: self.group,
            no_group: self.no_group,
            time: self.time,
            no_time_order: self.no_time_order,
            weight: self.weight,
            exact_labels: self.exact_labels,
            not_missing: self.not_missing,
        };
        let shares = Shares { validation: self.validation_share, test: self.test_share };
        if self.sequence {
            let mut log = LogSource::new(&self.files, self.test.as_deref(), roles)?;
            let (horizon, warm_up) =
                (self.horizon.unwrap_or(0) as usize, self.warm_up.map(|it| it as usize));
            log.timing = Timing {
                recording: self.recording,
                horizon,
                warm_up,
                window: self.window.map(|it| it as usize),
            };
            (log.spelling, log.shares) = (self.spelling.into(), shares);
            return start(Source::Log(Box::new(log)), &self.options).map_err(explain::fit_error);
        }
        if let Some(second) = self.files.get(1) {
            bail!(
                "{} would be a second file, but a table is one. Repeat a flag for each of its columns, or give --sequence for a log's recordings",
                second.display()
            );
        }
        let mut table = TableSource::new(&self.files[0], self.test.as_deref(), roles)?;
        table.spelling = self.spelling.into();
        table.modelling = Modelling {
            balance: self.balance,
            positive: self.positive,
            threshold: self.threshold,
            trend: self.trend,
            no_calendar: self.no_calendar,
            keep_outliers: self.keep_outliers,
            no_warp: self.no_warp,
            no_log: self.no_log,
            no_floor: self.no_floor,
            increasing: self.increasing,
            decreasing: self.decreasing,
            poisson: self.loss.is_some(),
            exposure: self.exposure,
            quantile: self.quantile,
        };
        table.shares = shares;
        start(Source::Table(Box::new(table)), &self.options).map_err(explain::fit_error)
    }
}
