//! The types that derives declare: kube's object around a spec, and strum's discriminants.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Attribute, Meta};

use super::{Item, KnownMacro, Names};
use crate::source::kube::KubeAttributes;
use crate::source::syntax::args::comma_separated;
use crate::source::syntax::attrs::{Attr, entries_of, may_have_attr};

impl Names {
    pub(super) fn add_derived_types(&self, item: &Item) {
        // kube's derive needs its `kube` attribute, whatever name the derive itself is imported by.
        let attrs = item.attrs();
        let declares_types = || {
            let is_hint =
                |derive: Attr| matches!(derive.last_name(), "CustomResource" | "EnumDiscriminants");
            let conditional = Vec::from_iter(entries_of(attrs, "cfg_attr"));
            ["kube", "strum_discriminants"].iter().any(|name| may_have_attr(attrs, name))
                || entries_of(attrs, "derive")
                    .chain(entries_of(&conditional, "derive"))
                    .any(is_hint)
        };
        if item.derived_from.get().is_some() || !declares_types() || !self.is_enabled(item) {
            return;
        }
        let attrs = self.attrs_of(item);
        let derives = self.derives(&attrs, item.module);
        let Ok(name) = syn::parse_str::<syn::Ident>(item.name_span().text()) else { return };
        if derives.has(KnownMacro::CustomResource)
            && let Some(root) = KubeAttributes::read(&attrs, &self.parser).root_struct(&name)
        {
            self.add_expansion(item, root)
                .iter()
                .for_each(|root| root.derived_from.set(Some(item.id)));
        }
        if derives.has(KnownMacro::Strum("EnumDiscriminants"))
            // The usual parse leaves out the text of doc comments, which the new variants need.
            && let Ok(Ok(definition)) = self.parser.tokens(&item.span()).map(syn::parse2)
        {
            self.add_expansion(item, discriminants(&definition, &self.parser.syn_attrs(&attrs)));
        }
    }
}

/// An enum with the same variants and no data.
fn discriminants(definition: &syn::ItemEnum, attrs: &[Attribute]) -> TokenStream {
    let mut name = format_ident!("{}Discriminants", definition.ident);
    let mut passed_on = Vec::new();
    for meta in passed_through(attrs) {
        match &meta {
            Meta::List(list) if list.path.is_ident("name") => {
                name = list.parse_args().unwrap_or(name)
            }
            _ if meta.path().is_ident("vis") => {}
            _ => passed_on.push(meta),
        }
    }
    let variants = definition.variants.iter().map(|variant| {
        let kept = variant
            .attrs
            .iter()
            .filter(|attr| attr.path().is_ident("cfg") || attr.path().is_ident("doc"));
        let (ident, of_variant) = (&variant.ident, passed_through(&variant.attrs));
        let discriminant = variant.discriminant.iter().map(|(_, value)| value);
        quote!(#(#kept)* #(#[#of_variant])* #ident #(= #discriminant)*)
    });
    let has_doc = passed_on.iter().any(|meta| meta.path().is_ident("doc"));
    let doc = (!has_doc).then(|| quote!(#[doc = " Auto-generated discriminant enum variants"]));
    let repr = attrs.iter().filter(|attr| attr.path().is_ident("repr"));
    quote! {
        #doc
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #(#repr)* #(#[#passed_on])*
        pub enum #name { #(#variants),* }
    }
}

fn passed_through(attrs: &[Attribute]) -> Vec<Meta> {
    let lists = attrs
        .iter()
        .filter(|attr| attr.path().is_ident("strum_discriminants"))
        .filter_map(|attr| attr.meta.require_list().ok());
    lists.flat_map(|list| comma_separated(list.tokens.clone()).unwrap_or_default()).collect()
}
