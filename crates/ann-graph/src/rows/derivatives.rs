//! A loss over rows, and its derivatives by a network's weights.

use std::cell::RefCell;

use fearless_simd::{Simd, dispatch};

use super::{
    Activations, Block, Sample, free_run,
    gram::Gram,
    lanes::Totals,
    tape::Tape,
    training::{Data, Table},
};
use crate::{Error, Evaluator, Network, NodeId, schedule::Place};

/// The bands whose terms are summed in single precision.
pub(super) const OPEN_BANDS: usize = 8;

/// How much of the Gauss-Newton matrix is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Curvature {
    /// Nothing.
    None,
    /// Its diagonal. With several outputs it is an unbiased estimate.
    Diagonal,
    /// All of it, at the cost of about this many rows of a network with one output. Where that
    /// does not cover every row and output, it is estimated from a sample of them. On recordings it
    /// is always exact.
    Matrix(usize),
}

/// The loss summed over rows, and its derivatives by the weights that were asked for.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Derivatives {
    /// Half the sum of squared errors, or the sum of cross-entropies.
    pub loss: f64,
    /// The same, times the number of rows that say as much as one independent row. That is above 1
    /// only on recordings, whose errors carry over from row to row.
    pub correlated_loss: f64,
    /// The first derivatives.
    pub gradient: Vec<f64>,
    /// The Gauss-Newton matrix, row by row, or its diagonal, or nothing.
    pub curvature: Vec<f64>,
}

/// The buffers of a pass. Each thread reuses one.
#[derive(Default)]
struct Pass {
    tape: Tape,
    gram: Gram,
    places: Vec<Place>,
    outputs: Vec<Block>,
    seeds: Vec<Block>,
    /// The loss, the gradient and the diagonal.
    totals: [Totals; 3],
}

thread_local! {
    static PASS: RefCell<Pass> = RefCell::default();
}

impl Sample<'_> {
    /// The derivatives by the weights of these edges, each given by its source and its target. An
    /// edge that the network lacks counts as one of weight 0. On a table's rows the network can have
    /// no cycle and no state. Results are the same bits at every SIMD width.
    pub fn derivatives(
        &self,
        network: &Network,
        edges: &[(NodeId, NodeId)],
        curvature: Curvature,
    ) -> Result<Derivatives, Error> {
        let Data::Table(table) = &self.set.data else {
            return self.free_run(&Evaluator::new(network), edges, curvature);
        };
        PASS.with_borrow_mut(|pass| {
            pass.prepare(self, network, edges)?;
            Ok(dispatch!(self.set.level, simd => pass.run(simd, self, table, curvature)))
        })
    }

    /// On recordings, the mean squared error of a network's free runs.
    pub fn free_run_error(&self, network: &Evaluator) -> Result<f64, Error> {
        Ok(2.0 * self.free_run(network, &[], Curvature::None)?.loss / self.values())
    }

    fn free_run(
        &self,
        Evaluator { schedule, .. }: &Evaluator,
        edges: &[(NodeId, NodeId)],
        curvature: Curvature,
    ) -> Result<Derivatives, Error> {
        self.check(schedule.inputs, schedule.outputs)?;
        let batches = match &self.set.data {
            Data::Recordings { batches, .. } => &batches[self.chunks.clone()],
            Data::Table(_) => {
                return Err(Error::Needs("recordings"));
            }
        };
        let inputs = self.set.columns().len();
        free_run::derivatives(self.set.level, batches, (schedule, inputs), edges, curvature)
    }

    /// The values of the inputs and live nodes on up to 256 rows, which `choice` picks.
    pub fn activations(&self, network: &Network, choice: usize) -> Result<Activations, Error> {
        self.check(network.inputs(), network.outputs())?;
        let table = match &self.set.data {
            Data::Table(table) => table,
            Data::Recordings { batches, .. } => {
                let (batches, network) = (&batches[self.chunks.clone()], Evaluator::new(network));
                return Ok(free_run::activations(
                    self.set.level,
                    batches,
                    &network.schedule,
                    choice,
                ));
            }
        };
        let band = choice % self.chunks.len().max(1);
        let sample = self.within(band..band + 1);
        PASS.with_borrow_mut(|Pass { tape, outputs, .. }| {
            tape.compile(network)?;
            outputs.resize(network.outputs(), Block::ZERO);
            let mut activations = Activations::default();
            if let Some((inputs, targets, weights)) = table.blocks(sample.chunks.clone()).next() {
                dispatch!(self.set.level, simd => tape.forward(simd, inputs, outputs, false));
                let real = |block: &Block| block.0[..sample.rows()].to_vec();
                let inputs = (0..).map(NodeId).zip(&inputs[..network.inputs()]);
                activations
                    .values
                    .extend(inputs.chain(tape.values()).map(|(id, it)| (id, real(it))));
                let mut losses = self.set.loss.of_rows(outputs, targets);
                losses.zip(weights, |loss, weight| loss * weight);
                activations.losses = real(&losses);
            }
            Ok(activations)
        })
    }

    pub(super) fn check(&self, inputs: usize, outputs: usize) -> Result<(), Error> {
        Error::expect("inputs", inputs, self.set.inputs())?;
        Error::expect("target columns", outputs, self.set.outputs)
    }
}

impl Pass {
    fn prepare(
        &mut self,
        sample: &Sample,
        network: &Network,
        edges: &[(NodeId, NodeId)],
    ) -> Result<(), Error> {
        sample.check(network.inputs(), network.outputs())?;
        self.tape.compile(network)?;
        self.places.clear();
        for &(from, to) in edges {
            self.places.push(self.tape.schedule().place(from, to)?);
        }
        self.outputs.resize(network.outputs(), Block::ZERO);
        self.seeds.resize(network.outputs(), Block::ZERO);
        Ok(())
    }

    #[inline(always)]
    fn run<S: Simd>(
        &mut self,
        simd: S,
        sample: &Sample,
        table: &Table,
        curvature: Curvature,
    ) -> Derivatives {
        let Self { tape, gram, places, outputs, seeds, totals } = self;
        let (loss, size) = (sample.set.loss, places.len());
        // The matrix takes this many directions in the first rows.
        let (directions, first) = match curvature {
            Curvature::Matrix(rows) => {
                gram.reset(size);
                let directions = (rows / sample.rows().max(1)).clamp(1, loss.rank(outputs.len()));
                (directions, sample.first(rows))
            }
            _ => (0, sample.within(0..0)),
        };
        let needs_diagonal = curvature != Curvature::None && first.chunks != sample.chunks;

        for (totals, count) in totals.iter_mut().zip([1, size, size * usize::from(needs_diagonal)])
        {
            totals.reset(count);
        }
        for (band, (inputs, targets, weights)) in table.blocks(sample.chunks.clone()).enumerate() {
            if band % OPEN_BANDS == 0 && band > 0 {
                for totals in totals.iter_mut() {
                    totals.close(simd);
                }
            }
            let [total, gradient, diagonal] = totals;
            tape.forward(simd, inputs, outputs, size > 0);
            let losses = loss.of_rows(outputs, targets);
            total.open[0].add(
                simd,
                [&losses, weights],
                #[inline(always)]
                |loss, weight| loss * weight,
            );
            if size == 0 {
                continue;
            }
            // Rows that are padding have no weight.
            for ((seed, output), target) in seeds.iter_mut().zip(&*outputs).zip(targets) {
                seed.zip2(output, target, |_, output, target| output - target);
            }
            weigh(seeds, weights, |weight| weight);
            tape.backward(simd, seeds);
            tape.add::<S, false>(simd, places, inputs, &mut gradient.open);
            let directions = if band < first.chunks.len() { directions } else { 0 };
            for direction in 0..directions.max(needs_diagonal.into()) {
                let share = (direction, directions.max(1));
                loss.direction(outputs, share, sample.chunks.start + band, seeds);
                weigh(seeds, weights, f32::sqrt);
                tape.backward(simd, seeds);
                if needs_diagonal {
                    tape.add::<S, true>(simd, places, inputs, &mut diagonal.open);
                }
                if directions > 0 {
                    for (weight, &place) in places.iter().enumerate() {
                        gram.write::<S>(weight, &tape.column(place, inputs));
                    }
                    gram.push(simd);
                }
            }
        }
        for totals in totals.iter_mut() {
            totals.close(simd);
        }
        let [total, gradient, mut diagonal] = totals.each_mut().map(Totals::take);
        let total = total[0];

        let Curvature::Matrix(_) = curvature else {
            diagonal.resize(if curvature == Curvature::None { 0 } else { size }, 0.0);
            return Derivatives {
                loss: total,
                correlated_loss: total,
                gradient,
                curvature: diagonal,
            };
        };
        let mut matrix = gram.finish(simd, sample.rows() as f64 / first.rows().max(1) as f64);
        // A sample may miss the few rows that a weight acts on, and would then allow it any step.
        for (weight, whole) in diagonal.into_iter().enumerate() {
            let sampled = &mut matrix[weight * size + weight];
            if *sampled < 0.5 * whole {
                *sampled = whole;
            }
        }
        Derivatives { loss: total, correlated_loss: total, gradient, curvature: matrix }
    }
}

/// Multiplies each row by a function of its weight.
#[inline(always)]
fn weigh(blocks: &mut [Block], weights: &Block, factor: impl Fn(f32) -> f32) {
    for block in blocks {
        block.zip(weights, |value, weight| value * factor(weight));
    }
}
