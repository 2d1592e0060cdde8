//! Finds a dependency's source where cargo keeps it.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::lock::Locked;
use super::manifest::{Manifest, entries};
use super::{Dependency, Package, Packages};

impl Packages {
    /// The package that `from` links as `dependency`, or why it cannot be had.
    pub fn locate(&self, from: &Package, dependency: &Dependency) -> Result<Rc<Package>, String> {
        let load =
            |dir: &Path, is_local| self.load(dir, is_local).map_err(|f| f.message().to_owned());
        if let Some(dir) = &dependency.path {
            return load(dir, from.is_local);
        }
        let locked = self.lock().dependency(from, dependency);
        let patch = self.patch(dependency).filter(|_| locked.is_none_or(|l| l.source.is_none()));
        if let Some(dir) = patch.as_ref().and_then(|patch| patch.path.as_ref()) {
            let patched = load(dir, true)?;
            if dependency.accepts(&patched.version) {
                return Ok(patched);
            }
        }
        match locked.and_then(|locked| self.on_disk(locked)) {
            Some(dir) => load(&dir, false),
            None => {
                let patch = patch.filter(|patch| patch.path.is_none());
                load(&self.ask_cargo(patch.as_ref().unwrap_or(dependency), locked)?, false)
            }
        }
    }

    /// The version that `from` links, without opening its source.
    pub fn locked_version(
        &self,
        from: &Package,
        dependency: &Dependency,
    ) -> Option<semver::Version> {
        self.lock().dependency(from, dependency)?.version.parse().ok()
    }

    /// The `[patch]` entry for a dependency, from cargo's configuration or the workspace.
    fn patch(&self, dependency: &Dependency) -> Option<Dependency> {
        let configs = self.configs();
        let in_configs = configs.iter().map(|config| (&**config, config_base(config)));
        in_configs.chain(self.root.as_deref().map(|root| (root, &*root.dir))).find_map(
            |(file, base)| {
                let all =
                    entries(file.get(&["patch"])).flat_map(|(_, source)| entries(Some(source)));
                all.map(|(key, spec)| Dependency::read(key, spec, base))
                    .find(|patch| patch.package == dependency.package)
            },
        )
    }

    /// Cargo's configuration files, nearest first.
    fn configs(&self) -> Vec<Rc<Manifest>> {
        if let Some(root) = &self.root {
            self.files.watch(&root.dir.join(".cargo/config.toml"));
        }
        let above =
            self.root.iter().flat_map(|root| root.dir.ancestors()).map(|dir| dir.join(".cargo"));
        let files =
            above.chain(cargo_home()).flat_map(|dir| [dir.join("config.toml"), dir.join("config")]);
        files.filter(|path| path.is_file()).filter_map(|path| self.files.toml(&path).ok()).collect()
    }

    pub(super) fn on_disk(&self, locked: &Locked) -> Option<PathBuf> {
        let source = locked.source.as_deref()?;
        self.vendored(locked).or_else(|| match source.strip_prefix("git+") {
            Some(url) => self.checked_out(locked, url.rsplit_once('#')?.1),
            None => unpacked(locked, source),
        })
    }

    fn vendored(&self, locked: &Locked) -> Option<PathBuf> {
        self.configs().iter().find_map(|config| {
            let sources = entries(config.get(&["source"]));
            let mut dirs = sources.filter_map(|(_, source)| source.get("directory")?.as_str());
            dirs.find_map(|dir| {
                let names = [format!("{}-{}", locked.name, locked.version), locked.name.clone()];
                let mut candidates =
                    names.into_iter().map(|name| config_base(config).join(dir).join(name));
                candidates.find(|candidate| self.holds(candidate, locked))
            })
        })
    }

    fn checked_out(&self, locked: &Locked, commit: &str) -> Option<PathBuf> {
        let repositories = children(&cargo_home()?.join("git/checkouts"));
        let checkout =
            repositories.iter().flat_map(|repository| children(repository)).find(|dir| {
                let name = dir.file_name().unwrap_or_default().to_string_lossy();
                commit.starts_with(&*name) && dir.join(".cargo-ok").exists()
            })?;
        let walk = walkdir::WalkDir::new(checkout).sort_by_file_name().into_iter();
        walk.filter_entry(|entry| entry.file_type().is_dir() && entry.file_name() != ".git")
            .flatten()
            .map(walkdir::DirEntry::into_path)
            .find(|dir| self.holds(dir, locked))
    }

    fn holds(&self, dir: &Path, locked: &Locked) -> bool {
        dir.join("Cargo.toml").is_file()
            && self
                .load(dir, false)
                .is_ok_and(|p| p.name == locked.name && p.version == locked.version)
    }
}

/// Paths in a configuration file start from the folder that holds `.cargo`.
fn config_base(config: &Manifest) -> &Path {
    config.dir.parent().unwrap_or(&config.dir)
}

fn unpacked(locked: &Locked, source: &str) -> Option<PathBuf> {
    let name = format!("{}-{}", locked.name, locked.version);
    let mut registries = children(&cargo_home()?.join("registry/src"));
    registries.retain(|registry| registry.join(&name).join(".cargo-ok").exists());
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

fn children(dir: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        dir.read_dir().into_iter().flatten().flatten().map(|e| e.path()).collect();
    paths.sort();
    paths
}

pub(super) fn cargo_home() -> Option<PathBuf> {
    let set = std::env::var_os("CARGO_HOME").filter(|home| !home.is_empty());
    set.map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".cargo")))
}
