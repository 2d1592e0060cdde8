//! What a PATH stands for: a workspace, a crate, a folder or a file.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, shown};
use crdgen_base::input::is_build_folder;
use crdgen_base::paths::canonical;

use super::files::Files;
use crate::source::files::Manifest;

/// The targets that share a workspace, and so a lock file.
pub(crate) struct Project {
    pub workspace: Option<Rc<Manifest>>,
    pub targets: Vec<Target>,
}

/// Source to look for kinds in.
#[derive(Clone)]
pub(crate) struct Target {
    /// The package that it is, or that it lies in.
    pub package: Option<Rc<Manifest>>,
    /// The file or folder, where it is not a whole package.
    pub part: Option<PathBuf>,
    /// What was amiss in the list of members that led to it.
    pub warnings: Vec<Diagnostic>,
}

impl Target {
    /// Whether it is all the source that goes by its name.
    pub fn is_whole(&self) -> bool {
        match (&self.package, &self.part) {
            (Some(package), Some(part)) => {
                let has_other_roots =
                    package.get(&["lib", "path"]).is_some() || package.get(&["bin"]).is_some();
                *part == package.dir.join("src") && !has_other_roots
            }
            _ => true,
        }
    }

    /// The name that generated files give as their origin.
    pub fn name(&self) -> String {
        let package =
            self.package.as_ref().and_then(|package| package.string(&["package", "name"]));
        let part = || self.part.as_ref()?.file_name()?.to_str();
        package.or_else(part).unwrap_or_default().to_owned()
    }
}

impl Project {
    /// Groups `paths` by workspace. With `package_only`, a workspace's root stands for its own package.
    pub fn find(
        paths: &[PathBuf],
        package_only: bool,
        files: &Files,
    ) -> Result<Vec<Self>, Diagnostic> {
        let mut projects: Vec<Self> = Vec::new();
        for path in paths {
            for target in targets(path, package_only, files)? {
                let workspace =
                    target.package.as_ref().map(|package| Manifest::workspace_of(package, files));
                let workspace = workspace.transpose()?;
                let dir =
                    |workspace: &Option<Rc<Manifest>>| workspace.as_ref().map(|w| w.dir.clone());
                match projects.iter_mut().find(|project| dir(&project.workspace) == dir(&workspace))
                {
                    Some(project) => project.targets.push(target),
                    None => projects.push(Self { workspace, targets: vec![target] }),
                }
            }
        }
        Ok(projects)
    }
}

fn targets(path: &Path, package_only: bool, files: &Files) -> Result<Vec<Target>, Diagnostic> {
    let help = "give a workspace, a crate, a folder or a `.rs` file";
    std::fs::metadata(path)
        .map_err(|error| Diagnostic::io("read", path, &error).with_help(help))?;
    let mut path = canonical(path);
    if path.ends_with("Cargo.toml") {
        path.pop();
    }
    if path.join("Cargo.toml").is_file() {
        let manifest = files.manifest(&path)?;
        let (dirs, mut warnings) = if package_only {
            (vec![path], Vec::new())
        } else {
            (manifest.member_dirs(files), manifest.missing_members(files))
        };
        let whole = |dir: &PathBuf| {
            Ok(Target {
                package: Some(files.manifest(dir)?),
                part: None,
                warnings: std::mem::take(&mut warnings),
            })
        };
        return dirs.iter().map(whole).collect();
    }
    if path.is_file() && path.extension().is_none_or(|extension| extension != "rs") {
        let message = format!("`{}` is not Rust source", shown(&path).display());
        return Err(Diagnostic::new(Code::Usage, message).with_help(help));
    }
    let mut found = Vec::new();
    let mut walk = source_walk(&path);
    while let Some(entry) = walk.next() {
        let entry = entry.map_err(Diagnostic::walk)?;
        if entry.file_type().is_dir() {
            files.watch(entry.path());
        }
        if entry.path().join("Cargo.toml").is_file() {
            found.extend(targets(entry.path(), false, files)?);
            // A link to a crate is not entered, so there is nothing to skip.
            if entry.file_type().is_dir() {
                walk.skip_current_dir();
            }
        }
    }
    let above = path.ancestors().find(|dir| dir.join("Cargo.toml").is_file());
    let package = above.map(|dir| files.manifest(dir)).transpose()?.filter(|m| m.is_package());
    found.push(Target { package, part: Some(path), warnings: Vec::new() });
    Ok(found)
}

pub(super) fn source_walk(
    path: &Path,
) -> walkdir::FilterEntry<impl FnMut(&walkdir::DirEntry) -> bool + use<>> {
    walkdir::WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(|entry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || !(name.starts_with('.') || is_build_folder(entry.path()) || name == "vendor")
    })
}

/// The `.rs` files at or under `path` that are in no package below it.
pub(super) fn loose_files(path: &Path) -> Vec<PathBuf> {
    let files = source_walk(path).flatten().map(walkdir::DirEntry::into_path);
    let in_package = |file: &Path| {
        file.ancestors().take_while(|dir| *dir != path).any(|dir| dir.join("Cargo.toml").is_file())
    };
    files.filter(|file| file.extension().is_some_and(|e| e == "rs") && !in_package(file)).collect()
}
