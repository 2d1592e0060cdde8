use serde_json::{Value, json};

use crate::support::*;

fn versions(v1: &str, v2: &str) -> String {
    let version = |name, marker| {
        format!(
            "pub mod {name} {{\n/// +kubebuilder:object:root=true\n/// {marker}\npub struct Thing {{}}\n}}\n"
        )
    };
    format!("//! +groupName=example.com\n{}{}", version("v1", v1), version("v2", v2))
}

fn stored(run: Run) -> Value {
    run.crds()[0]["spec"]["versions"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|v| v["storage"] == true)
        .map(|v| v["name"].clone())
        .collect()
}

const STORAGE: &str = "+kubebuilder:storageversion";

#[test]
fn exactly_one_version_is_stored() {
    assert_eq!(stored(generate(&versions("", STORAGE))), json!(["v2"]));
    generate(&versions("", "")).reports(1, expect![[r#"
        error[storage-version]: `Thing` has no storage version
         --> api.rs:5:12
          |
        5 | pub struct Thing {}
          |            ^^^^^
          |
          = note: its versions are v1, v2
          = help: mark one `+kubebuilder:storageversion`, or name it with `--storage-version` or the `storage-versions` setting, which `crdgen init` takes from a committed CRD

    "#]]);
    generate(&versions(STORAGE, STORAGE)).reports(
        1,
        expect![[r#"
            error[storage-version]: `Thing` has more than one storage version
              --> api.rs:10:12
               |
            10 | pub struct Thing {}
               |            ^^^^^
               |
              ::: api.rs:5:12
               |
             5 | pub struct Thing {}
               |            ----- the other one
               |
               = help: leave the mark on only one

        "#]],
    );
}

#[test]
fn flag_beats_setting_beats_marker() {
    let project =
        Project::with_settings("storage-versions = { Thing = \"v1\" }", &versions("", STORAGE));
    assert_eq!(stored(project.run("generate")), json!(["v1"]));
    assert_eq!(stored(project.run("generate --storage-version v2")), json!(["v2"]));
    assert_eq!(
        stored(project.run("generate --storage-version thing.example.com=v2")),
        json!(["v2"])
    );
    project.run("generate --storage-version Thing=v9").reports(
        1,
        expect![[r#"
        error[storage-version]: `Thing` has no version `v9` to store
         --> src/lib.rs:5:12
          |
        5 | pub struct Thing {}
          |            ^^^^^
          |
          = help: choose from v1, v2

    "#]],
    );
    project.run("generate --storage-version v9").reports(
        1,
        expect![[r#"
        error[storage-version]: no kind has a version `v9`
         |
         = help: give `--storage-version` as `VERSION` or `KIND=VERSION`

    "#]],
    );
}

#[test]
fn versions_must_agree_on_scope() {
    let source =
        versions("+kubebuilder:resource:scope=Cluster", "+kubebuilder:resource:shortName=t");
    generate(&source).reports(1, expect![[r#"
        error[storage-version]: `Thing` has no storage version
         --> api.rs:5:12
          |
        5 | pub struct Thing {}
          |            ^^^^^
          |
          = note: its versions are v1, v2
          = help: mark one `+kubebuilder:storageversion`, or name it with `--storage-version` or the `storage-versions` setting, which `crdgen init` takes from a committed CRD

        error[kind-conflict]: the scope of `Thing` is `Namespaced` in v2 and `Cluster` in v1
          --> api.rs:10:12
           |
        10 | pub struct Thing {}
           |            ^^^^^
           |
          ::: api.rs:5:12
           |
         5 | pub struct Thing {}
           |            ----- the other one
           |
           = help: all versions of a kind share it; make them agree

    "#]]);
}

#[test]
fn kind_defined_twice_is_an_error() {
    generate(&format!("mod a {{ {0} }} mod b {{ {0} }}", kube("Thing", ""))).reports(
        1,
        expect![[r#"
            error[duplicate-kind]: `Thing` is defined twice in `example.com/v1`
             --> api.rs:8:12
              |
            8 | pub struct ThingSpec {
              |            ^^^^^^^^^
              |
             ::: api.rs:3:12
              |
            3 | pub struct ThingSpec {
              |            --------- the other one
              |
              = help: remove one, or give it another version

        "#]],
    );
    generate(&(kube("Box", "") + &kube("Boxe", ""))).reports(
        1,
        expect![[r#"
        error[duplicate-kind]: `Boxe` and `Box` have the same plural, `boxes`
         --> api.rs:8:12
          |
        8 | pub struct BoxeSpec {
          |            ^^^^^^^^
          |
         ::: api.rs:3:12
          |
        3 | pub struct BoxSpec {
          |            ------- the other one
          |
          = help: give one of them another plural

    "#]],
    );
}

#[test]
fn a_setting_gives_the_conversion_webhook() {
    let settings =
        "conversion.Thing.service = { namespace = \"ops\", name = \"hook\", path = \"/convert\" }";
    let crd =
        Project::with_settings(settings, &versions("", STORAGE)).run("generate").crds().remove(0);
    let client = json!({ "service": { "namespace": "ops", "name": "hook", "path": "/convert" } });
    let webhook = json!({ "clientConfig": client, "conversionReviewVersions": ["v1"] });
    assert_eq!(crd["spec"]["conversion"], json!({ "strategy": "Webhook", "webhook": webhook }));
    let misspelt =
        Project::with_settings(&settings.replace("Thing", "Thign"), &versions("", STORAGE));
    misspelt.run("generate").reports(
        1,
        expect![[r#"
        error[no-kinds]: there is no kind `Thign`
         --> Cargo.toml:6:12
          |
        6 | conversion.Thign.service = { namespace = "ops", name = "hook", path = "/convert" }
          |            ^^^^^
          |
          = help: did you mean `Thing`?

    "#]],
    );
}

#[test]
fn faults_of_other_kinds_do_not_matter() {
    let project = Project::with_settings("", &(kube("Good", "") + &kube("Bad", "a: Missing,")));
    assert_eq!(project.run("generate --kind Good").quiet().kinds(), ["Good"]);
    project.run("generate --kind Godo").reports(
        1,
        expect![[r#"
        error[no-kinds]: there is no kind `Godo`
         |
         = help: did you mean `Good`?

    "#]],
    );
}

#[test]
fn other_projects_kinds_draw_a_warning_until_groups_are_chosen() {
    let source = kube("Mine", "")
        + &kube("Also", "").replace("example.com", "apps.example.com")
        + &kube("Route", "").replace("example.com", "knative.dev");
    let all = Project::with_settings("", &source).run("generate");
    let setting = "groups = [\"apps.example.com\", \"example.com\"]";
    assert_eq!(all.says(0, &["warning[foreign-kinds]", setting]).kinds(), ["Also", "Mine"]);
    for settings in [
        "groups = [\"*example.com\"]",
        "exclude-groups = [\"knative.dev\"]",
        "kinds = [\"Mine\", \"Also\"]",
    ] {
        assert_eq!(
            Project::with_settings(settings, &source).run("generate").quiet().kinds(),
            ["Also", "Mine"]
        );
    }
}

#[test]
fn disabled_schema_is_skipped_unless_selected() {
    let stub = kube("Stub", "a: bool,").replace("kind =", "schema = \"disabled\", kind =");
    let project = Project::with_settings("", &(kube("Mine", "") + &stub));
    assert_eq!(project.run("generate").kinds(), ["Mine"]);
    assert_eq!(project.run("generate --kind Stub").fields()["a"]["type"], "boolean");
    generate(&stub).reports(
        1,
        expect![[r#"
        error[no-kinds]: no kinds were found
         --> api.rs:3:12
          |
        3 | pub struct StubSpec {
          |            ^^^^^^^^
          |
          = note: a kind with `schema = "disabled"` is skipped
          = help: select it, or mark it `+kubebuilder:object:root=true`

    "#]],
    );
}

#[test]
fn kinds_in_macro_rules_are_found() {
    let source = r#"
        macro_rules! kind { ($spec:ident, $name:literal, $($field:ident: $ty:ty),*) => {
            #[derive(CustomResource)] #[kube(group = "example.com", version = "v1", kind = $name)]
            pub struct $spec { $($field: $ty),* }
        } }
        kind!(ASpec, "A", size: bool);"#;
    assert_eq!(generate(source).quiet().fields(), json!({ "size": { "type": "boolean" } }));
}

#[test]
fn macro_that_hides_a_kind_is_an_error() {
    let hidden = format!("other::expand! {{ {} }}", kube("Hidden", ""));
    generate(&(kube("Plain", "") + &hidden)).reports(1, expect![[r#"
        error[macro-kind]: `expand!` seems to define a kind, and cannot be expanded without compiling
         --> api.rs:6:1
          |
        6 | other::expand! { #[derive(CustomResource, Serialize, Deserialize, JsonSchema)]
          | ^^^^^^^^^^^^^
          |
          = help: pipe what your binary prints to `crdgen generate --from -`; or hand `Kind::crd()` to `Generator::add_crd` from an xtask, and allow `macro-kind`

    "#]]);
    let versioned =
        "#[other::versioned]\nmod all {\n#[derive(CustomResource)]\npub struct ThingSpec {}\n}";
    generate(versioned).reports(1, expect![[r#"
        error[macro-kind]: the kind of `ThingSpec` is completed by the attribute macro `versioned`
         --> api.rs:4:12
          |
        4 | pub struct ThingSpec {}
          |            ^^^^^^^^^
          |
          = help: pipe what your binary prints to `crdgen generate --from -`; or hand `Kind::crd()` to `Generator::add_crd` from an xtask, and allow `macro-kind`

    "#]]);
}

#[test]
fn nested_metadata_keeps_its_labels() {
    let project = Project::new(&[(
        "api.rs",
        &marked("a: k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta,"),
    )]);
    assert_eq!(
        project.run("generate api.rs").fields()["a"]["properties"]["labels"]["type"],
        "object"
    );
    assert_eq!(
        project.run("generate api.rs --embedded-metadata=false").fields()["a"],
        json!({ "type": "object" })
    );
}
