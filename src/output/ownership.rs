//! Decides whether crdgen may drop an object that it finds on disk and no longer generates.
//!
//! It may only if it can show that it wrote the object, and the run saw all that could give it.

use std::collections::{BTreeMap, BTreeSet};

use super::object::{GroupKind, ObjectId};
use crate::Artifact;
use crate::source::Declarations;

/// What one run saw of the source.
#[derive(Debug, Default)]
pub(crate) struct Coverage {
    /// The crates that were read whole, with no `--kind`.
    pub whole_crates: BTreeSet<String>,
    /// Whether those are all the crates of their workspaces.
    pub covers_workspace: bool,
    pub kinds: BTreeMap<GroupKind, KindStatus>,
    /// The names that this run's roles and webhook configurations have, or would have.
    pub object_names: BTreeSet<String>,
    /// `macro-kind` is allowed, so there may be kinds that only a compiler can see.
    pub may_miss_kinds: bool,
    /// The CRDs are those that a program printed.
    pub reads_no_source: bool,
    pub declarations: Declarations,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum KindStatus {
    /// With the name of its CRD.
    Generated(String),
    /// The settings leave it out.
    Excluded,
    /// It is left out of just this run.
    Skipped,
}

/// What speaks for or against crdgen's having written an object.
pub(super) struct Evidence<'a> {
    pub id: &'a ObjectId,
    /// The crates of the file's stamp. JSON has no comments, and so no stamp.
    pub crates: Option<&'a BTreeSet<String>>,
    /// It has crdgen's exact form, stands where crdgen would put it, and has a group or a name of this project's.
    pub is_generated: bool,
}

#[derive(Debug, PartialEq)]
pub(super) enum Verdict {
    /// crdgen wrote it, and nothing gives it any more.
    Gone,
    /// The run saw its kind in the source.
    Live(KindStatus),
    /// Someone else may have written it, or changed it.
    Foreign,
    /// crdgen wrote it, and this says why it may still be wanted.
    Unsure(String),
}

impl Coverage {
    pub(super) fn judge(&self, evidence: &Evidence<'_>) -> Verdict {
        let id = evidence.id;
        if let Some(status) = id.defines.as_ref().and_then(|kind| self.kinds.get(kind)) {
            return Verdict::Live(status.clone());
        }
        if let Some(unread) = self.unread_part(evidence.crates) {
            return Verdict::Unsure(unread);
        }
        if !evidence.is_generated {
            return Verdict::Foreign;
        }
        let Some(kind) = &id.defines else { return Verdict::Gone };
        if let Some(place) = self.declarations.find(&kind.group, &kind.kind, None) {
            return Verdict::Unsure(format!("`{place}` still seems to define `{}`", kind.kind));
        }
        if self.may_miss_kinds {
            return Verdict::Unsure(
                "`macro-kind` is allowed, so a macro may still define it".into(),
            );
        }
        Verdict::Gone
    }

    /// Names source that a file came from, or may have, and that this run has not read whole.
    pub(super) fn unread_part(&self, crates: Option<&BTreeSet<String>>) -> Option<String> {
        match crates {
            Some(crates) => {
                let unread = crates.difference(&self.whole_crates).next()?;
                Some(format!("this run did not read all of `{unread}`"))
            }
            None if self.covers_workspace => None,
            None => Some("this run did not read all of the project".to_owned()),
        }
    }

    /// Whether this project has the object's group, or for a role or a webhook configuration, its name.
    pub(super) fn knows_family(&self, id: &ObjectId) -> bool {
        match (&id.defines, id.artifact()) {
            (Some(defined), _) => {
                let first_of_group =
                    GroupKind { group: defined.group.clone(), kind: String::new() };
                self.kinds
                    .range(first_of_group..)
                    .next()
                    .is_some_and(|(kind, _)| kind.group == defined.group)
            }
            (None, Some(Artifact::Rbac | Artifact::Webhook)) => {
                self.object_names.contains(&id.name)
            }
            (None, _) => false,
        }
    }
}

/// The group of a CRD, or the name of another object: what its siblings from one project share.
pub(super) fn family(id: &ObjectId) -> &str {
    id.defines.as_ref().map_or(&id.name, |defined| &defined.group)
}
