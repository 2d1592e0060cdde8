use serde_json::{Value, json};

use crate::support::*;

#[test]
fn every_rule_of_the_separator_holds() {
    let read = |path| std::fs::read_to_string(repository(path)).unwrap();
    let expected: Value =
        serde_json::from_str(&read("golden/descriptions/properties.json")).unwrap();
    assert_eq!(generate(&read("golden/descriptions/src/lib.rs")).fields(), expected);
}

const UNFENCED: &str = "/// For example:\n/// kind: A\n/// ---\n/// kind: B\na: String,";

#[test]
fn cut_inside_yaml_draws_a_warning() {
    let fields = generate(&marked(UNFENCED))
        .reports(
            0,
            expect![[r#"
            warning[cut-description]: the description ends here, inside what looks like YAML
             --> api.rs:8:5
              |
            8 | /// ---
              |     ^^^
              |
              = note: at `spec.a`
              = help: put the example in a code fence, write `\---`, or set `keep-separators = true`

        "#]],
        )
        .fields();
    assert_eq!(fields["a"]["description"], "For example:\nkind: A");
}

#[test]
fn a_setting_keeps_separators() {
    let fields = Project::with_settings("keep-separators = true", &marked(UNFENCED))
        .run("generate")
        .quiet()
        .fields();
    assert_eq!(fields["a"]["description"], "For example:\nkind: A\n---\nkind: B");
}

#[test]
fn long_descriptions_end_at_a_sentence() {
    let project = Project::with_settings(
        "max-desc-len = 12",
        &marked("/// Größe. And much more.\na: String,"),
    );
    assert_eq!(project.run("generate").fields()["a"]["description"], "Größe.");
    assert_eq!(project.run("generate --max-desc-len 0").fields()["a"], json!({ "type": "string" }));
}

#[test]
fn separator_holds_in_another_crate() {
    let project = Project::new(&[
        ("Cargo.toml", &manifest("api", "[dependencies]\nother = { path = \"other\" }")),
        ("src/lib.rs", &kube("Thing", "a: other::Port,")),
        ("other/Cargo.toml", &manifest("other", "")),
        ("other/src/lib.rs", "/// A port.\n/// ---\n/// A note.\npub struct Port(u16);"),
    ]);
    assert_eq!(project.run("generate").fields()["a"]["description"], "A port.");
}

#[test]
fn markers_are_seen_past_the_stars_of_a_block_comment() {
    let source = kube(
        "Thing",
        "/**\n * Text.\n * +kubebuilder:validation:MaxLength=3\n * ---\n * A note.\n */\na: String,",
    );
    assert_eq!(
        generate(&source).fields()["a"],
        json!({ "type": "string", "description": "* Text.", "maxLength": 3 })
    );
}

#[test]
fn enum_docs_lists_the_comments_of_variants() {
    let fields = "/// What it burns.\nfuel: Option<Fuel>,\nspare: Vec<Fuel>,\n/// Its door.\ndoor: Door,\n/// Its size.\nsize: Size,";
    let types = "enum Fuel {\n/// Quick\n/// to heat.\n/// ---\n/// Private.\nGas, Wood }\nenum Size { Small }\n\
        #[serde(tag = \"type\")]\nenum Door {\n/// It swings.\nHinged { left: bool }, Open }";
    for root in [marked, |fields: &str| kube("Thing", fields)] {
        let fields = Project::with_settings("enum-docs = true", &(root(fields) + types))
            .run("generate")
            .fields();
        let list = "Possible enum values:\n - `\"Gas\"` Quick to heat.\n - `\"Wood\"`";
        assert_eq!(fields["fuel"]["description"], format!("What it burns.\n\n{list}"));
        assert_eq!(fields["spare"]["description"], list);
        assert_eq!(fields["size"]["description"], "Its size.");
        let tag = fields["door"]["properties"]["type"]["description"].as_str().unwrap();
        assert!(tag.ends_with(" - `\"Hinged\"` It swings.\n - `\"Open\"`"), "{tag}");
    }
}
