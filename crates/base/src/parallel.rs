//! Spreads work over the cores, on threads that end with it.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Past this, searches wait on the kernel more than they gain.
const MAX_THREADS: usize = 12;

pub fn threads() -> usize {
    static THREADS: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS));
    *THREADS
}

/// Maps `items` in order. Each thread has a `State` of its own, such as a buffer.
pub fn map_with<'a, Item: Sync, State: Default, Output: Send>(
    items: &'a [Item],
    work: impl Fn(&mut State, &'a Item) -> Output + Sync,
) -> Vec<Output> {
    let next = AtomicUsize::new(0);
    let worker = || {
        let mut state = State::default();
        let claims = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        claims.map_while(|index| Some((index, work(&mut state, items.get(index)?)))).collect::<Vec<_>>()
    };
    let mut outputs = thread::scope(|scope| {
        let helpers: Vec<_> = (1..threads().min(items.len())).map(|_| scope.spawn(worker)).collect();
        let mut outputs = worker();
        for helper in helpers {
            outputs.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        outputs
    });
    outputs.sort_by_key(|(index, _)| *index);
    outputs.into_iter().map(|(_, output)| output).collect()
}

pub fn map<'a, Item: Sync, Output: Send>(items: &'a [Item], work: impl Fn(&'a Item) -> Output + Sync) -> Vec<Output> {
    map_with(items, |(): &mut (), item| work(item))
}
