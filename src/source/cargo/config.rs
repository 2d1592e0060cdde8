//! Cargo's configuration files: patches, vendored sources, `--cfg` flags, `[env]` and the release profile.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::json;
use toml::Value;

use super::Dependency;
use super::manifest::{entries, strings};
use crate::source::cfg::{CfgOption, is_for_platform};
use crate::source::files::{CargoToml, Files};

pub(super) const LOCK_VARIABLE: &str = "CARGO_RESOLVER_LOCKFILE_PATH";

#[derive(Default)]
pub(super) struct Config {
    /// The entries of `[patch]`, strongest first. Each comes with the source that it patches.
    pub patches: Vec<(String, Dependency)>,
    pub replacements: Vec<Replacement>,
    /// The folders of `paths`, which stand in for packages of their names.
    pub overrides: Vec<PathBuf>,
    /// Each source that a folder replaces, in the keys that a dependency would name it by.
    pub vendored: Vec<(Dependency, PathBuf)>,
    /// Not those of cargo's home, which say how one person builds everything.
    pub cfg_flags: Vec<CfgOption>,
    /// What cargo may see of the files in and above the project, as `KEY=VALUE`, weakest first.
    pub inert_settings: Vec<String>,
    /// `[env]`, of the files in the project alone: a value may end up in a CRD.
    pub variables: BTreeMap<String, Variable>,
    /// Each `[profile.release]`, strongest first.
    pub release_profiles: Vec<Value>,
    pub is_offline: bool,
    /// Whether a folder stands in for a registry.
    pub has_local_source: bool,
    /// `resolver.lockfile-path`.
    pub lock_file: Option<PathBuf>,
}

/// An entry of `[replace]`.
pub(super) struct Replacement {
    /// As the key of a `[patch]` table has it.
    pub source: String,
    pub version: String,
    pub by: Dependency,
}

impl Replacement {
    /// `spec` is `name:1.0.0` or `name@1.0.0`, alone or after `URL#`, or else `URL/name#1.0.0`.
    fn read(spec: &str, entry: &Value, dir: &Path) -> Self {
        let (before, version) = spec.rsplit_once([':', '@', '#']).unwrap_or((spec, ""));
        let name = before.rsplit(['#', '/']).next().unwrap_or(before);
        let url = spec.split_once(['?', '#']).map(|(url, _)| url.trim_start_matches("git+"));
        let source = url.unwrap_or("crates-io").to_owned();
        Self { source, version: version.to_owned(), by: Dependency::read(name, entry, dir) }
    }
}

pub(super) struct Variable {
    pub value: String,
    /// Whether it counts even if the environment has another.
    pub is_forced: bool,
}

impl Config {
    pub fn read(root: &CargoToml, files: &Files) -> Self {
        files.watch(&root.dir.join(".cargo/config.toml"));
        let in_folder = |folder: PathBuf| {
            let mut found = Vec::new();
            let path = ["config", "config.toml"]
                .map(|name| folder.join(name))
                .into_iter()
                .find(|path| files.is_file(path));
            path.inspect(|path| add_with_includes(path, files, &mut found));
            found
        };
        let home = cargo_home();
        let above = root
            .dir
            .ancestors()
            .map(|dir| dir.join(".cargo"))
            .filter(|folder| Some(folder) != home.as_ref());
        let nearby: Vec<CargoToml> = above.flat_map(in_folder).collect();
        let mut config = Self {
            cfg_flags: cfg_flags(&nearby),
            inert_settings: nearby.iter().rev().flat_map(inert_settings).collect(),
            variables: nearby.iter().rev().flat_map(|file| variables(file, files)).collect(),
            release_profiles: (nearby.iter().chain([root]))
                .filter_map(|file| file.get(&["profile", "release"]).cloned())
                .collect(),
            ..Self::default()
        };
        let all = Vec::from_iter(nearby.into_iter().chain(home.into_iter().flat_map(in_folder)));
        config.is_offline =
            all.iter().find_map(|file| file.get(&["net", "offline"])?.as_bool()) == Some(true);
        config.lock_file =
            std::env::var_os(LOCK_VARIABLE).filter(|it| !it.is_empty()).map(PathBuf::from);
        config.vendored = vendored(&all);
        for file in all {
            let base = base_of(&file);
            config.add_patches(&file, base);
            let stated = file.get(&["resolver", "lockfile-path"]).and_then(Value::as_str);
            config.lock_file = config.lock_file.take().or(stated.map(|path| base.join(path)));
            config.overrides.extend(strings(file.get(&["paths"])).map(|path| base.join(path)));
            let is_local =
                |source: &Value| source.get("directory").or(source.get("local-registry")).is_some();
            config.has_local_source |= entries(file.get(&["source"])).any(|(_, it)| is_local(it));
        }
        config.add_patches(root, &root.dir);
        let replacements = entries(root.get(&["replace"]));
        config.replacements =
            replacements.map(|(spec, entry)| Replacement::read(spec, entry, &root.dir)).collect();
        config
    }

    pub fn stand_ins(&self) -> impl Iterator<Item = &Dependency> {
        let patches = self.patches.iter().map(|(_, patch)| patch);
        patches.chain(self.replacements.iter().map(|it| &it.by))
    }

    fn add_patches(&mut self, file: &CargoToml, base: &Path) {
        for (source, patches) in entries(file.get(&["patch"])) {
            self.patches.extend(
                entries(Some(patches))
                    .map(|(key, spec)| (source.clone(), Dependency::read(key, spec, base))),
            );
        }
    }
}

/// The paths in a file start from the folder that holds `.cargo`.
fn base_of(file: &CargoToml) -> &Path {
    file.dir.parent().unwrap_or(&file.dir)
}

/// A vendored copy of any other source is left over, and cargo does not read it.
fn vendored(files: &[CargoToml]) -> Vec<(Dependency, PathBuf)> {
    let stated = |source: &str, key: &str| {
        files.iter().find_map(|file| Some((file, file.string(&["source", source, key])?)))
    };
    let sources = Vec::from_iter(files.iter().flat_map(|file| entries(file.get(&["source"]))));
    let with_folder = |(name, entry): &(&String, &Value)| {
        let replacement = |source: &&str| Some(stated(source, "replace-with")?.1);
        // Replacements may go round in a circle.
        let chain = std::iter::successors(replacement(&name.as_str()), replacement);
        let (file, folder) = stated(chain.take(sources.len()).last()?, "directory")?;
        Some((Dependency::read(name, entry, base_of(file)), base_of(file).join(folder)))
    };
    sources.iter().filter_map(with_folder).collect()
}

/// Adds a file and then all that it includes, strongest first.
fn add_with_includes(path: &Path, files: &Files, found: &mut Vec<CargoToml>) {
    files.watch(path);
    let is_new = |file: &CargoToml| found.iter().all(|known| known.file.path != file.file.path);
    let Some(file) = files.cargo_config(path).filter(is_new) else { return };
    let listed = file.get(&["include"]).and_then(Value::as_array).into_iter().flatten();
    let names = listed.filter_map(|entry| entry.get("path").unwrap_or(entry).as_str());
    let included = Vec::from_iter(
        names.filter(|name| name.ends_with(".toml")).map(|name| file.dir.join(name)),
    );
    found.push(file);
    included.iter().rev().for_each(|path| add_with_includes(path, files, found));
}

fn variables(file: &CargoToml, files: &Files) -> Vec<(String, Variable)> {
    let read = |(name, entry): (&String, &Value)| {
        let is_set = |flag: &str| entry.get(flag).and_then(Value::as_bool) == Some(true);
        // A relative one becomes a path of this machine.
        let value = entry.get("value").unwrap_or(entry).as_str().filter(|_| !is_set("relative"))?;
        Some((name.clone(), Variable { value: value.to_owned(), is_forced: is_set("force") }))
    };
    entries(file.get(&["env"]).filter(|_| files.read(&file.file.path).is_ok()))
        .filter_map(read)
        .collect()
}

/// The settings that say where crates come from. Any other may name a program, as `rustc-wrapper`
/// and `credential-provider` do.
fn inert_settings(file: &CargoToml) -> Vec<String> {
    const OF_SOURCE: [&str; 6] = ["replace-with", "registry", "git", "branch", "tag", "rev"];
    const FOLDERS: [&str; 2] = ["directory", "local-registry"];
    let base = base_of(file);

    // JSON's strings and booleans are TOML's too.
    let mut settings = Vec::new();
    for table in ["source", "registries"] {
        for (name, entry) in entries(file.get(&[table])) {
            for (key, value) in entries(Some(entry)) {
                let value = match (table, key.as_str(), value.as_str()) {
                    ("source", key, Some(folder)) if FOLDERS.contains(&key) => {
                        json!(base.join(folder).to_string_lossy())
                    }
                    ("source", key, Some(text)) if OF_SOURCE.contains(&key) => json!(text),
                    ("registries", "index" | "protocol", Some(text)) => json!(text),
                    // It reads the token that `cargo login` has stored.
                    ("registries", "credential-provider", Some(text @ "cargo:token")) => {
                        json!(text)
                    }
                    _ => continue,
                };
                settings.push(format!("{table}.{}.{key}={value}", json!(name)));
            }
        }
    }
    for key in ["offline", "git-fetch-with-cli"] {
        let flag = file.get(&["net", key]).and_then(Value::as_bool);
        settings.extend(flag.map(|flag| format!("net.{key}={flag}")));
    }
    settings
}

/// The flags of the `[target]` tables that apply, or if there are none, those of `[build]`.
fn cfg_flags(files: &[CargoToml]) -> Vec<CfgOption> {
    let words = |flags: Option<&Value>| match flags {
        Some(Value::String(line)) => line.split_whitespace().map(str::to_owned).collect(),
        list => Vec::from_iter(strings(list).map(str::to_owned)),
    };
    let targets = files
        .iter()
        .flat_map(|file| entries(file.get(&["target"])))
        .filter(|(key, _)| is_for_platform(key, &[]));
    let mut flags: Vec<String> =
        targets.flat_map(|(_, target)| words(target.get("rustflags"))).collect();
    if flags.is_empty() {
        flags = files.iter().flat_map(|file| words(file.get(&["build", "rustflags"]))).collect();
    }
    let joined = flags.iter().filter_map(|flag| flag.strip_prefix("--cfg="));
    let parted = flags.windows(2).filter(|pair| pair[0] == "--cfg").map(|pair| pair[1].as_str());
    joined.chain(parted).map(CfgOption::parse).collect()
}

pub(super) fn cargo_home() -> Option<PathBuf> {
    let set = std::env::var_os("CARGO_HOME").filter(|home| !home.is_empty());
    set.map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".cargo")))
}
