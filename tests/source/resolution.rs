use std::process::Command;

use serde_json::json;

use crate::support::*;

fn names(run: Run) -> Vec<String> {
    run.fields().as_object().unwrap().keys().cloned().collect()
}

#[test]
fn modules_are_followed_as_rustc_does() {
    let root =
        "mod a; #[path = \"elsewhere/x.rs\"] mod moved; include!(\"included.rs\"); use a::*;\n";
    let project = Project::with_settings(
        "",
        &(root.to_owned() + &kube("Thing", "a: Renamed, b: moved::child::B, c: C,")),
    );
    project.write("src/a.rs", "mod deep; pub use self::deep::A as Renamed;");
    project.write("src/a/deep/mod.rs", "pub type A = bool;");
    project.write("src/elsewhere/x.rs", "pub mod child;");
    project.write("src/elsewhere/child.rs", "pub struct B<T = String>(T);");
    project.write("src/included.rs", "struct C(crate::Renamed);");
    project.write("src/dead.rs", &kube("Thing", ""));
    let expected = json!({ "a": { "type": "boolean" }, "b": { "type": "string" }, "c": { "type": "boolean" } });
    assert_eq!(project.run("generate").quiet().fields(), expected);
}

#[test]
fn features_decide_cfg_and_cfg_attr() {
    let fields = "#[cfg(feature = \"base\")] a: u8,\n#[cfg(feature = \"more\")] b: u8,\n#[cfg(test)] t: u8,\n\
                  #[cfg_attr(all(feature = \"more\", unix), serde(rename = \"d\"))] c: u8,";
    let source =
        kube("Thing", fields) + &format!("#[cfg(test)] mod tests {{ {} }}", kube("Fake", ""));
    let project =
        Project::with_settings("[features]\ndefault = [\"base\"]\nbase = []\nmore = []", &source);
    assert_eq!(project.run("generate").kinds(), ["Thing"]);
    assert_eq!(names(project.run("generate")), ["a", "c"]);
    assert_eq!(names(project.run("generate --features more")), ["a", "b", "d"]);
    assert_eq!(names(project.run("generate --no-default-features -F api/more")), ["b", "d"]);
    project.run("generate --features mroe").reports(
        2,
        expect![[r#"
        error[usage]: no package here has a feature `mroe`
         |
         = help: name one from a `[features]` table

    "#]],
    );
}

#[test]
fn workspace_shares_dependencies_and_settings() {
    let root = "[workspace]\nmembers = [\"crates/*\"]\nmetadata.crdgen.output = \"crds\"\n\
                [workspace.dependencies]\nbase = { package = \"my-types\", path = \"crates/types\", features = [\"wide\"] }";
    let project = Project::new(&[
        ("Cargo.toml", root),
        ("crates/api/Cargo.toml", &manifest("api", "[dependencies]\nbase.workspace = true")),
        (
            "crates/api/src/main.rs",
            &format!("use base::prelude::*;\n{}", kube("Thing", "a: Size,")),
        ),
        ("crates/types/Cargo.toml", &manifest("my-types", "[features]\nwide = []")),
        (
            "crates/types/src/lib.rs",
            "pub mod prelude { #[cfg(feature = \"wide\")] pub type Size = i64; }",
        ),
    ]);
    project.run("generate crates/api").quiet();
    assert!(project.read("crds/example.com_things.yaml").contains("format: int64"));
    project.run("generate --check").quiet();
}

const REGISTRY: &str = "source = \"registry+https://registry.example/index\"";

/// A crate that uses `dep`, which is locked at 1.1.0, beside a dependency that cannot be had.
fn locked(extra: &str) -> Project {
    let dependencies =
        format!("[dependencies]\ndep = \"1\"\ngone = {{ git = \"file:///nowhere\" }}\n{extra}");
    let lock =
        format!("version = 4\n[[package]]\nname = \"dep\"\nversion = \"1.1.0\"\n{REGISTRY}\n");
    Project::new(&[
        ("Cargo.toml", &manifest("api", &dependencies)),
        ("Cargo.lock", &lock),
        ("src/lib.rs", &kube("Thing", "a: dep::T,")),
    ])
}

fn add_release(project: &Project, dir: &str, version: &str, ty: &str) {
    project.write(&format!("{dir}/Cargo.toml"), &manifest("dep", "").replace("0.1.0", version));
    project.write(&format!("{dir}/src/lib.rs"), &format!("pub type T = {ty};"));
    project.write(&format!("{dir}/.cargo-ok"), "");
}

fn offline(project: &Project) -> Run {
    run(project.command("generate --offline").env("CARGO_HOME", project.path("home")))
}

#[test]
fn the_locked_release_is_read() {
    let project = locked("");
    offline(&project).reports(1, expect![[r#"
        error[unresolved-type]: cannot find the type `dep::T`
         --> src/lib.rs:4:4
          |
        4 | a: dep::T,
          |    ^^^^^^
          |
          = note: `dep` 1.1.0 is not on disk and this run is offline; run `cargo fetch` first
          = note: at `spec.a`
          = help: state its schema: with a marker on the field (`+kubebuilder:validation:Type=string`), in the `types` table of the settings, or from an xtask with `Generator::schema` or `Generator::schema_for`

    "#]]);
    add_release(&project, "home/registry/src/registry.example-1234/dep-1.1.0", "1.1.0", "bool");
    add_release(&project, "home/registry/src/registry.example-1234/dep-1.2.0", "1.2.0", "String");
    assert_eq!(offline(&project).quiet().fields()["a"]["type"], "boolean");
}

#[test]
fn vendored_and_patched_sources_are_honoured() {
    let vendored = locked("");
    vendored.write(
        ".cargo/config.toml",
        "[source.crates-io]\nreplace-with = \"v\"\n[source.v]\ndirectory = \"vendor\"",
    );
    add_release(&vendored, "vendor/dep", "1.1.0", "bool");
    assert_eq!(offline(&vendored).fields()["a"]["type"], "boolean");

    let patched = locked("[patch.crates-io]\ndep = { path = \"fork\" }");
    patched.write("Cargo.lock", &patched.read("Cargo.lock").replace(REGISTRY, ""));
    add_release(&patched, "fork", "1.1.0", "String");
    assert_eq!(offline(&patched).fields()["a"]["type"], "string");
}

#[test]
fn git_dependency_is_fetched_at_its_locked_commit() {
    let upstream =
        Project::new(&[("Cargo.toml", &manifest("dep", "")), ("src/lib.rs", "pub type T = bool;")]);
    let git = |arguments: &str| {
        let identity = [
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.com",
            "-c",
            "commit.gpgsign=false",
        ];
        run(Command::new("git")
            .args(identity)
            .args(arguments.split(' '))
            .current_dir(upstream.path("")))
        .ok()
        .out
    };
    let commit = || ["add .", "commit -qm change", "rev-parse HEAD"].map(git)[2].trim().to_owned();
    git("init -q");
    let first = commit();
    upstream.write("src/lib.rs", "pub type T = String;");
    commit();

    let url = format!("file://{}", upstream.path("").display());
    let dependencies = format!(
        "[dependencies]\ndep = {{ git = \"{url}\" }}\ngone = {{ git = \"file:///nowhere\" }}"
    );
    let project = Project::new(&[
        ("Cargo.toml", &manifest("api", &dependencies)),
        ("src/lib.rs", &kube("Thing", "a: dep::T,")),
    ]);
    let online = || {
        run(project
            .command("generate")
            .env("CARGO_HOME", project.path("home"))
            .env_remove("CARGO_NET_OFFLINE"))
    };
    assert_eq!(
        online()
            .reports(
                0,
                expect![[r#"
        note[downloaded]: no `Cargo.lock` pins `dep` from git, so cargo chose and fetched a release
    "#]]
            )
            .fields()["a"]["type"],
        "string"
    );
    assert!(!project.path("Cargo.lock").exists());

    let lock = format!(
        "version = 4\n[[package]]\nname = \"dep\"\nversion = \"0.1.0\"\nsource = \"git+{url}#{first}\"\n"
    );
    project.write("Cargo.lock", &lock);
    assert_eq!(online().fields()["a"]["type"], "boolean");
    assert_eq!(offline(&project).quiet().fields()["a"]["type"], "boolean");
    assert_eq!(project.read("Cargo.lock"), lock);
}

#[test]
fn k8s_openapi_is_read_at_the_version_of_its_feature() {
    let project = Project::with_settings("", &marked("a: k8s_openapi::api::core::v1::Container,"));
    std::fs::copy(repository("golden/Cargo.lock"), project.path("Cargo.lock")).unwrap();
    // The field came with Kubernetes 1.34.
    let has_field = |features: &str, setting: &str| {
        let rest = format!(
            "metadata.crdgen = {{ {setting} }}\n[dependencies]\nk8s-openapi = {{ version = \"0.29\", features = [{features}] }}"
        );
        project.write("Cargo.toml", &manifest("api", &rest));
        project.run("generate").fields()["a"]["properties"]["restartPolicyRules"].is_object()
    };
    assert!(has_field("\"v1_34\"", "") && has_field("", ""));
    assert!(!has_field("\"earliest\"", "") && !has_field("", "kubernetes-version = \"1.33\""));
}

#[test]
fn many_globs_give_what_few_do() {
    let module = |number: usize| {
        format!(
            "pub use m{number}::*;\nmod m{number} {{ use super::*; pub struct T{number}(pub bool); }}\n"
        )
    };
    let others = "pub use outer::*;\nmod outer { pub use inner::*; pub use inner::A as B; mod inner { pub struct A(pub String); } }\n\
        #[cfg(windows)] pub use off::*;\nmod off { pub struct Made(pub bool); }\n\
        pub use made::*;\nmod made { macro_rules! make { () => { pub struct Made(pub i32); } } make!(); }\n";
    for count in [2, 50] {
        let source = marked("t: T1, a: A, b: B, made: Made,")
            + &String::from_iter((0..count).map(module))
            + others;
        let fields = generate(&source).ok().fields();
        assert_eq!(
            ["t", "a", "b", "made"].map(|name| &fields[name]["type"]),
            ["boolean", "string", "string", "integer"]
        );
    }
}
