//! Lowers one type's definition into the model.

use std::cell::OnceCell;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span};
use crdgen_markers::{Role, Target};
use serde_derive_internals::ast::Style;
use serde_derive_internals::attr::{self, TagType};
use syn::Attribute;

use super::Sources;
use super::comments::PlainComments;
use super::defaults::Defaults;
use super::edits::SchemaAttributes;
use super::field::bare_field;
use super::types::Instance;
use crate::model::{
    Body, Comment, Conventions, Edits, Field, Fields, OwnSerializer, Quirk, Reads,
    STATE_SCHEMA_HELP, Tagging, Type, TypeDef, Variant, Writes,
};
use crate::source::ir::{Decl, Implementation, Scope, TraitRef, Ty, View};
use crate::source::lookup::Lookup;
use crate::source::names::{BuiltIn, Item, KnownMacro};
use crate::source::syntax::skim::ItemKind;

const SCHEMA_DERIVES: &[KnownMacro] =
    &[KnownMacro::JsonSchema, KnownMacro::KubeSchema, KnownMacro::CelSchema];
const REPR_DERIVES: &[KnownMacro] =
    &[KnownMacro::JsonSchemaRepr, KnownMacro::SerializeRepr, KnownMacro::DeserializeRepr];
const TEXT_DERIVES: &[KnownMacro] = &[
    KnownMacro::SerializeDisplay,
    KnownMacro::SerializeDisplayAlt,
    KnownMacro::DeserializeFromStr,
];

pub(super) struct Lowering<'a> {
    pub sources: &'a Sources,
    pub item: &'a Item,
    pub ty: Ty,
    pub decl: &'a Decl,
    pub view: &'a View,
    pub scope: &'a Scope,
    pub plain: PlainComments,
    pub conventions: Conventions,
    pub defaults: Defaults<'a>,
}

impl Sources {
    pub(super) fn lower(&self, instance: &Instance, conventions: Conventions) -> TypeDef {
        let item = self.names().item(instance.def);
        let mut def = self.empty_definition(&item);
        let filled =
            self.names().assumptions.collect(|| self.fill(&mut def, &item, instance, conventions));
        def.faults.extend(filled.warnings);
        self.program.forget_decl(&item);
        def
    }

    fn empty_definition(&self, item: &Item) -> TypeDef {
        // Each type there has a private module of its own, under one for the version.
        let kubernetes_path = self.names().crate_of(item.module).is_k8s_openapi().then(|| {
            let path = self.names().path_in_crate(item);
            [
                path.get(1..path.len().saturating_sub(2)).unwrap_or_default(),
                &[item.name().to_owned()],
            ]
            .concat()
            .join("::")
        });
        TypeDef {
            name: item.name().to_owned(),
            kubernetes_path,
            span: item.name_span(),
            comment: Comment::default(),
            body: Body::Faulty,
            edits: Edits::default(),
            deny_unknown_fields: false,
            optional_by_default: false,
            is_alias: item.raw.kind == ItemKind::Alias,
            is_hand_written: false,
            is_derived_root: item.derived_from.get().is_some(),
            own_serializer: None,
            is_reshaped: false,
            doubt: None,
            faults: Vec::new(),
        }
    }

    fn fill(&self, def: &mut TypeDef, item: &Item, instance: &Instance, conventions: Conventions) {
        if def.kubernetes_path.is_some()
            && let Some(code) = self.kubernetes_schema(item, &instance.ty())
        {
            def.body = Body::Computed(code);
            return;
        }
        let presence = self.module_markers(item.module).markers.iter().find_map(|spanned| {
            match spanned.marker.role() {
                Role::Presence { required, .. } => Some(required),
                _ => None,
            }
        });
        def.optional_by_default = presence == Some(false);
        let scope = self.program.scope_of(instance.def, &instance.args);
        let mut plain = PlainComments::of(item);
        let decl = self.program.decl(item);
        def.comment = self.type_comment(item, decl.as_deref().ok(), &plain, &scope);
        std::mem::take(&mut plain.faults).into_iter().for_each(|fault| def.comment.report(fault));
        if def.is_alias {
            def.body = Body::Same(self.model_type(
                &self.program.settle(&self.program.alias_target(item, &instance.args)),
                item.module,
            ));
            return;
        }
        let decl = match decl {
            Ok(decl) => decl,
            Err(fault) => return def.faults.push(fault),
        };
        // Under a marker root no schemars is at work to override serde.
        let view = decl.schemars.as_ref().filter(|_| conventions.is_kube()).unwrap_or(&decl.serde);
        let defaults = Defaults {
            program: &self.program,
            owner: instance.ty(),
            decl: &decl,
            scope: &scope,
            whole: OnceCell::new(),
        };
        Lowering {
            sources: self,
            item,
            ty: instance.ty(),
            decl: &decl,
            view,
            scope: &scope,
            plain,
            conventions,
            defaults,
        }
        .fill(def);
    }

    /// A type's comment, with the markers of a kind if it may be one.
    pub(super) fn type_comment(
        &self,
        item: &Item,
        decl: Option<&Decl>,
        plain: &PlainComments,
        scope: &Scope,
    ) -> Comment {
        let plain = plain.above(item.raw.attributes_end);
        let comment = match decl {
            Some(decl) => self.comment(&decl.input.attrs, plain, scope),
            None => self.comment(
                &self.names().attributes_in(&item.attributes(), item.module).unwrap_or_default(),
                plain,
                scope,
            ),
        };
        let is_kind = comment.find(Role::Root).is_some()
            || decl.is_some_and(|decl| decl.derives(KnownMacro::CustomResource));
        match is_kind {
            true => comment.keep_for(&[Target::Type, Target::Kind], "a type"),
            false => comment.keep_for(&[Target::Type], "a type that is not a kind"),
        }
    }
}

impl Lowering<'_> {
    fn fill(&self, def: &mut TypeDef) {
        let sources = self.sources;
        def.faults.extend(self.decl.faults.iter().cloned());
        let mut doubt = None;
        let may_have_own_schema =
            || self.conventions.is_kube() || sources.names().may_implement_traits(self.item);
        if !self.decl.derives_any(SCHEMA_DERIVES) && may_have_own_schema() {
            match sources.schema_implementation(&self.ty, self.item.module) {
                Lookup::Found(Implementation::Written { item, args, .. }) => {
                    def.is_hand_written = true;
                    def.body = Body::Computed(sources.written_schema(item, args));
                    return;
                }
                // Under a marker root the schema follows serde, and no `JsonSchema` is needed.
                Lookup::Unknown(cause) if self.conventions.is_kube() => doubt = Some(cause),
                Lookup::Unknown(_) | Lookup::Found(_) | Lookup::Absent => {}
            }
        }
        let container = &self.view.container;
        let attributes = self.attributes(&self.decl.input.attrs, &def.span);
        def.edits = attributes.edits;
        def.faults.extend(attributes.faults);
        def.deny_unknown_fields = container.deny_unknown_fields();
        let conversion = container.type_from().or(container.type_try_from());
        let read_as = conversion.filter(|_| !self.conventions.has(Quirk::IgnoredConversions));
        let written_as =
            container.type_into().filter(|_| self.conventions == Conventions::ControllerGen);
        def.body = if let Some(code) = attributes.schema_with {
            Body::Computed(code)
        } else if let Some(ty) = attributes.with {
            Body::Same(ty)
        } else if let Some(ty) = read_as.or(written_as) {
            Body::Same(sources.written_type(ty, self.scope))
        } else if self.decl.derives_any(REPR_DERIVES) && !self.decl.derives_any(SCHEMA_DERIVES) {
            self.discriminants()
                .map_err(|fault| def.faults.push(fault))
                .map_or(Body::Faulty, Body::Discriminants)
        } else {
            def.own_serializer = self.own_serializer(conversion);
            def.is_reshaped = self.is_reshaped();
            self.derived_body()
        };
        def.doubt = doubt.filter(|_| def.own_serializer.is_none()).map(|cause| {
            let message = format!(
                "`{}` may have a schema of its own, so its fields may not be its schema",
                def.name
            );
            cause.diagnose(Code::UnknownMacro, message).with_help(STATE_SCHEMA_HELP)
        });
    }

    fn discriminants(&self) -> Result<Vec<serde_json::Value>, Diagnostic> {
        let too_large = || crate::source::lookup::Cause::new("it is too large");
        let as_json = |value: i128| {
            serde_json::Number::from_i128(value).map(Into::into).ok_or_else(too_large)
        };
        let values = self
            .sources
            .program
            .discriminants(self.item.id)
            .and_then(|values| values.into_iter().map(as_json).collect());
        values.map_err(|cause| {
            cause
                .diagnose(Code::UnknownSchema, "cannot compute a discriminant")
                .with_help("use a literal")
        })
    }

    /// `conversion` is a `serde(from)` that schemars does not follow.
    fn own_serializer(&self, conversion: Option<&syn::Type>) -> Option<OwnSerializer> {
        let conversion_span =
            conversion.or(self.view.container.type_into()).map(|ty| self.span(ty));
        Some(OwnSerializer {
            span: conversion_span.or_else(|| self.own_impl_span())?,
            samples: self.samples_of(&self.ty),
            has_own_reader: conversion.is_some() || !self.decl.derives(KnownMacro::Deserialize),
            is_schema_stated: false,
        })
    }

    /// Where the type gets an impl of serde's that its fields do not show.
    fn own_impl_span(&self) -> Option<Span> {
        let program = &self.sources.program;
        if self.decl.derives_any(TEXT_DERIVES) || self.decl.derives_any(REPR_DERIVES) {
            return Some(self.item.name_span());
        }
        if self.decl.derives(KnownMacro::Serialize) || self.item.derived_from.get().is_some() {
            return None;
        }
        // With one of the two derived, the fields are the form that the server must keep.
        let is_in_doubt = !self.decl.derives(KnownMacro::Deserialize);
        ["Serialize", "Deserialize"].into_iter().find_map(|name| {
            match program.implementation(&TraitRef {
                def: program.lang(BuiltIn::Serde, name),
                args: vec![self.ty.clone()],
            }) {
                Lookup::Found(Implementation::Written { span, .. }) => Some(span),
                Lookup::Unknown(cause) if is_in_doubt => {
                    Some(cause.span.unwrap_or_else(|| self.item.name_span()))
                }
                Lookup::Unknown(_) | Lookup::Found(Implementation::Structural) | Lookup::Absent => {
                    None
                }
            }
        })
    }

    pub fn attributes(&self, attrs: &[Attribute], place: &Span) -> SchemaAttributes {
        // KubeSchema hands schemars a copy of the type that has no garde attributes.
        let reads_garde = !self.decl.derives(KnownMacro::KubeSchema)
            && !self.conventions.has(Quirk::IgnoredGarde);
        self.sources.schema_attributes(attrs, reads_garde, self.scope, place)
    }

    fn derived_body(&self) -> Body {
        let wire = self.wire();
        if wire.container.transparent()
            && let Some(shape) = wire.shapes.first()
            && let Some(index) = shape.fields.iter().position(attr::Field::transparent)
        {
            return Body::Transparent(Box::new(self.field(0, index)));
        }
        if !matches!(self.decl.input.data, syn::Data::Enum(_)) {
            let mut fields = self.fields(0);
            // serde writes a tagged struct's name under the tag, and does not read it back.
            if let (Fields::Named(fields), TagType::Internal { tag }) =
                (&mut fields, wire.container.tag())
            {
                fields.push(Field {
                    has_default: true,
                    ..bare_field(tag, &self.item.name_span(), Type::Text(None))
                });
            }
            return Body::Struct(fields);
        }
        let tagging = match wire.container.tag() {
            TagType::External => Tagging::External,
            TagType::Internal { tag } => Tagging::Internal { tag: tag.clone() },
            TagType::Adjacent { tag, content } => {
                Tagging::Adjacent { tag: tag.clone(), content: content.clone() }
            }
            TagType::None => Tagging::Untagged,
        };
        let variants = self.decl.variants().into_iter().enumerate();
        Body::Enum(
            tagging,
            variants.filter_map(|(index, variant)| self.variant(index, variant)).collect(),
        )
    }

    pub fn span(&self, node: &impl quote::ToTokens) -> Span {
        self.sources.names().parser.span_of(node).unwrap_or_else(|| self.item.name_span())
    }

    fn variant(&self, index: usize, variant: &syn::Variant) -> Option<Variant> {
        let serde = self.wire().shapes[index].variant.as_ref()?;
        let serde_use = self.variant_use(serde, self.view.shapes[index].variant.as_ref()?);
        if serde_use.reads == Reads::Never && serde_use.writes == Writes::Never {
            return None;
        }

        let span = self.span(&variant.ident);
        let comment =
            self.sources.comment(&variant.attrs, self.plain.above(span.range.start), self.scope);
        let mut attributes = self.attributes(&variant.attrs, &span);
        let is_stated = attributes.with.is_some() || attributes.schema_with.is_some();
        let comment = match variant.fields.is_empty() && !is_stated {
            true => comment.keep_for(&[], "a variant that holds no data"),
            false => comment.keep_for(&[Target::Field], "a variant"),
        };
        let name = serde.name().deserialize_name().value.clone();
        let writer = serde.serialize_with().filter(|_| !is_stated);
        let custom = writer.map(|writer| OwnSerializer {
            span: self.span(writer),
            // With several fields the function takes them all, and is not run.
            samples: match Vec::from_iter(&variant.fields)[..] {
                [only] => self.samples_through(writer, only),
                _ => Vec::new(),
            },
            has_own_reader: serde.deserialize_with().is_some(),
            is_schema_stated: false,
        });
        let fields = match self.fields(index) {
            _ if is_stated => {
                let ty = attributes.with.take().unwrap_or(Type::Json);
                Fields::Newtype(Box::new(Field {
                    computed: attributes.schema_with,
                    ..bare_field(&name, &span, ty)
                }))
            }
            Fields::Newtype(field) if custom.is_some() => Fields::Newtype(Box::new(Field {
                own_serializer: custom,
                is_plain: false,
                ..*field
            })),
            _ if custom.is_some() => Fields::Newtype(Box::new(Field {
                own_serializer: custom,
                ..bare_field(&name, &span, Type::Json)
            })),
            fields => fields,
        };
        Some(Variant {
            is_bare: !comment.has_text()
                && attributes.edits.is_empty()
                && !is_stated
                && !variant.attrs.iter().any(|a| a.path().is_ident("deprecated")),
            untagged: serde.untagged(),
            serde: serde_use,
            edits: attributes.edits,
            faults: attributes.faults,
            name,
            span,
            comment,
            fields,
        })
    }

    fn fields(&self, shape: usize) -> Fields {
        let view = &self.wire().shapes[shape];
        // A hidden field with a name stays for the schema builder, which knows if it is in a status.
        let is_there = |index: &usize| {
            let field = &view.fields[*index];
            let is_used = !field.skip_deserializing()
                || (matches!(view.style, Style::Struct) && !field.skip_serializing());
            is_used || !self.is_hidden(shape, *index)
        };
        let all = || {
            (0..view.fields.len()).filter(is_there).map(|index| self.field(shape, index)).collect()
        };
        match view.style {
            Style::Unit => Fields::Unit,
            Style::Newtype => Fields::Newtype(Box::new(self.field(shape, 0))),
            Style::Tuple => Fields::Tuple(all()),
            Style::Struct => Fields::Named(all()),
        }
    }
}
