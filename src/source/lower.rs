//! Lowers one type's definition into the model.

use std::rc::Rc;

use crdgen_markers::{Role, Target};
use serde_derive_internals::ast::Style;
use serde_derive_internals::attr::{self, TagType};
use syn::Attribute;

use super::Sources;
use super::comments::PlainComments;
use super::decl::{Decl, View};
use super::edits::SchemaAttributes;
use super::eval::{Scope, Snippet};
use super::macros::macro_name;
use super::syntax::args::{args_of, last_name};
use super::syntax::lex::has_word;
use super::syntax::skim::ItemKind;
use super::tree::Item;
use crate::diagnostic::{Code, Diagnostic, Span};
use crate::model::{
    Body, CodeId, Comment, Conventions, Edits, Field, Fields, Named, Tagging, Type, TypeDef,
    Variant,
};

const SCHEMA_DERIVES: &[&str] = &["JsonSchema", "KubeSchema", "CELSchema"];
const REPR_DERIVES: &[&str] = &["JsonSchema_repr", "Serialize_repr", "Deserialize_repr"];
const CUSTOM_DERIVES: &[&str] = &["SerializeDisplay", "SerializeDisplayAlt", "DeserializeFromStr"];

struct Lowering<'a> {
    sources: &'a Sources,
    item: &'a Item,
    ty: &'a Named,
    decl: &'a Decl,
    view: &'a View,
    scope: Scope,
    plain: PlainComments,
    conventions: Conventions,
}

impl Sources {
    pub(super) fn lower(&self, ty: &Named, conventions: Conventions) -> TypeDef {
        let item = self.item(ty.def);
        let krate = self.crate_of(item.module);
        let mut def = TypeDef {
            name: item.name().to_owned(),
            // Each type there has a private module of its own, under one for the version.
            kubernetes_path: krate.is_k8s_openapi().then(|| {
                let path = self.path_in_crate(&item);
                [
                    path.get(1..path.len().saturating_sub(2)).unwrap_or_default(),
                    &[item.name().to_owned()],
                ]
                .concat()
                .join("::")
            }),
            span: item.name_span(),
            comment: Comment::default(),
            body: Body::Faulty,
            edits: Edits::default(),
            deny_unknown_fields: false,
            optional_by_default: false,
            is_alias: item.raw.kind == ItemKind::Alias,
            is_hand_written: false,
            is_derived_root: item.derived_from.get().is_some(),
            custom_serialization: None,
            faults: Vec::new(),
        };
        if krate.is_k8s_openapi()
            && let Some(code) = self.hand_written_schema(ty)
        {
            def.body = Body::Computed(code);
            return def;
        }
        let presence = self.module_markers(item.module).0.iter().find_map(|placed| {
            match placed.marker.role() {
                Role::Presence { required, .. } => Some(required),
                _ => None,
            }
        });
        def.optional_by_default = presence == Some(false);
        let scope = self.scope_of(ty);
        let mut plain = PlainComments::of(&item);
        def.comment = self.type_comment(&item, &plain, &scope);
        std::mem::take(&mut plain.faults).into_iter().for_each(|fault| def.comment.report(fault));
        if def.is_alias
            && let Ok(syn::Item::Type(alias)) = self.parse_item(&item).as_deref()
        {
            def.body = Body::Same(self.resolve_type(&alias.ty, &scope));
            return def;
        }
        match self.decl(&item) {
            Ok(decl) => {
                // Under a marker root no schemars is at work to override serde.
                let own = decl.schemars.as_ref().filter(|_| conventions == Conventions::Kube);
                let view = own.unwrap_or(&decl.serde);
                Lowering {
                    sources: self,
                    item: &item,
                    ty,
                    decl: &decl,
                    view,
                    scope,
                    plain,
                    conventions,
                }
                .fill(&mut def);
            }
            Err(fault) => def.faults.push(fault),
        }
        def
    }

    /// A type's comment, with the markers of a kind if it may be one.
    pub(super) fn type_comment(
        &self,
        item: &Item,
        plain: &PlainComments,
        scope: &Scope,
    ) -> Comment {
        let plain = plain.above(item.raw.attributes_end);
        let comment = match self.decl(item) {
            Ok(decl) => self.comment(&decl.input.attrs, plain, scope),
            Err(_) => self.comment(
                &self.attributes_in(&item.attributes(), item.module).unwrap_or_default(),
                plain,
                scope,
            ),
        };
        let is_kind = comment.find(Role::Root).is_some()
            || self.decl(item).is_ok_and(|decl| decl.derives("CustomResource"));
        match is_kind {
            true => comment.keep_for(&[Target::Type, Target::Kind], "a type"),
            false => comment.keep_for(&[Target::Type], "a type that is not a kind"),
        }
    }

    fn hand_written_schema(&self, ty: &Named) -> Option<CodeId> {
        self.find_impl(ty, Some("JsonSchema"), |_| {
            Some(CodeId(self.code.add(Snippet::JsonSchemaOf(ty.clone()))))
        })
    }
}

impl Lowering<'_> {
    fn fill(&self, def: &mut TypeDef) {
        let sources = self.sources;
        def.faults.extend(self.decl.faults.iter().cloned());
        if !self.decl.derives_any(SCHEMA_DERIVES)
            && let Some(code) = sources.hand_written_schema(self.ty)
        {
            def.is_hand_written = true;
            def.body = Body::Computed(code);
            return;
        }
        let container = &self.view.container;
        let attributes = self.attributes(&self.decl.input.attrs, &def.span);
        def.edits = attributes.edits;
        def.faults.extend(attributes.faults);
        def.deny_unknown_fields = container.deny_unknown_fields();
        let read_as = container.type_from().or(container.type_try_from());
        let written_as =
            container.type_into().filter(|_| self.conventions == Conventions::ControllerGen);
        def.body = if let Some(code) = attributes.schema_with {
            Body::Computed(code)
        } else if let Some(ty) = attributes.with {
            Body::Same(ty)
        } else if let Some(ty) = read_as.or(written_as) {
            Body::Same(sources.resolve_type(ty, &self.scope))
        } else if self.decl.derives_any(REPR_DERIVES) && !self.decl.derives_any(SCHEMA_DERIVES) {
            match sources.discriminants(self.decl, &self.scope) {
                Ok(values) => Body::Discriminants(values.into_iter().map(Into::into).collect()),
                Err(stuck) => {
                    def.faults.push(
                        stuck
                            .diagnose(Code::UnknownSchema, "cannot compute a discriminant")
                            .with_help("use a literal"),
                    );
                    Body::Faulty
                }
            }
        } else {
            def.custom_serialization = self.custom_serialization();
            self.derived_body()
        };
    }

    /// Where the type gets a serialized form that its fields do not show.
    fn custom_serialization(&self) -> Option<Span> {
        let sources = self.sources;
        if self.decl.derives_any(CUSTOM_DERIVES) || self.decl.derives_any(REPR_DERIVES) {
            return Some(self.item.name_span());
        }
        if self.decl.derives("Serialize") || self.item.derived_from.get().is_some() {
            return None;
        }
        let by_hand =
            |name| sources.find_impl(self.ty, Some(name), |found| Some(found.item.name_span()));
        let reads_by_hand = || by_hand("Deserialize").filter(|_| !self.decl.derives("Deserialize"));
        // With no derive at all, a macro that names the type may well implement serde for it.
        let by_macro = || {
            let modules = sources.all_modules(self.item.module);
            let calls =
                modules.iter().flat_map(|module| sources.module(*module).opaque.borrow().clone());
            let mut calls = calls.filter(|call| {
                macro_name(call) != "include" && has_word(call.text(), self.item.name())
            });
            calls.next().filter(|_| !self.decl.derives("Deserialize")).map(|call| call.name_span())
        };
        by_hand("Serialize").or_else(reads_by_hand).or_else(by_macro)
    }

    fn attributes(&self, attrs: &[Attribute], place: &Span) -> SchemaAttributes {
        // KubeSchema hands schemars a copy of the type that has no garde attributes.
        self.sources.schema_attributes(attrs, !self.decl.derives("KubeSchema"), &self.scope, place)
    }

    fn derived_body(&self) -> Body {
        if self.view.container.transparent()
            && let Some(index) = self
                .view
                .shapes
                .first()
                .and_then(|shape| shape.fields.iter().position(attr::Field::transparent))
        {
            return Body::Transparent(Box::new(self.field(0, index)));
        }
        if !matches!(self.decl.input.data, syn::Data::Enum(_)) {
            let mut fields = self.fields(0);
            // serde writes a tagged struct's name under the tag, and does not read it back.
            if let (Fields::Named(fields), TagType::Internal { tag }) =
                (&mut fields, self.view.container.tag())
            {
                fields.push(Field {
                    has_default: true,
                    ..bare_field(tag, &self.item.name_span(), Type::Text(None))
                });
            }
            return Body::Struct(fields);
        }
        let tagging = match self.view.container.tag() {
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

    fn span(&self, node: &impl quote::ToTokens) -> Span {
        self.sources.parser.span_of(node).unwrap_or_else(|| self.item.name_span())
    }

    fn variant(&self, index: usize, variant: &syn::Variant) -> Option<Variant> {
        let serde =
            self.view.shapes[index].variant.as_ref().filter(|serde| !serde.skip_deserializing())?;
        let span = self.span(&variant.ident);
        let comment =
            self.sources.comment(&variant.attrs, self.plain.above(span.range.start), &self.scope);
        let mut attributes = self.attributes(&variant.attrs, &span);
        let is_stated = attributes.with.is_some() || attributes.schema_with.is_some();
        let comment = match variant.fields.is_empty() && !is_stated {
            true => comment.keep_for(&[], "a variant that holds no data"),
            false => comment.keep_for(&[Target::Field], "a variant"),
        };
        let name = serde.name().deserialize_name().value.clone();
        let own = self.decl.serde.shapes[index].variant.as_ref()?;
        attributes.faults.extend(other_names(&name, own.name(), own.aliases(), &span, "refuses"));
        let custom = serde.serialize_with().map(|path| self.span(path)).filter(|_| !is_stated);
        let fields = match self.fields(index) {
            _ if is_stated => {
                let ty = attributes.with.take().unwrap_or(Type::Json);
                Fields::Newtype(Box::new(Field {
                    computed: attributes.schema_with,
                    ..bare_field(&name, &span, ty)
                }))
            }
            Fields::Newtype(field) if custom.is_some() => {
                Fields::Newtype(Box::new(Field { custom_serialization: custom, ..*field }))
            }
            _ if custom.is_some() => Fields::Newtype(Box::new(Field {
                custom_serialization: custom,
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
            edits: attributes.edits,
            faults: attributes.faults,
            name,
            span,
            comment,
            fields,
        })
    }

    fn fields(&self, shape: usize) -> Fields {
        let own = &self.view.shapes[shape];
        // A marker root also has the fields that are only ever written, or the server would prune them.
        let is_there = |index: &usize| {
            let field = &own.fields[*index];
            !field.skip_deserializing()
                || (self.conventions == Conventions::ControllerGen && !field.skip_serializing())
        };
        let all = || {
            (0..own.fields.len()).filter(is_there).map(|index| self.field(shape, index)).collect()
        };
        match own.style {
            Style::Unit => Fields::Unit,
            Style::Newtype => Fields::Newtype(Box::new(self.field(shape, 0))),
            Style::Tuple => Fields::Tuple(all()),
            Style::Struct => Fields::Named(all()),
        }
    }

    fn field(&self, shape: usize, index: usize) -> Field {
        let sources = self.sources;
        let serde = &self.view.shapes[shape].fields[index];
        let Some(written) = self.decl.fields(shape).iter().nth(index) else {
            return bare_field("", &self.item.name_span(), Type::Unit);
        };
        let span = written.ident.as_ref().map_or_else(
            || self.span(&written.ty),
            |ident| sources.parser.span(ident.span()).unwrap_or_else(|| self.item.name_span()),
        );
        let head = (!self.plain.is_empty()).then(|| sources.parser.span_of(&written.vis)).flatten();
        let comment = sources.comment(
            &written.attrs,
            self.plain.above(head.as_ref().unwrap_or(&span).range.start),
            &self.scope,
        );
        let mut attributes = self.attributes(&written.attrs, &span);
        let name = serde.name().deserialize_name().value.clone();
        let own = &self.decl.serde.shapes[shape].fields[index];
        if written.ident.is_some() && !serde.flatten() {
            attributes.faults.extend(other_names(
                &name,
                own.name(),
                own.aliases(),
                &span,
                "prunes",
            ));
        }

        // `serde(with = "Remote")` names a type whose derive describes the field.
        let remote = || {
            own.serialize_with().or(own.deserialize_with())?;
            let args = args_of(&written.attrs, "serde").ok()?;
            let ty = sources.resolve_type(
                &args.iter().find(|arg| arg.name == "with")?.syntax().ok()?,
                &self.scope,
            );
            let Type::Named(named) = &ty else { return None };
            sources
                .decl(&sources.item(named.def))
                .ok()?
                .serde
                .container
                .remote()
                .is_some()
                .then_some(ty)
        };
        let stated = attributes.with.take().or_else(remote);
        let serde_as = written
            .attrs
            .iter()
            .find(|attr| attr.path().segments.last().is_some_and(|last| last.ident == "serde_as"));
        let custom = (own
            .serialize_with()
            .map(|path| self.span(path))
            .or(serde_as.map(|attr| self.span(attr.path()))))
        .filter(|_| stated.is_none() && attributes.schema_with.is_none());
        let ty = match (stated, attributes.schema_with) {
            (Some(ty), _) => ty,
            // Only whether it is an `Option` counts, so its source is not needed.
            (None, Some(_)) => match &written.ty {
                syn::Type::Path(ty) if last_name(&ty.path) == "Option" => {
                    Type::Option(Rc::new(Type::Json))
                }
                _ => Type::Json,
            },
            (None, None) => sources.resolve_type(&written.ty, &self.scope),
        };

        let container_default =
            Some(self.view.container.default()).filter(|default| !default.is_none());
        let has_default = !serde.default().is_none() || container_default.is_some();
        let states_default = self.conventions == Conventions::Kube
            && written.ident.is_some()
            && !serde.skip_serializing()
            && !serde.flatten();
        let default = (has_default && states_default)
            .then(|| {
                sources.field_default(written, serde, container_default, &self.scope).transpose()
            })
            .flatten()
            .map(|default| {
                default.map_err(|stuck| {
                    (stuck.diagnose(
                        Code::UnknownDefault,
                        format!("cannot compute the default of `{name}`, so the CRD has none"),
                    ))
                    .also(&span, "the field")
                    .with_help("state it with `+kubebuilder:default=VALUE`")
                })
            });
        let has_marker_default = comment
            .markers
            .iter()
            .any(|placed| matches!(placed.marker.role(), Role::Default { .. }));
        let serde_default = (has_default && has_marker_default)
            .then(|| sources.serde_default(written, own, container_default, &self.scope));
        let does = |own: &str, other: &str| self.decl.derives(own) || !self.decl.derives(other);
        Field {
            is_always_written: own.skip_serializing_if().is_none()
                && !own.skip_serializing()
                && does("Serialize", "Deserialize"),
            is_read: !own.skip_deserializing() && does("Deserialize", "Serialize"),
            has_own_reader: own.deserialize_with().is_some(),
            serde_default: serde_default.flatten(),
            comment: comment.keep_for(&[Target::Field], "a field"),
            computed: attributes.schema_with,
            edits: attributes.edits,
            flatten: serde.flatten(),
            has_default,
            default,
            may_be_skipped: serde.skip_serializing_if().is_some() || serde.skip_serializing(),
            required: attributes.required,
            custom_serialization: custom,
            faults: attributes.faults,
            ..bare_field(&name, &span, ty)
        }
    }
}

fn bare_field(name: &str, span: &Span, ty: Type) -> Field {
    Field {
        name: name.to_owned(),
        span: span.clone(),
        comment: Comment::default(),
        ty,
        computed: None,
        edits: Edits::default(),
        flatten: false,
        has_default: false,
        default: None,
        may_be_skipped: false,
        is_always_written: false,
        is_read: false,
        has_own_reader: false,
        serde_default: None,
        required: false,
        custom_serialization: None,
        faults: Vec::new(),
    }
}

/// Warns of each name that serde reads or writes and the schema does not have.
fn other_names<'a>(
    name: &str,
    own: &'a serde_derive_internals::name::MultiName,
    aliases: &'a std::collections::BTreeSet<serde_derive_internals::name::Name>,
    span: &Span,
    outcome: &str,
) -> Vec<Diagnostic> {
    let written = own.serialize_name();
    let names: std::collections::BTreeSet<_> =
        aliases.iter().chain([written]).filter(|other| other.value != name).collect();
    let warn = |other: &serde_derive_internals::name::Name| {
        let verb = if other == written { "writes" } else { "also reads" };
        Diagnostic::new(
            Code::PrunedName,
            format!(
                "serde {verb} `{}`, which the server {outcome}: the schema has only `{name}`",
                other.value
            ),
        )
        .at(span)
        .with_help("use one name, or give the other one a place of its own in the type")
    };
    names.into_iter().map(warn).collect()
}
