//! Reads files, each once, and remembers which: build scripts and depfiles list them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::cargo::Manifest;
use crate::diagnostic::{Diagnostic, SourceFile};
pub(crate) use crate::paths::canonical;

#[derive(Default)]
pub(crate) struct Files {
    texts: RefCell<BTreeMap<PathBuf, Arc<SourceFile>>>,
    read_elsewhere: RefCell<BTreeSet<PathBuf>>,
    watched: RefCell<BTreeSet<PathBuf>>,
    tomls: RefCell<HashMap<PathBuf, Rc<Manifest>>>,
}

impl Files {
    pub fn read(&self, path: &Path) -> Result<Arc<SourceFile>, Diagnostic> {
        let path = canonical(path);
        if let Some(file) = self.texts.borrow().get(&path) {
            return Ok(Arc::clone(file));
        }
        let file = SourceFile::normalized(path.clone(), crate::input::read_source(&path)?);
        self.texts.borrow_mut().insert(path, Arc::clone(&file));
        Ok(file)
    }

    pub fn toml(&self, path: &Path) -> Result<Rc<Manifest>, Diagnostic> {
        if let Some(parsed) = self.tomls.borrow().get(path) {
            return Ok(Rc::clone(parsed));
        }
        let parsed = Rc::new(Manifest::new(self.read(path)?)?);
        self.tomls.borrow_mut().insert(path.to_owned(), Rc::clone(&parsed));
        Ok(parsed)
    }

    /// The `Cargo.toml` in `dir`.
    pub fn manifest(&self, dir: &Path) -> Result<Rc<Manifest>, Diagnostic> {
        self.toml(&dir.join("Cargo.toml"))
    }

    /// Counts a file as an input, though its text is not kept here.
    #[cfg(feature = "yaml")]
    pub fn note_read(&self, path: &Path) {
        if !crate::input::is_standard(path) {
            self.read_elsewhere.borrow_mut().insert(canonical(path));
        }
    }

    pub fn paths(&self) -> BTreeSet<PathBuf> {
        self.texts.borrow().keys().chain(self.read_elsewhere.borrow().iter()).cloned().collect()
    }

    /// Notes a folder that was listed, or a file that was looked for: a change there may change the output.
    pub fn watch(&self, path: &Path) {
        self.watched.borrow_mut().insert(path.to_owned());
    }

    pub fn watched(&self) -> BTreeSet<PathBuf> {
        self.watched.borrow().iter().map(|path| canonical(path)).collect()
    }
}
