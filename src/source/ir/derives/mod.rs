//! The impls that derives make. Those of std and serde follow a type's structure, and the
//! evaluator knows them. The others are written out here as Rust, and read like any impl.
//!
//! A derive with an option that is not understood makes nothing, and so stays an unknown.

mod defaults;
mod more;
mod strum;

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

use super::{Decl, Program, TraitRef};
use crate::source::lookup::Cause;
use crate::source::names::{BuiltIn, DefId, Derive, Item, KnownMacro};
use crate::source::syntax::skim::ItemKind;

/// Traits that only the stubs have, and `Iterator`, whose many methods would all be in doubt.
const NEVER_DERIVED: &[&str] = &["Integer", "Float", "Numeric", "Span", "Pattern", "Iterator"];

/// A struct, or one variant of an enum.
struct Shape<'a> {
    /// `Self` or `Self::Variant`.
    path: TokenStream,
    name: &'a syn::Ident,
    attrs: &'a [syn::Attribute],
    fields: &'a syn::Fields,
}

fn shapes(decl: &Decl) -> Vec<Shape<'_>> {
    if let syn::Data::Struct(data) = &decl.input.data {
        return vec![Shape {
            path: quote!(Self),
            name: &decl.input.ident,
            attrs: &decl.input.attrs,
            fields: &data.fields,
        }];
    }
    let variants = decl.variants().into_iter();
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
fn implement(decl: &Decl, of_trait: TokenStream, members: TokenStream) -> TokenStream {
    let (name, (parameters, arguments, bounds)) =
        (&decl.input.ident, decl.input.generics.split_for_impl());
    quote!(impl #parameters #of_trait #name #arguments #bounds { #members })
}

fn serialize_display(decl: &Decl) -> TokenStream {
    let method = quote!(
        fn serialize<S: ::serde::Serializer>(
            &self,
            serializer: S,
        ) -> ::std::result::Result<S::Ok, S::Error> {
            serializer.collect_str(self)
        }
    );
    implement(decl, quote!(::serde::Serialize for), method)
}

impl Program {
    fn derives_of(&self, def: DefId) -> Vec<Derive> {
        self.names.assumptions.cached(&self.derives, def, || {
            let item = self.names.item(def);
            let parsed = self
                .decls
                .borrow()
                .get(&def)
                .and_then(|known| Some(known.value.as_ref().ok()?.derives.clone()));
            parsed.unwrap_or_else(|| {
                self.names.derives(
                    &self.names.attributes_in(&item.attributes(), item.module).unwrap_or_default(),
                    item.module,
                )
            })
        })
    }

    /// Whether a derive implements the stub's trait of this name by the type's structure.
    pub(super) fn derives_trait(&self, def: DefId, name: &str) -> bool {
        // The stubs' types have their schemas built in.
        let is_built_in_schema = name == "JsonSchema" && self.names.built_in_of(def).is_some();
        is_built_in_schema
            || self.derives_of(def).iter().any(|derive| match derive {
                Derive::Known(KnownMacro::Standard(derived)) => *derived == name,
                Derive::Known(KnownMacro::Serialize | KnownMacro::SerializeRepr) => {
                    name == "Serialize"
                }
                Derive::Known(KnownMacro::Deserialize) => name == "Deserialize",
                Derive::Known(
                    KnownMacro::JsonSchema
                    | KnownMacro::JsonSchemaRepr
                    | KnownMacro::KubeSchema
                    | KnownMacro::CelSchema,
                ) => name == "JsonSchema",
                _ => false,
            })
    }

    /// Why a type may have an impl that no search finds.
    pub(super) fn unknown_derive(&self, goal: &TraitRef) -> Option<Cause> {
        let item = self.names.item(goal.args[0].adt()?);
        let is_of_std = self.names.built_in_of(goal.def) == Some(BuiltIn::Std);
        if is_of_std && NEVER_DERIVED.contains(&self.names.item(goal.def).name()) {
            return None;
        }
        let may_supply = |derive: &Derive| match derive {
            Derive::Unknown(name) => Some(format!("the derive `{name}`")),
            Derive::Known(KnownMacro::SerializeDisplayAlt)
                if self.names.item(goal.def).name() == "Serialize" =>
            {
                Some("a derive".into())
            }
            Derive::Known(KnownMacro::DeserializeRepr | KnownMacro::DeserializeFromStr)
                if self.names.item(goal.def).name() == "Deserialize" =>
            {
                Some("a derive".into())
            }
            Derive::Known(
                KnownMacro::Inert
                | KnownMacro::More(_)
                | KnownMacro::Strum(_)
                | KnownMacro::Educe
                | KnownMacro::Derivative
                | KnownMacro::SmartDefault
                | KnownMacro::BetterDefault,
            ) => is_of_std.then(|| "a derive".into()),
            Derive::Known(_) => None,
        };
        let supplier = self.derives_of(item.id).iter().find_map(may_supply)?;
        let reason = format!(
            "{supplier} may implement `{}` for `{}`, and only a compiler can run it",
            self.names.item(goal.def).name(),
            item.name()
        );
        Some(Cause::new(reason).or_at(Some(&item.name_span())))
    }

    /// Adds the impls that a type's derives make, once.
    pub(super) fn expand_derives(&self, item: &Item) {
        if !matches!(item.raw.kind, ItemKind::Struct | ItemKind::Enum)
            || !self.expanded.borrow_mut().insert(item.id)
        {
            return;
        }
        for derive in self.derives_of(item.id) {
            let make: fn(&Decl) -> Option<TokenStream> = match derive {
                Derive::Known(KnownMacro::SmartDefault) => defaults::smart_default,
                Derive::Known(KnownMacro::BetterDefault) => defaults::better_default,
                Derive::Known(KnownMacro::Educe) => defaults::educe,
                Derive::Known(KnownMacro::Derivative) => defaults::derivative,
                Derive::Known(KnownMacro::More("From")) => more::from,
                Derive::Known(KnownMacro::More("Into")) => more::into,
                Derive::Known(KnownMacro::More("Deref")) => more::deref,
                Derive::Known(KnownMacro::More("Constructor")) => more::constructor,
                Derive::Known(KnownMacro::More("Display")) => more::display,
                Derive::Known(KnownMacro::Strum("Display")) => strum::display,
                Derive::Known(KnownMacro::Strum("AsRefStr")) => strum::as_ref_str,
                Derive::Known(KnownMacro::Strum("IntoStaticStr")) => strum::into_static_str,
                Derive::Known(KnownMacro::SerializeDisplay) => |decl| Some(serialize_display(decl)),
                _ => continue,
            };
            if let Some(impls) = self.decl(item).ok().and_then(|decl| make(&decl)) {
                self.names.add_expansion(item, impls);
            }
        }
    }
}
