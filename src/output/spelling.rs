//! The ways to write one CRD that all mean the same.

use crdgen_check::json::{is_unset, list};
use serde_json::{Map, Value};

/// Where a CRD and an older one differ only in spelling, gives it the older one's.
pub(crate) fn respell(new: &mut Value, old: &Value) {
    let names = &mut new["spec"]["names"];
    let kind = names["kind"].as_str().unwrap_or_default().to_owned();
    for (key, default) in [("listKind", format!("{kind}List")), ("singular", kind.to_lowercase())] {
        match (names.as_object_mut(), old["spec"]["names"].get(key)) {
            (Some(names), Some(name)) if *name == default => {
                names.entry(key).or_insert(name.clone());
            }
            (Some(names), None) if names.get(key).is_some_and(|name| *name == default) => {
                drop(names.remove(key))
            }
            _ => {}
        }
    }
    keep_spelling(&mut new["spec"], &old["spec"]);
}

/// Whether a key of a CRD means the same when it is left out.
fn is_void(key: &str, value: &Value) -> bool {
    match key {
        "default"
        | "example"
        | "additionalProperties"
        | "served"
        | "storage"
        | "status"
        | "items"
        | "not" => false,
        "subresources" | "properties" => value.as_object().is_some_and(Map::is_empty),
        "priority" => *value == 0,
        _ => is_unset(value),
    }
}

/// Where two spellings mean the same, takes the old: void keys, and the order of versions and of sets.
fn keep_spelling(new: &mut Value, old: &Value) {
    let (Some(new), Some(old)) = (new.as_object_mut(), old.as_object()) else { return };
    new.retain(|key, value| old.contains_key(key) || !is_void(key, value));
    for (key, theirs) in old {
        match (key.as_str(), new.get_mut(key)) {
            (_, None) => new.extend(is_void(key, theirs).then(|| (key.clone(), theirs.clone()))),
            ("default" | "example", _) => {}
            ("properties", Some(Value::Object(fields))) => {
                fields.iter_mut().for_each(|(name, field)| keep_spelling(field, &theirs[name]))
            }
            (key, Some(Value::Array(items))) => {
                let theirs = list(theirs);
                let position = |item: &Value| {
                    theirs.iter().position(|stored| {
                        stored == item
                            || (stored["name"].is_string() && stored["name"] == item["name"])
                    })
                };
                let known: Vec<usize> = items.iter().filter_map(position).collect();
                if matches!(key, "required" | "enum" | "versions" | "shortNames" | "categories")
                    && !known.is_sorted()
                {
                    items.sort_by_key(|item| position(item).unwrap_or(usize::MAX));
                }
                for (index, item) in items.iter_mut().enumerate().filter(|_| key != "enum") {
                    keep_spelling(
                        item,
                        theirs.get(position(item).unwrap_or(index)).unwrap_or(&Value::Null),
                    );
                }
            }
            (_, Some(generated)) => keep_spelling(generated, theirs),
        }
    }
}
