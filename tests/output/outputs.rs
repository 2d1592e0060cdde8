//! Which file each object goes in, for one output and for several.

use serde_json::{Value, json};

use crate::support::*;

fn harbour(settings: &str) -> Project {
    let source = "// +kubebuilder:rbac:groups=\"\",resources=pods,verbs=get\n\n".to_owned()
        + &kube("Dock", "/// How many.\nberths: bool")
        + &kube("Ferry", "");
    Project::with_settings(
        &settings.replace("[[]]", "[[package.metadata.crdgen.outputs]]"),
        &source,
    )
}

#[test]
fn each_output_has_its_own_settings_and_inherits_the_rest() {
    let project = harbour(
        "output = \"crds\"\nfile-name = \"{plural}\"\nexclude-kinds = [\"Dock\"]\n\
         [[]]\npath = \"docks\"\nkinds = [\"Dock\"]\nformat = \"json\"\nmax-desc-len = 0\n\
         [[]]\npath = \"crds/all.yaml\"\ngenerators = [\"crd\", \"rbac\"]\n\
         [[]]\npath = \"api.md\"\ngenerators = [\"docs\"]",
    );
    project.run("generate --prune").quiet();
    assert_eq!(project.list("crds"), ["all.yaml", "ferries.yaml"]);
    assert!(!project.read("docks/docks.json").contains("How many"));
    let all = project.read("crds/all.yaml");
    assert!(
        all.contains("kind: Ferry")
            && all.contains("kind: ClusterRole")
            && !all.contains("kind: Dock")
    );
    assert!(project.read("api.md").contains("## Ferry"));
    project.run("generate --check").quiet();
    project.replace("docks/docks.json", "boolean", "string");
    project.run("generate --check").reports(
        1,
        expect![[r#"
        error[drift]: `docks/docks.json` is out of date
         |
         = help: generate again without checking

    "#]],
    );
}

#[test]
fn flags_narrow_the_outputs_and_never_widen_them() {
    let project =
        harbour("[[]]\npath = \"all.yaml\"\n[[]]\npath = \"docks.yaml\"\nkinds = [\"Dock\"]");
    assert_eq!(project.run("generate -o -").quiet().kinds(), ["Dock", "Ferry"]);
    project.run("generate -o elsewhere").quiet();
    assert!(!project.path("all.yaml").exists());

    project.run("generate").quiet();
    let before = [project.read("all.yaml"), project.read("docks.yaml")];
    project.run("generate --kind Ferry").ok();
    assert_eq!([project.read("all.yaml"), project.read("docks.yaml")], before);
}

#[test]
fn a_gone_kind_leaves_every_output() {
    let project = harbour(
        "[[]]\npath = \"a\"\n[[]]\npath = \"a/b\"\nformat = \"json\"\n[[]]\npath = \"a/all.yaml\"",
    );
    project.run("generate --depfile crds.d").quiet();
    assert!(
        ["a/all.yaml", "a/b/example.com_docks.json"]
            .iter()
            .all(|file| project.read("crds.d").contains(file))
    );
    project.write("src/lib.rs", &kube("Ferry", ""));
    project.run("generate --prune").quiet();
    assert_eq!(project.list("a"), ["all.yaml", "b", "example.com_ferries.yaml"]);
    assert_eq!(project.list("a/b"), ["example.com_ferries.json"]);
    assert!(!project.read("a/all.yaml").contains("Dock"));
}

#[test]
fn an_output_in_place_leaves_another_s_files_to_it() {
    let project = harbour(
        "[[]]\npath = \"deploy\"\nin-place = true\n[[]]\npath = \"deploy/short.yaml\"\nmax-desc-len = 0",
    );
    for _ in 0..2 {
        project.run("generate").quiet();
    }
    assert!(!project.read("deploy/short.yaml").contains("How many"));
    assert!(project.read("deploy/example.com_docks.yaml").contains("How many"));
}

#[test]
fn members_share_the_workspace_s_outputs() {
    let project = Project::new(&[
        (
            "Cargo.toml",
            "[workspace]\nmembers = [\"a\", \"b\"]\n[[workspace.metadata.crdgen.outputs]]\npath = \"all.yaml\"",
        ),
        ("a/Cargo.toml", &manifest("a", "[[package.metadata.crdgen.outputs]]\npath = \"own\"")),
        ("a/src/lib.rs", &kube("Dock", "")),
        ("b/Cargo.toml", &manifest("b", "")),
        ("b/src/lib.rs", &kube("Ferry", "")),
    ]);
    project.run("generate").quiet();
    assert_eq!(project.list("a/own"), ["example.com_docks.yaml"]);
    project.run("generate a").ok();
    assert!(
        ["kind: Dock", "kind: Ferry"].iter().all(|kind| project.read("all.yaml").contains(kind))
    );
}

#[test]
fn faults_in_outputs_are_reported_and_nothing_is_written() {
    for (output, code, part) in [
        ("path = \"b\"\nkinds = [\"Dokc\"]", 1, "did you mean `Dock`?"),
        ("path = \"b\"\nprune = true", 1, "there is no setting `prune`"),
        ("path = \"-\"", 1, "must name a folder or a file"),
        ("kinds = []", 1, "`path`"),
        ("path = \"a.yaml\"\nmax-desc-len = 0", 2, "written twice"),
    ] {
        let project = harbour(&format!("[[]]\npath = \"a.yaml\"\n[[]]\n{output}"));
        project.run("generate").says(code, &[part]);
        assert!(!project.path("a.yaml").exists());
    }
    harbour("[[]]\npath = \"a\"\nkinds = [\"Dock\"]").run("generate").reports(
        0,
        expect![[r#"
            note[skipped-kind]: `Ferry` gets no CRD, for none of `outputs` selects it
              --> src/lib.rs:11:12
               |
            11 | pub struct FerrySpec {
               |            ^^^^^^^^^
               |
               = help: add it to the `kinds` of one; to leave it out, add it to `exclude-kinds`

        "#]],
    );
}

const A: &str = "crds/example.com_apples.yaml";

fn two_kinds(settings: &str) -> Project {
    Project::with_settings(
        &format!("output = \"crds\"\n{settings}"),
        &(kube("Apple", "a: u8,") + &kube("Pear", "")),
    )
}

#[test]
fn each_layout_has_its_files() {
    let project = two_kinds("");
    project.run("generate").quiet();
    assert_eq!(project.list("crds"), ["example.com_apples.yaml", "example.com_pears.yaml"]);
    project.run("generate -o named --file-name {kind}.yml").quiet();
    assert_eq!(project.list("named"), ["Apple.yml", "Pear.yml"]);
    project.run("generate -o one/all.yaml").quiet();
    assert_eq!(project.read("one/all.yaml"), project.run("generate -o -").out);
    project.run("generate -o all.json").quiet();
    let list: Value = serde_json::from_str(&project.read("all.json")).unwrap();
    assert_eq!(list["items"], json!(project.run("generate -o -").crds()));
}

#[test]
fn unchanged_file_is_not_touched() {
    let project = two_kinds("");
    project.run("generate").ok();
    let before = project.modified(A);
    project.run("generate").ok();
    assert_eq!(project.modified(A), before);
}

#[test]
fn nothing_is_written_if_any_kind_fails() {
    let project = Project::with_settings(
        "output = \"crds\"",
        &(kube("Apple", "") + &kube("Pear", "a: Missing,")),
    );
    project.run("generate").says(1, &[]);
    assert!(project.list("crds").is_empty());
}

#[test]
fn nothing_is_written_if_any_file_cannot_be() {
    let project = two_kinds("");
    project.write("crds/example.com_pears.yaml/in-the-way", "");
    project.run("generate").reports(
        2,
        expect![[r#"
        error[io]: cannot write `crds/example.com_pears.yaml`: is a directory
         |
         = help: make its folder writable, or name another output

    "#]],
    );
    assert_eq!(project.list("crds"), ["example.com_pears.yaml"]);
}

#[cfg(unix)]
#[test]
fn links_and_modes_survive() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let project = two_kinds("");
    project.write("real.yaml", "");
    std::fs::set_permissions(project.path("real.yaml"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.yaml", project.path("link.yaml")).unwrap();
    project.run("generate -o link.yaml").ok();
    assert!(project.path("link.yaml").is_symlink() && project.read("real.yaml").contains("Apple"));
    assert_eq!(project.path("real.yaml").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn check_reports_every_drift_and_writes_nothing() {
    let project = two_kinds("");
    project.run("generate").ok();
    project.run("generate --check").quiet();
    let before = project.read(A);
    project.write("src/lib.rs", &(kube("Apple", "b: u8,") + &kube("Plum", "")));
    let run = project.run("generate --check").reports(1, expect![[r#"
        error[drift]: `crds/example.com_apples.yaml` is out of date
         |
         = help: generate again without checking

        error[drift]: `crds/example.com_pears.yaml` is left over: nothing in the source gives this file
         |
         = help: generate again with `--prune`

        error[drift]: `crds/example.com_plums.yaml` is missing
         |
         = help: generate again without checking

    "#]]);
    assert!(run.out.contains("\n-              a:\n+              b:\n"), "{}", run.out);
    assert_eq!((project.read(A), project.list("crds").len()), (before, 2));
}

#[test]
fn prune_deletes_only_what_crdgen_wrote_for_this_crate() {
    let project = two_kinds("");
    project.run("generate").ok();
    project.run("generate --format json").ok();
    let pear = project.read("crds/example.com_pears.yaml");
    project.write("crds/by-hand.yaml", pear.split_once('\n').unwrap().1);
    project.write("crds/other-crate.yaml", &pear.replace("from api.", "from other."));
    project.write("crds/kustomization.yaml", "resources: []\n");
    project.write("src/lib.rs", &kube("Apple", "a: u8,"));
    project.run("generate --prune").ok();
    assert_eq!(
        project.list("crds"),
        [
            "by-hand.yaml",
            "example.com_apples.json",
            "example.com_apples.yaml",
            "kustomization.yaml",
            "other-crate.yaml"
        ]
    );
    assert_eq!(
        project
            .run("generate --check")
            .reports(1, expect![[r#"
                note[kept]: `crds/example.com_apples.json` is not pruned: it holds a second copy of a CRD that is still generated
                 |
                 = help: if it should go, delete it yourself

                error[drift]: `crds/by-hand.yaml` is left over: nothing in the source gives this file
                 |
                 = help: crdgen cannot show that it wrote all of it, so delete or move it yourself

            "#]])
            .err
            .matches("error[")
            .count(),
        1
    );
}

#[test]
fn other_kinds_are_no_leftovers_of_a_selection() {
    let project = two_kinds("prune = true");
    project.run("generate").ok();
    project.run("generate --kind Apple").ok();
    project.run("generate --kind Apple --check").quiet();
    assert_eq!(project.list("crds").len(), 2);
}

#[test]
fn header_must_be_comments() {
    let project = two_kinds("header-file = \"header.txt\"");
    project.write("header.txt", "# Copyright");
    project.run("generate").ok();
    assert!(project.read(A).starts_with(
        "# Copyright\n# Generated by crdgen from api. Do not edit.\n---\napiVersion:"
    ));
    project.write("header.txt", "# Copyright\n/* Go */\n");
    project.run("generate").reports(
        1,
        expect![[r#"
        error[settings]: the header `header.txt` holds more than comments
         --> header.txt:2:1
          |
        2 | /* Go */
          | ^^^^^^^^
          |
          = help: start each line with `#`

    "#]],
    );
}

#[test]
fn what_kubectl_would_misread_is_quoted() {
    for word in [
        "yes", "on", "N", "y", "Off", "1_000", "1_", "0o17", "0X1F", "0b11", "1e3", "1.", "+1",
        "~", "null", "08",
    ] {
        let source = marked(&format!(
            "/// +kubebuilder:default={word:?}\n#[serde(rename = {word:?})]\na: Option<String>,"
        ));
        let text = generate(&source).ok().out.replace('\'', "\"");
        assert!(
            text.contains(&format!(" {word:?}:\n"))
                && text.contains(&format!("default: {word:?}\n")),
            "{text}"
        );
    }
    assert!(!generate(&marked("#[serde(rename = \"<<\")]\na: u8,")).ok().out.contains(" <<:"));
}

#[test]
fn empty_lists_stay_only_in_defaults() {
    let field =
        "#[serde(default)]\n#[schemars(extend(\"x-kubernetes-validations\" = []))]\na: Vec<u8>,";
    let text = generate(&kube("Thing", field)).ok().out;
    assert_eq!(
        text.lines().filter(|line| line.contains("[]")).map(str::trim).collect::<Vec<_>>(),
        ["default: []"]
    );
}

#[test]
fn any_string_reads_back_as_it_was() {
    let pieces = [
        "a", " ", "  ", "\n", "\n\n", "\t", ":", ": ", " #", "- ", "---", "...", "'", "\"", "\\",
        "|", ">", "é", "\r", "\u{85}", "\u{2028}", "\u{feff}", "\u{7f}", "\0", "{", "%", "? ",
    ];
    let mut rng = fastrand::Rng::with_seed(1);
    let mut text = |most| {
        (0..rng.usize(..most)).map(|_| pieces[rng.usize(..pieces.len())]).collect::<String>()
    };
    let entries: Value = (0..3000).map(|_| (text(5), json!([text(8), { "k": text(8) }]))).collect();
    let project = Project::new(&[("api.rs", &marked("a: Stated,"))]);
    let schema = json!({ "x-kubernetes-preserve-unknown-fields": true, "default": entries });
    let output = crdgen::Generator::new()
        .path(project.path("api.rs"))
        .schema("Stated", &schema)
        .generate()
        .unwrap();
    let read = Run { code: 0, out: output.text().unwrap().to_owned(), err: String::new() }.fields();
    for (key, value) in entries.as_object().unwrap() {
        assert_eq!(&read["a"]["default"][key], value, "under {key:?}");
    }
}
