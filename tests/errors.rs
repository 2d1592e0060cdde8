use serde_json::{Value, json};

use crate::support::*;

#[test]
fn all_faults_come_in_one_run() {
    let fields =
        "a: Strnig,\n#[serde(rename = \"a\")]\nb: u8,\nc: Missing,\n/// +listType=bag\nd: Vec<u8>,";
    generate(&marked(fields)).says(
        1,
        &["cannot find the type `Missing`", "error[duplicate-field]", "error[bad-marker]"],
    );
    generate(&marked("a: Strnig,")).says(1, &["api.rs:6:4", "did you mean `String`?"]);
}

#[test]
fn rust_that_does_not_parse_is_pointed_at() {
    generate(&marked("a: String\nb: u8,")).says(1, &["error[parse]", "api.rs:7:1"]);
    generate(&(marked("") + "fn open() {")).says(1, &["error[parse]", "never closed"]);
}

#[test]
fn recursive_type_shows_its_cycle() {
    generate(include_str!("faulty/recursive.rs"))
        .says(1, &["error[recursive-type]", "api.rs:19:9"]);
    let source = marked("a: A,") + "struct A { b: Option<B> }\nstruct B { a: Box<A> }";
    generate(&source).says(1, &["A -> B -> A", "Schemaless"]);
    generate(&(marked("a: A<u8>,") + "struct A<T> { next: Box<A<Vec<T>>> }"))
        .says(1, &["error[recursive-type]"]);
}

#[test]
fn missing_module_is_an_error() {
    generate(&(marked("") + "mod gone;")).says(1, &["error[missing-module]", "gone.rs"]);
}

#[test]
fn source_without_kinds_is_an_error() {
    generate("pub struct Plain;").says(1, &["error[no-kinds]", "derive `CustomResource`"]);
}

#[test]
fn deep_nesting_is_an_error_and_no_crash() {
    let ty = format!("{}u8{}", "Vec<".repeat(20_000), ">".repeat(20_000));
    generate(&marked(&format!("a: {ty},"))).says(1, &["more than 1000 deep"]);
}

#[test]
fn doubling_types_end_in_an_error() {
    let levels: String =
        (0..40).map(|n| format!("struct T{n} {{ a: T{0}, b: T{0} }}\n", n + 1)).collect();
    generate(&(marked("a: T0,") + &levels + "struct T40(u8);")).says(1, &["error[too-large]"]);
}

#[test]
fn custom_serialization_needs_a_stated_schema() {
    let field = "#[serde(with = \"humantime\")]\na: std::time::Duration,";
    generate(&marked(field))
        .says(1, &["error[custom-serialization]", "`types` table", "Generator::schema_for"]);
    generate(&kube("Thing", field)).says(0, &["warning[custom-serialization]"]);
    let stated = generate(&marked(&format!("/// +kubebuilder:validation:Type=string\n{field}")));
    assert_eq!(stated.quiet().fields()["a"], json!({ "type": "string" }));
}

#[test]
fn widened_shapes_say_so() {
    for field in [
        "a: (u8, String),",
        "a: std::collections::HashMap<u8, u8>,",
        "a: u8, #[serde(flatten)] b: std::collections::HashMap<String, u8>,",
    ] {
        generate(&kube("Thing", field)).says(0, &["warning[widened]"]);
    }
}

#[test]
fn wrong_usage_exits_with_2() {
    let project = Project::new(&[("api.rs", &marked("")), ("notes.txt", "")]);
    project.run("generate nowhere").says(2, &["error[io]", "nowhere"]);
    project.run("generate notes.txt").says(2, &["not Rust source"]);
    project.run("generate api.rs --check").says(2, &["no output to check"]);
    project
        .run("generate api.rs --allow unknown-markr")
        .says(2, &["did you mean `unknown-marker`?"]);
    project.run("generate api.rs --allow unresolved-type").says(2, &["cannot be allowed"]);
    project.run("generate api.rs -o all.json --format yaml").says(2, &["ends in `.json`"]);
}

#[test]
fn unknown_setting_is_an_error_at_its_line() {
    Project::with_settings("max-desc-length = 3", &marked(""))
        .run("generate")
        .says(1, &["Cargo.toml:6:1", "did you mean `max-desc-len`?"]);
    Project::with_settings("file-name = \"../{kind}\"", &marked(""))
        .run("generate")
        .says(1, &["Cargo.toml:6:", "inside the output folder"]);
}

#[test]
fn messages_can_be_json() {
    let run = Project::new(&[("api.rs", &marked("a: Missing,"))])
        .run("generate api.rs --message-format json");
    let message: Value = serde_json::from_str(&run.says(1, &[]).err).unwrap();
    assert_eq!(
        [&message["code"], &message["field"], &message["location"]["line"]],
        [&json!("unresolved-type"), &json!("spec.a"), &json!(6)]
    );
}
