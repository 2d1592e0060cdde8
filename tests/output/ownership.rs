//! crdgen drops only what it wrote, and only when it saw all that could give it.

use crate::support::*;

const ACCOUNT: &str =
    "# Ours.\n---\napiVersion: v1\nkind: ServiceAccount\nmetadata: {name: manager}   # by hand\n";
const RULE: &str = "// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get\n";

fn fruit(settings: &str) -> Project {
    let project = Project::with_settings(settings, "mod apple;\nmod pear;\n");
    project.write("src/apple.rs", &kube("Apple", ""));
    project.write("src/pear.rs", &(kube("Pear", "") + RULE));
    project.run("generate").quiet();
    project
}

fn remove_pear(project: &Project) {
    project.write("src/pear.rs", "");
}

fn two_crates(settings: [&str; 2]) -> Project {
    let member = |name, settings| manifest(name, &format!("[package.metadata.crdgen]\n{settings}"));
    Project::new(&[
        ("Cargo.toml", "[workspace]\nmembers = [\"a\", \"b\"]"),
        ("a/Cargo.toml", &member("a", settings[0])),
        ("a/src/lib.rs", &(kube("Apple", "") + &RULE.replace("deployments", "daemonsets"))),
        ("b/Cargo.toml", &member("b", settings[1])),
        ("b/src/lib.rs", &(kube("Pear", "").replace("example.com", "b.example.com") + RULE)),
    ])
}

#[test]
fn run_on_a_part_prunes_nothing_and_says_why() {
    let project = fruit("output = \"crds\"");
    project
        .run("generate src/apple.rs --prune")
        .reports(0, expect![[r#"
            note[kept]: `crds/example.com_pears.yaml` is not pruned: this run did not read all of `api`
             |
             = help: if it should go, delete it yourself

        "#]]);
    project.run("generate src/apple.rs --check").ok();
    assert_eq!(project.list("crds").len(), 2);
    remove_pear(&project);
    let plan = project.run("generate --prune --check").reports(1, expect![[r#"
        error[drift]: `crds/example.com_pears.yaml` is left over: nothing in the source gives this file
         |
         = help: generate again with `--prune`

    "#]]).out;
    assert!(plan.starts_with("--- crds/example.com_pears.yaml\n+++ /dev/null\n"), "{plan}");
    project.run("generate --prune").quiet();
    assert_eq!(project.list("crds"), ["example.com_apples.yaml"]);
}

#[test]
fn kind_that_this_run_cannot_see_is_not_gone() {
    for (settings, source, reason) in [
        (
            "",
            format!("#[cfg(feature = \"pears\")]\n{}", kube("Pear", "")),
            "`src/pear.rs:4` still seems to define `Pear`",
        ),
        ("", "other::kind!(Pear);".to_owned(), "`src/pear.rs:1` still seems"),
        ("allow = [\"macro-kind\"]", String::new(), "a macro may still define it"),
    ] {
        for output in ["crds", "crds/all.yaml", "crds/all.json"] {
            let project = fruit(&format!("output = \"{output}\"\n{settings}"));
            project.write("src/pear.rs", &source);
            project.run("generate --prune").says(0, &[reason]);
            project.shell("grep -rq pears.example.com crds").quiet();
        }
    }
}

#[test]
fn file_of_a_live_kind_is_no_leftover() {
    let project = fruit("output = \"crds\"");
    project.run("generate -o crds/install.yaml").quiet();
    project.append("Cargo.toml", "exclude-kinds = [\"Pear\"]");
    project.run("generate --prune").quiet();
    project.run("generate --check").quiet();
    project.replace("src/apple.rs", "kind =", "plural = \"malus\", kind =");
    project
        .run("generate --prune")
        .reports(0, expect![[r#"
            note[kept]: `crds/example.com_apples.yaml` is not pruned: the CRD of its kind is now named `malus.example.com`
             |
             = help: if it should go, delete it yourself

            note[kept]: `crds/install.yaml` is not pruned: the CRD of its kind is now named `malus.example.com`
             |
             = help: if it should go, delete it yourself

        "#]]);
    assert_eq!(project.list("crds").len(), 4);
}

#[test]
fn narrow_run_renews_its_kind_and_keeps_the_rest_of_the_bundle() {
    for bundle in ["all.yaml", "all.json"] {
        for narrow in ["--kind Apple", "src/apple.rs", &format!("--kind Apple -o ./{bundle}")] {
            let project = fruit(&format!("output = \"{bundle}\"\nrole-name = \"manager\""));
            project.write("src/apple.rs", &kube("Apple", "a: bool,"));
            project.run(&format!("generate {narrow}")).ok();
            project.run("generate --check").quiet();
        }
    }
}

#[test]
fn file_that_the_caller_names_keeps_the_kinds_that_are_not_asked_for() {
    let project = fruit("output = \"crds\"");
    project.run("generate -o one.yaml").quiet();
    let both = project.read("one.yaml");
    project.run("generate -o one.yaml --kind Apple").quiet();
    assert_eq!(project.read("one.yaml"), both);
}

#[test]
fn bundle_loses_a_kind_that_is_gone_or_has_moved_to_another_group() {
    for settings in ["", "helm = { header = \"{{- if .Values.crds }}\", footer = \"{{- end }}\" }"]
    {
        let project = fruit(&format!("output = \"all.yaml\"\n{settings}"));
        remove_pear(&project);
        project.run("generate").quiet();
        assert_eq!(project.read("all.yaml"), project.run("generate -o -").out);
        project.replace("src/apple.rs", "example.com", "example.org");
        project.run("generate").quiet();
        assert_eq!(project.read("all.yaml"), project.run("generate -o -").out);
    }
}

#[test]
fn documents_that_people_add_are_theirs() {
    let project = fruit("output = \"crds\"\nrbac-output = \"rbac\"");
    // In crdgen's own form and group, as if copied from a generated file.
    let copied = project
        .read("crds/example.com_pears.yaml")
        .split_once('\n')
        .unwrap()
        .1
        .replace("ear", "lum");
    let files = ["crds/example.com_apples.yaml", "crds/example.com_pears.yaml", "rbac/role.yaml"];
    for (file, added) in files.iter().zip([ACCOUNT, &copied, ACCOUNT]) {
        project.append(file, added);
    }
    project.run("generate --check").quiet();
    project.write("src/apple.rs", &kube("Apple", "a: bool,"));
    remove_pear(&project);
    project.run("generate --prune").reports(0, expect![[r#"
        note[kept]: `crds/example.com_apples.yaml` keeps the ServiceAccount `manager`: crdgen cannot show that it wrote this
         |
         = help: delete by hand what should go

        note[kept]: `crds/example.com_pears.yaml` is not pruned: crdgen cannot show that it wrote all of it
         |
         = help: if it should go, delete it yourself

        note[kept]: `rbac/role.yaml` is not pruned: crdgen cannot show that it wrote all of it
         |
         = help: if it should go, delete it yourself

        warning[nothing-found]: no `+kubebuilder:rbac` marker was found
         |
         = help: add one to a comment; `crdgen markers rbac` shows its form

    "#]]);
    assert!(
        project.read(files[0]).ends_with(ACCOUNT) && project.read(files[0]).contains("boolean")
    );
    assert!(project.read(files[1]).ends_with(&copied) && project.read(files[2]).ends_with(ACCOUNT));
    project.run("generate --check").reports(1, expect![[r#"
        warning[nothing-found]: no `+kubebuilder:rbac` marker was found
         |
         = help: add one to a comment; `crdgen markers rbac` shows its form

        error[drift]: `crds/example.com_pears.yaml` is left over: nothing in the source gives this file
         |
         = help: crdgen cannot show that it wrote all of it, so delete or move it yourself

        error[drift]: `rbac/role.yaml` is left over: nothing in the source gives this file
         |
         = help: crdgen cannot show that it wrote all of it, so delete or move it yourself

    "#]]);
}

#[test]
fn file_that_is_taken_over_keeps_its_other_objects() {
    let project = fruit("output = \"all.yaml\"");
    let generated = project.read("all.yaml");
    let by_old_tool =
        generated.split_once('\n').unwrap().1.replace("served: true", "served: false");
    project.write("all.yaml", &(by_old_tool + ACCOUNT));
    project.run("generate").reports(0, expect![[r#"
        note[kept]: `all.yaml` keeps the ServiceAccount `manager`: crdgen cannot show that it wrote this
         |
         = help: delete by hand what should go

    "#]]);
    assert_eq!(project.read("all.yaml"), generated + ACCOUNT);
}

#[test]
fn merge_conflict_in_a_generated_document_is_mended() {
    let project = fruit("output = \"all.yaml\"");
    let generated = project.read("all.yaml");
    project.replace(
        "all.yaml",
        "    served: true\n",
        "<<<<<<< HEAD\n    served: true\n=======\n    served: false\n>>>>>>> main\n",
    );
    project.run("generate").quiet();
    assert_eq!(project.read("all.yaml"), generated);
}

#[test]
fn two_spellings_of_an_output_are_one_file() {
    let project = two_crates([
        "output = \"../all.yaml\"\nrbac-output = \"../rbac\"",
        "output = \"../x/../all.yaml\"\nrbac-output = \".././rbac\"",
    ]);
    project.run("generate").quiet();
    let both = || (project.read("all.yaml"), project.read("rbac/role.yaml"));
    let (bundle, role) = both();
    assert!(
        bundle.contains("Apple")
            && bundle.contains("Pear")
            && role.contains("daemonsets")
            && role.contains("deployments")
    );
    project
        .run("generate a")
        .reports(0, expect![[r#"
            note[kept]: `a/../all.yaml` keeps the CRD `pears.b.example.com`: this run did not read all of `b`
             |
             = help: delete by hand what should go

            note[kept]: `a/../rbac/role.yaml` is left as it is: this run did not read all of `b`
             |
             = help: run crdgen on the whole project to renew it

        "#]]);
    assert_eq!(both(), (bundle, role));

    let project = two_crates([
        "output = \"x\"\nrbac-output = \"../rbac\"",
        "output = \"x\"\nrbac-output = \"../rbac/role.yaml\"",
    ]);
    project.run("generate").reports(
        2,
        expect![[r#"
        error[usage]: `a/../rbac/role.yaml` would hold the ClusterRole `manager-role` twice
         |
         = help: give the crates that share it the same settings, or outputs of their own

    "#]],
    );
}

#[test]
fn generators_of_the_controller_gen_form_share_one_plan() {
    let project = fruit("output = \"crds\"");
    project
        .run("crd rbac:roleName=a,fileName=example.com_apples.yaml paths=. output:dir=out")
        .reports(2, expect![[r#"
            error[usage]: `out/example.com_apples.yaml` would be written twice, with different contents
             |
             = help: give each output a file of its own

        "#]]);
    assert!(project.list("out").is_empty());
}

#[test]
fn reference_that_the_settings_name_keeps_its_other_kinds() {
    let project = fruit("output = \"crds\"\ndocs-output = \"api.md\"");
    for narrow in ["docs --kind Apple", "generate src/apple.rs"] {
        project.run(narrow).says(0, &["`api.md` is left as it is"]);
        project.run("generate --check").quiet();
    }
}
