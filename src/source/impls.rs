//! Finds the `impl` blocks of a type.

use std::rc::Rc;

use super::Sources;
use super::eval::Scope;
use super::resolve::Namespace;
use super::resolve::Res;
use super::syntax::args::{last_name, name_of};
use super::syntax::lex::has_word;
use super::tree::{Item, ModId};
use crate::model::{Named, Type};

/// An impl whose self type is the one asked for.
pub(super) struct Impl {
    pub item: Rc<Item>,
    /// The block with no items: what stands before its `{`.
    pub header: syn::ItemImpl,
    pub scope: Scope,
}

impl Sources {
    /// The first thing that `pick` gives for an impl of `ty`: of the trait so named, or of any.
    pub(super) fn find_impl<T>(
        &self,
        ty: &Named,
        trait_name: Option<&str>,
        mut pick: impl FnMut(Impl) -> Option<T>,
    ) -> Option<T> {
        let home = self.item(ty.def);
        let mut search = |is_near: &dyn Fn(ModId) -> bool| {
            let mentions = |item: &&Rc<Item>| {
                is_near(item.module)
                    && trait_name.is_none_or(|name| has_word(item.name(), name))
                    && self.is_enabled(item)
            };
            let items = self.index.impls_naming(home.name());
            items
                .iter()
                .filter(mentions)
                .filter_map(|item| self.match_impl(item, ty, trait_name))
                .find_map(&mut pick)
        };
        self.expand(home.module);
        search(&|module| module == home.module).or_else(|| {
            // k8s-openapi keeps each type with its impls, and has thousands of modules.
            let modules = (!self.crate_of(home.module).is_k8s_openapi())
                .then(|| self.all_modules(home.module))?;
            search(&|module| module != home.module && modules.contains(&module))
        })
    }

    /// The first thing that `pick` gives for an item of an impl of `ty`.
    pub(super) fn find_in_impls<T>(
        &self,
        ty: &Type,
        trait_name: Option<&str>,
        pick: impl Fn(&syn::ImplItem) -> Option<T>,
    ) -> Option<(T, Scope)> {
        let Type::Named(named) = ty.peeled() else { return None };
        self.find_impl(named, trait_name, |found| {
            let syn::Item::Impl(block) = &*self.parse_item(&found.item).ok()? else { return None };
            Some((block.items.iter().find_map(&pick)?, found.scope))
        })
    }

    fn match_impl(&self, item: &Rc<Item>, ty: &Named, trait_name: Option<&str>) -> Option<Impl> {
        let tokens = self.parser.tokens(&item.name_span()).ok()?;
        let header: syn::ItemImpl = syn::parse2(quote::quote!(#tokens {})).ok()?;
        let own_trait = header.trait_.as_ref().map(|(path, _)| last_name(path));
        let syn::Type::Path(target) = &*header.self_ty else { return None };
        let resolved = self.resolve_path(&target.path, item.module, Namespace::Type).ok()?;
        if !matches!(resolved, Res::Item(def) if def == ty.def)
            || trait_name.is_some_and(|name| own_trait.as_deref() != Some(name))
        {
            return None;
        }
        let mut scope = Scope { this: Some(Type::Named(ty.clone())), ..Scope::of(item.module) };
        let parameters: Vec<String> = (header.generics.type_params().map(|p| name_of(&p.ident)))
            .chain(header.generics.const_params().map(|p| name_of(&p.ident)))
            .collect();
        if let syn::PathArguments::AngleBracketed(angled) = &target.path.segments.last()?.arguments
        {
            let written =
                angled.args.iter().filter(|arg| !matches!(arg, syn::GenericArgument::Lifetime(_)));
            for (written, actual) in written.zip(ty.args.iter()) {
                let name = quote::quote!(#written).to_string();
                if parameters.contains(&name) {
                    scope.generics.push((name, actual.clone()));
                } else if self
                    .type_arguments([written], &scope)
                    .first()
                    .is_some_and(|own| differ(own, actual))
                {
                    return None;
                }
            }
        }
        Some(Impl { item: Rc::clone(item), header, scope })
    }
}

/// Whether two types are known not to be the same.
fn differ(a: &Type, b: &Type) -> bool {
    match (a.peeled(), b.peeled()) {
        (Type::Unknown(_), _) | (_, Type::Unknown(_)) => false,
        (Type::List { item: a, .. }, Type::List { item: b, .. })
        | (Type::Option(a), Type::Option(b)) => differ(a, b),
        (Type::Kubernetes(a, _), Type::Kubernetes(b, _)) => a != b,
        (a, b) => a != b,
    }
}
