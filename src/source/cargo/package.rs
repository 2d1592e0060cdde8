//! One package: its targets, its features and what it depends on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use toml::Value;

use super::manifest::{Manifest, entries, strings};
use crate::diagnostic::{Code, Diagnostic, Span};

pub(crate) struct Package {
    pub name: String,
    pub version: String,
    pub manifest: Rc<Manifest>,
    pub is_local: bool,
    pub dependencies: Vec<Dependency>,
    pub features: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Dependency {
    /// The key in the manifest, which is the package's name unless it is renamed.
    pub key: String,
    pub package: String,
    pub requirement: Option<String>,
    pub path: Option<PathBuf>,
    /// `git`, `rev`, `registry` and the like, as they were written.
    pub source: Vec<(String, String)>,
    pub features: Vec<String>,
    pub default_features: bool,
    pub optional: bool,
    pub is_dev: bool,
}

impl Package {
    pub(super) fn new(
        manifest: Rc<Manifest>,
        workspace: &Manifest,
        is_local: bool,
    ) -> Result<Self, Diagnostic> {
        let name = manifest.string(&["package", "name"]).ok_or_else(|| {
            Diagnostic::new(Code::Settings, "this manifest names no package")
                .at(&Span::new(&manifest.file, 0..0))
                .with_help("give it `[package]` with a `name`")
        })?;
        let version = match manifest.get(&["package", "version"]) {
            Some(Value::Table(_)) => workspace.string(&["workspace", "package", "version"]),
            other => other.and_then(Value::as_str),
        };
        let mut dependencies = Vec::new();
        for (section, is_dev) in [("dependencies", false), ("dev-dependencies", true)] {
            let by_target =
                entries(manifest.get(&["target"])).map(|(_, target)| target.get(section));
            for (key, spec) in by_target.chain([manifest.get(&[section])]).flat_map(entries) {
                let dependency = Dependency::inherit(key, spec, &manifest, workspace);
                dependencies.push(Dependency { is_dev, ..dependency });
            }
        }
        let features = entries(manifest.get(&["features"]))
            .map(|(name, list)| (name.clone(), strings(Some(list)).map(str::to_owned).collect()))
            .collect();
        let (name, version) = (name.to_owned(), version.unwrap_or("0.0.0").to_owned());
        Ok(Self { name, version, manifest, is_local, dependencies, features })
    }

    pub fn dir(&self) -> &Path {
        &self.manifest.dir
    }

    /// The name that code uses for its library.
    pub fn crate_name(&self) -> String {
        self.manifest.string(&["lib", "name"]).unwrap_or(&self.name).replace('-', "_")
    }

    pub fn library(&self) -> Option<PathBuf> {
        match self.manifest.string(&["lib", "path"]) {
            Some(path) => Some(self.dir().join(path)),
            None => Some(self.dir().join("src/lib.rs")).filter(|path| path.is_file()),
        }
    }

    /// The root files of its binaries. Tests, benches and examples are no API.
    pub fn binaries(&self) -> Vec<PathBuf> {
        let listed = self.manifest.get(&["bin"]).and_then(Value::as_array).into_iter().flatten();
        let mut roots: Vec<PathBuf> =
            listed.filter_map(|bin| Some(self.dir().join(bin.get("path")?.as_str()?))).collect();
        roots.push(self.dir().join("src/main.rs"));
        for entry in self.dir().join("src/bin").read_dir().into_iter().flatten().flatten() {
            let path = entry.path();
            roots.push(if path.is_dir() { path.join("main.rs") } else { path });
        }
        roots.retain(|path| path.extension().is_some_and(|ext| ext == "rs") && path.is_file());
        roots.sort();
        roots.dedup();
        roots
    }

    /// The dependency that code calls `name`.
    pub fn dependency(&self, name: &str) -> Option<&Dependency> {
        self.dependencies.iter().find(|dependency| dependency.key.replace('-', "_") == name)
    }
}

impl Dependency {
    pub(super) fn read(key: &str, spec: &Value, dir: &Path) -> Self {
        let string = |name: &str| spec.get(name).and_then(Value::as_str).map(str::to_owned);
        let flag = |name: &str| spec.get(name).and_then(Value::as_bool);
        let source = ["git", "branch", "tag", "rev", "registry", "registry-index"].into_iter();
        Self {
            key: key.to_owned(),
            package: string("package").unwrap_or_else(|| key.to_owned()),
            requirement: spec.as_str().map(str::to_owned).or_else(|| string("version")),
            path: string("path").map(|path| dir.join(path)),
            source: source.filter_map(|name| Some((name.to_owned(), string(name)?))).collect(),
            features: strings(spec.get("features")).map(str::to_owned).collect(),
            default_features: flag("default-features").or(flag("default_features")).unwrap_or(true),
            optional: flag("optional").unwrap_or(false),
            is_dev: false,
        }
    }

    fn inherit(key: &str, spec: &Value, manifest: &Manifest, workspace: &Manifest) -> Self {
        let own = Self::read(key, spec, &manifest.dir);
        let shared = spec.get("workspace").and(workspace.get(&["workspace", "dependencies", key]));
        let Some(shared) = shared else { return own };
        let mut merged = Self::read(key, shared, &workspace.dir);
        merged.features.extend(own.features);
        merged.optional = own.optional;
        merged.default_features |=
            spec.get("default-features").and_then(Value::as_bool) == Some(true);
        merged
    }

    pub(super) fn accepts(&self, version: &str) -> bool {
        let requirement = self.requirement.as_deref().map(semver::VersionReq::parse);
        match (requirement, semver::Version::parse(version)) {
            (Some(Ok(requirement)), Ok(version)) => requirement.matches(&version),
            _ => true,
        }
    }
}
