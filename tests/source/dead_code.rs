//! Markers grant nothing in code that rustc leaves out.

use crate::support::*;

/// `MARK name` stands for a marker that grants `get` on that resource.
fn roles(source: &str, build_script: bool) -> Run {
    let marker = "// +kubebuilder:rbac:groups=core,verbs=get,resources=";
    let project = Project::with_settings("", &source.replace("MARK ", marker));
    if build_script {
        project.write("build.rs", "fn main() {}");
    }
    project.run("rbac:roleName=manager paths=./... output:stdout")
}

#[track_caller]
fn granted(source: &str) -> Vec<String> {
    let role = yaml(&roles(source, false).quiet().out);
    serde_json::from_value(role["rules"][0]["resources"].clone()).unwrap()
}

#[test]
fn only_live_markers_count() {
    for dead in [
        "MARK nodes\n#[cfg(test)]\nfn f() {}",
        "#[inline]\nMARK nodes\n#[cfg(windows)]\npub async fn f<A, B>() where A: Copy, {\nMARK nodes\n}",
        "#[test]\nfn f() {\nMARK nodes\n}",
        "#[tokio::test(flavor = \"multi_thread\")]\nasync fn f() {\nMARK nodes\n}",
        "impl A { #[cfg(test)] fn f() {\nMARK nodes\n} }",
        "fn f() { #[cfg(test)] let a: Map<A, B> = if x { 1 } else {\nMARK nodes\n2 }; }",
        "fn f() { match a { #[cfg(test)] A { b } => {\nMARK nodes\n} _ => {} } }",
        "fn f() { match a { A => 1, #[cfg(test)] B | C if a > 1 => {\nMARK nodes\n} } }",
        "struct A {\n/MARK nodes\n#[cfg_attr(unix, cfg(any()))] pub a: u8, }",
        "cfg_select! { windows => {\nMARK nodes\n} unix => {} _ => {\nMARK nodes\n} }",
        "mod a { #![cfg(test)] fn f() {}\nMARK nodes\n}",
        "cfg_if::cfg_if! { if #[cfg(windows)] {\nMARK nodes\n} else if #[cfg(unix)] {} else {\nMARK nodes\n} }",
    ] {
        let source = format!("MARK pods\n\n{dead}\nMARK secrets\nfn live() {{}}\n");
        assert_eq!(granted(&source), ["pods", "secrets"], "{dead}");
    }
}

#[test]
fn markers_beside_dead_code_count() {
    for live in [
        "MARK pods\n\n#[cfg(test)]\nmod tests {}",
        "MARK pods\n#[cfg(test)]\nmod tests {}",
        "MARK pods\n#[cfg(windows)]\nfn f() {}\n#[cfg(unix)]\nfn f() {}",
        "fn f() {\nMARK pods\n#[cfg(debug_assertions)] log();\nget(); }",
        "fn f<A, #[cfg(test)] T: Into<u8>>(a: u8) {\nMARK pods\n}",
        "impl<#[cfg(test)] const N: usize> A {\nMARK pods\n}",
        "fn f() { g(|a, #[cfg(test)] b| {\nMARK pods\n}) }",
        "fn f() { if #[allow(x)] a {} else {\nMARK pods\n} }",
        "fn f() { #[cfg(test)] g();\nMARK pods\n}",
        "fn f() { match a { #[cfg(test)] A => 1,\nMARK pods\nB => 2 } }",
        "cfg_if::cfg_if! { if #[cfg(unix)] {\nMARK pods\n} else if #[cfg(other)] {} }",
        "macro_rules! m { ($c:meta) => { #[cfg($c)] fn f() {\nMARK pods\n} } }",
    ] {
        assert_eq!(granted(live), ["pods"], "{live}");
    }
}

#[test]
fn a_marker_behind_a_cfg_of_the_build_script_is_named() {
    let source =
        "#[cfg(has_gpu)]\nfn f() {\nMARK nodes\n}\n#[cfg(has_fan)]\nfn g() {}\nMARK pods\n";
    roles(source, true).reports(1, expect![[r#"
        error[unknown-cfg]: `cfg(has_gpu)` is taken to be off
         --> src/lib.rs:1:7
          |
        1 | #[cfg(has_gpu)]
          |       ^^^^^^^
          |
          = note: so a marker may be left out
          = help: if your builds set it, list it under `cfg` in the settings; if not, allow `unknown-cfg`

    "#]]);
}
