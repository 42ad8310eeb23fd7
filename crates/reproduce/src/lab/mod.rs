//! Where studies get their runs: from the cache, or by running them on all cores.

mod cache;
mod noisy;
mod runs;
mod tables;
mod testbed;

use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub(crate) use self::runs::{Batch, Sample, choice_settings};
use crate::Options;

pub(crate) struct Lab {
    options: Options,
}

impl Lab {
    pub(crate) fn new(options: Options) -> Self {
        Self { options }
    }

    pub(crate) fn is_quick(&self) -> bool {
        self.options.quick
    }

    /// The study's own number of runs, unless the command line gave one.
    pub(crate) fn runs(&self, planned: usize) -> usize {
        self.options.runs.map_or(planned, |runs| runs as usize)
    }

    /// A study's results go here. A quick run never overwrites a full one.
    pub(crate) fn folder(&self, study: &str) -> PathBuf {
        self.options.out.join(if self.is_quick() { format!("{study}-quick") } else { study.into() })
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
