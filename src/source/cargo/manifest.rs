//! A `Cargo.toml`, and the workspace that it belongs to.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span};
use toml::Value;

use crate::source::files::{CargoToml, Files};

const WILDCARDS: [char; 3] = ['*', '?', '['];

impl CargoToml {
    /// Where `word` first stands in crdgen's settings, as a key or as a value.
    pub fn find_setting(&self, word: &str) -> Option<Span> {
        self.settings_tables().find_map(|table| self.find_under(&table, word))
    }

    /// As `find_setting`, or else the head of the settings' table.
    pub fn setting_span(&self, word: &str) -> Span {
        let head =
            || self.settings_tables().find_map(|[owner, ..]| self.find_under(&[owner], "crdgen"));
        self.find_setting(word).or_else(head).unwrap_or_else(|| Span::new(&self.file, 0..0))
    }

    fn settings_tables(&self) -> impl Iterator<Item = [&'static str; 3]> {
        ["workspace", "package"].map(|owner| [owner, "metadata", "crdgen"]).into_iter()
    }

    pub fn is_package(&self) -> bool {
        self.get(&["package"]).is_some()
    }

    pub fn is_workspace(&self) -> bool {
        self.get(&["workspace"]).is_some()
    }

    /// The root of the workspace that `manifest` is in, which may be itself.
    pub fn workspace_of(manifest: &Rc<Self>, files: &Files) -> Result<Rc<Self>, Diagnostic> {
        // A published package has no workspace left, wherever it is unpacked.
        if manifest.is_workspace() || manifest.is_published(files) {
            return Ok(Rc::clone(manifest));
        }
        if let Some(path) = manifest.string(&["package", "workspace"]) {
            return files.manifest(&files.canonical(&manifest.dir.join(path)));
        }
        for dir in
            manifest.dir.ancestors().skip(1).filter(|dir| files.is_file(&dir.join("Cargo.toml")))
        {
            let above = files.manifest(dir)?;
            if above.is_workspace() && !above.excludes(&manifest.dir) {
                return Ok(above);
            }
        }
        Ok(Rc::clone(manifest))
    }

    /// Whether this is a copy that cargo unpacked or vendored.
    pub fn is_published(&self, files: &Files) -> bool {
        [".cargo-ok", ".cargo-checksum.json"].iter().any(|name| files.is_file(&self.dir.join(name)))
    }

    fn excludes(&self, dir: &Path) -> bool {
        let is_under =
            |key| strings(self.get(&["workspace", key])).any(|p| dir.starts_with(self.dir.join(p)));
        is_under("exclude") && !is_under("members")
    }

    /// The folders of the workspace's packages: its own, those that it lists, and their path
    /// dependencies under its root.
    pub fn member_dirs(&self, files: &Files) -> Vec<PathBuf> {
        self.members.get_or_init(|| self.find_members(files)).clone()
    }

    fn find_members(&self, files: &Files) -> Vec<PathBuf> {
        let mut dirs: Vec<PathBuf> =
            self.is_package().then(|| self.dir.clone()).into_iter().collect();
        let mut listed = self.listed("members", files);
        let mut next = 0;
        loop {
            for dir in listed.drain(..) {
                if files.is_file(&dir.join("Cargo.toml"))
                    && !self.excludes(&dir)
                    && !dirs.contains(&dir)
                {
                    dirs.push(dir);
                }
            }
            let Some(member) = dirs.get(next).filter(|_| self.is_workspace()) else { return dirs };
            next += 1;
            if let Ok(manifest) = files.manifest(member) {
                let paths = super::package::dependencies(&manifest, self)
                    .into_iter()
                    .filter_map(|dependency| dependency.path);
                listed.extend(
                    paths
                        .map(|path| files.canonical(&path))
                        .filter(|path| path.starts_with(&self.dir)),
                );
                listed.retain(|dir| files.manifest(dir).is_ok_and(|found| !found.is_workspace()));
            }
        }
    }

    /// The members that `cargo build` builds in the workspace's root.
    pub fn default_member_dirs(&self, files: &Files) -> Vec<PathBuf> {
        match self.get(&["workspace", "default-members"]) {
            Some(_) => self.listed("default-members", files),
            None if self.is_package() => vec![self.dir.clone()],
            None => self.member_dirs(files),
        }
    }

    /// A warning for each member that is listed by its name and is not there. Its kinds would be missed.
    pub fn missing_members(&self, files: &Files) -> Vec<Diagnostic> {
        let named = strings(self.get(&["workspace", "members"]))
            .filter(|pattern| !pattern.contains(WILDCARDS));
        let warn = |member: &str| {
            Diagnostic::new(
                Code::MissingSource,
                format!("the member `{member}` has no `Cargo.toml`, so its kinds are left out"),
            )
            .or_at(self.find_under(&["workspace", "members"], member).as_ref())
            .with_help("check it out, or take it off the list")
        };
        named
            .filter(|member| !files.is_file(&self.dir.join(member).join("Cargo.toml")))
            .map(warn)
            .collect()
    }

    /// The folders that one of the workspace's lists of patterns names.
    fn listed(&self, key: &str, files: &Files) -> Vec<PathBuf> {
        let matches = |pattern: &str| files.matching(&self.dir, pattern);
        let mut dirs = Vec::new();
        for pattern in strings(self.get(&["workspace", key])) {
            // A new crate under a wildcard changes no file, only the folder that holds it.
            for (slash, _) in format!("/{pattern}").match_indices('/') {
                if pattern[slash..].split('/').next().is_some_and(|step| step.contains(WILDCARDS)) {
                    matches(&pattern[..slash]).iter().for_each(|folder| files.watch(folder));
                }
            }
            let mut found = if pattern.contains(WILDCARDS) { matches(pattern) } else { Vec::new() };
            // As for cargo, a pattern that matches nothing is a plain path.
            if found.is_empty() {
                found.push(self.dir.join(pattern));
            }
            dirs.extend(
                found.iter().filter(|dir| files.is_dir(dir)).map(|dir| files.canonical(dir)),
            );
        }
        dirs.iter().for_each(|dir| files.watch(&dir.join("Cargo.toml")));
        dirs
    }

    /// A key of `[package]`, which may be inherited from the workspace.
    pub(super) fn package_key<'a>(&'a self, key: &str, workspace: &'a Self) -> Option<&'a str> {
        match self.get(&["package", key])? {
            Value::Table(_) => workspace.string(&["workspace", "package", key]),
            value => value.as_str(),
        }
    }

    /// Whether build scripts, tests and other platforms share their features with the build.
    pub(super) fn uses_resolver_one(&self) -> bool {
        match self.string(&["workspace", "resolver"]).or(self.string(&["package", "resolver"])) {
            Some(resolver) => resolver == "1",
            None => self.package_key("edition", self).is_none_or(|edition| edition < "2021"),
        }
    }
}

/// The strings of an array that may be absent.
pub(super) fn strings(array: Option<&Value>) -> impl Iterator<Item = &str> {
    array.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
}

/// The entries of a table that may be absent.
pub(super) fn entries(table: Option<&Value>) -> impl Iterator<Item = (&String, &Value)> {
    table.and_then(Value::as_table).into_iter().flatten()
}
