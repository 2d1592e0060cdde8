//! Searches for small values that pass a schema and its rules.

use std::collections::HashSet;

use serde_json::{Map, Value, json};

use super::scalars::{numbers, rules, strings};
use super::{Maker, pattern};
use crate::json::text;
use crate::schema::{JsonType, Keyword, OBJECT_FIELDS, StructuralSchema};

/// How many values are tried for one object, and how many that pass are kept for each schema.
const MOST_TRIES: usize = 400;
const MOST_KEPT: usize = 6;

const NOTHING: StructuralSchema<'static> = StructuralSchema(&Value::Null);

/// The strings and numbers that rules name.
fn literals(rules: &str) -> Vec<Value> {
    let parts: Vec<&str> = rules.split(['\'', '"']).collect();
    let strings = parts.iter().skip(1).step_by(2).flat_map(|text| {
        [(*text).to_owned(), format!("{text}example")]
            .into_iter()
            .chain(pattern::matches(&text.replace("\\\\", "\\"), 1).into_iter().take(1))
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

impl<'a> Maker<'a> {
    /// The object, and whether it passes.
    pub fn plainest_object(
        &mut self,
        schema: StructuralSchema<'a>,
        api_version: &str,
        kind: &str,
    ) -> (Value, bool) {
        let name_schema =
            schema.property("metadata").and_then(|metadata| metadata.property("name"));
        let name = name_schema.map_or(json!("example"), |name| self.first(name));
        let mut start =
            json!({ "apiVersion": api_version, "kind": kind, "metadata": { "name": name } });
        if let Some(spec) = schema.property("spec") {
            start["spec"] = self.first(spec);
        }
        let mut tries = self.objects(schema, start.as_object().cloned().unwrap_or_default());
        for name in literals(&rules(schema)).into_iter().filter(Value::is_string) {
            let mut named = tries.first().unwrap_or(&start).clone();
            named["metadata"]["name"] = name;
            tries.push(named);
        }
        let passing = tries.iter().find(|value| self.trials.accepts_object(schema, value));
        (passing.or(tries.first()).cloned().unwrap_or(start), passing.is_some())
    }

    fn first(&mut self, schema: StructuralSchema<'a>) -> Value {
        self.values(schema).swap_remove(0)
    }

    /// Values that pass, the plainest first; else one that does not.
    pub fn values(&mut self, schema: StructuralSchema<'a>) -> Vec<Value> {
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
                && self.trials.accepts(schema, value)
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

    pub(super) fn tries(&mut self, schema: StructuralSchema<'a>) -> Vec<Value> {
        let branches = [Keyword::OneOf, Keyword::AnyOf, Keyword::AllOf]
            .into_iter()
            .flat_map(|junctor| schema.branches(junctor));
        let listed = [schema].into_iter().chain(branches).flat_map(StructuralSchema::enum_values);
        // No server checks an example, so it may have fields that the schema lacks.
        let example = schema.stated(Keyword::Example).filter(|it| self.trials.keeps(schema, it));
        let mut tries: Vec<Value> = example.into_iter().chain(listed).cloned().collect();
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
        schema: StructuralSchema<'a>,
        count: usize,
        keys: &[Value],
    ) -> Vec<Value> {
        let values = self.values(schema);
        // Lists of lists that each need many items would multiply.
        let count = if values.iter().any(|value| value.to_string().len() * count > pattern::LONGEST)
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

    fn lists(&mut self, schema: StructuralSchema<'a>) -> Vec<Value> {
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
        schema: StructuralSchema<'a>,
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
                .filter(|value| field.has(Keyword::Type) && self.trials.accepts(field, value))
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
        schema: StructuralSchema<'a>,
        branch: StructuralSchema<'a>,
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
        schema: StructuralSchema<'a>,
        branch: StructuralSchema<'a>,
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
                self.trials.accepts(asked, value) && self.trials.accepts(field, value)
            });
            object.insert(name.to_owned(), tries.swap_remove(fitting.unwrap_or(0)));
        }
    }
}
