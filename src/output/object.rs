//! What tells one Kubernetes object from another.

use std::collections::HashSet;
use std::fmt;

use serde_json::Value;

use crate::Artifact;
use crate::model::KindVersion;

pub(crate) const CRD: &str = "CustomResourceDefinition";

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ObjectId {
    pub kind: String,
    pub namespace: String,
    pub name: String,
    /// For a CRD, the kind that it defines. A kustomize patch of a CRD has none.
    pub defines: Option<GroupKind>,
}

/// Ordered as the CRDs of a generated file are.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct GroupKind {
    pub group: String,
    pub kind: String,
}

#[derive(PartialEq, Eq, Hash)]
pub(super) enum Identity<'a> {
    CrdOf(&'a GroupKind),
    Object(&'a ObjectId),
}

impl GroupKind {
    pub fn of_crd(crd: &Value) -> Self {
        Self::of(&KindVersion::names_of(crd))
    }

    pub fn of(kind_version: &KindVersion) -> Self {
        Self { group: kind_version.group.clone(), kind: kind_version.kind.clone() }
    }
}

impl ObjectId {
    /// `None` for a value with no `kind`.
    pub fn of(object: &Value) -> Option<Self> {
        Self::from_fields(|pointer| Some(object.pointer(pointer)?.as_str()?.to_owned()))
    }

    /// `field` gives the string at a JSON pointer.
    pub fn from_fields(field: impl Fn(&str) -> Option<String>) -> Option<Self> {
        let kind = field("/kind")?;
        let defines =
            || Some(GroupKind { group: field("/spec/group")?, kind: field("/spec/names/kind")? });
        Some(Self {
            namespace: field("/metadata/namespace").unwrap_or_default(),
            name: field("/metadata/name").unwrap_or_default(),
            defines: if kind == CRD { defines() } else { None },
            kind,
        })
    }

    pub fn of_crd(names: &KindVersion) -> Self {
        Self {
            kind: CRD.to_owned(),
            namespace: String::new(),
            name: format!("{}.{}", names.plural, names.group),
            defines: Some(GroupKind::of(names)),
        }
    }

    /// What a new object has in common with the one that it replaces. A CRD's plural may change.
    pub(super) fn identity(&self) -> Identity<'_> {
        match &self.defines {
            Some(kind) => Identity::CrdOf(kind),
            None => Identity::Object(self),
        }
    }

    /// The generator that makes objects of this kind, if any does.
    pub fn artifact(&self) -> Option<Artifact> {
        match self.kind.as_str() {
            CRD if self.defines.is_some() => Some(Artifact::Crd),
            "ClusterRole" | "Role" | "ClusterRoleBinding" | "RoleBinding" | "ServiceAccount" => {
                Some(Artifact::Rbac)
            }
            "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration" => {
                Some(Artifact::Webhook)
            }
            _ => None,
        }
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = if self.kind == CRD { "CRD" } else { &self.kind };
        let slash = if self.namespace.is_empty() { "" } else { "/" };
        write!(f, "the {kind} `{}{slash}{}`", self.namespace, self.name)
    }
}

/// A set of objects, in which two CRDs count as one if no cluster could hold both.
#[derive(Default)]
pub(super) struct ObjectSet<'a> {
    names: HashSet<(&'a str, &'a str, &'a str, bool)>,
    defined: HashSet<&'a GroupKind>,
}

impl<'a> ObjectSet<'a> {
    /// Gives whether it is new.
    pub fn insert(&mut self, id: &'a ObjectId) -> bool {
        let is_new = !self.contains(id);
        self.names.insert((&id.kind, &id.namespace, &id.name, id.defines.is_some()));
        self.defined.extend(&id.defines);
        is_new
    }

    pub fn contains(&self, id: &ObjectId) -> bool {
        self.names.contains(&(&id.kind, &id.namespace, &id.name, id.defines.is_some()))
            || id.defines.as_ref().is_some_and(|kind| self.defined.contains(kind))
    }
}

impl<'a> FromIterator<&'a ObjectId> for ObjectSet<'a> {
    fn from_iter<I: IntoIterator<Item = &'a ObjectId>>(ids: I) -> Self {
        let mut set = Self::default();
        for id in ids {
            set.insert(id);
        }
        set
    }
}
