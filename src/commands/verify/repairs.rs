//! Tells the differences that crdgen's repairs make from those that nobody meant.

use crdgen_base::Step;
use crdgen_check::json::list;
use crdgen_check::schema::StructuralSchema;
use serde_json::Value;

use super::difference::Difference;
use crate::pipeline::loading::Loaded;
use crate::schema::{Repair, RepairedField};

const JUNCTORS: [&str; 4] = ["allOf", "anyOf", "oneOf", "not"];

/// Why a difference is there, if a repair has made it. `theirs` is the CRD that `ours` differs from.
pub(in crate::commands) fn reason_for(
    difference: &Difference,
    theirs: &Value,
    ours: &Loaded,
) -> Option<&'static str> {
    let [_, _, Step::Index(version), ..] = difference.steps(&ours.object)[..] else { return None };
    if !difference.is_in_schema() {
        return None;
    }
    let mut repairs = ours.repairs.get(version)?.iter();
    let repaired = repairs.find(|repaired| explains(repaired, difference, theirs, &ours.object))?;
    Some(repaired.repair.reason())
}

fn explains(
    repaired: &RepairedField,
    difference: &Difference,
    theirs: &Value,
    ours: &Value,
) -> bool {
    let RepairedField { field, repair } = repaired;
    let (place, keyword) = (difference.field(), difference.keyword());
    let parent = field.rsplit_once('.').map_or("", |(parent, _)| parent);
    // An empty keyword stands for the field as a whole.
    let is_own = |keywords: &[&str]| place == *field && keywords.contains(&keyword);
    let is_sibling = |name: &str| place == child(parent, name) && keyword.is_empty();
    // The junctors of an enum name the fields of its variants.
    let is_in_parents_junctor = place == parent && JUNCTORS.contains(&keyword);

    match repair {
        Repair::NullBesideEnum => {
            is_own(&["enum", "allOf", "maxLength"]) && has_same_values(difference, theirs, ours)
        }
        Repair::NullOfNone | Repair::UnreadableNull => is_own(&["nullable"]),
        Repair::SerdeName(by_schemars) => {
            is_own(&[""]) || is_sibling(by_schemars) || is_in_parents_junctor
        }
        Repair::SecondName(name) => {
            is_own(&["default", "required"]) || is_sibling(name) || is_in_parents_junctor
        }
        Repair::SerdeShape | Repair::Written => {
            let is_of_child = place.rsplit_once('.').is_some_and(|(above, _)| above == field);
            is_own(&["", "enum", "type"])
                || is_own(&JUNCTORS)
                || (is_of_child && keyword.is_empty())
        }
        Repair::NeverWritten | Repair::Needed => is_own(&["required"]) || is_in_parents_junctor,
        Repair::NoVariant => is_own(&JUNCTORS),
        Repair::SkippedValue => is_own(&["default"]),
        Repair::UnusableBound | Repair::IntegerRange => {
            is_own(&["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "format"])
        }
        Repair::DefaultInOneOf(name) => place == child(field, name) && keyword == "default",
    }
}

fn child(parent: &str, name: &str) -> String {
    if parent.is_empty() { name.to_owned() } else { format!("{parent}.{name}") }
}

/// Whether an enum has only moved, and has neither gained nor lost a value.
fn has_same_values(difference: &Difference, theirs: &Value, ours: &Value) -> bool {
    let [theirs, ours] = [theirs, ours].map(|crd| StructuralSchema(difference.schema_in(crd)));
    let values = |listed: &[Value]| {
        let mut values =
            Vec::from_iter(listed.iter().filter(|it| !it.is_null()).map(Value::to_string));
        values.sort();
        values
    };
    values(theirs.allowed_values()) == values(list(&ours.0["allOf"][0]["enum"]))
}
