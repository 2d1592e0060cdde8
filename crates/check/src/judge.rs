//! Tells whether the server would take a value.

use serde_json::Value;

use super::at::At;
use super::value::{Doubt, validate};
use super::{Check, KubernetesVersion, Nowhere};

pub struct Judge(Check<'static>);

impl Default for Judge {
    fn default() -> Self {
        Self(Check::new(&Nowhere, KubernetesVersion::default()))
    }
}

impl Judge {
    /// `false` only if it would surely refuse the value, once defaults are filled in.
    pub fn accepts(&mut self, schema: &Value, value: &Value) -> bool {
        let mut value = value.clone();
        fill_defaults(&mut value, schema);
        if let Err(Doubt::Refused(..)) = validate(&At::root(&value), schema) {
            return false;
        }
        self.0.rules_on_default(&At::root(&value), &At::root(schema));
        std::mem::take(&mut self.0.found).is_empty()
    }
}

fn fill_defaults(value: &mut Value, schema: &Value) {
    match value {
        Value::Array(items) => {
            items.iter_mut().for_each(|item| fill_defaults(item, &schema["items"]))
        }
        Value::Object(entries) => {
            for (name, field) in schema["properties"].as_object().into_iter().flatten() {
                field
                    .get("default")
                    .map(|default| entries.entry(name).or_insert_with(|| default.clone()));
            }
            for (name, inner) in entries {
                fill_defaults(
                    inner,
                    schema["properties"].get(name).unwrap_or(&schema["additionalProperties"]),
                );
            }
        }
        _ => {}
    }
}
