//! Changes in a CRD's versions outside their schemas: which are served and stored, and their endpoints.

use crdgen_base::Step;
use crdgen_base::Step::{Index, Key};
use crdgen_base::diagnostic::Code;
use serde_json::Value;

use super::Risk::{Breaking, Safe};
use super::keywords::quoted;
use super::rollout::Rollout;
use super::{Finding, is_same, is_unset, keys, list, schema, text};
use crate::schema::{JsonType, Keyword, StructuralSchema};

/// An entry of `versions`, and its index.
#[derive(Clone, Copy)]
pub(super) struct Version<'a> {
    pub index: usize,
    pub entry: &'a Value,
}

impl<'a> Version<'a> {
    pub fn all(crd: &'a Value) -> impl Iterator<Item = Self> + Clone {
        list(&crd["spec"]["versions"])
            .iter()
            .enumerate()
            .map(|(index, entry)| Self { index, entry })
    }

    pub fn storage_of(crd: &'a Value) -> Option<Self> {
        Self::all(crd).find(|version| version.is_storage())
    }

    /// The version of this name in another release.
    pub fn namesake(self, crd: &'a Value) -> Option<Self> {
        Self::all(crd).find(|version| version.name() == self.name())
    }

    pub fn name(self) -> &'a str {
        text(&self.entry["name"])
    }

    pub fn is_served(self) -> bool {
        self.entry["served"] == true
    }

    pub fn is_storage(self) -> bool {
        self.entry["storage"] == true
    }

    pub fn is_used(self) -> bool {
        self.is_served() || self.is_storage()
    }

    /// Whether a cluster that has `crd` is known to hold objects in this version.
    pub fn is_stored_under(self, crd: &'a Value) -> bool {
        self.namesake(crd).is_some_and(Self::is_storage)
            || list(&crd["status"]["storedVersions"]).contains(&self.entry["name"])
    }

    pub fn path(self, rest: &[Step<'a>]) -> Vec<Step<'a>> {
        [&[Key("spec"), Key("versions"), Index(self.index)], rest].concat()
    }
}

pub(super) fn changes<'a>(old: &'a Value, new: &'a Value) -> Vec<Finding<'a>> {
    let mut found = Vec::new();
    for was in Version::all(old) {
        let Some(now) = was.namesake(new) else {
            found.push(removal(was, old).of_version(Some(was), None, "name"));
            continue;
        };
        for key in keys(was.entry, now.entry) {
            let changes = entry_changes(key, was, now);
            found.extend(
                changes.into_iter().map(|change| change.of_version(Some(was), Some(now), key)),
            );
        }
        found.extend(schema::changes(was, now, schema::Subject::All));
    }
    for now in Version::all(new).filter(|now| now.namesake(old).is_none()) {
        let addition = Finding::new(Code::OtherChange, Safe, "the version is new");
        found.push(addition.of_version(None, Some(now), "name"));
        let has_status = |version: Version<'_>| version.entry["subresources"]["status"].is_object();
        if Version::storage_of(old).is_some_and(has_status) && !has_status(now) {
            let message =
                "the version has no `/status`, so a write of the whole object replaces its status";
            found.push(Finding::new(Code::ChangedEndpoint, Breaking, message).of_version(
                None,
                Some(now),
                "name",
            ));
        }
    }
    if let (Some(was), Some(now)) = (Version::storage_of(old), Version::storage_of(new))
        && was.name() != now.name()
    {
        let message =
            format!("objects are now stored in this version, and no longer in {}", was.name());
        let change = Finding::new(Code::OtherChange, Safe, message).in_steps(Rollout::MoveStorage);
        found.push(change.of_version(now.namesake(old), Some(now), "storage"));
    }
    found
}

fn removal<'a>(version: Version<'a>, old: &'a Value) -> Finding<'a> {
    let removed = |risk, state| {
        Finding::new(Code::RemovedVersion, risk, format!("the version was removed, and {state}"))
    };
    let change = if version.is_stored_under(old) {
        removed(Breaking, "objects are stored in it")
    } else if version.is_served() {
        removed(Breaking, "it was served")
    } else if old["status"]["storedVersions"].as_array().is_some_and(|stored| !stored.is_empty()) {
        // Only a CRD that was read from a cluster can tell.
        return removed(Safe, "this cluster stores no object in it");
    } else {
        removed(
            Safe,
            "it was not served; a cluster that ever stored it must migrate its objects first",
        )
    };
    change.in_steps(Rollout::RemoveVersion)
}

/// What a change to one key of a version means.
fn entry_changes<'a>(key: &str, old: Version<'_>, new: Version<'_>) -> Vec<Finding<'a>> {
    let (was, now) = (&old.entry[key], &new.entry[key]);
    if is_same(was, now) || (is_unset(was) && is_unset(now)) {
        return Vec::new();
    }
    let harmless = |message| Finding::new(Code::OtherChange, Safe, message);
    let change = match key {
        "schema" | "storage" => return Vec::new(),
        "additionalPrinterColumns" => return column_changes(list(was), list(now)),
        "subresources" => {
            let changed = keys(was, now).into_iter().filter(|name| was[name] != now[name]);
            return changed
                .map(|name| subresource_change(name, old, &was[name], &now[name]))
                .collect();
        }
        "served" if *was == true => {
            Finding::new(Code::RemovedVersion, Breaking, "the version is no longer served")
                .in_steps(Rollout::RemoveVersion)
        }
        "served" => harmless("the version is now served"),
        "deprecated" if *now == true => harmless("the version is deprecated"),
        "deprecated" => harmless("the version is no longer deprecated"),
        "deprecationWarning" => harmless("the warning that its users get changed"),
        "selectableFields" => match list(was).iter().find(|field| !list(now).contains(field)) {
            Some(lost) => {
                let message = format!("{} can no longer be selected on", quoted(&lost["jsonPath"]));
                Finding::new(Code::ChangedEndpoint, Breaking, message)
            }
            None => Finding::new(Code::ChangedEndpoint, Safe, "more fields can be selected on"),
        },
        _ => Finding::new(Code::OtherChange, Breaking, format!("`{key}` of the version changed")),
    };
    vec![change]
}

fn column_changes<'a>(old: &[Value], new: &[Value]) -> Vec<Finding<'a>> {
    let is_in = |columns: &[Value], column: &Value| {
        columns.iter().any(|other| other["name"] == column["name"])
    };
    let about = |column: &Value, what| {
        format!("`kubectl get` {what} the column {}", quoted(&column["name"]))
    };

    let changed = new.iter().filter(|column| !old.contains(column));
    let changed = changed
        .map(|column| about(column, if is_in(old, column) { "has changed" } else { "now shows" }));
    let gone = old
        .iter()
        .filter(|column| !is_in(new, column))
        .map(|column| about(column, "no longer shows"));
    let mut messages = Vec::from_iter(changed.chain(gone));
    if messages.is_empty() {
        messages.push("`kubectl get` shows its columns in another order".to_owned());
    }
    messages.into_iter().map(|message| Finding::new(Code::OtherChange, Safe, message)).collect()
}

/// Whether a version takes a value at the path of `/scale` that this subresource refuses.
fn takes_unscalable(version: Version<'_>, scale: &Value) -> bool {
    let names = text(&scale["specReplicasPath"]).trim_start_matches('.').split('.');
    let replicas =
        names.fold(StructuralSchema::of_version(version.entry), |at, name| at.field(name));
    let choices = replicas.enum_values();
    let is_never_negative = replicas.number(Keyword::Minimum).is_some_and(|least| least >= 0.0)
        || (!choices.is_empty() && choices.iter().all(Value::is_u64));
    let is_count = replicas.is(JsonType::Integer) && is_never_negative && !replicas.is_nullable();
    replicas.exists() && !is_count
}

fn subresource_change<'a>(name: &str, old: Version<'_>, was: &Value, now: &Value) -> Finding<'a> {
    let only_gains_selector = || {
        keys(was, now)
            .into_iter()
            .all(|key| was[key] == now[key] || (key == "labelSelectorPath" && is_unset(&was[key])))
    };
    let (risk, what) = match (was, now) {
        (Value::Null, _) if name == "status" => {
            (Breaking, "is new, so a write of the whole object no longer sets its status")
        }
        (Value::Null, _) if takes_unscalable(old, now) => (
            Breaking,
            "is new, so the server refuses an object whose replicas are negative, null or no integer",
        ),
        (Value::Null, _) => (Safe, "is new"),
        (_, Value::Null) => (Breaking, "was removed"),
        _ if only_gains_selector() => (Safe, "now gives the label selector that autoscalers need"),
        _ => (Breaking, "changed"),
    };
    Finding::new(Code::ChangedEndpoint, risk, format!("`/{name}` {what}"))
}
