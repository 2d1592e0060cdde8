//! Rust files, read and split into items ahead of their use, on the other cores.
//!
//! The threads only guess which files will be wanted. What a run reads, and so all that it
//! says, is decided by the reader alone.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::SystemTime;

use crdgen_base::boundary::Boundary;
use crdgen_base::diagnostic::{Code, Diagnostic, SourceFile};
use rustc_hash::FxHashMap;

use super::FileSystem;
use crate::source::syntax::lex::LexError;
use crate::source::syntax::skim::{ItemKind, Skimmed, skim};

/// More would outrun the reader by far.
const MOST_HELPERS: usize = 4;

type Items = Result<Skimmed, LexError>;
type Slot = Arc<OnceLock<Result<RustFile, Diagnostic>>>;

pub(crate) struct Shelf {
    pub(super) system: Arc<dyn FileSystem>,
    lifetime: Lifetime,
    boundary: Mutex<Boundary>,
    /// By the paths as `mod` lines give them.
    slots: Mutex<FxHashMap<PathBuf, Slot>>,
    queue: Mutex<Queue>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lifetime {
    OneRun,
    /// An editor's. It keeps each file's items until it is told to forget them.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    ManyRuns,
}

struct RustFile {
    file: Arc<SourceFile>,
    items: Mutex<Option<Items>>,
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    stamp: Option<(SystemTime, u64)>,
}

/// A file, and the folder of its children if they are worth reading ahead.
pub(crate) struct ModuleFile {
    pub path: PathBuf,
    pub children: Option<PathBuf>,
}

#[derive(Default)]
struct Queue {
    /// The next is the last, so that the order is the reader's.
    wanted: Vec<ModuleFile>,
    helpers: usize,
    is_closed: bool,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

fn split(text: &str) -> Items {
    let start = if text.starts_with("#!/") { text.find('\n').unwrap_or(0) } else { 0 };
    skim(text, start..text.len())
}

impl Shelf {
    pub fn new(system: Arc<dyn FileSystem>, lifetime: Lifetime) -> Arc<Self> {
        Arc::new(Self {
            system,
            lifetime,
            boundary: Mutex::default(),
            slots: Mutex::default(),
            queue: Mutex::default(),
        })
    }

    pub(super) fn boundary(&self) -> MutexGuard<'_, Boundary> {
        locked(&self.boundary)
    }

    pub(super) fn take(
        self: &Arc<Self>,
        wanted: &ModuleFile,
    ) -> Result<(Arc<SourceFile>, Items), Diagnostic> {
        let slot = self.slot(&wanted.path);
        let mut read = slot.get_or_init(|| self.read(wanted)).as_ref();
        // Another thread may have tried it before its package was known to be a dependency.
        let again;
        if read.is_err_and(|fault| fault.code() == Code::Outside) {
            again = self.read(wanted);
            read = again.as_ref();
        }
        let read = read.map_err(Clone::clone)?;
        let items = match self.lifetime {
            Lifetime::OneRun => locked(&read.items).take(),
            Lifetime::ManyRuns => locked(&read.items).clone(),
        };
        // A second crate may have the same file.
        Ok((Arc::clone(&read.file), items.unwrap_or_else(|| split(&read.file.text))))
    }

    fn slot(&self, path: &Path) -> Slot {
        Arc::clone(locked(&self.slots).entry(path.to_owned()).or_default())
    }

    fn read(self: &Arc<Self>, wanted: &ModuleFile) -> Result<RustFile, Diagnostic> {
        let path = self.system.canonical(&wanted.path);
        let stamp = (self.lifetime != Lifetime::OneRun).then(|| stamp(&path)).flatten();
        self.boundary().require_readable(&path)?;
        let text = self.system.read(&path)?;
        let file = SourceFile::normalized(path, text);
        let items = split(&file.text);
        if let (Ok(skimmed), Some(folder)) = (&items, &wanted.children) {
            let declared = skimmed.items.iter().filter(|item| {
                let attributes = &file.text[item.range.start..item.attributes_end];
                item.kind == ItemKind::Mod
                    && item.body.is_none()
                    && !attributes.contains("cfg(test)")
            });
            self.read_ahead(declared.map(|item| {
                let children = folder.join(&file.text[item.name.clone()]);
                ModuleFile { path: children.with_extension("rs"), children: Some(children) }
            }));
        }
        Ok(RustFile { file, items: Mutex::new(Some(items)), stamp })
    }

    /// The files need not be there.
    pub(super) fn read_ahead(self: &Arc<Self>, files: impl DoubleEndedIterator<Item = ModuleFile>) {
        let mut queue = locked(&self.queue);
        if queue.is_closed {
            return;
        }
        queue.wanted.extend(files.rev());
        // The reader will have taken the next file before a thread has started.
        while queue.helpers + 1 < queue.wanted.len()
            && queue.helpers < MOST_HELPERS.min(crdgen_base::spare_cores())
        {
            queue.helpers += 1;
            let shelf = Arc::clone(self);
            // Without it, the reader does the work.
            std::thread::Builder::new().spawn(move || shelf.help()).ok();
        }
    }

    fn help(self: Arc<Self>) {
        let next = || {
            let mut queue = locked(&self.queue);
            let next = queue.wanted.pop();
            queue.helpers -= usize::from(next.is_none());
            next
        };
        while let Some(mut wanted) = next() {
            if !self.system.is_file(&wanted.path) {
                wanted.path = wanted.path.with_extension("").join("mod.rs");
                if !self.system.is_file(&wanted.path) {
                    continue;
                }
            }
            // The reader holds a slot while it fills it, and waiting for that would help nobody.
            let slot = self.slot(&wanted.path);
            if Arc::strong_count(&slot) == 2 {
                slot.get_or_init(|| self.read(&wanted));
            }
        }
    }

    /// Lets the threads end.
    pub(super) fn end_run(&self) {
        let mut queue = locked(&self.queue);
        queue.wanted.clear();
        queue.is_closed = self.lifetime == Lifetime::OneRun;
    }
}

#[cfg(feature = "cli")]
impl Shelf {
    /// `path` is canonical.
    pub fn forget(&self, path: &Path) {
        self.keep(|read| read.file.path != path);
    }

    pub fn forget_changed_files(&self) {
        self.keep(|read| read.stamp == stamp(&read.file.path));
    }

    fn keep(&self, is_current: impl Fn(&RustFile) -> bool) {
        locked(&self.slots)
            .retain(|_, slot| slot.get().is_some_and(|read| read.as_ref().is_ok_and(&is_current)));
    }
}
