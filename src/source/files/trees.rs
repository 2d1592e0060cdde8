//! The item tree of each Rust file, made once by whichever thread asks first.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use crdgen_base::boundary::Boundary;
use crdgen_base::diagnostic::{Diagnostic, SourceFile};
use crdgen_base::paths::canonical;
use rustc_hash::FxHashMap;

use super::{FileSystem, Stamp};
use crate::pool::locked;
use crate::schema::KubernetesSchemas;
use crate::source::syntax::item::ItemTree;

/// What runs on the same source can share: those of an editor, the trials of `init`, and the two
/// sides of a diff.
pub(crate) struct TreeCache {
    pub(super) system: Arc<dyn FileSystem>,
    boundary: Mutex<Boundary>,
    /// By the paths as `mod` lines give them.
    slots: Arc<Mutex<FxHashMap<PathBuf, Arc<Slot>>>>,
    /// The canonical paths of the modules that crdgen writes. They are read as empty.
    pub(super) generated: Mutex<Vec<PathBuf>>,
    /// The canonical path of each folder, which takes a system call for each of its parts.
    folders: Mutex<FxHashMap<PathBuf, PathBuf>>,
    pub(super) answers: Arc<Mutex<FxHashMap<String, SharedAnswer>>>,
    pub(super) kubernetes_schemas: KubernetesSchemas,
}

/// What another program gives, or why it fails.
pub(super) type Answer = Result<String, String>;

type SharedAnswer = Arc<OnceLock<Answer>>;

pub(in crate::source) struct RustFile {
    pub file: Arc<SourceFile>,
    pub tree: Result<ItemTree, Diagnostic>,
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    stamp: Option<Stamp>,
}

#[derive(Default)]
struct Slot {
    is_claimed: AtomicBool,
    read: OnceLock<Result<Arc<RustFile>, Diagnostic>>,
}

/// Whether the caller was the first to ask for a file, and so should start on what it leads to.
#[derive(PartialEq)]
pub(super) enum Visit {
    First,
    Later,
}

impl TreeCache {
    pub fn new(system: Arc<dyn FileSystem>) -> Arc<Self> {
        let (boundary, slots, generated, folders, answers, kubernetes_schemas) = Default::default();
        Arc::new(Self { system, boundary, slots, generated, folders, answers, kubernetes_schemas })
    }

    /// One that shares the trees, for a run of another project.
    #[cfg(feature = "yaml")]
    pub fn with_own_boundary(&self) -> Arc<Self> {
        let (boundary, generated, folders) = Default::default();
        Arc::new(Self {
            system: Arc::clone(&self.system),
            slots: Arc::clone(&self.slots),
            answers: Arc::clone(&self.answers),
            kubernetes_schemas: self.kubernetes_schemas.clone(),
            boundary,
            generated,
            folders,
        })
    }

    pub(super) fn boundary(&self) -> MutexGuard<'_, Boundary> {
        locked(&self.boundary)
    }

    /// Waits, if another thread is reading the file.
    pub(super) fn get(&self, path: &Path) -> Result<(Arc<RustFile>, Visit), Diagnostic> {
        let (slot, visit) = self.claim(path);
        match slot.read.get_or_init(|| self.read(path)) {
            Ok(read) => {
                self.boundary().require_readable(&read.file.path)?;
                Ok((Arc::clone(read), visit))
            }
            // It may have been tried under another boundary, or before its package was known.
            Err(_) => Ok((self.read(path)?, visit)),
        }
    }

    /// `None` if another thread has begun on it, or if it cannot be read.
    pub(super) fn get_if_first(&self, path: &Path) -> Option<Arc<RustFile>> {
        let (slot, Visit::First) = self.claim(path) else { return None };
        slot.read.get_or_init(|| self.read(path)).as_ref().ok().cloned()
    }

    pub(super) fn is_generated(&self, path: &Path) -> bool {
        let is_it =
            |known: &PathBuf| known.file_name() == path.file_name() && *known == canonical(path);
        locked(&self.generated).iter().any(is_it)
    }

    pub(super) fn text_of(&self, path: &Path) -> Result<String, Diagnostic> {
        if self.is_generated(path) { Ok(String::new()) } else { self.system.read(path) }
    }

    fn claim(&self, path: &Path) -> (Arc<Slot>, Visit) {
        let slot = Arc::clone(locked(&self.slots).entry(path.to_owned()).or_default());
        let was_claimed = slot.is_claimed.swap(true, Ordering::Relaxed);
        (slot, if was_claimed { Visit::Later } else { Visit::First })
    }

    pub(super) fn canonical_file(&self, path: &Path) -> PathBuf {
        let parts = path.parent().zip(path.file_name()).filter(|_| path.is_absolute());
        let Some((folder, name)) = parts.filter(|_| !path.is_symlink()) else {
            return canonical(path);
        };
        locked(&self.folders)
            .entry(folder.to_owned())
            .or_insert_with(|| canonical(folder))
            .join(name)
    }

    fn read(&self, path: &Path) -> Result<Arc<RustFile>, Diagnostic> {
        let path = self.canonical_file(path);
        self.boundary().require_readable(&path)?;
        // Taken first, so that a change during the read counts as one after it.
        let stamp = self.system.stamp(&path);
        let text = self.text_of(&path)?;
        let file = SourceFile::normalized(path, text);
        Ok(Arc::new(RustFile { tree: ItemTree::of_file(&file), file, stamp }))
    }
}

#[cfg(feature = "cli")]
impl TreeCache {
    /// `path` is canonical.
    pub fn forget(&self, path: &Path) {
        self.keep(|read| read.file.path != path);
    }

    pub fn forget_changed_files(&self) {
        locked(&self.folders).clear();
        locked(&self.answers).clear();
        self.keep(|read| read.stamp == self.system.stamp(&read.file.path));
    }

    fn keep(&self, is_current: impl Fn(&RustFile) -> bool) {
        locked(&self.slots)
            .retain(|_, slot| matches!(slot.read.get(), Some(Ok(read)) if is_current(read)));
    }
}
