//! The server takes and keeps what serde writes, and serde reads what the server stores.
//!
//! `validate` stands in for the server here. The conformance part `serde` asks the real one.

use serde_json::{Value, json};

use crate::support::*;

const DERIVES: &str = "#[derive(Serialize, Deserialize, JsonSchema)]";
const MODE: &str = "#[derive(Serialize, Deserialize, JsonSchema)] pub enum Mode { Fast, Slow }\n";

/// A kind with an empty spec, whose status has these fields.
fn with_status(fields: &str) -> String {
    kube("Thing", "").replace("kind =", "status = \"Status\", kind =")
        + &format!("{DERIVES} pub struct Status {{\n{fields}\n}}\n")
}

fn status_of(run: Run) -> Value {
    run.crds()[0]["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["status"].take()
}

/// Whether the server takes each spec whole.
#[track_caller]
fn takes<const N: usize>(source: &str, specs: [Value; N]) -> [bool; N] {
    let project = Project::with_settings("", source);
    project.run("generate").quiet();
    specs.map(|spec| {
        let object = json!({
            "apiVersion": "example.com/v1", "kind": "Thing", "metadata": { "name": "a" }, "spec": spec,
        });
        project.pipe(&object.to_string(), "validate -").code == 0
    })
}

#[test]
fn an_optional_enum_takes_null_and_still_refuses_other_values() {
    let of = |value: Value| json!({ "a": value });
    let source = kube("Thing", "a: Option<Mode>,") + MODE;
    let values = [of(json!(null)), of(json!("Fast")), of(json!("Other"))];
    assert_eq!(takes(&source, values.clone()), [true, true, false]);

    let by_marker = kube("Thing", "/// +kubebuilder:validation:Enum=Fast\na: Option<String>,");
    assert_eq!(takes(&by_marker, values), [true, true, false]);
}

#[test]
fn an_enum_stays_as_its_reference_has_it_where_no_null_is_refused() {
    let skipped = "#[serde(skip_serializing_if = \"Option::is_none\")] a: Option<Mode>,";
    assert!(generate(&(kube("Thing", skipped) + MODE)).quiet().fields()["a"]["enum"].is_array());
    assert_eq!(
        generate(&(marked("a: Option<Mode>,") + MODE)).quiet().fields()["a"],
        json!({ "type": "string", "enum": ["Fast", "Slow"] })
    );
}

#[test]
fn a_null_that_cannot_be_left_out_is_kept() {
    let source = marked("a: Vec<Option<Mode>>,\nb: Source,")
        + MODE
        + "pub enum Source { Path(Option<String>), Size(bool) }";
    let spec = |item: Value| json!({ "a": [item], "b": { "Path": null } });
    assert_eq!(takes(&source, [spec(json!(null)), spec(json!("Other"))]), [true, false]);

    let map = generate(&marked("a: std::collections::BTreeMap<String, Option<bool>>,"));
    assert_eq!(map.quiet().fields()["a"]["additionalProperties"]["nullable"], true);
}

#[test]
fn a_moved_enum_is_no_change_of_the_api_and_is_documented() {
    let project = Project::with_settings("", &(kube("Thing", "a: Option<Mode>,") + MODE));
    let mut old = project.run("generate").crds().remove(0);
    let schema = &mut old["spec"]["versions"][0]["schema"]["openAPIV3Schema"];
    schema["properties"]["spec"]["properties"]["a"] =
        json!({ "type": "string", "nullable": true, "enum": ["Fast", "Slow", null] });
    project.write("old.json", &old.to_string());
    project.run("diff old.json .").ok();
    assert!(project.run("docs").ok().out.contains("`Slow`"));

    project.replace("src/lib.rs", "Fast, Slow", "Fast");
    assert!(project.run("diff old.json .").says(1, &[]).out.contains("Slow"));
}

#[test]
fn serdes_names_win_over_those_of_schemars() {
    let source = kube("Thing", "#[schemars(rename = \"other\")] dry_run: bool,\nmode: Mode,")
        .replace("pub struct", "#[serde(rename_all = \"camelCase\")]\npub struct")
        + &MODE.replace("pub enum", "#[schemars(rename_all = \"lowercase\")] pub enum");
    let specs = [
        json!({ "dryRun": true, "mode": "Fast" }),
        json!({ "other": true, "mode": "Fast" }),
        json!({ "dryRun": true, "mode": "fast" }),
    ];
    assert_eq!(takes(&source, specs), [true, false, false]);
}

#[test]
fn an_alias_is_declared_but_never_beside_its_name() {
    let specs =
        || [json!({ "new": 1 }), json!({ "old": 1 }), json!({ "new": 1, "old": 1 }), json!({})];
    let required = kube("Thing", "#[serde(alias = \"old\")] new: i32,");
    assert_eq!(takes(&required, specs()), [true, true, false, false]);
    let defaulted = marked("#[serde(default, alias = \"old\")] new: i32,");
    assert_eq!(takes(&defaulted, specs()), [true, true, false, true]);
}

#[test]
fn an_alias_that_cannot_be_declared_is_refused() {
    let field = "#[serde(alias = \"old\")] new: Option<i32>,";
    let rule =
        "/// +kubebuilder:validation:XValidation:rule=\"self.new > 0\"\npub struct ThingSpec";
    for source in [
        kube("Thing", &format!("/// +kubebuilder:default=1\n{field}")),
        kube("Thing", field).replace("pub struct ThingSpec", rule),
        with_status(field),
        kube("Thing", &field.replace("i32", "Disk"))
            + "pub struct Disk {\n/// +k8s:immutable\nid: i32 }",
    ] {
        let project = Project::with_settings("", &source);
        project.run("generate").says(1, &["error[pruned-name]", "`old`"]);
        project.run("generate --allow pruned-name").quiet();
        project.run("diff . .").ok();
    }
}

#[test]
fn a_status_has_all_that_the_operator_writes_and_requires_no_more() {
    let status = status_of(generate(&with_status(
        "#[serde(skip_deserializing)] computed: bool,\n\
         #[serde(default)] #[schemars(skip)] hidden: bool,\n\
         #[serde(default, skip_serializing)] legacy: bool,\n\
         #[serde(skip_serializing_if = \"Vec::is_empty\")] hosts: Vec<String>,\n\
         #[serde(default, rename(serialize = \"out\", deserialize = \"in\"))] renamed: bool,",
    )));
    let fields = Vec::from_iter(status["properties"].as_object().unwrap().keys());
    assert_eq!(fields, ["computed", "hidden", "hosts", "in", "legacy", "out"]);
    assert_eq!(status["required"], json!(["hosts"]));
    assert_eq!(status["properties"]["hosts"]["default"], json!([]));
    assert_eq!(status["properties"]["in"].get("default"), None);
}

#[test]
fn what_serde_could_never_read_back_is_refused() {
    let variants = format!(
        "{DERIVES} #[serde(tag = \"type\")] pub enum Phase {{ \
         Up {{ #[serde(skip_serializing_if = \"Vec::is_empty\")] hosts: Vec<String> }}, Down {{ hosts: bool }} }}"
    );
    for source in [
        kube("Thing", "#[schemars(skip)] token: String,"),
        with_status("#[serde(skip_serializing)] token: String,"),
        with_status("phase: Phase,") + &variants,
        with_status(
            "#[serde(skip_serializing_if = \"Option::is_none\", deserialize_with = \"read\")] a: Option<bool>,",
        ),
        marked("/// +optional\ntoken: String,"),
        marked("/// +kubebuilder:validation:Type=string\nports: Vec<i32>,"),
    ] {
        generate(&source).says(1, &["error[serde-requires]", "api.rs:"]);
    }
    generate(&kube("Thing", "#[serde(default)] #[schemars(skip)] token: String,")).quiet();
}

#[test]
fn an_option_that_serde_needs_is_required() {
    let source = kube("Thing", "#[serde(deserialize_with = \"read\")] a: Option<bool>,");
    assert_eq!(generate(&source).spec()["required"], json!(["a"]));
}

#[test]
fn a_stated_type_does_not_change_whether_serde_has_an_option() {
    for default in ["", "#[serde(default)]"] {
        let field = format!("{default} #[schemars(with = \"String\")] a: Option<Time>,");
        assert_eq!(status_of(generate(&with_status(&field)))["properties"]["a"]["nullable"], true);
    }

    let source = kube("Thing", "#[schemars(with = \"Option<String>\")] a: String,");
    let specs = [json!({ "a": "" }), json!({}), json!({ "a": null })];
    assert_eq!(takes(&source, specs), [true, false, false]);
}

#[test]
fn a_bound_under_which_nothing_passes_is_left_out() {
    let source = kube("Thing", "#[schemars(range(min = 1, max = i64::MAX))] a: i64,");
    assert_eq!(takes(&source, [json!({ "a": 1 }), json!({ "a": 0 })]), [true, false]);
}

#[test]
fn under_the_root_marker_an_integer_has_its_types_range() {
    for (ty, least, greatest) in
        [("u8", 0, 255), ("i16", -32768, 32767), ("u32", 0, u32::MAX.into())]
    {
        let specs = [least, greatest, least - 1, greatest + 1].map(|a: i64| json!({ "a": a }));
        assert_eq!(takes(&marked(&format!("a: {ty},")), specs), [true, true, false, false], "{ty}");
    }
    let plain = generate(&marked("a: i32,")).fields();
    assert_eq!(plain["a"], json!({ "type": "integer", "format": "int32" }));
}

#[test]
fn a_serializer_is_refused_only_where_it_contradicts_the_schema() {
    let with_body = |body: &str| {
        generate(&format!(
            "{}#[derive(JsonSchema)] pub struct Size {{ bytes: u64 }}\n\
             impl serde::Serialize for Size {{\n\
                 fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {{ {body} }}\n\
             }}\n\
             #[derive(Serialize)] struct Wire {{ bytes: u64 }}",
            with_status("size: Size,")
        ))
    };
    with_body("to.serialize_str(&format!(\"{}B\", self.bytes))").reports(
        1,
        expect![[r#"
            error[custom-serialization]: serde writes `Size` in a form that its schema does not take
              --> api.rs:10:1
               |
            10 | impl serde::Serialize for Size {
               | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
               |
               = note: one value is written as `"1B"`
               = note: at `status.size`
               = help: state its schema, as with `+kubebuilder:validation:Type=string`

        "#]],
    );
    with_body("Wire { bytes: self.bytes }.serialize(to)").quiet();
}

#[test]
fn an_optional_enum_that_writes_other_values_is_refused() {
    let mode = "#[derive(JsonSchema)] pub enum Mode { Fast }\n\
        impl serde::Serialize for Mode {\n\
            fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> { to.serialize_str(\"fast\") }\n\
        }";
    generate(&(kube("Thing", "mode: Option<Mode>,") + mode)).says(1, &["is written as `\"fast\"`"]);
}

#[test]
fn a_stated_schema_may_offer_only_some_of_a_types_values() {
    let source = kube(
        "Thing",
        "#[serde(with = \"text\")] #[schemars(with = \"Offered\")] a: Mode,",
    ) + MODE
        + "#[derive(JsonSchema)] pub enum Offered { Slow }\n\
           mod text {\n\
               pub fn serialize<S: serde::Serializer>(mode: &super::Mode, to: S) -> Result<S::Ok, S::Error> {\n\
                   serde::Serialize::serialize(mode, to)\n\
               }\n\
           }";
    assert_eq!(generate(&source).quiet().fields()["a"]["enum"], json!(["Slow"]));
}

#[test]
fn an_untagged_either_is_its_bare_value() {
    let field = "#[serde(with = \"either::serde_untagged\")] a: either::Either<i32, String>,";
    let specs = [json!({ "a": 3 }), json!({ "a": "large" }), json!({ "a": { "Left": 3 } })];
    assert_eq!(takes(&marked(field), specs.clone()), [true, true, false]);

    let stated = format!("#[schemars(with = \"either::Either<i32, String>\")] {field}");
    assert_eq!(takes(&kube("Thing", &stated), specs), [true, true, false]);
}

#[test]
fn diff_still_runs_on_source_that_is_refused() {
    let version = |fields: &str, name: &str| {
        format!("mod {name} {{ {} }}", kube("Thing", fields).replace("v1", name))
    };
    let lossy = version("", "v1") + &version("a: Option<bool>,", "v2");
    let project = Project::with_settings("storage-versions.Thing = \"v1\"", &lossy);
    project.run("generate").reports(1, expect![[r#"
        error[lossy-versions]: v1 prunes what v2 holds in `spec.a`, for there is no conversion webhook
         --> src/lib.rs:9:1
          |
        9 | a: Option<bool>,
          | ^
          |
          = note: at `spec.a`
          = note: in the CRD, `spec.versions[1].schema.openAPIV3Schema.properties[spec].properties[a]`
          = help: give the versions the same fields, store the one that has them all, or name a webhook in the `conversion` setting; if a patch adds one later, allow `lossy-versions`

    "#]]);
    project.run("diff . .").ok();

    // Nothing is lost in storage this way round.
    project.replace("Cargo.toml", "= \"v1\"", "= \"v2\"");
    project.run("generate").ok();

    project.write("src/lib.rs", &(version("a: i32,", "v1") + &version("a: String,", "v2")));
    project.run("generate").reports(1, expect![[r#"
        error[lossy-versions]: `spec.a` has another type in v1 than in v2, and there is no conversion webhook
         --> src/lib.rs:4:1
          |
        4 | a: i32,
          | ^
          |
          = note: a client of one version cannot read what was written through the other
          = note: in the CRD, `spec.versions[1].schema.openAPIV3Schema.properties[spec].properties[a]`
          = help: give it one type, or name a webhook in the `conversion` setting

    "#]]);
}

#[test]
fn what_an_older_schemars_gets_wrong_is_repaired_too() {
    let source = with_status("#[serde(flatten)] phase: Option<Phase>,")
        + &format!(
            "{DERIVES} #[serde(rename_all_fields = \"camelCase\")] pub enum Phase {{ Up {{ ready_at: i32 }} }}"
        );
    let project = Project::with_settings(
        "conventions = \"locked\"\n[dependencies]\nkube = \"0.98\"\nschemars = \"0.8\"",
        &source,
    );
    let package = |name: &str, version: &str| {
        format!(
            "[[package]]\nname = \"{name}\"\nversion = \"{version}\"\nsource = \"registry+https://github.com/rust-lang/crates.io-index\"\n"
        )
    };
    let own = "[[package]]\nname = \"api\"\nversion = \"0.1.0\"\ndependencies = [\"kube\", \"schemars\"]\n";
    project.write(
        "Cargo.lock",
        &["version = 4\n", own, &package("kube", "0.98.0"), &package("schemars", "0.8.22")]
            .concat(),
    );

    let status = status_of(project.run("generate --offline").quiet());
    assert_eq!(status["properties"]["Up"]["required"], json!(["readyAt"]));
    assert_eq!(status.get("oneOf"), None, "{status}");
}

#[test]
fn a_floats_maximum_that_refuses_every_whole_number_is_an_error() {
    generate(&kube("Thing", "#[schemars(range(max = 1e20))] a: f64,"))
        .says(1, &["error[unusable-bound]", "say it with a CEL rule"]);
}

#[test]
fn a_types_own_is_none_skips_its_own_value() {
    let level = format!(
        "{DERIVES} #[derive(Default)] pub enum Level {{ #[default] None, High }}\n\
         impl Level {{ fn is_none(&self) -> bool {{ matches!(self, Level::None) }} }}"
    );
    let source =
        with_status("#[serde(skip_serializing_if = \"Level::is_none\")] a: Level,") + &level;
    assert_eq!(status_of(generate(&source).quiet())["properties"]["a"]["default"], "None");
}

#[test]
fn an_alias_says_whose_name_it_is() {
    let field = "/// The image.\n#[serde(alias = \"image\")] reference: String";
    let fields = generate(&kube("Thing", field)).quiet().fields();
    assert_eq!(fields["reference"]["description"], "The image.");
    assert_eq!(
        fields["image"]["description"],
        "Another name for `reference`. Give only one of them."
    );
}
