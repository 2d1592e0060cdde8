//! schemars 0.8's `SchemaObject` and its parts.
//!
//! In JSON the parts are flattened into one object, so they are all views of one map here.

use std::rc::Rc;

use super::value::{Map, Val};
use super::{Eval, stuck};

/// Each part's field in `SchemaObject`, its type, and the keywords that it holds.
const PARTS: &[(&str, &str, &[&str])] = &[
    ("metadata", "Metadata", &["title", "description", "default", "examples", "deprecated"]),
    ("subschemas", "SubschemaValidation", &["allOf", "anyOf", "oneOf", "not"]),
    (
        "number",
        "NumberValidation",
        &["multipleOf", "maximum", "exclusiveMaximum", "minimum", "exclusiveMinimum"],
    ),
    ("string", "StringValidation", &["maxLength", "minLength", "pattern"]),
    (
        "array",
        "ArrayValidation",
        &["items", "additionalItems", "maxItems", "minItems", "uniqueItems"],
    ),
    (
        "object",
        "ObjectValidation",
        &[
            "maxProperties",
            "minProperties",
            "required",
            "properties",
            "patternProperties",
            "additionalProperties",
        ],
    ),
];

pub(super) fn is_part(type_name: &str) -> bool {
    matches!(type_name, "SchemaObject" | "Schema")
        || PARTS.iter().any(|(_, own, _)| *own == type_name)
}

pub(super) fn is_group(field: &str) -> bool {
    PARTS.iter().any(|(own, ..)| *own == field)
}

pub(super) fn camel_case(name: &str) -> String {
    serde_derive_internals::attr::RenameRule::CamelCase.apply_to_field(name)
}

fn keyword(field: &str) -> String {
    match field {
        "instance_type" => "type".into(),
        "enum_values" => "enum".into(),
        "const_value" => "const".into(),
        "reference" => "$ref".into(),
        _ => camel_case(field),
    }
}

pub(super) fn field(map: &Map, name: &str) -> Val {
    let or_new = |empty| map.borrow_mut().entry(keyword(name)).or_insert(empty).clone();
    match name {
        "extensions" => Val::Map(Rc::clone(map)),
        "properties" | "pattern_properties" => or_new(Val::map([])),
        "required" | "examples" => or_new(Val::list(Vec::new())),
        _ if is_group(name) => Val::some(Val::Map(Rc::clone(map))),
        _ => Val::maybe(map.borrow().get(&keyword(name)).cloned()),
    }
}

/// A value without its `Some`, and with what is being converted to a map or a list made one.
fn unwrapped(name: &str, value: Val) -> Eval<Option<Val>> {
    let holds_entries = matches!(name, "extensions" | "properties" | "pattern_properties");
    match value {
        Val::Option(None) | Val::Default => Ok(None),
        Val::Option(Some(inner)) | Val::Into(inner) => unwrapped(name, *inner),
        Val::List(_) | Val::Collected(_) if holds_entries => {
            let entry = |pair| match pair {
                Val::Tuple(pair) if pair.len() == 2 => Ok((pair[0].string()?, pair[1].clone())),
                _ => stuck("expected a key and a value"),
            };
            Ok(Some(Val::map(value.items()?.into_iter().map(entry).collect::<Eval<Vec<_>>>()?)))
        }
        Val::Collected(items) => Ok(Some(Val::list(items))),
        other => other.plain().map(Some),
    }
}

pub(super) fn set_field(map: &Map, name: &str, value: Val) -> Eval<()> {
    let value = unwrapped(name, value)?;
    let keywords = PARTS.iter().find(|(own, ..)| *own == name).map(|(.., keywords)| *keywords);
    if keywords.is_none() && name != "extensions" {
        match value {
            Some(value) => map.borrow_mut().insert(keyword(name), value),
            None => map.borrow_mut().remove(&keyword(name)),
        };
        return Ok(());
    }
    let entries = match value {
        Some(Val::Map(part)) => part.borrow().clone(),
        None => Default::default(),
        Some(_) => return stuck(format!("cannot set `{name}` to this")),
    };
    let is_its =
        |key: &str| keywords.map_or(key.starts_with("x-"), |keywords| keywords.contains(&key));
    let mut map = map.borrow_mut();
    map.retain(|key, _| !is_its(key));
    map.extend(entries.into_iter().filter(|(key, _)| keywords.is_none() || is_its(key)));
    Ok(())
}

/// `SchemaObject { ... }`, or a part of one.
pub(super) fn literal(type_name: &str, fields: Vec<(String, Val)>, rest: Option<Val>) -> Eval {
    if !is_part(type_name) {
        return stuck(format!("cannot find the struct `{type_name}`"));
    }
    let map = match unwrapped("", rest.unwrap_or(Val::Default))? {
        Some(Val::Map(map)) => map,
        _ => Map::default(),
    };
    for (name, value) in fields {
        set_field(&map, &name, value)?;
    }
    Ok(Val::Map(map))
}
