//! A schema's limits, in words.

use serde_json::Value;

use super::markdown::{code, escape};
use super::{list, text};

pub(super) fn value(value: &Value) -> String {
    let mut sorted = value.clone();
    sorted.sort_all_objects();
    code(
        &value
            .as_str()
            .filter(|text| !text.trim().is_empty())
            .map_or_else(|| sorted.to_string(), str::to_owned),
    )
}

fn values<'a>(all: impl IntoIterator<Item = &'a Value>, joint: &str) -> String {
    Vec::from_iter(all.into_iter().filter(|own| !own.is_null()).map(value)).join(joint)
}

/// A line for each. `lists_values` says that the type's own section has its enum.
pub(super) fn of(schema: &Value, lists_values: bool) -> Vec<String> {
    let mut lines = Vec::new();
    let ranges = [
        ("Value", "minimum", "maximum"),
        ("Length", "minLength", "maxLength"),
        ("Items", "minItems", "maxItems"),
        ("Entries", "minProperties", "maxProperties"),
    ];
    for (what, least, most) in ranges {
        let bound = |key: &str, flag: &str, words: [&str; 2]| {
            let number = schema[key].as_number()?;
            Some(format!(
                "{} {}",
                words[usize::from(what == "Value" && schema[flag] == true)],
                number.to_string().trim_end_matches(".0")
            ))
        };
        let bounds = [
            bound(least, "exclusiveMinimum", ["at least", "above"]),
            bound(most, "exclusiveMaximum", ["at most", "below"]),
        ];
        let bounds: Vec<String> = bounds.into_iter().flatten().collect();
        lines.extend((!bounds.is_empty()).then(|| format!("{what}: {}", bounds.join(", "))));
    }
    lines.extend(schema.get("multipleOf").map(|step| format!("A multiple of {step}")));
    lines.extend(schema.get("pattern").map(|pattern| format!("Pattern: {}", value(pattern))));
    lines.extend(
        schema
            .get("enum")
            .filter(|_| !lists_values)
            .map(|all| format!("One of: {}", values(list(all), ", "))),
    );
    match text(&schema["x-kubernetes-list-type"]) {
        "set" => lines.push("No duplicates".to_owned()),
        "map" => lines.push(format!(
            "Unique by {}",
            values(list(&schema["x-kubernetes-list-map-keys"]), " and ")
        )),
        _ => {}
    }
    for (key, words) in [("oneOf", "Exactly one of"), ("anyOf", "At least one of")] {
        let choices: Vec<String> = list(&schema[key])
            .iter()
            .map(|branch| values(list(&branch["required"]), " with "))
            .collect();
        let is_telling = choices.len() > 1
            && choices
                .iter()
                .enumerate()
                .all(|(index, own)| !own.is_empty() && !choices[..index].contains(own));
        lines.extend(
            (is_telling && !lists_values).then(|| format!("{words}: {}", choices.join("; "))),
        );
    }
    if schema["x-kubernetes-preserve-unknown-fields"] == true && schema["type"] == "object" {
        lines.push("Keeps unknown fields".to_owned());
    }
    for rule in list(&schema["x-kubernetes-validations"]) {
        let message = Some(text(&rule["message"]))
            .filter(|own| !own.is_empty())
            .map(|own| format!(" ({})", escape(own)));
        lines.push(format!("Rule: {}{}", value(&rule["rule"]), message.unwrap_or_default()));
    }
    lines
}
