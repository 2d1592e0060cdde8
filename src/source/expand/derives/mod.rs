//! The derives whose impls are written out as Rust, and then read like any other.
//!
//! A derive with an option that is not understood makes nothing, and so stays an unknown.

mod defaults;
mod more;
mod strum;

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::DeriveInput;

use crate::source::names::KnownMacro;

pub(super) type Expander = fn(&DeriveInput) -> Option<TokenStream>;

/// `None` for a derive that follows a type's structure, as those of std and serde do.
pub(super) fn expander(derive: KnownMacro) -> Option<Expander> {
    Some(match derive {
        KnownMacro::SmartDefault => defaults::smart_default,
        KnownMacro::BetterDefault => defaults::better_default,
        KnownMacro::Educe => defaults::educe,
        KnownMacro::Derivative => defaults::derivative,
        KnownMacro::More("From") => more::from,
        KnownMacro::More("Into") => more::into,
        KnownMacro::More("Deref") => more::deref,
        KnownMacro::More("Constructor") => more::constructor,
        KnownMacro::More("Display") => more::display,
        KnownMacro::Strum("Display") => strum::display,
        KnownMacro::Strum("AsRefStr") => strum::as_ref_str,
        KnownMacro::Strum("IntoStaticStr") => strum::into_static_str,
        KnownMacro::Strum("EnumIter") => strum::iterator,
        KnownMacro::SerializeDisplay => |input| Some(serialize_display(input)),
        _ => return None,
    })
}

/// A struct has none.
fn variants(input: &DeriveInput) -> Vec<&syn::Variant> {
    match &input.data {
        syn::Data::Enum(data) => data.variants.iter().collect(),
        _ => Vec::new(),
    }
}

/// A struct, or one variant of an enum.
struct Shape<'a> {
    /// `Self` or `Self::Variant`.
    path: TokenStream,
    name: &'a syn::Ident,
    attrs: &'a [syn::Attribute],
    fields: &'a syn::Fields,
}

fn shapes(input: &DeriveInput) -> Vec<Shape<'_>> {
    if let syn::Data::Struct(data) = &input.data {
        return vec![Shape {
            path: quote!(Self),
            name: &input.ident,
            attrs: &input.attrs,
            fields: &data.fields,
        }];
    }
    let variants = variants(input).into_iter();
    variants
        .map(|syn::Variant { ident, attrs, fields, .. }| Shape {
            path: quote!(Self::#ident),
            name: ident,
            attrs,
            fields,
        })
        .collect()
}

impl Shape<'_> {
    /// A variable for each field: its name, or `_0`, `_1` and so on.
    fn variables(&self) -> Vec<syn::Ident> {
        self.fields
            .iter()
            .enumerate()
            .map(|(index, field)| field.ident.clone().unwrap_or_else(|| format_ident!("_{index}")))
            .collect()
    }

    /// As a pattern or as an expression.
    fn with(&self, values: &[impl ToTokens]) -> TokenStream {
        let (path, members) = (&self.path, self.fields.members());
        quote!(#path { #(#members: #values),* })
    }
}

fn attributes_named<'a>(
    attrs: &'a [syn::Attribute],
    name: &'a str,
) -> impl Iterator<Item = &'a syn::Meta> {
    attrs.iter().map(|attr| &attr.meta).filter(move |meta| meta.path().is_ident(name))
}

/// `of_trait` ends in `for`, or is empty for an inherent impl.
fn implement(input: &DeriveInput, of_trait: TokenStream, members: TokenStream) -> TokenStream {
    let (name, (parameters, arguments, bounds)) = (&input.ident, input.generics.split_for_impl());
    quote!(impl #parameters #of_trait #name #arguments #bounds { #members })
}

fn serialize_display(input: &DeriveInput) -> TokenStream {
    let method = quote!(
        fn serialize<S: ::serde::Serializer>(
            &self,
            serializer: S,
        ) -> ::std::result::Result<S::Ok, S::Error> {
            serializer.collect_str(self)
        }
    );
    implement(input, quote!(::serde::Serialize for), method)
}
