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
    generate(&marked("a: Strnig,")).reports(
        1,
        expect![[r#"
        error[unresolved-type]: cannot find the type `Strnig`
         --> api.rs:6:4
          |
        6 | a: Strnig,
          |    ^^^^^^
          |
          = note: at `spec.a`
          = help: did you mean `String`?

    "#]],
    );
}

#[test]
fn rust_that_does_not_parse_is_pointed_at() {
    generate(&marked("a: String\nb: u8,")).reports(
        1,
        expect![[r#"
        error[parse]: cannot parse this as Rust: expected `,`
         --> api.rs:7:1
          |
        7 | b: u8,
          | ^
          |
          = note: at `spec`
          = help: fix the syntax; `cargo check` may say more

    "#]],
    );
    generate(&(marked("") + "fn open() {")).reports(
        1,
        expect![[r#"
        error[parse]: cannot parse this as Rust: this `{` is never closed
         --> api.rs:8:11
          |
        8 | fn open() {
          |           ^
          |
          = help: fix the syntax; `cargo check` may say more

    "#]],
    );
}

#[test]
fn recursive_type_shows_its_cycle() {
    generate(include_str!("../check/faulty/recursive.rs"))
        .reports(1, expect![[r#"
            error[recursive-type]: `Node` contains itself, and a CRD's schema cannot
              --> api.rs:19:9
               |
            19 |     pub children: Vec<Node>,
               |         ^^^^^^^^
               |
               = note: the cycle is Node -> Node
               = note: at `spec.value.children[*]`
               = help: mark a field of the cycle `+kubebuilder:validation:Schemaless` and `+kubebuilder:pruning:PreserveUnknownFields`

        "#]]);
    let source = marked("a: A,") + "struct A { b: Option<B> }\nstruct B { a: Box<A> }";
    generate(&source).reports(1, expect![[r#"
        error[recursive-type]: `A` contains itself, and a CRD's schema cannot
         --> api.rs:9:12
          |
        9 | struct B { a: Box<A> }
          |            ^
          |
          = note: the cycle is A -> B -> A
          = note: at `spec.a.b.a`
          = help: mark a field of the cycle `+kubebuilder:validation:Schemaless` and `+kubebuilder:pruning:PreserveUnknownFields`

    "#]]);
    generate(&(marked("a: A<u8>,") + "struct A<T> { next: Box<A<Vec<T>>> }"))
        .reports(1, expect![[r#"
            error[recursive-type]: `A` contains itself, and a CRD's schema cannot
             --> api.rs:8:15
              |
            8 | struct A<T> { next: Box<A<Vec<T>>> }
              |               ^^^^
              |
              = note: the cycle is A -> A
              = note: at `spec.a.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next.next`
              = help: mark a field of the cycle `+kubebuilder:validation:Schemaless` and `+kubebuilder:pruning:PreserveUnknownFields`

        "#]]);
}

#[test]
fn missing_module_is_an_error() {
    generate(&(marked("") + "mod gone;")).reports(
        1,
        expect![[r#"
        error[missing-module]: module `gone` has no file `gone.rs`
         --> api.rs:8:5
          |
        8 | mod gone;
          |     ^^^^
          |
          = help: create the file, or remove the `mod` line

    "#]],
    );
}

#[test]
fn source_without_kinds_is_an_error() {
    generate("pub struct Plain;").reports(1, expect![[r#"
        error[no-kinds]: no kinds were found
         |
         = help: derive `CustomResource` on a spec, or mark a struct `+kubebuilder:object:root=true`; for one behind a cargo feature, give `--features`

    "#]]);
}

#[test]
fn deep_nesting_is_an_error_and_no_crash() {
    let ty = format!("{}u8{}", "Vec<".repeat(20_000), ">".repeat(20_000));
    generate(&marked(&format!("a: {ty},"))).reports(1, expect![[r#"
        error[parse]: this nests, or chains its operators, more than 1000 deep
         --> api.rs:6:4003
          |
        6 | ...ec<Vec<Vec<Vec<Vec<Vec<Vec<Vec<Vec<Vec<Vec<Vec<Vec<Vec<Vec<Vec<Vec<Vec<Vec<Vec<Vec<Vec<Vec<Vec<Vec<Vec<Vec<Vec<Vec<Vec<Vec<Vec<Vec<Vec<Vec<Vec<Vec<Vec...
          |                                                                              ^
          |
          = note: at `spec`
          = help: split it into smaller definitions

    "#]]);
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
        .reports(1, expect![[r#"
            error[custom-serialization]: `a` serializes in its own way, so its Rust type may not be its schema
             --> api.rs:6:16
              |
            6 | #[serde(with = "humantime")]
              |                ^^^^^^^^^^^
              |
              = note: at `spec.a`
              = help: state its schema: with a marker on the field (`+kubebuilder:validation:Type=string`), in the `types` table of the settings, or from an xtask with `Generator::schema` or `Generator::schema_for`

        "#]]);
    generate(&kube("Thing", field)).reports(0, expect![[r#"
        warning[custom-serialization]: `a` serializes in its own way, so its Rust type may not be its schema
         --> api.rs:4:16
          |
        4 | #[serde(with = "humantime")]
          |                ^^^^^^^^^^^
          |
          = note: at `spec.a`
          = help: state its schema: with a marker on the field (`+kubebuilder:validation:Type=string`), in the `types` table of the settings, or from an xtask with `Generator::schema` or `Generator::schema_for`

    "#]]);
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
    project.run("generate nowhere").reports(
        2,
        expect![[r#"
        error[io]: cannot read `nowhere`: No such file or directory (os error 2)
         |
         = help: give a workspace, a crate, a folder or a `.rs` file

    "#]],
    );
    project.run("generate notes.txt").reports(
        2,
        expect![[r#"
        error[usage]: `notes.txt` is not Rust source
         |
         = help: give a workspace, a crate, a folder or a `.rs` file

    "#]],
    );
    project.run("generate api.rs --check").reports(
        2,
        expect![[r#"
        error[usage]: there is no output to check
         |
         = help: name one with `-o`, `Generator::output` or the `output` setting

    "#]],
    );
    project.run("generate api.rs --allow unknown-markr").reports(
        2,
        expect![[r#"
            error[usage]: there is no code `unknown-markr`; did you mean `unknown-marker`?
             |
             = help: see docs/settings.md for the form of each setting

        "#]],
    );
    project.run("generate api.rs --allow unresolved-type").reports(
        2,
        expect![[r#"
        error[usage]: `unresolved-type` cannot be allowed, for the output would be wrong
         |
         = help: see docs/settings.md for the form of each setting

    "#]],
    );
    project.run("generate api.rs -o all.json --format yaml").reports(
        2,
        expect![[r#"
        error[usage]: yaml is asked for, but the output's name ends in `.json`
         |
         = help: make them agree, or leave out the format

    "#]],
    );
}

#[test]
fn unknown_setting_is_an_error_at_its_line() {
    Project::with_settings("max-desc-length = 3", &marked("")).run("generate").reports(
        1,
        expect![[r#"
            error[settings]: there is no setting `max-desc-length`
             --> Cargo.toml:6:1
              |
            6 | max-desc-length = 3
              | ^^^^^^^^^^^^^^^
              |
              = help: did you mean `max-desc-len`?

        "#]],
    );
    Project::with_settings("file-name = \"../{kind}\"", &marked("")).run("generate").reports(
        1,
        expect![[r#"
            error[settings]: `../{kind}` does not name a file inside the output folder
             --> Cargo.toml:6:13
              |
            6 | file-name = "../{kind}"
              |             ^^^^^^^^^^^
              |
              = help: see docs/settings.md for the form of each setting

        "#]],
    );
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

#[test]
fn a_half_typed_item_does_not_hide_the_kind_below_it() {
    let kind = |name: &str| {
        format!(
            "#[derive(kube::CustomResource)]\n\
             #[kube(group = \"example.com\", version = \"v1\", kind = \"{name}\")]\n\
             pub struct {name}Spec {{}}\n"
        )
    };
    for item in
        ["fn a() -> u8", "impl A for B", "trait T", "fn a<T() {}", "macro_rules! a (() => {})"]
    {
        let source = format!("{}{item}\n{}", kind("Ferry"), kind("Pier"));
        Project::with_settings("", &source).run("generate").says(1, &["error[parse]"]);
    }
}
