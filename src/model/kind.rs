//! One version of one kind, as its source declares it.

use std::collections::BTreeMap;

use crdgen_base::diagnostic::{Diagnostic, Span};
use serde_json::{Map, Value};

use super::{Quirk, Quirks, Type};

/// Whose conventions a kind's schema follows. How the kind is declared decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Conventions {
    /// `#[derive(CustomResource)]`: those of kube's derive.
    Kube(Quirks),
    /// `+kubebuilder:object:root=true`: those of controller-gen.
    ControllerGen,
}

impl Conventions {
    /// Those of the newest kube and schemars.
    pub fn kube() -> Self {
        Self::Kube(Quirks::default())
    }

    pub fn is_kube(self) -> bool {
        matches!(self, Self::Kube(_))
    }

    pub fn has(self, quirk: Quirk) -> bool {
        matches!(self, Self::Kube(quirks) if quirks.has(quirk))
    }
}

#[derive(Clone)]
pub(crate) struct Kind {
    pub kind_version: KindVersion,
    pub conventions: Conventions,
    /// The type of the whole object.
    pub root: Type,
    /// The title that kube gives the root schema.
    pub title: Option<String>,
    /// `schema = "disabled"` with no root marker: generated only when selected.
    pub only_if_selected: bool,
    pub faults: Vec<Diagnostic>,
}

/// All that a CRD says of one version, apart from its schema.
#[derive(Clone, Debug, Default)]
pub(crate) struct KindVersion {
    /// `None` for a CRD that a caller supplied as a value.
    pub span: Option<Span>,
    pub group: String,
    pub kind: String,
    pub version: String,
    pub plural: String,
    pub singular: String,
    pub list_kind: Option<String>,
    pub short_names: Vec<String>,
    pub categories: Vec<String>,
    pub cluster_scoped: bool,
    /// Whether the names and scope were stated, so that they stand for other versions too.
    pub states_names: bool,
    pub annotations: BTreeMap<String, String>,
    pub labels: BTreeMap<String, String>,
    /// Marked as the storage version, or as not being it.
    pub storage: Option<bool>,
    /// Whether the operator adds a conversion webhook to the CRD when it starts.
    pub is_converted_by_operator: bool,
    /// The entries of this version in the CRD: `served`, `subresources` and so on.
    pub entries: Map<String, Value>,
    /// The entries of the CRD's spec that only a supplied CRD has, such as `conversion`.
    pub spec_entries: Map<String, Value>,
    /// The type whose `crd()` has the schema as the compiler sees it.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub compiled: Option<RustPath>,
}

#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "cli"), expect(dead_code))]
pub(crate) struct RustPath {
    /// The crate of the project's that can name it.
    pub krate: String,
    pub path: String,
    /// How that crate names kube.
    pub kube: &'static str,
}

impl KindVersion {
    /// Just the group and the names that a CRD states.
    pub fn names_of(crd: &Value) -> Self {
        let name =
            |pointer| crd.pointer(pointer).and_then(Value::as_str).unwrap_or_default().to_owned();
        Self {
            group: name("/spec/group"),
            kind: name("/spec/names/kind"),
            plural: name("/spec/names/plural"),
            singular: name("/spec/names/singular"),
            ..Self::default()
        }
    }

    pub fn is_defined_by(&self, crd: &Value) -> bool {
        crd["spec"]["group"] == self.group && crd["spec"]["names"]["kind"] == self.kind
    }

    /// Appends to one of the version's lists.
    pub fn push(&mut self, list: &str, entry: Value) {
        let list = self.entries.entry(list).or_insert_with(|| Value::Array(Vec::new()));
        if let Value::Array(list) = list {
            list.push(entry);
        }
    }

    pub fn add_subresource(&mut self, name: &str, value: Value) {
        let all = self.entries.entry("subresources").or_insert_with(|| Map::new().into());
        if let Value::Object(all) = all {
            all.insert(name.to_owned(), value);
        }
    }
}
