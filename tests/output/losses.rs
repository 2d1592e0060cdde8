//! No CRD, version, permission or text of a person's vanishes, and nothing stale stays.

use crate::support::*;

const RULE: &str = "// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get\n";
const FILE: &str = "crds/example.com_things.yaml";

fn thing(settings: &str) -> Project {
    Project::with_settings(settings, &kube("Thing", "a: bool,"))
}

/// A project whose CRD is in the output folder as another tool wrote it, with `edit` made.
fn with_foreign_crd(edit: impl Fn(&mut serde_json::Value)) -> Project {
    let project = thing("output = \"crds\"");
    let mut crd = project.run("generate -o -").crds().remove(0);
    edit(&mut crd);
    project.write(FILE, &serde_yaml::to_string(&crd).unwrap());
    project
}

#[track_caller]
fn assert_refused(project: &Project, command: &str, file: &str, parts: &[&str]) {
    let before = project.read(file);
    project.run(command).says(1, parts);
    assert_eq!(project.read(file), before);
}

#[test]
fn a_takeover_that_would_lose_something_is_refused() {
    for (pointer, key, value, named) in [
        ("/spec", "conversion", "{strategy: Webhook}", "its conversion webhook"),
        ("/metadata", "labels", "{team: storage}", "the label `team`"),
        (
            "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties",
            "b",
            "{type: string}",
            "the field `spec.b`",
        ),
    ] {
        let project = with_foreign_crd(|crd| crd.pointer_mut(pointer).unwrap()[key] = yaml(value));
        assert_refused(&project, "generate", FILE, &["error[overwrite]", named]);
        project.run("generate --allow overwrite").ok();
        project.run("generate --check").quiet();
    }
    with_foreign_crd(|_| {}).run("generate").quiet();
}

#[test]
fn a_takeover_keeps_a_persons_comment_and_each_version() {
    let project = with_foreign_crd(|_| {});
    project.replace(FILE, "scope: Cluster", "scope: Cluster # on purpose");
    assert_refused(&project, "generate", FILE, &["# on purpose"]);

    let project = with_foreign_crd(|crd| crd["spec"]["versions"][0]["name"] = "v1beta1".into());
    for command in ["generate", "generate --in-place"] {
        assert_refused(&project, command, FILE, &["error[dropped-crd]", "v1beta1"]);
    }
}

#[test]
fn no_output_replaces_a_persons_file() {
    let project = thing("");
    project.write("values.yaml", "replicas: 3\n");
    project.write("notes.md", "# My notes\n");
    assert_refused(&project, "generate -o values.yaml", "values.yaml", &["error[overwrite]"]);
    assert_refused(&project, "docs -o notes.md", "notes.md", &["error[overwrite]"]);
}

#[test]
fn a_run_on_a_part_drops_no_version() {
    let project = Project::with_settings(
        "output = \"crds\"\nstorage-versions.Thing = \"v1\"",
        "mod v1;\nmod v2;\n",
    );
    project.write("src/v1.rs", &kube("Thing", ""));
    project.write("src/v2.rs", &kube("Thing", "").replace("v1", "v2"));
    project.run("generate").quiet();
    project.run("generate src/v1.rs");
    assert!(project.read(FILE).contains("name: v2"));

    project.write("src/v2.rs", "");
    project.run("generate").quiet();
    assert!(!project.read(FILE).contains("name: v2"));
}

#[test]
fn a_kind_that_the_settings_leave_out_goes_from_a_bundle_only_when_asked() {
    let source = kube("Thing", "") + &kube("Other", "");
    let project = Project::with_settings("output = \"all.yaml\"\n", &source);
    project.run("generate").quiet();
    project.append("Cargo.toml", "kinds = [\"Thing\"]\n");
    assert_refused(&project, "generate", "all.yaml", &["error[dropped-crd]", "others.example.com"]);
    project.run("generate --allow dropped-crd").quiet();
    project.run("generate --check").quiet();
}

#[test]
fn runs_at_once_lose_none_of_each_others_work() {
    let kinds = Vec::from_iter((0..6).map(|number| format!("Kind{number}")));
    let source = String::from_iter(kinds.iter().map(|kind| kube(kind, "old: bool,")));
    let project = Project::with_settings("output = \"all.yaml\"", &source);
    project.run("generate").quiet();
    project.replace("src/lib.rs", "old:", "new:");

    let start =
        |kind: &String| project.command(&format!("generate --kind {kind}")).spawn().unwrap();
    for mut run in Vec::from_iter(kinds.iter().map(start)) {
        assert!(run.wait().unwrap().success());
    }
    project.run("generate --check").quiet();
}

#[test]
fn a_copy_under_an_old_file_name_never_goes_stale() {
    let project = thing("output = \"crds\"\n");
    project.run("generate").quiet();
    project.append("Cargo.toml", "file-name = \"{kind}\"\n");
    project.replace("src/lib.rs", "a: bool", "renamed: bool");
    assert_refused(&project, "generate", FILE, &["error[overwrite]", "a second copy"]);

    project.replace("src/lib.rs", "renamed: bool", "a: bool");
    project.run("generate").reports(0, expect![[r#"
        note[kept]: `crds/example.com_things.yaml` is not pruned: it holds a second copy of a CRD that is still generated
         |
         = help: if it should go, delete it yourself

    "#]]);
}

#[test]
fn a_kind_that_is_gone_leaves_no_json_schema() {
    let project = Project::with_settings("", &(kube("Thing", "") + &kube("Other", "")));
    project.run("schema -o schemas").ok();
    project.write("schemas/example.com/mine_v1.json", "{}");
    project.write("src/lib.rs", &kube("Thing", ""));
    project.run("schema -o schemas --check").reports(1, expect![[r#"
        error[drift]: `schemas/example.com/other_v1.json` is left over: nothing in the source gives this file
         |
         = help: generate again with `--prune`

    "#]]);
    project.run("schema -o schemas --prune").ok();
    assert_eq!(project.list("schemas/example.com"), ["mine_v1.json", "thing_v1.json"]);
}

#[test]
fn a_removed_role_goes_and_a_persons_stays() {
    let in_namespace = RULE.replace("verbs=get", "verbs=get,roleName=auditor");
    let project = thing("rbac-output = \"role.yaml\"\noutput = \"crds\"\nrole-name = \"manager\"");
    project.append("src/lib.rs", &(in_namespace.clone() + RULE));
    project.run("generate").quiet();
    let mine = "# Mine.\n---\napiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata:\n  name: viewer\n";
    project.append("role.yaml", mine);

    project.replace("src/lib.rs", &in_namespace, "");
    project.run("generate").ok();
    let roles = project.read("role.yaml");
    assert!(!roles.contains("auditor") && roles.ends_with(mine), "{roles}");
}

#[test]
fn the_role_of_a_renamed_crate_is_kept_current() {
    let project = thing("output = \"crds\"\nrbac-output = \"role.yaml\"");
    project.append("src/lib.rs", RULE);
    project.run("generate").quiet();
    project.replace("Cargo.toml", "name = \"api\"", "name = \"renamed\"");
    project.replace("src/lib.rs", "verbs=get", "verbs=list");
    assert_refused(&project, "generate", "role.yaml", &["error[overwrite]", "renamed or removed"]);

    project.replace("src/lib.rs", "verbs=list", "verbs=get;list");
    project.run("generate").quiet();
    assert!(project.read("role.yaml").contains("- list"));
}

#[test]
fn a_gone_kind_in_a_file_that_people_edit_is_named() {
    let source = kube("Thing", "") + &kube("Other", "");
    let project = Project::with_settings("output = \"all.yaml\"\nin-place = true", &source);
    project.run("generate").quiet();
    project.write("src/lib.rs", &kube("Thing", ""));
    project.run("generate").reports(
        0,
        expect![[r#"
        note[kept]: `all.yaml` still holds the CRD `others.example.com`, which no kind gives
         |
         = help: `in-place` deletes nothing; if it should go, delete it yourself

    "#]],
    );
}

#[test]
fn a_crd_template_outlives_helm_uninstall_and_its_braces_stay_text() {
    let source = kube("Thing", "/// Such as {{ .name }}.\na: bool,");
    let project = Project::with_settings("", &source);
    project.write("chart/Chart.yaml", "name: chart\n");

    project.run("generate -o chart/templates/crds.yaml").quiet();
    let template = project.read("chart/templates/crds.yaml");
    assert!(
        template.contains("helm.sh/resource-policy: keep") && !template.contains("{{ .name }}")
    );

    // Helm neither renders nor deletes what is in `crds`.
    project.run("generate -o chart/crds/crds.yaml").quiet();
    let plain = project.read("chart/crds/crds.yaml");
    assert!(!plain.contains("helm.sh") && plain.contains("{{ .name }}"));
}

#[test]
fn a_new_permission_stays_out_of_a_charts_condition() {
    let file = "chart/templates/role.yaml";
    let project = Project::with_settings(
        &format!(
            "rbac-output = \"{file}\"\nin-place = true\nrole-name = \"manager\"\ngenerators = [\"rbac\"]"
        ),
        &[RULE, &RULE.replace("deployments", "daemonsets"), &RULE.replace("apps", "a.io")].concat(),
    );
    let rule = |group: &str| {
        format!("- apiGroups: [{group}]\n  resources: [deployments]\n  verbs: [get]\n")
    };
    let conditional = format!("{{{{- if .Values.apps }}}}\n{}{{{{- end }}}}\n", rule("apps"));
    let head = "apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata:\n  name: manager\nrules:\n";
    project.write("chart/Chart.yaml", "name: chart\n");
    project.write(file, &format!("{head}{}{conditional}", rule("a.io")));

    project.run("generate").quiet();
    let role = project.read(file);
    assert!(role.ends_with(&conditional) && role.contains("daemonsets"), "{role}");
    project.run("generate --check").quiet();
}

#[test]
fn an_override_does_not_write_through_an_anchor() {
    let project = Project::new(&[
        (
            "app.yaml",
            "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: app\n  labels: &labels\n    app: web\n\
             spec:\n  selector:\n    matchLabels: *labels\n",
        ),
        (
            "policy.yaml",
            "plaintext: [{path: /metadata/labels/team, operator: add, value: storage}]",
        ),
    ]);
    project.run("override -f policy.yaml --in-place app.yaml").ok();
    let app = yaml(&project.read("app.yaml"));
    assert_eq!(app["metadata"]["labels"], yaml("{app: web, team: storage}"));
    assert_eq!(app["spec"]["selector"]["matchLabels"], yaml("{app: web}"));
}
