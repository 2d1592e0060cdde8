//! Odd files and failing systems.

use std::os::unix::fs::symlink;
use std::process::Stdio;

use crate::support::*;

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
    project.run("generate loop.rs").reports(
        2,
        expect![[r#"
        error[io]: cannot read `loop.rs`: Too many levels of symbolic links (os error 40)
         |
         = help: give a workspace, a crate, a folder or a `.rs` file

    "#]],
    );
    run(project.command("generate -o loop.rs").arg("my api"))
        .reports(2, expect![[r#"
            error[io]: cannot write `loop.rs/example.com_things.yaml`: Too many levels of symbolic links (os error 40)
             |
             = help: make its folder writable, or name another output

        "#]]);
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
    project
        .shell("trap '' XFSZ; ulimit -f 100; \"$0\" generate api.rs -o crds")
        .says(2, &["cannot write `crds/example.com_things.yaml`"]);
    assert!(texts() == before && project.list("crds").len() == 2);
    assert!(
        project.shell("ulimit -c 0; ulimit -f 100; \"$0\" generate api.rs -o crds; exit $?").code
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
        let run = project
            .shell(&format!("{{ \"$0\" {command} --allow large-crd; echo $? >&2; }} | true"));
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

#[test]
fn link_to_a_missing_file_stays_a_link() {
    let project = Project::new(&[("api.rs", &kube("Thing", ""))]);
    symlink("chart/crds.yaml", project.path("crds.yaml")).unwrap();
    project.run("generate api.rs -o crds.yaml").quiet();
    assert!(
        project.path("crds.yaml").is_symlink() && project.read("chart/crds.yaml").contains("Thing")
    );
}

#[test]
fn hard_links_stay_one_file() {
    let project = Project::new(&[("api.rs", &kube("Thing", "")), ("crds.yaml", "# old\n")]);
    std::fs::hard_link(project.path("crds.yaml"), project.path("twin.yaml")).unwrap();
    project.run("generate api.rs -o crds.yaml").quiet();
    assert!(project.read("twin.yaml").contains("Thing"));
}

#[test]
fn rewritten_file_keeps_its_owner_where_the_system_allows() {
    use std::os::unix::fs::{MetadataExt, chown};
    let project = Project::new(&[("api.rs", &kube("Thing", "")), ("crds.yaml", "# old\n")]);
    let owner =
        || project.path("crds.yaml").metadata().map(|file| (file.uid(), file.gid())).unwrap();
    // Only root may do this. For other users the file stays their own, and must remain so.
    chown(project.path("crds.yaml"), Some(12345), Some(12346)).ok();
    let before = owner();
    project.run("generate api.rs -o crds.yaml").quiet();
    assert!(owner() == before && project.read("crds.yaml").contains("Thing"));
}

#[test]
fn pipes_are_written_through() {
    let project = Project::new(&[("api.rs", &kube("Thing", ""))]);
    for (pipe, flags, word) in
        [("rules.d", "-o crds --depfile rules.d", "api.rs"), ("all.yaml", "-o all.yaml", "Thing")]
    {
        let script = format!(
            "mkfifo {pipe}; timeout 20 cat {pipe} & \"$0\" generate api.rs {flags}; wait; test -p {pipe}"
        );
        assert!(project.shell(&script).quiet().out.contains(word));
    }
}

#[test]
fn a_file_of_other_text_is_never_replaced() {
    let project = Project::with_settings("", &kube("Thing", ""));
    project.write("values.yaml", "replicaCount: 1\n");
    project.run("generate -o values.yaml --allow overwrite").says(1, &["crdgen did not write"]);
    assert_eq!(project.read("values.yaml"), "replicaCount: 1\n");
}

#[test]
fn plan_that_undoes_itself_writes_nothing() {
    let project = Project::with_settings("overrides = [\"patches.yaml\"]", &kube("Thing", ""));
    project.write("patches.yaml", "plaintext: []\n");
    for (flags, cause) in [
        ("-o crds --depfile src/lib.rs", "both an input and an output"),
        ("-o all.yaml --depfile ./x/../all.yaml", "written twice"),
        ("-o api.md/crds --docs api.md", "both as a file and as a folder"),
    ] {
        project.run(&format!("generate {flags}")).says(2, &[cause]);
        assert_eq!(project.list(""), ["Cargo.toml", "patches.yaml", "src"]);
        assert_eq!(project.read("patches.yaml"), "plaintext: []\n");
    }
}
