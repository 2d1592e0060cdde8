use serde_json::json;

use crate::support::*;

#[test]
fn misspelt_marker_is_reported_as_rustc_would() {
    let run = generate(&marked("    /// +kubebuilder:validation:maxLength=63\n    name: String,"));
    let expected = "\
error[unknown-marker]: there is no marker `kubebuilder:validation:maxLength`
 --> api.rs:6:9
  |
6 |     /// +kubebuilder:validation:maxLength=63
  |         ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  = note: at `spec.name`
  = help: did you mean `kubebuilder:validation:MaxLength`?

";
    assert_eq!((run.code, run.out.as_str(), run.err.as_str()), (1, "", expected));
}

#[test]
fn marker_in_the_wrong_place_is_an_error() {
    for (fields, help) in [
        (
            "/// +kubebuilder:validation:MaxLength=3\na: Vec<String>,",
            "`kubebuilder:validation:items:MaxLength`",
        ),
        (
            "/// +kubebuilder:validation:items:MaxLength=3\na: String,",
            "`kubebuilder:validation:MaxLength`",
        ),
        ("/// +kubebuilder:subresource:status\na: String,", "on the type that is a kind"),
        ("/// +listMapKey=a\na: Vec<String>,", "+listType=map"),
        ("a: String, // +optional\nb: String,", "on a line of its own"),
        ("// +optional\n// pub old: String,\nb: String,", "remove it with that code"),
    ] {
        generate(&marked(fields)).says(1, &["error[misplaced-marker]", "api.rs:6:", help]);
    }
}

#[test]
fn allowed_marker_is_ignored_only_at_its_field() {
    let project =
        Project::new(&[("api.rs", &marked("/// +optinal\na: String,\n/// +optinal\nab: String,"))]);
    let run = project.run("generate api.rs --allow unknown-marker:spec.a").says(1, &["api.rs:8:"]);
    assert!(!run.err.contains("api.rs:6:"));
    assert_eq!(
        project.run("--allow unknown-marker generate api.rs").quiet().spec()["required"],
        json!(["a", "ab"])
    );
}

#[test]
fn default_is_read_by_the_type_of_its_field() {
    let cases = [
        ("{}", "Vec<u8>", json!([])),
        ("{}", "Inner", json!({})),
        ("10", "String", json!("10")),
        ("a", "Vec<String>", json!(["a"])),
    ];
    for (written, ty, expected) in cases {
        let source = marked(&format!("/// +kubebuilder:default={written}\na: Option<{ty}>,"))
            + "struct Inner { b: Option<u8> }";
        assert_eq!(generate(&source).fields()["a"]["default"], expected);
    }
    generate(&marked("/// +kubebuilder:default=ten\na: i32,"))
        .says(1, &["error[bad-marker]", "expected an integer"]);
}

#[test]
fn precedence_decides_with_a_warning() {
    let project = Project::new(&[(
        "api.rs",
        &marked(
            "/// +optional\n/// +kubebuilder:validation:Required\n#[serde(skip_serializing_if = \"Option::is_none\")]\na: Option<u8>,",
        ),
    )]);
    assert_eq!(
        project.run("generate api.rs").says(0, &["warning[marker-conflict]"]).spec()["required"],
        json!(["a"])
    );
    project.run("generate api.rs --deny warnings").says(1, &["error[marker-conflict]"]);
}

#[test]
fn plain_comments_hold_markers_but_no_description() {
    let fields = generate(&marked("// A note.\n// +kubebuilder:validation:Minimum=1\na: isize,"))
        .quiet()
        .fields();
    assert_eq!(fields["a"], json!({ "type": "integer", "minimum": 1 }));
}

#[test]
fn help_comes_from_the_registry() {
    let project = Project::new(&[]);
    let all = project.run("markers").quiet().out;
    assert!(crdgen_markers::definitions().iter().all(|definition| all.contains(definition.help)));
    assert!(project.run("markers +listType").out.starts_with("+listType=<atomic|set|map>\n"));
    assert!(project.run("markers maxlength").out.contains("items:MaxLength"));
    project.run("markers listTpye").says(2, &["did you mean `listType`?"]);
}

#[test]
fn line_that_is_almost_a_marker_is_refused_with_its_fix() {
    let run =
        |line: &str| generate(&kube("Thing", &format!("/// Text.\n/// {line}\nname: String,")));
    for (line, meant) in [
        ("+optional.", "+optional"),
        ("+ optional", "+optional"),
        ("+ kubebuilder:validation:MaxLength=3", "+kubebuilder:validation:MaxLength=3"),
        ("+kubebuilder: validation:MaxLength=3", "+kubebuilder:validation:MaxLength=3"),
    ] {
        run(line).says(1, &["error[mistyped-marker]", "api.rs:5:", &format!("write `{meant}`")]);
    }
    run("kubebuilder:validation:MaxLength=3")
        .says(1, &["write `+kubebuilder:validation:MaxLength=3`"]);
    for prose in
        ["+ fast", "+ optional\n/// + required", "+Inf.", "optional", "default=none means no limit"]
    {
        assert!(
            run(prose).quiet().fields()["name"]["description"]
                .as_str()
                .unwrap()
                .contains(&prose.replace("/// ", ""))
        );
    }
    run("+ ---\n/// + kubebuilder:validation:MaxLength=3").quiet();

    let project = Project::new(&[(
        "api.rs",
        &(kube("Thing", "") + "// kubebuilder:rbac:urls=/a,verbs=get\n"),
    )]);
    project
        .run("generate api.rs -o out --rbac out")
        .says(1, &["write `+kubebuilder:rbac:urls=/a,verbs=get`"]);
}

#[test]
fn empty_format_takes_the_format_off() {
    let fields = generate(&kube("Thing", "/// +kubebuilder:validation:Format=\"\"\na: i64,"))
        .quiet()
        .fields();
    assert_eq!(fields["a"], serde_json::json!({ "type": "integer" }));
}

#[test]
fn a_marker_in_a_block_comment_is_refused_unless_its_field_is_there_too() {
    let marker = "+kubebuilder:validation:MaxLength=3";
    generate(&kube("Thing", &format!("/* {marker} */\na: String,")))
        .says(1, &["error[misplaced-marker]"]);
    generate(&kube("Thing", &format!("/*\n{marker}\npub old: String,\n*/\na: String,"))).quiet();
}

#[test]
fn an_indented_marker_applies() {
    for indent in ["\t", " \t", "      "] {
        let source = kube(
            "Thing",
            &format!("/// Text.\n///{indent}+kubebuilder:validation:MaxLength=3\na: String,"),
        );
        assert_eq!(generate(&source).quiet().fields()["a"]["maxLength"], 3, "{indent:?}");
    }
}

#[test]
fn a_marker_that_a_formatter_has_spoilt_is_refused() {
    for comment in [
        // rustfmt's `wrap_comments` joins lines, and cuts long ones.
        "The name of the bucket, which must exist. +kubebuilder:validation:MaxLength=63",
        "+kubebuilder:validation:XValidation:rule=\"self != 'default-bucket'\",\n/// message=\"no\"",
        // `clippy --fix` puts backticks around what looks like a name.
        "+`kubebuilder:validation:MaxLength=63`",
        "+kubebuilder:validation:`MaxLength=63`",
    ] {
        let run = generate(&kube("Thing", &format!("/// {comment}\na: String,")));
        run.says(1, &["api.rs:4:"]);
    }
    let fenced = "/// ```\n/// +optional.\n/// ```\n/// It has no `+optional`.\na: String,";
    generate(&kube("Thing", fenced)).quiet();
}
