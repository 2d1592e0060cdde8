//! `diff --base`, on real repositories.

use crate::support::*;

const SETUP: &str = "export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=Dev GIT_COMMITTER_NAME=Dev EMAIL=dev@example.com
commit() { git add -A && git commit -qm Change; }
set -e
";

fn git(project: &Project, script: &str) -> Run {
    project.shell(&format!("{SETUP}{script}"))
}

/// A repository whose crate `api` has the field `retries`.
fn repository() -> Project {
    let source = kube("Backup", "name: String,\nretries: Option<u8>,");
    let project =
        Project::new(&[("api/Cargo.toml", &manifest("api", "")), ("api/src/lib.rs", &source)]);
    git(&project, "git init -qb main; commit").quiet();
    project
}

#[track_caller]
fn assert_breaks(run: Run, field: &str) {
    assert!(
        run.code == 1 && format!("{}{}", run.out, run.err).contains(field),
        "{}{}",
        run.out,
        run.err
    );
}

#[test]
fn old_side_comes_from_git_and_the_repository_stays_as_it_is() {
    let project = repository();
    assert_eq!(project.run("diff --base HEAD api").quiet().out, "No changes.\n");
    project.replace("api/src/lib.rs", "retries: Option<u8>,", "");
    assert_breaks(project.run("diff --base HEAD api"), "HEAD:api/src/lib.rs:5");
    project.run("generate api -o crds").ok();
    project.run("diff --base HEAD crds").reports(
        0,
        expect![[r#"
        note[new-path]: `HEAD` has no `crds`, so its kinds count as new
         |
         = help: if it was moved, `git add` the move

    "#]],
    );
    project.run("diff --base nowhere api").reports(
        2,
        expect![[r#"
        error[usage]: git failed: fatal: Not a valid object name nowhere
         |
         = help: name a revision of this repository; a shallow clone must fetch it first

    "#]],
    );
    assert_eq!(git(&project, "git status --short").out, " M api/src/lib.rs\n?? crds/\n");
}

#[test]
fn three_dots_mean_the_merge_base() {
    let project = repository();
    git(&project, "git branch topic; sed -i 's/name:/paused: Option<bool>, name:/' api/src/lib.rs; commit; git checkout -q topic").quiet();
    assert_breaks(project.run("diff --base main api"), "spec.paused");
    project.run("diff --base main... api").quiet();
    project.run("diff --base main...HEAD api").quiet();
    project.run("diff --base main...other api").reports(
        2,
        expect![[r#"
        error[usage]: the new side of a diff is always the files on disk
         |
         = help: write `main...`

    "#]],
    );
}

#[test]
fn moved_crate_is_compared_with_its_old_self() {
    let project = repository();
    git(
        &project,
        "mkdir crates; git mv api 'crates/a[p]i\\'; sed -i /retries/d crates/*/src/lib.rs",
    )
    .quiet();
    assert_breaks(git(&project, "cd crates/*; \"$0\" diff --base main"), "spec.retries");
}

#[test]
fn submodule_is_read_at_the_recorded_commit() {
    let project = Project::new(&[
        ("common/Cargo.toml", &manifest("common", "")),
        (
            "common/src/lib.rs",
            "pub struct Target {\npub region: Option<String>,\npub host: String }",
        ),
        ("ops/Cargo.toml", &manifest("ops", "[dependencies]\ncommon.path = \"common\"")),
        ("ops/src/lib.rs", &kube("Backup", "target: common::Target,")),
    ]);
    let setup = "(cd common; git init -q; commit); cd ops; git init -qb main
        git -c protocol.file.allow=always submodule add -q ../common common; commit; \"$0\" diff --base main";
    git(&project, setup).quiet();
    let change =
        "cd ops; (cd common; sed -i /region/d src/lib.rs; commit); \"$0\" diff --base main";
    assert_breaks(git(&project, change), "spec.target.region");
}

#[test]
fn hook_of_a_linked_worktree_gets_the_same_answer() {
    let project = repository();
    let setup = "git worktree add -q linked -b topic
        printf '#!/bin/sh\\nexec %s diff --base main api\\n' \"$0\" >.git/hooks/pre-commit; chmod +x .git/hooks/pre-commit
        cd linked; echo notes >notes.txt; commit";
    git(&project, setup).ok();
    assert_breaks(
        git(&project, "cd linked; sed -i /retries/d api/src/lib.rs; commit"),
        "spec.retries",
    );
}

#[test]
fn file_that_the_source_does_not_name_need_not_be_in_the_clone() {
    let project = repository();
    project.write("api/notes.txt", "Old words.");
    project.write("tour.mp4", "frames");
    project.replace("api/src/lib.rs", "name:", "#[doc = include_str!(\"../notes.txt\")]\nname:");
    let lose_video = "commit; rm -f .git/objects/$(git rev-parse HEAD:tour.mp4 | sed 's|..|&/|')";
    git(&project, lose_video).quiet();
    assert_eq!(project.run("diff --base HEAD api").quiet().out, "No changes.\n");

    project.write("api/notes.txt", "New words.");
    let changes = project.run("diff --base HEAD api").quiet().out;
    assert!(changes.contains("spec.name") && changes.contains("description"), "{changes}");
}

#[test]
fn in_a_folder_of_crds_both_sides_are_those() {
    let project = repository();
    project.run("generate api -o api/crds").ok();
    project.replace("api/src/lib.rs", "retries: Option<u8>,", "");
    git(&project, "commit").quiet();
    let mut in_folder = project.command("diff --base HEAD");
    assert_eq!(run(in_folder.current_dir(project.path("api/crds"))).quiet().out, "No changes.\n");
}

#[test]
fn the_old_side_knows_its_own_kinds_by_its_committed_crds() {
    let project = repository();
    let crd = project.run("generate api -o -").crds().remove(0);
    project.write("deploy/crd.json", &crd.to_string());
    project.append("api/src/lib.rs", &kube("Stub", "").replace("example.com", "other.io"));
    git(&project, "commit").quiet();
    assert_eq!(project.run("diff --base HEAD api").ok().out, "No changes.\n");
    project.replace("api/src/lib.rs", "retries: Option<u8>,", "");
    project.write(
        "deploy/crd.json",
        &project.run("generate api --kind Backup -o -").crds()[0].to_string(),
    );
    assert_breaks(project.run("diff --base HEAD api"), "spec.retries");
}

#[test]
fn a_folder_that_had_no_crd_has_only_new_kinds() {
    let project = repository();
    project.write("crds/.gitkeep", "");
    git(&project, "commit").quiet();
    project.run("generate api -o crds").ok();
    assert!(project.run("diff --base HEAD crds").ok().out.contains("the kind is new"));
}

#[test]
fn source_behind_a_link_is_taken_and_a_file_that_git_lacks_is_a_fault() {
    let project = repository();
    project.write("api/notes.txt", "Old words.");
    project.replace("api/src/lib.rs", "name:", "#[doc = include_str!(\"../notes.txt\")]\nname:");
    git(&project, "mv api/src/lib.rs api/src/lib.in; ln -s lib.in api/src/lib.rs; commit").quiet();
    project.replace("api/src/lib.in", "retries: Option<u8>,", "");
    assert_breaks(project.run("diff --base HEAD api"), "spec.retries");

    git(&project, "rm -f .git/objects/$(git rev-parse HEAD:api/notes.txt | sed 's|..|&/|')")
        .quiet();
    project.run("diff --base HEAD api").says(2, &["git failed", "partial clone"]);
}
