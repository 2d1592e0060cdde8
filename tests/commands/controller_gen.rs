use crate::support::*;

const RULE: &str = "// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get\n";

fn project() -> Project {
    let project = Project::with_settings("", "pub mod api;\nmod controller;");
    project.write("src/api/mod.rs", &marked("/// A long sentence. Another.\na: bool,"));
    project.write("src/controller.rs", RULE);
    project
}

#[test]
fn kubebuilder_makefile_line_works() {
    let (project, line) = (
        project(),
        "rbac:roleName=manager-role crd:maxDescLen=0 webhook paths=\"./...\" output:crd:artifacts:config=config/crd/bases",
    );
    project.run(line).reports(
        0,
        expect![[r#"
        warning[nothing-found]: no `+kubebuilder:webhook` marker was found
         |
         = help: add one to a comment; `crdgen markers webhook` shows its form

    "#]],
    );
    assert!(!project.read("config/crd/bases/example.com_things.yaml").contains("description"));
    assert!(project.read("config/rbac/role.yaml").contains("name: manager-role"));
    project.run(&format!("{line} --check")).ok();
    project.run(&format!("--check {}", line.replace("manager", "other"))).reports(
        1,
        expect![[r#"
            warning[nothing-found]: no `+kubebuilder:webhook` marker was found
             |
             = help: add one to a comment; `crdgen markers webhook` shows its form

            error[drift]: `config/rbac/role.yaml` is out of date
             |
             = help: generate again without checking

        "#]],
    );
}

#[test]
fn go_generators_are_skipped_in_one_line() {
    let run = project().run("object:headerFile=\"hack/boilerplate.go.txt\" paths=./...").ok();
    assert_eq!(run.err, "note[go-only]: `object` makes only Go code, so it is skipped\n");
}

#[test]
fn options_and_output_rules_are_followed() {
    let project = project();
    project.write("head.txt", "# (c) YEAR\n");
    project.run("crd:headerFile=head.txt,year=2031,deprecatedV1beta1CompatibilityPreserveUnknownFields=false,crdVersions={v1} rbac:roleName=r,fileName=r.yaml paths={./src/api/...,./src/controller.rs} output:dir=out").quiet();
    let crd = project.read("out/example.com_things.yaml");
    assert!(
        crd.starts_with("# (c) 2031\n") && crd.contains("preserveUnknownFields: false"),
        "{crd}"
    );
    assert_eq!(project.list("out"), ["example.com_things.yaml", "r.yaml"]);
    assert_eq!(
        project.run("crd rbac:roleName=r output:stdout output:crd:none").quiet().crds()[0]["kind"],
        "ClusterRole"
    );
    project.run("rbac:roleName=r paths=./src/api/...").reports(
        0,
        expect![[r#"
        warning[nothing-found]: no `+kubebuilder:rbac` marker was found
         |
         = help: add one to a comment; `crdgen markers rbac` shows its form

    "#]],
    );
    project.run("crd paths=./src/controller.rs").reports(0, expect![[r#"
        warning[nothing-found]: no kinds were found
         |
         = help: derive `CustomResource` on a spec, or mark a struct `+kubebuilder:object:root=true`; for one behind a cargo feature, give `--features`

    "#]]);
    assert!(project.list("config").is_empty());
}

#[test]
fn schemapatch_reads_one_folder_and_writes_another() {
    let project = project();
    project.run("crd:maxDescLen=0,omitToolVersion=true output:dir=old").quiet();
    let old = project
        .read("old/example.com_things.yaml")
        .replace("spec:\n  group", "spec: # mine\n  group");
    project.write("old/example.com_things.yaml", &old);
    project.run("schemapatch:manifests=old output:dir=new").quiet();
    let new = project.read("new/example.com_things.yaml");
    assert!(
        new.contains("# mine")
            && new.contains("A long sentence")
            && project.read("old/example.com_things.yaml") == old
    );
}

#[test]
fn nothing_is_written_if_one_generator_fails() {
    let project = project();
    project.write("src/controller.rs", &RULE.replace("verbs", "verb"));
    project.run("crd rbac:roleName=r").reports(1, expect![[r#"
        error[bad-marker]: cannot read the marker `kubebuilder:rbac`: it has no argument `verb` (did you mean `verbs`?)
         --> src/controller.rs:1:4
          |
        1 | // +kubebuilder:rbac:groups=apps,resources=deployments,verb=get
          |    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = help: write it as `+kubebuilder:rbac:verbs=<strings>[,groups=<strings>][,resources=<strings>][,resourceNames=<strings>][,urls=<strings>][,namespace=<string>][,roleName=<string>]`

    "#]]);
    assert!(project.list("config").is_empty());
}

#[test]
fn wrong_options_are_named() {
    for (line, part) in [
        ("rbac", "needs `roleName`"),
        ("crd:maxDescLength=0", "did you mean `maxDescLen`?"),
        ("crd:maxDescLen=x", "whole number"),
        ("crd webhok", "did you mean `webhook`?"),
        ("crd output:rbac:dir=a", "not run"),
        ("paths=./...", "no generator"),
        ("rbac:roleName=r,fileName=../r.yaml", "no folder"),
        ("crd:crdVersions=v1beta1", "`v1`"),
    ] {
        project().run(line).says(2, &[part]);
    }
}
