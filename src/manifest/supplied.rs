//! Takes a ready-made CRD apart, so that it can go the way of the others.

use std::collections::BTreeMap;
use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use crdgen_base::Step;
use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::Version;
use crate::model::{Comment, Conventions, KindVersion, apply_kind_markers};
use crate::schema;

/// A ready-made CRD.
#[derive(Clone, Debug)]
pub(crate) struct Supplied {
    pub crd: Value,
    /// For one that was read from a file.
    pub locator: Option<Locator>,
}

/// Leads from a path in a value to its place in a file.
#[derive(Clone)]
pub(crate) struct Locator(pub Arc<Locate>);

type Locate = dyn Fn(&[Step<'_>]) -> Span + Send + Sync + RefUnwindSafe;

impl fmt::Debug for Locator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Locator")
    }
}

impl Locator {
    fn of_version(&self, index: usize) -> Self {
        let (of_crd, above) =
            (self.clone(), [Step::Key("spec"), Step::Key("versions"), Step::Index(index)]);
        Self(Arc::new(move |path| of_crd.0(&[&above[..], path].concat())))
    }
}

#[derive(Deserialize)]
struct Written {
    #[serde(default)]
    metadata: Metadata,
    spec: Spec,
}

#[derive(Default, Deserialize)]
struct Metadata {
    annotations: Option<BTreeMap<String, String>>,
    labels: Option<BTreeMap<String, String>>,
}

#[derive(Deserialize)]
struct Spec {
    group: String,
    names: Names,
    scope: String,
    versions: Vec<Entry>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Names {
    kind: String,
    plural: String,
    singular: Option<String>,
    list_kind: Option<String>,
    short_names: Option<Vec<String>>,
    categories: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Entry {
    name: String,
    storage: bool,
    schema: Validation,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Deserialize)]
struct Validation {
    #[serde(rename = "openAPIV3Schema")]
    root: Value,
}

/// One version of a ready-made CRD, whose schema is yet to go through the markers.
pub(crate) struct SuppliedVersion {
    pub kind_version: KindVersion,
    schema: Value,
    locator: Option<Locator>,
}

impl SuppliedVersion {
    pub fn build(&self, options: &schema::Options) -> (Version, Vec<Diagnostic>) {
        let (mut kind_version, mut faults) = (self.kind_version.clone(), Vec::new());
        let version = Version {
            schema: schema::adopt(self.schema.clone(), &mut kind_version, options, &mut faults),
            kind_version,
            conventions: Conventions::kube(),
            origins: Default::default(),
            locator: self.locator.clone(),
            is_whole: true,
        };
        (version, placed(faults, &self.kind_version))
    }
}

/// A description has no place of its own, so a fault in one is put at its kind.
fn placed(faults: Vec<Diagnostic>, kind: &KindVersion) -> Vec<Diagnostic> {
    let place = |fault: Diagnostic| match &kind.span {
        Some(span) => fault.or_at(Some(span)),
        None => fault.with_note(format!(
            "in the CRD of `{}` that was given to `Generator::add_crd`",
            kind.kind
        )),
    };
    faults.into_iter().map(place).collect()
}

pub(crate) fn supplied_versions(
    Supplied { crd, locator }: &Supplied,
) -> (Vec<SuppliedVersion>, Vec<Diagnostic>) {
    let span = locator.as_ref().map(|locator| locator.0(&["spec", "names", "kind"].map(Step::Key)));
    let Written { metadata, spec } = match Written::deserialize(crd) {
        Ok(written) => written,
        Err(error) => {
            let fault = match &span {
                Some(span) => {
                    Diagnostic::new(Code::Parse, format!("this is no whole CRD: {error}")).at(span)
                }
                None => Diagnostic::new(
                    Code::Usage,
                    format!("`Generator::add_crd` was not given a CRD: {error}"),
                ),
            };
            let help = "pass a whole `apiextensions.k8s.io/v1` CRD, such as `Kind::crd()`";
            return (Vec::new(), vec![fault.with_help(help)]);
        }
    };
    let mut annotations = metadata.annotations.unwrap_or_default();
    // A dump has it. In a manifest, it makes a server-side apply fail with a conflict.
    annotations.remove("kubectl.kubernetes.io/last-applied-configuration");
    let shared = KindVersion {
        span,
        group: spec.group,
        singular: spec.names.singular.unwrap_or_else(|| spec.names.kind.to_lowercase()),
        kind: spec.names.kind,
        plural: spec.names.plural,
        list_kind: spec.names.list_kind,
        short_names: spec.names.short_names.unwrap_or_default(),
        categories: spec.names.categories.unwrap_or_default(),
        cluster_scoped: spec.scope == "Cluster",
        states_names: true,
        annotations,
        labels: metadata.labels.unwrap_or_default(),
        spec_entries: spec.rest,
        ..KindVersion::default()
    };
    // A lone version says `storage: true` whether or not its author meant it.
    let is_alone = spec.versions.len() == 1;
    let mut faults = Vec::new();
    let version = |(index, entry): (usize, Entry)| {
        let storage = Some(entry.storage).filter(|is_stored| !(is_alone && *is_stored));
        let mut kind_version =
            KindVersion { version: entry.name, storage, entries: entry.rest, ..shared.clone() };
        let root = entry.schema.root;
        // kube's derive puts the comment of the kind's struct on its spec.
        let comments = [&root, &root["properties"]["spec"]]
            .map(|schema| schema["description"].as_str().unwrap_or_default());
        let is_kept = apply_kind_markers(
            &mut kind_version,
            &Comment::from_text(&comments.join("\n"), false),
            &mut faults,
        );
        let locator = locator.as_ref().map(|locator| locator.of_version(index));
        is_kept.then_some(SuppliedVersion { kind_version, schema: root, locator })
    };
    let versions = spec.versions.into_iter().enumerate().filter_map(version).collect();
    (versions, placed(faults, &shared))
}
