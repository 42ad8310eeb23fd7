//! Spreading a round over threads when that pays. It never changes a result.

use std::{
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::Instant,
};

use rayon::prelude::*;

use crate::Error;

/// Below this many nanoseconds of work in a round, handing it over costs more than a second thread saves.
const WORTH_SHARING: u64 = 40_000;

pub(crate) struct Workers {
    pub(crate) allowed: bool,
    /// A running mean of the wall time of a round. The first is shared, since it may be the longest.
    usual: AtomicU64,
}

impl Workers {
    pub(crate) const fn new(allowed: bool) -> Self {
        Self { allowed, usual: AtomicU64::new(WORTH_SHARING) }
    }

    pub(crate) fn are_several(&self) -> bool {
        self.allowed && rayon::current_num_threads() > 1
    }

    /// Does `work` on every item. Of several errors, the first item's is returned.
    pub(crate) fn each<T: Send>(
        &self,
        items: &mut [T],
        work: impl Fn(usize, &mut T) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        let in_turn =
            |items: &mut [T]| items.iter_mut().enumerate().try_for_each(|(i, item)| work(i, item));
        if items.len() < 2 || !self.are_several() {
            return in_turn(items);
        }
        let (started, usual) = (Instant::now(), self.usual.load(Relaxed));
        let result = if usual < WORTH_SHARING {
            in_turn(items)
        } else {
            // Children differ a lot in cost, so each is a job of its own.
            let results =
                items.par_iter_mut().with_max_len(1).enumerate().map(|(i, item)| work(i, item));
            results.find_first(Result::is_err).unwrap_or(Ok(()))
        };
        self.usual.store((7 * usual + started.elapsed().as_nanos() as u64) / 8, Relaxed);
        result
    }
}
