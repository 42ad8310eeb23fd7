//! The rows that weights are trained on.

use std::{ops::Range, sync::OnceLock};

use fearless_simd::Level;
use ndarray::{Array2, ArrayView2};

use super::{BLOCK_ROWS, Block, Loss, Rows, Segments, bins::Bins, segments::Batch};
use crate::{Error, NodeId, maths};

/// Training and validation rows with their targets, laid out for derivatives: a table's, or those of
/// recordings. The first rows of each part are a fair sample of it.
#[derive(Clone, Debug)]
pub struct TrainingSet {
    pub(super) data: Data,
    pub(super) loss: Loss,
    pub(super) level: Level,
    pub(super) outputs: usize,
    /// How many rows say as much as one independent row would.
    redundancy: f64,
    /// How many rows come before each chunk, and then in all. A chunk is a band of a table, or a batch
    /// of segments.
    starts: Vec<usize>,
    first_validation_chunk: usize,
    columns: Vec<usize>,
    directions: Vec<i8>,
}

#[derive(Clone, Debug)]
pub(super) enum Data {
    Table(Table),
    Recordings { batches: Vec<Batch>, has_feedback: bool },
}

#[derive(Clone, Debug)]
pub(super) struct Table {
    inputs: Rows,
    targets: Rows,
    pub(super) bins: OnceLock<Bins>,
}

/// Some of a [`TrainingSet`]'s rows.
#[derive(Clone, Debug)]
pub struct Sample<'a> {
    pub(super) set: &'a TrainingSet,
    pub(super) chunks: Range<usize>,
}

/// What a network computes on a few rows.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Activations {
    /// The values of each input and each live node.
    pub values: Vec<(NodeId, Vec<f32>)>,
    /// On recordings, the largest size that each of those reaches in the whole sample.
    pub peaks: Vec<(NodeId, f32)>,
    /// Each row's loss, times its weight.
    pub losses: Vec<f32>,
}

impl TrainingSet {
    /// Copies the inputs and targets of both parts. `columns` says for each input which column of
    /// the user's table it was made from.
    pub fn new(
        training: [&Rows; 2],
        validation: [&Rows; 2],
        loss: Loss,
        columns: Vec<usize>,
    ) -> Result<Self, Error> {
        Error::expect("inputs with a column", training[0].width, columns.len())?;
        for ([inputs, targets], [like_inputs, like_targets]) in
            [(training, validation), (validation, training)]
        {
            Error::expect("target rows", inputs.len, targets.len)?;
            Error::expect("inputs", like_inputs.width, inputs.width)?;
            Error::expect("target columns", like_targets.width, targets.width)?;
        }
        let [inputs, targets] = [0, 1].map(|side| {
            let mut blocks = shuffled(training[side]);
            blocks.extend(shuffled(validation[side]));
            let Rows { width, level, .. } = *training[side];
            Rows { len: blocks.len() / (width + 1) * BLOCK_ROWS, blocks, width, identity: 0, level }
        });
        let lens = [training[0].len, validation[0].len];
        let weights = || targets.bands().flat_map(|band| band[band.len() - 1].0).map(f64::from);
        let is_weighted = weights().filter(|&it| it == 1.0).count() < lens[0] + lens[1];
        // A heavy row is no more evidence than a light one, so the weights are scaled to sum to
        // Kish's effective number of rows.
        let factor = weights().sum::<f64>() / weights().map(|it| it * it).sum::<f64>();
        let bands = |len: usize| {
            (0..len).step_by(BLOCK_ROWS).map(move |at| (len - at).min(BLOCK_ROWS) as f64)
        };
        let (level, outputs) = (inputs.level, targets.width);
        let design_effect = match loss {
            Loss::Poisson => pearson_over_deviance(&targets),
            _ => f64::from(loss.density().recip()),
        };
        let mut set = Self {
            data: Data::Table(Table { inputs, targets, bins: OnceLock::new() }),
            loss,
            level,
            outputs,
            redundancy: 1.0,
            starts: starts(lens.into_iter().flat_map(bands)),
            first_validation_chunk: lens[0].div_ceil(BLOCK_ROWS),
            columns,
            directions: Vec::new(),
        };
        // The other losses estimate their own scale.
        if is_weighted && loss == Loss::CrossEntropy {
            set.scale_weights(factor);
        }
        Ok(set.with_design_effect(design_effect))
    }

    /// Copies segments of recordings, whose loss is the squared error of a free run. A network
    /// `has_feedback` if its last inputs, one for each output, take the previous row's measured value
    /// less that output. They are 0 once a warm-up is over.
    pub fn of_recordings(
        inputs: ArrayView2<'_, f32>,
        [training, validation]: [Segments; 2],
        has_feedback: bool,
        columns: Vec<usize>,
    ) -> Result<Self, Error> {
        let outputs = training.targets.ncols();
        Error::expect("inputs with a column", inputs.ncols(), columns.len())?;
        Error::expect("target columns", outputs.max(1), validation.targets.ncols())?;
        let mut batches = training.batches(inputs)?;
        let first_validation_chunk = batches.len();
        batches.extend(validation.batches(inputs)?);
        Ok(Self {
            starts: starts(batches.iter().map(|batch| batch.values / outputs as f64)),
            data: Data::Recordings { batches, has_feedback },
            loss: Loss::SquaredError,
            level: Level::new(),
            outputs,
            redundancy: 1.0,
            first_validation_chunk,
            columns,
            directions: Vec::new(),
        })
    }

    /// Says that this many rows, from 1 up, hold only as much evidence as one independent row, as
    /// where each patient has several. This is the design effect of a clustered sample. Recordings
    /// measure their own.
    pub fn with_design_effect(mut self, redundancy: f64) -> Self {
        if redundancy > 1.0 && redundancy.is_finite() && !self.is_timed() {
            self.redundancy *= redundancy;
            self.scale_weights(redundancy.recip());
        }
        self
    }

    /// Asks that the outputs never fall as an input of direction 1 rises, or as one of −1 falls. Of two
    /// classes, that holds for the second. Inputs of direction 0, or past the list's end, are free.
    pub fn with_directions(self, directions: Vec<i8>) -> Self {
        Self { directions, ..self }
    }

    /// As [`with_directions`](Self::with_directions) gave them.
    pub fn directions(&self) -> &[i8] {
        &self.directions
    }

    fn scale_weights(&mut self, factor: f64) {
        let Data::Table(table) = &mut self.data else { return };
        let Rows { blocks, width, .. } = &mut table.targets;
        let weights = blocks.iter_mut().skip(*width).step_by(*width + 1);
        weights.for_each(|weights| weights.map(|weight| weight * factor as f32));
    }

    /// The loss.
    pub fn loss(&self) -> Loss {
        self.loss
    }

    /// Whether its rows are the moments of recordings.
    pub fn is_timed(&self) -> bool {
        matches!(self.data, Data::Recordings { .. })
    }

    /// How many inputs a network needs, any feedback included.
    pub fn inputs(&self) -> usize {
        let has_feedback = matches!(self.data, Data::Recordings { has_feedback: true, .. });
        self.columns.len() + usize::from(has_feedback) * self.outputs
    }

    /// For each input that is no feedback, the column of the user's table that it was made from.
    pub fn columns(&self) -> &[usize] {
        &self.columns
    }

    /// The training rows.
    pub fn training(&self) -> Sample<'_> {
        Sample { set: self, chunks: 0..self.first_validation_chunk }
    }

    /// The validation rows, of which there may be none.
    pub fn validation(&self) -> Sample<'_> {
        Sample { set: self, chunks: self.first_validation_chunk..self.starts.len() - 1 }
    }

    /// The training and the validation rows.
    pub fn all(&self) -> Sample<'_> {
        Sample { set: self, chunks: 0..self.starts.len() - 1 }
    }
}

impl<'a> Sample<'a> {
    /// The number of rows. Of recordings, those count that are scored.
    pub fn rows(&self) -> usize {
        self.set.starts[self.chunks.end] - self.set.starts[self.chunks.start]
    }

    /// The rows that a pass computes, which on recordings include warm-ups, overlaps and idle lanes.
    pub fn computed_rows(&self) -> usize {
        match &self.set.data {
            Data::Table(_) => self.rows(),
            Data::Recordings { batches, .. } => {
                batches[self.chunks.clone()].iter().map(|it| it.bands().len() * BLOCK_ROWS).sum()
            }
        }
    }

    /// The set that it is from.
    pub fn set(&self) -> &'a TrainingSet {
        self.set
    }

    /// How many independent values of targets it is worth, if errors do not carry over in time.
    pub fn values(&self) -> f64 {
        (self.rows() * self.set.outputs) as f64 / self.set.redundancy
    }

    /// The inputs of those of a table's rows that have any weight.
    pub fn inputs(&self) -> Array2<f32> {
        let Data::Table(table) = &self.set.data else {
            return Array2::zeros((0, self.set.inputs()));
        };
        let weights = table.blocks(self.chunks.clone()).flat_map(|it| it.2.0);
        let rows = (self.chunks.start * BLOCK_ROWS..).zip(weights).filter(|it| it.1 > 0.0);
        let rows = Vec::from_iter(rows.map(|it| it.0));
        Array2::from_shape_fn((rows.len(), self.set.inputs()), |(row, input)| {
            table.input(rows[row], input)
        })
    }

    /// Its first rows: about this many, or all if it has no more.
    pub fn first(&self, rows: usize) -> Self {
        let chunk =
            if self.set.is_timed() { self.within(0..1).computed_rows() } else { BLOCK_ROWS };
        self.within(0..rows.div_ceil(chunk.max(1)).max(1))
    }

    /// What it has after the rows of another sample.
    pub fn after(&self, other: &Self) -> Self {
        self.within(other.chunks.end.saturating_sub(self.chunks.start)..self.chunks.len())
    }

    /// Two parts of about the same size.
    pub fn halves(&self) -> [Self; 2] {
        let middle = self.chunks.len() / 2;
        [self.within(0..middle), self.within(middle..self.chunks.len())]
    }

    /// The rows of some of its chunks.
    pub(super) fn within(&self, chunks: Range<usize>) -> Self {
        let at = |offset: usize| self.chunks.start + offset.min(self.chunks.len());
        Self { set: self.set, chunks: at(chunks.start)..at(chunks.end) }
    }
}

impl Table {
    pub(super) fn input(&self, row: usize, input: usize) -> f32 {
        self.inputs.blocks[row / BLOCK_ROWS * (self.inputs.width + 1) + input].0[row % BLOCK_ROWS]
    }

    /// Each of these bands' inputs, which end with the bias, its targets and its weights.
    pub(super) fn blocks(
        &self,
        bands: Range<usize>,
    ) -> impl Iterator<Item = (&[Block], &[Block], &Block)> {
        let (Self { inputs, targets, .. }, first) = (self, bands.start);
        let all = inputs.bands().skip(first).zip(targets.bands().skip(first)).take(bands.len());
        all.map(|(inputs, band)| (inputs, &band[..targets.width], &band[targets.width]))
    }
}

/// For the constant model of counts. The deviance understates the noise of rare events by this factor.
fn pearson_over_deviance(targets: &Rows) -> f64 {
    let cells = || {
        let blocks = targets.bands().flat_map(|band| {
            band[..targets.width].iter().zip([&band[targets.width]].into_iter().cycle())
        });
        blocks.flat_map(|(counts, weights)| counts.0.into_iter().zip(weights.0))
    };
    let sum = |term: &dyn Fn(f64) -> f64| {
        cells().map(|(it, weight)| f64::from(weight) * term(it.into())).sum::<f64>()
    };
    let mean = sum(&|it| it) / sum(&|_| 1.0);
    sum(&|it| (it - mean) * (it - mean) / mean)
        / sum(&|it| 2.0 * it * f64::from(maths::ln((it / mean).max(1e-30) as f32)))
}

fn starts(rows: impl Iterator<Item = f64>) -> Vec<usize> {
    let sums = rows.scan(0.0, |sum, rows| {
        *sum += rows;
        Some(f64::round(*sum) as usize)
    });
    [0].into_iter().chain(sums).collect()
}

/// The rows in steps of the golden section, which spreads any prefix evenly over a sorted table.
fn shuffled(rows: &Rows) -> Vec<Block> {
    fn are_coprime(a: usize, b: usize) -> bool {
        if b == 0 { a == 1 } else { are_coprime(b, a % b) }
    }
    let (len, width) = (rows.len, rows.width + 1);
    let golden = (len as f64 * 0.618_033_988_75) as usize;
    let step = (golden..len).find(|&step| are_coprime(step, len)).unwrap_or(1);
    let (mut blocks, mut from) = (vec![Block::ZERO; rows.blocks.len()], 0);
    for to in 0..len {
        for column in 0..width {
            let value = rows.blocks[from / BLOCK_ROWS * width + column].0[from % BLOCK_ROWS];
            blocks[to / BLOCK_ROWS * width + column].0[to % BLOCK_ROWS] = value;
        }
        from = (from + step) % len;
    }
    blocks
}
