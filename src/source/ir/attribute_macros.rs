//! What attribute macros do to a type before its derives see it.

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt};
use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::{Attribute, DeriveInput, parse_quote};

use super::Program;
use super::decl::all_fields;
use crate::source::lookup::{Cause, Lookup};
use crate::source::names::{Item, KnownMacro, MacroIdentity, ModId};
use crate::source::syntax::args::{Arg, args_of, last_name, name_of};

impl Program {
    /// Gives a fault for each macro that is not known.
    pub(super) fn apply_attribute_macros(
        &self,
        item: &Item,
        input: &mut DeriveInput,
    ) -> Vec<Diagnostic> {
        // A derive has had its input by the time that a macro below it runs.
        let last_derive = input
            .attrs
            .iter()
            .rposition(|attr| attr.path().is_ident("derive"))
            .unwrap_or(input.attrs.len());
        let mut faults = Vec::new();
        for index in 0..last_derive {
            let attr = &input.attrs[index];
            match self.names.attribute_macro(attr, item.module) {
                Lookup::Found(MacroIdentity::Known(KnownMacro::SkipSerializingNone))
                    if self.is_above_serialize(input, index, item.module) =>
                {
                    all_fields(input).for_each(skip_when_none);
                }
                Lookup::Found(MacroIdentity::Known(KnownMacro::SerdeAs)) => {
                    all_fields(input).for_each(serde_as)
                }
                Lookup::Found(MacroIdentity::Known(KnownMacro::SerdeInlineDefault)) => {
                    self.inline_defaults(item, input)
                }
                Lookup::Found(MacroIdentity::Known(_)) | Lookup::Absent => {}
                Lookup::Found(_) | Lookup::Unknown(_) => {
                    let message = format!(
                        "the attribute macro `{}` may change what it stands on",
                        last_name(attr.path())
                    );
                    let fault = Diagnostic::new(Code::UnknownMacro, message)
                        .or_at(self.names.parser.span_of(attr.path()).as_ref());
                    let help = "if it leaves the fields as they are, allow `unknown-macro`; if not, use `crdgen generate --from`, or `Generator::schema_for` from an xtask";
                    faults.push(
                        fault
                            .with_note("the server would prune a field that it adds")
                            .with_help(help),
                    );
                }
            }
        }
        faults
    }

    fn is_above_serialize(&self, input: &DeriveInput, index: usize, module: ModId) -> bool {
        !self
            .names
            .derives(&input.attrs[..index], module)
            .contains(&crate::source::names::Derive::Known(KnownMacro::Serialize))
    }

    /// The name of the first attribute among these that is a macro which crdgen does not know.
    pub fn unknown_attribute_macro(&self, attrs: &[Attribute], module: ModId) -> Option<String> {
        let is_unknown = |attr: &&Attribute| {
            !matches!(
                self.names.attribute_macro(attr, module),
                Lookup::Absent | Lookup::Found(MacroIdentity::Known(_))
            )
        };
        attrs.iter().find(is_unknown).map(|attr| last_name(attr.path()))
    }

    pub(super) fn refuse_attribute_macros(&self, item: &Item) -> Result<(), Cause> {
        let attrs = self.names.attributes_in(&item.attributes(), item.module).unwrap_or_default();
        self.unknown_attribute_macro(&attrs, item.module).map_or(Ok(()), |name| {
            Err(Cause::new(format!("the attribute macro `{name}` may change `{}`", item.name()))
                .or_at(Some(&item.name_span())))
        })
    }

    /// `#[serde_inline_default(value)]` becomes a function, and a `default` that names it.
    fn inline_defaults(&self, item: &Item, input: &mut DeriveInput) {
        let owner = name_of(&input.ident);
        for (index, field) in all_fields(input).enumerate() {
            let Some(syn::Meta::List(value)) = field
                .attrs
                .iter()
                .map(|attr| &attr.meta)
                .find(|meta| meta.path().is_ident("serde_inline_default"))
            else {
                continue;
            };
            let (function, ty, value) =
                (format_ident!("default_of_field_{index}_of_{owner}"), &field.ty, &value.tokens);
            let name = function.to_string();
            if self.names.items_named(item.module, &name).is_empty() {
                self.names.add_expansion(item, quote!(fn #function() -> #ty { #value }));
            }
            field.attrs.push(parse_quote!(#[serde(default = #name)]));
        }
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
                let ty = &field.ty;
                field.attrs.push(parse_quote!(#[serde(with = #both)]));
                field.attrs.push(parse_quote!(#[adapted_schema(<#adapter as ::serde_with::SerializeAs<#ty>>::Schema)]));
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
