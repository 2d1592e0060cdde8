//! Spoils the valid values that crdgen makes, so that the server refuses some.

use crdgen_check::object::Maker;
use crdgen_check::schema::StructuralSchema;
use fastrand::Rng;
use serde_json::{Map, Value, json};

use crate::conformance::derive::items;

/// Strings at the edges of each format, by words of a field's name or format. `|` parts them.
#[rustfmt::skip]
const STRINGS: &[(&str, &str)] = &[
    ("", "|a|abc-1|A b|ééé|Ωμέγα|x.y|a/b|5m|ab 12|my-name-|Ready|True|far-too-long-a-word"),
    ("bsonobjectid", "507f1f77bcf86cd799439011|507f1f77bcf86cd79943901"),
    ("byte", "aGk=|YQ==|YWJj|+/+/|aGk|-_-_"),
    ("cidr range", "10.0.0.0/8|10.0.0.1/8|0.0.0.0/0|010.0.0.0/8|2001:db8::/32|10.0.0.0/33"),
    ("creditcard", "4111 1111 1111 1111|378282246310005|4111111111111112"),
    ("date", "2028-02-29|2030-02-29|2030-1-1"),
    ("date-time", "2030-01-01T00:00:00Z|2029-06-30T23:59:59.5+02:00|2030-01-01t00:00:00z|2030-01-01T24:00:00Z"),
    ("duration", "1h30m|90s|0|3 days|1.5|-2m|1 fortnight"),
    ("email", "ada@example.com|Ada L <ada@example.com>|a..b@c|\"a b\"@c|a@[192.0.2.1]"),
    ("hexcolor", "#f80|ff8800|#ff88"),
    ("hostname", "www.example.com|a-b|ab-c|é.no|a.b1|a_b"),
    ("ipv4 ipv6 address", "10.1.2.3|192.0.2.1|010.1.2.3|::1|2001:db8::1|2001:DB8::1|::ffff:1.2.3.4|1.2.3.256"),
    ("isbn", "0321751043|978-0321751041|0321751044"),
    ("mac", "00:00:5e:00:53:01|0000.5e00.5301|00:00:5e:00:53"),
    ("memory quantity", "1|100m|1.5Gi|1024Mi|1023Mi|1e3|-5k|0.5|1GB|Ki"),
    ("release", "1.2.3|v1.2|1.0.0-rc.1|01.2.3|0.9|1.0.0+build"),
    ("rgbcolor", "rgb(1, 2,255)|rgb(01,2,3)"),
    ("ssn", "123-45-6789|123456789"),
    ("uri url", "https://example.com|https://example.com:8443|/a b?k=v|https://u@h/p?a=1&b=2#f|example.com|*|mailto:a@b"),
    ("uuid uuid4", "123e4567-e89b-42d3-a456-426614174000|123E4567e89b12d3c456426614174000"),
];

fn one_of(rng: &mut Rng, options: &Value) -> Value {
    rng.choice(items(options)).cloned().unwrap_or_default()
}

fn string(rng: &mut Rng, name: &str, schema: &Value) -> Value {
    let topic = schema["format"].as_str().unwrap_or(name);
    let fitting = STRINGS.iter().find(|(words, _)| words.split(' ').any(|word| word == topic));
    let (_, choices) = fitting.filter(|_| rng.u8(..12) > 0).unwrap_or(&STRINGS[0]);
    let mut text = rng.choice(Vec::from_iter(choices.split('|'))).unwrap_or_default().to_owned();
    if rng.u8(..8) == 0 {
        let at = text.floor_char_boundary(rng.usize(..=text.len()));
        text.insert(
            at,
            rng.choice(['0', '.', ':', '-', ' ', '%', '/', '@', 'a']).unwrap_or_default(),
        );
    }
    text.into()
}

fn number(rng: &mut Rng, schema: &Value) -> Value {
    match one_of(rng, &json!([schema["minimum"], schema["maximum"], null, null])).as_f64() {
        Some(bound) if bound.abs() < 1e15 => (bound as i64 + rng.i64(-1..=1)).into(),
        _ if schema["type"] == "number" => {
            one_of(rng, &json!([0, 1, 2, 3, 0.5, 1.5, 2.0, 2.5, 4.5, -2.25]))
        }
        _ => one_of(rng, &json!([0, 1, 1, 2, 2, 3, 4, 50, 100, -1, 70000, 2.0, 2147483648_i64])),
    }
}

pub fn metadata(rng: &mut Rng) -> Map<String, Value> {
    let owner = json!({ "apiVersion": "v1", "kind": "ConfigMap", "name": "a", "uid": "1", "controller": true });
    let mut rival = owner.clone();
    rival["uid"] = "2".into();
    let choices = json!({
        "labels": [{ "a": "b" }, { "example.com/A": "" }, { "a": null }, {}, { "a/b/c": "d" }, { "a": "b c" }, { "a": 1 }],
        "annotations": [{ "Example.com/a": "any text" }, null, { "a b": "c" }],
        "finalizers": [["example.com/a"], [], ["orphan", "foregroundDeletion"], ["a b"]],
        "ownerReferences": [[owner], [owner, owner], [owner, rival], [{ "apiVersion": "v1", "kind": "A", "name": "a" }]],
        "generateName": ["a-", "A-", "a/"],
        "lables": [{}],
    });
    let chosen = rng
        .choice(Vec::from_iter(choices.as_object().into_iter().flatten()))
        .filter(|_| rng.u8(..6) == 0);
    chosen.map(|(key, options)| (key.clone(), one_of(rng, options))).into_iter().collect()
}

/// Mostly one that fits the schema.
fn value<'a>(rng: &mut Rng, maker: &mut Maker<'a>, name: &str, schema: &'a Value) -> Value {
    match schema["type"].as_str() {
        _ if rng.u8(..20) == 0 => one_of(rng, &json!([null, null, true, 1, 1.5, "a", [], {}])),
        Some("string") | None if rng.u8(..3) > 0 => string(rng, name, schema),
        Some("integer" | "number") | None if rng.u8(..3) > 0 => number(rng, schema),
        // Long enough for a quadratic rule to pass its limit on cost, or just not.
        Some("array") if schema["maxItems"] == 1500 && rng.u8(..10) == 0 => {
            (1..rng.i32(570..585)).collect()
        }
        _ => {
            let mut made = maker.varied_value(StructuralSchema(schema));
            made.as_object_mut().into_iter().for_each(|fields| add_oddities(rng, fields, schema));
            made
        }
    }
}

fn add_oddities(rng: &mut Rng, fields: &mut Map<String, Value>, schema: &Value) {
    if rng.u8(..if schema["x-kubernetes-preserve-unknown-fields"] == true { 2 } else { 20 }) == 0 {
        fields.insert("surplus".to_owned(), json!({ "a": [1, null] }));
    }
    if schema["x-kubernetes-embedded-resource"] == true {
        fields.insert(
            "apiVersion".to_owned(),
            one_of(rng, &json!(["v1", "v1", "apps/v1", "a/b/c", ""])),
        );
        fields
            .insert("kind".to_owned(), one_of(rng, &json!(["Pod", "Pod", "Pod", "Secret", "a b"])));
        let mut inner = metadata(rng);
        inner.insert("name".to_owned(), one_of(rng, &json!(["My:Name", "", "a", "a/b"])));
        fields.insert("metadata".to_owned(), inner.into());
    }
}

/// Replaces, adds, removes, repeats or moves one part.
pub fn change<'a>(
    rng: &mut Rng,
    maker: &mut Maker<'a>,
    part: &mut Value,
    name: &str,
    schema: &'a Value,
) {
    let properties = Vec::from_iter(schema["properties"].as_object().into_iter().flatten());
    match part {
        Value::Array(list) if !list.is_empty() && rng.u8(..6) > 0 => {
            let index = rng.usize(..list.len());
            match rng.u8(..7) {
                0 => drop(list.remove(index)),
                1 => list.push(list[index].clone()),
                2 => list.reverse(),
                3 => list.push(value(rng, maker, name, &schema["items"])),
                _ => change(rng, maker, &mut list[index], name, &schema["items"]),
            }
        }
        Value::Object(fields) if !fields.is_empty() && rng.u8(..3) > 0 => {
            let key = rng.choice(Vec::from_iter(fields.keys().cloned())).unwrap_or_default();
            let inner = schema["properties"].get(&key).unwrap_or(&schema["additionalProperties"]);
            match fields.get_mut(&key).filter(|_| rng.u8(..6) > 0) {
                Some(field) => change(rng, maker, field, &key, inner),
                None => drop(fields.remove(&key)),
            }
        }
        Value::Object(fields) if let Some((key, property)) = rng.choice(properties) => {
            fields.insert(key.clone(), value(rng, maker, key, property));
        }
        _ => *part = value(rng, maker, name, schema),
    }
}
