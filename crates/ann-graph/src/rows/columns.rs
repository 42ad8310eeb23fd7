//! Each unit's values over a table, shared between a parent and its children.

use std::{cell::RefCell, mem, sync::Arc};

use fearless_simd::dispatch;

use super::{Block, Outputs, Rows, kernel::Plan};
use crate::{Network, NodeId, program::Program};

/// An evaluator whose columns are larger than this keeps none between calls.
const MAX_KEPT_BYTES: usize = 20 << 20;
/// How much a thread keeps in buffers that nothing uses at the moment.
const MAX_SPARE_BYTES: usize = 32 << 20;

/// One unit's values, or nothing if they must be computed again.
#[derive(Clone, Debug, Default)]
struct Column(Option<Arc<Vec<Block>>>);

#[derive(Default)]
struct Spare {
    buffers: Vec<Arc<Vec<Block>>>,
    bytes: usize,
}

thread_local! {
    static SPARE: RefCell<Spare> = RefCell::default();
    static PLAN: RefCell<Plan> = RefCell::default();
    static MOVING: RefCell<Vec<(NodeId, Column)>> = RefCell::default();
}

impl Drop for Column {
    // The last owner hands the buffer on: aligned allocation costs more than filling a short one.
    fn drop(&mut self) {
        let Some(buffer) = self.0.take().filter(|buffer| Arc::strong_count(buffer) == 1) else {
            return;
        };
        // This fails only while the thread is ending, and the buffer is then simply freed.
        let _ = SPARE.try_with(|spare| {
            let spare = &mut *spare.borrow_mut();
            if spare.bytes + bytes(&buffer) <= MAX_SPARE_BYTES {
                spare.bytes += bytes(&buffer);
                spare.buffers.push(buffer);
            }
        });
    }
}

impl Column {
    /// Takes over `blocks`, and leaves a spare buffer in their place.
    fn exchange(blocks: &mut Vec<Block>) -> Self {
        let mut buffer = SPARE.with_borrow_mut(|spare| {
            let buffer = spare.buffers.pop().unwrap_or_default();
            spare.bytes -= bytes(&buffer);
            buffer
        });
        mem::swap(Arc::make_mut(&mut buffer), blocks);
        Self(Some(buffer))
    }
}

fn bytes(buffer: &Arc<Vec<Block>>) -> usize {
    buffer.capacity() * size_of::<Block>()
}

/// A column for each unit of a program, or none at all.
#[derive(Debug, Default)]
pub(crate) struct Columns {
    of_units: Vec<Column>,
    table: u64,
}

impl Columns {
    /// Marks a unit as changed. What reads it is found when the columns are next needed.
    pub(crate) fn forget(&mut self, unit: usize) {
        if let Some(column) = self.of_units.get_mut(unit) {
            *column = Column::default();
        }
    }

    /// Becomes a copy of `source`. Relatives have most columns in common, and those are left be.
    pub(crate) fn share(&mut self, source: &Self) {
        self.table = source.table;
        self.of_units.resize_with(source.of_units.len(), Column::default);
        for (mine, theirs) in self.of_units.iter_mut().zip(&source.of_units) {
            if mine.0.as_ref().map(Arc::as_ptr) != theirs.0.as_ref().map(Arc::as_ptr) {
                *mine = theirs.clone();
            }
        }
    }

    /// Compiles the program anew, and moves each column to its node's new unit.
    pub(crate) fn across_compile(&mut self, program: &mut Program, network: &Network) {
        if self.of_units.is_empty() {
            return program.compile(network);
        }
        MOVING.with_borrow_mut(|moving| {
            moving.extend(program.by_id.iter().map(|&unit| {
                (program.units[unit as usize].id, mem::take(&mut self.of_units[unit as usize]))
            }));
            program.compile(network);
            self.of_units.resize_with(program.units.len(), Column::default);
            let mut old = moving.drain(..).peekable();
            for &unit in &program.by_id {
                let id = program.units[unit as usize].id;
                while let Some((old_id, column)) = old.next_if(|(old_id, _)| *old_id <= id) {
                    if old_id == id {
                        self.of_units[unit as usize] = column;
                    }
                }
            }
        });
    }

    /// Computes the columns that are missing, and all those downstream of them.
    pub(crate) fn refresh<'a>(&'a mut self, program: &'a Program, rows: &Rows) -> Outputs<'a> {
        if mem::replace(&mut self.table, rows.identity) != rows.identity {
            self.of_units.clear();
        }
        self.of_units.resize_with(program.units.len(), Column::default);
        PLAN.with_borrow_mut(|plan| {
            plan.prepare(program, rows.bands().len(), |unit| self.of_units[unit].0.is_none());
            dispatch!(rows.level, simd => plan.run(simd, program, rows, self));
            plan.deliver(|unit, blocks| self.of_units[unit] = Column::exchange(blocks));
        });
        Outputs::new(self, program.output_units(), rows.len)
    }

    #[inline(always)]
    pub(super) fn blocks(&self, unit: usize) -> &[Block] {
        self.of_units[unit].0.as_ref().map_or(&[], |blocks| blocks.as_slice())
    }

    pub(super) fn release_if_large(&mut self, rows: usize) {
        if self.of_units.len() * rows * size_of::<f32>() > MAX_KEPT_BYTES {
            self.of_units.clear();
        }
    }
}
