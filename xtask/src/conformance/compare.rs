//! Compares CRDs and objects by meaning.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

use super::Crds;

/// Where two sets of CRDs differ. An empty list is as none, and some lists have no order.
///
/// An optional enum's values count wherever they stand. The part `serde` shows why crdgen moves them.
pub fn crds(expected: &Crds, actual: &Crds) -> Vec<String> {
    let names: BTreeSet<&String> = expected.keys().chain(actual.keys()).collect();
    let of = |crds: &Crds, name: &str| crds.get(name).cloned().unwrap_or_default();
    names.into_iter().flat_map(|name| crd(name, of(expected, name), of(actual, name))).collect()
}

pub fn crd(name: &str, mut expected: Value, mut actual: Value) -> Vec<String> {
    tidy(&mut expected, "");
    tidy(&mut actual, "");
    values(name, &expected, &actual)
}

fn tidy(value: &mut Value, key: &str) {
    match value {
        Value::Object(entries) => {
            if key != "properties" && entries.get("nullable") == Some(&true.into()) {
                gather_enum(entries);
            }
            for (name, inner) in entries.iter_mut() {
                match name.as_str() {
                    _ if key == "properties" => tidy(inner, ""),
                    "default" | "example" => {}
                    _ => tidy(inner, name),
                }
            }
            entries.retain(|name, inner| match name.as_str() {
                "default" | "example" => true,
                "annotations" | "subresources" if key != "properties" => {
                    inner.as_object().is_some_and(|all| !all.is_empty())
                }
                _ => inner.as_array().is_none_or(|list| !list.is_empty()),
            });
        }
        Value::Array(items) => {
            items.iter_mut().for_each(|item| tidy(item, ""));
            if matches!(key, "required" | "x-kubernetes-validations") {
                items.sort_by_cached_key(Value::to_string);
            }
        }
        _ => {}
    }
}

/// Puts the values of a nullable schema into its own `enum`, without `null`.
fn gather_enum(schema: &mut Map<String, Value>) {
    if let Some(Value::Array(all_of)) = schema.get_mut("allOf")
        && all_of.first().is_some_and(|first| first.get("enum").is_some())
    {
        let values = all_of.remove(0)["enum"].take();
        schema.insert("enum".into(), values);
    }
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
}

/// Where two values differ, `1.0` being `1`.
pub fn values(path: &str, expected: &Value, actual: &Value) -> Vec<String> {
    let differs = |path: &str, a: Option<&Value>, b: Option<&Value>| {
        let show = |value: Option<&Value>| {
            value.map_or("nothing".into(), |value| format!("{:.200}", value.to_string()))
        };
        vec![format!("{path}: expected {}, found {}", show(a), show(b))]
    };
    match (expected, actual) {
        (Value::Object(a), Value::Object(b)) => {
            let at = |key: &String| match (a.get(key), b.get(key)) {
                (Some(a), Some(b)) => values(&format!("{path}.{key}"), a, b),
                (a, b) => differs(&format!("{path}.{key}"), a, b),
            };
            a.keys().chain(b.keys()).collect::<BTreeSet<_>>().into_iter().flat_map(at).collect()
        }
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => a
            .iter()
            .zip(b)
            .enumerate()
            .flat_map(|(at, (a, b))| values(&format!("{path}[{at}]"), a, b))
            .collect(),
        (Value::Number(a), Value::Number(b)) if a.as_f64() == b.as_f64() => Vec::new(),
        (a, b) if a == b => Vec::new(),
        (a, b) => differs(path, Some(a), Some(b)),
    }
}

/// Whether all that was sent is stored. The server may have added defaults.
pub fn is_kept(sent: &Value, stored: &Value) -> bool {
    match (sent, stored) {
        (Value::Object(sent), Value::Object(stored)) => sent
            .iter()
            .all(|(key, value)| stored.get(key).is_some_and(|stored| is_kept(value, stored))),
        (Value::Array(sent), Value::Array(stored)) => {
            sent.len() == stored.len()
                && sent.iter().zip(stored).all(|(sent, stored)| is_kept(sent, stored))
        }
        _ => values("", sent, stored).is_empty(),
    }
}

#[test]
fn only_meaning_counts() {
    use serde_json::json;
    let base = || json!({ "required": ["a", "b"], "minimum": 0, "default": [] });
    assert!(
        crd(
            "",
            base(),
            json!({ "required": ["b", "a"], "minimum": 0.0, "default": [], "enum": [] })
        )
        .is_empty()
    );
    assert_eq!(crd("", base(), json!({ "required": ["a"], "minimum": 1 })).len(), 3);
    assert!(!is_kept(&json!({ "a": { "b": 1 } }), &json!({ "a": {} })));
}
