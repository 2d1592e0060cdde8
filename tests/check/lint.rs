//! The verdicts here are those of kube-apiserver 1.34. Conformance holds many more against it.

use serde_json::{Value, json};

use crate::support::*;

fn lint(text: &str) -> Run {
    Project::new(&[("crd.yaml", text)]).run("lint crd.yaml")
}

/// The CRD as YAML, whose spec is a line of flow style: the third.
fn lint_spec(spec: &str) -> Run {
    lint(&format!(
        "# A CRD.\n{}",
        crd(json!("SPEC")).to_string().replace("\"SPEC\"", &format!("\n  {spec}\n  "))
    ))
}

fn ruled(rule: &str, field: &str) -> String {
    marked(&format!("/// +kubebuilder:validation:XValidation:rule=`{rule}`\n{field},"))
}

/// The text that the first diagnostic's carets stand under.
fn underlined(run: &Run) -> String {
    let lines: Vec<&str> = run.err.lines().collect();
    lines[3]
        .chars()
        .zip(lines[4].chars())
        .filter(|(_, mark)| *mark == '^')
        .map(|(c, _)| c)
        .collect()
}

#[test]
fn each_faulty_shape_is_an_error_at_its_line() {
    for (source, code, place) in [
        (include_str!("faulty/cel_too_costly.rs"), "error[cel-cost]", "api.rs:13:"),
        (include_str!("faulty/cel_unknown_field.rs"), "error[cel-type]", "api.rs:13:"),
        (include_str!("faulty/default_out_of_range.rs"), "error[invalid-default]", "api.rs:15:"),
        (include_str!("faulty/lookahead_pattern.rs"), "error[invalid-pattern]", "api.rs:13:"),
    ] {
        let project = Project::new(&[("api.rs", source)]);
        project.run("lint api.rs").says(1, &[code, place]);
        project.run("generate api.rs -o crds").says(1, &[code, place]);
        assert!(project.list("crds").is_empty());
    }
}

#[test]
fn caret_goes_under_the_faulty_part_of_a_rule() {
    let inner = "struct Inner { name: String, #[serde(rename = \"a-b\")] dashed: u8 }";
    for (rule, code, part) in [
        ("self.name != 'é' && self.nmae != ''", "cel-type", "nmae"),
        ("has(self.nmae)", "cel-type", "nmae"),
        ("self.name > 3", "cel-type", ">"),
        ("self.name.startWith('a')", "cel-function", "startWith"),
        ("self.name == = 'a'", "cel-syntax", "="),
        ("self.name.matches('(?=a)')", "invalid-pattern", "'(?=a)'"),
    ] {
        assert_eq!(
            underlined(&generate(&(ruled(rule, "a: Inner") + inner)).says(1, &[code, "api.rs:6:"])),
            part
        );
    }
    generate(&(ruled("self.a > 0", "a: Inner") + inner)).reports(1, expect![[r#"
        error[cel-type]: there is no field `a`
         --> api.rs:6:52
          |
        6 | /// +kubebuilder:validation:XValidation:rule=`self.a > 0`
          |                                                    ^
          |
          = note: at `spec.a`
          = note: in the CRD, `spec.versions[0].schema.openAPIV3Schema.properties[spec].properties[a].x-kubernetes-validations[0].rule`
          = help: did you mean `a__dash__b`?

    "#]]);
}

#[test]
fn caret_sees_through_escapes_and_folds() {
    let escaped =
        kube("Thing", r#"#[x_kube(validation = "self != \"a\" && slef != \"\"")] a: String,"#);
    assert_eq!(underlined(&generate(&escaped).reports(1, expect![[r#"
        error[cel-type]: there is no variable `slef`
         --> api.rs:4:41
          |
        4 | #[x_kube(validation = "self != \"a\" && slef != \"\"")] a: String,
          |                                         ^^^^
          |
          = note: at `spec.a`
          = note: in the CRD, `spec.versions[0].schema.openAPIV3Schema.properties[spec].properties[a].x-kubernetes-validations[0].rule`
          = help: did you mean `self`?

    "#]])), "slef");
    let folded = serde_yaml::to_string(&crd(
        json!({ "type": "string", "x-kubernetes-validations": [{ "rule": "RULE" }] }),
    ))
    .unwrap();
    let indent = " ".repeat(20);
    assert_eq!(
        underlined(&lint(
            &folded.replace("RULE", &format!(">-\n{indent}self != ''\n{indent}&& slef != ''"))
        )),
        "slef"
    );
}

#[test]
fn suggested_limit_is_the_largest_that_fits() {
    let rule = "self.all(x, self.exists_one(y, x == y))";
    generate(&ruled(rule, "a: Vec<i32>"))
        .reports(1, expect![[r#"
            error[cel-cost]: the estimated cost of this rule exceeds the server's budget by a factor of more than 100x
             --> api.rs:6:47
              |
            6 | /// +kubebuilder:validation:XValidation:rule=`self.all(x, self.exists_one(y, x == y))`
              |                                               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
              |
              = note: nothing limits the size of `spec.a`
              = note: at `spec.a`
              = note: in the CRD, `spec.versions[0].schema.openAPIV3Schema.properties[spec].properties[a].x-kubernetes-validations[0].rule`
              = help: the largest limit that fits is `+kubebuilder:validation:MaxItems=1580` on `spec.a`

        "#]]);
    let limited = |most| {
        generate(&ruled(rule, &format!("/// +kubebuilder:validation:MaxItems={most}\na: Vec<i32>")))
    };
    limited(1580).quiet();
    limited(1581).reports(1, expect![[r#"
        error[cel-cost]: the estimated cost of this rule exceeds the server's budget by a factor of 1.000773x
         --> api.rs:6:47
          |
        6 | /// +kubebuilder:validation:XValidation:rule=`self.all(x, self.exists_one(y, x == y))`
          |                                               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = note: at `spec.a`
          = note: in the CRD, `spec.versions[0].schema.openAPIV3Schema.properties[spec].properties[a].x-kubernetes-validations[0].rule`
          = help: the largest limit that fits is `+kubebuilder:validation:MaxItems=1580` on `spec.a`

    "#]]);
    let on_items = marked(
        "/// +kubebuilder:validation:items:XValidation:rule=`self.matches('^[a-z]+$')`\na: Vec<String>,",
    );
    generate(&on_items).reports(1, expect![[r#"
        error[cel-cost]: the estimated cost of this rule exceeds the server's budget by a factor of more than 100x
         --> api.rs:6:53
          |
        6 | /// +kubebuilder:validation:items:XValidation:rule=`self.matches('^[a-z]+$')`
          |                                                     ^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = note: nothing limits the size of `spec.a[*]`, `spec.a`
          = note: at `spec.a[*]`
          = note: in the CRD, `spec.versions[0].schema.openAPIV3Schema.properties[spec].properties[a].items.x-kubernetes-validations[0].rule`
          = help: the largest limit that fits is `+kubebuilder:validation:items:MaxLength=9` on `spec.a`, or `+kubebuilder:validation:MaxItems=15` on `spec.a`, or `+kubebuilder:validation:items:MaxLength=3534` on `spec.a` with `+kubebuilder:validation:MaxItems=3534` on `spec.a`

    "#]]);
}

#[test]
fn total_cost_is_held_against_its_own_budget() {
    let field = |index| {
        format!(
            "/// +kubebuilder:validation:MaxItems=4545455\n/// +kubebuilder:validation:items:XValidation:rule=`self > 0`\nf{index}: Vec<i32>,\n"
        )
    };
    let fields: String = (0..11).map(field).collect();
    generate(&marked(&fields))
        .reports(1, expect![[r#"
            error[cel-cost]: the estimated cost of all this version's rules exceeds the server's budget by a factor of 1.000000x
             --> api.rs:4:12
              |
            4 | pub struct Thing { spec: Spec }
              |            ^^^^^
              |
              = note: the dearest are on `spec.f0[*]` (9090910), `spec.f1[*]` (9090910), `spec.f10[*]` (9090910), `spec.f2[*]` (9090910)
              = note: in the CRD, `spec.versions[0].schema.openAPIV3Schema`
              = help: the largest limit that fits is `+kubebuilder:validation:MaxItems=4545450` on `spec.f0`, or `+kubebuilder:validation:MaxItems=4545450` on `spec.f1`, or `+kubebuilder:validation:MaxItems=4545450` on `spec.f10`

        "#]]);
    generate(&marked(&fields.replace("4545455", "4545454"))).quiet();
}

#[test]
fn oldest_cluster_decides_the_libraries() {
    let source = ruled("isIP(self)", "a: String");
    Project::with_settings("kubernetes-version = \"1.31\"", &source).run("lint").quiet();
    let project = Project::with_settings("kubernetes-version = \"1.30\"", &source);
    project.run("lint").reports(1, expect![[r#"
        error[cel-function]: Kubernetes 1.30 does not take `isIP` in a new rule; 1.31 does
         --> src/lib.rs:6:47
          |
        6 | /// +kubebuilder:validation:XValidation:rule=`isIP(self)`
          |                                               ^^^^
          |
          = note: at `spec.a`
          = note: in the CRD, `spec.versions[0].schema.openAPIV3Schema.properties[spec].properties[a].x-kubernetes-validations[0].rule`
          = help: do without it, or raise the `kubernetes-version` setting

    "#]]);
    project.run("lint --allow cel-function:spec.a").quiet();
    project.run("lint --kubernetes-version new").reports(
        2,
        expect![[r#"
        error[usage]: `new` is no Kubernetes version such as `1.34`
         |
         = help: see docs/settings.md for the form of each setting

    "#]],
    );
}

#[test]
fn markers_are_blamed_for_what_they_set() {
    let item = "struct Item { name: Option<String> }";
    for (fields, code, part) in [
        (
            "/// +kubebuilder:validation:Minimum=1\n/// +kubebuilder:default=0\na: i32,",
            "invalid-default",
            "+kubebuilder:default=0",
        ),
        (
            "/// +kubebuilder:validation:XValidation:rule=`self > 1`\n/// +default=1\na: i32,",
            "invalid-default",
            "+default=1",
        ),
        ("/// +kubebuilder:validation:Pattern=`^a\\Z`\na: String,", "invalid-pattern", "\\Z"),
        ("/// +listType=set\na: Vec<Item>,", "invalid-list-type", "+listType=set"),
        ("/// +listType=map\na: Vec<Item>,", "invalid-list-type", "+listType=map"),
        ("/// +listType=map\n/// +listMapKey=name\na: Vec<Item>,", "invalid-list-type", "name"),
        (
            "/// +kubebuilder:validation:items:XValidation:rule=`self == oldSelf`\na: Vec<i32>,",
            "invalid-rule",
            "oldSelf",
        ),
    ] {
        assert_eq!(
            underlined(&generate(&(marked(fields) + item)).says(1, &[code])),
            part,
            "{fields}"
        );
    }
}

#[test]
fn names_are_blamed_where_they_are_written() {
    let with = |keys: &str| {
        generate(&kube("Thing", "size: u8,").replace("kind =", &format!("{keys}, kind =")))
    };
    assert_eq!(underlined(&with("shortname = \"Th\"").reports(1, expect![[r#"
        error[invalid-name]: `Th` cannot be a short name
         --> api.rs:2:60
          |
        2 | #[kube(group = "example.com", version = "v1", shortname = "Th", kind = "Thing")]
          |                                                            ^^
          |
          = note: in the CRD, `spec.names.shortNames[0]`
          = help: use at most 63 lower-case letters, digits and inner dashes, and start with a letter

    "#]])), "Th");
    assert_eq!(
        underlined(&with("selectable = \".spec.sise\"").reports(1, expect![[r#"
            error[invalid-crd]: `.spec.sise` cannot be a selectable field
             --> api.rs:2:67
              |
            2 | #[kube(group = "example.com", version = "v1", selectable = ".spec.sise", kind = "Thing")]
              |                                                                   ^^^^
              |
              = note: in the CRD, `spec.versions[0].selectableFields[0].jsonPath`
              = help: did you mean `size`?

        "#]])),
        "sise"
    );
    let column =
        with(r##"printcolumn = r#"{"name": "A", "type": "string", "jsonPath": ".spec.none"}"#"##);
    assert_eq!(underlined(&column.reports(0, expect![[r##"
        warning[unknown-path]: `.spec.none` is not in the schema, so it never has a value
         --> api.rs:2:115
          |
        2 | #[kube(group = "example.com", version = "v1", printcolumn = r#"{"name": "A", "type": "string", "jsonPath": ".spec.none"}"#, kind = "Thing")]
          |                                                                                                                   ^^^^
          |
          = help: there is no field `none` there; name fields as JSON has them

    "##]])), "none");
    generate(&kube("Thing", "").replace("example.com", "apps.k8s.io"))
        .reports(1, expect![[r#"
            error[invalid-name]: the group `apps.k8s.io` is Kubernetes' own
             --> api.rs:3:12
              |
            3 | pub struct ThingSpec {
              |            ^^^^^^^^^
              |
              = note: in the CRD, `metadata.annotations[api-approved.kubernetes.io]`
              = help: use a group of your own, or set the annotation `api-approved.kubernetes.io` to the URL of its approval or to `unapproved`

        "#]]);
}

#[test]
fn schema_and_serde_are_held_against_each_other() {
    generate(&marked("/// +listType=set\na: Vec<Option<u8>>,")).reports(
        0,
        expect![[r#"
            warning[null-refused]: serde writes `None` as `null`, which the server refuses here
             --> api.rs:7:1
              |
            7 | a: Vec<Option<u8>>,
              | ^
              |
              = note: the schema is not `nullable`
              = note: at `spec.a[*]`
              = help: if `None` is a valid value, mark the field `+nullable`

        "#]],
    );

    generate(&marked("/// +optional\na: String,")).reports(
        1,
        expect![[r#"
        error[serde-requires]: the schema lets this field be absent, but serde requires it
         --> api.rs:7:1
          |
        7 | a: String,
          | ^
          |
          = note: one stored object that serde cannot read fails the operator's whole list call
          = note: at `spec.a`
          = help: make it an `Option`, add `#[serde(default)]`, or mark it `+required`

    "#]],
    );
    generate(&marked("/// +optional\n/// +kubebuilder:default=a\na: String,")).quiet();

    let flag = |marked_default| {
        marked(&format!(
            "/// +kubebuilder:default={marked_default}\n#[serde(default, skip_serializing_if = \"is_false\")]\na: bool,"
        ))
    };
    generate(&flag(true))
        .reports(0, expect![[r#"
            warning[default-mismatch]: the server's default is `true`, but serde's is `false`
             --> api.rs:6:5
              |
            6 | /// +kubebuilder:default=true
              |     ^^^^^^^^^^^^^^^^^^^^^^^^^
              |
              = note: at `spec.a`
              = help: make them agree, with `#[serde(default = "function")]`, or make the field an `Option`

        "#]]);
    generate(&flag(false)).quiet();
}

#[test]
fn regrets_draw_warnings() {
    generate(&kube("Thing", "a: std::net::IpAddr,")).reports(
        0,
        expect![[r#"
        warning[unknown-format]: the server does not know the format `ip`, so it checks nothing
         --> api.rs:4:1
          |
        4 | a: std::net::IpAddr,
          | ^
          |
          = note: at `spec.a`
          = help: add a pattern or a CEL rule, such as `isIP(self)`

    "#]],
    );
    let heavy = marked(&format!("light: u8,\n/// {}\nheavy: u8,", "word ".repeat(60_000)));
    generate(&heavy).reports(0, expect![[r#"
        warning[large-crd]: the CRD is 300 kB, too much for `kubectl apply` without `--server-side`
         --> api.rs:4:12
          |
        4 | pub struct Thing { spec: Spec }
          |            ^^^^^
          |
          = note: the heaviest fields are `spec.heavy` (300 kB), `spec.light` (0 kB)
          = help: shorten descriptions with `max-desc-len`, or mark a heavy field `Schemaless` and `PreserveUnknownFields`

    "#]]);

    let versions = format!(
        "mod a {{ {} }} mod b {{ {} }}",
        kube("Thing", "a: u8,"),
        kube("Thing", "a: u8, b: u8,").replace("v1", "v2")
    );
    let run = |settings: &str| {
        Project::with_settings(&format!("storage-versions.Thing = \"v1\"\n{settings}"), &versions)
            .run("lint")
    };
    run("").reports(1, expect![[r#"
        error[lossy-versions]: v1 prunes what v2 holds in `spec.b`, for there is no conversion webhook
         --> src/lib.rs:9:8
          |
        9 | a: u8, b: u8,
          |        ^
          |
          = note: at `spec.b`
          = note: in the CRD, `spec.versions[1].schema.openAPIV3Schema.properties[spec].properties[b]`
          = help: give the versions the same fields, store the one that has them all, or name a webhook in the `conversion` setting; if a patch adds one later, allow `lossy-versions`

    "#]]);
    run("conversion.Thing.url = \"https://example.com\"").quiet();
}

#[test]
fn yaml_is_read_as_kubectl_reads_it() {
    lint_spec("{type: object, required: [on]}")
        .reports(1, expect![[r#"
            error[invalid-crd]: expected a string, found `true`
             --> crd.yaml:3:29
              |
            3 |   {type: object, required: [on]}
              |                             ^^
              |
              = note: at `spec`
              = note: in the CRD, `spec.versions[0].schema.openAPIV3Schema.properties[spec].required[0]`
              = help: quote it; kubectl reads a bare `on`, `no` or `1.0` as no string

        "#]]);
    lint_spec("{type: string, default: 1_000}").reports(
        1,
        expect![[r#"
            error[invalid-default]: the default must be a string, and is `1000`
             --> crd.yaml:3:27
              |
            3 |   {type: string, default: 1_000}
              |                           ^^^^^
              |
              = note: at `spec`
              = note: in the CRD, `spec.versions[0].schema.openAPIV3Schema.properties[spec].default`
              = help: change the default, or loosen the schema

        "#]],
    );
    lint_spec("{type: object, properties: {y: {type: string, enum: [no]}}}").reports(
        0,
        expect![[r#"
            warning[misread-scalar]: kubectl reads `y` as `true`
             --> crd.yaml:3:31
              |
            3 |   {type: object, properties: {y: {type: string, enum: [no]}}}
              |                               ^
              |
              = help: quote it

            warning[misread-scalar]: kubectl reads `no` as `false`
             --> crd.yaml:3:56
              |
            3 |   {type: object, properties: {y: {type: string, enum: [no]}}}
              |                                                        ^^
              |
              = note: no string is equal to that
              = help: quote it

        "#]],
    );
    lint_spec(
        "{type: object, properties: {a: &text {type: string}, b: {<<: *text, default: 'on'}}}",
    )
    .quiet();
    lint_spec("{type: string, maxlength: 3}").reports(
        1,
        expect![[r#"
        error[invalid-crd]: a CRD has no field `maxlength` here
         --> crd.yaml:3:29
          |
        3 |   {type: string, maxlength: 3}
          |                             ^
          |
          = note: at `spec`
          = note: in the CRD, `spec.versions[0].schema.openAPIV3Schema.properties[spec].maxlength`
          = help: did you mean `maxLength`?

    "#]],
    );
    lint("{{- if .Values.crds }}\nkind: CustomResourceDefinition\n").reports(
        1,
        expect![[r#"
            error[parse]: cannot read this as YAML: "-" is only valid inside a block
             --> crd.yaml:1:3
              |
            1 | {{- if .Values.crds }}
              |   ^
              |
              = help: this looks like a Helm template; render it with `helm template` first

        "#]],
    );
}

#[test]
fn folders_lists_and_other_objects_are_sorted_out() {
    let list = json!({ "kind": "List", "items": [crd(json!({}))] });
    let project = Project::new(&[
        ("all/list.json", &list.to_string()),
        ("all/chart.yaml", "{{ no YAML"),
        ("map.yaml", "kind: ConfigMap"),
    ]);
    assert_eq!(
        project
            .run("lint all")
            .reports(1, expect![[r#"
                error[invalid-schema]: this schema has no type
                 --> all/list.json:1:285
                  |
                1 | ...er","versions":[{"name":"v1","schema":{"openAPIV3Schema":{"properties":{"spec":{}},"type":"object"}},"served":true,"storage":true}]}}],"kind":"List"}
                  |                                                                            ^^^^^^
                  |
                  = note: at `spec`
                  = note: in the CRD, `spec.versions[0].schema.openAPIV3Schema.properties[spec].type`
                  = help: give it one, or set `x-kubernetes-preserve-unknown-fields: true`

            "#]])
            .err
            .matches("error[")
            .count(),
        1
    );
    project.run("lint map.yaml").reports(
        1,
        expect![[r#"
        error[no-kinds]: no CRD was found
         |
         = help: name files that hold a `CustomResourceDefinition`

    "#]],
    );
    project.run("lint none.yaml").reports(
        2,
        expect![[r#"
        error[io]: cannot read `none.yaml`: No such file or directory (os error 2)
         |
         = help: name a file that can be read

    "#]],
    );
}

#[test]
fn aliases_cannot_fill_memory() {
    let levels: String =
        (1..30).map(|n| format!("l{n}: &l{n} [*l{0}, *l{0}, *l{0}]\n", n - 1)).collect();
    lint(&format!("l0: &l0 a\n{levels}")).reports(1, expect![[r#"
        error[too-large]: this file is too large: its aliases may add 300000 values, and nest them 255 deep
         --> crd.yaml:1:9
          |
        1 | l0: &l0 a
          |         ^
          |
          = help: use fewer aliases

    "#]]);
}

#[test]
fn patterns_follow_gos_syntax() {
    let verdict = |pattern: &str| {
        lint(&crd(json!({ "type": "string", "pattern": pattern })).to_string()).code
    };
    for pattern in r"(?P<n>a)(?P<n>b) (?U)a* a{,3} a{ \b{start} \< \0 \p{greek} \p{^L} [a&&b] [a-z--b] []a] ^* (|a) (?)a [\w-.] \Qa(\E".split(' ') {
        assert_eq!(verdict(pattern), 0, "{pattern}");
    }
    for pattern in r"(?P<a.b>a) (?u)a (?>a) a++ a{2}{3} a{2,1} a{1001} (a{50}){50} \Z \e \u{41} \p{Emoji} [[:foo:]] [] [\b] [z-a] [a-\d] (a)\1".split(' ') {
        assert_eq!(verdict(pattern), 1, "{pattern}");
    }
}

#[test]
fn no_rule_or_pattern_causes_a_panic() {
    let pieces = "self oldSelf . .? a l m ( ) [ ] { } , ? : ! - + == in && 1 1u 1.5 99999999999999999999 'é' ' \" \\ b'a' r'a' ` \n é \
        null has( all( map( exists_one( optMap( transformMap( sortBy( size( dyn( format( sets.contains( matches( x x, A{";
    let pieces: Vec<&str> = pieces.split(' ').collect();
    let mut rng = fastrand::Rng::with_seed(7);
    let mut text =
        || (0..rng.usize(1..12)).map(|_| pieces[rng.usize(..pieces.len())]).collect::<String>();
    let deep = [
        "(".repeat(5000),
        "!".repeat(5001) + "true",
        "self".to_owned() + &".a".repeat(5000),
        vec!["1"; 5000].join("+"),
    ];
    let schemas = (0..3000).map(|_| text()).chain(deep).enumerate().map(|(index, text)| {
        let rules = json!([{ "rule": text, "fieldPath": text }]);
        let properties = json!({ "a": { "type": "string", "pattern": text }, "l": { "type": "array", "items": { "type": "integer" } } });
        let default = json!({ "a": "a", "l": [1] });
        (format!("f{index}"), json!({ "type": "object", "properties": properties, "default": default, "x-kubernetes-validations": rules }))
    });
    let run = lint(
        &serde_json::to_string_pretty(&crd(
            json!({ "type": "object", "properties": schemas.collect::<Value>() }),
        ))
        .unwrap(),
    );
    assert!(!run.says(1, &["error[cel-syntax]", "error[cel-type]"]).err.contains("panicked"));
}

#[test]
fn faults_of_a_large_file_are_at_their_lines() {
    let document = |name: &str, tail: &str| {
        let field =
            |number| format!("          f{number}: {{type: string, description: Some words.}}\n");
        format!(
            "---\napiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n\
             metadata: {{name: {name}s.example.com}}\nspec:\n  group: example.com\n  scope: Cluster\n  \
             names: {{kind: {}, plural: {name}s}}\n  versions:\n  - name: v1\n    served: true\n    \
             storage: true\n    schema:\n      openAPIV3Schema:\n        type: object\n        \
             properties:\n{}          last: {tail}\n",
            name.to_uppercase(),
            String::from_iter((0..3000).map(field)),
        )
    };
    // The file is split into documents, and each is large enough for a parser's thread.
    for (tail, code) in [("{type: strung}", "error["), ("{type: string}}", "error[parse]")] {
        let text = document("oven", "{type: string}") + &document("kiln", tail);
        let place = format!("all.yaml:{}:", text.lines().count());
        Project::new(&[("all.yaml", &text)]).run("lint all.yaml").says(1, &[code, &place]);
    }
}

#[test]
fn a_faulty_default_is_not_shown_in_the_prose_that_quotes_it() {
    let field = "/// Defaults to \"5m\".\n/// +kubebuilder:validation:Pattern=`h$`\n#[serde(default = \"soon\")]\ninterval: String";
    let source = kube("Thing", field) + "fn soon() -> String { \"5m\".into() }";
    let err = generate(&source).says(1, &["error[invalid-default]"]).err;
    assert!(!err.contains("Defaults to"), "{err}");
}
