//! `metadata`, which the server holds to Kubernetes' `ObjectMeta` whatever the schema says.

use crdgen_base::names::{self, LABEL_HELP, name_from_prefix};
use serde_json::Value;

use super::node::Node;
use super::refusal::{Place, Refusal, quoted, unknown_field};
use crate::format::time::DateTime;
use crate::json::{list, text};
use crate::schema::Keyword;

pub(super) const ANNOTATION_BYTES: usize = 256 << 10;

/// The Go type of a field.
#[derive(Clone, Copy)]
pub(crate) enum Shape {
    Text,
    Integer,
    Flag,
    Time,
    Any,
    List(&'static Shape),
    TextMap,
    Struct(&'static [(&'static str, Shape)]),
}

const OWNER_REFERENCE: Shape = Shape::Struct(&[
    ("apiVersion", Shape::Text),
    ("blockOwnerDeletion", Shape::Flag),
    ("controller", Shape::Flag),
    ("kind", Shape::Text),
    ("name", Shape::Text),
    ("uid", Shape::Text),
]);

const MANAGED_FIELDS: Shape = Shape::Struct(&[
    ("apiVersion", Shape::Text),
    ("fieldsType", Shape::Text),
    ("fieldsV1", Shape::Any),
    ("manager", Shape::Text),
    ("operation", Shape::Text),
    ("subresource", Shape::Text),
    ("time", Shape::Time),
]);

pub(crate) const OBJECT_META: Shape = Shape::Struct(&[
    ("annotations", Shape::TextMap),
    ("creationTimestamp", Shape::Time),
    ("deletionGracePeriodSeconds", Shape::Integer),
    ("deletionTimestamp", Shape::Time),
    ("finalizers", Shape::List(&Shape::Text)),
    ("generateName", Shape::Text),
    ("generation", Shape::Integer),
    ("labels", Shape::TextMap),
    ("managedFields", Shape::List(&MANAGED_FIELDS)),
    ("name", Shape::Text),
    ("namespace", Shape::Text),
    ("ownerReferences", Shape::List(&OWNER_REFERENCE)),
    ("resourceVersion", Shape::Text),
    ("selfLink", Shape::Text),
    ("uid", Shape::Text),
]);

/// Leaves the metadata as it is after a pass through Go's struct.
pub(super) fn read(metadata: &mut Value, at: &Place<'_>, refusals: &mut Vec<Refusal>) {
    read_as(metadata, OBJECT_META, at, refusals);
}

fn read_as(value: &mut Value, shape: Shape, at: &Place<'_>, refusals: &mut Vec<Refusal>) {
    let wanted = match (shape, &mut *value) {
        (Shape::Text, Value::Null) => return *value = "".into(),
        (Shape::Struct(_), Value::Null) => return *value = Value::Object(serde_json::Map::new()),
        (Shape::Any, _)
        | (_, Value::Null)
        | (Shape::Text, Value::String(_))
        | (Shape::Flag, Value::Bool(_)) => return,
        (Shape::Integer, Value::Number(number))
            if number.as_f64().is_some_and(|number| number.fract() == 0.0) =>
        {
            return;
        }
        (Shape::Time, Value::String(time)) if DateTime::parse(time).is_some() => return,
        (Shape::List(shape), Value::Array(items)) => {
            let items = items.iter_mut().enumerate();
            return items
                .for_each(|(index, item)| read_as(item, *shape, &at.index(index), refusals));
        }
        (Shape::TextMap, Value::Object(entries)) => {
            return entries
                .iter_mut()
                .for_each(|(key, value)| read_as(value, Shape::Text, &at.key(key), refusals));
        }
        (Shape::Struct(fields), Value::Object(entries)) => {
            return entries.retain(|name, value| {
                let Some((_, shape)) = fields.iter().find(|(known, _)| known == name) else {
                    refusals.push(unknown_field(
                        &at.key(name),
                        name,
                        fields.iter().map(|(name, _)| *name),
                    ));
                    return false;
                };
                read_as(value, *shape, &at.key(name), refusals);
                !is_omitted(name, value)
            });
        }
        (Shape::Text, _) => "a string",
        (Shape::Integer, _) => "an integer",
        (Shape::Flag, _) => "a boolean",
        (Shape::Time, _) => "a time such as `2030-01-31T12:00:00Z`",
        (Shape::List(_), _) => "a list",
        (Shape::TextMap | Shape::Struct(_), _) => "an object",
    };
    let help = if wanted == "a string" {
        "put it in quotes".to_owned()
    } else {
        format!("write {wanted}")
    };
    refusals.push(
        Refusal::new(at, format!("must be {wanted}, and is {}", quoted(value)), help)
            .by(Keyword::Type),
    );
}

/// Go writes no empty field.
fn is_omitted(name: &str, value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(entries) => entries.is_empty() && name != "fieldsV1",
        _ => name == "generation" && *value == 0,
    }
}

/// What an object's name must be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Naming {
    Subdomain,
    /// For one that is embedded, or stored already.
    PathSegment,
}

pub(super) fn check(metadata: &Value, naming: Naming, at: &Place<'_>, refusals: &mut Vec<Refusal>) {
    let mut require = |holds: bool, at: Place<'_>, cause: &str, help: &str| {
        if !holds {
            refusals.push(Refusal::new(&at, cause, help));
        }
    };
    for key in ["name", "generateName"] {
        let Some(name) = metadata[key].as_str() else { continue };
        if naming == Naming::Subdomain {
            let whole = if key == "name" { name.into() } else { name_from_prefix(name) };
            let help = "use at most 253 lower-case letters, digits and inner `-` or `.`";
            require(names::is_subdomain(&whole), at.key(key), "is no DNS subdomain", help);
        } else {
            let is_segment =
                !name.contains(['/', '%']) && (key != "name" || !matches!(name, "." | ".."));
            require(
                is_segment,
                at.key(key),
                "cannot stand in a URL's path",
                "leave out `/` and `%`",
            );
        }
    }
    let is_namespace = metadata["namespace"].as_str().is_none_or(names::is_dns_label);
    let help = "use at most 63 lower-case letters, digits and inner `-`";
    require(is_namespace, at.key("namespace"), "is no DNS label", help);
    let is_counted = metadata["generation"].as_i64().is_none_or(|generation| generation >= 0);
    require(is_counted, at.key("generation"), "is negative", "remove it");

    let labels = at.key("labels");
    for (key, value) in metadata["labels"].as_object().into_iter().flatten() {
        require(
            names::is_qualified_name(key),
            labels.key(key),
            "is no valid key of a label",
            LABEL_HELP,
        );
        require(
            names::is_label_value(text(value)),
            labels.key(key),
            "is no valid value of a label",
            LABEL_HELP,
        );
    }
    let (annotations, mut bytes) = (at.key("annotations"), 0);
    for (key, value) in metadata["annotations"].as_object().into_iter().flatten() {
        let is_key = names::is_qualified_name(&key.to_lowercase());
        require(is_key, annotations.key(key), "is no valid key of an annotation", LABEL_HELP);
        bytes += key.len() + text(value).len();
    }
    require(
        bytes <= ANNOTATION_BYTES,
        annotations,
        "is larger than 256 KiB",
        "move the data to a ConfigMap",
    );

    let (finalizers, listed) = (at.key("finalizers"), list(&metadata["finalizers"]));
    for (index, name) in listed.iter().enumerate() {
        require(
            names::is_qualified_name(text(name)),
            finalizers.index(index),
            "is no valid finalizer",
            LABEL_HELP,
        );
    }
    let has_both =
        ["orphan", "foregroundDeletion"].iter().all(|name| listed.contains(&(*name).into()));
    require(!has_both, finalizers, "has both `orphan` and `foregroundDeletion`", "remove one");

    let (owners, listed) = (at.key("ownerReferences"), list(&metadata["ownerReferences"]));
    for (index, owner) in listed.iter().enumerate() {
        let at = owners.index(index);
        let version =
            split_api_version(text(&owner["apiVersion"])).map_or("", |(_, version)| version);
        require(
            !version.is_empty(),
            at.key("apiVersion"),
            "names no version",
            "write it as `apps/v1`",
        );
        for key in ["kind", "name", "uid"] {
            require(!owner[key].is_null(), at.key(key), "is required", "add it");
        }
        let is_event = owner["apiVersion"] == "v1" && owner["kind"] == "Event";
        require(!is_event, at, "is an Event, which can own nothing", "remove it");
    }
    let controllers = listed.iter().filter(|owner| owner["controller"] == true).count();
    require(
        controllers < 2,
        owners,
        "has more than one controller",
        "set `controller: true` on one alone",
    );
}

/// The group and the version.
pub fn split_api_version(api_version: &str) -> Option<(&str, &str)> {
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    (!version.contains('/')).then_some((group, version))
}

/// Checks each whole object that is embedded in `value`.
pub(crate) fn check_embedded(
    value: &Value,
    node: &Node,
    at: &Place<'_>,
    refusals: &mut Vec<Refusal>,
) {
    super::each_part(value, node, at, &mut |part, node, at| {
        if node.is_resource && part.is_object() {
            check_resource(part, at, refusals);
        }
    });
}

pub(crate) fn check_resource(object: &Value, at: &Place<'_>, refusals: &mut Vec<Refusal>) {
    let is_version = |text: &str| !text.is_empty() && split_api_version(text).is_some();
    let is_kind = |text: &str| names::is_label(&text.to_lowercase());
    type Test<'t> = &'t dyn Fn(&str) -> bool;
    let fields: [(&str, Test<'_>, &str); 2] =
        [("apiVersion", &is_version, "apps/v1"), ("kind", &is_kind, "Deployment")];
    for (key, is_valid, example) in fields {
        let cause = match object.get(key) {
            Some(Value::String(text)) if is_valid(text) => continue,
            Some(other) => format!("cannot be {}", quoted(other)),
            None => "is required in an embedded object".to_owned(),
        };
        refusals.push(Refusal::new(&at.key(key), cause, format!("give one such as `{example}`")));
    }
    let at = at.key("metadata");
    check(&object["metadata"], Naming::PathSegment, &at, refusals);

    // Those of the whole object are replaced before they are checked.
    let managed = at.key("managedFields");
    for (index, entry) in list(&object["metadata"]["managedFields"]).iter().enumerate() {
        let allowed: [(&str, &[&str]); 2] =
            [("operation", &["Apply", "Update"]), ("fieldsType", &["FieldsV1", ""])];
        for (key, values) in
            allowed.into_iter().filter(|(key, all)| !all.contains(&text(&entry[key])))
        {
            let (cause, help) =
                (format!("cannot be {}", quoted(&entry[key])), format!("write `{}`", values[0]));
            refusals.push(Refusal::new(&managed.index(index).key(key), cause, help));
        }
    }
}
