//! Odd files and failing systems.

use std::os::unix::fs::symlink;
use std::process::{Command, Stdio};

use crate::support::*;

const CRDGEN: &str = env!("CARGO_BIN_EXE_crdgen");

fn shell(project: &Project, script: &str) -> Run {
    run(Command::new("sh").args(["-c", script, CRDGEN]).current_dir(project.path("")))
}

/// A small kind, and after it one of 400 kB whose text is this word.
fn two_kinds(word: &str) -> String {
    kube("Apple", &format!("{word}: bool,"))
        + &kube("Thing", &format!("/// {}\na: bool,", format!("{word} ").repeat(100_000)))
}

#[test]
fn saved_otherwise_a_file_gives_the_same() {
    let source =
        marked("    /// Größe 大.\n    /// +kubebuilder:validation:Minimum=1\n    größe: i32,");
    let clean = generate(&source).quiet().out;
    assert!(clean.contains("größe:") && clean.contains("Größe 大."));
    for variant in [
        source.replace('\n', "\r\n"),
        format!("\u{feff}{source}"),
        source.replace("    ", "\t"),
        source.trim_end().to_owned(),
    ] {
        assert_eq!(generate(&variant).quiet().out, clean, "{variant:?}");
    }
    for variant in [
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{clean}"),
        format!("---\n---\n{clean}---\n# nothing\n"),
    ] {
        let project = Project::new(&[("a.yaml", &clean), ("b.yaml", &variant)]);
        project.run("lint b.yaml").quiet();
        assert_eq!(project.pipe(&variant, "diff a.yaml -").quiet().out, "No changes.\n");
    }
}

#[test]
fn yaml_that_was_pasted_has_its_fault_named() {
    for (text, cause) in
        [("```yaml\na: 1\n```", "fence"), ("a:\n\tb: 1", "tabs"), ("a:\u{a0}1\nb: 2", "no-break")]
    {
        Project::new(&[]).pipe(text, "lint -").says(1, &["<stdin>:", cause]);
    }
}

#[test]
fn spaces_and_links_in_paths_are_followed_and_loops_are_named() {
    let project = Project::new(&[("my api/v 1.rs", &kube("Thing", "")), ("real/keep", "")]);
    symlink("real", project.path("my crds")).unwrap();
    symlink("..", project.path("my api/up")).unwrap();
    symlink("loop.rs", project.path("loop.rs")).unwrap();
    run(project.command("generate").args(["my api", "-o", "my crds"])).quiet();
    assert_eq!(project.list("real"), ["example.com_things.yaml", "keep"]);
    project.run("generate loop.rs").says(2, &["`loop.rs`", "symbolic links"]);
    run(project.command("generate -o loop.rs").arg("my api"))
        .says(2, &["loop.rs", "symbolic links"]);
}

#[test]
fn write_that_runs_out_of_room_or_is_killed_changes_no_file() {
    let project = Project::new(&[("api.rs", &two_kinds("old"))]);
    project.run("generate api.rs -o crds").ok();
    let texts =
        || ["apples", "things"].map(|kind| project.read(&format!("crds/example.com_{kind}.yaml")));
    let before = texts();
    project.write("api.rs", &two_kinds("new"));
    // A limit on file size fails a write as a full disk does. Unless its signal is ignored, it kills in mid-write.
    shell(&project, "trap '' XFSZ; ulimit -f 100; \"$0\" generate api.rs -o crds")
        .says(2, &["cannot write `crds/example.com_things.yaml`"]);
    assert!(texts() == before && project.list("crds").len() == 2);
    assert!(
        shell(&project, "ulimit -c 0; ulimit -f 100; \"$0\" generate api.rs -o crds; exit $?").code
            > 128
    );
    assert!(texts() == before);
    project.run("generate api.rs -o crds").ok();
    project.run("generate api.rs -o crds --check").ok();
}

#[test]
fn runs_at_once_leave_each_file_whole() {
    let project = Project::new(&[("old.rs", &two_kinds("old")), ("new.rs", &two_kinds("new"))]);
    let whole = ["old", "new"].map(|name| project.run(&format!("generate {name}.rs")).ok().out);
    let start = |name| {
        project
            .command(&format!("generate {name}.rs -o all.yaml"))
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    for mut child in ["old", "new", "old", "new"].map(start) {
        assert!(child.wait().unwrap().success());
        assert!(whole.contains(&project.read("all.yaml")));
    }
}

#[test]
fn closed_pipe_is_no_panic() {
    let project = Project::new(&[("api.rs", &two_kinds("old")), ("p.yaml", "plaintext: []")]);
    project.run("generate api.rs -o all.yaml").ok();
    for command in [
        "generate api.rs",
        "docs api.rs",
        "override -f p.yaml all.yaml",
        "completions zsh",
        "markers",
    ] {
        let run = shell(
            &project,
            &format!("{{ \"$0\" {command} --allow large-crd; echo $? >&2; }} | true"),
        );
        assert_eq!(run.err, "0\n", "{command}");
    }
}

#[test]
fn names_cannot_steer_a_write_out_of_the_folder() {
    for (name, template) in [
        ("../../up", "{group}_{plural}"),
        ("/tmp/up", "{plural}"),
        ("..", "{group}/{plural}"),
        (".", "{group}{plural}/x"),
    ] {
        let source =
            kube("Thing", "").replace("\"example.com\"", &format!("{name:?}, plural = {name:?}"));
        let project = Project::new(&[(
            "api.rs",
            &(source + "// +kubebuilder:rbac:urls=/a,verbs=get,roleName=\"..\\\\up\""),
        )]);
        project.run("generate api.rs -o a/out").says(1, &["error[invalid-name]"]);
        project.run(&format!("generate api.rs -o a/out --rbac a/out --docs a/out --allow invalid-name --allow invalid-crd --file-name {template}")).ok();
        assert_eq!((project.list("a"), project.list("").len()), (vec!["out".to_owned()], 2));
    }
}
