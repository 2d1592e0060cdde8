//! One file that a run writes, and how its new text follows from its old one.

use std::path::{Path, PathBuf};

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, shown};
use crdgen_base::plan::{changed_meanwhile, is_same};

use super::additions::addition;
use super::losses;
use super::object::ObjectId;
use super::ownership::Coverage;
use super::renew::ManifestFile;
use super::stored::objects_of;
use super::style::is_stamped;

#[derive(Debug)]
#[cfg_attr(not(feature = "docs"), allow(dead_code))]
pub(super) enum Target {
    Manifests(ManifestFile),
    /// A page of the API reference, a sample, a JSON Schema, the Rust module, or the named
    /// templates of rules.
    Page {
        path: PathBuf,
        text: String,
        /// The page stands for the whole project, and the run read only a part of that.
        is_partial: bool,
    },
    /// A file that was edited in place.
    Edited {
        path: PathBuf,
        /// The text that was edited, if it came from this very file.
        original: Option<String>,
        text: String,
    },
}

impl Target {
    pub fn path(&self) -> &Path {
        match self {
            Self::Manifests(ManifestFile { path, .. })
            | Self::Page { path, .. }
            | Self::Edited { path, .. } => path,
        }
    }

    pub fn text(
        &self,
        old: Option<&str>,
        coverage: &Coverage,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<String, Diagnostic> {
        match (self, old) {
            (Self::Manifests(file), _) => file.renew(old, coverage, notes),
            (Self::Page { text, .. }, Some(old)) if is_same(old, text) => Ok(text.clone()),
            (Self::Page { path, .. }, Some(old)) if !old.trim().is_empty() && !is_stamped(old) => {
                Err(losses::foreign_text(path))
            }
            (Self::Page { path, .. }, Some(old)) if has_manifests(old) => {
                Err(losses::manifests_under_page(path))
            }
            (Self::Page { path, text, .. }, Some(old))
                if let Some(added) = addition(path, old, text) =>
            {
                Err(losses::addition_to_page(path, &added))
            }
            (Self::Page { path, text, is_partial: true }, Some(old)) if loses_a_kind(old, text) => {
                notes.push(held_back(path, "this run did not read all of the project"));
                Ok(old.to_owned())
            }
            (Self::Edited { path, original: Some(original), text }, Some(old))
                if old != original && !is_same(old, text) =>
            {
                Err(changed_meanwhile(path))
            }
            (Self::Edited { path, original: None, text }, Some(old))
                if !old.trim().is_empty() && !shares_an_object(old, text) =>
            {
                Err(losses::foreign_text(path))
            }
            (Self::Page { text, .. } | Self::Edited { text, .. }, _) => Ok(text.clone()),
        }
    }
}

/// The note for an output that sums up source which the run has not read.
pub(super) fn held_back(path: &Path, reason: &str) -> Diagnostic {
    Diagnostic::new(Code::Kept, format!("`{}` is left as it is: {reason}", shown(path).display()))
        .with_help("run crdgen on the whole project to renew it")
}

/// Whether some object in a text is a CRD, a role or a webhook configuration.
fn has_manifests(text: &str) -> bool {
    let groups = ["apiextensions", "rbac.authorization", "admissionregistration"]
        .map(|group| format!("{group}.k8s.io/v1"));
    let mut versions = text.lines().filter_map(|line| line.strip_prefix("apiVersion:"));
    versions.any(|version| groups.iter().any(|group| version.contains(group)))
}

/// Whether one text may be an earlier copy of the other.
fn shares_an_object(old: &str, new: &str) -> bool {
    let ids = |text: &str| Vec::from_iter(objects_of(text).iter().filter_map(ObjectId::of));
    is_same(old, new) || {
        let earlier = ids(old);
        ids(new).iter().any(|id| earlier.contains(id))
    }
}

/// A page that sums up kinds has a link to each at the start of a line, a sample has its `kind`, and
/// a module a function.
fn loses_a_kind(old: &str, new: &str) -> bool {
    fn kinds(page: &str) -> impl Iterator<Item = &str> {
        let names_one =
            |line: &&str| ["- [", "kind: ", "pub fn "].iter().any(|it| line.starts_with(it));
        page.lines().filter(names_one).filter_map(|line| line.split(')').next())
    }
    let remaining = std::collections::HashSet::<&str>::from_iter(kinds(new));
    kinds(old).any(|kind| !remaining.contains(kind))
}
