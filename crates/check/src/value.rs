//! Validates a value against a schema, as the server does a default.

use serde_json::Value;

use super::at::At;
use super::shape::is_whole;
use super::{format, pattern};

/// Why a value is not known to pass.
pub(super) enum Doubt<'a> {
    /// The part at fault, and what it does wrong.
    Refused(At<'a>, String),
    Unsure,
}

type Verdict<'a> = Result<(), Doubt<'a>>;

/// A refusal outweighs a doubt.
fn all<'a>(verdicts: impl IntoIterator<Item = Verdict<'a>>) -> Verdict<'a> {
    verdicts
        .into_iter()
        .filter_map(Result::err)
        .min_by_key(|doubt| matches!(doubt, Doubt::Unsure))
        .map_or(Ok(()), Err)
}

pub(super) fn is_equal(a: &Value, b: &Value) -> bool {
    a == b || (a.is_number() && a.as_f64() == b.as_f64())
}

pub(super) fn validate<'a>(at: &At<'a>, schema: &'a Value) -> Verdict<'a> {
    if let Some(cause) = own_fault(at.value, schema) {
        return Err(Doubt::Refused(at.clone(), cause));
    }
    match at.value {
        // A null skips junctors.
        Value::Null => Ok(()),
        Value::String(text) => all([string(at, text, schema), junctors(at, schema)]),
        Value::Array(items) => all((0..items.len())
            .map(|index| validate(&at.index(index), &schema["items"]))
            .chain([junctors(at, schema)])),
        Value::Object(entries) => {
            let names =
                schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            let absent = names
                .filter(|name| !entries.contains_key(*name))
                .map(|name| Err(Doubt::Refused(at.key(name), "is required".into())));
            let present = entries.keys().map(|key| {
                match schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]) {
                    Value::Bool(false) => Err(Doubt::Refused(at.key(key), "is not allowed".into())),
                    own => validate(&at.key(key), own),
                }
            });
            all(absent.chain(present).chain([junctors(at, schema)]))
        }
        _ => junctors(at, schema),
    }
}

/// What is wrong with the value itself, its parts aside.
fn own_fault(value: &Value, schema: &Value) -> Option<String> {
    let wanted = schema["type"].as_str().unwrap_or_default();
    let is_typed = match value {
        _ if wanted.is_empty() => true,
        Value::Null => schema["nullable"] == true,
        Value::Bool(_) => wanted == "boolean",
        Value::Number(_) => wanted == "number" || (wanted == "integer" && is_whole(value)),
        Value::String(_) => wanted == "string",
        Value::Array(_) => wanted == "array",
        Value::Object(_) => wanted == "object",
    };
    if !is_typed {
        return Some(format!("is not of type {wanted}"));
    }
    let listed = schema["enum"].as_array().filter(|listed| !listed.is_empty());
    // The server converts before it compares, so a number may pass for a whole one, or for a character.
    let is_listed = |own: &Value| {
        is_equal(own, value)
            || (value.is_f64() && own.is_number())
            || (value.is_number() && own.as_str().is_some_and(|own| own.chars().count() == 1))
    };
    if listed.is_some_and(|listed| value.is_null() || !listed.iter().any(is_listed)) {
        return Some(format!("is not among {}", schema["enum"]));
    }
    let (size, least, most) = match value {
        Value::Number(number) => (number.as_f64()?, "minimum", "maximum"),
        Value::String(text) => (text.chars().count() as f64, "minLength", "maxLength"),
        Value::Array(items) => (items.len() as f64, "minItems", "maxItems"),
        Value::Object(entries) => (entries.len() as f64, "minProperties", "maxProperties"),
        _ => return None,
    };
    let breaks = |keyword: &str, flag: &str, is_beyond: fn(&f64, &f64) -> bool| {
        let bound = schema[keyword].as_f64()?;
        let is_excluded = value.is_number() && schema[flag] == true && size == bound;
        (is_beyond(&size, &bound) || is_excluded).then(|| format!("breaks `{keyword}: {bound}`"))
    };
    let step = schema["multipleOf"].as_f64().filter(|step| {
        value.is_number() && (*step <= 0.0 || ((size / step).round() - size / step).abs() > 1e-6)
    });
    (breaks(least, "exclusiveMinimum", f64::lt)
        .or_else(|| breaks(most, "exclusiveMaximum", f64::gt)))
    .or(step.map(|step| format!("is no multiple of {step}")))
}

fn string<'a>(at: &At<'a>, text: &str, schema: &Value) -> Verdict<'a> {
    let (name, written) =
        (schema["format"].as_str().unwrap_or_default(), schema["pattern"].as_str());
    let is_match =
        written.map_or(Some(true), |written| pattern::parse(written).ok()?.is_match(text));
    match is_match {
        _ if format::rules_out(name, text) => {
            Err(Doubt::Refused(at.clone(), format!("is not of the format {name}")))
        }
        Some(false) => Err(Doubt::Refused(
            at.clone(),
            format!("does not match `{}`", written.unwrap_or_default()),
        )),
        Some(true) if name.is_empty() => Ok(()),
        _ => Err(Doubt::Unsure),
    }
}

fn junctors<'a>(at: &At<'a>, schema: &'a Value) -> Verdict<'a> {
    let each =
        |key: &str| schema[key].as_array().into_iter().flatten().map(|branch| validate(at, branch));
    let refused = |cause: &str| Err(Doubt::Refused(at.clone(), cause.to_owned()));
    let choice = |key: &str| {
        let verdicts: Vec<Verdict<'a>> = each(key).collect();
        let fitting = verdicts.iter().filter(|verdict| verdict.is_ok()).count();
        let is_unsure = verdicts.iter().any(|verdict| matches!(verdict, Err(Doubt::Unsure)));
        match fitting {
            2.. if key == "oneOf" => refused("fits more than one branch of `oneOf`"),
            _ if is_unsure => Err(Doubt::Unsure),
            0 if !verdicts.is_empty() => refused(&format!("fits no branch of `{key}`")),
            _ => Ok(()),
        }
    };
    let negated =
        schema.get("not").filter(|not| not.is_object()).map(|not| match validate(at, not) {
            Ok(()) => refused("is ruled out by `not`"),
            Err(Doubt::Refused(..)) => Ok(()),
            unsure => unsure,
        });
    all(each("allOf").chain([choice("anyOf"), choice("oneOf")]).chain(negated))
}
