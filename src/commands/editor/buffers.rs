//! An editor's unsaved texts, laid over the disk.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use crdgen_base::diagnostic::Diagnostic;
use crdgen_base::limits::SOURCE_BYTES;

use crate::source::{Disk, FileSystem, Stamp};

#[derive(Default)]
pub(super) struct Buffers(RwLock<HashMap<PathBuf, String>>);

impl Buffers {
    /// A text past the limit is left to the disk, where it gets its refusal.
    pub fn set(&self, path: &Path, text: Option<String>) {
        let mut texts = self.0.write().unwrap_or_else(PoisonError::into_inner);
        match text.filter(|text| text.len() <= SOURCE_BYTES) {
            Some(text) => texts.insert(path.to_owned(), text),
            None => texts.remove(path),
        };
    }

    fn texts(&self) -> RwLockReadGuard<'_, HashMap<PathBuf, String>> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }
}

impl FileSystem for Buffers {
    fn read(&self, path: &Path) -> Result<String, Diagnostic> {
        let text = self.texts().get(path).cloned();
        text.map_or_else(|| Disk.read(path), Ok)
    }

    fn is_file(&self, path: &Path) -> bool {
        Disk.is_file(path) || self.texts().contains_key(path)
    }

    fn stamp(&self, path: &Path) -> Option<Stamp> {
        let metadata = path.metadata().ok()?;
        Some((metadata.modified().ok()?, metadata.len()))
    }
}
