//! A stranger's checkout runs no program, and reaches no file outside itself.

use std::os::unix::fs::symlink;

use crate::support::*;

const SECRET: &str = "hunter2";

/// A repository in `repo`, and a private file beside it.
fn checkout(settings: &str, source: &str) -> Project {
    Project::new(&[
        ("private.txt", SECRET),
        ("repo/.git/HEAD", ""),
        ("repo/Cargo.toml", &manifest("api", &format!("[package.metadata.crdgen]\n{settings}"))),
        ("repo/src/lib.rs", source),
    ])
}

fn in_repository(project: &Project, arguments: &str) -> Run {
    run(project.command(arguments).current_dir(project.path("repo")))
}

#[track_caller]
fn assert_no_secret(run: &Run) {
    assert!(!run.out.contains(SECRET) && !run.err.contains(SECRET), "{}{}", run.out, run.err);
}

#[test]
fn a_file_outside_is_read_only_if_the_user_names_its_place() {
    let including =
        |path: &str| kube("Thing", &format!("#[doc = include_str!(\"{path}\")]\na: bool,"));
    for path in ["../../private.txt", "linked.txt", "../.git/config"] {
        let project = checkout("", &including(path));
        symlink(project.path("private.txt"), project.path("repo/src/linked.txt")).unwrap();
        project.write("repo/.git/config", SECRET);
        for (command, status) in [("generate", 1), ("lint", 1), ("docs", 0)] {
            let run = in_repository(&project, command);
            assert_no_secret(&run.says(status, &["outside the project"]));
        }
    }
    let project = checkout("", &including("../../private.txt"));
    assert!(in_repository(&project, "generate --trust ..").quiet().out.contains(SECRET));
}

#[test]
fn no_setting_and_no_module_leads_outside() {
    for (settings, more) in [
        ("header-file = \"../private.txt\"", ""),
        ("overrides = [\"../private.txt\"]", ""),
        ("", "#[path = \"../../private.txt\"] mod notes;"),
        ("", "include!(\"../../private.txt\");"),
    ] {
        let project = checkout(settings, &(kube("Thing", "") + more));
        let run = in_repository(&project, "generate");
        assert!(run.err.contains("outside the project"), "{settings}{more}: {}", run.err);
        assert_no_secret(&run);
    }
}

#[test]
fn nothing_is_written_outside_unless_the_user_names_the_place() {
    for output in ["../elsewhere", "linked", ".git/hooks"] {
        let project = checkout(&format!("output = \"{output}\""), &kube("Thing", ""));
        std::fs::create_dir(project.path("elsewhere")).unwrap();
        symlink(project.path("elsewhere"), project.path("repo/linked")).unwrap();
        in_repository(&project, "generate").says(1, &["error[outside]", "--trust"]);
        in_repository(&project, "generate -o linked").says(1, &["error[outside]"]);
        assert_eq!([project.list("elsewhere"), project.list("repo/.git/hooks")], [[""; 0]; 2]);

        in_repository(&project, "generate -o ../elsewhere").quiet();
        assert_eq!(project.list("elsewhere").len(), 1);
    }
}

#[test]
fn a_named_output_does_not_follow_a_link_out_of_the_project() {
    let project = checkout("allow = [\"overwrite\"]", &kube("Thing", ""));
    project.write("repo/.git/config", SECRET);
    symlink(".git/config", project.path("repo/crds.yaml")).unwrap();
    in_repository(&project, "generate -o crds.yaml").says(1, &["error[outside]"]);
    assert_eq!(project.read("repo/.git/config"), SECRET);

    std::fs::remove_dir_all(project.path("repo/.git")).unwrap();
    symlink("..", project.path("repo/crds")).unwrap();
    in_repository(&project, "generate -o crds").says(1, &["error[outside]"]);
}

#[test]
fn only_a_dependency_includes_its_own_files() {
    let doc = |path: &str| format!("#[doc = include_str!(\"{path}\")]\n");
    let project =
        checkout("[dependencies]\nother.path = \"../other\"", &kube("Thing", "a: other::A,"));
    project.write("other/Cargo.toml", &manifest("other", ""));
    project.write("other/src/lib.rs", &(doc("../README.md") + "pub struct A {}"));
    project.write("other/README.md", "For all to read.");
    project.write("other/notes.txt", SECRET);
    assert!(in_repository(&project, "generate").quiet().out.contains("For all to read."));

    project.replace("repo/src/lib.rs", "a: other", &(doc("../../other/notes.txt") + "a: other"));
    assert_no_secret(&in_repository(&project, "generate").says(1, &["outside the project"]));
}

/// A script that leaves the file `ran` at the top of the project.
fn add_script(project: &Project) -> String {
    project.write("repo/script", &format!("#!/bin/sh\ntouch {}\n", project.path("ran").display()));
    project.shell("chmod +x repo/script").quiet();
    project.path("repo/script").display().to_string()
}

const COMMIT: &str = "git init -q && git add -A && git -c user.name=Dev -c user.email=dev@example.com commit -qm Start";

#[test]
fn cargo_runs_no_program_that_the_checkout_names() {
    let project = Project::new(&[
        ("sizes/Cargo.toml", &manifest("sizes", "")),
        ("sizes/src/lib.rs", "pub struct Size { pub metres: bool }"),
        ("repo/api/src/lib.rs", &kube("Thing", "a: sizes::Size,")),
        // A checkout can make any of its folders look like the root.
        ("repo/api/.jj", ""),
    ]);
    project.shell(&format!("cd sizes && {COMMIT}")).ok();
    let dependency =
        format!("[dependencies]\nsizes.git = \"file://{}\"", project.path("sizes").display());
    project.write("repo/api/Cargo.toml", &manifest("api", &dependency));
    let script = add_script(&project);
    project.write("repo/.cargo/config.toml", &format!("[build]\nrustc = {script:?}\n"));
    let in_api = |command: &mut std::process::Command| {
        run(command.current_dir(project.path("repo/api")).env("CARGO_HOME", project.path("home")))
    };

    assert!(in_api(&mut project.command("generate")).ok().out.contains("metres"));
    assert!(!project.path("ran").exists());

    in_api(std::process::Command::new("cargo").arg("metadata"));
    assert!(project.path("ran").exists(), "cargo itself would have run it");
}

#[test]
fn git_runs_no_program_that_the_checkout_names() {
    let project = checkout("", &kube("Thing", ""));
    let script = add_script(&project);
    project.write("repo/.gitattributes", "*.rs filter=theirs\n");
    let configure =
        format!("git config filter.theirs.smudge {script} && git config core.fsmonitor {script}");
    project.shell(&format!("cd repo && rm -r .git && {COMMIT} && {configure}")).ok();

    in_repository(&project, "diff --base HEAD").ok();
    in_repository(&project, "init");
    assert!(!project.path("ran").exists());
}

#[test]
fn no_secrets_value_is_printed() {
    let secret = |data: &str| {
        format!(
            "apiVersion: v1\nkind: Secret\nmetadata: {{name: a, labels: {{}}}}\nstringData:\n  {data}\n"
        )
    };
    let project = Project::with_settings("", &kube("Thing", ""));
    project.write(
        "policy.yaml",
        "plaintext: [{path: /metadata/labels/team, operator: add, value: storage}]",
    );
    for data in [
        format!("password: {SECRET}"),
        format!("password: \"{SECRET}"),
        format!("password: *{SECRET}"),
        format!("password: !{SECRET} a"),
        format!("password: {SECRET}\n  password: {SECRET}"),
        format!("password: {SECRET}: a"),
    ] {
        project.write("secret.yaml", &secret(&data));
        for command in [
            "validate secret.yaml",
            "validate secret.yaml --message-format json",
            "validate secret.yaml --message-format sarif",
            "lint secret.yaml",
            "generate --check -o secret.yaml",
            "override -f policy.yaml --in-place secret.yaml",
        ] {
            let run = project.run(command);
            assert_ne!(run.code, 2, "{command}: {}", run.err);
            assert_no_secret(&run);
        }
    }
}

#[test]
fn one_side_of_a_diff_may_not_read_the_other() {
    let including = kube("Thing", "#[doc = include_str!(\"../../mine/private.txt\")]\na: bool,");
    let project = checkout("", &including);
    project.write("mine/Cargo.toml", &manifest("api", ""));
    project.write("mine/src/lib.rs", &kube("Thing", "a: bool,"));
    project.write("mine/private.txt", SECRET);
    project.shell("git init -q mine").ok();
    assert_no_secret(&project.run("diff mine repo").says(0, &["outside the project"]));
}
