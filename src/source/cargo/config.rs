//! Cargo's configuration files: patches, vendored sources and `--cfg` flags.

use std::path::{Path, PathBuf};

use serde_json::json;
use toml::Value;

use super::Dependency;
use super::manifest::{entries, strings};
use crate::source::cfg::{CfgOption, is_for_platform};
use crate::source::files::{CargoToml, Files};

#[derive(Default)]
pub(super) struct Config {
    /// The entries of `[patch]`, strongest first. Each comes with the source that it patches.
    pub patches: Vec<(String, Dependency)>,
    /// The entries of `[replace]`, each with its `name:version`.
    pub replacements: Vec<(String, Dependency)>,
    /// The folders of `paths`, which stand in for packages of their names.
    pub overrides: Vec<PathBuf>,
    pub vendored: Vec<PathBuf>,
    /// Only the project's own files set these, so that every machine gives the same CRDs.
    pub cfg_flags: Vec<CfgOption>,
    /// What cargo may see of the files in and above the project, as `KEY=VALUE`, weakest first.
    pub inert_settings: Vec<String>,
}

impl Config {
    pub fn read(root: &CargoToml, files: &Files) -> Self {
        files.watch(&root.dir.join(".cargo/config.toml"));
        let in_folder = |folder: PathBuf| {
            let path = ["config", "config.toml"]
                .map(|name| folder.join(name))
                .into_iter()
                .find(|path| files.is_file(path))?;
            files.cargo_config(&path)
        };
        let home = cargo_home();
        let above = root
            .dir
            .ancestors()
            .map(|dir| dir.join(".cargo"))
            .filter(|folder| Some(folder) != home.as_ref());
        let of_project: Vec<CargoToml> = above.filter_map(in_folder).collect();
        let mut config = Self {
            cfg_flags: cfg_flags(&of_project),
            inert_settings: of_project.iter().rev().flat_map(inert_settings).collect(),
            ..Self::default()
        };
        for file in of_project.into_iter().chain(home.and_then(in_folder)) {
            // Paths start from the folder that holds `.cargo`.
            let base = file.dir.parent().unwrap_or(&file.dir);
            config.add_patches(&file, base);
            config.overrides.extend(strings(file.get(&["paths"])).map(|path| base.join(path)));
            let sources = entries(file.get(&["source"]));
            config.vendored.extend(
                sources
                    .filter_map(|(_, source)| Some(base.join(source.get("directory")?.as_str()?))),
            );
        }
        config.add_patches(root, &root.dir);
        for (spec, entry) in entries(root.get(&["replace"])) {
            config
                .replacements
                .push((spec.replace('@', ":"), Dependency::read(spec, entry, &root.dir)));
        }
        config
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

/// The settings that say where crates come from. Any other may name a program, as `rustc-wrapper`
/// and `credential-provider` do.
fn inert_settings(file: &CargoToml) -> Vec<String> {
    const OF_SOURCE: [&str; 6] = ["replace-with", "registry", "git", "branch", "tag", "rev"];
    const FOLDERS: [&str; 2] = ["directory", "local-registry"];
    let base = file.dir.parent().unwrap_or(&file.dir);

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
