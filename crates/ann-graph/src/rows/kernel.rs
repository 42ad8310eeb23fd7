//! The inner loops: weighted sums over blocks of rows.

use fearless_simd::prelude::*;

use super::{BLOCK_ROWS, Block, Rows, column::Column};
use crate::{
    Aggregation,
    schedule::{Group, Link, Schedule},
};

/// Sums in flight at once: enough to hide the adder's latency, few enough for any register file.
const ACCUMULATORS: usize = 8;

/// Bands that go through a unit together. A unit has to wait for the one before it, but they need not
/// wait for each other.
const STRETCH: usize = 4;

/// Which units to compute, and the buffers to do it in. Each thread reuses one.
#[derive(Default)]
pub(super) struct Plan {
    /// The groups to compute, in order.
    groups: Vec<Group>,
    is_computed: Vec<bool>,
    /// The new column of each unit that is computed.
    columns: Vec<Vec<Block>>,
    /// For the units of a cycle, the sum over their inputs, which is the same in every sweep.
    heads: Vec<[Block; STRETCH]>,
}

/// The bands at hand, and where their values are found.
#[derive(Clone, Copy)]
struct Stretch<'a, S> {
    simd: S,
    schedule: &'a Schedule,
    first: usize,
    /// The inputs of each band in turn.
    inputs: &'a [Block],
    kept: &'a [Column],
}

impl Plan {
    /// Selects the units that are `missing` and everything downstream of them.
    pub(super) fn prepare(
        &mut self,
        schedule: &Schedule,
        bands: usize,
        missing: impl Fn(usize) -> bool,
    ) {
        let (count, base) = (schedule.units.len(), schedule.first_unit_slot());
        self.groups.clear();
        self.is_computed.clear();
        self.is_computed.resize(count, false);
        if self.columns.len() < count {
            self.columns.resize_with(count, Vec::new);
            self.heads.resize(count, [Block::ZERO; STRETCH]);
        }
        for &group in &schedule.groups {
            let stale = |unit: usize| {
                let mut links = schedule.links_from_units(schedule.units[unit]).iter();
                missing(unit) || links.any(|link| self.is_computed[link.slot as usize - base])
            };
            if group.units().any(stale) {
                self.groups.push(group);
                for unit in group.units() {
                    self.is_computed[unit] = true;
                    self.columns[unit].resize(bands, Block::ZERO);
                }
            }
        }
    }

    /// Computes the selected units, a stretch of rows at a time.
    #[inline(always)]
    pub(super) fn run<S: Simd>(
        &mut self,
        simd: S,
        schedule: &Schedule,
        rows: &Rows,
        kept: &[Column],
    ) {
        for (index, inputs) in rows.blocks.chunks(STRETCH * schedule.first_unit_slot()).enumerate()
        {
            let stretch = Stretch { simd, schedule, first: index * STRETCH, inputs, kept };
            for next in 0..self.groups.len() {
                let group = self.groups[next];
                for sweep in 0..group.sweeps() {
                    for index in group.units() {
                        self.fire(stretch, group, sweep, index);
                    }
                }
            }
        }
    }

    /// Hands over each computed unit's new column.
    pub(super) fn deliver(&mut self, mut take: impl FnMut(usize, &mut Vec<Block>)) {
        for unit in self.groups.iter().flat_map(|group| group.units()) {
            take(unit, &mut self.columns[unit]);
        }
    }

    /// Computes one unit. Inputs have the lowest IDs and so come first in every sum. In a cycle that
    /// part is taken once, and each later sweep goes on from it, which changes no bit.
    #[inline(always)]
    fn fire<S: Simd>(&mut self, stretch: Stretch<'_, S>, group: Group, sweep: usize, index: usize) {
        let Stretch { simd, schedule, first, inputs, kept } = stretch;
        let (unit, base) = (schedule.units[index], schedule.first_unit_slot());
        let (from_inputs, from_units) =
            (schedule.links_from_inputs(unit), schedule.links_from_units(unit));
        let aggregation = unit.activation.aggregation();
        // The units that have not fired yet are 0, and states never do.
        let unfired = if sweep == 0 { index } else { schedule.first_state };
        let bands = inputs.chunks(base).zip(&mut self.heads[index]).zip(first..);
        let mut end = first;
        for ((inputs, head), band) in bands {
            for offset in (0..BLOCK_ROWS).step_by(Sums::<S>::ROWS) {
                let mut sums =
                    Sums::load(simd, if sweep == 0 { &Block::ZERO } else { head }, offset);
                if sweep == 0 {
                    sums.add(aggregation, from_inputs, |slot| &inputs[slot]);
                    if group.cyclic {
                        sums.store(head);
                    }
                }
                sums.add(
                    aggregation,
                    from_units,
                    #[inline(always)]
                    |slot| match slot - base {
                        source if source >= unfired => &Block::ZERO,
                        source if self.is_computed[source] => &self.columns[source][band],
                        source => &kept[source].blocks()[band],
                    },
                );
                sums.store(&mut self.columns[index][band]);
            }
            end = band + 1;
        }
        for block in &mut self.columns[index][first..end] {
            unit.activation.apply_to(block);
        }
    }
}

/// The aggregation of a unit's links.
#[inline(always)]
pub(super) fn sum<'a, S: Simd>(
    simd: S,
    of: Aggregation,
    links: &[Link],
    source: impl Fn(usize) -> &'a Block,
    into: &mut Block,
) {
    for offset in (0..BLOCK_ROWS).step_by(Sums::<S>::ROWS) {
        let mut sums = Sums::load(simd, &Block::ZERO, offset);
        sums.add(of, links, &source);
        sums.store(into);
    }
}

/// The running sums of as many rows as fit the accumulators: a whole block with AVX-512.
struct Sums<S: Simd> {
    simd: S,
    offset: usize,
    vectors: [S::f32s; ACCUMULATORS],
}

impl<S: Simd> Sums<S> {
    const ROWS: usize = ACCUMULATORS * S::f32s::LEN;

    #[inline(always)]
    fn load(simd: S, block: &Block, offset: usize) -> Self {
        let mut vectors = [S::f32s::splat(simd, 0.0); ACCUMULATORS];
        let chunks = block.0[offset..][..Self::ROWS].chunks_exact(S::f32s::LEN);
        for (vector, chunk) in vectors.iter_mut().zip(chunks) {
            *vector = S::f32s::from_slice(simd, chunk);
        }
        Self { simd, offset, vectors }
    }

    /// Adds each link's term. There is no fused multiply-add, because not every processor has one
    /// and it rounds differently.
    #[inline(always)]
    fn add<'a>(&mut self, of: Aggregation, links: &[Link], source: impl Fn(usize) -> &'a Block) {
        // Each arm is a loop over a known term.
        match of {
            Aggregation::WeightedSum => self.add_terms(Aggregation::WeightedSum, links, source),
            Aggregation::SquaredDistance => {
                self.add_terms(Aggregation::SquaredDistance, links, source)
            }
        }
    }

    #[inline(always)]
    fn add_terms<'a>(
        &mut self,
        of: Aggregation,
        links: &[Link],
        source: impl Fn(usize) -> &'a Block,
    ) {
        for link in links {
            let x = Self::load(self.simd, source(link.slot as usize), self.offset);
            for (sum, x) in self.vectors.iter_mut().zip(x.vectors) {
                *sum += of.term(x, link.weight);
            }
        }
    }

    #[inline(always)]
    fn store(&self, block: &mut Block) {
        let chunks = block.0[self.offset..][..Self::ROWS].chunks_exact_mut(S::f32s::LEN);
        for (vector, chunk) in self.vectors.iter().zip(chunks) {
            vector.store_slice(chunk);
        }
    }
}
