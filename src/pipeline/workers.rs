//! Threads that check CRDs and write their text while the next are being read.

use std::sync::Mutex;
use std::sync::mpsc::TrySendError::{Disconnected, Full};
use std::sync::mpsc::{self, Receiver};

use crdgen_base::limits::STACK_BYTES;

/// Reading is the greater part of a run, so more would stand idle.
const MOST_HELPERS: usize = 2;

/// Does `work` on each job that `produce` hands over, and gives the results in the order of the jobs.
pub(crate) fn pipeline<Job: Send, Done: Send>(
    is_worth_a_thread: bool,
    work: impl Fn(Job) -> Done + Sync,
    produce: impl FnOnce(&mut dyn FnMut(Job)),
) -> Vec<Done> {
    let (sender, receiver) = mpsc::sync_channel(1);
    let receiver: Mutex<Receiver<(usize, Job)>> = Mutex::new(receiver);
    let drain = || {
        let next = || receiver.lock().ok()?.recv().ok();
        std::iter::from_fn(next).map(|(number, job)| (number, work(job))).collect::<Vec<_>>()
    };
    let helper_count =
        if is_worth_a_thread { crdgen_base::spare_cores().min(MOST_HELPERS) } else { 0 };
    let mut done = std::thread::scope(|scope| {
        // Owned here, it hangs up on the helpers if this thread panics.
        let sender = sender;
        let start =
            |_| std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, drain).ok();
        let helpers: Vec<_> = (0..helper_count).filter_map(start).collect();
        // When the helpers are behind, this thread lends a hand, so that jobs do not pile up in memory.
        let (mut number, mut done_here) = (0, Vec::new());
        produce(&mut |job| {
            number += 1;
            if let Err(Full((number, job)) | Disconnected((number, job))) =
                sender.try_send((number, job))
            {
                done_here.push((number, work(job)));
            }
        });
        drop(sender);
        done_here.extend(drain());
        helpers
            .into_iter()
            .flat_map(|helper| {
                helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
            .chain(done_here)
            .collect::<Vec<_>>()
    });
    done.sort_by_key(|(number, _)| *number);
    done.into_iter().map(|(_, done)| done).collect()
}

/// As `pipeline`, for the jobs of an iterator.
pub(super) fn map_in_order<Job: Send, Done: Send>(
    jobs: impl Iterator<Item = Job>,
    work: impl Fn(Job) -> Done + Sync,
) -> Vec<Done> {
    let is_worth_a_thread = jobs.size_hint().1.is_none_or(|most| most > 2);
    pipeline(is_worth_a_thread, work, |hand_over| jobs.for_each(hand_over))
}
