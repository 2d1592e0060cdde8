//! The one pool of threads.
//!
//! It does only pure work: it parses files ahead of their use, and checks and writes finished
//! objects. So no result depends on the number of cores, or on which thread came first.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use crdgen_base::limits::STACK_BYTES;
use rayon_core::{ThreadPool, ThreadPoolBuilder};

/// One thread resolves names and builds schemas, and more than this many would wait for it.
const MOST_THREADS: usize = 4;
/// How many jobs may wait for each thread. Each may hold a whole CRD.
const BACKLOG_EACH: usize = 2;

/// `None` on one core, or where no thread can be started. Callers then do the work themselves.
///
/// It is not rayon's global pool, whose size and stacks are for the user's program to choose.
fn pool() -> Option<&'static ThreadPool> {
    static POOL: OnceLock<Option<ThreadPool>> = OnceLock::new();
    let start = || {
        let spare_cores = std::thread::available_parallelism().ok()?.get() - 1;
        if spare_cores == 0 {
            return None;
        }
        let builder = ThreadPoolBuilder::new().num_threads(spare_cores.min(MOST_THREADS));
        // Whoever needs the result of a job that panicked does it again, and so meets the panic.
        builder.stack_size(STACK_BYTES).panic_handler(drop).build().ok()
    };
    POOL.get_or_init(start).as_ref()
}

/// Starts work that nobody waits for. Without a pool it is dropped.
pub(crate) fn in_background(work: impl FnOnce() + Send + 'static) {
    if let Some(pool) = pool() {
        pool.spawn_fifo(work);
    }
}

pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Does `work` on each job that `produce` hands over, and gives the results in the order of the jobs.
pub(crate) fn map_as_produced<Job: Send, Done: Send>(
    work: impl Fn(Job) -> Done + Sync,
    produce: impl FnOnce(&mut dyn FnMut(Job)),
) -> Vec<Done> {
    let (waiting, done) = (Mutex::new(VecDeque::new()), Mutex::new(Vec::new()));
    let do_next = || {
        let Some((number, job)) = locked(&waiting).pop_front() else { return false };
        let result = work(job);
        locked(&done).push((number, result));
        true
    };
    let produce_and_finish = |start_job: &dyn Fn(), backlog: usize| {
        let mut count = 0;
        produce(&mut |job| {
            locked(&waiting).push_back((count, job));
            count += 1;
            // When the pool is behind, this thread helps, so that jobs do not pile up in memory.
            if locked(&waiting).len() > backlog {
                do_next();
            } else {
                start_job();
            }
        });
        while do_next() {}
    };
    match pool() {
        Some(pool) => pool.in_place_scope(|scope| {
            let start_job = || scope.spawn(|_| while do_next() {});
            produce_and_finish(&start_job, BACKLOG_EACH * pool.current_num_threads());
        }),
        None => produce_and_finish(&|| (), 0),
    }

    let mut done = done.into_inner().unwrap_or_else(PoisonError::into_inner);
    done.sort_by_key(|(number, _)| *number);
    done.into_iter().map(|(_, result)| result).collect()
}

/// As [`map_as_produced`], for the jobs of an iterator, which is advanced on this thread.
pub(crate) fn map_in_order<Job: Send, Done: Send>(
    jobs: impl Iterator<Item = Job>,
    work: impl Fn(Job) -> Done + Sync,
) -> Vec<Done> {
    // For a single job, this thread would only wait.
    if jobs.size_hint().1.is_some_and(|most| most < 2) {
        return jobs.map(work).collect();
    }
    map_as_produced(work, |hand_over| jobs.for_each(hand_over))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_come_in_the_order_of_their_jobs() {
        let slow_for_some = |number: u64| {
            std::thread::sleep(std::time::Duration::from_micros(number % 7 * 50));
            number
        };
        assert_eq!(map_in_order(0..200, slow_for_some), Vec::from_iter(0..200));
    }
}
