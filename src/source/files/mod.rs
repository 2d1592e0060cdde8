//! Reads files, each once, and remembers which: build scripts and depfiles list them.

mod ahead;
mod search;
mod toml;
mod trees;

use std::any::Any;
use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::{Arc, MutexGuard};

use crdgen_base::boundary::Boundary;
use crdgen_base::diagnostic::{Diagnostic, SourceFile};
use crdgen_base::paths::canonical;

pub(super) use self::ahead::FileRole;
use self::ahead::ReadAhead;
pub(super) use self::search::rust_files;
pub(crate) use self::toml::{CargoToml, parse_toml};
pub(crate) use self::trees::TreeCache;
use self::trees::{Answer, RustFile, Visit};
use crate::pool::locked;
use crate::schema::KubernetesSchemas;

/// When a file was last changed, and its length.
pub(crate) type Stamp = (std::time::SystemTime, u64);

/// Where source comes from. An editor lays its unsaved buffers over the disk by this.
pub(crate) trait FileSystem: Send + Sync {
    fn read(&self, path: &Path) -> Result<String, Diagnostic>;
    fn is_file(&self, path: &Path) -> bool;

    /// The repository around a folder, with all its manifests on disk.
    fn repository_to_search(&self, dir: &Path) -> PathBuf {
        crdgen_base::boundary::repository_of(dir).unwrap_or(dir).to_owned()
    }

    /// Only whoever keeps trees from one run to the next needs to tell that a file has changed.
    fn stamp(&self, _: &Path) -> Option<Stamp> {
        None
    }
}

pub(crate) struct Disk;

impl FileSystem for Disk {
    fn read(&self, path: &Path) -> Result<String, Diagnostic> {
        crdgen_base::input::read_source(path)
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }
}

impl Default for Files {
    fn default() -> Self {
        Self::on(TreeCache::new(Arc::new(Disk)))
    }
}

pub(crate) struct Files {
    trees: Arc<TreeCache>,
    ahead: Arc<ReadAhead>,
    texts: RefCell<HashMap<PathBuf, Arc<SourceFile>>>,
    read_elsewhere: RefCell<BTreeSet<PathBuf>>,
    watched: RefCell<BTreeSet<PathBuf>>,
    tomls: RefCell<HashMap<PathBuf, Rc<CargoToml>>>,
    shared: RefCell<HashMap<PathBuf, Rc<dyn Any>>>,
}

impl Files {
    pub fn on(trees: Arc<TreeCache>) -> Self {
        let ahead = Arc::new(ReadAhead { trees: Arc::clone(&trees) });
        let (texts, read_elsewhere, watched, tomls, shared) = Default::default();
        Self { trees, ahead, texts, read_elsewhere, watched, tomls, shared }
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.trees.system.is_file(path) || self.trees.is_generated(path)
    }

    /// A module that crdgen writes is no input, and may not be there yet. A file of that name that
    /// a person wrote is read as any other, for it may hold kinds.
    pub fn pass_over_generated(&self, module: &Path, is_generated: fn(&str) -> bool) {
        let (system, path) = (&self.trees.system, canonical(module));
        let is_own = !system.is_file(&path) || system.read(&path).is_ok_and(|it| is_generated(&it));
        let mut all = locked(&self.trees.generated);
        all.retain(|known| *known != path);
        all.extend(is_own.then_some(path));
    }

    /// Whether any Rust file that has been read has each of these words.
    pub fn any_has(&self, words: &[&str]) -> bool {
        self.texts.borrow().values().any(|file| words.iter().all(|word| file.text.contains(word)))
    }

    /// The entries of a folder, in order. One that is not there has none.
    pub fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let mut paths =
            Vec::from_iter(folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()));
        paths.sort();
        paths
    }

    pub fn repository_to_search(&self, dir: &Path) -> PathBuf {
        self.trees.system.repository_to_search(dir)
    }

    pub fn canonical(&self, path: &Path) -> PathBuf {
        canonical(path)
    }

    /// What may be read. It starts empty, and grows with each project and dependency of the run.
    pub fn boundary(&self) -> MutexGuard<'_, Boundary> {
        self.trees.boundary()
    }

    pub fn read(&self, path: &Path) -> Result<Arc<SourceFile>, Diagnostic> {
        let path = self.trees.canonical_file(path);
        self.boundary().require_readable(&path)?;
        self.read_anywhere(path)
    }

    /// The file that `include!` or `include_str!` names in the file `includer`.
    pub fn read_included(
        &self,
        name: &str,
        includer: &Path,
    ) -> Result<Arc<SourceFile>, Diagnostic> {
        let path = self.canonical(&includer.with_file_name("").join(name));
        self.boundary().require_includable(&path, includer)?;
        self.read_anywhere(path)
    }

    /// As `include_str!` gives it: with its own line ends.
    pub fn included_text(&self, name: &str, includer: &Path) -> Result<String, Diagnostic> {
        self.trees.system.read(&self.read_included(name, includer)?.path)
    }

    /// These say where the project ends, so they are read wherever they are. A link of that name is not.
    pub fn read_cargo_file(&self, path: &Path) -> Result<Arc<SourceFile>, Diagnostic> {
        let target = self.trees.canonical_file(path);
        if target.file_name() == path.file_name() {
            self.read_anywhere(target)
        } else {
            self.read(path)
        }
    }

    /// One of cargo's configuration files, which may be a link to anywhere. Its faults are not
    /// reported, so none of its text is shown.
    pub fn cargo_config(&self, path: &Path) -> Option<CargoToml> {
        CargoToml::new(self.read_anywhere(self.canonical(path)).ok()?).ok()
    }

    /// `path` is canonical.
    fn read_anywhere(&self, path: PathBuf) -> Result<Arc<SourceFile>, Diagnostic> {
        if let Some(file) = self.texts.borrow().get(&path) {
            return Ok(Arc::clone(file));
        }
        let file = SourceFile::normalized(path.clone(), self.trees.text_of(&path)?);
        self.texts.borrow_mut().insert(path, Arc::clone(&file));
        Ok(file)
    }

    /// A module's file, with its items.
    pub(super) fn read_module(
        &self,
        path: &Path,
        role: &FileRole,
    ) -> Result<Arc<RustFile>, Diagnostic> {
        let (read, visit) = self.trees.get(path)?;
        if visit == Visit::First {
            self.ahead.follow(&read, role);
        }
        self.texts.borrow_mut().insert(read.file.path.clone(), Arc::clone(&read.file));
        Ok(read)
    }

    /// Has other threads read the crates in these folders, which are about to be wanted.
    pub fn read_ahead<'a>(&self, packages: impl Iterator<Item = &'a Path>) {
        let roots = |package: &Path| {
            let src = package.join("src");
            ["lib.rs", "main.rs"]
                .map(|name| (src.join(name), FileRole::Local { children: src.clone() }))
        };
        self.ahead.read(packages.flat_map(roots).collect());
    }

    pub fn toml(&self, path: &Path) -> Result<Rc<CargoToml>, Diagnostic> {
        if let Some(parsed) = self.tomls.borrow().get(path) {
            return Ok(Rc::clone(parsed));
        }
        let parsed = Rc::new(CargoToml::new(self.read_cargo_file(path)?)?);
        self.tomls.borrow_mut().insert(path.to_owned(), Rc::clone(&parsed));
        Ok(parsed)
    }

    /// What a file is read as, made once for all the builds of a run.
    pub fn shared<T: Any, E>(
        &self,
        path: &Path,
        read: impl FnOnce() -> Result<T, E>,
    ) -> Result<Rc<T>, E> {
        if let Some(known) =
            self.shared.borrow().get(path).cloned().and_then(|it| it.downcast().ok())
        {
            return Ok(known);
        }
        let made = Rc::new(read()?);
        self.shared.borrow_mut().insert(path.to_owned(), made.clone());
        Ok(made)
    }

    /// Has it read again. `path` is canonical.
    #[cfg(feature = "cli")]
    pub fn forget_cargo_file(&self, path: &Path) {
        self.texts.borrow_mut().remove(path);
        self.tomls.borrow_mut().retain(|_, parsed| parsed.file.path != path);
    }

    /// The `Cargo.toml` in `dir`.
    pub fn manifest(&self, dir: &Path) -> Result<Rc<CargoToml>, Diagnostic> {
        self.toml(&dir.join("Cargo.toml"))
    }

    /// Like a file, each question is put to another program only once.
    pub fn answer(&self, question: String, ask: impl FnOnce() -> Answer) -> Answer {
        let slot = Arc::clone(locked(&self.trees.answers).entry(question).or_default());
        slot.get_or_init(ask).clone()
    }

    pub fn kubernetes_schemas(&self) -> KubernetesSchemas {
        self.trees.kubernetes_schemas.clone()
    }

    /// Counts a file as an input, though its text is not kept here.
    #[cfg(feature = "yaml")]
    pub fn note_read(&self, path: &Path) {
        if !crdgen_base::input::is_standard(path) {
            self.read_elsewhere.borrow_mut().insert(canonical(path));
        }
    }

    pub fn paths(&self) -> BTreeSet<PathBuf> {
        let (texts, others) = (self.texts.borrow(), self.read_elsewhere.borrow());
        texts.keys().chain(&*others).filter(|it| !self.trees.is_generated(it)).cloned().collect()
    }

    /// Notes a folder that was listed, or a file that was looked for: a change there may change the output.
    pub fn watch(&self, path: &Path) {
        self.watched.borrow_mut().insert(path.to_owned());
    }

    pub fn watched(&self) -> BTreeSet<PathBuf> {
        self.watched.borrow().iter().map(|path| canonical(path)).collect()
    }
}
