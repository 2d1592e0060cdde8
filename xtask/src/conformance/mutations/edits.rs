//! Random edits to a CRD. Each gives a line that says what it did.

use fastrand::Rng;
use serde_json::{Value, json};

use super::SCHEMA;

pub fn pick<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())]
}

fn one_of(rng: &mut Rng, options: Value) -> Value {
    options.get(rng.usize(..options.as_array().map_or(1, Vec::len))).cloned().unwrap_or_default()
}

/// The pointers of a schema and of all its parts.
pub fn pointers(schema: &Value, at: &str) -> Vec<String> {
    let properties = schema["properties"].as_object().into_iter().flatten();
    let named =
        properties.map(|(name, part)| (format!("properties/{}", name.replace('/', "~1")), part));
    let parts =
        named.chain(["items", "additionalProperties"].map(|key| (key.to_owned(), &schema[key])));
    let inner = parts
        .filter(|(_, part)| part.is_object())
        .flat_map(|(step, part)| pointers(part, &format!("{at}/{step}")));
    [at.to_owned()].into_iter().chain(inner).collect()
}

pub fn any_schema<'a>(
    rng: &mut Rng,
    crd: &'a mut Value,
    wanted: impl Fn(&Value) -> bool,
) -> &'a mut Value {
    let mut all = pointers(crd.pointer(SCHEMA).unwrap_or(&Value::Null), SCHEMA);
    all.retain(|pointer| crd.pointer(pointer).is_some_and(&wanted));
    let pointer = rng.choice(all).unwrap_or_else(|| SCHEMA.to_owned());
    crd.pointer_mut(&pointer).expect("every golden has a schema")
}

/// A value that is of the schema's type, most of the time.
pub fn value_for(rng: &mut Rng, schema: &Value) -> Value {
    let json_type = schema["type"].as_str().filter(|_| rng.u8(..12) > 0);
    match json_type
        .unwrap_or_else(|| pick(rng, &["string", "integer", "boolean", "null", "object", "array"]))
    {
        "string" if schema["enum"].is_array() && rng.bool() => one_of(rng, schema["enum"].clone()),
        "string" => one_of(
            rng,
            json!([
                "",
                "a",
                "abc-1",
                "A b",
                "10.0.0.1",
                "5m",
                "2030-01-01T00:00:00Z",
                "YQ==",
                "ééé"
            ]),
        ),
        "integer" => one_of(rng, json!([0, 1, -1, 4, 50, 70000])),
        "number" => one_of(rng, json!([0, 0.5, 1000, -2.25])),
        "boolean" => rng.bool().into(),
        "array" if schema.is_object() => {
            (0..rng.u8(..3)).map(|_| value_for(rng, &schema["items"])).collect()
        }
        "object" if schema["additionalProperties"].is_object() => {
            json!({ "k": value_for(rng, &schema["additionalProperties"]) })
        }
        "object" => {
            let is_required = |name: &str| {
                schema["required"].as_array().is_some_and(|names| names.contains(&name.into()))
            };
            let mut entries: Vec<(String, Value)> =
                (rng.u8(..10) == 0).then(|| ("extra".into(), json!(1))).into_iter().collect();
            for (name, property) in schema["properties"].as_object().into_iter().flatten() {
                if rng.u8(..10) < if is_required(name) { 9 } else { 3 } {
                    entries.push((name.clone(), value_for(rng, property)));
                }
            }
            entries.into_iter().collect()
        }
        _ => Value::Null,
    }
}

fn pattern(rng: &mut Rng) -> String {
    let pieces = r"a b 1 - ^ $ . * + ? | ( ) ( ) (?: (?i) (?P<n> (?= (?<! (?x) [ ] [a-z] [^ [[:alpha:]] [z-a] {2} {1,3} {600} {,2} { }
        {3,1} \d \w \s \b \z \Z \pL \p{Greek} \p{Emoji} \1 \12 \x41 \x{1F} \u0041 \Q \E \. \- \h \ é";
    let pieces: Vec<&str> = pieces.split_whitespace().collect();
    (0..rng.u8(1..6)).map(|_| pick(rng, &pieces)).collect()
}

fn set(object: &mut Value, key: &str, value: Value) -> String {
    let before = format!("{:.150}", object.to_string());
    object[key] = value;
    format!("{key} = {} in {before}", object[key])
}

pub fn in_schema(rng: &mut Rng, crd: &mut Value) -> String {
    let sort = rng.u8(..20);
    let schema = any_schema(rng, crd, |schema| match sort {
        0..3 => schema["type"] == "string",
        3..6 => schema["type"] == "array",
        6..8 => !schema["default"].is_null(),
        _ => true,
    });
    let names = |schema: &Value| {
        schema["properties"]
            .as_object()
            .into_iter()
            .flatten()
            .map(|(name, _)| name.clone())
            .collect::<Vec<_>>()
    };
    let (name, item_name) = (
        rng.choice(names(schema)).unwrap_or("a".into()),
        rng.choice(names(&schema["items"])).unwrap_or("a".into()),
    );
    let (key, value) = match sort {
        0..3 => ("pattern", pattern(rng).into()),
        3..6 => {
            schema["x-kubernetes-list-map-keys"] =
                one_of(rng, json!([[], [], [item_name], [item_name], [item_name, item_name]]));
            (
                "x-kubernetes-list-type",
                one_of(rng, json!(["map", "map", "set", "set", "atomic", "bag"])),
            )
        }
        6..8 => {
            let bounds = [
                "minimum",
                "maximum",
                "multipleOf",
                "minLength",
                "maxLength",
                "minItems",
                "maxItems",
                "minProperties",
                "maxProperties",
            ];
            (pick(rng, &bounds), rng.u8(1..6).into())
        }
        8..13 => ("default", value_for(rng, schema)),
        13 => {
            let keys: Vec<String> = schema
                .as_object()
                .into_iter()
                .flat_map(|keywords| keywords.keys().cloned())
                .collect();
            let key = rng.choice(keys).unwrap_or_default();
            schema.as_object_mut().map(|keywords| keywords.remove(&key));
            return format!("no {key} in {:.150}", schema.to_string());
        }
        14 | 15 => {
            let branches = json!([
                {}, { "required": [name] }, { "type": "string" }, { "description": "a" }, { "nullable": true }, { "minLength": 1 },
                { "properties": { name.clone(): { "minLength": 1 } } }, { "items": { "minimum": 1 } }, { "default": 1 },
                { "pattern": "(" }, { "additionalProperties": false }, { "not": { "title": "a" } }, { "uniqueItems": true },
            ]);
            let (junctor, branch) =
                (pick(rng, &["allOf", "anyOf", "oneOf", "not"]), one_of(rng, branches));
            (junctor, if junctor == "not" { branch } else { json!([branch]) })
        }
        _ => {
            let choices = [
                (
                    "type",
                    json!(["string", "object", "array", "integer", "null", "text", ["string"]]),
                ),
                (
                    "format",
                    json!(["date-time", "byte", "ip", "int32", "uuid", "duration", "hostname"]),
                ),
                ("nullable", json!([true, false, "yes"])),
                ("enum", json!([["a"], [1, 2], [], [null]])),
                ("additionalProperties", json!([true, false, {}, { "type": "string" }])),
                (
                    "properties",
                    json!([{}, { "a": {} }, { "kind": { "type": "integer" } }, { "metadata": { "type": "object", "title": "a" } }]),
                ),
                (
                    "items",
                    json!([{}, [{ "type": "string" }], { "type": "string", "maxlength": 1 }]),
                ),
                ("required", json!([["a"], "a"])),
                ("x-kubernetes-preserve-unknown-fields", json!([true, false])),
                ("x-kubernetes-embedded-resource", json!([true])),
                ("x-kubernetes-int-or-string", json!([true])),
                ("x-kubernetes-map-type", json!(["atomic", "granular", "set"])),
                (pick(rng, &["$ref", "$schema", "id", "const", "maxlength"]), json!(["a"])),
                (
                    pick(rng, &["definitions", "patternProperties", "dependencies"]),
                    json!([{}, { "a": { "type": "string" } }]),
                ),
                (
                    pick(rng, &["uniqueItems", "additionalItems", "exclusiveMinimum"]),
                    json!([true, false, 1]),
                ),
                (pick(rng, &["maxLength", "maxItems"]), json!([-1, 0, 1.5, "1"])),
            ];
            let (key, values) = choices[rng.usize(..choices.len())].clone();
            (key, one_of(rng, values))
        }
    };
    set(schema, key, value)
}

pub fn round_schema(rng: &mut Rng, crd: &mut Value) -> String {
    let word = one_of(
        rng,
        json!(["abc", "a-b", "Abc", "1a", "a_b", "a.b", "a-", "", "a".repeat(60), "a".repeat(64)]),
    );
    let field =
        rng.choice(pointers(crd.pointer(SCHEMA).unwrap_or(&Value::Null), "")).unwrap_or_default();
    let field = field
        .replace("/properties/", ".")
        .replace("/additionalProperties", ".k")
        .replace("/items", "[0]");
    let path = one_of(
        rng,
        json!([field, field, field, ".spec.none", ".status.a", "spec.a", ".metadata.name", ""]),
    );
    let (pointer, key, value) = match rng.u8(..12) {
        0 => {
            let group = one_of(
                rng,
                json!([
                    "a.b",
                    "example",
                    "A.com",
                    "a..b",
                    "a.k8s.io",
                    "k8s.io",
                    "x-k8s.io",
                    "a.kubernetes.io"
                ]),
            );
            crd["metadata"]["annotations"] = json!({ "api-approved.kubernetes.io": one_of(rng, json!(["", "yes", "unapproved", "https://example.com/1"])) });
            crd["metadata"]["name"] =
                format!("{}.{}", super::text(&crd["spec"]["names"]["plural"]), super::text(&group))
                    .into();
            ("/spec", "group", group)
        }
        1 | 2 => ("/spec/names", pick(rng, &["plural", "singular", "kind", "listKind"]), word),
        3 => ("/spec/names", pick(rng, &["shortNames", "categories"]), json!([word])),
        4 => (
            "/metadata",
            pick(rng, &["labels", "annotations"]),
            json!({ pick(rng, &["a", "a/b", "A.b/c", "a/b/c", "a b", "-a"]): word }),
        ),
        5 => {
            let (kind, format) = (
                pick(rng, &["string", "date", "array", "integer"]),
                pick(rng, &["", "", "int32", "uint32"]),
            );
            (
                "/spec/versions/0",
                "additionalPrinterColumns",
                json!([{ "name": word, "type": kind, "format": format, "jsonPath": path }]),
            )
        }
        6 => (
            "/spec/versions/0",
            "selectableFields",
            vec![json!({ "jsonPath": path }); pick(rng, &[1, 1, 1, 2])].into(),
        ),
        7 => {
            let scale = json!({ "specReplicasPath": path, "statusReplicasPath": pick(rng, &[".status.a", ".status.a", ".a"]), "labelSelectorPath": pick(rng, &["", ".spec.a", ".a"]) });
            (
                "/spec/versions/0",
                "subresources",
                one_of(rng, json!([{ "status": {} }, { "scale": scale }, { "scale": scale }])),
            )
        }
        8 => {
            crd["spec"]["versions"][0]["deprecated"] = rng.bool().into();
            (
                "/spec/versions/0",
                "deprecationWarning",
                one_of(rng, json!(["old", "", "a\nb", "é", "a".repeat(257)])),
            )
        }
        9 => {
            let choices = [
                ("name", word),
                ("storage", rng.bool().into()),
                ("served", false.into()),
                ("schema", json!({})),
            ];
            let (key, value) = choices[rng.usize(..choices.len())].clone();
            ("/spec/versions/0", key, value)
        }
        _ => {
            let url = pick(
                rng,
                &[
                    "https://example.com/a",
                    "http://example.com",
                    "https://u@example.com",
                    "https://example.com?a",
                    "https://",
                ],
            );
            let service = json!({ "name": word, "namespace": "a", "path": pick(rng, &["/", "/a/b", "a", "/A", "/a//b", "/a/"]), "port": pick(rng, &[443, 443, 0, 70000]) });
            let client = one_of(
                rng,
                json!([{ "url": url }, { "service": service }, { "service": service }, { "url": url, "service": service }, null]),
            );
            let versions =
                one_of(rng, json!([["v1"], ["v1"], ["v1", "v2"], ["v2"], [], ["v1", "v1"]]));
            let webhook = json!({ "clientConfig": client, "conversionReviewVersions": versions });
            (
                "/spec",
                "conversion",
                json!({ "strategy": pick(rng, &["Webhook", "Webhook", "Webhook", "None", "webhook"]), "webhook": webhook }),
            )
        }
    };
    crd.pointer_mut(pointer).map(|object| set(object, key, value)).unwrap_or_default()
}
