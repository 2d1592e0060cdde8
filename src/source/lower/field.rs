//! Lowers one field. What had to be assumed on the way becomes a warning on it.

use std::rc::Rc;

use crdgen_base::diagnostic::{Code, DiagnosticExt, Span};
use crdgen_markers::{Role, Target};
use serde_derive_internals::ast::Style;
use serde_derive_internals::attr;
use syn::ext::IdentExt;

use super::defaults::FieldView;
use super::definition::Lowering;
use super::serde_use::is_spelt_as_option;
use crate::model::{Comment, Edits, Field, OwnSerializer, Quirk, SerdeUse, Type};
use crate::source::syntax::args::{args_of, last_name};

impl Lowering<'_> {
    pub fn field(&self, shape: usize, index: usize) -> Field {
        let Some(written) = self.decl.fields(shape).iter().nth(index) else {
            return bare_field("", &self.item.name_span(), Type::Unit);
        };
        let mut lowered =
            self.sources.names().assumptions.collect(|| self.read_field(shape, index, written));
        lowered.value.faults.extend(lowered.warnings);
        lowered.value
    }

    fn read_field(&self, shape: usize, index: usize, written: &syn::Field) -> Field {
        let (sources, parser) = (self.sources, &self.sources.names().parser);
        let (viewed, serde) =
            (&self.view.shapes[shape].fields[index], &self.decl.serde.shapes[shape].fields[index]);
        let wire = &self.wire().shapes[shape].fields[index];
        let span = written.ident.as_ref().map_or_else(
            || self.span(&written.ty),
            |ident| parser.span(ident.span()).unwrap_or_else(|| self.item.name_span()),
        );
        let head = (!self.plain.is_empty()).then(|| parser.span_of(&written.vis)).flatten();
        let comment = sources.comment(
            &written.attrs,
            self.plain.above(head.as_ref().unwrap_or(&span).range.start),
            self.scope,
        );
        let mut attributes = self.attributes(&written.attrs, &span);
        let name = wire.name().deserialize_name().value.clone();
        let by_schemars = match &written.ident {
            Some(ident) if self.misses_renaming(shape, written) => ident.unraw().to_string(),
            _ => viewed.name().deserialize_name().value.clone(),
        };

        let is_computed = attributes.schema_with.is_some();
        let stated = attributes
            .with
            .take()
            .or_else(|| (!is_computed).then(|| self.adapted_type(written, serde)).flatten());
        let is_schema_stated = stated.is_some() || is_computed;
        let own_serializer = self.field_serializer(written, serde, is_schema_stated);
        let is_plain = self.is_read_by_derive()
            && !is_schema_stated
            && own_serializer.is_none()
            && serde.deserialize_with().is_none();
        let own_type = stated.as_ref().and_then(|stated| self.own_type(written, stated));
        let ty = match (stated, &written.ty) {
            (Some(ty), _) => ty,
            // Only whether it is an `Option` counts, so its source is not needed.
            (None, ty) if is_computed && is_spelt_as_option(ty) => {
                Type::Option(Rc::new(Type::Json))
            }
            (None, _) if is_computed => Type::Json,
            (None, ty) => sources.written_type(ty, self.scope),
        };
        let ty = if writes_untagged_either(serde) { ty.untagged() } else { ty };

        let container = self.view.container.default();
        let loses_default =
            viewed.skip_serializing() && self.conventions.has(Quirk::OneWayFieldsKept);
        let has_default = (!viewed.default().is_none() || !container.is_none()) && !loses_default;
        let states_default = self.conventions.is_kube()
            && written.ident.is_some()
            && !viewed.skip_serializing()
            && !self.is_hidden(shape, index)
            && !wire.flatten();
        let view = |attributes| FieldView { index, written, attributes, container };
        let default = (has_default && states_default)
            .then(|| self.defaults.stated(&view(viewed)).transpose())
            .flatten()
            .map(|default| {
                default.map_err(|cause| {
                    let warning = cause.or_at(Some(&span)).diagnose(
                        Code::UnknownDefault,
                        format!("cannot compute the default of `{name}`, so the CRD has none"),
                    );
                    warning
                        .also(&span, "the field")
                        .with_help("state it with `+kubebuilder:default=VALUE`")
                })
            });
        let has_marker_default = comment
            .markers
            .iter()
            .any(|spanned| matches!(spanned.marker.role(), Role::Default { .. }));

        // serde's default is computed only to warn when it differs from the marker's.
        let has_serde_default = !serde.default().is_none() || !container.is_none();
        let serde_default = if has_marker_default && has_serde_default {
            self.defaults.filled_in(&view(serde))
        } else {
            None
        };

        Field {
            serde: SerdeUse {
                is_hidden: self.is_hidden(shape, index),
                own_type,
                ..self.field_use(wire, written, &by_schemars)
            },
            has_own_reader: serde.deserialize_with().is_some(),
            is_plain,
            serde_default,
            comment: comment.keep_for(&[Target::Field], "a field"),
            computed: attributes.schema_with,
            edits: attributes.edits,
            flatten: wire.flatten(),
            has_default,
            default,
            required: attributes.required,
            own_serializer,
            faults: attributes.faults,
            ..bare_field(&name, &span, ty)
        }
    }

    /// The source of a field's own type is opened only if that bears on the schema, for the lack of
    /// it is the usual reason to state another.
    fn own_type(&self, written: &syn::Field, stated: &Type) -> Option<Type> {
        let is_stated_optional = matches!(stated.peeled(), Type::Option(_));
        match (is_spelt_as_option(&written.ty), is_stated_optional) {
            _ if !self.is_shaped_by_serde() => None,
            (true, false) => Some(Type::Option(Rc::new(Type::Json))),
            (false, true) => Some(self.sources.written_type(&written.ty, self.scope))
                .filter(|ty| !matches!(ty.peeled(), Type::Unknown(_) | Type::Stated(_))),
            _ => None,
        }
    }

    /// Whether the reference leaves a field out of the schema.
    pub fn is_hidden(&self, shape: usize, index: usize) -> bool {
        let shape = &self.view.shapes[shape];
        let field = &shape.fields[index];
        let keeps_written = !self.conventions.is_kube()
            || (self.conventions.has(Quirk::OneWayFieldsKept)
                && matches!(shape.style, Style::Struct));
        field.skip_deserializing() && (field.skip_serializing() || !keeps_written)
    }

    fn field_serializer(
        &self,
        written: &syn::Field,
        serde: &attr::Field,
        is_schema_stated: bool,
    ) -> Option<OwnSerializer> {
        let serde_as = written.attrs.iter().find(|attr| last_name(attr.path()) == "serde_as");
        let writer = serde.serialize_with();
        let span = match serde_as {
            Some(attr) => self.span(attr.path()),
            None => self.span(writer?),
        };
        Some(OwnSerializer {
            span,
            samples: writer.map(|writer| self.samples_through(writer, written)).unwrap_or_default(),
            has_own_reader: serde.deserialize_with().is_some() || writer.is_none(),
            is_schema_stated,
        })
    }

    /// Whether only `rename_all_fields` renames a variant's field, under a schemars that does not read it.
    fn misses_renaming(&self, shape: usize, written: &syn::Field) -> bool {
        let has_key = |attrs: &[syn::Attribute], key: &str| {
            let lists =
                ["serde", "schemars"].into_iter().filter_map(|name| args_of(attrs, name).ok());
            lists.flatten().any(|arg| arg.name == key)
        };
        self.conventions.has(Quirk::IgnoredRenameAllFields)
            && self
                .decl
                .variants()
                .get(shape)
                .is_some_and(|variant| !has_key(&variant.attrs, "rename_all"))
            && !has_key(&written.attrs, "rename")
    }

    /// The type whose schema a field has by `serde_as`, or by a `serde(with)` that names a `serde(remote)` copy.
    fn adapted_type(&self, written: &syn::Field, serde: &attr::Field) -> Option<Type> {
        serde.serialize_with().or(serde.deserialize_with())?;
        let program = &self.sources.program;
        let ty = match written.attrs.iter().find(|attr| attr.path().is_ident("adapted_schema")) {
            Some(adapted) => Some(program.settled_type(&adapted.parse_args().ok()?, self.scope))
                .filter(|ty| ty.fault().is_none())?,
            None => {
                let args = args_of(&written.attrs, "serde").ok()?;
                let ty = program.settled_type(
                    &args.iter().find(|arg| arg.name == "with")?.syntax().ok()?,
                    self.scope,
                );
                program.decl(&program.names.item(ty.adt()?)).ok()?.serde.container.remote()?;
                ty
            }
        };
        Some(self.sources.model_type(&ty, self.item.module))
    }
}

fn writes_untagged_either(serde: &attr::Field) -> bool {
    let module = serde.serialize_with().and_then(|writer| writer.path.segments.iter().nth_back(1));
    module.is_some_and(|module| {
        module.ident == "serde_untagged" || module.ident == "serde_untagged_optional"
    })
}

pub(super) fn bare_field(name: &str, span: &Span, ty: Type) -> Field {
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
        serde: SerdeUse::default(),
        has_own_reader: false,
        is_plain: false,
        serde_default: None,
        required: false,
        own_serializer: None,
        faults: Vec::new(),
    }
}
