//! Whether changed junctors still take every old object, as they do when an enum gains a variant.

use serde_json::{Value, json};

use super::{Risk, is_same, list};
use crate::json::{INT_OR_STRING, PRESERVE};

/// `None` if the change says nothing.
pub(super) fn risk(key: &str, old: &Value, new: &Value) -> Option<Risk> {
    let all_that = |schema: &Value| {
        Vec::from_iter(list(&schema[key]).iter().filter_map(|branch| for_old_objects(branch, old)))
    };
    let (was, now) = (all_that(old), all_that(new));
    let within = |some: &[Value], all: &[Value]| {
        some.iter().all(|branch| all.iter().any(|own| is_same(own, branch)))
    };
    let only_repeats_type = |schema: &Value| {
        list(&schema[key])
            .iter()
            .all(|branch| branch.as_object().is_some_and(|own| own.keys().all(|key| key == "type")))
    };
    let is_safe = match key {
        "anyOf"
            if old[INT_OR_STRING] == true && only_repeats_type(old) && only_repeats_type(new) =>
        {
            return None;
        }
        _ if new[key].is_null() => true,
        "not" => for_old_objects(&new[key], old)
            .is_none_or(|now| Some(now) == for_old_objects(&old[key], old)),
        "allOf" => {
            now.len() == list(&new[key]).len()
                && within(
                    &Vec::from_iter(now.into_iter().filter(|branch| *branch != json!({}))),
                    &was,
                )
        }
        "anyOf" => now.contains(&json!({})) || (!was.is_empty() && within(&was, &now)),
        _ => !was.is_empty() && was.len() == now.len() && within(&was, &now) && within(&now, &was),
    };
    Some(if is_safe { Risk::Safe } else { Risk::Breaking })
}

/// What a branch asks of a value that fits the old schema. `None` if no such value can meet it.
fn for_old_objects(branch: &Value, old: &Value) -> Option<Value> {
    let Some(entries) = branch.as_object() else {
        return Some(branch.clone()).filter(|own| !own.is_null());
    };
    let can_have = |name: &str| {
        old["properties"].get(name).is_some()
            || old[PRESERVE] == true
            || !old["additionalProperties"].is_null()
    };
    let required = || list(&branch["required"]).iter().filter_map(Value::as_str);
    // `required` says nothing of a value that is no object.
    if old["type"] == "object" && !required().all(can_have) {
        return None;
    }
    let mut left = json!({});
    for (key, value) in entries {
        let kept = match key.as_str() {
            "enum" if !list(&old["enum"]).is_empty() => {
                let values: Vec<&Value> =
                    list(value).iter().filter(|own| list(&old["enum"]).contains(own)).collect();
                Some(json!(Some(values).filter(|values| !values.is_empty())?))
            }
            "not" => for_old_objects(value, old),
            "anyOf" | "oneOf" => Some(
                Some(Vec::from_iter(
                    list(value).iter().filter_map(|inner| for_old_objects(inner, old)),
                ))
                .filter(|left| !left.is_empty())?
                .into(),
            ),
            "properties" => {
                let mut fields = serde_json::Map::new();
                for (name, field) in
                    value.as_object().into_iter().flatten().filter(|(name, _)| can_have(name))
                {
                    match for_old_objects(field, &old["properties"][name]) {
                        None if old["type"] == "object" && required().any(|own| own == name) => {
                            return None;
                        }
                        own => fields.insert(name.clone(), own.unwrap_or(false.into())),
                    };
                }
                (!fields.is_empty()).then(|| fields.into())
            }
            _ => Some(value.clone()),
        };
        kept.into_iter().for_each(|kept| left[key] = kept);
    }
    // `not: {anyOf: [a]}` is `not: a`.
    Some(match (left.as_object().map(serde_json::Map::len), list(&left["anyOf"])) {
        (Some(1), [only]) => only.clone(),
        _ => left,
    })
}
