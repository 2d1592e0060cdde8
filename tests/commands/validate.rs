//! `crdgen validate` on files, and `crdgen schema`.

use serde_json::{Value, json};

use crate::support::*;

const FIELDS: &str = "/// +kubebuilder:validation:Maximum=400\nseats: u32,\n\
    /// +kubebuilder:validation:XValidation:rule=\"self == oldSelf\",message=\"it stays\"\n\
    /// +kubebuilder:default=north\nport: Option<String>,";

fn project(files: &[(&str, &str)]) -> Project {
    let project = Project::with_settings("", &kube("Ferry", FIELDS));
    files.iter().for_each(|(path, text)| project.write(path, text));
    project
}

/// Its spec starts on line 5.
fn ferry(spec: &str) -> String {
    format!(
        "apiVersion: example.com/v1\nkind: Ferry\nmetadata: {{name: a}}\nspec:\n  {}\n",
        spec.replace(", ", "\n  ")
    )
}

/// The file and line of each error.
fn faults(run: Run) -> Vec<String> {
    let findings = run.err.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let place = |at: &Value| format!("{}:{}", at["file"].as_str().unwrap(), at["line"]);
    findings
        .filter(|found| found["severity"] == "error")
        .map(|found| place(&found["location"]))
        .collect()
}

#[test]
fn each_fault_is_at_its_line_and_points_at_the_rule() {
    let many = [ferry("seats: 1"), ferry("seats: 401, prot: a")].join("---\n");
    let project = project(&[("deploy/good.yaml", &ferry("seats: 1")), ("deploy/many.yaml", &many)]);
    project.run("validate deploy/good.yaml").reports(
        0,
        expect![[r#"
        note[validated]: checked 1 object
    "#]],
    );
    assert_eq!(
        faults(project.run("validate deploy --message-format json")),
        ["deploy/many.yaml:11", "deploy/many.yaml:12"]
    );
    project.pipe(&many, "validate -").says(
        1,
        &["<stdin>:11:10", "must be at most 400", "src/lib.rs:4:5", "did you mean `port`?"],
    );
    project.run("validate deploy --allow invalid-value:spec.seats --allow unknown-field").ok();
}

#[test]
fn files_are_read_as_they_are_saved() {
    let json = |seats| {
        format!(
            r#"{{"apiVersion": "example.com/v1", "kind": "Ferry", "metadata": {{"name": "a"}}, "spec": {{"seats": {seats}}}}}"#
        )
    };
    let project = project(&[
        (
            "windows.yaml",
            &format!("\u{feff}# Ferries.\n--- # one\n{}", ferry("seats: 401"))
                .replace('\n', "\r\n"),
        ),
        (
            "list.json",
            &format!(
                "{{\"apiVersion\": \"v1\", \"kind\": \"List\", \"items\": [\n{},\n{}]}}",
                json(1),
                json(401)
            ),
        ),
        ("twice.yaml", &ferry("seats: 1, seats: 2")),
        ("bare.yaml", &ferry("seats: 1, port: NO")),
        ("broken.yaml", &ferry("seats: [1")),
    ]);
    let found = faults(
        project.run("validate bare.yaml list.json twice.yaml windows.yaml --message-format json"),
    );
    assert_eq!(found, ["bare.yaml:6", "list.json:3", "twice.yaml:6", "windows.yaml:7"]);
    project.run("validate broken.yaml").reports(
        1,
        expect![[r#"
        error[parse]: cannot read this as YAML: unclosed bracket '['
         --> broken.yaml:5:10
          |
        5 |   seats: [1
          |          ^
          |
          = help: fix the syntax

    "#]],
    );
    project.run("validate absent.yaml").reports(
        2,
        expect![[r#"
        error[io]: cannot read `absent.yaml`: No such file or directory (os error 2)
         |
         = help: name a file that can be read

    "#]],
    );
}

#[test]
fn an_object_in_old_makes_an_update() {
    let project = project(&[
        ("old.yaml", &ferry("seats: 500")),
        ("new.yaml", &ferry("seats: 500, port: south")),
    ]);
    project.run("validate old.yaml --old old.yaml").reports(
        0,
        expect![[r#"
        note[validated]: checked 1 object, 1 as updates
    "#]],
    );
    project
        .run("validate new.yaml --old old.yaml")
        .reports(1, expect![[r#"
            note[validated]: checked 1 object, 1 as updates
            error[failed-rule]: `spec.port` fails a rule: it stays
             --> new.yaml:6:9
              |
            6 |   port: south
              |         ^^^^^
              |
             ::: src/lib.rs:6:47
              |
            6 | /// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="it stays"
              |                                               --------------- the rule is here
              |
              = note: in the CRD, `spec.versions[0].schema.openAPIV3Schema.properties[spec].properties[port].x-kubernetes-validations[0].rule`
              = help: change it so that `self == oldSelf` holds

        "#]]);
    project.replace("old.yaml", "name: a", "name: b");
    project.run("validate new.yaml --old old.yaml").reports(1, expect![[r#"
        note[validated]: checked 1 object, 0 as updates
        error[invalid-value]: `spec.seats` is 500, and must be at most 400
         --> new.yaml:5:10
          |
        5 |   seats: 500
          |          ^^^
          |
         ::: src/lib.rs:4:5
          |
        4 | /// +kubebuilder:validation:Maximum=400
          |     ----------------------------------- the rule is here
          |
          = note: in the CRD, `spec.versions[0].schema.openAPIV3Schema.properties[spec].properties[seats].maximum`
          = help: lower it

        warning[nothing-found]: `--old` has none of these objects, so each counts as a create
         |
         = help: give both the same kind, name and namespace

    "#]]);
}

#[test]
fn markdown_is_read_and_what_is_no_whole_object_is_counted() {
    let block = |language: &str, text: &str| format!("```{language}\n{text}```\n\n");
    let page = [
        block("yaml", &format!("apiVersion: v1\nkind: Namespace\n---\n{}", ferry("seats: 1"))),
        block("yaml", "spec:\n  seats: 60\n  ...\n"),
        block("yaml", &ferry("port: a, # ...")),
        block("yaml", &ferry("seats: {{ .Values.seats }}")),
        block("yml title=a", &ferry("seats: <number>")),
        block("text", &ferry("seats: many")),
    ];
    let project = project(&[("README.md", &page.concat())]);
    project.run("validate README.md").reports(
        0,
        expect![[r#"
            note[validated]: checked 3 objects; skipped 2 fragments, 1 object of another API
        "#]],
    );

    let nested = block("yaml", &ferry("prot: a, # ...")).replace('\n', "\n   > ");
    project.write("README.md", &format!("1. Apply:\n\n   > {nested}"));
    project.run("validate README.md").reports(
        1,
        expect![[r#"
        error[unknown-field]: `spec.prot` is not in the schema
         --> README.md:8:8
          |
        8 |    >   prot: a
          |        ^^^^
          |
          = help: did you mean `port`?

    "#]],
    );
}

#[test]
fn a_run_with_nothing_to_validate_does_not_pass() {
    let project = project(&[
        ("NOTES.md", "```yaml\nseats: 3\n```\n"),
        ("other.yaml", "apiVersion: apps/v1\nkind: Deployment\n"),
        ("typo.yaml", &ferry("seats: 1").replace("Ferry", "Fery")),
    ]);
    project.run("validate NOTES.md").reports(1, expect![[r#"
        error[no-objects]: there is no object to validate; skipped 1 fragment
         |
         = help: name files with objects of the API's kinds, or give their API with `--api`; render a chart first

    "#]]);
    project.run("validate other.yaml").reports(0, expect![[r#"
        warning[nothing-found]: there is no object to validate; skipped 1 object of another API
         |
         = help: name files with objects of the API's kinds, or give their API with `--api`; render a chart first

    "#]]);
    project.run("validate typo.yaml").reports(
        1,
        expect![[r#"
        error[unknown-kind]: the API has no kind `Fery` in `example.com/v1`
         --> typo.yaml:2:7
          |
        2 | kind: Fery
          |       ^^^^
          |
          = help: did you mean `Ferry`?

    "#]],
    );
}

#[test]
fn a_json_schema_takes_whole_objects_as_they_are_written() {
    let fields = "/// +kubebuilder:validation:Minimum=0\n/// +kubebuilder:validation:ExclusiveMinimum=true\nknots: f64,\n\
        /// +kubebuilder:validation:XIntOrString\nradio: Option<String>,\n\
        /// +kubebuilder:default=1\n/// +required\ndecks: i32,\n\
        /// +kubebuilder:validation:Pattern=`\\A(?i)a\\z`\nname: String,";
    let project = Project::with_settings(
        "output = \"crds\"\nschema-output = \"schemas\"",
        &kube("Ferry", fields),
    );
    project.run("generate").quiet();
    let path = "schemas/example.com/ferry_v1.json";
    let schema: Value = serde_json::from_str(&project.read(path)).unwrap();
    let spec = &schema["properties"]["spec"];
    assert_eq!(schema["required"], json!(["apiVersion", "kind", "metadata", "spec"]));
    assert_eq!(
        (&spec["required"], &spec["additionalProperties"]),
        (&json!(["knots", "name"]), &json!(false))
    );
    assert_eq!(spec["properties"]["knots"], json!({ "type": "number", "exclusiveMinimum": 0 }));
    assert_eq!(spec["properties"]["radio"]["type"], json!(["integer", "string", "null"]));
    assert_eq!(spec["properties"]["name"]["pattern"], "(?:^[Aa]$)");

    project.run("schema crds -o again").quiet();
    assert_eq!(project.read("again/example.com/ferry_v1.json"), project.read(path));
    project.append(path, " ");
    project.run("generate --check").reports(
        1,
        expect![[r#"
        error[drift]: `schemas/example.com/ferry_v1.json` is out of date
         |
         = help: generate again without checking

    "#]],
    );
    Project::with_settings("", &kube("Ferry", "")).run("schema").reports(
        2,
        expect![[r#"
        error[usage]: JSON Schemas need a folder, for each has a file of its own
         |
         = help: give `-o DIR`, or set `schema-output`

    "#]],
    );
}

#[test]
fn a_json_schema_is_not_written_outside_its_folder() {
    let mut crd = crd(json!({ "type": "object" }));
    crd["spec"]["group"] = "../out".into();
    Project::new(&[("crd.json", &crd.to_string())])
        .run("schema crd.json -o schemas")
        .reports(1, expect![[r#"
            error[invalid-name]: `../out/thing_v1` cannot name a file
             --> crd.json:1:1
              |
            1 | {"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"things.example.com"},"spec":{"group":"../out","names":{"kin...
              | ^
              |
              = help: run `crdgen lint` on the API

        "#]]);
}

#[test]
fn a_variable_stands_for_any_value_in_yaml_but_not_in_json() {
    let object = "{\"apiVersion\": \"example.com/v1\", \"kind\": \"Thing\", \"metadata\": {\"name\": \"a\"}, \"spec\": {\"a\": \"${A}\"}}";
    let project = Project::with_settings("", &marked("a: Option<Vec<String>>,"));
    project.write("a.json", object);
    project.run("validate a.json").reports(1, expect![[r#"
        note[validated]: checked 1 object
        error[invalid-value]: `spec.a` must be a list, and is `"${A}"`
         --> a.json:1:92
          |
        1 | {"apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": "a"}, "spec": {"a": "${A}"}}
          |                                                                                            ^^^^^^
          |
         ::: src/lib.rs:6:1
          |
        6 | a: Option<Vec<String>>,
          | - the rule is here
          |
          = note: in the CRD, `spec.versions[0].schema.openAPIV3Schema.properties[spec].properties[a].type`
          = help: write a list

    "#]]);
    let block = serde_yaml::to_string(&yaml(object)).unwrap();
    project.write("a.yaml", &format!("{block}---\n{}", block.replace("${A}", "[a]")));
    project.run("validate a.yaml").reports(
        0,
        expect![[r#"
        note[validated]: checked 2 objects
    "#]],
    );
}

#[test]
fn a_variable_hides_only_its_own_value() {
    for variable in ["${PORT}", "{{ .Values.port }}"] {
        let project = project(&[
            ("good.yaml", &ferry(&format!("seats: {variable}"))),
            ("bad.yaml", &ferry(&format!("port: {variable}, seats: 401"))),
        ]);
        project.run("validate good.yaml").says(0, &["checked 1 object"]);
        project.pipe(&ferry(&format!("seets: {variable}")), "validate -").says(1, &["seets"]);
        assert_eq!(faults(project.run("validate bad.yaml --message-format json")), ["bad.yaml:6"]);
    }
}

#[test]
fn a_file_that_kubectl_refuses_is_a_fault() {
    let good = ferry("seats: 1");
    for (text, cause) in [
        (good.replace("kind:", "Kind:"), "write `kind` for `Kind`"),
        (good.replace("apiVersion: example.com/v1\n", ""), "no `apiVersion`"),
        (good.replace("  seats", "\tseats"), "error["),
        (good.replace("example.com/v1", "example.com"), "error[unknown-kind]"),
        (good.replace("example.com/v1", "Example.com/v1"), "error[unknown-kind]"),
        (good.replace("example.com/v1", "v1"), "error[unknown-kind]"),
        (good.clone() + "  name: \"{% a\"\n   b: [\n", "error[parse]"),
    ] {
        project(&[("deploy/a.yaml", &text)]).run("validate deploy").says(1, &[cause]);
    }
}

#[test]
fn the_fences_of_mkdocs_and_mdx_count() {
    let block = format!("```yaml\n{}```\n", ferry("seats: 401"));
    let project = project(&[
        ("docs/a.md", &format!("=== \"Tab\"\n\n    {}", block.replace('\n', "\n    "))),
        ("docs/b.mdx", &format!("<TabItem value=\"a\">\n{block}</TabItem>\n")),
    ]);
    let found = faults(project.run("validate docs --message-format json"));
    assert_eq!(found, ["docs/a.md:8", "docs/b.mdx:7"]);
}

#[test]
fn few_objects_get_the_verdict_that_many_do() {
    let project = project(&[]);
    project.append("src/lib.rs", &kube("Pier", "length: u32,"));
    project.run("generate -o crds").ok();
    let objects = [ferry("seats: 401"), ferry("seats: 1").replace("Ferry", "Peir")].join("---\n");
    project.write("few.yaml", &objects);
    // Past this size, all CRDs are parsed whatever the objects are.
    project.write("many.yaml", &(objects + &"# padding\n".repeat(20_000)));

    let [few, many] = ["few", "many"].map(|name| {
        let run = project.run(&format!("validate {name}.yaml --api crds"));
        run.says(1, &["400", "did you mean `Pier`?"]).err.replace(name, "")
    });
    assert_eq!(few, many);
}

#[test]
fn an_empty_kind_is_a_fault() {
    let project =
        project(&[("a.yaml", "apiVersion: example.com/v1\nkind: \"\"\nmetadata: {name: a}\n")]);
    project.run("generate -o crds").ok();
    project.run("validate --api crds a.yaml").says(1, &["a.yaml"]);
}

#[test]
fn a_kind_that_is_asked_for_is_found_though_no_object_is_of_it() {
    let project = Project::with_settings(
        "output = \"crds\"",
        &(kube("Ferry", "seats: u32,")
            + &kube("Pier", "").replace("example.com", "piers.example.com")),
    );
    project.write("ferry.yaml", &ferry("seats: 1"));
    project.run("generate").quiet();
    project
        .run("validate --api crds --kind Ferry --kind Pier ferry.yaml")
        .says(0, &["checked 1 object"]);
}
