//! Reads a marker's value by the schema that it is for, not by its spelling.

use crdgen_markers::Literal;
use serde_json::Value;

use super::node::{EMBEDDED, Node, PRESERVE};

/// The value, or what is wrong with it.
pub(super) fn read(literal: &Literal, node: &Node) -> Result<Value, String> {
    let mismatch = |wanted: &str| format!("expected {wanted}, found `{}`", literal.to_json());
    match (node.json_type(), literal) {
        (Some("string"), _) => literal.text().map(Value::from).ok_or_else(|| mismatch("a string")),
        (Some("boolean"), _) => {
            literal.boolean().map(Value::from).ok_or_else(|| mismatch("`true` or `false`"))
        }
        (Some("number"), _) => {
            literal.number().map(Value::from).ok_or_else(|| mismatch("a number"))
        }
        (Some("integer"), _) => {
            literal.number().map(Value::from).filter(is_whole).ok_or_else(|| mismatch("an integer"))
        }
        (Some("array"), _) => {
            let item = |item| {
                node.items
                    .as_ref()
                    .map_or_else(|| Ok(Literal::to_json(item)), |items| read(item, items))
            };
            literal.items().iter().map(item).collect()
        }
        (Some("object"), Literal::Map(entries)) => {
            let entry = |(key, value): &(String, Literal)| match node
                .properties
                .get(key)
                .map(|property| &**property)
                .or(node.values.as_deref())
            {
                Some(field) => Ok((
                    key.clone(),
                    read(value, field).map_err(|cause| format!("in `{key}`, {cause}"))?,
                )),
                None if node.is(PRESERVE) || node.is(EMBEDDED) => {
                    Ok((key.clone(), value.to_json()))
                }
                None => Err(no_such_field(key, node)),
            };
            entries.iter().map(entry).collect()
        }
        (Some("object"), _) => Err(mismatch("`{key: value}`")),
        _ => Ok(literal.to_json()),
    }
}

/// The literal that spells a JSON value, so that it can be checked in the same way.
pub(super) fn from_json(value: &Value) -> Literal {
    match value {
        Value::String(text) => Literal::Quoted(text.clone()),
        Value::Array(items) => Literal::List(items.iter().map(from_json).collect()),
        Value::Object(entries) => Literal::Map(
            entries.iter().map(|(key, value)| (key.clone(), from_json(value))).collect(),
        ),
        scalar => Literal::Bare(scalar.to_string()),
    }
}

pub(super) fn is_whole(number: &Value) -> bool {
    number.as_f64().is_some_and(|number| number.fract() == 0.0)
}

pub(super) fn no_such_field(name: &str, node: &Node) -> String {
    let flat = name.replace('_', "");
    let meant = crdgen_markers::closest(&flat, node.properties.keys().map(String::as_str));
    let hint = meant.map(|meant| format!(" (did you mean `{meant}`?)")).unwrap_or_default();
    format!("there is no field `{name}` in JSON{hint}")
}
