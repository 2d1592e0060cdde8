//! The derives of derive_more.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::DeriveInput;

use super::{Shape, attributes_named, implement, shapes, variants};

use crate::source::syntax::args::name_of;

/// The shapes, if no attribute of this name changes what the derive does.
fn plain_shapes<'a>(input: &'a DeriveInput, attribute: &str) -> Option<Vec<Shape<'a>>> {
    let shapes = shapes(input);
    let on_parts = shapes.iter().flat_map(|shape| {
        [shape.attrs].into_iter().chain(shape.fields.iter().map(|field| &field.attrs[..]))
    });
    let has_options = on_parts
        .chain([&input.attrs[..]])
        .any(|attrs| attributes_named(attrs, attribute).next().is_some());
    (!has_options).then_some(shapes)
}

/// One field stands for itself, and several for a tuple.
fn together(parts: impl IntoIterator<Item = impl ToTokens>) -> TokenStream {
    let parts = parts.into_iter();
    quote!((#(#parts),*))
}

fn field_types(shape: &Shape<'_>) -> TokenStream {
    together(shape.fields.iter().map(|field| &field.ty))
}

pub(super) fn from(input: &DeriveInput) -> Option<TokenStream> {
    let convert = |shape: &Shape<'_>| {
        let (source, variables, value) =
            (field_types(shape), together(shape.variables()), shape.with(&shape.variables()));
        implement(
            input,
            quote!(::std::convert::From<#source> for),
            quote!(fn from(#variables: #source) -> Self { #value }),
        )
    };
    Some(
        plain_shapes(input, "from")?
            .iter()
            .filter(|shape| !shape.fields.is_empty())
            .map(convert)
            .collect(),
    )
}

pub(super) fn into(input: &DeriveInput) -> Option<TokenStream> {
    let shape = plain_shapes(input, "into")?.pop()?;
    let (name, (parameters, arguments, bounds)) = (&input.ident, input.generics.split_for_impl());
    let (target, value) =
        (field_types(&shape), together(shape.fields.members().map(|member| quote!(value.#member))));
    Some(quote! {
        impl #parameters ::std::convert::From<#name #arguments> for #target #bounds {
            fn from(value: #name #arguments) -> Self { #value }
        }
    })
}

pub(super) fn deref(input: &DeriveInput) -> Option<TokenStream> {
    let shape = plain_shapes(input, "deref")?
        .pop()
        .filter(|shape| shape.fields.len() == 1 && variants(input).is_empty())?;
    let (target, member) = (field_types(&shape), shape.fields.members().next()?);
    Some(implement(
        input,
        quote!(::std::ops::Deref for),
        quote!(type Target = #target; fn deref(&self) -> &#target { &self.#member }),
    ))
}

pub(super) fn constructor(input: &DeriveInput) -> Option<TokenStream> {
    let shape = shapes(input).pop()?;
    let (variables, types) = (shape.variables(), shape.fields.iter().map(|field| &field.ty));
    let value = shape.with(&variables);
    Some(implement(
        input,
        TokenStream::new(),
        quote!(pub fn new(#(#variables: #types),*) -> Self { #value }),
    ))
}

pub(super) fn display(input: &DeriveInput) -> Option<TokenStream> {
    // On an enum, the attribute wraps or renames every variant.
    if !variants(input).is_empty() && attributes_named(&input.attrs, "display").next().is_some() {
        return None;
    }
    let arm = |shape: &Shape<'_>| {
        let variables = shape.variables();
        let text = match (
            attributes_named(shape.attrs, "display").collect::<Vec<_>>().as_slice(),
            &variables[..],
        ) {
            ([], []) => {
                let name = name_of(shape.name);
                quote!(formatter.write_str(#name))
            }
            ([], [only]) => quote!(::std::fmt::Display::fmt(#only, formatter)),
            ([stated], _) => {
                let arguments = &stated.require_list().ok()?.tokens;
                // Before release 1, the text came after `fmt =`.
                syn::parse2::<syn::LitStr>(arguments.clone().into_iter().take(1).collect()).ok()?;
                quote!(::std::write!(formatter.unpadded(), #arguments))
            }
            _ => return None,
        };
        let pattern = shape.with(&variables);
        Some(quote!(#pattern => #text))
    };
    let arms = shapes(input).iter().map(arm).collect::<Option<Vec<_>>>()?;
    let method = quote!(fn fmt(&self, formatter: &mut ::std::fmt::Formatter) -> ::std::fmt::Result { match self { #(#arms),* } });
    Some(implement(input, quote!(::std::fmt::Display for), method))
}
