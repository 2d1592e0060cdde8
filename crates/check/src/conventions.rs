//! Advice from the Kubernetes API conventions, which is given on request.

use crdgen_base::diagnostic::Code;

use super::Check;
use super::cursor::JsonCursor;
use crate::schema::{JsonType, Keyword, ListType, OBJECT_FIELDS};

/// The formats whose values are short.
const SHORT_FORMATS: &[&str] = &[
    "cidr",
    "date",
    "date-time",
    "hostname",
    "ipv4",
    "ipv6",
    "k8s-long-name",
    "k8s-short-name",
    "mac",
    "uuid",
];

impl Check<'_> {
    pub(super) fn conventions(&mut self, root: &JsonCursor<'_>) {
        for (name, property) in root.entries(Keyword::Properties) {
            if !OBJECT_FIELDS.contains(&name) {
                self.advise_on_value(&property);
            }
        }
    }

    fn advise(&mut self, at: &JsonCursor<'_>, message: impl Into<String>, help: impl Into<String>) {
        self.report(at, Code::Conventions, message, help);
    }

    fn advise_on_value(&mut self, schema: &JsonCursor<'_>) {
        let view = schema.view();
        let unbounded = match view.json_type() {
            Some(JsonType::Array) => Some(("list", Keyword::MaxItems, "MaxItems")),
            Some(JsonType::Object) if view.map_values().exists() => {
                Some(("map", Keyword::MaxProperties, "MaxProperties"))
            }
            Some(JsonType::String)
                if view.allowed_values().is_empty() && !SHORT_FORMATS.contains(&view.format()) =>
            {
                Some(("string", Keyword::MaxLength, "MaxLength"))
            }
            _ => None,
        };
        if let Some((what, _, marker)) = unbounded.filter(|(_, keyword, _)| !schema.has(*keyword)) {
            let prefix = if schema.field().ends_with("[*]") { "items:" } else { "" };
            let help = format!(
                "add `+kubebuilder:validation:{prefix}{marker}`; a limit cannot be tightened later"
            );
            self.advise(schema, format!("this {what} has no greatest size"), help);
        }
        if view.is(JsonType::Number) {
            let message = "a float does not come back the same in every language";
            self.advise(schema, message, "use an integer of a smaller unit, or a `Quantity`");
        }
        if view.items().is(JsonType::Object) && !schema.has(Keyword::ListType) {
            let message =
                "this list of objects has no list type, so server-side apply replaces it whole";
            self.advise(
                schema,
                message,
                "add `+listType=map` and `+listMapKey`, or `+listType=atomic`",
            );
        } else if schema.field().ends_with("status.conditions")
            && view.list_type() != Some(ListType::Map)
        {
            self.advise(
                schema,
                "conditions are a map list",
                "add `+listType=map` and `+listMapKey=type`",
            );
        }
        for (name, property) in schema.entries(Keyword::Properties) {
            if !self.origins.is_foreign(&property.path()) {
                self.advise_on_field(name, &property);
            }
        }
        for part in [Keyword::Items, Keyword::AdditionalProperties]
            .into_iter()
            .filter_map(|key| schema.object(key))
        {
            self.advise_on_value(&part);
        }
    }

    fn advise_on_field(&mut self, name: &str, schema: &JsonCursor<'_>) {
        if schema.view().description().is_empty() {
            self.advise(
                schema,
                format!("`{name}` has no description"),
                "write a doc comment; `kubectl explain` shows it",
            );
        }
        if name.contains(['_', '-']) || name.starts_with(char::is_uppercase) {
            self.advise(
                schema,
                format!("`{name}` is not in camel case"),
                "add `#[serde(rename_all = \"camelCase\")]`",
            );
        }
        self.advise_on_value(schema);
    }
}
