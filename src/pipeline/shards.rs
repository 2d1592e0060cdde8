//! Divides the kinds of a large API among threads.
//!
//! syn's spans belong to their thread, so each shard reads the source for itself. The division
//! depends on the source alone, never on the cores, and so does all that a run says.

use std::collections::HashSet;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{self, JoinHandle};

use crdgen_base::limits::STACK_BYTES;

use super::config::PackageConfig;
use super::reader::Reader;
use super::versions::{Builders, Built};
use crate::model::{Kind, KindPlace};
use crate::schema::Options;
use crate::source::{Replica, Sources, TargetPaths, Traces};

/// From so many types on, a second shard pays for reading the manifests and the modules again.
const TYPES_FOR_TWO: usize = 150;
const TYPES_FOR_FOUR: usize = 1500;
/// How many schemas a shard may have ready before they are wanted.
const AHEAD: usize = 4;
/// With fewer, each shard would lower most of the types again.
const FEWEST_KINDS_EACH: usize = 4;

/// One version of a kind, and how its schema is to be built.
pub(super) struct Wanted<'a> {
    pub kind: &'a Kind,
    pub package: &'a PackageConfig,
    pub options: Options,
}

/// As `Wanted`, for another thread.
struct Order {
    place: KindPlace,
    target: TargetPaths,
    options: Options,
}

struct Shard {
    built: Receiver<Option<Built>>,
    thread: JoinHandle<Traces>,
}

/// The shards but the first, which is the caller's own.
pub(super) struct Shards<'a> {
    others: Vec<Shard>,
    sources: Option<&'a Sources>,
    taken: usize,
}

fn shard_count(wanted: &[Wanted<'_>], reader: &Reader<'_>) -> usize {
    let Some(first) = wanted.first() else { return 1 };
    // Whether a module's fault matters depends on all that was looked for there.
    let has_faults = reader.searched().any(|(_, found)| found.unread.has_faults());
    if has_faults || wanted.iter().any(|other| other.package.build != first.package.build) {
        return 1;
    }
    let modules = HashSet::from_iter(wanted.iter().map(|wanted| wanted.kind.place.module));
    let count = match reader.sources(first.package).count_types(&modules) {
        TYPES_FOR_FOUR.. => 4,
        TYPES_FOR_TWO.. => 2,
        _ => 1,
    };
    count.min(wanted.len() / FEWEST_KINDS_EACH).max(1)
}

impl<'a> Shards<'a> {
    pub fn start(wanted: &[Wanted<'a>], reader: &'a Reader<'a>) -> Self {
        let ends_process = reader.config.request.ends_process;
        let count = shard_count(wanted, reader);
        let sources = wanted.first().map(|first| reader.sources(first.package));
        let start = |number: usize| {
            let order = |wanted: &Wanted<'_>| Order {
                place: wanted.kind.place.clone(),
                target: wanted.package.target.paths(),
                options: wanted.options.clone(),
            };
            let orders = Vec::from_iter(wanted[number..].iter().step_by(count).map(order));
            let (replica, (sender, built)) = (sources?.replica(), mpsc::sync_channel(AHEAD));
            let work = move || build_all(replica, orders, sender, ends_process);
            let thread = thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
            Some(Shard { built, thread: thread.ok()? })
        };
        let others = (1..count).map(start).collect::<Option<_>>().unwrap_or_default();
        Self { others, sources, taken: 0 }
    }

    /// The next of the wanted versions, unless the caller is to build it.
    pub fn take_next(&mut self) -> Option<Built> {
        let number = self.taken % (self.others.len() + 1);
        self.taken += 1;
        self.others[number.checked_sub(1)?].built.recv().ok()?
    }
}

impl Drop for Shards<'_> {
    fn drop(&mut self) {
        for Shard { built, thread } in self.others.drain(..) {
            drop(built);
            let traces = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            if let Some(sources) = self.sources {
                sources.absorb(traces);
            }
        }
    }
}

fn build_all(
    replica: Replica,
    orders: Vec<Order>,
    sender: SyncSender<Option<Built>>,
    ends_process: bool,
) -> Traces {
    let Ok(sources) = replica.open() else { return Traces::default() };
    let (mut kinds, mut builders) = (sources.kind_finder(), Builders::new(None));
    for Order { place, target, options } in orders {
        let built =
            kinds.find(&target, &place).map(|kind| builders.build(&sources, &kind, options));
        if sender.send(built).is_err() {
            break;
        }
    }
    let traces = sources.traces();
    if ends_process {
        std::mem::forget(builders);
        drop(kinds);
        std::mem::forget(sources);
    }
    traces
}
