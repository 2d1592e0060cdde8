//! What the reader must not guess at. `golden/compiled` has more, with rustc's values.

use serde_json::json;

use crate::support::*;

fn default_of(ty: &str, body: &str, more: &str) -> Run {
    generate(
        &(kube("Thing", &format!("#[serde(default = \"a\")] a: {ty}"))
            + &format!("fn a() -> {ty} {{ {body} }}\n{more}")),
    )
}

#[test]
fn the_interpreter_stops_at_what_is_not_proven() {
    for (body, more, cause) in [
        ("const { 1 }", "", "a `const` block is not supported"),
        (
            "match Some((1, 9)) { Some((n, _) | (_, n)) if n > 5 => n, _ => 0 }",
            "",
            "nested alternatives",
        ),
        ("((200 << 1) >> 1).into()", "", "the type of this number"),
        (
            "let n = f(); m!(); n",
            "fn f() -> u8 { 1 } use m; macro_rules! m { () => { fn f() -> u8 { 2 } } }",
            "declares items",
        ),
        (
            "A.count() as u8",
            "struct A; impl Iterator for A { type Item = u8; fn next(&mut self) -> Option<u8> { None } }",
            "an iterator of one's own",
        ),
        (
            "A.not()",
            "struct A; impl A { fn not(&self) -> u8 { 1 } } impl std::ops::Not for A { type Output = u8; fn not(self) -> u8 { 2 } }",
            "the traits in scope",
        ),
        (
            "serde_json::json!({\"z\": 1, \"a\": 2}).as_object().unwrap().keys().next().unwrap().len() as u8",
            "",
            "`preserve_order`",
        ),
    ] {
        default_of("u8", body, more).says(0, &["warning[unknown-default]", cause]);
    }
}

#[test]
fn a_transform_may_walk_a_schema_unless_the_order_shows() {
    let with = |code: &str| {
        let field = "#[schemars(transform = change)] a: Pair";
        generate(
            &(kube("Thing", field)
                + &format!(
            "#[derive(serde::Deserialize, schemars::JsonSchema)] struct Pair {{ z: bool, b: bool }}
             fn change(schema: &mut schemars::Schema) {{
                 let names = schema.get(\"properties\").unwrap().as_object().unwrap().keys();
                 let text: String = {code};
                 schema.insert(\"description\".into(), text.into());
             }}"
        )),
        )
    };
    assert_eq!(with("names.count().to_string()").quiet().fields()["a"]["description"], "2");
    with("names.cloned().collect()").says(1, &["error[unknown-schema]", "`preserve_order`"]);
}

#[test]
fn an_unknown_option_of_a_known_attribute_is_an_error() {
    generate(&kube("Thing", "#[schemars(shorten = 3)] a: String")).reports(
        1,
        expect![[r#"
        error[unknown-macro]: crdgen does not know the option `shorten` of `schemars`
         --> api.rs:4:12
          |
        4 | #[schemars(shorten = 3)] a: String
          |            ^^^^^^^
          |
          = note: at `spec.a`
          = help: update crdgen; if the option leaves the schema as it is, allow `unknown-macro`

    "#]],
    );
    generate(&kube("Thing", "#[x_kube(list_type = \"set\")] a: Vec<u8>"))
        .says(1, &["the option `list_type`"]);
    let part = "#[serde_with::serde_as(schemars = false)] #[derive(schemars::JsonSchema)] struct Part { b: u8 }";
    generate(&(kube("Thing", "a: Part") + part)).says(1, &["the option `schemars` of `serde_as`"]);
}

#[test]
fn an_unknown_adapter_passes_neither_for_a_known_one_nor_for_none() {
    let with = |adapter: &str| {
        let part = format!(
            "#[serde_with::serde_as] #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
             struct Part {{ #[serde_as(as = \"serde_with::{adapter}\")] b: Vec<u8> }}"
        );
        generate(&(kube("Thing", "a: Part") + &part))
    };
    with("hex::Hex").says(1, &["error[custom-serialization]", "`b` serializes in its own way"]);
    with("DefaultOnNull<serde_with::Bytes>").says(1, &["error[custom-serialization]"]);
    let fields = with("base64::Base64<serde_with::base64::Crypt>").quiet().fields();
    assert_eq!(fields["a"]["properties"]["b"], json!({"type": "string"}));
}

#[test]
fn a_rule_on_a_flattened_field_is_not_dropped() {
    let field = "#[serde(flatten)] #[x_kube(validation = \"self.b > 0\")] a: Part";
    let part = "#[derive(serde::Deserialize, schemars::JsonSchema)] struct Part { b: u8 }";
    generate(&(kube("Thing", field) + part)).reports(
        1,
        expect![[r#"
        error[attribute]: a flattened field has no schema of its own for `x_kube`
         --> api.rs:4:21
          |
        4 | #[serde(flatten)] #[x_kube(validation = "self.b > 0")] a: Part
          |                     ^^^^^^
          |
          = note: at `spec`
          = help: move it to the flattened type, or to the field there that it is about

    "#]],
    );
}

#[test]
fn an_unknown_macro_on_a_module_may_change_its_types() {
    generate(&format!("#[other::renamed]\nmod inner {{ {} }}", kube("Thing", "a: u8")))
        .says(1, &["error[unknown-macro]", "`renamed`"]);
}

#[test]
fn the_first_statement_of_a_limit_counts() {
    let fields = generate(&kube(
        "Thing",
        "#[validate(length(min = 3, max = 20))] #[schemars(length(max = 63))] a: String,
         #[garde(length(chars, max = 40), length(bytes, max = 160))] b: String",
    ))
    .fields();
    assert_eq!(
        fields,
        json!({"a": {"type": "string", "maxLength": 63}, "b": {"type": "string", "maxLength": 40}})
    );
}
