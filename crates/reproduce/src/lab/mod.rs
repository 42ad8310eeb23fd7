//! Where studies get their runs: from the cache, or by running them on all cores.

mod cache;
mod noisy;
mod runs;
mod tables;
mod testbed;

use std::path::PathBuf;

use clap::Args;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub(crate) use self::runs::{Batch, Sample};

#[derive(Args)]
pub(crate) struct Lab {
    /// Use the study's small sizes: a check that it works, not a measurement
    #[arg(long)]
    pub(crate) quick: bool,
    /// Runs of each task and arm, in place of the study's own number
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    runs: Option<u32>,
    /// Run everything again, even what has finished before
    #[arg(long)]
    fresh: bool,
    /// Where the Proben1 files are
    #[arg(long, value_name = "DIR", default_value = "datasets")]
    data_dir: PathBuf,
    /// Where results and finished runs are kept
    #[arg(long, value_name = "DIR", default_value = "experiments/out")]
    out: PathBuf,
}

impl Lab {
    /// The study's own number of runs, unless the command line gave one.
    pub(crate) fn runs(&self, planned: u32) -> u32 {
        self.runs.unwrap_or(planned)
    }

    /// A study's results go here. A quick run never overwrites a full one.
    pub(crate) fn folder(&self, study: &str) -> PathBuf {
        self.out.join(if self.quick { format!("{study}-quick") } else { study.into() })
    }

    /// A bar on standard error, which goes away when it is dropped.
    pub(crate) fn progress(&self, steps: u64, label: &str) -> ProgressBar {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len}, {elapsed}");
        ProgressBar::new(steps)
            .with_style(style.expect("the template is valid"))
            .with_message(label.to_owned())
            .with_finish(ProgressFinish::AndClear)
    }
}
