//! The editor's workspace folders. Each is a project of its own, so a broken one silences no other.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crdgen_base::diagnostic::DiagnosticExt;
use crdgen_base::paths::canonical;
use gen_lsp_types::Uri;

use crate::cli::uri;
use crate::commands::editor::{Declaration, Part, Workspace};
use crate::{Code, Diagnostic, Generator};

pub struct Folders {
    generator: Generator,
    /// Those of `--against`.
    roles: Vec<PathBuf>,
    open: Vec<Folder>,
}

struct Folder {
    /// As the editor spells it, which may be through a link.
    uri: Uri,
    root: PathBuf,
    workspace: Workspace,
}

pub fn path_of(uri: &Uri) -> Option<PathBuf> {
    Some(canonical(&uri::path(uri.as_ref())?))
}

impl Folders {
    /// With no `roots`, the current folder is the project.
    pub fn new(generator: Generator, roles: Vec<PathBuf>, roots: Vec<Uri>) -> Self {
        let mut folders = Self { generator, roles, open: Vec::new() };
        roots.into_iter().for_each(|root| folders.add(root));
        if folders.open.is_empty() {
            folders.add(uri::of(&canonical(Path::new("."))).into());
        }
        folders
    }

    pub fn add(&mut self, uri: Uri) {
        let Some(root) = path_of(&uri) else { return };
        let workspace = Workspace::new(self.generator.clone().path(&root), self.roles.clone());
        self.open.push(Folder { uri, root, workspace });
    }

    pub fn remove(&mut self, uri: &Uri) {
        self.open.retain(|folder| folder.uri != *uri);
    }

    /// For a file that is not open. Through its folder's link, that is the URI that it would get.
    pub fn uri_of(&self, path: &Path) -> Uri {
        let within = |folder: &Folder| {
            let below = uri::of(path.strip_prefix(&folder.root).ok()?);
            Some(format!("{}/{below}", folder.uri.as_ref().trim_end_matches('/')))
        };
        self.open.iter().find_map(within).unwrap_or_else(|| uri::of(path)).into()
    }

    fn workspaces(&mut self) -> impl Iterator<Item = &mut Workspace> {
        self.open.iter_mut().map(|folder| &mut folder.workspace)
    }

    /// Each gets it, for one project may depend on another.
    pub fn set_buffer(&mut self, path: &Path, text: Option<&str>) {
        self.workspaces().for_each(|it| it.set_buffer(path, text.map(str::to_owned)));
    }

    pub fn is_any_unread(&self) -> bool {
        self.open.iter().any(|folder| folder.workspace.is_unread())
    }

    pub fn lint(&mut self) -> Vec<Diagnostic> {
        distinct(self.workspaces().flat_map(Workspace::lint))
    }

    /// `None` if no kind has a type in this file.
    pub fn lint_kinds_of(&mut self, file: &Path) -> Option<Vec<Diagnostic>> {
        let found = Vec::from_iter(self.workspaces().filter_map(|it| it.lint_kinds_of(file)));
        (!found.is_empty()).then(|| distinct(found.into_iter().flatten()))
    }

    /// By the API of the project around the file. Outside all projects, any one's may be meant.
    pub fn validate(&mut self, path: &Path, text: &str) -> Vec<Diagnostic> {
        let is_project = |folder: &Folder| folder.root.join("Cargo.toml").is_file();
        let around = self.open.iter_mut().filter(|it| path.starts_with(&it.root));
        if let Some(folder) = around.max_by_key(|it| it.root.as_os_str().len()) {
            match folder.workspace.validate(path, text) {
                None if !is_project(folder) => {}
                found => return found.unwrap_or_default(),
            }
        }
        let verdicts = Vec::from_iter(self.workspaces().filter_map(|it| it.validate(path, text)));
        // A kind that one of them lacks may be another's.
        let is_only = verdicts.len() == 1;
        distinct(
            verdicts.into_iter().flatten().filter(|it| is_only || it.code() != Code::UnknownKind),
        )
    }

    pub fn part(&self, file: &Path, wanted: &Declaration<'_>) -> Option<Part<'_>> {
        self.open.iter().find_map(|folder| folder.workspace.part(file, wanted))
    }
}

/// Folders may share a file.
fn distinct(found: impl Iterator<Item = Diagnostic>) -> Vec<Diagnostic> {
    let mut seen = HashSet::new();
    found.filter(|diagnostic| seen.insert(diagnostic.identity())).collect()
}
