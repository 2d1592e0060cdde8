//! Plain `crdgen generate` on projects as they are: with stubs, kinds elsewhere, and faults that no kind reaches.

use crate::support::{Project, kube, manifest};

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
    assert_eq!(project.run("generate").says(0, &["HTTPRoute"]).kinds(), ["Shop"]);
    Project::with_settings("", &route).run("generate").says(1, &["api-approved"]);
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
    project
        .run("generate")
        .says(1, &["`objects`", "`Peer`, `Pool`", "examples/demo.rs` has `Demo`"]);
    assert_eq!(project.run("generate --kind Demo --kind Pool").quiet().kinds(), ["Demo", "Pool"]);
    project.append("Cargo.toml", "[package.metadata.crdgen]\nkinds = [\"Peer\"]\n");
    assert_eq!(project.run("generate").quiet().kinds(), ["Peer"]);
}

#[test]
fn a_printed_kind_of_a_dependency_is_taken_and_never_pruned_unseen() {
    let project = with_dependency("fn main() { objects::Peer::crd(); }");
    project.run("generate -o crds").says(0, &["those of a dependency are taken"]);
    assert_eq!(project.list("crds"), ["example.com_peers.yaml"]);

    project.append("src/main.rs", &kube("Local", ""));
    project.run("generate -o crds --prune").says(0, &["`Peer` gets no CRD", "objects/src/lib.rs"]);
    assert_eq!(project.list("crds"), ["example.com_locals.yaml", "example.com_peers.yaml"]);
}

#[test]
fn kinds_that_are_left_out_are_named_until_they_are_excluded() {
    let disabled = kube("Parcel", "").replace("version =", "schema = \"disabled\", version =");
    let source = kube("Mirror", "") + &disabled + "impl kube::CustomResourceExt for Recipe {}";
    let run = Project::with_settings("", &source).run("generate --deny warnings");
    assert_eq!(run.says(0, &["`Parcel` gets no CRD", "`Recipe` gets no CRD"]).kinds(), ["Mirror"]);
    Project::with_settings("exclude-kinds = [\"Parcel\", \"Recipe\"]", &source)
        .run("generate")
        .quiet();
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
    project.run("generate --rbac roles -o crds").says(0, &["nothing-found"]);

    project.append("wire/Cargo.toml", KUBE);
    project.run("generate").says(1, &["missing-module"]);
    project.write("wire/Cargo.toml", &manifest("wire", ""));
    project.replace("api/src/lib.rs", "bool", "wire::generated::Frame");
    project.run("generate").says(1, &["generated"]);
}

#[test]
fn one_cause_is_reported_once() {
    let fields: String = (0..20).map(|index| format!("f{index}: Missing,\n")).collect();
    let run = Project::with_settings("", &kube("Many", &fields)).run("generate");
    assert_eq!(run.says(1, &["19 more places"]).err.matches("error[").count(), 1);
}

#[test]
fn locked_conventions_follow_the_lock_file() {
    let source =
        kube("Kiln", "/// One\n/// line.\n/// +kubebuilder:validation:Minimum=1\nshelves: u8");
    let project = Project::with_settings(
        &format!("conventions = \"locked\"\n{KUBE}"),
        &format!("use kube::CustomResource;\n{source}"),
    );
    project.run("generate --offline").says(1, &["there is no `Cargo.lock`"]);

    let lock = |release: &str| {
        project.write("Cargo.toml", &manifest("api", &format!("[package.metadata.crdgen]\nconventions = \"locked\"\n[dependencies]\nkube = \"{release}\"")));
        let kube = format!("[[package]]\nname = \"kube\"\nversion = \"{release}\"\n");
        project.write("Cargo.lock", &format!("version = 4\n[[package]]\nname = \"api\"\nversion = \"0.1.0\"\ndependencies = [\"kube\"]\n{kube}"));
        project.run("generate --offline")
    };
    let old = serde_json::json!({ "description": "One line.", "format": "uint8", "minimum": 1, "type": "integer" });
    assert_eq!(lock("0.98.0").quiet().fields()["shelves"], old);
    assert_eq!(lock("0.80.0").says(0, &["counts as 0.88"]).fields()["shelves"], old);
    assert_eq!(lock("3.1.0").quiet().fields()["shelves"]["maximum"], 255);
}

#[test]
fn a_lone_stub_of_a_well_known_project_gets_no_crd() {
    let project = Project::with_settings("", &in_group("cert-manager.io", "Certificate"));
    project.run("generate -o crds").says(1, &["`Certificate`", "groups = ["]);
    assert!(project.list("crds").is_empty());
    project.append("Cargo.toml", "groups = [\"cert-manager.io\"]\n");
    assert_eq!(project.run("generate").quiet().kinds(), ["Certificate"]);
}
