//! What attribute macros do to a type before its derives see it.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{DeriveInput, parse_quote};

use crate::source::lookup::Lookup;
use crate::source::names::{Item, KnownMacro, MacroIdentity, ModId, Names};
use crate::source::syntax::args::{Arg, all_fields, args_of, last_name, name_of};
use crate::source::syntax::attrs::Attr;
use crate::source::syntax::type_item::ADAPTED_SCHEMA;

/// Those on one type, in the order that they run.
#[derive(Default)]
pub(super) struct AttributeMacros {
    known: Vec<KnownMacro>,
    /// One for each that is not known.
    pub errors: Vec<Diagnostic>,
}

impl AttributeMacros {
    pub fn on(item: &Item, names: &Names) -> Self {
        let attrs = names.attrs_of(item);
        // A derive has had its input by the time that a macro below it runs.
        let last_derive = attrs.iter().rposition(|attr| attr.is("derive")).unwrap_or(attrs.len());
        let mut found = Self::default();
        for (index, attr) in attrs[..last_derive].iter().enumerate() {
            let is_below_serialize =
                || names.derives(&attrs[..index], item.module).has(KnownMacro::Serialize);
            match names.attribute_macro(attr, item.module) {
                Lookup::Found(MacroIdentity::Known(KnownMacro::SkipSerializingNone))
                    if is_below_serialize() => {}
                Lookup::Found(MacroIdentity::Known(known)) => found.known.push(known),
                Lookup::Found(_) | Lookup::Unknown(_) => found.errors.push(may_change_type(attr)),
                Lookup::Absent => {}
            }
        }
        found
    }

    pub fn is_empty(&self) -> bool {
        self.known.is_empty() && self.errors.is_empty()
    }

    pub fn apply(&self, input: &mut DeriveInput, item: &Item, names: &Names) {
        for known in &self.known {
            match known {
                KnownMacro::SkipSerializingNone => all_fields(input).for_each(skip_when_none),
                KnownMacro::SerdeAs => all_fields(input).for_each(serde_as),
                KnownMacro::SerdeInlineDefault => inline_defaults(input, item, names),
                _ => {}
            }
        }
    }
}

fn may_change_type(attr: &Attr) -> Diagnostic {
    let message =
        format!("the attribute macro `{}` may change what it stands on", attr.last_name());
    Diagnostic::new(Code::UnknownMacro, message)
        .at(&attr.path)
        .with_note("the server would prune a field that it adds")
        .with_help(
            "if it leaves the fields as they are, allow `unknown-macro`; \
             if not, use `crdgen generate --from`, or `Generator::schema_for` from an xtask",
        )
}

/// The name of the first of these attributes that is a macro which crdgen does not know.
pub(in crate::source) fn unknown_attribute_macro(
    names: &Names,
    attrs: &[Attr],
    module: ModId,
) -> Option<String> {
    let is_unknown = |attr: &&Attr| {
        let identity = names.attribute_macro(attr, module);
        !matches!(identity, Lookup::Absent | Lookup::Found(MacroIdentity::Known(_)))
    };
    attrs.iter().find(is_unknown).map(|attr| attr.last_name().to_owned())
}

/// `#[serde_inline_default(value)]` becomes a function, and a `default` that names it.
fn inline_defaults(input: &mut DeriveInput, item: &Item, names: &Names) {
    let owner = name_of(&input.ident);
    for (index, field) in all_fields(input).enumerate() {
        let stated = field.attrs.iter().find(|attr| attr.path().is_ident("serde_inline_default"));
        let Some(syn::Meta::List(value)) = stated.map(|attr| &attr.meta) else { continue };

        let function = format_ident!("default_of_field_{index}_of_{owner}");
        let name = function.to_string();
        // A type is expanded once for its fields, and once more if a derive needs it.
        if names.items_named(item.module, &name).is_empty() {
            let (ty, value) = (&field.ty, &value.tokens);
            names.add_expansion(item, quote!(fn #function() -> #ty { #value }));
        }
        field.attrs.push(parse_quote!(#[serde(default = #name)]));
    }
}

/// serde_with goes by the spelling.
fn is_option(ty: &syn::Type) -> bool {
    match ty {
        syn::Type::Path(ty) => last_name(&ty.path) == "Option",
        syn::Type::Paren(inner) => is_option(&inner.elem),
        _ => false,
    }
}

fn has_key(field: &syn::Field, attribute: &str, key: &str) -> bool {
    args_of(&field.attrs, attribute).is_ok_and(|args| args.iter().any(|arg| arg.name == key))
}

fn skip_when_none(field: &mut syn::Field) {
    let is_exempt = has_key(field, "serde", "skip_serializing_if")
        || field.attrs.iter().any(|attr| attr.path().is_ident("serialize_always"));
    if is_option(&field.ty) && !is_exempt {
        field.attrs.push(parse_quote!(#[serde(skip_serializing_if = "Option::is_none")]));
    }
}

/// `#[serde_as(as = "Adapter")]` becomes serde's `with`, and a note of the type that has the adapter's schema.
fn serde_as(field: &mut syn::Field) {
    let args = args_of(&field.attrs, "serde_as").unwrap_or_default();
    for arg in &args {
        let Some((adapter, span)) = adapter(arg) else { continue };
        let through = |function: &str| {
            syn::LitStr::new(&format!("::serde_with::As::<{adapter}>{function}"), span)
        };
        let (both, writer, reader) =
            (through(""), through("::serialize"), through("::deserialize"));
        match arg.name.to_string().as_str() {
            "as" => {
                let (ty, note) = (&field.ty, format_ident!("{ADAPTED_SCHEMA}"));
                field.attrs.push(parse_quote!(#[serde(with = #both)]));
                field.attrs.push(
                    parse_quote!(#[#note(<#adapter as ::serde_with::SerializeAs<#ty>>::Schema)]),
                );
            }
            "serialize_as" => field.attrs.push(parse_quote!(#[serde(serialize_with = #writer)])),
            "deserialize_as" => {
                field.attrs.push(parse_quote!(#[serde(deserialize_with = #reader)]))
            }
            _ => continue,
        }
        let reads_option = arg.name != "serialize_as"
            && is_option(&field.ty)
            && arg.syntax().is_ok_and(|ty| is_option(&ty));
        if reads_option
            && !has_key(field, "serde", "default")
            && args.iter().all(|arg| arg.name != "no_default")
        {
            field.attrs.push(parse_quote!(#[serde(default)]));
        }
    }
}

fn adapter(arg: &Arg) -> Option<(TokenStream, proc_macro2::Span)> {
    Some((with_same(arg.syntax::<syn::Type>().ok()?.into_token_stream()), arg.name.span()))
}

/// Each `_` means "as the type itself has it".
fn with_same(tokens: TokenStream) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Ident(name) if name == "_" => quote!(::serde_with::Same),
        TokenTree::Group(group) => {
            Group::new(group.delimiter(), with_same(group.stream())).into_token_stream()
        }
        other => other.into(),
    };
    tokens.into_iter().map(replace).collect()
}
