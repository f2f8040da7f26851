//! Working through a stream on all threads, in order and in bounded memory.

use rayon::prelude::*;

use crate::Result;

/// Maps a stream on all threads, up to `most` items at a time. Keeps the order, and ends at the first error.
pub(crate) fn map_in_parallel<T: Send, U: Send>(
    items: impl Iterator<Item = Result<T>> + Send,
    most: usize,
    work: impl Fn(T) -> Result<U> + Send + Sync,
) -> impl Iterator<Item = Result<U>> + Send {
    map_windows(items, most, move |window| window.into_par_iter().map(|item| work(item?)).collect())
}

/// Hands `work` up to `most` items at a time, while another thread fetches the next ones. Ends at the first error.
pub(crate) fn map_windows<T: Send, U: Send>(
    mut items: impl Iterator<Item = Result<T>> + Send,
    most: usize,
    mut work: impl FnMut(Vec<Result<T>>) -> Vec<Result<U>> + Send,
) -> impl Iterator<Item = Result<U>> + Send {
    let mut drained = false;
    let mut fetch = move || {
        let mut window = Vec::new();
        while !drained && window.len() < most.min(4 * rayon::current_num_threads()) {
            let item = items.next();
            drained = !matches!(item, Some(Ok(_)));
            window.extend(item);
        }
        (window, drained)
    };
    let (mut ahead, mut failed) = (None, false);
    let windows = std::iter::from_fn(move || {
        let (window, last) = ahead.take().unwrap_or_else(&mut fetch);
        // A small table is one window, and should not wait for a thread to wake.
        if last {
            return (!window.is_empty()).then(|| work(window));
        }
        let (next, done) = rayon::join(&mut fetch, || work(window));
        ahead = Some(next);
        Some(done)
    });
    let mut results = windows.flatten();
    std::iter::from_fn(move || {
        let result = if failed { None } else { results.next() };
        failed = !matches!(result, Some(Ok(_)));
        result
    })
}
