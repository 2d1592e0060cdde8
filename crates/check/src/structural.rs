//! The rules that make a schema structural, and the keywords that the server does not take.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use serde_json::json;

use super::cursor::JsonCursor;
use super::shared::Pass;
use super::{Check, Feature, pattern};
use crate::schema::{JsonType, Keyword};

const CODE: Code = Code::InvalidSchema;
const TYPES: &[&str] = &["string", "integer", "number", "boolean", "object", "array"];

const UNSUPPORTED: &[(Keyword, &str)] = &[
    (Keyword::Ref, "write the schema out in its place"),
    (Keyword::Schema, "remove it"),
    (Keyword::Id, "remove it"),
    (Keyword::Definitions, "write each schema out where it is used"),
    (Keyword::Dependencies, "say it with a CEL rule"),
    (Keyword::PatternProperties, "use `additionalProperties`, and check the keys with a CEL rule"),
    (Keyword::AdditionalItems, "use one schema for all `items`"),
    (Keyword::UniqueItems, "use `x-kubernetes-list-type: set`"),
];

const NOT_IN_JUNCTORS: &[Keyword] = &[
    Keyword::Type,
    Keyword::AdditionalProperties,
    Keyword::Default,
    Keyword::Title,
    Keyword::Description,
    Keyword::Nullable,
    Keyword::PreserveUnknownFields,
    Keyword::EmbeddedResource,
    Keyword::IntOrString,
    Keyword::ListMapKeys,
    Keyword::ListType,
    Keyword::MapType,
    Keyword::Validations,
];

/// The one place where a junctor may name types.
fn is_typed_pair(schema: &JsonCursor<'_>) -> bool {
    schema.has(Keyword::AnyOf)
        && *schema.view().get(Keyword::AnyOf)
            == json!([{ "type": "integer" }, { "type": "string" }])
}

impl Check<'_> {
    /// Gives whether every part has its type, without which CEL rules cannot be judged.
    pub(super) fn structure(&mut self, root: &JsonCursor<'_>) -> bool {
        if root.sets(Keyword::Type) && root.view().json_type() != Some(JsonType::Object) {
            self.report(
                &root.key(Keyword::Type),
                CODE,
                "the root of a schema must be an object",
                "set `type: object`",
            );
        }
        for keyword in [Keyword::Nullable, Keyword::AdditionalProperties]
            .into_iter()
            .filter(|keyword| root.sets(*keyword))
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

    fn part(&mut self, schema: &JsonCursor<'_>) -> bool {
        let before = self.found.len();
        let type_name = schema.view().type_name();
        if type_name.is_empty()
            && !schema.sets(Keyword::IntOrString)
            && !schema.sets(Keyword::PreserveUnknownFields)
        {
            self.report(
                &schema.key(Keyword::Type),
                CODE,
                "this schema has no type",
                format!("give it one, or set `{}: true`", Keyword::PreserveUnknownFields),
            );
        } else if !type_name.is_empty() {
            self.one_of(&schema.key(Keyword::Type), CODE, "type", TYPES);
        }
        if type_name == "array" && !schema.has(Keyword::Items) {
            self.report(
                &schema.key(Keyword::Items),
                CODE,
                "this list has no schema for its items",
                "give it `items`",
            );
        }
        let is_typed = !self.found[before..].iter().any(Diagnostic::is_error);
        if schema.sets(Keyword::Properties)
            && schema.has(Keyword::AdditionalProperties)
            && *schema.view().get(Keyword::AdditionalProperties) != true
        {
            let message = "an object cannot have both `properties` and `additionalProperties`";
            self.report(
                &schema.key(Keyword::AdditionalProperties),
                CODE,
                message,
                "remove it; the server prunes other keys anyway",
            );
        }
        for keyword in [Keyword::PreserveUnknownFields, Keyword::EmbeddedResource]
            .into_iter()
            .filter(|keyword| schema.sets(Keyword::IntOrString) && schema.sets(*keyword))
        {
            self.report(
                &schema.key(keyword),
                CODE,
                format!("an int-or-string cannot have `{keyword}`"),
                "remove one of them",
            );
        }
        if schema.sets(Keyword::EmbeddedResource) {
            self.embedded(schema);
        }
        self.format(schema);
        self.keywords(schema);
        self.topology(schema);
        self.junctors(schema, is_typed_pair(schema), true);
        schema.parts().fold(is_typed, |is_typed, part| {
            let checked = self.unless_cleared(Pass::Structure, &part, |check| check.part(&part));
            checked.unwrap_or(true) && is_typed
        })
    }

    /// What holds both in and out of junctors.
    fn keywords(&mut self, schema: &JsonCursor<'_>) {
        let present = schema.value.as_object().into_iter().flat_map(|keywords| keywords.keys());
        let unsupported =
            present.filter_map(|key| UNSUPPORTED.iter().find(|(keyword, _)| keyword.name() == key));
        for &(keyword, help) in unsupported.filter(|(keyword, _)| schema.sets(*keyword)) {
            self.report(
                &schema.key(keyword),
                CODE,
                format!("the server does not take `{keyword}`"),
                help,
            );
        }
        if schema.view().get(Keyword::Items).is_array() && schema.sets(Keyword::Items) {
            self.report(
                &schema.key(Keyword::Items),
                CODE,
                "`items` must be one schema, not a list",
                "use one schema for all items",
            );
        }
        if *schema.view().get(Keyword::PreserveUnknownFields) == false {
            self.report(
                &schema.key(Keyword::PreserveUnknownFields),
                CODE,
                format!("`{}` cannot be false", Keyword::PreserveUnknownFields),
                "remove it",
            );
        }
        self.unusable_bounds(schema);
        if schema.has(Keyword::Pattern)
            && let Some(fault) =
                pattern::fault_of(schema.text_of(Keyword::Pattern), self.release.version)
        {
            let finding = Diagnostic::new(
                Code::InvalidPattern,
                format!("this is no regular expression in Go's syntax: {}", fault.cause),
            );
            self.add(
                &schema.key(Keyword::Pattern),
                Some(fault.part),
                finding.with_help(fault.help),
            );
        }
    }

    fn junctors(&mut self, schema: &JsonCursor<'_>, skips_any_of: bool, is_outermost: bool) {
        for (index, branch) in schema.list(Keyword::AllOf).iter().enumerate() {
            self.branch(branch, is_outermost && index == 0 && is_typed_pair(branch));
        }
        let any_of = schema.list(Keyword::AnyOf).into_iter().filter(|_| !skips_any_of);
        any_of
            .chain(schema.list(Keyword::OneOf))
            .chain(schema.object(Keyword::Not))
            .for_each(|branch| self.branch(&branch, false));
    }

    fn branch(&mut self, schema: &JsonCursor<'_>, skips_any_of: bool) {
        let may_be_closed = self.release.has(Feature::ClosedObjectsInJunctors);
        let is_set = |keyword: &Keyword| {
            schema.sets(*keyword) && !(may_be_closed && *schema.view().get(*keyword) == false)
        };
        for keyword in NOT_IN_JUNCTORS.iter().copied().filter(is_set) {
            let message =
                format!("`{keyword}` cannot stand inside `allOf`, `anyOf`, `oneOf` or `not`");
            self.report(
                &schema.key(keyword),
                CODE,
                message,
                "declare it outside, and leave only limits on values inside",
            );
        }
        if schema.view().property("metadata").is_some() {
            let message = "a field named `metadata` cannot be limited inside `allOf`, `anyOf`, `oneOf` or `not`";
            self.report(&schema.property("metadata"), CODE, message, "say it with a CEL rule");
        }
        self.keywords(schema);
        self.junctors(schema, skips_any_of, false);
        let properties =
            schema.entries(Keyword::Properties).into_iter().map(|(_, property)| property);
        properties.chain(schema.object(Keyword::Items)).for_each(|part| self.branch(&part, false));
    }

    /// The server asks this only of the root's junctors.
    fn is_declared(&mut self, branch: &JsonCursor<'_>, outer: &JsonCursor<'_>) {
        if outer.value.is_null() {
            let message = format!("`{}` is declared only inside a junctor", branch.field());
            return self.report(outer, CODE, message, "declare it outside too");
        }
        branch.branches().iter().for_each(|inner| self.is_declared(inner, outer));
        branch
            .object(Keyword::Items)
            .iter()
            .for_each(|items| self.is_declared(items, &outer.key(Keyword::Items)));
        branch
            .entries(Keyword::Properties)
            .iter()
            .for_each(|(name, property)| self.is_declared(property, &outer.property(name)));
    }

    fn embedded(&mut self, schema: &JsonCursor<'_>) {
        if schema.view().json_type() != Some(JsonType::Object) {
            self.report(
                &schema.key(Keyword::Type),
                CODE,
                "an embedded resource must be an object",
                "set `type: object`",
            );
        }
        if schema.has(Keyword::AdditionalProperties) {
            self.report(
                &schema.key(Keyword::AdditionalProperties),
                CODE,
                "an embedded resource cannot be a map",
                "use a struct, or `RawExtension`",
            );
        }
        if !schema.sets(Keyword::PreserveUnknownFields) && !schema.sets(Keyword::Properties) {
            self.report(
                &schema.key(Keyword::Properties),
                CODE,
                "this embedded resource has no fields",
                format!("declare some, or set `{}: true`", Keyword::PreserveUnknownFields),
            );
        }
        self.resource_fields(schema);
    }

    fn resource_fields(&mut self, schema: &JsonCursor<'_>) {
        for (name, wanted) in [("apiVersion", "string"), ("kind", "string"), ("metadata", "object")]
        {
            let field = schema.property(name);
            if !field.value.is_null() && field.view().type_name() != wanted {
                self.report(
                    &field.key(Keyword::Type),
                    CODE,
                    format!("an object's `{name}` must be of type {wanted}"),
                    "change its type, or rename it",
                );
            }
            if field.sets(Keyword::EmbeddedResource) {
                self.report(
                    &field.key(Keyword::EmbeddedResource),
                    CODE,
                    format!("an object's `{name}` cannot be an embedded resource"),
                    "remove the mark",
                );
            }
        }
    }

    fn root_metadata(&mut self, root: &JsonCursor<'_>) {
        let metadata = root.property("metadata");
        let is_extra = |key: &&String| match Keyword::from_name(key) {
            Some(Keyword::Type | Keyword::Default) => false,
            Some(keyword @ (Keyword::Example | Keyword::ExternalDocs)) => {
                metadata.has(keyword) && self.release.enforces(Feature::PlainRootMetadata)
            }
            Some(Keyword::Properties) => {
                let fields = metadata.view().properties();
                fields.iter().any(|(name, _)| !matches!(*name, "name" | "generateName"))
            }
            _ => metadata.sets(key.as_str()),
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
