use serde_json::json;

use crate::support::*;

fn apply(policy: &str, input: &str, flags: &str) -> Run {
    Project::new(&[("policy.yaml", policy), ("in.yaml", input)])
        .run(&format!("override -f policy.yaml in.yaml {flags}"))
}

fn inside(format: &str, operations: &str) -> String {
    format!("fieldOverrider: [{{fieldPath: /data, {format}: [{operations}]}}]")
}

fn policy(kind: &str, metadata: &str, spec: &str) -> String {
    format!(
        "---\napiVersion: policy.karmada.io/v1alpha1\nkind: {kind}\nmetadata: {{{metadata}}}\nspec: {{{spec}}}\n"
    )
}

fn appending(value: &str) -> String {
    format!("overriders: {{plaintext: [{{path: /log/-, operator: add, value: {value}}}]}}")
}

const POD: &str = "apiVersion: v1\nkind: Pod\nmetadata: {name: a, namespace: prod, labels: {tier: gold}}\nlog: []\n";

#[test]
fn each_case_matches_byte_for_byte() {
    let cases: Vec<_> = repository("tests/pipeline/override_cases")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    assert_eq!(cases.len(), 10);
    for case in cases {
        let read = |name| std::fs::read_to_string(case.join(name));
        let run = apply(&read("policy.yaml").unwrap(), &read("input.yaml").unwrap(), "");
        match read("error-names.txt") {
            Ok(name) => assert_eq!(run.says(1, &[name.trim(), "in.yaml:"]).out, ""),
            Err(_) => assert_eq!(run.quiet().out, read("expected.yaml").unwrap(), "{case:?}"),
        }
    }
}

#[test]
fn embedded_text_keeps_its_escapes_and_folds() {
    let two =
        "{subPath: /a, operator: replace, value: 10}, {subPath: /c, operator: replace, value: 30}";
    for (format, input) in [
        ("yaml", "data: \"a: 1 # \\u00e9\\nb: \\\"x\\\"\\n\\\n  c: 3\\n\"\n"),
        ("yaml", "data: 'a: 1\n\n  b: ''x''\n\n  c: 3'\n"),
        ("yaml", "data: |2+ # note\n  a: 1\n  \n  c: 3\n  ---\n  z: 0\n\nnext: 0\n"),
        ("json", "data: >\n  {\"a\": 1,\n  \"b\": 0,\n     \"c\": 3}\n"),
        ("json", "{\"data\": \"{\\\"a\\\": 1, \\\"\\/\\\": 0, \\\"c\\\": 3}\"}"),
    ] {
        assert_eq!(
            apply(&inside(format, two), input, "").quiet().out,
            input.replace(": 1", ": 10").replace(": 3", ": 30")
        );
    }
}

#[test]
fn values_keep_the_order_and_spelling_of_the_policy() {
    let add = "{subPath: /b, operator: add, value: {z: 1.50, m: 0o640, d: 2021-03-04, s: '5'}}";
    assert_eq!(
        apply(&inside("yaml", add), "data: |\n  a: 1\n", "").quiet().out,
        "data: |\n  a: 1\n  b:\n    z: 1.50\n    m: 0o640\n    d: 2021-03-04\n    s: \"5\"\n"
    );
    assert_eq!(
        apply(&inside("json", add), "data: '{}'\n", "").quiet().out,
        "data: '{\"b\": {\"z\": 1.50, \"m\": 416, \"d\": \"2021-03-04\", \"s\": \"5\"}}'\n"
    );
}

#[test]
fn faults_in_embedded_text_are_at_their_line_of_the_file() {
    let remove = "{subPath: /b/x, operator: remove}";
    let second = |inner: &str| format!("data: 'b: {{x: 1}}'\n---\ndata: |\n  a: 1\n  {inner}\n");
    apply(&inside("yaml", remove), &second("b: {}"), "").reports(
        1,
        expect![[r#"
            error[edit]: in `/data`, there is nothing at `/b/x`
             --> in.yaml:5:3
              |
            5 |   b: {}
              |   ^
              |
             ::: policy.yaml:1:45
              |
            1 | fieldOverrider: [{fieldPath: /data, yaml: [{subPath: /b/x, operator: remove}]}]
              |                                             ------- for this operation
              |
              = help: `/b` has no `x`; fix the path, or add that first

        "#]],
    );
    apply(&inside("yaml", remove), &second("a: 2"), "").reports(
        1,
        expect![[r#"
        error[edit]: in `/data`, `/a` is a duplicate key
         --> in.yaml:5:3
          |
        5 |   a: 2
          |   ^
          |
         ::: policy.yaml:1:45
          |
        1 | fieldOverrider: [{fieldPath: /data, yaml: [{subPath: /b/x, operator: remove}]}]
          |                                             ------- for this operation
          |
          = help: remove one of the two

    "#]],
    );
    apply(&inside("yaml", remove), &second("b: ]"), "").reports(
        1,
        expect![[r#"
        error[parse]: in `/data`, cannot read this as YAML: misplaced bracket
         --> in.yaml:5:6
          |
        5 |   b: ]
          |      ^
          |
         ::: policy.yaml:1:45
          |
        1 | fieldOverrider: [{fieldPath: /data, yaml: [{subPath: /b/x, operator: remove}]}]
          |                                             ------- for this operation
          |
          = help: fix the syntax

    "#]],
    );
    apply(&inside("json", remove), "data: '{b: 1}'", "").reports(
        1,
        expect![[r#"
        error[parse]: in `/data`, cannot read this as JSON: key must be a string at line 1 column 2
         --> in.yaml:1:1
          |
        1 | data: '{b: 1}'
          | ^^^^
          |
         ::: policy.yaml:1:45
          |
        1 | fieldOverrider: [{fieldPath: /data, json: [{subPath: /b/x, operator: remove}]}]
          |                                             ------- for this operation
          |
          = help: fix it, or use `yaml` operations

    "#]],
    );
}

#[test]
fn policies_apply_in_karmadas_order() {
    let select = |selector: &str, value| {
        format!(
            "resourceSelectors: [{{apiVersion: v1, kind: Pod, {selector}}}], {}",
            appending(value)
        )
    };
    let policies = [
        policy("OverridePolicy", "name: a, namespace: prod", &select("name: a", "5")),
        policy(
            "OverridePolicy",
            "name: b",
            &select(
                "labelSelector: {matchExpressions: [{key: tier, operator: In, values: [gold]}]}",
                "4",
            ),
        ),
        policy("OverridePolicy", "name: d", &appending("3")),
        policy("OverridePolicy", "name: c", &appending("2")),
        policy("ClusterOverridePolicy", "name: z", &select("name: a", "1")),
    ];
    assert!(apply(&policies.concat(), POD, "").quiet().out.ends_with("log: [1, 2, 3, 4, 5]\n"));
    for unused in [
        policy("OverridePolicy", "namespace: test", &appending("1")),
        policy("OverridePolicy", "", &select("labelSelector: {matchLabels: {tier: tin}}", "1")),
    ] {
        assert_eq!(apply(&unused, POD, "").says(0, &["warning[unused-policy]"]).out, POD);
        assert_eq!(apply(&unused, POD, "--deny warnings").says(1, &[]).out, "");
    }
}

#[test]
fn absent_labels_are_neither_replaced_nor_removed() {
    let labels = "labelsOverrider: [{operator: replace, value: {a: x, tier: tin}}, {operator: remove, value: {b: ''}}]\n\
                  annotationsOverrider: [{operator: add, value: {a/b: 'true'}}]";
    assert_eq!(
        apply(labels, POD, "").quiet().out,
        POD.replace("gold}", "tin}, annotations: {a/b: \"true\"}")
    );
}

#[test]
fn target_cluster_needs_a_name() {
    let rules = format!(
        "overrideRules: [{{targetCluster: {{clusterNames: [east]}}, {}}}, {{targetCluster: {{exclude: [east]}}, {}}}]",
        appending("1"),
        appending("2")
    );
    let policy = policy("ClusterOverridePolicy", "", &rules);
    assert!(apply(&policy, POD, "--cluster east").quiet().out.ends_with("[1]\n"));
    assert!(apply(&policy, POD, "--cluster west").quiet().out.ends_with("[2]\n"));
    apply(&policy, POD, "").reports(1, expect![[r#"
        error[policy]: this rule has a `targetCluster`, and no cluster is named
         --> policy.yaml:5:25
          |
        5 | spec: {overrideRules: [{targetCluster: {clusterNames: [east]}, overriders: {plaintext: [{path: /log/-, operator: add, value: 1}]}}, {targetCluster: {excl...
          |                         ^^^^^^^^^^^^^
          |
          = help: name one with `crdgen override --cluster`

    "#]]);
}

#[test]
fn what_is_not_applied_is_refused_by_name() {
    for (text, part) in [
        ("argsOverrider: [{containerName: a, operator: replace}]", "no `replace`"),
        ("targetCluster: {labelSelecter: {}}\noverriders: {}", "did you mean `labelSelector`?"),
        ("plainText: []", "did you mean `plaintext`?"),
        ("plaintext: [{path: /a, operator: move}]", "`move` is no operator"),
        ("plaintext: [{path: /a, operator: add}]", "`value` is missing"),
        ("kind: PropagationPolicy", "no override policy"),
        ("# nothing", "no policy"),
    ] {
        apply(text, POD, "").says(1, &["error[policy]", "policy.yaml:1:", part]);
    }
}

#[test]
fn in_place_edits_all_files_or_none() {
    let project = Project::new(&[
        ("p.yaml", &appending("1")),
        ("a.yaml", POD),
        ("b.yaml", "log: 0"),
        ("c.yaml", "log: []"),
    ]);
    project.run("override -f p.yaml --in-place a.yaml b.yaml").reports(
        1,
        expect![[r#"
        error[edit]: there is nothing at `/log/-`
         --> b.yaml:1:1
          |
        1 | log: 0
          | ^^^
          |
         ::: p.yaml:1:27
          |
        1 | overriders: {plaintext: [{path: /log/-, operator: add, value: 1}]}
          |                           ---- for this operation
          |
          = help: `/log` is a number, so nothing is under it; fix the path

    "#]],
    );
    assert_eq!(project.read("a.yaml"), POD);
    assert_eq!(
        project.run("override -f p.yaml c.yaml a.yaml").quiet().out,
        format!("log: [1]\n---\n{}", POD.replace("[]", "[1]"))
    );
    project.run("override -f p.yaml --in-place a.yaml c.yaml ./c.yaml").quiet();
    assert_eq!(
        [project.read("a.yaml"), project.read("c.yaml")],
        [POD.replace("[]", "[1]"), "log: [1]".into()]
    );
    assert_eq!(
        project.pipe("kind: List\nitems:\n- log: []\n", "override -f p.yaml").quiet().out,
        "kind: List\nitems:\n- log: [1]\n"
    );
}

#[test]
fn it_runs_as_a_krm_function() {
    let list = format!(
        "kind: ResourceList\nitems:\n- log: [] # c\nfunctionConfig:\n  {}\n",
        appending("1")
    );
    for arguments in ["override", ""] {
        assert_eq!(
            Project::new(&[]).pipe(&list, arguments).quiet().out,
            list.replace("[] #", "[1] #")
        );
    }
    let failed = Project::new(&[]).pipe(&list.replace("- log", "- other"), "override").reports(
        1,
        expect![[r#"
            error[edit]: there is nothing at `/items/0/log/-`
             --> <stdin>:3:3
              |
            3 | - other: [] # c
              |   ^^^^^^^^^
              |
             ::: <stdin>:5:29
              |
            5 |   overriders: {plaintext: [{path: /log/-, operator: add, value: 1}]}
              |                             ---- for this operation
              |
              = help: `/items/0` has no `log`; fix the path, or add that first

        "#]],
    );
    assert!(failed.out.contains("severity: error"), "{}", failed.out);
    Project::new(&[]).pipe("", "").says(2, &["Usage"]);
}

#[test]
fn policies_in_the_settings_patch_generated_crds_before_the_checks() {
    let project =
        Project::with_settings("overrides = [\"patch.yaml\"]", &kube("Thing", "size: u8,"));
    project.write(
        "patch.yaml",
        "plaintext: [{path: /spec/names/categories, operator: add, value: [all]}]",
    );
    assert_eq!(
        project.run("generate").quiet().crds()[0]["spec"]["names"]["categories"],
        json!(["all"])
    );
    project
        .write("patch.yaml", "plaintext: [{path: /spec/scope, operator: replace, value: World}]");
    project.run("generate").reports(
        1,
        expect![[r#"
        error[invalid-crd]: `World` is no scope
         --> src/lib.rs:3:12
          |
        3 | pub struct ThingSpec {
          |            ^^^^^^^^^
          |
          = note: in the CRD, `spec.scope`
          = help: give one of `Namespaced`, `Cluster`

    "#]],
    );
    project.write("patch.yaml", "plaintext: [{path: /spec/none, operator: remove}]");
    project.run("generate").reports(
        1,
        expect![[r#"
        error[edit]: there is nothing at `/spec/none`
         --> <generated things.example.com>:5:1
          |
        5 | spec:
          | ^^^^
          |
         ::: patch.yaml:1:14
          |
        1 | plaintext: [{path: /spec/none, operator: remove}]
          |              ---- for this operation
          |
          = help: `/spec` has no `none`; fix the path, or add that first

    "#]],
    );
}

#[test]
fn function_leaves_the_annotations_of_kustomize() {
    let list = "kind: ResourceList\nitems:\n- metadata:\n    annotations: {owner: x, internal.config.kubernetes.io/id: '1'}\n\
        functionConfig:\n  plaintext: [OPERATION]\n";
    for (operation, rest) in [
        (
            "{path: /metadata/annotations, operator: replace, value: {team: web}}",
            serde_json::json!({ "team": "web" }),
        ),
        ("{path: /metadata/annotations, operator: remove}", serde_json::json!({})),
    ] {
        let out = Project::new(&[]).pipe(&list.replace("OPERATION", operation), "override").crds();
        let mut expected = rest;
        expected["internal.config.kubernetes.io/id"] = "1".into();
        assert_eq!(out[0]["items"][0]["metadata"]["annotations"], expected);
    }
}

#[test]
fn invalid_labels_are_reported() {
    let apply = |policy: &str| {
        Project::new(&[("p.yaml", policy)]).pipe("metadata: {labels: {}}\n", "override -f p.yaml")
    };
    let labels =
        |map: &str| apply(&format!("labelsOverrider: [{{operator: add, value: {{{map}}}}}]"));
    labels("example.com/team: web_1.a, empty: ''").quiet();
    labels("cost centre: a1").reports(0, expect![[r#"
        warning[invalid-label]: `cost centre` cannot be the key of a label
         --> p.yaml:1:43
          |
        1 | labelsOverrider: [{operator: add, value: {cost centre: a1}}]
          |                                           ^^^^^^^^^^^
          |
          = help: use at most 63 letters, digits and inner `-`, `_` or `.`; a key may start with `example.com/`

    "#]]);
    labels("project: 'c1:p2'").reports(0, expect![[r#"
        warning[invalid-label]: `c1:p2` cannot be the value of a label
         --> p.yaml:1:43
          |
        1 | labelsOverrider: [{operator: add, value: {project: 'c1:p2'}}]
          |                                           ^^^^^^^
          |
          = help: use at most 63 letters, digits and inner `-`, `_` or `.`; a key may start with `example.com/`

    "#]]);
    apply("annotationsOverrider: [{operator: add, value: {'a b': 'c d'}}]").reports(0, expect![[r#"
        warning[invalid-label]: `a b` cannot be the key of an annotation
         --> p.yaml:1:48
          |
        1 | annotationsOverrider: [{operator: add, value: {'a b': 'c d'}}]
          |                                                ^^^^^
          |
          = help: use at most 63 letters, digits and inner `-`, `_` or `.`; a key may start with `example.com/`

    "#]]);
    apply("plaintext: [{path: /metadata/labels/size, operator: add, value: 3}]")
        .reports(0, expect![[r#"
            warning[invalid-label]: the value of a label must be a string, and `3` is none
             --> p.yaml:1:14
              |
            1 | plaintext: [{path: /metadata/labels/size, operator: add, value: 3}]
              |              ^^^^
              |
              = help: use at most 63 letters, digits and inner `-`, `_` or `.`; a key may start with `example.com/`

        "#]]);
}

#[test]
fn list_items_can_be_named_and_versions_should_be() {
    let versions = format!(
        "mod a {{ {} }} mod b {{ {} }}",
        kube("Thing", ""),
        kube("Thing", "").replace("\"v1\"", "\"v1beta1\"")
    );
    let project = Project::with_settings(
        "overrides = [\"p.yaml\"]\nstorage-versions.Thing = \"v1\"",
        &versions,
    );
    let deprecate = |step: &str| {
        project.write("p.yaml", &format!("plaintext: [{{path: '/spec/versions/{step}/deprecated', operator: add, value: true}}]"));
        project.run("generate")
    };
    deprecate("0").reports(
        0,
        expect![[r#"
        warning[version-by-position]: `/spec/versions/0` may mean another version once one is added
         --> p.yaml:1:14
          |
        1 | plaintext: [{path: '/spec/versions/0/deprecated', operator: add, value: true}]
          |              ^^^^
          |
          = help: write `/spec/versions/[name=v1]/deprecated`

    "#]],
    );
    let crd = deprecate("[name=v1beta1]").quiet().crds().remove(0);
    assert_eq!(
        [0, 1].map(|index| crd["spec"]["versions"][index]["deprecated"] == true),
        [false, true]
    );
    deprecate("[name=v9]").reports(
        1,
        expect![[r#"
        error[edit]: there is nothing at `/spec/versions/[name=v9]/deprecated`
          --> <generated things.example.com>:12:3
           |
        12 |   versions:
           |   ^^^^^^^^
           |
          ::: p.yaml:1:14
           |
         1 | plaintext: [{path: '/spec/versions/[name=v9]/deprecated', operator: add, value: true}]
           |              ---- for this operation
           |
           = help: 0 items of `/spec/versions` have `name: v9`; the selector must fit just one

    "#]],
    );
    deprecate("[served=true]").reports(1, expect![[r#"
        error[edit]: there is nothing at `/spec/versions/[served=true]/deprecated`
          --> <generated things.example.com>:12:3
           |
        12 |   versions:
           |   ^^^^^^^^
           |
          ::: p.yaml:1:14
           |
         1 | plaintext: [{path: '/spec/versions/[served=true]/deprecated', operator: add, value: true}]
           |              ---- for this operation
           |
           = help: 2 items of `/spec/versions` have `served: true`; the selector must fit just one

    "#]]);

    project.write("p.yaml", "plaintext: [{path: '/ports/[port=80]', operator: remove}]");
    let out =
        project.pipe("ports:\n- port: 443\n- port: 80 # web\n", "override -f p.yaml").quiet().out;
    assert_eq!(out, "ports:\n- port: 443\n");
}
