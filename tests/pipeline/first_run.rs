//! Plain `crdgen generate` on projects as they are: with stubs, kinds elsewhere, and faults that no kind reaches.

use crate::support::*;

const KUBE: &str = "[dependencies]\nkube = \"3\"";

fn in_group(group: &str, kind: &str) -> String {
    kube(kind, "a: bool").replace("example.com", group)
}

fn with_stubs(more: &str) -> Project {
    let stubs =
        in_group("proxy.example.org", "Listener") + &in_group("proxy.example.org", "Upstream");
    Project::with_settings(
        "",
        &format!("{}pub mod proxy {{ {stubs} }}\n{more}", kube("Ledger", "a: bool")),
    )
}

#[test]
fn a_call_of_crd_tells_own_kinds_from_stubs() {
    for call in [
        "fn print() { Ledger::crd(); }",
        "fn print() { <crate::Ledger as CustomResourceExt>::crd(); }",
        "use Ledger as Book; fn print() { [Book::crd].map(show); }",
        "fn print() { Ledger::crd(); } #[cfg(test)] mod tests { fn a() { crate::proxy::Listener::crd(); } }",
        "fn print() { Ledger::crd(); } #[tokio::test] async fn a() { proxy::Listener::crd(); }",
        "fn print() { Ledger::crd(); /* proxy::Listener::crd() */ }",
    ] {
        let run = with_stubs(call).run("generate");
        assert_eq!(
            run.says(0, &["`Listener`, `Upstream`", "groups = [\"example.com\"]"]).kinds(),
            ["Ledger"],
            "{call}"
        );
    }
}

#[test]
fn with_no_sign_the_run_is_refused_with_a_setting_for_each_owner() {
    let project = with_stubs("");
    let settings = ["groups = [\"example.com\"]", "groups = [\"proxy.example.org\"]"];
    project.run("generate -o crds").says(1, &settings);
    assert!(project.list("crds").is_empty());
    project.append("Cargo.toml", settings[0]);
    assert_eq!(project.run("generate").quiet().kinds(), ["Ledger"]);

    let allowed = with_stubs("fn print() { Ledger::crd(); }").run("generate --allow foreign-kinds");
    assert_eq!(allowed.quiet().kinds().len(), 3);
}

#[test]
fn a_committed_crd_is_a_sign_only_if_it_has_the_derived_fields() {
    let project = with_stubs("");
    let plain = |kind: &str| project.run(&format!("generate --kind {kind} --format json")).ok().out;
    project.write("deploy/ledger.json", &plain("Ledger"));
    project.write("tests/real.json", &plain("Listener").replace("\"a\": {", "\"b\": {}, \"a\": {"));
    assert_eq!(project.run("generate").kinds(), ["Ledger"]);
}

#[test]
fn a_kind_that_crdgen_has_written_never_turns_into_a_stub() {
    let project = with_stubs("");
    project.run("generate -o crds --allow foreign-kinds").ok();
    project.append("src/lib.rs", "fn print() { Ledger::crd(); }");
    project.replace("src/lib.rs", "a: bool", "b: bool");
    assert_eq!(project.run("generate").kinds().len(), 3);
}

#[test]
fn a_stub_in_a_reserved_group_fails_no_run() {
    let route = in_group("gateway.networking.k8s.io", "HTTPRoute");
    let project = Project::with_settings("", &(kube("Shop", "") + &route));
    assert_eq!(project.run("generate").reports(0, expect![[r#"
        warning[foreign-kinds]: no CRD is written for `HTTPRoute`, which may belong to other projects
         --> src/lib.rs:8:12
          |
        8 | pub struct HTTPRouteSpec {
          |            ^^^^^^^^^^^^^
          |
          = note: no code calls `::crd()` for a kind in "gateway.networking.k8s.io", and no committed CRD is that of one
          = help: name your own groups under `[package.metadata.crdgen]`, as in `groups = ["example.com"]`

    "#]]).kinds(), ["Shop"]);
    Project::with_settings("", &route).run("generate").reports(1, expect![[r#"
        error[invalid-name]: the group `gateway.networking.k8s.io` is Kubernetes' own
         --> src/lib.rs:3:12
          |
        3 | pub struct HTTPRouteSpec {
          |            ^^^^^^^^^^^^^
          |
          = note: in the CRD, `metadata.annotations[api-approved.kubernetes.io]`
          = help: use a group of your own, or set the annotation `api-approved.kubernetes.io` to the URL of its approval or to `unapproved`

    "#]]);
}

fn with_dependency(main: &str) -> Project {
    Project::new(&[
        ("Cargo.toml", &manifest("router", "[dependencies]\nobjects = { path = \"objects\" }")),
        ("src/main.rs", main),
        ("objects/Cargo.toml", &manifest("objects", "")),
        ("objects/src/lib.rs", &(kube("Peer", "") + &kube("Pool", ""))),
        ("examples/demo.rs", &kube("Demo", "")),
    ])
}

#[test]
fn kinds_of_dependencies_and_examples_are_named_and_can_be_selected() {
    let project = with_dependency("fn main() {}");
    project.run("generate").reports(
        1,
        expect![[r#"
            error[no-kinds]: no kinds were found
             |
             = note: the dependency `objects`, in `objects`, has `Peer`, `Pool`
             = note: the example `examples/demo.rs` has `Demo`
             = help: select yours with `--kind`, or with the `kinds` or `groups` setting

        "#]],
    );
    assert_eq!(project.run("generate --kind Demo --kind Pool").quiet().kinds(), ["Demo", "Pool"]);
    project.append("Cargo.toml", "[package.metadata.crdgen]\nkinds = [\"Peer\"]\n");
    assert_eq!(project.run("generate").quiet().kinds(), ["Peer"]);
}

#[test]
fn a_printed_kind_of_a_dependency_is_taken_and_never_pruned_unseen() {
    let project = with_dependency("fn main() { objects::Peer::crd(); }");
    project.run("generate -o crds").reports(
        0,
        expect![[r#"
        note[skipped-kind]: the crate has no kinds of its own, so those of a dependency are taken
         |
         = note: the dependency `objects`, in `objects`, has `Peer`
         = help: say so under `[package.metadata.crdgen]`, as in `groups = ["example.com"]`

    "#]],
    );
    assert_eq!(project.list("crds"), ["example.com_peers.yaml"]);

    project.append("src/main.rs", &kube("Local", ""));
    project.run("generate -o crds --prune").reports(0, expect![[r#"
        note[skipped-kind]: `Peer` gets no CRD, for it is in `objects/src/lib.rs`
         --> src/main.rs:1:13
          |
        1 | fn main() { objects::Peer::crd(); }#[derive(CustomResource, Serialize, Deserialize, JsonSchema)]
          |             ^^^^^^^^^^^^^
          |
          = help: list it and your other kinds in `kinds`; to leave it out, add it to `exclude-kinds`

    "#]]);
    assert_eq!(project.list("crds"), ["example.com_locals.yaml", "example.com_peers.yaml"]);
}

#[test]
fn kinds_that_are_left_out_are_named_until_they_are_excluded() {
    let disabled = kube("Parcel", "").replace("version =", "schema = \"disabled\", version =");
    let source = kube("Mirror", "") + &disabled + "impl kube::CustomResourceExt for Recipe {}";
    let run = Project::with_settings("", &source).run("generate --deny warnings");
    assert_eq!(run.reports(0, expect![[r#"
        note[skipped-kind]: `Parcel` gets no CRD, for it has `schema = "disabled"`
         --> src/lib.rs:8:12
          |
        8 | pub struct ParcelSpec {
          |            ^^^^^^^^^^
          |
          = help: if its Rust type is its schema, mark it `+kubebuilder:object:root=true`; if code adds one, use `crdgen generate --from`; to leave it out, add it to `exclude-kinds`

        note[skipped-kind]: `Recipe` gets no CRD, for it implements `CustomResourceExt` by hand
          --> src/lib.rs:11:1
           |
        11 | impl kube::CustomResourceExt for Recipe {}
           | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
           |
           = help: derive `CustomResource`, or use `crdgen generate --from`; to leave it out, add `Recipe` to `exclude-kinds`

    "#]]).kinds(), ["Mirror"]);
    Project::with_settings("exclude-kinds = [\"Parcel\", \"Recipe\"]", &source)
        .run("generate")
        .quiet();
}

#[test]
fn a_crd_function_of_the_types_own_is_named_unless_it_passes_on_kubes() {
    let with_own_crd = |owner: &str, body: &str| {
        let own =
            format!("impl {owner} {{ pub fn crd() -> CustomResourceDefinition {{ {body} }} }}");
        Project::with_settings("", &(kube("Mirror", "") + &own)).run("generate")
    };
    let kubes = "<Self as kube::CustomResourceExt>::crd()";

    with_own_crd("Mirror", kubes).quiet();
    with_own_crd("Mirror", &format!("merge_crds(vec![{kubes}], \"v1\").unwrap()")).quiet();
    with_own_crd("Mirror", &format!("patch({kubes})")).reports(0, expect![[r#"
        warning[own-crd]: `Mirror` has a `crd()` of its own, which crdgen does not run
         --> src/lib.rs:6:22
          |
        6 | impl Mirror { pub fn crd() -> CustomResourceDefinition { patch(<Self as kube::CustomResourceExt>::crd()) } }
          |                      ^^^
          |
          = help: make its changes with markers or settings, let `Generator::verify` confirm them, and allow `own-crd`

    "#]]);
    with_own_crd("Mirror", &format!("let mut crd = {kubes}; crd.spec.scope = SCOPE; crd"))
        .says(0, &["own-crd"]);
    with_own_crd("Recipe", "build()").reports(0, expect![[r#"
        note[skipped-kind]: `Recipe` gets no CRD, for its `crd()` is written by hand
         --> src/lib.rs:6:1
          |
        6 | impl Recipe { pub fn crd() -> CustomResourceDefinition { build() } }
          | ^^^^^^^^^^^^
          |
          = help: derive `CustomResource`, or use `crdgen generate --from`; to leave it out, add `Recipe` to `exclude-kinds`

    "#]]);
}

#[test]
fn a_missing_file_matters_only_where_a_kind_may_be_or_may_reach() {
    let project = Project::new(&[
        ("Cargo.toml", "[workspace]\nmembers = [\"api\", \"wire\"]"),
        ("api/Cargo.toml", &manifest("api", &format!("{KUBE}\nwire = {{ path = \"../wire\" }}"))),
        ("api/src/lib.rs", &format!("use kube::CustomResource;\n{}", kube("Queue", "a: bool"))),
        ("wire/Cargo.toml", &manifest("wire", "")),
        ("wire/src/lib.rs", "pub mod generated;"),
    ]);
    assert_eq!(project.run("generate").quiet().kinds(), ["Queue"]);
    project.run("generate --rbac roles -o crds").reports(
        0,
        expect![[r#"
        warning[nothing-found]: no `+kubebuilder:rbac` marker was found
         |
         = help: add one to a comment; `crdgen markers rbac` shows its form

    "#]],
    );

    project.append("wire/Cargo.toml", KUBE);
    project.run("generate").reports(
        1,
        expect![[r#"
        error[missing-module]: module `generated` has no file `wire/src/generated.rs`
         --> wire/src/lib.rs:1:9
          |
        1 | pub mod generated;
          |         ^^^^^^^^^
          |
          = help: create the file, or remove the `mod` line

    "#]],
    );
    project.write("wire/Cargo.toml", &manifest("wire", ""));
    project.replace("api/src/lib.rs", "bool", "wire::generated::Frame");
    project.run("generate").reports(1, expect![[r#"
        error[unresolved-type]: cannot find the type `wire::generated::Frame`
         --> api/src/lib.rs:5:4
          |
        5 | a: wire::generated::Frame
          |    ^^^^^^^^^^^^^^^^^^^^^^
          |
         ::: wire/src/lib.rs:1:9
          |
        1 | pub mod generated;
          |         --------- the cause
          |
          = note: module `generated` has no file `wire/src/generated.rs`
          = note: at `spec.a`
          = help: state its schema: with a marker on the field (`+kubebuilder:validation:Type=string`), in the `types` table of the settings, or from an xtask with `Generator::schema` or `Generator::schema_for`

    "#]]);
}

#[test]
fn one_cause_is_reported_once() {
    let fields: String = (0..20).map(|index| format!("f{index}: Missing,\n")).collect();
    let run = Project::with_settings("", &kube("Many", &fields)).run("generate");
    assert_eq!(run.reports(1, expect![[r#"
        error[unresolved-type]: cannot find the type `Missing`
         --> src/lib.rs:4:5
          |
        4 | f0: Missing,
          |     ^^^^^^^
          |
          = note: the same holds in 19 more places
          = note: at `spec.f0`
          = help: define or import it, or state its schema: with a marker on the field (`+kubebuilder:validation:Type=string`), in the `types` table of the settings, or from an xtask with `Generator::schema` or `Generator::schema_for`

    "#]]).err.matches("error[").count(), 1);
}

#[test]
fn locked_conventions_follow_the_lock_file() {
    let source =
        kube("Kiln", "/// One\n/// line.\n/// +kubebuilder:validation:Minimum=1\nshelves: u8");
    let project = Project::with_settings(
        &format!("conventions = \"locked\"\n{KUBE}"),
        &format!("use kube::CustomResource;\n{source}"),
    );
    project.run("generate --offline").reports(
        1,
        expect![[r#"
        error[settings]: `conventions` is `locked`, but there is no `Cargo.lock`
         |
         = help: run `cargo generate-lockfile` and commit the file, or remove the setting

    "#]],
    );

    let lock = |release: &str| {
        project.write("Cargo.toml", &manifest("api", &format!("[package.metadata.crdgen]\nconventions = \"locked\"\n[dependencies]\nkube = \"{release}\"")));
        let kube = format!("[[package]]\nname = \"kube\"\nversion = \"{release}\"\n");
        project.write("Cargo.lock", &format!("version = 4\n[[package]]\nname = \"api\"\nversion = \"0.1.0\"\ndependencies = [\"kube\"]\n{kube}"));
        project.run("generate --offline")
    };
    lock("0.98.0").ok();
    std::fs::rename(project.path("Cargo.lock"), project.path("src/Cargo.lock")).unwrap();
    project.write(".cargo/config.toml", "resolver.lockfile-path = \"src/Cargo.lock\"");
    project.run("generate --offline").ok();
    project.write(".cargo/config.toml", "");

    let old = serde_json::json!({ "description": "One line.", "format": "uint8", "minimum": 1, "type": "integer" });
    assert_eq!(lock("0.98.0").quiet().fields()["shelves"], old);
    assert_eq!(
        lock("0.80.0")
            .reports(
                0,
                expect![[r#"
        note[old-release]: kube 0.80.0 is older than crdgen knows, so it counts as 0.88.0
         |
         = help: compare with what your binary prints, by `crdgen verify`

    "#]]
            )
            .fields()["shelves"],
        old
    );
    assert_eq!(lock("3.1.0").quiet().fields()["shelves"]["maximum"], 255);
}

#[test]
fn a_lone_stub_of_a_well_known_project_gets_no_crd() {
    let project = Project::with_settings("", &in_group("cert-manager.io", "Certificate"));
    project.run("generate -o crds").reports(1, expect![[r#"
        error[foreign-kinds]: nothing shows which kinds are yours, and the CRD of another project's would overwrite the real one
         --> src/lib.rs:3:12
          |
        3 | pub struct CertificateSpec {
          |            ^^^^^^^^^^^^^^^
          |
          = note: if you own `Certificate`: `groups = ["cert-manager.io"]`
          = help: put the setting under `[package.metadata.crdgen]`, with all the groups that you own

    "#]]);
    assert!(project.list("crds").is_empty());
    project.append("Cargo.toml", "groups = [\"cert-manager.io\"]\n");
    assert_eq!(project.run("generate").quiet().kinds(), ["Certificate"]);
}
