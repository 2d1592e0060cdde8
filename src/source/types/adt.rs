//! Structs and enums as the evaluator needs them: their fields, and what serde does with each.

use std::sync::Arc;

use super::body::Body;
use super::{Head, Program, Scope, Style, TraitRef, Ty};
use crate::model::Tagging;
use crate::source::lookup::Cause;
use crate::source::names::{BuiltIn, DefId, Item, KnownMacro};
use crate::source::syntax::attrs::{entries_of, has_attr};
use crate::source::syntax::parser::Snippet;
use crate::source::syntax::serde_options::{Conversion, DefaultSource, MemberOptions};
use crate::source::syntax::skim::Visibility;
use crate::source::syntax::type_item::{FieldItem, FieldList, TypeBody, TypeItem, VariantItem};

pub(in crate::source) struct Adt {
    pub name: String,
    pub is_enum: bool,
    /// A struct has one.
    pub variants: Vec<AdtVariant>,
    /// The one that `#[default]` marks.
    pub default_variant: Option<usize>,
    pub tagging: Tagging,
    /// The type that serde converts it to before writing.
    pub written_as: Option<Ty>,
    pub reading: Reading,
    pub is_written_as_discriminant: bool,
    pub denies_unknown_fields: bool,
    /// `serde(other)`.
    pub has_fallback_variant: bool,
    /// Whether serde takes the fields that are absent from a default of the whole.
    pub has_default: bool,
}

pub(in crate::source) enum Reading {
    Fields,
    From(Ty),
    TryFrom(Ty),
}

pub(in crate::source) struct AdtVariant {
    pub name: String,
    pub style: Style,
    pub fields: Vec<AdtField>,
    /// `None` if serde does not write it.
    pub written_name: Option<String>,
    pub read_names: Vec<String>,
    pub is_untagged: bool,
    /// `serialize_with` or `deserialize_with`.
    pub has_adapter: bool,
}

pub(in crate::source) struct AdtField {
    /// Its index, if it has no name.
    pub name: String,
    pub visibility: Visibility,
    /// In terms of the type's parameters.
    pub ty: Ty,
    /// `None` if serde does not write it.
    pub written_name: Option<String>,
    pub read_names: Vec<String>,
    pub is_flattened: bool,
    /// It is the one field of a `serde(transparent)` struct.
    pub is_transparent: bool,
    pub hooks: Vec<Hook>,
}

/// The functions that serde's attributes name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::source) enum Hook {
    Default,
    SkipIf,
    Writer,
    Reader,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(in crate::source) enum HookPlace {
    ContainerDefault,
    Field { variant: usize, field: usize, hook: Hook },
}

impl Adt {
    pub fn variant_named(&self, name: &str) -> Option<usize> {
        self.variants.iter().position(|variant| self.is_enum && variant.name == name)
    }
}

impl AdtVariant {
    pub fn field_named(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name)
    }
}

fn written_name(options: &MemberOptions) -> Option<String> {
    (!options.skips_writing).then(|| options.keys.written().to_owned())
}

fn read_names(options: &MemberOptions) -> Vec<String> {
    if options.skips_reading {
        return Vec::new();
    }
    [&options.keys.read].into_iter().chain(&options.keys.aliases).cloned().collect()
}

impl Program {
    pub fn adt(&self, def: DefId) -> Result<Arc<Adt>, Cause> {
        self.names.assumptions.cached(&self.adts, def, || {
            let item = self.names.item(def);
            let written = self.type_item(&item)?;
            if let Some(error) = written.errors.first() {
                return Err(error.into());
            }
            Ok(Arc::new(self.read_adt(&item, &written, &self.generics(&item)?.scope)))
        })
    }

    fn read_adt(&self, item: &Item, written: &TypeItem, scope: &Scope) -> Adt {
        let container = &written.options.serde;
        let resolve = |conversion: &Conversion| self.resolve_type(&conversion.ty, scope);
        let variants = match &written.body {
            TypeBody::Enum(variants) => {
                variants.iter().map(|it| self.read_variant(it, scope)).collect()
            }
            TypeBody::Struct(fields) => vec![AdtVariant {
                name: item.name().to_owned(),
                style: fields.style,
                fields: self.read_fields(fields, scope),
                written_name: Some(container.keys.written().to_owned()),
                read_names: Vec::new(),
                is_untagged: false,
                has_adapter: false,
            }],
        };
        Adt {
            name: item.name().to_owned(),
            is_enum: matches!(written.body, TypeBody::Enum(_)),
            variants,
            default_variant: written
                .variants()
                .iter()
                .position(|it| has_attr(&it.attrs, "default")),
            tagging: container.tagging.clone(),
            written_as: container.into.as_ref().map(resolve),
            reading: match (&container.from, &container.try_from) {
                (Some(source), _) => Reading::From(resolve(source)),
                (_, Some(source)) => Reading::TryFrom(resolve(source)),
                _ => Reading::Fields,
            },
            is_written_as_discriminant: self.derives_of(item.id).has(KnownMacro::SerializeRepr),
            denies_unknown_fields: container.denies_unknown_fields,
            has_fallback_variant: written.variants().iter().any(|it| it.options.serde.is_fallback),
            has_default: container.default.is_some(),
        }
    }

    fn read_variant(&self, variant: &VariantItem, scope: &Scope) -> AdtVariant {
        let serde = &variant.options.serde;
        AdtVariant {
            name: variant.name.clone(),
            style: variant.fields.style,
            fields: self.read_fields(&variant.fields, scope),
            written_name: written_name(serde),
            read_names: read_names(serde),
            is_untagged: serde.is_untagged,
            has_adapter: serde.writer.is_some() || serde.has_reader,
        }
    }

    fn read_fields(&self, fields: &FieldList, scope: &Scope) -> Vec<AdtField> {
        let read = |field: &FieldItem| {
            let serde = &field.options.serde;
            let hooks = [
                (Hook::Default, serde.default.is_some()),
                (Hook::SkipIf, serde.skip_if.is_some()),
                (Hook::Writer, serde.writer.is_some()),
                (Hook::Reader, serde.has_reader),
            ];
            AdtField {
                name: field.name.clone().unwrap_or_else(|| field.index.to_string()),
                visibility: field.visibility,
                ty: self.resolve_type(&field.ty, scope),
                written_name: written_name(serde),
                read_names: read_names(serde),
                is_flattened: serde.is_flattened,
                is_transparent: serde.is_transparent,
                hooks: hooks
                    .into_iter()
                    .filter_map(|(hook, is_there)| is_there.then_some(hook))
                    .collect(),
            }
        };
        fields.all.iter().map(read).collect()
    }

    pub fn discriminants(&self, def: DefId) -> Result<Vec<i128>, Cause> {
        let item = self.names.item(def);
        let stated = entries_of(&self.names.attrs_of(&item), "repr")
            .find_map(|it| Ty::primitive(it.last_name()));
        let ty = stated.unwrap_or_else(|| Ty::integer(true, None));
        let scope = self.scope_of(def, &[]);

        let mut values: Vec<i128> = Vec::new();
        for variant in self.type_item(&item)?.variants() {
            values.push(match &variant.discriminant {
                Some(value) => self.integer_value(value, Some(&ty), &scope)?,
                None => values.last().map_or(0, |last| last.saturating_add(1)),
            });
        }
        Ok(values)
    }

    pub fn container_default(&self, owner: &Ty) -> Result<Arc<Body>, Cause> {
        self.hook_at(owner, HookPlace::ContainerDefault)
    }

    pub fn field_hook(
        &self,
        owner: &Ty,
        variant: usize,
        field: usize,
        hook: Hook,
    ) -> Result<Arc<Body>, Cause> {
        self.hook_at(owner, HookPlace::Field { variant, field, hook })
    }

    fn hook_at(&self, owner: &Ty, place: HookPlace) -> Result<Arc<Body>, Cause> {
        self.names.assumptions.cached(&self.hooks, (owner.clone(), place), || {
            let def =
                owner.adt().ok_or_else(|| Cause::new("only a struct or an enum has attributes"))?;
            let written = self.type_item(&self.names.item(def))?;
            let scope = self.scope_of(def, owner.args());
            let check_default = |source: &Option<DefaultSource>, ty| match source {
                Some(DefaultSource::Function(function)) => {
                    self.check_default(function, Some(ty), &scope)
                }
                _ => self.check_default(
                    &Snippet::made("::std::default::Default::default"),
                    Some(ty),
                    &scope,
                ),
            };
            let HookPlace::Field { variant, field, hook } = place else {
                return check_default(&written.options.serde.default, owner).map(Arc::new);
            };

            let serde = &written.fields(variant).all[field].options.serde;
            let ty = self.adt(def)?.variants[variant].fields[field].ty.substitute(owner.args());
            let body = match (hook, &serde.skip_if, &serde.writer) {
                (Hook::Default, ..) => check_default(&serde.default, &ty),
                (Hook::SkipIf, Some(function), _) => self.check_skip_if(function, &ty, &scope),
                (Hook::Writer, _, Some(function)) => self.check_writer(function, &ty, &scope),
                _ => Err(Cause::new("a field is read by a function of its own")),
            };
            body.map(Arc::new)
        })
    }

    /// `ty` is what it must give, if that is known.
    pub fn check_default(
        &self,
        function: &Snippet,
        ty: Option<&Ty>,
        scope: &Scope,
    ) -> Result<Body, Cause> {
        self.check_application(&self.names.parser.parse_snippet(function)?, &[], ty, scope)
    }

    pub fn check_skip_if(&self, function: &Snippet, ty: &Ty, scope: &Scope) -> Result<Body, Cause> {
        let function = self.names.parser.parse_snippet(function)?;
        self.check_application(&function, &[ty.shared()], Some(&Ty::bool()), scope)
    }

    pub fn check_writer(&self, function: &Snippet, ty: &Ty, scope: &Scope) -> Result<Body, Cause> {
        let function = self.names.parser.parse_snippet(function)?;
        self.check_application(&function, &[ty.shared(), self.serializer_type()], None, scope)
    }

    pub fn serializer_type(&self) -> Ty {
        Ty::leaf(Head::Adt(self.lang(BuiltIn::Serde, "JsonSerializer")))
    }

    pub fn serialize_goal(&self, ty: &Ty) -> TraitRef {
        TraitRef { def: self.lang(BuiltIn::Serde, "Serialize"), args: vec![ty.clone()] }
    }
}
