//! Warns where a finished schema and serde disagree on a field.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use serde_json::Value;

use super::node::{Node, RULES};
use crate::model::Integer;

/// What serde does with a field.
#[derive(Clone, Debug, Default)]
pub(super) struct SerdeView {
    /// It writes `None` as `null`.
    pub writes_null: bool,
    /// It cannot read an object without the field, though a marker made that optional.
    pub needs_optional_key: bool,
    /// What it fills in, where a marker gives a default too.
    pub default: Option<Value>,
    /// It writes the field even when that is empty, and never as `null`.
    pub always_writes_a_value: bool,
    /// The integer that it reads, where the schema does not say so by itself.
    pub integer: Option<Integer>,
}

/// `is_required` also holds for a list's items, which cannot be left out.
pub(super) fn disagreements(node: &Node, is_required: bool) -> Vec<Diagnostic> {
    let (serde, mut found) = (&node.provenance.serde, Vec::new());
    // The server drops a null that a schema does not allow, or puts the default in its place.
    let refuses_null =
        if node.is("nullable") { node.has("enum") } else { is_required && !node.has("default") };
    if serde.writes_null && refuses_null && !node.is_null() {
        let cause = if node.has("enum") && node.is("nullable") {
            "no `enum` lets a null pass"
        } else {
            "the schema is not `nullable`"
        };
        found.push(
            Diagnostic::new(Code::NullRefused, "serde writes `None` as `null`, which the server refuses here")
                .with_note(cause)
                .with_help("add `#[serde(skip_serializing_if = \"Option::is_none\")]`; in a list, drop the `Option`"),
        );
    }
    if serde.needs_optional_key && !node.has("default") {
        found.push(
            Diagnostic::new(
                Code::SerdeRequires,
                "the schema lets this field be absent, but serde requires it",
            )
            .with_note("one stored object without it fails the operator's whole list call")
            .with_help("make it an `Option`, or add `#[serde(default)]`"),
        );
    }
    if let (Some(computed), Some(marked)) = (&serde.default, node.get("default"))
        && !is_within(marked, computed)
    {
        let marker = node.provenance.markers.iter().rfind(|(keyword, _)| *keyword == "default");
        found.push(
            Diagnostic::new(Code::DefaultMismatch, format!("the server's default is `{marked}`, but serde's is `{computed}`"))
                .or_at(marker.map(|(_, span)| span))
                .with_help("make them agree, with `#[serde(default = \"function\")]`, or make the field an `Option`"),
        );
    }
    found.extend(serde.integer.and_then(|integer| integer_range(node, integer)));
    found.into_iter().map(|warning| warning.or_at(node.provenance.origin.as_ref())).collect()
}

fn integer_range(node: &Node, integer: Integer) -> Option<Diagnostic> {
    // These may narrow it in ways that are not looked into.
    if node.json_type() != Some("integer")
        || node.has("enum")
        || node.has(RULES)
        || node.has_junctor()
    {
        return None;
    }
    let name = format!(
        "{}{}",
        if integer.signed { 'i' } else { 'u' },
        integer.bits.map_or("size".into(), |bits| bits.to_string())
    );
    let (least, greatest) = integer.bounds();
    let [minimum, maximum] =
        ["minimum", "maximum"].map(|keyword| node.get(keyword).and_then(Value::as_f64));
    let is_small = integer.bits.is_some_and(|bits| bits < 32);
    let is_int32 = node.get("format").is_some_and(|format| format == "int32");
    let lacks_minimum =
        (is_small || !integer.signed) && minimum.is_none_or(|minimum| minimum < least as f64);
    let lacks_maximum = is_small && maximum.is_none_or(|maximum| maximum > greatest as f64);
    let message = if is_int32 && !integer.signed && !is_small && maximum.is_none() {
        format!(
            "`{name}` gets the format `int32`, which takes negative values and on newer servers refuses its upper half"
        )
    } else if lacks_minimum || lacks_maximum {
        format!("the server stores values here that `{name}` cannot hold")
    } else {
        return None;
    };
    let warning = Diagnostic::new(Code::IntegerRange, message)
        .with_note("one stored object that serde cannot read fails the operator's whole list call")
        .with_help("set `exact-types = true`, or give it `Minimum` and `Maximum`");
    Some(warning)
}

/// A marker may leave out the fields of a struct, which then get their own defaults.
fn is_within(marked: &Value, computed: &Value) -> bool {
    match (marked, computed) {
        (Value::Object(marked), Value::Object(computed)) => marked.iter().all(|(key, value)| {
            computed.get(key).is_some_and(|computed| is_within(value, computed))
        }),
        (Value::Array(marked), Value::Array(computed)) => {
            marked.len() == computed.len()
                && marked.iter().zip(computed).all(|(a, b)| is_within(a, b))
        }
        // An `f32` is held widened.
        (Value::Number(a), Value::Number(b)) if b.is_f64() => {
            a.as_f64().map(|a| a as f32) == b.as_f64().map(|b| b as f32)
        }
        _ => marked == computed,
    }
}
