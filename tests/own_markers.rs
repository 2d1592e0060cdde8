//! The markers that only crdgen has, and the two forms of a one-of rule.

use serde_json::{Value, json};

use crate::support::*;

const LOAD: &str = "pub struct Load {\n/// Parcels. They are stacked.\nparcels: Vec<Parcel>,\nnote: Option<String> }\n\
    pub struct Parcel {\n/// A label. It is glued on.\nlabel: String }\n";

fn with_load(markers: &str) -> Run {
    let markers = String::from_iter(markers.lines().map(|line| format!("/// {line}\n")));
    generate(&(marked(&format!("/// Own text. More.\n{markers}a: Load,\nb: Load,")) + LOAD))
}

fn columns(run: Run) -> Value {
    run.crds()[0]["spec"]["versions"][0]["additionalPrinterColumns"].clone()
}

#[test]
fn at_changes_one_use_of_a_type() {
    let fields = with_load(
        "+crdgen:at=parcels +listMapKey=label\n+crdgen:at=\"parcels\" +listType=map\n\
         +crdgen:at=\"parcels[*].label\" +kubebuilder:validation:MaxLength=9\n+crdgen:at=note +required",
    );
    let fields = fields.ok().fields();
    let parcels = &fields["a"]["properties"]["parcels"];
    assert_eq!(parcels["x-kubernetes-list-map-keys"], json!(["label"]));
    assert_eq!(parcels["items"]["properties"]["label"]["maxLength"], 9);
    assert_eq!(fields["a"]["required"], json!(["note", "parcels"]));
    assert_eq!(fields["b"], with_load("").ok().fields()["b"]);
}

#[test]
fn at_can_drop_a_schema_and_freeze_a_field() {
    let fields = with_load(
        "+crdgen:at=parcels +kubebuilder:validation:Schemaless\n+crdgen:at=note +k8s:immutable",
    );
    let load = &fields.ok().fields()["a"];
    assert_eq!(load["properties"]["parcels"]["x-kubernetes-preserve-unknown-fields"], true);
    assert_eq!(load["properties"]["parcels"].get("items"), None);
    assert_eq!(load["x-kubernetes-validations"][0]["rule"], "!has(oldSelf.note) || has(self.note)");
}

#[test]
fn a_path_that_leads_nowhere_is_an_error() {
    for (marker, part) in [
        ("+crdgen:at=parcels.*.lable +nullable", "did you mean `label`?"),
        ("+crdgen:at=parcels.label +nullable", "put `*` before it"),
        ("+crdgen:at=note.* +nullable", "for a list or a map"),
        ("+crdgen:at=parcels.* +optional", "only a field"),
        ("+crdgen:at=note +listType=set", "is for lists"),
        ("+crdgen:ta=note +nullable", "did you mean `crdgen:at`?"),
    ] {
        with_load(marker).says(1, &[part, ".rs:7:"]);
    }
}

#[test]
fn advice_on_cost_gives_a_marker_that_works() {
    let rule = "/// +kubebuilder:validation:XValidation:rule=\"self.matchExpressions.all(a, self.matchExpressions.exists_one(b, a.key == 'x'))\"\n";
    let source = |extra: &str| {
        marked(&format!(
            "{rule}{extra}a: k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector,"
        ))
    };
    let generate = |source: &str| {
        let project = Project::copy_of("golden");
        project.write("markers-kubernetes/src/lib.rs", source);
        project.run("generate markers-kubernetes -o -")
    };
    let advice = generate(&source("")).says(1, &["` on `spec.a`"]).err;
    let marker =
        advice.split('`').find(|part| part.starts_with("+crdgen:at=\"matchExpressions\"")).unwrap();
    generate(&source(&format!("/// {marker}\n"))).ok();
}

#[test]
fn descriptions_are_cut_below_one_field() {
    let fields = with_load("+crdgen:maxDescLen=12\n+crdgen:at=parcels +crdgen:maxDescLen=0")
        .quiet()
        .fields();
    let parcels = &fields["a"]["properties"]["parcels"];
    assert_eq!(
        [&fields["a"]["description"], &parcels["description"]],
        ["Own text. More.", "Parcels."]
    );
    assert_eq!(parcels["items"]["properties"]["label"].get("description"), None);
    assert_eq!(fields["b"]["properties"]["parcels"]["description"], "Parcels. They are stacked.");
}

#[test]
fn columns_come_in_the_order_of_their_fields_and_end_with_the_age() {
    let fields = "/// +crdgen:column\n#[serde(rename = \"x.y\")] z: i32,\n/// +crdgen:column:priority=1\n\
        last_seen: Option<k8s_openapi::apimachinery::pkg::apis::meta::v1::Time>,\n\
        /// +crdgen:at=note +crdgen:column:name=Why\nload: Load,";
    assert_eq!(
        columns(generate(&(marked(fields) + LOAD)).ok()),
        json!([
            { "name": "X Y", "type": "integer", "jsonPath": ".spec.x\\.y" },
            { "name": "Last Seen", "type": "date", "jsonPath": ".spec.last_seen", "priority": 1 },
            { "name": "Why", "type": "string", "jsonPath": ".spec.load.note" },
            { "name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp" },
        ])
    );
}

#[test]
fn a_column_shows_one_value_under_one_name() {
    let with_column = |field: &str| {
        generate(
            &(marked("a: Load, b: Load,")
                + &LOAD.replace(field, &format!("/// +crdgen:column\n{field}"))),
        )
    };
    with_column("label:").says(1, &["under a list or a map", "spec.a.parcels[*].label"]);
    with_column("note:").says(0, &["two columns are named \"Note\""]);
}

#[test]
fn the_cheaper_one_of_rule_comes_just_where_the_other_is_refused() {
    for (fields, bound) in [("a;b", 188_679), ("a;b;c", 147_058)] {
        let source = |limit: u32| {
            marked(&format!("/// +kubebuilder:validation:MaxItems={limit}\nall: Vec<One>,"))
                + &format!("/// +kubebuilder:validation:ExactlyOneOf={fields}\n")
                + "pub struct One { a: Option<bool>, b: Option<bool>, c: Option<bool> }"
        };
        let rule = |limit| {
            let fields = generate(&source(limit)).ok().fields();
            fields["all"]["items"]["x-kubernetes-validations"][0]["rule"]
                .as_str()
                .unwrap()
                .to_owned()
        };
        assert!(rule(bound).starts_with("[has(self.a),"));
        assert!(rule(bound + 1).starts_with("(has(self.a)?1:0)+(has(self.b)?1:0)"));
        let text =
            generate(&source(bound)).out.replace(&bound.to_string(), &(bound + 1).to_string());
        Project::new(&[("crd.yaml", &text)]).run("lint crd.yaml").says(1, &["cel-cost"]);
    }
}
