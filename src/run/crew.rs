//! Threads that check CRDs and write their text while the next are being read.
//!
//! Reading stays on one thread: syn's spans belong to the thread that made them.

use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver};

/// Reading is the greater part of a run, so more would stand idle.
const MOST_HELPERS: usize = 2;
const STACK_BYTES: usize = 64 << 20;

/// Does `work` on each job that `produce` hands over, and gives the results in the order of the jobs.
pub(super) fn pipeline<Job: Send, Done: Send>(
    is_worth_a_thread: bool,
    work: impl Fn(Job) -> Done + Sync,
    produce: impl FnOnce(&mut dyn FnMut(Job)),
) -> Vec<Done> {
    let (sender, receiver) = mpsc::channel();
    let receiver: Mutex<Receiver<(usize, Job)>> = Mutex::new(receiver);
    let drain = || {
        let next = || receiver.lock().ok()?.recv().ok();
        std::iter::from_fn(next).map(|(number, job)| (number, work(job))).collect::<Vec<_>>()
    };
    let spare_cores = || {
        std::thread::available_parallelism().map_or(0, |cores| cores.get() - 1).min(MOST_HELPERS)
    };
    let mut done = std::thread::scope(|scope| {
        let start =
            |_| std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, drain).ok();
        let helpers: Vec<_> =
            (0..if is_worth_a_thread { spare_cores() } else { 0 }).filter_map(start).collect();
        let mut numbers = 0..;
        produce(&mut move |job| drop(numbers.next().map(|number| sender.send((number, job)))));
        let own = drain();
        helpers
            .into_iter()
            .flat_map(|helper| {
                helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
            .chain(own)
            .collect::<Vec<_>>()
    });
    done.sort_by_key(|(number, _)| *number);
    done.into_iter().map(|(_, done)| done).collect()
}
