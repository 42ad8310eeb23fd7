//! What integrators and delays keep from one step to the next.

use crate::{Activation, schedule::Schedule};

/// A ring of cells for each state of a schedule. A value can be a number or a vector of them.
#[derive(Clone, Debug)]
pub(crate) struct Memory<T> {
    cells: Vec<T>,
    /// For each state, where its ring starts and the cell that is written next.
    rings: Vec<(usize, usize)>,
}

impl<T> Default for Memory<T> {
    fn default() -> Self {
        Self { cells: Vec::new(), rings: Vec::new() }
    }
}

impl<T: Copy> Memory<T> {
    pub(crate) fn reset(&mut self, schedule: &Schedule, zero: T) {
        self.cells.clear();
        self.rings.clear();
        for unit in schedule.states() {
            self.rings.push((self.cells.len(), self.cells.len()));
            self.cells.resize(self.cells.len() + unit.activation.memory(), zero);
        }
    }

    /// Where a state's newest value goes. No reader sees it before [`advance`](Self::advance), so
    /// all states move at once.
    #[inline(always)]
    pub(crate) fn newest(&mut self, state: usize) -> &mut T {
        &mut self.cells[self.rings[state].1]
    }

    /// Ends a step, and gives each state the value that the next will read.
    #[inline(always)]
    pub(crate) fn advance(&mut self, schedule: &Schedule, values: &mut [T]) {
        for (((start, at), unit), value) in self.rings.iter_mut().zip(schedule.states()).zip(values)
        {
            if let Activation::Delay(steps) = unit.activation {
                *at = if *at + 1 == *start + usize::from(steps) { *start } else { *at + 1 };
            }
            *value = self.cells[*at];
        }
    }
}
