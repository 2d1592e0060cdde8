//! controller-gen's markers, and those that only crdgen has.

use serde_json::{Value, json};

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
  |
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
    let run = project.run("generate api.rs --allow unknown-marker:spec.a").reports(
        1,
        expect![[r#"
        error[unknown-marker]: there is no marker `optinal`
         --> api.rs:8:5
          |
        8 | /// +optinal
          |     ^^^^^^^^
          |
          = note: at `spec.ab`
          = help: did you mean `optional`?

    "#]],
    );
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
        .reports(1, expect![[r#"
            error[bad-marker]: the value of `+kubebuilder:default` does not fit: expected an integer, found `"ten"`
             --> api.rs:6:5
              |
            6 | /// +kubebuilder:default=ten
              |     ^^^^^^^^^^^^^^^^^^^^^^^^
              |
              = note: at `spec.a`
              = help: give a value of the field's type, with fields named as in JSON

        "#]]);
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
        project
            .run("generate api.rs")
            .reports(
                0,
                expect![[r#"
            warning[marker-conflict]: `+optional` is overruled by `+kubebuilder:validation:Required`
             --> api.rs:6:5
              |
            6 | /// +optional
              |     ^^^^^^^^^
              |
              = note: at `spec.a`
              = help: remove one of them

        "#]]
            )
            .spec()["required"],
        json!(["a"])
    );
    project.run("generate api.rs --deny warnings").reports(
        1,
        expect![[r#"
        error[marker-conflict]: `+optional` is overruled by `+kubebuilder:validation:Required`
         --> api.rs:6:5
          |
        6 | /// +optional
          |     ^^^^^^^^^
          |
          = note: warnings are denied
          = note: at `spec.a`
          = help: remove one of them

    "#]],
    );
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
    project.run("markers listTpye").reports(
        2,
        expect![[r#"
        error[usage]: there is no marker `listTpye`
         |
         = help: did you mean `listType`?

    "#]],
    );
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
        .reports(1, expect![[r#"
            error[mistyped-marker]: this line is almost a marker, and has no effect
             --> api.rs:5:5
              |
            5 | /// kubebuilder:validation:MaxLength=3
              |     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
              |
              = note: at `spec.name`
              = help: write `+kubebuilder:validation:MaxLength=3`; if it is prose, put it in backticks

        "#]]);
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
        .reports(1, expect![[r#"
            error[mistyped-marker]: this line is almost a marker, and has no effect
             --> api.rs:6:4
              |
            6 | // kubebuilder:rbac:urls=/a,verbs=get
              |    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
              |
              = help: write `+kubebuilder:rbac:urls=/a,verbs=get`; if it is prose, put it in backticks

        "#]]);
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
    generate(&kube("Thing", &format!("/* {marker} */\na: String,"))).reports(
        1,
        expect![[r#"
            error[misplaced-marker]: this marker is in a `/* */` comment
             --> api.rs:4:4
              |
            4 | /* +kubebuilder:validation:MaxLength=3 */
              |    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
              |
              = note: at `spec`
              = help: write it after `///`

        "#]],
    );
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

const LOAD: &str = "pub struct Load {\n/// Parcels. They are stacked.\nparcels: Vec<Parcel>,\nnote: Option<String> }\n\
    pub struct Parcel {\n/// A label. It is glued on.\nlabel: String }\n";

fn with_load(markers: &str) -> Run {
    let markers = String::from_iter(markers.lines().map(|line| format!("/// {line}\n")));
    generate(&(marked(&format!("/// Own text. More.\n{markers}a: Load,\nb: Load,")) + LOAD))
}

fn columns(run: Run) -> Value {
    run.crds()[0]["spec"]["versions"][0]["additionalPrinterColumns"].clone()
}

#[test]
fn at_changes_one_use_of_a_type() {
    let fields = with_load(
        "+crdgen:at=parcels +listMapKey=label\n+crdgen:at=\"parcels\" +listType=map\n\
         +crdgen:at=\"parcels[*].label\" +kubebuilder:validation:MaxLength=9\n+crdgen:at=note +required",
    );
    let fields = fields.ok().fields();
    let parcels = &fields["a"]["properties"]["parcels"];
    assert_eq!(parcels["x-kubernetes-list-map-keys"], json!(["label"]));
    assert_eq!(parcels["items"]["properties"]["label"]["maxLength"], 9);
    assert_eq!(fields["a"]["required"], json!(["note", "parcels"]));
    assert_eq!(fields["b"], with_load("").ok().fields()["b"]);
}

#[test]
fn at_can_drop_a_schema_and_freeze_a_field() {
    let fields = with_load(
        "+crdgen:at=parcels +kubebuilder:validation:Schemaless\n+crdgen:at=note +k8s:immutable",
    );
    let load = &fields.ok().fields()["a"];
    assert_eq!(load["properties"]["parcels"]["x-kubernetes-preserve-unknown-fields"], true);
    assert_eq!(load["properties"]["parcels"].get("items"), None);
    assert_eq!(load["x-kubernetes-validations"][0]["rule"], "!has(oldSelf.note) || has(self.note)");
}

#[test]
fn a_path_that_leads_nowhere_is_an_error() {
    for (marker, part) in [
        ("+crdgen:at=parcels.*.lable +nullable", "did you mean `label`?"),
        ("+crdgen:at=parcels.label +nullable", "put `*` before it"),
        ("+crdgen:at=note.* +nullable", "for a list or a map"),
        ("+crdgen:at=parcels.* +optional", "only a field"),
        ("+crdgen:at=note +listType=set", "is for lists"),
        ("+crdgen:ta=note +nullable", "did you mean `crdgen:at`?"),
    ] {
        with_load(marker).says(1, &[part, ".rs:7:"]);
    }
}

#[test]
fn advice_on_cost_gives_a_marker_that_works() {
    let rule = "/// +kubebuilder:validation:XValidation:rule=\"self.matchExpressions.all(a, self.matchExpressions.exists_one(b, a.key == 'x'))\"\n";
    let source = |extra: &str| {
        marked(&format!(
            "{rule}{extra}a: k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector,"
        ))
    };
    let generate = |source: &str| {
        let project = Project::copy_of("golden");
        project.write("markers-kubernetes/src/lib.rs", source);
        project.run("generate markers-kubernetes -o -")
    };
    let advice = generate(&source("")).reports(1, expect![[r#"
        error[cel-cost]: the estimated cost of this rule exceeds the server's budget by a factor of more than 100x
         --> markers-kubernetes/src/lib.rs:6:47
          |
        6 | /// +kubebuilder:validation:XValidation:rule="self.matchExpressions.all(a, self.matchExpressions.exists_one(b, a.key == 'x'))"
          |                                               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = note: nothing limits the size of `spec.a.matchExpressions`
          = note: at `spec.a`
          = note: in the CRD, `spec.versions[0].schema.openAPIV3Schema.properties[spec].properties[a].x-kubernetes-validations[0].rule`
          = help: the largest limit that fits is `+crdgen:at="matchExpressions" +kubebuilder:validation:MaxItems=1413` on `spec.a`

    "#]]).err;
    let marker =
        advice.split('`').find(|part| part.starts_with("+crdgen:at=\"matchExpressions\"")).unwrap();
    generate(&source(&format!("/// {marker}\n"))).ok();
}

#[test]
fn descriptions_are_cut_below_one_field() {
    let fields = with_load("+crdgen:maxDescLen=12\n+crdgen:at=parcels +crdgen:maxDescLen=0")
        .quiet()
        .fields();
    let parcels = &fields["a"]["properties"]["parcels"];
    assert_eq!(
        [&fields["a"]["description"], &parcels["description"]],
        ["Own text. More.", "Parcels."]
    );
    assert_eq!(parcels["items"]["properties"]["label"].get("description"), None);
    assert_eq!(fields["b"]["properties"]["parcels"]["description"], "Parcels. They are stacked.");
}

#[test]
fn columns_come_in_the_order_of_their_fields_and_end_with_the_age() {
    let fields = "/// +crdgen:column\n#[serde(rename = \"x.y\")] z: i32,\n/// +crdgen:column:priority=1\n\
        last_seen: Option<k8s_openapi::apimachinery::pkg::apis::meta::v1::Time>,\n\
        /// +crdgen:at=note +crdgen:column:name=Why\nload: Load,";
    assert_eq!(
        columns(generate(&(marked(fields) + LOAD)).ok()),
        json!([
            { "name": "X Y", "type": "integer", "jsonPath": ".spec.x\\.y" },
            { "name": "Last Seen", "type": "date", "jsonPath": ".spec.last_seen", "priority": 1 },
            { "name": "Why", "type": "string", "jsonPath": ".spec.load.note" },
            { "name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp" },
        ])
    );
}

#[test]
fn a_column_shows_one_value_under_one_name() {
    let with_column = |field: &str| {
        generate(
            &(marked("a: Load, b: Load,")
                + &LOAD.replace(field, &format!("/// +crdgen:column\n{field}"))),
        )
    };
    with_column("label:").reports(
        1,
        expect![[r#"
        error[misplaced-marker]: a column shows one value, and this field is under a list or a map
          --> api.rs:14:5
           |
        14 | /// +crdgen:column
           |     ^^^^^^^^^^^^^^
           |
           = note: at `spec.a.parcels[*].label`
           = help: use `+kubebuilder:printcolumn`, whose `JSONPath` can choose an item

    "#]],
    );
    with_column("note:").reports(
        0,
        expect![[r#"
        warning[marker-conflict]: two columns are named "Note"
          --> api.rs:11:5
           |
        11 | /// +crdgen:column
           |     ^^^^^^^^^^^^^^
           |
           = help: name each with `name=`; if its type is used twice, do that with `+crdgen:at`

    "#]],
    );
}

#[test]
fn the_cheaper_one_of_rule_comes_just_where_the_other_is_refused() {
    for (fields, bound) in [("a;b", 188_679), ("a;b;c", 147_058)] {
        let source = |limit: u32| {
            marked(&format!("/// +kubebuilder:validation:MaxItems={limit}\nall: Vec<One>,"))
                + &format!("/// +kubebuilder:validation:ExactlyOneOf={fields}\n")
                + "pub struct One { a: Option<bool>, b: Option<bool>, c: Option<bool> }"
        };
        let rule = |limit| {
            let fields = generate(&source(limit)).ok().fields();
            fields["all"]["items"]["x-kubernetes-validations"][0]["rule"]
                .as_str()
                .unwrap()
                .to_owned()
        };
        assert!(rule(bound).starts_with("[has(self.a),"));
        assert!(rule(bound + 1).starts_with("(has(self.a)?1:0)+(has(self.b)?1:0)"));
        let text =
            generate(&source(bound)).out.replace(&bound.to_string(), &(bound + 1).to_string());
        Project::new(&[("crd.yaml", &text)]).run("lint crd.yaml").says(1, &["cel-cost"]);
    }
}

#[test]
fn the_tags_of_kubernetes_take_a_comment_and_refuse_an_empty_value() {
    let fields = "/// +k8s:maximum=9 # rows\na: i32,\n/// +k8s:required#why\nb: Vec<String>,\n\
        /// +k8s:required\n/// +k8s:minLength=3\nc: String,\n/// +required\nd: String,";
    let fields = generate(&marked(fields)).fields();
    let bounds = [("a", "maximum"), ("b", "minItems"), ("c", "minLength"), ("d", "minLength")];
    assert_eq!(
        bounds.map(|(name, keyword)| fields[name][keyword].as_i64()),
        [Some(9), Some(1), Some(3), None]
    );
}

#[test]
fn a_key_of_a_later_kube_can_be_allowed() {
    let source = kube("Kiln", "").replace("kind =", "hologram, kind =");
    let project = Project::with_settings("", &source);
    project.run("generate").says(1, &["error[unknown-macro]", "`hologram`"]);
    project.run("generate --allow unknown-macro").quiet();
}
