//! Clocks, repetitions and medians.

use std::{fs, num::NonZeroU64, ops::Range};

use anyhow::Result;
use cpu_time::ProcessTime;

/// Nothing was tuned on seeds this high.
pub const FIRST_SEED: u64 = 1000;

/// How much to measure.
#[derive(Clone, Copy)]
pub struct Effort {
    pub quick: bool,
    pub runs: Option<NonZeroU64>,
}

impl Effort {
    /// A budget, or a tenth of it in a quick run.
    pub fn budget(self, full: u64) -> u64 {
        if self.quick { full.div_ceil(10) } else { full }
    }

    /// How many seeds or repetitions a figure gets.
    pub fn runs(self, usual: u64) -> u64 {
        self.runs.map_or(self.budget(usual), NonZeroU64::get)
    }
}

pub fn seeds(count: u64) -> Range<u64> {
    FIRST_SEED..FIRST_SEED.saturating_add(count)
}

/// The CPU seconds of one call of each job. The jobs take turns, so that a slow spell of the
/// machine falls on all alike, and each figure is the median of its turns.
pub fn race<const N: usize>(
    turns: u64,
    mut jobs: [&mut dyn FnMut() -> Result<()>; N],
) -> Result<[f64; N]> {
    const TURN_SECONDS: f64 = 0.02;
    let mut times = [const { Vec::new() }; N];
    for _ in 0..turns {
        for (job, times) in jobs.iter_mut().zip(&mut times) {
            job()?;
            // Reading the clock is a system call, so the calls between two readings double.
            let (clock, mut calls) = (ProcessTime::now(), 0_u32);
            while calls == 0 || clock.elapsed().as_secs_f64() < TURN_SECONDS {
                (0..=calls).try_for_each(|_| job())?;
                calls = 2 * calls + 1;
            }
            times.push(clock.elapsed().as_secs_f64() / f64::from(calls));
        }
    }
    Ok(times.map(median))
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    analysis::quantile(&Vec::from_iter(values), 0.5).unwrap_or(f64::NAN)
}

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    analysis::mean(values).unwrap_or(f64::NAN)
}

pub fn geometric_mean(values: impl IntoIterator<Item = f64>) -> f64 {
    analysis::geometric_mean(values).unwrap_or(f64::NAN)
}

/// A measured figure to three significant digits, which is more than a clock repeats.
pub fn figure(value: f64) -> String {
    match format!("{value:.2e}").parse::<f64>() {
        Ok(rounded) if rounded.is_finite() => report::number(rounded),
        _ => "none".into(),
    }
}

pub fn ratio(value: f64) -> String {
    figure(value) + if value.is_finite() { "×" } else { "" }
}

/// The value of a `key: value` line in one of Linux's status files.
pub fn system_fact(file: &str, key: &str) -> Option<String> {
    let text = fs::read_to_string(file).ok()?;
    let (_, value) = text.lines().find(|line| line.starts_with(key))?.split_once(':')?;
    Some(value.trim().into())
}
