//! Cargo's view of a project: packages, their locked dependencies and their features.
//! The files are read directly, for `cargo metadata` takes longer than a whole run should.

mod download;
mod features;
mod locate;
mod lock;
mod manifest;
mod package;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub(crate) use features::FeatureChoice;
pub(crate) use manifest::Manifest;
pub(crate) use package::{Dependency, Package};

use super::files::Files;
use crate::diagnostic::Diagnostic;
use lock::Lock;

/// The packages of one workspace and of its dependencies, loaded on demand.
pub(crate) struct Packages {
    files: Rc<Files>,
    /// The workspace's manifest; `None` for source with no `Cargo.toml`.
    root: Option<Rc<Manifest>>,
    pub offline: bool,
    /// The lock file to go by, where it is not the workspace's own.
    pub lock_file: Option<PathBuf>,
    /// The features asked for, by the folder of the package they are asked of.
    pub choices: HashMap<PathBuf, FeatureChoice>,
    lock: OnceCell<Lock>,
    by_dir: RefCell<HashMap<PathBuf, Rc<Package>>>,
    /// What cargo found when it was asked.
    resolved: RefCell<Vec<download::Resolved>>,
    failed: RefCell<HashMap<String, String>>,
    features: RefCell<HashMap<PathBuf, Rc<BTreeSet<String>>>>,
    pub notes: RefCell<Vec<Diagnostic>>,
}

impl Packages {
    pub fn new(files: Rc<Files>, root: Option<Rc<Manifest>>) -> Self {
        Self {
            files,
            root,
            offline: false,
            lock_file: None,
            choices: HashMap::new(),
            lock: OnceCell::new(),
            by_dir: RefCell::default(),
            resolved: RefCell::default(),
            failed: RefCell::default(),
            features: RefCell::default(),
            notes: RefCell::default(),
        }
    }

    /// The package in `dir`. A local one is the user's own, and theirs to mend.
    pub fn load(&self, dir: &Path, is_local: bool) -> Result<Rc<Package>, Diagnostic> {
        let dir = super::files::canonical(dir);
        if let Some(package) = self.by_dir.borrow().get(&dir) {
            return Ok(Rc::clone(package));
        }
        let manifest = self.files.manifest(&dir)?;
        let workspace = Manifest::workspace_of(&manifest, &self.files)?;
        let package = Rc::new(Package::new(manifest, &workspace, is_local)?);
        self.by_dir.borrow_mut().insert(dir, Rc::clone(&package));
        Ok(package)
    }

    /// The workspace's members that can be read.
    fn members(&self) -> Vec<Rc<Package>> {
        let dirs = self.root.iter().flat_map(|root| root.member_dirs(&self.files));
        dirs.filter_map(|dir| self.load(&dir, true).ok()).collect()
    }

    fn lock(&self) -> &Lock {
        self.lock.get_or_init(|| {
            let own = || self.root.as_ref().map(|root| root.dir.join("Cargo.lock"));
            let path = self
                .lock_file
                .clone()
                .or_else(own)
                .inspect(|path| self.files.watch(path))
                .filter(|path| path.is_file());
            let read = path.map(|path| Lock::read(&self.files, &path)).transpose();
            read.map_err(|fault| self.notes.borrow_mut().push(fault))
                .ok()
                .flatten()
                .unwrap_or_default()
        })
    }
}
