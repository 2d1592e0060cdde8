//! Cargo's configuration, profiles and lock file, and the macros and globs of downloaded crates.

use std::process::Command;

use serde_json::json;

use crate::support::*;

fn names(run: Run) -> Vec<String> {
    run.quiet().fields().as_object().unwrap().keys().cloned().collect()
}

#[test]
fn included_configuration_gives_flags_and_variables() {
    let fields = "#[cfg(certified)] #[serde(default = \"a\")] a: String, b: bool";
    let project = Project::with_settings(
        "",
        &(kube("Thing", fields) + "fn a() -> String { env!(\"IMAGE\").into() }"),
    );
    project.write(
        ".cargo/config.toml",
        "include = [{ path = \"more/flags.toml\" }]\n[env]\nIMAGE = \"near\"",
    );
    project.write(".cargo/more/flags.toml", "include = [\"../config.toml\"]\nbuild.rustflags = [\"--cfg\", \"certified\"]\nenv.IMAGE = \"far\"");
    assert_eq!(project.run("generate").quiet().fields()["a"]["default"], "near");
}

#[test]
fn the_release_profile_sets_its_options() {
    let source = kube(
        "Thing",
        "#[cfg(debug_assertions)] a: bool, #[cfg(panic = \"abort\")] b: bool, c: bool",
    );
    for (profile, expected) in [
        ("[profile.dev]\npanic = \"abort\"", &["c"][..]),
        ("[profile.release]\ndebug-assertions = true\npanic = \"abort\"", &["a", "b", "c"]),
        ("[profile.release.package.api]\ndebug-assertions = true", &["a", "c"]),
        ("[profile.release.package.\"*\"]\ndebug-assertions = true", &["c"]),
    ] {
        assert_eq!(
            names(Project::with_settings(profile, &source).run("generate")),
            expected,
            "{profile}"
        );
    }
}

#[test]
fn a_run_in_a_subfolder_finds_its_project() {
    let project = Project::with_settings("output = \"crds\"", &kube("Thing", ""));
    project.write("src/controller/mod.rs", "");
    run(project.command("generate").current_dir(project.path("src/controller"))).quiet();
    assert_eq!(project.list("crds"), ["example.com_things.yaml"]);
    project.replace("crds/example.com_things.yaml", "type: object", "type: thing");
    run(project.command("lint").current_dir(project.path("crds")))
        .says(1, &["example.com_things.yaml"]);
}

/// A project that depends on the repository `shapes`, which has a tag for each of `releases`.
struct WithGit(Project);

impl WithGit {
    fn new(source: &str, releases: &[(&str, &str)]) -> Self {
        let project = Project::new(&[
            ("api/src/lib.rs", source),
            ("shapes/Cargo.toml", &manifest("shapes", "")),
        ]);
        for (tag, library) in releases {
            project.write("shapes/src/lib.rs", library);
            let commit = "git -c user.name=Test -c user.email=test@example.com commit -qm release";
            project
                .shell(&format!(
                    "cd shapes && git init -q && git add -A && {commit} && git tag '{tag}'"
                ))
                .ok();
        }
        let with_git = Self(project);
        with_git.depend_on(releases[0].0);
        with_git.in_home("author", Command::new(env!("CARGO")).arg("generate-lockfile")).ok();
        with_git
    }

    fn depend_on(&self, tag: &str) {
        let source =
            format!("{{ git = \"file://{}\", tag = \"{tag}\" }}", self.0.path("shapes").display());
        self.0.write(
            "api/Cargo.toml",
            &manifest("api", &format!("[dependencies]\nshapes = {source}")),
        );
    }

    fn in_home(&self, home: &str, command: &mut Command) -> Run {
        run(command
            .env("CARGO_HOME", self.0.path(home))
            .env_remove("CARGO_NET_OFFLINE")
            .current_dir(self.0.path("api")))
    }

    fn generate(&self, home: &str, flags: &str) -> Run {
        self.in_home(home, &mut self.0.command(&format!("generate {flags}")))
    }
}

#[test]
fn the_manifests_tag_counts_whatever_its_name_and_whatever_the_lock_says() {
    let bowl = |field: &str| {
        format!("#[derive(schemars::JsonSchema)] pub struct Bowl {{ pub {field}: bool }}")
    };
    let project = WithGit::new(
        &kube("Thing", "a: shapes::Bowl"),
        &[("shapes@1+a", &bowl("old")), ("v2", &bowl("new"))],
    );
    assert_eq!(project.generate("fresh", "").ok().fields()["a"]["required"], json!(["old"]));
    project.depend_on("v2");
    assert_eq!(project.generate("author", "").ok().fields()["a"]["required"], json!(["new"]));
}

#[test]
fn a_downloaded_macro_may_make_a_kind() {
    let library = format!(
        "#[macro_export] macro_rules! outer {{ () => {{ $crate::inner!(); }} }}\n\
         #[macro_export] macro_rules! inner {{ () => {{ {} }} }}",
        kube("Dock", "")
    );
    let project = WithGit::new(&(kube("Ferry", "") + "shapes::outer!();"), &[("v1", &library)]);
    assert_eq!(project.generate("author", "--offline").quiet().kinds(), ["Dock", "Ferry"]);
    project
        .generate("fresh", "--offline")
        .says(0, &["`shapes::outer!` is taken to make no kind", "cargo fetch"]);
}

#[test]
fn a_downloaded_glob_may_replace_a_name_of_the_prelude() {
    let project = WithGit::new(
        &(kube("Thing", "a: String") + "use shapes::*;"),
        &[("v1", "pub type String = bool;")],
    );
    assert_eq!(project.generate("author", "--offline").quiet().fields()["a"]["type"], "boolean");
    project.generate("fresh", "--offline").says(0, &["`shapes::*` is taken to replace no name"]);
}

#[test]
fn a_call_of_merge_crds_names_the_stored_version() {
    let versions = format!(
        "mod v1 {{ {} }} mod v2 {{ {} }}",
        kube("Kiln", ""),
        kube("Kiln", "").replace("v1", "v2")
    );
    let with = |code: &str| {
        generate(&format!(
            "{versions} const STORED: &str = \"v2\"; fn print(chosen: &str) {{ {code} }}"
        ))
    };
    let stored = |run: Run| run.quiet().crds()[0]["spec"]["versions"][0]["name"].clone();
    assert_eq!(stored(with("merge_crds(vec![v1::Kiln::crd(), v2::Kiln::crd()], \"v1\",)")), "v1");
    assert_eq!(
        stored(with("let all = vec![v1::Kiln::crd(), v2::Kiln::crd()]; merge_crds(all, STORED)")),
        "v2"
    );
    let both = "vec![v1::Kiln::crd(), v2::Kiln::crd()]";
    for (code, expected) in [
        (format!("const STORED: &str = \"v1\"; merge_crds({both}, STORED)"), "v1"),
        (format!("let all = {both}; merge_crds(others, \"v1\"); merge_crds(all, \"v2\")"), "v2"),
        (
            format!(
                "let all = {both}; #[cfg(any())] merge_crds(all, \"v1\"); merge_crds(all, \"v2\")"
            ),
            "v2",
        ),
    ] {
        assert_eq!(stored(with(&code)), expected, "{code}");
    }
    with(&format!(
        "let all = {both}; if old {{ merge_crds(all, \"v1\") }} else {{ merge_crds(all, chosen) }}"
    ))
    .says(1, &["this call stores v1", "crdgen cannot compute this version"]);
    with("merge_crds(vec![v1::Kiln::crd()], \"v1\")").says(1, &["has no storage version"]);
    with("merge_crds(vec![v1::Kiln::crd(), v2::Kiln::crd()], chosen)")
        .says(1, &["error[storage-version]"]);
    with("merge_crds(vec![v1::Kiln::crd()], \"v1\"); merge_crds(vec![v2::Kiln::crd()], \"v2\")")
        .says(1, &["error[storage-version]"]);
}

#[test]
fn a_build_script_may_replace_the_packages_version() {
    let source = kube("Thing", "#[serde(default = \"a\")] a: String")
        + "fn a() -> String { env!(\"CARGO_PKG_VERSION\").into() }";
    let project = Project::with_settings("", &source);
    project.write(
        "build.rs",
        "fn main() { println!(\"cargo::rustc-env=CARGO_PKG_VERSION={}\", tag()); }",
    );
    project.run("generate").says(0, &["warning[unknown-default]", "which the build script sets"]);
}

#[test]
fn a_listed_binary_takes_the_place_of_its_namesake() {
    let project = Project::new(&[
        ("Cargo.toml", &manifest("api", "[[bin]]\nname = \"api\"\npath = \"src/new.rs\"")),
        ("src/main.rs", &kube("Old", "")),
        ("src/new.rs", &kube("New", "")),
    ]);
    assert_eq!(project.run("generate").ok().kinds(), ["New"]);
}
