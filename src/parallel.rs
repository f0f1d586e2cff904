//! Work on all cores, with the results in order.

use std::num::NonZero;
use std::sync::{Mutex, mpsc};
use std::thread;

/// How many results each core may have waiting for the consumer.
const WINDOW_PER_CORE: usize = 4;

/// Maps `items` on all cores and hands the results to `consume` in order, on the calling thread.
///
/// Only a few results exist at a time. An error from `consume` stops the work. A single item, or a
/// single core, starts no thread.
pub fn map_in_order<T: Send, R: Send, E>(
    items: impl IntoIterator<Item = T, IntoIter: Send>,
    map: impl Fn(T) -> R + Sync,
    consume: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    let mut items = items.into_iter().fuse();
    let first_two = [items.next(), items.next()];
    let cores =
        if first_two[1].is_some() { thread::available_parallelism().map_or(1, NonZero::get) } else { 1 };
    let items = first_two.into_iter().flatten().chain(items);
    if cores == 1 {
        return items.map(map).try_for_each(consume);
    }

    // Whoever takes an item also queues a place for its result, so the queue is in the items' order.
    let items = Mutex::new(items);
    thread::scope(|scope| {
        let (queue, places) = mpsc::sync_channel(cores * WINDOW_PER_CORE);
        for _ in 0..cores {
            let (queue, items, map) = (queue.clone(), &items, &map);
            let take = move || {
                let mut items = items.lock().ok()?;
                let item = items.next()?;
                let (result, place) = mpsc::sync_channel(1);
                queue.send(place).ok().map(|()| (item, result))
            };
            scope.spawn(move || {
                while let Some((item, result)) = take() {
                    let _ = result.send(map(item));
                }
            });
        }
        drop(queue);
        // A result is missing only if its worker panicked, and then the scope panics too.
        places.into_iter().map_while(|place| place.recv().ok()).try_for_each(consume)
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
