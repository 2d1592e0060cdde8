use crdgen::{Code, Generator};
use serde_json::{Value, json};

use crate::support::*;

fn run_of(generator: Generator) -> Run {
    Run {
        code: 0,
        out: generator.generate().unwrap().text().unwrap().to_owned(),
        err: String::new(),
    }
}

const MADE_BY_MACRO: &str = "other::id_type!(Id);";

#[test]
fn types_table_states_a_schema() {
    let source = kube("Thing", "/// The id.\na: Option<Id>, b: other::net::Cidr,") + MADE_BY_MACRO;
    Project::with_settings("", &source)
        .run("generate")
        .says(1, &["`other::id_type!` may define it", "`types` table"]);
    let settings = "types.Id = { type = \"string\" }\ntypes.\"net::Cidr\" = { type = \"string\", format = \"cidr\" }";
    let fields = Project::with_settings(settings, &source).run("generate").quiet().fields();
    assert_eq!(
        fields["a"],
        json!({ "type": "string", "nullable": true, "description": "The id." })
    );
    assert_eq!(fields["b"]["format"], "cidr");
}

#[cfg(feature = "schemars")]
#[test]
fn schema_for_takes_a_compiled_type() {
    /// An id.
    /// ---
    /// +kubebuilder:validation:MaxLength=8
    #[derive(schemars::JsonSchema)]
    struct Id(#[expect(dead_code)] String);

    let project = Project::with_settings("", &(kube("Thing", "a: Id,") + MADE_BY_MACRO));
    let fields = run_of(Generator::new().path(project.path("")).schema_for::<Id>()).fields();
    assert_eq!(fields["a"], json!({ "type": "string", "description": "An id.", "maxLength": 8 }));
}

fn ready_made(marker: &str) -> Value {
    let name =
        json!({ "type": "string", "description": format!("Its name.\n---\nA note.\n{marker}") });
    let spec = json!({ "type": "object", "description": "+kubebuilder:subresource:status", "properties": { "name": name } });
    let schema = json!({ "openAPIV3Schema": { "type": "object", "properties": { "spec": spec } } });
    json!({ "spec": {
        "group": "example.com", "scope": "Cluster", "names": { "kind": "Made", "plural": "mades", "shortNames": [] },
        "versions": [{ "name": "v1", "served": true, "storage": true, "additionalPrinterColumns": [], "schema": schema }],
    } })
}

#[test]
fn ready_made_crd_goes_through_markers_and_the_separator() {
    let project = Project::with_settings("", &kube("Made", "a: Missing,"));
    let generator = Generator::new()
        .path(project.path(""))
        .add_crd(ready_made("+kubebuilder:validation:MaxLength=8"));
    let text = run_of(generator.clone()).out;
    assert!(text.contains("subresources:\n      status: {}") && !text.contains("[]"), "{text}");
    assert_eq!(
        run_of(generator).fields(),
        json!({ "name": { "type": "string", "description": "Its name.", "maxLength": 8 } })
    );
}

#[test]
fn faults_are_data_and_a_readable_report() {
    let project = Project::with_settings("", "");
    let generator = Generator::new().path(project.path(""));
    let error = generator.clone().add_crd(ready_made("+optinal")).generate().unwrap_err();
    assert_eq!(
        (error.diagnostics()[0].code(), error.diagnostics()[0].field()),
        (Code::UnknownMarker, Some("spec.name"))
    );
    assert!(format!("{error:?}").contains("= help: did you mean `optional`?"));
    assert_eq!(generator.add_crd("text").generate().unwrap_err().exit_code(), 2);
}
