//! The marker or the setting that closes a difference from a committed CRD.

use crdgen_check::json::{list, text};
use serde_json::Value;

use crate::commands::verify::difference::{Difference, Part};

pub(super) const OVERRIDES: &str =
    "patch the CRD with the `overrides` setting, or accept the change";

/// The keywords whose marker is `+kubebuilder:validation:` and their own name, in upper camel case.
const VALIDATIONS: &[&str] = &[
    "exclusiveMaximum",
    "exclusiveMinimum",
    "format",
    "maxItems",
    "maxLength",
    "maxProperties",
    "maximum",
    "minItems",
    "minLength",
    "minProperties",
    "minimum",
    "multipleOf",
    "pattern",
];

/// `generated` is the CRD that crdgen gives.
pub(super) fn remedy(difference: &Difference, generated: &Value) -> String {
    let Difference { path, theirs, ours } = difference;
    let advisable = theirs.as_ref().filter(|_| fits_type(difference, generated));
    let markers = advisable.map(|wanted| match difference.is_in_schema() {
        true => field_markers(difference, wanted),
        false => kind_markers(difference, wanted),
    });
    if let Some(markers) = markers.filter(|markers| !markers.is_empty()) {
        let place = if difference.field().is_empty() { "kind" } else { "field" };
        return format!("mark the {place} `{}`", markers.join("` and `"));
    }
    match (path.last(), difference.keyword(), ours) {
        _ if matches!(difference.field().as_str(), "apiVersion" | "kind" | "metadata") => {
            "the server keeps `apiVersion`, `kind` and `metadata` whether or not a CRD lists them; accept the change"
        }
        (Some(Part::Field(_)), _, None) => {
            "add the field to the type, or else the server will prune it from every object"
        }
        (Some(Part::Version(_)), _, None) => {
            "define that version too, or else objects that are stored in it cannot be read"
        }
        (Some(Part::Field(_) | Part::Version(_)), ..) => {
            "the CRD seems out of date; if so, accept the change"
        }
        (_, "description", _) if difference.is_in_schema() => {
            "edit the doc comment, or accept the change"
        }
        // A marker would only make the schema contradict what serde reads and writes.
        (_, "type", _) if difference.is_in_schema() => {
            "the CRD seems out of date; if so, accept the change, and if not, change the Rust type"
        }
        (_, "required", _) if theirs.as_ref().is_some_and(|required| *required == false) => {
            "serde needs the field; make it an `Option`, add `#[serde(default)]`, or accept the change"
        }
        (_, "storage", _) => "name the stored version in the `storage-versions` setting",
        (_, "preserveUnknownFields", _) => "set `explicit-pruning = true`",
        _ if path.contains(&Part::Key("conversion".into())) => {
            "state the webhook in the `conversion` setting"
        }
        _ => OVERRIDES,
    }
    .to_owned()
}

/// Whether a marker for the keyword suits the type that the Rust field has.
fn fits_type(difference: &Difference, generated: &Value) -> bool {
    let schema = difference.schema_in(generated);
    let suitable: &[&str] = match difference.keyword() {
        "minLength" | "maxLength" | "pattern" => &["string", ""],
        "minItems" | "maxItems" | "x-kubernetes-list-type" | "x-kubernetes-list-map-keys" => {
            &["array"]
        }
        "minProperties" | "maxProperties" | "x-kubernetes-map-type" => &["object"],
        keyword if keyword.ends_with("imum") || keyword == "multipleOf" => &["integer", "number"],
        _ => return true,
    };
    suitable.contains(&text(&schema["type"]))
}

/// As a marker's argument.
fn argument(value: &Value) -> String {
    match value.as_str() {
        Some(word)
            if !word.is_empty() && word.chars().all(|c| c.is_ascii_alphabetic() || c == '-') =>
        {
            word.to_owned()
        }
        _ => value.to_string(),
    }
}

fn joined(values: &Value) -> String {
    Vec::from_iter(list(values).iter().map(argument)).join(";")
}

/// An object as `key=value,key=value`.
fn arguments(object: &Value) -> String {
    let entries = object.as_object().into_iter().flatten();
    let named = entries
        .map(|(key, value)| format!("{}={}", key.replace("jsonPath", "JSONPath"), argument(value)));
    Vec::from_iter(named).join(",")
}

/// A marker for each entry of a list that the generated CRD lacks.
fn for_each_missing(difference: &Difference, wanted: &Value, marker: &str) -> Vec<String> {
    let present = difference.ours.as_ref().map_or(&[][..], list);
    let missing = list(wanted).iter().filter(|entry| !present.contains(entry));
    missing.map(|entry| format!("+kubebuilder:{marker}:{}", arguments(entry))).collect()
}

fn field_markers(difference: &Difference, wanted: &Value) -> Vec<String> {
    // A marker on a list reaches its items through `items:`. None is proposed for what lies deeper.
    let above =
        difference.path.iter().rev().skip(1).take_while(|part| !matches!(part, Part::Field(_)));
    let steps = above.filter(
        |part| matches!(part, Part::Key(key) if key == "items" || key == "additionalProperties"),
    );
    let items = match Vec::from_iter(steps)[..] {
        [] => "",
        [Part::Key(key)] if key == "items" => "items:",
        _ => return Vec::new(),
    };
    let validation =
        |name: &str, value: String| format!("+kubebuilder:validation:{items}{name}={value}");
    let marker = match difference.keyword() {
        keyword if VALIDATIONS.contains(&keyword) => {
            let whole = wanted
                .as_f64()
                .filter(|number| number.fract() == 0.0)
                .map(|number| format!("{number}"));
            validation(
                &heck::AsUpperCamelCase(keyword).to_string(),
                whole.unwrap_or_else(|| argument(wanted)),
            )
        }
        // Under any other value, the server would store what serde cannot read.
        "enum" if !is_narrower(wanted, difference.ours.as_ref()) => return Vec::new(),
        "enum" => validation("Enum", joined(wanted)),
        "x-kubernetes-validations" => {
            return for_each_missing(difference, wanted, &format!("validation:{items}XValidation"));
        }
        "x-kubernetes-preserve-unknown-fields" => {
            format!("+kubebuilder:validation:{items}XPreserveUnknownFields")
        }
        "x-kubernetes-embedded-resource" => {
            format!("+kubebuilder:validation:{items}XEmbeddedResource")
        }
        _ if !items.is_empty() => return Vec::new(),
        "x-kubernetes-list-type" => format!("+listType={}", text(wanted)),
        "x-kubernetes-map-type" => format!("+mapType={}", text(wanted)),
        "x-kubernetes-list-map-keys" => {
            return list(wanted)
                .iter()
                .map(|key| format!("+listMapKey={}", argument(key)))
                .collect();
        }
        "default" => format!("+default={wanted}"),
        "title" => format!("+kubebuilder:title={}", argument(wanted)),
        "nullable" => "+nullable".to_owned(),
        "required" if *wanted == true => "+required".to_owned(),
        _ => return Vec::new(),
    };
    vec![marker]
}

fn is_narrower(wanted: &Value, ours: Option<&Value>) -> bool {
    ours.is_none_or(|ours| list(wanted).iter().all(|value| list(ours).contains(value)))
}

fn kind_markers(difference: &Difference, wanted: &Value) -> Vec<String> {
    let marker = match difference.keyword() {
        "additionalPrinterColumns" => return for_each_missing(difference, wanted, "printcolumn"),
        "selectableFields" => return for_each_missing(difference, wanted, "selectablefield"),
        "shortNames" => format!("resource:shortName={}", joined(wanted)),
        "categories" => format!("resource:categories={}", joined(wanted)),
        "singular" => format!("resource:singular={}", argument(wanted)),
        "scope" => format!("resource:scope={}", argument(wanted)),
        "status" => "subresource:status".to_owned(),
        "subresources" if wanted.get("status").is_some() => "subresource:status".to_owned(),
        "served" if *wanted == false => "unservedversion".to_owned(),
        "deprecated" => "deprecatedversion".to_owned(),
        "deprecationWarning" => format!("deprecatedversion:warning={wanted}"),
        _ => return Vec::new(),
    };
    vec![format!("+kubebuilder:{marker}")]
}
