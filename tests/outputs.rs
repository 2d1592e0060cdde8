//! Several `outputs` from one run.

use crate::support::{Project, kube, manifest};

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
    assert!(project.read("api.md").contains("### Ferry"));
    project.run("generate --check").quiet();
    project.replace("docks/docks.json", "boolean", "string");
    project.run("generate --check").says(1, &["docks/docks.json"]);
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
    harbour("[[]]\npath = \"a\"\nkinds = [\"Dock\"]")
        .run("generate")
        .says(0, &["`Ferry` gets no CRD"]);
}
