//! Searches for a small object that passes a schema and its rules.

use std::collections::{HashMap, HashSet};

use crdgen_check::object::ValueValidator;
use crdgen_check::schema::{JsonType, Keyword, OBJECT_FIELDS, StructuralSchema, ValidationRule};
use serde_json::{Map, Value, json};

use super::{sample, text};

/// How many values are tried for one object, and how many that pass are kept for each schema.
const MOST_TRIES: usize = 400;
const MOST_KEPT: usize = 6;

const NOTHING: StructuralSchema<'static> = StructuralSchema(&Value::Null);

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

#[derive(Default)]
struct Search {
    validator: ValueValidator,
    /// By the schema's address.
    known: HashMap<*const Value, Vec<Value>>,
}

/// The object, and whether it passes.
pub(super) fn object(schema: StructuralSchema<'_>, api_version: &str, kind: &str) -> (Value, bool) {
    let mut search = Search::default();
    let name_schema = schema.property("metadata").and_then(|metadata| metadata.property("name"));
    let name = name_schema.map_or(json!("example"), |name| search.first(name));
    let mut start =
        json!({ "apiVersion": api_version, "kind": kind, "metadata": { "name": name } });
    if let Some(spec) = schema.property("spec") {
        start["spec"] = search.first(spec);
    }
    let mut tries = search.objects(schema, start.as_object().cloned().unwrap_or_default());
    for name in literals(&rules(schema)).into_iter().filter(Value::is_string) {
        let mut named = tries.first().unwrap_or(&start).clone();
        named["metadata"]["name"] = name;
        tries.push(named);
    }
    // So marked, its rules see the object's name.
    let mut whole = schema.0.as_object().cloned().unwrap_or_default();
    whole.insert(Keyword::EmbeddedResource.name().into(), true.into());
    let whole = Value::from(whole);
    let passing =
        tries.iter().find(|value| search.validator.accepts(StructuralSchema(&whole), value));
    (passing.or(tries.first()).cloned().unwrap_or(start), passing.is_some())
}

fn rules(schema: StructuralSchema<'_>) -> String {
    Vec::from_iter(schema.rules().map(ValidationRule::expression)).join(" ")
}

/// The strings and numbers that rules name.
fn literals(rules: &str) -> Vec<Value> {
    let parts: Vec<&str> = rules.split(['\'', '"']).collect();
    let strings = parts.iter().skip(1).step_by(2).flat_map(|text| {
        [(*text).to_owned(), format!("{text}example")]
            .into_iter()
            .chain(sample::matches(&text.replace("\\\\", "\\"), 1).into_iter().take(1))
    });
    let numbers = parts
        .iter()
        .step_by(2)
        .flat_map(|code| code.split(|c: char| !c.is_ascii_digit()))
        .filter_map(|digits| digits.parse::<i32>().ok());
    strings
        .map(Value::from)
        .chain(
            numbers
                .map(i64::from)
                .flat_map(|number| [number, number + 1, number - 1])
                .map(Value::from),
        )
        .collect()
}

impl Search {
    fn first(&mut self, schema: StructuralSchema<'_>) -> Value {
        self.values(schema).swap_remove(0)
    }

    /// Values that pass, the plainest first; else one that does not.
    fn values(&mut self, schema: StructuralSchema<'_>) -> Vec<Value> {
        if !schema.exists() {
            return vec![json!("example"), json!("second")];
        }
        if let Some(known) = self.known.get(&std::ptr::from_ref(schema.0)) {
            return known.clone();
        }
        let tries = self.tries(schema);
        let mut passing: Vec<Value> = Vec::new();
        for value in &tries {
            if passing.len() < MOST_KEPT
                && !value.is_null()
                && !passing.contains(value)
                && self.validator.accepts(schema, value)
            {
                passing.push(value.clone());
            }
        }
        if passing.is_empty() {
            passing.push(if schema.is_nullable() {
                Value::Null
            } else {
                tries.into_iter().next().unwrap_or_default()
            });
        }
        self.known.insert(std::ptr::from_ref(schema.0), passing.clone());
        passing
    }

    fn tries(&mut self, schema: StructuralSchema<'_>) -> Vec<Value> {
        let branches = [Keyword::OneOf, Keyword::AnyOf]
            .into_iter()
            .flat_map(|junctor| schema.branches(junctor));
        let listed = [schema].into_iter().chain(branches).flat_map(StructuralSchema::enum_values);
        let mut tries: Vec<Value> =
            schema.stated(Keyword::Example).into_iter().chain(listed).cloned().collect();
        match schema.json_type() {
            Some(JsonType::Object) => tries.extend(self.objects(schema, Map::new())),
            Some(JsonType::Array) => tries.extend(self.lists(schema)),
            Some(JsonType::String) => tries.extend(strings(schema)),
            Some(JsonType::Integer | JsonType::Number) => tries.extend(numbers(schema)),
            Some(JsonType::Boolean) => tries.extend([json!(false), json!(true)]),
            _ if schema.is_int_or_string() => {
                tries.extend(numbers(schema).into_iter().chain(strings(schema)))
            }
            _ => tries.extend(
                self.objects(schema, Map::new())
                    .into_iter()
                    .chain([json!("example"), json!(1), json!(true), json!([])])
                    .chain(self.lists(schema)),
            ),
        }
        tries.extend(
            schema.stated(Keyword::Default).cloned().into_iter().chain(literals(&rules(schema))),
        );
        tries
    }

    /// `count` different values, as far as there are so many.
    fn several(
        &mut self,
        schema: StructuralSchema<'_>,
        count: usize,
        keys: &[Value],
    ) -> Vec<Value> {
        let values = self.values(schema);
        // Lists of lists that each need many items would multiply.
        let count = if values.iter().any(|value| value.to_string().len() * count > sample::LONGEST)
        {
            count.min(1)
        } else {
            count
        };
        let nth = |index: usize| {
            let mut value = values[if keys.is_empty() { index % values.len() } else { 0 }].clone();
            for (key, field) in keys
                .iter()
                .filter_map(|key| Some((text(key), schema.property(text(key))?)))
                .filter(|_| index > 0)
            {
                let choices = self.values(field);
                value.as_object_mut().map(|entries| {
                    entries.insert(key.to_owned(), choices[index % choices.len()].clone())
                });
            }
            value
        };
        (0..count).map(nth).collect()
    }

    fn lists(&mut self, schema: StructuralSchema<'_>) -> Vec<Value> {
        let least = schema.count(Keyword::MinItems).unwrap_or(0).min(64) as usize;
        let mut list_of =
            |count| Value::from(self.several(schema.items(), count, schema.list_map_keys()));
        vec![
            if least == 0 { json!([]) } else { list_of(least) },
            list_of(least + 1),
            list_of(least + 2),
        ]
    }

    fn objects(
        &mut self,
        schema: StructuralSchema<'_>,
        mut base: Map<String, Value>,
    ) -> Vec<Value> {
        let all = schema.properties();
        for name in schema.required() {
            if !base.contains_key(name) {
                base.insert(name.to_owned(), self.first(schema.field(name)));
            }
        }
        if schema.is_embedded_resource() {
            base.extend(
                [
                    ("apiVersion", json!("v1")),
                    ("kind", json!("ConfigMap")),
                    ("metadata", json!({ "name": "example" })),
                ]
                .map(|(key, value)| (key.to_owned(), value)),
            );
        }
        let mut spare = all
            .iter()
            .map(|(name, field)| ((*name).to_owned(), *field))
            .chain((1..64).map(|number| (format!("key{number}"), schema.map_values())));
        while (base.len() as u64) < schema.count(Keyword::MinProperties).unwrap_or(0)
            && let Some((name, field)) = spare.next()
        {
            let value = self.first(field);
            base.entry(name).or_insert(value);
        }
        let mut tries = self.branches(schema, schema, base);
        if schema.map_values().exists() {
            tries.push(Map::from_iter([("key1".to_owned(), self.first(schema.map_values()))]));
        }

        // A rule may want other values, or fields that are optional: one change, then two.
        let rules = rules(schema);
        let (mut changes, mut literals): (Vec<(&str, Value)>, _) = (Vec::new(), literals(&rules));
        let mut seen = HashSet::new();
        literals.retain(|value| seen.len() < MOST_TRIES && seen.insert(value.to_string()));
        for (name, field) in all
            .into_iter()
            .filter(|(name, _)| rules.contains(name) && !OBJECT_FIELDS.contains(name))
        {
            if changes.len() >= MOST_TRIES {
                break;
            }
            let named = literals
                .iter()
                .filter(|value| field.has(Keyword::Type) && self.validator.accepts(field, value))
                .cloned()
                .collect::<Vec<_>>();
            changes.extend(self.values(field).into_iter().chain(named).map(|value| (name, value)));
        }
        let mut from = 0;
        for _ in 0..2 {
            let round = tries[from..].iter().flat_map(|earlier| {
                changes.iter().map(move |(name, value)| {
                    let mut next = earlier.clone();
                    next.insert((*name).to_owned(), value.clone());
                    next
                })
            });
            let round: Vec<_> = round.take(MOST_TRIES).collect();
            from = tries.len();
            tries.extend(round);
        }
        tries.into_iter().map(Value::Object).collect()
    }

    /// `base`, completed for each way to meet the junctors of `branch`.
    fn branches(
        &mut self,
        schema: StructuralSchema<'_>,
        branch: StructuralSchema<'_>,
        base: Map<String, Value>,
    ) -> Vec<Map<String, Value>> {
        let mut tries = vec![base];
        let alternatives = [Keyword::OneOf, Keyword::AnyOf]
            .map(|junctor| Vec::from_iter(branch.branches(junctor)));
        // A branch of `allOf` is a choice of one.
        let choices =
            alternatives.into_iter().chain(branch.branches(Keyword::AllOf).map(|only| vec![only]));
        for choices in choices.filter(|choices| !choices.is_empty()) {
            let mut next = Vec::new();
            for (earlier, choice) in tries
                .iter()
                .flat_map(|earlier| choices.iter().map(move |choice| (earlier, *choice)))
                .take(MOST_TRIES)
            {
                let mut object = earlier.clone();
                self.meet(&mut object, schema, choice);
                next.extend(self.branches(schema, choice, object));
            }
            tries = next;
        }
        tries
    }

    fn meet(
        &mut self,
        object: &mut Map<String, Value>,
        schema: StructuralSchema<'_>,
        branch: StructuralSchema<'_>,
    ) {
        for name in branch.required() {
            let (field, asked) = (
                schema.property(name).unwrap_or(NOTHING),
                branch.property(name).unwrap_or(NOTHING),
            );
            let mut tries =
                Vec::from_iter(object.get(name).into_iter().chain(asked.enum_values()).cloned());
            tries.extend(self.values(field));
            if let Some(mut inner) = tries.iter().find_map(|value| value.as_object().cloned()) {
                self.meet(&mut inner, field, asked);
                tries.extend(self.branches(field, asked, inner).into_iter().map(Value::Object));
            }
            tries.extend(numbers(asked).into_iter().chain(strings(asked)).chain(self.lists(field)));
            let fitting = tries.iter().position(|value| {
                self.validator.accepts(asked, value) && self.validator.accepts(field, value)
            });
            object.insert(name.to_owned(), tries.swap_remove(fitting.unwrap_or(0)));
        }
    }
}

fn strings(schema: StructuralSchema<'_>) -> Vec<Value> {
    let (format, rules) = (schema.format().replace('-', ""), rules(schema));
    let forms = FORMATS
        .iter()
        .filter(|(name, _)| *name == format)
        .chain(FORMS.iter().filter(|(call, _)| rules.contains(call)));
    let mut tries: Vec<String> = forms.map(|(_, text)| (*text).to_owned()).collect();
    let least =
        schema.count(Keyword::MinLength).unwrap_or(0).clamp(1, sample::LONGEST as u64) as usize;
    if tries.is_empty() {
        let most = schema.count(Keyword::MaxLength).unwrap_or(u64::MAX).min(sample::LONGEST as u64)
            as usize;
        tries.extend(
            ["example", "second", "third", "fourth"].map(|word| format!("{word:x<least$.most$}")),
        );
    }
    tries.extend(schema.pattern().into_iter().flat_map(|pattern| sample::matches(pattern, least)));
    tries.into_iter().map(Value::from).collect()
}

fn numbers(schema: StructuralSchema<'_>) -> Vec<Value> {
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
