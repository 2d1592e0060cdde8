//! Schemas of enums, in each of serde's four forms.

use crdgen_markers::Role;

use super::agreement::{Nulls, let_null_pass};
use super::build::{Builder, place};
use super::node::{Node, Subschema};
use super::structs::flatten;
use crate::model::{Fields, Tagging, TypeDef, Variant};

impl Builder<'_> {
    pub(super) fn enumeration(
        &self,
        tagging: &Tagging,
        variants: &[Variant],
        def: &TypeDef,
    ) -> Node {
        // It gathers the faults and the repairs of the variants' names.
        let mut whole = Node::default();
        let mut named: Vec<(&Variant, &str)> = Vec::new();
        for variant in variants {
            let names = self.variant_names(variant, tagging, &mut whole);
            if !names.is_empty() {
                whole
                    .provenance
                    .faults
                    .extend(variant.faults.iter().chain(&variant.comment.faults).cloned());
            }
            named.extend(names.into_iter().map(|name| (variant, name)));
        }

        // schemars lists the unit variants that have nothing to say first, in one schema.
        let is_listed = |(variant, _): &(&Variant, &str)| {
            let is_unit = matches!((tagging, &variant.fields), (Tagging::External, Fields::Unit));
            is_unit && !variant.untagged && (variant.is_bare || !self.is_kube())
        };
        let (listed, others): (Vec<_>, Vec<_>) = named.into_iter().partition(is_listed);
        let mut names: Vec<&str> = listed.iter().map(|(_, name)| *name).collect();
        if def.comment.find(Role::SortedEnum).is_some() {
            names.sort_unstable();
        }
        let mut node = match (!names.is_empty()).then(|| Node::one_of_strings(names)) {
            Some(units) if others.is_empty() => units,
            None if others.is_empty() => {
                Node { not: Some(Subschema::default()), ..Node::typed("object") }
            }
            units => {
                let branches = units
                    .into_iter()
                    .chain(
                        others
                            .iter()
                            .map(|(variant, name)| self.variant(tagging, variant, name, def)),
                    )
                    .collect();
                match matches!(tagging, Tagging::Untagged)
                    || others.iter().any(|(variant, _)| variant.untagged)
                {
                    true => Node { any_of: branches, ..Node::default() },
                    false => Node { one_of: branches, ..Node::default() },
                }
            }
        };
        node.provenance.absorb(whole.provenance);
        // An untagged variant may be written as `null`, whether or not the enum is in an `Option`.
        if node.any_of.iter().any(|it| it.is_null() || it.provenance.serde.nulls.are_written()) {
            node.provenance.serde.nulls = Nulls::ForNone;
        }
        node
    }

    fn variant(&self, tagging: &Tagging, variant: &Variant, name: &str, def: &TypeDef) -> Node {
        let is_unit = matches!(variant.fields, Fields::Unit);
        let content = || {
            let mut content = self
                .unless_stated(&variant.comment, None, name, || self.fields(&variant.fields, def));
            content.add_markers(&variant.comment);
            content
        };
        let keyed_content = || {
            let mut content = content();
            let_null_pass(&mut content);
            content
        };
        let tag = || Node::constant(name);
        let mut node = match tagging {
            _ if variant.untagged => content(),
            Tagging::Untagged => content(),
            Tagging::External if is_unit => Node::constant(name),
            Tagging::External => Node::object([(name, keyed_content())]),
            Tagging::Adjacent { tag: key, .. } if is_unit => Node::object([(key.as_str(), tag())]),
            Tagging::Adjacent { tag: key, content: inner } => {
                Node::object([(key.as_str(), tag()), (inner, keyed_content())])
            }
            Tagging::Internal { tag: key } => {
                let (mut node, mut content) = (Node::object([(key.as_str(), tag())]), content());
                content.provenance.origin = Some(variant.span.clone());
                flatten(&mut node, content);
                node
            }
        };
        self.describe(&mut node, &variant.comment, &variant.edits);
        self.edit(&mut node, &variant.edits.before_default);
        self.edit(&mut node, &variant.edits.after_default);
        place(&mut node, &variant.span);
        node
    }
}
