//! The features that cargo would turn on in a package, unified over all that depend on it.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::{Dependency, Package, Packages};

/// The `--features` of a package whose kinds are wanted.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct FeatureChoice {
    pub features: Vec<String>,
    pub all: bool,
    pub no_default: bool,
}

impl Packages {
    /// The enabled features, with entries such as `dep:name` and `name/feature` among them.
    pub fn features(&self, package: &Package) -> Rc<BTreeSet<String>> {
        if let Some(known) = self.features.borrow().get(package.dir()) {
            return Rc::clone(known);
        }
        let members = self.members();
        let is_member = members.iter().any(|member| member.dir() == package.dir());
        let choice = self.choices.get(package.dir()).cloned();
        let mut asked =
            choice.or(is_member.then(FeatureChoice::default)).map_or_else(Vec::new, |choice| {
                let mut asked = choice.features;
                asked.extend((!choice.no_default).then(|| "default".to_owned()));
                if choice.all {
                    asked.extend(package.features.keys().cloned());
                    asked.extend(
                        package.dependencies.iter().filter(|d| d.optional).map(|d| d.key.clone()),
                    );
                }
                asked
            });
        // Dev-dependencies can form a cycle, which then sees this first answer.
        let remember = |asked: &[String]| {
            let features = Rc::new(closure(package, asked));
            self.features.borrow_mut().insert(package.dir().to_owned(), Rc::clone(&features));
            features
        };
        remember(&asked);
        // Features that were chosen for a package are not overruled by its siblings.
        if self.choices.get(package.dir()).is_none_or(|choice| !choice.no_default) {
            for dependent in self.dependents(package) {
                asked.extend(self.requests(&dependent, package, false));
            }
        }
        remember(&asked)
    }

    /// The features that only the workspace's tests turn on, as a library does for k8s-openapi.
    pub fn dev_features(&self, package: &Package) -> BTreeSet<String> {
        let asked =
            self.members().into_iter().flat_map(|member| self.requests(&member, package, true));
        closure(package, &asked.collect::<Vec<_>>())
    }

    /// The packages on disk that may depend on `package`.
    fn dependents(&self, package: &Package) -> Vec<Rc<Package>> {
        let mut found: Vec<Rc<Package>> = self.by_dir.borrow().values().cloned().collect();
        // No downloaded package depends on a local one, short of a `[patch]`.
        if !package.is_local {
            let dirs = self
                .lock()
                .dependents(package)
                .into_iter()
                .filter_map(|locked| self.on_disk(locked));
            found.extend(dirs.filter_map(|dir| self.load(&dir, false).ok()));
        }
        found.sort_by(|a, b| a.dir().cmp(b.dir()));
        found.dedup_by(|a, b| a.dir() == b.dir());
        found
    }

    fn requests(&self, from: &Package, of: &Package, dev: bool) -> Vec<String> {
        let is_it =
            |d: &&Dependency| d.package == of.name && d.is_dev == dev && d.accepts(&of.version);
        let mut asked = Vec::new();
        for dependency in from.dependencies.iter().filter(is_it) {
            let enabled = self.features(from);
            if dependency.optional && !enabled.contains(&format!("dep:{}", dependency.key)) {
                continue;
            }
            asked.extend(dependency.features.iter().cloned());
            asked.extend(dependency.default_features.then(|| "default".to_owned()));
            let passed_on = enabled.iter().filter_map(|entry| entry.split_once('/'));
            let to_it = passed_on.filter(|(key, _)| key.trim_end_matches('?') == dependency.key);
            asked.extend(to_it.map(|(_, feature)| feature.to_owned()));
        }
        asked
    }
}

/// `asked`, and all that it turns on within the package.
fn closure(package: &Package, asked: &[String]) -> BTreeSet<String> {
    let mut enabled = BTreeSet::new();
    let mut pending = asked.to_vec();
    while let Some(entry) = pending.pop() {
        if !enabled.insert(entry.clone()) {
            continue;
        }
        let is_optional =
            |key: &str| package.dependencies.iter().any(|d| d.optional && d.key == key);
        match (package.features.get(&entry), entry.split_once('/')) {
            (Some(implied), _) => pending.extend(implied.iter().cloned()),
            (None, Some((key, _))) if is_optional(key) => {
                pending.extend([key.to_owned(), format!("dep:{key}")])
            }
            (None, None) if is_optional(&entry) => pending.push(format!("dep:{entry}")),
            _ => {}
        }
    }
    enabled
}
