//! What changed between two releases of CRDs, and whether it breaks stored objects or clients.

mod crd;
mod junctors;
mod keywords;
mod report;
mod schema;

use crdgen_base::Step;
use crdgen_base::diagnostic::{Allow, Code, Diagnostic, Span};
pub use report::{Change, Changes, ChangesExt, Verdict};
use serde_json::Value;

use crate::json::{is_same, is_unset, list, text};
use crate::{Feature, KubernetesVersion, Origins};

#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub crd: &'a Value,
    pub origins: &'a dyn Origins,
    /// Whether a change that only clients can feel counts as a break.
    pub is_strict: bool,
    pub allowed: &'a [Allow],
    pub kubernetes: KubernetesVersion,
}

impl<'a> Side<'a> {
    pub fn name(&self) -> &'a str {
        text(&self.crd["metadata"]["name"])
    }

    pub fn span(&self, path: &[Step<'_>]) -> Option<Span> {
        self.origins.spans(path).into_iter().next()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Risk {
    Breaking,
    /// Stored objects stay valid, but a client that counts on the old limits or words may fail.
    ForClients,
    /// It breaks on the releases that have this feature.
    With(Feature),
    Safe,
}

/// A change, by its paths in the two CRDs.
struct Finding<'a> {
    code: Code,
    risk: Risk,
    message: String,
    version: String,
    /// The field of the object, or the version or name that the finding is about.
    field: String,
    old: Option<Vec<Step<'a>>>,
    new: Option<Vec<Step<'a>>>,
    /// Whether both paths are in the new CRD, as when two of its versions are compared.
    is_within_new: bool,
}

/// The keys of either map, in order.
fn keys<'a>(old: &'a Value, new: &'a Value) -> std::collections::BTreeSet<&'a str> {
    [old, new]
        .into_iter()
        .filter_map(Value::as_object)
        .flat_map(|map| map.keys().map(String::as_str))
        .collect()
}

pub fn compare(old: &[Side<'_>], new: &[Side<'_>], warnings: Vec<Diagnostic>) -> Changes {
    let mut pairs: std::collections::BTreeMap<&str, [Option<&Side<'_>>; 2]> = Default::default();
    old.iter().for_each(|side| _ = pairs.entry(side.name()).or_default()[0].get_or_insert(side));
    new.iter().for_each(|side| _ = pairs.entry(side.name()).or_default()[1].get_or_insert(side));
    let mut changes = Vec::new();
    for (name, [was, now]) in pairs {
        let Some(any) = now.or(was) else { continue };
        let (kind, policy) =
            (text(&any.crd["spec"]["names"]["kind"]), now.or(new.first()).unwrap_or(any));
        for finding in crd::changes(was.map(|side| side.crd), now.map(|side| side.crd)) {
            let places = [
                finding.field.clone(),
                format!("{kind}/{}", finding.field),
                if finding.field.is_empty() { kind } else { "" }.to_owned(),
            ];
            let verdict = match finding.risk {
                Risk::Safe => Verdict::Safe,
                Risk::With(feature) if !policy.kubernetes.has(feature) => Verdict::Safe,
                Risk::ForClients if !policy.is_strict => Verdict::Safe,
                _ if policy.allowed.iter().any(|allow| allow.names(finding.code, &places)) => {
                    Verdict::Allowed
                }
                _ => Verdict::Breaking,
            };
            let span =
                |side: Option<&Side<'_>>, path: &Option<Vec<Step<'_>>>| side?.span(path.as_ref()?);
            let (old, new) = (
                span(if finding.is_within_new { now } else { was }, &finding.old),
                span(now, &finding.new),
            );
            changes.push(Change::new(finding, verdict, (name, kind), old, new));
        }
    }
    Changes::new(changes, warnings)
}
