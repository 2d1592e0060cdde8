//! The markers that speak of a kind rather than of its schema.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use crdgen_markers::Role;
use serde_json::{Map, Value, json};

use super::{Comment, KindVersion, SpannedMarker};

/// Applies the markers of a root's comment. Gives whether the version stays in the CRD.
pub(crate) fn apply_kind_markers(
    kind_version: &mut KindVersion,
    comment: &Comment,
    faults: &mut Vec<Diagnostic>,
) -> bool {
    for spanned in &comment.markers {
        let value = spanned.marker.value();
        match spanned.marker.role() {
            Role::Resource => resource(kind_version, value),
            Role::Metadata => faults.extend(metadata(kind_version, spanned).err()),
            Role::Status => kind_version.add_subresource("status", json!({})),
            Role::Scale => {
                let names = [
                    ("specpath", "specReplicasPath"),
                    ("statuspath", "statusReplicasPath"),
                    ("selectorpath", "labelSelectorPath"),
                ];
                kind_version.add_subresource("scale", renamed(value, &names).into());
            }
            Role::PrintColumn => {
                let mut column = renamed(value, &[("JSONPath", "jsonPath")]);
                column.retain(|_, value| value != 0 && value != "");
                kind_version.push("additionalPrinterColumns", column.into());
            }
            Role::SelectableField => kind_version
                .push("selectableFields", renamed(value, &[("JSONPath", "jsonPath")]).into()),
            Role::StorageVersion => kind_version.storage = Some(true),
            Role::UnservedVersion => {
                drop(kind_version.entries.insert("served".into(), false.into()))
            }
            Role::DeprecatedVersion => {
                kind_version.entries.insert("deprecated".into(), true.into());
                kind_version.entries.extend(renamed(value, &[("warning", "deprecationWarning")]));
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

fn resource(kind_version: &mut KindVersion, arguments: &Value) {
    kind_version.states_names = true;
    for (name, value) in arguments.as_object().into_iter().flatten() {
        let text = value.as_str().unwrap_or_default().to_owned();
        match name.as_str() {
            "path" => kind_version.plural = text,
            "singular" => kind_version.singular = text,
            "scope" => kind_version.cluster_scoped = text == "Cluster",
            "shortName" => kind_version.short_names = strings(value),
            _ => kind_version.categories = strings(value),
        }
    }
}

fn metadata(kind_version: &mut KindVersion, spanned: &SpannedMarker) -> Result<(), Diagnostic> {
    for (name, map) in
        [("annotations", &mut kind_version.annotations), ("labels", &mut kind_version.labels)]
    {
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
