//! Cargo's view of a project: packages, their locked dependencies and their features.
//! The files are read directly, for `cargo metadata` takes longer than a whole run should.

mod config;
mod download;
mod features;
mod locate;
mod lock;
mod manifest;
mod origin;
mod package;
mod patches;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use config::Config;
use crdgen_base::diagnostic::Diagnostic;
pub(crate) use features::FeatureChoice;
use features::{Extent, Resolution};
use lock::{Lock, Locked};
pub(crate) use package::{Binary, Dependency, Edition, Package};

use super::cfg::CfgOption;
use super::files::{CargoToml, Files};

/// The packages of one workspace and of its dependencies, loaded on demand.
pub(crate) struct Packages {
    files: Rc<Files>,
    /// The workspace's manifest; `None` for source with no `Cargo.toml`.
    pub root: Option<Rc<CargoToml>>,
    pub offline: bool,
    /// The lock file to go by, where it is not the workspace's own.
    pub lock_file: Option<PathBuf>,
    /// The packages being read, by their folders, with the features that are asked of them.
    pub choices: BTreeMap<PathBuf, FeatureChoice>,
    lock: OnceCell<Rc<Lock>>,
    /// The lock that cargo would write, where the one on disk is missing or stale.
    renewed_lock: OnceCell<Result<Lock, String>>,
    config: OnceCell<Config>,
    overrides: OnceCell<Vec<Rc<Package>>>,
    by_dir: RefCell<HashMap<PathBuf, Rc<Package>>>,
    /// What cargo found when it was asked.
    resolved: RefCell<Vec<download::Resolved>>,
    resolutions: RefCell<HashMap<Extent, Rc<Resolution>>>,
    pub notes: RefCell<Vec<Diagnostic>>,
}

impl Packages {
    pub fn new(files: Rc<Files>, root: Option<Rc<CargoToml>>) -> Self {
        Self {
            files,
            root,
            offline: false,
            lock_file: None,
            choices: BTreeMap::new(),
            renewed_lock: OnceCell::new(),
            config: OnceCell::new(),
            overrides: OnceCell::new(),
            lock: OnceCell::new(),
            by_dir: RefCell::default(),
            resolved: RefCell::default(),
            resolutions: RefCell::default(),
            notes: RefCell::default(),
        }
    }

    /// The package in `dir`. A local one is the user's own, and theirs to fix.
    pub fn load(&self, dir: &Path, is_local: bool) -> Result<Rc<Package>, Diagnostic> {
        if let Some(package) = self.by_dir.borrow().get(dir) {
            return Ok(Rc::clone(package));
        }
        let dir = self.files.canonical(dir);
        if let Some(package) = self.by_dir.borrow().get(&dir) {
            return Ok(Rc::clone(package));
        }
        let manifest = self.files.manifest(&dir)?;
        let workspace = CargoToml::workspace_of(&manifest, &self.files)?;
        for root in [&dir, &workspace.dir] {
            self.files.boundary().add_dependency(root);
        }
        let package = Rc::new(Package::new(manifest, &workspace, is_local, &self.files)?);
        self.by_dir.borrow_mut().insert(dir, Rc::clone(&package));
        Ok(package)
    }

    /// The workspace's members that can be read.
    pub fn members(&self) -> Vec<Rc<Package>> {
        let dirs = self.root.iter().flat_map(|root| root.member_dirs(&self.files));
        dirs.filter_map(|dir| self.load(&dir, true).ok()).collect()
    }

    fn config(&self) -> &Config {
        self.config.get_or_init(|| {
            self.root.as_ref().map(|root| Config::read(root, &self.files)).unwrap_or_default()
        })
    }

    /// The `--cfg` flags of the project's own `.cargo/config.toml`.
    pub fn cfg_flags(&self) -> &[CfgOption] {
        &self.config().cfg_flags
    }

    /// What `[env]` gives to the compiler.
    pub fn variable(&self, name: &str) -> Option<&str> {
        Some(&self.config().variables.get(name)?.value)
    }

    /// What a build script on this machine finds in its environment.
    pub fn build_variable(&self, name: &str) -> Option<String> {
        let stated = self.config().variables.get(name);
        let inherited = std::env::var(name).ok().filter(|_| stated.is_none_or(|it| !it.is_forced));
        inherited.or_else(|| Some(stated?.value.clone()))
    }

    /// What the release profile says of an option for a package. `None` if it leaves it as it is.
    pub fn by_profile(&self, option: &CfgOption, package: &Package) -> Option<bool> {
        let profiles = &self.config().release_profiles;
        match option.name.as_str() {
            "panic" => {
                let strategy =
                    profiles.iter().find_map(|profile| profile.get("panic")?.as_str())?;
                Some(option.value.as_deref() == Some(strategy))
            }
            "debug_assertions" => {
                let is_on = |table: &toml::Value| table.get("debug-assertions")?.as_bool();
                let for_packages = |name: &str| {
                    profiles.iter().find_map(|it| is_on(it.get("package")?.get(name)?))
                };
                let of_dependencies = || {
                    for_packages("*")
                        .filter(|_| self.members().iter().all(|it| it.dir() != package.dir()))
                };
                for_packages(&package.name)
                    .or_else(|| for_packages(&format!("{}@{}", package.name, package.version)))
                    .or_else(of_dependencies)
                    .or_else(|| profiles.iter().find_map(is_on))
            }
            _ => None,
        }
    }

    /// Whether serde_json may be built with `preserve_order`, for which it links indexmap.
    pub fn may_preserve_json_order(&self) -> bool {
        let locked = self.lock().entries().find(|entry| entry.name == "serde_json");
        locked.is_none_or(|serde_json| serde_json.depends_on_name("indexmap"))
    }

    /// Whether cargo would download nothing, by crdgen's flag or by its own settings.
    fn is_offline(&self) -> bool {
        let by_variable = std::env::var("CARGO_NET_OFFLINE").ok().map(|value| value == "true");
        self.offline || by_variable.unwrap_or_else(|| self.config().is_offline)
    }

    /// A lock that has every dependency of the members, or else the best there is and what it lacks.
    fn complete_lock(&self) -> (&Lock, Option<String>) {
        let members = self.members();
        let is_locked = |member: &Rc<Package>| {
            let mut dependencies =
                member.dependencies.iter().filter(|dependency| dependency.path.is_none());
            dependencies.all(|dependency| self.locked(member, dependency).is_some())
        };
        if members.iter().all(is_locked) {
            return (self.lock(), None);
        }
        match self.renewed_lock.get_or_init(|| self.renew_lock(&members)) {
            Ok(renewed) => (renewed, None),
            Err(cause) => (
                self.lock(),
                Some(format!(
                    "`Cargo.lock` is missing or stale, and cargo cannot renew it: {cause}"
                )),
            ),
        }
    }

    /// The entry of the lock that `from` links as `dependency`.
    fn locked(&self, from: &Package, dependency: &Dependency) -> Option<&Locked> {
        let is_patched = self.config().stand_ins().any(|patch| patch.package == dependency.package);
        self.lock()
            .dependency(from, dependency, |origin| is_patched || origin.is_that_of(dependency))
    }

    fn lock(&self) -> &Lock {
        self.lock.get_or_init(|| {
            let of_workspace = || self.root.as_ref().map(|root| root.dir.join("Cargo.lock"));
            let path = self
                .lock_file
                .clone()
                .or_else(|| self.config().lock_file.clone())
                .or_else(of_workspace)
                .inspect(|path| self.files.watch(path))
                .filter(|path| self.files.is_file(path));
            let read = path
                .map(|path| self.files.shared(&path, || Lock::read(&self.files, &path)))
                .transpose();
            let read = read.map_err(|fault| self.notes.borrow_mut().push(fault));
            read.ok().flatten().unwrap_or_default()
        })
    }
}
