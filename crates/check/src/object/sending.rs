//! The three ways of sending an object, which give different verdicts on a few.

use std::collections::HashSet;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use serde_json::Value;

use super::admission::{Definition, Request, version_name};
use super::decode::Nulls;
use super::gaps::{Gaps, IsGap};
use super::lists;
use super::metadata::ANNOTATION_BYTES;
use super::node::Node;
use super::refusal::{Place, Refusal};
use super::report::Locate;
use crate::json::list;
use crate::schema::{JsonType, Keyword, ListType};
use crate::size::json_bytes;

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    /// A program's own request, with the object as its body.
    Request,
    /// The verdict is that of `kubectl create`. What only `kubectl apply` refuses is a warning.
    Kubectl,
    /// `kubectl apply --server-side`.
    ServerSide,
}

impl Definition {
    /// As [`admit`](Self::admit), with what the way of sending adds.
    pub fn admit_sent(
        &self,
        object: &mut Value,
        (way, request): (Way, Request<'_>),
        locate: Locate<'_>,
        is_gap: Option<IsGap<'_>>,
    ) -> Vec<Diagnostic> {
        let name = version_name(object);
        let Some(version) = self.version(|entry| entry["name"] == name) else {
            return self.admit(object, request, locate, is_gap);
        };
        let is_create = matches!(request, Request::Create);
        let mut refusals = match way {
            Way::Request => Vec::from_iter(stated_revision(object).filter(|_| is_create)),
            Way::Kubectl => missing_name(object).into_iter().chain(oversize(object)).collect(),
            Way::ServerSide => {
                let mut merge = Merge { refusals: Vec::from_iter(missing_name(object)) };
                merge.metadata(&object["metadata"], is_create);
                merge.object(object, version.schema, version.has_status());
                merge.refusals
            }
        };
        refusals.extend(taken_for_a_list(object).filter(|_| way != Way::Request));
        if let Some(is_gap) = is_gap {
            let gaps = Gaps { object, schema: version.written(), is_gap };
            refusals.retain(|refusal| !gaps.may_cause(refusal));
        }
        let reporter = self.reporter(Some(version.index), locate);
        let mut own = Vec::from_iter(refusals.into_iter().map(|it| reporter.diagnose(it)));
        let as_applied = (way == Way::Kubectl && has_null(object)).then(|| without_nulls(object));

        // A null that is reported already need not fail its type too.
        let nulls =
            if way == Way::ServerSide && own.is_empty() { Nulls::Kept } else { Nulls::Dropped };
        let mut findings = self.admit_with(object, request, nulls, locate, is_gap);
        if let Some(mut object) = as_applied {
            let found = self.admit(&mut object, request, locate, is_gap).into_iter();
            let note = "it drops each `null` first; `--server-side` does not";
            own.extend(found.filter(Diagnostic::is_error).map(|it| it.with_note(note)));
        }
        let errors = findings.iter().filter(|finding| finding.is_error());
        let refused = HashSet::<_>::from_iter(errors.map(|it| it.field().map(str::to_owned)));
        own.retain(|finding| !refused.contains(&finding.field().map(str::to_owned)));
        findings.extend(
            own.into_iter().map(|it| if way == Way::Kubectl { as_warning(it) } else { it }),
        );
        findings
    }
}

fn as_warning(refusal: Diagnostic) -> Diagnostic {
    let message = format!("`kubectl apply` refuses this: {}", refusal.message());
    refusal.with_code(Code::ApplyRefused).with_message(message)
}

fn in_metadata(key: &str, cause: &str, help: &str) -> Refusal {
    Refusal::new(&Place::default().key("metadata").key(key), cause, help)
}

/// kubectl removes it before a create.
fn stated_revision(object: &Value) -> Option<Refusal> {
    let revision: u64 = object["metadata"]["resourceVersion"].as_str()?.parse().ok()?;
    (revision != 0).then(|| in_metadata("resourceVersion", "is set in a create", "remove it"))
}

fn missing_name(object: &Value) -> Option<Refusal> {
    let has = |key| object["metadata"][key].as_str().is_some_and(|name| !name.is_empty());
    let help = "give a `name`, or use `kubectl create`";
    (has("generateName") && !has("name"))
        .then(|| in_metadata("generateName", "is no name to apply to", help))
}

fn taken_for_a_list(object: &Value) -> Option<Refusal> {
    let (cause, help) =
        ("makes kubectl take the object for a list", "rename that field of the API");
    (!object["items"].is_null()).then(|| Refusal::new(&Place::default().key("items"), cause, help))
}

/// The whole object goes in one of its own annotations.
fn oversize(object: &Value) -> Option<Refusal> {
    let annotations = &object["metadata"]["annotations"];
    let (all, earlier_copy) = (json_bytes(annotations), json_bytes(&annotations[LAST_APPLIED]));
    // kubectl adds the namespace, and some punctuation.
    let added = LAST_APPLIED.len() + 100;
    let bytes = json_bytes(object) + all + added - 2 * earlier_copy.min(all);
    let cause = "is too large for the annotation that holds its copy, of 256 KiB";
    (bytes > ANNOTATION_BYTES)
        .then(|| Refusal::new(&Place::default(), cause, "use `--server-side`"))
}

fn has_null(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_null),
        Value::Object(entries) => entries.values().any(|it| it.is_null() || has_null(it)),
        _ => false,
    }
}

fn without_nulls(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(without_nulls).collect(),
        Value::Object(entries) => {
            let kept = entries.iter().filter(|(_, value)| !value.is_null());
            kept.map(|(key, value)| (key.clone(), without_nulls(value))).collect()
        }
        scalar => scalar.clone(),
    }
}

/// What server-side apply refuses, and a create does not.
struct Merge {
    refusals: Vec<Refusal>,
}

impl Merge {
    fn metadata(&mut self, metadata: &Value, is_create: bool) {
        if is_create && metadata["uid"].as_str().is_some_and(|uid| !uid.is_empty()) {
            self.refusals.push(in_metadata("uid", "is that of no stored object", "remove it"));
        }
        if !metadata["managedFields"].is_null() {
            self.refusals.push(in_metadata("managedFields", "is the server's to set", "remove it"));
        }
        for key in ["finalizers", "ownerReferences"] {
            let mut seen = HashSet::new();
            let mut identities = list(&metadata[key]).iter().map(|it| it.get("uid").unwrap_or(it));
            if !identities.all(|identity| seen.insert(identity)) {
                self.refusals.push(in_metadata(key, "has an item twice", "remove one"));
            }
        }
    }

    fn object(&mut self, object: &Value, schema: &Node, has_status: bool) {
        let root = Place::default();
        for (name, value) in object.as_object().into_iter().flatten() {
            let Some(node) = schema.field(name).filter(|_| name != "metadata") else { continue };
            // Such a status is dropped, but only after the merge.
            let is_dropped = has_status && name == "status";
            if is_dropped {
                let only_status = Value::from_iter([(name.clone(), value.clone())]);
                self.refusals.extend(lists::duplicates(&only_status, schema));
            }
            self.part(value, node, &root.key(name), is_dropped);
        }
    }

    fn part(&mut self, value: &Value, node: &Node, at: &Place<'_>, is_dropped: bool) {
        use JsonType::{Array, Boolean, Integer, Number, Object, String};
        let mut refuse = |cause: &str, help: &str, keyword| {
            self.refusals.push(Refusal::new(at, cause, help).by(keyword));
        };
        match (value, node.json_type) {
            (Value::Null, json_type)
                if (json_type.is_some() || node.is_int_or_string)
                    && !is_dropped
                    && !node.is_nullable
                    && node.default.is_none() =>
            {
                refuse(
                    "is null, which server-side apply does not drop",
                    "remove it",
                    Keyword::Type,
                );
            }
            (Value::Array(items), Some(Array)) => {
                let lacks_key = |item: &Value| {
                    let has_default = |key: &str| {
                        node.items()
                            .and_then(|it| it.field(key))
                            .is_some_and(|it| it.default.is_some())
                    };
                    node.map_keys.iter().all(|key| item.get(key).is_none() && !has_default(key))
                };
                let cannot_merge = match node.list_type {
                    ListType::Atomic => false,
                    ListType::Set => {
                        items.iter().any(|it| it.is_null() || it.is_object() || it.is_array())
                    }
                    ListType::Map => items.iter().any(|it| !it.is_object() || lacks_key(it)),
                };
                if cannot_merge {
                    let cause = "has an item that server-side apply cannot tell from the others";
                    return refuse(
                        cause,
                        "give each item its keys; a set can hold only scalars",
                        Keyword::Type,
                    );
                }
                let Some(schema) = node.items() else { return };
                for (index, item) in items.iter().enumerate() {
                    self.part(item, schema, &at.index(index), is_dropped);
                }
            }
            (Value::Object(entries), Some(Object)) => {
                for (name, field) in entries {
                    if let Some(schema) = node.field(name) {
                        self.part(field, schema, &at.key(name), is_dropped);
                    }
                }
            }
            (Value::Null, _)
            | (Value::Bool(_), Some(Boolean))
            | (Value::Number(_), Some(Integer | Number))
            | (Value::String(_), Some(String))
            | (_, None) => {}
            _ => refuse("has the wrong type", "give it the type of its field", Keyword::Type),
        }
    }
}
