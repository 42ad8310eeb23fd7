//! Running a network on a whole table.
//!
//! Rows are cut into blocks of 128. A [`Block`] holds one variable for those rows, so one weight
//! times one block is a handful of vector instructions, and all the blocks that a network needs
//! for 128 rows stay in the first-level cache.

mod bins;
mod column;
mod columns;
mod derivatives;
mod free_run;
mod gram;
mod kernel;
mod lanes;
mod loss;
mod outputs;
mod residuals;
mod segments;
mod sensitivities;
mod simulation;
mod tape;
mod training;
mod windows;

use std::sync::atomic::{AtomicU64, Ordering};

use fearless_simd::Level;
use ndarray::{ArrayView2, Axis, aview_mut1};

pub(crate) use columns::Columns;
pub use derivatives::{Curvature, Derivatives};
pub use loss::Loss;
pub use outputs::Outputs;
pub use residuals::{Cut, Residuals};
pub use segments::{Segment, Segments};
pub use training::{Activations, Sample, TrainingSet};
pub use windows::{Window, Windows};

use crate::{
    Error,
    block::{BLOCK_ROWS, Block},
    maths::admit,
};

/// A table of inputs or targets, laid out for the SIMD evaluator.
#[derive(Clone, Debug)]
pub struct Rows {
    /// For each 128 rows: a block a column, then one that is 1 in real rows and 0 in padding.
    /// The last serves as the bias of inputs and as the weight of targets.
    blocks: Vec<Block>,
    len: usize,
    width: usize,
    /// Tells an evaluator whether the values it remembers belong to this table.
    identity: u64,
    level: Level,
}

impl Rows {
    /// Copies a matrix with one row an example. Values are clamped, and NaN reads as 0.
    pub fn new(matrix: ArrayView2<'_, f32>) -> Self {
        let (len, width) = matrix.dim();
        let mut blocks = vec![Block::ZERO; len.div_ceil(BLOCK_ROWS) * (width + 1)];
        let bands = blocks.chunks_exact_mut(width + 1);
        for (band, rows) in bands.zip(matrix.axis_chunks_iter(Axis(0), BLOCK_ROWS)) {
            for (block, column) in band.iter_mut().zip(rows.axis_iter(Axis(1))) {
                aview_mut1(&mut block.0[..rows.nrows()]).assign(&column);
                block.map(admit);
            }
            band[width].0[..rows.nrows()].fill(1.0);
        }
        Self { blocks, len, width, identity: new_identity(), level: Level::new() }
    }

    /// Copies columns of one length.
    fn of_columns<'a>(columns: impl ExactSizeIterator<Item = &'a [f32]> + Clone) -> Self {
        let (len, width) = (columns.clone().next().map_or(0, <[f32]>::len), columns.len());
        let mut blocks = vec![Block::ZERO; len.div_ceil(BLOCK_ROWS) * (width + 1)];
        for (band, first) in blocks.chunks_exact_mut(width + 1).zip((0..).step_by(BLOCK_ROWS)) {
            let rows = (len - first).min(BLOCK_ROWS);
            for (block, column) in band.iter_mut().zip(columns.clone()) {
                block.0[..rows].copy_from_slice(&column[first..][..rows]);
                block.map(admit);
            }
            band[width].0[..rows].fill(1.0);
        }
        Self { blocks, len, width, identity: new_identity(), level: Level::new() }
    }

    /// Makes each row of targets count this many times in a loss. Losses are still divided by the
    /// number of rows, so the weights should average 1.
    pub fn set_weights(&mut self, weights: &[f32]) -> Result<(), Error> {
        self.fill(self.width, weights)
    }

    /// Replaces the values of one column.
    pub fn set_column(&mut self, column: usize, values: &[f32]) -> Result<(), Error> {
        Error::expect("columns", self.width, self.width.max(column.saturating_add(1)))?;
        self.fill(column, values)
    }

    fn fill(&mut self, column: usize, values: &[f32]) -> Result<(), Error> {
        Error::expect("rows", self.len, values.len())?;
        let blocks = self.blocks.iter_mut().skip(column).step_by(self.width + 1);
        for (block, values) in blocks.zip(values.chunks(BLOCK_ROWS)) {
            block.0.iter_mut().zip(values).for_each(|(old, &new)| *old = admit(new));
        }
        self.identity = new_identity();
        Ok(())
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The blocks of each 128 rows in turn.
    fn bands(&self) -> std::slice::ChunksExact<'_, Block> {
        self.blocks.chunks_exact(self.width + 1)
    }
}

fn new_identity() -> u64 {
    static TABLES: AtomicU64 = AtomicU64::new(1);
    TABLES.fetch_add(1, Ordering::Relaxed)
}

/// The vector instructions that [`Evaluator::rows`](crate::Evaluator::rows) uses on this machine.
pub fn vector_instructions() -> String {
    format!("{:?}", Level::new()).chars().take_while(|&c| c != '(').collect()
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;
    use crate::{Activation::*, Evaluator, Network};

    /// Every level that this machine can run, narrowest first.
    fn levels() -> Vec<Level> {
        let best = Level::new();
        let mut levels = vec![Level::baseline()];
        #[cfg(target_arch = "x86_64")]
        {
            levels.extend(best.as_sse4_2().map(Level::Sse4_2));
            levels.extend(best.as_avx2().map(Level::Avx2));
        }
        levels.push(best);
        levels
    }

    #[test]
    fn every_vector_width_gives_the_same_bits() {
        let mut network = Network::new(3, 2, Linear).unwrap();
        let mut previous = network.output(1);
        for (activation, weight) in
            [(Sigmoid, 0.7), (Gaussian, -0.4), (Tanh, 1.3), (Relu, 2.1), (Silu, -0.8)]
        {
            let node = network.add_node(activation).unwrap();
            for from in [network.input(0), network.input(2), network.bias(), previous] {
                network.add_edge(from, node, weight / (1 + from.0) as f32).unwrap();
            }
            network.add_edge(node, network.output(0), weight).unwrap();
            previous = node;
        }
        network.add_edge(previous, network.output(1), -0.9).unwrap();
        let inputs = Array2::from_shape_fn((300, 3), |(r, c)| libm::sinf((3 * r + c) as f32) * 3.0);
        let targets = Array2::from_shape_fn((300, 2), |(r, c)| f32::from(r % 2 == c));

        let mut acyclic = network.clone();
        acyclic.remove_edge(previous, network.output(1)).unwrap();
        let edges: Vec<_> = acyclic.edges().iter().map(|edge| (edge.from, edge.to)).collect();

        let mut stateful = network.clone();
        for activation in [Integrator, Delay(3)] {
            let state = stateful.add_node(activation).unwrap();
            for (from, to, weight) in
                [(previous, state, 0.3), (state, state, -0.2), (state, previous, 0.4)]
            {
                stateful.add_edge(from, to, weight).unwrap();
            }
        }
        let list = Vec::from_iter((0..20).map(|at| Segment {
            rows: 9 * at..9 * at + 100,
            warm_up: 5,
            measured: 0..5,
        }));
        let segments = Segments { list: &list, targets: targets.view(), scored: &[true; 300] };

        let results = levels().into_iter().map(|level| {
            let rows = Rows { level, ..Rows::new(inputs.view()) };
            let targets = Rows { level, ..Rows::new(targets.view()) };
            let derivatives = [Loss::SquaredError, Loss::CrossEntropy].map(|loss| {
                let parts = [&rows, &targets];
                let set = TrainingSet::new(parts, parts, loss, vec![0, 1, 2]).unwrap();
                [Curvature::Diagonal, Curvature::Matrix(200), Curvature::Matrix(9999)]
                    .map(|curvature| set.all().derivatives(&acyclic, &edges, curvature).unwrap())
            });
            let mut timed =
                TrainingSet::of_recordings(inputs.view(), [segments; 2], false, vec![0, 1, 2])
                    .unwrap();
            timed.level = level;
            let through_time =
                timed.all().derivatives(&stateful, &edges, Curvature::Matrix(1)).unwrap();
            let mut evaluator = Evaluator::new(&network);
            let outputs = evaluator.rows(&rows).unwrap();
            let losses =
                [Loss::SquaredError, Loss::CrossEntropy].map(|it| outputs.loss(it, &targets));
            let losses = losses.map(|loss| loss.unwrap().to_bits());
            (outputs.to_array().mapv(f32::to_bits), losses, derivatives, through_time)
        });
        let results: Vec<_> = results.collect();
        assert!(results.iter().all(|result| *result == results[0]));
    }
}
