//! What attribute macros do to a type before its derives see it.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{DeriveInput, parse_quote};

use crate::model::STATE_SCHEMA_HELP;
use crate::source::lookup::Lookup;
use crate::source::names::{Item, KnownMacro, MacroIdentity, Names};
use crate::source::syntax::args::{Arg, all_fields, args_of, last_name, name_of};
use crate::source::syntax::attrs::Attr;
use crate::source::syntax::type_item::ADAPTED_SCHEMA;

const READ_FIELDS: &[KnownMacro] = &[
    KnownMacro::Serialize,
    KnownMacro::Deserialize,
    KnownMacro::JsonSchema,
    KnownMacro::KubeSchema,
];

/// Those on one type, in the order that they run.
#[derive(Default)]
pub(super) struct AttributeMacros {
    known: Vec<(KnownMacro, Attr)>,
    /// One for each that is not known.
    pub errors: Vec<Diagnostic>,
}

impl AttributeMacros {
    pub fn on(item: &Item, names: &Names) -> Self {
        let attrs = names.attrs_of(item);
        // A derive has had its input by the time that a macro below it runs.
        let last_derive = attrs.iter().rposition(|attr| attr.is("derive")).unwrap_or(attrs.len());
        let mut found = Self::default();
        found.errors.extend(names.unknown_macro_around(item.module).as_ref().map(may_change_type));
        for (index, attr) in attrs[..last_derive].iter().enumerate() {
            let reads_fields =
                |attrs: &[Attr]| names.derives(attrs, item.module).has_any(READ_FIELDS);
            match names.attribute_macro(attr, item.module) {
                Lookup::Found(MacroIdentity::Known(KnownMacro::Inert)) | Lookup::Absent => {}
                // serde and schemars would each see another type.
                Lookup::Found(MacroIdentity::Known(_)) if reads_fields(&attrs[..index]) => {
                    found
                        .errors
                        .extend(reads_fields(&attrs[index..]).then(|| between_derives(attr)));
                }
                Lookup::Found(MacroIdentity::Known(known)) => {
                    found.known.push((known, attr.clone()))
                }
                Lookup::Found(_) | Lookup::Unknown(_) => found.errors.push(may_change_type(attr)),
            }
        }
        found
    }

    pub fn is_empty(&self) -> bool {
        self.known.is_empty() && self.errors.is_empty()
    }

    pub fn apply(
        &self,
        input: &mut DeriveInput,
        item: &Item,
        names: &Names,
    ) -> Result<(), Diagnostic> {
        for (known, call) in &self.known {
            let unknown_option = call.entries().find(|option| match known {
                KnownMacro::Apply | KnownMacro::EnumDispatch => false,
                _ => !option.is("crate"),
            });
            if let Some(option) = unknown_option {
                let message = format!(
                    "crdgen does not know the option `{}` of `{}`",
                    option.last_name(),
                    call.last_name()
                );
                return Err(Diagnostic::new(Code::UnknownSchema, message)
                    .at(&option.path)
                    .with_help(STATE_SCHEMA_HELP));
            }
            match known {
                KnownMacro::SkipSerializingNone => all_fields(input).for_each(skip_when_none),
                KnownMacro::SerdeAs => all_fields(input).for_each(serde_as),
                KnownMacro::SerdeInlineDefault => inline_defaults(input, item, names),
                KnownMacro::Apply => super::apply::apply(input, call, &names.parser)?,
                KnownMacro::EnumDispatch => wrap_variants(input),
                _ => {}
            }
        }
        Ok(())
    }
}

fn between_derives(attr: &Attr) -> Diagnostic {
    let message = format!("only some of the derives see what `{}` does", attr.last_name());
    Diagnostic::new(Code::UnknownMacro, message)
        .at(&attr.path)
        .with_help("put it above every `derive`")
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

/// `#[enum_dispatch]` gives a variant with no data the type of its name.
fn wrap_variants(input: &mut DeriveInput) {
    let syn::Data::Enum(data) = &mut input.data else { return };
    for variant in data.variants.iter_mut().filter(|variant| variant.fields.is_empty()) {
        let name = &variant.ident;
        variant.fields = syn::Fields::Unnamed(parse_quote!((#name)));
    }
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

pub(super) fn has_key(field: &syn::Field, attribute: &str, key: &str) -> bool {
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
