//! Schemas of structs and of their fields, flattened ones too.

use std::collections::BTreeMap;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span};
use crdgen_markers::Role;
use serde_json::Value;

use super::agreement::{Member, Nulls, Repair, Side, plain_json_type};
use super::build::{Builder, place};
use super::markers::{UNKNOWN, stays_set};
use super::node::{EMBEDDED, Node, PRESERVE, RULES, Subschema};
use crate::model::{Field, Fields, Quirk, SpannedMarker, TypeDef, Writes};

/// Which of a field's comments and attributes reach its schema. Its markers always do.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Attributes {
    None,
    Limits,
    All,
}

impl Builder<'_> {
    pub(super) fn fields(&self, fields: &Fields, def: &TypeDef) -> Node {
        let attributes = if self.conventions.has(Quirk::BareWrappers) {
            Attributes::Limits
        } else {
            Attributes::All
        };
        let unnamed = |field| self.field_with(field, attributes);
        match fields {
            Fields::Unit => Node::typed("null"),
            Fields::Newtype(field) => unnamed(field),
            Fields::Tuple(fields) => Node::tuple(fields.iter().map(unnamed).collect()),
            Fields::Named(fields) => self.object(fields, def),
        }
    }

    fn bare_field(&self, field: &Field, without_option: bool) -> Node {
        self.unless_stated(&field.comment, field.own_serializer.as_ref(), &field.name, || {
            match field.computed {
                Some(code) => self.compute(code, None),
                None => self.build(
                    self.optional_part(&field.ty)
                        .filter(|_| without_option)
                        .as_ref()
                        .unwrap_or(&field.ty),
                ),
            }
        })
    }

    pub(super) fn field(&self, field: &Field) -> Node {
        self.field_with(field, Attributes::All)
    }

    pub(super) fn field_with(&self, field: &Field, attributes: Attributes) -> Node {
        let mut node = self.bare_field(field, field.required);
        if attributes == Attributes::All {
            self.describe(&mut node, &field.comment, &field.edits);
        }
        if attributes >= Attributes::Limits {
            self.edit(&mut node, &field.edits.before_default);
        }
        let has_marker_default =
            field.comment.markers.iter().any(|p| matches!(p.marker.role(), Role::Default { .. }));
        match &field.default {
            Some(Ok(default)) => node.set("default", default.clone()),
            Some(Err(warning)) if !has_marker_default => {
                node.provenance.faults.push(warning.clone())
            }
            _ => {}
        }
        self.edit(&mut node, &field.edits.after_default);
        node.add_markers(&field.comment);
        node.provenance.faults.extend(field.faults.iter().cloned());
        self.note_serde(field, &mut node);
        place(&mut node, &field.span);
        node
    }

    fn note_serde(&self, field: &Field, node: &mut Node) {
        let nulls = self.nulls_of(field, node);
        let serde = &mut node.provenance.serde;
        serde.side = self.side();
        serde.nulls = nulls;
        serde.always_writes_a_value = nulls == Nulls::Never && field.serde.writes == Writes::Always;
        serde.default.clone_from(&field.serde_default);
        // Behind a newtype, the inner field has given it already.
        serde.json_type =
            if field.is_plain { plain_json_type(&field.ty).or(serde.json_type) } else { None };
    }

    fn object(&self, fields: &[Field], def: &TypeDef) -> Node {
        let mut node =
            Node { is_closed: def.deny_unknown_fields && self.is_kube(), ..Node::typed("object") };
        let mut declared: BTreeMap<&str, &Span> = BTreeMap::new();
        let fields =
            Vec::from_iter(fields.iter().filter(|field| self.is_declared(field, def, &mut node)));
        // The gaps are for the fields of those that are flattened.
        let positioned = || fields.iter().zip((1..).map(|index: u32| index << 12));
        for (field, position) in positioned().filter(|(field, _)| !field.flatten) {
            let mut property = self.within(&field.name, || self.field(field));
            property.provenance.position = position;
            if let Some(first) = declared.insert(&field.name, &field.span) {
                property.provenance.faults.push(duplicate(
                    &field.name,
                    Some(&field.span),
                    Some(first),
                ));
            }
            let is_required = self.is_required(field, def, &mut property);
            let mut member = Member { node: property, is_required };
            if let Some((name, twin)) = self.agree_on_field(field, def, &mut member) {
                node.properties.entry(name).or_insert(Subschema::new(twin));
            }

            if member.is_required {
                node.required.insert(field.name.clone());
            } else if field.comment.find(Role::Immutable).is_some() {
                node.push(RULES, stays_set(&field.name));
            }
            node.properties.insert(field.name.clone(), Subschema::new(member.node));
        }
        for (field, position) in positioned().filter(|(field, _)| field.flatten) {
            let mut part = self.bare_field(field, true);
            let inner =
                part.properties.iter_mut().filter(|(name, _)| part.required.contains(*name));
            let mut inner = Vec::from_iter(inner.map(|(_, inner)| &mut inner.provenance.position));
            inner.sort();
            inner.into_iter().zip(position..).for_each(|(old, new)| *old = new);
            if field.serde.is_hidden {
                make_optional(&mut part);
                part.provenance.repairs.push(Repair::Written);
            }
            part.add_markers(&field.comment);
            part.provenance.faults.extend(field.faults.iter().cloned());
            place(&mut part, &field.span);
            if self.optional_part(&field.ty).is_some()
                && !field.required
                && field.computed.is_none()
            {
                let demands_variant = self.conventions.has(Quirk::RequiredFlattenedEnums);
                if demands_variant && self.side() == Side::Spec {
                    part.required.clear();
                } else {
                    if demands_variant && part.has_junctor() {
                        node.provenance.repairs.push(Repair::NoVariant);
                    }
                    make_optional(&mut part);
                }
            }
            for (name, span) in &declared {
                if let Some(hidden) = part.properties.remove(*name) {
                    part.required.remove(*name);
                    let warning = Diagnostic::new(
                        Code::ShadowedField,
                        format!("`{name}` hides a field of the flattened `{}`", field.name),
                    )
                    .at(span);
                    let warning = warning.also(
                        hidden.provenance.origin.as_ref().unwrap_or(&field.span),
                        "the hidden field",
                    );
                    part.provenance.faults.push(
                        warning.with_help("rename one of them, for serde writes the key twice"),
                    );
                }
            }
            if !self.is_kube() {
                part.keywords.retain(|keyword, _| keyword != "description" && keyword != "title");
            }
            flatten(&mut node, part);
        }
        node
    }

    fn is_required(&self, field: &Field, def: &TypeDef, property: &mut Node) -> bool {
        let presence = |spanned: &SpannedMarker| match spanned.marker.role() {
            Role::Presence { required, rank, .. } => Some((rank, required)),
            _ => None,
        };
        let stated = || {
            field.comment.markers.iter().filter_map(|spanned| Some((presence(spanned)?, spanned)))
        };
        if let Some(((_, required), winner)) = stated().max_by_key(|(order, _)| *order) {
            if let Some((_, loser)) = stated().find(|((_, says_required), spanned)| {
                *says_required != required && !spanned.is_foreign
            }) {
                let message = format!(
                    "`+{}` is overruled by `+{}`",
                    loser.marker.name(),
                    winner.marker.name()
                );
                property.provenance.faults.push(
                    loser.diagnose(Code::MarkerConflict, message).with_help("remove one of them"),
                );
            }
            return required;
        }
        // With `schema_with`, schemars no longer sees the `Option`.
        let sees_option = !field.required && (field.computed.is_none() || !self.is_kube());
        let is_option = sees_option && self.optional_part(&field.ty).is_some();
        let may_be_skipped = matches!(field.serde.writes, Writes::Never | Writes::Sometimes { .. });
        !(is_option
            || field.has_default
            || def.optional_by_default
            || (may_be_skipped && !self.is_kube()))
    }
}

fn duplicate(name: &str, span: Option<&Span>, first: Option<&Span>) -> Diagnostic {
    let fault =
        Diagnostic::new(Code::DuplicateField, format!("two fields are named `{name}` in JSON"))
            .or_at(span);
    first
        .into_iter()
        .fold(fault, |fault, first| fault.also(first, "the other one"))
        .with_help("rename one of them")
}

/// A flattened `Option`: all of its keys may be absent.
fn make_optional(part: &mut Node) {
    units_as_keys(part);
    part.required.clear();
    if !part.one_of.is_empty() {
        let choice = Node { one_of: std::mem::take(&mut part.one_of), ..Node::default() };
        flatten(part, Node { any_of: vec![choice, Node::default()], ..Node::default() });
    } else if !part.any_of.is_empty() && !part.any_of.contains(&Node::default()) {
        part.any_of.push(Node::default());
    }
}

/// Flattened, the unit variant `A` is written as `A: null`.
fn units_as_keys(part: &mut Node) {
    let as_keys = |node: &Node| {
        let names = node.enum_values().filter(|_| node.json_type() == Some("string"))?;
        Some(
            names
                .iter()
                .filter_map(Value::as_str)
                .map(|name| Node::object([(name, Node::typed("null"))]))
                .collect::<Vec<_>>(),
        )
    };
    if let Some(keys) = as_keys(part) {
        part.keywords.retain(|keyword, _| keyword != "type" && keyword != "enum");
        part.one_of.extend(keys);
    }
    for branches in [&mut part.one_of, &mut part.any_of] {
        let keys: Vec<Node> = branches.iter().filter_map(as_keys).flatten().collect();
        branches.retain(|branch| as_keys(branch).is_none());
        branches.extend(keys);
    }
    // An untagged unit variant adds no key at all.
    part.any_of
        .iter_mut()
        .filter(|branch| branch.is_null())
        .for_each(|branch| *branch = Node::default());
}

/// Adds the keys of `part` to those of `node`.
pub(super) fn flatten(node: &mut Node, mut part: Node) {
    units_as_keys(&mut part);
    // A flattened type has no node of its own to be compared with what its serializer writes.
    if let Some(form) = part.provenance.serde.own_form.take() {
        node.provenance.serde.own_form.get_or_insert(form);
    }
    match part.json_type() {
        Some("null") => return node.provenance.absorb(part.provenance),
        Some("object") | None => {}
        Some(other) => {
            let fault = Diagnostic::new(
                Code::Attribute,
                format!("serde cannot flatten or tag a value of type `{other}`"),
            );
            part.provenance.faults.push(
                fault
                    .or_at(part.provenance.origin.as_ref())
                    .with_help("put it in a struct with named fields"),
            );
        }
    }
    for (name, property) in part.properties {
        if let Some(first) = node.properties.get_mut(&name).filter(|first| **first != property) {
            let clash = duplicate(
                &name,
                property.provenance.origin.as_ref(),
                first.provenance.origin.as_ref(),
            );
            first.provenance.faults.push(clash);
        }
        node.properties.entry(name).or_insert(property);
    }
    node.required.extend(part.required);
    node.all_of.extend(part.all_of);
    node.values = node.values.take().or(part.values);
    node.not = node.not.take().or(part.not);
    for is_one_of in [true, false] {
        let (existing, added) = if is_one_of {
            (&mut node.one_of, &mut part.one_of)
        } else {
            (&mut node.any_of, &mut part.any_of)
        };
        if existing.is_empty() {
            std::mem::swap(existing, added);
        } else if !added.is_empty() {
            let alone = |branches| {
                if is_one_of {
                    Node { one_of: branches, ..Node::default() }
                } else {
                    Node { any_of: branches, ..Node::default() }
                }
            };
            let both = [alone(std::mem::take(existing)), alone(std::mem::take(added))];
            node.all_of.extend(both);
        }
    }
    for (keyword, value) in part.keywords {
        match (keyword.as_str(), value) {
            ("nullable" | EMBEDDED | UNKNOWN, _) => {}
            (RULES, Value::Array(rules)) => {
                rules.into_iter().for_each(|rule| node.push(RULES, rule))
            }
            (PRESERVE, flag) => node.set(PRESERVE, flag),
            (_, value) => drop(node.keywords.entry(keyword).or_insert(value)),
        }
    }
    node.provenance.absorb(part.provenance);
}
