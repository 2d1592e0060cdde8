//! What every part that reads a CRD as JSON needs: Kubernetes' keywords, and lenient access.

use serde_json::Value;

pub const PRESERVE: &str = "x-kubernetes-preserve-unknown-fields";
pub const INT_OR_STRING: &str = "x-kubernetes-int-or-string";
pub const EMBEDDED: &str = "x-kubernetes-embedded-resource";
pub const RULES: &str = "x-kubernetes-validations";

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
