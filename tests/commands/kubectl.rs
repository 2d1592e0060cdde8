//! `validate` beside kubectl and kustomize. The verdicts are those of Kubernetes 1.34.

use serde_json::json;

use crate::support::*;

const HEAD: &str = "apiVersion: example.com/v1\nkind: Thing\n";

fn project() -> Project {
    let spec = "{type: object, required: [lid], properties: {lid: {type: string, nullable: true}, \
        size: {type: integer, maximum: 9}, urls: {type: array, items: {type: string}}, \
        inner: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}}}";
    Project::new(&[("crd.json", &crd(yaml(spec)).to_string())])
}

fn validate(project: &Project, file: &str, text: &str, flags: &str) -> Run {
    project.write(file, text);
    project.run(&format!("validate {file} --api crd.json --message-format short {flags}"))
}

#[test]
fn each_way_of_sending_has_its_verdict() {
    let project = project();
    let large = format!("{{lid: {}}}", "a".repeat(270_000));
    for (metadata, spec, by_apply, by_server_side) in [
        ("{name: a}", "{lid: a, size: null}", true, false),
        ("{name: a}", "{lid: null}", false, true),
        ("{name: a}", large.as_str(), false, true),
        ("{generateName: a}", "{lid: a}", false, false),
        ("{name: a, uid: b}", "{lid: a}", true, false),
        ("{name: a, managedFields: [{manager: b}]}", "{lid: a}", true, false),
        ("{name: a, resourceVersion: '7'}", "{lid: a}", true, true),
    ] {
        let object = format!("{HEAD}metadata: {metadata}\nspec: {spec}\n");
        let plain = validate(&project, "a.yaml", &object, "").ok();
        assert_eq!(!plain.err.contains("apply-refused"), by_apply, "{object:.200}");
        let merged = validate(&project, "a.yaml", &object, "--server-side");
        assert_eq!(merged.code == 0, by_server_side, "{object:.200}");
    }
}

#[test]
fn an_allowed_fault_hides_no_other() {
    let object = format!("{HEAD}metadata: {{name: a}}\nspec: {{lid: a, size: null, more: 1}}\n");
    validate(&project(), "a.yaml", &object, "--server-side --allow unknown-field")
        .says(1, &["`spec.size`"]);
}

#[test]
fn a_program_cannot_create_an_object_with_a_revision() {
    let project = project();
    let validator = crdgen::Validator::new(project.path("crd.json")).unwrap();
    let mut thing = yaml(&format!("{HEAD}metadata: {{name: a}}\nspec: {{lid: null}}"));
    assert!(validator.create(&thing).unwrap().warnings().is_empty());
    thing["metadata"]["resourceVersion"] = json!("7");
    let refusal = validator.create(&thing).unwrap_err();
    assert_eq!(refusal.diagnostics()[0].field(), Some("metadata.resourceVersion"));
    validator.update(&thing, &thing).unwrap();
}

#[test]
fn yaml_is_parsed_as_kubectl_parses_it() {
    let project = project();
    let run = |head: &str, spec: &str| {
        validate(
            &project,
            "a.yaml",
            &format!("{head}{HEAD}metadata: {{name: a}}\nspec:\n  {spec}\n"),
            "",
        )
    };
    for (head, spec) in [
        ("", "{lid: a?b}"),
        ("", "{lid: ::1}"),
        ("", "lid: &a.b c"),
        ("", r#"lid: "\ud83d\ude00""#),
        ("{apiVersion: v1, kind: Pod, a: b?c}\n---\n", "lid: a"),
        ("", r#"lid: "a\/b""#),
        ("", "lid: a\u{2028}b"),
        ("--- !!map\n", "lid: a"),
        ("%YAML 1.1\n---\n", "lid: a"),
    ] {
        run(head, spec).says(1, &["kubectl cannot parse this"]);
    }
    for spec in ["lid: a?b", r#"lid: "a\\/b""#, "lid: \"a\"#b", "lid: ._5", "{lid: a, size: 0b-1}"]
    {
        run("--- # one\n", spec).ok();
    }
    run("", "{lid: a, size: !!binary YQ==}").says(1, &["`\"a\"`"]);
    run(
        "",
        "{lid: a, inner: {apiVersion: v1, kind: A, metadata: {managedFields: [{manager: a}]}}}",
    )
    .says(1, &["managedFields[0].operation"]);
    let json = r#"{"apiVersion": "example.com\/v1", "kind": "Thing", "metadata": {"name": "a"}}"#;
    validate(&project, "a.json", json, "").ok();
}

#[test]
fn a_patch_may_lack_fields_and_have_no_wrong_ones() {
    let project = project();
    project.write(
        "kustomization.yaml",
        "patches:\n- path: more/a.yaml\npatchesStrategicMerge: [b.yaml]",
    );
    let run = |file: &str, spec: &str| {
        let patch = format!("{HEAD}metadata: {{name: a}}\nspec: {spec}\n");
        validate(&project, file, &patch, "--allow no-objects")
    };
    run("more/a.yaml", "{size: 1, $patch: replace}").quiet();
    run("b.yaml", "{size: 1}").quiet();
    run("b.yaml", "{sise: 1}").says(1, &["unknown-field"]);
    run("b.yaml", "{size: 10}").says(1, &["at most 9"]);
    run("whole.yaml", "{size: 1}").says(1, &["`spec.lid`"]);
}

#[test]
fn an_excerpt_is_a_fragment_and_a_here_document_is_an_object() {
    let project = project();
    let start = format!("{HEAD}metadata: {{name: a}}\nspec:\n");
    let run = |page: String| validate(&project, "a.md", &page, "--allow no-objects");
    for gap in ["# the rest...", "# ... as above", "... # the rest", "…"] {
        run(format!("```yaml\n{start}  {gap}\n  size: 1\n```\n")).quiet();
        run(format!("```yaml\n{start}  {gap}\n  sise: 1\n```\n")).says(1, &["a.md:7:3"]);
    }
    run(format!("```yaml\n{start}  lid: a # a, b, ...\n  size: 10\n```\n")).says(1, &["at most 9"]);
    let script =
        format!("echo $((1 << 2))\ncat <<END-A\n{start}  lid: a\n  size: $size\nEND-A\nls\n");
    run(format!("```sh\n{script}```\n")).says(0, &["checked 1 object"]);
    run(format!("```sh\nkubectl apply -f - <<EOF\n{start}  lid: a\n  size: 10\nEOF\n```\n"))
        .says(1, &["a.md:8:9"]);
}

#[test]
fn one_unknown_kind_can_be_allowed() {
    let project = project();
    let run = |kind: &str| {
        let objects = format!("{HEAD}metadata: {{name: a}}\n---\n{}", HEAD.replace("Thing", kind));
        validate(&project, "a.yaml", &objects, "--allow unknown-kind:ThingConfig")
    };
    run("ThingConfig").says(0, &["skipped 1 object of another API"]);
    run("Thnig").says(1, &["unknown-kind"]);
}

#[test]
fn the_corners_of_cel_are_the_servers() {
    let verdict = |rule: &str, version: &str| {
        let set = json!({ "type": "array", "items": { "type": "string" }, "x-kubernetes-list-type": "set" });
        let spec = json!({ "type": "object", "properties": { "set": set }, "x-kubernetes-validations": [{ "rule": rule }] });
        let project = Project::new(&[("crd.json", &crd(spec).to_string())]);
        let object = format!("{HEAD}metadata: {{name: a}}\nspec: {{set: [a, b]}}\n");
        validate(&project, "a.yaml", &object, &format!("--kubernetes-version {version}")).code == 0
    };
    for rule in [
        "double('1_000') == 1000.0",
        r#"'%s'.format([['\x01\u00adé']]) == r'["\x01\u00adé"]'"#,
        "!isSemver('1.0.0-18446744073709551616') && isSemver('1.0.0-18446744073709551615')",
    ] {
        assert!(verdict(rule, "1.34"), "{rule}");
    }
    for rule in [
        "self.set == ['a', 'a']",
        "'ab'.indexOf('', 5) == 5",
        "timestamp('2030-01-01T00:00:00Z').getHours('+24:00') == 0",
    ] {
        assert!(verdict(rule, "1.37") && !verdict(rule, "1.38"), "{rule}");
    }
}

#[test]
fn a_constant_that_cannot_be_converted_refuses_the_crd() {
    for (constant, status) in
        [("double('0.8')", 0), ("double('80%')", 1), ("double(uint(-0.5))", 1)]
    {
        let rules = json!([{ "rule": format!("self < {constant}") }]);
        let crd = crd(json!({ "type": "number", "x-kubernetes-validations": rules }));
        Project::new(&[("crd.json", &crd.to_string())]).run("lint crd.json").says(status, &[]);
    }
}

#[test]
fn what_is_no_yaml_by_design_is_no_fault() {
    let project = project();
    let start = format!("{HEAD}metadata: {{name: a}}\nspec:\n");
    let run = |file, text: String| validate(&project, file, &text, "--allow no-objects");
    run("a.yaml", format!("{start}  urls: [${{A}}]\n")).quiet();
    run("a.md", format!("```sh\ncat <<EOF\n{start}  lid: \"$(jq \".a\")\"\nEOF\n```")).quiet();
    run("a.md", "```yaml\napiVersion: v1\nexample.com/a: b\n.....\nc\n```".into()).quiet();
    run("a.md", format!("```yaml\n{start}  lid: a\n  size: 1 // [!code focus]\n```")).ok();
    run("a.md", format!("```yaml\n{start}  size: 1\n```")).says(1, &["`spec.lid`"]);

    let beside = Project::new(&[
        ("op/Cargo.toml", &manifest("op", "")),
        ("op/src/lib.rs", &kube("Kiln", "")),
    ]);
    beside.write(
        "templates/crd.yaml",
        "{{- if .Values.a }}\nkind: CustomResourceDefinition\n{{- end }}",
    );
    beside.run("lint .").quiet();
}
