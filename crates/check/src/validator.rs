//! Tells whether the server would take a value.

use serde_json::Value;

use super::cursor::JsonCursor;
use super::value::{ValidationFailure, validate};
use super::{Check, KubernetesVersion, Nowhere};
use crate::schema::{Keyword, StructuralSchema};

/// It keeps the CEL rules that it has parsed, so one serves many values.
pub struct ValueValidator(Check<'static>);

impl Default for ValueValidator {
    fn default() -> Self {
        Self(Check::new(&Nowhere, KubernetesVersion::default()))
    }
}

impl ValueValidator {
    /// `false` only if it would surely refuse the value, once defaults are filled in.
    pub fn accepts(&mut self, schema: StructuralSchema<'_>, value: &Value) -> bool {
        let mut value = value.clone();
        fill_defaults(&mut value, schema);
        if let Err(ValidationFailure::Refused(..)) = validate(&JsonCursor::root(&value), schema) {
            return false;
        }
        self.0.rules_on_default(&JsonCursor::root(&value), &JsonCursor::root(schema.0));
        std::mem::take(&mut self.0.found).is_empty()
    }
}

fn fill_defaults(value: &mut Value, schema: StructuralSchema<'_>) {
    match value {
        Value::Array(items) => {
            for item in items {
                fill_defaults(item, schema.items());
            }
        }
        Value::Object(entries) => {
            for (name, property) in schema.properties() {
                if let Some(default) = property.stated(Keyword::Default) {
                    entries.entry(name).or_insert_with(|| default.clone());
                }
            }
            for (name, field) in entries {
                fill_defaults(field, schema.field(name));
            }
        }
        _ => {}
    }
}
