//! Validates a value against a schema, as the server does a default. CEL rules are not run here.

use serde_json::Value;

use super::cursor::JsonCursor;
use super::schema::{Bounds, JsonType, Keyword, StructuralSchema};
use super::shape::is_whole;
use super::{format, pattern};

/// Why a value is not known to pass.
pub(super) enum ValidationFailure<'a> {
    /// The part at fault, and what it does wrong.
    Refused(JsonCursor<'a>, String),
    /// It has a format or a pattern that crdgen cannot test.
    Unsure,
}

type Verdict<'a> = Result<(), ValidationFailure<'a>>;

fn refuse<'a>(at: &JsonCursor<'a>, cause: impl Into<String>) -> Verdict<'a> {
    Err(ValidationFailure::Refused(at.clone(), cause.into()))
}

/// The first refusal, which outweighs any doubt.
fn all<'a>(verdicts: impl IntoIterator<Item = Verdict<'a>>) -> Verdict<'a> {
    let failures = verdicts.into_iter().filter_map(Result::err);
    failures.min_by_key(|failure| matches!(failure, ValidationFailure::Unsure)).map_or(Ok(()), Err)
}

pub(super) fn is_equal(a: &Value, b: &Value) -> bool {
    a == b || (a.is_number() && a.as_f64() == b.as_f64())
}

pub(super) fn validate<'a>(at: &JsonCursor<'a>, schema: StructuralSchema<'a>) -> Verdict<'a> {
    let value = at.value;
    if !has_type(value, schema) {
        return refuse(at, format!("is not of type {}", schema.type_name()));
    }
    if !is_in_enum(value, schema.enum_values()) {
        return refuse(at, format!("is not among {}", schema.get(Keyword::Enum)));
    }
    if let Some(cause) = broken_bound(value, schema) {
        return refuse(at, cause);
    }
    let contents = match value {
        // A null skips junctors.
        Value::Null => return Ok(()),
        Value::String(text) => string(at, text, schema),
        Value::Array(items) => {
            all((0..items.len()).map(|index| validate(&at.index(index), schema.items())))
        }
        Value::Object(entries) => {
            let absent = schema.required().filter(|name| !entries.contains_key(*name));
            let absent = absent.map(|name| refuse(&at.key(name), "is required"));
            let present = entries.keys().map(|name| match schema.field(name) {
                StructuralSchema(Value::Bool(false)) => {
                    refuse(&at.key(name.as_str()), "is not allowed")
                }
                field => validate(&at.key(name.as_str()), field),
            });
            all(absent.chain(present))
        }
        Value::Bool(_) | Value::Number(_) => Ok(()),
    };
    all([contents, junctors(at, schema)])
}

fn has_type(value: &Value, schema: StructuralSchema<'_>) -> bool {
    match value {
        _ if schema.type_name().is_empty() => true,
        Value::Null => schema.is_nullable(),
        Value::Bool(_) => schema.is(JsonType::Boolean),
        Value::Number(_) => {
            schema.is(JsonType::Number) || (schema.is(JsonType::Integer) && is_whole(value))
        }
        Value::String(_) => schema.is(JsonType::String),
        Value::Array(_) => schema.is(JsonType::Array),
        Value::Object(_) => schema.is(JsonType::Object),
    }
}

fn is_in_enum(value: &Value, listed: &[Value]) -> bool {
    // The server converts before it compares, so a number may pass for a whole one, or for a character.
    let matches = |candidate: &Value| {
        let is_character = candidate.as_str().is_some_and(|text| text.chars().count() == 1);
        is_equal(candidate, value)
            || (value.is_f64() && candidate.is_number())
            || (value.is_number() && is_character)
    };
    listed.is_empty() || (!value.is_null() && listed.iter().any(matches))
}

fn broken_bound(value: &Value, schema: StructuralSchema<'_>) -> Option<String> {
    let (size, bounds) = match value {
        Value::Number(number) => (number.as_f64()?, Bounds::VALUE),
        Value::String(text) => (text.chars().count() as f64, Bounds::LENGTH),
        Value::Array(items) => (items.len() as f64, Bounds::ITEMS),
        Value::Object(entries) => (entries.len() as f64, Bounds::PROPERTIES),
        Value::Null | Value::Bool(_) => return None,
    };
    for keyword in [bounds.lower, bounds.upper] {
        let Some(bound) = schema.number(keyword) else { continue };
        let is_beyond = if keyword == bounds.lower { size < bound } else { size > bound };
        if is_beyond || (size == bound && schema.is_exclusive(keyword)) {
            return Some(format!("breaks `{keyword}: {bound}`"));
        }
    }
    let step = schema.number(Keyword::MultipleOf).filter(|_| value.is_number())?;
    let steps = size / step;
    (step <= 0.0 || (steps.round() - steps).abs() > 1e-6)
        .then(|| format!("is no multiple of {step}"))
}

fn string<'a>(at: &JsonCursor<'a>, text: &str, schema: StructuralSchema<'_>) -> Verdict<'a> {
    if format::rules_out(schema.format(), text) {
        return refuse(at, format!("is not of the format {}", schema.format()));
    }
    if let Some(written) = schema.pattern() {
        match pattern::parse(written).ok().and_then(|pattern| pattern.is_match(text)) {
            Some(true) => {}
            Some(false) => return refuse(at, format!("does not match `{written}`")),
            None => return Err(ValidationFailure::Unsure),
        }
    }
    if schema.format().is_empty() { Ok(()) } else { Err(ValidationFailure::Unsure) }
}

fn junctors<'a>(at: &JsonCursor<'a>, schema: StructuralSchema<'a>) -> Verdict<'a> {
    let all_of = all(schema.branches(Keyword::AllOf).map(|branch| validate(at, branch)));
    let any_of = choice(at, schema, Keyword::AnyOf);
    let one_of = choice(at, schema, Keyword::OneOf);
    let negated = schema.subschema(Keyword::Not);
    let not = match negated.exists().then(|| validate(at, negated)) {
        Some(Ok(())) => refuse(at, "is ruled out by `not`"),
        Some(Err(ValidationFailure::Unsure)) => Err(ValidationFailure::Unsure),
        Some(Err(ValidationFailure::Refused(..))) | None => Ok(()),
    };
    all([all_of, any_of, one_of, not])
}

fn choice<'a>(at: &JsonCursor<'a>, schema: StructuralSchema<'a>, junctor: Keyword) -> Verdict<'a> {
    let verdicts: Vec<_> = schema.branches(junctor).map(|branch| validate(at, branch)).collect();
    let fitting = verdicts.iter().filter(|verdict| verdict.is_ok()).count();
    let is_unsure =
        verdicts.iter().any(|verdict| matches!(verdict, Err(ValidationFailure::Unsure)));
    match fitting {
        2.. if junctor == Keyword::OneOf => refuse(at, "fits more than one branch of `oneOf`"),
        _ if is_unsure => Err(ValidationFailure::Unsure),
        0 if !verdicts.is_empty() => refuse(at, format!("fits no branch of `{junctor}`")),
        _ => Ok(()),
    }
}
