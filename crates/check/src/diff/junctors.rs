//! Whether changed junctors still take every old object, as they do when an enum gains a variant.

use serde_json::{Map, Value, json};

use super::{Risk, is_same, list};
use crate::schema::{JsonType, Keyword, StructuralSchema};

/// `None` if the change says nothing.
pub(super) fn risk(
    junctor: Keyword,
    old: StructuralSchema<'_>,
    new: StructuralSchema<'_>,
) -> Option<Risk> {
    let only_repeats_type = |schema: StructuralSchema<'_>| {
        let is_type = |key: &String| key == Keyword::Type.name();
        schema
            .branches(junctor)
            .all(|branch| branch.0.as_object().is_some_and(|keys| keys.keys().all(is_type)))
    };
    if junctor == Keyword::AnyOf
        && old.is_int_or_string()
        && only_repeats_type(old)
        && only_repeats_type(new)
    {
        return None;
    }
    let was = open_branches(old, junctor, old);
    let mut now = open_branches(new, junctor, old);
    let within = |some: &[Value], all: &[Value]| {
        some.iter().all(|branch| all.iter().any(|other| is_same(other, branch)))
    };
    let anything = json!({});
    let is_safe = match junctor {
        _ if !new.has(junctor) => true,
        Keyword::Not => {
            let ruled_out = for_old_objects(new.subschema(junctor), old);
            ruled_out.is_none() || ruled_out == for_old_objects(old.subschema(junctor), old)
        }
        Keyword::AllOf => {
            let can_all_be_met = now.len() == new.branches(junctor).len();
            now.retain(|branch| *branch != anything);
            can_all_be_met && within(&now, &was)
        }
        Keyword::AnyOf => now.contains(&anything) || (!was.is_empty() && within(&was, &now)),
        _ => !was.is_empty() && was.len() == now.len() && within(&was, &now) && within(&now, &was),
    };
    Some(if is_safe { Risk::Safe } else { Risk::Breaking })
}

/// The branches that an old object could meet, each cut down to what it asks of one.
fn open_branches(
    schema: StructuralSchema<'_>,
    junctor: Keyword,
    old: StructuralSchema<'_>,
) -> Vec<Value> {
    schema.branches(junctor).filter_map(|branch| for_old_objects(branch, old)).collect()
}

/// What a branch asks of a value that fits the old schema. `None` if no such value can meet it.
fn for_old_objects(branch: StructuralSchema<'_>, old: StructuralSchema<'_>) -> Option<Value> {
    let Some(entries) = branch.0.as_object() else {
        return (!branch.0.is_null()).then(|| branch.0.clone());
    };
    let can_have = |name: &str| old.property(name).is_some() || old.keeps_unlisted_fields();
    // `required` says nothing of a value that is no object.
    let is_object = old.is(JsonType::Object);
    if is_object && !branch.required().all(can_have) {
        return None;
    }
    let unless_empty = |values: Vec<Value>| (!values.is_empty()).then(|| Value::from(values));
    let mut asked = Map::new();
    for (key, value) in entries {
        let kept = match Keyword::from_name(key) {
            Some(Keyword::Enum) if !old.enum_values().is_empty() => {
                let possible = list(value).iter().filter(|value| old.enum_values().contains(value));
                unless_empty(possible.cloned().collect())?
            }
            Some(Keyword::Required) if is_object => {
                let in_doubt = branch.required().filter(|name| !old.requires(name));
                let Some(names) = unless_empty(in_doubt.map(Value::from).collect()) else {
                    continue;
                };
                names
            }
            Some(Keyword::Not) => match for_old_objects(StructuralSchema(value), old) {
                Some(ruled_out) => ruled_out,
                None => continue,
            },
            Some(junctor @ (Keyword::AnyOf | Keyword::OneOf)) => {
                unless_empty(open_branches(branch, junctor, old))?
            }
            Some(Keyword::Properties) => {
                let mut fields = Map::new();
                for (name, field) in
                    branch.properties().into_iter().filter(|(name, _)| can_have(name))
                {
                    let old_field = old.property(name).unwrap_or(StructuralSchema(&Value::Null));
                    let of_field = for_old_objects(field, old_field);
                    if of_field.is_none() && is_object && branch.requires(name) {
                        return None;
                    }
                    fields.insert(name.to_owned(), of_field.unwrap_or(false.into()));
                }
                if fields.is_empty() {
                    continue;
                }
                fields.into()
            }
            _ => value.clone(),
        };
        asked.insert(key.clone(), kept);
    }
    // A choice among one branch is that branch.
    let choice = [Keyword::AnyOf, Keyword::OneOf].iter().find_map(|it| asked.get(it.name()));
    match choice.map(list) {
        Some([only]) if asked.len() == 1 => Some(only.clone()),
        _ => Some(asked.into()),
    }
}
