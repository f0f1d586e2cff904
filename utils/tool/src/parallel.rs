//! Work on all cores, with the results in order.

use std::num::NonZero;
use std::sync::{Mutex, OnceLock, mpsc};
use std::thread;

/// How many results each core may have waiting for the consumer.
const WINDOW_PER_CORE: usize = 4;

/// The cores that this process may use.
pub fn cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| thread::available_parallelism().map_or(1, NonZero::get))
}

/// A thread's result. Its panic goes on in this thread.
pub fn join<T>(result: thread::Result<T>) -> T {
    result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Starts `work` on another thread, and gives what waits for its result. Where none may start, that does the work.
pub fn aside<'scope, T: Send + 'scope>(
    scope: &'scope thread::Scope<'scope, '_>,
    work: impl Fn() -> T + Copy + Send + 'scope,
) -> impl FnOnce() -> T {
    let thread = thread::Builder::new().spawn_scoped(scope, work);
    move || thread.map_or_else(|_| work(), |thread| join(thread.join()))
}

/// Cuts items into runs whose sizes add up to `enough`, so that handing one to a thread is worth its cost.
pub fn batches<T>(
    items: impl IntoIterator<Item = T>,
    enough: u64,
    size: impl Fn(&T) -> u64,
) -> impl Iterator<Item = Vec<T>> {
    let mut items = items.into_iter();
    std::iter::from_fn(move || {
        let (mut batch, mut filled) = (Vec::new(), 0);
        while filled < enough
            && let Some(item) = items.next()
        {
            filled += size(&item);
            batch.push(item);
        }
        (!batch.is_empty()).then_some(batch)
    })
}

/// Maps `items` on all cores and hands the results to `consume` in order, on the calling thread.
///
/// Only a few results exist at a time. An error from `consume` stops the work. A single item, or a
/// single core, starts no thread.
pub fn map_in_order<T: Send, R: Send, E>(
    items: impl IntoIterator<Item = T, IntoIter: Send>,
    map: impl Fn(T) -> R + Sync,
    consume: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    map_in_order_on(usize::MAX, items, map, consume)
}

/// As [`map_in_order`], on at most so many cores.
pub fn map_in_order_on<T: Send, R: Send, E>(
    most_cores: usize,
    items: impl IntoIterator<Item = T, IntoIter: Send>,
    map: impl Fn(T) -> R + Sync,
    consume: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    spread(most_cores, items, || (), |(), item| map(item), consume)
}

/// As [`map_in_order`], with something that each thread keeps from one item to the next.
pub fn map_in_order_with<S, T: Send, R: Send, E>(
    items: impl IntoIterator<Item = T, IntoIter: Send>,
    new_state: impl Fn() -> S + Sync,
    map: impl Fn(&mut S, T) -> R + Sync,
    consume: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    spread(usize::MAX, items, new_state, map, consume)
}

fn spread<S, T: Send, R: Send, E>(
    most_cores: usize,
    items: impl IntoIterator<Item = T, IntoIter: Send>,
    new_state: impl Fn() -> S + Sync,
    map: impl Fn(&mut S, T) -> R + Sync,
    mut consume: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    let mut items = items.into_iter().fuse();
    let first_two = [items.next(), items.next()];
    let cores = if first_two[1].is_some() && most_cores > 1 { cores().min(most_cores) } else { 1 };
    let items = first_two.into_iter().flatten().chain(items);
    if cores == 1 {
        let mut state = None;
        return items.map(|item| map(state.get_or_insert_with(&new_state), item)).try_for_each(consume);
    }
    let most_threads = items.size_hint().1.map_or(cores, |count| count.min(cores));

    // Whoever takes an item also queues a place for its result, so the queue is in the items' order.
    let (queue, places) = mpsc::channel();
    let items = Mutex::new(items);
    let work = |state: &mut Option<S>| {
        let (result, place) = mpsc::sync_channel(1);
        let mut items = items.lock().ok()?;
        let item = items.next()?;
        queue.send(place).ok()?;
        drop(items);
        result.send(map(state.get_or_insert_with(&new_state), item)).ok()
    };
    thread::scope(|scope| {
        // Each item in the window has a token here.
        let (window, tokens) = mpsc::sync_channel(cores * WINDOW_PER_CORE);
        for _ in 1..most_threads {
            let (window, work) = (window.clone(), &work);
            // Where no more threads may start, this one does their share.
            let _ = thread::Builder::new().spawn_scoped(scope, move || {
                let mut state = None;
                while window.send(()).is_ok() && work(&mut state).is_some() {}
            });
        }
        // This thread maps too while the next result is not ready, so that nobody has to wake it.
        let (mut state, mut next) = (None, None::<mpsc::Receiver<R>>);
        loop {
            next = next.or_else(|| places.try_recv().ok());
            let ready = next.as_ref().and_then(|place| place.try_recv().ok());
            if ready.is_none() && window.try_send(()).is_ok() && work(&mut state).is_some() {
                continue;
            }
            let place = next.take().or_else(|| places.try_recv().ok());
            // A result is missing only if its worker panicked, and then the scope panics too.
            let Some(result) = ready.or_else(|| place?.recv().ok()) else { return Ok(()) };
            consume(result)?;
            let _ = tokens.try_recv();
        }
    })
}

#[cfg(test)]
mod tests {
    use super::map_in_order;

    #[test]
    fn results_keep_their_order_and_an_error_stops_endless_work() {
        let mut seen = Vec::new();
        let outcome = map_in_order(
            0u64..,
            |number| number * 2,
            |double| (double < 2000).then(|| seen.push(double)).ok_or(double),
        );
        assert_eq!(outcome, Err(2000));
        assert!(seen.into_iter().eq((0..2000).step_by(2)));
    }
}
