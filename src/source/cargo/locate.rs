//! Finds a dependency's source where cargo keeps it.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::config::cargo_home;
use super::lock::Locked;
use super::package::DependencyKind;
use super::package::plain_url;
use super::{Dependency, Package, Packages};
use crate::source::files::Files;

impl Packages {
    /// The package that `from` links as `dependency`, or why it cannot be had.
    pub fn locate(&self, from: &Package, dependency: &Dependency) -> Result<Rc<Package>, String> {
        if let Some(dir) = &dependency.path {
            return self.open(dir, from.is_local);
        }
        let locked = self.locked(from, dependency);
        match self.stand_in(dependency, locked)? {
            Some(stand_in) => Ok(stand_in),
            None => self.downloaded(dependency, locked),
        }
    }

    pub(super) fn open(&self, dir: &Path, is_local: bool) -> Result<Rc<Package>, String> {
        self.load(dir, is_local).map_err(|fault| fault.message().to_owned())
    }

    pub(super) fn downloaded(
        &self,
        dependency: &Dependency,
        locked: Option<&Locked>,
    ) -> Result<Rc<Package>, String> {
        match locked.and_then(|locked| self.on_disk(locked)) {
            Some(dir) => self.open(&dir, false),
            None => self.open(&self.ask_cargo(dependency, locked)?, false),
        }
    }

    /// The dependencies that may hold kinds: all that paths lead to, and those of theirs that
    /// `Cargo.lock` shows to depend on kube.
    pub fn api_dependencies(&self, package: &Rc<Package>) -> Vec<Rc<Package>> {
        let mut reached = vec![Rc::clone(package)];
        let mut next = 0;
        while let Some(from) = reached.get(next).cloned() {
            next += 1;
            for dependency in from.dependencies.iter().filter(|_| from.is_local) {
                let locked = self.locked(&from, dependency);
                // With no lock file, only a name can tell, and a download is too dear to try them all.
                let is_named_so = dependency.package.starts_with(&from.name)
                    || dependency.package.contains("crd");
                let may_hold_kinds = dependency.path.is_some()
                    || locked.map_or(is_named_so, |locked| locked.depends_on_name("kube"));
                if dependency.kind == DependencyKind::Normal
                    && may_hold_kinds
                    && let Ok(found) = self.locate(&from, dependency)
                    && !reached.iter().any(|known| Rc::ptr_eq(known, &found))
                {
                    reached.push(found);
                }
            }
        }
        reached.split_off(1)
    }

    /// Whether a dependency links kube, by itself or through others. `None` if the lock file lacks it.
    pub fn links_kube(&self, dependency: &Dependency) -> Option<bool> {
        self.lock().kube_users().get(&dependency.package).copied()
    }

    /// The version that `from` links, without opening its source.
    pub fn locked_version(
        &self,
        from: &Package,
        dependency: &Dependency,
    ) -> Option<semver::Version> {
        self.locked(from, dependency)?.version.parse().ok()
    }

    pub fn has_lock_file(&self) -> bool {
        self.lock().path.is_some()
    }

    /// The release of a package that `from` links, directly or through its dependencies.
    pub fn linked_release(&self, from: &Package, name: &str) -> Option<semver::Version> {
        let direct = from.dependencies.iter().find(|dependency| dependency.package == name);
        let locked = direct.and_then(|dependency| self.locked(from, dependency));
        locked.or_else(|| self.lock().nearest(from, name))?.version.parse().ok()
    }

    pub(super) fn on_disk(&self, locked: &Locked) -> Option<PathBuf> {
        let source = locked.source.id()?;
        self.vendored(locked).or_else(|| match source.strip_prefix("git+") {
            Some(url) => self.checked_out(locked, url.rsplit_once('#')?.1),
            None => unpacked(locked, source, &self.files),
        })
    }

    /// Whether a package is surely not on this machine, not even as an archive or in a bare clone.
    pub(super) fn needs_download(&self, locked: &Locked) -> bool {
        let (Some(home), Some(_)) = (cargo_home(), locked.source.id()) else { return false };
        let is_cached = match locked.source.git_keys() {
            // Cargo names a clone by the last part of its address, and a hash.
            Some(source) => {
                let url = plain_url(&source[0].1);
                let name = url.rsplit('/').next().unwrap_or_default();
                let may_have_it = |clone: &PathBuf| {
                    let folder = clone.file_name().unwrap_or_default().to_string_lossy();
                    // A fetch that fails leaves one whose folders of objects are all empty.
                    let has_objects = || {
                        let folders = self.files.list(&clone.join("objects"));
                        folders.iter().any(|folder| !self.files.list(folder).is_empty())
                    };
                    folder.to_lowercase().starts_with(name) && has_objects()
                };
                // One on this machine needs no network.
                url.starts_with("file:")
                    || self.files.list(&home.join("git/db")).iter().any(may_have_it)
            }
            None => {
                let archive = format!("{}-{}.crate", locked.name, locked.version);
                let caches = self.files.list(&home.join("registry/cache"));
                caches.iter().any(|cache| self.files.is_file(&cache.join(&archive)))
            }
        };
        !is_cached && !self.config().has_local_source
    }

    fn vendored(&self, locked: &Locked) -> Option<PathBuf> {
        let names = [format!("{}-{}", locked.name, locked.version), locked.name.clone()];
        let is_its_source = |source: &Dependency| {
            locked.source.is_that_of(source)
                && source.source_key("registry").is_none_or(|address| locked.source.is_at(address))
        };
        let mut replaced = Vec::from_iter(&self.config().vendored);
        replaced.retain(|(source, _)| is_its_source(source));
        // The default registry has no address here, so it comes after one that is named.
        replaced.sort_by_key(|(source, _)| source.source_key("registry").is_none());
        let mut candidates =
            replaced.iter().flat_map(|(_, folder)| names.iter().map(|name| folder.join(name)));
        candidates.find(|candidate| self.holds(candidate, locked))
    }

    fn checked_out(&self, locked: &Locked, commit: &str) -> Option<PathBuf> {
        let files = &self.files;
        let is_at_commit = |dir: &PathBuf| {
            let name = dir.file_name().unwrap_or_default().to_string_lossy();
            commit.starts_with(&*name) && files.is_file(&dir.join(".cargo-ok"))
        };
        let repositories = files.list(&cargo_home()?.join("git/checkouts"));
        let checkout =
            repositories.iter().flat_map(|repository| files.list(repository)).find(is_at_commit)?;
        files.all_packages(&checkout).find(|dir| self.holds(dir, locked))
    }

    fn holds(&self, dir: &Path, locked: &Locked) -> bool {
        self.files.has_cargo_toml(dir)
            && self
                .load(dir, false)
                .is_ok_and(|p| p.name == locked.name && p.version == locked.version)
    }
}

fn unpacked(locked: &Locked, source: &str, files: &Files) -> Option<PathBuf> {
    let name = format!("{}-{}", locked.name, locked.version);
    let mut registries = files.list(&cargo_home()?.join("registry/src"));
    registries.retain(|registry| files.is_file(&registry.join(&name).join(".cargo-ok")));
    // A registry's folder is `HOST-HASH`. The default registry has had several hosts, and has mirrors.
    let is_default = source.ends_with("-index") && source.contains("/rust-lang/");
    let is_its_own = |registry: &&PathBuf| {
        let folder = registry.file_name().unwrap_or_default().to_string_lossy();
        folder
            .rsplit_once('-')
            .is_some_and(|(host, _)| source.contains(host.trim_start_matches("index.")))
    };
    let found = registries.iter().find(is_its_own).or(registries.first().filter(|_| is_default));
    found.map(|registry| registry.join(name))
}
