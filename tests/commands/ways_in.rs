//! The example's xtask, build script and Makefile, each run on a copy.

use std::path::Path;
use std::process::Command;
use std::sync::{Mutex, MutexGuard};

use crate::support::*;

const CRD: &str = "crds/example.com_greetings.yaml";

/// The copies share a target folder, in which packages of one name would be taken for each other.
fn turn() -> MutexGuard<'static, ()> {
    static TARGET: Mutex<()> = Mutex::new(());
    TARGET.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
}

fn example() -> Project {
    let (project, root) = (Project::new(&[]), repository("examples/operator"));
    let walk = walkdir::WalkDir::new(&root)
        .into_iter()
        .filter_entry(|entry| entry.file_name() != "target");
    for entry in walk.flatten().filter(|entry| entry.file_type().is_file()) {
        let text = std::fs::read_to_string(entry.path())
            .unwrap()
            .replace("\"../..\"", &format!("{:?}", repository("")));
        project.write(entry.path().strip_prefix(&root).unwrap().to_str().unwrap(), &text);
    }
    project
}

fn cargo(dir: &Path, arguments: &str) -> Run {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("example");
    run(Command::new(env!("CARGO"))
        .args(arguments.split(' '))
        .current_dir(dir)
        .env("CARGO_TARGET_DIR", target))
}

fn edit(project: &Project, old: &str, new: &str) {
    project.write("src/lib.rs", &project.read("src/lib.rs").replace(old, new));
}

#[test]
fn xtask_writes_and_checks() {
    let (_turn, project) = (turn(), example());
    let xtask = |arguments| cargo(&project.path(""), &format!("xtask {arguments}"));
    xtask("gen-crds --check").ok();
    edit(&project, "MaxItems=20", "MaxItems=21");
    xtask("gen-crds --check").says(1, &["error[drift]", "+                maxItems: 21"]);
    xtask("gen-crds").ok();
    assert!(project.read(CRD).contains("maxItems: 21"));
}

#[test]
fn make_does_nothing_when_nothing_changed() {
    let project = example();
    let runs = || {
        let crdgen = format!("CRDGEN={}", env!("CARGO_BIN_EXE_crdgen"));
        run(Command::new("make").args(["manifests", &crdgen]).current_dir(project.path("")))
            .ok()
            .out
            .matches("generate")
            .count()
    };
    // File times may be as coarse as the kernel's tick.
    let pause = || std::thread::sleep(std::time::Duration::from_millis(50));
    assert_eq!([runs(), runs()], [1, 0]);
    pause();
    edit(&project, "Hello", "Hi");
    assert_eq!([runs(), runs()], [1, 0]);
    pause();
    edit(&project, "MaxItems=20", "MaxItems=21");
    assert_eq!([runs(), runs()], [1, 0]);
    std::fs::remove_file(project.path(CRD)).unwrap();
    assert_eq!([runs(), runs()], [1, 0]);
    assert!(project.read(CRD).contains("maxItems: 21"));
    for file in ["config/rbac/role.yaml", "config/webhook/manifests.yaml", "docs/api.md"] {
        let text = project.read(file);
        std::fs::remove_file(project.path(file)).unwrap();
        assert_eq!((runs(), project.read(file)), (1, text));
    }
}

#[test]
fn build_script_feeds_the_crate_and_reports_to_cargo() {
    let (_turn, project) = (turn(), example());
    let check = || cargo(&project.path(""), "check --lib --no-default-features --verbose");
    check().says(0, &["build-script-build"]);
    assert!(!check().ok().err.contains("build-script-build"));
    edit(&project, "/// The language to greet in.", "/// +optional\n/// +required");
    check().says(0, &["warning[marker-conflict]"]);
    edit(&project, "+required", "+requird");
    check().says(101, &["error[unknown-marker]", "= help: did you mean `required`?"]);
}

/// A crate with no dependencies, whose build script ends in `last` and whose output is `crds`.
fn scripted(last: &str) -> Project {
    let rest = format!(
        "metadata.crdgen.output = \"crds\"\n[workspace]\n[build-dependencies]\ncrdgen = {{ path = {:?}, default-features = false }}\n[profile.dev]\ndebug = false",
        repository("")
    );
    let script = format!(
        "fn main() -> Result<(), crdgen::Error> {{ crdgen::Generator::from_build_script()?.generate()?.{last} }}"
    );
    let lock = std::fs::read_to_string(repository("examples/operator/Cargo.lock")).unwrap();
    Project::new(&[
        ("Cargo.toml", &manifest("api", &rest)),
        ("Cargo.lock", &lock),
        ("build.rs", &script),
        ("src/lib.rs", &marked("")),
    ])
}

#[test]
fn build_script_can_check() {
    let (_turn, project) = (turn(), scripted("check()"));
    project.run("generate").ok();
    cargo(&project.path(""), "check").ok();
    project.append("crds/example.com_things.yaml", "edited: true\n");
    cargo(&project.path(""), "check").says(101, &["error[drift]", "-edited: true"]);
}

#[test]
fn build_script_never_writes_into_a_dependency() {
    let (_turn, library) = (turn(), scripted("write()"));
    let rest = format!(
        "[dependencies]\napi = {{ path = {:?} }}\n[profile.dev]\ndebug = false",
        library.path("")
    );
    let user = Project::new(&[
        ("Cargo.toml", &manifest("user", &rest)),
        ("Cargo.lock", &library.read("Cargo.lock")),
        ("src/lib.rs", ""),
    ]);
    cargo(&user.path(""), "check").ok();
    assert!(library.list("crds").is_empty());
    cargo(&library.path(""), "check").ok();
    assert_eq!(library.list("crds"), ["example.com_things.yaml"]);
}
