//! A log coded and split for a search.

use std::ops::Range;

use columns::{Column, Note};
use model::{Coding, Output, Quantity, Scaling};
use ndarray::Array2;
use tasks::Recordings;

use super::{Log, coding::features};
use crate::{Error, Shares};

/// A model needs at least this many measured rows to learn from.
pub(super) const FEWEST_ROWS: usize = 20;

/// A log whose latest rows are held back for the test, and some stretches for validation.
#[derive(Clone, Debug)]
pub struct PreparedLog {
    /// Learned without the test rows.
    pub coding: Coding,
    /// The task for a search.
    pub task: Recordings,
    /// The numbers of training, validation and test rows.
    pub rows: [usize; 3],
    /// What was assumed or passed over.
    pub notes: Vec<Note>,
    /// Each row's inputs as a model takes them, and its targets.
    pub(super) inputs: Array2<f64>,
    pub(super) targets: Array2<f64>,
    /// Runs whose first rows are a warm-up, and whose others test.
    pub(super) test: Vec<Range<usize>>,
    /// If the test rows are the log's own, all rows as a task, to learn in the end.
    pub(super) whole: Option<Recordings>,
}

impl PreparedLog {
    /// Splits the rows and codes them, by an `earlier` coding of the same columns if there is one.
    pub fn new(
        log: &Log,
        shares @ Shares { validation, test }: Shares,
        earlier: Option<&Coding>,
    ) -> Result<Self, Error> {
        shares.check()?;
        let (own, of_test_file) = log.recordings.split_at(log.recordings.len() - log.tested);
        let end = own.last().map_or(0, |it| it.end);
        let is_measured = |row: &usize| log.targets.iter().any(|it| !it.values[*row].is_nan());
        let measured = Vec::from_iter((0..end).filter(is_measured));
        if measured.len() < FEWEST_ROWS {
            return Err(Error::ShortLog(measured.len(), FEWEST_ROWS));
        }
        let first_tested = measured.get(measured.len() - (test * measured.len() as f64) as usize);
        let border = first_tested.filter(|_| log.tested == 0).map_or(end, |&row| border(own, row));
        let learned = Vec::from_iter(
            own.iter().map(|it| it.start..it.end.min(border)).filter(|it| !it.is_empty()),
        );
        let mut coding =
            earlier.cloned().map_or_else(|| learn(log, &Vec::from_iter(0..border)), Ok)?;
        let (inputs, targets) = matrices(log, &coding)?;

        let task = |recordings: &[Range<usize>], validation, warm_up| {
            Recordings::new(&coded(&coding, &inputs, &targets, recordings), validation, warm_up)
        };
        let searched = task(
            &learned,
            validation / (1.0 - test * f64::from(log.tested == 0)),
            log.timing.warm_up,
        )?;
        let warm_up = searched.warm_up();
        let whole = (border < end).then(|| task(own, validation, Some(warm_up))).transpose()?;
        // A test that begins within a recording warms up on the rows before it.
        let latest = own
            .iter()
            .filter(|it| it.end > border)
            .map(|it| it.start.max(border.saturating_sub(warm_up))..it.end);
        let test = Vec::from_iter(latest.chain(of_test_file.iter().cloned()).filter(|it| {
            it.clone().skip(warm_up + log.timing.horizon).any(|row| is_measured(&row))
        }));
        if log.tested > 0 && test.is_empty() {
            return Err(Error::NothingToTest(warm_up + log.timing.horizon));
        }
        coding.sequence = Some(log.sequence(warm_up));
        let held_out: usize = searched.held_out().iter().map(Range::len).sum();
        let rows = [border - held_out, held_out, test.iter().map(|it| it.len() - warm_up).sum()];
        Ok(Self {
            coding,
            task: searched,
            rows,
            notes: log.notes.clone(),
            inputs,
            targets,
            test,
            whole,
        })
    }
}

/// Where the test begins: at this row, or at the start of a recording nearby.
fn border(recordings: &[Range<usize>], wanted: usize) -> usize {
    let tested = recordings.last().map_or(0, |it| it.end) - wanted;
    let nearest = recordings.iter().map(|it| it.start).min_by_key(|start| start.abs_diff(wanted));
    nearest.filter(|&start| start > 0 && 3 * start.abs_diff(wanted) <= tested).unwrap_or(wanted)
}

fn learn(log: &Log, rows: &[usize]) -> Result<Coding, Error> {
    let mut notation = log.notation.clone();
    let mut quantity = |column: &Column| {
        let (name, values) = (&column.name, column.sorted(rows));
        if column.labels().is_some() {
            return Err(Error::LogOfLabels(name.clone()));
        } else if values.len() < FEWEST_ROWS / 2 {
            return Err(Error::ShortLog(values.len(), FEWEST_ROWS));
        } else if values.first() == values.last() {
            return Err(Error::OneValue(name.clone()));
        }
        notation.styles.entry(name.clone()).or_default().sentinels.clone_from(&column.sentinels);
        let Scaling { shift, scale, .. } = Scaling::standardising(&values);
        let mut quantity = Quantity::new(name, shift, scale);
        quantity.seen = column.range(rows);
        Ok(quantity)
    };
    let output = Output::Numbers(log.targets.iter().map(&mut quantity).collect::<Result<_, _>>()?);
    let inputs = log.learn_inputs(rows);
    Ok(Coding { inputs, output, notation, sequence: Some(log.sequence(0)) })
}

/// The inputs and the targets, in the order and with the categories of a coding.
fn matrices(log: &Log, coding: &Coding) -> Result<(Array2<f64>, Array2<f64>), Error> {
    let horizon = coding.sequence.as_ref().map(|it| it.horizon);
    if horizon != Some(log.timing.horizon)
        || !log.targets.iter().map(|it| &it.name).eq(coding.output.names())
    {
        return Err(Error::OtherColumns);
    }
    let shape = (log.targets[0].values.len(), log.targets.len());
    Ok((log.matrix(coding)?, Array2::from_shape_fn(shape, |(row, at)| log.targets[at].values[row])))
}

/// What the network sees in these recordings, and what it is to give.
fn coded(
    coding: &Coding,
    inputs: &Array2<f64>,
    targets: &Array2<f64>,
    recordings: &[Range<usize>],
) -> tasks::Log {
    let (columns, horizon) =
        (coding.columns(), coding.sequence.as_ref().map_or(0, |it| it.horizon));
    let mut log = tasks::Log {
        inputs: features(coding, inputs, recordings),
        targets: Array2::from_elem(targets.dim(), f32::NAN),
        recordings: recordings.into(),
        has_feedback: horizon == 0,
        columns,
    };
    for rows in recordings {
        for (row, later) in rows.clone().zip(rows.clone().skip(horizon)) {
            for (at, quantity) in coding.output.quantities().iter().enumerate() {
                log.targets[[row, at]] =
                    ((targets[[later, at]] - quantity.shift) / quantity.scale) as f32;
            }
        }
    }
    log
}
