//! What the server does to an object before it validates it: it prunes, drops nulls and fills in defaults.

use serde_json::{Map, Value};

use super::metadata;
use super::node::{Node, OtherFields};
use super::refusal::{Place, Refusal, unknown_field};
use crate::schema::OBJECT_FIELDS;

/// Removes each field that the schema lacks, and refuses it.
pub(crate) fn prune(
    value: &mut Value,
    node: Option<&Node>,
    at: &Place<'_>,
    refusals: &mut Vec<Refusal>,
) {
    prune_within(value, node, false, at, refusals);
}

/// The items of a list that preserves unknown fields preserve them too.
fn prune_within(
    value: &mut Value,
    node: Option<&Node>,
    is_preserved: bool,
    at: &Place<'_>,
    refusals: &mut Vec<Refusal>,
) {
    let is_preserved = is_preserved || node.is_some_and(|node| node.preserves_unknown_fields);
    match value {
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                prune_within(
                    item,
                    node.and_then(Node::items),
                    is_preserved,
                    &at.index(index),
                    refusals,
                );
            }
        }
        Value::Object(entries) => entries.retain(|name, field| {
            if node.is_some_and(|node| node.is_resource) && OBJECT_FIELDS.contains(&name.as_str()) {
                return true;
            }
            let schema = node.and_then(|node| node.field(name));
            let is_open =
                node.is_some_and(|node| !matches!(node.other_fields, OtherFields::Unstated));
            if schema.is_some() || is_open {
                prune(field, schema, &at.key(name), refusals);
            } else if !is_preserved {
                let known = node.into_iter().flat_map(Node::property_names);
                refusals.push(unknown_field(&at.key(name), name, known));
                return false;
            }
            true
        }),
        _ => {}
    }
}

/// What becomes of the nulls that are neither allowed nor replaced by a default.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Nulls {
    Dropped,
    /// As by server-side apply.
    Kept,
}

/// Deals with those nulls, and reads each whole object's metadata.
pub(super) fn tidy(
    value: &mut Value,
    node: &Node,
    nulls: Nulls,
    at: &Place<'_>,
    refusals: &mut Vec<Refusal>,
) {
    match (value, node.items()) {
        (Value::Array(items), Some(schema)) => {
            for (index, item) in items.iter_mut().enumerate() {
                tidy(item, schema, nulls, &at.index(index), refusals);
            }
        }
        (Value::Object(entries), _) => {
            entries.retain(|name, field| {
                let Some(schema) = node.field(name) else { return true };
                tidy(field, schema, nulls, &at.key(name), refusals);
                !field.is_null()
                    || schema.is_nullable
                    || schema.default.is_some()
                    || nulls == Nulls::Kept
            });
            if let Some(metadata) = entries.get_mut("metadata").filter(|_| node.is_resource) {
                metadata::read(metadata, &at.key("metadata"), refusals);
            }
        }
        _ => {}
    }
}

/// Parents come first, so a default gets the defaults of its own fields.
pub(crate) fn fill_defaults(value: &mut Value, node: &Node) {
    match (value, node.items()) {
        _ if !node.has_defaults => {}
        (Value::Array(items), Some(schema)) => {
            items.iter_mut().for_each(|item| fill_part(item, schema))
        }
        (Value::Object(entries), _) => {
            add_absent(entries, node);
            for (name, field) in entries {
                if let Some(schema) = node.field(name) {
                    fill_part(field, schema);
                }
            }
        }
        _ => {}
    }
}

fn add_absent(entries: &mut Map<String, Value>, node: &Node) {
    for (name, property) in &node.properties {
        if let Some(default) = &property.default
            && !entries.contains_key(name)
        {
            entries.insert(name.clone(), default.clone());
        }
    }
}

fn fill_part(value: &mut Value, node: &Node) {
    if let Some(default) = node.default.as_ref().filter(|_| value.is_null() && !node.is_nullable) {
        value.clone_from(default);
    }
    fill_defaults(value, node);
}
