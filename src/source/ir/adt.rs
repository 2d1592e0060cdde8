//! Structs and enums as the evaluator needs them: their fields, and what serde does with each.

use std::sync::Arc;

use serde_derive_internals::{ast, attr};
use syn::parse_quote;

use super::body::Body;
use super::{Decl, Head, Program, Scope, TraitRef, Ty};
use crate::source::lookup::Cause;
use crate::source::names::{BuiltIn, DefId, KnownMacro};
use crate::source::syntax::args::{args_of, name_of};
use crate::source::syntax::skim::Visibility;

pub(in crate::source) struct Adt {
    pub name: String,
    pub is_enum: bool,
    /// A struct has one.
    pub variants: Vec<AdtVariant>,
    /// The one that `#[default]` marks.
    pub default_variant: Option<usize>,
    pub tag: Tag,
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

pub(in crate::source) enum Tag {
    External,
    Internal(String),
    Adjacent { tag: String, content: String },
    None,
}

pub(in crate::source) enum Reading {
    Fields,
    From(Ty),
    TryFrom(Ty),
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::source) enum Style {
    Unit,
    Newtype,
    Tuple,
    Named,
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
pub(super) enum HookPlace {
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

fn read_names(
    aliases: &std::collections::BTreeSet<serde_derive_internals::name::Name>,
    is_skipped: bool,
) -> Vec<String> {
    aliases.iter().filter(|_| !is_skipped).map(|alias| alias.value.clone()).collect()
}

impl Program {
    pub fn adt(&self, def: DefId) -> Result<Arc<Adt>, Cause> {
        self.names.assumptions.cached(&self.adts, def, || {
            let item = self.names.item(def);
            let decl = self.decl(&item)?;
            if let Some(fault) = decl.faults.first() {
                return Err(fault.into());
            }
            Ok(Arc::new(self.read_adt(&decl, &self.generics(&item)?.scope)))
        })
    }

    fn read_adt(&self, decl: &Decl, scope: &Scope) -> Adt {
        let container = &decl.serde.container;
        let resolve = |ty| self.resolve_type(ty, scope);
        let is_default = |variant: &&syn::Variant| {
            variant.attrs.iter().any(|attr| attr.path().is_ident("default"))
        };
        Adt {
            name: name_of(&decl.input.ident),
            is_enum: matches!(decl.input.data, syn::Data::Enum(_)),
            variants: (0..decl.serde.shapes.len())
                .map(|index| self.read_variant(decl, index, scope))
                .collect(),
            default_variant: decl.variants().iter().position(is_default),
            tag: match container.tag() {
                attr::TagType::External => Tag::External,
                attr::TagType::Internal { tag } => Tag::Internal(tag.clone()),
                attr::TagType::Adjacent { tag, content } => {
                    Tag::Adjacent { tag: tag.clone(), content: content.clone() }
                }
                attr::TagType::None => Tag::None,
            },
            written_as: container.type_into().map(resolve),
            reading: match (container.type_from(), container.type_try_from()) {
                (Some(ty), _) => Reading::From(resolve(ty)),
                (_, Some(ty)) => Reading::TryFrom(resolve(ty)),
                _ => Reading::Fields,
            },
            is_written_as_discriminant: decl.derives(KnownMacro::SerializeRepr),
            denies_unknown_fields: container.deny_unknown_fields(),
            has_fallback_variant: decl
                .serde
                .shapes
                .iter()
                .any(|shape| shape.variant.as_ref().is_some_and(attr::Variant::other)),
            has_default: !container.default().is_none(),
        }
    }

    fn read_variant(&self, decl: &Decl, index: usize, scope: &Scope) -> AdtVariant {
        let shape = &decl.serde.shapes[index];
        let field = |(position, (written, serde)): (usize, (&syn::Field, &attr::Field))| {
            let hooks = [
                (Hook::Default, !serde.default().is_none()),
                (Hook::SkipIf, serde.skip_serializing_if().is_some()),
                (Hook::Writer, serde.serialize_with().is_some()),
                (Hook::Reader, serde.deserialize_with().is_some()),
            ];
            AdtField {
                name: written.ident.as_ref().map_or_else(|| position.to_string(), name_of),
                visibility: match &written.vis {
                    syn::Visibility::Public(_) => Visibility::Public,
                    syn::Visibility::Restricted(within) if within.path.is_ident("super") => {
                        Visibility::Parent
                    }
                    syn::Visibility::Restricted(_) => Visibility::Crate,
                    syn::Visibility::Inherited => Visibility::Private,
                },
                ty: self.resolve_type(&written.ty, scope),
                written_name: (!serde.skip_serializing())
                    .then(|| serde.name().serialize_name().value.clone()),
                read_names: read_names(serde.aliases(), serde.skip_deserializing()),
                is_flattened: serde.flatten(),
                is_transparent: serde.transparent(),
                hooks: hooks
                    .into_iter()
                    .filter_map(|(hook, is_there)| is_there.then_some(hook))
                    .collect(),
            }
        };
        let serde = shape.variant.as_ref();
        let serde_name = serde.map_or(decl.serde.container.name(), attr::Variant::name);
        AdtVariant {
            name: name_of(
                decl.variants().get(index).map_or(&decl.input.ident, |variant| &variant.ident),
            ),
            style: match shape.style {
                ast::Style::Unit => Style::Unit,
                ast::Style::Newtype => Style::Newtype,
                ast::Style::Tuple => Style::Tuple,
                ast::Style::Struct => Style::Named,
            },
            fields: decl.fields(index).iter().zip(&shape.fields).enumerate().map(field).collect(),
            written_name: (!serde.is_some_and(attr::Variant::skip_serializing))
                .then(|| serde_name.serialize_name().value.clone()),
            read_names: serde
                .map(|serde| read_names(serde.aliases(), serde.skip_deserializing()))
                .unwrap_or_default(),
            is_untagged: serde.is_some_and(attr::Variant::untagged),
            has_adapter: serde
                .is_some_and(|serde| serde.serialize_with().or(serde.deserialize_with()).is_some()),
        }
    }

    pub fn discriminants(&self, def: DefId) -> Result<Vec<i128>, Cause> {
        let item = self.names.item(def);
        let decl = self.decl(&item)?;
        let stated = args_of(&decl.input.attrs, "repr")
            .unwrap_or_default()
            .iter()
            .find_map(|arg| Ty::primitive(&arg.name.to_string()));
        let (ty, scope) =
            (stated.unwrap_or_else(|| Ty::integer(true, None)), self.scope_of(def, &[]));
        let mut values: Vec<i128> = Vec::new();
        for variant in decl.variants() {
            values.push(match &variant.discriminant {
                Some((_, value)) => self.integer_value(value, Some(&ty), &scope)?,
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
            let (decl, scope) =
                (self.decl(&self.names.item(def))?, self.scope_of(def, owner.args()));
            let by_trait = parse_quote!(::std::default::Default::default);
            let body = match place {
                HookPlace::ContainerDefault => {
                    self.check_default(decl.serde.container.default(), &by_trait, owner, &scope)
                }
                HookPlace::Field { variant, field, hook } => {
                    let serde = &decl.serde.shapes[variant].fields[field];
                    let ty =
                        self.adt(def)?.variants[variant].fields[field].ty.substitute(owner.args());
                    match (hook, serde.skip_serializing_if(), serde.serialize_with()) {
                        (Hook::Default, ..) => {
                            self.check_default(serde.default(), &by_trait, &ty, &scope)
                        }
                        (Hook::SkipIf, Some(function), _) => {
                            self.check_skip_if(function, &ty, &scope)
                        }
                        (Hook::Writer, _, Some(function)) => {
                            self.check_writer(function, &ty, &scope)
                        }
                        _ => Err(Cause::new("a field is read by a function of its own")),
                    }
                }
            };
            body.map(Arc::new)
        })
    }

    /// `plain` is the function that a bare `default` means.
    pub fn check_default(
        &self,
        default: &attr::Default,
        plain: &syn::ExprPath,
        ty: &Ty,
        scope: &Scope,
    ) -> Result<Body, Cause> {
        let function = if let attr::Default::Path(function) = default { function } else { plain };
        self.check_application(function, &[], Some(ty), scope)
    }

    pub fn check_skip_if(
        &self,
        function: &syn::ExprPath,
        ty: &Ty,
        scope: &Scope,
    ) -> Result<Body, Cause> {
        self.check_application(function, &[ty.shared()], Some(&Ty::bool()), scope)
    }

    pub fn check_writer(
        &self,
        function: &syn::ExprPath,
        ty: &Ty,
        scope: &Scope,
    ) -> Result<Body, Cause> {
        self.check_application(function, &[ty.shared(), self.serializer_type()], None, scope)
    }

    pub fn serializer_type(&self) -> Ty {
        Ty::leaf(Head::Adt(self.lang(BuiltIn::Serde, "JsonSerializer")))
    }

    pub fn serialize_goal(&self, ty: &Ty) -> TraitRef {
        TraitRef { def: self.lang(BuiltIn::Serde, "Serialize"), args: vec![ty.clone()] }
    }
}
