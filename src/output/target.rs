//! One file that a run writes, and how its new text follows from its old one.

use std::path::{Path, PathBuf};

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, shown};
use crdgen_base::plan::is_same;

use super::ownership::Survey;
use super::renew::ManifestFile;

#[derive(Debug)]
#[cfg_attr(not(feature = "docs"), allow(dead_code))]
pub(super) enum Target {
    Manifests(ManifestFile),
    /// A page of the API reference, or a JSON Schema.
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
        survey: &Survey,
        notes: &mut Vec<Diagnostic>,
    ) -> Result<String, Diagnostic> {
        match (self, old) {
            (Self::Manifests(file), _) => file.renew(old, survey, notes),
            (Self::Page { path, text, is_partial: true }, Some(old))
                if loses_a_section(old, text) =>
            {
                notes.push(held_back(path, "this run did not read all of the project"));
                Ok(old.to_owned())
            }
            (Self::Edited { path, original: Some(original), text }, Some(old))
                if old != original && !is_same(old, text) =>
            {
                let message =
                    format!("`{}` changed while it was being edited", shown(path).display());
                Err(Diagnostic::new(Code::Io, message).with_help("run again"))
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

fn loses_a_section(old: &str, new: &str) -> bool {
    let headings = |page| str::lines(page).filter(|line| line.starts_with("##"));
    let remaining: std::collections::HashSet<&str> = headings(new).collect();
    headings(old).any(|heading| !remaining.contains(heading))
}
