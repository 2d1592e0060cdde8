//! Tells a project's own kinds from stubs: kinds that it derives only to use another project's objects.
//!
//! Applying a stub's CRD would overwrite the real one. But an own kind that is taken for a stub
//! would go stale, so a kind is one only if its whole domain has no sign of being the project's.
//! Where nothing tells the domains apart, the run is refused.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::verdict::Candidate;
use crate::model::KindVersion;
use crate::pipeline::reader::Reader;
use crate::source::Callee;

/// Operators often create these projects' objects. Each is written in Go, so a Rust type of its is a stub.
const WELL_KNOWN: [&str; 24] = [
    "agones.dev",
    "argoproj.io",
    "cert-manager.io",
    "cilium.io",
    "cnpg.io",
    "coreos.com",
    "crossplane.io",
    "envoyproxy.io",
    "external-secrets.io",
    "fluxcd.io",
    "istio.io",
    "k8s.aws",
    "karpenter.sh",
    "keda.sh",
    "knative.dev",
    "kubevirt.io",
    "kyverno.io",
    "metallb.io",
    "openshift.io",
    "projectcalico.org",
    "strimzi.io",
    "tekton.dev",
    "traefik.io",
    "velero.io",
];

/// The part of a group that one project owns. Many projects share Kubernetes' own domains.
pub(crate) fn domain(group: &str) -> &str {
    if group.ends_with("k8s.io") {
        return group;
    }
    // Anyone can have a name under `github.io`, or under `co.uk` and its like.
    let is_under_country = match Vec::from_iter(group.rsplit('.'))[..] {
        [country, "ac" | "co" | "com" | "edu" | "gov" | "net" | "org", ..] => country.len() == 2,
        _ => false,
    };
    let labels = if group.ends_with(".github.io") || is_under_country { 3 } else { 2 };
    group.rmatch_indices('.').nth(labels - 1).map_or(group, |(at, _)| &group[at + 1..])
}

/// What shows that a kind is the project's own, weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    /// Its CRD is in a file with crdgen's stamp.
    Written,
    /// It has the root marker. That says nothing of other kinds.
    Marked,
    /// Code calls its `::crd()`, or the repository has the CRD of just this project.
    Shipped,
}

pub(super) enum Ownership<'a> {
    /// With the domains of the stubs.
    Known(BTreeSet<&'a str>),
    Unknown,
}

pub(super) fn ownership<'a>(taken: &[&Candidate<'a>], reader: &Reader<'_>) -> Ownership<'a> {
    let mut by_domain: BTreeMap<&str, Vec<&Candidate<'a>>> = BTreeMap::new();
    for candidate in taken {
        by_domain.entry(domain(&candidate.kind.kind_version.group)).or_default().push(candidate);
    }
    if by_domain.len() < 2 && !by_domain.keys().any(|domain| WELL_KNOWN.contains(domain)) {
        return Ownership::Known(BTreeSet::new());
    }

    let (mut own, mut foreign, mut doubtful) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    for (domain, kinds) in &by_domain {
        match strongest_sign(kinds, reader) {
            None | Some(Sign::Written) if WELL_KNOWN.contains(domain) => foreign.insert(*domain),
            // The server refuses these, so no project ships them.
            None if kinds.iter().all(|it| lacks_approval(&it.kind.kind_version)) => {
                foreign.insert(*domain)
            }
            None => doubtful.insert(*domain),
            Some(sign) => {
                own.push(sign);
                continue;
            }
        };
    }

    if own.contains(&Sign::Shipped) {
        // A project that shows this of one domain would show it of another.
        return Ownership::Known(&foreign | &doubtful);
    }
    let has_one_candidate = own.is_empty() && doubtful.len() == 1;
    let is_settled = !own.is_empty() && doubtful.is_empty();
    if has_one_candidate || is_settled { Ownership::Known(foreign) } else { Ownership::Unknown }
}

fn strongest_sign(kinds: &[&Candidate<'_>], reader: &Reader<'_>) -> Option<Sign> {
    // The other signs take a search of the repository.
    if kinds.iter().any(|candidate| is_called(&candidate.kind.kind_version, reader)) {
        return Some(Sign::Shipped);
    }
    let mut strongest = None;
    for candidate in kinds {
        strongest = strongest.max(other_sign(candidate, reader));
        if strongest == Some(Sign::Shipped) {
            break;
        }
    }
    strongest
}

/// Whether a crate has the name of a group's domain, as `ferry-operator` has that of `ferry.io`.
fn is_named_after(kind_version: &KindVersion, reader: &Reader<'_>) -> bool {
    let domain = domain(&kind_version.group);
    let label = domain.split('.').next().unwrap_or(domain);
    let is_namesake = |name: &str| {
        name.strip_prefix(label)
            .is_some_and(|rest| ["", "-operator", "-controller"].contains(&rest))
    };
    !WELL_KNOWN.contains(&domain)
        && reader.config.packages.iter().any(|package| is_namesake(&package.name))
}

fn lacks_approval(kind_version: &KindVersion) -> bool {
    let is_reserved = ["k8s.io", "kubernetes.io"]
        .iter()
        .any(|reserved| format!(".{}", kind_version.group).ends_with(&format!(".{reserved}")));
    is_reserved && !kind_version.annotations.contains_key("api-approved.kubernetes.io")
}

/// Whether code outside tests calls a kind's `::crd()`.
pub(super) fn is_called(kind_version: &KindVersion, reader: &Reader<'_>) -> bool {
    let is_kind_name = |name: &str| {
        reader
            .searched()
            .flat_map(|(_, found)| &found.kinds)
            .any(|kind| kind.kind_version.kind == name)
    };
    reader.calls().any(|(package, call)| match reader.sources(package).callee(call) {
        Callee::Kind(spec) => kind_version.span.as_ref() == Some(&spec),
        _ if call.type_name() == kind_version.kind => true,
        Callee::Dependency(_) => false,
        Callee::Other(_) | Callee::Unknown => {
            !is_kind_name(call.type_name()) && call.is_near(&kind_version.kind)
        }
    })
}

fn other_sign(candidate: &Candidate<'_>, reader: &Reader<'_>) -> Option<Sign> {
    let (kind, package) = (candidate.kind, candidate.package);
    if !kind.conventions.is_kube() {
        return Some(Sign::Marked);
    }
    let is_same_schema = |crd: &Value| {
        let builder = reader.builder(kind, package, package.schema_options());
        let (derived, _) = builder.root(kind, &mut kind.kind_version.clone(), &mut Vec::new());
        let mut versions = crd["spec"]["versions"].as_array().into_iter().flatten();
        let version = versions.find(|version| version["name"] == kind.kind_version.version);
        version
            .is_some_and(|version| has_same_fields(&derived, &version["schema"]["openAPIV3Schema"]))
    };
    let mut sign = None;
    for file in reader.committed().iter().filter_map(|file| file.parsed_for(&kind.kind_version)) {
        for crd in file.crds.iter().filter(|crd| kind.kind_version.is_defined_by(crd)) {
            if file.is_stamped {
                sign = Some(Sign::Written);
            } else if is_named_after(&kind.kind_version, reader) || is_same_schema(crd) {
                return Some(Sign::Shipped);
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

#[cfg(test)]
mod tests {
    #[test]
    fn a_domain_is_what_one_owner_registers() {
        let groups = ["a.example.com", "a.ferry.co.uk", "a.ferry.github.io", "a.x-k8s.io"];
        let domains = ["example.com", "ferry.co.uk", "ferry.github.io", "a.x-k8s.io"];
        assert_eq!(groups.map(super::domain), domains);
    }
}
