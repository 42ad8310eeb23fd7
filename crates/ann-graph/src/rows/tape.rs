//! Forward and backward passes through an acyclic network, on one band of rows.

use fearless_simd::{f32x16, prelude::*};

use super::{
    BLOCK_ROWS, Block, kernel,
    lanes::{LANES, Lanes},
};
use crate::{
    Aggregation, Error, Network, NodeId,
    schedule::{Place, Schedule},
};

/// Smaller derivatives count as 0. Their products would be subnormal, and very slow.
const NEGLIGIBLE: f32 = 1e-9;

/// A block in registers.
type Vectors<S> = [f32x16<S>; BLOCK_ROWS / LANES];

/// A compiled network with what the last passes left at each unit.
#[derive(Default)]
pub(super) struct Tape {
    schedule: Schedule,
    /// For each unit, the units that read it, and by what weights.
    readers: Vec<Vec<(usize, f32)>>,
    values: Vec<Block>,
    /// The derivative of each unit's value by its sum.
    slopes: Vec<Block>,
    /// The derivative by each unit's sum, of what the last backward pass was seeded with.
    deltas: Vec<Block>,
}

impl Tape {
    pub(super) fn compile(&mut self, network: &Network) -> Result<(), Error> {
        let Self { schedule, readers, values, slopes, deltas } = self;
        schedule.compile(network);
        if schedule.groups.iter().any(|group| group.cyclic) || !schedule.states().is_empty() {
            return Err(Error::Cyclic);
        }
        let count = schedule.units.len().max(values.len());
        for blocks in [values, slopes, deltas] {
            blocks.resize(count, Block::ZERO);
        }
        readers.resize_with(count, Vec::new);
        readers.iter_mut().take(schedule.units.len()).for_each(Vec::clear);
        for (index, &unit) in schedule.units.iter().enumerate() {
            for link in schedule.links_from_units(unit) {
                readers[link.slot as usize - schedule.first_unit_slot()].push((index, link.weight));
            }
        }
        Ok(())
    }

    pub(super) fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    /// Each live node's ID and values.
    pub(super) fn values(&self) -> impl Iterator<Item = (NodeId, &Block)> {
        self.schedule.units.iter().map(|unit| unit.id).zip(&self.values)
    }

    /// Runs the network, and copies its outputs. Only a pass that `is_taped` can be followed by backward ones.
    #[inline(always)]
    pub(super) fn forward<S: Simd>(
        &mut self,
        simd: S,
        inputs: &[Block],
        outputs: &mut [Block],
        is_taped: bool,
    ) {
        for (index, &unit) in self.schedule.units.iter().enumerate() {
            let (earlier, rest) = self.values.split_at_mut(index);
            let (aggregation, links) =
                (unit.activation.aggregation(), self.schedule.links_of(unit));
            kernel::sum(
                simd,
                aggregation,
                links,
                |slot| source(inputs, earlier, slot),
                &mut rest[0],
            );
            if is_taped {
                unit.activation.apply_with_slopes(&mut rest[0], &mut self.slopes[index]);
            } else {
                unit.activation.apply_to(&mut rest[0]);
            }
        }
        for (output, &unit) in outputs.iter_mut().zip(self.schedule.output_units()) {
            *output = self.values[unit as usize];
        }
    }

    /// Propagates derivatives by the outputs back to every unit.
    #[inline(always)]
    pub(super) fn backward<S: Simd>(&mut self, simd: S, by_outputs: &[Block]) {
        let Self { schedule, readers, values, slopes, deltas } = self;
        for (index, unit) in schedule.units.iter().enumerate().rev() {
            let seed = by_outputs.get(unit.id.0 as usize - schedule.first_unit_slot());
            let mut sums = load(simd, seed.unwrap_or(&Block::ZERO));
            for &(reader, weight) in &readers[index] {
                let terms = sums.iter_mut().zip(load(simd, &deltas[reader]));
                match schedule.units[reader].activation.aggregation() {
                    Aggregation::WeightedSum => {
                        for (sum, delta) in terms {
                            *sum += delta * weight;
                        }
                    }
                    Aggregation::SquaredDistance => {
                        for ((sum, delta), x) in terms.zip(load(simd, &values[index])) {
                            *sum -= delta * (x - weight);
                        }
                    }
                }
            }
            let into = deltas[index].0.as_chunks_mut::<LANES>().0;
            for ((into, sum), slope) in into.iter_mut().zip(sums).zip(load(simd, &slopes[index])) {
                *into = flush_lanes(simd, sum * slope).to_array();
            }
        }
    }

    /// The derivative by one weight in each row.
    #[inline(always)]
    pub(super) fn column(&self, place: Place, inputs: &[Block]) -> Block {
        let (values, deltas) = (source(inputs, &self.values, place.slot), &self.deltas[place.unit]);
        let mut column = Block::ZERO;
        column.zip2(values, deltas, |_, x, delta| flush((x - place.centre) * delta));
        column
    }

    /// Adds the derivative by each weight, or its square, to that weight's sum.
    #[inline(always)]
    pub(super) fn add<S: Simd, const SQUARED: bool>(
        &self,
        simd: S,
        places: &[Place],
        inputs: &[Block],
        sums: &mut [Lanes],
    ) {
        // Neighbouring weights mostly share a target, whose deltas then stay in registers.
        let (mut unit, mut deltas) = (usize::MAX, load(simd, &Block::ZERO));
        for (place, sum) in places.iter().zip(sums) {
            if place.unit != unit {
                (unit, deltas) = (place.unit, load(simd, &self.deltas[place.unit]));
            }
            let mut terms = load(simd, source(inputs, &self.values, place.slot));
            if place.centre != 0.0 {
                for term in &mut terms {
                    *term -= place.centre;
                }
            }
            for (term, delta) in terms.iter_mut().zip(deltas) {
                *term *= delta;
                if SQUARED {
                    *term *= *term;
                }
            }
            let [a, b, c, d, e, f, g, h] = terms;
            let total = ((a + b) + (c + d)) + ((e + f) + (g + h));
            sum.0 = (f32x16::load_array(simd, sum.0) + total).to_array();
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, block: &Block) -> Vectors<S> {
    let mut vectors = [f32x16::splat(simd, 0.0); _];
    for (vector, lanes) in vectors.iter_mut().zip(block.0.as_chunks::<LANES>().0) {
        *vector = f32x16::load_array_ref(simd, lanes);
    }
    vectors
}

#[inline(always)]
fn source<'a>(inputs: &'a [Block], values: &'a [Block], slot: usize) -> &'a Block {
    inputs.get(slot).unwrap_or_else(|| &values[slot - inputs.len()])
}

#[inline(always)]
pub(super) fn flush(x: f32) -> f32 {
    if x.abs() < NEGLIGIBLE { 0.0 } else { x }
}

#[inline(always)]
fn flush_lanes<S: Simd>(simd: S, x: f32x16<S>) -> f32x16<S> {
    x.abs().simd_lt(f32x16::splat(simd, NEGLIGIBLE)).select(f32x16::splat(simd, 0.0), x)
}
