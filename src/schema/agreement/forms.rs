//! Finds a schema of one JSON type where serde has another.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use serde_json::Value;

use super::{Side, as_warning};
use crate::model::{Conventions, OwnSerializer, SAMPLE_TEXT, STATE_SCHEMA_HELP, Type};
use crate::schema::markers::UNKNOWN;
use crate::schema::node::{EMBEDDED, INT_OR_STRING, Node, PRESERVE};

/// A field or a type that serializes in its own way.
#[derive(Debug)]
pub(in crate::schema) struct OwnForm {
    pub name: String,
    pub serializer: OwnSerializer,
    pub side: Side,
}

/// The JSON type of a Rust type that has just one, and no attributes of its own.
pub(in crate::schema) fn plain_json_type(ty: &Type) -> Option<&'static str> {
    match ty.peeled() {
        Type::Option(inner) => plain_json_type(inner),
        Type::Bool => Some("boolean"),
        Type::Integer(_) => Some("integer"),
        Type::Float { .. } => Some("number"),
        Type::Char | Type::Text(_) => Some("string"),
        Type::List { .. } | Type::Tuple(_) => Some("array"),
        Type::Map { .. } => Some("object"),
        _ => None,
    }
}

/// The fault of a `Type` marker under which serde can neither read nor write the field.
pub(super) fn contradicting_type(node: &Node) -> Option<Diagnostic> {
    let (of_rust, stated) = (node.provenance.serde.json_type?, node.json_type()?);
    if stated == of_rust || (stated, of_rust) == ("integer", "number") {
        return None;
    }
    let (_, marker) = node.provenance.markers.iter().rfind(|(keyword, _)| *keyword == "type")?;
    let message = format!("this makes the field's type `{stated}`, but serde's is `{of_rust}`");
    let fault = Diagnostic::new(Code::SerdeRequires, message).at(marker);
    Some(fault.with_help("remove the marker, or change the Rust type"))
}

/// An error if a serializer is seen to write what the schema does not keep.
pub(super) fn contradicting_serializer(
    node: &mut Node,
    conventions: Conventions,
) -> Option<Diagnostic> {
    let form = node.provenance.serde.own_form.take()?;
    let OwnForm { name, serializer, side } = &*form;
    // The operator only reads a spec, and the derive does that.
    if *side == Side::Spec && !serializer.has_own_reader {
        return None;
    }

    if serializer.samples.is_empty() && !serializer.is_schema_stated {
        let message =
            format!("`{name}` serializes in its own way, so its Rust type may not be its schema");
        let fault = Diagnostic::new(Code::CustomSerialization, message)
            .at(&serializer.span)
            .with_help(STATE_SCHEMA_HELP);
        // Under kube's derive the author has vouched for the schema, by deriving `JsonSchema`.
        let is_vouched_for = conventions.is_kube() && !serializer.is_adapter;
        return Some(if is_vouched_for { as_warning(fault) } else { fault });
    }

    // An author may let users choose among only some of a type's values.
    let is_narrowed = *side == Side::Spec && serializer.is_schema_stated;
    let enums = if is_narrowed { Enums::Ignored } else { Enums::Checked };
    let sample = serializer.samples.iter().find(|sample| !keeps(node, sample, enums))?;
    let help = match json_type_of(sample) {
        "object" | "array" => STATE_SCHEMA_HELP.to_owned(),
        scalar if node.json_type() == Some(scalar) => {
            "list the values that it writes, with `+kubebuilder:validation:Type=string` and \
             `+kubebuilder:validation:Enum`"
                .to_owned()
        }
        scalar => format!("state its schema, as with `+kubebuilder:validation:Type={scalar}`"),
    };
    let message = format!("serde writes `{name}` in a form that its schema does not take");
    let fault = Diagnostic::new(Code::CustomSerialization, message).at(&serializer.span);
    Some(fault.with_note(format!("one value is written as `{sample}`")).with_help(help))
}

fn json_type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Enums {
    Checked,
    Ignored,
}

/// Whether a structural schema has a place for each part of a sample. Bounds and patterns do not
/// count, for a sample is made up.
fn keeps(node: &Node, sample: &Value, enums: Enums) -> bool {
    let found = json_type_of(sample);
    let has_type = match node.json_type() {
        _ if sample.is_null() || node.has(UNKNOWN) => return true,
        _ if node.is(INT_OR_STRING) => matches!(found, "integer" | "string"),
        Some("number") => sample.is_number(),
        Some(stated) => stated == found,
        None => true,
    };
    if !has_type {
        return false;
    }

    match sample {
        Value::String(text)
            if enums == Enums::Checked && !text.to_lowercase().contains(SAMPLE_TEXT) =>
        {
            // That of an `Option` has moved into `allOf`.
            let mut lists = node.all_of.iter().chain([node]).filter_map(Node::enum_values);
            lists.all(|values| values.contains(sample))
        }
        Value::Array(items) => node
            .items
            .as_deref()
            .is_none_or(|schema| items.iter().all(|item| keeps(schema, item, enums))),
        Value::Object(entries) => entries.iter().all(|(key, value)| {
            match node.properties.get(key).or(node.values.as_ref()) {
                Some(schema) => keeps(schema, value, enums),
                None => node.is(PRESERVE) || node.is(EMBEDDED) || node.json_type().is_none(),
            }
        }),
        _ => true,
    }
}
