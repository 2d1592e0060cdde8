//! How a rule sees a part of the object: its schema decides its type.

use base64::Engine;
use base64::engine::GeneralPurpose;
use serde_json::Value;

use super::collections::{List, Map};
use super::library::Timestamp;
use super::value::{Outcome, Text, Val, error};
use crate::format::{self, time};
use crate::object::Node;
use crate::releases::Feature;
use crate::schema::JsonType;

const URL_BASE64: GeneralPurpose = GeneralPurpose::new(&base64::alphabet::URL_SAFE, format::AS_GO);

/// With no schema, a value has the type that JSON gives it.
pub(super) fn read<'a>(value: &'a Value, schema: Option<&'a Node>) -> Outcome<'a> {
    let Some(node) = schema else { return Ok(as_json(value)) };
    let typed = match (value, node.json_type) {
        (Value::Null, _) => node.is_nullable.then_some(Val::Null),
        (Value::String(_), _) if node.is_int_or_string => Some(as_json(value)),
        _ if node.is_int_or_string => value.as_i64().map(Val::Int),
        (Value::Bool(flag), Some(JsonType::Boolean)) => Some(Val::Bool(*flag)),
        (_, Some(JsonType::Integer)) => value.as_i64().map(Val::Int),
        (_, Some(JsonType::Number)) => value.as_f64().map(Val::Double),
        (Value::String(text), Some(JsonType::String)) => return string(text, node),
        (Value::Array(items), Some(JsonType::Array)) => {
            Some(Val::List(List::stored(items, schema)))
        }
        (Value::Object(entries), Some(JsonType::Object)) => {
            Some(Val::Map(Map::Stored { entries, schema }))
        }
        (_, None) => Some(Val::Untyped(value)),
        _ => None,
    };
    typed.ok_or_else(|| error(format!("`{:.40}` is not of its schema's type", value.to_string())))
}

fn as_json(value: &Value) -> Val<'_> {
    match value {
        Value::Null => Val::Null,
        Value::Bool(flag) => Val::Bool(*flag),
        Value::Number(number) => match number.as_i64() {
            Some(whole) => Val::Int(whole),
            None => Val::Double(number.as_f64().unwrap_or_default()),
        },
        Value::String(text) => Val::String(Text::Stored(text)),
        Value::Array(items) => Val::List(List::stored(items, None)),
        Value::Object(entries) => Val::Map(Map::Stored { entries, schema: None }),
    }
}

fn string<'a>(text: &'a str, schema: &Node) -> Outcome<'a> {
    let typed = match schema.format.as_str() {
        "duration" => time::loose_duration(text).map(Val::Duration),
        "date" => time::DateTime::parse(&format!("{text}T00:00:00Z")).map(timestamp),
        // The format refuses an empty string, but a stored one is forgiven, and rules read it as Unix's epoch.
        "date-time" if text.is_empty() => {
            time::DateTime::parse("1970-01-01T00:00:00Z").map(timestamp)
        }
        "date-time" => time::DateTime::parse(text).map(timestamp),
        "byte" => {
            let is_standard = schema.version.has(Feature::StandardBase64);
            let alphabet = if is_standard { &format::BASE64 } else { &URL_BASE64 };
            alphabet.decode(text).ok().map(|bytes| Val::Bytes(bytes.into()))
        }
        _ => Some(Val::String(Text::Stored(text))),
    };
    typed.ok_or_else(|| error(format!("rules cannot read `{text:.40}` as {}", schema.format)))
}

fn timestamp(time: time::DateTime) -> Val<'static> {
    Val::Timestamp(Timestamp::of(time))
}
