//! The modules that a target stands for: a package, a part of one, or loose files.

use std::path::{Path, PathBuf};

use crdgen_base::diagnostic::{Diagnostic, DiagnosticExt, SourceFile};

use super::Sources;
use crate::source::names::ModId;
use crate::source::{Files, Target};

impl Sources {
    pub(super) fn target_modules(&self, target: &Target) -> Result<Vec<ModId>, Diagnostic> {
        let package = target
            .package
            .as_ref()
            .map(|manifest| self.names().packages.load(&manifest.dir, true))
            .transpose()?;
        let modules_of = |name: &str, root: &Path| {
            self.names().all_modules(self.names().load_crate(name, package.clone(), root)).to_vec()
        };
        let mut modules = Vec::new();
        if let Some(package) = &package {
            for entry in ["src/lib.rs", "src/main.rs", "src/bin"] {
                self.names().files.watch(&package.dir().join(entry));
            }
            let roots =
                package.library.clone().into_iter().chain(package.binaries(&self.names().files));
            modules.extend(roots.flat_map(|root| modules_of(&package.crate_name(), &root)));
        }
        let Some(part) = &target.part else { return Ok(modules) };
        modules.retain(|module| self.file_of(*module).is_some_and(|file| file.starts_with(part)));
        if !modules.is_empty() {
            return Ok(modules);
        }
        // It is in no crate, so it is read as one.
        let name = part.file_stem().unwrap_or_default().to_string_lossy().replace('-', "_");
        let roots = ["lib.rs", "mod.rs", "main.rs", "src/lib.rs", "src/main.rs"]
            .map(|root| part.join(root));
        if let Some(root) =
            [part].into_iter().chain(&roots).find(|root| self.names().files.is_file(root))
        {
            return Ok(modules_of(&name, root));
        }
        let root = self.names().load_crate(&name, package.clone(), &part.join("lib.rs"));
        let files = &self.names().files;
        let file =
            SourceFile::new(part.clone(), declare_folder(part, &files.loose_files(part), files));
        self.names().add_items(root, &file, 0..file.text.len(), None);
        Ok(self.names().all_modules(root).to_vec())
    }

    /// Whether these modules are of a package that does not depend on kube, and have no sign of
    /// a kind or of a marker. A part of it that cannot be read is then taken to have none either.
    pub(super) fn is_unrelated(&self, modules: &[ModId]) -> bool {
        let names = self.names();
        let is_plain = |text: &str| {
            !["CustomResource", "kubebuilder:", "+groupName"].iter().any(|sign| text.contains(sign))
        };
        modules.iter().all(|id| {
            let lacks_kube = names.crate_of(*id).package.as_ref().is_some_and(|package| {
                package
                    .dependencies
                    .iter()
                    .all(|dependency| !dependency.package.starts_with("kube"))
            });
            let module = names.module(*id);
            let faults = module.faults.borrow();
            lacks_kube
                && module.file.borrow().iter().all(|file| is_plain(&file.text))
                && faults
                    .iter()
                    .filter_map(DiagnosticExt::span)
                    .all(|span| is_plain(&span.file.text))
        })
    }

    /// The file that a module's items are in, or that should have held them.
    fn file_of(&self, module: ModId) -> Option<PathBuf> {
        self.names()
            .ancestors(module)
            .find_map(|id| Some(self.names().module(id).file.borrow().as_ref()?.path.clone()))
    }
}

/// `mod` lines that make a crate of a folder's files.
fn declare_folder(dir: &Path, sources: &[PathBuf], files: &Files) -> String {
    let first = |file: &PathBuf| Some(dir.join(file.strip_prefix(dir).ok()?.iter().next()?));
    let mut entries: Vec<PathBuf> = sources.iter().filter_map(first).collect();
    entries.dedup();
    let declare = |entry: &PathBuf| {
        let stem = entry.file_stem().unwrap_or_default().to_string_lossy();
        let name = stem.replace(|c: char| !c.is_alphanumeric(), "_");
        let is_folder = files.is_dir(entry);
        if is_folder && files.is_file(&entry.with_extension("rs")) {
            String::new()
        } else if is_folder && !files.is_file(&entry.join("mod.rs")) {
            format!(
                "#[path = {stem:?}] pub mod {name} {{ {} }}\n",
                declare_folder(entry, sources, files)
            )
        } else if name == stem {
            format!("pub mod {name};\n")
        } else {
            format!(
                "#[path = {:?}] pub mod {name};\n",
                if is_folder { entry.join("mod.rs") } else { entry.clone() }
            )
        }
    };
    entries.iter().map(declare).collect()
}
