//! Roles that are inferred, audited, or written for a chart.

use crate::source::api_calls::operator;
use crate::support::*;

const FEATURES: &str = "async fn settings(c: Client) { Api::<ConfigMap>::default_namespaced(c).get(n).await; }\n\
    // +crdgen:rbac:when=vault\n\
    async fn unlock(c: Client) { settings(c).await; Api::<Secret>::all(c).get(n).await; audit(c).await; }\n\
    // +crdgen:rbac:when=audit\n\
    // +kubebuilder:rbac:groups=core,resources=events,verbs=create,namespace=ops\n\
    async fn audit(c: Client) { Api::<Pod>::all(c).list(&p).await; }";
const BODY: &str = "settings(client).await; unlock(client).await;";
const CONDITIONS: &str =
    "helm.conditions = { vault = \".Values.vault\", audit = \"not .Values.quiet\" }";

#[test]
fn an_audit_reports_what_is_missing_and_what_is_needless() {
    let project = operator(
        "",
        "",
        "let pods = Api::<Pod>::all(client);\npods.get_status(n).await;\npods.patch(n, &p, &Patch::Apply(x)).await;",
    );
    let role = |rules: &str| format!("kind: ServiceAccount\n---\nkind: Role\nrules:\n{rules}");
    project.write("role.yaml", &role("- {apiGroups: [''], resources: [pods], verbs: [get, patch]}\n- {apiGroups: [apps], resources: ['*'], verbs: ['*']}\n"));
    project.run("permissions --against role.yaml").reports(
        1,
        expect![[r#"
        warning[unused-permission]: this rule grants more than is needed: `get` on `pods`
         --> role.yaml:5:3
          |
        5 | - {apiGroups: [''], resources: [pods], verbs: [get, patch]}
          |   ^
          |
          = help: the program needs only `patch` on `pods` of it

        warning[unused-permission]: this rule grants more than is needed: `*` on `*.apps`
         --> role.yaml:6:3
          |
        6 | - {apiGroups: [apps], resources: ['*'], verbs: ['*']}
          |   ^
          |
          = help: remove the rule

        error[missing-permission]: this needs `get` on `pods/status`, which no role grants
         --> src/main.rs:9:6
          |
        9 | pods.get_status(n).await;
          |      ^^^^^^^^^^
          |
          = help: add the rule `{"apiGroups":[""],"resources":["pods/status"],"verbs":["get"]}`

        warning[missing-permission]: this may need `create` on `pods`, which no role grants
          --> src/main.rs:10:6
           |
        10 | pods.patch(n, &p, &Patch::Apply(x)).await;
           |      ^^^^^
           |
           = help: add the rule `{"apiGroups":[""],"resources":["pods"],"verbs":["create"]}`

    "#]],
    );

    let exact = role(
        "- {apiGroups: [''], resources: [pods], verbs: [create, patch]}\n- {apiGroups: [''], resources: [pods/status], verbs: [get]}\n",
    );
    project.pipe(&exact, "permissions --against -").quiet();
    project
        .pipe(&exact.replace("pods/status", "'*/status'"), "permissions --against -")
        .says(0, &["unused-permission"]);
    project
        .pipe(&exact.replace("pods/status", "pods/*"), "permissions --against -")
        .says(1, &["missing-permission"]);
    project.pipe("kind: Pod", "permissions --against -").says(2, &["has no Role"]);
    project
        .pipe("kind: Role\n{{- if .Values.x }}\nrules: []\n{{- end }}", "permissions --against -")
        .says(2, &["render the chart"]);
}

#[test]
fn a_plain_role_has_all_needs_but_those_that_a_namespace_covers() {
    let covered = "// +kubebuilder:rbac:groups=core,resources=configmaps,verbs=get,namespace=ops\n";
    let project = operator(
        "infer-rbac = true\ngenerators = [\"rbac\"]",
        &format!("{covered}{FEATURES}"),
        BODY,
    );
    let rules = Vec::from_iter(
        project.run("generate").quiet().crds().iter().map(|role| role["rules"].to_string()),
    );
    expect![[r#"
        [{"apiGroups":[""],"resources":["pods"],"verbs":["list"]},{"apiGroups":[""],"resources":["secrets"],"verbs":["get"]}]
        [{"apiGroups":[""],"resources":["configmaps"],"verbs":["get"]},{"apiGroups":[""],"resources":["events"],"verbs":["create"]}]"#]].assert_eq(&rules.join("\n"));
}

#[test]
fn a_new_call_puts_the_role_out_of_date_and_an_unknown_one_stops_it() {
    let project = operator(
        "infer-rbac = true\ngenerators = [\"rbac\"]\nrbac-output = \"rbac\"",
        FEATURES,
        BODY,
    );
    project.run("generate").quiet();
    let written = project.read("rbac/role.yaml");
    project.replace("src/main.rs", ".list(", ".list_metadata(");
    project.run("generate --check").quiet();
    project.replace("src/main.rs", ".list_metadata(&p)", ".delete(n, &p)");
    project.run("generate --check").says(1, &["drift"]);
    project.replace("src/main.rs", BODY, "client.send(r).await;");
    project.run("generate").says(1, &["unknown-permission"]);
    assert_eq!(project.read("rbac/role.yaml"), written);
}

fn chart(output: &str) -> Project {
    let project = operator(
        &format!("infer-rbac = true\n[[package.metadata.crdgen.outputs]]\n{output}"),
        FEATURES,
        BODY,
    );
    project.write("chart/Chart.yaml", "");
    project
}

#[test]
fn a_charts_role_keeps_optional_rules_optional() {
    let project =
        chart(&format!("path = \"chart/templates\"\ngenerators = [\"rbac\"]\n{CONDITIONS}"));
    project.run("generate").quiet();
    expect![[r##"
        # Generated by crdgen from keeper. Do not edit.
        ---
        apiVersion: rbac.authorization.k8s.io/v1
        kind: ClusterRole
        metadata:
          name: manager-role
        rules:
        - apiGroups:
          - ""
          resources:
          - configmaps
          verbs:
          - get
        {{- if and (not .Values.quiet) (.Values.vault) }}{{/* when audit vault */}}
        - apiGroups:
          - ""
          resources:
          - pods
          verbs:
          - list
        {{- end }}
        {{- if .Values.vault }}{{/* when vault */}}
        - apiGroups:
          - ""
          resources:
          - secrets
          verbs:
          - get
        {{- end }}
        ---
        apiVersion: rbac.authorization.k8s.io/v1
        kind: Role
        metadata:
          name: manager-role
          namespace: ops
        rules:
        {{- if and (not .Values.quiet) (.Values.vault) }}{{/* when audit vault */}}
        - apiGroups:
          - ""
          resources:
          - events
          verbs:
          - create
        {{- end }}
    "##]]
    .assert_eq(&project.read("chart/templates/role.yaml"));
    project.run("generate --check").quiet();

    // The Role under a condition is still known as crdgen's own, and goes with its marker.
    project.replace(
        "src/main.rs",
        "+kubebuilder:rbac:groups=core,resources=events,verbs=create,namespace=ops",
        "",
    );
    project.run("generate").quiet();
    assert!(!project.read("chart/templates/role.yaml").contains("ops"));

    project.replace("Cargo.toml", "vault =", "valut =");
    project.run("generate").reports(
        1,
        expect![[r#"
        warning[unused-setting]: `helm.conditions` has `valut`, and no function is under it
          --> Cargo.toml:16:21
           |
        16 | helm.conditions = { valut = ".Values.vault", audit = "not .Values.quiet" }
           |                     ^^^^^
           |
           = help: put `// +crdgen:rbac:when=valut` above the feature's function

        error[settings]: `helm.conditions` has no `vault`
         --> src/main.rs:6:4
          |
        6 | // +crdgen:rbac:when=vault
          |    ^^^^^^^^^^^^^^^^^^^^^^^
          |
          = help: give this output the chart's test, as in `helm.conditions.vault = ".Values.vault"`

    "#]],
    );
}

#[test]
fn a_chart_can_include_just_the_rules() {
    let project = chart(&format!(
        "path = \"chart/templates/_rules.tpl\"\nhelm.define = \"app.rules\"\n{CONDITIONS}"
    ));
    project.run("generate").quiet();
    expect![[r##"
        # Generated by crdgen from keeper. Do not edit.
        {{- define "app.rules" -}}
        - apiGroups:
          - ""
          resources:
          - configmaps
          verbs:
          - get
        {{- if and (not .Values.quiet) (.Values.vault) }}{{/* when audit vault */}}
        - apiGroups:
          - ""
          resources:
          - pods
          verbs:
          - list
        {{- end }}
        {{- if .Values.vault }}{{/* when vault */}}
        - apiGroups:
          - ""
          resources:
          - secrets
          verbs:
          - get
        {{- end }}
        {{- end }}
        {{- define "app.rules.ops" -}}
        {{- if and (not .Values.quiet) (.Values.vault) }}{{/* when audit vault */}}
        - apiGroups:
          - ""
          resources:
          - events
          verbs:
          - create
        {{- end }}
        {{- end }}
    "##]]
    .assert_eq(&project.read("chart/templates/_rules.tpl"));
    project.replace("src/main.rs", "Api::<Secret>", "Api::<Node>");
    project.run("generate --check").says(1, &["drift"]);

    project.write("chart/templates/_rules.tpl", "{{- define \"mine\" }}{{ end }}\n");
    project.run("generate").says(1, &["text that crdgen did not write"]);
}

#[test]
fn a_rule_that_grants_nothing_is_reported() {
    let rules = [
        "groups=core,resources=deployments,verbs=get",
        "groups=apps/v1,resources=deployments,verbs=get",
        "groups=networking,resources=ingresses,verbs=get",
        "groups=core,resources=Pod;secret;pods/*,verbs=get",
        "groups=core,resources=secrets,resourceNames=tls-*,verbs=get",
        "groups=core,resources=configmaps,resourceNames=lock,verbs=get;create",
        "urls=metrics;/a/*/b,verbs=get",
        // The others are sound.
        "groups=core;apps,resources=pods;deployments;*/scale,verbs=get",
        "groups=example.org,resources=deployments,verbs=get",
        "groups=core,resources=users;serviceaccounts,verbs=impersonate",
        "groups=core,resources=configmaps,resourceNames=lock,verbs=create;patch",
        "groups=certificates.k8s.io,resources=signers,resourceNames=example.com/*,verbs=approve",
        "groups=core,resources=pods,verbs=\"impersonate-on:user-info:list\"",
    ];
    let source = String::from_iter(rules.map(|rule| format!("// +kubebuilder:rbac:{rule}\n")));
    let project = Project::with_settings("generators = [\"rbac\"]", &source);
    project.run("generate --message-format short").reports(0, expect![[r#"
        src/lib.rs:1:44: warning[unknown-resource]: `core` has no resource `deployments`, so this grants nothing; it is in the group `apps`
        src/lib.rs:2:29: warning[unknown-resource]: a group has no version, so this grants nothing; write `apps`
        src/lib.rs:3:29: warning[unknown-resource]: this is only the start of a group's name, so this grants nothing; write `networking.k8s.io`
        src/lib.rs:4:44: warning[unknown-resource]: a resource is a plural in lower case, so this grants nothing; did you mean `pods`?
        src/lib.rs:4:48: warning[unknown-resource]: `core` has no resource `secret`, so this grants nothing; did you mean `secrets`?
        src/lib.rs:4:55: warning[unknown-resource]: `*` is a wildcard only as a whole resource, or as in `*/status`, so this grants nothing; name each resource and subresource
        src/lib.rs:5:66: warning[unknown-resource]: `*` is no wildcard in a name, so this grants nothing; name each object, or leave out `resourceNames`
        src/lib.rs:6:84: warning[unknown-verb]: a request to create names no object, so this grants nothing; grant `create` in a rule without `resourceNames`
        src/lib.rs:7:27: warning[unknown-resource]: a URL starts with `/`, so this grants nothing; write `/metrics`
        src/lib.rs:7:35: warning[unknown-resource]: `*` is a wildcard only at the end of a URL, so this grants nothing; name each URL
    "#]]);
}

#[test]
fn two_roles_that_may_meet_in_a_release_are_reported() {
    let source = "// +kubebuilder:rbac:groups=core,resources=secrets,verbs=get,namespace=system\n\
        // +kubebuilder:rbac:groups=core,resources=pods,verbs=get,namespace=ops\n";
    let project = Project::with_settings(
        "generators = [\"rbac\"]\nhelm.namespace = \"{{ .Release.Namespace }}\"",
        source,
    );
    project.run("generate").reports(0, expect![[r#"
        warning[marker-conflict]: installed into `ops`, the chart would have the Role `manager-role` twice
         |
         = note: Helm then fails, or keeps only one of them
         = help: give the markers with `namespace=ops` a `roleName` of their own

    "#]]);
    project.replace("src/lib.rs", "=ops", "=ops,roleName=reader");
    project.run("generate").quiet();
}

#[test]
fn no_role_stands_in_for_a_call_on_the_whole_cluster() {
    let marker = "// +kubebuilder:rbac:groups=core,resources=nodes;pods;secrets,verbs=list,namespace=system\nfn _rules() {}";
    let body = "Api::<Node>::all(client).list(&p).await; Api::<Secret>::default_namespaced(client).list(&p).await;\n\
        let pods = match ns { Some(ns) => Api::<Pod>::namespaced(client, ns), None => Api::all(client) }; pods.list(&p).await;";
    let project = operator(
        "infer-rbac = true\ngenerators = [\"rbac\"]\nrbac-output = \"role.yaml\"",
        marker,
        body,
    );
    project.run("generate").says(0, &["`list` on `nodes` beyond this marker's `namespace`"]);
    let role = yaml(
        project
            .read("role.yaml")
            .split("\n---\n")
            .find(|it| it.contains("kind: ClusterRole\n"))
            .unwrap(),
    );
    assert_eq!(role["rules"], yaml("[{apiGroups: [''], resources: [nodes], verbs: [list]}]"));
}

#[test]
fn a_narrow_role_stands_in_only_for_the_calls_beside_its_marker() {
    let get = "Api::<Secret>::namespaced(c, ns).get(n).await;";
    for narrowing in ["resourceNames=tls", "roleName=other"] {
        let items = format!(
            "// +kubebuilder:rbac:groups=core,resources=secrets,verbs=get,namespace=ops,{narrowing}\n\
             async fn own(c: Client) {{ {get} }}\nasync fn of_tenant(c: Client) {{ {get} }}"
        );
        for (body, expected) in [
            ("own(client).await;", &["Role"][..]),
            ("of_tenant(client).await;", &["ClusterRole", "Role"]),
        ] {
            let project = operator("infer-rbac = true\ngenerators = [\"rbac\"]", &items, body);
            let run = project.run("generate");
            let is_outgrown = expected.contains(&"ClusterRole") && narrowing == "resourceNames=tls";
            let run = match is_outgrown {
                true => run.says(0, &["`get` on `secrets` beyond this marker's `resourceNames`"]),
                false => run.quiet(),
            };
            let roles = run.crds();
            assert_eq!(
                Vec::from_iter(roles.iter().map(|role| role["kind"].as_str().unwrap())),
                expected,
                "{narrowing}: {body}"
            );
        }
    }
}

#[test]
fn an_audit_only_warns_of_the_markers_of_another_role() {
    let marker = "// +kubebuilder:rbac:groups=core,resources=secrets,verbs=get,roleName=webhook\nfn rules() {}";
    let project = operator("", marker, "");
    project.write("role.yaml", "kind: Role\nrules: []\n");
    project.run("permissions --against role.yaml").says(0, &["warning[missing-permission]"]);
}

#[test]
fn an_inferred_role_needs_a_place_beside_several_outputs() {
    let settings = "infer-rbac = true\n[[package.metadata.crdgen.outputs]]\npath = \"crds\"";
    let project = operator(settings, &kube("Thing", ""), "Api::<Pod>::all(client).get(n).await;");
    project.run("generate").says(1, &["no output has the roles", "Cargo.toml:", "`rbac-output`"]);
}

#[test]
fn a_template_that_is_added_to_the_rules_is_not_lost() {
    let settings = "[[package.metadata.crdgen.outputs]]\npath = \"_rules.tpl\"\ninfer-rbac = true\nhelm.define = \"app.rules\"";
    let project = operator(settings, "", "Api::<Pod>::all(client).get(n).await;");
    project.run("generate").quiet();
    project.replace("Cargo.toml", "app.rules", "shop.rules");
    project.run("generate").quiet();
    project.append("_rules.tpl", "{{- define \"shop.more\" -}}\n{{- end }}\n");
    project.run("generate").says(1, &["would lose the template `shop.more`"]);
}

#[test]
fn a_marker_with_names_narrows_the_cluster_role_until_another_call_needs_more() {
    let get = "Api::<Node>::all(c).get(n).await;";
    let items = format!(
        "// +kubebuilder:rbac:groups=core,resources=nodes,verbs=get,resourceNames=first\n\
         async fn own(c: Client) {{ {get} }}\nasync fn any(c: Client) {{ {get} }}"
    );
    let run =
        |body| operator("infer-rbac = true\ngenerators = [\"rbac\"]", &items, body).run("generate");
    assert_eq!(
        run("own(client).await;").quiet().crds()[0]["rules"],
        yaml("[{apiGroups: [''], resources: [nodes], resourceNames: [first], verbs: [get]}]")
    );
    run("own(client).await; any(client).await;").says(
        0,
        &[
            "the role grants `get` on `nodes` beyond this marker's `resourceNames`",
            "this call needs it",
        ],
    );
}

#[test]
fn a_call_that_makes_a_conditional_rule_unconditional_is_named() {
    let settings = "[[package.metadata.crdgen.outputs]]\npath = \"_rules.tpl\"\ninfer-rbac = true\n\
        helm.define = \"app.rules\"\nhelm.conditions.vault = \".Values.vault\"";
    let rules = "// +crdgen:rbac:when=vault\n\
        // +kubebuilder:rbac:groups=core,resources=secrets,verbs=get\nfn rules() {}";
    let project = operator(settings, rules, "Api::<Secret>::all(client).get(n).await;");
    project.run("generate").says(0, &["`get` on `secrets` beyond this marker's `when`"]);
}

#[test]
fn a_marker_that_answers_a_call_is_certain_whatever_its_role() {
    let items = "// +kubebuilder:rbac:groups=core,resources=secrets,verbs=delete,roleName=mine\n\
        async fn remove(api: Api<DynamicObject>) { api.delete(n, &p).await; }";
    let project = operator("", items, "remove(unknown).await;");
    project.write("role.yaml", "kind: Role\nrules: []\n");
    project.run("permissions --against role.yaml").says(1, &["error[missing-permission]"]);
}
