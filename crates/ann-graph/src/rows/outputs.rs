//! A network's outputs over a table, and the losses that are taken from them.

use fearless_simd::dispatch;
use ndarray::{Array2, Axis, aview1};

use super::{BLOCK_ROWS, Block, Loss, Rows, columns::Columns, lanes::LANES};
use crate::{Error, maths};

/// What [`Evaluator::rows`](crate::Evaluator::rows) computed.
#[derive(Debug)]
pub struct Outputs<'a> {
    pub(crate) columns: &'a mut Columns,
    pub(crate) units: &'a [u32],
    pub(crate) len: usize,
}

impl Outputs<'_> {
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

    /// The mean loss against these targets.
    pub fn loss(&self, loss: Loss, targets: &Rows) -> Result<f64, Error> {
        Error::expect("target rows", self.len, targets.len)?;
        Error::expect("target columns", self.units.len(), targets.width)?;
        // Each arm is a loop over a known loss.
        let (total, count) = dispatch!(targets.level, _ => match loss {
            Loss::SquaredError => (self.total(Loss::SquaredError, targets), self.len * targets.width),
            Loss::CrossEntropy => (self.total(Loss::CrossEntropy, targets), self.len),
            Loss::Poisson => (2.0 * self.total(loss, targets), self.len * targets.width),
            Loss::Quantile(_) => (self.total(loss, targets), self.len * targets.width),
        });
        Ok(total / count as f64)
    }

    #[inline(always)]
    fn block(&self, output: usize, band: usize) -> &Block {
        &self.columns.blocks(self.units[output] as usize)[band]
    }

    #[inline(always)]
    fn total(&self, loss: Loss, targets: &Rows) -> f64 {
        let mut totals = [0.0; LANES];
        for (band, blocks) in targets.bands().enumerate() {
            let (wanted, weights) = (&blocks[..targets.width], &blocks[targets.width]);
            let (mut losses, mut sums) = (Block::ZERO, [0.0; LANES]);
            match loss {
                Loss::SquaredError => self.add_squared_errors(band, wanted, &mut losses),
                Loss::CrossEntropy => self.add_cross_entropies(band, wanted, &mut losses),
                Loss::Poisson | Loss::Quantile(_) => {
                    let outputs = (0..wanted.len()).map(|it| *self.block(it, band));
                    losses = loss.of_rows(&mut Vec::from_iter(outputs), wanted);
                }
            }
            for (losses, weights) in losses.0.chunks_exact(LANES).zip(weights.0.chunks_exact(LANES))
            {
                for lane in 0..LANES {
                    sums[lane] += losses[lane] * weights[lane];
                }
            }
            for lane in 0..LANES {
                totals[lane] += f64::from(sums[lane]);
            }
        }
        totals.iter().sum()
    }

    #[inline(always)]
    fn add_squared_errors(&self, band: usize, targets: &[Block], losses: &mut Block) {
        for (output, target) in targets.iter().enumerate() {
            losses.zip2(self.block(output, band), target, |loss, y, t| loss + (y - t) * (y - t));
        }
    }

    /// Each row's is `ln Σ exp(yₖ − top) + (top − y of the true class)`, with `top` its largest
    /// output, so that nothing overflows.
    #[inline(always)]
    fn add_cross_entropies(&self, band: usize, targets: &[Block], losses: &mut Block) {
        let (mut top, mut sums) = (*self.block(0, band), Block::<BLOCK_ROWS>::ZERO);
        for output in 1..targets.len() {
            top.zip(self.block(output, band), |top, y| if y > top { y } else { top });
        }
        for (output, target) in targets.iter().enumerate() {
            let values = self.block(output, band);
            for row in 0..BLOCK_ROWS {
                let below_top = values.0[row] - top.0[row];
                sums.0[row] += maths::exp(below_top);
                losses.0[row] -= target.0[row] * below_top;
            }
        }
        losses.zip(&sums, |loss, sum| loss + maths::ln(sum));
    }
}

impl Drop for Outputs<'_> {
    fn drop(&mut self) {
        self.columns.release_if_large(self.len);
    }
}
