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
    generate(&versions("", "")).says(1, &["has no storage version"]);
    generate(&versions(STORAGE, STORAGE))
        .says(1, &["more than one storage version", "api.rs:5:", "api.rs:10:"]);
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
    project.run("generate --storage-version Thing=v9").says(1, &["choose from v1, v2"]);
    project.run("generate --storage-version v9").says(1, &["no kind has a version `v9`"]);
}

#[test]
fn versions_must_agree_on_scope() {
    let source =
        versions("+kubebuilder:resource:scope=Cluster", "+kubebuilder:resource:shortName=t");
    generate(&source).says(1, &["error[kind-conflict]", "scope"]);
}

#[test]
fn kind_defined_twice_is_an_error() {
    generate(&format!("mod a {{ {0} }} mod b {{ {0} }}", kube("Thing", "")))
        .says(1, &["error[duplicate-kind]", "defined twice"]);
    generate(&(kube("Box", "") + &kube("Boxe", ""))).says(1, &["the same plural"]);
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
    misspelt.run("generate").says(1, &["Cargo.toml:6:12", "did you mean `Thing`?"]);
}

#[test]
fn faults_of_other_kinds_do_not_matter() {
    let project = Project::with_settings("", &(kube("Good", "") + &kube("Bad", "a: Missing,")));
    assert_eq!(project.run("generate --kind Good").quiet().kinds(), ["Good"]);
    project.run("generate --kind Godo").says(1, &["did you mean `Good`?"]);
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
    generate(&stub).says(1, &["error[no-kinds]", "disabled"]);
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
    generate(&(kube("Plain", "") + &hidden)).says(1, &["error[macro-kind]", "Generator::add_crd"]);
    let versioned =
        "#[other::versioned]\nmod all {\n#[derive(CustomResource)]\npub struct ThingSpec {}\n}";
    generate(versioned).says(1, &["error[macro-kind]", "`versioned`"]);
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
