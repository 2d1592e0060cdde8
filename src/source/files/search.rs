//! Looks through folders on disk. An editor's unsaved buffers add no folder and no package.

use std::path::{Path, PathBuf};

use crdgen_base::diagnostic::{Diagnostic, DiagnosticExt};
use crdgen_base::input::is_build_folder;
use walkdir::{DirEntry, WalkDir};

use super::Files;
use crate::source::is_rust_file;

impl Files {
    pub fn is_dir(&self, path: &Path) -> bool {
        path.is_dir()
    }

    pub fn require_existing(&self, path: &Path) -> Result<(), Diagnostic> {
        path.metadata().map(drop).map_err(|error| Diagnostic::io("read", path, &error))
    }

    pub fn has_cargo_toml(&self, dir: &Path) -> bool {
        self.is_file(&dir.join("Cargo.toml"))
    }

    /// The paths that a pattern of cargo's matches below a folder.
    pub fn matching(&self, dir: &Path, pattern: &str) -> Vec<PathBuf> {
        let dir = glob::Pattern::escape(&dir.to_string_lossy());
        glob::glob(&format!("{dir}/{pattern}")).into_iter().flatten().flatten().collect()
    }

    /// The outermost folders at or under `root` that have a `Cargo.toml`.
    pub fn outermost_packages(&self, root: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
        let (mut walk, mut packages) = (source_walk(root), Vec::new());
        while let Some(entry) = walk.next() {
            let entry = entry.map_err(Diagnostic::walk)?;
            let is_folder = entry.file_type().is_dir();
            if is_folder {
                self.watch(entry.path());
            }
            if self.has_cargo_toml(entry.path()) {
                // A link to a crate is not entered, so there is nothing to skip.
                if is_folder {
                    walk.skip_current_dir();
                }
                packages.push(entry.into_path());
            }
        }
        Ok(packages)
    }

    /// Every folder of a git checkout that has a `Cargo.toml`.
    pub fn all_packages(&self, root: &Path) -> impl Iterator<Item = PathBuf> {
        let walk = WalkDir::new(root).sort_by_file_name().into_iter();
        let folders =
            walk.filter_entry(|entry| entry.file_type().is_dir() && entry.file_name() != ".git");
        folders.flatten().map(DirEntry::into_path).filter(|dir| self.has_cargo_toml(dir))
    }

    /// The `.rs` files at or under `root` that are in no package below it.
    pub fn loose_files(&self, root: &Path) -> Vec<PathBuf> {
        let is_in_package = |file: &Path| {
            file.ancestors().take_while(|dir| *dir != root).any(|dir| self.has_cargo_toml(dir))
        };
        let paths = source_walk(root).flatten().map(DirEntry::into_path);
        paths.filter(|file| is_rust_file(file) && !is_in_package(file)).collect()
    }
}

/// The `.rs` files at or under `root`. Links are left out, for they may lead out of the project.
pub(in crate::source) fn rust_files(root: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let files = source_walk(root)
        .flatten()
        .filter(|entry| entry.file_type().is_file() && !entry.path_is_symlink());
    files.map(DirEntry::into_path).filter(|path| is_rust_file(path))
}

fn source_walk(root: &Path) -> walkdir::FilterEntry<impl FnMut(&DirEntry) -> bool + use<>> {
    WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(|entry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || !(name.starts_with('.') || is_build_folder(entry.path()) || name == "vendor")
    })
}
