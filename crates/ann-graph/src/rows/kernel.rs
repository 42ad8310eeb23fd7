//! The inner loops: weighted sums and activations over blocks of rows.

use fearless_simd::prelude::*;

use super::{BLOCK_ROWS, Block, Columns, Rows};
use crate::{
    Activation,
    maths::Exp,
    program::{Group, Link, Program},
};

/// Sums in flight at once: enough to hide the adder's latency, few enough for any register file.
const ACCUMULATORS: usize = 8;

/// Which units to compute, and the buffers to do it in. Each thread reuses one.
#[derive(Default)]
pub(super) struct Plan {
    /// The groups to compute, in order, and their units.
    groups: Vec<Group>,
    computed: Vec<usize>,
    /// Unchanged units that the computed ones read.
    borrowed: Vec<usize>,
    is_computed: Vec<bool>,
    is_borrowed: Vec<bool>,
    /// Each unit's values in the rows at hand.
    values: Vec<Block>,
    /// For the units of a cycle, the sum over their inputs, which is the same in every sweep.
    heads: Vec<Block>,
    /// The new column of each computed unit.
    columns: Vec<Vec<Block>>,
}

impl Plan {
    /// Selects the units that are `missing` and everything downstream of them.
    pub(super) fn prepare(&mut self, program: &Program, missing: impl Fn(usize) -> bool) {
        let (count, base) = (program.units.len(), program.first_unit_slot());
        let sources = |unit: usize| {
            let links = program.links_from_units(program.units[unit]);
            links.iter().map(move |link| link.slot as usize - base)
        };
        self.groups.clear();
        self.computed.clear();
        self.borrowed.clear();
        for flags in [&mut self.is_computed, &mut self.is_borrowed] {
            flags.clear();
            flags.resize(count, false);
        }
        for &group in &program.groups {
            let stale = |unit| missing(unit) || sources(unit).any(|from| self.is_computed[from]);
            if !group.units().any(stale) {
                continue;
            }
            self.groups.push(group);
            self.computed.extend(group.units());
            self.is_computed[group.units()].fill(true);
            for source in group.units().flat_map(sources) {
                if !self.is_computed[source] && !self.is_borrowed[source] {
                    self.is_borrowed[source] = true;
                    self.borrowed.push(source);
                }
            }
        }
        if self.values.len() < count {
            self.values.resize(count, Block::ZERO);
            self.heads.resize(count, Block::ZERO);
            self.columns.resize_with(count, Vec::new);
        }
    }

    /// Computes the selected units, 128 rows at a time.
    #[inline(always)]
    pub(super) fn run<S: Simd>(&mut self, simd: S, program: &Program, rows: &Rows, kept: &Columns) {
        for column in &mut self.columns[..self.computed.len()] {
            column.resize(rows.bands().len(), Block::ZERO);
        }
        for (band, inputs) in rows.bands().enumerate() {
            for &unit in &self.borrowed {
                self.values[unit].copy(simd, &kept.blocks(unit)[band]);
            }
            for group in &self.groups {
                if group.cyclic {
                    settle_cycle(simd, program, *group, inputs, &mut self.values, &mut self.heads);
                } else {
                    let index = group.units().start;
                    let unit = program.units[index];
                    let (own, head) = (program.links_from_inputs(unit), &Block::ZERO);
                    fire(simd, program, index, head, own, inputs, &mut self.values);
                }
            }
            for (column, &unit) in self.columns.iter_mut().zip(&self.computed) {
                column[band].copy(simd, &self.values[unit]);
            }
        }
    }

    /// Each computed unit with its new column.
    pub(super) fn results(&mut self) -> impl Iterator<Item = (usize, &mut Vec<Block>)> {
        self.computed.iter().copied().zip(&mut self.columns)
    }
}

/// Inputs have the lowest IDs and so come first in every sum. That part is taken once, and each
/// sweep goes on from it, which changes no bit.
#[inline(always)]
fn settle_cycle<S: Simd>(
    simd: S,
    program: &Program,
    group: Group,
    inputs: &[Block],
    values: &mut [Block],
    heads: &mut [Block],
) {
    for index in group.units() {
        let unit = program.units[index];
        for offset in (0..BLOCK_ROWS).step_by(Sums::<S>::ROWS) {
            let mut sums = Sums::load(simd, &Block::ZERO, offset);
            sums.add(unit.activation, program.links_from_inputs(unit), inputs, 0);
            sums.store(&mut heads[index]);
        }
        values[index].copy(simd, &Block::ZERO);
    }
    for _ in 0..group.sweeps() {
        for index in group.units() {
            fire(simd, program, index, &heads[index], &[], inputs, values);
        }
    }
}

/// Computes one unit: `head`, plus the given links from inputs, plus its links from other units.
#[inline(always)]
fn fire<S: Simd>(
    simd: S,
    program: &Program,
    index: usize,
    head: &Block,
    from_inputs: &[Link],
    inputs: &[Block],
    values: &mut [Block],
) {
    let unit = program.units[index];
    for offset in (0..BLOCK_ROWS).step_by(Sums::<S>::ROWS) {
        let mut sums = Sums::load(simd, head, offset);
        sums.add(unit.activation, from_inputs, inputs, 0);
        sums.add(unit.activation, program.links_from_units(unit), values, inputs.len());
        sums.store(&mut values[index]);
    }
    activate(unit.activation, &mut values[index]);
}

/// [`Activation::apply`] on a block. Each arm is a loop over a known function, which vectorises.
#[inline(always)]
fn activate(activation: Activation, block: &mut Block) {
    match activation {
        Activation::Identity | Activation::Linear => block.map(|x| Activation::Linear.apply(x)),
        Activation::Relu => block.map(|x| Activation::Relu.apply(x)),
        Activation::Sigmoid => block.map_exp(1.0, Exp::logistic),
        Activation::Gaussian => block.map_exp(-0.5, Exp::value),
        Activation::Tanh => block.map_exp(2.0, Exp::tanh_of_half),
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

    /// Adds each link's term. `sources` begins at `first_slot`. There is no fused multiply-add,
    /// because not every processor has one and it rounds differently.
    #[inline(always)]
    fn add(&mut self, of: Activation, links: &[Link], sources: &[Block], first_slot: usize) {
        if of == Activation::Gaussian {
            for link in links {
                let x =
                    Self::load(self.simd, &sources[link.slot as usize - first_slot], self.offset);
                for (sum, x) in self.vectors.iter_mut().zip(x.vectors) {
                    *sum += (x - link.weight) * (x - link.weight);
                }
            }
        } else {
            for link in links {
                let x =
                    Self::load(self.simd, &sources[link.slot as usize - first_slot], self.offset);
                for (sum, x) in self.vectors.iter_mut().zip(x.vectors) {
                    *sum += x * link.weight;
                }
            }
        }
    }

    #[inline(always)]
    fn store(self, block: &mut Block) {
        let chunks = block.0[self.offset..][..Self::ROWS].chunks_exact_mut(S::f32s::LEN);
        for (vector, chunk) in self.vectors.iter().zip(chunks) {
            vector.store_slice(chunk);
        }
    }
}

impl Block {
    /// An assignment would call the C library, which costs more than the copy.
    #[inline(always)]
    fn copy<S: Simd>(&mut self, simd: S, source: &Self) {
        for offset in (0..BLOCK_ROWS).step_by(Sums::<S>::ROWS) {
            Sums::load(simd, source, offset).store(self);
        }
    }
}
