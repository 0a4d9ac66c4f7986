//! Spreads reading over the cores. No pool: a thread that outlives a call would break `dlclose` and `fork`.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

const MAX_THREADS: usize = 4;

/// `items.iter().map(work)`, in order.
pub(crate) fn map<'a, T: Sync, R: Send>(items: &'a [T], work: impl Fn(&'a T) -> R + Sync) -> Vec<R> {
    map_with(items, |(), item| work(item))
}

/// Like [`map`], with something that each thread keeps from one item to the next.
pub(crate) fn map_with<'a, T: Sync, S: Default, R: Send>(
    items: &'a [T],
    work: impl Fn(&mut S, &'a T) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let worker = || {
        let mut kept = S::default();
        let claim = || Some(next.fetch_add(1, Ordering::Relaxed)).filter(|&at| at < items.len());
        std::iter::from_fn(claim).map(|at| (at, work(&mut kept, &items[at]))).collect::<Vec<_>>()
    };
    let threads = match items.len() {
        0..8 => 1,
        _ => thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS),
    };

    let mut results = thread::scope(|scope| {
        let helpers: Vec<_> =
            (1..threads).filter_map(|_| thread::Builder::new().spawn_scoped(scope, worker).ok()).collect();
        let mut results = worker();
        results.extend(helpers.into_iter().flat_map(joined));
        results
    });
    results.sort_unstable_by_key(|&(at, _)| at);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Both results. With enough `items` to repay a thread, `second` runs beside `first`.
pub(crate) fn both<A, B: Send>(
    items: usize,
    first: impl FnOnce() -> A,
    second: impl Fn() -> B + Sync,
) -> (A, B) {
    thread::scope(|scope| {
        let helper =
            (items >= 256).then(|| thread::Builder::new().spawn_scoped(scope, &second).ok()).flatten();
        (first(), helper.map_or_else(&second, joined))
    })
}

fn joined<T>(helper: thread::ScopedJoinHandle<T>) -> T {
    helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
