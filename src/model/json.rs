//! What every part that reads a CRD as JSON needs: Kubernetes' keywords, and lenient access.

#[cfg(feature = "yaml")]
use serde_json::Value;

pub(crate) const PRESERVE: &str = "x-kubernetes-preserve-unknown-fields";
pub(crate) const INT_OR_STRING: &str = "x-kubernetes-int-or-string";
pub(crate) const EMBEDDED: &str = "x-kubernetes-embedded-resource";
pub(crate) const RULES: &str = "x-kubernetes-validations";

#[cfg(feature = "yaml")]
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

#[cfg(feature = "yaml")]
pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Whether a key says no more than its absence does.
#[cfg(feature = "yaml")]
pub(crate) fn is_unset(value: &Value) -> bool {
    value.is_null()
        || *value == false
        || *value == ""
        || value.as_array().is_some_and(Vec::is_empty)
}
