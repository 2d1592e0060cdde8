//! Lowers one field. What had to be assumed on the way becomes a warning on it.

use std::rc::Rc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, Span};
use crdgen_markers::{Role, Target};
use serde_json::Value;

use super::definition::Lowering;
use super::edits::SchemaAttributes;
use crate::model::{Comment, Edit, Edits, Field, OwnSerializer, Quirk, SerdeUse, Type};
use crate::source::syntax::attrs::{Attr, entries_of};
use crate::source::syntax::parser::Snippet;
use crate::source::syntax::type_item::{FieldItem, VariantItem};

impl Lowering<'_> {
    /// `variant` is the one that it is in.
    pub fn field(&self, written: &FieldItem, variant: Option<&VariantItem>) -> Field {
        let mut lowered =
            self.sources.names().assumptions.collect(|| self.read_field(written, variant));
        lowered.value.faults.extend(lowered.warnings);
        lowered.value
    }

    fn read_field(&self, written: &FieldItem, variant: Option<&VariantItem>) -> Field {
        let (serde, wire) = (&written.options.serde, written.options.of(self.wire()));
        let comment = self.sources.comment(&written.comment, &written.attrs, self.scope.site);
        let mut attributes = self.attributes(&written.attrs, &written.span);

        let seen = written.options.of(self.reference);
        let flags = [("writeOnly", seen.skips_writing), ("readOnly", seen.skips_reading)];
        attributes.edits.before_default.extend(
            flags.into_iter().filter(|(_, is_on)| *is_on).map(|(name, _)| Edit::Flag(name)),
        );

        if wire.is_flattened {
            attributes.faults.extend(rule_on_flattened(written));
        }

        let is_computed = attributes.schema_with.is_some();
        let stated = self.stated_type(written, &mut attributes);
        let is_schema_stated = stated.is_some() || is_computed;
        let own_serializer = self.field_serializer(written, is_schema_stated);
        let is_plain = self.is_read_by_derive()
            && !is_schema_stated
            && own_serializer.is_none()
            && !serde.has_reader;
        let own_type = stated.as_ref().and_then(|stated| self.own_type(written, stated));
        let ty = match stated {
            Some(ty) => ty,
            // Only whether it is an `Option` counts, so its source is not needed.
            None if is_computed && written.ty.is_spelt_as_option() => {
                Type::Option(Rc::new(Type::Json))
            }
            None if is_computed => Type::Json,
            None => self.sources.written_type(&written.ty, self.scope),
        };
        let ty = if writes_untagged_either(written) { ty.untagged() } else { ty };

        let has_default = self.has_default(written);
        let default = if has_default { self.stated_default(written) } else { None };

        // serde's default is computed only to warn when it differs from a marker's. Under kube's
        // derive, the schema has that of a struct already.
        let has_marker_default = comment
            .markers
            .iter()
            .any(|spanned| matches!(spanned.marker.role(), Role::Default { .. }));
        let may_hold_markers = matches!(ty, Type::Named(_)) && default.is_none();
        let has_serde_default = serde.default.is_some() || self.defaults.of_container.is_some();
        let serde_default = if has_serde_default && (has_marker_default || may_hold_markers) {
            self.defaults.filled_in(written, serde)
        } else {
            None
        };

        Field {
            serde: SerdeUse {
                is_hidden: self.is_hidden(written),
                own_type,
                ..self.field_use(written, self.name_by_schemars(written, variant))
            },
            has_own_reader: serde.has_reader,
            is_plain,
            is_schema_stated,
            serde_default,
            comment: comment.keep_for(&[Target::Field], "a field"),
            computed: attributes.schema_with,
            edits: attributes.edits,
            flatten: wire.is_flattened,
            has_default,
            default,
            required: attributes.required,
            own_serializer,
            faults: attributes.faults,
            ..bare_field(&wire.keys.read, &written.span, ty)
        }
    }

    /// The type whose schema the field has in place of its own type's.
    fn stated_type(&self, written: &FieldItem, attributes: &mut SchemaAttributes) -> Option<Type> {
        match attributes.with.take() {
            None if attributes.schema_with.is_none() => self.adapted_type(written),
            stated => stated,
        }
    }

    /// Whether the reference takes it to have one.
    fn has_default(&self, written: &FieldItem) -> bool {
        let options = written.options.of(self.reference);
        let loses_default = options.skips_writing && self.conventions.has(Quirk::OneWayFieldsKept);
        (options.default.is_some() || self.defaults.of_container.is_some()) && !loses_default
    }

    /// The default that schemars would write into the schema, or why it is not known.
    fn stated_default(&self, written: &FieldItem) -> Option<Result<Value, Diagnostic>> {
        let (options, wire) = (written.options.of(self.reference), written.options.of(self.wire()));
        let is_stated = self.conventions.is_kube()
            && written.name.is_some()
            && !options.skips_writing
            && !self.is_hidden(written)
            && !wire.is_flattened;
        if !is_stated {
            return None;
        }
        let default = self.defaults.stated(written, options).transpose()?;
        Some(default.map_err(|cause| {
            let message =
                format!("cannot compute the default of `{}`, so the CRD has none", wire.keys.read);
            cause
                .or_at(Some(&written.span))
                .diagnose(Code::UnknownDefault, message)
                .also(&written.span, "the field")
                .with_help("state it with `+kubebuilder:default=VALUE`")
        }))
    }

    /// The source of a field's own type is opened only if that bears on the schema, for the lack of
    /// it is the usual reason to state another.
    fn own_type(&self, written: &FieldItem, stated: &Type) -> Option<Type> {
        let is_stated_optional = matches!(stated.peeled(), Type::Option(_));
        match (written.ty.is_spelt_as_option(), is_stated_optional) {
            _ if !self.is_shaped_by_serde() => None,
            (true, false) => Some(Type::Option(Rc::new(Type::Json))),
            (false, true) => Some(self.sources.written_type(&written.ty, self.scope))
                .filter(|ty| !matches!(ty.peeled(), Type::Unknown(_) | Type::Stated(_))),
            _ => None,
        }
    }

    /// Whether the reference leaves a field out of the schema.
    pub fn is_hidden(&self, written: &FieldItem) -> bool {
        let options = written.options.of(self.reference);
        let keeps_written = !self.conventions.is_kube()
            || (self.conventions.has(Quirk::OneWayFieldsKept) && written.name.is_some());
        options.skips_reading && (options.skips_writing || !keeps_written)
    }

    fn field_serializer(
        &self,
        written: &FieldItem,
        is_schema_stated: bool,
    ) -> Option<OwnSerializer> {
        let serde = &written.options.serde;
        let writer = serde.writer.as_deref();
        let span = match written.attrs.iter().find(|attr| attr.last_name() == "serde_as") {
            Some(serde_as) => serde_as.path.clone(),
            None => self.or_at_item(writer?.place.as_ref()),
        };
        Some(OwnSerializer {
            span,
            samples: writer.map(|writer| self.samples_through(writer, written)).unwrap_or_default(),
            has_own_reader: serde.has_reader || writer.is_none(),
            is_schema_stated,
            is_adapter: written.adapted_schema.is_some(),
        })
    }

    /// The name that kube's CRD has for the field.
    fn name_by_schemars<'f>(
        &self,
        written: &'f FieldItem,
        variant: Option<&VariantItem>,
    ) -> &'f str {
        let has_key = |attrs: &[Attr], key: &str| {
            entries_of(attrs, "serde")
                .chain(entries_of(attrs, "schemars"))
                .any(|entry| entry.is(key))
        };
        // Then only `rename_all_fields` can have renamed it, which older schemars does not read.
        let misses_renaming = self.conventions.has(Quirk::IgnoredRenameAllFields)
            && variant.is_some_and(|variant| !has_key(&variant.attrs, "rename_all"))
            && !has_key(&written.attrs, "rename");
        match &written.name {
            Some(name) if misses_renaming => name,
            _ => &written.options.of(self.reference).keys.read,
        }
    }

    /// The type whose schema a field has by `serde_as`, or by a `serde(with)` that names a `serde(remote)` copy.
    fn adapted_type(&self, written: &FieldItem) -> Option<Type> {
        let (program, serde) = (&self.sources.program, &written.options.serde);
        if serde.writer.is_none() && !serde.has_reader {
            return None;
        }
        if let Some(adapted) = &written.adapted_schema {
            let ty = program.settled_type(adapted, self.scope);
            return ty.fault().is_none().then(|| self.sources.model_type(&ty, self.item.module));
        }

        let with = entries_of(&written.attrs, "serde").find(|entry| entry.is("with"))?;
        let parser = &program.names.parser;
        let copy =
            parser.parse_snippet(&Snippet { text: with.string()?, place: with.value() }).ok()?;
        let ty = program.settled_type(&parser.type_ref(&copy), self.scope);
        let is_remote =
            program.type_item(&program.names.item(ty.adt()?)).ok()?.options.serde.is_remote;
        is_remote.then(|| self.sources.model_type(&ty, self.item.module))
    }
}

/// kube gives such a rule to whichever field of the flattened type comes first.
fn rule_on_flattened(field: &FieldItem) -> Option<Diagnostic> {
    let attr = field.attrs.iter().find(|it| matches!(it.last_name(), "x_kube" | "cel_validate"))?;
    let message = format!("a flattened field has no schema of its own for `{}`", attr.last_name());
    let fault = Diagnostic::new(Code::Attribute, message).at(&attr.path);
    Some(fault.with_help("move it to the flattened type, or to the field there that it is about"))
}

fn writes_untagged_either(field: &FieldItem) -> bool {
    let module =
        field.options.serde.writer.as_ref().and_then(|writer| writer.segments_from_end().nth(1));
    matches!(module, Some("serde_untagged" | "serde_untagged_optional"))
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
        is_schema_stated: false,
        serde_default: None,
        required: false,
        own_serializer: None,
        faults: Vec::new(),
    }
}
