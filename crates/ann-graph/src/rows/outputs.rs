//! A network's outputs over a table, and the losses that are taken from them.

use fearless_simd::dispatch;
use ndarray::{Array2, Axis, aview1};

use super::{BLOCK_ROWS, Block, Rows, columns::Columns, lanes::LANES};
use crate::{Error, maths};

/// What [`Evaluator::rows`](crate::Evaluator::rows) computed.
#[derive(Debug)]
pub struct Outputs<'a> {
    columns: &'a mut Columns,
    units: &'a [u32],
    len: usize,
}

impl<'a> Outputs<'a> {
    pub(crate) fn new(columns: &'a mut Columns, units: &'a [u32], len: usize) -> Self {
        Self { columns, units, len }
    }

    /// A matrix with a row for each input row and a column for each output.
    pub fn to_array(&self) -> Array2<f32> {
        let mut matrix = Array2::zeros((self.len, self.units.len()));
        for (band, mut rows) in matrix.axis_chunks_iter_mut(Axis(0), BLOCK_ROWS).enumerate() {
            for (output, mut column) in rows.axis_iter_mut(Axis(1)).enumerate() {
                let len = column.len();
                column.assign(&aview1(&self.block(output, band).0[..len]));
            }
        }
        matrix
    }

    /// The squared difference from the targets, averaged over rows and outputs.
    pub fn squared_error(&self, targets: &Rows) -> Result<f64, Error> {
        self.check(targets)?;
        let total = dispatch!(targets.level, _ => self.total_squared_error(targets));
        Ok(total / (self.len * self.units.len()) as f64)
    }

    /// The cross-entropy between one-hot targets and the softmax of the outputs, in nats a row.
    pub fn cross_entropy(&self, targets: &Rows) -> Result<f64, Error> {
        self.check(targets)?;
        let total = dispatch!(targets.level, _ => self.total_cross_entropy(targets));
        Ok(total / self.len as f64)
    }

    fn check(&self, targets: &Rows) -> Result<(), Error> {
        Error::expect("target rows", self.len, targets.len)?;
        Error::expect("target columns", self.units.len(), targets.width)
    }

    #[inline(always)]
    fn block(&self, output: usize, band: usize) -> &Block {
        &self.columns.blocks(self.units[output] as usize)[band]
    }

    #[inline(always)]
    fn total_squared_error(&self, targets: &Rows) -> f64 {
        let mut totals = [0.0; LANES];
        for (band, wanted) in targets.bands().enumerate() {
            let mut losses = Block::ZERO;
            for (output, wanted) in wanted[..targets.width].iter().enumerate() {
                let values = self.block(output, band);
                for row in 0..BLOCK_ROWS {
                    let error = values.0[row] - wanted.0[row];
                    losses.0[row] += error * error;
                }
            }
            add_weighted(&mut totals, &losses, &wanted[targets.width]);
        }
        totals.iter().sum()
    }

    /// Each row's loss is `ln Σ exp(yₖ − top) + (top − y of the true class)`, with `top` its largest
    /// output, so that nothing overflows.
    #[inline(always)]
    fn total_cross_entropy(&self, targets: &Rows) -> f64 {
        let mut totals = [0.0; LANES];
        for (band, wanted) in targets.bands().enumerate() {
            let mut top = *self.block(0, band);
            for output in 1..targets.width {
                for (top, &value) in top.0.iter_mut().zip(&self.block(output, band).0) {
                    *top = if value > *top { value } else { *top };
                }
            }
            let (mut sums, mut losses) = (Block::ZERO, Block::ZERO);
            for (output, wanted) in wanted[..targets.width].iter().enumerate() {
                let values = self.block(output, band);
                for row in 0..BLOCK_ROWS {
                    let below_top = values.0[row] - top.0[row];
                    sums.0[row] += maths::exp(below_top);
                    losses.0[row] -= wanted.0[row] * below_top;
                }
            }
            for row in 0..BLOCK_ROWS {
                losses.0[row] += maths::ln(sums.0[row]);
            }
            add_weighted(&mut totals, &losses, &wanted[targets.width]);
        }
        totals.iter().sum()
    }
}

#[inline(always)]
fn add_weighted(totals: &mut [f64; LANES], losses: &Block, weights: &Block) {
    let mut sums = [0.0; LANES];
    for (losses, weights) in losses.0.chunks_exact(LANES).zip(weights.0.chunks_exact(LANES)) {
        for lane in 0..LANES {
            sums[lane] += losses[lane] * weights[lane];
        }
    }
    for lane in 0..LANES {
        totals[lane] += f64::from(sums[lane]);
    }
}

impl Drop for Outputs<'_> {
    fn drop(&mut self) {
        self.columns.release_if_large(self.len);
    }
}
