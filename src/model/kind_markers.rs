//! The markers that speak of a kind rather than of its schema.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_markers::Role;
use serde_json::{Map, Value, json};

use super::{Comment, KindVersion, SpannedMarker};

/// Applies the markers of a root's comment. Gives whether the version stays in the CRD.
pub(crate) fn apply_kind_markers(
    facts: &mut KindVersion,
    comment: &Comment,
    faults: &mut Vec<Diagnostic>,
) -> bool {
    for spanned in &comment.markers {
        let value = spanned.marker.value();
        match spanned.marker.role() {
            Role::Resource => resource(facts, value),
            Role::Metadata => faults.extend(metadata(facts, spanned).err()),
            Role::Status => facts.add_subresource("status", json!({})),
            Role::Scale => {
                let names = [
                    ("specpath", "specReplicasPath"),
                    ("statuspath", "statusReplicasPath"),
                    ("selectorpath", "labelSelectorPath"),
                ];
                facts.add_subresource("scale", renamed(value, &names).into());
            }
            Role::PrintColumn => {
                let mut column = renamed(value, &[("JSONPath", "jsonPath")]);
                column.retain(|_, value| value != 0 && value != "");
                facts.push("additionalPrinterColumns", column.into());
            }
            Role::SelectableField => {
                facts.push("selectableFields", renamed(value, &[("JSONPath", "jsonPath")]).into())
            }
            Role::StorageVersion => facts.storage = Some(true),
            Role::UnservedVersion => drop(facts.entries.insert("served".into(), false.into())),
            Role::DeprecatedVersion => {
                facts.entries.insert("deprecated".into(), true.into());
                facts.entries.extend(renamed(value, &[("warning", "deprecationWarning")]));
            }
            _ => {}
        }
    }
    comment.find(Role::SkipVersion).is_none()
}

/// A marker's arguments under the names that a CRD has for them.
fn renamed(arguments: &Value, names: &[(&str, &str)]) -> Map<String, Value> {
    let rename = |(key, value): (&String, &Value)| {
        let name = names.iter().find(|(old, _)| old == key).map_or(key.as_str(), |(_, new)| new);
        (name.to_owned(), value.clone())
    };
    arguments.as_object().into_iter().flatten().map(rename).collect()
}

fn strings(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).map(str::to_owned).collect()
}

fn resource(facts: &mut KindVersion, arguments: &Value) {
    facts.states_names = true;
    for (name, value) in arguments.as_object().into_iter().flatten() {
        let text = value.as_str().unwrap_or_default().to_owned();
        match name.as_str() {
            "path" => facts.plural = text,
            "singular" => facts.singular = text,
            "scope" => facts.cluster_scoped = text == "Cluster",
            "shortName" => facts.short_names = strings(value),
            _ => facts.categories = strings(value),
        }
    }
}

fn metadata(facts: &mut KindVersion, spanned: &SpannedMarker) -> Result<(), Diagnostic> {
    for (name, map) in [("annotations", &mut facts.annotations), ("labels", &mut facts.labels)] {
        for entry in strings(&spanned.marker.value()[name]) {
            let (key, value) = entry.split_once('=').ok_or_else(|| {
                spanned
                    .diagnose(Code::BadMarker, format!("`{entry}` has no value"))
                    .with_help("write it as `\"key=value\"`")
            })?;
            map.insert(key.to_owned(), value.to_owned());
        }
    }
    Ok(())
}
