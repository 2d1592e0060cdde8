//! What is shown over a marker, a field or a type.

use crate::commands::editor::Part;
use crdgen_base::markdown::fenced;
use crdgen_markers::lookup;
use serde_json::Value;

use super::position::Cursor;

/// More of a long `enum` would fill the screen.
const MOST_LINES: usize = 60;

/// For an editor that shows no Markdown.
pub fn as_plain(markdown: &str) -> String {
    markdown.split_inclusive('\n').filter(|line| !line.starts_with("```")).collect()
}

pub fn marker(cursor: &Cursor<'_>) -> Option<String> {
    let text = &cursor.line[cursor.marker_start()? + 1..];
    let name = text.split(['=', ' ']).next()?.trim_end_matches(':');
    // The last part may name an argument.
    let (definition, _) = lookup(name).or_else(|| lookup(name.rsplit_once(':')?.0))?;
    Some(format!("{}\n{}\n", fenced("text", &definition.usage()), definition.help))
}

pub fn schema(part: &Part<'_>) -> Option<String> {
    let yaml = serde_yaml::to_string(&outline(part.schema)).ok()?;
    let mut lines = Vec::from_iter(yaml.lines().take(MOST_LINES));
    lines.extend(yaml.lines().nth(MOST_LINES).map(|_| "..."));
    let field = if part.field.is_empty() { "the whole object" } else { &part.field };
    Some(fenced("yaml", &format!("# {field}\n{}", lines.join("\n"))) + &costs(part))
}

pub fn costs(part: &Part<'_>) -> String {
    let has_rules = part.schema.get("x-kubernetes-validations").is_some();
    let all = if has_rules { part.costs() } else { Vec::new() };
    let line = |rule: &crdgen_check::RuleCost| {
        format!(
            "\nThe CEL cost is {} of {} for\n{}",
            rule.cost,
            rule.budget,
            fenced("text", &rule.rule)
        )
    };
    all.iter().map(line).collect()
}

/// A schema without its description, which rust-analyzer shows, and with only the names of its fields.
fn outline(schema: &Value) -> Value {
    let Some(keywords) = schema.as_object() else { return schema.clone() };
    let entry = |(keyword, value): (&String, &Value)| {
        let shown = match keyword.as_str() {
            "description" => return None,
            "items" | "additionalProperties" => outline(value),
            "properties" => value.as_object()?.keys().cloned().collect(),
            _ => value.clone(),
        };
        Some((keyword.clone(), shown))
    };
    keywords.iter().filter_map(entry).collect()
}
