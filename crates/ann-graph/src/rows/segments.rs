//! Stretches of recordings, laid out so that sixteen are simulated side by side.

use std::ops::Range;

use ndarray::ArrayView2;

use super::{BLOCK_ROWS, Block, lanes::LANES};
use crate::{Error, maths::admit};

/// The steps that one block holds.
pub(super) const STEPS: usize = BLOCK_ROWS / LANES;

/// Consecutive rows that a network steps through, from an empty memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Segment {
    /// The rows.
    pub rows: Range<usize>,
    /// How many of the first are not scored.
    pub warm_up: usize,
    /// The steps among those on which a network with feedback is told its errors.
    pub measured: Range<usize>,
}

/// Segments, and the targets that they are scored on.
#[derive(Clone, Copy, Debug)]
pub struct Segments<'a> {
    /// Each sixteen in turn are simulated together, so they should be of about one length.
    pub list: &'a [Segment],
    /// One row for each row of inputs, with NaN where a value is missing.
    pub targets: ArrayView2<'a, f32>,
    /// For each row, whether it is scored. The others serve only in a warm-up.
    pub scored: &'a [bool],
}

/// Up to sixteen segments. Each has a lane, and a band holds [`STEPS`] steps of them all.
#[derive(Clone, Debug)]
pub(super) struct Batch {
    blocks: Vec<Block>,
    inputs: usize,
    outputs: usize,
    /// How many different values of targets it scores.
    pub(super) values: f64,
}

/// The blocks of one band.
#[derive(Clone, Copy)]
pub(super) struct Band<'a> {
    pub(super) inputs: &'a [Block],
    pub(super) targets: &'a [Block],
    /// For each output, how much each value counts in the loss.
    pub(super) weights: &'a [Block],
    /// For each output, 1 where the warm-up has a measurement and otherwise 0.
    pub(super) measured: &'a [Block],
    /// 1 from the end of a segment's warm-up to its own end.
    pub(super) live: &'a Block,
}

impl Segments<'_> {
    pub(super) fn batches(self, inputs: ArrayView2<'_, f32>) -> Result<Vec<Batch>, Error> {
        Error::expect("target rows", inputs.nrows(), self.targets.nrows())?;
        Error::expect("rows that may be scored", inputs.nrows(), self.scored.len())?;
        // Where segments overlap, a row still counts once in all.
        let mut scorings = vec![0.0_f32; inputs.nrows()];
        for Segment { rows, warm_up, .. } in self.list {
            Error::expect("rows", inputs.nrows(), inputs.nrows().max(rows.end))?;
            rows.clone().skip(*warm_up).for_each(|row| scorings[row] += 1.0);
        }
        Ok(self.list.chunks(LANES).map(|lanes| self.batch(inputs, lanes, &scorings)).collect())
    }

    fn batch(self, all: ArrayView2<'_, f32>, lanes: &[Segment], scorings: &[f32]) -> Batch {
        let (inputs, outputs) = (all.ncols(), self.targets.ncols());
        let steps = lanes.iter().map(|it| it.rows.len()).max().unwrap_or(0);
        let width = inputs + 3 * outputs + 1;
        let (mut blocks, mut values) = (vec![Block::ZERO; steps.div_ceil(STEPS) * width], 0.0);
        for (lane, Segment { rows, warm_up, measured }) in lanes.iter().enumerate() {
            for (step, row) in rows.clone().enumerate() {
                let band = &mut blocks[step / STEPS * width..][..width];
                let mut put =
                    |column: usize, value| band[column].0[step % STEPS * LANES + lane] = value;
                put(width - 1, f32::from(step >= *warm_up));
                all.row(row).iter().enumerate().for_each(|(at, &input)| put(at, admit(input)));
                for (at, &target) in
                    (inputs..).zip(self.targets.row(row)).filter(|it| !it.1.is_nan())
                {
                    put(at, admit(target));
                    if step < *warm_up {
                        put(at + 2 * outputs, f32::from(measured.contains(&step)));
                    } else if self.scored[row] {
                        put(at + outputs, scorings[row].recip());
                        values += f64::from(scorings[row]).recip();
                    }
                }
            }
        }
        Batch { blocks, inputs, outputs, values }
    }
}

impl Batch {
    pub(super) fn bands(&self) -> impl ExactSizeIterator<Item = Band<'_>> {
        self.blocks.chunks_exact(self.inputs + 3 * self.outputs + 1).map(|band| {
            let (inputs, rest) = band.split_at(self.inputs);
            let (targets, rest) = rest.split_at(self.outputs);
            let (weights, rest) = rest.split_at(self.outputs);
            Band {
                inputs,
                targets,
                weights,
                measured: &rest[..self.outputs],
                live: &rest[self.outputs],
            }
        })
    }
}

impl Block {
    /// Its lanes at one step.
    #[inline(always)]
    pub(super) fn at(&self, step: usize) -> &[f32; LANES] {
        &self.0.as_chunks().0[step]
    }

    #[inline(always)]
    pub(super) fn at_mut(&mut self, step: usize) -> &mut [f32; LANES] {
        &mut self.0.as_chunks_mut().0[step]
    }
}
