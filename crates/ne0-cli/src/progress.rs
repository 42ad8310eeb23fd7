//! One bar on standard error for all runs. It is drawn only on a terminal.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ne0::Evolution;
use report::number;

const TICKS_PER_RUN: u64 = 1000;
const REDRAW_EVERY: Duration = Duration::from_millis(100);

pub(crate) struct Progress(ProgressBar);

/// One run's part of the bar, which is filled when this is dropped.
pub(crate) struct Share<'a> {
    bar: &'a ProgressBar,
    ticks: u64,
    drawn: Instant,
}

impl Progress {
    pub(crate) fn new(runs: usize) -> Self {
        let style = ProgressStyle::with_template("{bar:24} {percent:>3}% {elapsed:>3}  {wide_msg}");
        let bar =
            ProgressBar::new(runs as u64 * TICKS_PER_RUN).with_finish(ProgressFinish::AndClear);
        Self(bar.with_style(style.expect("the template is valid")))
    }

    pub(crate) fn share(&self) -> Share<'_> {
        Share { bar: &self.0, ticks: 0, drawn: Instant::now() }
    }

    /// Takes the bar out of the way of something that prints.
    pub(crate) fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.0.suspend(print)
    }
}

impl Share<'_> {
    pub(crate) fn update(&mut self, evolution: &Evolution) {
        let state = evolution.state();
        let Some(latest) = state.latest().filter(|_| self.drawn.elapsed() >= REDRAW_EVERY) else {
            return;
        };
        self.drawn = Instant::now();
        self.fill_to((evolution.progress() * TICKS_PER_RUN as f64) as u64);
        self.bar.set_message(format!(
            "seed {}: best {} after {} evaluations",
            state.seed(),
            number(latest.best),
            number(latest.evaluations as f64),
        ));
    }

    fn fill_to(&mut self, ticks: u64) {
        self.bar.inc(ticks - self.ticks);
        self.ticks = ticks;
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        self.fill_to(TICKS_PER_RUN);
    }
}
