//! Lenient access to JSON: a value of the wrong type reads as empty.

use serde_json::Value;

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Whether a key says no more than its absence does.
pub fn is_unset(value: &Value) -> bool {
    value.is_null()
        || *value == false
        || *value == ""
        || value.as_array().is_some_and(Vec::is_empty)
}

/// Equality, where `1.0` is `1`.
pub fn is_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| is_same(a, b)))
        }
        _ => a == b || ((a.is_f64() || b.is_f64()) && a.as_f64() == b.as_f64()),
    }
}
