//! Joins a generated object with the parts of its stored copy that are not crdgen's to decide.

use crdgen_check::json::{is_unset, list};
use serde_json::{Map, Value};

use super::template::Template;

/// What a stored object is to become. In a template, its strings with actions stay too.
pub(crate) fn in_template(old: &Value, generated: &Value, template: Option<&Template>) -> Value {
    let mut new = object(old, generated);
    if let Some(template) = template {
        template.keep_actions(old, &mut new);
    }
    new
}

fn object(old: &Value, generated: &Value) -> Value {
    let mut new = if generated["kind"] == super::CRD {
        crd(old, generated)
    } else {
        role_or_webhooks(old, generated)
    };
    // The items of a typed list leave these to the list.
    if let Some(fields) = new.as_object_mut().filter(|_| old.get("kind").is_none()) {
        fields.retain(|key, _| key != "kind" && (key != "apiVersion" || old.get(key).is_some()));
    }
    new
}

/// The markers decide the rules, and which webhooks there are.
fn role_or_webhooks(old: &Value, generated: &Value) -> Value {
    let mut new = generated.clone();
    fill(&mut new, old);
    for webhook in new.get_mut("webhooks").and_then(Value::as_array_mut).into_iter().flatten() {
        let Some(stored) =
            list(&old["webhooks"]).iter().find(|stored| stored["name"] == webhook["name"])
        else {
            continue;
        };
        // Only a `patch` gives these.
        for key in ["namespaceSelector", "objectSelector", "matchConditions"] {
            if let (Some(value), None) = (stored.get(key), webhook.get(key)) {
                webhook[key] = value.clone();
            }
        }
        if let Some(bundle) = stored.pointer("/clientConfig/caBundle") {
            webhook["clientConfig"]["caBundle"] = bundle.clone();
        }
    }
    new
}

fn crd(old: &Value, generated: &Value) -> Value {
    let mut new = generated.clone();
    let spec = new["spec"].take();
    fill(&mut new, old);
    new["spec"] = spec;
    if let Some(conversion) = old["spec"].get("conversion") {
        let generated = &mut new["spec"]["conversion"];
        let ca_bundle = conversion.pointer("/webhook/clientConfig/caBundle");
        if generated.is_null() {
            *generated = conversion.clone();
        } else if let Some((client, bundle)) = generated
            .pointer_mut("/webhook/clientConfig")
            .and_then(Value::as_object_mut)
            .zip(ca_bundle)
        {
            client.entry("caBundle").or_insert(bundle.clone());
        }
    }
    respell(&mut new, old);
    new
}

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

/// Adds what only `old` has, at any depth.
fn fill(new: &mut Value, old: &Value) {
    let (Some(new), Some(old)) = (new.as_object_mut(), old.as_object()) else { return };
    for (key, value) in old {
        fill(new.entry(key).or_insert_with(|| value.clone()), value);
    }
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
