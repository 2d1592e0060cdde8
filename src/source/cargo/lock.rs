//! `Cargo.lock`, which is only ever read.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crdgen_base::diagnostic::{Diagnostic, DiagnosticExt};
use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::origin::Origin;
use super::{Dependency, Package};
use crate::source::files::{Files, parse_toml};

#[derive(Default, Deserialize)]
pub(super) struct Lock {
    #[serde(skip)]
    pub path: Option<PathBuf>,
    #[serde(skip)]
    kube_users: OnceCell<FxHashMap<String, bool>>,
    #[serde(default)]
    package: Vec<Locked>,
    #[serde(default)]
    patch: Patches,
}

#[derive(Default, Deserialize)]
struct Patches {
    #[serde(default)]
    unused: Vec<Locked>,
}

#[derive(Deserialize)]
pub(super) struct Locked {
    pub name: String,
    pub version: String,
    #[serde(default)]
    pub source: Origin,
    #[serde(default)]
    dependencies: Vec<String>,
}

impl Lock {
    pub fn read(files: &Files, path: &Path) -> Result<Self, Diagnostic> {
        let lock: Self = parse_toml(&files.read_cargo_file(path)?)
            .map_err(|fault| fault.with_help("restore it, or have cargo write it again"))?;
        Ok(Self { path: Some(path.to_owned()), ..lock })
    }

    /// The version of `dependency` that `from` is locked to, unless the lock is stale.
    pub fn dependency(
        &self,
        from: &Package,
        dependency: &Dependency,
        may_be_from: impl Fn(&Origin) -> bool,
    ) -> Option<&Locked> {
        let candidates: Vec<&Locked> = self
            .package
            .iter()
            .filter(|entry| entry.name == dependency.package && dependency.accepts(&entry.version))
            .filter(|entry| may_be_from(&entry.source))
            .collect();
        let linked: Vec<&Locked> = match self.entry_of(from) {
            Some(dependent) => {
                candidates.iter().copied().filter(|entry| dependent.depends_on(entry)).collect()
            }
            None => Vec::new(),
        };
        // If the lock predates the dependency, cargo prefers a release that is locked already.
        let choices = if linked.is_empty() { candidates } else { linked };
        // With a `[patch]`, a lock may have one name both from git and from a registry.
        let of_same_source =
            choices.iter().rfind(|entry| entry.source.is_git() == dependency.git().is_some());
        of_same_source.or(choices.last()).copied()
    }

    pub fn entries(&self) -> impl Iterator<Item = &Locked> {
        self.package.iter()
    }

    fn entry_of(&self, package: &Package) -> Option<&Locked> {
        self.package
            .iter()
            .find(|entry| entry.name == package.name && entry.version == package.version)
    }

    /// The release of `name` that is nearest to `from`: its own dependency, or else one of theirs.
    pub fn nearest(&self, from: &Package, name: &str) -> Option<&Locked> {
        let mut reached = vec![self.entry_of(from)?];
        let mut next = 0;
        while let Some(&entry) = reached.get(next) {
            if entry.name == name {
                return Some(entry);
            }
            for other in self.package.iter().filter(|other| entry.depends_on(other)) {
                if !reached.iter().any(|known| std::ptr::eq(*known, other)) {
                    reached.push(other);
                }
            }
            next += 1;
        }
        None
    }

    /// Whether cargo has seen this patch, and has kept to the locked release all the same.
    pub fn ignores_patch(&self, patch: &Package) -> bool {
        self.patch
            .unused
            .iter()
            .any(|entry| entry.name == patch.name && entry.version == patch.version)
    }

    /// The entry of a patch from git that is in use.
    pub fn fork(&self, patch: &Dependency) -> Option<&Locked> {
        self.package.iter().find(|entry| entry.is_fork(patch))
    }

    /// Whether the lock was written with this patch from git, whatever cargo made of it.
    pub fn has_seen(&self, patch: &Dependency) -> bool {
        self.package.iter().chain(&self.patch.unused).any(|entry| entry.is_fork(patch))
    }

    /// A package's name, and the names of all that have a path to it.
    pub fn with_dependents(&self, name: &str) -> BTreeSet<String> {
        let mut dependents: FxHashMap<&str, Vec<&str>> = FxHashMap::default();
        for entry in &self.package {
            for dependency in entry.dependencies.iter().filter_map(|it| it.split(' ').next()) {
                dependents.entry(dependency).or_default().push(&entry.name);
            }
        }
        let (mut found, mut pending) = (BTreeSet::new(), vec![name]);
        while let Some(name) = pending.pop() {
            pending.extend(dependents.remove(name).unwrap_or_default());
            found.insert(name.to_owned());
        }
        found
    }

    /// Whether each package has a path to kube's client.
    pub fn kube_users(&self) -> &FxHashMap<String, bool> {
        self.kube_users.get_or_init(|| {
            let users = &self.with_dependents("kube") | &self.with_dependents("kube-client");
            self.package.iter().map(|it| (it.name.clone(), users.contains(&it.name))).collect()
        })
    }
}

impl Locked {
    fn is_fork(&self, patch: &Dependency) -> bool {
        self.name == patch.package && self.source.is_git() && self.source.is_that_of(patch)
    }

    pub fn depends_on_name(&self, name: &str) -> bool {
        self.dependencies.iter().any(|entry| entry.split(' ').next() == Some(name))
    }

    /// An entry is `name`, `name version` or `name version (source)`, as short as is unique.
    fn depends_on(&self, other: &Self) -> bool {
        self.dependencies.iter().any(|entry| {
            let mut words = entry.split(' ');
            let same_source = |source: &str| {
                other.source.id().is_some_and(|s| s.starts_with(source.trim_matches(['(', ')'])))
            };
            words.next() == Some(&other.name)
                && words.next().is_none_or(|version| version == other.version)
                && words.next().is_none_or(same_source)
        })
    }
}
