//! Defaults, each against its own schema.

use crdgen_base::diagnostic::Code;
use serde_json::Value;

use super::Check;
use super::at::At;
use super::structural::{EMBEDDED, PRESERVE};
use super::value::{Doubt, validate};

const CODE: Code = Code::InvalidDefault;
const OBJECT_FIELDS: [&str; 3] = ["apiVersion", "kind", "metadata"];

impl Check<'_> {
    pub(super) fn defaults(&mut self, root: &At<'_>) {
        OBJECT_FIELDS.iter().for_each(|name| self.forbid_defaults(&root.property(name), name));
        self.defaults_from(root, false);
    }

    fn forbid_defaults(&mut self, schema: &At<'_>, name: &str) {
        if schema.has("default") {
            self.report(
                &schema.key("default"),
                CODE,
                format!("the root's `{name}` cannot have a default"),
                "remove it",
            );
        }
        schema.parts().for_each(|part| self.forbid_defaults(&part, name));
    }

    /// The server does not look at the defaults under a map's values.
    fn defaults_from(&mut self, schema: &At<'_>, is_metadata: bool) {
        if schema.has("default") {
            self.default(schema, is_metadata);
        }
        for (name, property) in schema.entries("properties") {
            self.defaults_from(
                &property,
                is_metadata || (schema.sets(EMBEDDED) && OBJECT_FIELDS.contains(&name)),
            );
        }
        schema.schema("items").iter().for_each(|items| self.defaults_from(items, is_metadata));
    }

    fn default(&mut self, schema: &At<'_>, is_metadata: bool) {
        let default = schema.key("default");
        let help = "change the default, or loosen the schema";
        let is_resource = schema.sets(EMBEDDED) || schema.field().is_empty();
        for key in
            ["apiVersion", "kind"].into_iter().filter(|key| is_resource && !default.sets(key))
        {
            self.report(
                &default.key(key),
                CODE,
                format!("the default of a whole object needs `{key}`"),
                "add it",
            );
        }
        if let Some(key) = first_pruned(default.value, schema.value, false)
            .filter(|key| !(is_metadata || is_resource && OBJECT_FIELDS.contains(key)))
        {
            self.report(
                &default,
                CODE,
                format!("the default has a field `{key}` that its schema lacks"),
                "name fields as JSON has them",
            );
        } else if let Err(Doubt::Refused(part, cause)) = validate(&default, schema.value) {
            let inner = part.server_path().split_off(default.server_path().len());
            let what = match (inner.trim_start_matches('.'), part.value) {
                ("", value) => format!("the default `{:.60}`", value.to_string()),
                (inner, Value::Null) if cause != "is required" => {
                    format!("the default's `{inner}`, which is null,")
                }
                (inner, _) => format!("the default's `{inner}`"),
            };
            let is_none = part.value.is_null() && cause != "is required";
            let help = if is_none {
                "give that field `#[serde(skip_serializing_if = \"Option::is_none\")]`"
            } else {
                help
            };
            self.report(&part, CODE, format!("{what} {cause}"), help);
        } else {
            #[cfg(feature = "cel")]
            self.rules_on_default(&default, schema);
        }
    }
}

/// The first key of `value` that the server would prune.
fn first_pruned<'a>(value: &'a Value, schema: &Value, is_preserved: bool) -> Option<&'a str> {
    let is_preserved = is_preserved || schema[PRESERVE] == true;
    match value {
        Value::Array(items) => {
            items.iter().find_map(|item| first_pruned(item, &schema["items"], is_preserved))
        }
        Value::Object(entries) => {
            entries.iter().find_map(|(key, inner)| {
                match schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]) {
                    _ if schema[EMBEDDED] == true && OBJECT_FIELDS.contains(&key.as_str()) => None,
                    Value::Null => (!is_preserved).then_some(key.as_str()),
                    own => first_pruned(inner, own, false),
                }
            })
        }
        _ => None,
    }
}
