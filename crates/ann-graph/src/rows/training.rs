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
pub struct Glimpse {
    /// The values of each input and each live node.
    pub values: Vec<(NodeId, Vec<f32>)>,
    /// Each row's loss.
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
        Ok(Self { inputs, targets, loss, lens: [training[0].len, validation[0].len], columns })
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

    fn first_validation_band(&self) -> usize {
        self.lens[0].div_ceil(BLOCK_ROWS)
    }
}

impl<'a> Sample<'a> {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Its first rows: about this many, or all if it has no more.
    pub fn first(&self, rows: usize) -> Self {
        self.within(0..rows.div_ceil(BLOCK_ROWS).max(1))
    }

    /// The rows of some of its bands.
    pub(super) fn within(&self, bands: Range<usize>) -> Self {
        let at = |offset: usize| self.bands.start + offset.min(self.bands.len());
        let mut part = Self { set: self.set, bands: at(bands.start)..at(bands.end), rows: 0 };
        let real =
            |(inputs, _): (&[Block], _)| inputs[inputs.len() - 1].0.iter().sum::<f32>() as usize;
        part.rows =
            if part.bands == self.bands { self.rows } else { part.blocks().map(real).sum() };
        part
    }

    /// Each band's inputs, which end with the bias, and its targets.
    pub(super) fn blocks(&self) -> impl Iterator<Item = (&'a [Block], &'a [Block])> + use<'a> {
        let TrainingSet { inputs, targets, .. } = self.set;
        let targets = targets.bands().skip(self.bands.start).map(|band| &band[..band.len() - 1]);
        inputs.bands().skip(self.bands.start).zip(targets).take(self.bands.len())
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
