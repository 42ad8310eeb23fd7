//! Forward and backward passes through an acyclic network, on one band of rows.

use fearless_simd::Simd;

use super::{Block, kernel, lanes::Lanes};
use crate::{
    Aggregation, Error, Network, NodeId,
    schedule::{Place, Schedule},
};

/// Smaller derivatives count as 0. Their products would be subnormal, and very slow.
const NEGLIGIBLE: f32 = 1e-9;

/// A compiled network with what the last passes left at each unit.
#[derive(Default)]
pub(super) struct Tape {
    schedule: Schedule,
    values: Vec<Block>,
    /// Each unit's sum, until [`differentiate`](Self::differentiate) makes it the value's derivative by that.
    slopes: Vec<Block>,
    /// The derivative by each unit's sum, of what the last backward pass was seeded with.
    deltas: Vec<Block>,
}

impl Tape {
    pub(super) fn compile(&mut self, network: &Network) -> Result<(), Error> {
        self.schedule.compile(network);
        if self.schedule.groups.iter().any(|group| group.cyclic)
            || !self.schedule.states().is_empty()
        {
            return Err(Error::Cyclic);
        }
        for blocks in [&mut self.values, &mut self.slopes, &mut self.deltas] {
            blocks.resize(self.schedule.units.len(), Block::ZERO);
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

    /// Runs the network, and copies its outputs.
    #[inline(always)]
    pub(super) fn forward<S: Simd>(&mut self, simd: S, inputs: &[Block], outputs: &mut [Block]) {
        for (index, &unit) in self.schedule.units.iter().enumerate() {
            let source = |slot| source(inputs, &self.values, slot);
            let (aggregation, links) =
                (unit.activation.aggregation(), self.schedule.links_of(unit));
            kernel::sum(simd, aggregation, links, source, &mut self.slopes[index]);
            self.values[index] = self.slopes[index];
            unit.activation.apply_to(&mut self.values[index]);
        }
        for (output, &unit) in outputs.iter_mut().zip(self.schedule.output_units()) {
            *output = self.values[unit as usize];
        }
    }

    /// Prepares backward passes. Rows that are padding get no derivatives.
    #[inline(always)]
    pub(super) fn differentiate(&mut self, mask: &Block) {
        for (index, unit) in self.schedule.units.iter().enumerate() {
            let slope = &mut self.slopes[index];
            unit.activation.differentiate(slope, &self.values[index]);
            slope.zip(mask, |slope, mask| flush(slope) * mask);
            self.values[index].map(flush);
        }
    }

    /// Propagates derivatives by the outputs back to every unit.
    #[inline(always)]
    pub(super) fn backward(&mut self, by_outputs: &[Block]) {
        self.deltas.fill(Block::ZERO);
        for (seed, &unit) in by_outputs.iter().zip(self.schedule.output_units()) {
            self.deltas[unit as usize] = *seed;
        }
        let base = self.schedule.first_unit_slot();
        for (index, &unit) in self.schedule.units.iter().enumerate().rev() {
            let (earlier, rest) = self.deltas.split_at_mut(index);
            let delta = &mut rest[0];
            delta.zip(&self.slopes[index], |delta, slope| flush(delta * slope));
            for link in self.schedule.links_from_units(unit) {
                let source = link.slot as usize - base;
                let (into, values) = (&mut earlier[source], &self.values[source]);
                match unit.activation.aggregation() {
                    Aggregation::WeightedSum => into.zip(delta, |sum, it| sum + it * link.weight),
                    Aggregation::SquaredDistance => {
                        into.zip2(delta, values, |sum, it, x| sum + it * (link.weight - x));
                    }
                }
            }
        }
    }

    /// The derivative by one weight in each row.
    #[inline(always)]
    pub(super) fn column(&self, place: Place, inputs: &[Block]) -> Block {
        let (values, deltas) = (source(inputs, &self.values, place.slot), &self.deltas[place.unit]);
        let mut column = *values;
        column.zip(deltas, |x, delta| (x - place.centre) * delta);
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
        for (place, sum) in places.iter().zip(sums) {
            let blocks = [source(inputs, &self.values, place.slot), &self.deltas[place.unit]];
            sum.add(
                simd,
                blocks,
                #[inline(always)]
                |x, delta| {
                    let slope = (x - place.centre) * delta;
                    if SQUARED { slope * slope } else { slope }
                },
            );
        }
    }
}

#[inline(always)]
fn source<'a>(inputs: &'a [Block], values: &'a [Block], slot: usize) -> &'a Block {
    inputs.get(slot).unwrap_or_else(|| &values[slot - inputs.len()])
}

#[inline(always)]
pub(super) fn flush(x: f32) -> f32 {
    if x.abs() < NEGLIGIBLE { 0.0 } else { x }
}
