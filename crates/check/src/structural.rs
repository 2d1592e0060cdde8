//! The rules that make a schema structural, and the keywords that the server does not take.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use serde_json::json;

use super::at::At;
use super::{Check, format, pattern};
pub(super) use crate::json::{EMBEDDED, INT_OR_STRING, PRESERVE, RULES};

const CODE: Code = Code::InvalidSchema;
const TYPES: &[&str] = &["string", "integer", "number", "boolean", "object", "array"];

const UNSUPPORTED: &[(&str, &str)] = &[
    ("$ref", "write the schema out in its place"),
    ("$schema", "remove it"),
    ("id", "remove it"),
    ("definitions", "write each schema out where it is used"),
    ("dependencies", "say it with a CEL rule"),
    ("patternProperties", "use `additionalProperties`, and check the keys with a CEL rule"),
    ("additionalItems", "use one schema for all `items`"),
    ("uniqueItems", "use `x-kubernetes-list-type: set`"),
];

const NOT_IN_JUNCTORS: &[&str] = &[
    "type",
    "additionalProperties",
    "default",
    "title",
    "description",
    "nullable",
    PRESERVE,
    EMBEDDED,
    INT_OR_STRING,
    "x-kubernetes-list-map-keys",
    "x-kubernetes-list-type",
    "x-kubernetes-map-type",
    RULES,
];

/// The one place where a junctor may name types.
fn is_typed_pair(schema: &At<'_>) -> bool {
    schema.has("anyOf")
        && schema.value["anyOf"] == json!([{ "type": "integer" }, { "type": "string" }])
}

impl Check<'_> {
    /// Gives whether every part has its type, without which CEL rules cannot be judged.
    pub(super) fn structure(&mut self, root: &At<'_>) -> bool {
        if root.sets("type") && root.text_of("type") != "object" {
            self.report(
                &root.key("type"),
                CODE,
                "the root of a schema must be an object",
                "set `type: object`",
            );
        }
        for keyword in
            ["nullable", "additionalProperties"].into_iter().filter(|keyword| root.sets(keyword))
        {
            self.report(
                &root.key(keyword),
                CODE,
                format!("the root cannot have `{keyword}`"),
                "remove it, or move it into `spec`",
            );
        }
        self.resource_fields(root);
        self.root_metadata(root);
        root.branches().iter().for_each(|branch| self.is_declared(branch, root));
        self.part(root)
    }

    fn part(&mut self, schema: &At<'_>) -> bool {
        let before = self.error_count();
        let own = schema.text_of("type");
        if own.is_empty() && !schema.sets(INT_OR_STRING) && !schema.sets(PRESERVE) {
            self.report(
                &schema.key("type"),
                CODE,
                "this schema has no type",
                format!("give it one, or set `{PRESERVE}: true`"),
            );
        } else if !own.is_empty() {
            self.one_of(&schema.key("type"), CODE, "type", TYPES);
        }
        if own == "array" && !schema.has("items") {
            self.report(
                &schema.key("items"),
                CODE,
                "this list has no schema for its items",
                "give it `items`",
            );
        }
        let is_typed = self.error_count() == before;
        if schema.sets("properties")
            && schema.has("additionalProperties")
            && schema.value["additionalProperties"] != true
        {
            let message = "an object cannot have both `properties` and `additionalProperties`";
            self.report(
                &schema.key("additionalProperties"),
                CODE,
                message,
                "remove it; the server prunes other keys anyway",
            );
        }
        for keyword in [PRESERVE, EMBEDDED]
            .into_iter()
            .filter(|keyword| schema.sets(INT_OR_STRING) && schema.sets(keyword))
        {
            self.report(
                &schema.key(keyword),
                CODE,
                format!("an int-or-string cannot have `{keyword}`"),
                "remove one of them",
            );
        }
        if schema.sets(EMBEDDED) {
            self.embedded(schema);
        }
        if own == "string" && !format::is_known(schema.text_of("format")) {
            let message = format!(
                "the server does not know the format `{}`, so it checks nothing",
                schema.text_of("format")
            );
            self.report(
                &schema.key("format"),
                Code::UnknownFormat,
                message,
                "add a pattern or a CEL rule, such as `isIP(self)`",
            );
        }
        self.keywords(schema);
        self.topology(schema);
        self.junctors(schema, is_typed_pair(schema), true);
        schema.parts().fold(is_typed, |is_typed, part| self.part(&part) && is_typed)
    }

    /// What holds both in and out of junctors.
    fn keywords(&mut self, schema: &At<'_>) {
        let own = schema.value.as_object().into_iter().flat_map(|keywords| keywords.keys());
        let unsupported =
            own.filter_map(|key| UNSUPPORTED.iter().find(|(keyword, _)| keyword == key));
        for (keyword, help) in unsupported.filter(|(keyword, _)| schema.sets(keyword)) {
            self.report(
                &schema.key(keyword),
                CODE,
                format!("the server does not take `{keyword}`"),
                *help,
            );
        }
        if schema.value["items"].is_array() && schema.sets("items") {
            self.report(
                &schema.key("items"),
                CODE,
                "`items` must be one schema, not a list",
                "use one schema for all items",
            );
        }
        if schema.value[PRESERVE] == false {
            self.report(
                &schema.key(PRESERVE),
                CODE,
                format!("`{PRESERVE}` cannot be false"),
                "remove it",
            );
        }
        if schema.has("pattern")
            && let Err(fault) = pattern::parse(schema.text_of("pattern"))
        {
            let finding = Diagnostic::new(
                Code::InvalidPattern,
                format!("this is no regular expression in Go's syntax: {}", fault.cause),
            );
            self.add(&schema.key("pattern"), Some(fault.part), finding.with_help(fault.help));
        }
    }

    fn junctors(&mut self, schema: &At<'_>, skips_any_of: bool, is_outermost: bool) {
        for (index, branch) in schema.list("allOf").iter().enumerate() {
            self.branch(branch, is_outermost && index == 0 && is_typed_pair(branch));
        }
        let any_of = schema.list("anyOf").into_iter().filter(|_| !skips_any_of);
        any_of
            .chain(schema.list("oneOf"))
            .chain(schema.schema("not"))
            .for_each(|branch| self.branch(&branch, false));
    }

    fn branch(&mut self, schema: &At<'_>, skips_any_of: bool) {
        // The server overlooks `additionalProperties: false` there.
        let is_set = |keyword: &&&str| schema.sets(keyword) && schema.value[**keyword] != false;
        for keyword in NOT_IN_JUNCTORS.iter().filter(is_set) {
            let message =
                format!("`{keyword}` cannot stand inside `allOf`, `anyOf`, `oneOf` or `not`");
            self.report(
                &schema.key(keyword),
                CODE,
                message,
                "declare it outside, and leave only limits on values inside",
            );
        }
        if schema.value["properties"].get("metadata").is_some() {
            let message = "a field named `metadata` cannot be limited inside `allOf`, `anyOf`, `oneOf` or `not`";
            self.report(&schema.property("metadata"), CODE, message, "say it with a CEL rule");
        }
        self.keywords(schema);
        self.junctors(schema, skips_any_of, false);
        let properties = schema.entries("properties").into_iter().map(|(_, property)| property);
        properties.chain(schema.schema("items")).for_each(|part| self.branch(&part, false));
    }

    /// The server asks this only of the root's junctors.
    fn is_declared(&mut self, branch: &At<'_>, outer: &At<'_>) {
        if outer.value.is_null() {
            let message = format!("`{}` is declared only inside a junctor", branch.field());
            return self.report(outer, CODE, message, "declare it outside too");
        }
        branch.branches().iter().for_each(|inner| self.is_declared(inner, outer));
        branch
            .schema("items")
            .iter()
            .for_each(|items| self.is_declared(items, &outer.key("items")));
        branch
            .entries("properties")
            .iter()
            .for_each(|(name, property)| self.is_declared(property, &outer.property(name)));
    }

    fn embedded(&mut self, schema: &At<'_>) {
        if schema.text_of("type") != "object" {
            self.report(
                &schema.key("type"),
                CODE,
                "an embedded resource must be an object",
                "set `type: object`",
            );
        }
        if schema.has("additionalProperties") {
            self.report(
                &schema.key("additionalProperties"),
                CODE,
                "an embedded resource cannot be a map",
                "use a struct, or `RawExtension`",
            );
        }
        if !schema.sets(PRESERVE) && !schema.sets("properties") {
            self.report(
                &schema.key("properties"),
                CODE,
                "this embedded resource has no fields",
                format!("declare some, or set `{PRESERVE}: true`"),
            );
        }
        self.resource_fields(schema);
    }

    fn resource_fields(&mut self, schema: &At<'_>) {
        for (name, wanted) in [("apiVersion", "string"), ("kind", "string"), ("metadata", "object")]
        {
            let field = schema.property(name);
            if !field.value.is_null() && field.text_of("type") != wanted {
                self.report(
                    &field.key("type"),
                    CODE,
                    format!("an object's `{name}` must be of type {wanted}"),
                    "change its type, or rename it",
                );
            }
            if field.sets(EMBEDDED) {
                self.report(
                    &field.key(EMBEDDED),
                    CODE,
                    format!("an object's `{name}` cannot be an embedded resource"),
                    "remove the mark",
                );
            }
        }
    }

    fn root_metadata(&mut self, root: &At<'_>) {
        let metadata = root.property("metadata");
        let is_extra = |keyword: &&String| match keyword.as_str() {
            "type" | "default" | "example" | "externalDocs" => false,
            "properties" => metadata
                .entries("properties")
                .iter()
                .any(|(name, _)| !matches!(*name, "name" | "generateName")),
            _ => metadata.sets(keyword),
        };
        if let Some(keyword) = metadata
            .value
            .as_object()
            .into_iter()
            .flat_map(|keywords| keywords.keys())
            .find(is_extra)
        {
            let message = format!("the root's `metadata` cannot have this `{keyword}`");
            self.report(&metadata, CODE, message, "limit only its `name` and `generateName`");
        }
    }
}
