//! Input that would take all time or memory. Each run has 1 GiB.

use std::process::Command;

use serde_json::json;

use crate::support::*;

fn capped(name: &str, text: &str, command: &str) -> Run {
    let project = Project::new(&[
        (name, text),
        ("policy.yaml", "plaintext: [{path: /z, operator: add, value: 1}]"),
    ]);
    let script = format!("ulimit -v 1048576; exec \"$0\" {command} {name}");
    run(Command::new("sh")
        .args(["-c", &script, env!("CARGO_BIN_EXE_crdgen")])
        .current_dir(project.path("")))
}

fn generate(field: &str, rest: &str) -> Run {
    capped("api.rs", &(kube("Thing", field) + rest), "generate")
}

/// Forty items, in which `N` is each one's number and `M` the number before.
fn levels(item: &str) -> String {
    (1..=40)
        .map(|n| item.replace('N', &n.to_string()).replace('M', &(n - 1).to_string()) + "\n")
        .collect()
}

#[test]
fn types_that_double_are_refused() {
    let long_comment = format!("/// {}\nstruct T0;", "x".repeat(500_000));
    for (first, item) in [
        ("struct T0 { a: u8 }", "struct TN { a: TM, b: TM }"),
        (long_comment.as_str(), "struct TN { a: TM, b: TM }"),
        ("struct T0 { a: u8 }", "enum TN { A(TM), B(TM) }"),
        ("struct T0 { a: u8 }", "struct TN { #[serde(flatten)] a: TM, #[serde(flatten)] b: TM }"),
        ("type T0 = u8;", "type TN = (TM, TM);"),
        ("type T0 = u8; type D<T> = (T, T);", "type TN = D<TM>;"),
        ("type T0 = u8; struct D<T> { a: T, b: T }", "type TN = D<TM>;"),
    ] {
        generate("a: T40,", &(first.to_owned() + &levels(item)))
            .says(1, &["error[too-large]", "api.rs:"]);
    }
    generate(&format!("a: {}u8{},", "D<".repeat(40), ">".repeat(40)), "type D<T> = (T, T);")
        .reports(1, expect![[r#"
            error[too-large]: spelt out, this type has more than 2000 names
             --> api.rs:4:1
              |
            4 | a: D<D<D<D<D<D<D<D<D<D<D<D<D<D<D<D<D<D<D<D<D<D<D<D<D<D<D<D<D<D<D<D<D<D<D<D<D<D<D<D<u8>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>>,
              | ^
              |
              = note: at `spec.a`
              = help: do not let aliases or generic arguments multiply

        "#]]);
    generate("a: D<u8>,", "struct D<T> { a: Box<D<(T, T)>> }").reports(1, expect![[r#"
        error[recursive-type]: `D` contains itself, and a CRD's schema cannot
         --> api.rs:6:15
          |
        6 | struct D<T> { a: Box<D<(T, T)>> }
          |               ^
          |
          = note: the cycle is D -> D
          = note: at `spec.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a`
          = help: mark a field of the cycle `+kubebuilder:validation:Schemaless` and `+kubebuilder:pruning:PreserveUnknownFields`

    "#]]);
    let keyed = "std::collections::BTreeMap<E, ".repeat(10) + "u8" + &">".repeat(10);
    generate(&format!("a: {keyed},"), &format!("enum E {{ {} }}", levels("VN,")))
        .reports(1, expect![[r#"
            error[too-large]: with a value's schema for each key, this map is too large
             --> api.rs:4:1
              |
            4 | a: std::collections::BTreeMap<E, std::collections::BTreeMap<E, std::collections::BTreeMap<E, std::collections::BTreeMap<E, std::collections::BTreeMap<E, ...
              | ^
              |
              = note: at `spec.a`
              = help: use strings as its keys

        "#]]);
}

#[test]
fn macros_and_includes_that_multiply_are_refused() {
    for rest in [
        "macro_rules! m { () => { m!(); m!(); } } m!();",
        "include!(\"api.rs\"); include!(\"api.rs\");",
    ] {
        generate("", rest).says(1, &["error[too-large]"]);
    }
}

#[test]
fn globs_with_many_ways_between_them_are_searched_once() {
    let both = "{ pub use crate::aM::*; pub use crate::bM::*; }";
    generate(
        "a: a40::X,",
        &format!("mod a0 {{}} mod b0 {{}} {}", levels(&format!("mod aN {both} mod bN {both}"))),
    )
    .reports(1, expect![[r#"
        error[unresolved-type]: cannot find the type `a40::X`
         --> api.rs:4:4
          |
        4 | a: a40::X,
          |    ^^^^^^
          |
          = note: at `spec.a`
          = help: define or import it, or state its schema: with a marker on the field (`+kubebuilder:validation:Type=string`), in the `types` table of the settings, or from an xtask with `Generator::schema` or `Generator::schema_for`

    "#]]);
}

#[test]
fn depth_never_overflows_the_stack() {
    generate(&format!("a: {}u8{},", "Vec<".repeat(900), ">".repeat(900)), "").ok();
    for body in [
        "(".repeat(5000) + &")".repeat(5000),
        vec!["1"; 100_000].join("+"),
        "g".to_owned() + &"()".repeat(100_000),
    ] {
        generate("#[serde(default = \"f\")] a: u8,", &format!("fn f() -> u8 {{ {body} }}"))
            .says(0, &["more than 1000 deep"]);
    }
    generate("", &format!("fn f() {{ {} }}", vec!["1"; 14_000].join("+"))).quiet();
    generate("", &("mod a {".repeat(300) + &"}".repeat(300))).reports(1, expect![[r#"
        error[too-large]: modules nest more than 200 deep here, or are too many
         --> api.rs:6:1405
          |
        6 | ...mod a {mod a {mod a {mod a {mod a {mod a {mod a {mod a {mod a {mod a {mod a {mod a {mod a {mod a {mod a {mod a {mod a {mod a {mod a {mod a {mod a {mod...
          |                                                                              ^
          |
          = help: flatten them

    "#]]);
    for command in ["lint", "override -f policy.yaml"] {
        capped("deep.yaml", &"[".repeat(100_000), command).says(1, &["deep.yaml:1:"]);
    }
}

#[test]
fn large_files_are_refused_and_large_tables_are_passed_over() {
    capped("api.rs", &"/".repeat(17 << 20), "generate").reports(
        1,
        expect![[r#"
        error[too-large]: `api.rs` is larger than 16 MiB
         |
         = help: split it

    "#]],
    );
    generate("", &format!("const TABLE: &[u8] = &[{}];", "1,".repeat(600_000))).quiet();
    generate("", &format!("impl ThingSpec {{ {} }}", "fn f() -> &'static u8 { &1 }".repeat(1500)))
        .quiet();
}

#[test]
fn a_rule_whose_types_double_is_left_unchecked_and_one_whose_values_do_is_run() {
    let lint = |step: &str, test: &str| {
        let rule = json!(format!("self{}.size() {test}", step.repeat(40)));
        let field = format!(
            "/// +kubebuilder:validation:XValidation:rule={rule}\n\
             /// +kubebuilder:default={{1}}\n\
             /// +kubebuilder:validation:MaxItems=1\na: Vec<i32>,"
        );
        capped("api.rs", &marked(&field), "lint")
    };
    lint(".map(x, {x: x})", "> 0").reports(0, expect![[r#"
        note[unchecked]: this rule is too large to check
         --> api.rs:6:47
          |
        6 | /// +kubebuilder:validation:XValidation:rule="self.map(x, {x: x}).map(x, {x: x}).map(x, {x: x}).map(x, {x: x}).map(x, {x: x}).map(x, {x: x}).map(x, {x: x...
          |                                               ^
          |
          = note: at `spec.a`
          = help: split it into several

    "#]]);
    lint(".map(x, [x, x])", "> 0").quiet();
    lint(".map(x, [x, x])", "> 1").reports(1, expect![[r#"
        error[invalid-default]: the default fails a rule: `self.map(x, [x, x]).map(x, [x, x]).map(x, [x, x]).map(x, [x, x]).map(x, [x, x]).map(x, [x, x]).map(x, [x, x]).map(x, [x, x]).map(x, [x, x]).map(x, [x, x]).map(x, [x, x]).map(x, [x, x]).map(x, [x, x]).`
         --> api.rs:7:5
          |
        7 | /// +kubebuilder:default={1}
          |     ^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = note: at `spec.a`
          = note: in the CRD, `spec.versions[0].schema.openAPIV3Schema.properties[spec].properties[a].default`
          = help: change the default, or the rule; test for an optional field with `has()`

    "#]]);
}

#[test]
fn example_of_lists_that_multiply_is_an_outline() {
    let source = marked("a: T40,")
        + "type T0 = bool;\n"
        + &levels("type TN = Vec<TM>;")
            .replace("type", "/// +kubebuilder:validation:MinItems=9\ntype");
    assert!(capped("api.rs", &source, "docs").ok().out.contains("An outline"));
}
