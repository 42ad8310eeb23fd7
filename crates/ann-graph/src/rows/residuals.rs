//! What a network leaves unexplained in each row of a table, and where thresholds would explain it.

use fearless_simd::dispatch;

use super::{
    BLOCK_ROWS, Block, Sample,
    bins::{Bins, middle},
    tape::Tape,
    training::{Data, Table},
};
use crate::{Error, Network};

/// A network's outputs on a sample, which boosting can add to.
#[derive(Debug)]
pub struct Residuals<'a> {
    sample: Sample<'a>,
    table: &'a Table,
    bins: &'a Bins,
    /// For each band, a block for each output.
    outputs: Vec<Block>,
    /// The loss's first and second derivative by one output, in each row.
    derivatives: Vec<[f32; 2]>,
    /// Their sums in each bin.
    histogram: Vec<[f32; 2]>,
}

/// A threshold of one input, between two of its bins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cut {
    /// The index of the input.
    pub input: usize,
    /// How many of its other cuts lie below.
    pub rank: usize,
}

impl<'a> Sample<'a> {
    /// Runs an acyclic network on a table's rows.
    pub fn residuals(&self, network: &Network) -> Result<Residuals<'a>, Error> {
        let (set, mut tape) = (self.set, Tape::default());
        let Data::Table(table) = &set.data else {
            return Err(Error::Needs("a table"));
        };
        self.check(network.inputs(), network.outputs())?;
        tape.compile(network)?;
        let mut outputs = vec![Block::ZERO; self.chunks.len() * set.outputs];
        let bands = table.blocks(self.chunks.clone()).zip(outputs.chunks_mut(set.outputs));
        for ((inputs, ..), outputs) in bands {
            dispatch!(set.level, simd => tape.forward(simd, inputs, outputs, false));
        }
        let bins =
            table.bins.get_or_init(|| Bins::new(table, set.inputs(), set.all().chunks.len()));
        let derivatives = vec![[0.0; 2]; self.chunks.len() * BLOCK_ROWS];
        Ok(Residuals {
            sample: self.clone(),
            table,
            bins,
            outputs,
            derivatives,
            histogram: Vec::new(),
        })
    }
}

impl Residuals<'_> {
    /// The rows that have any weight.
    pub fn rows(&self) -> Vec<u32> {
        let weights = self.table.blocks(self.sample.chunks.clone()).flat_map(|it| it.2.0);
        (0..).zip(weights).filter(|it| it.1 > 0.0).map(|it| it.0).collect()
    }

    /// Takes the derivatives by this output, which all else then goes by. It returns the loss.
    pub fn derive(&mut self, output: usize) -> f64 {
        let (set, mut total) = (self.sample.set, 0.0);
        let mut scratch = vec![Block::ZERO; set.outputs];
        let bands =
            self.table.blocks(self.sample.chunks.clone()).zip(self.outputs.chunks(set.outputs));
        for (((_, targets, weights), outputs), into) in
            bands.zip(self.derivatives.chunks_mut(BLOCK_ROWS))
        {
            scratch.copy_from_slice(outputs);
            let mut losses = dispatch!(set.level, _ => set.loss.of_rows(&mut scratch, targets));
            let curvatures = set.loss.curvatures(&scratch[output]);
            for (row, into) in into.iter_mut().enumerate() {
                let slope = scratch[output].0[row] - targets[output].0[row];
                *into = [slope * weights.0[row], curvatures.0[row] * weights.0[row]];
            }
            losses.zip(weights, |loss, weight| loss * weight);
            total += f64::from(losses.0.iter().sum::<f32>());
        }
        if let Some(scale) = set.loss.laplace_scale(total / self.sample.values()) {
            self.derivatives.iter_mut().for_each(|it| it[0] *= scale as f32);
            total *= scale / 2.0;
        }
        total
    }

    /// The sums of both derivatives over some rows.
    pub fn sums(&self, rows: &[u32]) -> [f32; 2] {
        rows.iter().map(|&row| self.derivatives[row as usize]).fold([0.0; 2], plus)
    }

    /// Shows `visit` every cut, with the sums over those of the rows that lie below and above it.
    /// It returns the number of additions.
    pub fn scan(&mut self, rows: &[u32], mut visit: impl FnMut(Cut, [[f32; 2]; 2])) -> u64 {
        let (total, Bins { firsts, usual, .. }) = (self.sums(rows), self.bins);
        self.histogram.clear();
        self.histogram.resize(firsts[usual.len()], [0.0; 2]);
        let mut work = self.histogram.len();
        for rows in rows.chunk_by(|a, b| *a as usize / BLOCK_ROWS == *b as usize / BLOCK_ROWS) {
            let band = self.sample.chunks.start + rows[0] as usize / BLOCK_ROWS;
            let band = self.bins.band(self.table, band);
            for &row in rows {
                let (own, bins) =
                    (self.derivatives[row as usize], band.row(row as usize % BLOCK_ROWS));
                for &bin in bins {
                    self.histogram[bin as usize] = plus(self.histogram[bin as usize], own);
                }
                work += bins.len();
            }
        }
        for (input, ends) in firsts.windows(2).enumerate() {
            let (bins, mut below) = (&mut self.histogram[ends[0]..ends[1]], [0.0; 2]);
            bins[usual[input]] = minus(total, bins.iter().copied().fold([0.0; 2], plus));
            for (rank, &bin) in bins[..bins.len() - 1].iter().enumerate() {
                below = plus(below, bin);
                visit(Cut { input, rank }, [below, minus(total, below)]);
            }
        }
        work as u64
    }

    /// Keeps the rows that lie above a cut, or those below it.
    pub fn keep(&self, rows: &mut Vec<u32>, cut: Cut, is_above: bool) {
        let threshold = middle(self.gaps(cut.input)[cut.rank]);
        let first = self.sample.chunks.start * BLOCK_ROWS;
        rows.retain(|&row| {
            (self.table.input(first + row as usize, cut.input) > threshold) == is_above
        });
    }

    /// Adds to one output in some rows.
    pub fn add(&mut self, rows: &[u32], output: usize, step: f32) {
        for row in rows.iter().map(|&it| it as usize) {
            self.outputs[row / BLOCK_ROWS * self.sample.set.outputs + output].0
                [row % BLOCK_ROWS] += step;
        }
    }

    /// For each of an input's cuts, the nearest values below and above it.
    pub fn gaps(&self, input: usize) -> &[[f32; 2]] {
        &self.bins.gaps[input]
    }
}

#[inline]
fn plus(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    [a[0] + b[0], a[1] + b[1]]
}

#[inline]
fn minus(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    [a[0] - b[0], a[1] - b[1]]
}
