//! A buffer for one unit's values, which relatives share and threads reuse.

use std::{cell::RefCell, mem, sync::Arc};

use super::Block;

/// How much a thread keeps in buffers that nothing uses at the moment.
const MAX_SPARE_BYTES: usize = 32 << 20;

/// One unit's values, or nothing if they must be computed again.
#[derive(Clone, Debug, Default)]
pub(super) struct Column(Option<Arc<Vec<Block>>>);

#[derive(Default)]
struct Spare {
    buffers: Vec<Arc<Vec<Block>>>,
    bytes: usize,
}

thread_local! {
    static SPARE: RefCell<Spare> = RefCell::default();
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
    pub(super) fn exchange(blocks: &mut Vec<Block>) -> Self {
        let mut buffer = SPARE.with_borrow_mut(|spare| {
            let buffer = spare.buffers.pop().unwrap_or_default();
            spare.bytes -= bytes(&buffer);
            buffer
        });
        mem::swap(Arc::make_mut(&mut buffer), blocks);
        Self(Some(buffer))
    }

    pub(super) fn is_missing(&self) -> bool {
        self.0.is_none()
    }

    /// Whether the two share their buffer.
    pub(super) fn is(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }

    #[inline(always)]
    pub(super) fn blocks(&self) -> &[Block] {
        self.0.as_ref().map_or(&[], |blocks| blocks.as_slice())
    }
}

fn bytes(buffer: &Arc<Vec<Block>>) -> usize {
    buffer.capacity() * size_of::<Block>()
}
