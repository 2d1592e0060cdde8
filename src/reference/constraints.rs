//! A schema's limits, in words.

use crdgen_check::schema::{Bounds, JsonType, Keyword, ListType, StructuralSchema};
use serde_json::Value;

use super::markdown::{cell, code};

const LONGEST_RULE: usize = 120;

/// A value as code: a string bare, and all else as JSON.
pub(super) fn value(value: &Value) -> String {
    if let Some(text) = value.as_str().filter(|text| !text.trim().is_empty()) {
        return code(text);
    }
    let mut sorted = value.clone();
    sorted.sort_all_objects();
    code(&sorted.to_string())
}

fn values(all: &[Value], joint: &str) -> String {
    Vec::from_iter(all.iter().filter(|item| !item.is_null()).map(value)).join(joint)
}

/// A line for each. `lists_values` says that the type's own section has its enum.
pub(super) fn of(schema: StructuralSchema<'_>, lists_values: bool) -> Vec<String> {
    let measures = [
        ("Value", Bounds::VALUE),
        ("Length", Bounds::LENGTH),
        ("Items", Bounds::ITEMS),
        ("Entries", Bounds::PROPERTIES),
    ];
    let mut lines = Vec::new();
    for (measure, bounds) in measures {
        if let Some(range) = range(schema, bounds) {
            lines.push(format!("{measure}: {range}"));
        }
    }
    if let Some(step) = schema.stated(Keyword::MultipleOf) {
        lines.push(format!("A multiple of {step}"));
    }
    if let Some(pattern) = schema.stated(Keyword::Pattern) {
        lines.push(format!("Pattern: {}", value(pattern)));
    }
    if !schema.allowed_values().is_empty() && !lists_values {
        lines.push(format!("One of: {}", values(schema.allowed_values(), ", ")));
    }
    match schema.list_type() {
        Some(ListType::Set) => lines.push("No duplicates".to_owned()),
        Some(ListType::Map) => {
            lines.push(format!("Unique by {}", values(schema.list_map_keys(), " and ")))
        }
        Some(ListType::Atomic) | None => {}
    }
    for (junctor, words) in
        [(Keyword::OneOf, "Exactly one of"), (Keyword::AnyOf, "At least one of")]
    {
        if !lists_values && let Some(choices) = choices(schema, junctor) {
            lines.push(format!("{words}: {choices}"));
        }
    }
    if schema.preserves_unknown_fields() && schema.is(JsonType::Object) {
        lines.push("Keeps unknown fields".to_owned());
    }
    for rule in schema.rules() {
        let expression = value(&rule.expression().into());
        lines.push(match rule.message() {
            "" => format!("Rule: {expression}"),
            // Most rules are too long to read in a table, and the message says the same.
            message if rule.expression().len() > LONGEST_RULE => format!("Rule: {}", cell(message)),
            message => format!("Rule: {expression} ({})", cell(message)),
        });
    }
    lines
}

fn range(schema: StructuralSchema<'_>, bounds: Bounds) -> Option<String> {
    let mut ends = Vec::new();
    for (keyword, inclusive, exclusive) in
        [(bounds.lower, "at least", "above"), (bounds.upper, "at most", "below")]
    {
        if let Some(number) = schema.get(keyword).as_number() {
            let words = if schema.is_exclusive(keyword) { exclusive } else { inclusive };
            ends.push(format!("{words} {}", number.to_string().trim_end_matches(".0")));
        }
    }
    (!ends.is_empty()).then(|| ends.join(", "))
}

/// The fields that each branch requires, if they tell the branches apart.
fn choices(schema: StructuralSchema<'_>, junctor: Keyword) -> Option<String> {
    let mut choices: Vec<String> = Vec::new();
    for branch in schema.branches(junctor) {
        let choice =
            Vec::from_iter(branch.required().map(|name| value(&name.into()))).join(" with ");
        if choice.is_empty() || choices.contains(&choice) {
            return None;
        }
        choices.push(choice);
    }
    (choices.len() > 1).then(|| choices.join("; "))
}
