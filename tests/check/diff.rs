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
    project.run("generate new.rs -o crds").quiet();
    assert_eq!(project.run("diff crds new.rs").quiet().out, "No changes.\n");
}

#[test]
fn a_field_may_be_renamed_if_an_alias_keeps_its_old_name() {
    let renamed = "#[serde(alias = \"image\")] reference: String,";
    let verdict = |old: &str| {
        let project = Project::new(&[("old.rs", &marked(old)), ("new.rs", &marked(renamed))]);
        verdicts(project.run("diff old.rs new.rs --format json"))
    };
    assert_eq!(verdict("image: String,"), "safe");
    assert_eq!(verdict("image: Option<String>,"), "other-change spec, safe");
}

#[test]
fn a_changed_rule_is_shown_at_its_own_marker() {
    let with = |least: u8| {
        let marker = |rule| format!("/// +kubebuilder:validation:XValidation:rule=\"{rule}\"\n");
        let rules = [format!("self > {least}"), "self < 9".to_owned()];
        marked(&(rules.map(marker).concat() + "count: i32,"))
    };
    let project = Project::new(&[("old.rs", &with(0)), ("new.rs", &with(1))]);
    let text = project.run("diff old.rs new.rs").says(1, &[]).out;
    assert!(text.contains("rule=\"self > 1\"") && !text.contains("self < 9"), "{text}");
}

/// Whether a spec with `new` for its rule takes all that one with `old` took. `extra` is a new field.
fn takes_all(old: &str, new: &str) -> bool {
    let with = |rule: &str, extra: Value| {
        let mut crd = crd(
            "{type: object, required: [size], properties: {size: {type: integer, maximum: 9}, a: {type: integer}, b: {type: string},
              mode: {type: string, enum: [x, y]}, inner: {type: object}, ports: {type: array, items: {type: object, properties: {a: {type: integer}}}}}}",
        );
        let spec =
            &mut crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
        spec["x-kubernetes-validations"] = json!([{ "rule": rule }]);
        if !extra.is_null() {
            for pointer in ["", "/properties/inner", "/properties/ports/items"] {
                spec.pointer_mut(pointer).unwrap()["properties"]["extra"] = extra.clone();
            }
            spec["properties"]["defaulted"] = json!({ "type": "integer", "default": 1 });
        }
        crd
    };
    !between(&with(old, Value::Null), &with(new, json!({ "type": "integer" })), "")
        .contains("new-rule")
}

#[test]
fn a_rule_is_safe_if_the_old_schema_or_an_old_rule_implies_it() {
    for (old, new) in [
        ("true", "!has(self.extra) || self.extra > 1"),
        ("true", "has(self.extra) ? self.a > 1 : true"),
        ("true", "!(has(self.a) && has(self.extra))"),
        ("true", "!has(self.inner) || !has(self.inner.extra)"),
        ("true", "!has(self.ports) || self.ports.all(p, !has(p.extra) || p.extra > p.a)"),
        ("true", "!has(oldSelf.extra) || has(self.extra)"),
        ("true", "has(self.size) && self.size < 10"),
        ("true", "!has(self.mode) || self.mode != 'z' || has(self.extra)"),
        ("self.a < 5", "self.a <= 5"),
        (
            "self == oldSelf",
            "has(self.a) == has(oldSelf.a) && (!has(self.a) || self.a == oldSelf.a)",
        ),
        (
            "[has(self.a), has(self.b)].filter(x, x == true).size() == 1",
            "has(self.a) != has(self.b)",
        ),
        ("self.inner == oldSelf.inner", "has(self.inner) && has(oldSelf.inner)"),
        ("self.a < 5", "6 > self.a"),
        ("size(self.b) <= 3 && self.a > 0", "self.b.size() <= 4"),
        ("self.b == 'x'", "self.b in ['x', 'y'] || self.a > 0"),
        ("!(self.b in ['x', 'y'])", "self.b != 'x'"),
        ("has(self.a) == has(self.b)", "!has(self.a) || has(self.b)"),
        ("self.ports.exists(p, p.a > 2)", "self.ports.exists(port, port.a > 1)"),
        ("self.b.matches('x')", "has(self.extra) || self.b.matches('x')"),
        (
            "[has(self.a), has(self.b)].filter(x, x == true).size() == 1",
            "[has(self.a), has(self.extra), has(self.b)].filter(x, x == true).size() == 1",
        ),
        (
            "(has(self.a) ? 1 : 0) + (has(self.b) ? 1 : 0) <= 1",
            "(has(self.a) ? 1 : 0) + (has(self.b) ? 1 : 0) + (has(self.extra) ? 1 : 0) <= 1",
        ),
    ] {
        assert!(takes_all(old, new), "{old} and {new}");
    }
}

#[test]
fn a_rule_that_an_old_object_can_fail_stays_a_break() {
    for (old, new) in [
        ("true", "has(self.extra)"),
        ("true", "!has(self.defaulted) || self.a > 1"),
        // Each of these is an error where the optional field is absent.
        ("true", "!has(self.inner.extra)"),
        ("true", "self.mode in ['x', 'y']"),
        ("true", "self.a > 1 || self.a <= 1"),
        ("true", "self.ports.all(p, !has(p.extra))"),
        ("true", "self.size < 9"),
        ("self.a <= 5", "self.a < 5"),
        ("self == oldSelf", "self.a == oldSelf.a"),
        (
            "[has(self.a), has(self.b)].filter(x, x == true).size() <= 1",
            "has(self.a) != has(self.b)",
        ),
        ("self.a > 5", "self.a < 6"),
        ("self.b != 'x'", "!(self.b in ['x', 'y'])"),
        ("self.a > 0 || self.b == 'x'", "self.a > 0"),
        ("self.ports.exists(p, p.a > 1)", "self.ports.all(p, p.a > 1)"),
        ("self.ports.all(p, p.a > 1)", "self.ports.exists(p, p.a > 1)"),
        (
            "self.ports.all(p, self.ports.exists(q, p.a > 1))",
            "self.ports.all(q, self.ports.exists(p, q.a > 2))",
        ),
        // The old one does not run on a create.
        ("self.a > 0 && self.a == oldSelf.a", "self.a > 0"),
    ] {
        assert!(!takes_all(old, new), "{old} and {new}");
    }
}

#[test]
fn a_new_default_breaks_where_fields_are_counted() {
    let with = |fields: &str, limit: &str| {
        crd(&format!("{{type: object, properties: {{a: {{}}, {fields}}}, {limit}}}"))
    };
    let verdict = |limit| between(&with("", limit), &with("b: {default: 1}", limit), "");
    assert_eq!([verdict(""), verdict("maxProperties: 1")], ["safe", "changed-default spec.b"]);
}

/// With the specs of `v1alpha1` and `v1`.
fn two_versions([first, second]: [&str; 2], stored: &str) -> Value {
    let version = |name: &str, spec: &str| {
        let mut version = crd(spec)["spec"]["versions"][0].take();
        (version["name"], version["storage"]) = (json!(name), json!(name == stored));
        version
    };
    let mut both = crd("{}");
    both["spec"]["versions"] = json!([version("v1alpha1", first), version("v1", second)]);
    both
}

fn report(old: &Value, new: &Value, flags: &str) -> Run {
    Project::new(&[("old.json", &old.to_string()), ("new.json", &new.to_string())])
        .run(&format!("diff old.json new.json {flags}"))
}

const HOLD: &str = "{properties: {hold: {type: integer}}}";
const SOAK: &str = "{properties: {soak: {type: integer}}}";

#[test]
fn a_move_of_storage_makes_a_loss_of_an_old_gap() {
    let (first, second) =
        (two_versions([HOLD, SOAK], "v1alpha1"), two_versions([HOLD, SOAK], "v1"));
    assert_eq!(between(&first, &first, ""), "");
    assert_eq!(between(&first, &second, ""), "removed-field spec.hold, safe");
    assert_eq!(between(&second, &first, ""), "removed-field spec.soak, safe");

    let alike = |stored| two_versions([HOLD, HOLD], stored);
    assert_eq!(between(&alike("v1alpha1"), &alike("v1"), ""), "safe");
}

#[test]
fn a_version_that_a_cluster_still_stores_is_compared_though_it_is_not_served() {
    let unserved = |first| {
        let mut crd = two_versions([first, "{}"], "v1");
        crd["spec"]["versions"][0]["served"] = false.into();
        crd
    };
    let mut old = unserved("{}");
    assert_eq!(between(&old, &unserved(HOLD), ""), "safe");
    old["status"] = json!({ "storedVersions": ["v1alpha1", "v1"] });
    assert_eq!(between(&old, &unserved(HOLD), ""), "removed-field spec.hold, safe");
    assert_eq!(between(&old, &crd("{}"), ""), "removed-version");
}

#[test]
fn no_order_of_releases_hides_a_harm() {
    let retyped = |stored| two_versions(["{type: string}", "{type: integer}"], stored);
    assert_eq!(between(&retyped("v1alpha1"), &retyped("v1"), ""), "changed-type spec, safe");
    assert_eq!(between(&retyped("v1"), &retyped("v1alpha1"), ""), "changed-type spec, safe");

    for (specs, stored, other) in [([HOLD, "{}"], "v1alpha1", 1), (["{}", HOLD], "v1", 0)] {
        let served = two_versions(specs, stored);
        let mut unserved = served.clone();
        unserved["spec"]["versions"][other]["served"] = false.into();
        assert_eq!(between(&unserved, &served, ""), "removed-field spec.hold, safe");
    }
}

#[test]
fn the_place_of_a_schema_bears_on_what_old_objects_hold() {
    let list = |item: &str| {
        format!(
            "{{type: array, x-kubernetes-preserve-unknown-fields: true, items: {{type: object, {item}}}}}"
        )
    };
    let embedded = |fields: &str| {
        format!(
            "{{x-kubernetes-embedded-resource: true, properties: {{metadata: {{properties: {{{fields}}}}}}}}}"
        )
    };
    let ruled = |format: &str| {
        format!("{{type: string, {format} x-kubernetes-validations: [{{rule: size(self) < 5}}]}}")
    };
    for (old, new, expected) in [
        (
            list(""),
            list("properties: {b: {}}, x-kubernetes-validations: [{rule: '!has(self.b)'}]"),
            "lost-unknown-fields spec[*].b, new-rule spec[*]",
        ),
        (
            embedded(""),
            embedded("name: {type: string, maxLength: 5}"),
            "lost-unknown-fields spec.metadata.name",
        ),
        (embedded(""), embedded("name: {type: string}"), "safe"),
        (ruled("format: byte,"), ruled(""), "changed-type spec"),
    ] {
        assert_eq!(between(&crd(&old), &crd(&new), ""), expected);
    }
}

#[test]
fn a_field_that_an_older_version_lacks_breaks_unless_that_one_was_lossy_already() {
    let both = "{properties: {hold: {type: integer}, soak: {type: integer}}}";
    let gaining = |older, was| {
        between(&two_versions([older, was], "v1"), &two_versions([older, both], "v1"), "")
    };
    assert_eq!(
        [gaining(HOLD, HOLD), gaining("{}", HOLD)],
        ["removed-field spec.soak, safe", "safe"]
    );
}

#[test]
fn a_gap_breaks_only_if_it_widens() {
    let with = |[first, second]: [u8; 2]| {
        two_versions([&format!("{{maximum: {first}}}"), &format!("{{maximum: {second}}}")], "v1")
    };
    let from_start = |bounds| between(&with([50, 10]), &with(bounds), "");
    assert_eq!(
        [[50, 20], [60, 10], [50, 5]].map(from_start),
        ["safe", "tighter-bound spec, safe", "tighter-bound spec"]
    );
}

#[test]
fn a_new_webhook_gets_its_work_listed() {
    let mut old = two_versions([HOLD, SOAK], "v1alpha1");
    let mut new = old.clone();
    old["spec"]["versions"].as_array_mut().unwrap().pop();
    new["spec"]["conversion"] = json!({ "strategy": "Webhook" });
    expect![[r#"
        The webhook must convert:
          Thing v1 to v1alpha1, `spec.soak`: v1 has it, and v1alpha1 does not
          Thing v1 to v1alpha1, `spec.hold`: v1alpha1 has it, and v1 does not

        Safe:
          Thing: a webhook now converts its versions, and must run before this CRD is applied
          Thing v1: the version is new

        Changes: 0 breaking, 2 for the webhook to convert, 2 safe.
    "#]]
    .assert_eq(&report(&old, &new, "").quiet().out);
    assert_eq!(between(&new, &new, ""), "");
}

#[test]
fn an_accepted_rule_covers_no_other_and_is_named_once_it_is_gone() {
    let with = |rule: &str| {
        crd(&format!("{{type: integer, x-kubernetes-validations: [{{rule: '{rule}'}}]}}"))
    };
    let (old, first, second) = (crd("{type: integer}"), with("self > 1"), with("self > 2"));
    // The FNV-1a hash of `self>1`.
    let entry = "new-rule:Thing/spec@de7e3f2e";
    assert!(report(&old, &first, "").out.contains(&format!("--allow '{entry}'")));

    let code = |new: &Value, entry| report(&old, new, &format!("--allow {entry}")).code;
    assert_eq!(
        [code(&first, entry), code(&with("self>1"), entry), code(&second, entry)],
        [0, 0, 1]
    );
    assert_eq!(code(&second, "new-rule:Thing/spec"), 0);

    report(&first, &first, &format!("--allow {entry} --allow large-crd")).reports(
        0,
        expect![[r#"
        warning[unused-allow]: `new-rule:Thing/spec@de7e3f2e` is allowed, but there is no such break
         |
         = help: remove the entry, so that it does not hide a later break

    "#]],
    );
    report(&first, &first, &format!("--allow {entry} --deny warnings"))
        .says(1, &["error[unused-allow]"]);
}

#[test]
fn markdown_reads_as_release_notes() {
    let was =
        "{description: a, properties: {gone: {}, name: {maxLength: 9}, mode: {enum: [a, b]}}}";
    let is = "{description: b, x-kubernetes-validations: [{rule: 'self.a || self.b'}], properties: {name: {maxLength: 5}, mode: {enum: [a]}, '*new*': {}}}";
    let mut new = two_versions([is, is], "v1");
    new["spec"]["versions"][0]["deprecated"] = true.into();
    new["spec"]["versions"][1]["additionalPrinterColumns"] =
        json!([{ "name": "Age", "type": "date", "jsonPath": ".a" }]);
    let run = report(
        &two_versions([was, was], "v1alpha1"),
        &new,
        "--format markdown --allow removed-field:spec.gone",
    );
    expect![[r#"
        ## API changes

        Changes: 6 breaking, 2 allowed, 7 safe.

        ### Thing

        **Breaking**

        | Field | Versions | Change |
        |---|---|---|
        | `spec.mode` | v1alpha1, v1 | the enum lost `b` |
        | `spec.name` | v1alpha1, v1 | the greatest length (`maxLength`) changed from `9` to `5` |
        | `spec` | v1alpha1, v1 | the rule `self.a \|\| self.b` is new |

        **Breaking, on purpose**

        | Field | Versions | Change |
        |---|---|---|
        | `spec.gone` | v1alpha1, v1 | the field was removed |

        **Compatible**

        | Field | Versions | Change |
        |---|---|---|
        |  | v1alpha1 | the version is deprecated |
        | `spec.*new*` | v1alpha1, v1 | the field is new |
        |  | v1 | `kubectl get` now shows the column `Age` |
        |  | v1 | objects are now stored in this version, and no longer in v1alpha1 |
        |  |  | one description changed |

        ### To remove a value of an enum

        1. Release an operator that no longer writes the value.
        2. Change the stored objects, until `crdgen validate --stored` passes on each cluster.
        3. Remove it in a later release.

        ### To store another version

        1. Release the version as served, with every field of the stored one or with a conversion webhook.
        2. Store it in a later release, so that a rollback can still read each object.
        3. Keep the old version in the CRD: objects stay stored in it until they are migrated.
    "#]].assert_eq(&run.out);
}

#[test]
fn a_newer_version_may_take_nothing_that_the_stored_one_cannot_read() {
    let with = |newer| two_versions(["{enum: [a]}", newer], "v1alpha1");
    assert_eq!(
        between(&with("{enum: [a]}"), &with("{enum: [a, b]}"), ""),
        "changed-enum spec, safe"
    );
}

#[test]
fn a_rule_is_compared_by_its_meaning_whatever_its_dots_and_quotes() {
    let with = |of_type: &str, rule: &str| {
        crd(&json!({ "type": of_type, "x-kubernetes-validations": [{ "rule": rule }] }).to_string())
    };
    for (of_type, old, new, is_safe) in [
        ("number", "self <= 1.5", "self <= 2.0", true),
        ("string", "self.size() <= 5", "size(self) <= 10", true),
        ("string", "self == 'a.io'", "self != ''", true),
        ("string", "// it's fixed\nself == 'a b'", "// it's fixed\nself == 'ab'", false),
        ("string", "self == '''it's a b'''", "self == '''it's ab'''", false),
    ] {
        let verdict = between(&with(of_type, old), &with(of_type, new), "");
        assert_eq!(verdict == "safe", is_safe, "{new}: {verdict}");
    }
}

#[test]
fn a_new_default_breaks_under_a_junctor_further_up() {
    let with = |fields: &str| {
        crd(&format!(
            "{{not: {{properties: {{a: {{required: [z]}}}}}}, properties: {{a: {{properties: {{{fields}}}}}}}}}"
        ))
    };
    assert_eq!(between(&with(""), &with("z: {default: 1}"), ""), "changed-default spec.a.z");
}

#[test]
fn lint_refuses_a_served_version_that_takes_more_forms_than_the_stored_one() {
    for (stored, served) in [
        ("{type: integer}", "{x-kubernetes-int-or-string: true}"),
        (
            "{type: object, additionalProperties: {type: object}}",
            "{type: object, x-kubernetes-preserve-unknown-fields: true}",
        ),
    ] {
        let both = two_versions([stored, served], "v1alpha1").to_string();
        Project::new(&[("crd.json", &both)])
            .run("lint crd.json")
            .says(1, &["error[lossy-versions]"]);
    }
}

#[test]
fn a_new_scale_endpoint_is_safe_where_replicas_are_a_count_already() {
    for (properties, expected) in [
        ("{replicas: {type: integer, minimum: 0}}", "safe"),
        ("{}", "safe"),
        ("{replicas: {type: integer, enum: [1, 3]}}", "safe"),
        ("{replicas: {type: integer, minimum: 0, nullable: true}}", "changed-endpoint"),
        ("{replicas: {type: integer}}", "changed-endpoint"),
        ("{replicas: {type: string}}", "changed-endpoint"),
    ] {
        let old = crd(&format!("{{type: object, properties: {properties}}}"));
        let mut new = old.clone();
        new["spec"]["versions"][0]["subresources"]["scale"] = json!({ "specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas" });
        assert_eq!(between(&old, &new, ""), expected, "{properties}");
    }
}
