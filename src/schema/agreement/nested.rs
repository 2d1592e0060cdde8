//! What serde does inside a struct, against what the schema says of that struct as a whole.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_check::json::list;
use crdgen_check::schema::ValidationRule;
use serde_json::Value;

use super::{Nulls, Side, is_within};
use crate::schema::node::{Node, RULES};

/// An operator that writes back what it has read adds a `null` for each absent `Option`. The server
/// keeps that, and finds the struct changed.
pub(super) fn null_padding(node: &Node) -> Option<Diagnostic> {
    let mut rules = list(node.get(RULES)?).iter().map(ValidationRule);
    if node.provenance.serde.side != Side::Spec || !rules.any(ValidationRule::forbids_change) {
        return None;
    }
    let (name, padded) = first_padded(node)?;
    let message = format!(
        "serde writes an absent `{name}` as `null`, which `self == oldSelf` takes for a change"
    );
    let warning = Diagnostic::new(Code::NullPadding, message)
        .or_at(padded.provenance.origin.as_ref())
        .with_note("the server then refuses the operator's own update of the object")
        .with_help("add `#[serde(skip_serializing_if = \"Option::is_none\")]`");
    let rule = node.provenance.markers.iter().rfind(|(keyword, _)| *keyword == RULES);
    Some(match rule.map(|(_, span)| span).or(node.provenance.origin.as_ref()) {
        Some(rule) => warning.also(rule, "the rule is here"),
        None => warning,
    })
}

fn first_padded(node: &Node) -> Option<(&str, &Node)> {
    for (name, property) in &node.properties {
        let is_padded = property.provenance.serde.nulls == Nulls::ForNone
            && property.is("nullable")
            && !property.has("default")
            && !node.required.contains(name);
        let found =
            if is_padded { Some((name.as_str(), &**property)) } else { first_padded(property) };
        if found.is_some() {
            return found;
        }
    }
    node.items.iter().chain(&node.values).find_map(|element| first_padded(element))
}

/// The server fills in no parent for the sake of a default inside it. So where a struct is absent,
/// its own default decides, and that is serde's unless a marker gives one.
pub(super) fn unreached_defaults(node: &Node, is_required: bool) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    if !is_required
        && !node.provenance.has_marker_default
        && let Some(filled_in) = node.get("default").or(node.provenance.serde.default.as_ref())
    {
        compare_defaults(node, filled_in, node, &mut found);
    }
    found
}

fn compare_defaults(node: &Node, filled_in: &Value, absent: &Node, found: &mut Vec<Diagnostic>) {
    for (name, property) in &node.properties {
        // The server goes on to fill what a schema's default leaves out.
        let actual = match filled_in.get(name) {
            Some(actual) => actual,
            None if absent.has("default") => continue,
            None => &Value::Null,
        };
        let marker = property.provenance.markers.iter().rfind(|(keyword, _)| *keyword == "default");
        let (Some((_, marker)), Some(marked)) = (marker, property.get("default")) else {
            if actual.is_object() {
                compare_defaults(property, actual, absent, found);
            }
            continue;
        };
        if is_within(marked, actual) || property.provenance.is_foreign {
            continue;
        }
        let message =
            format!("where the parent is absent, `{name}` is `{actual}` and not `{marked}`");
        let warning = Diagnostic::new(Code::UnreachedDefault, message)
            .at(marker)
            .with_help(format!("write the parent's `Default` so that it gives `{marked}` here"));
        found.push(match &absent.provenance.origin {
            Some(parent) => warning.also(parent, "serde fills this in"),
            None => warning,
        });
    }
}
