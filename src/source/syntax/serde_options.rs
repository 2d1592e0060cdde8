//! What `#[serde(...)]` says of a type, a variant or a field, as serde's own parser reads it.

use std::collections::BTreeSet;

use crdgen_base::diagnostic::Span;
use quote::quote;
use serde_derive_internals::attr::{self, TagType};
use serde_derive_internals::name::{MultiName, Name};
use syn::{Attribute, Data, DeriveInput};

use super::args::{Arg, all_fields, args_of};
use super::parser::{Parser, Snippet};
use super::type_ref::TypeRef;
use crate::model::Tagging;

/// The keys that `#[schemars(...)]` can set in serde's stead.
pub(crate) const SHARED_KEYS: &[&str] = &[
    "rename",
    "rename_all",
    "rename_all_fields",
    "deny_unknown_fields",
    "tag",
    "content",
    "untagged",
    "default",
    "skip",
    "skip_serializing",
    "skip_serializing_if",
    "skip_deserializing",
    "flatten",
    "remote",
    "transparent",
    "into",
    "from",
    "try_from",
    "serialize_with",
];

/// Whose reading of a type's attributes is meant.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Viewpoint {
    Serde,
    /// That of serde, with the keys that `#[schemars]` overrides.
    Schemars,
}

pub(crate) struct Options<T> {
    pub serde: T,
    /// `None` if nothing in the type overrides serde's keys.
    pub(super) schemars: Option<Box<T>>,
}

impl<T> Options<T> {
    pub fn of(&self, viewpoint: Viewpoint) -> &T {
        match (viewpoint, &self.schemars) {
            (Viewpoint::Schemars, Some(overridden)) => overridden,
            _ => &self.serde,
        }
    }
}

pub(crate) struct ContainerOptions {
    pub keys: Keys,
    pub tagging: Tagging,
    pub is_transparent: bool,
    pub is_remote: bool,
    pub denies_unknown_fields: bool,
    pub default: Option<DefaultSource>,
    pub from: Option<Conversion>,
    pub try_from: Option<Conversion>,
    pub into: Option<Conversion>,
}

/// A type that serde reads or writes in this one's stead.
pub(crate) struct Conversion {
    pub ty: TypeRef,
    pub span: Option<Span>,
}

/// Those of a field or of a variant.
#[derive(Default)]
pub(crate) struct MemberOptions {
    pub keys: Keys,
    pub skips_writing: bool,
    pub skips_reading: bool,
    /// `serialize_with`, or the `serialize` of a `with`.
    pub writer: Option<Box<Snippet>>,
    pub has_reader: bool,

    // A field's.
    pub skip_if: Option<Snippet>,
    pub default: Option<DefaultSource>,
    pub is_flattened: bool,
    /// It is the one field of a `serde(transparent)` struct.
    pub is_transparent: bool,

    // A variant's.
    pub is_untagged: bool,
    /// `serde(other)`.
    pub is_fallback: bool,
}

/// The names in JSON.
#[derive(Default)]
pub(crate) struct Keys {
    pub read: String,
    /// `None` if it is the one that is read.
    renamed_on_writing: Option<String>,
    /// The others that are read.
    pub aliases: Vec<String>,
}

pub(crate) enum DefaultSource {
    /// A bare `default`.
    Trait,
    Function(Box<Snippet>),
}

impl Keys {
    fn new(name: &MultiName, aliases: &BTreeSet<Name>) -> Self {
        let read = name.deserialize_name().value.clone();
        let if_other = |name: &Name| (name.value != read).then(|| name.value.clone());
        Self {
            renamed_on_writing: if_other(name.serialize_name()),
            aliases: aliases.iter().filter_map(if_other).collect(),
            read,
        }
    }

    pub fn written(&self) -> &str {
        self.renamed_on_writing.as_ref().unwrap_or(&self.read)
    }
}

impl DefaultSource {
    fn of(default: &attr::Default, parser: &Parser) -> Option<Self> {
        match default {
            attr::Default::None => None,
            attr::Default::Default => Some(Self::Trait),
            attr::Default::Path(path) => Some(Self::Function(parser.function_path(path).into())),
        }
    }
}

impl ContainerOptions {
    pub(super) fn new(container: &attr::Container, parser: &Parser) -> Self {
        let conversion = |ty| Conversion { ty: parser.type_ref(ty), span: parser.span_of(ty) };
        Self {
            keys: Keys::new(container.name(), &BTreeSet::new()),
            tagging: match container.tag() {
                TagType::External => Tagging::External,
                TagType::Internal { tag } => Tagging::Internal { tag: tag.clone() },
                TagType::Adjacent { tag, content } => {
                    Tagging::Adjacent { tag: tag.clone(), content: content.clone() }
                }
                TagType::None => Tagging::Untagged,
            },
            is_transparent: container.transparent(),
            is_remote: container.remote().is_some(),
            denies_unknown_fields: container.deny_unknown_fields(),
            default: DefaultSource::of(container.default(), parser),
            from: container.type_from().map(conversion),
            try_from: container.type_try_from().map(conversion),
            into: container.type_into().map(conversion),
        }
    }

    /// `from` or `try_from`.
    pub fn read_as(&self) -> Option<&Conversion> {
        self.from.as_ref().or(self.try_from.as_ref())
    }
}

impl MemberOptions {
    pub(super) fn of_field(field: &attr::Field, parser: &Parser) -> Self {
        Self {
            keys: Keys::new(field.name(), field.aliases()),
            skips_writing: field.skip_serializing(),
            skips_reading: field.skip_deserializing(),
            writer: field.serialize_with().map(|path| parser.function_path(path).into()),
            has_reader: field.deserialize_with().is_some(),
            skip_if: field.skip_serializing_if().map(|path| parser.function_path(path)),
            default: DefaultSource::of(field.default(), parser),
            is_flattened: field.flatten(),
            is_transparent: field.transparent(),
            ..Self::default()
        }
    }

    pub(super) fn of_variant(variant: &attr::Variant, parser: &Parser) -> Self {
        Self {
            keys: Keys::new(variant.name(), variant.aliases()),
            skips_writing: variant.skip_serializing(),
            skips_reading: variant.skip_deserializing(),
            writer: variant.serialize_with().map(|path| parser.function_path(path).into()),
            has_reader: variant.deserialize_with().is_some(),
            is_untagged: variant.untagged(),
            is_fallback: variant.other(),
            ..Self::default()
        }
    }
}

/// A copy whose serde attributes have schemars' overrides folded in, if there are any.
pub(super) fn as_schemars_sees(input: &DeriveInput) -> Option<DeriveInput> {
    let has_overrides = |attrs: &Vec<Attribute>| !overrides(attrs).is_empty();
    let fields_have_any = |fields: &syn::Fields| fields.iter().any(|it| has_overrides(&it.attrs));
    let members_have_any = match &input.data {
        Data::Struct(data) => fields_have_any(&data.fields),
        Data::Enum(data) => {
            data.variants.iter().any(|it| has_overrides(&it.attrs) || fields_have_any(&it.fields))
        }
        Data::Union(_) => false,
    };
    if !members_have_any && !has_overrides(&input.attrs) {
        return None;
    }

    let mut copy = input.clone();
    fold(&mut copy.attrs);
    if let Data::Enum(data) = &mut copy.data {
        for variant in &mut data.variants {
            fold(&mut variant.attrs);
        }
    }
    for field in all_fields(&mut copy) {
        fold(&mut field.attrs);
    }
    Some(copy)
}

fn overrides(attrs: &[Attribute]) -> Vec<Arg> {
    let mut overrides = args_of(attrs, "schemars").unwrap_or_default();
    overrides.retain(|arg| SHARED_KEYS.iter().any(|key| arg.name == key));
    overrides
}

fn fold(attrs: &mut Vec<Attribute>) {
    let overrides = overrides(attrs);
    if overrides.is_empty() {
        return;
    }
    let mut args = args_of(attrs, "serde").unwrap_or_default();
    args.retain(|written| !overrides.iter().any(|arg| replaces(arg, written)));
    // `!key` only takes serde's away.
    args.extend(overrides.into_iter().filter(|arg| !arg.negated));
    attrs.retain(|attr| !attr.path().is_ident("serde"));
    let tokens = quote!(#(#args),*);
    attrs.push(syn::parse_quote!(#[serde(#tokens)]));
}

fn replaces(of_schemars: &Arg, of_serde: &Arg) -> bool {
    let (new, old) = (&of_schemars.name, &of_serde.name);
    let skips_both_ways =
        new == "skip" && (old == "skip_serializing" || old == "skip_deserializing");
    let adds_a_tag = new == "tag" && !of_schemars.negated && old == "untagged";
    new == old || skips_both_ways || adds_a_tag
}
