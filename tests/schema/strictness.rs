//! Schemas as strict as the types, and advice on what users regret.

use serde_json::json;

use crate::support::*;

#[test]
fn exact_types_add_what_rust_demands() {
    let fields = "a: u32,\nb: Option<i32>,\n#[schemars(range(min = 1, max = 5))]\nc: u32,\nd: u64,\ne: i64,\n\
        conditions: Vec<Condition>,\n/// +listType=atomic\nothers: Vec<Condition>,";
    let condition = "#[derive(Serialize, Deserialize, JsonSchema)]\nstruct Condition { r#type: String, status: String }";
    let fields = Project::with_settings("exact-types = true", &(kube("A", fields) + condition))
        .run("generate")
        .quiet()
        .fields();
    let limits = |name: &str| {
        json!([fields[name]["format"], fields[name]["minimum"], fields[name]["maximum"]])
    };
    assert_eq!(limits("a"), json!(["int64", 0, u32::MAX]));
    assert_eq!(limits("b"), json!(["int32", i32::MIN, i32::MAX]));
    assert_eq!(limits("c"), json!(["int64", 1, 5]));
    assert_eq!(limits("d"), json!(["int64", 0, null]));
    assert_eq!(limits("e"), json!(["int64", null, null]));
    assert_eq!(fields["conditions"]["x-kubernetes-list-map-keys"], json!(["type"]));
    assert_eq!(fields["others"]["x-kubernetes-list-type"], "atomic");
}

#[test]
fn exact_types_give_a_quantity_its_pattern() {
    let source = kube("A", "a: k8s_openapi::apimachinery::pkg::api::resource::Quantity,");
    let project = Project::with_settings("exact-types = true", &source);
    for (quantity, status) in [("1.5Gi", 0), ("1GB", 1)] {
        let object = format!(
            "{{apiVersion: example.com/v1, kind: A, metadata: {{name: a}}, spec: {{a: {quantity}}}}}"
        );
        project.pipe(&object, "validate -").says(status, &[]);
    }
}

#[test]
fn a_one_of_field_that_is_always_written_is_named() {
    let source = |attributes: &str| {
        let fields = format!("#[serde({attributes})]\nbucket: String,\nurl: Option<String>,");
        marked(&fields).replace(
            "pub struct Spec",
            "/// +kubebuilder:validation:ExactlyOneOf=bucket;url\npub struct Spec",
        )
    };
    generate(&source("default")).reports(0, expect![[r#"
        warning[always-written]: serde writes `bucket` even when empty, and `+kubebuilder:validation:ExactlyOneOf` then counts that as set
         --> api.rs:5:5
          |
        5 | /// +kubebuilder:validation:ExactlyOneOf=bucket;url
          |     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
          |
          = note: at `spec`
          = help: use an `Option`, or `#[serde(skip_serializing_if = ...)]`

    "#]]);
    generate(&source("default, skip_serializing_if = \"String::is_empty\"")).quiet();
}

#[test]
fn an_immutable_field_that_can_be_removed_is_named() {
    let rule = "/// +kubebuilder:validation:XValidation:rule=\"self == oldSelf\"\n";
    generate(&marked(&format!("{rule}class: Option<String>,")))
        .reports(0, expect![[r#"
            warning[removable-immutable]: `class` can still change: the server skips this rule when the field is removed or added
             --> api.rs:6:47
              |
            6 | /// +kubebuilder:validation:XValidation:rule="self == oldSelf"
              |                                               ^^^^^^^^^^^^^^^
              |
              = note: at `spec.class`
              = help: use `+k8s:immutable`, make it required, or give its parent the rule `has(self.class) == has(oldSelf.class)`

        "#]]);
    let guarded = format!(
        "{rule}a: String,\n{rule}/// +kubebuilder:default=x\nb: Option<String>,\n/// +k8s:immutable\nc: Option<String>,"
    );
    generate(&marked(&guarded)).quiet();
}

#[test]
fn a_rule_that_just_misses_a_plural_is_named() {
    let run = |resources: &str| {
        let marker = format!(
            "// +kubebuilder:rbac:groups=example.com,resources={resources},verbs=get\nfn a() {{}}"
        );
        Project::new(&[("api.rs", &(kube("Family", "") + &marker))])
            .run("rbac:roleName=a paths=api.rs output:stdout")
    };
    run("familys/status").reports(0, expect![[r#"
        warning[unknown-resource]: `example.com` has no resource `familys` here, so this grants nothing
         --> api.rs:6:51
          |
        6 | // +kubebuilder:rbac:groups=example.com,resources=familys/status,verbs=get
          |                                                   ^^^^^^^^^^^^^^
          |
          = help: did you mean `families`, the plural of `Family`?

    "#]]);
    run("families;families/status;*;gateways").quiet();
}

#[test]
fn conventions_are_advice_on_request() {
    let fields = "/// Stops.\nstops: Vec<i32>,\n/// Captain.\ncaptain: String,\nseats: i32,\n\
        /// Fine.\n/// +kubebuilder:validation:MaxLength=9\nname: String,";
    let project =
        Project::with_settings("", &marked(fields).replace("{ spec", "{\n/// Spec.\nspec"));
    project.run("lint").quiet();
    let advice = project
        .run("lint --warn conventions")
        .says(0, &["this list has no", "this string has no", "`seats` has no description"]);
    assert_eq!(advice.err.matches("warning[conventions]").count(), 3);
    project.append("Cargo.toml", "warn = [\"conventions\"]");
    project.run("lint --deny warnings").says(1, &[]);
}

#[test]
fn conventions_are_not_asked_of_kubernetes_own_types() {
    let project = Project::with_settings(
        "",
        &marked("/// A.\na: k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta,\nb: bool,"),
    );
    let advice = project.run("lint --warn conventions").ok().err;
    assert!(advice.contains("`b` has no description") && !advice.contains("spec.a"), "{advice}");
}
