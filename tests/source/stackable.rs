//! Stackable's `#[versioned]` and `derive(Fragment)`, as stackable-versioned 0.11 and
//! stackable-operator-derive 0.3 expand them.

use serde_json::{Value, json};

use crate::support::*;

const VERSIONS: &str =
    r#"version(name = "v1alpha1"), version(name = "v1"), version(name = "v2alpha1")"#;

fn module(arguments: &str, crd: &str, fields: &str, more: &str) -> String {
    format!(
        "#[stackable_versioned::versioned({arguments})]
pub mod versioned {{
    #[versioned(crd(group = \"example.com\"{crd}))]
    #[derive(kube::CustomResource, serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
    #[serde(rename_all = \"camelCase\")]
    struct KilnSpec {{
        {fields}
    }}
    {more}
}}
fn print() {{ Kiln::merged_crd(KilnVersion::V1); }}
"
    )
}

/// The spec's fields, by version.
fn fields(source: &str) -> Value {
    let project = Project::with_settings("allow = [\"lossy-versions\"]", source);
    let crd = project.run("generate").quiet().crds().remove(0);
    let of_version = |version: &Value| {
        let spec = &version["schema"]["openAPIV3Schema"]["properties"]["spec"];
        (version["name"].as_str().unwrap().to_owned(), spec["properties"].clone())
    };
    crd["spec"]["versions"].as_array().unwrap().iter().map(of_version).collect()
}

#[test]
fn each_version_has_its_own_fields() {
    let written = r#"
        #[versioned(added(since = "v1"))]
        // +kubebuilder:validation:MaxLength=9
        door_name: String,
        #[versioned(changed(since = "v1", from_type = "bool"), changed(since = "v2alpha1", from_name = "heat"))]
        pub(crate) degrees: String,
        #[versioned(deprecated(since = "v2alpha1"))]
        deprecated_is_lit: bool"#;
    let (text, flag) = (json!({"type": "string"}), json!({"type": "boolean"}));
    let short = json!({"type": "string", "maxLength": 9});
    assert_eq!(
        fields(&module(VERSIONS, "", written, "")),
        json!({
            "v1alpha1": {"heat": flag, "isLit": flag},
            "v1": {"doorName": short, "heat": text, "isLit": flag},
            "v2alpha1": {"doorName": short, "degrees": text, "deprecatedIsLit": flag},
        })
    );
}

#[test]
fn variants_change_and_a_version_has_its_own_imports() {
    let more = r#"
        mod v1 { use super::Old as Size; }
        #[derive(serde::Deserialize, schemars::JsonSchema)]
        enum Fuel { #[versioned(changed(since = "v1", from_name = "Logs"))] Wood, #[versioned(added(since = "v2alpha1"))] Gas }"#;
    let source = module(VERSIONS, "", "fuel: Fuel, size: Size", more)
        + "type Old = bool; type Size = String;";
    let found = fields(&source);
    let of = |field: &str, keyword: &str| {
        ["v1alpha1", "v1", "v2alpha1"].map(|it| found[it][field][keyword].clone())
    };
    assert_eq!(of("fuel", "enum"), [json!(["Logs"]), json!(["Wood"]), json!(["Wood", "Gas"])]);
    assert_eq!(of("size", "type"), ["string", "boolean", "string"]);
}

#[test]
fn the_call_of_merged_crd_names_the_stored_version() {
    let source = module(VERSIONS, r#", kind = "Kiln", plural = "ovens", namespaced"#, "", "");
    let stored = |run: Run| {
        let crd = run.quiet().crds().remove(0);
        assert_eq!(crd["metadata"]["name"], "ovens.example.com");
        assert_eq!(crd["spec"]["versions"][0]["storage"], true);
        crd["spec"]["versions"][0]["name"].clone()
    };
    let project = Project::with_settings("", &source);
    assert_eq!(stored(project.run("generate")), "v1");
    assert_eq!(stored(project.run("generate --storage-version v2alpha1")), "v2alpha1");
}

#[test]
fn a_binary_may_name_the_stored_version_of_a_module_that_the_library_has_too() {
    let source = module(VERSIONS, "", "", "");
    let (types, print) = source.split_once("fn print").unwrap();
    let project = Project::with_settings("", "pub mod crd;");
    project.write("src/crd.rs", types);
    project.write(
        "src/main.rs",
        &format!("mod crd;\nuse crd::{{Kiln, KilnVersion}};\nfn main{print}"),
    );
    let crd = project.run("generate").quiet().crds().remove(0);
    let stored =
        crd["spec"]["versions"].as_array().unwrap().iter().find(|it| it["storage"] == true);
    assert_eq!(stored.unwrap()["name"], "v1");
}

#[test]
fn a_fault_points_at_the_users_line_once() {
    let source =
        module(VERSIONS, "", "/// +kubebuilder:validation:MaxLenght=3\n        name: String,", "");
    let project = Project::with_settings("", &source);
    project.run("generate").reports(
        1,
        expect![[r#"
        error[unknown-marker]: there is no marker `kubebuilder:validation:MaxLenght`
         --> src/lib.rs:7:13
          |
        7 |         /// +kubebuilder:validation:MaxLenght=3
          |             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = note: at `spec.name`
          = help: did you mean `kubebuilder:validation:MaxLength`?

    "#]],
    );
    project.run("lint --fix").ok();
    assert_eq!(project.read("src/lib.rs"), source.replace("MaxLenght", "MaxLength"));
}

#[test]
fn an_unknown_argument_is_an_error() {
    generate(&module(VERSIONS, "", "#[versioned(moved(since = \"v1\"))] a: u8", "")).reports(
        1,
        expect![[r#"
            error[attribute]: crdgen does not know the argument `moved` of `versioned`
             --> api.rs:7:21
              |
            7 |         #[versioned(moved(since = "v1"))] a: u8
              |                     ^^^^^
              |
              = help: update crdgen, or pipe what your binary prints to `crdgen generate --from -`

        "#]],
    );
    for (arguments, crd) in [(&*format!("{VERSIONS}, options(flat)"), ""), (VERSIONS, ", served")] {
        generate(&module(arguments, crd, "", "")).says(1, &["does not know the argument"]);
    }
}

#[test]
fn a_loss_between_versions_is_refused_unless_the_macro_converts() {
    let lossy = "#[versioned(added(since = \"v2alpha1\"))] a: Option<bool>";
    generate(&module(VERSIONS, "", lossy, "")).says(0, &["warning[lossy-versions]"]);
    let skipping = format!("{VERSIONS}, skip(try_convert)");
    generate(&module(&skipping, "", lossy, "")).says(1, &["error[lossy-versions]"]);
}

#[test]
fn a_kind_behind_a_feature_keeps_its_crd() {
    let source = kube("Pier", "") + &module(VERSIONS, "", "", "");
    let project = Project::with_settings("output = \"all.yaml\"", &source);
    project.run("generate").quiet();
    project.replace("src/lib.rs", "#[stackable", "#[cfg(windows)] #[stackable");
    project.run("generate").ok();
    assert!(project.read("all.yaml").contains("kilns.example.com"));
}

#[test]
fn a_fragment_has_only_docs_and_forwarded_attributes() {
    let more = r#"
        pub trait FromFragment { type Fragment; }
        impl FromFragment for bool { type Fragment = Option<bool>; }
        #[derive(stackable_operator_derive::Fragment, serde::Serialize)]
        #[fragment(path_overrides(fragment = "crate"), bound = "T: FromFragment")]
        #[fragment_attrs(derive(serde::Deserialize, schemars::JsonSchema), serde(rename_all = "UPPERCASE"))]
        pub struct Door<T> {
            /// Whether it is.
            #[serde(rename = "unseen")]
            pub open: T,
            #[cfg_attr(unix, fragment_attrs(serde(rename = "bolt")))]
            pub locked: bool
        }"#;
    let door =
        &generate(&(kube("Kiln", "door: DoorFragment<bool>") + more)).quiet().fields()["door"];
    assert_eq!(
        door["properties"],
        json!({
            "OPEN": {"description": "Whether it is.", "type": "boolean", "nullable": true},
            "bolt": {"type": "boolean", "nullable": true},
        })
    );
}
