//! Tells a project's own kinds from stubs: kinds that it derives only to use another project's objects.
//!
//! Applying a stub's CRD would overwrite the real one. But an own kind that is taken for a stub
//! would go stale, so a kind is one only if its whole domain has no sign of being the project's.

use std::collections::BTreeSet;

use serde_json::Value;

use super::catalog::Catalog;
use super::selection::Candidate;
use crate::model::KindVersion;
use crate::schema::Builder;
use crate::source::Callee;

/// The part of a group that one project owns. Many projects share Kubernetes' own domains.
pub(super) fn domain(group: &str) -> &str {
    if group.ends_with("k8s.io") {
        return group;
    }
    let labels = if group.ends_with(".github.io") { 3 } else { 2 };
    group.rmatch_indices('.').nth(labels - 1).map_or(group, |(at, _)| &group[at + 1..])
}

/// What shows that a kind is the project's own, weakest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Sign {
    /// It has the root marker, or crdgen has written its CRD. That says nothing of other kinds.
    Crdgen,
    /// Code calls its `::crd()`, or the repository has the CRD that this gives.
    Printed,
}

/// The domains of those of `taken` that are stubs.
pub(super) fn foreign_domains<'a>(
    taken: &[&Candidate<'a>],
    catalog: &Catalog<'_>,
) -> BTreeSet<&'a str> {
    let domain_of = |candidate: &Candidate<'a>| domain(&candidate.kind.facts.group);
    let mut doubtful: BTreeSet<&str> = taken.iter().map(|candidate| domain_of(candidate)).collect();
    let domain_count = doubtful.len();
    if domain_count < 2 {
        return BTreeSet::new();
    }
    let mut is_any_printed = false;
    for candidate in taken {
        if doubtful.contains(domain_of(candidate)) && is_called(&candidate.kind.facts, catalog) {
            doubtful.remove(domain_of(candidate));
            is_any_printed = true;
        }
    }
    for candidate in taken {
        if doubtful.contains(domain_of(candidate))
            && let Some(sign) = other_sign(candidate, catalog)
        {
            doubtful.remove(domain_of(candidate));
            is_any_printed |= sign == Sign::Printed;
        }
    }
    if !is_any_printed {
        // The server refuses these, so no project ships them.
        doubtful.retain(|doubted| {
            let mut kinds = taken.iter().filter(|candidate| domain_of(candidate) == *doubted);
            kinds.all(|candidate| lacks_approval(&candidate.kind.facts))
        });
    }
    if doubtful.len() < domain_count { doubtful } else { BTreeSet::new() }
}

fn lacks_approval(facts: &KindVersion) -> bool {
    let is_reserved = ["k8s.io", "kubernetes.io"]
        .iter()
        .any(|reserved| format!(".{}", facts.group).ends_with(&format!(".{reserved}")));
    is_reserved && !facts.annotations.contains_key("api-approved.kubernetes.io")
}

/// Whether code outside tests calls a kind's `::crd()`.
pub(super) fn is_called(facts: &KindVersion, catalog: &Catalog<'_>) -> bool {
    let is_kind_name = |name: &str| {
        catalog.searched().flat_map(|(_, found)| &found.kinds).any(|kind| kind.facts.kind == name)
    };
    catalog.calls().any(|(unit, call)| match catalog.sources(unit).callee(call) {
        Callee::Kind(spec) => facts.span.as_ref() == Some(&spec),
        _ if call.type_name() == facts.kind => true,
        Callee::Dependency(_) => false,
        Callee::Unknown => !is_kind_name(call.type_name()) && call.is_near(&facts.kind),
    })
}

fn other_sign(candidate: &Candidate<'_>, catalog: &Catalog<'_>) -> Option<Sign> {
    let (kind, unit) = (candidate.kind, candidate.unit);
    if !kind.conventions.is_kube() {
        return Some(Sign::Crdgen);
    }
    let is_same_schema = |crd: &Value| {
        let builder =
            Builder::new(catalog.sources(unit), kind.conventions, unit.schema_options(false));
        let (derived, _) = builder.root(kind, &mut kind.facts.clone(), &mut Vec::new());
        let mut versions = crd["spec"]["versions"].as_array().into_iter().flatten();
        let version = versions.find(|version| version["name"] == kind.facts.version);
        version
            .is_some_and(|version| has_same_fields(&derived, &version["schema"]["openAPIV3Schema"]))
    };
    let mut sign = None;
    for file in catalog.committed().iter().filter_map(|file| file.parsed_for(&kind.facts)) {
        for crd in file.crds.iter().filter(|crd| kind.facts.is_defined_by(crd)) {
            if file.is_stamped {
                sign = Some(Sign::Crdgen);
            } else if is_same_schema(crd) {
                return Some(Sign::Printed);
            }
        }
    }
    sign
}

/// Descriptions and bounds vary with the release of kube, so only the fields count. A CRD that
/// Go code gave has `apiVersion` and `kind` among them, and so differs even from a faithful stub.
fn has_same_fields(derived: &Value, committed: &Value) -> bool {
    let names = |schema: &Value| -> BTreeSet<String> {
        schema["properties"]
            .as_object()
            .into_iter()
            .flat_map(|fields| fields.keys().cloned())
            .collect()
    };
    let fields = names(derived);
    fields == names(committed)
        && fields.iter().all(|name| {
            has_same_fields(&derived["properties"][name], &committed["properties"][name])
        })
        && (derived["items"].is_null() || has_same_fields(&derived["items"], &committed["items"]))
}
