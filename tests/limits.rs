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
        .says(1, &["error[too-large]"]);
    generate("a: D<u8>,", "struct D<T> { a: Box<D<(T, T)>> }").says(1, &["error[", "api.rs:"]);
    let keyed = "std::collections::BTreeMap<E, ".repeat(10) + "u8" + &">".repeat(10);
    generate(&format!("a: {keyed},"), &format!("enum E {{ {} }}", levels("VN,")))
        .says(1, &["error[too-large]"]);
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
    .says(1, &["error[unresolved-type]"]);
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
    generate("", &("mod a {".repeat(300) + &"}".repeat(300))).says(1, &["error[too-large]"]);
    for command in ["lint", "override -f policy.yaml"] {
        capped("deep.yaml", &"[".repeat(100_000), command).says(1, &["deep.yaml:1:"]);
    }
}

#[test]
fn large_files_are_refused_and_large_tables_are_passed_over() {
    capped("api.rs", &"/".repeat(17 << 20), "generate").says(1, &["larger than 16 MiB"]);
    generate("", &format!("const TABLE: &[u8] = &[{}];", "1,".repeat(600_000))).quiet();
    generate("", &format!("impl ThingSpec {{ {} }}", "fn f() -> &'static u8 { &1 }".repeat(1500)))
        .quiet();
}

#[test]
fn rules_whose_values_or_types_double_are_left_unchecked() {
    for step in [".map(x, [x, x])", ".map(x, {x: x})"] {
        let rule = format!("self{}.size() > 0", step.repeat(40));
        let field = format!(
            "/// +kubebuilder:validation:XValidation:rule={}\n/// +kubebuilder:default={{1}}\n/// +kubebuilder:validation:MaxItems=1\na: Vec<i32>,",
            json!(rule)
        );
        capped("api.rs", &marked(&field), "lint").ok();
    }
}

#[test]
fn example_of_lists_that_multiply_is_an_outline() {
    let source = marked("a: T40,")
        + "type T0 = bool;\n"
        + &levels("type TN = Vec<TM>;")
            .replace("type", "/// +kubebuilder:validation:MinItems=9\ntype");
    assert!(capped("api.rs", &source, "docs").ok().out.contains("The outline"));
}
