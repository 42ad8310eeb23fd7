//! A short search on a few rows, for choices that a linear model cannot make.

use ann_graph::{Loss, Network, Task};
use model::Coding;
use ne0::{Config, Evolution};
use tasks::{Dataset, Splits};

use crate::{Column, Error, Table, dataset::encoding::ModelRows};

pub(super) const GENERATIONS: u64 = 6;
/// In billions of multiply-adds.
const WORK: f64 = 1.0;

/// A network for targets of numbers, from these rows. After 0 generations it is linear.
pub(super) fn fit(
    table: &Table,
    coding: &Coding,
    targets: &[Column],
    rows: &[usize],
    generations: u64,
) -> Result<Network, Error> {
    let source = ModelRows::new(table, &coding.inputs);
    let examples = |rows| source.examples(coding, targets, rows);
    let training = examples(rows)?;
    let splits = Splits { training, validation: examples(&[])?, test: examples(&[])? };
    let task = Dataset::new(&splits, Loss::SquaredError)?;

    let mut config = Config::adaptive(&task.spec());
    (config.stop.generations, config.stop.work) = (Some(generations), Some(WORK));
    let mut evolution = Evolution::new(task.spec(), config, 1)?;
    evolution.set_parallel(false);
    Ok(evolution.run(&task)?.network)
}
