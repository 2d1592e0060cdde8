//! Joins a generated object with the parts of its stored copy that are not crdgen's to decide.

use crdgen_check::json::list;
use serde_json::Value;

use super::spelling::respell;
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

/// Adds what only `old` has, at any depth.
fn fill(new: &mut Value, old: &Value) {
    let (Some(new), Some(old)) = (new.as_object_mut(), old.as_object()) else { return };
    for (key, value) in old {
        fill(new.entry(key).or_insert_with(|| value.clone()), value);
    }
}
