//! Manifests as people really have them.

use serde_json::{Value, json};

use crate::support::*;

/// A project with `list.json`, a `List` of two CRDs, and that list.
fn with_list() -> (Project, Value) {
    let source = kube("Apple", "#[doc = \"Ends at \\u{7f}\\u{85}\\u{92} 🍏.\"]\na: bool,")
        + &kube("Pear", "");
    let project = Project::new(&[
        ("api.rs", &source),
        ("label.yaml", "labelsOverrider: [{operator: add, value: {team: web}}]"),
    ]);
    project.run("generate api.rs -o list.json").quiet();
    let list = serde_json::from_str(&project.read("list.json")).unwrap();
    (project, list)
}

fn labels(json: &str) -> Vec<Value> {
    let values = serde_json::Deserializer::from_str(json).into_iter::<Value>().map(Result::unwrap);
    let objects =
        values.flat_map(|value| value["items"].as_array().cloned().unwrap_or(vec![value]));
    objects.map(|object| object["metadata"]["labels"]["team"].clone()).collect()
}

#[test]
fn every_form_of_json_means_the_same() {
    let (project, list) = with_list();
    let items = list["items"].as_array().unwrap();
    let bare: Vec<Value> = items
        .iter()
        .map(|item| json!({ "metadata": item["metadata"], "spec": item["spec"] }))
        .collect();
    let typed = json!({ "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinitionList", "items": bare });
    for text in [
        format!("{}\n{}\n", items[0], items[1]),
        format!("{:#}{:#}", items[0], items[1]),
        typed.to_string(),
        list.to_string()
            .replace('🍏', "\\ud83c\\udf4f")
            .replace("apiextensions.k8s.io/", "apiextensions.k8s.io\\/"),
        format!("\u{feff}{list:#}").replace('\n', "\r\n").replace("  ", "\t"),
    ] {
        project.write("other.json", &text);
        project.run("lint other.json").quiet();
        assert_eq!(project.run("diff api.rs other.json --strict").quiet().out, "No changes.\n");
        let edited = project.run("override -f label.yaml other.json").quiet().out;
        assert_eq!(labels(edited.trim_start_matches('\u{feff}')), ["web", "web"]);
    }
    let faulty = format!("{}\n{}\n", items[0], items[1].to_string().replace("Cluster", "Galaxy"));
    project.pipe(&faulty, "lint -").reports(1, expect![[r#"
        error[invalid-crd]: `Galaxy` is no scope
         --> <stdin>:2:213
          |
        2 | ...om","names":{"kind":"Pear","plural":"pears","singular":"pear"},"scope":"Galaxy","versions":[{"name":"v1","schema":{"openAPIV3Schema":{"description":"A...
          |                                                                            ^^^^^^
          |
          = note: in the CRD, `spec.scope`
          = help: give one of `Namespaced`, `Cluster`

    "#]]);
}

#[test]
fn kind_that_merely_ends_in_list_is_an_object() {
    let (project, _) = with_list();
    let out = project
        .pipe("kind: AccessList\nmetadata: {name: a}\nitems: [{}]\n", "override -f label.yaml")
        .quiet()
        .out;
    assert_eq!(out, "kind: AccessList\nmetadata: {name: a, labels: {team: web}}\nitems: [{}]\n");
}

#[test]
fn dump_larger_than_any_source_file_is_read_to_its_end() {
    let (project, list) = with_list();
    let last = list["items"][1].to_string().replace("Cluster", "Galaxy");
    project.write("dump.json", &format!("{}{}{last}", list["items"][0], " ".repeat(17 << 20)));
    project.run("lint dump.json").reports(
        1,
        expect![[r#"
        error[invalid-crd]: `Galaxy` is no scope
        --> dump.json:1:17826575
         = note: in the CRD, `spec.scope`
         = help: give one of `Namespaced`, `Cluster`

    "#]],
    );
}

#[test]
fn kustomize_patches_are_no_crds() {
    let (project, _) = with_list();
    project.run("generate api.rs -o crd/bases").quiet();
    let patch = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: pears.example.com}\nspec:\n  names: {shortNames: [p]}\n";
    project.write("crd/patches/short-name.yaml", patch);
    for command in ["lint crd", "diff crd crd", "docs crd", "generate api.rs -o crd --in-place"] {
        project.run(command).quiet();
    }
    assert_eq!(project.read("crd/patches/short-name.yaml"), patch);
    project.run("lint crd/patches").says(1, &["short-name.yaml"]);
    project.replace("crd/bases/example.com_pears.yaml", "  scope: Cluster\n", "");
    project.run("lint crd").reports(
        1,
        expect![[r#"
        error[invalid-crd]: the scope is missing
         --> crd/bases/example.com_pears.yaml:7:1
          |
        7 | spec:
          | ^^^^
          |
          = note: in the CRD, `spec.scope`
          = help: give one of `Namespaced`, `Cluster`

    "#]],
    );
}

#[test]
fn no_file_of_a_folder_is_skipped_in_silence() {
    let (project, _) = with_list();
    project.run("generate api.rs -o crds").quiet();
    let crd = project.read("crds/example.com_pears.yaml");
    let utf16: Vec<u8> = crd.encode_utf16().flat_map(u16::to_le_bytes).collect();
    std::fs::write(project.path("crds/logo.png"), b"\x89PNG\xff").unwrap();
    for (bytes, code, cause) in [
        ([b"# Propri\xe9t\xe9\n", crd.as_bytes()].concat(), 1, "not UTF-8"),
        ([b"\xff\xfe", &utf16[..]].concat(), 1, "UTF-16"),
        (utf16, 1, "UTF-16"),
        (format!("{crd}\n  : [").into_bytes(), 1, "cannot read this as YAML"),
        (b"name: Jos\xe9\n".to_vec(), 0, "warning[skipped-file]"),
    ] {
        std::fs::write(project.path("crds/other.yaml"), bytes).unwrap();
        for command in
            ["lint crds", "diff crds api.rs", "generate api.rs -o crds --in-place --check"]
        {
            assert!(!project.run(command).says(code, &["other.yaml", cause]).err.contains('\0'));
        }
    }
    project.shell("rm crds/other.yaml; ln -s gone.yaml crds/other.yaml").quiet();
    project.run("lint crds").reports(
        2,
        expect![[r#"
        error[io]: cannot read `crds/other.yaml`: No such file or directory (os error 2)
         |
         = help: fix the link, or remove it

    "#]],
    );
}
