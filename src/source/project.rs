//! What a PATH stands for: a workspace, a crate, a folder or a file.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, shown};

use super::files::Files;
use crate::source::files::CargoToml;

/// The targets that share a workspace, and so a lock file.
pub(crate) struct Project {
    pub workspace: Option<Rc<CargoToml>>,
    pub targets: Vec<Target>,
}

/// Source to look for kinds in.
#[derive(Clone)]
pub(crate) struct Target {
    /// The package that it is, or that it lies in.
    pub package: Option<Rc<CargoToml>>,
    /// The file or folder, where it is not a whole package.
    pub part: Option<PathBuf>,
    /// What was amiss in the list of members that led to it.
    pub warnings: Vec<Diagnostic>,
}

impl Target {
    /// Whether it is all the source that goes by its name.
    pub fn is_whole(&self) -> bool {
        match (&self.package, &self.part) {
            (Some(package), Some(part)) => {
                let has_other_roots =
                    package.get(&["lib", "path"]).is_some() || package.get(&["bin"]).is_some();
                *part == package.dir.join("src") && !has_other_roots
            }
            _ => true,
        }
    }

    /// The name that generated files give as their origin.
    pub fn name(&self) -> String {
        let package =
            self.package.as_ref().and_then(|package| package.string(&["package", "name"]));
        let part = || self.part.as_ref()?.file_name()?.to_str();
        package.or_else(part).unwrap_or_default().to_owned()
    }
}

impl Project {
    /// Groups `paths` by workspace. With `package_only`, a workspace's root stands for its own package.
    pub fn find(
        paths: &[PathBuf],
        package_only: bool,
        files: &Files,
    ) -> Result<Vec<Self>, Diagnostic> {
        let mut projects: Vec<Self> = Vec::new();
        for path in paths {
            for target in targets(path, package_only, files)? {
                let workspace =
                    target.package.as_ref().map(|package| CargoToml::workspace_of(package, files));
                let workspace = workspace.transpose()?;
                let dir =
                    |workspace: &Option<Rc<CargoToml>>| workspace.as_ref().map(|w| w.dir.clone());
                match projects.iter_mut().find(|project| dir(&project.workspace) == dir(&workspace))
                {
                    Some(project) => project.targets.push(target),
                    None => projects.push(Self { workspace, targets: vec![target] }),
                }
            }
        }
        Ok(projects)
    }
}

fn targets(path: &Path, package_only: bool, files: &Files) -> Result<Vec<Target>, Diagnostic> {
    let help = "give a workspace, a crate, a folder or a `.rs` file";
    files.require_existing(path).map_err(|error| error.with_help(help))?;
    let mut path = files.canonical(path);
    if path.ends_with("Cargo.toml") {
        path.pop();
    }
    if files.has_cargo_toml(&path) {
        let manifest = files.manifest(&path)?;
        let (dirs, mut warnings) = if package_only {
            (vec![path], Vec::new())
        } else {
            (manifest.member_dirs(files), manifest.missing_members(files))
        };
        let whole = |dir: &PathBuf| {
            Ok(Target {
                package: Some(files.manifest(dir)?),
                part: None,
                warnings: std::mem::take(&mut warnings),
            })
        };
        return dirs.iter().map(whole).collect();
    }
    if files.is_file(&path) && !super::is_rust_file(&path) {
        let message = format!("`{}` is not Rust source", shown(&path).display());
        return Err(Diagnostic::new(Code::Usage, message).with_help(help));
    }
    let mut found = Vec::new();
    for dir in files.outermost_packages(&path)? {
        found.extend(targets(&dir, false, files)?);
    }
    let above = path.ancestors().find(|dir| files.has_cargo_toml(dir));
    let package = above.map(|dir| files.manifest(dir)).transpose()?.filter(|m| m.is_package());
    found.push(Target { package, part: Some(path), warnings: Vec::new() });
    Ok(found)
}

/// The nearest crate or workspace that a folder is in, as cargo finds it. A folder with crates
/// below it, or with none above it in its repository, stands for itself.
pub(crate) fn project_around(folder: &Path) -> PathBuf {
    let files = Files::default();
    if files.has_cargo_toml(folder) {
        return folder.to_owned();
    }
    let start = files.canonical(folder);
    let is_top = |dir: &&Path| {
        files.has_cargo_toml(dir)
            || files.is_dir(&dir.join(".git"))
            || files.is_file(&dir.join(".git"))
    };
    files.boundary().trust(&start);
    let has_none_below = || files.outermost_packages(&start).is_ok_and(|below| below.is_empty());
    let project =
        start.ancestors().find(is_top).filter(|dir| files.has_cargo_toml(dir) && has_none_below());
    project.unwrap_or(folder).to_owned()
}
