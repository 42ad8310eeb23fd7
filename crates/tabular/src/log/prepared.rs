//! A log coded and split for a search.

use std::ops::Range;

use columns::{Column, Content, Note, Scalar, UNKNOWN};
use model::{Category, Coding, Input, InputType, Output, Quantity, Scaling};
use ndarray::{Array2, s};
use tasks::Recordings;

use super::Log;
use crate::{Error, Shares, limits};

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
        Shares { validation, test }: Shares,
        earlier: Option<&Coding>,
    ) -> Result<Self, Error> {
        if !(validation >= 0.0 && test >= 0.0 && validation + test < 1.0) {
            return Err(Error::Shares);
        }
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
        limits::INPUTS.check(coding.width())?;
        limits::VALUES.check(inputs.nrows() * coding.width())?;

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
    let input = |column: &Column| {
        let values = column.sorted(rows);
        let kind = match &column.content {
            Content::Scalars(Scalar::Time) => InputType::Time(Scaling::of_input(&values)),
            Content::Scalars(_) => InputType::Number(Scaling::of_input(&values)),
            Content::Labels(labels) => {
                let category = |run: &[f64]| Category {
                    label: labels[run[0] as usize].clone(),
                    share: run.len() as f32 / values.len() as f32,
                };
                InputType::Categories(values.chunk_by(|a, b| a == b).map(category).collect())
            }
        };
        let seen = column.range(rows).filter(|_| column.labels().is_none());
        Input { seen, sentinels: column.sentinels.clone(), ..Input::new(&column.name, kind) }
    };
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
    let inputs = log.inputs.iter().map(input).collect();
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
    let rows = log.targets[0].values.len();
    let mut inputs = Array2::zeros((rows, coding.inputs.len()));
    for (input, mut into) in coding.inputs.iter().zip(inputs.columns_mut()) {
        let column =
            log.inputs.iter().find(|it| it.name == input.name).ok_or(Error::OtherColumns)?;
        into.assign(&ndarray::aview1(&column.values));
        match (&input.kind, column.labels()) {
            (InputType::Categories(known), Some(labels)) => {
                let index = |label: &String| {
                    known.iter().position(|it| it.label == *label).map_or(UNKNOWN, |at| at as f64)
                };
                let indices = Vec::from_iter(labels.iter().map(index));
                into.mapv_inplace(|code| if code >= 0.0 { indices[code as usize] } else { code });
            }
            (InputType::Categories(_), None) | (_, Some(_)) => return Err(Error::OtherColumns),
            _ => {}
        }
    }
    Ok((
        inputs,
        Array2::from_shape_fn((rows, log.targets.len()), |(row, at)| log.targets[at].values[row]),
    ))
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
        inputs: Array2::zeros((inputs.nrows(), columns.len())),
        targets: Array2::from_elem(targets.dim(), f32::NAN),
        recordings: recordings.into(),
        has_feedback: horizon == 0,
        columns,
    };
    for rows in recordings {
        let features = coding.inputs.iter().zip(inputs.columns()).flat_map(|(input, values)| {
            let held = values.slice(s![rows.clone()]).into_iter().scan(f64::NAN, |last, &value| {
                *last = if value.is_nan() { *last } else { value };
                Some(*last)
            });
            Vec::from_iter(input.encode_all(&Vec::from_iter(held)))
        });
        for (at, values) in features.enumerate() {
            log.inputs.slice_mut(s![rows.clone(), at]).assign(&ndarray::aview1(&values));
        }
        for (row, later) in rows.clone().zip(rows.clone().skip(horizon)) {
            for (at, quantity) in coding.output.quantities().iter().enumerate() {
                log.targets[[row, at]] =
                    ((targets[[later, at]] - quantity.shift) / quantity.scale) as f32;
            }
        }
    }
    log
}
