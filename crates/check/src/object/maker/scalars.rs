//! Strings and numbers to try for a schema. Not all of them pass it.

use std::ops::RangeInclusive;

use fastrand::Rng;
use serde_json::{Value, json};

use super::pattern;
use crate::object::numbers::integer_range;
use crate::schema::{JsonType, Keyword, StructuralSchema, ValidationRule};

#[rustfmt::skip]
const FORMATS: &[(&str, &str)] = &[
    ("datetime", "2025-01-01T00:00:00Z"), ("date", "2025-01-01"), ("duration", "1h"), ("byte", "ZXhhbXBsZQ=="),
    ("uri", "https://example.com"), ("email", "user@example.com"), ("hostname", "example.com"), ("ipv4", "192.0.2.1"), ("ip", "192.0.2.1"),
    ("ipv6", "2001:db8::1"), ("cidr", "192.0.2.0/24"), ("mac", "00:00:5e:00:53:01"), ("hexcolor", "#ffffff"), ("rgbcolor", "rgb(0,0,0)"),
    ("uuid", "00000000-0000-4000-8000-000000000000"), ("uuid3", "00000000-0000-3000-8000-000000000000"),
    ("uuid4", "00000000-0000-4000-8000-000000000000"), ("uuid5", "00000000-0000-5000-8000-000000000000"),
    ("bsonobjectid", "000000000000000000000000"), ("isbn", "9780306406157"), ("isbn10", "0306406152"), ("isbn13", "9780306406157"),
    ("creditcard", "4111111111111111"), ("ssn", "000-00-0000"),
];

/// The functions of rules that ask for a form, each with a string of that form.
const FORMS: &[(&str, &str)] = &[
    ("isURL(", "https://example.com"),
    ("url(", "https://example.com"),
    ("isIP(", "192.0.2.1"),
    ("ip(", "192.0.2.1"),
    ("isCIDR(", "192.0.2.0/24"),
    ("cidr(", "192.0.2.0/24"),
    ("uantity(", "1"),
    ("emver(", "1.0.0"),
    ("duration(", "1h"),
    ("timestamp(", "2025-01-01T00:00:00Z"),
];

/// Longer than the patterns of Kubernetes' names allow.
const BEYOND_REPETITIONS: u64 = 256;

/// What a careless conversion trims, folds, splits or drops.
const AWKWARD_TEXTS: [&str; 5] = ["", " Mixed Case ", "a,b:c=d/e", "naïve 世界", "0"];

pub(super) fn rules(schema: StructuralSchema<'_>) -> String {
    Vec::from_iter(schema.rules().map(ValidationRule::expression)).join(" ")
}

pub(super) fn strings(schema: StructuralSchema<'_>) -> Vec<Value> {
    let (format, rules) = (schema.format().replace('-', ""), rules(schema));
    let forms = FORMATS
        .iter()
        .filter(|(name, _)| *name == format)
        .chain(FORMS.iter().filter(|(call, _)| rules.contains(call)));
    let mut tries: Vec<String> = forms.map(|(_, text)| (*text).to_owned()).collect();
    let least =
        schema.count(Keyword::MinLength).unwrap_or(0).clamp(1, pattern::LONGEST as u64) as usize;
    if tries.is_empty() {
        let most = schema.count(Keyword::MaxLength).unwrap_or(u64::MAX).min(pattern::LONGEST as u64)
            as usize;
        tries.extend(
            ["example", "second", "third", "fourth"].map(|word| format!("{word:x<least$.most$}")),
        );
    }
    tries.extend(schema.pattern().into_iter().flat_map(|pattern| pattern::matches(pattern, least)));
    tries.into_iter().map(Value::from).collect()
}

pub(super) fn numbers(schema: StructuralSchema<'_>) -> Vec<Value> {
    let (step, bounds) = (
        schema.number(Keyword::MultipleOf).unwrap_or(1.0),
        [Keyword::Minimum, Keyword::Maximum].map(|bound| schema.number(bound)),
    );
    let near = [Some(step), bounds[0], bounds[1]]
        .into_iter()
        .flatten()
        .flat_map(|start| [0.0, 1.0, -1.0, 2.0].map(|more| ((start / step).round() + more) * step));
    let all = near
        .chain(bounds[0].zip(bounds[1]).map(|(least, most)| least.midpoint(most)))
        .chain(bounds.into_iter().flatten());
    all.map(|number| {
        if number.fract() == 0.0 && number.abs() < 9e18 {
            json!(number as i64)
        } else {
            json!(number)
        }
    })
    .collect()
}

/// The server takes more than a schema means: it knows no format such as `uint16`, and for a whole
/// number it cuts off a bound's fraction.
pub(super) fn is_as_meant(schema: StructuralSchema<'_>, value: &Value) -> bool {
    let Some(number) = value.as_f64() else { return true };
    let fits = |range: RangeInclusive<i64>| value.as_i64().is_some_and(|it| range.contains(&it));
    integer_range(schema.format()).is_none_or(fits)
        && schema.number(Keyword::Minimum).is_none_or(|least| number >= least)
        && schema.number(Keyword::Maximum).is_none_or(|most| number <= most)
        && schema.number(Keyword::MultipleOf).is_none_or(|step| (number / step).fract() == 0.0)
}

/// A string with a format stands for a type that parses it.
fn is_free_text(schema: StructuralSchema<'_>) -> bool {
    schema.is(JsonType::String) && schema.format().is_empty()
}

pub(super) fn at_the_edges(schema: StructuralSchema<'_>) -> Vec<Value> {
    let mut edges = Vec::new();
    if is_free_text(schema) {
        edges.extend(AWKWARD_TEXTS.map(Value::from));
        let lengths = [Keyword::MinLength, Keyword::MaxLength]
            .into_iter()
            .filter_map(|bound| schema.count(bound));
        // A repetition such as `{1,63}` is a bound too, and a wish for more reaches it.
        let lengths = lengths.chain(schema.pattern().map(|_| BEYOND_REPETITIONS));
        for length in
            lengths.filter(|length| *length <= pattern::LONGEST as u64).map(|it| it as usize)
        {
            let matching = schema.pattern().into_iter().flat_map(|it| pattern::matches(it, length));
            edges.extend(matching.take(2).chain(["x".repeat(length)]).map(Value::from));
        }
    } else if schema.is(JsonType::Integer) {
        let ends = integer_range(schema.format())
            .into_iter()
            .flat_map(|range| [*range.start(), *range.end()]);
        edges.extend(ends.chain([-1]).map(Value::from));
    } else if schema.is(JsonType::Number) {
        // An `f32` holds these exactly.
        edges.extend([json!(0.5), json!(-2.25), json!(1048576.5)]);
    }
    edges
}

/// Another value of the sort of `drawn`.
pub(super) fn at_random(
    schema: StructuralSchema<'_>,
    drawn: &Value,
    rng: &mut Rng,
) -> Option<Value> {
    if !schema.allowed_values().is_empty() {
        return None;
    }
    if drawn.is_number() {
        let least = schema.get(Keyword::Minimum).as_f64().map_or(0, |least| least.max(0.0) as i64);
        let number = Value::from(least.checked_add(rng.i64(..).rem_euclid(128))?);
        return is_as_meant(schema, &number).then_some(number);
    }
    match schema.pattern().filter(|_| schema.format().is_empty()) {
        Some(pattern) => pattern::a_match(pattern, rng).map(Value::from),
        None => is_free_text(schema).then(|| format!("word{}", rng.u16(..1000)).into()),
    }
}
