//! Sharing independent jobs among the caller's threads.

use rayon::prelude::*;

/// Only within a rayon pool, so that no thread is started which the caller has not asked for.
pub(crate) fn is_allowed() -> bool {
    rayon::current_thread_index().is_some()
}

/// The results of `work`, in order.
pub(crate) fn map<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Send + Sync,
) -> Vec<R> {
    match is_allowed() {
        true => Vec::from_iter(items).into_par_iter().map(work).collect(),
        false => items.into_iter().map(work).collect(),
    }
}
