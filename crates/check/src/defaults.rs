//! Defaults, each against its own schema.

use crdgen_base::diagnostic::Code;

use super::Check;
use super::cursor::JsonCursor;
use super::shared::Pass;
use crate::object::{
    Ground, Node, Place, Refusal, Scope, Segment, Subject, ValueCheck, decode, metadata,
};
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
        if is_metadata {
            return self.defaults_anew(schema, true);
        }
        self.unless_cleared(Pass::Defaults, schema, |check| check.defaults_anew(schema, false));
    }

    fn defaults_anew(&mut self, schema: &JsonCursor<'_>, is_metadata: bool) {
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
        let is_root = schema.field().is_empty();
        let node =
            Node::compile(schema.view(), Scope::for_value(default.value, is_root), self.version);
        for refusal in self.refusals_of_default(schema.view(), &node, is_metadata) {
            self.report_default(&default, &refusal);
        }
    }

    /// Those of the first step that finds any.
    fn refusals_of_default(
        &self,
        schema: StructuralSchema<'_>,
        node: &Node,
        is_metadata: bool,
    ) -> Vec<Refusal> {
        let value = schema.get(Keyword::Default);
        let (mut check, root) =
            (ValueCheck::new(&self.release, Subject::Default), Place::default());
        if !is_metadata {
            decode::prune(&mut value.clone(), Some(node), &root, &mut check.refusals);
        }
        if node.is_resource && value.is_object() {
            metadata::check_resource(value, &root, &mut check.refusals);
        }
        metadata::check_embedded(value, node, &root, &mut check.refusals);
        if check.refusals.is_empty() {
            check.check(value, None, node, &root);
        }
        // The server tries it as its own old value, and then with none.
        #[cfg(feature = "cel")]
        for old in [Some(value), None] {
            if check.refusals.is_empty() {
                check.rules(value, old, node, schema);
            }
        }
        // A rule or a pattern that does not compile has a report of its own.
        check.refusals.retain(|refusal| refusal.code != Code::UnrunRule);
        check.refusals
    }

    fn report_default(&mut self, default: &JsonCursor<'_>, refusal: &Refusal) {
        let part = refusal.path.0.iter().fold(default.clone(), |at, segment| match segment {
            Segment::Key(name) => at.key(name.as_str()),
            Segment::Index(index) => at.index(*index),
        });
        let what = match refusal.path.spelt() {
            inner if inner.is_empty() => "the default".to_owned(),
            inner => format!("the default's `{inner}`"),
        };
        let is_none = part.value.is_null()
            && matches!(refusal.ground, Ground::Keyword(Keyword::Type | Keyword::Enum));
        let help = match refusal.ground {
            _ if is_none => "give that field `#[serde(skip_serializing_if = \"Option::is_none\")]`",
            Ground::Server => &refusal.help,
            Ground::Keyword(_) => "change the default, or loosen the schema",
            Ground::Rule { .. } => {
                "change the default, or the rule; test for an optional field with `has()`"
            }
        };
        let at = if refusal.code == Code::UnknownField { default } else { &part };
        self.report(at, CODE, format!("{what} {}", refusal.cause), help);
    }
}
