//! What the server takes, and then does not do as the author meant.

use serde_json::{Value, json};

use crate::support::*;

fn lint_source(source: &str) -> Run {
    Project::new(&[("api.rs", source)]).run("lint api.rs")
}

fn lint_crds(crds: &[Value], flags: &str) -> Run {
    let text =
        Vec::from_iter(crds.iter().map(|crd| serde_yaml::to_string(crd).unwrap())).join("---\n");
    Project::new(&[("crds.yaml", &text)])
        .run(&format!("lint crds.yaml --message-format short {flags}"))
}

#[test]
fn a_rule_that_would_refuse_an_absent_field_by_mistake_is_reported() {
    let warns = |rule: &str| {
        let fields = "fuel: Option<String>, heat: Option<i32>, flue: bool, tags: Option<Vec<bool>>";
        let marker = format!("/// +kubebuilder:validation:XValidation:rule=`{rule}`");
        let source =
            marked(&format!("{marker}\nkiln: Kiln,")) + &format!("struct Kiln {{ {fields} }}");
        Project::new(&[("api.rs", &source)])
            .run("lint api.rs --warn conventions")
            .ok()
            .err
            .contains("absent-field")
    };
    for rule in [
        "self.fuel != 'wood' || self.flue",
        "self.fuel == 'wood' ? self.flue : true",
        "!(self.fuel == 'wood' && self.flue)",
        "self.heat <= 900",
        "self.heat == oldSelf.heat",
        "self.tags.all(tag, tag)",
    ] {
        assert!(warns(rule), "{rule}");
    }
    for rule in [
        "!has(self.fuel) || self.fuel != 'wood'",
        "self.?fuel.orValue('') != 'wood'",
        "self.flue",
        // These ask for a value.
        "!self.flue || self.fuel == 'wood'",
        "self.fuel != ''",
        "size(self.tags) > 0",
        "self.tags.exists(tag, tag)",
    ] {
        assert!(!warns(rule), "{rule}");
    }
}

#[test]
fn names_that_clash_in_a_group_are_reported() {
    let named = |group: &str, kind: &str, short: &str| {
        let (mut crd, plural) =
            (crd(json!({ "type": "object" })), format!("{}s", kind.to_lowercase()));
        crd["metadata"]["name"] = json!(format!("{plural}.{group}"));
        crd["spec"]["group"] = json!(group);
        crd["spec"]["names"] = json!({ "kind": kind, "plural": plural, "shortNames": [short] });
        crd
    };
    let kite = named("a.io", "Kite", "kt");
    lint_crds(&[kite.clone(), kite.clone(), named("b.io", "Kettle", "kt")], "").quiet();
    let others =
        [named("a.io", "Kettle", "kt"), named("a.io", "Kit", "kites"), named("a.io", "Owl", "owl")];
    lint_crds(&[&[kite], &others[..]].concat(), "").reports(1, expect![[r#"
        crds.yaml:34:7: error[name-clash]: `kt` is a name of `Kite` too; give one of them another name
        crds.yaml:57:7: error[name-clash]: `kites` is a name of `Kite` too; give one of them another name
        crds.yaml:80:7: warning[name-clash]: the short name `owl` is the kind's own name; remove it; kubectl takes that name anyway
    "#]]);

    let source = ["Kite", "Kettle"]
        .map(|kind| kube(kind, "").replace("kind =", "shortname = \"kt\", kind ="));
    lint_source(&source.concat()).says(1, &["name-clash", "the other one"]);
}

#[test]
fn a_column_of_another_type_and_a_root_named_items_are_reported() {
    let column = |kind: &str, path: &str| json!({ "name": path, "type": kind, "jsonPath": path });
    let mut crd = crd(
        json!({ "type": "object", "properties": { "i": { "type": "integer" }, "s": { "type": "string" } } }),
    );
    let version = &mut crd["spec"]["versions"][0];
    version["schema"]["openAPIV3Schema"]["properties"]["items"] =
        json!({ "type": "string", "nullable": false });
    version["additionalPrinterColumns"] = json!([
        column("number", ".spec.i"),
        column("string", ".spec"),
        column("date", ".spec.s"),
        column("boolean", ".spec.s"),
        column("date", ".spec.i"),
        column("integer", ".spec"),
    ]);
    lint_crds(&[crd.clone()], "").reports(0, expect![[r#"
        crds.yaml:22:17: warning[column-type]: the column `.spec.s` stays empty: its type is `boolean`, and that of `spec.s` is `string`; give the column the type `string`
        crds.yaml:25:17: warning[column-type]: the column `.spec.i` stays empty: its type is `date`, and that of `spec.i` is `integer`; give the column the type `integer`
        crds.yaml:28:17: warning[column-type]: the column `.spec` stays empty: its type is `integer`, and that of `spec` is `object`; give the column the type `string`
        crds.yaml:35:11: warning[root-items]: Kubernetes takes an object with `items` at its root for a list, so kubectl cannot apply it; rename the field, or move it into `spec`
    "#]]);
    lint_crds(&[crd], "--warn conventions").says(0, &["the server drops `nullable: false`"]);
}

#[test]
fn a_default_that_an_absent_parent_hides_is_reported() {
    let retry =
        "#[derive(Serialize, Default)]\nstruct Retry {\n/// +kubebuilder:default=3\ntries: i32 }";
    let agreeing = retry.replace(", Default", "")
        + "impl Default for Retry { fn default() -> Self { Self { tries: 3 } } }";
    let field = "#[serde(default)]\nretry: Retry,";
    lint_source(&(marked(field) + retry)).reports(
        0,
        expect![[r#"
            warning[unreached-default]: where the parent is absent, `tries` is `0` and not `3`
              --> api.rs:11:5
               |
            11 | /// +kubebuilder:default=3
               |     ^^^^^^^^^^^^^^^^^^^^^^
               |
              ::: api.rs:7:1
               |
             7 | retry: Retry,
               | ----- serde fills this in
               |
               = note: at `spec.retry`
               = help: write the parent's `Default` so that it gives `3` here

        "#]],
    );
    lint_source(&(kube("Thing", field) + retry)).says(0, &["unreached-default"]);
    for root in [marked, |fields: &str| kube("Thing", fields)] {
        lint_source(&(root(field) + &agreeing)).quiet();
        lint_source(&(root("retry: Option<Retry>,") + retry)).quiet();
    }
}

#[test]
fn a_null_that_serde_adds_to_an_immutable_struct_is_reported() {
    let source = kube(
        "Thing",
        "/// +kubebuilder:validation:XValidation:rule=`self == oldSelf`\nstart: Start,",
    ) + "struct Start {\nlocale: Option<String> }";
    lint_source(&source).reports(0, expect![[r#"
        warning[null-padding]: serde writes an absent `locale` as `null`, which `self == oldSelf` takes for a change
         --> api.rs:8:1
          |
        8 | locale: Option<String> }
          | ^^^^^^
          |
         ::: api.rs:4:5
          |
        4 | /// +kubebuilder:validation:XValidation:rule=`self == oldSelf`
          |     ---------------------------------------------------------- the rule is here
          |
          = note: the server then refuses the operator's own update of the object
          = note: at `spec.start`
          = help: add `#[serde(skip_serializing_if = "Option::is_none")]`

    "#]]);
    lint_source(
        &source.replace("locale:", "#[serde(skip_serializing_if = \"Option::is_none\")] locale:"),
    )
    .quiet();
}

#[test]
fn a_webhook_that_is_never_called_is_reported() {
    let hook = |(index, rule): (usize, &str)| {
        format!(
            "// +kubebuilder:webhook:name=v{index}.example.com,path=/p,mutating=false,failurePolicy=fail,sideEffects=None,verbs=create,admissionReviewVersions=v1,{rule}\n"
        )
    };
    let rules = [
        "groups=example.com,versions=v1,resources=policys",
        "groups=example.com,versions=v2,resources=policies",
        "groups=core,versions=v1,resources=deployments",
        // The others are sound.
        "groups=example.com,versions=v1;v2,resources=policies;policies/status",
        "groups=core,versions=v1,resources=pods/*",
        "groups=other.example.org,versions=v2,resources=gates",
    ];
    let source =
        String::from_iter(rules.into_iter().enumerate().map(hook)) + "\n" + &kube("Policy", "");
    let project = Project::with_settings("generators = [\"webhook\"]", &source);
    project.run("generate --message-format short").reports(0, expect![[r#"
        src/lib.rs:1:185: warning[unknown-resource]: `example.com` has no resource `policys` here, so the webhook is never called for it; did you mean `policies`, the plural of `Policy`?
        src/lib.rs:2:172: warning[unknown-resource]: the kind has no version `v2`, so the webhook is never called for it; write `v1`
        src/lib.rs:3:178: warning[unknown-resource]: `core` has no resource `deployments`, so the webhook is never called for it; it is in the group `apps`
    "#]]);
}

#[test]
fn advice_on_a_size_works_when_it_is_followed() {
    let fields = "/// A.\nmap: BTreeMap<String, String>,\n/// B.\nlists: Vec<Vec<String>>,";
    let mut source = format!("use std::collections::BTreeMap;\n{}", kube("Thing", fields));
    let advice = |source: &str| {
        Project::new(&[("api.rs", source)])
            .run("lint api.rs --warn conventions --message-format short")
            .ok()
            .err
    };
    // One line has only one report of a sort, so the inner list's comes in the second round.
    for _ in 0..2 {
        for line in advice(&source).lines().filter(|line| line.contains("no greatest size")) {
            let parts = Vec::from_iter(line.split('`'));
            let (marker, field) =
                (parts[1].replace("=N", "=7"), parts[3].trim_start_matches("spec."));
            source = source.replace(&format!("\n{field}:"), &format!("\n/// {marker}\n{field}:"));
        }
    }
    assert_eq!(source.matches("=7").count(), 5, "{source}");
    expect![[r#"
        api.rs:4:12: warning[conventions]: `kubectl explain` describes this kind as an "Auto-generated derived type"; say what it is, with `#[kube(doc = "...")]`
    "#]].assert_eq(&advice(&source));
}

#[test]
fn a_wrong_type_is_reported_as_the_file_has_it_and_at_its_field() {
    let column = "#[kube(printcolumn = r#\"{\"name\":\"N\",\"type\":\"integer\",\"jsonPath\":\".spec.n\"}\"#)]\npub struct";
    let source = kube("Thing", "n: u32,\ntimeout: u32,").replace("pub struct", column);
    let object = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: a}\nspec: {'n': 1, timeout: {s: 60}}\n";
    let project = Project::new(&[("api.rs", &source), ("a.yaml", object)]);
    project.run("validate a.yaml --api api.rs --allow unknown-field").reports(1, expect![[r#"
        note[validated]: checked 1 object
        error[invalid-value]: `spec.timeout` must be an integer, and is an object
         --> a.yaml:4:16
          |
        4 | spec: {'n': 1, timeout: {s: 60}}
          |                ^^^^^^^
          |
         ::: api.rs:6:1
          |
        6 | timeout: u32,
          | ------- the rule is here
          |
          = note: in the CRD, `spec.versions[0].schema.openAPIV3Schema.properties[spec].properties[timeout].type`
          = help: write an integer

    "#]]);
}
