//! `exact-types`: what a Rust type demands or Kubernetes expects, and the usual schemas leave out.

use crdgen_check::schema::Keyword;

use super::node::Node;
use crate::model::Integer;

/// The fields of Kubernetes' own `Condition`.
const CONDITION: [&str; 5] = ["lastTransitionTime", "message", "reason", "status", "type"];

/// The server refuses every value under the greatest `int64`, so wider integers get no upper bound.
pub(super) fn bound_integer(node: &mut Node, integer: Integer) {
    let (least, greatest) = integer.bounds();
    // Newer servers enforce these two formats, and warn of all others.
    node.set("format", if i32::try_from(greatest).is_ok() { "int32" } else { "int64" });
    if let Ok(least) = i32::try_from(least) {
        node.keywords.entry("minimum").or_insert(least.into());
    }
    if let Ok(greatest) = u32::try_from(greatest) {
        node.set("maximum", greatest);
    }
}

/// Makes each list of conditions a map list, unless a marker has chosen its type.
pub(super) fn key_conditions(node: &mut Node) {
    for (name, list) in &mut node.properties {
        let is_condition = |item: &Node| {
            let fields: &[&str] =
                if name == "conditions" { &["status", "type"] } else { &CONDITION };
            fields.iter().all(|field| item.properties.contains_key(*field))
                && item.required.contains("type")
                && item.properties["type"].json_type() == Some("string")
                && !item.is("nullable")
        };
        if list.items.as_deref().is_some_and(is_condition) && !list.has(Keyword::ListType.name()) {
            list.set(Keyword::ListType.name(), "map");
            list.set(Keyword::ListMapKeys.name(), vec!["type"]);
        }
    }
    node.parts_mut().for_each(key_conditions);
}
