//! Whether a target is learned as it is or as a logarithm, and how low it may be predicted.
//!
//! A logarithm helps where the noise grows with the target, and does great harm where it does not.
//! A linear model cannot tell noise from curvature, so a short search tries each, and Box and Cox's
//! likelihood of the target's own values chooses.

use std::slice;

use ann_graph::{Evaluator, Rows};
use model::{Coding, Output, Quantity, Scaling};

use super::{Drafts, Pilot, trial, warp::skewness};
use crate::{
    Column, Error,
    dataset::encoding::{LOG_RANGE, ModelRows, link_of},
};

const SKEWED: f64 = 1.0;
const TRIAL_ROWS: usize = 600;
/// What a bolder link must gain in log likelihood a row.
const CLEARLY: f64 = 0.05;

pub(super) fn choose(
    drafts: &Drafts,
    target: &Column,
    training: &[usize],
    learned: &[usize],
) -> Result<Quantity, Error> {
    let (modelling, values) = (&drafts.table.modelling, target.sorted(learned));
    let (lowest, highest) = (values[0], values[values.len() - 1]);
    let may_stop = lowest >= 0.0 && !modelling.no_floor;
    let stops = may_stop && stops_at_zero(drafts, target);
    let with = |log_offset: Option<f64>| {
        let bare = Quantity {
            log_offset,
            seen: Some([lowest, highest]),
            ..Quantity::new(&target.name, 0.0, 1.0)
        };
        let links = Vec::from_iter(training.iter().map(|&row| link_of(&bare, target.values[row])));
        let Scaling { shift, scale, .. } = Scaling::standardising(&links);
        let has_floor = log_offset.map_or(stops, |offset| may_stop && offset > 0.0);
        Quantity { shift, scale, floor: has_floor.then_some(0.0), ..bare }
    };

    let positive = &values[values.partition_point(|&it| it <= 0.0)..];
    let is_skewed = skewness(&values) > SKEWED;
    // Growth by a share a year is hardly skewed until it has gone on for long.
    let may_grow = drafts.split.time.is_some() && lowest > 0.0 && highest > 2.0 * lowest;
    let is_apt = lowest >= 0.0
        && positive.len() >= 30
        && positive[0] > LOG_RANGE[0]
        && highest < LOG_RANGE[1]
        && (is_skewed || may_grow);
    let mut best = with(None);
    if !is_apt || modelling.no_log {
        return Ok(best);
    }
    // With the median added, only the long tail is drawn in.
    let offsets = is_skewed
        .then(|| positive[positive.len() / 2])
        .into_iter()
        .chain((lowest > 0.0).then_some(0.0));
    let mut bar = likelihood(drafts, target, &best)?;
    for offset in offsets {
        let rival = with(Some(offset));
        let found = likelihood(drafts, target, &rival)?;
        if found <= bar + CLEARLY {
            break;
        }
        (best, bar) = (rival, found);
    }
    Ok(best)
}

/// Whether the rows show that a target which is never negative cannot be: they pile up at 0, or stay
/// above it where a linear model goes below. A summer's temperatures do neither.
fn stops_at_zero(drafts: &Drafts, target: &Column) -> bool {
    let values = Vec::from_iter(drafts.rows.iter().map(|&row| target.values[row]));
    let enough = (values.len() / 200).max(3);
    values.iter().filter(|&&it| it == 0.0).count() >= enough || {
        let inputs = Vec::from_iter(drafts.all.iter().map(|draft| draft.input.clone()));
        let columns = ModelRows::new(drafts.table, &inputs).columns(&drafts.rows);
        let pilot = Pilot::fit(&inputs, &columns, vec![values.clone()]);
        let fitted = values.iter().zip(&pilot.residuals()[0]).map(|(value, rest)| value - rest);
        fitted.filter(|&it| it < 0.0).count() >= enough
    }
}

/// The log likelihood a row, up to a constant, under a briefly evolved network whose errors on
/// this link's scale are Laplace's.
fn likelihood(drafts: &Drafts, target: &Column, quantity: &Quantity) -> Result<f64, Error> {
    let (targets, output) = (slice::from_ref(target), Output::Numbers(vec![quantity.clone()]));
    let coding = Coding::new(drafts.settle(targets, &output), output);
    let rows = &drafts.rows[..drafts.rows.len().min(TRIAL_ROWS)];
    let mut winner =
        Evaluator::new(&trial::fit(drafts.table, &coding, targets, rows, trial::GENERATIONS)?);
    let inputs =
        ModelRows::new(drafts.table, &coding.inputs).examples(&coding, targets, rows)?.inputs;
    let outputs = winner.rows(&Rows::new(inputs.view()))?.to_array();

    let (mut misses, mut log_jacobian) = (0.0, 0.0);
    for (&row, &output) in rows.iter().zip(&outputs) {
        let link = link_of(quantity, target.values[row]);
        misses += (link - quantity.link(output, &[])).abs();
        log_jacobian += if quantity.log_offset.is_some() { link } else { 0.0 };
    }
    Ok(-libm::log(misses) - log_jacobian / rows.len() as f64)
}
