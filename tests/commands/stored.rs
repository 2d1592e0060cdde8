//! `validate --stored`, and the objects that `Validator` makes. Conformance holds both to the real server.

use std::collections::BTreeSet;

use crdgen::{Code, Validator};
use serde_json::{Value, json};

use crate::support::*;

const SPEC: &str = "
type: object
required: [degrees, fuel]
properties:
  degrees: {type: integer, format: uint16, minimum: 0, maximum: 1300}
  fuel: {type: string, enum: [gas, wood], default: gas}
  cone: {type: integer, x-kubernetes-validations: [{rule: self < 10}, {rule: self >= oldSelf}]}
  shelves: {type: object, additionalProperties: {type: object, properties: {pots: {type: integer}}}}
  plain: {type: object}
";

fn version(name: &str, spec: &str, is_stored: bool) -> Value {
    let spec: Value = serde_yaml::from_str(spec).unwrap();
    let status = json!({ "type": "object", "properties": { "phase": { "type": "string", "enum": ["Hot"] } } });
    let schema = json!({ "type": "object", "properties": { "spec": spec, "status": status } });
    json!({ "name": name, "served": true, "storage": is_stored, "subresources": { "status": {} }, "schema": { "openAPIV3Schema": schema } })
}

fn crd(versions: &[Value]) -> Value {
    json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": { "name": "kilns.example.com" },
        "spec": { "group": "example.com", "scope": "Namespaced", "names": { "kind": "Kiln", "plural": "kilns" }, "versions": versions },
    })
}

fn one_version() -> Value {
    crd(&[version("v1", SPEC, true)])
}

/// As kubectl prints it.
fn dump(specs: impl IntoIterator<Item = Value>) -> Value {
    let object = |(number, spec)| {
        let metadata = json!({ "name": format!("k{number}"), "namespace": "works", "uid": "1", "managedFields": [{}] });
        json!({ "apiVersion": "example.com/v1", "kind": "Kiln", "metadata": metadata, "spec": spec })
    };
    json!({ "apiVersion": "v1", "items": Vec::from_iter(specs.into_iter().enumerate().map(object)), "kind": "List" })
}

fn yaml(value: &Value) -> String {
    serde_yaml::to_string(value).unwrap()
}

fn judge(crd: &Value, dump: &str, format: &str) -> Run {
    Project::new(&[("api.yaml", &yaml(crd)), ("dump.yaml", dump)])
        .run(&format!("validate --stored dump.yaml --api api.yaml --message-format {format}"))
}

#[test]
fn each_harm_is_reported_once_with_its_objects() {
    let mut objects = dump([
        json!({ "degrees": 900, "gone": null }),
        json!({ "degrees": 900, "hold": 3, "shelves": { "top": { "load": 1 }, "low": { "load": 2 } } }),
        json!({ "degrees": 1400, "hold": 4, "cone": 12 }),
        json!({ "degrees": -1, "fuel": "coal" }),
        json!({ "cone": "six" }),
    ]);
    objects["items"][0]["status"] = json!({ "phase": "Smoking" });
    judge(&one_version(), &yaml(&objects), "short").reports(1, expect![[r#"
        note[validated]: checked 5 stored objects
        dump.yaml:15:12: error[unreadable-object]: the operator cannot read 1 Kiln object (works/k0): `status.phase` is `"Smoking"`, which is not among the values of `enum`; change the objects before the upgrade, or let the type take what they hold
        dump.yaml:26:5: error[pruned-data]: the server prunes data from 2 Kiln objects (works/k1, works/k2): `spec.hold` is not in the schema of v1; keep the field, or move its data first; if the data may go, allow `pruned-data:spec.hold`
        dump.yaml:29:9: error[pruned-data]: the server prunes data from 1 Kiln object (works/k1): `spec.shelves.low.load` is not in the schema of v1; keep the field, or move its data first; if the data may go, allow `pruned-data:spec.shelves[*].load`
        dump.yaml:41:11: warning[forgiven-value]: the schema would no longer take 1 Kiln object (works/k2): `spec.cone` fails a rule: `self < 10`; the server keeps the value, and refuses a change that leaves it invalid
        dump.yaml:42:14: warning[forgiven-value]: the schema would no longer take 1 Kiln object (works/k2): `spec.degrees` is 1400, and must be at most 1300; the server keeps the value, and refuses a change that leaves it invalid
        dump.yaml:53:14: error[unreadable-object]: the operator cannot read 1 Kiln object (works/k3): `spec.degrees` is -1, which does not fit `uint16`; change the objects before the upgrade, or let the type take what they hold
        dump.yaml:54:11: error[unreadable-object]: the operator cannot read 1 Kiln object (works/k3): `spec.fuel` is `"coal"`, which is not among the values of `enum`; change the objects before the upgrade, or let the type take what they hold
        dump.yaml:63:3: error[unreadable-object]: the operator cannot read 1 Kiln object (works/k4): `spec.degrees` is required; change the objects before the upgrade, or let the type take what they hold
        dump.yaml:64:11: error[unreadable-object]: the operator cannot read 1 Kiln object (works/k4): `spec.cone` must be an integer, and is `"six"`; change the objects before the upgrade, or let the type take what they hold
    "#]]);
}

#[test]
fn a_rule_on_the_whole_object_is_never_forgiven() {
    let mut api = one_version();
    api["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["x-kubernetes-validations"] =
        json!([{ "rule": "self.spec.degrees < 10" }]);
    judge(&api, &yaml(&dump([json!({ "degrees": 900 })])), "human").reports(1, expect![[r#"
        note[validated]: checked 1 stored object
        error[frozen-object]: the server refuses every update of 1 Kiln object (works/k0): the object fails a rule: `self.spec.degrees < 10`
          --> dump.yaml:3:3
           |
         3 | - apiVersion: example.com/v1
           |   ^
           |
          ::: api.yaml:56:17
           |
        56 |         - rule: self.spec.degrees < 10
           |                 ---------------------- the rule is here
           |
           = note: in the CRD, `spec.versions[0].schema.openAPIV3Schema.x-kubernetes-validations[0].rule`
           = help: change the objects before the upgrade, or loosen the rule

    "#]]);
}

#[test]
fn what_no_keyword_refuses_is_found_too() {
    let spec = "{type: object, x-kubernetes-validations: [{rule: self.id == oldSelf.id}], properties: {id: {type: integer, format: uint32}}}";
    let mut objects =
        dump([json!({ "id": 1 }), json!({ "id": 5_000_000_000_u64 }), json!({}), json!({})]);
    objects["items"][3]["kind"] = "AccessList".into();
    judge(&crd(&[version("v1", spec, true)]), &yaml(&objects), "short").reports(1, expect![[r#"
        note[validated]: checked 3 stored objects
        dump.yaml:22:9: error[unreadable-object]: the operator cannot read 1 Kiln object (works/k1): `spec.id` is 5000000000, which does not fit `uint32`; change the objects before the upgrade, or let the type take what they hold
        dump.yaml:31:3: error[frozen-object]: the server refuses every update of 1 Kiln object (works/k2): `spec` causes an error in the rule `self.id == oldSelf.id`: there is no `id`; change the objects before the upgrade, or loosen the rule
        dump.yaml:33:9: error[unknown-kind]: the API has no kind `AccessList` in `example.com/v1`; the kinds are `Kiln` of `example.com`
    "#]]);
}

#[test]
fn another_version_is_read_as_the_server_reads_it() {
    let stored =
        "{type: object, required: [soak], properties: {soak: {type: integer, default: 1}}}";
    let mut api = crd(&[version("v1", SPEC, false), version("v2", stored, true)]);
    let objects = yaml(&dump([json!({ "degrees": 900 })]));
    // The default of `fuel` is no data, and the one of `soak` is not filled in on this read.
    judge(&api, &objects, "short --allow lossy-versions").reports(1, expect![[r#"
        note[validated]: checked 1 stored object
        dump.yaml:11:3: error[unreadable-object]: the operator cannot read 1 Kiln object (works/k0): `spec.soak` is required; change the objects before the upgrade, or let the type take what they hold
        dump.yaml:12:5: error[pruned-data]: the server prunes data from 1 Kiln object (works/k0): `spec.degrees` is not in the schema of v2; keep the field, or move its data first; if the data may go, allow `pruned-data:spec.degrees`
    "#]]);

    api["spec"]["conversion"] = json!({ "strategy": "Webhook" });
    judge(&api, &objects, "short").reports(0, expect![[r#"
        note[validated]: checked 1 stored object
        dump.yaml:3:15: warning[needs-conversion]: only the conversion webhook can tell what becomes of 1 Kiln object (works/k0): `apiVersion` is not of the stored version, v2; test the conversion with `Validator::round_trip`, and once the webhook runs, check a dump of `kilns.v2.example.com`
    "#]]);
    judge(&crd(&[version("v2", SPEC, true)]), &objects, "short").reports(1, expect![[r#"
        note[validated]: checked 1 stored object
        dump.yaml:3:15: error[unknown-kind]: the server cannot read 1 Kiln object (works/k0): `apiVersion` names the version `v1`, which the CRD does not have; keep that version until its objects are migrated; if they are, dump them through a version that stays
    "#]]);
}

#[test]
fn a_large_list_is_read_item_by_item_in_each_form() {
    let objects = dump((0..1000).map(|number| match number % 250 {
        7 => json!({ "degrees": 1, "hold": "a\n- b\nitems:\n" }),
        _ => json!({ "degrees": 1, "plain": { format!("host{number}.example.com"): 1 } }),
    }));
    let indented = yaml(&objects)
        .replace("\n- ", "\n  - ")
        .replace("\n  ", "\n    ")
        .replace("\n    - apiVersion", "\n  - apiVersion");
    let lines = String::from_iter(
        objects["items"].as_array().unwrap().iter().map(|item| format!("{item}\n")),
    );
    for text in [yaml(&objects), indented.replace('\n', "\r\n"), format!("{objects:#}"), lines] {
        let run = judge(&one_version(), &text, "json");
        let findings = Vec::from_iter(
            run.err.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()),
        );
        let at = |field: &str| {
            findings.iter().find(|it| it["field"] == field).unwrap_or_else(|| panic!("{}", run.err))
        };

        assert_eq!(
            (findings.len(), &findings[0]["message"]),
            (3, &json!("checked 1000 stored objects"))
        );
        assert_eq!(
            at("spec.hold")["objects"],
            json!(["works/k7", "works/k257", "works/k507", "works/k757"])
        );
        assert_eq!(at("spec.plain")["objects"].as_array().unwrap().len(), 996);
        let line = at("spec.hold")["location"]["line"].as_u64().unwrap() as usize;
        assert_eq!(text.lines().position(|line| line.contains("hold")), Some(line - 1));
    }
}

#[test]
fn a_dump_that_is_empty_or_cut_short_fails_and_an_empty_list_does_not() {
    judge(&one_version(), &yaml(&dump([])), "short").says(0, &["checked 0 stored objects"]);
    judge(&one_version(), "\n", "short").says(1, &["`dump.yaml` is empty"]);
    let losing = yaml(&dump([json!({ "degrees": 1, "hold": 1 })]));
    judge(&one_version(), &losing, "short --allow pruned-data:Kiln/spec.hold")
        .says(0, &["checked 1"]);
    judge(&one_version(), "{apiVersion: v1, kind: Pod}", "short").says(1, &["no-objects"]);
    for count in [2, 1000] {
        let whole = yaml(&dump(vec![json!({ "degrees": 1 }); count]));
        judge(&one_version(), whole.trim_end_matches("kind: List\n"), "short")
            .says(1, &["cut short"]);
    }
}

fn validator(crd: &Value) -> Validator {
    Validator::new(Project::new(&[("api.yaml", &yaml(crd))]).path("api.yaml")).unwrap()
}

#[test]
fn examples_are_valid_and_seeded_and_cover_fields_bounds_and_variants() {
    let spec = "
        type: object
        x-kubernetes-validations: [{rule: '!has(self.low) || !has(self.high) || self.low <= self.high'}]
        properties:
          low: {type: integer, minimum: 3, maximum: 700}
          high: {type: integer, format: uint16}
          mode: {type: string, nullable: true, allOf: [{enum: [a, b, c, d, e, f, g, h]}]}
          tags: {type: array, maxItems: 9, x-kubernetes-list-type: set, items: {type: string, pattern: '^[a-f]{2,30}$', maxLength: 12}}
          source:
            type: object
            oneOf: [{required: [git]}, {required: [image]}, {required: [url]}]
            properties: {git: {type: object, properties: {tag: {type: string}}}, image: {type: string}, url: {type: string, format: uri}}";
    let validator = validator(&crd(&[version("v1", spec, true)]));
    let objects = validator.examples("Kiln", "v1", 1, 300).unwrap();
    objects.iter().for_each(|object| drop(validator.create(object).unwrap()));
    assert_eq!(objects, validator.examples("Kiln.example.com", "v1", 1, 300).unwrap());
    assert_ne!(objects, validator.examples("Kiln", "v1", 2, 300).unwrap());

    let at =
        |pointer: &'static str| objects.iter().filter_map(move |object| object.pointer(pointer));
    assert_eq!(BTreeSet::from_iter(at("/spec/mode").map(Value::to_string)).len(), 9);
    for pointer in [
        "/spec/source/git/tag",
        "/spec/source/image",
        "/spec/source/url",
        "/spec/tags/8",
        "/status/phase",
    ] {
        assert!((1..300).contains(&at(pointer).count()), "{pointer}");
    }
    for (pointer, bound) in [("/spec/low", 3), ("/spec/low", 700), ("/spec/high", 65535)] {
        assert!(at(pointer).any(|value| *value == bound), "{pointer} is never {bound}");
    }
    assert!(at("/spec/tags/0").any(|tag| tag.as_str().unwrap().len() == 12));
    assert_eq!(
        validator.examples("Kiln", "v9", 0, 1).unwrap_err().diagnostics()[0].code(),
        Code::Usage
    );
}

#[test]
fn a_round_trip_takes_an_annotation_as_carrier_and_shows_a_small_object_without_one() {
    let older = "{type: object, properties: {name: {type: string}}}";
    let newer = "{type: object, properties: {name: {type: string}, cones: {type: array, items: {type: boolean}}}}";
    let validator = validator(&crd(&[version("v1", older, false), version("v2", newer, true)]));
    let take = |map: &mut Value, key: &str| map.as_object_mut().and_then(|map| map.remove(key));
    let up = |mut kiln: Value| {
        kiln["apiVersion"] = "example.com/v2".into();
        if let Some(Value::String(cones)) = take(&mut kiln["metadata"]["annotations"], "cones") {
            kiln["spec"]["cones"] = serde_json::from_str(&cones).unwrap();
        }
        kiln
    };
    let relabel = |mut kiln: Value| {
        kiln["apiVersion"] = "example.com/v1".into();
        kiln
    };
    let down = |keeps_cones: bool| {
        move |kiln: Value| {
            let mut kiln = relabel(kiln);
            if let Some(cones) = take(&mut kiln["spec"], "cones").filter(|_| keeps_cones) {
                kiln["metadata"]["annotations"]["cones"] = cones.to_string().into();
            }
            kiln
        }
    };

    validator.round_trip("Kiln", ("v1", up), ("v2", down(true))).unwrap();
    let dropped = validator.round_trip("Kiln", ("v1", up), ("v2", down(false))).unwrap_err();
    expect![[r#"
        error[round-trip]: `spec.cones` is `[]` in v2, and absent after a trip to v1
         |
         = note: the object is {"apiVersion":"example.com/v2","kind":"Kiln","metadata":{"name":"example-1"},"spec":{"cones":[]}}
         = help: convert it in both directions; keep what one version has no field for in an annotation"#]].assert_eq(&dropped.to_string());
    let pruned = validator.round_trip("Kiln", ("v1", up), ("v2", relabel)).unwrap_err();
    assert_eq!(
        (pruned.diagnostics()[0].code(), pruned.diagnostics()[0].field()),
        (Code::PrunedData, Some("spec.cones"))
    );
}

#[test]
fn an_object_that_a_new_scale_endpoint_refuses_is_frozen() {
    let mut api =
        crd(&[version("v1", "{type: object, properties: {count: {type: integer}}}", true)]);
    api["spec"]["versions"][0]["subresources"]["scale"] =
        json!({ "specReplicasPath": ".spec.count", "statusReplicasPath": ".status.count" });
    judge(&api, &yaml(&dump([json!({ "count": 1 })])), "short").ok();
    judge(&api, &yaml(&dump([json!({ "count": -1 })])), "short").says(1, &["error[frozen-object]"]);
}

#[test]
fn a_host_name_is_unreadable_as_an_ip_address() {
    let spec = "{type: object, properties: {host: {type: string, format: ip}}}";
    let objects = dump([json!({ "host": "::1" }), json!({ "host": "db.example.com" })]);
    let project = Project::new(&[
        ("crd.json", &crd(&[version("v1", spec, true)]).to_string()),
        ("dump.json", &objects.to_string()),
    ]);
    let run = project.run("validate --stored --api crd.json dump.json");
    let err = run.says(1, &["error[unreadable-object]", "works/k1", "no IP address"]).err;
    assert!(!err.contains("works/k0"), "{err}");
}
