//! The rows that weights are trained on.

use std::ops::Range;

use super::{BLOCK_ROWS, Block, Loss, Rows};
use crate::{Error, NodeId};

/// Training and validation rows with their targets, laid out for derivatives. Each part is
/// shuffled, so that its first rows are a fair sample of it.
#[derive(Clone, Debug)]
pub struct TrainingSet {
    pub(super) inputs: Rows,
    pub(super) targets: Rows,
    pub(super) loss: Loss,
    /// Whether any row has a weight other than 1.
    pub(super) is_weighted: bool,
    /// How many rows say as much as one independent row would.
    redundancy: f64,
    /// The numbers of training and validation rows. The latter begin a new band.
    lens: [usize; 2],
    columns: Vec<usize>,
}

/// Some of a [`TrainingSet`]'s rows.
#[derive(Clone, Debug)]
pub struct Sample<'a> {
    pub(super) set: &'a TrainingSet,
    pub(super) bands: Range<usize>,
    rows: usize,
}

/// What a network computes on a few rows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Activations {
    /// The values of each input and each live node.
    pub values: Vec<(NodeId, Vec<f32>)>,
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
        let mut set = Self { inputs, targets, loss, is_weighted, redundancy: 1.0, lens, columns };
        match loss {
            Loss::CrossEntropy if is_weighted => set.scale_weights(factor),
            // Squared error estimates its own scale.
            Loss::CrossEntropy | Loss::SquaredError => {}
        }
        Ok(set)
    }

    /// Says that this many rows, from 1 up, hold only as much evidence as one independent row, as
    /// where each patient has several. This is the design effect of a clustered sample.
    pub fn with_design_effect(mut self, redundancy: f64) -> Self {
        if redundancy > 1.0 && redundancy.is_finite() {
            self.redundancy *= redundancy;
            self.scale_weights(redundancy.recip());
        }
        self
    }

    fn scale_weights(&mut self, factor: f64) {
        let Rows { blocks, width, .. } = &mut self.targets;
        let weights = blocks.iter_mut().skip(*width).step_by(*width + 1);
        weights.for_each(|weights| weights.map(|weight| weight * factor as f32));
        self.is_weighted = true;
    }

    /// The loss.
    pub fn loss(&self) -> Loss {
        self.loss
    }

    /// For each input, the column of the user's table that it was made from.
    pub fn columns(&self) -> &[usize] {
        &self.columns
    }

    /// The training rows.
    pub fn training(&self) -> Sample<'_> {
        Sample { set: self, bands: 0..self.first_validation_band(), rows: self.lens[0] }
    }

    /// The validation rows, of which there may be none.
    pub fn validation(&self) -> Sample<'_> {
        let bands = self.first_validation_band()..self.inputs.bands().len();
        Sample { set: self, bands, rows: self.lens[1] }
    }

    /// The training and the validation rows.
    pub fn all(&self) -> Sample<'_> {
        Sample { set: self, bands: 0..self.inputs.bands().len(), rows: self.lens[0] + self.lens[1] }
    }

    fn rows_before(&self, band: usize) -> usize {
        let validation = band.saturating_sub(self.first_validation_band()) * BLOCK_ROWS;
        (band * BLOCK_ROWS).min(self.lens[0]) + validation.min(self.lens[1])
    }

    fn first_validation_band(&self) -> usize {
        self.lens[0].div_ceil(BLOCK_ROWS)
    }
}

impl<'a> Sample<'a> {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// How many independent values of targets it is worth.
    pub fn values(&self) -> f64 {
        (self.rows * self.set.targets.width) as f64 / self.set.redundancy
    }

    /// Its first rows: about this many, or all if it has no more.
    pub fn first(&self, rows: usize) -> Self {
        self.within(0..rows.div_ceil(BLOCK_ROWS).max(1))
    }

    /// Two parts of about the same size.
    pub fn halves(&self) -> [Self; 2] {
        let middle = self.bands.len() / 2;
        [self.within(0..middle), self.within(middle..self.bands.len())]
    }

    /// The rows of some of its bands.
    pub(super) fn within(&self, bands: Range<usize>) -> Self {
        let at = |offset: usize| self.bands.start + offset.min(self.bands.len());
        let bands = at(bands.start)..at(bands.end);
        let rows = self.set.rows_before(bands.end) - self.set.rows_before(bands.start);
        Self { set: self.set, bands, rows }
    }

    /// Each band's inputs, which end with the bias, its targets and its weights.
    pub(super) fn blocks(
        &self,
    ) -> impl Iterator<Item = (&'a [Block], &'a [Block], &'a Block)> + use<'a> {
        let TrainingSet { inputs, targets, .. } = self.set;
        let bands =
            inputs.bands().skip(self.bands.start).zip(targets.bands().skip(self.bands.start));
        let parts = |(inputs, band): (_, &'a [Block])| {
            (inputs, &band[..targets.width], &band[targets.width])
        };
        bands.take(self.bands.len()).map(parts)
    }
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
