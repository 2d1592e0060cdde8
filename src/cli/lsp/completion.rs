//! Completes markers, their arguments, and the fields of `self` in a rule. Plain code is left to rust-analyzer.

use crdgen_check::cel_name;
use crdgen_markers::{Argument, Shape, ValueType, definitions, lookup};
use gen_lsp_types::{CompletionItem, CompletionItemKind as Icon, CompletionList, TextEdit};
use serde_json::Value;

use super::position::Cursor;

struct Item {
    label: String,
    /// What follows the label in the inserted text.
    suffix: &'static str,
    icon: Icon,
    detail: String,
    help: String,
}

impl Item {
    fn new(label: impl Into<String>, icon: Icon) -> Self {
        Self { label: label.into(), suffix: "", icon, detail: String::new(), help: String::new() }
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn is_in_name(c: char) -> bool {
    is_in_word(c) || c == ':'
}

/// `subject` gives the schema of the field or the type that the line stands on.
pub fn complete<'s>(
    cursor: &Cursor<'_>,
    subject: impl FnOnce() -> Option<&'s Value>,
) -> Option<CompletionList> {
    let before = &cursor.line[..cursor.column];
    let word = &before[before.trim_end_matches(is_in_word).len()..];
    let marker = cursor.marker_start().and_then(|start| before.get(start + 1..));
    let is_rule_attribute =
        cursor.line.trim_start().starts_with("#[") && before.contains("validation");
    let (typed, items) = match (fields_of_self(before), marker) {
        (Some(steps), _) if marker.is_some() || is_rule_attribute => {
            let schema = subject().map(|schema| inside(schema, cursor, marker.unwrap_or_default()));
            (word, schema.map(|schema| fields(schema, &steps)).unwrap_or_default())
        }
        (_, Some(marker)) => match named_arguments(marker) {
            Some((arguments, written)) => (word, argument_items(arguments, written)),
            None if marker.chars().all(is_in_name) => (marker, names()),
            None => (word, value_items(marker)),
        },
        _ => return None,
    };
    let range = cursor.range(cursor.column - typed.len()..cursor.column);
    let has_suffix = |suffix: &str| cursor.line[cursor.column..].starts_with(suffix);
    let entry = |Item { label, suffix, icon, detail, help }| {
        let new_text = format!("{label}{}", if has_suffix(suffix) { "" } else { suffix });
        CompletionItem {
            label,
            kind: Some(icon),
            detail: Some(detail),
            documentation: Some(help.into()),
            text_edit: Some(TextEdit { range, new_text }.into()),
            ..CompletionItem::default()
        }
    };
    // A colon leads from a marker's name to its arguments, so the editor must ask again.
    let items = items.into_iter().map(entry).collect();
    Some(CompletionList { is_incomplete: true, items, ..CompletionList::default() })
}

fn names() -> Vec<Item> {
    let mut items = Vec::new();
    for definition in definitions() {
        let suffix = match definition.shape {
            Shape::Value(_) => "=",
            Shape::Named(arguments) if arguments.iter().any(|argument| argument.required) => ":",
            _ => "",
        };
        for name in [definition.name.to_owned()].into_iter().chain(definition.items_name()) {
            let (detail, help) = (definition.usage(), definition.help.to_owned());
            items.push(Item { suffix, detail, help, ..Item::new(name, Icon::Keyword) });
        }
    }
    items
}

/// The arguments that a marker takes, and the text of those that are written.
fn named_arguments(marker: &str) -> Option<(&'static [Argument], &str)> {
    marker.match_indices(':').find_map(|(at, _)| match lookup(&marker[..at])?.0.shape {
        Shape::Named(arguments) => Some((arguments, &marker[at + 1..])),
        _ => None,
    })
}

/// The arguments, split at the commas outside quotes. `None` if the text ends in a quote.
fn split_arguments(written: &str) -> Option<Vec<&str>> {
    let (mut quote, mut is_escaped) = (None, false);
    let ends_argument = |c: char| {
        let was_escaped = std::mem::replace(&mut is_escaped, false);
        match (quote, c) {
            _ if was_escaped => {}
            (Some('"'), '\\') => is_escaped = true,
            (None, '"' | '`') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            _ => {}
        }
        quote.is_none() && c == ','
    };
    let parts = written.split(ends_argument).collect();
    quote.is_none().then_some(parts)
}

fn argument_items(arguments: &[Argument], written: &str) -> Vec<Item> {
    let parts = split_arguments(written).unwrap_or_default();
    let Some((last, earlier)) = parts.split_last() else { return Vec::new() };
    if let Some((name, _)) = last.split_once('=') {
        let argument = arguments.iter().find(|argument| argument.name == name.trim());
        return argument.map(|argument| choices(argument.value)).unwrap_or_default();
    }
    let is_given =
        |name| earlier.iter().any(|part| part.split('=').next().map(str::trim) == Some(name));
    let item = |argument: &Argument| Item {
        suffix: "=",
        detail: argument.value.to_string(),
        ..Item::new(argument.name, Icon::Property)
    };
    arguments.iter().filter(|argument| !is_given(argument.name)).map(item).collect()
}

fn value_items(marker: &str) -> Vec<Item> {
    let definition =
        marker.split_once('=').and_then(|(name, _)| lookup(name.trim_end_matches(':')));
    match definition.map(|(definition, _)| &definition.shape) {
        Some(Shape::Value(value)) => choices(*value),
        _ => Vec::new(),
    }
}

fn choices(value: ValueType) -> Vec<Item> {
    let words = match value {
        ValueType::Choice(words) => words,
        ValueType::Bool => &["true", "false"],
        _ => &[],
    };
    words.iter().map(|word| Item::new(*word, Icon::Value)).collect()
}

/// If the text ends in a selection from `self` or `oldSelf`, the fields that lead up to its last dot.
fn fields_of_self(before: &str) -> Option<Vec<&str>> {
    let start = before.trim_end_matches(|c| is_in_word(c) || ".?[]".contains(c)).len();
    let chain = before[start..].trim_start_matches('[');
    let (path, _) = chain.rsplit_once('.')?;
    let mut steps = path.split(['.', '[']).map(|step| step.trim_start_matches('?'));
    matches!(steps.next()?, "self" | "oldSelf").then(|| steps.collect())
}

/// The schema that a marker's rule is about: further down with `+crdgen:at` or the `items:` form.
fn inside<'s>(schema: &'s Value, cursor: &Cursor<'_>, marker: &str) -> &'s Value {
    let outer = cursor.line.split_once("+crdgen:at=").and_then(|(_, rest)| rest.split(' ').next());
    let path = outer.unwrap_or_default().trim_matches(['"', '`']).replace("[*]", ".*");
    let items = marker.starts_with("kubebuilder:validation:items:").then_some("*");
    path.split('.').filter(|step| !step.is_empty()).chain(items).fold(schema, step_into)
}

/// A step is a field's name in JSON or in CEL. Any step leads into a list or a map.
fn step_into<'s>(schema: &'s Value, step: &str) -> &'s Value {
    let mut properties = schema["properties"].as_object().into_iter().flatten();
    let field = properties
        .find(|(name, _)| *name == step || cel_name(name) == step)
        .map(|(_, field)| field);
    field.or(schema.get("items")).unwrap_or(&schema["additionalProperties"])
}

fn fields(schema: &Value, steps: &[&str]) -> Vec<Item> {
    let schema = steps.iter().copied().fold(schema, step_into);
    let item = |(name, field): (&String, &Value)| {
        let [detail, help] =
            ["type", "description"].map(|key| field[key].as_str().unwrap_or_default().to_owned());
        Item { detail, help, ..Item::new(cel_name(name), Icon::Field) }
    };
    schema["properties"].as_object().into_iter().flatten().map(item).collect()
}
