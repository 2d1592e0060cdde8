//! The derives of strum that give each variant a name.

use heck::{
    ToKebabCase, ToLowerCamelCase, ToShoutyKebabCase, ToShoutySnakeCase, ToSnakeCase, ToTitleCase,
    ToTrainCase, ToUpperCamelCase,
};
use proc_macro2::TokenStream;
use quote::quote;
use syn::DeriveInput;

use super::{implement, shapes, variants};

use crate::source::syntax::args::{Arg, args_of};

/// Options that have no bearing on a variant's name.
const IDLE_OPTIONS: &[&str] = &[
    "ascii_case_insensitive",
    "message",
    "detailed_message",
    "props",
    "use_phf",
    "parse_err_ty",
    "parse_err_fn",
    "const_into_str",
];

fn in_case(name: &str, case: &str) -> Option<String> {
    Some(match case {
        "PascalCase" | "camel_case" => name.to_upper_camel_case(),
        "camelCase" | "mixed_case" => name.to_lower_camel_case(),
        "snake_case" | "snek_case" => name.to_snake_case(),
        "kebab-case" | "kebab_case" => name.to_kebab_case(),
        "SCREAMING_SNAKE_CASE" | "shouty_snake_case" => name.to_shouty_snake_case(),
        "SCREAMING-KEBAB-CASE" => name.to_shouty_kebab_case(),
        "lowercase" => name.to_lowercase(),
        "UPPERCASE" => name.to_uppercase(),
        "title_case" => name.to_title_case(),
        "Train-Case" => name.to_train_case(),
        _ => return None,
    })
}

/// The options, unless there is one beside those that are `understood` or idle.
fn options(attrs: &[syn::Attribute], understood: &[&str]) -> Option<Vec<Arg>> {
    let is_known =
        |option: &Arg| understood.iter().chain(IDLE_OPTIONS).any(|name| option.name == name);
    args_of(attrs, "strum").ok().filter(|options| options.iter().all(is_known))
}

fn texts<'a>(options: &'a [Arg], key: &'a str) -> impl Iterator<Item = String> {
    options
        .iter()
        .filter(move |option| option.name == key)
        .filter_map(|option| option.string().ok())
}

/// A `match` that gives the name of the variant that `value` is.
fn name_of_variant(input: &DeriveInput) -> Option<TokenStream> {
    let (owner, shared) =
        (&input.ident, options(&input.attrs, &["serialize_all", "prefix", "suffix"])?);
    let shared_text = |key| texts(&shared, key).next();
    let arm = |variant: &syn::Variant| {
        let (ident, options) =
            (&variant.ident, options(&variant.attrs, &["to_string", "serialize"])?);
        let stated = texts(&options, "to_string")
            .next()
            .or_else(|| texts(&options, "serialize").max_by_key(String::len));
        let name = match (stated, shared_text("serialize_all")) {
            // Braces would be filled with the variant's fields.
            (Some(stated), _) => Some(stated).filter(|stated| !stated.contains('{'))?,
            (None, Some(case)) => in_case(&ident.to_string(), &case)?,
            (None, None) => ident.to_string(),
        };
        let name = [
            shared_text("prefix").unwrap_or_default(),
            name,
            shared_text("suffix").unwrap_or_default(),
        ]
        .concat();
        Some(quote!(#owner::#ident { .. } => #name))
    };
    let arms = variants(input).into_iter().map(arm).collect::<Option<Vec<_>>>()?;
    Some(quote!(match value { #(#arms),* }))
}

pub(super) fn display(input: &DeriveInput) -> Option<TokenStream> {
    let name = name_of_variant(input)?;
    let method = quote!(fn fmt(&self, formatter: &mut ::std::fmt::Formatter) -> ::std::fmt::Result { let value = self; formatter.pad(#name) });
    Some(implement(input, quote!(::std::fmt::Display for), method))
}

pub(super) fn as_ref_str(input: &DeriveInput) -> Option<TokenStream> {
    let name = name_of_variant(input)?;
    Some(implement(
        input,
        quote!(::std::convert::AsRef<str> for),
        quote!(fn as_ref(&self) -> &str { let value = self; #name }),
    ))
}

pub(super) fn into_static_str(input: &DeriveInput) -> Option<TokenStream> {
    let (name, owner) =
        (name_of_variant(input).filter(|_| input.generics.params.is_empty())?, &input.ident);
    Some(quote! {
        impl ::std::convert::From<#owner> for &str { fn from(value: #owner) -> Self { #name } }
        impl ::std::convert::From<&#owner> for &str { fn from(value: &#owner) -> Self { #name } }
    })
}

/// A function of the type's own stands for that of `IntoEnumIterator`, so strum's source is not needed.
pub(super) fn iterator(input: &DeriveInput) -> Option<TokenStream> {
    let mut values = Vec::new();
    for shape in shapes(input) {
        let options = options(shape.attrs, &["to_string", "serialize", "disabled"])?;
        if options.iter().all(|option| option.name != "disabled") {
            values.push(
                shape.with(&vec![quote!(::std::default::Default::default()); shape.fields.len()]),
            );
        }
    }
    let function = quote!(
        pub fn iter() -> ::std::vec::IntoIter<Self> {
            ::std::vec![#(#values),*].into_iter()
        }
    );
    Some(implement(input, TokenStream::new(), function))
}
