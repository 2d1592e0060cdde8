//! The features that `cargo build --release` turns on in a package, unified over the build.
//!
//! The answer follows from the manifests and the lock alone, never from what was asked before
//! or from what cargo has downloaded. Only packages with a path to the one in question are read.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;

use super::package::DependencyKind;
use super::{Dependency, Package, Packages};
use crate::source::cfg::{Cfg, is_for_platform};
use crate::source::lookup::Cause;

/// The `--features` of a package whose kinds are wanted.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct FeatureChoice {
    pub features: Vec<String>,
    pub all: bool,
    pub no_default: bool,
}

/// How much of the graph a resolution covers. Each gives all that the one before does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Extent {
    /// The project's own packages.
    Local,
    /// Those, and their direct dependencies of this name.
    Direct(String),
    /// Those, and every package with a path to one of this name.
    Whole(String),
    /// As `Direct`, for the members' tests too.
    Tests(String),
}

#[derive(Default)]
pub(super) struct Resolution {
    /// By each package's folder: its features, and entries such as `dep:name` and `name/feature`.
    enabled: BTreeMap<PathBuf, BTreeSet<String>>,
    /// Why it may lack some.
    gap: Option<String>,
}

impl Packages {
    pub(in crate::source) fn feature(&self, package: &Package, name: &str) -> Cfg {
        if !package.has_feature(name) {
            return Cfg::Off;
        }
        let mut gap = None;
        // Features only add up, so the cheaper resolutions can already prove that one is on.
        for extent in self.extents(package) {
            let resolution = self.resolution(extent);
            if resolution.enabled.get(package.dir()).is_some_and(|enabled| enabled.contains(name)) {
                return Cfg::On;
            }
            gap.clone_from(&resolution.gap);
        }
        gap.map_or(Cfg::Off, |gap| {
            Cfg::Unknown(Cause::new(format!("a dependency may turn it on, but {gap}")))
        })
    }

    /// The features that `pick` finds in the first resolution where it finds any.
    pub fn find_features<T>(
        &self,
        package: &Package,
        pick: impl Fn(&BTreeSet<String>) -> Option<T>,
    ) -> Option<T> {
        self.extents(package)
            .into_iter()
            .find_map(|extent| pick(self.resolution(extent).enabled.get(package.dir())?))
    }

    /// The features that the workspace's tests turn on, as a library does for k8s-openapi.
    pub fn test_features(&self, package: &Package) -> BTreeSet<String> {
        let resolution = self.resolution(Extent::Tests(package.name.clone()));
        resolution.enabled.get(package.dir()).cloned().unwrap_or_default()
    }

    fn extents(&self, package: &Package) -> Vec<Extent> {
        // No downloaded package depends on a local one, short of a patch.
        if package.is_local && !self.is_behind_patch(package) {
            return vec![Extent::Local];
        }
        vec![Extent::Direct(package.name.clone()), Extent::Whole(package.name.clone())]
    }

    fn resolution(&self, extent: Extent) -> Rc<Resolution> {
        if let Some(known) = self.resolutions.borrow().get(&extent) {
            return Rc::clone(known);
        }
        let resolution = Rc::new(self.resolve(&extent));
        self.resolutions.borrow_mut().insert(extent, Rc::clone(&resolution));
        resolution
    }

    fn resolve(&self, extent: &Extent) -> Resolution {
        let mut resolution = Resolution::default();
        let wanted: BTreeSet<String> = match extent {
            Extent::Local => BTreeSet::new(),
            Extent::Direct(name) | Extent::Tests(name) => BTreeSet::from([name.clone()]),
            Extent::Whole(name) => {
                let (lock, gap) = self.complete_lock();
                resolution.gap = gap;
                lock.with_dependents(name)
            }
        };
        let roots = self.roots();
        let is_resolver_one = self.root.as_ref().is_some_and(|root| root.uses_resolver_one());
        let is_linked = |from: &Package, dependency: &Dependency| {
            let is_root = || roots.iter().any(|root| root.dir() == from.dir());
            let is_on_platform = || {
                dependency.target.as_ref().is_none_or(|key| is_for_platform(key, self.cfg_flags()))
            };
            match dependency.kind {
                DependencyKind::Dev => {
                    (is_resolver_one || matches!(extent, Extent::Tests(_))) && is_root()
                }
                // From resolver 2 on, what runs at build time has features of its own.
                DependencyKind::Build => is_resolver_one,
                // Cargo takes a macro's crate that it is asked to build as any other too.
                DependencyKind::Normal => {
                    is_resolver_one || ((!from.is_proc_macro() || is_root()) && is_on_platform())
                }
            }
        };

        let mut pending: Vec<(Rc<Package>, Vec<String>)> =
            roots.iter().map(|root| (Rc::clone(root), self.asked_of(root))).collect();
        while let Some((package, asked)) = pending.pop() {
            let linked: Vec<&Dependency> = package
                .dependencies
                .iter()
                .filter(|dependency| is_linked(&package, dependency))
                .collect();
            let is_new = !resolution.enabled.contains_key(package.dir());
            let enabled = resolution.enabled.entry(package.dir().to_owned()).or_default();
            if !enable(&package, &linked, asked, enabled) && !is_new {
                continue;
            }
            for dependency in linked {
                let is_on =
                    !dependency.optional || enabled.contains(&format!("dep:{}", dependency.key));
                let is_wanted = wanted.contains(&dependency.package)
                    || (package.is_local && dependency.path.is_some())
                    || self.has_local_stand_in(&dependency.package);
                if !is_on || !is_wanted {
                    continue;
                }
                match self.locate(&package, dependency) {
                    Ok(found) => pending.push((found, requests(dependency, enabled))),
                    Err(cause) => resolution.gap = resolution.gap.take().or(Some(cause)),
                }
            }
        }
        resolution
    }

    /// The packages that the build is of: those being read, and the workspace's default members.
    fn roots(&self) -> Vec<Rc<Package>> {
        let mut folders: BTreeSet<PathBuf> = self.choices.keys().cloned().collect();
        // `--no-default-features` is meant as with `-p`, or a sibling would turn them on again.
        if !self.choices.values().any(|choice| choice.no_default) {
            folders.extend(self.root.iter().flat_map(|root| root.default_member_dirs(&self.files)));
        }
        folders.iter().filter_map(|folder| self.load(folder, true).ok()).collect()
    }

    fn asked_of(&self, root: &Package) -> Vec<String> {
        let choice = self.choices.get(root.dir()).cloned().unwrap_or_default();
        let mut asked = choice.features;
        if !choice.no_default {
            asked.push("default".to_owned());
        }
        if choice.all {
            asked.extend(root.features.keys().cloned());
        }
        asked
    }
}

/// Adds `asked` to `enabled`, with all that it turns on within the package. Gives whether any was new.
fn enable(
    package: &Package,
    linked: &[&Dependency],
    mut asked: Vec<String>,
    enabled: &mut BTreeSet<String>,
) -> bool {
    let before = enabled.len();
    while let Some(entry) = asked.pop() {
        if !enabled.insert(entry.clone()) {
            continue;
        }
        asked.extend(package.features.get(&entry).into_iter().flatten().cloned());
        // `name/feature` turns an optional dependency on, and `name?/feature` does not.
        if let Some((key, _)) = entry.split_once('/')
            && linked.iter().any(|dependency| dependency.optional && dependency.key == key)
        {
            asked.push(format!("dep:{key}"));
            if package.has_feature(key) {
                asked.push(key.to_owned());
            }
        }
    }
    enabled.len() > before
}

/// What a package with these `enabled` entries asks of one of its dependencies.
fn requests(dependency: &Dependency, enabled: &BTreeSet<String>) -> Vec<String> {
    let mut asked = dependency.features.clone();
    if dependency.default_features {
        asked.push("default".to_owned());
    }
    for (key, feature) in enabled.iter().filter_map(|entry| entry.split_once('/')) {
        if key.trim_end_matches('?') == dependency.key {
            asked.push(feature.to_owned());
        }
    }
    asked
}
