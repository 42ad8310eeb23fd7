//! Sharing independent jobs among the caller's threads.

use rayon::prelude::*;

/// The results of `work`, in order. Outside a rayon pool they are made in turn, so that no thread is
/// started which the caller has not asked for.
pub(crate) fn map<T: Send, R: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> R + Send + Sync,
) -> Vec<R> {
    match rayon::current_thread_index() {
        Some(_) => Vec::from_iter(items).into_par_iter().map(work).collect(),
        None => items.into_iter().map(work).collect(),
    }
}
