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
    project.run("validate deploy/good.yaml").says(0, &["checked 1 object"]);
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
            &format!("\u{feff}%YAML 1.1\n--- # one\n{}", ferry("seats: 401")).replace('\n', "\r\n"),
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
    project.run("validate broken.yaml").says(1, &["error[parse]", "broken.yaml:"]);
    project.run("validate absent.yaml").says(2, &["cannot read"]);
}

#[test]
fn an_object_in_old_makes_an_update() {
    let project = project(&[
        ("old.yaml", &ferry("seats: 500")),
        ("new.yaml", &ferry("seats: 500, port: south")),
    ]);
    project.run("validate old.yaml --old old.yaml").says(0, &["1 as updates"]);
    project
        .run("validate new.yaml --old old.yaml")
        .says(1, &["`spec.port` fails a rule: it stays"]);
    project.replace("old.yaml", "name: a", "name: b");
    project.run("validate new.yaml --old old.yaml").says(1, &["counts as a create", "at most 400"]);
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
    project
        .run("validate README.md")
        .says(0, &["checked 3 objects; skipped 2 fragments, 1 object of another API"]);

    let nested = block("yaml", &ferry("prot: a, # ...")).replace('\n', "\n   > ");
    project.write("README.md", &format!("1. Apply:\n\n   > {nested}"));
    project.run("validate README.md").says(1, &["README.md:8:8", "did you mean `port`?"]);
}

#[test]
fn a_run_with_nothing_to_validate_does_not_pass() {
    let project = project(&[
        ("NOTES.md", "```yaml\nseats: 3\n```\n"),
        ("other.yaml", "apiVersion: apps/v1\nkind: Deployment\n"),
        ("typo.yaml", &ferry("seats: 1").replace("Ferry", "Fery")),
    ]);
    project.run("validate NOTES.md").says(1, &["error[no-objects]", "skipped 1 fragment"]);
    project.run("validate other.yaml").says(0, &["warning[nothing-found]"]);
    project.run("validate typo.yaml").says(1, &["typo.yaml:2:7", "did you mean `Ferry`?"]);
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
    project.run("generate --check").says(1, &["ferry_v1.json"]);
    Project::with_settings("", &kube("Ferry", "")).run("schema").says(2, &["give `-o DIR`"]);
}

#[test]
fn a_json_schema_is_not_written_outside_its_folder() {
    let mut crd = crd(json!({ "type": "object" }));
    crd["spec"]["group"] = "../out".into();
    Project::new(&[("crd.json", &crd.to_string())])
        .run("schema crd.json -o schemas")
        .says(1, &["cannot name a file"]);
}

#[test]
fn a_variable_stands_for_any_value_in_yaml_but_not_in_json() {
    let object = "{\"apiVersion\": \"example.com/v1\", \"kind\": \"Thing\", \"metadata\": {\"name\": \"a\"}, \"spec\": {\"a\": \"${A}\"}}";
    let project = Project::with_settings("", &marked("a: Option<Vec<String>>,"));
    project.write("a.json", object);
    project.run("validate a.json").says(1, &["spec.a"]);
    let block = serde_yaml::to_string(&yaml(object)).unwrap();
    project.write("a.yaml", &format!("{block}---\n{}", block.replace("${A}", "[a]")));
    project.run("validate a.yaml").says(0, &["checked 2 objects"]);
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
