//! The service account, and what a chart decides. Conformance renders such templates with Helm.

use serde_json::{Value, json};

use crate::support::*;

const MARKERS: &str = "// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get\n\
    // +kubebuilder:rbac:groups=core,resources=secrets,verbs=get,namespace=ops,roleName=reader\n\
    // +kubebuilder:webhook:name=v.example.com,path=/v,mutating=false,failurePolicy=fail,sideEffects=None,\
    groups=apps,versions=v1,resources=deployments,verbs=create,admissionReviewVersions=v1\n";
const ACCOUNT: &str = "service-account = { name = \"robot\", namespace = \"ops\" }\n";

fn project(settings: &str) -> Project {
    let settings =
        format!("output = \"out\"\ngenerators = [\"crd\", \"rbac\", \"webhook\"]\n{settings}");
    Project::with_settings(&settings, &(kube("Thing", "") + MARKERS))
}

fn objects(project: &Project) -> Vec<Value> {
    project.run("generate").ok();
    project.shell("cat out/role.yaml out/manifests.yaml").crds()
}

fn kinds(project: &Project) -> String {
    Vec::from_iter(
        objects(project).iter().map(|object| object["kind"].as_str().unwrap().to_owned()),
    )
    .join(" ")
}

#[test]
fn each_role_is_bound_to_the_account() {
    let all = objects(&project(ACCOUNT));
    assert_eq!(all[2]["metadata"], json!({ "name": "robot", "namespace": "ops" }));
    for (role, binding) in all[..2].iter().zip(&all[3..]) {
        assert_eq!(binding["metadata"], role["metadata"]);
        assert_eq!(
            [&binding["roleRef"]["kind"], &binding["roleRef"]["name"]],
            [&role["kind"], &role["metadata"]["name"]]
        );
        assert_eq!(
            binding["subjects"],
            json!([{ "kind": "ServiceAccount", "name": "robot", "namespace": "ops" }])
        );
    }
    assert_eq!(all[5]["webhooks"][0]["clientConfig"]["service"]["namespace"], "ops");
}

#[test]
fn what_the_settings_no_longer_ask_for_goes() {
    let project = project(ACCOUNT);
    assert!(
        kinds(&project)
            .starts_with("ClusterRole Role ServiceAccount ClusterRoleBinding RoleBinding V")
    );
    project.replace("Cargo.toml", "\"ops\"", "\"ops\", create = false, roles = [\"reader\"]");
    assert!(kinds(&project).starts_with("ClusterRole Role RoleBinding V"));
    project.replace("Cargo.toml", "reader", "raeder");
    project.run("generate").reports(0, expect![[r#"
        warning[unused-setting]: no marker gives the role `raeder`, so it is not bound
         --> Cargo.toml:8:82
          |
        8 | service-account = { name = "robot", namespace = "ops", create = false, roles = ["raeder"] }
          |                                                                                  ^^^^^^
          |
          = help: the roles are manager-role, reader

    "#]]);
}

#[test]
fn names_and_the_own_namespace_become_template_text() {
    let helm = "[package.metadata.crdgen.helm]\nnamespace = \"{{ .N }}\"\nlabels = \"toYaml .L\"\n\
        names = { robot = \"{{ .A | quote }}\", reader = \"{{ .R }}-reader\" }\n";
    let project = project(&format!("{ACCOUNT}{helm}"));
    project.run("generate").quiet();
    let text = project.read("out/role.yaml");
    let count = |part| text.matches(part).count();
    assert_eq!(count("namespace: \"{{ .N }}{{/* ops */}}\"\n"), 5);
    assert_eq!(count("name: {{ .A | quote }}{{/* robot */}}\n"), 3);
    assert_eq!(count("name: \"{{ .R }}-reader{{/* reader */}}\"\n"), 3);
    assert_eq!(count("fromYaml (toYaml .L)"), 5);
    project.run("generate --check").quiet();

    // Under other settings, the old objects are still known and replaced.
    project.replace("Cargo.toml", ".R }}", ".Other }}");
    project.run("generate").quiet();
    assert_eq!(project.read("out/role.yaml"), text.replace(".R }}", ".Other }}"));
    project.replace("src/lib.rs", "verbs=get,namespace=ops,", "verbs=get,");
    project.run("generate").quiet();
    assert!(!project.read("out/role.yaml").contains("kind: Role"));
}

#[test]
fn settings_that_would_give_a_broken_chart_are_refused() {
    for (settings, code, part) in [
        ("service-account = { name = \"{{ .A }}\" }", 1, "`helm.names`"),
        ("helm = { labels = \"{{ .L }}\" }", 1, "leave out the braces"),
        ("helm = { namespace = \"{{ .N\" }", 1, "braces closed"),
        ("helm = { namespace = \"a\" }\nin-place = true", 1, "`in-place`"),
        ("helm = { names = { manger-role = \"a\" } }", 0, "no manifest has that name"),
    ] {
        project(settings).run("generate").says(code, &[part]);
    }
}

#[test]
fn a_patch_is_merged_onto_its_webhook() {
    let patched = |patch: &str| {
        let source = MARKERS.replace("Versions=v1", &format!("Versions=v1,patch=`{patch}`"));
        Project::new(&[("api.rs", &source)]).run("webhook paths=api.rs output:stdout")
    };
    let hook =
        patched(r#"{"failurePolicy":"Ignore","rules":null,"clientConfig":{"service":{"port":1}}}"#);
    let hook = &hook.quiet().crds()[0]["webhooks"][0];
    assert_eq!((&hook["failurePolicy"], hook.get("rules")), (&json!("Ignore"), None));
    assert_eq!(
        hook["clientConfig"]["service"],
        yaml("{name: webhook-service, namespace: system, path: /v, port: 1}")
    );
    let replaced = patched(r#"{"clientConfig":{"$patch":"replace","url":"https://a"}}"#);
    assert_eq!(
        replaced.quiet().crds()[0]["webhooks"][0]["clientConfig"],
        json!({ "url": "https://a" })
    );
    for (patch, part) in [
        ("{", "EOF"),
        ("[]", "patch"),
        (r#"{"objectSelector":{"matchLables":{}}}"#, "`matchLables`"),
        (
            r#"{"objectSelector":{"matchExpressions":[{"key":"a","operator":"In"}]}}"#,
            "need `values`",
        ),
        (r#"{"sideEffects":null}"#, "needs its `sideEffects`"),
        (r#"{"timeoutSeconds":31}"#, "1 to 30"),
        (r#"{"clientConfig":{"url":"https://a"}}"#, "url"),
    ] {
        patched(patch).says(1, &["api.rs:3:", part]);
    }
}

#[test]
fn init_prints_the_markers_of_a_role_that_is_kept_by_hand() {
    let rules = "rules:\n- {apiGroups: [''], resources: [pods, pods/log], verbs: [get]}\n\
        {{- if .Values.metrics }}\n- {nonResourceURLs: [/metrics], verbs: [get]}\n{{- end }}\n";
    let project = Project::with_settings("", &kube("Thing", ""));
    project.write(
        "chart/rbac.yaml",
        &format!("kind: ClusterRole\nmetadata:\n  name: {{{{ .Release.Name }}}}\n{rules}"),
    );
    let out = project.run("init --dry-run").ok().out;
    let is_code = |line: &&str| line.contains("// +") || line.contains("fn _rules");
    let markers = Vec::from_iter(out.lines().filter(is_code).map(str::trim)).join("\n");
    expect![[r#"
        // +kubebuilder:rbac:groups="",resources=pods;pods/log,verbs=get,roleName=rbac
        fn _rules_1() {}
        // +crdgen:rbac:when=metrics
        // +kubebuilder:rbac:urls=/metrics,verbs=get,roleName=rbac
        fn _rules_2() {}"#]]
    .assert_eq(&markers);
    project.write("api.rs", &markers);
    let role = project.run("rbac:roleName=x paths=api.rs output:stdout").quiet().crds().remove(0);
    let expected = "[{nonResourceURLs: [/metrics], verbs: [get]}, {apiGroups: [''], resources: [pods, pods/log], verbs: [get]}]";
    assert_eq!((&role["metadata"]["name"], &role["rules"]), (&json!("rbac"), &yaml(expected)));
}

#[test]
fn a_quoted_namespace_gives_no_quotes_inside_a_value() {
    let marker =
        "/// +kubebuilder:metadata:annotations=\"cert-manager.io/inject-ca-from=system/cert\"\n";
    for (text, inside) in [
        ("{{ .N | quote }}", "{{ .N | toString }}"),
        ("{{squote .N}}", "{{toString .N}}"),
        ("{{ toJson .N }}", "{{ toString .N }}"),
        ("'{{ .N }}'", "{{ .N }}"),
    ] {
        let settings = format!("output = \"out.yaml\"\nhelm = {{ namespace = \"{text}\" }}");
        let project = Project::with_settings(&settings, &format!("{marker}{}", kube("Thing", "")));
        project.run("generate").quiet();
        assert!(
            project.read("out.yaml").contains(&format!("inject-ca-from: \"{inside}/cert")),
            "{text}"
        );
    }
}

#[test]
fn a_chart_that_cannot_fit_its_secret_draws_a_warning() {
    // Noise cannot be compressed, and a release has each template twice.
    let mut rng = fastrand::Rng::with_seed(0);
    let mut kind = |name: &str| {
        let noise = String::from_iter(std::iter::repeat_with(|| rng.alphanumeric()).take(200_000));
        kube(name, &format!("/// {noise}\na: u8"))
    };
    let project = Project::with_settings("output = \"chart/templates\"", &kind("First"));
    project.write("chart/Chart.yaml", "");
    project.run("generate").quiet();
    project.append("src/lib.rs", &(kind("Second") + &kind("Third")));
    project.run("generate").says(0, &["warning[large-chart]"]);
}

/// What `init` says of a chart with these templates, without its prose.
fn advice_for_chart(templates: &str) -> String {
    let project = Project::with_settings("", &kube("Thing", ""));
    project.write("app/Chart.yaml", "");
    project.write("app/templates/rbac.yaml", templates);
    let out = project.run("init --dry-run").ok().out;
    let is_advice = |line: &&str| line.starts_with("// ") || line.starts_with("helm.conditions");
    Vec::from_iter(
        out.lines().map(str::trim).filter(is_advice).skip_while(|it| !it.contains("Role")),
    )
    .join("\n")
}

#[test]
fn init_states_a_condition_as_the_chart_has_it_or_leaves_the_rule_to_the_chart() {
    let rule =
        |resource: &str| format!("- {{apiGroups: [''], resources: [{resource}], verbs: [get]}}\n");
    let role = [
        "kind: ClusterRole\nmetadata: {name: app}\nrules:\n{{- if .Values.a }}\n",
        &rule("first"),
        "{{- else if .Values.b }}\n",
        &rule("second"),
        "{{- else }}\n",
        &rule("third"),
        "{{- end }}\n{{- with .Values.c }}\n",
        &rule("with"),
        "{{- if .enabled }}\n",
        &rule("local"),
        "{{- end }}\n{{- end }}\n- apiGroups: ['']\n  resources: [partly]\n  verbs:\n  - get\n  {{- if .Values.d }}\n  - delete\n  {{- end }}\n",
        &rule("always"),
    ];
    expect![[r#"
        // The ClusterRole in app/templates/rbac.yaml
        // The chart's values decide this rule, so write it yourself: groups="",resources=local,verbs=get
        // The chart's values decide this rule, so write it yourself: groups="",resources=partly,verbs=get;delete
        // +kubebuilder:rbac:groups="",resources=always,verbs=get
        // +crdgen:rbac:when=a
        // +kubebuilder:rbac:groups="",resources=first,verbs=get
        // +crdgen:rbac:when=a-2
        // +kubebuilder:rbac:groups="",resources=second,verbs=get
        // +crdgen:rbac:when=a-3
        // +kubebuilder:rbac:groups="",resources=third,verbs=get
        // +crdgen:rbac:when=c
        // +kubebuilder:rbac:groups="",resources=with,verbs=get
        // Under its `rules:`, keep what the values decide, and add: {{- include "app.rules" . | nindent 2 }}
        helm.conditions.a = ".Values.a"
        helm.conditions.c = ".Values.c"
        helm.conditions.a-2 = "and (not (.Values.a)) (.Values.b)"
        helm.conditions.a-3 = "and (not (.Values.a)) (not (.Values.b))""#]].assert_eq(&advice_for_chart(&role.concat()));

    let extended = format!(
        "kind: ClusterRole\nmetadata: {{name: app}}\nrules:\n{}{{{{ toYaml .Values.more }}}}\n",
        rule("pods")
    );
    assert!(advice_for_chart(&extended).contains("keep what the values decide"));
}

#[test]
fn init_names_a_role_that_may_be_another_accounts() {
    let account = "kind: ServiceAccount\n---\n";
    let role = "kind: Role\nmetadata: {name: hook}\nrules: [{apiGroups: [''], resources: [pods], verbs: [get]}]\n";
    assert!(!advice_for_chart(&[account, role].concat()).contains("roleName"));
    assert!(advice_for_chart(&[account, account, role].concat()).contains("roleName=hook"));
}

#[test]
fn init_finds_the_condition_of_a_rule_in_any_spelling() {
    let head = "kind: ClusterRole\nmetadata: {name: app}\nrules:\n{{- if .Values.a }}\n";
    for rule in [
        "-\n  apiGroups: ['']\n  resources: [pods]\n  verbs: [get]",
        "-   apiGroups: ['']\n    resources: [pods]\n    verbs: [get]",
        "- \"apiGroups\": ['']\n  resources: [pods]\n  verbs: [get]",
    ] {
        let advice = advice_for_chart(&format!("{head}{rule}\n{{{{- end }}}}\n"));
        assert!(advice.contains("+crdgen:rbac:when=a"), "{rule}\n{advice}");
    }

    let named = "- apiGroups: ['']\n  resources: [pods]\n  verbs: [get]\n{{- include \"names\" . | nindent 2 }}\n{{- end }}\n";
    assert!(advice_for_chart(&[head, named].concat()).contains("write it yourself"));
}

#[test]
fn init_takes_neither_a_hooks_role_nor_a_small_one_for_the_operators() {
    let role = |metadata: &str, resources: &[&str]| {
        let rule = |name| format!("- {{apiGroups: [''], resources: [{name}], verbs: [get]}}\n");
        let rules = String::from_iter(resources.iter().map(rule));
        format!("kind: ClusterRole\nmetadata: {{{metadata}}}\nrules:\n{rules}---\n")
    };
    let roles = [
        role("name: hook, annotations: {helm.sh/hook: pre-install}", &["a", "b", "c"]),
        role("name: small", &["d"]),
        role("name: operator", &["e", "f"]),
    ];
    let advice = advice_for_chart(&roles.concat());
    for marker in
        ["=a,verbs=get,roleName=hook\n", "=d,verbs=get,roleName=small\n", "=e,verbs=get\n"]
    {
        assert!(advice.contains(marker), "{advice}");
    }
}
