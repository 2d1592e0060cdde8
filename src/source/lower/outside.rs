//! Finds the kinds that a package can use and does not hold: its examples' and its dependencies'.
//!
//! They are looked for only when a run lacks a kind, since a dependency may need a download.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::Sources;
use crate::model::Kind;
use crate::source::Follows;
use crate::source::Target;
use crate::source::cargo::Package;
use crate::source::names::ModId;

pub(crate) struct Outside {
    pub home: Home,
    pub kinds: Vec<Kind>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Home {
    /// With its root file.
    Example(PathBuf),
    Dependency {
        name: String,
        dir: PathBuf,
        is_local: bool,
    },
}

impl Sources {
    pub fn kinds_outside(&self, target: &Target, follows: Follows) -> Vec<Outside> {
        let mut places: Vec<(Home, Vec<ModId>)> = Vec::new();
        for (root, modules) in self.example_modules(target, "") {
            places.push((Home::Example(root), modules));
        }
        let names = self.names();
        let packages =
            self.whole_package(target).map(|package| names.packages.api_dependencies(&package));
        for package in packages.unwrap_or_default() {
            let Some(library) = &package.library else { continue };
            let root = names.load_crate(&package.crate_name(), Some(Rc::clone(&package)), library);
            let home = Home::Dependency {
                name: package.name.clone(),
                dir: package.dir().to_owned(),
                is_local: package.is_local,
            };
            places.push((home, names.all_modules(root).to_vec()));
        }
        let search = |(home, modules): (Home, Vec<ModId>)| Outside {
            home,
            kinds: self.kinds_in(&modules, follows).kinds,
        };
        places.into_iter().map(search).filter(|outside| !outside.kinds.is_empty()).collect()
    }

    /// The folders that a package's `path` dependencies lead to.
    pub fn path_dependencies(&self, package: &Path) -> Vec<PathBuf> {
        let Ok(package) = self.names().packages.load(package, true) else { return Vec::new() };
        let paths = package.dependencies.iter().filter_map(|dependency| dependency.path.as_deref());
        let dirs = paths.map(|path| self.names().files.canonical(path));
        dirs.filter(|dir| self.names().files.is_file(&dir.join("Cargo.toml"))).collect()
    }

    /// The root file and the modules of each example whose root file holds `text`.
    pub(super) fn example_modules(
        &self,
        target: &Target,
        text: &str,
    ) -> Vec<(PathBuf, Vec<ModId>)> {
        let Some(package) = self.whole_package(target) else { return Vec::new() };
        let names = self.names();
        let mut examples = Vec::new();
        for root in package.examples(&names.files) {
            if names.files.read(&root).is_ok_and(|file| file.text.contains(text)) {
                let module =
                    names.load_crate(&package.crate_name(), Some(Rc::clone(&package)), &root);
                examples.push((root, names.all_modules(module).to_vec()));
            }
        }
        examples
    }

    fn whole_package(&self, target: &Target) -> Option<Rc<Package>> {
        let manifest = target.package.as_ref().filter(|_| target.part.is_none())?;
        self.names().packages.load(&manifest.dir, true).ok()
    }
}
