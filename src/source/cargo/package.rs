//! One package: its targets, its features and what it depends on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span};
use toml::Value;

use super::manifest::{entries, strings};
use crate::source::cfg::{CfgOption, is_for_platform};
use crate::source::files::{CargoToml, Files};
use crate::source::is_rust_file;

pub(crate) struct Package {
    pub name: String,
    pub version: String,
    pub edition: Edition,
    pub manifest: Rc<CargoToml>,
    pub is_local: bool,
    pub dependencies: Vec<Dependency>,
    /// With the implicit feature of each optional dependency that no `dep:` names.
    pub features: BTreeMap<String, Vec<String>>,
    pub library: Option<PathBuf>,
}

pub(crate) struct Binary {
    pub name: String,
    pub root: PathBuf,
    pub required_features: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Edition {
    /// `use` paths start at the crate's root.
    E2015,
    Later,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum DependencyKind {
    #[default]
    Normal,
    Dev,
    Build,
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
    pub kind: DependencyKind,
    /// The key of its `[target]` table.
    pub target: Option<String>,
}

impl Package {
    pub(super) fn new(
        manifest: Rc<CargoToml>,
        workspace: &CargoToml,
        is_local: bool,
        files: &Files,
    ) -> Result<Self, Diagnostic> {
        let name = manifest.string(&["package", "name"]).ok_or_else(|| {
            Diagnostic::new(Code::Settings, "this manifest names no package")
                .at(&Span::new(&manifest.file, 0..0))
                .with_help("give it `[package]` with a `name`")
        })?;
        let dependencies = dependencies(&manifest, workspace);
        let mut features: BTreeMap<String, Vec<String>> = entries(manifest.get(&["features"]))
            .map(|(name, list)| (name.clone(), strings(Some(list)).map(str::to_owned).collect()))
            .collect();
        for dependency in dependencies.iter().filter(|dependency| dependency.optional) {
            let entry = format!("dep:{}", dependency.key);
            if !features.values().flatten().any(|named| *named == entry) {
                features.entry(dependency.key.clone()).or_insert(vec![entry]);
            }
        }
        let finds_library = manifest.get(&["lib"]).is_some()
            || manifest.get(&["package", "autolib"]) != Some(&Value::Boolean(false));
        let library = match manifest.string(&["lib", "path"]) {
            Some(path) => Some(manifest.dir.join(path)),
            None => Some(manifest.dir.join("src/lib.rs"))
                .filter(|path| finds_library && files.is_file(path)),
        };
        Ok(Self {
            name: name.to_owned(),
            version: manifest.package_key("version", workspace).unwrap_or("0.0.0").to_owned(),
            edition: match manifest.package_key("edition", workspace) {
                None | Some("2015") => Edition::E2015,
                Some(_) => Edition::Later,
            },
            manifest,
            is_local,
            dependencies,
            features,
            library,
        })
    }

    pub fn has_feature(&self, name: &str) -> bool {
        self.features.contains_key(name)
    }

    pub fn is_proc_macro(&self) -> bool {
        ["proc-macro", "proc_macro"]
            .iter()
            .any(|key| self.manifest.get(&["lib", key]) == Some(&Value::Boolean(true)))
    }

    pub fn has_build_script(&self, files: &Files) -> bool {
        match self.manifest.get(&["package", "build"]) {
            Some(build) => *build != Value::Boolean(false),
            None => files.is_file(&self.dir().join("build.rs")),
        }
    }

    /// A script that is elsewhere, or has its work done by a crate such as vergen, cannot be seen through.
    pub fn may_set_variables(&self, files: &Files) -> bool {
        let is_plain = |text: &str| !text.contains("rustc-env") && !text.contains("vergen");
        self.has_build_script(files)
            && !files.read(&self.dir().join("build.rs")).is_ok_and(|script| is_plain(&script.text))
    }

    /// So a script may replace even a variable of cargo's own, as some do with the version.
    pub fn sets_variable(&self, name: &str, files: &Files) -> bool {
        let sets_it = |text: &str| text.contains(&format!("rustc-env={name}="));
        self.has_build_script(files)
            && files.read(&self.dir().join("build.rs")).is_ok_and(|script| sets_it(&script.text))
    }

    pub fn dir(&self) -> &Path {
        &self.manifest.dir
    }

    /// The name that code uses for its library.
    pub fn crate_name(&self) -> String {
        self.manifest.string(&["lib", "name"]).unwrap_or(&self.name).replace('-', "_")
    }

    /// The root files of its binaries. Tests, benches and examples are no API.
    pub fn binaries(&self, files: &Files) -> Vec<PathBuf> {
        source_files(self.named_binaries(files).into_iter().map(|it| it.root).collect(), files)
    }

    pub fn named_binaries(&self, files: &Files) -> Vec<Binary> {
        let listed = self.manifest.get(&["bin"]).and_then(Value::as_array);
        let by_convention = |name: &str| {
            let main = (name == self.name).then(|| "src/main.rs".to_owned());
            let paths = [format!("src/bin/{name}.rs"), format!("src/bin/{name}/main.rs")]
                .into_iter()
                .chain(main);
            paths.map(|path| self.dir().join(path)).find(|path| files.is_file(path))
        };
        let stated = |entry: &Value| {
            let name = entry.get("name").and_then(Value::as_str).unwrap_or(&self.name);
            let path = entry.get("path").and_then(Value::as_str).map(|path| self.dir().join(path));
            let required_features =
                strings(entry.get("required-features")).map(str::to_owned).collect();
            Some(Binary {
                name: name.to_owned(),
                root: path.or_else(|| by_convention(name))?,
                required_features,
            })
        };
        let mut all = Vec::from_iter(listed.into_iter().flatten().filter_map(stated));

        // In the first edition, listing one binary turns the search for others off.
        let autobins = self.manifest.get(&["package", "autobins"]).and_then(Value::as_bool);
        if autobins.unwrap_or(listed.is_none() || self.edition == Edition::Later) {
            let mut found = vec![(self.name.clone(), self.dir().join("src/main.rs"))];
            for path in files.list(&self.dir().join("src/bin")) {
                let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
                found.extend([(name.clone(), path.join("main.rs")), (name, path)]);
            }
            found.retain(|(name, root)| {
                all.iter().all(|known| known.root != *root && known.name != *name)
            });
            all.extend(found.into_iter().map(|(name, root)| Binary {
                name,
                root,
                required_features: Vec::new(),
            }));
        }
        all.retain(|binary| is_source_file(&binary.root, files));
        all
    }

    /// Those that its library and its binaries may link.
    pub fn linked_dependencies(&self) -> impl Iterator<Item = &Dependency> {
        self.dependencies.iter().filter(|dependency| dependency.kind == DependencyKind::Normal)
    }

    /// The root files of its examples.
    pub fn examples(&self, files: &Files) -> Vec<PathBuf> {
        let listed =
            self.manifest.get(&["example"]).and_then(Value::as_array).into_iter().flatten();
        let stated = listed.filter_map(|example| example.get("path")?.as_str());
        let mut roots: Vec<PathBuf> = stated.map(|path| self.dir().join(path)).collect();
        for path in files.list(&self.dir().join("examples")) {
            roots.extend([path.join("main.rs"), path]);
        }
        source_files(roots, files)
    }

    /// The dependency that code calls `name`. The library's own come first, since only a file
    /// outside it can mean another.
    pub fn dependency(&self, name: &str, flags: &[CfgOption]) -> Option<&Dependency> {
        let is_named = |dependency: &&Dependency| {
            dependency
                .key
                .bytes()
                .map(|byte| if byte == b'-' { b'_' } else { byte })
                .eq(name.bytes())
        };
        let is_elsewhere = |dependency: &Dependency| {
            dependency.target.as_ref().is_some_and(|key| !is_for_platform(key, flags))
        };
        self.dependencies
            .iter()
            .filter(is_named)
            .min_by_key(|dependency| (dependency.kind, is_elsewhere(dependency)))
    }
}

fn is_source_file(path: &Path, files: &Files) -> bool {
    is_rust_file(path) && files.is_file(path)
}

/// Those of `paths` that are Rust files, each once.
fn source_files(mut paths: Vec<PathBuf>, files: &Files) -> Vec<PathBuf> {
    paths.retain(|path| is_source_file(path, files));
    paths.sort();
    paths.dedup();
    paths
}

pub(super) fn dependencies(manifest: &CargoToml, workspace: &CargoToml) -> Vec<Dependency> {
    let sections = [
        ("dependencies", DependencyKind::Normal),
        ("dev-dependencies", DependencyKind::Dev),
        ("dev_dependencies", DependencyKind::Dev),
        ("build-dependencies", DependencyKind::Build),
        ("build_dependencies", DependencyKind::Build),
    ];
    let mut found = Vec::new();
    for (section, kind) in sections {
        let by_target = entries(manifest.get(&["target"]))
            .map(|(key, tables)| (Some(key), tables.get(section)));
        for (target, table) in [(None, manifest.get(&[section]))].into_iter().chain(by_target) {
            for (key, spec) in entries(table) {
                found.push(Dependency {
                    kind,
                    target: target.cloned(),
                    ..Dependency::inherit(key, spec, manifest, workspace)
                });
            }
        }
    }
    found
}

fn wants_default_features(spec: &Value) -> Option<bool> {
    spec.get("default-features").or(spec.get("default_features"))?.as_bool()
}

/// As cargo compares two addresses.
pub(super) fn plain_url(url: &str) -> String {
    let url = percent_encoding::percent_decode_str(url).decode_utf8_lossy();
    url.trim_end_matches('/').trim_end_matches(".git").to_lowercase()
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
            default_features: wants_default_features(spec).unwrap_or(true),
            optional: flag("optional").unwrap_or(false),
            kind: DependencyKind::Normal,
            target: None,
        }
    }

    fn inherit(key: &str, spec: &Value, manifest: &CargoToml, workspace: &CargoToml) -> Self {
        let stated = Self::read(key, spec, &manifest.dir);
        let shared = spec.get("workspace").and(workspace.get(&["workspace", "dependencies", key]));
        let Some(shared) = shared else { return stated };
        let mut merged = Self::read(key, shared, &workspace.dir);
        merged.features.extend(stated.features);
        merged.optional = stated.optional;
        // Before edition 2024, a member can only turn them on.
        let may_turn_off =
            manifest.package_key("edition", workspace).is_some_and(|edition| edition >= "2024");
        let stated = wants_default_features(spec);
        merged.default_features =
            stated.filter(|is_on| *is_on || may_turn_off).unwrap_or(merged.default_features);
        merged
    }

    pub(super) fn git(&self) -> Option<&str> {
        self.source_key("git")
    }

    pub(super) fn source_key(&self, name: &str) -> Option<&str> {
        self.source.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    /// Whether an entry of `[patch.SOURCE]` is meant for it.
    pub(super) fn is_patched_by(&self, source: &str, patch: &Self) -> bool {
        let is_of_source = match self.git().or(self.source_key("registry")) {
            Some(named) => plain_url(named) == plain_url(source),
            None => source == "crates-io" || source.ends_with("-index"),
        };
        patch.package == self.package && is_of_source
    }

    /// What the releases that it accepts share: the major version, and below 1.0 the minor one.
    pub fn series(&self) -> Option<(u64, u64)> {
        let requirement = semver::VersionReq::parse(self.requirement.as_ref()?).ok()?;
        let least = requirement.comparators.first()?;
        Some((least.major, if least.major == 0 { least.minor? } else { 0 }))
    }

    pub(super) fn accepts(&self, version: &str) -> bool {
        let requirement = self.requirement.as_deref().map(semver::VersionReq::parse);
        match (requirement, semver::Version::parse(version)) {
            (Some(Ok(requirement)), Ok(version)) => requirement.matches(&version),
            _ => true,
        }
    }
}
