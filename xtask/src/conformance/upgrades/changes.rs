//! Seeded pairs of releases of a CRD with two versions and no webhook.

use anyhow::Result;
use fastrand::Rng;
use serde_json::{Value, json};

use crate::conformance::derive::items;
use crate::server::text;

const RULES: &str = "x-kubernetes-validations";
const PRESERVE: &str = "x-kubernetes-preserve-unknown-fields";

const ROOT: &str = "
type: object
properties:
  spec:
    type: object
    properties:
      name: {type: string, maxLength: 20}
      count: {type: integer}
      mode: {type: string, enum: [a, b, c]}
      tags: {type: array, maxItems: 4, items: {type: string, maxLength: 20}}
      ports:
        type: array
        maxItems: 4
        items: {type: object, properties: {port: {type: integer}, label: {type: string, maxLength: 20}}}
      pools: {type: object, additionalProperties: {type: object, properties: {amount: {type: integer}}}}
      nested: {type: object, properties: {depth: {type: integer}, flag: {type: boolean}}}
      free: {type: object, x-kubernetes-preserve-unknown-fields: true}
  status: {type: object, properties: {phase: {type: string, enum: [a, b]}, ready: {type: integer}}}
";

/// The old release and the new one. The server may refuse either.
pub fn pair(rng: &mut Rng, kind: &str) -> Result<[Value; 2]> {
    let mut schema: Value = serde_yaml::from_str(ROOT)?;
    (0..rng.u8(..4)).for_each(|_| change_schema(rng, &mut schema));
    let (plural, stores_first) = (format!("{}s", kind.to_lowercase()), rng.bool());
    let version = |name, storage| json!({ "name": name, "served": true, "storage": storage, "schema": { "openAPIV3Schema": schema } });
    let mut old = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": { "name": format!("{plural}.upgrades.example.com") },
        "spec": {
            "group": "upgrades.example.com", "scope": "Cluster", "names": { "kind": kind, "plural": plural },
            "versions": [version("v1", stores_first), version("v2", !stores_first)],
        },
    });
    if rng.u8(..4) == 0 {
        change_schema(
            rng,
            &mut old["spec"]["versions"][usize::from(stores_first)]["schema"]["openAPIV3Schema"],
        );
    }

    let mut new = old.clone();
    (0..rng.u8(1..3)).for_each(|_| change_crd(rng, &mut new));
    Ok(if rng.u8(..3) == 0 { [new, old] } else { [old, new] })
}

fn change_crd(rng: &mut Rng, crd: &mut Value) {
    let (sort, seed) = (rng.usize(..12), rng.u64(..));
    for (index, version) in crd["spec"]["versions"].as_array_mut().into_iter().flatten().enumerate()
    {
        match sort {
            0 | 1 if sort != index => {}
            2 | 3 => version["storage"] = (version["storage"] == false).into(),
            _ => {
                change_schema(&mut Rng::with_seed(seed), &mut version["schema"]["openAPIV3Schema"])
            }
        }
    }
}

fn names(schema: &Value) -> Vec<String> {
    schema["properties"].as_object().into_iter().flat_map(|fields| fields.keys().cloned()).collect()
}

fn change_schema(rng: &mut Rng, root: &mut Value) {
    let mut schema = &mut root["properties"][if rng.u8(..8) == 0 { "status" } else { "spec" }];
    if rng.u8(..3) == 0 {
        return change_rules(rng, schema);
    }
    while rng.u8(..3) > 0 {
        let parts =
            ["items", "additionalProperties"].into_iter().filter(|key| schema[key].is_object());
        let fields = names(schema).into_iter().map(|name| format!("properties/{name}"));
        let Some(part) = rng.choice(Vec::from_iter(parts.map(str::to_owned).chain(fields))) else {
            break;
        };
        schema = part.split('/').fold(schema, |schema, key| &mut schema[key]);
    }
    change_keyword(rng, schema);
}

fn toggle(schema: &mut Value, keyword: &str, value: Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    if keywords.insert(keyword.to_owned(), value.clone()) == Some(value) {
        keywords.remove(keyword);
    }
}

fn toggle_item(schema: &mut Value, keyword: &str, item: Value) {
    let mut list = items(&schema[keyword]).to_vec();
    match list.iter().position(|other| *other == item) {
        Some(index) => drop(list.remove(index)),
        None => list.push(item),
    }
    schema.as_object_mut().into_iter().for_each(|keywords| drop(keywords.remove(keyword)));
    if !list.is_empty() {
        schema[keyword] = list.into();
    }
}

fn add_field(rng: &mut Rng, object: &mut Value) -> String {
    let fields = [
        json!({ "type": "integer" }),
        json!({ "type": "integer", "default": 3 }),
        json!({ "type": "string", "maxLength": 20 }),
        json!({ "type": "object", "properties": { "inner": { "type": "boolean" } } }),
    ];
    // A maker of objects uses `key` where fields are free.
    let name = rng.choice(["extra", "other", "key"]).unwrap_or_default();
    object["properties"][name] = rng.choice(fields).into();
    name.to_owned()
}

fn change_keyword(rng: &mut Rng, schema: &mut Value) {
    let (small, word) = (rng.u8(..5), rng.choice(["a", "b", "c", "d"]));
    let fields = rng.choose_multiple(names(schema), 2);
    match (text(&schema["type"]), rng.u8(..10), &fields[..]) {
        (_, 0, _) => toggle(schema, "nullable", true.into()),
        ("object", 1..=3, [name, ..]) => {
            drop(schema["properties"].as_object_mut().map(|all| all.remove(name)))
        }
        ("object", 4, [name, ..]) => toggle_item(schema, "required", name.as_str().into()),
        ("object", 5, [first, second]) => {
            let junctor = if rng.bool() { "oneOf" } else { "anyOf" };
            schema[junctor] = json!([{ "required": [first] }, { "required": [second] }]);
        }
        ("object", 6, _) => toggle(schema, "maxProperties", (small + 1).into()),
        ("object", 7, _) => toggle(schema, PRESERVE, true.into()),
        ("object", 1..=3, []) => *schema = json!({ "type": "object" }),
        ("object", ..) => drop(add_field(rng, schema)),
        (_, 1, _) => {
            *schema = json!({ "type": rng.choice(["string", "integer", "number", "object"]) })
        }
        ("array", 2..=4, _) => toggle(schema, "x-kubernetes-list-type", "set".into()),
        ("array", ..) => {
            toggle(schema, if rng.bool() { "minItems" } else { "maxItems" }, small.into())
        }
        ("string", 2..=4, _) => toggle_item(schema, "enum", word.into()),
        ("string", 5, _) => toggle(schema, "default", word.into()),
        ("string", 6, _) => toggle(schema, "pattern", "^[a-z]*$".into()),
        ("string", ..) => {
            toggle(schema, if rng.bool() { "minLength" } else { "maxLength" }, (small * 2).into())
        }
        ("boolean", ..) => toggle(schema, "default", true.into()),
        (_, 2, _) => toggle(schema, "default", small.into()),
        _ => toggle(schema, if rng.bool() { "minimum" } else { "maximum" }, small.into()),
    }
}

fn change_rules(rng: &mut Rng, object: &mut Value) {
    let old = text(&object[RULES][0]["rule"]).to_owned();
    let added = rng.bool().then(|| add_field(rng, object));
    let about_added = test(rng, "self", object, added);
    let about_any = test(rng, "self", object, None);
    let edits = [
        ("1", "2"),
        ("2", "1"),
        ("<", "<="),
        (">", ">="),
        ("'a'", "'a', 'b'"),
        ("item", "each"),
        ("&&", "||"),
        ("||", "&&"),
    ];
    let rule = match (
        rng.u8(..6),
        rng.choice(Vec::from_iter(edits.into_iter().filter(|(from, _)| old.contains(from)))),
    ) {
        (0..=2, Some((from, to))) => old.replace(from, to),
        (3, Some(_)) => format!("({old}) || {about_added}"),
        (4, Some(_)) => format!("({old}) && {about_added}"),
        (0, _) => about_added,
        (1, _) => format!("!({about_any} && {about_added})"),
        (2, _) => format!("{about_added} ? {about_any} : true"),
        (3, _) => format!("[{about_any}, {about_added}].filter(x, x).size() <= 1"),
        _ => format!("{about_any} || {about_added}"),
    };
    object[RULES] = json!([{ "rule": rule }]);
}

/// A test of one field, which may end in an error where the field is absent.
fn test(rng: &mut Rng, path: &str, object: &Value, field: Option<String>) -> String {
    let Some(name) = field.or_else(|| rng.choice(names(object))) else { return "true".to_owned() };
    let (schema, path) = (&object["properties"][&name], format!("{path}.{name}"));
    let bound = format!("{} {}", rng.choice(["<", ">", "!="]).unwrap_or_default(), rng.u8(1..3));
    let of_value = match text(&schema["type"]) {
        "integer" => format!("{path} {bound}"),
        "string" if rng.bool() => format!("{path} in ['a', 'c']"),
        "array" if schema["items"]["type"] == "object" => {
            let quantifier = if rng.bool() { "all" } else { "exists" };
            format!("{path}.{quantifier}(item, {})", test(rng, "item", &schema["items"], None))
        }
        "string" | "array" => format!("size({path}) {bound}"),
        "object" => test(rng, &path, schema, None),
        _ => format!("has({path})"),
    };
    match rng.u8(..8) {
        0 => format!("({of_value})"),
        1 => format!("has({path})"),
        2 => format!("!has({path})"),
        3 | 4 => format!("(has({path}) && {of_value})"),
        _ => format!("(!has({path}) || {of_value})"),
    }
}
