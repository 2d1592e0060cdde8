//! Advice from the Kubernetes API conventions, which is given on request.

use crdgen_base::diagnostic::Code;

use super::cursor::JsonCursor;
use super::{Check, limits, versions};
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

/// The server leaves each of these out of a stored schema where it is `false`.
const DROPPED_WHEN_FALSE: [Keyword; 6] = [
    Keyword::EmbeddedResource,
    Keyword::ExclusiveMaximum,
    Keyword::ExclusiveMinimum,
    Keyword::IntOrString,
    Keyword::Nullable,
    Keyword::UniqueItems,
];

impl Check<'_> {
    pub(super) fn conventions(&mut self, spec: &JsonCursor<'_>) {
        self.advise_on_false(spec, "preserveUnknownFields");
        for version in spec.list("versions") {
            self.advise_on_false(&version, "deprecated");
            let root = versions::schema_of(&version);
            if root.view().has_stand_in_description() {
                self.advise(
                    &root,
                    "`kubectl explain` describes this kind as an \"Auto-generated derived type\"",
                    "say what it is, with `#[kube(doc = \"...\")]`",
                );
            }
            for (name, property) in root.entries(Keyword::Properties) {
                if !OBJECT_FIELDS.contains(&name) {
                    self.advise_on_value(&property);
                }
            }
            self.advise_on_false_below(&root);
        }
    }

    fn advise_on_false_below(&mut self, schema: &JsonCursor<'_>) {
        for keyword in DROPPED_WHEN_FALSE {
            self.advise_on_false(schema, keyword.name());
        }
        for part in schema.parts() {
            self.advise_on_false_below(&part);
        }
    }

    fn advise_on_false(&mut self, parent: &JsonCursor<'_>, key: &'static str) {
        if parent.value[key] == false {
            let message = format!(
                "the server drops `{key}: false`, so tools such as Argo CD never see the CRD as in sync"
            );
            self.advise(&parent.key(key), message, "leave it out");
        }
    }

    fn advise(&mut self, at: &JsonCursor<'_>, message: impl Into<String>, help: impl Into<String>) {
        self.report(at, Code::Conventions, message, help);
    }

    fn advise_on_value(&mut self, schema: &JsonCursor<'_>) {
        let view = schema.view();
        let unbounded = match view.json_type() {
            Some(JsonType::Array) => Some(("list", Keyword::MaxItems)),
            Some(JsonType::Object) if view.map_values().exists() => {
                Some(("map", Keyword::MaxProperties))
            }
            Some(JsonType::String)
                if view.allowed_values().is_empty() && !SHORT_FORMATS.contains(&view.format()) =>
            {
                Some(("string", Keyword::MaxLength))
            }
            _ => None,
        };
        if let Some((what, keyword)) = unbounded.filter(|(_, keyword)| !schema.has(*keyword)) {
            let limit = limits::advice(schema, keyword, "N", self.origins);
            let help = format!("put {limit}; a limit cannot be tightened later");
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
