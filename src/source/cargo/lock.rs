//! `Cargo.lock`, which is only ever read.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::manifest::parse_toml;
use super::{Dependency, Package};
use crate::diagnostic::Diagnostic;
use crate::source::files::Files;

#[derive(Default, Deserialize)]
pub(super) struct Lock {
    #[serde(skip)]
    pub path: Option<PathBuf>,
    #[serde(default)]
    package: Vec<Locked>,
}

#[derive(Deserialize)]
pub(super) struct Locked {
    pub name: String,
    pub version: String,
    /// `registry+URL` or `git+URL#COMMIT`; none for a path.
    pub source: Option<String>,
    #[serde(default)]
    dependencies: Vec<String>,
}

impl Lock {
    pub fn read(files: &Files, path: &Path) -> Result<Self, Diagnostic> {
        let lock: Self = parse_toml(&files.read(path)?)
            .map_err(|fault| fault.with_help("restore it, or have cargo write it again"))?;
        Ok(Self { path: Some(path.to_owned()), ..lock })
    }

    /// The version of `dependency` that `from` is locked to, unless the lock is stale.
    pub fn dependency(&self, from: &Package, dependency: &Dependency) -> Option<&Locked> {
        let own = self.package.iter().find(|p| p.name == from.name && p.version == from.version);
        let fits = |p: &&Locked| p.name == dependency.package && dependency.accepts(&p.version);
        let mut candidates = self.package.iter().filter(fits);
        let linked = candidates.clone().find(|p| own.is_some_and(|own| own.depends_on(p)));
        linked.or_else(|| candidates.next_back())
    }

    pub fn dependents(&self, of: &Package) -> Vec<&Locked> {
        let own = self.package.iter().find(|p| p.name == of.name && p.version == of.version);
        self.package.iter().filter(|p| own.is_some_and(|own| p.depends_on(own))).collect()
    }
}

impl Locked {
    /// An entry is `name`, `name version` or `name version (source)`, as short as is unique.
    fn depends_on(&self, other: &Self) -> bool {
        self.dependencies.iter().any(|entry| {
            let mut words = entry.split(' ');
            let same_source = |source: &str| {
                other
                    .source
                    .as_ref()
                    .is_some_and(|s| s.starts_with(source.trim_matches(['(', ')'])))
            };
            words.next() == Some(&other.name)
                && words.next().is_none_or(|version| version == other.version)
                && words.next().is_none_or(same_source)
        })
    }
}
