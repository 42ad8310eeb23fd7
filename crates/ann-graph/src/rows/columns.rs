//! Each unit's values over a table, shared between a parent and its children.

use std::{cell::RefCell, mem};

use fearless_simd::dispatch;

use super::{Block, Rows, column::Column, kernel::Plan};
use crate::{Network, NodeId, schedule::Schedule};

/// An evaluator whose columns are larger than this keeps none between calls.
const MAX_KEPT_BYTES: usize = 20 << 20;

thread_local! {
    static PLAN: RefCell<Plan> = RefCell::default();
    static MOVING: RefCell<Vec<(NodeId, Column)>> = RefCell::default();
}

/// A column for each unit of a schedule, or none at all.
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
            if !mine.is(theirs) {
                *mine = theirs.clone();
            }
        }
    }

    /// Compiles the schedule anew, and moves each column to its node's new unit.
    pub(crate) fn across_compile(&mut self, schedule: &mut Schedule, network: &Network) {
        if self.of_units.is_empty() {
            return schedule.compile(network);
        }
        MOVING.with_borrow_mut(|moving| {
            moving.extend(schedule.by_id.iter().map(|&unit| {
                (schedule.units[unit as usize].id, mem::take(&mut self.of_units[unit as usize]))
            }));
            schedule.compile(network);
            self.of_units.resize_with(schedule.units.len(), Column::default);
            let mut old = moving.drain(..).peekable();
            for &unit in &schedule.by_id {
                let id = schedule.units[unit as usize].id;
                while let Some((old_id, column)) = old.next_if(|(old_id, _)| *old_id <= id) {
                    if old_id == id {
                        self.of_units[unit as usize] = column;
                    }
                }
            }
        });
    }

    /// Computes the columns that are missing, and all those downstream of them.
    pub(crate) fn refresh(&mut self, schedule: &Schedule, rows: &Rows) {
        if mem::replace(&mut self.table, rows.identity) != rows.identity {
            self.of_units.clear();
        }
        self.of_units.resize_with(schedule.units.len(), Column::default);
        PLAN.with_borrow_mut(|plan| {
            plan.prepare(schedule, rows.bands().len(), |unit| self.of_units[unit].is_missing());
            dispatch!(rows.level, simd => plan.run(simd, schedule, rows, &self.of_units));
            plan.deliver(|unit, blocks| self.of_units[unit] = Column::exchange(blocks));
        });
    }

    #[inline(always)]
    pub(super) fn blocks(&self, unit: usize) -> &[Block] {
        self.of_units[unit].blocks()
    }

    pub(super) fn release_if_large(&mut self, rows: usize) {
        if self.of_units.len() * rows * size_of::<f32>() > MAX_KEPT_BYTES {
            self.of_units.clear();
        }
    }
}
