//! Defaults, each against its own schema.

use crdgen_base::diagnostic::Code;
use serde_json::Value;

use super::Check;
use super::cursor::JsonCursor;
use super::value::{ValidationFailure, validate};
use crate::schema::{Keyword, OBJECT_FIELDS, StructuralSchema};

const CODE: Code = Code::InvalidDefault;

impl Check<'_> {
    pub(super) fn defaults(&mut self, root: &JsonCursor<'_>) {
        OBJECT_FIELDS.iter().for_each(|name| self.forbid_defaults(&root.property(name), name));
        self.defaults_from(root, false);
    }

    fn forbid_defaults(&mut self, schema: &JsonCursor<'_>, name: &str) {
        if schema.has(Keyword::Default) {
            self.report(
                &schema.key(Keyword::Default),
                CODE,
                format!("the root's `{name}` cannot have a default"),
                "remove it",
            );
        }
        schema.parts().for_each(|part| self.forbid_defaults(&part, name));
    }

    /// The server does not look at the defaults under a map's values.
    fn defaults_from(&mut self, schema: &JsonCursor<'_>, is_metadata: bool) {
        if schema.has(Keyword::Default) {
            self.default(schema, is_metadata);
        }
        for (name, property) in schema.entries(Keyword::Properties) {
            self.defaults_from(
                &property,
                is_metadata
                    || (schema.sets(Keyword::EmbeddedResource) && OBJECT_FIELDS.contains(&name)),
            );
        }
        schema
            .object(Keyword::Items)
            .iter()
            .for_each(|items| self.defaults_from(items, is_metadata));
    }

    fn default(&mut self, schema: &JsonCursor<'_>, is_metadata: bool) {
        let default = schema.key(Keyword::Default);
        let help = "change the default, or loosen the schema";
        let is_resource = schema.sets(Keyword::EmbeddedResource) || schema.field().is_empty();
        for key in
            ["apiVersion", "kind"].into_iter().filter(|key| is_resource && !default.sets(*key))
        {
            self.report(
                &default.key(key),
                CODE,
                format!("the default of a whole object needs `{key}`"),
                "add it",
            );
        }
        if let Some(key) = first_pruned(default.value, schema.view(), false)
            .filter(|key| !(is_metadata || is_resource && OBJECT_FIELDS.contains(key)))
        {
            self.report(
                &default,
                CODE,
                format!("the default has a field `{key}` that its schema lacks"),
                "name fields as JSON has them",
            );
        } else if let Err(ValidationFailure::Refused(part, cause)) =
            validate(&default, schema.view())
        {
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
fn first_pruned<'a>(
    value: &'a Value,
    schema: StructuralSchema<'_>,
    is_preserved: bool,
) -> Option<&'a str> {
    let is_preserved = is_preserved || schema.preserves_unknown_fields();
    match value {
        Value::Array(items) => {
            items.iter().find_map(|item| first_pruned(item, schema.items(), is_preserved))
        }
        Value::Object(entries) => entries.iter().find_map(|(name, field)| {
            if schema.is_embedded_resource() && OBJECT_FIELDS.contains(&name.as_str()) {
                return None;
            }
            match schema.field(name) {
                StructuralSchema(Value::Null) => (!is_preserved).then_some(name.as_str()),
                field_schema => first_pruned(field, field_schema, false),
            }
        }),
        _ => None,
    }
}
