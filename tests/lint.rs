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
    generate(&(ruled("self.a > 0", "a: Inner") + inner)).says(1, &["did you mean `a__dash__b`?"]);
}

#[test]
fn caret_sees_through_escapes_and_folds() {
    let escaped =
        kube("Thing", r#"#[x_kube(validation = "self != \"a\" && slef != \"\"")] a: String,"#);
    assert_eq!(underlined(&generate(&escaped).says(1, &["did you mean `self`?"])), "slef");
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
        .says(1, &["nothing limits the size of `spec.a`", "`MaxItems=1580` on `spec.a`"]);
    let limited = |most| {
        generate(&ruled(rule, &format!("/// +kubebuilder:validation:MaxItems={most}\na: Vec<i32>")))
    };
    limited(1580).quiet();
    limited(1581).says(1, &["error[cel-cost]", "`MaxItems=1580`"]);
    let on_items = marked(
        "/// +kubebuilder:validation:items:XValidation:rule=`self.matches('^[a-z]+$')`\na: Vec<String>,",
    );
    generate(&on_items).says(1, &["`MaxLength=9` on `spec.a[*]`", "`MaxItems=15` on `spec.a`"]);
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
        .says(1, &["all this version's rules", "1.000000x", "MaxItems=4545450"]);
    generate(&marked(&fields.replace("4545455", "4545454"))).quiet();
}

#[test]
fn oldest_cluster_decides_the_libraries() {
    let source = ruled("isIP(self)", "a: String");
    Project::with_settings("kubernetes-version = \"1.31\"", &source).run("lint").quiet();
    let project = Project::with_settings("kubernetes-version = \"1.30\"", &source);
    project.run("lint").says(1, &["error[cel-function]", "1.31 does"]);
    project.run("lint --allow cel-function:spec.a").quiet();
    project.run("lint --kubernetes-version new").says(2, &["such as `1.34`"]);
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
    assert_eq!(underlined(&with("shortname = \"Th\"").says(1, &["error[invalid-name]"])), "Th");
    assert_eq!(
        underlined(&with("selectable = \".spec.sise\"").says(1, &["did you mean `size`?"])),
        "sise"
    );
    let column =
        with(r##"printcolumn = r#"{"name": "A", "type": "string", "jsonPath": ".spec.none"}"#"##);
    assert_eq!(underlined(&column.says(0, &["warning[unknown-path]"])), "none");
    generate(&kube("Thing", "").replace("example.com", "apps.k8s.io"))
        .says(1, &["api-approved.kubernetes.io"]);
}

#[test]
fn schema_and_serde_are_held_against_each_other() {
    generate(&marked("/// +listType=set\na: Vec<Option<u8>>,"))
        .says(0, &["warning[null-refused]", "`spec.a[*]`"]);

    generate(&marked("/// +optional\na: String,")).says(1, &["error[serde-requires]"]);
    generate(&marked("/// +optional\n/// +kubebuilder:default=a\na: String,")).quiet();

    let flag = |marked_default| {
        marked(&format!(
            "/// +kubebuilder:default={marked_default}\n#[serde(default, skip_serializing_if = \"is_false\")]\na: bool,"
        ))
    };
    generate(&flag(true))
        .says(0, &["warning[default-mismatch]", "api.rs:6:5", "serde's is `false`"]);
    generate(&flag(false)).quiet();
}

#[test]
fn regrets_draw_warnings() {
    generate(&kube("Thing", "a: std::net::IpAddr,")).says(0, &["warning[unknown-format]", "`ip`"]);
    let heavy = marked(&format!("light: u8,\n/// {}\nheavy: u8,", "word ".repeat(60_000)));
    generate(&heavy).says(0, &["warning[large-crd]", "--server-side", "`spec.heavy` (300 kB)"]);

    let versions = format!(
        "mod a {{ {} }} mod b {{ {} }}",
        kube("Thing", "a: u8,"),
        kube("Thing", "a: u8, b: u8,").replace("v1", "v2")
    );
    let run = |settings: &str| {
        Project::with_settings(&format!("storage-versions.Thing = \"v1\"\n{settings}"), &versions)
            .run("lint")
    };
    run("").says(1, &["error[lossy-versions]", "v1 prunes what v2 holds in `spec.b`"]);
    run("conversion.Thing.url = \"https://example.com\"").quiet();
}

#[test]
fn yaml_is_read_as_kubectl_reads_it() {
    lint_spec("{type: object, required: [on]}")
        .says(1, &["crd.yaml:3:29", "expected a string, found `true`", "quote it"]);
    lint_spec("{type: string, default: 1_000}")
        .says(1, &["the default must be a string, and is `1000`"]);
    lint_spec("{type: object, properties: {y: {type: string, enum: [no]}}}")
        .says(0, &["reads `y` as `true`", "reads `no` as `false`"]);
    lint_spec(
        "{type: object, properties: {a: &text {type: string}, b: {<<: *text, default: 'on'}}}",
    )
    .quiet();
    lint_spec("{type: string, maxlength: 3}").says(1, &["did you mean `maxLength`?"]);
    lint("{{- if .Values.crds }}\nkind: CustomResourceDefinition\n")
        .says(1, &["error[parse]", "Helm"]);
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
            .says(1, &["list.json", "has no type"])
            .err
            .matches("error[")
            .count(),
        1
    );
    project.run("lint map.yaml").says(1, &["no CRD was found"]);
    project.run("lint none.yaml").says(2, &["error[io]"]);
}

#[test]
fn aliases_cannot_fill_memory() {
    let levels: String =
        (1..30).map(|n| format!("l{n}: &l{n} [*l{0}, *l{0}, *l{0}]\n", n - 1)).collect();
    lint(&format!("l0: &l0 a\n{levels}")).says(1, &["too large"]);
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
