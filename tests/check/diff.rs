//! Conformance shows on a real server that the breaks here are breaks.

use serde_json::{Value, json};

use crate::support::*;

fn crd(spec: &str) -> Value {
    let schema = json!({ "openAPIV3Schema": { "type": "object", "properties": { "spec": serde_yaml::from_str::<Value>(spec).unwrap() } } });
    json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": { "name": "things.example.com" },
        "spec": {
            "group": "example.com", "scope": "Cluster", "names": { "kind": "Thing", "plural": "things", "shortNames": ["th"] },
            "versions": [{ "name": "v1", "served": true, "storage": true, "schema": schema }],
        },
    })
}

/// The breaking changes as `code field`, then `safe` if there are safe ones.
fn verdicts(run: Run) -> String {
    let report: Value = serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("{}", run.err));
    let breaking = report["breaking"].as_array().unwrap();
    assert_eq!(run.code, i32::from(!breaking.is_empty()));
    let named = breaking.iter().map(|own| {
        format!("{} {}", own["code"].as_str().unwrap(), own["field"].as_str().unwrap_or_default())
            .trim()
            .to_owned()
    });
    named
        .chain((report["safe"] != json!([])).then(|| "safe".to_owned()))
        .collect::<Vec<_>>()
        .join(", ")
}

fn between(old: &Value, new: &Value, flags: &str) -> String {
    verdicts(
        Project::new(&[("old.json", &old.to_string()), ("new.json", &new.to_string())])
            .run(&format!("diff old.json new.json --format json {flags}")),
    )
}

fn in_rust(old: &str, new: &str) -> String {
    verdicts(
        Project::new(&[("old.rs", old), ("new.rs", new)]).run("diff old.rs new.rs --format json"),
    )
}

#[test]
fn each_keyword_is_judged_in_both_directions() {
    for (old, new, forward, backward) in [
        ("{}", "{maximum: 5}", "tighter-bound spec", "safe"),
        ("{minimum: 1}", "{minimum: 1, exclusiveMinimum: true}", "tighter-bound spec", "safe"),
        (
            "{minimum: 1.0, nullable: false, minLength: 0}",
            "{minimum: 1, x-kubernetes-list-type: atomic}",
            "",
            "",
        ),
        (
            "{maximum: 9223372036854775807}",
            "{maximum: 9223372036854775806}",
            "tighter-bound spec",
            "safe",
        ),
        (
            "{maxProperties: 3, minItems: 1}",
            "{maxProperties: 2, minItems: 2}",
            "tighter-bound spec, tighter-bound spec",
            "safe",
        ),
        ("{enum: [a, b]}", "{enum: [a]}", "changed-enum spec", "safe"),
        ("{enum: [a, b]}", "{enum: [b, a]}", "", ""),
        ("{}", "{enum: [a]}", "changed-enum spec", "safe"),
        ("{}", "{pattern: a}", "changed-pattern spec", "safe"),
        ("{}", "{default: false}", "changed-default spec", "changed-default spec"),
        ("{type: integer}", "{type: number}", "changed-type spec", "changed-type spec"),
        ("{nullable: true}", "{}", "changed-nullable spec", "safe"),
        ("{x-kubernetes-preserve-unknown-fields: true}", "{}", "lost-unknown-fields spec", "safe"),
        (
            "{}",
            "{x-kubernetes-map-type: atomic}",
            "changed-list-type spec",
            "changed-list-type spec",
        ),
        ("{}", "{x-kubernetes-validations: [{rule: a}]}", "new-rule spec", "safe"),
        (
            "{x-kubernetes-validations: [{rule: a>1}]}",
            "{x-kubernetes-validations: [{rule: a > 1, message: m}]}",
            "safe",
            "safe",
        ),
        ("{items: {properties: {a: {}}}}", "{items: {}}", "removed-field spec[*].a", "safe"),
        (
            "{properties: {a: {}}}",
            "{properties: {a: {}}, required: [a]}",
            "new-required spec.a",
            "safe",
        ),
        (
            "{}",
            "{properties: {a: {properties: {b: {}}, required: [b]}}}",
            "safe",
            "removed-field spec.a",
        ),
        ("{}", "{x-unheard-of: 1}", "other-change spec", "other-change spec"),
    ] {
        assert_eq!(
            [between(&crd(old), &crd(new), ""), between(&crd(new), &crd(old), "")],
            [forward, backward],
            "{old} and {new}"
        );
    }
}

#[test]
fn strict_counts_what_crdify_counts() {
    let (old, new) = (
        crd("{enum: [a], pattern: a, description: x}"),
        crd("{enum: [a, b], nullable: true, description: z}"),
    );
    assert_eq!(between(&old, &new, ""), "safe");
    assert_eq!(
        between(&old, &new, "--strict"),
        "other-change spec, changed-enum spec, changed-nullable spec, changed-pattern spec"
    );
}

#[test]
fn changes_outside_the_schema_are_judged() {
    for (pointer, value, expected) in [
        ("/spec/scope", json!("Namespaced"), "changed-scope"),
        ("/spec/names/shortNames", json!([]), "changed-name"),
        ("/spec/versions/0/served", json!(false), "removed-version"),
        ("/spec/versions/0/name", json!("v2"), "removed-version, safe"),
        ("/metadata/name", json!("others.example.com"), "removed-kind, safe"),
    ] {
        let mut new = crd("{}");
        *new.pointer_mut(pointer).unwrap() = value;
        assert_eq!(between(&crd("{}"), &new, ""), expected);
    }
}

#[test]
fn served_versions_must_agree_unless_a_webhook_converts() {
    let (old, mut new) = (crd("{type: string}"), crd("{type: string}"));
    let mut added = crd("{type: integer}")["spec"]["versions"][0].take();
    (added["name"], added["storage"]) = (json!("v2"), json!(false));
    new["spec"]["versions"].as_array_mut().unwrap().push(added);
    assert_eq!([between(&old, &new, ""), between(&new, &new, "")], ["changed-type spec, safe", ""]);
    new["spec"]["conversion"] = json!({ "strategy": "Webhook" });
    assert_eq!(between(&old, &new, ""), "safe");
}

#[test]
fn new_variant_is_safe_and_a_removed_one_is_not() {
    for tagging in ["", "#[serde(tag = \"t\")]", "#[serde(tag = \"t\", content = \"c\")]"] {
        let with = |more: &str| {
            kube("Thing", "a: Choice,")
                + &format!("{tagging} enum Choice {{ A {{ a: bool }}, B {{ b: bool }}, {more} }}")
        };
        assert_eq!(in_rust(&with(""), &with("C { d: bool }")), "safe", "{tagging}");
        assert!(in_rust(&with("C { d: bool }"), &with("")).contains("removed-field spec.a."));
    }
}

#[test]
fn report_has_the_rust_line_and_a_break_can_be_allowed_at_its_field() {
    let project = Project::new(&[
        ("old.rs", &marked("name: String,\ngone: u8,")),
        (
            "new.rs",
            &marked("/// +kubebuilder:validation:MaxLength=5\nname: String,\nextra: Option<i32>,"),
        ),
    ]);
    let text = project.run("diff old.rs new.rs").says(1, &[]).out;
    for part in [
        "error[tighter-bound]: Thing v1, `spec.name`",
        "--> new.rs:6:5",
        "--> old.rs:7:1",
        "Safe:\n  Thing v1, `spec.extra`",
        "2 breaking, 1 safe",
    ] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
    let allowing = |place: &str| {
        project
            .run(&format!("diff old.rs new.rs --allow tighter-bound --allow removed-field:{place}"))
            .code
    };
    assert_eq!(
        ["spec.gone", "Thing/spec.gone", "spec", "Other/spec.gone"].map(allowing),
        [0, 0, 1, 1]
    );
    assert!(project.run("diff old.rs new.rs --format markdown").out.contains(
        "| Thing | v1 | `spec.gone` | the field was removed (`removed-field`) | `old.rs:7:1` |"
    ));
    project.run("generate new.rs -o crds").quiet();
    assert_eq!(project.run("diff crds new.rs").quiet().out, "No changes.\n");
}
