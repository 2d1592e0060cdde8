//! RBAC, webhooks and Helm. Conformance holds the goldens against controller-gen, the server and Helm.

use serde_json::json;

use crate::support::*;

const RULE: &str = "// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get\n";
const HOOK: &str = "// +kubebuilder:webhook:name=v.example.com,path=/v,mutating=false,failurePolicy=fail,sideEffects=None,\
                    groups=apps,versions=v1,resources=deployments,verbs=create,admissionReviewVersions=v1\n";

fn run_on(source: &str, generator: &str) -> Run {
    Project::new(&[("api.rs", source)]).run(&format!("{generator} paths=api.rs output:stdout"))
}

#[test]
fn unknown_verb_is_a_warning_with_a_suggestion() {
    let run = run_on(&RULE.replace("get", "get;wacth"), "rbac:roleName=r").reports(
        0,
        expect![[r#"
            warning[unknown-verb]: Kubernetes has no verb `wacth`, so this grants nothing
             --> api.rs:1:66
              |
            1 | // +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get;wacth
              |                                                                  ^^^^^
              |
              = help: did you mean `watch`?

        "#]],
    );
    assert_eq!(run.crds()[0]["rules"][0]["verbs"], json!(["get", "wacth"]));
}

#[test]
fn rules_that_come_to_share_a_subject_keep_all_their_verbs() {
    let rules = ["groups=a,verbs=get", "groups=b,verbs=get", "groups=a;b,verbs=list"]
        .map(|own| format!("// +kubebuilder:rbac:{own},resources=r\n"));
    let role = run_on(&rules.concat(), "rbac:roleName=r").quiet().crds().remove(0);
    assert_eq!(
        role["rules"],
        json!([{ "apiGroups": ["a", "b"], "resources": ["r"], "verbs": ["get", "list"] }])
    );
}

#[test]
fn what_the_server_would_refuse_is_an_error_at_the_marker() {
    for (old, new, part) in [
        ("groups=apps,", "", "no group"),
        ("verbs=get", "verbs=get,urls=/a", "both resources and URLs"),
        ("verbs=get", "verbs=get,namespace=A", "namespace"),
        ("verbs=", "verb=", "did you mean `verbs`?"),
        ("rbac", "rabc", "did you mean `kubebuilder:rbac`?"),
    ] {
        run_on(&RULE.replace(old, new), "rbac:roleName=r").says(1, &["api.rs:1:", part]);
    }
    for (old, new, part) in [
        ("v.example.com", "short.name", "three parts"),
        ("None", "Some", "`sideEffects` cannot be `Some`"),
        ("create", "craete", "did you mean `CREATE`?"),
        ("path=/v,", "", "or `url`"),
        ("/v", "v", "path"),
        ("path=/v", "url=\"http://a\"", "https"),
        ("groups=apps", "groups=apps;*", "covers"),
        ("fail,", "fail,timeoutSeconds=31,", "30"),
    ] {
        run_on(&HOOK.replace(old, new), "webhook").says(1, &["api.rs:1:", part]);
    }
    run_on(&HOOK.repeat(2), "webhook").reports(1, expect![[r#"
        error[bad-marker]: two webhooks are named `v.example.com`
         --> api.rs:2:4
          |
        2 | // +kubebuilder:webhook:name=v.example.com,path=/v,mutating=false,failurePolicy=fail,sideEffects=None,groups=apps,versions=v1,resources=deployments,verbs=create,ad
          |    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
         ::: api.rs:1:4
          |
        1 | // +kubebuilder:webhook:name=v.example.com,path=/v,mutating=false,failurePolicy=fail,sideEffects=None,groups=apps,versions=v1,resources=deployments,verbs=create,ad
          |    ---------------------------------------------------------------------------------------------------------------------------------------------------------------- the other one
          |
          = help: change or remove one

    "#]]);
}

#[test]
fn faults_of_these_markers_do_not_stop_the_crds() {
    generate(&(RULE.replace("verbs", "verb") + &kube("Thing", ""))).quiet();
}

#[test]
fn crates_of_a_workspace_share_one_role() {
    let project = Project::new(&[
        (
            "Cargo.toml",
            "[workspace]\nmembers = [\"a\", \"b\"]\nmetadata.crdgen = { output = \"crds\", rbac-output = \"rbac\" }",
        ),
        ("a/Cargo.toml", &manifest("a", "")),
        ("a/src/lib.rs", &(kube("Thing", "") + RULE)),
        ("b/Cargo.toml", &manifest("b", "")),
        ("b/src/main.rs", &format!("mod off;\nfn main() {{}} {}", RULE.replace("get", "list"))),
        ("b/src/off.rs", &format!("#![cfg(test)]\n{}", RULE.replace("get", "delete"))),
    ]);
    assert_eq!(project.run("generate -o -").quiet().crds().len(), 1);
    assert!(project.list("rbac").is_empty());
    project.run("generate --check").reports(
        1,
        expect![[r#"
        error[drift]: `crds/example.com_things.yaml` is missing
         |
         = help: generate again without checking

        error[drift]: `rbac/role.yaml` is missing
         |
         = help: generate again without checking

    "#]],
    );
    project.run("generate").quiet();
    assert!(project.read("rbac/role.yaml").ends_with("  verbs:\n  - get\n  - list\n"));
    project.run("generate --check").quiet();
}

#[test]
fn role_whose_markers_are_gone_is_left_over() {
    let project = Project::with_settings(
        "output = \"out\"\nrole-name = \"r\"",
        &(kube("Thing", "") + RULE + HOOK),
    );
    project.run("generate --webhook out").quiet();
    assert_eq!(project.list("out"), ["example.com_things.yaml", "manifests.yaml", "role.yaml"]);
    project.write("src/lib.rs", &kube("Thing", ""));
    for command in ["generate", "generate --check"] {
        project.run(command).says(1, &["`out/role.yaml` still holds what no marker gives"]);
    }
    project.run("generate --prune").ok();
    assert_eq!(project.list("out"), ["example.com_things.yaml", "manifests.yaml"]);
}

#[test]
fn helm_form_is_wrapped_and_escaped() {
    let settings = "output = \"templates\"\nhelm = { header = \"{{- if .Values.crds }}\", footer = \"{{- end }}\" }";
    let project = Project::with_settings(settings, &kube("Thing", "/// Takes {{ x }}.\na: bool,"));
    project.run("generate").quiet();
    let text = project.read("templates/example.com_things.yaml");
    assert!(
        text.contains("\n{{- if .Values.crds }}\n---\n")
            && text.contains(r#"Takes {{ "{{" }} x }}."#)
            && text.ends_with("\n{{- end }}\n"),
        "{text}"
    );
    project.write("p.yaml", "plaintext: []");
    for command in [
        "lint templates",
        "docs templates",
        "diff templates .",
        "override -f p.yaml templates/example.com_things.yaml",
    ] {
        project.run(command).says(1, &["Helm template"]);
    }
    project.pipe("name: {{ .Release.Name }}\n", "override -f p.yaml").reports(
        1,
        expect![[r#"
        error[parse]: this is a template, not a manifest
         --> <stdin>:1:1
          |
        1 | name: {{ .Release.Name }}
          | ^^^^
          |
          = help: this looks like a Helm template; render it with `helm template` first

    "#]],
    );
    project.run("generate --format json").reports(
        2,
        expect![[r#"
        error[usage]: a Helm template cannot be JSON
         |
         = help: leave out one of the two

    "#]],
    );
}
