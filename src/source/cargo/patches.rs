//! What stands in for a dependency, by `paths`, `[patch]` or `[replace]`.

use std::rc::Rc;

use super::config::Replacement;
use super::lock::Locked;
use super::{Dependency, Package, Packages};

impl Packages {
    /// The package that cargo links in the place of `dependency`, if any.
    pub(super) fn stand_in(
        &self,
        dependency: &Dependency,
        locked: Option<&Locked>,
    ) -> Result<Option<Rc<Package>>, String> {
        if let Some(found) = self.overrides().iter().find(|it| it.name == dependency.package) {
            return Ok(Some(Rc::clone(found)));
        }
        let mut fitting = Vec::new();
        for (source, patch) in &self.config().patches {
            // One in the configuration hides the manifest's entry of the same key.
            let is_hidden = fitting.iter().any(|(key, _)| *key == &patch.key);
            if is_meant(dependency, locked, source, patch)
                && !is_hidden
                && let Some(patched) = self.patched(patch, locked)?
                && dependency.accepts(&patched.version)
            {
                fitting.push((&patch.key, patched));
            }
        }
        let newest =
            fitting.into_iter().max_by_key(|(_, it)| semver::Version::parse(&it.version).ok());
        match newest {
            Some((_, patched)) => Ok(Some(patched)),
            None => self.replaced(dependency, locked),
        }
    }

    /// `[replace]` applies to the release that cargo has chosen without it.
    fn replaced(
        &self,
        dependency: &Dependency,
        locked: Option<&Locked>,
    ) -> Result<Option<Rc<Package>>, String> {
        for Replacement { source, version, by } in &self.config().replacements {
            let is_chosen = || match locked {
                Some(locked) => locked.version == *version,
                None => self
                    .downloaded(dependency, None)
                    .map_or(dependency.accepts(version), |it| it.version == *version),
            };
            if is_meant(dependency, locked, source, by) && is_chosen() {
                return match &by.path {
                    Some(folder) => self.open(folder, true).map(Some),
                    None => self.downloaded(by, self.lock().fork(by)).map(Some),
                };
            }
        }
        Ok(None)
    }

    /// The package of a patch, unless cargo has seen it and has kept to another release. A lock
    /// that is older than the patch does not hold against it.
    fn patched(
        &self,
        patch: &Dependency,
        locked: Option<&Locked>,
    ) -> Result<Option<Rc<Package>>, String> {
        let lock = self.lock();
        let Some(folder) = &patch.path else {
            return match locked {
                Some(it) if it.source.is_that_of(patch) => self.downloaded(patch, locked).map(Some),
                Some(_) if lock.has_seen(patch) => Ok(None),
                _ => self.downloaded(patch, lock.fork(patch)).map(Some),
            };
        };
        let patched = self.open(folder, true)?;
        let is_in_force = match locked {
            Some(locked) if locked.source.id().is_none() => locked.version == patched.version,
            Some(_) => !lock.ignores_patch(&patched),
            None => true,
        };
        Ok(is_in_force.then_some(patched))
    }

    /// The packages in and below the folders of `paths`.
    fn overrides(&self) -> &[Rc<Package>] {
        self.overrides.get_or_init(|| {
            let folders = self.config().overrides.iter();
            let dirs = folders.flat_map(|folder| self.files.all_packages(folder));
            dirs.filter_map(|dir| self.load(&dir, true).ok()).collect()
        })
    }

    /// Whether a folder on this machine may stand in for the packages of this name.
    pub(super) fn has_local_stand_in(&self, name: &str) -> bool {
        self.config().stand_ins().any(|patch| patch.package == name && patch.path.is_some())
            || self.overrides().iter().any(|package| package.name == name)
    }

    /// Whether a local package is a stand-in, or one that paths lead to from a stand-in.
    pub(super) fn is_behind_patch(&self, package: &Package) -> bool {
        let patches = self.config().stand_ins().filter_map(|patch| patch.path.as_ref());
        let mut pending = Vec::from_iter(patches.filter_map(|dir| self.load(dir, true).ok()));
        pending.extend_from_slice(self.overrides());
        let mut reached = rustc_hash::FxHashSet::default();
        while let Some(next) = pending.pop() {
            if reached.insert(next.dir().to_owned()) {
                let paths = next.linked_dependencies().filter_map(|it| it.path.as_ref());
                pending.extend(paths.filter_map(|dir| self.load(dir, true).ok()));
            }
        }
        reached.contains(package.dir())
    }
}

/// A dependency names its registry, where an entry may give the address. Only the lock has both.
fn is_meant(
    dependency: &Dependency,
    locked: Option<&Locked>,
    source: &str,
    stand_in: &Dependency,
) -> bool {
    let is_by_address = dependency.source_key("registry").is_some() && source.contains("://");
    let is_its_address =
        || locked.is_none_or(|it| it.source.id().is_none() || it.source.is_at(source));
    dependency.is_patched_by(source, stand_in)
        || (stand_in.package == dependency.package && is_by_address && is_its_address())
}
