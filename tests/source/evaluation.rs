use serde_json::{Value, json};

use crate::support::*;

fn default_of(ty: &str, body: &str, items: &str) -> Run {
    generate(
        &(kube("Thing", &format!("#[serde(default = \"make\")]\na: {ty},"))
            + &format!("fn make() -> {ty} {{ {body} }}\n{items}")),
    )
}

fn schema_by(body: &str, items: &str) -> Run {
    schema_with_imports("use schemars::{Schema, SchemaGenerator};", body, items)
}

fn schema_with_imports(imports: &str, body: &str, items: &str) -> Run {
    let field = "#[schemars(schema_with = \"make\")]\na: Opaque,";
    generate(
        &(kube("Thing", field)
            + &format!(
                "{imports}\nfn make(g: &mut SchemaGenerator) -> Schema {{ {body} }}\n{items}"
            )),
    )
}

#[test]
fn default_functions_are_evaluated() {
    let items = "const BASE: u32 = 60; mod names { pub static APP: &str = \"web\"; }\n\
                 #[derive(Serialize, Default)] struct Pair { left: u8, right: Option<bool> }";
    let cases: [(&str, &str, Value); 4] = [
        ("u32", "if BASE > 1 { BASE * 5 } else { 0 }", json!(300)),
        ("String", "format!(\"{}:{BASE}\", names::APP)", json!("web:60")),
        (
            "Vec<String>",
            "[\"a\", \"b\"].iter().map(|s| s.to_uppercase()).collect()",
            json!(["A", "B"]),
        ),
        ("Pair", "Pair { left: 2, ..Default::default() }", json!({ "left": 2, "right": null })),
    ];
    for (ty, body, expected) in cases {
        assert_eq!(default_of(ty, body, items).quiet().fields()["a"]["default"], expected);
    }
}

#[test]
fn default_that_cannot_be_known_is_left_out_with_a_warning() {
    for body in ["std::env::var(\"A\").unwrap()", "make()", "for _ in 0..u64::MAX {} String::new()"]
    {
        let fields = default_of("String", body, "")
            .says(0, &["warning[unknown-default]", "+kubebuilder:default"])
            .fields();
        assert_eq!(fields["a"], json!({ "type": "string" }));
    }
}

#[test]
fn schemars_0_8_literals_are_evaluated() {
    let body = "Schema::Object(SchemaObject {
        instance_type: Some(InstanceType::String.into()),
        string: Some(Box::new(StringValidation { max_length: Some(9), ..Default::default() })),
        ..Default::default() })";
    let run = schema_with_imports("use schemars::{r#gen::SchemaGenerator, schema::*};", body, "");
    assert_eq!(run.fields()["a"], json!({ "type": "string", "maxLength": 9 }));
}

#[test]
fn schema_code_may_edit_another_schema() {
    let body = "let mut schema = g.subschema_for::<Vec<bool>>(); schema.insert(\"maxItems\".into(), 2.into()); schema";
    assert_eq!(
        schema_by(body, "").fields()["a"],
        json!({ "type": "array", "items": { "type": "boolean" }, "maxItems": 2 })
    );
}

#[test]
fn methods_are_looked_up_in_rusts_order() {
    let items = "trait Edit { fn short(self) -> Self; fn remove(self, _: &str) -> Self; }
    impl Edit for Schema {
        fn short(mut self) -> Self { self.insert(\"maxLength\".into(), 2.into()); self }
        fn remove(self, _: &str) -> Self { self } }";
    // The trait's `remove` takes the schema by value, and so comes before the inherent one.
    let fields = schema_by("g.subschema_for::<String>().short().remove(\"type\")", items).fields();
    assert_eq!(fields["a"], json!({ "type": "string", "maxLength": 2 }));
}

#[test]
fn schema_that_cannot_be_known_is_an_error() {
    schema_by("other::compute(g)", "").reports(1, expect![[r#"
        error[unknown-schema]: cannot compute this schema without running code
         --> api.rs:8:46
          |
        8 | fn make(g: &mut SchemaGenerator) -> Schema { other::compute(g) }
          |                                              ^^^^^^^^^^^^^^
          |
          = note: no `Cargo.toml` says which release of `other` is meant
          = note: at `spec.a`
          = help: state its schema: with a marker on the field (`+kubebuilder:validation:Type=string`), in the `types` table of the settings, or from an xtask with `Generator::schema` or `Generator::schema_for`

    "#]]);
}

#[test]
fn conversions_and_remote_types_give_their_schema() {
    let items = "#[derive(Serialize, Deserialize, JsonSchema)] #[serde(try_from = \"String\", into = \"String\")] struct Cidr(u32, u8);\n\
                 #[derive(Serialize, Deserialize)] #[serde(remote = \"other::Flag\")] struct FlagDef(bool);";
    let fields =
        generate(&(marked("a: Cidr, #[serde(with = \"FlagDef\")] b: other::Flag,") + items))
            .quiet()
            .fields();
    assert_eq!(fields, json!({ "a": { "type": "string" }, "b": { "type": "boolean" } }));
}

#[test]
fn evaluation_stops_where_rust_would_panic_or_crdgen_cannot_know() {
    let cases = [
        ("u8", "let base = 200; base + base", "overflows its type"),
        ("u8", "[1u8][1]", "out of bounds"),
        ("u8", "None.unwrap()", "it panics"),
        ("u8", "unsafe { 1 }", "not supported"),
        ("u128", "u128::MAX", "overflows its type"),
        (
            "Vec<u8>",
            "std::collections::HashSet::from([1, 2]).into_iter().collect()",
            "differs from run to run",
        ),
        ("Vec<u8>", "(0..3).take(2).rev().collect()", "cannot be run backwards"),
        (
            "String",
            "<u8 as schemars::JsonSchema>::schema_name().into()",
            "name of a derived schema",
        ),
        ("String", "\"a\".repeat(usize::MAX)", "steps"),
        (
            "String",
            "let mut text = String::from(\"a\"); loop { text = text.clone() + &text; }",
            "steps",
        ),
        // The call may be what makes the number a `u8`, so it is not taken for an `i32`.
        ("String", "let n = 200; if false { other::take(n); } format!(\"{}\", n << 1)", "`other`"),
    ];
    for (ty, body, cause) in cases {
        default_of(ty, body, "").says(0, &["warning[unknown-default]", "api.rs:7:", cause]);
    }
}

#[test]
fn field_that_cannot_be_known_spares_the_others() {
    let items = "#[derive(Serialize, JsonSchema)] #[serde(default)] struct Inner { host: String, port: u16 }\n\
                 impl Default for Inner { fn default() -> Self { Self { host: other::host(), port: 80 } } }";
    let fields =
        generate(&(kube("Thing", "a: Inner,") + items)).reports(0, expect![[r#"
            warning[unknown-default]: cannot compute the default of `host`, so the CRD has none
             --> api.rs:7:62
              |
            7 | impl Default for Inner { fn default() -> Self { Self { host: other::host(), port: 80 } } }
              |                                                              ^^^^^^^^^^^
              |
             ::: api.rs:6:67
              |
            6 | #[derive(Serialize, JsonSchema)] #[serde(default)] struct Inner { host: String, port: u16 }
              |                                                                   ---- the field
              |
              = note: no `Cargo.toml` says which release of `other` is meant
              = note: at `spec.a.host`
              = help: state it with `+kubebuilder:default=VALUE`

        "#]]).fields();
    assert_eq!(fields["a"]["properties"]["port"]["default"], 80);
}

#[test]
fn generic_code_calls_the_methods_of_its_bounds() {
    let items = "trait Named { fn name(&self) -> u8; } struct Web; impl Web { fn name(&self) -> u8 { 1 } }\n\
                 impl Named for Web { fn name(&self) -> u8 { 2 } } impl Named for &Web { fn name(&self) -> u8 { 3 } }\n\
                 fn name_of(value: impl Named) -> u8 { value.name() }";
    let run = default_of("Vec<u8>", "vec![Web.name(), name_of(Web), name_of(&Web)]", items);
    assert_eq!(run.quiet().fields()["a"]["default"], json!([1, 2, 3]));
}
