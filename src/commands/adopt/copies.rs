//! The committed copies of a project's CRDs, and which of them crdgen should keep current.

use std::path::{Path, PathBuf};

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, shown};
use crdgen_check::json::{list, text};
use serde_json::Value;

use crate::commands::verify::difference::{self, Difference, Part};
use crate::commands::verify::repairs;
use crate::output::committed::{CommittedFile, repository_of};
use crate::output::in_place::Editable;
use crate::output::{GroupKind, joined};
use crate::pipeline::loading::{Loaded, Loading};

/// With more differences than this, a CRD that kube did not write is taken to be a person's.
const MOST_TOUCH_UPS: usize = 3;

/// One committed CRD of a kind that the source gives.
pub(super) struct CommittedCopy<'a> {
    pub file: &'a CommittedFile,
    pub crd: &'a Value,
    pub kind: GroupKind,
    /// `None` if the kind has a fault.
    pub generated: Option<&'a Loaded>,
    /// Those that no repair explains.
    pub differences: Vec<Difference>,
    /// Each with its reason.
    pub repairs: Vec<(Difference, &'static str)>,
}

/// Why crdgen will not keep some CRDs of a file current.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Reason {
    file: PathBuf,
    cause: String,
    help: String,
}

impl Reason {
    pub fn into_note(self, kinds: &[&str]) -> Diagnostic {
        let (kinds, path) = (kinds.join("`, `"), shown(&self.file).display());
        let message = format!("crdgen will not keep `{kinds}` current in `{path}`: {}", self.cause);
        Diagnostic::new(Code::Unmanaged, message).with_help(self.help)
    }
}

/// How far a copy is from the generated CRD: in meaning, and then in its descriptions.
pub(super) type Distance = (usize, usize);

fn schemas(crd: &Value) -> impl Iterator<Item = &Value> {
    list(&crd["spec"]["versions"]).iter().map(|version| &version["schema"]["openAPIV3Schema"])
}

/// Whether kube's derive seems to have written it.
pub(super) fn is_derived(crd: &Value) -> bool {
    schemas(crd).any(|schema| {
        schema["title"].is_string()
            || text(&schema["description"]).starts_with("Auto-generated derived type")
    })
}

/// Whether a file's CRDs have had their descriptions taken out.
pub(super) fn lacks_descriptions(file: &CommittedFile) -> bool {
    fn has_description(value: &Value) -> bool {
        match value {
            Value::Array(items) => items.iter().any(has_description),
            Value::Object(entries) => {
                value["description"].is_string() || entries.values().any(has_description)
            }
            _ => false,
        }
    }
    !file.crds.iter().flat_map(schemas).any(has_description)
}

/// Those of the kinds that a trial generates.
pub(super) fn find<'a>(files: &'a [CommittedFile], trial: &'a Loading) -> Vec<CommittedCopy<'a>> {
    let mut copies = Vec::new();
    for file in files {
        for crd in &file.crds {
            if !trial
                .seen
                .iter()
                .any(|seen| seen.verdict.is_generated() && seen.kind_version.is_defined_by(crd))
            {
                continue;
            }
            let kind = GroupKind::of_crd(crd);
            let generated =
                trial.crds.iter().find(|loaded| GroupKind::of_crd(&loaded.object) == kind);
            let updated = generated
                .map(|loaded| joined::in_template(crd, &loaded.object, file.template.as_ref()));
            let mut differences =
                updated.map(|updated| difference::between(crd, &updated)).unwrap_or_default();
            if lacks_descriptions(file) {
                differences.retain(|difference| difference.keyword() != "description");
            }
            let mut repairs = Vec::new();
            differences.retain(|difference| {
                let reason = generated.and_then(|ours| repairs::reason_for(difference, crd, ours));
                repairs.extend(reason.map(|reason| (difference.clone(), reason)));
                reason.is_none()
            });
            copies.push(CommittedCopy { file, crd, kind, generated, differences, repairs });
        }
    }
    copies
}

impl CommittedCopy<'_> {
    pub fn distance(&self) -> Distance {
        let in_docs = self.differences.iter().filter(|difference| difference.is_in_docs()).count();
        (self.differences.len() - in_docs, in_docs)
    }

    /// Why crdgen leaves this copy alone, if it does. `all` are the copies of all kinds.
    pub fn reason_to_leave(&self, all: &[Self]) -> Option<Reason> {
        let is_rival = |other: &&Self| {
            other.kind == self.kind && other.file.path != self.file.path && !is_rendered(other.file)
        };
        let rivals: Vec<&Self> = all.iter().filter(is_rival).collect();
        let is_source = |other: &&&Self| !is_bundle(other.file) && !is_of_release(&other.file.path);
        let source = rivals.iter().filter(is_source).min_by_key(|other| other.distance());
        let path = shown(&self.file.path).display();
        let is_template = self.file.path.iter().any(|folder| folder == "templates");
        let how = if is_template {
            "render it, and `crdgen diff RENDERED .`".to_owned()
        } else {
            format!("`crdgen diff {path} .`")
        };
        let compare =
            format!("{how} shows how it differs; to have it written, add it to `outputs`");

        let (cause, help) = if is_rendered(self.file) || (is_bundle(self.file) && source.is_some())
        {
            (
                "another tool seems to render it".to_owned(),
                "render it again after `crdgen generate`".to_owned(),
            )
        } else if is_of_release(&self.file.path) && source.is_some() {
            ("it seems to be of a past release".to_owned(), compare)
        } else if let Some(closer) = source.filter(|other| other.distance() < self.distance()) {
            (
                format!(
                    "it differs from the source more than `{}` does",
                    shown(&closer.file.path).display()
                ),
                compare,
            )
        } else if self.is_kept_by_hand() {
            ("it seems to be written by hand, and differs from the source".to_owned(), compare)
        } else {
            let fault = self.rehearse().err()?;
            (fault, "fix it and run `crdgen init` again, or keep it by hand".to_owned())
        };
        Some(Reason { file: self.file.path.clone(), cause, help })
    }

    fn is_kept_by_hand(&self) -> bool {
        let has_own_field = |difference: &Difference| {
            matches!(difference.path.last(), Some(Part::Field(_))) && difference.ours.is_none()
        };
        let is_far =
            self.distance().0 > MOST_TOUCH_UPS || self.differences.iter().any(has_own_field);
        let is_foreign = |generated: &Loaded| is_derived(&generated.object) && is_far;
        !is_derived(self.crd) && !self.file.is_stamped && self.generated.is_none_or(is_foreign)
    }

    /// Updates the file in memory, and gives the cause if that fails.
    fn rehearse(&self) -> Result<(), String> {
        let CommittedFile { path, text, .. } = self.file;
        let Some(generated) = self.generated else { return Ok(()) };
        let rehearsal = Editable::new(path, text, false).and_then(|mut editable| {
            let is_found = !editable.update(&generated.object)?.is_empty();
            editable.into_text(path).map(|_| is_found)
        });
        match rehearsal {
            Ok(true) => Ok(()),
            Ok(false) => Err(format!("its name is not {}", generated.object["metadata"]["name"])),
            Err(error) => Err(error.diagnostics().iter().map(Diagnostic::message).collect()),
        }
    }
}

/// `helm template` names the source of each document, and an OLM bundle has a ClusterServiceVersion.
fn is_rendered(file: &CommittedFile) -> bool {
    let mut siblings = file.path.with_file_name("").read_dir().into_iter().flatten().flatten();
    file.text.lines().any(|line| line.starts_with("# Source: "))
        || siblings
            .any(|entry| entry.file_name().to_string_lossy().contains(".clusterserviceversion."))
}

/// It installs the operator too, as the output of kustomize does.
fn is_bundle(file: &CommittedFile) -> bool {
    let is_workload =
        |kind: &String| matches!(kind.as_str(), "Deployment" | "DaemonSet" | "StatefulSet");
    file.template.is_none() && file.other_kinds.iter().any(is_workload)
}

/// Its path in the repository has a number such as `0.4`.
fn is_of_release(path: &Path) -> bool {
    let has_number = |name: &std::ffi::OsStr| {
        name.as_encoded_bytes()
            .windows(3)
            .any(|three| matches!(three, [b'0'..=b'9', b'.', b'0'..=b'9']))
    };
    let root = repository_of(path);
    // With no repository to go by, only the file's name and its folder's are the project's.
    let depth = if root == path { 2 } else { path.iter().count() - root.iter().count() };
    path.iter().rev().take(depth).any(has_number)
}
