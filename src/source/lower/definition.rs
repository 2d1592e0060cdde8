//! Lowers one type's definition into the model.

use std::cell::OnceCell;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span};
use crdgen_markers::{Role, Target};

use super::Sources;
use super::defaults::Defaults;
use super::edits::SchemaAttributes;
use super::field::bare_field;
use super::types::Instance;
use crate::model::{
    Body, Comment, Conventions, Edits, Field, Fields, OwnSerializer, Quirk, Reads,
    STATE_SCHEMA_HELP, Tagging, Type, TypeDef, Variant, Writes,
};
use crate::source::lookup::Lookup;
use crate::source::names::{BuiltIn, Derives, Item, KnownMacro};
use crate::source::syntax::attrs::{Attr, has_attr};
use crate::source::syntax::serde_options::{ContainerOptions, Conversion, Viewpoint};
use crate::source::syntax::skim::ItemKind;
use crate::source::syntax::type_item::{FieldItem, FieldList, TypeBody, TypeItem, VariantItem};
use crate::source::types::{Implementation, Scope, Style, TraitRef, Ty};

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
    pub written: &'a TypeItem,
    pub derives: Derives,
    /// Whose reading of the attributes the reference follows.
    pub reference: Viewpoint,
    pub scope: &'a Scope,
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
        def
    }

    fn empty_definition(&self, item: &Item) -> TypeDef {
        let (krate, mut modules) =
            (self.names().crate_of(item.module), self.names().path_in_crate(item));
        modules.pop();
        // Each type there has a private module of its own, under one for the version.
        if krate.is_k8s_openapi() {
            modules = modules.get(1..modules.len().saturating_sub(1)).unwrap_or_default().to_vec();
        }
        let path = || [&modules[..], &[item.name().to_owned()]].concat().join("::");
        TypeDef {
            name: item.name().to_owned(),
            kubernetes_path: krate.is_k8s_openapi().then(path),
            module: [krate.name.clone()].into_iter().chain(modules).collect(),
            span: item.name_span(),
            comment: Comment::default(),
            body: Body::Faulty,
            edits: Edits::default(),
            deny_unknown_fields: false,
            optional_by_default: false,
            is_alias: item.raw.kind == ItemKind::Alias,
            is_hand_written: false,
            passes_for_inner: false,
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
        def.comment = self.type_comment(item);
        if def.is_alias {
            def.body = Body::Same(self.model_type(
                &self.program.settle(&self.program.alias_target(item, &instance.args)),
                item.module,
            ));
            return;
        }
        let written = match self.program.type_item(item) {
            Ok(written) => written,
            Err(error) => return def.faults.push(error),
        };

        // Under a marker root no schemars is at work to override serde.
        let reference = if conventions.is_kube() { Viewpoint::Schemars } else { Viewpoint::Serde };
        let scope = self.program.scope_of(instance.def, &instance.args);
        let defaults = Defaults {
            program: &self.program,
            owner: instance.ty(),
            scope: &scope,
            of_container: written.options.of(reference).default.as_ref(),
            whole: OnceCell::new(),
        };
        let lowering = Lowering {
            sources: self,
            item,
            ty: instance.ty(),
            written: &written,
            derives: self.program.derives_of(item.id),
            reference,
            scope: &scope,
            conventions,
            defaults,
        };
        lowering.fill(def);
    }

    /// A type's comment, with the markers of a kind if it may be one.
    pub(super) fn type_comment(&self, item: &Item) -> Comment {
        let comments = item.comments();
        let comment = self.comment(&comments.own, &self.names().attrs_of(item), item.site());
        let is_kind = comment.find(Role::Root).is_some()
            || self.program.derives_of(item.id).has(KnownMacro::CustomResource);
        let mut comment = if is_kind {
            comment.keep_for(&[Target::Type, Target::Kind], "a type")
        } else {
            comment.keep_for(&[Target::Type], "a type that is not a kind")
        };
        for orphan in &comments.plain.faults {
            comment.report(orphan.clone());
        }
        comment
    }
}

impl Lowering<'_> {
    fn fill(&self, def: &mut TypeDef) {
        let sources = self.sources;
        def.faults.extend(self.written.errors.iter().cloned());
        let mut doubt = None;
        let may_have_own_schema =
            || self.conventions.is_kube() || sources.names().may_implement_traits(self.item);
        if !self.derives.has_any(SCHEMA_DERIVES) && may_have_own_schema() {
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
        let container = self.written.options.of(self.reference);
        let attributes = self.attributes(&sources.names().attrs_of(self.item), &def.span);
        def.edits = attributes.edits;
        def.faults.extend(attributes.faults);
        def.deny_unknown_fields = container.denies_unknown_fields;
        let read_as =
            container.read_as().filter(|_| !self.conventions.has(Quirk::IgnoredConversions));
        let written_as =
            container.into.as_ref().filter(|_| self.conventions == Conventions::ControllerGen);
        let is_schema_stated = attributes.with.is_some();
        def.body = if let Some(code) = attributes.schema_with {
            Body::Computed(code)
        } else if let Some(ty) = attributes.with {
            Body::Same(ty)
        } else if let Some(Conversion { ty, .. }) = read_as.or(written_as) {
            Body::Same(sources.written_type(ty, self.scope))
        } else if self.derives.has_any(REPR_DERIVES) && !self.derives.has_any(SCHEMA_DERIVES) {
            self.discriminants()
                .map_err(|fault| def.faults.push(fault))
                .map_or(Body::Faulty, Body::Discriminants)
        } else {
            def.own_serializer = self.own_serializer(container);
            def.is_reshaped = self.is_reshaped();
            self.derived_body()
        };
        def.passes_for_inner = self.passes_for_inner(def, is_schema_stated);
        def.doubt = doubt.filter(|_| def.own_serializer.is_none()).map(|cause| {
            let message = format!(
                "`{}` may have a schema of its own, so its fields may not be its schema",
                def.name
            );
            cause.diagnose(Code::UnknownMacro, message).with_help(STATE_SCHEMA_HELP)
        });
    }

    /// schemars' derive hands every question to the inner type only if it has nothing to add itself.
    fn passes_for_inner(&self, def: &TypeDef, is_schema_stated: bool) -> bool {
        let adds_nothing = !def.comment.has_text()
            && def.edits.is_empty()
            && !self.derives.has_any(&[KnownMacro::KubeSchema, KnownMacro::CelSchema]);
        match &def.body {
            Body::Transparent(field) => {
                let is_bare = !field.comment.has_text()
                    && field.edits.is_empty()
                    && !field.required
                    && !field.is_schema_stated;
                (adds_nothing && is_bare)
                    || !self.conventions.is_kube()
                    || self.conventions.has(Quirk::BareWrappers)
            }
            Body::Same(_) => {
                // Whatever `with` says, serde's derive takes no missing key for a struct or an enum.
                let serde = &self.written.options.serde;
                let may_read_absence = !self.derives.has(KnownMacro::Deserialize)
                    || serde.is_transparent
                    || serde.read_as().is_some();
                is_schema_stated && adds_nothing && may_read_absence
            }
            _ => false,
        }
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

    /// A conversion gets here only if schemars does not follow it.
    fn own_serializer(&self, container: &ContainerOptions) -> Option<OwnSerializer> {
        let span = match container.read_as().or(container.into.as_ref()) {
            Some(conversion) => self.or_at_item(conversion.span.as_ref()),
            None => self.own_impl_span()?,
        };
        Some(OwnSerializer {
            span,
            samples: self.samples_of(&self.ty),
            has_own_reader: container.read_as().is_some()
                || !self.derives.has(KnownMacro::Deserialize),
            is_schema_stated: false,
            is_adapter: false,
        })
    }

    /// Where the type gets an impl of serde's that its fields do not show.
    fn own_impl_span(&self) -> Option<Span> {
        let program = &self.sources.program;
        if self.derives.has_any(TEXT_DERIVES) || self.derives.has_any(REPR_DERIVES) {
            return Some(self.item.name_span());
        }
        if self.derives.has(KnownMacro::Serialize) || self.item.derived_from.get().is_some() {
            return None;
        }
        // With one of the two derived, the fields are the form that the server must keep.
        let is_in_doubt = !self.derives.has(KnownMacro::Deserialize);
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

    pub fn attributes(&self, attrs: &[Attr], place: &Span) -> SchemaAttributes {
        // KubeSchema hands schemars a copy of the type that has no garde attributes.
        let reads_garde =
            !self.derives.has(KnownMacro::KubeSchema) && !self.conventions.has(Quirk::IgnoredGarde);
        self.sources.schema_attributes(attrs, reads_garde, self.scope, place)
    }

    fn derived_body(&self) -> Body {
        let wire = self.wire();
        let container = self.written.options.of(wire);
        let list = match &self.written.body {
            TypeBody::Struct(list) => list,
            TypeBody::Enum(variants) => {
                let variants = variants.iter().filter_map(|variant| self.variant(variant));
                return Body::Enum(container.tagging.clone(), variants.collect());
            }
        };
        if container.is_transparent
            && let Some(only) = list.all.iter().find(|field| field.options.of(wire).is_transparent)
        {
            return Body::Transparent(Box::new(self.field(only, None)));
        }

        let mut fields = self.fields(list, None);
        // serde writes a tagged struct's name under the tag, and does not read it back.
        if let (Fields::Named(fields), Tagging::Internal { tag }) =
            (&mut fields, &container.tagging)
        {
            fields.push(Field {
                has_default: true,
                ..bare_field(tag, &self.item.name_span(), Type::Text(None))
            });
        }
        Body::Struct(fields)
    }

    pub fn or_at_item(&self, span: Option<&Span>) -> Span {
        span.cloned().unwrap_or_else(|| self.item.name_span())
    }

    fn variant(&self, variant: &VariantItem) -> Option<Variant> {
        let serde = variant.options.of(self.wire());
        let serde_use = self.variant_use(serde, variant.options.of(self.reference));
        if serde_use.reads == Reads::Never && serde_use.writes == Writes::Never {
            return None;
        }

        let span = variant.span.clone();
        let comment = self.sources.comment(&variant.comment, &variant.attrs, self.scope.site);
        let mut attributes = self.attributes(&variant.attrs, &span);
        let is_stated = attributes.with.is_some() || attributes.schema_with.is_some();
        let comment = if variant.fields.all.is_empty() && !is_stated {
            comment.keep_for(&[], "a variant that holds no data")
        } else {
            comment.keep_for(&[Target::Field], "a variant")
        };
        let name = serde.keys.read.clone();
        let writer = serde.writer.as_ref().filter(|_| !is_stated);
        let custom = writer.map(|writer| OwnSerializer {
            span: self.or_at_item(writer.place.as_ref()),
            // With several fields the function takes them all, and is not run.
            samples: match &variant.fields.all[..] {
                [only] => self.samples_through(writer, only),
                _ => Vec::new(),
            },
            has_own_reader: serde.has_reader,
            is_schema_stated: false,
            is_adapter: false,
        });
        let fields = match self.fields(&variant.fields, Some(variant)) {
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
                && !has_attr(&variant.attrs, "deprecated"),
            untagged: serde.is_untagged,
            serde: serde_use,
            edits: attributes.edits,
            faults: attributes.faults,
            name,
            span,
            comment,
            fields,
        })
    }

    fn fields(&self, list: &FieldList, variant: Option<&VariantItem>) -> Fields {
        // A hidden field with a name stays for the schema builder, which knows if it is in a status.
        let is_there = |field: &&FieldItem| {
            let serde = field.options.of(self.wire());
            let is_used = !serde.skips_reading || (field.name.is_some() && !serde.skips_writing);
            is_used || !self.is_hidden(field)
        };
        let all =
            || list.all.iter().filter(is_there).map(|field| self.field(field, variant)).collect();
        match list.style {
            Style::Unit => Fields::Unit,
            Style::Newtype => Fields::Newtype(Box::new(self.field(&list.all[0], variant))),
            Style::Tuple => Fields::Tuple(all()),
            Style::Named => Fields::Named(all()),
        }
    }
}
