//! The types that procedural macros declare: kube's object around a spec, strum's discriminants,
//! and those of `rewrite`.

use std::sync::Arc;

use crdgen_base::diagnostic::{Code, Diagnostic, DiagnosticExt, SourceFile};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Attribute, Meta};

use super::macros::too_much_expanded;
use super::{Item, KnownMacro, MacroIdentity, ModId, Names};
use crate::source::kube::KubeAttributes;
use crate::source::lookup::Lookup;
use crate::source::rewrite;
use crate::source::syntax::args::comma_separated;
use crate::source::syntax::attrs::{Attr, any_possible_attr, entries_of, may_have_attr};

impl Names {
    /// Puts a module for each version in the place of one that has `#[versioned]`.
    pub(super) fn add_versions(&self, module: &Item) {
        let is_versioned = |attr: &Attr| {
            let identity = self.attribute_macro(attr, module.module);
            matches!(identity, Lookup::Found(MacroIdentity::Known(KnownMacro::Versioned)))
        };
        // Its `cfg` comes last, for in a dependency that may take the features of the whole build.
        let may_be_versioned =
            module.raw.body.is_some() && any_possible_attr(module.attrs(), is_versioned);
        if may_be_versioned
            && self.is_enabled(module)
            && let Some(call) = self.attrs_of(module).iter().find(|attr| is_versioned(attr))
        {
            module.is_replaced.set(true);
            self.add_rewritten(module, rewrite::versioned(module, call, &self.parser));
        }
    }

    fn add_rewritten(&self, origin: &Item, made: Result<Arc<SourceFile>, Diagnostic>) {
        // What is made has none of the origin's attributes, so nothing else would notice this one.
        if let Some(unknown) = self.unknown_attribute_macro(&self.attrs_of(origin), origin.module) {
            let message =
                format!("the macro `{}` may change `{}`", unknown.last_name(), origin.name());
            let error = Diagnostic::new(Code::UnknownMacro, message).at(&unknown.path);
            self.report(
                origin.module,
                error.with_help(
                    "allow `unknown-macro` if it does not; else use `crdgen generate --from`",
                ),
            );
        }
        match made {
            Ok(file) if self.spend(file.text.len() / 4) => {
                self.add_items(origin.module, &file, 0..file.text.len(), Some(origin.position));
            }
            Ok(_) => self.report(origin.module, too_much_expanded().at(&origin.name_span())),
            Err(error) => self.report(origin.module, error),
        }
    }

    /// The attribute macro that crdgen does not know on a module, or on one around it.
    pub fn unknown_macro_around(&self, id: ModId) -> Option<Attr> {
        let module = self.module(id);
        let find = || {
            let parent = module.parent()?;
            // Only an inline module can have one.
            let written = module
                .attributes
                .borrow()
                .first()
                .filter(|_| module.file.borrow().is_none())
                .map(Attr::all_in);
            let active = written.as_deref().and_then(|attrs| self.active_attrs(attrs, parent));
            let own =
                active.and_then(|attrs| self.unknown_attribute_macro(&attrs, parent).cloned());
            own.or_else(|| self.unknown_macro_around(parent))
        };
        module.unknown_macro.get_or_init(|| self.assumptions.collect(find).value).clone()
    }

    /// The first of these attributes that is a macro which crdgen does not know.
    pub fn unknown_attribute_macro<'a>(
        &self,
        attrs: &'a [Attr],
        module: ModId,
    ) -> Option<&'a Attr> {
        attrs.iter().find(|attr| {
            let identity = self.attribute_macro(attr, module);
            !matches!(identity, Lookup::Absent | Lookup::Found(MacroIdentity::Known(_)))
        })
    }

    pub(super) fn add_derived_types(&self, item: &Item) {
        // kube's derive needs its `kube` attribute, whatever name the derive itself is imported by.
        let attrs = item.attrs();
        let declares_types = || {
            let is_hint = |derive: Attr| {
                matches!(derive.last_name(), "CustomResource" | "EnumDiscriminants" | "Fragment")
            };
            let conditional = Vec::from_iter(entries_of(attrs, "cfg_attr"));
            ["kube", "strum_discriminants", "fragment_attrs"]
                .iter()
                .any(|name| may_have_attr(attrs, name))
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
        if derives.has(KnownMacro::Fragment) {
            self.add_rewritten(item, rewrite::fragment(item, &attrs, &self.parser));
        }
        if derives.has(KnownMacro::Strum("EnumDiscriminants"))
            // The usual parse leaves out the text of doc comments, which the new variants need.
            && let Ok(Ok(definition)) = self.parser.tokens(&item.span()).map(syn::parse2)
        {
            let strum = ["strum", "strum_macros"]
                .iter()
                .find_map(|name| self.dependency(name, item.module));
            // The releases before it and after it describe the enum if its author does not.
            let is_silent = strum.and_then(|strum| strum.series()) == Some((0, 27));
            let usual_doc = (!is_silent).then_some(" Auto-generated discriminant enum variants");
            self.add_expansion(
                item,
                discriminants(&definition, &self.parser.syn_attrs(&attrs), usual_doc),
            );
        }
    }
}

/// An enum with the same variants and no data.
fn discriminants(
    definition: &syn::ItemEnum,
    attrs: &[Attribute],
    usual_doc: Option<&str>,
) -> TokenStream {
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
    let doc = usual_doc.filter(|_| !has_doc).map(|text| quote!(#[doc = #text]));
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
