//! What changed between two releases of CRDs, and whether it breaks stored objects or clients.

mod crd;
mod gaps;
mod junctors;
mod keywords;
mod notes;
mod report;
mod rollout;
mod rules;
mod schema;
mod versions;

use std::collections::{BTreeMap, BTreeSet};

use crdgen_base::Step;
use crdgen_base::diagnostic::{Allow, Code, Diagnostic, DiagnosticExt, Span};
pub use report::{Change, Changes, ChangesExt, Verdict};
use rollout::Rollout;
use serde_json::Value;
use versions::Version;

use crate::json::{is_same, is_unset, list, text};
use crate::{Feature, KubernetesVersion, Origins, locate};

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
        locate::of_change(self.origins, self.crd, path)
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
    /// Tells a rule from the others of its field.
    fingerprint: Option<String>,
    rollout: Option<Rollout>,
}

impl<'a> Finding<'a> {
    fn new(code: Code, risk: Risk, message: impl Into<String>) -> Self {
        Self {
            code,
            risk,
            message: message.into(),
            version: String::new(),
            field: String::new(),
            old: None,
            new: None,
            is_within_new: false,
            fingerprint: None,
            rollout: None,
        }
    }

    /// For what has one path in both CRDs.
    fn at(self, path: &[Step<'a>]) -> Self {
        Self { old: Some(path.to_vec()), new: Some(path.to_vec()), ..self }
    }

    fn of_version(self, old: Option<Version<'a>>, new: Option<Version<'a>>, key: &'a str) -> Self {
        let name = old.or(new).map_or("", Version::name);
        let [old, new] = [old, new].map(|version| Some(version?.path(&[Step::Key(key)])));
        Self { version: name.to_owned(), field: name.to_owned(), old, new, ..self }
    }

    fn in_steps(self, rollout: Rollout) -> Self {
        Self { rollout: Some(rollout), ..self }
    }

    /// What an `allow` may have after its code, the narrowest first.
    fn places(&self, kind: &str) -> Vec<String> {
        let wide = match self.field.as_str() {
            "" => vec![kind.to_owned(), format!("{kind}/"), String::new()],
            field => vec![format!("{kind}/{field}"), field.to_owned()],
        };
        let of_one_rule = self
            .fingerprint
            .iter()
            .flat_map(|rule| wide.iter().map(move |place| format!("{place}@{rule}")));
        of_one_rule.chain(wide.clone()).collect()
    }
}

/// The keys of either map, in order.
fn keys<'a>(old: &'a Value, new: &'a Value) -> BTreeSet<&'a str> {
    [old, new]
        .into_iter()
        .filter_map(Value::as_object)
        .flat_map(|map| map.keys().map(String::as_str))
        .collect()
}

pub fn compare(old: &[Side<'_>], new: &[Side<'_>]) -> Changes {
    let mut pairs: BTreeMap<&str, [Option<&Side<'_>>; 2]> = BTreeMap::new();
    old.iter().for_each(|side| _ = pairs.entry(side.name()).or_default()[0].get_or_insert(side));
    new.iter().for_each(|side| _ = pairs.entry(side.name()).or_default()[1].get_or_insert(side));

    let (mut changes, mut used) = (Vec::new(), BTreeSet::new());
    for (name, [was, now]) in pairs {
        let Some(any) = now.or(was) else { continue };
        let (kind, policy) =
            (text(&any.crd["spec"]["names"]["kind"]), now.or(new.first()).unwrap_or(any));
        for finding in crd::changes(was.map(|side| side.crd), now.map(|side| side.crd)) {
            let places = finding.places(kind);
            // An entry may be meant for a run with `--strict`, or for another release of Kubernetes.
            let may_break = finding.risk != Risk::Safe;
            let entries = Vec::from_iter(
                policy
                    .allowed
                    .iter()
                    .filter(|allow| may_break && allow.names(finding.code, &places)),
            );
            let verdict = match finding.risk {
                Risk::Safe => Verdict::Safe,
                Risk::With(feature) if !policy.kubernetes.has(feature) => Verdict::Safe,
                Risk::ForClients if !policy.is_strict => Verdict::Safe,
                _ if entries.is_empty() => Verdict::Breaking,
                _ => Verdict::Allowed,
            };
            used.extend(entries);

            let span =
                |side: Option<&Side<'_>>, path: &Option<Vec<Step<'_>>>| side?.span(path.as_ref()?);
            let spans = [
                span(if finding.is_within_new { now } else { was }, &finding.old),
                span(now, &finding.new),
            ];
            changes.push(Change::new(finding, verdict, (name, kind), spans));
        }
    }

    let entries =
        new.iter().flat_map(|side| side.allowed).filter(|allow| allow.code().is_of_diff());
    Changes::new(
        changes,
        BTreeSet::from_iter(entries).difference(&used).map(|allow| unused(allow)).collect(),
    )
}

/// An accepted break that is gone would let a later one pass unseen.
fn unused(entry: &Allow) -> Diagnostic {
    Diagnostic::new(Code::UnusedAllow, format!("`{entry}` is allowed, but there is no such break"))
        .with_help("remove the entry, so that it does not hide a later break")
}
