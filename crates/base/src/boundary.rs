//! The places that a run may read and write.
//!
//! A checkout may be a stranger's. Its links, settings and `include_str!` must not lead crdgen to
//! publish or replace a file elsewhere, so only the caller can widen the boundary, never a setting.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Code, Diagnostic, DiagnosticExt, shown};
use crate::paths::canonical;

/// What marks the root of a repository. These also hold hooks, and in CI a token.
const VERSION_CONTROL: [&str; 3] = [".git", ".hg", ".jj"];

/// All its paths are canonical.
#[derive(Clone, Debug, Default)]
pub struct Boundary {
    /// The projects of the run, and the places that the caller has named.
    trusted: BTreeSet<PathBuf>,
    /// These may only be read, and not their hidden files, such as `.env`.
    dependencies: BTreeSet<PathBuf>,
    is_lifted: bool,
}

/// The root of the repository that a canonical path is in.
pub fn repository_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|above| VERSION_CONTROL.iter().any(|name| above.join(name).exists()))
}

/// The repository that a path is in. Outside of one, its outermost crate or workspace, or else its folder.
pub fn project_of(path: &Path) -> PathBuf {
    let path = canonical(path);
    let outermost_crate = || path.ancestors().filter(|dir| dir.join("Cargo.toml").is_file()).last();
    let folder = || path.ancestors().find(|dir| !dir.is_file()).unwrap_or(&path);
    repository_of(&path).or_else(outermost_crate).unwrap_or_else(folder).to_owned()
}

impl Boundary {
    /// For a build script: cargo is running the project's code already.
    pub fn lifted() -> Self {
        Self { is_lifted: true, ..Self::default() }
    }

    pub fn around(path: &Path) -> Self {
        Self { trusted: [project_of(path)].into(), ..Self::default() }
    }

    pub fn trust(&mut self, place: &Path) {
        self.trusted.insert(canonical(place));
    }

    /// One who names `crds` does not mean the place that a committed link of that name leads to.
    pub fn trust_unless_linked_away(&mut self, place: &Path) {
        let leaves_project = |link: &Path| {
            let folder = canonical(link.parent().unwrap_or(link));
            let is_in_project = repository_of(&folder).is_some() || self.trusts(&folder);
            is_in_project && !Self::around(&folder).trusts(&canonical(link))
        };
        let spelt = std::path::absolute(place).unwrap_or_default();
        if !spelt.ancestors().any(|part| part.is_symlink() && leaves_project(part)) {
            self.trust(place);
        }
    }

    /// `dir` is the canonical folder of a package or of its workspace.
    pub fn add_dependency(&mut self, dir: &Path) {
        if self.trusted.iter().any(|root| dir.starts_with(root)) {
            return;
        }
        // A crate may include the README of its repository, unless that is also around the project.
        let is_around_project = |root: &&Path| self.trusted.iter().any(|own| own.starts_with(root));
        let root = repository_of(dir).filter(|root| !is_around_project(root)).unwrap_or(dir);
        self.dependencies.extend([root.to_owned(), dir.to_owned()]);
    }

    pub fn extend(&mut self, other: Self) {
        self.trusted.extend(other.trusted);
        self.dependencies.extend(other.dependencies);
        self.is_lifted |= other.is_lifted;
    }

    /// A checkout may name any neighbouring crate as a dependency, so that opens only its source.
    /// `path` is canonical.
    pub fn require_readable(&self, path: &Path) -> Result<(), Diagnostic> {
        let is_source = path.extension().is_some_and(|ending| ending == "rs");
        let is_readable = self.trusts(path) || (is_source && self.is_of_dependency(path));
        if is_readable { Ok(()) } else { Err(refusal("read", path)) }
    }

    /// A dependency may include its other files too, such as its README. Both paths are canonical.
    pub fn require_includable(&self, path: &Path, includer: &Path) -> Result<(), Diagnostic> {
        if !self.trusts(includer) && self.is_of_dependency(path) {
            return Ok(());
        }
        self.require_readable(path)
    }

    fn is_of_dependency(&self, path: &Path) -> bool {
        let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
        let mut roots = path.ancestors().filter(|dir| self.dependencies.contains(*dir));
        roots.any(|root| path.strip_prefix(root).is_ok_and(|rest| !rest.iter().any(is_hidden)))
    }

    pub fn require_writable(&self, path: &Path) -> Result<(), Diagnostic> {
        let target = canonical(path);
        if self.trusts(&target) {
            return Ok(());
        }
        let fault = refusal("write", &target);
        Err(match path.is_symlink() {
            true => fault.with_note(format!("`{}` is a link to it", shown(path).display())),
            false => fault,
        })
    }

    fn trusts(&self, path: &Path) -> bool {
        let is_version_control = |name: &std::ffi::OsStr| {
            VERSION_CONTROL.iter().any(|own| name.eq_ignore_ascii_case(own))
        };
        let is_under = |root: &PathBuf| {
            path.strip_prefix(root).is_ok_and(|rest| !rest.iter().any(is_version_control))
        };
        self.is_lifted || self.trusted.iter().any(is_under)
    }
}

fn refusal(verb: &str, path: &Path) -> Diagnostic {
    let message =
        format!("crdgen will not {verb} `{}`: it is outside the project", shown(path).display());
    let folder = path.parent().unwrap_or(path).display();
    Diagnostic::new(Code::Outside, message).with_help(format!(
        "if the place is yours, name it with `--trust {folder}` or `Generator::trust`"
    ))
}
