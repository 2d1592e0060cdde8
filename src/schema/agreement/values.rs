//! Repairs what a schema says of one value: its nulls and its bounds.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Severity};
use crdgen_base::names::has_word;
use crdgen_check::cel_name;
use crdgen_check::schema::Keyword;
use serde_json::Value;

use super::{Nulls, Repair};
use crate::model::Conventions;
use crate::schema::node::{Node, RULES};

/// The server holds a bound as a float, and refuses every integer under one that is past `int64`.
const PAST_INT64: f64 = i64::MAX as f64;

/// The server refuses a null wherever there is an `enum`, even one that lists null. But a null
/// skips the junctors, so the values move there.
pub(super) fn let_null_pass_enum(node: &mut Node) {
    if node.provenance.serde.nulls == Nulls::Never || !node.is("nullable") || node.is_null() {
        return;
    }
    let Some(Value::Array(mut values)) = node.keywords.remove("enum") else { return };
    values.retain(|value| !value.is_null());
    node.all_of.insert(0, Node::default().with("enum", values));
    node.provenance.repairs.push(Repair::NullBesideEnum);
}

/// For a value that cannot be left out, as a field can: an element, or what a variant holds.
pub(in crate::schema) fn let_null_pass(node: &mut Node) {
    let is_settled = node.is("nullable") || node.has("default") || node.is_null();
    if node.provenance.serde.nulls.are_written() && !is_settled {
        node.set("nullable", true);
        node.provenance.repairs.push(Repair::NullOfNone);
    }
}

/// The server refuses a `null` in a list, and drops one from a map with its key, unless that is `nullable`.
pub(super) fn let_null_be_an_element(collection: &mut Node) {
    // The server allows no `nullable` items in a set or a map list.
    if collection.get(Keyword::ListType.name()).is_some_and(|list_type| list_type != "atomic") {
        return;
    }
    for element in collection.items.iter_mut().chain(&mut collection.values) {
        let_null_pass(element);
        let_null_pass_enum(element);
    }
}

/// The server bounds the cost of a rule on a string by its `enum`, but not by one in a junctor.
/// In a list that can put a rule over budget, so a moved enum that a rule reads gets a `maxLength`.
pub(in crate::schema) fn keep_rules_affordable(root: &mut Node) {
    bound_moved_enums(root, None, false, &mut Vec::new());
}

/// `name` is the nearest field above, and `rules` has the text of the rules above.
fn bound_moved_enums(
    node: &mut Node,
    name: Option<&str>,
    is_in_list: bool,
    rules: &mut Vec<String>,
) {
    if node.provenance.is_of_kubernetes {
        return;
    }
    let moved = node.all_of.first().filter(|_| node.is("nullable")).and_then(Node::enum_values);
    let longest = moved.into_iter().flatten().filter_map(Value::as_str).map(str::len).max();
    let is_read = || {
        let names_it = |rule: &String| name.is_none_or(|name| has_word(rule, &cel_name(name)));
        node.has(RULES) || rules.iter().any(names_it)
    };
    if let Some(longest) = longest
        && is_in_list
        && is_read()
    {
        node.keywords.entry("maxLength").or_insert(longest.into());
    }

    let outer = rules.len();
    rules.extend(node.get(RULES).map(ToString::to_string));
    for (name, property) in &mut node.properties {
        bound_moved_enums(property, Some(name), is_in_list, rules);
    }
    for element in node.items.iter_mut().chain(&mut node.values) {
        bound_moved_enums(element, None, true, rules);
    }
    rules.truncate(outer);
}

/// Keeps an integer's bounds within its Rust type.
///
/// An `i32` or an `i64` with no bound stays as both references have it, and so do all of kube's.
pub(super) fn bound_integer(node: &mut Node, conventions: Conventions) {
    let Some(integer) = node.provenance.serde.integer else { return };
    if node.json_type() != Some("integer") || node.has("enum") {
        return;
    }
    let (least, greatest) = integer.bounds();
    let is_narrower_than_format = !integer.signed || integer.bits.is_some_and(|bits| bits < 32);
    let needs_bounds = is_narrower_than_format && !conventions.is_kube();
    // From Kubernetes 1.36, a bound that does not fit `int32` has every value refused.
    let is_int32 = node.get("format").is_some_and(|format| format == "int32");
    let tightens_bounds = needs_bounds || is_int32;

    let mut is_repaired = false;
    for (keyword, exclusive, limit, sign) in [
        ("minimum", "exclusiveMinimum", least, -1.0),
        ("maximum", "exclusiveMaximum", greatest, 1.0),
    ] {
        // A wider limit is past what the server takes.
        let Some(limit) =
            i64::try_from(limit).ok().filter(|limit| limit.abs_diff(0) <= u32::MAX.into())
        else {
            continue;
        };
        let is_too_loose = match node.get(keyword).and_then(Value::as_f64) {
            Some(bound) => tightens_bounds && bound * sign > limit as f64 * sign,
            None => needs_bounds,
        };
        if is_too_loose {
            node.set(keyword, limit);
            node.keywords.remove(exclusive);
            is_repaired = true;
        }
    }

    let maximum = node.get("maximum").and_then(Value::as_f64);
    if is_int32 && maximum.is_some_and(|maximum| maximum > i32::MAX.into()) {
        node.set("format", "int64");
        is_repaired = true;
    }
    if is_repaired {
        node.provenance.repairs.push(Repair::IntegerRange);
    }
}

/// Leaves out a maximum that bounds nothing and has every value refused. Gives the fault of one
/// that does bound something.
pub(super) fn drop_unusable_bounds(node: &mut Node) -> Option<Diagnostic> {
    let maximum = node.get("maximum")?.as_f64().filter(|maximum| *maximum >= PAST_INT64)?;
    if node.json_type() == Some("number") && maximum < f32::MAX.into() {
        let message = format!("with `maximum: {maximum:e}` the server refuses every whole number");
        let fault = Diagnostic::new(Code::UnusableBound, message).with_severity(Severity::Error);
        return Some(fault.with_help("say it with a CEL rule"));
    }
    node.keywords.remove("maximum");
    node.keywords.remove("exclusiveMaximum");
    node.provenance.repairs.push(Repair::UnusableBound);
    None
}
