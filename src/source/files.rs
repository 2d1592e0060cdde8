//! Reads files, each once, and remembers which: build scripts and depfiles list them.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::cargo::Manifest;
use crate::diagnostic::{Diagnostic, SourceFile};

#[derive(Default)]
pub(crate) struct Files {
    texts: RefCell<BTreeMap<PathBuf, Arc<SourceFile>>>,
    tomls: RefCell<HashMap<PathBuf, Rc<Manifest>>>,
}

impl Files {
    pub fn read(&self, path: &Path) -> Result<Arc<SourceFile>, Diagnostic> {
        let path = canonical(path);
        if let Some(file) = self.texts.borrow().get(&path) {
            return Ok(Arc::clone(file));
        }
        let mut text = crate::input::read(&path)?;
        // As rustc does, so that a checkout on Windows gives the same CRDs.
        if text.contains('\r') {
            text = text.replace("\r\n", "\n");
        }
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        let file = SourceFile::new(path.clone(), text);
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

    pub fn paths(&self) -> BTreeSet<PathBuf> {
        self.texts.borrow().keys().cloned().collect()
    }
}

/// One spelling for each file. A path that does not exist is only made absolute.
pub(crate) fn canonical(path: &Path) -> PathBuf {
    path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.to_owned())
}
