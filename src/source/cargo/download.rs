//! Has cargo find or download one dependency.
//!
//! Cargo runs on a scratch package that needs only that dependency. So the user's
//! `Cargo.lock` is never written, and an unrelated dependency that cannot be had is no obstacle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::process::Command;
use std::rc::Rc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use serde::Deserialize;
use serde_json::json;

use super::lock::{Lock, Locked};
use super::origin::Origin;
use super::{Dependency, Package, Packages};

#[derive(Deserialize)]
pub(super) struct Resolved {
    name: String,
    version: String,
    source: Origin,
    manifest_path: PathBuf,
}

impl Resolved {
    fn dir(&self) -> Option<PathBuf> {
        self.manifest_path.parent().map(Into::into)
    }

    fn is(&self, dependency: &Dependency, locked: Option<&Locked>) -> bool {
        // Two tags of one repository may have the same version.
        let is_release = match locked {
            Some(locked) => {
                self.version == locked.version && self.source.git_keys() == locked.source.git_keys()
            }
            None => dependency.accepts(&self.version) && self.source.is_that_of(dependency),
        };
        self.name == dependency.package && is_release
    }
}

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Resolved>,
}

#[derive(Clone, Copy, Debug)]
enum Question {
    Metadata,
    /// The lock file that cargo would write.
    Lock,
}

impl Packages {
    pub(super) fn ask_cargo(
        &self,
        dependency: &Dependency,
        locked: Option<&Locked>,
    ) -> Result<PathBuf, String> {
        let known = || {
            let resolved = self.resolved.borrow();
            resolved.iter().find(|package| package.is(dependency, locked))?.dir()
        };
        if let Some(dir) = known() {
            return Ok(dir);
        }
        let wanted = locked.map(|locked| &locked.version).or(dependency.requirement.as_ref());
        let label =
            format!("`{}` {}", dependency.package, wanted.map_or("from git", String::as_str));
        let packages =
            self.resolve_alone(dependency, locked).map_err(|cause| match self.is_offline() {
                true => format!(
                    "{label} is not on disk and this run is offline; run `cargo fetch` first"
                ),
                false => format!("cargo cannot fetch {label}: {cause}"),
            })?;
        // Cargo may spell the address otherwise than the manifest does.
        let is_from_git = |it: &&Resolved| it.name == dependency.package && it.source.is_git();
        let respelt = packages.iter().find(is_from_git).filter(|_| locked.is_none());
        let respelt = respelt.and_then(Resolved::dir);
        self.resolved.borrow_mut().extend(packages);
        if !self.is_offline() {
            let message = match locked {
                Some(_) => format!("cargo downloaded {label}"),
                None => {
                    format!("no `Cargo.lock` pins {label}, so cargo chose and fetched a release")
                }
            };
            self.notes.borrow_mut().push(Diagnostic::new(Code::Downloaded, message));
        }
        known()
            .or(respelt)
            .ok_or_else(|| format!("cargo did not resolve {label} as the lock file does"))
    }

    /// The packages that a build with just this dependency has.
    fn resolve_alone(
        &self,
        dependency: &Dependency,
        locked: Option<&Locked>,
    ) -> Result<Vec<Resolved>, String> {
        if self.is_offline() && locked.is_some_and(|locked| self.needs_download(locked)) {
            return Err(String::new());
        }
        let table =
            dependency_table(&dependency.package, dependency, locked, "default-features = false");
        // To choose releases is quicker than to describe them, and they may be on disk already.
        if locked.is_none() {
            let chosen = self.lock_for(&table)?;
            let at_hand = |entry: &Locked| {
                let manifest_path = self.on_disk(entry)?.join("Cargo.toml");
                Some(Resolved {
                    name: entry.name.clone(),
                    version: entry.version.clone(),
                    source: entry.source.clone(),
                    manifest_path,
                })
            };
            let packages = Vec::from_iter(chosen.entries().filter_map(at_hand));
            if packages.iter().any(|package| package.is(dependency, None)) {
                return Ok(packages);
            }
        }
        let printed = self.answer(Question::Metadata, &table)?;
        let metadata = serde_json::from_str::<Metadata>(&printed);
        metadata.map(|metadata| metadata.packages).map_err(|error| error.to_string())
    }

    /// The lock that cargo would write for the members' dependencies. Optional ones count too, as in any lock.
    pub(super) fn renew_lock(&self, members: &[Rc<Package>]) -> Result<Lock, String> {
        // Cargo takes one package under one name only.
        let mut by_source: BTreeMap<_, (&Dependency, BTreeSet<&str>)> = BTreeMap::new();
        for member in members {
            for dependency in
                member.dependencies.iter().filter(|dependency| dependency.path.is_none())
            {
                let series = dependency.series();
                let (_, features) = by_source
                    .entry((&dependency.package, &dependency.source, series))
                    .or_insert((dependency, BTreeSet::new()));
                features.extend(dependency.features.iter().map(String::as_str));
                let passed_on =
                    member.features.values().flatten().filter_map(|entry| entry.split_once('/'));
                features.extend(
                    passed_on
                        .filter(|(key, _)| key.trim_end_matches('?') == dependency.key)
                        .map(|(_, feature)| feature),
                );
            }
        }
        let table = |(number, (dependency, features)): (usize, &(&Dependency, BTreeSet<&str>))| {
            dependency_table(
                &format!("dependency{number}"),
                dependency,
                None,
                &format!("features = {}", json!(features)),
            )
        };
        let tables: String = by_source.values().enumerate().map(table).collect();
        // A patch that cannot be had is an error only where its own source is needed.
        self.lock_for(&(tables.clone() + &self.patch_tables())).or_else(|_| self.lock_for(&tables))
    }

    fn patch_tables(&self) -> String {
        // Of two entries for one key, the stronger comes first, and so is inserted last.
        let patches = self.config().patches.iter().rev();
        let by_key =
            BTreeMap::from_iter(patches.map(|(source, patch)| ((source, &patch.key), patch)));
        let table = |((source, key), patch): (_, &Dependency)| {
            let mut keys = patch.source.clone();
            keys.push(("package".to_owned(), patch.package.clone()));
            keys.extend(patch.requirement.clone().map(|version| ("version".to_owned(), version)));
            keys.extend(patch.path.iter().map(|it| ("path".to_owned(), it.display().to_string())));
            format!("[patch.{}.{}]\n{}", json!(source), json!(key), toml_lines(&keys))
        };
        by_key.into_iter().map(table).collect()
    }

    fn lock_for(&self, dependencies: &str) -> Result<Lock, String> {
        toml::from_str(&self.answer(Question::Lock, dependencies)?)
            .map_err(|error| error.to_string())
    }

    /// Members outside the default ones are each read apart, and often ask the same.
    fn answer(&self, question: Question, dependencies: &str) -> Result<String, String> {
        // The lock counts by its text, so that the two sides of a diff ask once.
        let lock = self.lock().path.as_ref().and_then(|path| self.files.read_cargo_file(path).ok());
        let settings = (&self.config().inert_settings, self.offline);
        let key = format!(
            "{question:?} {settings:?}{dependencies}{}",
            lock.as_ref().map_or("", |it| &it.text)
        );
        self.files.answer(key, || self.run_on_scratch(question, dependencies))
    }

    /// Runs cargo on a package with these dependencies.
    fn run_on_scratch(&self, question: Question, dependencies: &str) -> Result<String, String> {
        let scratch = tempfile::tempdir().map_err(|error| error.to_string())?;
        let manifest = scratch.path().join("Cargo.toml");
        let package = "[package]\nname = \"crdgen-scratch\"\nedition = \"2021\"\n[lib]\npath = \"lib.rs\"\n[workspace]\n";
        std::fs::write(&manifest, format!("{package}{dependencies}"))
            .map_err(|error| error.to_string())?;
        // With the lock's entries cargo also accepts a release that has since been yanked.
        if let Some(lock) = &self.lock().path {
            let copy = std::fs::read(lock)
                .and_then(|text| std::fs::write(scratch.path().join("Cargo.lock"), text));
            copy.map_err(|error| error.to_string())?;
        }
        let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
        cargo.args(match question {
            Question::Metadata => ["metadata", "--format-version=1"],
            Question::Lock => ["update", "--workspace"],
        });
        cargo.args(["--quiet", "--manifest-path"]).arg(&manifest);
        cargo.args(self.offline.then_some("--offline"));
        // In the project, or in any folder of its checkout, cargo and rustup would run the programs
        // that the files there name.
        cargo.current_dir(scratch.path());
        for setting in &self.config().inert_settings {
            cargo.args(["--config", setting]);
        }
        // Else the user's own settings could have cargo write the project's lock.
        cargo.env(super::config::LOCK_VARIABLE, scratch.path().join("Cargo.lock"));
        // A URL of any other scheme has git run a helper.
        cargo.env("GIT_ALLOW_PROTOCOL", "file:git:http:https:ssh");
        let output = cargo.output().map_err(|error| format!("cannot run cargo: {error}"))?;
        if !output.status.success() {
            let report = String::from_utf8_lossy(&output.stderr);
            // The outermost causes speak of the scratch package, which the user never sees.
            let cause = report.split("Caused by:").find(|cause| !cause.contains("crdgen-scratch"));
            let line =
                cause.unwrap_or(&report).lines().map(str::trim).find(|line| !line.is_empty());
            return Err(line.unwrap_or_default().trim_start_matches("error: ").to_owned());
        }
        match question {
            Question::Metadata => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            Question::Lock => std::fs::read_to_string(scratch.path().join("Cargo.lock"))
                .map_err(|error| error.to_string()),
        }
    }
}

fn dependency_table(
    key: &str,
    dependency: &Dependency,
    locked: Option<&Locked>,
    more: &str,
) -> String {
    let mut keys = dependency.source.clone();
    // A `[patch]` may have moved it, so the lock's address counts. With that the copied lock pins the commit.
    if let Some(git) = locked.and_then(|locked| locked.source.git_keys()) {
        keys = git;
    }
    let version =
        locked.map(|locked| format!("={}", locked.version)).or(dependency.requirement.clone());
    keys.extend(version.map(|version| ("version".to_owned(), version)));
    let (key, package) = (json!(key), json!(dependency.package));
    format!("[dependencies.{key}]\npackage = {package}\n{more}\n{}", toml_lines(&keys))
}

/// A JSON string is a TOML string too.
fn toml_lines(keys: &[(String, String)]) -> String {
    keys.iter().map(|(key, value)| format!("{key} = {}\n", json!(value))).collect()
}
